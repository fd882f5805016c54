"""What may belong with a matter: its parties' other cases, a ring that shares identifiers, and a chain of money."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from typing import NamedTuple

from django.db.models import Q
from django.utils import timezone

from agents.policy.versions import active_policy
from cases.evidence.query import Query
from cases.ledger.loading import current_position
from cases.models import Case, Status
from review.casework.neighbourhood import sharings_of
from review.investigations.events import Party
from review.investigations.parties import by_account, hubs_among, parties_of
from review.models import Investigation, Need, Stage
from sentry_site.presentation.wording import money

STEPS = 3
LOOK_BACK = timedelta(days=90)
MOST_CASES = 100
# Of the cash threshold. Friends settle small sums all the time.
LEAST_SHARE = Decimal("0.02")


class Transfers(NamedTuple):
    source: str
    target: str
    currency: str
    amount: Decimal


TRANSFERS = Query(
    "transfers_between",
    "What these accounts sent to and got from each other account, and the cited transfers",
    """
    SELECT from_account, to_account, currency, sum(amount) FROM (
        SELECT id, from_account, to_account, currency, amount, channel, status
        FROM unnest(:accounts) AS own (account), LATERAL (
            (SELECT * FROM transactions_at(:position) WHERE from_account = own.account AND occurred_at >= :since)
            UNION ALL
            (SELECT * FROM transactions_at(:position) WHERE to_account = own.account AND occurred_at >= :since)
            OFFSET 0
        ) t
        UNION
        SELECT id, from_account, to_account, currency, amount, channel, status
        FROM transactions_at(:position) WHERE id = ANY (:cited)
    ) t
    WHERE from_account <> to_account AND status = 'completed' AND channel IS DISTINCT FROM 'card'
    GROUP BY 1, 2, 3 ORDER BY 4 DESC, 1, 2, 3
    """,
    {"accounts": "text[]", "cited": "text[]", "since": "timestamptz"},
    Transfers,
)


@dataclass(frozen=True)
class Connection:
    """A party who has cases that are in no investigation, or are in another one."""

    party: Party
    why: str
    cases: list[Case]
    investigations: list[Investigation]


@dataclass(frozen=True)
class Related:
    connections: list[Connection]
    cut: bool  # there are more cases than these

    @property
    def investigations(self) -> list[tuple[Investigation, Connection]]:
        found = {one: connection for connection in reversed(self.connections) for one in connection.investigations}
        return list(found.items())

    @property
    def with_cases(self) -> list[Connection]:
        return [connection for connection in self.connections if connection.cases]


def related_to(
    cases: Sequence[Case], parties: Sequence[Party], cited: Collection[str], own: Investigation | None = None
) -> Related:
    """It goes on from a party only where they have a case, so that it follows a ring and not the whole bank."""
    position = current_position()
    since = min((case.raised_at for case in cases), default=timezone.now()) - LOOK_BACK
    customers = {case.account for case in cases}
    reasons = {one.key: "Same customer" if customers & {*one.accounts} else "A party to it" for one in parties}
    connections = _with_cases(parties, reasons, cases, own, since, room=MOST_CASES + 1)
    latest, met = list(parties), set(reasons)
    for step in range(STEPS):
        room = MOST_CASES + 1 - sum(len(one.cases) for one in connections)
        if not latest or room <= 0:
            break
        shares = dict(_sharing(latest, position))
        links = dict(reversed(list(_paying(latest, cited if step == 0 else (), position, since)))) | shares
        linked = {account: party for account, party in parties_of(links, position).items() if party.key not in met}
        reasons = {party.key: links[account] for account, party in linked.items()}
        found = _with_cases(list({one.key: one for one in linked.values()}.values()), reasons, cases, own, since, room)
        hubs = hubs_among([account for one in found for account in one.party.accounts], position)
        # A busy account is paid by everybody, so money alone ties it to nobody.
        found = [one for one in found if hubs.isdisjoint(one.party.accounts) or shares.keys() & one.party.accounts]
        connections, latest, met = connections + found, [one.party for one in found], met | set(reasons)
    return Related(connections, sum(len(one.cases) for one in connections) > MOST_CASES)


def _sharing(parties: Sequence[Party], position: int) -> Iterator[tuple[str, str]]:
    """Each account that uses one of these parties' identifiers, and which."""
    known, holdings = by_account(parties), [party.accounts for party in parties if party.accounts]
    for account, sharer in sharings_of(holdings, position=position, until=timezone.now()):
        # A provider hands one address to many strangers.
        if sharer.kind != "ip":
            yield sharer.id, f"Has the same {sharer.kind} as {known[account].name}"


def _paying(
    parties: Sequence[Party], cited: Collection[str], position: int, since: datetime
) -> Iterator[tuple[str, str]]:
    """Each account that money ties to one of these parties, and how, the largest sums first."""
    known, accounts = by_account(parties), {account for party in parties for account in party.accounts}
    quiet = sorted(accounts - hubs_among(accounts, position))
    thresholds = active_policy().policy.detection.cash_thresholds
    for one in TRANSFERS.one(position, accounts=quiet, cited=sorted(cited), since=since).rows:
        if one.amount < thresholds.get(one.currency, 0) * LEAST_SHARE:
            continue
        amount = money(one.amount, one.currency)
        if one.target in known:
            yield one.source, f"Paid {amount} to {known[one.target].name}"
        if one.source in known:
            yield one.target, f"Was paid {amount} by {known[one.source].name}"
        if one.source not in known and one.target not in known:
            yield from ((account, "The money passed through their account") for account in (one.source, one.target))


def _with_cases(
    parties: Sequence[Party],
    reasons: dict[str, str],
    besides: Sequence[Case],
    own: Investigation | None,
    since: datetime,
    room: int,
) -> list[Connection]:
    if not parties:
        return []
    holders = by_account(parties)
    stopped = Q(status=Status.DECLINED, item=None, raised_at__gte=since)
    loose = Case.objects.filter(Q(item__need=Need.DECISION) | stopped, account__in=list(holders), membership=None)
    loose = loose.exclude(id__in=[case.id for case in besides] if own is None else [])
    cases = sorted(loose.select_related("item").order_by("-raised_at", "id")[:room], key=lambda case: case.raised_at)
    others = Investigation.objects.filter(party_keys__overlap=[party.key for party in parties], stage=Stage.OPEN)
    investigations = list(
        others.exclude(id__in=[own.id] if own else []).defer("transactions").order_by("opened_at")[:20]
    )
    connections = (
        Connection(
            party,
            reasons[party.key],
            [case for case in cases if holders[case.account] is party],
            [one for one in investigations if party.key in one.party_keys],
        )
        for party in parties
    )
    return [one for one in connections if one.cases or one.investigations]
