"""Attesting sentences that the ledger cannot settle, and overruling a contradiction that comes of a misreading."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from textwrap import shorten
from typing import Any
from uuid import UUID

from django.db import transaction
from django.urls import reverse

from cases.accounts.second_person import doubt_about
from cases.log.payloads import Recorded
from cases.log.reading import recorded
from cases.log.writing import record
from review.events import FileAttached
from review.investigations import events as investigation_events
from review.investigations.selectors import investigation_of, note_events, streams_of
from sar.checker import Verdict
from sar.models import Report, Status
from sar.reports import events
from sar.reports.actions import ReportError, authors_of, locked
from sar.reports.attesting.events import Overruled
from sar.reports.content import Sentence
from sar.reports.record import ReportRecord
from sentry_site.accounts.access import require
from sentry_site.accounts.roles import Permission
from sentry_site.models import User
from sentry_site.presentation.wording import day

OVERRULABLE = (Status.DRAFT, Status.IN_REVIEW)
QUOTED = 300


@dataclass(frozen=True)
class Citable:
    """A note or a file of the case or its investigation."""

    event: Recorded[Any]

    @property
    def is_file(self) -> bool:
        return isinstance(self.event.payload, FileAttached)

    @property
    def place(self) -> tuple[UUID, int]:
        return self.event.stream, self.event.sequence

    @property
    def url(self) -> str:
        of_an_investigation = isinstance(self.event.payload, investigation_events.FileAttached)
        name = "investigation-attachment" if of_an_investigation else "attachment"
        return reverse(f"review:{name}", args=[self.event.stream, self.event.sequence])

    def __str__(self) -> str:
        """A file is named with its hash, so that the approval covers what was in it."""
        payload, by = self.event.payload, f"by {self.event.actor.removeprefix('user:')} on {day(self.event.at)}"
        if self.is_file:
            return f"File {payload.name}, attached {by} (SHA-256 {payload.sha256})"
        return f"Note {by}: “{shorten(payload.text, QUOTED, placeholder='…')}”"


def citable(report: Report) -> dict[str, Citable]:
    investigation = investigation_of(report.case)
    notes = recorded(note_events(streams_of(investigation) if investigation else [report.case]))
    return {f"{event.stream}:{event.sequence}": Citable(event) for event in notes}


@transaction.atomic
def attest(*, report_id: UUID, keys: Sequence[str], source: str, officer: User, cites: str = "") -> None:
    """A named person vouches for sentences that the ledger can neither prove nor disprove.

    `cites` is a key of `citable`.
    """
    require(officer, Permission.WRITE_REPORTS)
    found, keys = locked(report_id, Status.DRAFT), list(dict.fromkeys(keys))
    sentences = [found.narrative.sentences.get(key) for key in keys]
    if not sentences or any(one is None or one.check.verdict is not Verdict.UNVERIFIED for one in sentences):
        raise ReportError("Only an unverified sentence of the present version can be attested. Reload the page.")
    cited = citable(found.report).get(cites) if cites else None
    if cites and not cited:
        raise ReportError("That note or file is not on this case or its investigation.")
    source = f"{cited}. {source}".strip() if cited else source.strip()
    if not source:
        raise ReportError("Say how you know, or cite a note or a file.")
    # A second click, or a colleague who was quicker, leaves what is attested as it is.
    if keys := [key for key in keys if key not in found.attestations]:
        attested = events.Attested(
            key=keys[0], also=tuple(keys[1:]), source=source, cites=cited.place if cited else None
        )
        record(report_id, attested, actor=officer.actor)


def fingerprint(sentence: Sentence) -> str:
    return sha256("\n".join(sentence.check.objections).encode()).hexdigest()[:16]


def bar_to_overruling(found: ReportRecord, sentence: Sentence, officer: User) -> str | None:
    """Why this person cannot overrule the contradiction, if they cannot."""
    if sentence.statement:
        return "This sentence carries its own data, so it was not misread. Edit it, or insert the fact again."
    if not officer.can(Permission.APPROVE_REPORTS) or officer.actor in (authors := authors_of(found)):
        return "If the checker has misread it, an approver who did not write or edit this report can overrule it."
    return doubt_about(officer.actor, authors)


@transaction.atomic
def overrule(*, report_id: UUID, key: str, reason: str, officer: User, seen: str | None = None) -> None:
    """A second person vouches for a whole contradicted sentence. `seen` is the `fingerprint` of what they read."""
    require(officer, Permission.APPROVE_REPORTS)
    found = locked(report_id, *OVERRULABLE)
    sentence = found.narrative.sentences.get(key)
    if sentence is None or not sentence.check.objections or seen not in (None, fingerprint(sentence)):
        raise ReportError("The sentence, or what the ledger says of it, has changed meanwhile. Reload the page.")
    if bar := bar_to_overruling(found, sentence, officer):
        raise ReportError(bar)
    if not reason.strip():
        raise ReportError("Say what the sentence means, and how the checker misread it.")
    if key not in found.overrulings:
        overruled = Overruled(key=key, reason=reason.strip(), objections=sentence.check.objections)
        record(report_id, overruled, actor=officer.actor)
