"""Claims about the subject's profile, alerts and links, and about the record that the report itself supplies."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from cases.watchlists.evidence import ENTRY
from sar.checker.proof.claims import Finding
from sar.checker.proof.ledger import Ledger
from sar.checker.proof.queries import Profile
from sar.checker.proof.selection import ANY_STATUS, Selection
from sar.checker.scope import WatchlistMatch
from sar.checker.subject import Subject
from sar.checker.words.atoms import keys
from sar.checker.words.places import REGIONS
from sar.checker.words.quantities import Quantity, Span

NOTHING = "none"
TITLES = {
    "kind": "kind of customer", "born_on": "date of birth", "tax_id": "tax number", "region": "state or region",
    "expected": "expected monthly volume", "kyc_status": "KYC status", "kyc_flags": "KYC flag",
    "account": "subject's account", "accounts": "number of the subject's accounts", "account_kind": "kind of account",
    "opened_at": "date of opening", "customer_since": "opening of the first account",
    "account_country": "country of the account", "threshold": "reporting threshold",
    "earlier_reports": "number of earlier reports", "earlier_report_date": "filing date of an earlier report",
    "high_risk_country": "high-risk jurisdiction", "account_use": "kind of account holder",
}  # fmt: skip
LINK_TITLES = {
    "shared": "number of other accounts that share a",
    "seen": "first sight of a",
    "new": "first sight of a new",
}

Values = list[Any] | None


def _known(values: Iterable[Any]) -> Values:
    """The values on file, or None where there are none, since what is missing is not known."""
    return list(dict.fromkeys(value for value in values if value is not None)) or None


def _money(amount: Decimal | None, *currencies: str) -> Values:
    return None if amount is None else _known(Quantity(amount, unit=currency) for currency in currencies)


def _days(subject: Subject, moments: Iterable[datetime | None]) -> Values:
    return _known(moment and subject.local(moment).date() for moment in moments)


def _age(born: date | None, today: datetime | None) -> Values:
    return [today.year - born.year - ((today.month, today.day) < (born.month, born.day))] if born and today else None


def _flags(profile: Profile) -> Values:
    return list(filter(None, (profile.kyc_flags or "").split("|"))) if profile.kyc_status or profile.kyc_flags else None


RECORD: dict[str, Callable[[Subject], Any]] = {
    "review_period": lambda s: s.scope.period and [Span.of_days(*s.scope.period)],
    "threshold": lambda s: _money(s.scope.threshold, s.scope.threshold_currency),
    "reference": lambda s: s.references or None,
    "activity_code": lambda s: s.scope.activity_codes,
    "high_risk_country": lambda s: s.scope.high_risk_countries,
    "earlier_reports": lambda s: None if s.scope.earlier_reports is None else [len(s.scope.earlier_reports)],
    "earlier_report_date": lambda s: s.scope.earlier_reports and [r.filed_on for r in s.scope.earlier_reports],
}
# Any other field is a column of the profile.
PROFILE: dict[str, Callable[[Subject, list[Profile]], Values]] = {
    "account": lambda s, _: list(s.accounts),
    "accounts": lambda s, _: [len(s.accounts)],
    "account_kind": lambda _, rows: _known(row.account_kind for row in rows),
    "account_use": lambda _, rows: _known("business" if row.account_kind == "business" else row.kind for row in rows),
    "account_country": lambda _, rows: _known(row.account_country for row in rows),
    "institution": lambda s, rows: _known([s.scope.institution, *(row.institution for row in rows)]),
    "opened_at": lambda s, rows: _days(s, (row.opened_at for row in rows)),
    "customer_since": lambda s, rows: sorted(_days(s, (row.opened_at for row in rows)) or [])[:1] or None,
    "expected": lambda s, _: _money(s.profile.expected_monthly_volume, *s.profile_currencies),
    "age": lambda s, _: _age(s.profile.born_on, s.scope.as_of),
    "kyc_flags": lambda s, _: _flags(s.profile),
}


@dataclass(frozen=True)
class Fact:
    """`stated` is among the values on file for `field`. None states only that some value is."""

    field: str
    stated: Any = None
    accounts: frozenset[str] | None = None

    @property
    def title(self) -> str:
        prefix, _, rest = self.field.partition("_")
        return (
            f"{LINK_TITLES[prefix]} {rest}"
            if prefix in LINK_TITLES
            else TITLES.get(self.field, self.field.replace("_", " "))
        )

    def __str__(self) -> str:
        whose = f" (account {', '.join(sorted(self.accounts))})" if self.accounts else ""
        stated = " or ".join(map(str, sorted(self.stated))) if isinstance(self.stated, frozenset) else self.stated
        return f"{self.title[0].upper()}{self.title[1:]}{whose}: {'on file' if stated is None else stated}"

    def test(self, ledger: Ledger) -> Finding:
        values = self._on_file(ledger)
        if values is None:
            return Finding(None, f"No {self.title} is on file")
        shown = ", ".join(map(str, values[:10])) or NOTHING
        if self.stated == NOTHING:
            return Finding(not values, shown)
        # "Accounts 1234 and 5678 were opened in May" is said of both.
        agree = all if self.accounts and self.field in PROFILE and self.field != "institution" else any
        return Finding(bool(values) and agree(map(self._fits, values)), shown)

    def _on_file(self, ledger: Ledger) -> Values:
        subject = ledger.subject
        prefix, _, rest = self.field.partition("_")
        if self.field in RECORD:
            return RECORD[self.field](subject)
        if prefix == "alert":
            ledger.cite(subject.alerts)
            return _on_alerts(subject, rest)
        if prefix in LINK_TITLES:
            ledger.cite(subject.links)
            return _on_links(subject, prefix, rest, self.accounts)
        ledger.cite(subject.profile_evidence)
        if self.field not in PROFILE:
            return _known([getattr(subject.profile, self.field)])
        return PROFILE[self.field](
            subject, [subject.accounts[account] for account in self.accounts or subject.accounts]
        )

    def _fits(self, value: Any) -> bool:
        stated = self.stated
        if stated is None:
            return True
        if isinstance(stated, Quantity):
            figure = value if isinstance(value, Quantity) else Quantity(Decimal(value))
            return stated.unit == figure.unit and stated.holds(figure.value)
        if isinstance(stated, Span):
            return stated == value if isinstance(value, Span) else stated.first_day <= value <= stated.last_day
        if isinstance(stated, frozenset):
            return value in stated
        if self.field == "tax_id":
            digits, whole = ("".join(filter(str.isalnum, text)).lower().lstrip("x") for text in (stated, value))
            return whole.endswith(digits) if len(digits) == 4 else digits == whole
        if self.field == "region":
            stated, value = REGIONS.get(stated, stated), REGIONS.get(value, value)
        return keys(str(stated)) == keys(str(value))


def _on_alerts(subject: Subject, column: str) -> Values:
    """Where the report names an alert, "the alert" is that one."""
    alerts = [row for row in subject.alerts.rows if row.alert in subject.scope.references] or subject.alerts.rows
    if column == "date":
        return _known([subject.scope.alert_date]) or _days(subject, (alert.raised_at for alert in alerts))
    return _known(getattr(alert, column) for alert in alerts)


def _on_links(subject: Subject, question: str, kind: str, accounts: frozenset[str] | None) -> Values:
    links = [
        link for link in subject.links.rows if link.kind == kind and link.account in (accounts or subject.accounts)
    ]
    if not links:
        return None
    if question == "shared":
        altogether = {account for link in links for account in link.other_accounts}
        return sorted({len(altogether), *(len(link.other_accounts) for link in links if link.other_accounts)})
    return _days(subject, (link.first_seen_at for link in links if question == "seen" or link is not links[0])) or []


@dataclass(frozen=True)
class Screened:
    """A name matched this watchlist entry, and no reviewer has cleared it."""

    role: str
    name: str
    listed_as: str
    citation: str

    def __str__(self) -> str:
        return f"The {self.role} “{self.name}” matches “{self.listed_as}” on the {self.citation}"

    def test(self, ledger: Ledger) -> Finding:
        scope = ledger.subject.scope
        cited = [one for one in scope.watchlist_matches or () if one.citation == self.citation]
        ledger.cite(ENTRY.one(scope.position, entry=cited[0].entry))

        def spelled(match: "Screened | WatchlistMatch") -> object:
            # A quotation is read without the full stop that may end it.
            return match.role, keys(match.name.rstrip(".,")), keys(match.listed_as.rstrip(".,"))

        holds = spelled(self) in map(spelled, cited)
        return Finding(holds, "; ".join(f"the {one.role} “{one.name}” matches “{one.listed_as}”" for one in cited))


@dataclass(frozen=True)
class KnownAccount:
    """An account that is neither the subject's nor a counterparty's must at least be in the ledger."""

    name: str
    id: str

    def __str__(self) -> str:
        return f"The ledger knows {self.name}"

    def test(self, ledger: Ledger) -> Finding:
        if ledger.rows(Selection(accounts=frozenset({self.id}), status=ANY_STATUS)):
            return Finding(True, self.name)
        return Finding(False, f"no such account; the subject holds {', '.join(ledger.subject.accounts)}")
