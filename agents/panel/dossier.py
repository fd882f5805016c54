"""The evidence gathered on one alert. It is read for many alerts at once, and each piece only once."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, TypeVar

from agents.detectors.activity import MONTH, Activity, leading_up, total, when
from agents.evidence.activity import ALERT_TRANSACTION, CASH_AND_LARGEST, HISTORY, HISTORY_ROWS, Movement
from agents.evidence.identity import IDENTIFIERS, PROFILE, Identifier, Profile
from agents.evidence.network import COUNTERPARTY, SHARERS
from agents.policy.policy import Policy
from cases.evidence.query import Evidence, Query
from cases.ledger.rows import AlertRow
from cases.lifecycle.findings import Finding, Specialist

R = TypeVar("R")
Parameters = Mapping[str, Any]

# A thief's device is linked to the account too, by the time the alert is raised.
SETTLED_AFTER = timedelta(days=5)
IDENTIFIERS_FOLLOWED = 30
BASELINE_SAMPLE = "baseline_sample"


@dataclass(eq=False)
class Dossier:
    """Evidence sees what was dated and known up to `until`: the time of the alert, except on a second look."""

    alert: AlertRow
    until: datetime
    position: int
    policy: Policy
    evidence: dict[str, Evidence[Any]] = field(default_factory=dict)
    read_by: dict[str, list[Specialist]] = field(default_factory=dict)
    findings: dict[Specialist, Finding] = field(default_factory=dict)

    def rows(self, query: Query[R]) -> list[R]:
        """The rows of evidence that has been read; none if there was no cause to read it."""
        return found.rows if (found := self.evidence.get(query.name)) else []

    @property
    def raised_at(self) -> datetime:
        return self.alert.raised_at

    @property
    def review_start(self) -> datetime:
        return self.raised_at - timedelta(days=self.policy.detection.review_days)

    @property
    def review_end(self) -> datetime:
        return min(self.until, self.raised_at + MONTH)

    @property
    def profile(self) -> Profile:
        return self.rows(PROFILE)[0]

    @cached_property
    def accounts(self) -> list[str]:
        return [self.alert.account, *self.profile.other_accounts]

    @cached_property
    def transaction(self) -> Movement | None:
        """The transaction that the alert names, if the ledger had it and it is this customer's."""
        return next(
            (row for row in self.rows(ALERT_TRANSACTION) if {row.from_account, row.to_account} & {*self.accounts}), None
        )

    @cached_property
    def history_names(self) -> list[str]:
        return [name for name in (HISTORY.name, BASELINE_SAMPLE, CASH_AND_LARGEST.name) if name in self.evidence]

    @cached_property
    def is_busy(self) -> bool:
        """Whether the history was cut short."""
        rows = self.rows(HISTORY)
        if len(rows) < HISTORY_ROWS:
            return False
        sides = Counter(
            (row.from_account, True) if row.from_account in self.accounts else (row.to_account, False) for row in rows
        )
        return max(sides.values()) >= HISTORY_ROWS

    @cached_property
    def activity(self) -> Activity:
        return self._as_read if self.within_profile else replace(self._as_read, trusts_baseline=False)

    @cached_property
    def _as_read(self) -> Activity:
        rows = self.rows(HISTORY)[::-1]
        if self.is_busy:
            merged = {row.id: row for name in self.history_names for row in self.evidence[name].rows}
            rows = sorted(merged.values(), key=lambda row: (when(row), row.id))
        return Activity(frozenset(self.accounts), rows, self.review_start, self.review_end, self.policy.detection)

    @cached_property
    def currency(self) -> str | None:
        """The currency that the customer mostly uses, which a declared volume is taken to be in."""
        currencies = [row.currency for row in self._as_read.rows]
        return max(sorted(set(currencies)), key=currencies.count, default=None)

    @cached_property
    def month_of_activity(self) -> list[Movement]:
        """The last 30 days' credits or debits in that currency, whichever come to more."""
        sides = (leading_up(rows, self.raised_at, MONTH) for rows in (self._as_read.credits, self._as_read.debits))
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
        party = self.activity.counterparty(self.transaction) if self.transaction else None
        return None if party in self.accounts else party

    @cached_property
    def pays_own_name(self) -> bool:
        """Whether the alert's payment went to an outside account that is held in the customer's name."""
        holders = [row.holder.casefold().split() for row in self.rows(COUNTERPARTY) if row.holder]
        outgoing = self.transaction is not None and self.transaction.from_account in self.accounts
        return outgoing and (self.profile.name or "").casefold().split() in holders

    def name_of(self, account: str | None) -> str:
        holder = next((row.holder for row in self.rows(COUNTERPARTY) if row.id == account), None)
        return f"{holder} ({account})" if holder else str(account)

    def identifier(self, kind: str, value: str | None) -> Identifier | None:
        return next((row for row in self.rows(IDENTIFIERS) if (row.kind, row.value) == (kind, value)), None)

    def is_settled(self, kind: str, value: str | None) -> bool:
        """Whether the customer was using this device or address well before the alert."""
        known = self.identifier(kind, value)
        return known is not None and self.raised_at - known.first_seen >= SETTLED_AFTER


@dataclass(frozen=True)
class Reader:
    """One specialist's access to the evidence layer, for a batch of dossiers at one ledger position."""

    specialist: Specialist
    dossiers: Sequence[Dossier]

    def read(self, query: Query[Any], parameters: Callable[[Dossier], Parameters | None], *, name: str = "") -> None:
        """Runs the query, as of each alert, for every dossier that lacks it and gives it parameters."""
        name = name or query.name
        wanted = [(one, given) for one in self.dossiers if name not in one.evidence and (given := parameters(one))]
        subjects = [{"as_of": one.until, **given} for one, given in wanted]
        for (one, _), evidence in zip(wanted, query.run(subjects, self.dossiers[0].position), strict=True):
            one.evidence[name] = evidence
        for one in self.dossiers:
            if name in one.evidence and self.specialist not in (readers := one.read_by.setdefault(name, [])):
                readers.append(self.specialist)

    def read_subject(self) -> None:
        self.read(PROFILE, lambda one: {"account": one.alert.account})
        self.read(
            ALERT_TRANSACTION, lambda one: {"transaction": one.alert.transaction} if one.alert.transaction else None
        )

    def read_activity(self) -> None:
        self.read(HISTORY, lambda one: {"accounts": one.accounts, "as_of": one.review_end})
        self.read(
            CASH_AND_LARGEST, lambda one: {"accounts": one.accounts, "as_of": one.review_end} if one.is_busy else None
        )
        self.read(
            HISTORY,
            lambda one: {"accounts": one.accounts, "as_of": one.review_start} if one.is_busy else None,
            name=BASELINE_SAMPLE,
        )

    def read_counterparty(self, wanted: Callable[[Dossier], object]) -> None:
        self.read(COUNTERPARTY, lambda one: {"account": one.other_party} if one.other_party and wanted(one) else None)

    def read_identifiers(self) -> None:
        self.read(IDENTIFIERS, lambda one: {"accounts": one.accounts})

    def read_sharers(self) -> None:
        self.read_identifiers()
        self.read(SHARERS, _identifiers_to_follow)


def _identifiers_to_follow(dossier: Dossier) -> Parameters | None:
    seen = [("device", dossier.alert.device), ("ip", dossier.alert.ip)]
    # Addresses on the internet are many and say little, so they come last.
    seen += sorted(((row.kind, row.value) for row in dossier.rows(IDENTIFIERS)), key=lambda pair: pair[0] == "ip")
    if not (followed := [pair for pair in dict.fromkeys(seen) if pair[1]][:IDENTIFIERS_FOLLOWED]):
        return None
    kinds, values = zip(*followed, strict=True)
    return {
        "kinds": kinds,
        "values": values,
        "accounts": dossier.accounts,
        "hub": dossier.policy.detection.hub_accounts,
    }
