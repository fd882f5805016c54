"""From a payment as a bank describes it to a ledger row with a lasting id."""

from collections.abc import Iterator
from datetime import datetime, tzinfo
from decimal import Decimal
from functools import lru_cache
from typing import Any

import msgspec

from cases.importing import vocabulary
from cases.importing.scratch import Scratch
from cases.ledger.cards import mask_cards
from cases.ledger.rows import AccountRow, EntryRow, RowError, content_id
from cases.ledger.tables import ACCOUNTS, TRANSACTIONS
from cases.ledger.values import in_utc

LONGEST_NAME = 160
LONGEST_MEMO = 1_500
LONGEST_REMITTANCE = 140
NO_REFERENCE = {"NOTPROVIDED", "NONREF"}
MENTIONED = "named in a bank file"  # The kind of an account of which nothing else is known.


class Party(msgspec.Struct, frozen=True, gc=False):
    account: str | None = None
    name: str | None = None
    country: str | None = None
    institution: str | None = None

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
    channel: str | None = None
    status: str | None = None
    mcc: str | None = None


def memo_of(*parts: str | None) -> str:
    """The parts on one line, each of them once."""
    return " ".join(" ".join(dict.fromkeys(filter(None, parts))).split())


def reference_of(*texts: str | None) -> str:
    """The first that is a reference, and not a bank's way of saying that there is none."""
    return next((text for text in texts if text and text.upper().replace(" ", "") not in NO_REFERENCE), "")


def _clue(text: str | None) -> str | None:
    return _valid("memo", mask_cards(reference_of(text))[:LONGEST_REMITTANCE]) if text else None


def _valid(column: str, text: str | None) -> Any:
    try:
        return TRANSACTIONS.columns[column].read(text)
    except ValueError as error:
        raise RowError({column: str(error)}) from None


@lru_cache(maxsize=1 << 12)
def _codes(*texts: str | None) -> dict[str, Any]:
    """Few combinations occur, so each is parsed once."""
    columns = ("currency", "channel", "status", "mcc", "from_country", "to_country")
    return {
        column: _valid(column, text)
        for column, text in zip(columns, texts, strict=True)
        if text or column == "currency"
    }


class Bookkeeper:
    """Books one file's payments, and keeps the names of the parties so that they can be screened."""

    def __init__(self, zone: tzinfo | None) -> None:
        self.zone = zone
        self.scratch = Scratch()
        self.account_id = lru_cache(maxsize=1 << 15)(self._open_account)

    def book(self, payment: Payment) -> EntryRow:
        sender, receiver = payment.sender, payment.receiver
        if payment.amount.is_signed():
            sender, receiver = receiver, sender
        channel = payment.channel or ("cash" if vocabulary.speaks_of_cash(payment.memo) else None)
        try:
            occurred_at = in_utc(payment.time, self.zone)
        except ValueError as error:
            raise RowError({"occurred_at": str(error)}) from None
        memo = payment.memo if len(payment.memo) < LONGEST_MEMO else mask_cards(payment.memo)[:LONGEST_MEMO]
        row = EntryRow(
            id=_valid("id", payment.id) if payment.id else "",
            occurred_at=occurred_at,
            from_account=self.account_id(sender),
            to_account=self.account_id(receiver),
            amount=_valid("amount", str(payment.amount.copy_abs())),
            memo=_valid("memo", memo),
            **_codes(payment.currency, channel, payment.status, payment.mcc, sender.country, receiver.country),
        )
        if payment.is_entry and payment.sender.account and row.from_account != row.to_account:
            self._mark_for_pairing(row, payment)
        if not payment.id:
            # The time as written, so that another --timezone shows as a conflict instead of doubling the rows.
            facts = (row.from_account, row.to_account, row.amount.normalize(), row.currency, row.status)
            words = ((row.memo or "").lower(), payment.reference + (row.statement or ""))
            row.id = self.numbered(content_id(payment.time, *facts, *words))
        return row

    def _mark_for_pairing(self, row: EntryRow, payment: Payment) -> None:
        if row.status == "completed":
            row.statement = self.account_id(payment.receiver)
            row.end_to_end, row.remittance = _clue(payment.end_to_end), _clue(payment.remittance)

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
