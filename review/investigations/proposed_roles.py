"""What the catalogue makes of some cases: who is in the matter, in which role, and which transactions it is about."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple
from uuid import UUID

import msgspec

from agents.catalogue.typology import Typology, typologies_shown
from cases.ledger.loading import current_position
from cases.ledger.rows import Role
from cases.lifecycle.events import FindingMade
from cases.lifecycle.findings import Finding, Mode
from cases.log.reading import read_kind
from cases.models import Case
from review.casework.activity import NAMED_TRANSACTIONS, Entry
from review.investigations.events import Party
from review.investigations.parties import hubs_among, named, parties_of

MOST_COUNTERPARTIES = 40
LEAST_WEIGHT = 0.2
LEAST_SHARE = Decimal("0.1")  # of a case's largest transaction


@dataclass(frozen=True)
class Contents:
    parties: list[Party]
    transactions: list[str]
    typology: str | None


@dataclass(frozen=True)
class _Reading:
    case: Case
    typology: Typology | None
    cited: set[str]  # the alert's transaction, and the rows of every concern that tells of a crime
    # The likeliest crime that gives the customer the same role and has somebody on its far side, and its rows.
    two_sided: Typology | None
    telling: set[str]


class _FarSide(NamedTuple):
    """An account, or for cash, whoever stood at the counter."""

    amount: Decimal
    role: Role
    account: str = ""
    name: str = ""


def contents_of(cases: Sequence[Case]) -> Contents:
    """A customer's riskiest case says more of their role than their other cases, or their place in somebody else's."""
    position, findings = current_position(), findings_of([case.id for case in cases])
    readings = [_read(case, findings[case.id]) for case in cases]
    readings.sort(key=lambda one: (one.typology is None, -(one.case.risk or 0)))
    cited = sorted({row for reading in readings for row in reading.cited})
    entries = {entry.id: entry for entry in NAMED_TRANSACTIONS.one(position, ids=cited).rows}
    customers = parties_of({case.account for case in cases}, position)
    parties: dict[str, Party] = {}
    crimes: Counter[str] = Counter()
    for reading in readings:
        if (party := customers[reading.case.account]).key not in parties:
            crime = reading.typology
            parties[party.key] = msgspec.structs.replace(party, role=crime.customer_role if crime else None)
            crimes.update([crime.code] if crime else [])
    sides = [side for one in readings for side in _far_sides(one, customers[one.case.account], entries)]
    for party in _parties_on(sides, position):
        if party.key not in parties or parties[party.key].role is None:
            parties[party.key] = party
    return Contents(list(parties.values()), list(entries), max(crimes, key=crimes.__getitem__, default=None))


def likely_crimes(findings: Sequence[Finding]) -> list[Typology]:
    """The likeliest first. A faint signal proposes nothing, since a proposal is one key away from the record."""
    strong = {
        reason.code
        for finding in findings
        for reason in finding.reasons
        if reason.hard_stop or finding.signals.get(reason.code, reason.weight) >= LEAST_WEIGHT
    }
    return [crime for crime in typologies_shown(findings) if strong.intersection(crime.signals)]


def findings_of(case_ids: Sequence[UUID]) -> dict[UUID, list[Finding]]:
    findings = defaultdict(list)
    for event in read_kind(FindingMade, case_ids):
        if event.payload.finding.mode is Mode.RULES:
            findings[event.stream].append(event.payload.finding)
    return findings


def _read(case: Case, findings: list[Finding]) -> _Reading:
    crimes = likely_crimes(findings)
    concerns = [reason for finding in findings for reason in finding.reasons if not reason.clears]

    def rows_of(shown: list[Typology]) -> set[str]:
        rows = {case.transaction} if case.transaction else set()
        for crime in shown:
            reasons = [reason for reason in concerns if reason.code in crime.signals]
            # One that does not weigh tells of the same fact as another, less well.
            rows.update(row for reason in [one for one in reasons if one.weight] or reasons for row in reason.rows)
        return rows

    agreeing = [crime for crime in crimes if crime.customer_role is crimes[0].customer_role]
    two_sided = [crime for crime in agreeing if crime.payer_role or crime.payee_role][:1]
    return _Reading(case, next(iter(crimes), None), rows_of(crimes), next(iter(two_sided), None), rows_of(two_sided))


def _far_sides(reading: _Reading, customer: Party, entries: dict[str, Entry]) -> Iterator[_FarSide]:
    if reading.two_sided is None:
        return
    told = [entries[row] for row in sorted(reading.telling) if row in entries]
    largest = {entry.currency: entry.amount for entry in sorted(told, key=lambda entry: entry.amount)}
    for entry in told:
        paid, received = entry.from_account in customer.accounts, entry.to_account in customer.accounts
        account = entry.to_account if paid else entry.from_account
        role = reading.two_sided.payee_role if paid else reading.two_sided.payer_role
        # A merchant who takes a card knows nothing of whose it is, and a bill is paid in the same days by chance.
        bystander = entry.channel == "card" or entry.amount < largest[entry.currency] * LEAST_SHARE
        if role is None or paid == received or bystander:
            continue
        if account:
            yield _FarSide(entry.amount, role, account=account)
        elif entry.conductor and entry.conductor.casefold() != customer.name.casefold():
            yield _FarSide(entry.amount, role, name=entry.conductor)


def _parties_on(sides: list[_FarSide], position: int) -> Iterator[Party]:
    """Those of the largest sums."""
    roles: dict[tuple[str, str], Role] = {}
    for side in sorted(sides, key=lambda side: -side.amount):
        roles.setdefault((side.account, side.name), side.role)
    largest = list(roles)[:MOST_COUNTERPARTIES]
    accounts = {account for account, _ in largest if account}
    # An exchange or an employer is on the far side of many crimes, and a party to none.
    holders = parties_of(accounts - hubs_among(accounts, position), position)
    for account, name in largest:
        if party := named(name) if name else holders.get(account):
            yield msgspec.structs.replace(party, role=roles[account, name])
