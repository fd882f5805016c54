"""Whether the feed of transactions is alive, for the dashboard, `/health` and the metrics."""

from datetime import datetime, timedelta
from typing import Any

from django.utils.timezone import now

from agents.policy.versions import active_policy
from cases.ledger.arrivals import unmonitored
from sentry_site.accounts.roles import Permission
from sentry_site.db import sql
from sentry_site.observability.readings import reading
from sentry_site.presentation.slots import Panel, Slot, add_panel


def last_arrival() -> datetime | None:
    found = sql.execute(
        "SELECT loaded_at FROM cases_load WHERE id = (SELECT max(load_id) FROM cases_transaction)"
    ).fetchone()
    return found[0] if found else None


@reading("feed_quiet", "Whether the feed of transactions has gone quiet")
def feed_is_quiet() -> bool:
    last = last_arrival()
    return last is not None and now() - last > timedelta(hours=active_policy().policy.monitoring.quiet_hours)


def feed_card(*_: object) -> dict[str, Any]:
    return {"last_arrival": last_arrival(), "is_quiet": feed_is_quiet(), "unmonitored": unmonitored()}


add_panel(
    Panel(
        slot=Slot.DASHBOARD,
        title="Monitoring",
        template="agents/feed.html",
        permission=Permission.VIEW_CASES,
        context=feed_card,
        order=5,
    )
)
