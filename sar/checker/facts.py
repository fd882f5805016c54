"""Claims about the subject's profile, and about the record that the report itself supplies."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any

from sar.checker.atoms import keys
from sar.checker.claims import Finding
from sar.checker.ledger import Ledger
from sar.checker.places import REGIONS
from sar.checker.quantities import Quantity, Span, figure
from sar.checker.subject import Subject

PROFILE = {
    "kind": "kind of customer", "born_on": "date of birth", "age": "age", "tax_id": "tax number",
    "address": "address", "city": "city", "region": "state or region", "postcode": "postcode", "country": "country",
    "occupation": "occupation", "expected": "expected monthly volume", "kyc_status": "KYC status",
    "kyc_flags": "KYC flag", "account": "subject's account", "accounts": "number of the subject's accounts",
    "known_account": "account of the subject or a counterparty", "account_kind": "kind of account",
    "opened_at": "date of opening", "customer_since": "opening of the first account",
    "institution": "institution", "account_country": "country of the account",
}  # fmt: skip
RECORD = {
    "review_period": "review period", "threshold": "reporting threshold", "alert_date": "date of the alert",
    "reference": "reference", "activity_code": "activity code", "earlier_reports": "number of earlier reports",
    "earlier_report_date": "filing date of an earlier report", "high_risk_country": "high-risk jurisdiction",
}  # fmt: skip
TITLES = PROFILE | RECORD
NOTHING = "none"


@dataclass(frozen=True)
class Fact:
    """`stated` is among the values on file for `field`. None states only that some value is."""

    field: str
    stated: Any = None
    accounts: frozenset[str] | None = None

    def __str__(self) -> str:
        whose = f" (account {', '.join(sorted(self.accounts))})" if self.accounts else ""
        return f"{TITLES[self.field][0].upper()}{TITLES[self.field][1:]}{whose}: {self.stated or 'on file'}"

    def test(self, ledger: Ledger) -> Finding:
        if self.field not in RECORD:
            ledger.cite(ledger.subject.profile_evidence)
        values = self._on_file(ledger.subject)
        if values is None:
            return Finding(None, f"No {TITLES[self.field]} is on file")
        shown = ", ".join(
            figure(value.value, value.unit) if isinstance(value, Quantity) else str(value) for value in values
        )
        if self.field == "known_account":
            return Finding(False, f"no such account; the subject holds {shown}")
        if self.stated == NOTHING:
            return Finding(not values, shown or NOTHING)
        every = self.accounts is not None and self.field != "account"
        return Finding(
            bool(values) and (all if every else any)(self._fits(value) for value in values), shown or NOTHING
        )

    def _on_file(self, subject: Subject) -> list[Any] | None:
        scope, profile = subject.scope, subject.profile
        rows = [row for account, row in subject.accounts.items() if account in (self.accounts or subject.accounts)]
        reports = scope.earlier_reports
        values: Any
        match self.field:
            case "account" | "known_account":
                return list(subject.accounts)
            case "accounts":
                return [len(subject.accounts)]
            case "kyc_flags":
                return (
                    [flag for flag in (profile.kyc_flags or "").split("|") if flag]
                    if profile.kyc_status or profile.kyc_flags
                    else None
                )
            case "activity_code":
                return None if scope.activity_codes is None else list(scope.activity_codes)
            case "high_risk_country":
                return None if scope.high_risk_countries is None else list(scope.high_risk_countries)
            case "earlier_reports":
                return None if reports is None else [len(reports)]
            case "earlier_report_date":
                return None if reports is None else [report.filed_on for report in reports]
            case "reference":
                values = [*scope.references, *(report.reference for report in reports or ())]
            case "account_kind" | "account_country":
                values = [getattr(row, self.field) for row in rows]
            case "institution":
                values = [scope.institution, *(row.institution for row in rows)]
                return list(dict.fromkeys(filter(None, values))) or None
            case "opened_at":
                values = [row.opened_at and subject.local(row.opened_at).date() for row in rows]
            case "customer_since":
                opened = [row.opened_at for row in rows if row.opened_at]
                values = [subject.local(min(opened)).date()] if len(opened) == len(rows) else []
            case "age":
                values = [profile.born_on and scope.as_of and _age(profile.born_on, subject.local(scope.as_of).date())]
            case "expected":
                values = [_money(profile.expected_monthly_volume, subject.currency or "")]
            case "threshold":
                values = [_money(scope.threshold, scope.threshold_currency)]
            case "review_period":
                values = [scope.period and Span.of_days(*scope.period)]
            case "alert_date":
                values = [scope.alert_date]
            case _:
                values = [getattr(profile, self.field)]
        return [value for value in values if value is not None] or None

    def _fits(self, value: Any) -> bool:
        stated = self.stated
        if stated is None:
            return True
        if isinstance(stated, Quantity):
            return (
                stated.unit == value.unit and stated.holds(value.value)
                if isinstance(value, Quantity)
                else stated.holds(value)
            )
        if isinstance(stated, Span):
            return stated == value if isinstance(value, Span) else stated.first_day <= value <= stated.last_day
        if self.field == "tax_id":
            digits, whole = ("".join(filter(str.isalnum, text)).lower() for text in (stated, value))
            return whole.endswith(digits.lstrip("x")) if len(digits.lstrip("x")) == 4 else digits == whole
        if isinstance(stated, frozenset):
            return value in stated
        if self.field == "region":
            stated, value = REGIONS.get(stated, stated), REGIONS.get(value, value)
        return keys(str(stated)) == keys(str(value))


def _money(amount: Decimal | None, currency: str) -> Quantity | None:
    return None if amount is None else Quantity(amount, unit=currency)


def _age(born: date, today: date) -> int:
    return today.year - born.year - ((today.month, today.day) < (born.month, born.day))
