"""Opening an investigation, and changing what it holds."""

from collections.abc import Collection, Sequence
from uuid import UUID, uuid4

import msgspec
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from agents.catalogue.typology import typologies
from cases.ledger.loading import current_position
from cases.log.writing import Entry, append, record
from cases.models import Case, Status
from review.actions.claims import hand_over
from review.actions.guards import ReviewError, is_waiting, item_of, lock_cases, written
from review.actions.notes import store_file
from review.casework.activity import NAMED_TRANSACTIONS
from review.events import CaseDetached, CaseGathered
from review.investigations import events
from review.investigations.events import Party
from review.investigations.guards import lock_investigations, lock_members, lock_open, require_unclaimed
from review.investigations.parties import by_account, holders_of, named, parties_of, party_of
from review.investigations.proposed_roles import Contents, contents_of
from review.investigations.selectors import cases_in
from review.models import Investigation, Membership, Need, Stage
from sentry_site.accounts.access import require
from sentry_site.accounts.roles import Permission
from sentry_site.models import User
from sentry_site.presentation.wording import plural

MOST_CASES, MOST_PARTIES, MOST_TRANSACTIONS = 2_000, 300, 20_000
TITLE_LIMIT = 200


@transaction.atomic
def open_investigation(
    *, case_ids: Collection[UUID], investigator: User, title: str = "", actor: str | None = None
) -> Investigation:
    require(investigator, Permission.DECIDE_CASES)
    actor = actor or investigator.actor
    cases = _lock_loose(case_ids, investigator)
    contents = contents_of(cases)
    opened = events.Opened(title=_title(title or _proposed_title(cases, contents)), owner=investigator.username)
    investigation = Investigation.objects.get(id=record(uuid4(), opened, actor=actor).stream)
    _take_in(investigation, cases, contents, actor)
    return Investigation.objects.get(id=investigation.id)


@transaction.atomic
def gather(
    *,
    investigation_id: UUID,
    investigator: User,
    case_ids: Collection[UUID] = (),
    accounts: Collection[str] = (),
    names: Collection[str] = (),
    transactions: Collection[str] = (),
    actor: str | None = None,
) -> None:
    """Adds cases with what they point to, the holders of accounts, people by name, and transactions."""
    investigation, position = lock_open(investigation_id, investigator), current_position()
    new = set(case_ids) - set(investigation.memberships.values_list("case_id", flat=True))
    cases = _lock_loose(new, investigator, investigation.owner) if new else []
    contents, holders = contents_of(cases), holders_of(accounts, position)
    if unknown := [account for account, holder in holders.items() if not holder.known]:
        raise ReviewError(f"The ledger has no account {unknown[0]}.")
    found = [entry.id for entry in NAMED_TRANSACTIONS.one(position, ids=sorted(transactions)).rows]
    if unknown := sorted(set(transactions) - set(found)):
        raise ReviewError(f"The ledger has no transaction {unknown[0]}.")
    people = [_title(name, "name") for name in names]
    parties = [*map(party_of, holders.values()), *map(named, people)]
    whole = Contents([*contents.parties, *parties], [*contents.transactions, *found], contents.typology)
    _take_in(investigation, cases, whole, actor or investigator.actor)


@transaction.atomic
def remove(
    *,
    investigation_id: UUID,
    investigator: User,
    case_ids: Collection[UUID] = (),
    parties: Collection[str] = (),
    transactions: Collection[str] = (),
    actor: str | None = None,
) -> None:
    """A case goes back to the queue on its own, and takes along what only it had brought."""
    investigation, actor = lock_open(investigation_id, investigator), actor or investigator.actor
    leaving, staying = _divide(investigation, case_ids, investigator)
    brought = _brought_only_by(investigation, leaving, staying)
    customers = parties_of({case.account for case in staying}, current_position()).values()
    if kept := next((party for party in customers if party.key in parties), None):
        raise ReviewError(f"{kept.name} has a case in this investigation. Remove the case instead.")
    # A role that a person has confirmed is their finding, and does not leave with a case.
    keys = {party.key for party in brought.parties if not party.confirmed} | set(parties)
    ids = {*brought.transactions, *transactions}
    removed = events.Removed(
        cases=[case.id for case in leaving],
        parties=[party for party in investigation.parties if party.key in keys],
        transactions=[one for one in investigation.transactions if one in ids],
    )
    if removed != events.Removed():
        detached = CaseDetached(investigation=investigation.id)
        append([Entry(investigation.id, removed, actor), *(Entry(case.id, detached, actor) for case in leaving)])


@transaction.atomic
def split(
    *, investigation_id: UUID, case_ids: Collection[UUID], investigator: User, title: str = "", actor: str | None = None
) -> Investigation:
    """Moves the cases to a new investigation. A party or transaction that both need is then in both."""
    source, actor = lock_open(investigation_id, investigator), actor or investigator.actor
    leaving, staying = _divide(source, case_ids, investigator)
    if not leaving or not staying:
        raise ReviewError("To split an investigation, choose some of its cases, and leave some.")
    theirs, moved = _held(source, contents_of(leaving)), _brought_only_by(source, leaving, staying)
    title = _title(title or _proposed_title(leaving, theirs))
    new = record(uuid4(), events.Opened(title=title, owner=source.owner, split_from=source.id), actor=actor).stream
    ids = [case.id for case in leaving]
    removed = events.Removed(cases=ids, parties=moved.parties, transactions=moved.transactions, split_to=new)
    record(source.id, removed, actor=actor)
    _take_in(Investigation.objects.get(id=new), leaving, theirs, actor)
    return Investigation.objects.get(id=new)


@transaction.atomic
def merge(*, investigation_id: UUID, other_id: UUID, investigator: User, actor: str | None = None) -> None:
    """Moves everything of the other into this one. Where they disagree on a role, a person must choose again."""
    if investigation_id == other_id:
        raise ReviewError("An investigation cannot be merged with itself.")
    investigation, other = lock_investigations([investigation_id, other_id], investigator, Stage.OPEN)
    cases, actor = lock_members(other), actor or investigator.actor
    if not investigator.can(Permission.SUPERVISE_REVIEW):
        require_unclaimed(cases, investigator)
    record(other.id, events.Merged(into=investigation.id), actor=actor)
    contents = Contents(other.parties, other.transactions, other.typology)
    _take_in(investigation, cases, contents, actor, absorbed=[other.id, *other.absorbed])


@transaction.atomic
def rename(*, investigation_id: UUID, title: str, investigator: User, actor: str | None = None) -> None:
    if lock_open(investigation_id, investigator).title != (title := _title(title)):
        record(investigation_id, events.Renamed(title=title), actor=actor or investigator.actor)


@transaction.atomic
def assign(*, investigation_id: UUID, assignee: User, investigator: User, actor: str | None = None) -> None:
    investigation, actor = lock_open(investigation_id, investigator), actor or investigator.actor
    if not assignee.can(Permission.DECIDE_CASES):
        raise ReviewError(f"{assignee.username} may not decide cases.")
    cases = lock_members(investigation)
    if not investigator.can(Permission.SUPERVISE_REVIEW):
        require_unclaimed(cases, investigator)
    if investigation.owner != assignee.username:
        assigned = events.Assigned(owner=assignee.username, assigned_by=investigator.username)
        record(investigation_id, assigned, actor=actor)
    hand_over(list(filter(is_waiting, cases)), to=assignee.username, actor=actor)


@transaction.atomic
def add_note(
    *,
    investigation_id: UUID,
    text: str,
    author: User,
    file: "UploadedFile[bytes] | None" = None,
    actor: str | None = None,
) -> None:
    lock_investigations([investigation_id], author, Stage.OPEN, Stage.PROPOSED, Stage.CLOSED)
    if text.strip() or file is None:
        record(investigation_id, events.NoteAdded(text=written(text, "note")), actor=actor or author.actor)
    if file is not None:
        record(investigation_id, store_file(file, events.FileAttached), actor=actor or author.actor)


def _lock_loose(case_ids: Collection[UUID], investigator: User, owner: str = "") -> list[Case]:
    """Cases that can be gathered."""
    if len(case_ids) > MOST_CASES:
        raise ReviewError(f"An investigation holds at most {MOST_CASES:,} cases.")
    cases = lock_cases(case_ids)
    if taken := Membership.objects.filter(case__in=case_ids).select_related("case", "investigation").first():
        raise ReviewError(f"{taken.case} is already part of {taken.investigation}.")
    for case in cases:
        item = item_of(case)
        if case.status == Status.PENDING:
            raise ReviewError(f"{case} is still being analysed.")
        # An investigation would show a blind sample's findings, and change what a second person is confirming.
        if item and item.need in (Need.BLIND_REVIEW, Need.CONFIRMATION):
            raise ReviewError(f"{case} first {item.get_need_display().lower()}.")
        if item and item.holder != owner:
            require_unclaimed([case], investigator)
    return cases


def _take_in(
    investigation: Investigation, cases: Sequence[Case], contents: Contents, actor: str, absorbed: Sequence[UUID] = ()
) -> None:
    before = {party.key: party for party in investigation.parties}
    # Whoever has a case of their own has the role that it proposes, whatever another's case had made of them.
    own = by_account(contents.parties)
    customers = {own[case.account].key for case in cases if case.account in own}
    after = dict(before)
    for party in contents.parties:
        after[party.key] = _combined(after.get(party.key), party, own_case=party.key in customers)
    held = set(investigation.transactions)
    gathered = events.Gathered(
        cases=[case.id for case in cases],
        parties=[party for key, party in after.items() if party != before.get(key)],
        transactions=[one for one in dict.fromkeys(contents.transactions) if one not in held],
        typology=contents.typology,
        absorbed=list(absorbed),
    )
    for count, most, what in (
        (investigation.memberships.count() + len(cases), MOST_CASES, "cases"),
        (len(after), MOST_PARTIES, "parties"),
        (len(held) + len(gathered.transactions), MOST_TRANSACTIONS, "transactions"),
    ):
        if count > most:
            raise ReviewError(f"An investigation holds at most {most:,} {what}, and this would make {count:,}.")
    if gathered != events.Gathered():
        joined = CaseGathered(investigation=investigation.id)
        append([Entry(investigation.id, gathered, actor), *(Entry(case.id, joined, actor) for case in cases)])
        hand_over(list(filter(is_waiting, cases)), to=investigation.owner, actor=actor)


def _combined(held: Party | None, new: Party, *, own_case: bool) -> Party:
    if held is None:
        return new
    prevails = new.role is not None and not held.confirmed and (new.confirmed or own_case or held.role is None)
    disputed = held.confirmed and new.confirmed and held.role != new.role
    chosen = new if prevails else held
    # The customer may have opened an account since.
    accounts = sorted({*held.accounts, *new.accounts})
    return msgspec.structs.replace(chosen, accounts=accounts, confirmed=chosen.confirmed and not disputed)


def _divide(
    investigation: Investigation, case_ids: Collection[UUID], investigator: User
) -> tuple[list[Case], list[Case]]:
    members = list(cases_in(investigation))
    chosen = {case.id for case in members} & set(case_ids)
    leaving = lock_cases(chosen) if chosen else []
    require_unclaimed(leaving, investigator)
    return leaving, [case for case in members if case.id not in chosen]


def _held(investigation: Investigation, contents: Contents) -> Contents:
    """Of these contents, what the investigation holds, with the roles that it gives."""
    keys, ids = {party.key for party in contents.parties}, set(contents.transactions)
    parties = [party for party in investigation.parties if party.key in keys]
    return Contents(parties, [one for one in investigation.transactions if one in ids], contents.typology)


def _brought_only_by(investigation: Investigation, leaving: Sequence[Case], staying: Sequence[Case]) -> Contents:
    if not leaving:
        return Contents([], [], None)
    theirs, others = _held(investigation, contents_of(leaving)), contents_of(staying)
    keys, ids = {party.key for party in others.parties}, set(others.transactions)
    parties = [party for party in theirs.parties if party.key not in keys]
    return Contents(parties, [one for one in theirs.transactions if one not in ids], theirs.typology)


def _proposed_title(cases: Sequence[Case], contents: Contents) -> str:
    names = list(dict.fromkeys(case.customer_name or case.account for case in cases))
    who = names[0][:100] + (f" and {plural(len(names) - 1, 'other')}" if names[1:] else "")
    return f"{typologies()[contents.typology].title}: {who}" if contents.typology else who


def _title(text: str, what: str = "title") -> str:
    if len(text := " ".join(text.split())) > TITLE_LIMIT:
        raise ReviewError(f"A {what} may have at most {TITLE_LIMIT} characters.")
    return written(text, what)
