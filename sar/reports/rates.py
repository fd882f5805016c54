"""Exchange rates entered by hand. They go into the ledger like imported ones, and a changed rate is a new version."""

from collections.abc import Sequence
from uuid import UUID

from cases.ledger.loading import loading
from cases.ledger.rows import RateRow
from cases.ledger.tables import RATES
from cases.log.payloads import Payload, event_kind
from cases.log.writing import record
from sentry_site.accounts.access import require
from sentry_site.accounts.roles import Permission
from sentry_site.models import User
from sentry_site.presentation.wording import plural

STREAM = UUID("c7e2a6d8-1b93-4a50-8f4e-3d9b50a1c672")


@event_kind("rates.recorded")
class RatesRecorded(Payload, frozen=True, kw_only=True):
    rates: tuple[RateRow, ...]

    def describe(self) -> str:
        pairs = ", ".join(sorted({f"{rate.currency} to {rate.to_currency}" for rate in self.rates}))
        return f"Recorded {plural(len(self.rates), 'rate')}: {pairs}."


def record_rates(*, rates: Sequence[RateRow], admin: User) -> None:
    require(admin, Permission.GOVERN)
    with loading(source="Exchange rates", actor=admin.actor) as load:
        load.add(RATES, list(rates))
        if load.changed:
            record(STREAM, RatesRecorded(rates=tuple(rates)), actor=admin.actor)
