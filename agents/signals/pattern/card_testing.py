from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from agents.catalogue.parameters import alert_weight, count, curve, days, dollars, multiple, share
from agents.catalogue.signal import Likeness, MonitoredSignal, NewRow
from agents.detectors.activity import before, between, busiest, since, span
from agents.evidence.activity import Payment
from agents.panel.dossier import Dossier
from agents.specialists.scorecard import Scorecard, amount_of
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import duration, plural


@dataclass(frozen=True)
class Burst:
    probes: Sequence[Payment]  # small or declined, at merchants that the account did not use before
    cash_outs: Sequence[Payment]  # larger attempts at such merchants afterwards

    @property
    def declined(self) -> list[Payment]:
        return [row for row in self.probes if row.status == "declined"]

    @property
    def merchants(self) -> int:
        return len({row.to_account for row in self.probes})

    @property
    def is_retry(self) -> bool:
        """One merchant trying one sum again is a bill that bounced, or a customer who mistyped."""
        return self.merchants == 1 and len({row.amount for row in self.probes}) == 1


class CardTesting(MonitoredSignal):
    """Small or declined card attempts at unfamiliar merchants, made to learn whether a stolen card works."""

    code = "card_testing"
    title = "Card testing"
    specialist = Specialist.PATTERN
    fact = "burst"
    next_step = "Ask the cardholder whether they know these merchants, and whether they still have the card."
    explanations = {"retries": "A bill that was tried again"}
    likeness = Likeness.BURST

    alert_weight = alert_weight(0.4)
    probe = dollars(6, "An attempt under this sum is a probe.")
    attempts = count(3, "Probes that make a burst. Two do, if a larger attempt follows.")
    window = days(1, "The probes fall within this time.")
    patient_window = days(4, "Or within this, where that time holds too few.")
    look_back = days(7, "Where the alert names a payment, an older burst says little about it.")
    familiar_after = days(7, "A merchant that was first paid this long before is familiar.")
    refused_sums = count(2, "A merchant that was refused this many different tiny sums is never familiar.")
    refused_in_all = count(5, "That holds once there have been this many such refusals in all.")
    cash_out = dollars(100, "A later attempt from this sum is the real purchase.")
    cash_out_window = days(3, "It follows the last probe within this time.")
    most_retries = count(6, "One merchant trying one sum up to this many times is a bill that bounced.")
    weight = curve("The weight, by the number of probes.", (2, 0.2), (3, 0.35), (6, 0.62), (12, 0.8))
    quick = days(0.25, "Probes that all went through weigh fully only if they came within this time.")
    all_paid = share(0.5, "What is left otherwise: fares, parking and games are small and frequent too.")
    few_declines = count(4, "Up to this many declines at one merchant, with no larger attempt after, may be mistakes.")
    one_merchant = share(0.6, "What is left then.")
    usual_multiple = multiple(2, "Small payments are usual where the history holds this multiple of the burst's.")
    usual = share(0.4, "What is left then, unless two or more were declined.")

    def wakes(self, new: NewRow) -> bool:
        return new.outgoing and new.row.channel == "card" and (new.dollars < self.probe or new.row.status == "declined")

    def find(self, dossier: Dossier) -> Burst | None:
        activity = dossier.as_read
        rows = since(activity.rows, dossier.focus - self.look_back if dossier.transaction else activity.start)
        cards = [row for row in rows if row.channel == "card" and row.from_account in activity.accounts]
        small = [row for row in cards if row.status == "declined" or not activity.at_least(row, self.probe)]
        if len(small) < 2:
            return None
        first_paid = {row.to_account: row.occurred_at for row in reversed(activity.debits)}
        refused = {
            (row.to_account, row.amount)
            for row in small
            if row.status == "declined" and not activity.at_least(row, self.probe)
        }
        tried = Counter(merchant for merchant, _ in refused if len(refused) >= self.refused_in_all)

        def is_unfamiliar(row: Payment) -> bool:
            known_for = row.occurred_at - first_paid.get(row.to_account, row.occurred_at)
            return known_for < self.familiar_after or tried[row.to_account] >= self.refused_sums

        strange = [row for row in small if is_unfamiliar(row)]
        probes = busiest(strange, self.window)
        if len(probes) < self.attempts:
            probes = max(probes, busiest(strange, self.patient_window), key=len)
        if len(probes) < 2:
            return None
        later = between(cards, probes[0].occurred_at, probes[-1].occurred_at + self.cash_out_window)
        cash_outs = [row for row in later if is_unfamiliar(row) and activity.at_least(row, self.cash_out)]
        found = Burst(probes, [] if {*probes} <= {*cash_outs} else cash_outs)
        return found if len(probes) >= self.attempts or (found.cash_outs and not found.is_retry) else None

    def judge(self, card: Scorecard) -> None:
        if (found := card.dossier.once(self.find)) is None:
            return
        activity, probes, declined = card.activity, found.probes, found.declined
        card.measure(probes=len(probes), probes_declined=len(declined))
        if found.is_retry and not found.cash_outs and len(probes) <= self.most_retries:
            card.clear(
                "retries",
                f"{len(probes)} attempts were one merchant trying the same {amount_of(probes[0])} again.",
                card.history,
                probes,
            )
            return
        weight = self.weight(len(probes))
        if not declined and not found.cash_outs and (found.merchants == 1 or span(probes) > self.quick):
            weight *= self.all_paid
        elif found.merchants == 1 and len(declined) <= self.few_declines and not found.cash_outs:
            weight *= self.one_merchant
        earlier = before(activity.debits, probes[0].occurred_at - self.familiar_after)
        small_before = sum(not activity.at_least(row, self.probe) for row in earlier)
        if len(declined) < 2 and small_before >= self.usual_multiple * len(probes):
            weight *= self.usual
        text = (
            f"{len(probes)} small or declined card attempts at {plural(found.merchants, 'unfamiliar merchant')} "
            f"came within {duration(span(probes))}."
        )
        card.concern(self.code, weight, text, card.history, probes)
