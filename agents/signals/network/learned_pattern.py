from agents.catalogue.parameters import share, signals
from agents.catalogue.signal import Signal
from agents.learning.traffic.customers import Assessment, Monitor
from agents.panel.dossier import Concern, Dossier
from agents.panel.reader import Reader
from agents.specialists.scorecard import Scorecard, amount_of, noisy_or
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import day, plural


def read_assessments(reader: Reader) -> None:
    """Only monitoring's own alerts are scored. A client's alert may be about what no row shows."""
    own = [dossier for dossier in reader.dossiers if dossier.alert.is_own and dossier.transaction]
    if own and (monitor := Monitor.in_force(own[0].policy, own[0].position)):
        for dossier, assessment in zip(own, monitor.assess([(one, one.raised_at) for one in own]), strict=True):
            dossier.assessment = assessment


class LearnedPattern(Signal):
    """The promoted monitoring model finds the customer's last 30 days like the frauds that were reported here."""

    code = "learned_pattern"
    title = "Like frauds reported here"
    specialist = Specialist.NETWORK
    next_step = "Ask what the listed payments were for, and look at the parties on their far side."
    explanations = {"ordinary_traffic": "Like ordinary traffic here"}
    needs = (read_assessments,)
    runs_last = True

    least_weight = share(0.5, "It weighs as much as the model's risk, and at least this.")
    answers = signals(
        "rapid_movement, cash_sent_on, fan_in, fan_out, layering, cycle, round_trip, p2p_mule, herder, spree, "
        "new_cash, new_payee, unusual_amount, large_without_history, round_amounts, velocity, anomalous",
        "The signals whose alerts the model may close. It sees only sums, times and counterparties.",
    )
    answers_if_noisy = signals(
        "sudden_drain, growing_payments, investment_payments, first_large_wire, misdirected_payment, hard_to_follow",
        "Those that may tell of a victim. It closes them only where ordinary traffic was found to set them off often.",
    )

    def judge(self, card: Scorecard) -> None:
        dossier = card.dossier
        if (assessment := dossier.assessment) is None:
            return
        card.measure(learned_risk=assessment.risk)
        if assessment.is_alarming:
            concern = self.concern(dossier, assessment)
            card.concern(self.code, concern.weight, concern.text, concern.cites, concern.rows)
            return
        answered = {*self.answers} | ({*self.answers_if_noisy} & {*assessment.noisy})
        if assessment.is_ordinary and {*(dossier.alert.rule or "").split(", ")} <= answered:
            others = [one.weight for one in (*dossier.concerns, *card.concerns) if one.code not in answered]
            card.measure(unanswered_risk=100 * noisy_or(others))
            text = (
                f"Model {assessment.model} puts the risk of the last 30 days' "
                f"{plural(len(assessment.counted), 'transaction')} at {assessment.risk:.2g}, "
                f"and takes anything below {assessment.close_below:.2g} for ordinary traffic."
            )
            card.clear("ordinary_traffic", text, card.history, assessment.counted)

    def concern(self, dossier: Dossier, assessment: Assessment) -> Concern:
        riskiest = assessment.notable[0]
        text = (
            f"Model {assessment.model} finds {plural(len(assessment.notable), 'transaction')} of the last 30 days like "
            f"reported frauds, at a risk of {assessment.risk:.0f}. "
            f"The riskiest is {amount_of(riskiest)} on {day(riskiest.occurred_at)}."
        )
        if assessment.causes:
            text += f" What weighed most: {'; '.join(assessment.causes)}."
        weight = max(assessment.risk / 100, self.least_weight)
        return Concern(self.code, weight, text, dossier.history_names, assessment.notable, hard_stop=False)
