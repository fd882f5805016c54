from review.requests.views import card
from sentry_site.accounts.roles import Permission
from sentry_site.presentation.navigation import add_link
from sentry_site.presentation.slots import Panel, Slot, add_panel

add_link(label="Requests", path="/requests", permission=Permission.VIEW_CASES, order=25, key="f")
for slot in (Slot.CASE_SIDE, Slot.INVESTIGATION_SIDE):
    add_panel(
        Panel(
            slot=slot,
            title="Requests for information",
            template="review/requests/card.html",
            permission=Permission.VIEW_CASES,
            context=card,
            order=60,
        )
    )
