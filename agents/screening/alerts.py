"""Raising one alert for a customer's hits that no reviewer has cleared and no case has shown."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from agents.policy.versions import active_policy
from agents.screening.hits import NEVER, Result, Screened, screen
from agents.screening.screener import Screener
from agents.screening.slices import Slice, Suspect, suspects_in
from cases import jobs
from cases.evidence.query import plan_for_lookups
from cases.ledger.loading import current_position, loading
from cases.ledger.rows import AccountRow, AlertRow, content_id
from cases.ledger.tables import ACCOUNTS, ALERTS
from cases.lifecycle import intake
from cases.models import Case, Status
from cases.watchlists.clearing import CaseHit, State, hits_of
from cases.watchlists.evidence import editions
from sentry_site.db import sql

SCREEN = "monitor_names"
ACTOR = "system:screening"
PREFIX = "SCREEN-"
RULE = "watchlist"
TABLES = ("customers", "relations", "accounts", "transactions", "counterparts")
RAISING_LOCK = 7_140
WAIT_FOR_THE_PANEL = timedelta(seconds=1)
# A case needs an account, so a customer who has none gets a placeholder of this kind.
NO_ACCOUNT = "no account yet"


class _Shown(NamedTuple):
    case: Case
    hit: CaseHit


def screener_now() -> Screener:
    position = current_position()
    return Screener(editions(position), position, active_policy().policy)


def rescreen(*, actor: str) -> int:
    """Screens the whole ledger in this process, and returns how many alerts that raised."""
    screener = screener_now()
    if not screener.lists:
        return 0
    slices = (part for table in TABLES for part, _ in Slice(table).split(screener.position))
    return sum(raise_alerts(suspects_in(part, screener), screener, actor=actor) for part in slices)


@transaction.atomic
def raise_alerts(
    suspects: Iterable[Suspect], screener: Screener, *, actor: str = ACTOR, waiting_since: datetime | None = None
) -> int:
    """A customer whose case is still with the panel is put off, since that case may turn out to show the hit."""
    plan_for_lookups()
    subjects = _subjects(suspects, screener.position)
    results = map(_calling_for_a_case, screen(subjects, screener))
    if not (open_hits := [(subject, some) for subject, some in zip(subjects, results, strict=True) if some]):
        return 0
    sql.lock(RAISING_LOCK)
    now, alerts, placeholders, later = timezone.now(), [], [], []
    cases_on = _cases_by_account([account for subject, _ in open_hits for account in subject.accounts])
    for subject, hits in open_hits:
        cases = [case for account in subject.accounts for case in cases_on[account]]
        if any(_is_awaited(case, waiting_since or now) for case in cases):
            later.append(Suspect(subject.customer, None if subject.customer else subject.id, subject.since))
        elif news := _not_shown(hits, cases):
            alerts.append(_alert(subject, news, now))
            if subject.customer and not subject.accounts:
                placeholders.append(AccountRow(id=alerts[-1].account, customer=subject.customer, kind=NO_ACCOUNT))
    if later:
        waiting = sum(suspect.since != NEVER for suspect in later)
        job = {"suspects": later, "waiting_since": waiting_since or now, "unmonitored": waiting}
        jobs.enqueue(SCREEN, [job], delay=WAIT_FOR_THE_PANEL)
    with loading(source="Screening", actor=actor) as load:
        load.add_missing(ALERTS, alerts)
        load.add_missing(ACCOUNTS, placeholders)
        return intake.open_cases(alerts, actor=actor) if alerts else 0


def _subjects(suspects: Iterable[Suspect], position: int) -> list[Screened]:
    earliest: dict[tuple[str | None, str | None], datetime] = {}
    for customer, account, since in suspects:
        earliest[customer, account] = min(since, earliest.get((customer, account), since))
    accounts = accounts_of([customer for customer, _ in earliest if customer], position)
    return [
        Screened(customer, accounts[customer] if customer else [str(account)], since)
        for (customer, account), since in earliest.items()
    ]


def accounts_of(customers: list[str], position: int) -> defaultdict[str, list[str]]:
    if not customers:
        return defaultdict(list)
    found = sql.execute(
        """SELECT customer, array_agg(id ORDER BY kind IS NOT DISTINCT FROM %s, id) FROM accounts_at(%s::bigint)
        WHERE customer = ANY (%s) GROUP BY customer""",
        [NO_ACCOUNT, position, customers],
        prepare=False,
    )
    return defaultdict(list, found.fetchall())


def _calling_for_a_case(results: list[Result]) -> list[Result]:
    """A listed customer has a case of their own. It opens none on the other customers that they pay or are kin to."""
    theirs = {
        (party.other_customer, one.found.hit.entry)
        for one in results
        for party in one.found.parties
        if party.other_customer and party.role in ("counterparty", "relative")
    }
    return [
        one
        for one in results
        if not one.status.is_cleared
        and any((party.other_customer, one.found.hit.entry) not in theirs for party in one.found.parties)
    ]


def _cases_by_account(accounts: list[str]) -> defaultdict[str, list[Case]]:
    """Those that show a hit, or yet may."""
    cases = defaultdict(list)
    for case in Case.objects.filter(Q(hard_stop=True) | Q(closed_at=None), account__in=accounts):
        cases[case.account].append(case)
    return cases


def _is_awaited(case: Case, since: datetime) -> bool:
    """A busy customer always has some case with the panel, so those opened later are not waited for."""
    return case.status == Status.PENDING and (case.opened_at <= since or case.alert.startswith(PREFIX))


def _not_shown(results: list[Result], cases: list[Case]) -> list[Result]:
    shown: defaultdict[tuple[str, str, str], list[_Shown]] = defaultdict(list)
    for case in cases:
        for one in hits_of(case.id):
            shown[one.hit.pairing].append(_Shown(case, one))
    return [one for one in results if not any(_covers(it, one) for it in shown[one.found.hit.pairing])]


def _covers(shown: _Shown, result: Result) -> bool:
    """A case covers a hit until a person has dealt with it. A payment, a change or a withdrawal after that is news."""
    case, hit = shown
    if hit.state is State.CONFIRMED and hit.last_word:
        dealt_with_at, version = hit.last_word.at, hit.last_word.payload.hit.entry_version
    elif case.closed_at:
        dealt_with_at, version = case.closed_at, hit.version_found
    else:
        return True
    is_same_entry = version == result.found.hit.entry_version or hit.state is State.CONFIRMED
    return is_same_entry and all(at <= dealt_with_at for at in _news_times(result))


def _news_times(result: Result) -> list[datetime]:
    return [*(payment.stored_at for payment in result.payments), *filter(None, [result.status.decided_at])]


def _alert(subject: Screened, results: list[Result], now: datetime) -> AlertRow:
    """It is dated so that the panel sees all of the hits, and names the newest payment."""
    payments = [payment for one in results for payment in one.payments]
    newest = max(payments, key=lambda payment: (payment.stored_at, payment.occurred_at, payment.id), default=None)
    news = max((at for one in results for at in _news_times(one)), default=None)
    cause = content_id(sorted(one.found.hit for one in results), news)
    return AlertRow(
        id=PREFIX + cause[:16].upper(),
        raised_at=max((payment.occurred_at for payment in payments), default=now),
        account=newest.own_account if newest else next(iter(subject.accounts), f"{subject.id} ({NO_ACCOUNT})"),
        transaction=newest.id if newest else None,
        rule=RULE,
        source="sanctions",
    )
