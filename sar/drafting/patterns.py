"""The panel's detectors, run over a whole review period.

The panel asks what is new in the last few weeks. A report must tell all of it, and what has gone on for months has
become the baseline that those detectors excuse. So the search reaches back as far as the account ran above its
profile, and tells ordinary life from the pattern by counterparty instead.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from decimal import Decimal
from functools import cached_property
from itertools import pairwise
from statistics import median
from typing import Any

from agents.detectors import flows
from agents.detectors.activity import DAY, MONTH, Activity, before, busiest, crosses_border, since, span, total, when
from agents.detectors.cards import PROBE_DOLLARS, find_card_testing
from agents.detectors.cash import find_structuring, is_cash_trade
from agents.detectors.trails import find_chains, find_cycles, trail_seeds
from agents.dossier import Dossier, Reader
from agents.evidence.activity import Movement
from agents.evidence.identity import IDENTIFIERS
from agents.evidence.network import ONWARD_TRAIL, SHARERS, SOURCE_TRAIL
from agents.specialists import identity
from agents.specialists.households import strangers
from agents.specialists.sheet import sums
from cases.evidence.query import Evidence
from cases.findings import Specialist
from cases.typologies import Typology
from cases.wording import duration, plural
from sar.reports.content import Pattern

INTRUSION = {"emulator", "new_device", "proxy", "impossible_travel", "far_from_home", "contact_changed"}
DOUBTFUL_IDENTITY = {"kyc_status", "kyc_flags"}
# Beside the largest transfer, anything under this share is the account's ordinary life.
MATERIAL_SHARE = 0.1
LARGE_DOLLARS = 250
# A counterparty belongs to a pattern when this share of their money does.
INVOLVED_SHARE = Decimal("0.6")

Party = tuple[bool, str | None, str]


class PatternSearch:
    def __init__(self, dossier: Dossier, rows: Sequence[Movement], first: datetime, end: datetime) -> None:
        self.dossier, self.first = dossier, first
        self.evidence: dict[str, Evidence[Any]] = {}
        self.cash_currency: str | None = None
        self.route: list[Movement] = []
        self.whole = Activity(frozenset(dossier.accounts), rows, first, end, dossier.policy.detection)
        identity.gather(Reader(Specialist.IDENTITY, [dossier]))
        self.concerns = {reason.code: reason.weight for reason in identity.assess(dossier).reasons if reason.weight}
        self.evidence |= {
            name: one for name, one in dossier.evidence.items() if name in (IDENTIFIERS.name, SHARERS.name)
        }

    def find(self) -> list[Pattern]:
        start = min([self.dossier.review_start, *self._months_above_profile])
        if not self.first <= self.dossier.raised_at < self.whole.end:
            start = self.first
        activity = replace(self.whole, start=start)
        # What a thief does with an account is not the customer's laundering.
        found = [*self._card_testing(activity), *self._takeover()] or self._from_the_beginning(activity)
        if not found and not self.dossier.profile.expected_monthly_volume and start > self.first:
            found = [*self._laundering(self.whole)]
        return found or [*self._synthetic_identity()] or [*self._odd_card_payment()]

    def _from_the_beginning(self, activity: Activity) -> list[Pattern]:
        """Where the parties in a pattern were there before the days searched, the search goes back to meet them."""
        found = [*self._laundering(activity)]
        ids = {row for pattern in found for row in pattern.transactions}
        parties = {_party(activity, row) for row in activity.rows if row.id in ids and activity.counterparty(row)}
        earliest = next((row.occurred_at for row in activity.rows if _party(activity, row) in parties), activity.start)
        if earliest >= activity.start:
            return found
        start = earliest - timedelta(hours=activity.settings.pass_through_hours)
        again = [*self._laundering(replace(activity, start=start))]
        return again if {one.typology for one in again} >= {one.typology for one in found} else found

    @cached_property
    def _months_above_profile(self) -> list[datetime]:
        """The start of each 30 days in which credits or debits came to a multiple of the declared volume."""
        whole, declared = self.whole, self.dossier.profile.expected_monthly_volume
        if not declared or not whole.rows:
            return []
        currency = Counter(row.currency for row in whole.rows).most_common(1)[0][0]
        volumes: Counter[tuple[int, bool]] = Counter()
        for side in (whole.credits, whole.debits):
            for row in side:
                if row.currency == currency:
                    month = (self.dossier.raised_at - row.occurred_at) // MONTH + 1
                    volumes[month, side is whole.credits] += float(row.amount / declared)  # type: ignore[assignment]
        above = {month for (month, _), times in volumes.items() if times >= whole.settings.profile_multiple}
        return [self.dossier.raised_at - month * MONTH for month in above]

    def _card_testing(self, activity: Activity) -> Iterator[Pattern]:
        found = find_card_testing(activity)
        if (longer := find_card_testing(self.whole)) and 3 * len(longer.declined) >= len(longer.probes):
            found = found or longer
        if not found or found.is_retry or not found.declined:
            return
        # The detector gives the worst day. Bursts at the same merchants on other days are the same thief.
        merchants, whole = {row.to_account for row in found.probes}, self.whole
        cards = [row for row in whole.rows if row.channel == "card" and row.from_account in whole.accounts]
        days = Counter(row.occurred_at.date() for row in cards if row.to_account in merchants)
        bursts = [row for row in cards if days[row.occurred_at.date()] >= activity.settings.burst_attempts]
        # What is neither a trial nor a large purchase is the cardholder's own shopping.
        odd = [row for row in bursts if whole.at_least(row, LARGE_DOLLARS) or not whole.at_least(row, PROBE_DOLLARS)]
        rows = {*found.probes, *found.cash_outs, *odd}
        yield _pattern(Typology.CARD_FRAUD, "Small trial payments by card", rows)

    def _takeover(self) -> Iterator[Pattern]:
        signs = [weight for code, weight in self.concerns.items() if code in INTRUSION]
        if len(signs) > 1 and 1 - math.prod(1 - weight for weight in signs) >= 0.4:
            activity = replace(self.whole, start=self.dossier.raised_at - 3 * DAY)
            known = {row.to_account for row in activity.baseline(activity.debits)} | {None}
            paid = before(activity.recent(activity.transfers_out), activity.start + 6 * DAY)
            if rows := [row for row in paid if row.to_account not in known]:
                yield _pattern(Typology.ACCOUNT_TAKEOVER, "Payments to new payees from a doubtful session", rows)

    def _synthetic_identity(self) -> Iterator[Pattern]:
        doubts = len(DOUBTFUL_IDENTITY & self.concerns.keys()) + ("new_account" in self.concerns)
        ring = [member for member in strangers(self.dossier) if member.kinds - {"ip"}]
        if len(ring) >= 2 or (doubts >= 2 and (ring or "kyc_flags" in self.concerns)):
            spent = since(self.whole.debits, self.dossier.raised_at - 7 * DAY)
            if rows := [row for row in spent if self.whole.at_least(row, LARGE_DOLLARS)]:
                yield _pattern(Typology.SYNTHETIC_IDENTITY, "Sudden spending by a doubtful identity", rows)

    def _odd_card_payment(self) -> Iterator[Pattern]:
        alerted, whole = self.dossier.transaction, self.whole
        cards = [row for row in whole.rows if row.channel == "card" and row.from_account in whole.accounts]
        if alerted and (row := next((row for row in cards if row.id == alerted.id), None)):
            usual = [one.amount for one in before(cards, row.occurred_at) if one.currency == row.currency]
            odd = len(usual) >= 5 and row.amount >= median(usual) * Decimal(str(whole.settings.unusual_multiple))
            if odd and INTRUSION & self.concerns.keys():
                yield _pattern(Typology.CARD_FRAUD, "An outsize card payment from a doubtful session", [row])

    def _laundering(self, everything: Activity) -> Iterator[Pattern]:
        standing = _standing_orders(everything)
        transfers = FlowSearch(self, replace(everything, rows=[row for row in everything.rows if row not in standing]))
        for found in find_structuring(everything):
            if not is_cash_trade(everything, found):
                self.cash_currency = found.rows[0].currency
                cash = [*found.rows, *transfers.other_side_of(found.rows, deposits=found.deposits)]
                yield _pattern(Typology.STRUCTURING, "Cash in sums under the reporting threshold, and its route", cash)
        for country_list, rows in flows.find_listed_countries(everything, self.dossier.policy.country_lists).items():
            if country_list.weight >= 0.5 or not all(map(everything.is_routine, rows)):
                yield _pattern(Typology.HIGH_RISK_JURISDICTION, f"Dealings with the list “{country_list.name}”", rows)
        yield from transfers.find()

    def trails(self, activity: Activity) -> list[Movement]:
        """Where the largest transfers came from and went on to, as far as the ledger shows."""
        rows: list[Movement] = []
        for query, onward in ((ONWARD_TRAIL, True), (SOURCE_TRAIL, False)):
            if seeds := trail_seeds(activity, onward=onward):
                evidence = query.one(
                    self.dossier.position,
                    transactions=seeds,
                    accounts=self.dossier.accounts,
                    hub=activity.settings.hub_accounts,
                    as_of=activity.end,
                )
                self.evidence[query.name] = evidence
                rows += evidence.rows
        return rows

    @property
    def above_profile(self) -> bool:
        return bool(self._months_above_profile)


class FlowSearch:
    """The shapes of transfers: through, from many, to many, and round."""

    def __init__(self, search: PatternSearch, activity: Activity) -> None:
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
        if returned := circled or self._returns(passed):
            yield _pattern(Typology.ROUND_TRIP, "Sums that left and came back nearly whole", returned)
        if collected := self._collection():
            yield _pattern(Typology.COLLECTION, "Credits from many senders", collected)
        chains = find_chains(trails, activity.accounts, 2 * timedelta(hours=activity.settings.pass_through_hours))
        self.search.route = max(cycles or [chain for chain in chains if len(chain) > 2], key=len, default=[])
        chained = {own[row.id] for chain in chains if len(chain) > 2 for row in chain if row.id in own} - circled
        if layered := (chained and chained | passed) or self._split(episodes, passed) or self._dispersal():
            yield _pattern(Typology.LAYERING, "Money passed along a chain or spread among new payees", layered)
        senders = {row.from_account for row in passed if row.to_account in activity.accounts} - {None}
        if len(senders) > 1 and self.search.dossier.profile.kind == "person" and self.search.above_profile:
            yield _pattern(Typology.MULE, "Other people's money passed on by a private customer", passed)
        if passed:
            yield _pattern(Typology.RAPID_MOVEMENT, "Money that left soon after it arrived", passed)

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
        many = fan.counterparties >= 2 * self.activity.settings.fan_counterparties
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
        if len(parties) < activity.settings.fan_counterparties or (
            size is not None and size < 3 * flows.NOTABLE_DOLLARS
        ):
            return False
        return self.search.above_profile or flows.habit_periods(activity, fan.rows, rows_of) < 2

    def _with_their_parties(self, found: Iterable[Movement]) -> set[Movement]:
        """Drops the counterparties that a detector caught by chance, and adds the other rows of those it did not."""
        marked, dealings = set(found), defaultdict(list)
        for row in self.transfers:
            dealings[_party(self.activity, row)].append(row)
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


def _party(activity: Activity, row: Movement) -> Party:
    return row.to_account in activity.accounts, activity.counterparty(row), row.currency


def _standing_orders(activity: Activity) -> set[Movement]:
    """Like sums at like intervals of a fortnight or more: wages, rent, a subscription."""
    dealings = defaultdict(list)
    for row in (*activity.transfers_in, *activity.transfers_out):
        if row.channel not in ("wire", "cash"):
            dealings[_party(activity, row)].append(row)
    standing: set[Movement] = set()
    for rows in dealings.values():
        if len(rows) >= 3:
            gaps = [(later.occurred_at - earlier.occurred_at) / DAY for earlier, later in pairwise(rows)]
            if min(gaps) >= 11 and _alike(gaps) and _alike([float(row.amount) for row in rows]):
                standing.update(rows)
    return standing


def _alike(values: list[float]) -> bool:
    return max(values) <= 1.4 * min(values)


def _pattern(typology: Typology, what: str, found: Iterable[Movement]) -> Pattern:
    rows = sorted(found, key=lambda row: (when(row), row.id))
    summary = f"{what}: {plural(len(rows), 'transaction')} for {sums(rows)} in {duration(span(rows))}."
    return Pattern(typology=typology, summary=summary, transactions=tuple(row.id for row in rows))
