"""The policy as a person reads it. All of it comes from the Structs, so a new setting needs no work here."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from enum import Enum
from functools import cache, reduce
from operator import getitem
from typing import Annotated, Any

import msgspec
from django.utils.text import capfirst
from msgspec import inspect

from agents.catalogue.signal import signal_classes, title_of, with_every_parameter
from agents.policy.policy import Policy, about
from agents.rules.differences import rule_changes

SEQUENCES = (inspect.VarTupleType, inspect.ListType)
Row = dict[str, Any]


@dataclass(frozen=True)
class Setting:
    path: tuple[str, ...]
    title: str
    description: str
    type: Any  # of msgspec.inspect, without its Metadata and without None
    optional: bool
    extra: dict[str, Any]

    @property
    def name(self) -> str:
        return "-".join(self.path)

    @property
    def item(self) -> "Setting":
        return setting_of(self.type.item_type, ("item",))

    @property
    def columns(self) -> list["Setting"]:
        """What each row holds, where the setting is a table. Otherwise empty."""
        if isinstance(self.type, inspect.DictType):
            return [setting_of(self.type.key_type, ("key",)), setting_of(self.type.value_type, ("value",))]
        if isinstance(self.type, SEQUENCES) and isinstance(self.item.type, inspect.StructType):
            return [setting_of(field.type, (field.name,)) for field in self.item.type.fields]
        return []

    def value_in(self, values: Row) -> Any:
        """For a table, its rows."""
        value = reduce(getitem, self.path, values)
        return (
            [{"key": key, "value": each} for key, each in sorted(value.items())] if isinstance(value, dict) else value
        )


@dataclass(frozen=True)
class SettingGroup:
    heading: Setting
    settings: list[Setting]


@dataclass(frozen=True)
class Difference:
    section: str
    setting: str
    before: str
    after: str


def setting_of(kind: inspect.Type, path: tuple[str, ...]) -> Setting:
    notes: dict[str, Any] = {}
    optional = False
    while isinstance(kind, inspect.Metadata | inspect.UnionType):
        if isinstance(kind, inspect.Metadata):
            notes, kind = (kind.extra_json_schema or {}) | (kind.extra or {}) | notes, kind.type
        else:
            optional = kind.includes_none
            [kind] = [each for each in kind.types if not isinstance(each, inspect.NoneType)]
    title = notes.get("title") or words(path[-1])
    return Setting(path, title, notes.get("description", ""), kind, optional, notes)


def groups_of(policy: type[msgspec.Struct] = Policy) -> list[SettingGroup]:
    """The sections of the policy, but for those that have pages of their own."""
    sections = _children(setting_of(inspect.type_info(policy), ("policy",)), ())
    return [SettingGroup(section, list(_leaves(section))) for section in sections if "own_pages" not in section.extra]


@cache
def signal_group(code: str) -> SettingGroup:
    signal = signal_classes()[code]
    kind = inspect.type_info(Annotated[signal.settings_type(), about(signal.title, signal.purpose())])
    heading = setting_of(kind, ("signals", code))
    return SettingGroup(heading, list(_leaves(heading)))


def signal_groups() -> list[SettingGroup]:
    return sorted(map(signal_group, signal_classes()), key=lambda group: group.heading.title)


def values_of(policy: msgspec.Struct) -> Row:
    if isinstance(policy, Policy):
        policy = with_every_parameter(policy)
    return msgspec.to_builtins(policy, builtin_types=(Decimal, date))


def words(name: object) -> str:
    return str(capfirst(str(name.value if isinstance(name, Enum) else name).replace("_", " ")))


def shown(setting: Setting, value: Any) -> str:
    match value:
        case None | "" | [] | ():
            return "None"
        case bool():
            return "Yes" if value else "No"
        case int() | float() | Decimal():
            return f"{Decimal(str(value)).normalize():,f}"
        case list() | tuple():
            # A signal's title may have a comma of its own.
            return ("; " if "signal" in setting.item.extra else ", ").join(shown(setting.item, each) for each in value)
    if "signal" in setting.extra:
        return title_of(value)
    return words(value) if isinstance(setting.type, inspect.LiteralType | inspect.EnumType) else str(value)


def differences(before: msgspec.Struct, after: msgspec.Struct) -> list[Difference]:
    old, new = values_of(before), values_of(after)
    rules = rule_changes(before, after) if isinstance(before, Policy) and isinstance(after, Policy) else ()
    return [
        Difference(group.heading.title, *change)
        for group in (*groups_of(type(after)), *(signal_groups() if isinstance(after, Policy) else ()))
        for setting in group.settings
        for change in _changes(setting, setting.title, setting.value_in(old), setting.value_in(new))
    ] + [Difference(*change) for change in rules]


def _changes(setting: Setting, title: str, before: Any, after: Any) -> Iterator[tuple[str, str, str]]:
    if setting.columns:
        yield from _row_changes(setting, before or [], after or [])
    elif isinstance(before, list | tuple) and isinstance(after, list | tuple):
        gone, added = [each for each in before if each not in after], [each for each in after if each not in before]
        if gone or added:
            yield (
                title,
                f"{shown(setting, gone)} removed" if gone else "",
                f"{shown(setting, added)} added" if added else "",
            )
    elif before != after:
        yield title, shown(setting, before), shown(setting, after)


def _row_changes(table: Setting, before: list[Row], after: list[Row]) -> Iterator[tuple[str, str, str]]:
    """Rows are matched by their first column, and in order where several share it."""
    first, *rest = table.columns

    def described(row: Row) -> str:
        if len(rest) == 1:
            return shown(rest[0], row[rest[0].name])
        return "; ".join(f"{each.title}: {shown(each, row[each.name])}" for each in rest if row[each.name] is not None)

    unmatched = [row for row in before if row not in after]
    for row in (row for row in after if row not in before):
        title = f"{table.title}: {row[first.name]}"
        if (old := next((each for each in unmatched if each[first.name] == row[first.name]), None)) is None:
            yield title, "", f"{described(row)} (new)"
            continue
        unmatched.remove(old)
        for column in rest:
            cell = title if len(rest) == 1 else f"{title}, {column.title.lower()}"
            yield from _changes(column, cell, old[column.name], row[column.name])
    for row in unmatched:
        yield f"{table.title}: {row[first.name]}", f"{described(row)} (removed)", ""


def _children(struct: Setting, path: tuple[str, ...]) -> Iterator[Setting]:
    return (setting_of(field.type, (*path, field.name)) for field in struct.type.fields)


def _leaves(setting: Setting) -> Iterator[Setting]:
    if isinstance(setting.type, inspect.StructType):
        for child in _children(setting, setting.path):
            yield from _leaves(child)
    else:
        yield setting
