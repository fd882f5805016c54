"""The transaction-pattern specialist: is this how the account behaves?"""

from agents.detectors.activity import span
from agents.panel.dossier import Dossier, Reader
from agents.specialists.pattern import measures, movement, pace, payment
from agents.specialists.scorecard import Scorecard, ramp
from cases.lifecycle.findings import Finding, Specialist
from sentry_site.presentation.wording import duration, plural

# What each measure adds to the composite anomaly score, and the value at which it adds all of that.
ANOMALY = {
    "amount_z": (0.35, 12),
    "day_count_ratio": (0.2, 3),
    "new_payee": (0.15, 0.2),
    "category": (0.15, 0.3),
    "times_declared": (0.15, 5),
}


def gather(reader: Reader) -> None:
    reader.read_subject()
    reader.read_activity()
    reader.read_identifiers()
    reader.read_counterparty(lambda one: one.transaction and one.transaction.channel != "card")


def assess(dossier: Dossier) -> Finding:
    card, rows = Scorecard(Specialist.PATTERN, dossier), dossier.activity.rows
    payment.check_named_transaction(card)
    if not rows and not dossier.transaction:
        return card.abstain("The ledger holds no transactions on this account.")
    measures.measure_account(card)
    payment.judge_payment(card)
    pace.judge_velocity(card)
    pace.judge_spree(card)
    pace.judge_card_testing(card)
    pace.judge_dormancy(card)
    movement.judge_structuring(card)
    movement.judge_new_cash(card)
    movement.judge_rapid_movement(card)
    movement.judge_profile(card)
    movement.judge_round_amounts(card)
    anomaly = sum(share * min(max(card.signals.get(name, 0), 0) / full, 1) for name, (share, full) in ANOMALY.items())
    days = span(rows).days if rows else 0
    card.measure(anomaly=anomaly, history_rows=len(rows), history_days=days)
    if anomaly >= 0.6:
        text = f"Amount, pace, payee, category and volume together give an anomaly score of {anomaly:.2f} out of 1."
        card.concern("anomalous", ramp(anomaly, (0.6, 0.1), (1, 0.4)), text, dossier.history_names, family="size")
    if not card.has_reasons:
        text = f"Nothing stands out in {plural(len(rows), 'transaction')}"
        card.note(
            "nothing_unusual", f"{text} over {duration(span(rows))}." if days else f"{text}.", dossier.history_names
        )
    return card.report(_confidence(dossier, len(rows), days))


def _confidence(dossier: Dossier, rows: int, days: int) -> float:
    """A long history shows what is normal. Without one, only small sums can be called harmless."""
    activity = dossier.activity
    from_history = 0.9 * rows / (rows + 3) * ramp(days, (0, 0.2), (7, 0.7), (21, 0.9), (60, 1))
    if from_history < 0.4 and not any(activity.at_least(row, 300) for row in activity.rows):
        return 0.4
    return from_history * (0.8 if dossier.is_busy else 1)
