"""One typed row for each dataset table. A column's annotation names the kind of value that it holds."""

from collections.abc import Sequence
from datetime import date, datetime
from decimal import Decimal
from hashlib import sha256
from typing import Annotated, Any, Self

import msgspec

from cases.ledger import values
from cases.ledger.values import choice

Id = Annotated[str, values.IDENTIFIER]
OptionalId = Annotated[str | None, values.IDENTIFIER]
AccountId = Annotated[str, values.ACCOUNT]
OptionalAccountId = Annotated[str | None, values.ACCOUNT]
Text = Annotated[str | None, values.SHORT_TEXT]
LongText = Annotated[str | None, values.LONG_TEXT]
Time = Annotated[datetime, values.TIME]
Country = Annotated[str | None, values.COUNTRY]
Currency = Annotated[str, values.CURRENCY]
Flag = Annotated[bool | None, values.FLAG]

CHANNELS = ("card", "cash", "wire", "ach", "p2p", "check", "crypto", "other")


class RowError(ValueError):
    """What is wrong with a row, by column."""

    def __init__(self, problems: dict[str, str]) -> None:
        super().__init__("; ".join(f"{column} {problem}" for column, problem in problems.items()))
        self.problems = problems


def content_id(*content: object) -> str:
    """The id of a row that has none of its own, so that the same row is never stored twice."""
    return sha256(msgspec.json.encode(content)).hexdigest()[:24]


class Row(msgspec.Struct, kw_only=True, gc=False):
    id: Id

    @classmethod
    def from_columns(cls, selected: Sequence[Any]) -> Self:
        """The row whose fields a query selected, in their order."""
        return cls(**dict(zip(cls.__struct_fields__, selected, strict=True)))


class TransactionRow(Row, kw_only=True):
    occurred_at: Time
    from_account: OptionalAccountId = None
    to_account: OptionalAccountId = None
    amount: Annotated[Decimal, values.AMOUNT]
    currency: Currency
    channel: Annotated[str | None, choice(*CHANNELS)] = None
    status: Annotated[str, choice("completed", "declined")] = "completed"
    mcc: Annotated[str | None, values.MCC] = None
    from_country: Country = None
    to_country: Country = None
    memo: LongText = None

    def __post_init__(self) -> None:
        if self.from_account is None and self.to_account is None:
            raise RowError({"from_account": "or to_account is required"})


class EntryRow(TransactionRow, kw_only=True):
    """A transaction from a bank's file, with what can tie it to an entry in the other account's statement."""

    statement: str | None = None
    """The account whose statement it stands in, where it names the other account too."""
    end_to_end: str | None = None
    remittance: str | None = None


class CounterpartRow(Row, kw_only=True):
    """An entry that is the other side of a stored transaction, as its own statement gave it."""

    transaction: str
    occurred_at: Time
    from_account: OptionalAccountId
    to_account: OptionalAccountId
    amount: Annotated[Decimal, values.AMOUNT]
    currency: Currency
    memo: LongText

    @classmethod
    def of(cls, entry: EntryRow, transaction: str) -> Self:
        return msgspec.convert(msgspec.structs.asdict(entry) | {"transaction": transaction}, cls)


class AlertRow(Row, kw_only=True):
    raised_at: Time
    account: AccountId
    transaction: OptionalId = None
    rule: Text = None
    device: OptionalId = None
    ip: OptionalId = None
    ip_country: Country = None
    proxy: Flag = None
    emulator: Flag = None
    distance_km: Annotated[float | None, values.DISTANCE] = None
    impossible_travel: Flag = None


class OutcomeRow(Row, kw_only=True):
    id: str = ""
    known_at: Time
    label: Annotated[str, choice("fraud", "legitimate")]
    alert: OptionalId = None
    transaction: OptionalId = None
    account: OptionalAccountId = None
    typology: Text = None
    note: LongText = None
    source: str = "reported"  # or "review", or "sample" for a blind review: the product's own words, never a column

    def __post_init__(self) -> None:
        if [self.alert, self.transaction, self.account].count(None) != 2:
            raise RowError({"alert": "or transaction or account is required, and only one of them"})
        self.id = content_id(*msgspec.structs.astuple(self)[1:])


class LinkRow(Row, kw_only=True):
    id: str = ""
    account: AccountId
    kind: Annotated[str, choice("device", "card", "ip", "email", "phone", "address")]
    value: Annotated[str, values.SHORT_TEXT]
    seen_at: Time

    def __post_init__(self) -> None:
        self.id = content_id(self.account, self.kind, self.value, self.seen_at)


class AccountRow(Row, kw_only=True):
    id: AccountId
    customer: OptionalId = None
    holder: Text = None
    institution: Text = None
    kind: Text = None
    opened_at: Annotated[datetime | None, values.TIME] = None
    country: Country = None


class CustomerRow(Row, kw_only=True):
    name: Annotated[str, values.SHORT_TEXT]
    kind: Annotated[str | None, choice("person", "business")] = None
    born_on: Annotated[date | None, values.DATE] = None
    tax_id: Text = None
    address: Text = None
    city: Text = None
    region: Text = None
    postcode: Text = None
    country: Country = None
    occupation: Text = None
    expected_monthly_volume: Annotated[Decimal | None, values.AMOUNT] = None
    kyc_status: Annotated[str | None, choice("verified", "pending", "unverified", "failed")] = None
    kyc_flags: Annotated[str | None, values.KYC_FLAGS] = None


class RateRow(Row, kw_only=True):
    id: str = ""
    day: Annotated[date, values.DATE]
    currency: Currency
    to_currency: Currency
    rate: Annotated[Decimal, values.AMOUNT]
    source: Text = None

    def __post_init__(self) -> None:
        if not self.rate:
            raise RowError({"rate": "must be more than zero"})
        self.id = f"{self.currency}/{self.to_currency}/{self.day}"
