"""A machine may stop a payment, but it never closes a suspicion: which declined cases a person gets too."""

from collections.abc import Sequence
from decimal import Decimal

from msgspec.structs import replace

from agents.detectors.activity import DAY
from agents.panel.dossier import Dossier
from agents.signals.network.ring import Ring
from cases.lifecycle.events import VerdictReached
from cases.lifecycle.findings import Ground
from cases.models import Case, Decision
from sentry_site.db import sql

DECLINES_LOCK = 7_021


def with_reportable_totals(concluded: Sequence[tuple[Dossier, VerdictReached]]) -> list[VerdictReached]:
    """The verdicts, with `needs_person` where a customer's or a ring's declines now reach the reporting threshold."""
    declined = {
        dossier: _group_of(dossier)
        for dossier, reached in concluded
        if reached.verdict.decision == Decision.AUTO_DECLINE
    }
    if not declined:
        return [reached for _, reached in concluded]
    # Held until the commit, so that two workers do not each see only half of a total.
    sql.lock(DECLINES_LOCK)
    accounts = {account for group in declined.values() for account in group}
    stored = Case.objects.filter(account__in=accounts, decision=Decision.AUTO_DECLINE, amount__isnull=False)
    cases = list(stored.values_list("account", "transaction", "raised_at", "amount", "currency"))
    cases += [
        (
            dossier.alert.account,
            dossier.alert.transaction,
            dossier.raised_at,
            reached.subject.amount,
            reached.subject.currency,
        )
        for dossier, reached in concluded
        if dossier in declined and reached.subject.amount
    ]
    verdicts = []
    for dossier, reached in concluded:
        rules = dossier.policy.decisions
        if dossier in declined and not reached.verdict.needs_person:
            # Several alerts on one payment count it once.
            amounts = {
                transaction or (account, at): (amount, currency)
                for account, transaction, at, amount, currency in cases
                if account in declined[dossier] and abs(dossier.raised_at - at) <= rules.reportable_days * DAY
            }
            sizes = [dossier.as_read.size(amount or Decimal(), currency or "") for amount, currency in amounts.values()]
            if None in sizes or sum(filter(None, sizes)) >= rules.reportable_total:
                text = (
                    "The declined cases of this customer, or of their ring, "
                    f"reach ${rules.reportable_total:,.0f}, so a person gets it too."
                )
                verdict = replace(
                    reached.verdict, needs_person=True, grounds=[*reached.verdict.grounds, Ground("reportable", text)]
                )
                reached = replace(reached, verdict=verdict)
        verdicts.append(reached)
    return verdicts


def _group_of(dossier: Dossier) -> set[str]:
    ring = dossier.once(dossier.signal(Ring).strangers)
    return {*dossier.accounts, *(row.id for member in ring for row in member.rows)}
