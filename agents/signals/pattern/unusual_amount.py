from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from agents.catalogue.parameters import count, curve, days, dollars, multiple, share
from agents.catalogue.signal import Likeness, Signal
from agents.detectors.activity import before, since
from agents.detectors.parties import PARTY_EVIDENCE, PARTY_EXPLANATIONS, is_established, left_after_excuse, name_on
from agents.evidence.activity import Payment
from agents.evidence.identity import IDENTIFIERS
from agents.panel.dossier import Dossier
from agents.panel.reader import Reader
from agents.specialists.scorecard import Scorecard, amount_of
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import day, money, plural

MAD_TO_DEVIATION = 1.4826


class Judged(NamedTuple):
    """The payment that the alert is about, and the customer's earlier ones in the same direction."""

    row: Payment
    outgoing: bool
    earlier: Sequence[Payment]
    same_party: list[Payment]
    like_it: list[Payment]  # to the same party and about as large, if there are enough to call it recurring
    peers: list[Payment]  # to compare its amount with, if there are enough


class UnusualAmount(Signal):
    """The payment is far above the largest that the account usually makes or receives."""

    code = "unusual_amount"
    title = "Unusual amount"
    specialist = Specialist.PATTERN
    fact = "size"
    next_step = "Ask the customer, on a number held before this alert, whether they made the payment and why."
    needs = (*PARTY_EVIDENCE, Reader.read_identifiers)
    explanations = PARTY_EXPLANATIONS | {
        "recurring": "A recurring payment",
        "usual_amount": "A usual amount",
        "customer_present": "The customer's own device",
    }
    likeness = Likeness.SIZE

    weight = curve(
        "The weight, by the multiple of the usual high.", (1.2, 0.12), (3, 0.3), (10, 0.42), (100, 0.55), (1000, 0.8)
    )
    by_size = curve("What is left of the weight, by the sum in dollars' worth.", (100, 0.5), (800, 1))
    median_multiple = multiple(3, "An amount is unusual from this multiple of the account's median.")
    least_multiple = multiple(1.2, "Under this multiple of the usual high, no amount is unusual.")
    high_multiple = multiple(2, "From this multiple of the usual high, any amount is unusual.")
    least_history = count(5, "Earlier payments that make a comparison.")
    least_credits = count(2, "Earlier credits that make a comparison for money received.")
    outlier_history = count(20, "With this many earlier payments, the second largest is the usual high.")
    episode = days(7, "The last days may be part of the same fraud, and so are no part of the history.")
    recurring_payments = count(2, "Earlier payments with the same party that make this one recurring.")
    recurring_share = share(0.66, "Each of those must be this share of the amount.")
    known_party = share(0.6, "What is left where the customer has dealt with the party before.")
    incoming = share(0.55, "What is left for money that arrives, and harms nobody yet.")
    credit_share = share(0.25, "Where the alert names no payment, how a credit ranks against a debit of its size.")
    purchase_size = dollars(500, "The customer's own device explains a transfer only under this: scams use it too.")

    def find(self, dossier: Dossier) -> Judged | None:
        activity = dossier.activity
        row = dossier.transaction or self._stand_in(dossier)
        if row is None or activity.counterparty(row) in activity.accounts:
            return None
        outgoing, party = activity.is_outgoing(row), activity.party(row)
        earlier = before(activity.debits if outgoing else activity.credits, row.occurred_at - self.episode)
        if account := activity.counterparty(row):
            same_party = [one for one in earlier if (one.to_account if outgoing else one.from_account) == account]
        else:
            same_party = [one for one in earlier if activity.party(one) == party]
        least = float(row.amount) * self.recurring_share
        like_it = [one for one in same_party if one.currency == row.currency and one.amount >= least]
        peers = [one for one in earlier if one.currency == row.currency]
        if len(same_channel := [one for one in peers if one.channel == row.channel]) >= self.least_history:
            peers = same_channel
        enough = len(peers) >= (self.least_history if outgoing else self.least_credits)
        recurs = len(like_it) >= self.recurring_payments
        return Judged(row, outgoing, earlier, same_party, like_it if recurs else [], peers if enough else [])

    def _stand_in(self, dossier: Dossier) -> Payment | None:
        """For an alert that names no transaction: the largest unusual one of the last days, payments out first."""
        activity = dossier.activity
        rows = [
            row for side in (activity.debits, activity.credits) for row in since(side, dossier.focus - self.episode)
        ]

        def rank(row: Payment) -> float:
            size = activity.size(row.amount, row.currency) or float(row.amount)
            return size if activity.is_outgoing(row) else size * self.credit_share

        return max(activity.unusual(rows) or rows, key=rank, default=None)

    def left_after_explanations(self, card: Scorecard, row: Payment) -> float:
        """What is left of any concern about this payment, once the device and the other party are known."""
        dossier, alert, size = card.dossier, card.dossier.alert, card.activity.dollars(row)
        if not card.activity.is_outgoing(row):
            return left_after_excuse(card, [row])
        present = dossier.is_settled("device", alert.device) and not (alert.emulator or alert.impossible_travel)
        if alert.device and not present:
            return 1
        left = 1 if row.channel == "card" else left_after_excuse(card, [row])
        is_purchase = row.channel in ("card", "check") or size < self.purchase_size or is_established(dossier, row)
        if present and is_purchase and row.channel != "crypto" and row.mcc not in card.activity.settings.cash_like:
            card.clear(
                "customer_present", "The payment came from a device that the customer has long used.", [IDENTIFIERS]
            )
            settings = dossier.policy.explanations
            left = min(left, settings.faded(settings.own_device, size))
        return left

    def judge(self, card: Scorecard) -> None:
        dossier = card.dossier
        if (judged := dossier.once(self.find)) is None:
            if row := dossier.transaction:
                card.clear(
                    "own_accounts", f"{amount_of(row)} moved between the customer's own accounts.", card.history, [row]
                )
            return
        row = judged.row
        if judged.peers:
            self._compare(card, judged)
        if judged.like_it and card.activity.party(row):
            text = (
                f"{amount_of(row)} {'to' if judged.outgoing else 'from'} {name_on(dossier, row)} is like "
                f"{plural(len(judged.like_it), 'earlier payment')} since {day(judged.like_it[0].occurred_at)}."
            )
            card.clear("recurring", text, card.history, judged.like_it)

    def _compare(self, card: Scorecard, judged: Judged) -> None:
        row, amounts = judged.row, sorted([float(one.amount) for one in judged.peers])
        amount, middle = float(row.amount), median(amounts) or amounts[-1] or 1.0
        deviation = max(MAD_TO_DEVIATION * median([abs(one - middle) for one in amounts]), middle / 10)
        # The second largest, so that one earlier outlier does not make anything normal.
        high = max(amounts[-2 if len(amounts) >= max(self.outlier_history, 2) else -1], middle)
        card.measure(amount_ratio=amount / middle, amount_z=(amount - middle) / deviation, amount_to_high=amount / high)
        if judged.like_it:
            return
        typical = f"the account's median of {money(middle, row.currency)} over {plural(len(amounts), 'transaction')}"
        modest = amount < middle * self.median_multiple and amount < high * self.high_multiple
        if modest or amount < high * self.least_multiple:
            text = (
                f"{amount_of(row)} is in keeping with {typical}, which range up to {money(amounts[-1], row.currency)}."
            )
            card.clear("usual_amount", text, card.history, [row])
            return
        weight = self.weight(amount / high) * self.by_size(card.activity.dollars(row))
        if judged.same_party and card.activity.party(row):
            weight *= self.known_party
        if not judged.outgoing:
            weight *= self.incoming
        weight *= self.left_after_explanations(card, row)
        card.concern(
            self.code, weight, f"{amount_of(row)} is {amount / middle:,.1f} times {typical}.", card.history, [row]
        )
