"""A pattern that the customer has always shown, within their expected activity, is their way of life."""

from collections.abc import Callable, Sequence

from agents.detectors.activity import Activity, by_currency, total
from agents.evidence.activity import Movement
from agents.panel.dossier import Dossier
from sentry_site.presentation.wording import plural


def habit(dossier: Dossier, rows: Sequence[Movement], find: Callable[[Activity], Sequence[Movement]]) -> str | None:
    """Words such as "as in 3 earlier periods of the same length", if the pattern is a habit."""
    if not dossier.within_profile:
        return None
    settings = dossier.policy.explanations
    currency, now = max(by_currency(rows).items(), key=lambda item: len(item[1]))
    least = float(total(now)) * settings.habit_scale
    earlier = (
        [row for row in find(period) if row.currency == currency] for period in dossier.activity.earlier_periods()
    )
    periods = sum(bool(found) and total(found) >= least for found in earlier)
    borne_out = dossier.times_declared and dossier.times_declared <= settings.habit_volume
    if periods < (1 if borne_out else settings.habit_periods):
        return None
    return f"as in {plural(periods, 'earlier period')} of the same length"
