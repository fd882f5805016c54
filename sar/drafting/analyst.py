"""Stage 1, the data analyst: the review period, the scheme in it, its parties and the earlier reports."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from functools import cached_property
from typing import Any

import msgspec
from django.utils import timezone

from agents.catalogue.reporting import Fact
from agents.catalogue.typology import Distinctness
from agents.evidence.activity import Payment
from agents.panel import run
from agents.panel.dossier import Concern, Dossier
from agents.policy.policy import Policy
from agents.policy.versions import active_policy, policy_of
from agents.signals.identity.watchlist import Watchlist
from cases.evidence.query import Evidence
from cases.ledger.loading import current_position
from cases.ledger.rows import CustomerRow, Role
from sar.checker import Scope
from sar.checker.scope import Party
from sar.drafting.background import background_facts
from sar.drafting.members import Member
from sar.drafting.patterns import Shown
from sar.drafting.reviewing import reviewed_rows
from sar.drafting.roles import parties_in
from sar.drafting.scheme import Scheme, Tracer
from sar.models import Institution, Kind
from sar.reports import events
from sar.reports.amounts import reported_rows
from sar.reports.content import Involved, Matter, Pattern
from sar.reports.particulars import records_of
from sar.reports.record import ReportRecord
from sar.reports.screening import Screening
from sar.reports.series import earlier_reports

# How far the review reaches on each side of the alerts, unless the officer chooses the period.
REVIEWED = timedelta(days=180)


@dataclass(frozen=True)
class Analysis:
    """What the later stages know. `result` is the part that the log keeps."""

    opened: events.Opened
    institution: Institution
    policy: Policy
    result: events.Analysed
    # The review period's, on all the members' accounts.
    rows: list[Payment]
    scheme: Scheme
    reported: list[Payment]
    typologies: tuple[str, ...]
    records: Mapping[str | None, CustomerRow]

    @property
    def scope(self) -> Scope:
        return self.result.scope

    @property
    def parties(self) -> tuple[Involved, ...]:
        """The alert's customer is first."""
        return self.result.parties

    def with_role(self, role: Role) -> list[Involved]:
        return [party for party in self.parties if party.role is role]

    @cached_property
    def role_of(self) -> dict[str | None, Role | None]:
        """By account."""
        return {account: party.role for party in self.parties for account in party.accounts}


def analyse(found: ReportRecord, institution: Institution, picked: Mapping[str, bool] | None = None) -> Analysis:
    """Reads the ledger as it stands, or as it stood when this run first read it.

    `picked` holds the transactions that an officer put in or took out.
    """
    opened, request, before = found.opened, found.get(events.DraftRequested), found.latest(events.Analysed)
    position = before.payload.scope.position if before else current_position()
    version = before.payload.policy_version if before else active_policy().version
    policy, matter, picked = policy_of(version), request.matter or Matter(), picked or {}
    alerts = [opened.alert, *matter.other_alerts]
    days = [timezone.localdate(alert.raised_at) for alert in alerts]
    days += [row.day for row in reported_rows(matter.transactions, position).rows]
    drafted_on = timezone.localdate(found.run[0].at)
    period = request.period or (min(days) - REVIEWED, max(*days, min(max(days) + REVIEWED, drafted_on)))

    dossiers = run.investigate(alerts, policy, position, run.MEASURERS)
    screening = Screening([opened.alert.account], period, policy, position)
    concerns = [_concerns(one, period) for one in dossiers]
    concerns[0] += _listed(screening, dossiers[0].accounts, period, position)
    tracer = Tracer(period, policy, position, matter, request.typologies)
    scheme = tracer.trace(list(zip(alerts, concerns, strict=True)), guess=opened.report_kind != Kind.CONTINUING)
    main, accounts = scheme.members[0], [account for one in scheme.members for account in one.party.accounts]
    reviewed = reviewed_rows(accounts, period, position)
    ids = {row.id for member in scheme.members for row in member.rows}
    reported = [row for row in reviewed.rows if picked.get(row.id, row.id in ids)]
    for member in scheme.members:
        member.told = [one for one in member.told if _survives(one, member, picked)]
    parties = parties_in(scheme, {row.id for row in reported}, matter, position)
    records = records_of(parties, position)
    if scheme.members[1:]:
        screening = Screening(accounts, period, policy, position)
    if not request.period:
        days += [timezone.localdate(row.occurred_at) for row in reviewed.rows[:1] + reviewed.rows[-1:]]
        period = min(days), max(days)

    scope = Scope(
        accounts=main.party.accounts,
        position=position,
        period=period,
        time_zone=timezone.get_default_timezone_name(),
        day_first=not institution.files_with_fincen,
        institution=institution.name or None,
        references=tuple(
            filter(None, [opened.case_reference, opened.alert.id, found.report.reference, matter.reference])
        ),
        alert_date=days[0],
        threshold=policy.detection.cash_thresholds.get(currency := _cash_currency(reported) or institution.currency),
        threshold_currency=currency,
        earlier_reports=earlier_reports(accounts),
        high_risk_countries=tuple(
            sorted({code for one in policy.country_lists for code in one.countries if one.holds(code, period[1])})
        ),
        watchlist_matches=screening.matches({row.id for row in reported}),
        parties=tuple(Party(name=one.name, accounts=one.accounts, role=one.role or "") for one in parties if one.name),
    )
    scope = msgspec.structs.replace(scope, facts=background_facts(scope, found, dossiers[0], institution))
    evidence: list[Evidence[Any]] = [reviewed, *screening.evidence]
    result = events.Analysed(
        scope=scope,
        reviewed=len(reviewed.rows),
        patterns=tuple(pattern for member in scheme.members for pattern in _patterns(member)),
        evidence=tuple(one.record(every_id=True) for one in evidence),
        policy_version=version,
        above_profile=_is_above_profile(main, reported, records.get(main.party.customer), policy),
        other_accounts=tuple(accounts[len(main.party.accounts) :]),
        parties=tuple(parties),
        unread=scheme.unread,
        route=tuple(row.id for row in scheme.route),
    )
    return Analysis(
        opened=opened,
        institution=institution,
        policy=policy,
        # A run that resumes keeps what it logged. Only the reports filed meanwhile could differ.
        result=msgspec.structs.replace(before.payload, parties=result.parties) if before else result,
        rows=reviewed.rows,
        scheme=scheme,
        reported=reported,
        typologies=_typologies(scheme, request.typologies, matter),
        records=records,
    )


def _concerns(dossier: Dossier, period: tuple[date, date]) -> list[Concern]:
    """The alert's own, which alone know its session. An alert outside the period says nothing of it."""
    return list(dossier.concerns) if period[0] <= timezone.localdate(dossier.alert.raised_at) <= period[1] else []


def _listed(screening: Screening, accounts: Sequence[str], period: tuple[date, date], position: int) -> list[Concern]:
    """The watchlist signal's concern, with every payment of the period that a match is about."""
    standing = [one for theirs in screening.standing for one in theirs]
    paid = {payment.id for one in standing if one.found.party.role != "customer" for payment in one.payments}
    rows = [row for row in reviewed_rows(accounts, period, position).rows if row.id in paid] if paid else []
    return [Concern(Watchlist.code, 0, one.found.sentence(one.payments), (), rows, True) for one in standing[:1]]


def _survives(shown: Shown, member: Member, picked: Mapping[str, bool]) -> bool:
    """Whether enough of it is still reported. Money cannot pass through, or come back, on one side alone."""
    rows = member.reach.own(shown.rows)
    kept = [row for row in rows if picked.get(row.id, True)]
    return set(map(member.reach.is_outgoing, kept)) == set(map(member.reach.is_outgoing, rows))


def _typologies(scheme: Scheme, chosen: tuple[str, ...] | None, matter: Matter) -> tuple[str, ...]:
    if chosen is not None:
        return chosen
    first, *others = scheme.members
    # Each link of a chain shows crimes of its own. Only a victim's says something new, unless the first shows none.
    theirs = [one.told[0] for one in others if one.told and (one.role is Role.VICTIM or not first.typologies)][:1]
    own = [one for one in first.told if one.distinctness > Distinctness.SHAPE or not theirs]
    # Cash that others split up for them is what the scheme began with.
    split = [one for other in others for one in other.told if Fact.UNDER_THRESHOLD in one.typology.story.facts]
    found = [one.typology for one in (*theirs, *own, *split)]
    return tuple(dict.fromkeys(filter(None, [matter.typology, *(one.code for one in found)])))


def _patterns(member: Member) -> list[Pattern]:
    return [
        Pattern(
            typology=one.typology.code, summary=one.summary, transactions=tuple(one.rows), holder=member.party.label
        )
        for one in member.shown
    ]


def _cash_currency(rows: Sequence[Payment]) -> str | None:
    return next((row.currency for row in rows if row.channel == "cash"), None)


def _is_above_profile(member: Member, reported: Sequence[Payment], record: CustomerRow | None, policy: Policy) -> bool:
    """Whether some month's reported credits or debits alone are the policy's multiple of the expected volume."""
    if record is None or not record.expected_monthly_volume:
        return False
    months: dict[tuple[object, ...], Decimal] = defaultdict(Decimal)
    for row in member.reach.own(row.id for row in reported if row.status == "completed"):
        if record.volume_currency in (None, row.currency):
            months[f"{row.occurred_at:%Y-%m}", member.reach.is_outgoing(row), row.currency] += row.amount
    return max(months.values(), default=0) / record.expected_monthly_volume >= policy.detection.profile_multiple
