"""The patterns that transfers make, and telling them from the account's ordinary life."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import timedelta
from decimal import Decimal
from itertools import pairwise
from typing import TYPE_CHECKING

from agents.detectors.activity import DAY, Activity, before, busiest, crosses_border, since, span, total, when
from agents.evidence.activity import Movement
from agents.specialists.scorecard import sums
from cases.typologies import Typology
from sar.drafting.detectors import flows
from sar.drafting.detectors.trails import find_chains, find_cycles, handoffs
from sar.reports.content import Pattern
from sentry_site.presentation.wording import duration, plural

if TYPE_CHECKING:
    from sar.drafting.patterns import PatternSearch

# Beside the largest transfer, anything under this share is the account's ordinary life.
MATERIAL_SHARE = 0.1
# A counterparty belongs to a pattern when this share of their money does.
INVOLVED_SHARE = Decimal("0.6")
LEAST_RETURNED = Decimal("0.8")

Party = tuple[bool, str | None, str]


class FlowSearch:
    """The shapes of transfers: through, from many, to many, and round."""

    def __init__(self, search: "PatternSearch", activity: Activity) -> None:
        self.search, self.activity = search, activity
        self.transfers = [*activity.recent(activity.transfers_in), *activity.recent(activity.transfers_out)]
        self.floor = MATERIAL_SHARE * max((self._size([row]) or 0 for row in self.transfers), default=0)

    def find(self) -> Iterator[Pattern]:
        activity, own = self.activity, {row.id: row for row in self.activity.rows}
        trails = self.search.trails(activity)
        cycles = [cycle for cycle in find_cycles(trails, activity.accounts) if len(cycle) > 2]
        circled = {own[row.id] for cycle in cycles for row in cycle if row.id in own}
        episodes = [
            one
            for one in flows.find_pass_throughs(activity)
            if self._material(one.credits) and not circled.intersection(one.credits)
        ]
        passed = self._with_their_parties(row for one in episodes for row in (*one.credits, *one.debits))
        if {row.to_account in activity.accounts for row in passed} != {True, False}:
            episodes, passed = [], set()
        if returned := circled or self._returns(passed) | self._exchanges(passed):
            yield pattern_of(Typology.ROUND_TRIP, "Sums that left and came back nearly whole", returned)
        if collected := self._collection():
            yield pattern_of(Typology.COLLECTION, "Credits from many senders", collected)
        chains = find_chains(trails, activity.accounts, 2 * timedelta(hours=activity.settings.pass_through_hours))
        regathered = self._regathered(trails)
        longest = max((chain for chain in chains if len(chain) > 2), key=len, default=[])
        self.search.route = [row for cycle in cycles for row in cycle] or regathered or longest
        chained = {own[row.id] for chain in chains if len(chain) > 2 for row in chain if row.id in own} - circled
        layered = (chained and chained | passed) or self._split(episodes, passed) or self._dispersal()
        if layered := layered | {own[row.id] for row in regathered if row.id in own} - circled:
            yield pattern_of(Typology.LAYERING, "Money passed along a chain or spread among new payees", layered)
        if self.search.dossier.profile.kind == "person" and self.search.above_profile:
            senders = {row.from_account for row in passed if row.to_account in activity.accounts} - {None}
            if carried := passed if len(senders) > 1 else self._cashed_out():
                yield pattern_of(Typology.MULE, "Other people's money passed on by a private customer", carried)
        if passed:
            yield pattern_of(Typology.RAPID_MOVEMENT, "Money that left soon after it arrived", passed)

    def other_side_of(self, cash: Sequence[Movement], *, deposits: bool) -> list[Movement]:
        """Where deposited cash went, or where withdrawn cash came from: transfers as large as the cash itself."""
        activity, least = self.activity, min(row.amount for row in cash)
        if deposits:
            near = before(since(activity.transfers_out, cash[0].occurred_at), cash[-1].occurred_at + 14 * DAY)
        else:
            near = since(before(activity.transfers_in, cash[-1].occurred_at), cash[0].occurred_at - 14 * DAY)
        large = [row for row in near if row.currency == cash[0].currency and row.amount >= least]
        return [row for row in activity.unusual(large) if row.channel != "cash"]

    def _returns(self, passed: set[Movement]) -> set[Movement]:
        """Where money streams through, some credit always resembles an earlier debit, so those do not count."""
        returns = [
            (one.debit, one.credit)
            for one in flows.find_returns(self.activity)
            if self._material([one.credit]) and not passed & {one.debit, one.credit}
        ]
        rows = [row for pair in returns for row in pair]
        skimmed = any(out.to_account == back.from_account and back.amount < out.amount for out, back in returns)
        telling = len(returns) > 1 or skimmed or any(map(crosses_border, rows))
        found = self._with_their_parties(rows) if telling else set()
        return found if any(found.issuperset(pair) for pair in returns) else set()

    def _exchanges(self, passed: set[Movement]) -> set[Movement]:
        """Several parties who were each paid a large sum, and paid a like one back within a fortnight."""
        activity, sent, exchanged = self.activity, defaultdict(list), set()
        for row in sorted(activity.unusual(self.transfers, dollars=3 * flows.NOTABLE_DOLLARS), key=when):
            incoming, party, currency = party_of(activity, row)
            if party is None or row in passed or not self._material([row]):
                continue
            if not incoming:
                sent[party, currency].append(row)
            for debit in since(sent[party, currency], row.occurred_at - 14 * DAY) if incoming else ():
                if min(row.amount, debit.amount) >= max(row.amount, debit.amount) * LEAST_RETURNED:
                    exchanged |= {debit, row}
        return exchanged if len({activity.counterparty(row) for row in exchanged}) > 1 else set()

    def _regathered(self, trails: Sequence[Movement]) -> list[Movement]:
        """Payments to several parties, and the hops by which each of them passed a like sum to one and the same."""
        own, meeting = self.activity.accounts, defaultdict(list)
        for paid, onward in handoffs(trails, 7 * DAY).edges:
            if paid.from_account in own and not {paid.to_account, onward.to_account} & {*own, None}:
                meeting[onward.to_account].append((paid, onward))
        pairs = max(meeting.values(), key=lambda pairs: len({paid.to_account for paid, _ in pairs}), default=[])
        # Two of many payees may well have a landlord or a tax office in common.
        through = {paid.to_account for paid, _ in pairs}
        followed = {row.to_account for row in trails if row.from_account in own}
        if len(through) < max(2, len(followed) / 2):
            return []
        return sorted({row.id: row for pair in pairs for row in pair}.values(), key=when)

    def _cashed_out(self) -> set[Movement]:
        """Transfers from several people, most of which left in ways that are hard to follow, however slowly."""
        activity = self.activity
        came = [row for row in activity.recent(activity.transfers_in) if row.channel == "p2p"]
        went = [row for row in activity.recent(activity.transfers_out) if flows.hard_to_follow(row)]
        if len({row.from_account for row in came}) < 3 or (self._size(came) or 0) < 5 * flows.NOTABLE_DOLLARS:
            return set()
        went = list(since(went, came[0].occurred_at))
        return {*came, *went} if (self._size(went) or 0) >= 0.6 * (self._size(came) or 0) else set()

    def _collection(self) -> set[Movement]:
        fan = flows.find_fan_in(self.activity)
        if not fan or not self._is_telling(fan, flows.find_fan_in):
            return set()
        onward = [row for row in fan.other_side if self._material([row])]
        # Those who pay in at a counter leave no name.
        cash = [
            row
            for row in self.activity.unusual(since(self.activity.credits, fan.rows[0].occurred_at))
            if row.channel == "cash"
        ]
        largest_in, largest_out = (
            max((self._size([row]) or 0 for row in side), default=0) for side in (fan.rows, onward)
        )
        pooled = len(fan.rows) + len(cash) >= 2 * len(onward) and (not onward or largest_out > 1.3 * largest_in)
        # A trade has a few large customers. A collection has many small senders, and they are what is moved on.
        fed = (self._size([*fan.rows, *cash]) or 0) >= 0.5 * (
            self._size(self.activity.recent(self.activity.transfers_in)) or 0
        )
        many = fan.counterparties >= 2 * 4
        return {*fan.rows, *cash, *onward} if fed and (many or pooled) else set()

    def _dispersal(self) -> set[Movement]:
        fan = flows.find_fan_out(self.activity)
        if not fan or not self._is_telling(fan, flows.find_fan_out) or 2 * fan.counterparties < len(fan.rows):
            return set()
        if (self._size(fan.rows) or 0) < 0.5 * (self._size(self.activity.recent(self.activity.transfers_out)) or 0):
            return set()
        return {*fan.rows, *(row for row in fan.other_side if self._material([row]))}

    def _split(self, episodes: list[flows.PassThrough], passed: set[Movement]) -> set[Movement]:
        """Large credits that were each divided among several beneficiaries."""
        payees = {row.to_account for row in passed if row.to_account not in self.activity.accounts} - {None}
        credits = [row for row in passed if row.to_account in self.activity.accounts]
        debits = [row for row in passed if row.to_account in payees]
        divided = len(episodes) > 1 and len(payees) > 2 and len(debits) >= 1.5 * len(credits)
        return passed if divided else set()

    def _is_telling(self, fan: flows.Fan, find: Callable[[Activity], flows.Fan | None]) -> bool:
        """Over months, anyone deals with many. A fan is many within a fortnight, for real money, and not a habit."""

        def rows_of(period: Activity) -> Sequence[Movement]:
            return found.rows if (found := find(period)) else []

        activity, size = self.activity, self._size(fan.rows)
        parties = {activity.counterparty(row) for row in busiest(fan.rows, 14 * DAY)}
        if len(parties) < 4 or (size is not None and size < 3 * flows.NOTABLE_DOLLARS):
            return False
        return self.search.above_profile or flows.habit_periods(activity, fan.rows, rows_of) < 2

    def _with_their_parties(self, found: Iterable[Movement]) -> set[Movement]:
        """Drops the counterparties that a detector caught by chance, and adds the other rows of those it did not."""
        marked, dealings = set(found), defaultdict(list)
        for row in self.transfers:
            dealings[party_of(self.activity, row)].append(row)
        rows: set[Movement] = set()
        for (_, party, _), theirs in dealings.items():
            caught = [row for row in theirs if row in marked]
            if party is None:
                rows.update(row for row in caught if self._material([row]))
            elif caught and total(caught) >= total(theirs) * INVOLVED_SHARE:
                rows.update(theirs)
        return rows

    def _size(self, rows: Iterable[Movement]) -> float | None:
        sizes = [self.activity.size(row.amount, row.currency) for row in rows]
        return None if None in sizes else sum(filter(None, sizes))

    def _material(self, rows: Iterable[Movement]) -> bool:
        return (size := self._size(rows)) is None or size >= self.floor


def party_of(activity: Activity, row: Movement) -> Party:
    return row.to_account in activity.accounts, activity.counterparty(row), row.currency


def standing_orders(activity: Activity) -> set[Movement]:
    """Like sums at like intervals of a fortnight or more: wages, rent, a subscription."""
    dealings = defaultdict(list)
    for row in (*activity.transfers_in, *activity.transfers_out):
        if row.channel not in ("wire", "cash"):
            dealings[party_of(activity, row)].append(row)
    standing: set[Movement] = set()
    for rows in dealings.values():
        if len(rows) >= 3:
            gaps = [(later.occurred_at - earlier.occurred_at) / DAY for earlier, later in pairwise(rows)]
            if min(gaps) >= 11 and _alike(gaps) and _alike([float(row.amount) for row in rows]):
                standing.update(rows)
    return standing


def _alike(values: list[float]) -> bool:
    return max(values) <= 1.4 * min(values)


def pattern_of(typology: Typology, what: str, found: Iterable[Movement]) -> Pattern:
    rows = sorted(found, key=lambda row: (when(row), row.id))
    summary = f"{what}: {plural(len(rows), 'transaction')} for {sums(rows)} in {duration(span(rows))}."
    return Pattern(typology=typology, summary=summary, transactions=tuple(row.id for row in rows))
