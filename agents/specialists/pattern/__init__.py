"""The transaction-pattern specialist: is this how the account behaves?"""

from agents.detectors.activity import (
    span,
)
from agents.panel.dossier import Dossier
from agents.signals.pattern.unusual_amount import UnusualAmount
from agents.specialists.pattern.measures import measure_account, measure_payment
from agents.specialists.scorecard import Scorecard
from agents.specialists.signals import judge_signals, read_needs
from cases.lifecycle.findings import Finding, Specialist
from sentry_site.presentation.wording import duration, plural

gather = read_needs


def assess(dossier: Dossier) -> Finding:
    card, rows = Scorecard(Specialist.PATTERN, dossier), dossier.activity.rows
    judge_signals(card)
    if not rows and not dossier.transaction:
        return card.abstain("The ledger holds no transactions on this account.")
    measure_account(card)
    _measure_judged_payment(card)
    days = span(rows).days if rows else 0
    card.measure(history_rows=len(rows), history_days=days)
    if not card.has_reasons:
        text = f"Nothing stands out in {plural(len(rows), 'transaction')}"
        card.note("nothing_unusual", f"{text} over {duration(span(rows))}." if days else f"{text}.", card.history)
    return card.report(_confidence(dossier, len(rows), days))


def _measure_judged_payment(card: Scorecard) -> None:
    dossier = card.dossier
    judged = dossier.once(dossier.signal(UnusualAmount).find)
    if (row := judged.row if judged else dossier.transaction) is None:
        return
    card.measure(
        amount=float(row.amount),
        incoming=not card.activity.is_outgoing(row),
        declined=row.status == "declined",
        card=row.channel == "card",
        cash=row.channel == "cash",
    )
    measure_payment(card, row)
    if judged:
        card.measure(times_paid=len(judged.same_party))
        if judged.outgoing and card.activity.party(row):
            card.measure(first_payment=not judged.same_party)


def _confidence(dossier: Dossier, rows: int, days: int) -> float:
    """A long history shows what is normal. Without one, only small sums can be called harmless."""
    settings, activity = dossier.policy.confidence, dossier.activity
    by_days = settings.from_a_day + (1 - settings.from_a_day) * min(days / settings.full_history_days, 1) ** (1 / 3)
    from_history = settings.from_history * rows / (rows + settings.half_history_rows) * by_days
    if from_history < settings.from_small_sums and not any(
        activity.at_least(row, settings.small_sum) for row in activity.rows
    ):
        return settings.from_small_sums
    return from_history
