"""What screening adds to the case page, the dashboard and /health."""

from agents.screening.views import case_panel, dashboard_panel
from cases.watchlists.freshness import list_states
from sentry_site.accounts.roles import Permission
from sentry_site.observability.readings import reading
from sentry_site.presentation.slots import Panel, Slot, add_panel

add_panel(
    Panel(
        slot=Slot.CASE_SIDE,
        title="Watchlist hits",
        template="cases/watchlists/hits.html",
        permission=Permission.VIEW_CASES,
        context=case_panel,
        order=15,
    )
)
add_panel(
    Panel(
        slot=Slot.DASHBOARD,
        title="Watchlists",
        template="cases/watchlists/stale.html",
        permission=Permission.VIEW_CASES,
        context=dashboard_panel,
        order=5,
    )
)


@reading("stale_watchlists", "How many watchlists are out of date")
def stale_watchlists() -> float:
    return sum(state.is_stale for state in list_states())
