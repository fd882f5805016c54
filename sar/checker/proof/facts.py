"""Claims about a party's profile, alerts and links, and about the record that the report itself supplies."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from babel.numbers import get_territory_currencies

from sar.checker.proof.queries import ALERTS, LINKS, PROFILE, RELATIONS, Profile, Related
from sar.checker.subject import Cast
from sar.checker.words.atoms import keys
from sar.checker.words.places import REGIONS
from sar.checker.words.quantities import Quantity, Span

WHOLE = 100
CASH_THRESHOLD = Quantity(Decimal(10_000), unit="USD")
# What is on file, or None where nothing is, since what is missing is not known.
OnFile = list[Any] | None
# Said of several accounts, these must hold of each.
OF_EACH_ACCOUNT = ("opened_at", "account_kind")


def _known(values: Iterable[Any]) -> OnFile:
    return list(dict.fromkeys(value for value in values if value is not None)) or None


def threshold(cast: Cast) -> Quantity:
    scope = cast.scope
    return Quantity(scope.threshold, unit=scope.threshold_currency) if scope.threshold else CASH_THRESHOLD


def expected_volume(cast: Cast, profile: Profile) -> Quantity | None:
    """Where the profile gives no currency it is the home country's, provided that the account uses it."""
    used, home = cast.main.values("currency"), profile.account_country or profile.country
    currencies = used & set(get_territory_currencies(home)) if home else used
    if profile.volume_currency:
        currencies = {profile.volume_currency}
    volume = profile.expected_monthly_volume
    return Quantity(volume, unit=min(currencies)) if volume is not None and len(currencies) == 1 else None


def _years_since(cast: Cast, day: date | None) -> int | None:
    last_row = cast.main.rows[-1].occurred_at if cast.main.rows else None
    today = cast.scope.as_of or last_row
    return today.year - day.year - ((today.month, today.day) < (day.month, day.day)) if day and today else None


def _first_opened(profiles: list[Profile]) -> list[datetime]:
    return sorted(row.opened_at for row in profiles if row.opened_at)[:1]


RECORD: dict[str, Callable[[Cast], Any]] = {
    "review_period": lambda cast: cast.scope.period and [Span.of_days(*cast.scope.period)],
    "threshold": lambda cast: [threshold(cast)],
    "reference": lambda cast: cast.references or None,
    "activity_code": lambda cast: cast.scope.activity_codes,
    "high_risk_country": lambda cast: cast.scope.high_risk_countries,
    "earlier_reports": lambda cast: None if cast.scope.earlier_reports is None else [len(cast.scope.earlier_reports)],
    "filed": lambda cast: cast.scope.earlier_reports and [one.filed_on for one in cast.scope.earlier_reports],
    "watchlist_match": lambda cast: _known(one.sentence for one in cast.scope.watchlist_matches or ()),
}
# Any other field is a column of the profile.
OF_PROFILES: dict[str, Callable[[Cast, list[Profile]], Iterable[Any]]] = {
    "account": lambda _, rows: (row.account for row in rows),
    "accounts": lambda _, rows: [len(rows)],
    "institution": lambda cast, rows: [row.institution or cast.scope.institution for row in rows],
    # Of someone who is no customer, the ledger knows only where the account is.
    "country": lambda _, rows: (row.country if row.kind else row.country or row.account_country for row in rows),
    "customer_since": lambda _, rows: _first_opened(rows),
    "years_a_customer": lambda cast, rows: (_years_since(cast, day) for day in _first_opened(rows)),
    "expected_monthly_volume": lambda cast, rows: (expected_volume(cast, row) for row in rows),
    "volume_figure": lambda _, rows: (row.expected_monthly_volume for row in rows),
    "age": lambda cast, rows: (_years_since(cast, row.born_on) for row in rows),
    "kyc_flags": lambda _, rows: (flag for row in rows for flag in (row.kyc_flags or "").split("|") if flag),
}


@dataclass(frozen=True)
class Stake:
    """Someone's tie to a customer, perhaps with their share, or said to be the only one of its kind."""

    name: str
    share: Quantity | None = None
    is_sole: bool = False

    def fits(self, related: Related) -> bool:
        if keys(self.name) != keys(related.name) or (self.is_sole and related.share != WHOLE):
            return False
        return self.share is None or (related.share is not None and self.share.holds(related.share))

    def __str__(self) -> str:
        return ", ".join(str(one) for one in (self.name, self.share, self.is_sole and "alone") if one)


@dataclass(frozen=True)
class Fact:
    """`stated` is among the values on file for `field`. None states only that some value is."""

    field: str
    stated: Any = None
    accounts: tuple[str, ...] = ()

    def __str__(self) -> str:
        whose = f" (account {', '.join(self.accounts)})" if self.accounts else ""
        title = self.field.replace("_", " ").replace(":", " ").capitalize()
        return f"{title}{whose}: {'on file' if self.stated is None else self.stated}"

    def test(self, cast: Cast) -> tuple[bool | None, str]:
        values = self._on_file(cast)
        if values is None:
            return None, "Nothing is on file"
        values = [cast.books.day(value) if isinstance(value, datetime) else value for value in values]
        agree = all if self.field in OF_EACH_ACCOUNT else any
        holds = bool(values) and agree(map(self._fits, values))
        # The ledger does not claim to know all of anyone's relations.
        unsure = not holds and self.field.startswith("relation:")
        # A business account may well be a checking account too.
        unsure |= not holds and self.field == "account_kind" and "business" in (self.stated, *values)
        return None if unsure else holds, ", ".join(map(str, values[:10])) or "none"

    def _on_file(self, cast: Cast) -> OnFile:
        books, accounts = cast.books, self.accounts or cast.main.accounts
        source, _, column = self.field.partition(":")
        if source in RECORD:
            return RECORD[source](cast)
        if source == "alert":
            alerts = books.run(ALERTS, accounts=cast.main.accounts, before=books.before)
            # Where the report names an alert, "the alert" is that one.
            alerts = [one for one in alerts if one.alert in cast.scope.references] or alerts
            return _known(getattr(one, column) for one in alerts)
        if source == "relation":
            return _known(one for one in books.run(RELATIONS, accounts=accounts) if one.kind == column)
        if source in ("sharing", "new"):
            links = [one for one in books.run(LINKS, accounts=accounts, before=books.before) if one.kind == column]
            sharing = len({account for one in links for account in one.other_accounts})
            return ([sharing] if source == "sharing" else [one.first_seen_at for one in links[1:]]) if links else None
        profiles = books.run(PROFILE, accounts=accounts)
        read = OF_PROFILES.get(source)
        return _known(read(cast, profiles) if read else (getattr(row, source) for row in profiles))

    def _fits(self, value: Any) -> bool:
        stated = self.stated
        if stated is None or isinstance(stated, bool):
            return stated in (None, value)
        if isinstance(stated, Stake):
            return stated.fits(value)
        if isinstance(stated, Quantity):
            actual = value if isinstance(value, Quantity) else Quantity(Decimal(value))
            return stated.unit == actual.unit and stated.holds(actual.value)
        if isinstance(stated, Span):
            return stated.first_day <= value <= stated.last_day if isinstance(value, date) else stated == value
        if self.field == "tax_id":
            digits, whole = ("".join(filter(str.isalnum, text)).lower().lstrip("x") for text in (stated, value))
            return whole.endswith(digits) if len(digits) == 4 else digits == whole
        if self.field == "account_kind":
            return stated in value.lower()
        if self.field == "region":
            stated, value = REGIONS.get(stated, stated), REGIONS.get(value, value)
        return keys(str(stated)) == keys(str(value))
