"""From a payment to a ledger row with a lasting id."""

from collections.abc import Mapping
from datetime import datetime, tzinfo
from decimal import Decimal
from functools import lru_cache, partial
from typing import Any

from cases.importing.chunks import Step
from cases.importing.scratch import Scratch
from cases.importing.transfers.channels import Channels
from cases.importing.transfers.payments import BY_NAME, Party, Payment, bank_of, memo_of, reference_of
from cases.ledger.cards import mask_cards
from cases.ledger.countries import country_of
from cases.ledger.rows import EntryRow, RowError, content_id
from cases.ledger.tables import TRANSACTIONS
from cases.ledger.values import in_utc

LONGEST_NAME_IN_AN_ID = 160
LONGEST_MEMO = 1_500
LONGEST_ATTRIBUTE = 1_800
LONGEST_REMITTANCE = 140
_PARSERS = {name: column.kind.parse for name, column in TRANSACTIONS.columns.items()}
_parse_text = _PARSERS["memo"]

Side = tuple[str | None, str | None, str | None, str | None]
"""A party's account, name, bank and country, as the ledger holds them."""


class Bookkeeper:
    """Books one file's payments."""

    def __init__(self, zone: tzinfo | None, channels: Mapping[str, str]) -> None:
        self.scratch = Scratch()
        self.channels = Channels(channels)
        self.derives_countries = True
        self.fees_alone = 0
        """Lines with a fee and no amount of their own."""
        self.steps: list[Step] = [self._book, self._identify]
        """What takes a payment to its row, or to a list of its row and its fee's."""
        self._in_utc = lru_cache(maxsize=1 << 10)(partial(_in_utc, zone))
        self._side = lru_cache(maxsize=1 << 16)(self._read_party)

    def account_id(self, party: Party) -> str | None:
        return self._side(party)[0]

    def numbered(self, row_id: str) -> str:
        """The second identical payment of a file is another payment. The first of the next file is not."""
        times = self.scratch.count(row_id)
        return row_id if times == 1 else f"{row_id}-{times}"

    def _book(self, payment: Payment) -> tuple[Payment, EntryRow]:
        row = self._row(payment)
        row.channel = self.channels.of(payment)
        if payment.details:
            for column, text in payment.details.items():
                if text:
                    setattr(row, column, _valid(column, text))
        if payment.attributes or len(payment.memo) > LONGEST_MEMO:
            rest = mask_cards(payment.memo)[LONGEST_MEMO:]
            row.attributes = attributes_of((row.attributes or {}) | (payment.attributes or {}) | {"memo, rest": rest})
        if payment.marks:
            for name, value in payment.marks.items():
                setattr(row, name, value)
        return payment, row

    def _row(self, payment: Payment) -> EntryRow:
        amount, sender, receiver = payment.amount, self._side(payment.sender), self._side(payment.receiver)
        own = receiver[0]
        if amount.is_signed():
            sender, receiver, amount = receiver, sender, amount.copy_abs()
        if len(digits := str(amount)) > 19 or "E" in digits:
            amount = _valid("amount", digits)
        currency, status, mcc = _codes(payment.currency, payment.status, payment.mcc)
        row = EntryRow(
            id=_valid("id", payment.id) if payment.id else "",
            occurred_at=self._in_utc(payment.time),
            from_account=sender[0],
            to_account=receiver[0],
            amount=amount,
            currency=currency,
            status=status,
            mcc=mcc,
            memo=_text(payment.memo, LONGEST_MEMO),
        )
        _, row.from_name, row.from_institution, row.from_country = sender
        _, row.to_name, row.to_institution, row.to_country = receiver
        if payment.is_entry:
            row.own_account = own
            if payment.sender.account and sender[0] != receiver[0] and status != "declined":
                row.statement = own
                row.end_to_end, row.remittance = _clue(payment.end_to_end), _clue(payment.remittance)
        return row

    def _identify(self, booked: tuple[Payment, EntryRow]) -> EntryRow | list[EntryRow]:
        payment, row = booked
        if not payment.id:
            told, seen = (payment.identity, self._row(payment.identity)) if payment.identity else booked
            row.id = self.numbered(
                content_id(
                    told.time,  # As written, so that another zone shows as a conflict instead of doubling the rows.
                    seen.from_account,
                    seen.to_account,
                    seen.amount.normalize(),
                    seen.currency,
                    "declined" if seen.status == "declined" else "completed",
                    (seen.memo or "").lower(),
                    told.reference + (seen.statement or ""),
                )
            )
        if payment.annotation:
            row.memo = _text(memo_of(payment.memo, payment.annotation), LONGEST_MEMO)
        if not payment.fee or row.status == "declined":
            return row
        fee = self._fee(payment, payment.fee, row)
        if row.amount:
            return [row, fee]
        self.fees_alone += 1
        return fee

    def _fee(self, payment: Payment, fee: Decimal, row: EntryRow) -> EntryRow:
        charge = Payment(
            id=f"{row.id}/fee",
            time=payment.time,
            amount=-fee,
            currency=payment.fee_currency or payment.currency,
            sender=Party(),
            receiver=payment.receiver if payment.is_entry or not payment.sender.is_named() else payment.sender,
            is_entry=payment.is_entry,
            status="pending" if row.status == "pending" else None,
            memo=memo_of("Fee:", payment.memo) if payment.memo else "Fee",
        )
        booked = self._row(charge)
        booked.channel, booked.customer = "other", row.customer
        return booked

    def _read_party(self, party: Party) -> Side:
        name = mask_cards(memo_of(party.name))
        account = party.account or (BY_NAME + name[:LONGEST_NAME_IN_AN_ID].upper() if name else None)
        country = party.country
        if not country and self.derives_countries:
            country = country_of(party.account) or country_of(party.bank)
        return (
            _valid("from_account", account),
            _valid("from_name", name[:300]),
            _valid("from_institution", bank_of(party.institution, party.bank)),
            _valid("from_country", country and country.strip()),
        )


def attributes_of(given: Mapping[str, Any]) -> dict[str, Any] | None:
    """Texts by name as a row's attributes, without the empty ones."""
    known = {
        mask_cards(name)[:200]: _text(value, LONGEST_ATTRIBUTE) if isinstance(value, str) else value
        for name, value in sorted(given.items())
        if value not in (None, "")
    }
    return known or None


def _clue(text: str | None) -> str | None:
    if not text or (len(text) < 13 and not reference_of(text)):
        return None
    return _text(text, LONGEST_REMITTANCE)


def _text(text: str, longest: int) -> str | None:
    """A card number is masked before the cut, which could leave most of it standing."""
    try:
        return _parse_text(text if len(text) <= longest else mask_cards(text)[:longest]) if text else None
    except ValueError as error:
        raise RowError({"memo": str(error)}) from None


def _valid(column: str, text: str | None) -> Any:
    try:
        return _PARSERS[column](text) if text else None
    except ValueError as error:
        raise RowError({column: str(error)}) from None


@lru_cache(maxsize=1 << 12)
def _codes(currency: str | None, status: str | None, mcc: str | None) -> tuple[str, str, str | None]:
    """Few combinations occur, so each is parsed once."""
    if not currency:
        raise RowError({"currency": "is required"})
    return _valid("currency", currency.strip()), _valid("status", status) or "completed", _valid("mcc", mcc)


def _in_utc(zone: tzinfo | None, time: datetime) -> datetime:
    try:
        return in_utc(time, zone)
    except ValueError as error:
        raise RowError({"occurred_at": str(error)}) from None
