"""The transaction-pattern specialist: is this how the account behaves?"""

from agents.detectors.activity import span
from agents.dossier import Dossier, Reader
from agents.specialists.pattern import measures, movement, pace, payment
from agents.specialists.sheet import Sheet, ramp
from cases.findings import Finding, Specialist
from cases.wording import duration, plural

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
    sheet, rows = Sheet(Specialist.PATTERN, dossier), dossier.activity.rows
    payment.check_named_transaction(sheet)
    if not rows and not dossier.transaction:
        return sheet.abstain("The ledger holds no transactions on this account.")
    measures.measure_account(sheet)
    payment.judge_payment(sheet)
    pace.judge_velocity(sheet)
    pace.judge_spree(sheet)
    pace.judge_card_testing(sheet)
    pace.judge_dormancy(sheet)
    movement.judge_structuring(sheet)
    movement.judge_new_cash(sheet)
    movement.judge_rapid_movement(sheet)
    movement.judge_profile(sheet)
    movement.judge_round_amounts(sheet)
    anomaly = sum(share * min(max(sheet.signals.get(name, 0), 0) / full, 1) for name, (share, full) in ANOMALY.items())
    days = span(rows).days if rows else 0
    sheet.measure(anomaly=anomaly, history_rows=len(rows), history_days=days)
    if anomaly >= 0.6:
        text = f"Amount, pace, payee, category and volume together give an anomaly score of {anomaly:.2f} out of 1."
        sheet.concern("anomalous", ramp(anomaly, (0.6, 0.1), (1, 0.4)), text, dossier.history_names, family="size")
    if not sheet.has_reasons:
        text = f"Nothing stands out in {plural(len(rows), 'transaction')}"
        sheet.note(
            "nothing_unusual", f"{text} over {duration(span(rows))}." if days else f"{text}.", dossier.history_names
        )
    return sheet.report(_confidence(dossier, len(rows), days))


def _confidence(dossier: Dossier, rows: int, days: int) -> float:
    """A long history shows what is normal. Without one, only small sums can be called harmless."""
    activity = dossier.activity
    from_history = 0.9 * rows / (rows + 3) * ramp(days, (0, 0.2), (7, 0.7), (21, 0.9), (60, 1))
    if from_history < 0.4 and not any(activity.at_least(row, 300) for row in activity.rows):
        return 0.4
    return from_history * (0.8 if dossier.is_busy else 1)
