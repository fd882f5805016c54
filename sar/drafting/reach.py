"""From the rows that signals named to the whole of a scheme on one customer's accounts.

A signal names enough rows to make its point. A report needs all the dealings with the same parties, and where the money
came from and went, and none of the customer's ordinary life.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from decimal import Decimal
from functools import cached_property
from itertools import pairwise
from statistics import median

from django.utils import timezone

from agents.detectors.activity import DAY, MONTH, Activity, before, between, crosses_border, in_order, span, total
from agents.detectors.names import holds
from agents.detectors.parties import BILLING_CYCLE
from agents.evidence.activity import Payment
from agents.policy.policy import Policy
from sar.drafting.subjects import is_firm

# The direction, and the other account; or the channel where there is no relationship, as with cash and cards.
Dealing = tuple[bool, str | None]
# Of two sums, the smaller is the same money if it is this much of the larger.
SAME_MONEY = Decimal("0.8")
# Money that is handed on is split into no more parts than this.
MOST_PARTS = 8
MOST_INSTALMENTS = 4


class Reach:
    def __init__(self, accounts: Collection[str], rows: Sequence[Payment], policy: Policy, *, business: bool) -> None:
        self.accounts, self.rows, self.policy, self.business = frozenset(accounts), rows, policy, business
        now = timezone.now()
        self.activity = Activity(self.accounts, rows, now, now, policy.detection, policy.explanations)
        self.by_id = {row.id: row for row in rows}
        self.window = timedelta(hours=policy.detection.pass_through_hours)
        self.dealings: dict[Dealing, list[Payment]] = {}
        for row in rows:
            if not row.reverses:
                self.dealings.setdefault(self._dealing(row), []).append(row)
        # Wages, rent, bills and a firm's regular customers.
        self.standing = {row for theirs in self.dealings.values() for row in self._standing(theirs)}
        self._largest_standing = max((row.amount for row in self.standing), default=0)
        self._standing_parties = len({self.counterparty(row) for row in self.standing})

    def _standing(self, theirs: Sequence[Payment]) -> list[Payment]:
        """Dealings that run for months: from the start of the review, or at one size. A wire is never routine."""
        if not self.counterparty(theirs[0]) or span(theirs) < 2 * BILLING_CYCLE:
            return []
        first, amounts = theirs[0], [row.amount for row in theirs]
        is_level = len(theirs) > 2 and SAME_MONEY * max(amounts) <= min(amounts)
        is_private = not self.business and self.is_outgoing(first) and not is_firm(first.party_name, self.policy)
        # What one person regularly pays another shows within the first month.
        is_late = self._is_new(first) if is_private else first.occurred_at > self.rows[0].occurred_at + BILLING_CYCLE
        if is_late and not is_level:
            return []
        early = between(theirs, theirs[0].occurred_at, theirs[0].occurred_at + BILLING_CYCLE)
        limit = max(row.amount for row in early) * Decimal(str(self.policy.explanations.routine_multiple))
        return [row for row in theirs if row.amount <= limit and row.channel != "wire"]

    def put_at_issue(self, rows: Collection[Payment]) -> None:
        """Where the transactions at issue are themselves standing ones, the scheme is as old as the review."""
        if rows and 2 * len(self.standing.intersection(rows)) > len(rows):
            self.standing = set()

    def is_outgoing(self, row: Payment) -> bool:
        return row.from_account in self.accounts

    def is_internal(self, row: Payment) -> bool:
        return row.from_account in self.accounts and row.to_account in self.accounts

    def is_loss(self, row: Payment) -> bool:
        return self.is_outgoing(row) and not self.is_internal(row)

    def counterparty(self, row: Payment) -> str | None:
        """None for cash and for the customer's own accounts. A merchant knows nothing of whose card it takes."""
        if row.channel == "card" or self.is_internal(row):
            return None
        return row.to_account if self.is_outgoing(row) else row.from_account

    def own(self, ids: Iterable[str]) -> set[Payment]:
        return {self.by_id[one] for one in ids if one in self.by_id}

    def with_their_parties(self, named: Collection[Payment], sure: Collection[Payment] = ()) -> set[Payment]:
        """Adds the other dealings of each party who is in the scheme, and drops the parties caught by chance.

        The party to a named row that is also `sure` is in it.
        """
        found = {row for row in named if self.counterparty(row) is None or row.reverses}
        for dealing in {self._dealing(row) for row in named if row not in found}:
            theirs = self.dealings[dealing]
            caught = [row for row in theirs if row in named]
            mostly = 2 * sum(row.amount for row in caught) >= sum(row.amount for row in theirs)
            if mostly or any(row in sure for row in caught) or (self.is_notable(caught) and self._is_new(theirs[0])):
                found.update(theirs)
        return found - self.standing.difference(sure)

    def is_notable(self, rows: Iterable[Payment]) -> bool:
        return sum(map(self.activity.dollars, rows)) >= self.policy.detection.notable_transfer

    def _is_new(self, first: Payment) -> bool:
        """Rent, wages and bills are there from the start of the review."""
        return first.occurred_at - self.rows[0].occurred_at > timedelta(self.policy.detection.review_days)

    def with_returns(self, rows: Collection[Payment]) -> set[Payment]:
        ids = {row.id for row in rows}
        undone = self.own(row.reverses for row in rows if row.reverses)
        return {*rows, *undone, *(row for row in self.rows if row.reverses in ids)}

    def proceeds(self, rows: Collection[Payment], *, small: bool = False) -> set[Payment]:
        """The debits out of the ordinary that soon followed these credits."""
        credits = [row for row in rows if not self.is_outgoing(row)]
        if self.trades_at(credits):
            return self.handed_on(credits)
        times = sorted(row.occurred_at for row in rows if not self.is_outgoing(row) and row.status != "declined")
        # Money that comes in small sums leaves in small sums.
        small = small or 2 * sum(self.is_notable([row]) for row in credits) < len(credits)
        debits = [row for row in self.rows if self.is_outgoing(row) and not self.is_internal(row)]
        soon = [row for row in debits if self._near(times, row.occurred_at - self.window)]
        return self._unusual(soon, rows, small=small) | self.handed_on(credits)

    def funding(self, rows: Collection[Payment]) -> set[Payment]:
        """The credits out of the ordinary that shortly went before these debits."""
        debits = [row for row in rows if self.is_outgoing(row) and not self.is_internal(row) and not row.reverses]
        if self.trades_at(debits):
            return self.handed_on(debits)
        times, paying = sorted(row.occurred_at for row in debits), {row.from_account for row in debits}
        credits = [row for row in self.rows if row.to_account in paying]
        return self._unusual([row for row in credits if self._near(times, row.occurred_at)], rows) | self.handed_on(
            debits
        )

    def handed_on(self, rows: Collection[Payment]) -> set[Payment]:
        """The other side of the same money, by its amount: what these credits became, or what these debits were.

        It asks for no baseline, so it holds on a busy account, and where the same was done month after month.
        """
        found: set[Payment] = set()
        # Among a firm's everyday sums, some always match.
        least = self._largest_standing if self.trades_at(rows) else 0
        # A credit that is already in the scheme counts whoever sent it, as a tax refund in another's name does.
        sources = [row for row in rows if (self._is_transfer if self.is_outgoing(row) else self._moved)(row)]
        for burst in self._bursts(sources):
            outgoing, amount = self.is_outgoing(burst[0]), total(burst)
            first, last = burst[0].occurred_at, burst[-1].occurred_at
            # The amounts must agree, so the time may be longer.
            since, until = (first - 2 * self.window, last) if outgoing else (first, last + 2 * self.window)
            near = between(self.rows, since, until)
            others = [row for row in near if self.is_outgoing(row) != outgoing and row.currency == burst[0].currency]
            parts: list[Payment] = []
            for row in sorted(filter(self._is_transfer, others), key=lambda row: -row.amount):
                is_part = row.amount * MOST_PARTS >= amount and row.amount > least and row not in self.standing
                if is_part and total(parts) < SAME_MONEY * amount and SAME_MONEY * total([*parts, row]) <= amount:
                    parts.append(row)
            if total(parts) >= SAME_MONEY * amount and self.is_notable(burst):
                found.update(parts)
        return self.with_their_parties(found)

    def _moved(self, row: Payment) -> bool:
        return row.status != "declined" and row.channel != "card" and not row.reverses and not self.is_internal(row)

    def _is_transfer(self, row: Payment) -> bool:
        return self._moved(row) and bool(row.party_customer or not self.is_a_life_event(row))

    def is_private(self, row: Payment) -> bool:
        """Whether the other side is a private person, by their name."""
        return bool(row.party_name) and not is_firm(row.party_name, self.policy) and not self.is_a_life_event(row)

    def is_a_life_event(self, row: Payment) -> bool:
        """A car dealer, a college or a roofer, by its name. The name vouches for no sums abroad, nor for many."""
        if crosses_border(row) or not holds(row.party_name, self.policy.explanations.life_event_words):
            return False
        if self.business and not self.is_outgoing(row):
            # A clinic or a builder that pays a firm is a payer like any other.
            return False
        return self._dealing(row) not in self._often_paid

    @cached_property
    def _often_paid(self) -> set[Dealing]:
        """Fees and instalments are level, and a job takes a deposit and a payment or two."""
        large = {one: {row.amount for row in rows if self.is_notable([row])} for one, rows in self.dealings.items()}
        many = {one: sums for one, sums in large.items() if len(sums) > MOST_INSTALMENTS}
        return {one for one, sums in many.items() if min(sums) < SAME_MONEY * max(sums)}

    def _bursts(self, rows: Iterable[Payment]) -> list[list[Payment]]:
        """Runs of rows in one currency, each of which lies within the pass-through time."""
        bursts: list[list[Payment]] = []
        for row in sorted(rows, key=lambda row: (row.currency, row.occurred_at, row.id)):
            first = bursts[-1][0] if bursts else None
            if first and first.currency == row.currency and row.occurred_at - first.occurred_at <= self.window:
                bursts[-1].append(row)
            else:
                bursts.append([row])
        return bursts

    def spending_during(self, rows: Collection[Payment]) -> set[Payment]:
        """The cash and card payments out of the ordinary while these went on, and a private person's wires."""
        if not rows or self.trades_at(rows):
            return set()
        spent = [row for row in self.during(rows) if self.is_outgoing(row) and row.channel in ("cash", "card")]
        # A scam begins with a small sum, some weeks before the large ones and often to another payee.
        wired = [row for row in self.during(rows, BILLING_CYCLE) if self.is_loss(row) and row.channel == "wire"]
        lasted = span(in_order(rows)) > self.window
        return self._unusual(spent, rows) | self._unusual(wired if lasted else [], rows, small=True)

    def card_run(self, rows: Collection[Payment]) -> set[Payment]:
        """The card payments among these, and those that follow on from them and are new or large for their merchant."""
        found = {row for row in rows if row.channel == "card"}
        near = [row for row in self.during(found) if row.channel == "card" and self.is_outgoing(row)]
        usual: dict[str | None, Decimal] = defaultdict(Decimal)
        for row in before(self.rows, near[0].occurred_at) if near else ():
            usual[row.to_account] = max(row.amount, usual[row.to_account])
        strange = [row for row in near if row in found or row.amount > 2 * usual[row.to_account]]
        for ordered in (strange, strange[::-1]):
            for one, following in pairwise(ordered):
                if one in found and abs(following.occurred_at - one.occurred_at) <= DAY:
                    found.add(following)
        return found

    def beyond_the_trade(self, rows: set[Payment], scheme: set[Payment]) -> set[Payment]:
        """On a firm's accounts, leaves out the invoices that are small beside the scheme's sums."""
        if not self.business or not self.trades_at(rows):
            return rows
        sums: dict[Dealing, Decimal] = defaultdict(Decimal)
        for row in rows | scheme:
            sums[self._dealing(row)] += row.amount
        least = max(sums.values()) / MOST_PARTS
        invoices = {row for row in rows if self.counterparty(row) and row.channel != "crypto"}
        largest = max(row.amount for row in rows | scheme)

        def is_everyday(dealing: Dealing) -> bool:
            theirs = self.dealings.get(dealing, [])
            is_regular = bool(theirs) and span(theirs) > BILLING_CYCLE
            return sums[dealing] < least or (is_regular and 4 * max(row.amount for row in theirs) < largest)

        everyday = set(filter(is_everyday, sums))
        return rows - {row for row in invoices if self._dealing(row) in everyday}

    def everyday_trade(self, rows: Collection[Payment]) -> set[Payment]:
        """Of a firm's rows, those with firms at home that it deals with for months, and never in outsize sums."""
        if not self.business or not self.trades_at(rows) or not self._largest_standing:
            return set()

        def is_everyday(theirs: Sequence[Payment]) -> bool:
            is_regular = len(theirs) > 2 and span(theirs) > 2 * MONTH and is_firm(theirs[0].party_name, self.policy)
            return is_regular and not any(self.is_outsize(row) or crosses_border(row) for row in theirs)

        dealings = {self._dealing(row) for row in rows if self.counterparty(row) and row.channel != "crypto"}
        everyday = {one for one in dealings if is_everyday(self.dealings.get(one, []))}
        return {row for row in rows if self._dealing(row) in everyday}

    def strangers_paid_alike(self, rows: Collection[Payment]) -> set[Payment]:
        """While these went on, like payments to private persons who were never paid at any other time."""
        paid, near = [row for row in rows if self.is_loss(row) and self.counterparty(row)], set(self.during(rows))
        channels, least = {row.channel for row in paid}, min((row.amount for row in paid), default=0) / 2

        def is_passing(theirs: Sequence[Payment]) -> bool:
            return near.issuperset(theirs) and span(theirs) < BILLING_CYCLE

        return {
            row
            for row in near
            if self.is_loss(row) and self.counterparty(row) and row.channel in channels and row.amount >= least
            if self.is_notable([row]) and not is_firm(row.party_name, self.policy)
            if not row.reverses and is_passing(self.dealings[self._dealing(row)])
        }

    def first_requests(self, rows: Collection[Payment]) -> set[Payment]:
        """A long scam starts with gifts that keep growing, often to another of the swindler's accounts."""
        if not rows:
            return set()
        began, found = min(row.occurred_at for row in rows), set[Payment]()
        for theirs in self.dealings.values():
            is_growing = len(theirs) > 2 and all(one.amount < later.amount for one, later in pairwise(theirs))
            leads_up = between(theirs[-1:], began - MONTH, began + MONTH) and 2 * theirs[0].amount <= theirs[-1].amount
            if is_growing and leads_up and self.is_loss(theirs[0]) and self.is_private(theirs[0]):
                found.update(theirs)
        return found

    def new_dependants(self, moment: datetime) -> set[Payment]:
        """The payments to each new payee who was still paid at this time: a person, or a firm paid too often."""
        month, found = timedelta(self.policy.detection.review_days), set[Payment]()
        for dealing, theirs in self.dealings.items():
            large = [row for row in theirs if self.is_notable([row]) and row not in self.standing]
            if self.is_loss(theirs[0]) and len(large) > 2 and self.counterparty(large[0]) and self._is_new(large[0]):
                is_private = not is_firm(large[0].party_name, self.policy) and not self.is_a_life_event(large[0])
                if (is_private or dealing in self._often_paid) and between(large, moment - month, moment):
                    found.update(large)
        return found

    def lone_bills(self, rows: Collection[Payment]) -> set[Payment]:
        """A payee's only payment, by check or ACH at home, with none of the other rows within a month of it."""
        ordered = in_order(rows)
        return {
            row
            for row in rows
            if row.channel in ("check", "ach") and not crosses_border(row)
            if len(self.dealings.get(self._dealing(row), [])) == 1
            if len(between(ordered, row.occurred_at - MONTH, row.occurred_at + MONTH)) == 1 < len(rows)
        }

    def like_cash(self, cash: Payment) -> set[Payment]:
        """Cash has no other party, so the same dealing is the cash that went the same way in sums of its order."""
        theirs = self.dealings.get(self._dealing(cash), [])
        return {row for row in theirs if cash.amount <= 3 * row.amount and self.is_notable([row])}

    def like_deposits(self, rows: Collection[Payment]) -> set[Payment]:
        """Where a person's scheme runs on cash deposits, the others of their size, from before a signal noticed."""
        amounts = [row.amount for row in self.activity.cash_in if row in rows]
        if self.business or len(amounts) < 3:
            return set()
        return {row for row in self.activity.cash_in if min(amounts) <= 2 * row.amount <= 4 * max(amounts)}

    def like_purchases(self, rows: Collection[Payment]) -> set[Payment]:
        """The rest of a run of large card payments, without the day's groceries."""
        amounts = [row.amount for row in rows if row.channel == "card" and self.is_outgoing(row)]
        return {row for row in self.card_run(rows) if 4 * row.amount >= median(amounts)} if amounts else set()

    def petty(self, rows: Collection[Payment]) -> set[Payment]:
        """A shared dinner between two of a scheme's people, or the pocket money and the roofer of the same week."""
        typical = median(row.amount for row in rows) if rows else 0
        bills = {row for row in rows if self.is_loss(row) and not row.party_customer and self.is_a_life_event(row)}
        are_incidental = 20 * total(bills) < total(row for row in rows if self.is_loss(row))
        small = {row for row in rows if 10 * row.amount < typical and not self.is_notable([row])}
        return small | bills if are_incidental else small

    def is_outsize(self, row: Payment) -> bool:
        return 0 < 2 * self._largest_standing < row.amount

    def during(self, rows: Collection[Payment], margin: timedelta | None = None) -> Sequence[Payment]:
        """Everything from shortly before the first of these to shortly after the last."""
        times, margin = [row.occurred_at for row in rows], margin or self.window
        return between(self.rows, min(times) - margin, max(times) + margin) if times else []

    def debits_around(self, moments: Iterable[datetime]) -> set[Payment]:
        """The debits out of the ordinary that were made shortly before or after."""
        times = sorted(moments)
        debits = [row for row in self.rows if self.is_outgoing(row) and not self.is_internal(row)]
        starts = ((row, (row.occurred_at - self.window, row.occurred_at)) for row in debits)
        near = [row for row, both in starts if any(self._near(times, start) for start in both)]
        return set() if not near or self.is_a_trade(times[0]) else self._unusual(near, near)

    def beyond_ordinary(self, rows: set[Payment], scheme: set[Payment]) -> set[Payment]:
        """For a signal that sums up a stretch of days, and so names the bills too. Card trials are small by nature."""
        cards = {row for row in rows if row.channel == "card"}
        return cards | self._unusual([row for row in self.rows if row in rows and row not in cards], scheme or rows)

    def is_a_trade(self, moment: datetime) -> bool:
        """Whether the customer dealt with many parties well before this time. Any shape is then to be expected."""
        detection = self.policy.detection
        earlier = (row for row in self.rows if row.occurred_at < moment - timedelta(detection.review_days))
        has_regulars = self.business and self._standing_parties > self.policy.explanations.established_payers
        return has_regulars or len({self.counterparty(row) for row in earlier}) > detection.hub_accounts

    def trades_at(self, rows: Collection[Payment]) -> bool:
        return bool(rows) and self.is_a_trade(min(row.occurred_at for row in rows))

    def _near(self, times: Sequence[datetime], start: datetime) -> bool:
        """Whether one of the times lies in the window from `start`."""
        place = bisect_left(times, start)
        return place < len(times) and times[place] <= start + self.window

    def _unusual(self, rows: Sequence[Payment], scheme: Collection[Payment], *, small: bool = False) -> set[Payment]:
        """Those that are not routine beside the time before the scheme and, unless `small`, come to a notable sum."""
        if not rows:
            return set()
        began, detection = min(row.occurred_at for row in (*scheme, *rows)), self.policy.detection
        activity = replace(self.activity, start=began)
        unusual = activity.unusual((row for row in rows if not row.reverses), dollars=detection.small_transfer)
        unusual = [row for row in unusual if not self.is_a_life_event(row)]
        # Everyone shops at new places, so a card payment must also be outsize, or buy something like cash.
        earlier = [activity.dollars(row) for row in activity.baseline(activity.debits) if row.channel == "card"]
        usual = max(earlier, default=0) * self.policy.explanations.routine_multiple

        def is_shopping(row: Payment) -> bool:
            return row.channel == "card" and row.mcc not in detection.cash_like and activity.dollars(row) <= usual

        found = self.with_their_parties({row for row in unusual if not is_shopping(row)})
        if self.is_a_trade(began):
            # Something new is always being paid or received there, so only sums like the scheme's count.
            least = min(row.amount for row in scheme) / 2
            found = self.with_their_parties({row for row in found if row.amount >= least})
        dealings = defaultdict(list)
        for row in found:
            dealings[self._dealing(row)].append(row)
        return {row for theirs in dealings.values() if small or self.is_notable(theirs) for row in theirs}

    def _dealing(self, row: Payment) -> Dealing:
        return self.is_outgoing(row), self.counterparty(row) or ("own" if self.is_internal(row) else row.channel)
