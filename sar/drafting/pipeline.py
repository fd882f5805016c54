"""The five stages as one durable job. Each commits its event, so a job that is run again resumes where it was."""

from collections.abc import Callable, Iterable
from uuid import UUID

import msgspec
from django.db import transaction

from cases.ledger.rows import Role
from cases.log.payloads import P, Payload
from cases.log.reading import of_kind
from cases.log.writing import record
from sar.checker import Checker, split_sentences
from sar.drafting.analyst import Analysis, analyse
from sar.drafting.assisted import assistant_for
from sar.drafting.compliance import classify
from sar.drafting.editor import edit
from sar.drafting.reviewing import DraftError
from sar.drafting.writer import write
from sar.drafting.writer.opening import EARLIER, earlier_reports
from sar.drafting.writer.pen import Pen
from sar.filing.institution import current_institution
from sar.models import Kind, Status
from sar.reports import events
from sar.reports.actions import locked
from sar.reports.checking import check_narrative, checker_for, new_version
from sar.reports.content import Filing, Involved, Line, Paragraph, Section, Step, Subject
from sar.reports.deadlines import due_date
from sar.reports.document import amount_so_far
from sar.reports.filing_facts import refilled
from sar.reports.particulars import renewed_between
from sar.reports.record import ReportRecord, read_report
from sar.reports.screening import with_screening

ACTOR = "system:drafting"
# A draft may wait on a language model, and must leave threads for other work.
AT_ONCE = 4
STAGES: dict[str, type[Payload]] = {
    "Data analyst": events.Analysed,
    "Compliance specialist": events.Classified,
    "Writer": events.Written,
    "Editor": events.Edited,
    "Fact checker": events.Checked,
}


class _OvertakenError(Exception):
    """The report was closed, or another worker finished it."""


def draft(report_id: UUID, *, first_attempt: bool = True) -> None:
    found = read_report(report_id)
    if found.report.status != Status.DRAFTING:
        return

    def stage(kind: type[P], work: Callable[[], P]) -> P:
        return done.payload if (done := found.latest(kind)) else _commit(found, work())

    try:
        prior = read_report(found.report.prior) if found.report.prior else None
        picked = (prior.picked if prior and found.report.kind == Kind.AMENDMENT else {}) | found.picked
        analysis = analyse(found, current_institution(), picked)
        stage(events.Analysed, lambda: analysis.result)
        # An amendment starts from the filed text, unless the officer then asks for a fresh draft.
        amended = prior if found.report.kind == Kind.AMENDMENT and not found.versions else None
        model = None if amended else assistant_for(report_id, analysis, first_attempt=first_attempt)

        def classified_now() -> events.Classified:
            by_rules = _classify(found, analysis, prior, amended)
            chosen_by_hand = found.get(events.DraftRequested).typologies is not None
            return model.classify(by_rules) if model and not chosen_by_hand else by_rules

        def written_now() -> events.Written:
            by_rules = _write(found, analysis, classified, amended, checker)
            return model.write(by_rules, classified, checker) if model else by_rules

        def edited_now() -> events.Edited:
            by_rules = edit(written.paragraphs, checker)
            return model.edit(by_rules, checker) if model else by_rules

        classified = stage(events.Classified, classified_now)
        checker = checker_for(found.scope_with(analysis.scope, classified.filing), classified.filing.codes)
        written = stage(events.Written, written_now)
        edited = stage(events.Edited, edited_now)
        stage(events.Checked, lambda: new_version(events.Checked, check_narrative(edited.paragraphs, checker), found))
    except DraftError as error:
        fail(report_id, str(error))
    except _OvertakenError:
        pass


@transaction.atomic
def fail(report_id: UUID, cause: str) -> None:
    if locked(report_id).report.status == Status.DRAFTING:
        record(report_id, events.DraftingFailed(cause=cause), actor=ACTOR)


@transaction.atomic
def _commit(started: ReportRecord, payload: P) -> P:
    now = locked(started.report.id)
    if (
        now.report.status != Status.DRAFTING
        or now.run[0].sequence != started.run[0].sequence
        or now.latest(type(payload))
    ):
        raise _OvertakenError
    return record(now.report.id, payload, actor=ACTOR).payload


def _classify(
    found: ReportRecord, analysis: Analysis, prior: ReportRecord | None, amended: ReportRecord | None
) -> events.Classified:
    continuing, replace = found.report.kind == Kind.CONTINUING, msgspec.structs.replace
    classified = classify(analysis)
    filing = classified.filing
    if amended:
        filing = replace(amended.filing, detected_on=filing.detected_on)
        classified = replace(classified, transactions=amended.transactions)
    elif prior:
        kept = replace(filing, subjects=prior.filing.subjects, branches=()) if continuing else prior.filing
        filing = _with_entries(filing, replace(kept, detected_on=filing.detected_on), prior, analysis)
    if prior:
        earlier = amount_so_far(prior.report) if continuing else prior.filing.earlier_amount
        filing = replace(filing, prior_bsa_id="", earlier_amount=earlier)
    changes = of_kind(events.FilingChanged, found.events)
    if any(one.actor != ACTOR for one in changes):
        filing = _with_entries(filing, changes[-1].payload.filing, found, analysis)
    return replace(classified, filing=filing, due_on=due_date(found.report.kind, filing))


def _with_entries(fresh: Filing, entered: Filing, source: ReportRecord, analysis: Analysis) -> Filing:
    """What an officer entered on `source` outlives a new draft. The codes, and who cannot be a subject, are new."""

    def among(subject: Subject, others: Iterable[Subject | Involved]) -> bool:
        return any(subject.is_known_as(other.name, other.accounts) for other in others)

    cleared = [one for one in analysis.parties if one.role in (Role.VICTIM, Role.UNWITTING)]
    # Whoever was proposed before and is not among the entered was taken off by hand.
    saved_at = max((one.sequence for one in of_kind(events.FilingChanged, source.events)), default=0)
    drafts = of_kind(events.Classified, source.events[:saved_at])
    known = [*entered.subjects, *(one for draft in drafts[-1:] for one in draft.payload.filing.subjects)]
    until_saved = (one.payload for one in source.events[: saved_at or None])
    *_, basis = (one for one in until_saved if isinstance(one, events.Analysed | events.Rechecked))
    entered = renewed_between(entered, analysis.parties, basis.scope.position, analysis.scope.position)
    subjects = [one for one in entered.subjects if not among(one, cleared)]
    return msgspec.structs.replace(
        entered,
        subjects=(*subjects, *(one for one in fresh.subjects if not among(one, known))),
        victims=fresh.victims,
        codes=fresh.codes,
        other={code: entered.other.get(code) or text for code, text in fresh.other.items()},
        note=entered.note or fresh.note,
        branches=entered.branches or fresh.branches,
    )


def _write(
    found: ReportRecord,
    analysis: Analysis,
    classified: events.Classified,
    amended: ReportRecord | None,
    checker: Checker,
) -> events.Written:
    if found.report.kind != Kind.AMENDMENT:
        return write(analysis, classified, checker)
    # FinCEN wants the amendment explained first.
    steps = (Step(found.report.opened_by, "The reason given for the amendment."),)
    reason = [Line(text, steps) for text in split_sentences(found.opened.reason)]
    if amended is None:
        return events.Written(
            paragraphs=(
                Paragraph(Section.INTRODUCTION, tuple(reason)),
                *write(analysis, classified, checker).paragraphs,
            )
        )
    paragraphs = [Paragraph(Section.INTRODUCTION, (*reason, *earlier_reports(Pen(analysis, classified, checker))))]
    for passage in amended.narrative.passages:
        if lines := tuple(line for line in passage.as_paragraph().lines if line.steps[0].note != EARLIER):
            paragraphs.append(Paragraph(passage.section, lines))
    return events.Written(paragraphs=tuple(with_screening(refilled(paragraphs, checker), checker, amended)))
