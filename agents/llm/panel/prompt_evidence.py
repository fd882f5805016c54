"""A dossier's evidence as a model sees it: compact, and under pseudonyms."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Any

import msgspec

from agents.evidence.activity import DETAILS, Payment
from agents.evidence.memos import MEMOS
from agents.llm.conversation import plain_text
from agents.llm.privacy.parties import learn_parties
from agents.llm.privacy.pseudonyms import Kind, Pseudonyms
from agents.panel.dossier import Dossier
from cases.evidence.query import Evidence
from sentry_site.presentation.wording import day, money

Columns = dict[str, Any]

# Text from a closed set, checked when it was loaded. Any column not named here or below is taken for an identifier.
CODES = {"currency", "channel", "status", "mcc", "country", "from_country", "to_country", "ip_country"}
CODES |= {"kind", "kyc_status", "source", "role", "strength", "risk_rating", "volume_currency", "account_country"}
STAFF_TEXT = {"occupation", "kyc_flags", "rule"}
KINDS = {
    **dict.fromkeys(("account", "from_account", "to_account", "counterparty", "other_accounts"), Kind.ACCOUNT),
    **dict.fromkeys(("name", "holder", "aliases", "matched_name", "own_name", "party_name", "conductor"), Kind.NAME),
    "address": Kind.ADDRESS,
}
ROWS_SHOWN = 15
LONGEST_TEXT = 160
MEMO_ROWS = 200


class Exhibits:
    def __init__(self, dossier: Dossier) -> None:
        self.dossier = dossier
        self.pseudonyms = Pseudonyms()
        self.evidence: dict[str, Evidence[Any]] = dict(dossier.evidence)
        values: dict[Kind, set[str]] = {kind: set() for kind in Kind}
        for row in [dossier.alert, *(row for evidence in self.evidence.values() for row in evidence.rows)]:
            for column, value in _identifiers(row):
                values[KINDS.get(column, Kind.ID)].add(value)
        learn_parties(self.pseudonyms, values.pop(Kind.ACCOUNT))
        for kind, known in values.items():
            self.pseudonyms.learn(kind, known)
        self.subject = self.pseudonyms.placeholder(dossier.alert.account, Kind.ACCOUNT)

    def read_memos(self) -> None:
        activity, named = self.dossier.activity, self.dossier.transaction
        rows = [*activity.recent(activity.rows)[-MEMO_ROWS:], *filter(None, [named])]
        self.evidence[MEMOS.name] = MEMOS.one(self.dossier.position, transactions=sorted({row.id for row in rows}))

    def table(self, name: str, first: Sequence[str] = ()) -> str:
        """The first rows of a piece of evidence. The rows with the ids in `first` lead."""
        rows = sorted(self.evidence[name].rows, key=lambda row: getattr(row, "id", None) not in first)
        cells = [self._cells(row) for row in rows[:ROWS_SHOWN]]
        columns = list(dict.fromkeys(column for row in cells for column in row))
        lines = ["|".join(row.get(column, "") for column in columns) for row in cells]
        return "\n".join([f"[{name}] {len(cells)} of {len(rows)} rows", "|".join(columns), *lines])

    def line(self, row: Any, columns: Sequence[str]) -> str:
        cells = self._cells(row, columns)
        return ", ".join(f"{column} {cell}" for column, cell in cells.items())

    def _cells(self, row: Any, wanted: Sequence[str] = ()) -> dict[str, str]:
        values = {
            name: value for name, value in _columns(row).items() if not (isinstance(row, Payment) and name in DETAILS)
        }
        if "amount" in values:
            del values["id"]
            if values["amount"] is not None:
                values["amount"] = money(values["amount"], values.pop("currency"))
        if values.get("status") == "completed":
            del values["status"]
        kept = {column: values.get(column) for column in wanted} or values
        return {column: self._cell(column, value) for column, value in kept.items() if value not in (None, [])}

    def _cell(self, column: str, value: Any) -> str:
        match value:
            case bool():
                return "yes" if value else "no"
            case datetime():
                return day(value)
            case Decimal():
                return f"{value.normalize():,f}"
            case int() | float():
                return f"{round(value, 3):,g}" if isinstance(value, float) else f"{value:,}"
            case date():
                return value.isoformat()
            case list():
                return " ".join(self._cell(column, one) for one in value[:5])
        if column in CODES or column == "amount":
            return value
        if column == "memo" or column in STAFF_TEXT:
            # A job's title starts with a capital without being a name.
            text = value[0].lower() + value[1:] if column == "occupation" else value
            return quoted(self.pseudonyms.hide(plain_text(text), outside=column == "memo"))
        return self.pseudonyms.placeholder(str(value), KINDS.get(column, Kind.ID))


def quoted(text: str) -> str:
    """Text that cannot pass for another row, column or section."""
    short = text if len(text) <= LONGEST_TEXT else f"{text[:LONGEST_TEXT].rpartition(' ')[0]} ..."
    return msgspec.json.encode(short.replace("|", ", ")).decode()


def _columns(row: Any) -> Columns:
    return msgspec.structs.asdict(row) if isinstance(row, msgspec.Struct) else row._asdict()


def _identifiers(row: Any) -> Iterator[tuple[str, str]]:
    columns = _columns(row)
    # Reasons name no payment but the alert's, and hundreds of short ids would hide figures that happen to match.
    if "amount" in columns:
        del columns["id"]
    if columns.get("role") == "description":
        return  # A memo that was screened for names, and is not one.
    for column, value in columns.items():
        if isinstance(row, Payment) and column in DETAILS and column not in KINDS:
            continue  # never shown
        if column not in CODES and column not in STAFF_TEXT:
            yield from (
                (column, one) for one in (value if isinstance(value, list) else [value]) if isinstance(one, str)
            )
