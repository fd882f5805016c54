"""A case's hits, and what reviewers do with them: clear, confirm, or take either back."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from uuid import UUID

import holidays
from django.db import transaction
from django.utils import timezone

from cases.accounts.second_person import doubt_about
from cases.ledger.loading import current_position, loading
from cases.ledger.rows import content_id
from cases.ledger.values import LONG_TEXT
from cases.lifecycle.events import EvidenceRead
from cases.log.payloads import Recorded
from cases.log.reading import read_kind, recorded
from cases.log.writing import lock_streams, record
from cases.models import Case, Event, Status
from cases.watchlists.events import ClearanceProposed, HitConfirmed, HitEvent, HitJudged, HitReopened
from cases.watchlists.evidence import ENTRY, HITS, Entry, Hit, HitStatus, hit_parameters, recorded_hits
from cases.watchlists.ranking import Strength
from cases.watchlists.tables import CLEARANCES, ClearanceRow
from cases.watchlists.words import words_of
from sentry_site.accounts.access import require
from sentry_site.accounts.roles import Permission
from sentry_site.models import User

# 31 CFR 501.603 and 501.604.
BUSINESS_DAYS_TO_REPORT = 10
# Release 0.1.0 read this query once for each hit, and did not rank them.
FIRST_QUERY = "watchlist_clearance"
HIT_EVENTS = [one.kind for one in (ClearanceProposed, HitConfirmed, HitJudged, HitReopened)]
STALE = "That hit is no longer as it was shown. Look at it again."


class ClearanceRefused(ValueError):
    pass


class State(StrEnum):
    OPEN = "open"
    PROPOSED = "proposed"  # cleared by one person, where it takes two
    CLEARED = "cleared"
    CONFIRMED = "confirmed"


@dataclass(frozen=True)
class CaseHit:
    """A hit that the panel found in a case, against the entry as it stands today."""

    hit: Hit
    version_found: int
    entry: Entry
    status: HitStatus
    last_word: Recorded[HitEvent] | None

    @property
    def key(self) -> str:
        return content_id(self.hit)

    @property
    def outdated(self) -> bool:
        return self.entry.version != self.version_found

    @property
    def state(self) -> State:
        said = self.last_word and self.last_word.payload
        if isinstance(said, HitConfirmed):
            return State.CONFIRMED
        if self.status.is_cleared:
            return State.CLEARED
        return State.PROPOSED if isinstance(said, ClearanceProposed) and said.hit == self.hit else State.OPEN

    @property
    def report_due(self) -> date | None:
        """The last day to report the blocking or the rejection to OFAC."""
        if self.last_word and isinstance(said := self.last_word.payload, HitConfirmed):
            return holidays.country_holidays("US").get_nth_working_day(said.stopped_on, BUSINESS_DAYS_TO_REPORT)
        return None


def hits_of(case_id: UUID) -> list[CaseHit]:
    if not (found := _found_in(case_id)):
        return []
    position = current_position()
    entries = [one.rows[0] for one in ENTRY.run([{"entry": hit.entry} for hit in found], position)]
    case = Case.objects.only("customer", "account").get(id=case_id)
    today = {
        hit._replace(entry_version=entry.version, customer=hit.customer or case.customer or case.account): (
            strength or _first_release_strength(hit, entry)
        )
        for (hit, strength), entry in zip(found.items(), entries, strict=True)
    }
    statuses = HITS.run([hit_parameters({hit: strength}) for hit, strength in today.items()], position)
    events = recorded(Event.objects.filter(stream_id=case_id, kind__in=HIT_EVENTS).order_by("sequence"))
    said = {event.payload.hit.pairing: event for event in events}
    return [
        CaseHit(hit, then.entry_version, entry, status.rows[0], said.get(hit.pairing))
        for hit, then, entry, status in zip(today, found, entries, statuses, strict=True)
    ]


def _found_in(case_id: UUID) -> dict[Hit, str]:
    """Each hit with its strength. Of one that a second look found again, the later finding counts."""
    found: dict[Hit, str] = {}
    for evidence in (event.payload.evidence for event in read_kind(EvidenceRead, [case_id])):
        if evidence.query == HITS.name:
            found |= recorded_hits(evidence.parameters)
        elif evidence.query == FIRST_QUERY:
            found[Hit(*(evidence.parameters[name] for name in Hit._fields[:4]))] = ""
    return dict({hit.pairing: (hit, strength) for hit, strength in found.items()}.values())


def _first_release_strength(hit: Hit, entry: Entry) -> Strength:
    is_exact = sorted(words_of(hit.name)) in (sorted(words_of(name)) for name in [entry.name, *entry.alias_list])
    return Strength.STRONG if is_exact else Strength.POSSIBLE


def unresolved_hits(case_ids: Iterable[UUID]) -> str | None:
    """Why these cases cannot be closed as not suspicious, if a hit in one of them still awaits a person."""
    # A later check of a case that is so closed already changes nothing of it.
    for case in Case.objects.filter(id__in=list(case_ids)).exclude(status=Status.APPROVED).only("id"):
        for one in hits_of(case.id):
            where = f"the watchlist hit on “{one.hit.name[:80]}” in {case}"
            if one.state is State.OPEN:
                return f"First clear or confirm {where}."
            if one.state is State.PROPOSED:
                return f"A second person has yet to agree to clearing {where}."
    return None


def judge_hit(
    *, case_id: UUID, key: str, cleared: bool, reviewer: User, reason: str, seen_as: str | None = None
) -> State:
    """Clears a hit, or takes back what was said of it. The case itself is still the reviewer's to decide."""
    with _judging(case_id, key, reviewer, reason, seen_as) as (found, reason):
        return (_clear if cleared else _take_back)(case_id, found, reviewer.actor, reason)


def confirm_hit(
    *, case_id: UUID, key: str, reviewer: User, reason: str, stopped_on: date | None = None, seen_as: str | None = None
) -> State:
    with _judging(case_id, key, reviewer, reason, seen_as) as (found, reason):
        if found.state not in (State.OPEN, State.PROPOSED):
            raise ClearanceRefused(STALE)
        if (stopped_on := stopped_on or timezone.localdate()) > timezone.localdate():
            raise ClearanceRefused("The day of the blocking or the rejection cannot be in the future.")
        record(case_id, HitConfirmed(hit=found.hit, reason=reason, stopped_on=stopped_on), actor=reviewer.actor)
        return State.CONFIRMED


@contextmanager
def _judging(
    case_id: UUID, key: str, reviewer: User, reason: str, seen_as: str | None
) -> Iterator[tuple[CaseHit, str]]:
    """`seen_as` is the state in which the reviewer saw the hit, so that a stale form undoes nothing."""
    require(reviewer, Permission.DECIDE_CASES)
    try:
        reason = LONG_TEXT.parse(reason.strip())
    except ValueError as error:
        raise ClearanceRefused(f"The reason {error}.") from None
    if not reason:
        raise ClearanceRefused("Give the reason, such as the date of birth that you compared.")
    with transaction.atomic():
        lock_streams({case_id: "case"})
        found = next((one for one in hits_of(case_id) if one.key == key), None)
        if found is None or seen_as not in (None, found.state):
            raise ClearanceRefused(STALE)
        yield found, reason


def _clear(case_id: UUID, found: CaseHit, actor: str, reason: str) -> State:
    if found.state is State.OPEN and found.status.strength == Strength.STRONG:
        record(case_id, ClearanceProposed(hit=found.hit, reason=reason), actor=actor)
        return State.PROPOSED
    if found.state not in (State.OPEN, State.PROPOSED):
        raise ClearanceRefused(STALE)
    proposer = found.last_word.actor if found.last_word and found.state is State.PROPOSED else None
    if proposer == actor:
        raise ClearanceRefused("You have cleared this hit already. It is a strong one, so a second person must agree.")
    if proposer and (doubt := doubt_about(actor, [proposer])):
        raise ClearanceRefused(doubt)
    judged = HitJudged(hit=found.hit, cleared=True, reason=reason, proposed_by=proposer)
    _store(case_id, judged, found.key, found.hit.customer, actor)
    return State.CLEARED


def _take_back(case_id: UUID, found: CaseHit, actor: str, reason: str) -> State:
    if found.state is State.OPEN:
        raise ClearanceRefused(STALE)
    if found.state is State.CLEARED and found.status.clearance:
        # The clearance may have been given in another case. With no customer, it keeps the one that it has.
        _store(case_id, HitJudged(hit=found.hit, cleared=False, reason=reason), found.status.clearance, None, actor)
    elif found.state is State.CONFIRMED and Case.objects.filter(id=case_id, closed_at__isnull=False).exists():
        raise ClearanceRefused("The case was closed on this confirmation. A senior reviewer can reopen it first.")
    else:
        record(case_id, HitReopened(hit=found.hit, reason=reason), actor=actor)
    return State.OPEN


def _store(case_id: UUID, judged: HitJudged, clearance: str, customer: str | None, actor: str) -> None:
    row = ClearanceRow(
        id=clearance,
        customer=customer,
        party=judged.hit.party,
        name=judged.hit.name,
        entry=judged.hit.entry,
        entry_version=judged.hit.entry_version,
        stands=judged.cleared,
        reviewer=actor,
        reason=judged.reason,
        decided_at=timezone.now(),
    )
    with loading(source="Watchlist clearance", actor=actor) as load:
        load.add(CLEARANCES, [row])
        record(case_id, judged, actor=actor)
