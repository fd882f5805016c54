"""A person's changes to the narrative and to the reported transactions. Text is checked before it is stored."""

from collections.abc import Collection, Sequence
from uuid import UUID

from django.db import transaction

from cases.log.writing import record
from sar.checker import Statement, split_sentences
from sar.models import Status
from sar.reports import events
from sar.reports.actions import ReportError, locked
from sar.reports.checking import check_narrative, checker_for, new_version
from sar.reports.content import Line, Paragraph, Passage, Sentence, Step
from sar.reports.record import ReportRecord
from sentry_site.accounts.access import require
from sentry_site.accounts.roles import Permission
from sentry_site.models import User

LONGEST_EDIT = 4000


def rewritten(found: ReportRecord, key: str, text: str, actor: str) -> list[Paragraph]:
    """The narrative with `text` in one sentence's place. It may be empty, or several sentences or paragraphs."""
    if key not in found.narrative.sentences:
        raise ReportError("Someone has changed this sentence meanwhile. Reload the page; your text was not saved.")
    if len(text) > LONGEST_EDIT:
        raise ReportError(f"One edit takes at most {LONGEST_EDIT:,} characters.")
    old = found.narrative.sentences[key]
    edited = (*old.steps, Step(actor, "Edited by hand.", before=old.text))
    blocks = [split_sentences(block) for block in text.replace("\r", "").split("\n\n")]
    added = any(old.text in block for block in blocks)
    steps = (Step(actor, "Added by hand."),) if added else edited
    # Words that are typed back as they were get their proof back.
    statements = {one.text: one.statement for version in found.versions for one in version.sentences.values()}
    first, *rest = [
        [old.as_line() if new == old.text else Line(new, steps, statements.get(new)) for new in block]
        for block in blocks
    ]
    paragraphs = []
    for passage in found.narrative.passages:
        groups: list[list[Line]] = [[]]
        for sentence in passage.sentences:
            groups[-1] += first if sentence is old else [sentence.as_line()]
            groups += rest if sentence is old else []
        paragraphs += [Paragraph(passage.section, tuple(lines)) for lines in groups if lines]
    return paragraphs


def check_again(found: ReportRecord, paragraphs: Sequence[Paragraph]) -> list[Passage]:
    return check_narrative(paragraphs, checker_for(found.scope, found.filing.codes))


@transaction.atomic
def revise(*, report_id: UUID, key: str, text: str, officer: User) -> list[Sentence]:
    """Saves the edit as a new version, and returns the sentences that it brought."""
    require(officer, Permission.WRITE_REPORTS)
    found = locked(report_id, Status.DRAFT)
    passages = check_again(found, rewritten(found, key, text, officer.actor))
    if [passage.text for passage in passages] != [passage.text for passage in found.narrative.passages]:
        record(report_id, new_version(events.Revised, passages, found), actor=officer.actor)
    return [one for passage in passages for one in passage.sentences if one.key not in found.narrative.sentences]


@transaction.atomic
def pick_rows(*, report_id: UUID, transactions: Collection[str], reported: bool, officer: User) -> int:
    """Adds transactions of the review period to the report, or takes them out. Returns how many that changed."""
    require(officer, Permission.WRITE_REPORTS)
    found, wanted = locked(report_id, Status.DRAFT), set(transactions)
    if not wanted:
        raise ReportError("Tick at least one transaction.")
    reviewed, present = found.reviewed_ids, set(found.transactions)
    if not wanted <= present.union(reviewed):
        raise ReportError("Only a transaction of the review period can be added. Draft again for a longer period.")
    if changed := sorted(wanted - present if reported else wanted & present):
        record(report_id, events.RowsPicked(transactions=tuple(changed), reported=reported), actor=officer.actor)
    return len(changed)


@transaction.atomic
def insert_statement(*, report_id: UUID, after: str, statement: Statement, officer: User) -> Sentence:
    """Adds a proved sentence after the one whose key is `after`. One that the narrative already has is not repeated."""
    require(officer, Permission.WRITE_REPORTS)
    found = locked(report_id, Status.DRAFT)
    if after not in found.narrative.sentences:
        raise ReportError("Someone has changed this sentence meanwhile. Reload the page; nothing was inserted.")
    if present := next((one for one in found.narrative.sentences.values() if one.text == statement.text), None):
        return present
    new = Line(statement.text, (Step(officer.actor, "Inserted as a fact, from the ledger."),), statement)
    paragraphs = []
    for passage in found.narrative.passages:
        lines = [
            line
            for one in passage.sentences
            for line in ([one.as_line(), new] if one.key == after else [one.as_line()])
        ]
        paragraphs.append(Paragraph(passage.section, tuple(lines)))
    passages = check_again(found, paragraphs)
    record(report_id, new_version(events.Revised, passages, found), actor=officer.actor)
    return next(one for passage in passages for one in passage.sentences if one.text == statement.text)
