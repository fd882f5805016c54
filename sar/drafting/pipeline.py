"""The five stages as one durable job. Each commits its event, so a job that is run again resumes where it was."""

from collections.abc import Callable
from uuid import UUID

import msgspec
from django.db import transaction

from cases.log.payloads import P, Payload
from cases.log.reading import of_kind
from cases.log.writing import record
from sar.checker import Checker, split_sentences
from sar.drafting.analyst import Analysis, DraftError, analyse
from sar.drafting.assisted import assistant_for
from sar.drafting.compliance import classify
from sar.drafting.editor import edit
from sar.drafting.writer import write
from sar.drafting.writer.earlier import EARLIER, earlier_lines
from sar.filing.institution import current_institution
from sar.models import Kind, Status
from sar.reports import events
from sar.reports.actions import locked
from sar.reports.checking import check_narrative, checker_for, new_version
from sar.reports.content import Filing, Line, Paragraph, Section, Step
from sar.reports.deadlines import due_date
from sar.reports.document import amount_so_far
from sar.reports.record import ReportRecord, read_report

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
        analysis = analyse(found, current_institution())
        if stage(events.Analysed, lambda: analysis.result) is not analysis.result:
            raise _OvertakenError
        prior = read_report(found.report.prior) if found.report.prior else None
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
        checker = checker_for(analysis.scope, classified.filing.codes)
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
    picked = (prior.picked if prior and not continuing else {}) | found.picked
    classified = classify(analysis, found.get(events.DraftRequested).typologies, picked)
    filing = classified.filing
    if amended:
        filing = replace(amended.filing, detected_on=filing.detected_on)
        classified = replace(classified, transactions=amended.transactions)
    elif prior and continuing:
        filing = _with_entries(filing, replace(filing, subjects=prior.filing.subjects))
    elif prior:
        filing = _with_entries(filing, replace(prior.filing, detected_on=filing.detected_on))
    if prior:
        earlier = amount_so_far(prior.report) if continuing else prior.filing.earlier_amount
        filing = replace(filing, prior_bsa_id="", earlier_amount=earlier)
    if changes := of_kind(events.FilingChanged, found.events):
        filing = _with_entries(filing, changes[-1].payload.filing)
    return replace(classified, filing=filing, due_on=due_date(found.report.kind, filing))


def _with_entries(fresh: Filing, entered: Filing) -> Filing:
    """What an officer entered outlives a new draft. The codes, and whether the customer is a subject, are new."""
    customers = [one for one in entered.subjects if one.customer]
    subjects = [one for one in entered.subjects if fresh.subjects or not one.customer]
    return msgspec.structs.replace(
        entered,
        subjects=(*(() if customers else fresh.subjects), *subjects),
        codes=fresh.codes,
        other={code: entered.other.get(code) or text for code, text in fresh.other.items()},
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
    paragraphs = [Paragraph(Section.INTRODUCTION, (*reason, *earlier_lines(analysis.scope, analysis.opened)))]
    for passage in amended.narrative.passages:
        if lines := tuple(line for line in passage.as_paragraph().lines if line.steps[0].note != EARLIER):
            paragraphs.append(Paragraph(passage.section, lines))
    return events.Written(paragraphs=tuple(paragraphs))
