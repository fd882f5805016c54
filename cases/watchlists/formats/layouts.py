"""From rows under a publisher's column names to entries. The names are in `layouts.toml`."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from anyascii import anyascii

from cases.importing.problems import ImportRefused
from cases.ledger.rows import RowError, content_id
from cases.watchlists.tables import LISTED, ListedRow
from cases.watchlists.words import words_of

Cells = Mapping[str, str]
Columns = dict[str, list[str]]

FIELDS = (
    *("id", "name", "given", "surname", "aliases", "alias_given", "alias_surname", "weak_aliases", "quality", "role"),
    *("kind", "born", "places", "program", "remarks", "identifiers", "identifier_kind"),
)
WEAK = ("weak", "low", "false")
PRIMARY = "primary name"
SEPARATOR = re.compile("[;|]")


class ListFile(NamedTuple):
    entries: list[ListedRow]
    publisher: str | None  # the list's usual name; None for the user's own
    unread: list[str]  # columns that hold values and feed no field


@lru_cache(maxsize=1 << 12)
def key(column: str) -> str:
    return re.sub("[^a-z0-9]", "", anyascii(column).lower())


@dataclass(frozen=True)
class Layout:
    publisher: str | None
    marks: list[str]
    is_xml: bool
    columns: Columns

    def columns_among(self, headers: Iterable[str], mapped: Mapping[str, str]) -> Columns:
        """The headers that feed each field. `mapped` is the user's choice, by header, which comes first."""
        free = {key(header): header for header in headers}
        found: Columns = {name: [] for name in FIELDS}
        for header, name in mapped.items():
            if name and name not in FIELDS:
                raise ImportRefused(f"a watchlist has no field {name}. Its fields are {', '.join(FIELDS)}")
            if (taken := free.pop(key(header), None)) and name:
                found[name].append(taken)
        for name in FIELDS:
            if not found[name]:
                present = [key(column) for column in self.columns.get(name, []) if key(column) in free]
                is_single = name in ("id", "kind") and not self.is_xml
                found[name] = [free.pop(column) for column in (present[:1] if is_single else present)]
        return found


def _layout(given: dict[str, Any]) -> Layout:
    def split(name: str) -> list[str]:
        return [column.strip() for column in given.get(name, "").split(",") if column]

    return Layout(given.get("list"), split("mark"), given.get("is_xml", False), {name: split(name) for name in FIELDS})


OWN, *PUBLISHED = map(_layout, tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8")).values())


@dataclass
class _Gathered:
    """An entry, while its rows are read."""

    line: int
    primary: str = ""
    values: defaultdict[str, dict[str, None]] = field(default_factory=lambda: defaultdict(dict))

    def add(self, name: str, texts: Iterable[str]) -> None:
        self.values[name].update(dict.fromkeys(text.strip() for text in texts if text.strip()))

    def row(self, entry_id: str) -> ListedRow:
        names = [*self.values["name"], *self.values["aliases"], *self.values["weak_aliases"]]
        name = self.primary or next(iter(names), "")
        strong = self.values["name"] | self.values["aliases"]
        given = {
            "id": entry_id,
            "name": name,
            "aliases": "|".join(alias for alias in strong if alias != name),
            "weak_aliases": "|".join(self.values["weak_aliases"]),
            "identifiers": "|".join(self.values["identifiers"]),
            "kind": next(iter(self.values["kind"]), ""),
            **{one: "; ".join(self.values[one]) for one in ("born", "places", "program", "remarks")},
        }
        try:
            row = LISTED.clean(given)
        except RowError as error:
            raise ImportRefused(f"line {self.line}: {error}. A list is loaded whole, so nothing was stored") from None
        # What this edition leaves empty is erased, where None would keep the last edition's value.
        for column in ("aliases", "kind", "born", "places", "program", "remarks"):
            setattr(row, column, getattr(row, column) or "")
        return row


def entries_from(rows: Iterable[tuple[int, Cells]], layout: Layout, columns: Columns) -> ListFile:
    gathered: dict[str, _Gathered] = {}
    filled: dict[str, None] = {}
    for line, cells in rows:
        filled.update(dict.fromkeys(cells))
        values = {name: [cells[one] for one in some if one in cells] for name, some in columns.items()}
        names = _names(values, has_given_column=bool(columns["given"]))
        born = "; ".join(values["born"])
        entry_id = values["id"][0] if values["id"] else content_id("".join(names[:1]).casefold(), born)[:10]
        _gather(gathered.setdefault(entry_id, _Gathered(line)), names, values)
    read = {column for some in columns.values() for column in some}
    entries = [entry.row(entry_id) for entry_id, entry in gathered.items()]
    return ListFile(entries, layout.publisher, [column for column in filled if column not in read])


def _gather(entry: _Gathered, names: list[str], values: Columns) -> None:
    is_weak = any(quality.lower().startswith(WEAK) for quality in values["quality"])
    aliases = [*_parts(values["aliases"]), _surname_first(values["alias_surname"], values["alias_given"])]
    entry.add("weak_aliases" if is_weak else "name", names)
    entry.add("weak_aliases" if is_weak else "aliases", aliases)
    entry.add("weak_aliases", _parts(values["weak_aliases"]))
    if names and any(role.lower() == PRIMARY for role in values["role"]):
        entry.primary = entry.primary or names[0]
    entry.add("identifiers", (" ".join([*values["identifier_kind"], one]) for one in _parts(values["identifiers"])))
    entry.add("places", [", ".join(place for place in values["places"] if place != "UNKNOWN")])
    for name in ("kind", "born", "program", "remarks"):
        entry.add(name, values[name])


def _names(values: Columns, *, has_given_column: bool) -> list[str]:
    whole, apart = " ".join(values["name"]), _surname_first(values["surname"], values["given"])
    if set(words_of(apart)) <= set(words_of(whole)):
        return [whole] if whole else []
    if whole and not has_given_column:
        return [_surname_first(values["surname"], [whole])]  # Beside "Surname", "Name" is the given name.
    if whole and not values["surname"]:
        return [_surname_first([whole], values["given"])]  # Beside "First name", it is the surname.
    return [name for name in (whole, apart) if name]


def _surname_first(surnames: list[str], given: list[str]) -> str:
    return ", ".join(filter(None, [" ".join(surnames), " ".join(given)]))


def _parts(texts: list[str]) -> list[str]:
    return [part.strip() for text in texts for part in SEPARATOR.split(text) if part.strip()]
