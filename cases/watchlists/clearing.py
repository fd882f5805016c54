"""A reviewer's word that a hit is somebody else. It is remembered until the entry or the party's name changes."""

from collections.abc import Iterable
from dataclasses import dataclass
from uuid import UUID

from django.utils import timezone

from cases.ledger.loading import current_position, loading
from cases.ledger.rows import content_id
from cases.ledger.values import LONG_TEXT
from cases.lifecycle.events import EvidenceRead
from cases.log.payloads import Payload, event_kind
from cases.log.reading import read_kind
from cases.log.writing import lock_streams, record
from cases.watchlists.evidence import CLEARANCE, ENTRY, Cleared, Entry, Hit
from cases.watchlists.tables import CLEARANCES, ClearanceRow
from sentry_site.accounts.access import require
from sentry_site.accounts.roles import Permission
from sentry_site.models import User


class ClearanceRefused(ValueError):
    pass


@event_kind("case.watchlist_hit_judged")
class HitJudged(Payload, frozen=True, kw_only=True):
    hit: Hit
    cleared: bool
    reason: str

    def describe(self) -> str:
        what = "was cleared" if self.cleared else "stands again, as its clearance was withdrawn"
        return f"The match of {self.hit.name} with {self.hit.entry} {what}: {self.reason}"


@dataclass(frozen=True)
class CaseHit:
    """A hit that the panel found in a case, with where it stands today."""

    hit: Hit
    entry: Entry
    clearance: Cleared | None

    @property
    def key(self) -> str:
        return content_id(self.hit)

    @property
    def outdated(self) -> bool:
        return self.entry.version != self.hit.entry_version


def hits_of(case_id: UUID) -> list[CaseHit]:
    """The panel looks for a clearance of every hit, so that evidence names them all."""
    records = [event.payload.evidence for event in read_kind(EvidenceRead, [case_id])]
    asked = (one.parameters for one in records if one.query == CLEARANCE.name)
    found = (Hit(*(parameters[name] for name in Hit._fields)) for parameters in asked)
    # Of a hit that a second look found again, the later version of the entry counts.
    if not (hits := list({hit[:3]: hit for hit in found}.values())):
        return []
    position, subjects = current_position(), [hit._asdict() for hit in hits]
    return [
        CaseHit(hit, entry.rows[0], next(iter(clearance.rows), None))
        for hit, entry, clearance in zip(
            hits, ENTRY.run(subjects, position), CLEARANCE.run(subjects, position), strict=True
        )
    ]


def judge_hit(*, case_id: UUID, key: str, cleared: bool, reviewer: User, reason: str) -> None:
    """Clears a hit, or withdraws its clearance. The case itself is still the reviewer's to decide."""
    require(reviewer, Permission.DECIDE_CASES)
    try:
        reason = LONG_TEXT.parse(reason.strip())
    except ValueError as error:
        raise ClearanceRefused(f"The reason {error}.") from None
    if not reason:
        raise ClearanceRefused("Give the reason, such as another date of birth.")
    with loading(source="Watchlist clearance", actor=reviewer.actor) as load:
        lock_streams({case_id: "case"})
        found = next((one for one in hits_of(case_id) if one.key == key), None)
        if found is None or bool(found.clearance) == cleared:
            raise ClearanceRefused("That hit is no longer as it was shown. Reload the page.")
        if cleared and found.outdated:
            raise ClearanceRefused("The entry has changed since. Ask the identity specialist to look again.")
        row = ClearanceRow(
            id=key,
            **found.hit._asdict(),
            stands=cleared,
            reviewer=reviewer.actor,
            reason=reason,
            decided_at=timezone.now(),
        )
        load.add(CLEARANCES, [row])
        record(case_id, HitJudged(hit=found.hit, cleared=cleared, reason=reason), actor=reviewer.actor)


def unresolved_hits(case_ids: Iterable[UUID]) -> str | None:
    """Why these cases cannot be closed as not suspicious, if a hit in one of them still awaits a person."""
    waiting = [one for case_id in case_ids for one in hits_of(case_id) if not one.clearance]
    return f"First clear or confirm the watchlist hit on “{waiting[0].hit.name}”." if waiting else None
