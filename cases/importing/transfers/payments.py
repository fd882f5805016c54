"""A payment as a bank describes it, in whatever format."""

from datetime import datetime
from decimal import Decimal

import msgspec

NO_REFERENCE = {"NOTPROVIDED", "NONREF"}
MENTIONED = "named in a bank file"  # The kind of an account of which nothing else is known.
BY_NAME = "name:"  # What the account of a party with no number starts with.


class Party(msgspec.Struct, frozen=True, gc=False, cache_hash=True):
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
    identity: "Payment | None" = None
    """What the id is made from instead. Stored ids must not change when a reader learns to see more in an entry."""
    is_entry: bool = False
    """Whether it stands in a statement, whose account is then the receiver."""
    end_to_end: str | None = None
    remittance: str | None = None
    """The payer's own words, which the other account's statement repeats."""
    memo: str = ""
    annotation: str = ""
    """Joins the memo but not the id, so that a row annotated since its import is a conflict and no second payment."""
    code: str | None = None
    """The bank's own word for the kind of payment, to which the user may give another channel."""
    channel: str | None = None
    status: str | None = None
    mcc: str | None = None
    details: dict[str, str | None] | None = None
    """Further columns of the ledger, such as `branch`."""
    attributes: dict[str, str | None] | None = None
    fee: Decimal | None = None
    """What was charged beside the amount, to the statement's account or else to the sender. It becomes a row."""
    fee_currency: str | None = None
    marks: dict[str, object] | None = None
    """Fields of `EntryRow` that tie it to other rows, such as `undoes`."""


def memo_of(*parts: str | None) -> str:
    """The parts on one line, each of them once."""
    text = (parts[0] or "") if len(parts) == 1 else " ".join(dict.fromkeys(filter(None, parts)))
    return " ".join(text.split()) if "  " in text or not text.isprintable() else text.strip()


def names_of(*names: str | None) -> str:
    """The value of `other_parties`."""
    return "|".join({memo_of(name).replace("|", " "): None for name in names if name})


def reference_of(*texts: str | None) -> str:
    """The first that is a reference, and not a bank's way of saying that there is none."""
    for text in texts:
        if text and (text[0] not in "Nn " or text.upper().replace(" ", "") not in NO_REFERENCE):
            return text
    return ""


def bank_of(name: str | None, code: str | None) -> str | None:
    """A bank as the ledger writes it. `cases.importing.transfers.banks` reads the code back."""
    return f"{name} ({code})" if name and code and name != code else name or code


def sent_as(reference: str) -> str | None:
    """The `entry` of a payment message, under which its return will look for it."""
    return f"sent/{reference[:100]}" if reference else None
