"""Bringing a customer back when news arrives that their closed cases did not have."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta

from django.utils import timezone

from agents.catalogue.signal import tuned
from agents.monitoring.raising import ACTOR
from agents.monitoring.triage import own_alert
from agents.policy.policy import Policy
from agents.signals.identity.approved_then_reported import ApprovedThenReported
from agents.signals.identity.grave_kyc_flag import GraveKycFlag
from agents.signals.identity.sanctions_flag import SanctionsFlag
from cases.ledger.loading import current_position, loading
from cases.ledger.rows import AlertRow
from cases.ledger.tables import ALERTS
from cases.lifecycle import intake
from cases.lifecycle.events import FindingMade
from cases.log.reading import read_kind
from cases.models import Case, Load, Status
from sentry_site.db import sql

REPORTED = """
    SELECT DISTINCT ON (c.id) c.id, c.account, c.transaction, greatest(o.known_at, c.raised_at), c.status
    FROM cases_outcome o, LATERAL (
        SELECT * FROM cases_case WHERE alert = o.alert
        UNION ALL SELECT * FROM cases_case WHERE transaction = o.transaction
    ) c
    WHERE o.load_id = %s AND o.label = 'fraud' AND o.source = 'reported'
    ORDER BY c.id, o.known_at
"""
FLAGGED = """
    SELECT c.id, c.version, c.kyc_flags,
        (SELECT kyc_flags FROM cases_customer WHERE id = c.id AND version = c.version - 1),
        ARRAY(SELECT id FROM accounts_at(%(position)s) WHERE customer = c.id ORDER BY id)
    FROM cases_customer c WHERE c.load_id = %(load)s AND c.kyc_flags <> '' AND NOT c.withdrawn
"""


class NotYetError(Exception):
    """A case that was being investigated as the news came has no verdict yet, and may or may not have seen it."""


def bring_back(load: Load, policy: Policy) -> None:
    if alerts := [*_on_reported_fraud(load), *_on_new_flags(load, policy)]:
        with loading(source="Monitoring", actor=ACTOR) as raising:
            raising.add_missing(ALERTS, alerts)
            intake.open_cases(alerts, actor=ACTOR)


def _on_reported_fraud(load: Load) -> Iterator[AlertRow]:
    by_subject = defaultdict(list)
    for case, account, transaction, known_at, status in sql.execute(REPORTED, [load.id]).fetchall():
        by_subject[account, transaction or str(case)].append((status, transaction, known_at))
    for (account, about), cases in by_subject.items():
        statuses, (_, transaction, known_at) = {status for status, _, _ in cases}, cases[0]
        if Status.PENDING in statuses:
            raise NotYetError
        if statuses == {Status.APPROVED}:
            rule = ApprovedThenReported.code
            yield own_alert(
                rule, account, about, rule=rule, raised_at=known_at, account=account, transaction=transaction
            )


def _on_new_flags(load: Load, policy: Policy) -> Iterator[AlertRow]:
    grave = tuned(policy).all[GraveKycFlag.code]
    assert isinstance(grave, GraveKycFlag)
    for customer, version, flags, earlier, accounts in sql.execute(
        FLAGGED, {"load": load.id, "position": current_position()}
    ).fetchall():
        added = [flag for flag in flags.split("|") if flag not in (earlier or "").split("|")]
        sanctions = policy.hard_stops.sanctions_among(added)
        if not (serious := [*sanctions, *grave.among(added)]) or not accounts:
            continue
        cases = Case.objects.filter(account__in=accounts)
        if cases.filter(status=Status.PENDING, opened_at__lte=load.loaded_at + timedelta(minutes=1)).exists():
            raise NotYetError
        # A flag that came with a customer's first record is no news, unless a case was closed without it.
        if version == 1 and not cases.exists():
            continue
        events = read_kind(FindingMade, cases.filter(decided_at__gte=load.loaded_at).values_list("id", flat=True))
        told = " ".join(reason.text for event in events for reason in event.payload.finding.reasons if reason.hard_stop)
        if not all(f"“{flag}”" in told for flag in serious):
            rule = SanctionsFlag.code if sanctions else GraveKycFlag.code
            yield own_alert(rule, customer, version, rule=rule, raised_at=timezone.now(), account=accounts[0])
