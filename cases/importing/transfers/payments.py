"""From a payment as a bank describes it to a ledger row with a lasting id."""

from collections.abc import Iterator
from datetime import datetime, tzinfo
from decimal import Decimal
from functools import lru_cache, partial
from typing import Any

import msgspec

from cases.importing.chunks import Step
from cases.importing.columns import vocabulary
from cases.importing.scratch import Scratch
from cases.ledger.cards import mask_cards
from cases.ledger.countries import country_of
from cases.ledger.rows import AccountRow, EntryRow, RowError, content_id
from cases.ledger.tables import ACCOUNTS, TRANSACTIONS
from cases.ledger.values import in_utc

LONGEST_NAME = 160
LONGEST_TEXT = 280
LONGEST_MEMO = 1_500
LONGEST_REMITTANCE = 140
NO_REFERENCE = {"NOTPROVIDED", "NONREF"}
MENTIONED = "named in a bank file"  # The kind of an account of which nothing else is known.
_PARSERS = {name: column.kind.parse for name, column in TRANSACTIONS.columns.items()}


class Party(msgspec.Struct, frozen=True, gc=False):
    account: str | None = None
    name: str | None = None
    country: str | None = None
    institution: str | None = None
    bank: str | None = None
    """The BIC or the clearing number of its bank."""

    def is_named(self) -> bool:
        return bool(self.account or self.name)


NOBODY = Party()


class Payment(msgspec.Struct, kw_only=True, gc=False):
    """A negative amount flows from the receiver to the sender, as a debit or a reversal does."""

    time: datetime
    amount: Decimal
    currency: str | None
    sender: Party
    receiver: Party
    id: str | None = None
    reference: str = ""
    """Tells payments apart, but is not unique enough to be an id."""
    is_entry: bool = False
    """Whether it stands in a statement, whose account is then the receiver."""
    end_to_end: str | None = None
    remittance: str | None = None
    """The payer's own words, which the other account's statement repeats."""
    memo: str = ""
    annotation: str = ""
    """Joins the memo but not the id, so that a row annotated since its import is a conflict and no second payment."""
    channel: str | None = None
    status: str | None = None
    mcc: str | None = None
    details: dict[str, str] | None = None
    """Further columns of the ledger, such as `branch`."""


def memo_of(*parts: str | None) -> str:
    """The parts on one line, each of them once."""
    text = (parts[0] or "") if len(parts) == 1 else " ".join({part: None for part in parts if part})
    return " ".join(text.split()) if "  " in text or not text.isprintable() else text.strip()


def reference_of(*texts: str | None) -> str:
    """The first that is a reference, and not a bank's way of saying that there is none."""
    return next((text for text in texts if text and text.upper().replace(" ", "") not in NO_REFERENCE), "")


def _clue(text: str | None) -> str | None:
    if not text or (len(text) < 13 and not reference_of(text)):
        return None
    return _text(text, LONGEST_REMITTANCE)


def _country(party: Party) -> str | None:
    return party.country or country_of(party.account) or country_of(party.bank)


def _text(text: str | None, longest: int) -> str | None:
    """A card number is masked before the cut, which could leave most of it standing."""
    if not text:
        return None
    return _valid("memo", text if len(text) <= longest else mask_cards(text)[:longest])


def _valid(column: str, text: str | None) -> Any:
    try:
        return _PARSERS[column](text) if text else None
    except ValueError as error:
        raise RowError({column: str(error)}) from None


@lru_cache(maxsize=1 << 12)
def _codes(*texts: str | None) -> list[Any]:
    """Few combinations occur, so each is parsed once."""
    if not texts[0]:
        raise RowError({"currency": "is required"})
    columns = ("currency", "channel", "status", "mcc", "from_country", "to_country")
    return [_valid(column, text and text.strip()) for column, text in zip(columns, texts, strict=True)]


def _in_utc(zone: tzinfo | None, time: datetime) -> datetime:
    try:
        return in_utc(time, zone)
    except ValueError as error:
        raise RowError({"occurred_at": str(error)}) from None


class Bookkeeper:
    """Books one file's payments, and keeps the names of the parties so that they can be screened."""

    def __init__(self, zone: tzinfo | None) -> None:
        self._in_utc = lru_cache(maxsize=1 << 10)(partial(_in_utc, zone))
        self.scratch = Scratch()
        self.account_id = lru_cache(maxsize=1 << 15)(self._open_account)
        self.steps: list[Step] = [self._book, self._identify]
        """What takes a payment to its row."""

    def _book(self, payment: Payment) -> tuple[Payment, EntryRow]:
        sender, receiver, amount, memo = payment.sender, payment.receiver, payment.amount, payment.memo
        if is_debit := amount.is_signed():
            sender, receiver, amount = receiver, sender, amount.copy_abs()
        channel = payment.channel or ("cash" if vocabulary.speaks_of_cash(memo) else None)
        currency, channel, status, mcc, from_country, to_country = _codes(
            payment.currency, channel, payment.status, payment.mcc, _country(sender), _country(receiver)
        )
        row = EntryRow(
            id=_valid("id", payment.id) if payment.id else "",
            occurred_at=self._in_utc(payment.time),
            from_account=self.account_id(sender),
            to_account=self.account_id(receiver),
            amount=_valid("amount", str(amount)),
            currency=currency,
            channel=channel,
            status=status or "completed",
            mcc=mcc,
            from_country=from_country,
            to_country=to_country,
            memo=_text(memo, LONGEST_MEMO),
            from_name=_text(sender.name, LONGEST_TEXT),
            to_name=_text(receiver.name, LONGEST_TEXT),
            from_institution=_text(sender.institution or sender.bank, LONGEST_TEXT),
            to_institution=_text(receiver.institution or receiver.bank, LONGEST_TEXT),
        )
        for column, text in (payment.details or {}).items():
            setattr(row, column, _valid(column, text))
        accounts = (row.from_account, row.to_account)
        if payment.is_entry and payment.sender.account and accounts[0] != accounts[1] and status != "declined":
            row.statement = accounts[not is_debit]
            row.end_to_end, row.remittance = _clue(payment.end_to_end), _clue(payment.remittance)
        return payment, row

    def _identify(self, booked: tuple[Payment, EntryRow]) -> EntryRow:
        payment, row = booked
        if not payment.id:
            # The time as written, so that another --timezone shows as a conflict instead of doubling the rows.
            words = ((row.memo or "").lower(), payment.reference + (row.statement or ""))
            facts = (row.from_account, row.to_account, row.amount.normalize(), row.currency, row.status)
            row.id = self.numbered(content_id(payment.time, *facts, *words))
        if payment.annotation:
            row.memo = _text(memo_of(payment.memo, payment.annotation), LONGEST_MEMO)
        return row

    def numbered(self, row_id: str) -> str:
        """The second identical payment of a file is another payment. The first of the next file is not."""
        times = self.scratch.count(row_id)
        return row_id if times == 1 else f"{row_id}-{times}"

    def accounts(self) -> Iterator[AccountRow]:
        return self.scratch.accounts()

    def _open_account(self, party: Party) -> str | None:
        name = mask_cards(memo_of(party.name))[:LONGEST_NAME]
        account = mask_cards(party.account or "") or (f"name:{name.upper()}" if name else None)
        if name:
            details = {"id": account, "holder": name, "institution": party.institution, "country": party.country}
            self.scratch.remember(ACCOUNTS.clean(details | {"kind": MENTIONED}))
        return _valid("from_account", account)
