"""A pattern that the customer has always shown, within their declared volume, is their way of life."""

from collections.abc import Callable, Sequence

from agents.detectors.activity import Activity
from agents.detectors.flows import habit_periods
from agents.evidence.activity import Movement
from agents.panel.dossier import Dossier


def habit(dossier: Dossier, rows: Sequence[Movement], find: Callable[[Activity], Sequence[Movement]]) -> str | None:
    """Words such as "as in 3 earlier periods of the same length", if the pattern is a habit."""
    if not dossier.within_profile:
        return None
    periods = habit_periods(dossier.activity, rows, find)
    # One period is enough only where the declared volume bears it out.
    if periods < (1 if dossier.times_declared and dossier.times_declared <= 1.3 else 2):
        return None
    return f"as in {periods} earlier period{'s' * (periods > 1)} of the same length"
