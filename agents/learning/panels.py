"""The dashboard's card on scoring. Its figures are worked out with each audit, and not for each visitor."""

from typing import Any

from django.core.cache import cache
from django.utils import timezone

from agents.learning.drift import error_rates, signal_drift
from agents.learning.promotion import retired_by, retirement_notice
from agents.learning.versions import learned
from agents.models import Scoring
from agents.policy.versions import active_policy
from sentry_site.accounts.access import UserRequest
from sentry_site.accounts.roles import Permission
from sentry_site.presentation.slots import Panel, Slot, add_panel

KEPT_SECONDS = 3600


def refresh_drift() -> dict[str, Any]:
    policy = active_policy().policy
    taught = learned(policy)
    figures = {
        "errors": error_rates(timezone.now(), policy.budgets),
        "drifts": signal_drift(taught.model, policy) if taught.model else [],
    }
    cache.set(f"learning:drift:{taught.model_version}", figures, KEPT_SECONDS)
    return figures


def _context(request: UserRequest, subject: None) -> dict[str, Any]:
    policy = active_policy().policy
    taught = learned(policy)
    figures = cache.get(f"learning:drift:{taught.model_version}") or refresh_drift()
    notices = [
        *map(retirement_notice, retired_by(policy)),
        *Scoring.objects.exclude(notice="").values_list("notice", flat=True),
        *(f"{why} Such cases are escalated." for why in taught.suspended.values()),
        *(limit.why for limit in taught.limits.values()),
    ]
    return figures | {"model_version": taught.model_version, "notices": notices}


add_panel(
    Panel(
        slot=Slot.DASHBOARD,
        title="Scoring and drift",
        template="agents/scoring.html",
        permission=Permission.VIEW_CASES,
        context=_context,
    )
)
