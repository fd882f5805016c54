"""What happens in an investigation. `reviewer` names the person, also where the event's actor is their API key."""

from uuid import UUID

import msgspec

from cases.ledger.rows import Role
from cases.log.payloads import Payload, event_kind
from review import events
from review.events import Action
from sentry_site.presentation.wording import listed, plural

NAMED_AT_MOST = 3


def party_key(customer: str | None, account: str | None) -> str:
    return f"customer {customer}" if customer else f"account {account}"


class Party(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A customer, the holder of an outside account, or a person known only by name."""

    key: str
    name: str
    customer: str | None = None
    accounts: list[str] = []
    role: Role | None = None
    confirmed: bool = False  # by a person; until then the role is the catalogue's proposal


def _reference(stream: UUID) -> str:
    return stream.hex[:8].upper()


@event_kind("investigation.opened")
class Opened(Payload, frozen=True, kw_only=True):
    title: str
    owner: str
    split_from: UUID | None = None

    def describe(self) -> str:
        origin = f", split from investigation {_reference(self.split_from)}" if self.split_from else ""
        return f"{self.owner} opened “{self.title}”{origin}."


@event_kind("investigation.renamed")
class Renamed(Payload, frozen=True, kw_only=True):
    title: str

    def describe(self) -> str:
        return f"Renamed “{self.title}”."


@event_kind("investigation.assigned")
class Assigned(Payload, frozen=True, kw_only=True):
    owner: str
    assigned_by: str

    def describe(self) -> str:
        return f"{self.assigned_by} assigned the investigation to {self.owner}."


class Change(Payload, frozen=True, kw_only=True):
    cases: list[UUID] = []
    parties: list[Party] = []
    transactions: list[str] = []

    @property
    def in_words(self) -> str:
        kinds = (
            ([party.name for party in self.parties], "party", "parties"),
            ([f"case {_reference(case)}" for case in self.cases], "case", "cases"),
            ([f"transaction {one}" for one in self.transactions], "transaction", "transactions"),
        )
        parts: list[str] = []
        for names, one, many in kinds:
            parts += names if len(names) <= NAMED_AT_MOST else [plural(len(names), one, many)]
        return listed(parts) or "nothing"


@event_kind("investigation.gathered")
class Gathered(Change, frozen=True, kw_only=True):
    """A party that is already there is replaced."""

    typology: str | None = None
    absorbed: list[UUID] = []  # in a merge: the other investigation, and then those that it had absorbed

    def describe(self) -> str:
        merged = f"Merged with investigation {_reference(self.absorbed[0])}. " if self.absorbed else ""
        return f"{merged}Added {self.in_words}."


@event_kind("investigation.removed")
class Removed(Change, frozen=True, kw_only=True):
    split_to: UUID | None = None

    def describe(self) -> str:
        if self.split_to:
            return f"Moved {self.in_words} to investigation {_reference(self.split_to)}."
        return f"Removed {self.in_words}."


@event_kind("investigation.merged")
class Merged(Payload, frozen=True, kw_only=True):
    into: UUID

    def describe(self) -> str:
        return f"Merged into investigation {_reference(self.into)}."


@event_kind("investigation.roles_confirmed")
class RolesConfirmed(Payload, frozen=True, kw_only=True):
    parties: list[Party]

    def describe(self) -> str:
        return f"Confirmed the roles: {listed([f'{party.name} ({party.role})' for party in self.parties])}."


class Judgement(Payload, frozen=True, kw_only=True):
    action: Action
    reviewer: str
    reason: str
    typology: str | None = None


@event_kind("investigation.decision_proposed")
class Proposed(Judgement, frozen=True, kw_only=True):
    def describe(self) -> str:
        return f"{self.reviewer} proposed to close it as {self.action.conclusion}: {self.reason}"


@event_kind("investigation.proposal_returned")
class Returned(Payload, frozen=True, kw_only=True):
    reviewer: str
    proposer: str
    reason: str

    def describe(self) -> str:
        return f"{self.reviewer} did not confirm the decision, and sent it back to {self.proposer}: {self.reason}"


@event_kind("investigation.decided")
class Decided(Judgement, frozen=True, kw_only=True):
    confirmed_by: str | None = None
    remark: str | None = None
    # What it closed and what it marked as fraud, so that a reopening or a later decision can undo just that.
    cases: list[UUID] = []
    subject_accounts: list[str] = []
    losses: list[str] = []  # transactions from a victim to a subject

    def describe(self) -> str:
        second = f", and {self.confirmed_by} confirmed it" if self.confirmed_by else ""
        remark = f" ({self.confirmed_by}: {self.remark})" if self.remark else ""
        return f"{self.reviewer} closed it as {self.action.conclusion}{second}: {self.reason}{remark}"


@event_kind("investigation.reopened")
class Reopened(Payload, frozen=True, kw_only=True):
    reviewer: str
    reason: str

    def describe(self) -> str:
        return f"{self.reviewer} reopened the investigation: {self.reason}"


@event_kind("investigation.note_added")
class NoteAdded(events.NoteAdded, frozen=True, kw_only=True):
    pass


@event_kind("investigation.file_attached")
class FileAttached(events.FileAttached, frozen=True, kw_only=True):
    pass
