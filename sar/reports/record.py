"""A report as its stream tells it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from uuid import UUID

from msgspec.structs import replace

from agents.llm.events import Spend, spend
from cases.lifecycle.findings import Mode
from cases.log.payloads import P, Recorded
from cases.log.reading import of_kind, read
from sar.checker.results import Verdict
from sar.checker.scope import Scope
from sar.models import Kind, Report
from sar.reports import events as kinds
from sar.reports.attesting.events import Overruled
from sar.reports.content import Filing, FilingWarning, Passage, Sentence
from sar.reports.filing_facts import with_filing

AUTHORSHIP = (
    kinds.DraftRequested,
    kinds.Revised,
    kinds.Attested,
    kinds.FilingChanged,
    kinds.RowsPicked,
    kinds.Submitted,
)


@dataclass(frozen=True)
class Version:
    number: int
    event: Recorded[kinds.NewVersion]
    passages: tuple[Passage, ...]

    @cached_property
    def sentences(self) -> dict[str, Sentence]:
        return {sentence.key: sentence for passage in self.passages for sentence in passage.sentences}


@dataclass(frozen=True)
class ReportRecord:
    report: Report
    events: list[Recorded[Any]]

    @property
    def opened(self) -> kinds.Opened:
        return self.events[0].payload

    @cached_property
    def run(self) -> list[Recorded[Any]]:
        """What has happened since a draft was last requested."""
        requests = of_kind(kinds.DraftRequested, self.events)
        return self.events[requests[-1].sequence - 1 :] if requests else self.events

    def latest(self, kind: type[P]) -> Recorded[P] | None:
        return next(reversed(of_kind(kind, self.run)), None)

    def get(self, kind: type[P]) -> P:
        return of_kind(kind, self.run)[-1].payload

    @property
    def drafted(self) -> bool:
        return self.latest(kinds.Checked) is not None

    @property
    def model_spend(self) -> Spend:
        return spend(event.payload for event in of_kind(kinds.ModelCalled, self.run))

    @property
    def model_fallbacks(self) -> list[kinds.ModelFellBack]:
        return [event.payload for event in of_kind(kinds.ModelFellBack, self.run)]

    @property
    def drafted_by(self) -> str:
        stages = kinds.Classified | kinds.Written | kinds.Edited
        if any(isinstance(one.payload, stages) and one.payload.mode is Mode.LANGUAGE_MODEL for one in self.run):
            return f"rules and the language model {self.model_spend.model}"
        return "rules alone"

    @property
    def scope(self) -> Scope:
        return self.scope_with(self._basis.scope, self.filing)

    def scope_with(self, scope: Scope, filing: Filing) -> Scope:
        reported = self.transactions if self.latest(kinds.Classified) else None
        return with_filing(replace(scope, reported=reported), filing, self._prior_reference)

    @cached_property
    def _prior_reference(self) -> str | None:
        prior = Report.objects.get(id=self.report.prior) if self.report.prior else None
        return (prior.bsa_id or prior.reference) if prior else None

    @property
    def reviewed_ids(self) -> Sequence[str]:
        """Every transaction of the review period, in order of time."""
        return self._basis.reviewed_ids

    @property
    def _basis(self) -> kinds.Analysed | kinds.Rechecked:
        rechecked = self.latest(kinds.Rechecked)
        return rechecked.payload if rechecked else self.get(kinds.Analysed)

    @property
    def filing(self) -> Filing:
        changed = self.latest(kinds.FilingChanged)
        return changed.payload.filing if changed else self.get(kinds.Classified).filing

    @property
    def filing_revision(self) -> int:
        return (self.latest(kinds.FilingChanged) or self.run[0]).sequence

    @property
    def picked(self) -> dict[str, bool]:
        """The transactions that an officer put in or took out. Drafting again keeps these choices."""
        return _picked(self.events)

    @cached_property
    def transactions(self) -> tuple[str, ...]:
        """The reported rows: the amount, the dates and the attachment all come from these."""
        rows = dict.fromkeys(self.get(kinds.Classified).transactions, True) | _picked(self.run)
        return tuple(row for row, reported in rows.items() if reported)

    @property
    def approval(self) -> Recorded[kinds.Approved] | None:
        return self._standing(kinds.Approved)

    @property
    def filed(self) -> Recorded[kinds.Filed] | None:
        return self._standing(kinds.Filed)

    @property
    def warnings(self) -> tuple[FilingWarning, ...]:
        """Correcting the identifier by hand leaves them standing."""
        given = [event.payload.warnings for event in of_kind(kinds.Acknowledged, self.events)]
        return next(filter(None, reversed(given)), ())

    def _standing(self, kind: type[P]) -> Recorded[P] | None:
        """Returning a report to draft, or deciding not to file it, voids what went before."""
        event = self.latest(kind)
        later = self.events[event.sequence :] if event else []
        return None if any(isinstance(one.payload, kinds.Returned | kinds.NotFiled) for one in later) else event

    @cached_property
    def versions(self) -> list[Version]:
        return list(self._versions())

    @property
    def narrative(self) -> Version:
        return self.versions[-1]

    @cached_property
    def attestations(self) -> dict[str, Recorded[kinds.Attested]]:
        """By sentence. An attestation never outweighs the ledger, so it counts only for an unverified sentence.

        An amendment keeps those of the report that it amends, for the sentences that it keeps.
        """
        sentences, report = self.narrative.sentences, self.report
        inherited = read_report(report.prior).attestations if report.kind == Kind.AMENDMENT and report.prior else {}
        return {
            key: event
            for event in (*inherited.values(), *of_kind(kinds.Attested, self.run))
            for key in event.payload.keys
            if key in sentences and sentences[key].check.verdict is Verdict.UNVERIFIED
        }

    @cached_property
    def overrulings(self) -> dict[str, Recorded[Overruled]]:
        """By sentence. Each stands only while the checker objects to just what the second person saw."""
        sentences, report = self.narrative.sentences, self.report
        inherited = read_report(report.prior).overrulings if report.kind == Kind.AMENDMENT and report.prior else {}
        return {
            key: event
            for event in (*inherited.values(), *of_kind(Overruled, self.run))
            if (key := event.payload.key) in sentences and sentences[key].check.objections == event.payload.objections
        }

    def standing(self, key: str) -> str:
        """A sentence's verdict, unless a person has vouched for it."""
        if key in self.attestations:
            return "attested"
        return "overruled" if key in self.overrulings else self.narrative.sentences[key].check.verdict

    @property
    def authors(self) -> set[str]:
        return {event.actor for event in self.events if isinstance(event.payload, AUTHORSHIP)}

    def _versions(self) -> Iterator[Version]:
        known: dict[str, Sentence] = {}
        for number, event in enumerate(of_kind(kinds.NewVersion, self.events), 1):
            known |= {sentence.key: sentence for sentence in event.payload.sentences}
            layout = event.payload.layout
            yield Version(number, event, tuple(Passage(at, tuple(known[key] for key in keys)) for at, keys in layout))


def _picked(events: list[Recorded[Any]]) -> dict[str, bool]:
    picks = (event.payload for event in of_kind(kinds.RowsPicked, events))
    return {row: pick.reported for pick in picks for row in pick.transactions}


def read_report(report_id: UUID) -> ReportRecord:
    return ReportRecord(Report.objects.get(id=report_id), read(report_id))
