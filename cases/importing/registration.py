"""What importing and watchlists add to the site. Importing the views registers their events and jobs too."""

from cases.importing import views  # noqa: F401
from cases.watchlists.views import case_panel
from sentry_site.accounts.roles import Permission
from sentry_site.navigation import add_link
from sentry_site.panels import Panel, Slot, add_panel


def register() -> None:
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
