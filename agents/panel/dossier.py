"""The evidence gathered on one alert."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from agents.catalogue.signal import Signal, Tuned, tuned
from agents.detectors.activity import DAY, MONTH, Activity, between, in_order, leading_up, total
from agents.evidence.activity import (
    ALERT_TRANSACTION,
    BUSY_BASELINE,
    BUSY_PERIOD,
    HISTORY,
    HISTORY_DAYS,
    HISTORY_ROWS,
    LAST_ACTIVITY,
    RATES,
    Payment,
)
from agents.evidence.identity import IDENTIFIERS, PROFILE, RELATIONS, Identifier, Profile
from agents.evidence.outcomes import LOSSES
from agents.policy.policy import Policy
from cases.evidence.query import Evidence, Query
from cases.ledger.rows import AlertRow
from cases.lifecycle.findings import Finding, Specialist

if TYPE_CHECKING:
    from agents.learning.traffic.customers import Assessment

R = TypeVar("R")
S = TypeVar("S", bound=Signal)

HISTORIES = (HISTORY.name, BUSY_PERIOD.name, BUSY_BASELINE.name)


class Concern(NamedTuple):
    """What a signal found, at its full weight and with the rows themselves."""

    code: str
    weight: float
    text: str
    cites: Sequence[str]
    rows: Sequence[Any]
    hard_stop: bool
    flows: int = 1

    @property
    def payments(self) -> list[Payment]:
        return [row for row in self.rows if isinstance(row, Payment)]


@dataclass(eq=False)
class Dossier:
    """Evidence sees what was dated and known up to `until`: the time of the alert, except on a second look."""

    alert: AlertRow
    until: datetime
    position: int
    policy: Policy
    # A replay sees the customer as they were known at the alert. A live case sees all that is known of them.
    is_replay: bool = False
    evidence: dict[str, Evidence[Any]] = field(default_factory=dict)
    read_by: dict[str, list[Specialist]] = field(default_factory=dict)
    findings: dict[Specialist, Finding] = field(default_factory=dict)
    concerns: list[Concern] = field(default_factory=list)
    assessment: "Assessment | None" = None  # by the monitoring model
    swept: "Dossier | None" = None  # the dossier that this is one moment of
    # The alert's time, or that of a later transaction that it names or carries.
    raised_at: datetime = field(init=False)
    _found: dict[Any, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.raised_at = self.alert.raised_at
        self.reach(self.alert.carried_until)

    def reach(self, time: datetime | None) -> None:
        """Clocks differ, so a payment may be dated after its own alert."""
        if time and time > self.raised_at:
            self.raised_at, self.until = time, max(self.until, time)

    def at(self, row: Payment) -> "Dossier":
        """The same customer as they stood just after one of these rows, with no more reading."""
        time = row.occurred_at
        account = row.from_account if row.from_account in self.activity.accounts else row.to_account
        alert = AlertRow(id=row.id, raised_at=time, account=str(account), transaction=row.id, is_own=True)
        timeless = (PROFILE.name, RELATIONS.name, RATES.name, *HISTORIES)
        evidence = {name: self.evidence[name] for name in timeless if name in self.evidence}
        then = Dossier(alert, time, self.position, self.policy, self.is_replay, evidence, swept=self)
        then.transaction, then.signals, then.accounts, then.is_busy = row, self.signals, self.accounts, False
        then.as_read = self.as_read.stretch(then.horizon, then.review_start, time)
        return then

    @cached_property
    def signals(self) -> Tuned:
        return tuned(self.policy)

    def signal(self, kind: type[S]) -> S:
        signal = self.signals.all[kind.code]
        assert isinstance(signal, kind)
        return signal

    def once(self, find: Callable[["Dossier"], R]) -> R:
        """What a detector finds, worked out once however many signals ask."""
        if find not in self._found:
            self._found[find] = find(self)
        return self._found[find]

    def rows(self, query: Query[R]) -> list[R]:
        """The rows of evidence that has been read; none if there was no cause to read it."""
        return found.rows if (found := self.evidence.get(query.name)) else []

    @cached_property
    def focus(self) -> datetime:
        """When the activity took place that the alert is about, which may be weeks before the alert."""
        if self.transaction:
            return min(self.raised_at, self.transaction.occurred_at + DAY)
        last_used = next((row.last_used for row in self.rows(LAST_ACTIVITY) if row.last_used), self.raised_at)
        return min(self.raised_at, last_used + DAY)

    @cached_property
    def review_start(self) -> datetime:
        return min(self.focus, self.alert.raised_at) - self.policy.detection.review_days * DAY

    @property
    def review_end(self) -> datetime:
        return min(self.until, self.raised_at + MONTH)

    @property
    def question_start(self) -> datetime:
        """The oldest activity that the alert may be about: before the review, for a late alert or what it carries."""
        late = timedelta() if self.alert.transaction else self.policy.detection.late_days * DAY
        return min(self.review_start - late, self.alert.carried_from or self.review_start)

    @property
    def horizon(self) -> datetime:
        """The history is read from here."""
        review = self.policy.detection.review_days * DAY
        return min(self.review_start + review - HISTORY_DAYS * DAY, self.question_start)

    @property
    def known_since(self) -> datetime:
        """From when the history shows what the customer did, and what they did not."""
        return max(self.profile.first_activity or self.raised_at, self.horizon)

    @property
    def profile(self) -> Profile:
        return self.rows(PROFILE)[0]

    @cached_property
    def accounts(self) -> list[str]:
        return [self.alert.account, *self.profile.other_accounts]

    @cached_property
    def transaction(self) -> Payment | None:
        """The transaction that the alert names, if the ledger had it and it is this customer's."""
        return next(
            (row for row in self.rows(ALERT_TRANSACTION) if {row.from_account, row.to_account} & {*self.accounts}), None
        )

    @cached_property
    def in_question(self) -> list[Payment]:
        """The rows that the alert is about: those it names or carries. If it names none, all that it may mean."""
        rows, alert = self.as_read.rows, self.alert
        if self.transaction is None:
            return list(between(rows, self.question_start, self.review_end))
        carried = (
            between(rows, alert.carried_from, alert.carried_until) if alert.carried_from and alert.carried_until else []
        )
        return in_order([*carried, self.transaction])

    @cached_property
    def latest(self) -> Sequence[Payment]:
        """The rows of the very moment."""
        return between(self.as_read.rows, self.raised_at, self.raised_at)

    @cached_property
    def is_latest_routine(self) -> bool:
        return all(map(self.activity.is_routine, self.latest))

    def is_latest_with_stranger(self, within: timedelta) -> bool:
        activity, start = self.as_read, self.raised_at - within
        return not all(activity.dealt_with(activity.party(row), start) for row in self.latest)

    @cached_property
    def history_names(self) -> list[str]:
        return [name for name in HISTORIES if name in self.evidence]

    @cached_property
    def is_busy(self) -> bool:
        """Whether one look did not take in the whole history."""
        rows = self.rows(HISTORY)
        if len(rows) < HISTORY_ROWS:
            return False
        own = {*self.accounts}
        sides = Counter(
            (row.from_account, True) if row.from_account in own else (row.to_account, False) for row in rows
        )
        return max(sides.values()) >= HISTORY_ROWS

    @cached_property
    def activity(self) -> Activity:
        return self.as_read if self.within_profile else replace(self.as_read, trusts_baseline=False)

    @cached_property
    def history(self) -> list[Payment]:
        if self.is_busy:
            return self._less_losses(
                in_order([*self.rows(BUSY_BASELINE), *self.rows(HISTORY), *self.rows(BUSY_PERIOD)])
            )
        return self._less_losses(self.rows(HISTORY)[::-1])

    def _less_losses(self, rows: list[Payment]) -> list[Payment]:
        """What a victim was found to have lost, and had paid the same payee by then, is neither news nor a habit."""
        if not (losses := self.rows(LOSSES)):
            return rows
        found = {loss.payee: loss.known_at for loss in losses if loss.payee}
        lost = {loss.transaction for loss in losses}
        lost |= {row.id for row in rows if row.to_account in found and row.occurred_at <= found[row.to_account]}
        return [row for row in rows if row.id not in lost or row.id == self.alert.transaction]

    @cached_property
    def as_read(self) -> Activity:
        policy, known = self.policy, self.policy.detection.dollars_in_a_unit
        rates = {}
        for row in self.rows(RATES):
            if row.to_currency in known:
                rates[row.currency] = float(row.rate) * known[row.to_currency]
            elif row.currency in known:
                rates[row.to_currency] = known[row.currency] / float(row.rate)
        period = self.review_start, self.review_end
        return Activity(frozenset(self.accounts), self.history, *period, policy.detection, policy.explanations, rates)

    @cached_property
    def currency(self) -> str | None:
        """The currency of the expected activity: as recorded, or else the one that the customer mostly uses."""
        if self.profile.volume_currency:
            return self.profile.volume_currency
        currencies = [row.currency for row in self.as_read.rows]
        return max(sorted(set(currencies)), key=currencies.count, default=None)

    @cached_property
    def month_of_activity(self) -> list[Payment]:
        """The 30 days' credits or debits in that currency, whichever come to more."""
        sides = (leading_up(rows, self.focus, MONTH) for rows in (self.as_read.credits, self.as_read.debits))
        return max(([row for row in rows if row.currency == self.currency] for rows in sides), key=total)

    @cached_property
    def times_declared(self) -> float | None:
        declared = self.profile.expected_monthly_volume
        return float(total(self.month_of_activity) / declared) if declared else None

    @property
    def within_profile(self) -> bool:
        """A volume that was never declared counts neither for nor against."""
        return (self.times_declared or 0) < self.policy.detection.profile_multiple

    @cached_property
    def other_party(self) -> str | None:
        """The far side of the alert's transaction."""
        party = self.as_read.counterparty(self.transaction) if self.transaction else None
        return None if party in self.accounts else party

    def name_of(self, account: str | None) -> str:
        """The holder's name, where one of the customer's payments or the ledger gives it."""
        rows = (row for row in reversed(self.as_read.rows) if row.party_name)
        return next((str(row.party_name) for row in rows if self.as_read.counterparty(row) == account), str(account))

    def identifier(self, kind: str, value: str | None) -> Identifier | None:
        return next((row for row in self.rows(IDENTIFIERS) if (row.kind, row.value) == (kind, value)), None)

    def is_settled(self, kind: str, value: str | None) -> bool:
        """Whether the customer was using this device or address well before the alert."""
        known = self.identifier(kind, value)
        return known is not None and self.raised_at - known.first_seen >= self.policy.detection.settled_days * DAY
