"""What importing and watchlists add to the site."""

from cases.watchlists.views import case_panel
from sentry_site.accounts.roles import Permission
from sentry_site.presentation.navigation import add_link
from sentry_site.presentation.slots import Panel, Slot, add_panel

add_link(label="Imports", path="/imports", permission=Permission.IMPORT_DATA, order=50, key="i")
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
