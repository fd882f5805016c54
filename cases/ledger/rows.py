"""One typed row for each dataset table. A column's annotation names the kind of value that it holds."""

from collections.abc import Sequence
from datetime import date, datetime
from decimal import Decimal
from enum import StrEnum
from hashlib import sha256
from typing import Annotated, Any, ClassVar, Self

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
Attributes = Annotated[dict[str, Any] | None, values.ATTRIBUTES]

CHANNELS = ("card", "cash", "wire", "ach", "p2p", "check", "crypto", "other")
STATUSES = ("completed", "declined", "pending", "returned")
SOURCES = ("monitoring", "referral", "customer_report", "legal_process", "sanctions")
RELATION_KINDS = ("owner", "joint_holder", "signer", "attorney", "relative")


class Role(StrEnum):
    """The part that a party plays in a crime."""

    SUBJECT = "subject"
    VICTIM = "victim"
    UNWITTING = "unwitting"

    @property
    def label(self) -> str:
        return self.capitalize()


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

    # Stored ids and digests were made without these columns, so they count only where they hold a value.
    later_columns: ClassVar[tuple[str, ...]] = ()

    def content(self) -> dict[str, Any]:
        """What an id or a digest of the row is made from."""
        columns = msgspec.structs.asdict(self)
        for name in self.later_columns:
            if columns[name] is None:
                del columns[name]
        return columns

    @classmethod
    def from_columns(cls, selected: Sequence[Any]) -> Self:
        """The row whose fields a query selected, in their order."""
        return cls(**dict(zip(cls.__struct_fields__, selected, strict=True)))


class TransactionRow(Row, kw_only=True):
    later_columns = (
        *("reverses", "branch", "conductor", "reference", "from_name", "to_name"),
        *("from_institution", "to_institution", "other_parties", "attributes"),
    )

    occurred_at: Time
    from_account: OptionalAccountId = None
    to_account: OptionalAccountId = None
    amount: Annotated[Decimal, values.AMOUNT]
    currency: Currency
    channel: Annotated[str | None, choice(*CHANNELS)] = None
    status: Annotated[str, choice(*STATUSES)] = "completed"
    mcc: Annotated[str | None, values.MCC] = None
    from_country: Country = None
    to_country: Country = None
    memo: LongText = None
    reverses: OptionalId = None
    branch: Text = None
    conductor: Text = None
    reference: Text = None
    from_name: Text = None
    to_name: Text = None
    from_institution: Text = None
    to_institution: Text = None
    other_parties: Annotated[str | None, values.NAMES] = None
    attributes: Attributes = None

    def __post_init__(self) -> None:
        if self.reverses is not None and self.reverses == self.id:
            raise RowError({"reverses": "must name another transaction"})
        if self.from_account is None and self.to_account is None:
            raise RowError({"from_account": "or to_account is required"})


class EntryRow(TransactionRow, kw_only=True):
    """A transaction from a bank's file, with what can tie it to an entry in the other account's statement."""

    statement: str | None = None
    """The account whose statement it stands in, where it names the other account too."""
    end_to_end: str | None = None
    remittance: str | None = None
    entry: str | None = None
    """The key under which another message about the same payment looks for it."""

    # The rest serves the import alone, and is not stored.
    own_account: str | None = None
    customer: str | None = None
    undoes: str | None = None
    """On a return, the first payment's reference. It is empty where only the accounts and the amount can find it."""
    lacks_parties: bool = False
    """Whether a return names only the banks, so that its accounts must come from the first payment."""
    whole: Decimal | None = None
    """On the first row of a batch entry, the amount of all of it."""
    is_part: bool = False


class CounterpartRow(Row, kw_only=True):
    """An entry that is the other side of a stored transaction, as its own statement gave it."""

    transaction: str
    occurred_at: Time
    from_account: OptionalAccountId
    to_account: OptionalAccountId
    amount: Annotated[Decimal, values.AMOUNT]
    currency: Currency
    memo: LongText
    entry: str | None = None

    @classmethod
    def of(cls, entry: EntryRow, transaction: str) -> Self:
        return msgspec.convert(msgspec.structs.asdict(entry) | {"transaction": transaction}, cls)


class AlertRow(Row, kw_only=True, omit_defaults=True):
    later_columns = ("source", "note", "attributes", "carried_from", "carried_until", "is_own")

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
    source: Annotated[str | None, choice(*SOURCES)] = None
    note: LongText = None
    attributes: Attributes = None
    # The product's own words, never columns: the span of the rows that came with it, and whether monitoring raised it.
    carried_from: datetime | None = None
    carried_until: datetime | None = None
    is_own: bool | None = None


class OutcomeRow(Row, kw_only=True):
    later_columns = ("role",)

    id: str = ""
    known_at: Time
    label: Annotated[str, choice("fraud", "legitimate")]
    alert: OptionalId = None
    transaction: OptionalId = None
    account: OptionalAccountId = None
    typology: Text = None
    note: LongText = None
    source: str = "reported"  # or "review", or "sample" for a blind review: the product's own words, never a column
    role: Annotated[str | None, choice(*Role)] = None  # in a fraud, the part of the alert's or the outcome's account

    def __post_init__(self) -> None:
        if [self.alert, self.transaction, self.account].count(None) != 2:
            raise RowError({"alert": "or transaction or account is required, and only one of them"})
        self.id = content_id(*list(self.content().values())[1:])


class LinkRow(Row, kw_only=True):
    id: str = ""
    account: AccountId
    kind: Annotated[str, choice("device", "card", "ip", "email", "phone", "address")]
    value: Annotated[str, values.SHORT_TEXT]
    seen_at: Time

    def __post_init__(self) -> None:
        self.id = content_id(self.account, self.kind, self.value, self.seen_at)


class AccountRow(Row, kw_only=True):
    later_columns = ("attributes",)

    id: AccountId
    customer: OptionalId = None
    holder: Text = None
    institution: Text = None
    kind: Text = None
    opened_at: Annotated[datetime | None, values.TIME] = None
    country: Country = None
    attributes: Attributes = None


class CustomerRow(Row, kw_only=True):
    later_columns = ("risk_rating", "volume_currency", "known_at", "attributes")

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
    risk_rating: Annotated[str | None, choice("low", "medium", "high")] = None
    volume_currency: Annotated[str | None, values.CURRENCY] = None
    known_at: Annotated[datetime | None, values.TIME] = None
    attributes: Attributes = None


class RelationRow(Row, kw_only=True):
    """The other party is the customer's owner, signer and so on."""

    id: str = ""
    customer: Id
    kind: Annotated[str, choice(*RELATION_KINDS)]
    other_customer: OptionalId = None
    name: Text = None
    account: OptionalAccountId = None
    share: Annotated[Decimal | None, values.SHARE] = None
    since: Annotated[date | None, values.DATE] = None

    def __post_init__(self) -> None:
        if self.other_customer is None and self.name is None:
            raise RowError({"other_customer": "or name is required"})
        self.id = content_id(self.customer, self.kind, self.other_customer or self.name, self.account)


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
