"""What the catalogue makes of some cases: who is in the matter, in which role, and which transactions it is about."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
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
from review.investigations.parties import hubs_among, parties_of

MOST_COUNTERPARTIES = 25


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
    telling: set[str]  # of those, the ones that tell of the likeliest crime


def contents_of(cases: Sequence[Case]) -> Contents:
    """A customer's own cases say more of their role than their place in somebody else's."""
    position, findings = current_position(), findings_of([case.id for case in cases])
    readings = [_read(case, findings[case.id]) for case in cases]
    cited = sorted({row for reading in readings for row in reading.cited})
    entries = {entry.id: entry for entry in NAMED_TRANSACTIONS.one(position, ids=cited).rows}
    customers = parties_of({case.account for case in cases}, position)
    parties: dict[str, Party] = {}
    for reading in sorted(readings, key=lambda one: (one.typology is None, -(one.case.risk or 0))):
        role = reading.typology.customer_role if reading.typology else None
        party = customers[reading.case.account]
        parties.setdefault(party.key, msgspec.structs.replace(party, role=role))
    far_sides = [side for one in readings for side in _far_sides(one, customers[one.case.account], entries)]
    far_sides.sort(key=lambda side: -side[0].amount)
    roles = {account: role for _, account, role in reversed(far_sides)}
    largest = list(dict.fromkeys(account for _, account, _ in far_sides))[:MOST_COUNTERPARTIES]
    # An exchange or an employer is on the far side of many crimes, and a party to none.
    hubs = hubs_among(largest, position)
    for account, party in parties_of([one for one in largest if one not in hubs], position).items():
        if party.key not in parties or parties[party.key].role is None:
            parties[party.key] = msgspec.structs.replace(party, role=roles[account])
    crimes = Counter(reading.typology.code for reading in readings if reading.typology)
    return Contents(list(parties.values()), list(entries), max(crimes, key=crimes.__getitem__, default=None))


def findings_of(case_ids: Sequence[UUID]) -> dict[UUID, list[Finding]]:
    findings = defaultdict(list)
    for event in read_kind(FindingMade, case_ids):
        if event.payload.finding.mode is Mode.RULES:
            findings[event.stream].append(event.payload.finding)
    return findings


def _read(case: Case, findings: list[Finding]) -> _Reading:
    crimes = typologies_shown(findings)
    concerns = [reason for finding in findings for reason in finding.reasons if reason.weight or reason.hard_stop]

    def rows_of(shown: list[Typology]) -> set[str]:
        codes = {code for crime in shown for code in crime.signals}
        rows = {row for reason in concerns if reason.code in codes for row in reason.rows}
        return rows | {case.transaction} if case.transaction else rows

    return _Reading(case, crimes[0] if crimes else None, rows_of(crimes), rows_of(crimes[:1]))


def _far_sides(reading: _Reading, customer: Party, entries: dict[str, Entry]) -> Iterator[tuple[Entry, str, Role]]:
    if reading.typology is None:
        return
    for entry in (entries[row] for row in sorted(reading.telling) if row in entries):
        paid, received = entry.from_account in customer.accounts, entry.to_account in customer.accounts
        account = entry.to_account if paid else entry.from_account
        role = reading.typology.payee_role if paid else reading.typology.payer_role
        # A merchant who takes a card knows nothing of whose it is.
        if paid != received and account and role and entry.channel != "card":
            yield entry, account, role
