"""Stage 1, the data analyst: the subject, their accounts, earlier reports and the review period."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from typing import Any

from django.utils import timezone

from agents.evidence.activity import COLUMNS, Movement, Payment, totals
from agents.panel.dossier import Dossier
from agents.panel.reader import Reader
from agents.policy.policy import Policy
from agents.policy.versions import active_policy, policy_of
from cases.evidence.query import Evidence, Query
from cases.ledger.loading import current_position
from cases.lifecycle.findings import Specialist
from sar.checker import Scope
from sar.checker.proof.queries import COUNTERPARTIES, PROFILE, Account, Profile
from sar.drafting.patterns import PatternSearch
from sar.drafting.screening import screen
from sar.models import Institution
from sar.reports import events
from sar.reports.amounts import start_of
from sar.reports.record import ReportRecord
from sar.reports.series import earlier_reports

DAYS_BEFORE, DAYS_AFTER = 180, 60
MOST_ROWS = 50_000


class DraftError(ValueError):
    """No draft can be made as asked. The message says why."""


class Row(Payment, gc=False, eq=False):
    pass


REVIEWED: Query[Row] = Query(
    "reviewed_transactions",
    "Every transaction on the subject's accounts in the review period",
    f"""
    SELECT {COLUMNS}, memo
    FROM transactions_at(:position)
    WHERE (from_account = ANY (:accounts) OR to_account = ANY (:accounts))
      AND occurred_at >= :since AND occurred_at < :before
    ORDER BY occurred_at, id LIMIT {MOST_ROWS + 1}
    """,
    {"accounts": "text[]", "since": "timestamptz", "before": "timestamptz"},
    Row,
    totals,  # type: ignore[arg-type]
)


@dataclass(frozen=True)
class Analysis:
    """What the later stages know. `result` is the part that the log keeps."""

    opened: events.Opened
    institution: Institution
    policy: Policy
    result: events.Analysed
    rows: list[Row]
    accounts: dict[str, Profile]
    counterparties: dict[str, Account]
    # The trails that the money was followed along, through other people's accounts too.
    route: list[Movement]
    # The panel's evidence on the session and the customer's identifiers.
    dossier: Dossier

    @property
    def scope(self) -> Scope:
        return self.result.scope

    @property
    def profile(self) -> Profile:
        return self.accounts[self.opened.alert.account]

    @property
    def kyc_flags(self) -> list[str]:
        return list(filter(None, (self.profile.kyc_flags or "").split("|")))

    @property
    def sanctions_flags(self) -> list[str]:
        return self.policy.hard_stops.sanctions_among(self.kyc_flags)

    @property
    def listed(self) -> bool:
        """Whether a watchlist or a sanctions flag is itself a reason to report."""
        return bool(self.scope.watchlist_matches or self.sanctions_flags)

    @cached_property
    def by_id(self) -> dict[str, Row]:
        return {row.id: row for row in self.rows}


def reviewed_rows(accounts: Sequence[str], period: tuple[date, date], position: int) -> Evidence[Row]:
    first, last = period
    found = REVIEWED.one(position, accounts=list(accounts), since=start_of(first), before=start_of(last + timedelta(1)))
    if len(found.rows) > MOST_ROWS:
        raise DraftError(f"From {first} to {last} there are over {MOST_ROWS:,} transactions. Choose a shorter period.")
    return found


def analyse(found: ReportRecord, institution: Institution) -> Analysis:
    """Reads the ledger as it stands, or as it stood when this run first read it."""
    opened, before = found.opened, found.latest(events.Analysed)
    position = before.payload.scope.position if before else current_position()
    version = before.payload.policy_version if before else active_policy().version
    policy, raised_on = policy_of(version), timezone.localdate(opened.alert.raised_at)
    chosen = before.payload.scope.period if before else found.get(events.DraftRequested).period
    latest = max(raised_on, min(raised_on + timedelta(DAYS_AFTER), timezone.localdate()))
    first, last = chosen or (raised_on - timedelta(DAYS_BEFORE), latest)

    dossier = Dossier(opened.alert, opened.alert.raised_at, position, policy)
    Reader(Specialist.PATTERN, [dossier]).read_subject()
    accounts = dossier.accounts
    reviewed = reviewed_rows(accounts, (first, last), position)
    rows = reviewed.rows
    if not chosen:
        days = [raised_on, *(timezone.localdate(row.occurred_at) for row in rows[:1] + rows[-1:])]
        first, last = min(days), max(days)
    others = {account for row in rows for account in (row.from_account, row.to_account) if account} - set(accounts)
    profiles = PROFILE.one(position, accounts=accounts)
    parties = COUNTERPARTIES.one(position, accounts=sorted(others))
    search = PatternSearch(dossier, rows, start_of(first), start_of(last + timedelta(1)))
    patterns = search.find()
    counterparties = {row.id: row for row in parties.rows}
    screening = screen(dossier, rows, counterparties, search.first, search.whole.end)

    scope = Scope(
        accounts=tuple(accounts),
        position=position,
        period=(first, last),
        time_zone=timezone.get_default_timezone_name(),
        day_first=not institution.files_with_fincen,
        institution=institution.name or None,
        references=(opened.case_reference, opened.alert.id, found.report.reference),
        alert_date=raised_on,
        threshold=policy.detection.cash_thresholds.get(currency := search.cash_currency or institution.currency),
        threshold_currency=currency,
        earlier_reports=earlier_reports(accounts),
        high_risk_countries=tuple(
            sorted({code for one in policy.country_lists for code in one.countries if one.holds(code, last)})
        ),
        watchlist_matches=screening.matches,
    )
    evidence: list[Evidence[Any]] = [reviewed, profiles, parties, *search.evidence.values(), *screening.evidence]
    result = events.Analysed(
        scope=scope,
        reviewed=len(rows),
        patterns=tuple(patterns),
        evidence=tuple(one.record(every_id=True) for one in evidence),
        policy_version=version,
        above_profile=search.above_profile,
        watchlisted=screening.transactions,
    )
    return Analysis(
        opened=opened,
        institution=institution,
        policy=policy,
        result=before.payload if before else result,
        rows=rows,
        accounts={row.account: row for row in profiles.rows},
        counterparties=counterparties,
        route=search.route,
        dossier=dossier,
    )
