"""The panel's detectors, run over a whole review period.

The panel asks what is new in the last few weeks. A report must tell all of it, and what has gone on for months has
become the baseline that those detectors excuse. So the search reaches back as far as the account ran above its
profile, and tells ordinary life from the pattern by counterparty instead.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from decimal import Decimal
from functools import cached_property
from statistics import median
from typing import Any

from agents.detectors.activity import DAY, MONTH, Activity, before, since
from agents.evidence.activity import Movement
from agents.evidence.identity import IDENTIFIERS
from agents.evidence.network import ONWARD_TRAIL, SHARERS, SOURCE_TRAIL
from agents.panel.dossier import Dossier
from agents.panel.reader import Reader
from agents.signals.network.ring import Ring
from agents.specialists import identity
from cases.evidence.query import Evidence
from cases.lifecycle.findings import Specialist
from cases.typologies import Typology
from sar.drafting.detectors import flows
from sar.drafting.detectors.cards import PROBE_DOLLARS, find_card_testing
from sar.drafting.detectors.cash import find_structuring, is_cash_trade
from sar.drafting.detectors.trails import trail_seeds
from sar.drafting.transfers import FlowSearch, party_of, pattern_of, standing_orders
from sar.reports.content import Pattern

INTRUSION = {"emulator", "new_device", "proxy", "impossible_travel", "far_from_home", "contact_changed"}
DOUBTFUL_IDENTITY = {"kyc_status", "kyc_flags"}
LARGE_DOLLARS = 250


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
        cards, takeover, alerted = [*self._card_testing(activity)], [*self._takeover()], self.dossier.transaction
        # What a thief does with an account is not the customer's laundering.
        if takeover or (cards and alerted and alerted.channel == "card"):
            return cards + takeover
        # But a customer whose card was misused may still be laundering, and must not be filed as a victim.
        stolen = {row for pattern in cards for row in pattern.transactions}
        found = [one for one in self._from_the_beginning(activity) if stolen.isdisjoint(one.transactions)] or cards
        if not found and not self.dossier.profile.expected_monthly_volume and start > self.first:
            found = [*self._laundering(self.whole)]
        return found or [*self._synthetic_identity()] or [*self._odd_card_payment()]

    def _from_the_beginning(self, activity: Activity) -> list[Pattern]:
        """Where the parties in a pattern were there before the days searched, the search goes back to meet them."""
        found = [*self._laundering(activity)]
        ids = {row for pattern in found for row in pattern.transactions}
        parties = {party_of(activity, row) for row in activity.rows if row.id in ids and activity.counterparty(row)}
        earliest = next(
            (row.occurred_at for row in activity.rows if party_of(activity, row) in parties), activity.start
        )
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
        # A few ordinary purchases that were refused test nothing, unless they are what the alert is about.
        trials = [row for row in found.probes if not activity.at_least(row, PROBE_DOLLARS)]
        if not trials and abs(self.dossier.raised_at - found.probes[-1].occurred_at) > 7 * DAY:
            return
        # The detector gives the worst day. Bursts at the same merchants on other days are the same thief.
        merchants, whole = {row.to_account for row in found.probes}, self.whole
        cards = [row for row in whole.rows if row.channel == "card" and row.from_account in whole.accounts]
        days = Counter(row.occurred_at.date() for row in cards if row.to_account in merchants)
        bursts = [row for row in cards if days[row.occurred_at.date()] >= 3]
        # What is neither a trial nor a large purchase is the cardholder's own shopping.
        odd = [row for row in bursts if whole.at_least(row, LARGE_DOLLARS) or not whole.at_least(row, PROBE_DOLLARS)]
        rows = {*found.probes, *found.cash_outs, *odd}
        yield pattern_of(Typology.CARD_FRAUD, "Small trial payments by card", rows)

    def _takeover(self) -> Iterator[Pattern]:
        signs = [weight for code, weight in self.concerns.items() if code in INTRUSION]
        if len(signs) > 1 and 1 - math.prod(1 - weight for weight in signs) >= 0.4:
            activity = replace(self.whole, start=self.dossier.raised_at - 3 * DAY)
            known = {row.to_account for row in activity.baseline(activity.debits)} | {None}
            paid = before(activity.recent(activity.transfers_out), activity.start + 6 * DAY)
            if rows := [row for row in paid if row.to_account not in known]:
                yield pattern_of(Typology.ACCOUNT_TAKEOVER, "Payments to new payees from a doubtful session", rows)

    def _synthetic_identity(self) -> Iterator[Pattern]:
        doubts = len(DOUBTFUL_IDENTITY & self.concerns.keys()) + ("new_account" in self.concerns)
        ring = [member for member in self.dossier.signal(Ring).strangers(self.dossier) if member.kinds - {"ip"}]
        if len(ring) >= 2 or (doubts >= 2 and (ring or "kyc_flags" in self.concerns)):
            spent = since(self.whole.debits, self.dossier.raised_at - 7 * DAY)
            if rows := [row for row in spent if self.whole.at_least(row, LARGE_DOLLARS)]:
                yield pattern_of(Typology.SYNTHETIC_IDENTITY, "Sudden spending by a doubtful identity", rows)

    def _odd_card_payment(self) -> Iterator[Pattern]:
        alerted, whole = self.dossier.transaction, self.whole
        cards = [row for row in whole.rows if row.channel == "card" and row.from_account in whole.accounts]
        if alerted and (row := next((row for row in cards if row.id == alerted.id), None)):
            usual = [one.amount for one in before(cards, row.occurred_at) if one.currency == row.currency]
            odd = len(usual) >= 5 and row.amount >= median(usual) * Decimal(str(3))
            if odd and INTRUSION & self.concerns.keys():
                yield pattern_of(Typology.CARD_FRAUD, "An outsize card payment from a doubtful session", [row])

    def _laundering(self, everything: Activity) -> Iterator[Pattern]:
        standing = standing_orders(everything)
        transfers = FlowSearch(self, replace(everything, rows=[row for row in everything.rows if row not in standing]))
        for found in find_structuring(everything):
            if not is_cash_trade(everything, found):
                self.cash_currency = found.rows[0].currency
                cash = [*found.rows, *transfers.other_side_of(found.rows, deposits=found.deposits)]
                yield pattern_of(
                    Typology.STRUCTURING, "Cash in sums under the reporting threshold, and its route", cash
                )
        for country_list, rows in flows.find_listed_countries(everything, self.dossier.policy.country_lists).items():
            if country_list.weight >= 0.5 or not all(map(everything.is_routine, rows)):
                yield pattern_of(Typology.HIGH_RISK_JURISDICTION, f"Dealings with the list “{country_list.name}”", rows)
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
