"""Testing a rule on history: what it would have raised, what that adds, and how it moves with each figure."""

import heapq
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import NamedTuple, TypeVar

import msgspec
from django.db import transaction
from django.utils import timezone
from msgspec.structs import replace

from agents.catalogue.signal import title_of
from agents.detectors.activity import DAY, MONTH
from agents.models import RuleHit, RuleTest
from agents.monitoring.subjects import Span, spans_of
from agents.monitoring.watching import Watch, find_alarms, in_batches
from agents.panel.run import logged_findings
from agents.policy.policy import Policy
from agents.policy.versions import Versioned
from agents.rules.definition import Rule, digest
from agents.rules.frauds import KnownFrauds
from agents.rules.hits import Hit, on_cases, on_transactions
from agents.rules.signal import RuleSignal
from agents.rules.variants import figures_of, variants_of
from agents.rules.wording import figure
from cases.evidence.query import plan_for_lookups
from cases.ledger.loading import current_position
from cases.lifecycle.events import CaseOpened
from cases.lifecycle.intake import case_id
from cases.log.reading import read_kind
from cases.models import Case, Load
from sentry_site.db import sql
from sentry_site.presentation.wording import duration

T = TypeVar("T")
Progress = Callable[[str, int, int], None]

MOST_SECONDS, MOST_SECONDS_A_QUERY = 600, 60
SECONDS_BEFORE_AN_ESTIMATE = 15
SAMPLES, COMPARED, CASES_AT_ONCE = 20, 200, 200


class RefusedError(Exception):
    """Why the rule cannot be tested."""


class Yield(msgspec.Struct):
    alerts: int  # or cases, for a rule that raises no alerts
    a_month: float
    on_fraud: int  # of the alerts
    caught: int  # customers with a known fraud


class Setting(msgspec.Struct):
    value: str
    is_current: bool
    found: Yield


class Sensitivity(msgspec.Struct):
    label: str
    path: str
    settings: list[Setting]


class Result(msgspec.Struct):
    start: datetime
    end: datetime
    found: Yield
    hits: int
    customers: int
    frauds: int
    by_month: list[tuple[str, int]]
    compared: int  # the alerts that were compared with the other signals
    alone: int  # of those, with no other signal
    overlaps: list[tuple[str, int]]
    sensitivities: list[Sensitivity]


class Raised(NamedTuple):
    subject: str
    at: datetime
    account: str
    alert: str  # of a case


class Tally:
    """One variant's hits. As at a desk where nobody closes a case, later hits join an alert for as long as they may."""

    def __init__(self, frauds: KnownFrauds, joining: timedelta | None) -> None:
        self.frauds, self.joining = frauds, joining
        self.raised: list[Raised] = []
        self.hits = 0
        self.on_fraud: set[Raised] = set()

    def add(self, hit: Hit) -> bool:
        """Whether it is a new alert. A subject's hits come together, and in order."""
        last = self.raised[-1] if self.raised else None
        joins = bool(self.joining and last and last.subject == hit.subject and hit.at - last.at <= self.joining)
        if not joins:
            self.raised.append(Raised(hit.subject, hit.at, hit.dossier.alert.account, hit.dossier.alert.id))
        if self.frauds.near(hit.subject, hit.at):
            self.on_fraud.add(self.raised[-1])
        self.hits += 1
        return not joins

    def over(self, period: timedelta) -> Yield:
        alerts, caught = len(self.raised), len({one.subject for one in self.on_fraud})
        return Yield(alerts, alerts * (MONTH / max(period, DAY)), len(self.on_fraud), caught)


class Trial:
    def __init__(self, test: RuleTest, active: Versioned, progress: Progress) -> None:
        self.test, self.rule, self.progress = test, msgspec.convert(test.rule, Rule), progress
        self.active, self.policy, self.position = active, active.policy, current_position()
        self.start, self.end = _period(self.rule, test.days, self.position)
        self.frauds = KnownFrauds(self.start, self.end, self.position)
        self.began = time.monotonic()

    def run(self) -> tuple[Result, list[RuleHit]]:
        varied = [(one, variants_of(self.rule, one, self.policy)) for one in figures_of(self.rule)]
        rules = dict.fromkeys([self.rule, *(rule for _, variants in varied for rule in variants.values())])
        joining = self.policy.monitoring.open_days * DAY if self.rule.raises_alerts else None
        tallies = {rule: Tally(self.frauds, joining) for rule in rules}
        signals = [RuleSignal(rule, self.policy.listed) for rule in rules]
        samples: dict[str, RuleHit] = {}
        for hits in self._on_transactions(signals) if self.rule.raises_alerts else self._on_cases(signals):
            alerts = [hit for hit in hits if tallies[hit.signal.rule].add(hit) and hit.signal is signals[0]]
            samples = self._sample(samples, alerts)
        own, period = tallies[self.rule], self.end - self.start
        compared = heapq.nsmallest(COMPARED, own.raised, key=digest)
        others = self._other_alarms(compared) if self.rule.raises_alerts else self._other_reasons(compared)
        days = [*(self.start + number * DAY for number in range(period.days + 1)), self.end]
        months = Counter(dict.fromkeys(map(_month, days), 0))
        months.update(_month(one.at) for one in own.raised)
        result = Result(
            start=self.start,
            end=self.end,
            found=own.over(period),
            hits=own.hits,
            customers=len({one.subject for one in own.raised}),
            frauds=len(self.frauds.times),
            by_month=list(months.items()),
            compared=len(compared),
            alone=others.count(set()),
            overlaps=Counter(title_of(code) for codes in others for code in sorted(codes)).most_common(),
            sensitivities=[
                Sensitivity(
                    one.label,
                    ".".join(map(str, one.path)),
                    [Setting(figure(v), v == one.value, tallies[rule].over(period)) for v, rule in variants.items()],
                )
                for one, variants in varied
            ],
        )
        return result, list(samples.values())

    def _sample(self, kept: dict[str, RuleHit], alerts: Iterable[Hit]) -> dict[str, RuleHit]:
        """By a hash, so that the sample is fair, and much the same after a small change to the rule."""
        new = {digest([hit.subject, hit.at]): hit for hit in alerts}
        return {key: kept.get(key) or new[key].record(self.test) for key in sorted({*kept, *new})[:SAMPLES]}

    def _on_transactions(self, signals: Sequence[RuleSignal]) -> Iterator[list[Hit]]:
        last_load = Load.objects.order_by("id").values_list("id", flat=True).last() or 0
        batches = list(in_batches(spans_of(0, last_load, self.position, self.start)))
        for spans in self._paced("Reading the ledger", batches):
            with _bounded():
                hits = list(on_transactions(signals, spans, self.policy, self.position, replay=True))
            yield hits

    def _on_cases(self, signals: Sequence[RuleSignal]) -> Iterator[list[Hit]]:
        ids = list(Case.objects.filter(raised_at__gte=self.start).values_list("id", flat=True))
        batches = [ids[first : first + CASES_AT_ONCE] for first in range(0, len(ids), CASES_AT_ONCE)]
        for cases in self._paced("Reading past cases", batches):
            with _bounded():
                hits = list(on_cases(signals, read_kind(CaseOpened, cases), self.policy, self.position, replay=True))
            yield hits

    def _other_alarms(self, compared: Sequence[Raised]) -> list[set[str]]:
        """For each alert, the other signals that raise one on the same customer within a month of it."""
        others = _without(self.policy, self.rule.name, (self.test.draft.replaces or {}).get("name"))
        watch = Watch(Versioned(0, others), self.position, since=self.start, replay=True)
        spans = [Span(account, self.start, self.end, 500) for account in {one.account for one in compared}]
        found: dict[str, list[tuple[datetime, str]]] = defaultdict(list)
        for batch in self._paced("Comparing with the other signals", list(in_batches(spans))):
            with _bounded():
                for alarm in (alarm for alarms in find_alarms(batch, watch) for alarm in alarms):
                    at = alarm.moment.dossier.raised_at
                    found[alarm.moment.source.alert.account] += [(at, concern.code) for concern in alarm.concerns]
        return [{code for at, code in found[one.account] if abs(at - one.at) <= MONTH} for one in compared]

    def _other_reasons(self, compared: Sequence[Raised]) -> list[set[str]]:
        """For each case, the other signals that weighed in it."""
        cases, least = [case_id(one.alert) for one in compared], self.policy.decisions.corroborating_risk / 100
        logged = logged_findings(cases)
        reasons = ([reason for finding in logged.get(case, []) for reason in finding.reasons] for case in cases)
        return [
            {one.code for one in some if one.hard_stop or one.weight >= least} - {self.rule.code} for some in reasons
        ]

    def _paced(self, step: str, batches: Sequence[T]) -> Iterator[T]:
        """It refuses as soon as it can tell that the whole would take too long."""
        began = time.monotonic()
        for done, batch in enumerate(batches):
            spent = time.monotonic() - began
            whole = began - self.began + spent * len(batches) / max(done, 1)
            if done and spent >= SECONDS_BEFORE_AN_ESTIMATE and whole > MOST_SECONDS:
                raise RefusedError(
                    f"The test would take about {duration(timedelta(seconds=whole))}, and may take "
                    f"{duration(timedelta(seconds=MOST_SECONDS))}. Choose a shorter period, or narrow the rule with "
                    "a channel or an amount."
                )
            self.progress(step, done, len(batches))
            yield batch


@contextmanager
def _bounded() -> Iterator[None]:
    with transaction.atomic():
        plan_for_lookups()
        sql.execute("SELECT set_config('statement_timeout', %s, true)", [f"{MOST_SECONDS_A_QUERY}s"])
        yield


def _month(time: datetime) -> str:
    return f"{timezone.localtime(time):%b %Y}"


def _without(policy: Policy, *names: str | None) -> Policy:
    return replace(policy, rules=tuple(rule for rule in policy.rules if rule.name not in names))


def _period(rule: Rule, days: int, position: int) -> tuple[datetime, datetime]:
    """The last so many days that there is anything in. A date in the future is a slip, and does not count."""
    if rule.raises_alerts:
        times = "SELECT occurred_at AS at FROM transactions_at(%(position)s)"
        nothing = "The ledger holds no transactions yet. Import some history first."
    else:
        times = "SELECT raised_at AS at FROM cases_case"
        nothing = "This rule acts on cases, and there are none yet."
    [(first, last)] = sql.execute(
        f"SELECT min(at), coalesce(max(at) FILTER (WHERE at <= now()), max(at)) FROM ({times}) dated",
        {"position": position},
    )
    if first is None:
        raise RefusedError(nothing)
    return max(first, last - days * DAY), last
