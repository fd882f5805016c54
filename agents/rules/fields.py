"""What a rule may ask about, and how. All of a rule's SQL comes from these two tables."""

from dataclasses import dataclass
from enum import StrEnum

from agents.rules.definition import Comparison
from cases.ledger.rows import CHANNELS, SOURCES, STATUSES

NEW_PARTY_DAYS = 180
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


class Scope(StrEnum):
    TRANSACTION = "transaction"
    COUNTERPARTY = "counterparty"
    ACCOUNT = "account"
    CUSTOMER = "customer"
    ALERT = "alert"


class Kind(StrEnum):
    TEXT = "text"
    COUNTRY = "country"
    CHOICE = "choice"
    NUMBER = "number"
    MONEY = "money"
    FLAG = "flag"
    ATTRIBUTE = "attribute"  # the comparison says whether it is read as text, a number or a flag


class Takes(StrEnum):
    """What the admin gives with a comparison."""

    VALUES = "values"
    LIST = "list"
    NUMBER = "number"
    NOTHING = "nothing"


@dataclass(frozen=True)
class Field:
    scope: Scope
    name: str
    words: str  # a noun, or for a flag a whole statement
    kind: Kind
    sql: str  # `t` is the transaction, and {attribute} a bound name
    choices: tuple[str, ...] = ()
    denial: str = ""  # a flag's opposite statement
    dated: bool = False  # it changes with time alone

    @property
    def key(self) -> str:
        return f"{self.scope}.{self.name}"

    @property
    def needs_alert(self) -> bool:
        return ":alert" in self.sql

    @property
    def comparisons(self) -> tuple[Comparison, ...]:
        return COMPARISONS_OF[self.kind]


@dataclass(frozen=True)
class Operator:
    words: str
    takes: Takes
    sql: str


_ONE_OF = "lower({field}) IN (SELECT lower(value) FROM unnest({given}) value)"
_CONTAINS = "EXISTS (SELECT FROM unnest({given}) value WHERE strpos(lower({field}), lower(value)) > 0)"
_STARTS = "EXISTS (SELECT FROM unnest({given}) value WHERE starts_with(lower({field}), lower(value)))"

# What is not known meets every denial, and nothing else.
OPERATORS = {
    Comparison.ONE_OF: Operator("is", Takes.VALUES, _ONE_OF),
    Comparison.NONE_OF: Operator("is not", Takes.VALUES, f"({_ONE_OF}) IS NOT TRUE"),
    Comparison.CONTAINS: Operator("contains", Takes.VALUES, _CONTAINS),
    Comparison.LACKS: Operator("does not contain", Takes.VALUES, f"NOT {_CONTAINS}"),
    Comparison.STARTS_WITH: Operator("starts with", Takes.VALUES, _STARTS),
    Comparison.IN_LIST: Operator("is on the list", Takes.LIST, _ONE_OF),
    Comparison.NOT_IN_LIST: Operator("is not on the list", Takes.LIST, f"({_ONE_OF}) IS NOT TRUE"),
    Comparison.CONTAINS_LISTED: Operator("contains something on the list", Takes.LIST, _CONTAINS),
    Comparison.AT_LEAST: Operator("is at least", Takes.NUMBER, "{field} >= {given}"),
    Comparison.OVER: Operator("is over", Takes.NUMBER, "{field} > {given}"),
    Comparison.AT_MOST: Operator("is at most", Takes.NUMBER, "{field} <= {given}"),
    Comparison.UNDER: Operator("is under", Takes.NUMBER, "{field} < {given}"),
    Comparison.EXACTLY: Operator("is exactly", Takes.NUMBER, "{field} = {given}"),
    Comparison.YES: Operator("is true", Takes.NOTHING, "({field}) IS TRUE"),
    Comparison.NO: Operator("is not true", Takes.NOTHING, "({field}) IS NOT TRUE"),
    Comparison.KNOWN: Operator("is known", Takes.NOTHING, "{field} IS NOT NULL"),
    Comparison.UNKNOWN: Operator("is not known", Takes.NOTHING, "{field} IS NULL"),
}

_KNOWN = (Comparison.KNOWN, Comparison.UNKNOWN)
_EQUAL = (Comparison.ONE_OF, Comparison.NONE_OF)
_NUMERIC = tuple(one for one, operator in OPERATORS.items() if operator.takes is Takes.NUMBER)
_TEXTUAL = tuple(one for one, operator in OPERATORS.items() if operator.takes in (Takes.VALUES, Takes.LIST))
COMPARISONS_OF = {
    Kind.TEXT: (*_TEXTUAL, *_KNOWN),
    Kind.COUNTRY: (*_EQUAL, Comparison.IN_LIST, Comparison.NOT_IN_LIST, *_KNOWN),
    Kind.CHOICE: (*_EQUAL, *_KNOWN),
    Kind.NUMBER: (*_NUMERIC, *_KNOWN),
    Kind.MONEY: _NUMERIC,
    Kind.FLAG: (Comparison.YES, Comparison.NO),
    Kind.ATTRIBUTE: tuple(OPERATORS),
}


def _sided(side: str, column: str) -> str:
    outgoing, incoming = ("from", "to") if side == "own" else ("to", "from")
    return f"CASE WHEN t.is_out THEN t.{outgoing}_{column} ELSE t.{incoming}_{column} END"


def _account(column: str, which: str = "own_account") -> str:
    return f"(SELECT {column} FROM accounts_at(:position) WHERE id = t.{which} LIMIT 1)"


def _party(column: str) -> str:
    return _account(column, "far_account")


def _days_since(time: str) -> str:
    return f"extract(day FROM t.occurred_at - {time})"


def _flag(scope: Scope, name: str, statement: str, denial: str, sql: str) -> Field:
    return Field(scope, name, statement, Kind.FLAG, sql, denial=denial)


def _customer(name: str, words: str, kind: Kind = Kind.TEXT, *choices: str) -> Field:
    return Field(Scope.CUSTOMER, name, f"the customer's {words}", kind, f"(SELECT {name} FROM customer)", choices)


def _alert(name: str, words: str, kind: Kind = Kind.TEXT) -> Field:
    return Field(Scope.ALERT, name, f"the alert's {words}", kind, f"(:alert ->> '{name}')")


def _alert_flag(name: str, words: str) -> Field:
    sql = f"(:alert ->> '{name}')::bool"
    return _flag(Scope.ALERT, name, f"the alert reports {words}", f"the alert does not report {words}", sql)


_T, _P, _A, _C = Scope.TRANSACTION, Scope.COUNTERPARTY, Scope.ACCOUNT, Scope.CUSTOMER
_LOCAL = "t.occurred_at AT TIME ZONE :time_zone"
_PARTY_NAME = f"(SELECT name FROM customers_at(:position) WHERE id = {_party('customer')} LIMIT 1)"
_PARTY_COUNTRY = f"coalesce({_sided('far', 'country')}, {_party('country')})"
_PARTY_BANK = f"coalesce({_sided('far', 'institution')}, {_party('institution')})"
_OWN_COUNTRY = f"coalesce({_sided('own', 'country')}, {_account('country')})"
_AGE = f"extract(year FROM age(({_LOCAL})::date, (SELECT born_on FROM customer)))"
_IS_NEW = f"t.party IS NOT NULL AND (t.last_dealing >= t.occurred_at - interval '{NEW_PARTY_DAYS} days') IS NOT TRUE"
_ATTRIBUTE = "attributes ->> {attribute}"

_ALL = [
    Field(_T, "channel", "the channel", Kind.CHOICE, "t.channel", CHANNELS),
    Field(_T, "amount", "the amount", Kind.MONEY, "t.worth"),
    Field(_T, "currency", "the currency", Kind.TEXT, "t.currency"),
    Field(_T, "status", "the status", Kind.CHOICE, "t.status", STATUSES),
    Field(_T, "mcc", "the merchant category code", Kind.TEXT, "t.mcc"),
    Field(_T, "memo", "the memo", Kind.TEXT, "t.memo"),
    Field(_T, "branch", "the branch", Kind.TEXT, "t.branch"),
    Field(_T, "conductor", "the conductor", Kind.TEXT, "t.conductor"),
    Field(_T, "reference", "the reference", Kind.TEXT, "t.reference"),
    Field(_T, "other_parties", "the text of ultimate parties and banks", Kind.TEXT, "t.other_parties"),
    Field(_T, "own_name", "the name given for the customer", Kind.TEXT, _sided("own", "name")),
    Field(_T, "own_country", "the country on the customer's side", Kind.COUNTRY, _OWN_COUNTRY),
    Field(_T, "hour", "the hour of the day", Kind.NUMBER, f"extract(hour FROM {_LOCAL})"),
    Field(_T, "weekday", "the day of the week", Kind.CHOICE, f"to_char({_LOCAL}, 'FMday')", WEEKDAYS),
    Field(_T, "id", "the transaction's id", Kind.TEXT, "t.id"),
    _flag(_T, "round", "the amount is in whole hundreds", "the amount is not in whole hundreds", "t.amount % 100 = 0"),
    _flag(_T, "abroad", "it crosses a border", "it crosses no border", f"{_OWN_COUNTRY} <> {_PARTY_COUNTRY}"),
    _flag(_T, "reversal", "it undoes an earlier one", "it undoes no earlier one", "t.reverses IS NOT NULL"),
    _flag(_T, "alerted", "the alert names it", "the alert does not name it", "t.id = :alert ->> 'transaction'"),
    Field(_T, "attribute", "the transaction's attribute", Kind.ATTRIBUTE, f"(t.{_ATTRIBUTE})"),
    _flag(_P, "new", "the counterparty is new", "the counterparty is not new", _IS_NEW),
    Field(_P, "id", "the counterparty", Kind.TEXT, "t.party"),
    Field(
        _P,
        "name",
        "the counterparty's name",
        Kind.TEXT,
        f"coalesce({_sided('far', 'name')}, {_PARTY_NAME}, {_party('holder')})",
    ),
    Field(_P, "bank", "the counterparty's bank", Kind.TEXT, _PARTY_BANK),
    Field(_P, "country", "the counterparty's country", Kind.COUNTRY, _PARTY_COUNTRY),
    Field(
        _P, "days_open", "the age in days of the counterparty's account", Kind.NUMBER, _days_since(_party("opened_at"))
    ),
    _flag(
        _P,
        "customer",
        "the counterparty is a customer",
        "the counterparty is no customer",
        f"{_party('customer')} IS NOT NULL",
    ),
    Field(_P, "attribute", "the counterparty account's attribute", Kind.ATTRIBUTE, _party(_ATTRIBUTE)),
    Field(_C, "age", "the customer's age", Kind.NUMBER, _AGE, dated=True),
    _customer("kind", "kind", Kind.CHOICE, "person", "business"),
    _customer("risk_rating", "risk rating", Kind.CHOICE, "low", "medium", "high"),
    _customer("kyc_status", "KYC status", Kind.CHOICE, "verified", "pending", "unverified", "failed"),
    _customer("kyc_flags", "text of KYC flags"),
    _customer("occupation", "occupation"),
    _customer("expected_monthly_volume", "expected monthly activity", Kind.NUMBER),
    _customer("volume_currency", "currency of expected activity"),
    Field(_C, "days_known", "the customer's history in days", Kind.NUMBER, _days_since(":known_since"), dated=True),
    _customer("country", "country", Kind.COUNTRY),
    _customer("region", "state or region"),
    _customer("city", "city"),
    _customer("postcode", "postcode"),
    _customer("address", "address"),
    _customer("name", "name"),
    _customer("tax_id", "SSN or EIN"),
    _customer("id", "id"),
    Field(_C, "attribute", "the customer's attribute", Kind.ATTRIBUTE, f"(SELECT {_ATTRIBUTE} FROM customer)"),
    Field(_A, "days_open", "the account's age in days", Kind.NUMBER, _days_since(_account("opened_at")), dated=True),
    Field(_A, "kind", "the account's kind", Kind.TEXT, _account("kind")),
    Field(_A, "country", "the account's country", Kind.COUNTRY, _account("country")),
    Field(_A, "institution", "the account's institution", Kind.TEXT, _account("institution")),
    Field(_A, "holder", "the account's holder", Kind.TEXT, _account("holder")),
    Field(_A, "id", "the account", Kind.TEXT, "t.own_account"),
    Field(_A, "attribute", "the account's attribute", Kind.ATTRIBUTE, _account(_ATTRIBUTE)),
    _alert("rule", "rule"),
    Field(
        Scope.ALERT, "source", "the alert's source", Kind.CHOICE, "coalesce(:alert ->> 'source', 'monitoring')", SOURCES
    ),
    _alert("note", "note"),
    _alert("device", "device"),
    _alert("ip", "IP address"),
    _alert("ip_country", "IP country", Kind.COUNTRY),
    Field(
        Scope.ALERT,
        "distance_km",
        "the alert's distance from home in km",
        Kind.NUMBER,
        "(:alert ->> 'distance_km')::numeric",
    ),
    _alert_flag("proxy", "a proxy"),
    _alert_flag("emulator", "an emulator"),
    _alert_flag("impossible_travel", "impossible travel"),
    Field(
        Scope.ALERT, "attribute", "the alert's attribute", Kind.ATTRIBUTE, "(:alert -> 'attributes' ->> {attribute})"
    ),
]
FIELDS = {one.key: one for one in _ALL}

OF_A_STEP = {key: one for key, one in FIELDS.items() if one.scope in (_T, _P, _A)}
OF_THE_RULE = {key: one for key, one in FIELDS.items() if one.scope in (_C, _A, Scope.ALERT)}
# What a step can count the different values of, each with its plural.
COUNTABLE = {
    "counterparty.id": "counterparties",
    "counterparty.name": "counterparty names",
    "counterparty.bank": "counterparty banks",
    "counterparty.country": "counterparty countries",
    "transaction.branch": "branches",
    "transaction.conductor": "conductors",
    "transaction.channel": "channels",
    "transaction.currency": "currencies",
    "transaction.mcc": "merchant categories",
    "transaction.weekday": "days of the week",
    "transaction.own_name": "names given for the customer",
    "account.id": "accounts of the customer's",
    "transaction.attribute": "values of the attribute",
}
