"""What importing adds to the site."""

from typing import Any

from cases.importing.events import GroundsWithdrawn
from cases.log.reading import read_kind
from cases.models import Case
from sentry_site.accounts.access import UserRequest
from sentry_site.accounts.roles import Permission
from sentry_site.presentation.navigation import add_link
from sentry_site.presentation.slots import Panel, Slot, add_panel


def withdrawals_of(request: UserRequest, case: Case) -> dict[str, Any] | None:
    withdrawals = read_kind(GroundsWithdrawn, [case.id])
    return {"withdrawals": withdrawals} if withdrawals else None


add_panel(
    Panel(
        slot=Slot.CASE_SIDE,
        title="Withdrawn records",
        template="cases/importing/withdrawn.html",
        permission=Permission.VIEW_CASES,
        context=withdrawals_of,
        order=5,
    )
)
add_link(label="Imports", path="/imports", permission=Permission.IMPORT_DATA, order=50, key="i")
