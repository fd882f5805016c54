"""What reports add to the navigation and to other apps' pages."""

from sar.views import lists
from sentry_site.accounts.roles import Permission
from sentry_site.presentation.navigation import add_link
from sentry_site.presentation.slots import Panel, Slot, add_panel

add_link(label="Guidance", path="/search", permission=Permission.VIEW_CASES, order=45, key="s")
add_link(label="Reports", path="/reports", permission=Permission.VIEW_REPORTS, order=30, key="r")
for slot, title, template, context in (
    (Slot.CASE_SIDE, "Report", "sar/case_card.html", lists.case_card),
    (Slot.INVESTIGATION_SIDE, "Report", "sar/case_card.html", lists.investigation_card),
    (Slot.CUSTOMER, "Reports", "sar/brief_list.html", lists.customer_card),
    (Slot.DASHBOARD, "Reports due", "sar/due_card.html", lists.due_card),
):
    add_panel(
        Panel(slot=slot, title=title, template=template, permission=Permission.VIEW_REPORTS, context=context, order=20)
    )
