"""The dataset tables. The API and every importer validate rows here, and nowhere else."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any, Generic, TypeVar, get_type_hints

import msgspec

from cases import models
from cases.ledger import rows, values
from cases.ledger.rows import Row, RowError
from cases.ledger.values import Kind
from cases.models.ledger import LedgerRow

R = TypeVar("R", bound=Row)


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    required: bool

    def read(self, given: object) -> Any:
        """The parsed value, or None where it is not known."""
        text = given.strip() if isinstance(given, str) else self._as_text(given)
        if text:
            return self.kind.parse(text)
        if self.required:
            raise ValueError("is required")
        return None

    def _as_text(self, given: object) -> str:
        if given is None:
            return ""
        if isinstance(given, list) and self.kind.name == "list" and all(isinstance(one, str) for one in given):
            return "|".join(given) or ("none" if self.kind is values.KYC_FLAGS else "")
        if isinstance(given, dict) and self.kind is values.ATTRIBUTES:
            return json.dumps(given, default=float)
        if isinstance(given, bool) and self.kind is not values.FLAG:
            raise ValueError("must not be true or false")
        if isinstance(given, int | float | Decimal):
            return str(given)
        raise ValueError("must be a single value, not a list or an object")


@dataclass(frozen=True, eq=False)
class Table(Generic[R]):
    name: str
    row: type[R]
    model: type[LedgerRow]
    # A changed profile is news, and becomes a new version. A changed fact is a conflict until someone calls it a
    # correction.
    is_profile: bool = False
    # Rows that are read together are stored together.
    storage_order: tuple[str, ...] = ("id",)
    # Kept with a row, but a difference in them makes no new version and no conflict.
    hints: tuple[str, ...] = ()
    # What a reader works out for itself, and so may know the next time that it reads the same row.
    derived: tuple[str, ...] = ()

    @property
    def details(self) -> tuple[str, ...]:
        """The columns of a fact that one source may give and another leave out, with no conflict."""
        return () if self.is_profile else (*self.row.later_columns, *self.derived)

    @cached_property
    def stored(self) -> tuple[str, ...]:
        """The row's fields that the model has columns for."""
        names = {field.name for field in self.model._meta.concrete_fields}
        return tuple(name for name in self.row.__struct_fields__ if name in names)

    def from_stored(self, selected: Sequence[Any]) -> R:
        """The row whose stored columns a query selected, in their order."""
        columns = dict(zip(self.stored, selected, strict=True))
        if isinstance(columns.get("attributes"), str):
            columns["attributes"] = json.loads(columns["attributes"])
        return self.row(**columns)

    def facts(self, row: R) -> list[Any]:
        return [getattr(row, name) for name in self.stored if name not in self.hints]

    @cached_property
    def columns(self) -> dict[str, Column]:
        types = get_type_hints(self.row, include_extras=True)
        return {
            field.name: Column(field.name, types[field.name].__metadata__[0], field.required)
            for field in msgspec.structs.fields(self.row)
            if hasattr(types[field.name], "__metadata__")
        }

    def clean(self, given: Mapping[str, object]) -> R:
        """The typed row for values from JSON or CSV. Raises RowError, naming every column at fault."""
        known, problems = {}, {}
        for name, column in self.columns.items():
            try:
                if (value := column.read(given.get(name))) is not None:
                    known[name] = value
            except ValueError as error:
                problems[name] = str(error)
        if problems:
            raise RowError(problems)
        return self.row(**known)


TRANSACTIONS = Table(
    "transactions", rows.TransactionRow, models.Transaction, storage_order=("from_account", "occurred_at", "id")
)
ENTRIES = Table(
    "transactions",
    rows.EntryRow,
    models.Transaction,
    storage_order=TRANSACTIONS.storage_order,
    hints=("statement", "end_to_end", "remittance", "entry"),
    derived=("channel", "from_country", "to_country"),
)
COUNTERPARTS = Table("counterparts", rows.CounterpartRow, models.Counterpart, hints=("entry",))
ALERTS = Table("alerts", rows.AlertRow, models.Alert, hints=("carried_from", "carried_until"))
OUTCOMES = Table("outcomes", rows.OutcomeRow, models.Outcome)
LINKS = Table("links", rows.LinkRow, models.Link, storage_order=("account", "id"))
ACCOUNTS = Table("accounts", rows.AccountRow, models.Account, is_profile=True)
CUSTOMERS = Table("customers", rows.CustomerRow, models.Customer, is_profile=True, storage_order=("id", "known_at"))
RELATIONS = Table("relations", rows.RelationRow, models.Relation, is_profile=True)
RATES = Table("rates", rows.RateRow, models.Rate, is_profile=True)

# Every load adds tables in this order, so that two loads never wait for each other.
TABLES: dict[str, Table[Any]] = {
    table.name: table for table in (ALERTS, CUSTOMERS, ACCOUNTS, RELATIONS, TRANSACTIONS, LINKS, OUTCOMES, RATES)
}
