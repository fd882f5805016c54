"""What each event of a report changed: which fields, and which words."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any

from msgspec.structs import asdict

from cases.log.payloads import Recorded
from sar.reports import events
from sar.reports.attesting.events import Overruled
from sar.reports.content import Branch, Filing, IdKind, Subject, TaxIdKind
from sar.reports.record import ReportRecord, Version

# A run of changed sentences: its words as ("same" | "del" | "ins", text).
Rewording = list[tuple[str, str]]

LABELS = {
    "born_on": "date of birth",
    "tax_id": "tax number",
    "tax_id_kind": "type of tax number",
    "entity": "a business",
    "customer": "our customer",
    "id_kind": "identity document",
    "id_description": "kind of document",
    "id_number": "document number",
    "id_country": "issuing country",
    "id_region": "issuing state",
    "other": "descriptions of codes",
    "prior_bsa_id": "prior BSA ID",
    "note": "note to FinCEN",
    "agent": "contact's name",
    "agent_phone": "contact's phone",
}
CHOICES = {"id_kind": dict(IdKind.choices), "tax_id_kind": dict(TaxIdKind.choices)}


@dataclass(frozen=True)
class FieldChange:
    label: str
    before: str
    after: str


@dataclass(frozen=True)
class Happening:
    event: Recorded[Any]
    fields: list[FieldChange] = field(default_factory=list)
    rewordings: list[Rewording] = field(default_factory=list)
    # The sentences that the event speaks of.
    sentences: list[str] = field(default_factory=list)


def history_of(found: ReportRecord) -> Iterator[Happening]:
    versions = {version.event.sequence: version for version in found.versions}
    filing: Filing | None = None
    narrative: Version | None = None
    for event in found.events:
        payload, version = event.payload, versions.get(event.sequence)
        if isinstance(payload, events.FilingChanged) and filing:
            yield Happening(event, fields=list(_field_changes(filing, payload.filing)))
        elif version and narrative and not isinstance(payload, events.Checked):
            yield Happening(event, rewordings=differences(narrative, version))
        elif isinstance(payload, events.Attested | Overruled) and narrative:
            yield Happening(event, sentences=[narrative.sentences[key].text for key in payload.keys])
        else:
            yield Happening(event)
        narrative = version or narrative
        if isinstance(payload, events.Classified | events.FilingChanged):
            filing = payload.filing


def differences(old: Version, new: Version) -> list[Rewording]:
    before, after = ([one.text for one in version.sentences.values()] for version in (old, new))
    changes = []
    for change, i, j, k, m in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if change != "equal":
            was, now = " ".join(before[i:j]).split(), " ".join(after[k:m]).split()
            pieces = []
            for kind, a, b, c, d in SequenceMatcher(None, was, now, autojunk=False).get_opcodes():
                pieces += [("same", was[a:b])] if kind == "equal" else [("del", was[a:b]), ("ins", now[c:d])]
            changes.append([(kind, " ".join(words)) for kind, words in pieces if words])
    return changes


def _field_changes(old: Filing, new: Filing) -> Iterator[FieldChange]:
    yield from _changes("", old, new)
    yield from _list_changes("Subject", old.subjects, new.subjects)
    yield from _list_changes("Branch", old.branches, new.branches)


def _list_changes(
    noun: str, old: tuple[Subject | Branch, ...], new: tuple[Subject | Branch, ...]
) -> Iterator[FieldChange]:
    gone, come = [one for one in old if one not in new], [one for one in new if one not in old]
    for before, after in zip_longest(gone, come):
        if before and after:
            yield from _changes(f"{noun} {new.index(after) + 1}, ", before, after)
        else:
            name = (before or after).name or (before or after).city or "not named"
            yield FieldChange(noun, name if before else "", name if after else "")


def _changes(prefix: str, old: Filing | Subject | Branch, new: Filing | Subject | Branch) -> Iterator[FieldChange]:
    for name, before in asdict(old).items():
        if name not in ("subjects", "branches") and before != (after := getattr(new, name)):
            label = prefix + LABELS.get(name, name.replace("_", " "))
            yield FieldChange(label[0].upper() + label[1:], _shown(name, before), _shown(name, after))


def _shown(name: str, value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, tuple | dict):
        return ", ".join(map(str, value.values() if isinstance(value, dict) else value))
    return "" if value is None else str(CHOICES.get(name, {}).get(value, value))
