from datetime import datetime
from uuid import NAMESPACE_URL, uuid5

from cases.log.payloads import Payload, event_kind
from sentry_site.presentation.wording import day, plural

SCAN_STREAM = uuid5(NAMESPACE_URL, "sentrydesk:scans")


@event_kind("scan.finished")
class ScanFinished(Payload, frozen=True, kw_only=True):
    position: int
    policy_version: int
    since: datetime | None = None
    customers: int
    alerts: int
    product_version: str = "0.1.0"  # the release that recorded none
    model_version: int | None = None
    monitoring_model_version: int | None = None

    def describe(self) -> str:
        period = f" from {day(self.since)}" if self.since else ""
        scanned = plural(self.customers, "customer or account", "customers and accounts")
        return f"Scanned {scanned}{period}, and raised {plural(self.alerts, 'new alert')}."


@event_kind("scan.failed")
class ScanFailed(Payload, frozen=True, kw_only=True):
    def describe(self) -> str:
        return "The scan failed. The alerts that it had raised stand, and the server's log has the cause."
