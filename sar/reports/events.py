"""The events of a report, and the reducers that keep the Report table."""

from datetime import date
from typing import ClassVar
from uuid import UUID

from agents.catalogue.typology import typology_title
from agents.llm.events import Call, Fallback
from cases.evidence.query import EvidenceRecord
from cases.ledger.rows import AlertRow
from cases.lifecycle.findings import Mode
from cases.log.payloads import Payload, Recorded, event_kind
from cases.log.projections import projects, reduces
from sar.checker.scope import Scope
from sar.knowledge.documents import Guidance
from sar.models import Kind, Report, Status
from sar.reports.content import (
    Filing,
    FilingWarning,
    Involved,
    Matter,
    Paragraph,
    Pattern,
    Section,
    Sentence,
    Valuation,
)
from sentry_site.presentation.wording import listed, plural


class Transition(Payload, frozen=True, kw_only=True):
    """An event after which the report has another status."""

    status: ClassVar[Status]


@event_kind("report.opened")
class Opened(Payload, frozen=True, kw_only=True):
    case: UUID
    case_reference: str
    alert: AlertRow
    name: str
    report_kind: Kind
    detected_on: date
    due_on: date
    prior: UUID | None = None
    reason: str = ""
    synthetic: bool = False
    # The rest of the case's investigation.
    other_cases: tuple[UUID, ...] = ()

    def describe(self) -> str:
        return f"{self.report_kind.label} opened on case {self.case_reference}. {self.reason}".strip()


@event_kind("report.draft_requested")
class DraftRequested(Transition, frozen=True, kw_only=True):
    status = Status.DRAFTING
    period: tuple[date, date] | None = None
    # Chosen by hand. None leaves it to the compliance specialist.
    typologies: tuple[str, ...] | None = None
    matter: Matter | None = None

    def describe(self) -> str:
        chosen = f" as {', '.join(typology_title(one).lower() for one in self.typologies)}" if self.typologies else ""
        return f"A draft was requested{chosen}."


@event_kind("report.analysed")
class Analysed(Payload, frozen=True, kw_only=True):
    scope: Scope
    reviewed: int
    patterns: tuple[Pattern, ...]
    evidence: tuple[EvidenceRecord, ...]
    policy_version: int
    above_profile: bool = False
    # The transactions with a party, or a description, that matches a watchlist.
    watchlisted: tuple[str, ...] = ()
    # The accounts of the other customers in the scheme.
    other_accounts: tuple[str, ...] = ()
    parties: tuple[Involved, ...] = ()
    # Customers on the far side of its transactions whose accounts were not read, since there were too many.
    unread: int = 0
    # The money's hops between other people's accounts.
    route: tuple[str, ...] = ()

    @property
    def accounts(self) -> tuple[str, ...]:
        return (*self.scope.accounts, *self.other_accounts)

    @property
    def reviewed_ids(self) -> list[str]:
        """Every transaction of the review period, in order of time."""
        return self.evidence[0].row_ids

    def describe(self) -> str:
        matches = len(self.scope.watchlist_matches or ())
        also = f" and {plural(matches, 'watchlist match', 'watchlist matches')}" if matches else ""
        unread = f" The accounts of {plural(self.unread, 'more customer')} were not read." if self.unread else ""
        return (
            f"Read {plural(self.reviewed, 'transaction')} on {plural(len(self.accounts), 'account')}, "
            f"and found {plural(len(self.patterns), 'pattern') if self.patterns else 'no known pattern'}"
            f"{also}.{unread}"
        )


@event_kind("report.classified")
class Classified(Payload, frozen=True, kw_only=True):
    typologies: tuple[str, ...]
    # The rows to report, until an officer picks others.
    transactions: tuple[str, ...]
    filing: Filing
    guidance: tuple[Guidance, ...]
    due_on: date
    mode: Mode = Mode.RULES
    # A language model's view, which changes neither the codes nor the rows.
    reasoning: str = ""
    suggested: tuple[str, ...] = ()

    def describe(self) -> str:
        names = ", ".join(typology_title(one).lower() for one in self.typologies)
        found = f"Classified as {names}." if names else "No typology fits, so the activity is described as it is."
        reasoning = self.reasoning and f"The model's reasoning: “{self.reasoning}”"
        others = ", ".join(typology_title(one).lower() for one in self.suggested)
        return " ".join(filter(None, [found, reasoning, others and f"The model would also consider: {others}."]))


@event_kind("report.written")
class Written(Payload, frozen=True, kw_only=True):
    paragraphs: tuple[Paragraph, ...]
    mode: Mode = Mode.RULES
    by_model: int = 0
    unverified: int = 0  # sentences that kept the rule-based text, because the model's did not pass

    def describe(self) -> str:
        sentences = sum(len(paragraph.lines) for paragraph in self.paragraphs)
        wrote = f"Wrote {plural(sentences, 'sentence')} in {plural(len(self.paragraphs), 'paragraph')}."
        if self.mode is Mode.RULES:
            return wrote
        return f"{wrote} The model's wording passed the checker for {self.by_model}, and failed for {self.unverified}."


@event_kind("report.edited")
class Edited(Payload, frozen=True, kw_only=True):
    paragraphs: tuple[Paragraph, ...]
    kept: int = 0
    dropped: tuple[str, ...] = ()
    mode: Mode = Mode.RULES

    def describe(self) -> str:
        dropped = f", and dropped {len(self.dropped)} that changed a claim" if self.dropped else ""
        return f"Made {plural(self.kept, 'edit')} of style{dropped}." if self.kept or dropped else "No edit was needed."


@event_kind("report.model_called")
class ModelCalled(Call, frozen=True, kw_only=True):
    pass


@event_kind("report.model_fell_back")
class ModelFellBack(Fallback, frozen=True, kw_only=True):
    pass


class NewVersion(Payload, frozen=True, kw_only=True):
    layout: tuple[tuple[Section, tuple[str, ...]], ...]
    # Only those that are new or were checked differently. The rest are as in the version before.
    sentences: tuple[Sentence, ...]
    tally: str


@event_kind("report.checked")
class Checked(NewVersion, Transition, frozen=True, kw_only=True):
    status = Status.DRAFT

    def describe(self) -> str:
        return f"Checked every sentence: {self.tally}."


@event_kind("report.drafting_failed")
class DraftingFailed(Transition, frozen=True, kw_only=True):
    status = Status.FAILED
    cause: str

    def describe(self) -> str:
        return f"Drafting failed. {self.cause}"


@event_kind("report.revised")
class Revised(NewVersion, frozen=True, kw_only=True):
    def describe(self) -> str:
        return f"The narrative was edited and checked again: {self.tally}."


@event_kind("report.rechecked")
class Rechecked(NewVersion, frozen=True, kw_only=True):
    """From here on the report rests on a later record than the one that it was drafted from."""

    scope: Scope
    reviewed_ids: tuple[str, ...]

    def describe(self) -> str:
        return f"Brought up to date with today's record, and checked again: {self.tally}."


@event_kind("report.attested")
class Attested(Payload, frozen=True, kw_only=True):
    key: str
    source: str
    # The other sentences that it covers.
    also: tuple[str, ...] = ()
    # The stream and the sequence of the note or the file that it cites, which `source` also names.
    cites: tuple[UUID, int] | None = None

    @property
    def keys(self) -> tuple[str, ...]:
        return (self.key, *self.also)

    def describe(self) -> str:
        attested = f"{len(self.keys)} sentences were" if self.also else "A sentence was"
        return f"{attested} attested. Source: {self.source}"


@event_kind("report.filing_changed")
class FilingChanged(Payload, frozen=True, kw_only=True):
    filing: Filing
    due_on: date

    def describe(self) -> str:
        return f"The filing's fields were changed. It is due on {self.due_on}."


@event_kind("report.rows_picked")
class RowsPicked(Payload, frozen=True, kw_only=True):
    transactions: tuple[str, ...]
    reported: bool

    def describe(self) -> str:
        done = "Added to" if self.reported else "Taken out of"
        return f"{done} the report: {listed(self.transactions)}."


@event_kind("report.submitted")
class Submitted(Transition, frozen=True, kw_only=True):
    status = Status.IN_REVIEW

    def describe(self) -> str:
        return "Sent for approval."


@event_kind("report.returned")
class Returned(Transition, frozen=True, kw_only=True):
    status = Status.DRAFT
    reason: str

    def describe(self) -> str:
        return f"Returned to draft: {self.reason}"


@event_kind("report.approved")
class Approved(Transition, frozen=True, kw_only=True):
    status = Status.APPROVED
    digest: str
    valuation: Valuation
    rates_position: int
    # The files of an approved report never change, so each keeps the rules by which they were then made.
    edition: int = 1

    def describe(self) -> str:
        return f"Approved and frozen, with the SHA-256 {self.digest}."


@event_kind("report.exported")
class Exported(Payload, frozen=True, kw_only=True):
    name: str
    digest: str
    # In an XML file, the SeqNum of this report's Activity. FinCEN's acknowledgement names it by that.
    activity: int = 0

    def describe(self) -> str:
        return f"{self.name} was downloaded."


@event_kind("report.filed")
class Filed(Transition, frozen=True, kw_only=True):
    status = Status.FILED
    filed_on: date
    institution_revision: int
    prior_bsa_id: str = ""

    def describe(self) -> str:
        return f"Filed on {self.filed_on}."


@event_kind("report.acknowledged")
class Acknowledged(Transition, frozen=True, kw_only=True):
    status = Status.ACKNOWLEDGED
    bsa_id: str
    warnings: tuple[FilingWarning, ...] = ()

    def describe(self) -> str:
        warned = f", with warnings {listed([one.code for one in self.warnings])}" if self.warnings else ""
        return f"Acknowledged as {self.bsa_id}{warned}."


@event_kind("report.not_filed")
class NotFiled(Transition, frozen=True, kw_only=True):
    status = Status.NOT_FILED
    reason: str

    def describe(self) -> str:
        return f"Decided not to file: {self.reason}"


@projects(Report, Opened)
def open_report(report: Report | None, event: Recorded[Opened]) -> Report:
    opened = event.payload
    return Report(
        id=event.stream,
        case=opened.case,
        other_cases=list(opened.other_cases),
        account=opened.alert.account,
        accounts=[opened.alert.account],
        name=opened.name,
        kind=opened.report_kind,
        prior=opened.prior,
        status=Status.DRAFTING,
        synthetic=opened.synthetic,
        opened_at=event.at,
        opened_by=event.actor,
        due_on=opened.due_on,
    )


def apply_transition(report: Report, event: Recorded[Transition]) -> None:
    report.status = event.payload.status
    if isinstance(event.payload, DraftRequested) and event.payload.matter:
        report.other_cases = list(event.payload.matter.other_cases)
    elif isinstance(event.payload, Filed):
        report.filed_on = event.payload.filed_on
    elif isinstance(event.payload, Returned):
        report.filed_on = None
    elif isinstance(event.payload, Acknowledged):
        report.bsa_id = event.payload.bsa_id


for transition in Transition.__subclasses__():
    reduces(Report, transition)(apply_transition)


@reduces(Report, Analysed)
def apply_accounts(report: Report, event: Recorded[Analysed]) -> None:
    report.accounts = list(event.payload.accounts)


@reduces(Report, Classified)
@reduces(Report, FilingChanged)
def apply_deadline(report: Report, event: Recorded[Classified | FilingChanged]) -> None:
    report.due_on = event.payload.due_on
