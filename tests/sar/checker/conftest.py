from datetime import date
from decimal import Decimal

import pytest

from cases.ledger.loading import current_position
from sar.checker import Checker, EarlierReport, Scope
from sar.checker.scope import WatchlistMatch
from tests.ledgers import NOW, load, payment

CHECKING, SAVINGS = "7700123456", "7700987001"
LUMEN, PICO, NORDLICHT, ACME, TARA = "5500111222", "5500333444", "5500555666", "5500777888", "5500999000"
OUTSIDERS = [
    (LUMEN, "Lumen Trading FZE", "Dhow Gulf Bank", "AE"),
    (PICO, "Pico Holdings SA", "Banco Istmo", "PA"),
    (NORDLICHT, "Nordlicht GmbH", "Hanse Bank", "DE"),
    (ACME, "Acme Inc.", "Prairie Trust", "US"),
    (TARA, "Tara Gems Pvt Ltd", "Deccan Bank", "IN"),
    ("M-1", "Bytebarn", "Prairie Trust", "US"),
    ("M-2", "Corner Grocers", "Prairie Trust", "US"),
    ("M-3", "Elm Rentals", "Prairie Trust", "US"),
    ("5500000007", "Quiet Harbor Ltd", "Prairie Trust", "US"),
]
MATCH = WatchlistMatch(
    role="counterparty", name="Pico Holdings SA", listed_as="PICO HOLDINGS", entry="e1", citation="sanctions list"
)
CUSTOMER = {
    "id": "C1", "name": "Marta Okonjo", "kind": "person", "born_on": "1984-07-09", "tax_id": "987-65-4329",
    "address": "12 Alder Way", "city": "New Salem", "region": "OR", "postcode": "97301", "country": "US",
    "occupation": "florist", "expected_monthly_volume": "3000", "kyc_status": "verified",
}  # fmt: skip


def at(day, time="15:00"):
    return f"2026-{day}T{time}:00Z"


@pytest.fixture
def ledger(db):
    own = {"customer": "C1", "institution": "Willow Bank", "country": "US"}
    load(
        customers=[CUSTOMER],
        accounts=[
            own | {"id": CHECKING, "kind": "checking", "opened_at": "2020-05-11T12:00:00Z"},
            own | {"id": SAVINGS, "kind": "savings", "opened_at": "2024-02-01T12:00:00Z"},
            *(dict(zip(("id", "holder", "institution", "country"), row, strict=True)) for row in OUTSIDERS),
        ],
        transactions=[
            payment(CHECKING, "M-3", 1250, at("03-01"), "check", id="rent"),
            payment(None, CHECKING, 9400, at("03-02"), "cash", id="cash-1"),
            payment(None, CHECKING, 9800, at("03-03"), "cash", id="cash-2"),
            payment(None, CHECKING, 9150, at("03-05"), "cash", id="cash-3"),
            payment(None, CHECKING, 2000, at("03-05", "23:30"), "cash", id="cash-4"),
            payment(CHECKING, LUMEN, 28000, at("03-06"), memo="Supplies", id="wire-1"),
            payment(LUMEN, PICO, 27000, at("03-09"), id="onward"),
            payment(ACME, CHECKING, "2100.50", at("03-13"), "ach", memo="Payroll"),
            payment(ACME, CHECKING, "2100.50", at("03-27"), "ach", memo="Payroll"),
            payment(None, CHECKING, 9900, at("04-07"), "cash", id="cash-5"),
            payment(CHECKING, PICO, 9500, at("04-08", "10:00"), id="wire-2"),
            payment(ACME, CHECKING, "2250.25", at("04-10"), "ach", memo="Payroll"),
            payment(CHECKING, "M-1", "1.10", at("04-14", "10:00"), "card", status="declined"),
            payment(CHECKING, "M-1", "1.20", at("04-14", "10:05"), "card", status="declined"),
            payment(CHECKING, "M-1", "1.30", at("04-14", "10:20"), "card"),
            payment(CHECKING, "M-2", "84.20", at("04-15"), "card"),
            payment(CHECKING, NORDLICHT, 1200, at("04-20"), currency="EUR"),
            payment(CHECKING, SAVINGS, 500, at("04-25"), "other"),
            payment(TARA, CHECKING, 1250000, at("05-04"), currency="INR"),
        ],
        alerts=[
            {"id": "AL-77", "raised_at": at("05-05"), "account": CHECKING, "ip": "203.0.113.9", "ip_country": "NL"}
            | {"proxy": "true", "emulator": "false"}
        ],
        links=[
            {"account": account, "kind": kind, "value": value, "seen_at": at(day)}
            for account, kind, value, day in [
                (CHECKING, "device", "d1", "01-01"),
                ("other-1", "device", "d1", "01-02"),
                ("other-2", "device", "d1", "01-03"),
                (CHECKING, "phone", "p1", "01-01"),
                (CHECKING, "phone", "p2", "04-13"),
            ]
        ],
    )


@pytest.fixture
def checker_with(ledger):
    def make(**changes):
        facts = {
            "accounts": (CHECKING, SAVINGS),
            "position": current_position(),
            "as_of": NOW,
            "period": (date(2026, 3, 1), date(2026, 5, 31)),
            "activity_codes": (114, 805),
            "institution": "Willow Bank",
            "references": ("SD-2041", "AL-77"),
            "threshold": Decimal(10_000),
            "earlier_reports": (EarlierReport("31000012345678", date(2025, 11, 3)),),
            "high_risk_countries": ("PA",),
            "reported": ("cash-1", "cash-2", "wire-1"),
            "watchlist_matches": (MATCH,),
        }
        return Checker(Scope(**facts | changes))

    return make


@pytest.fixture
def checker(checker_with):
    return checker_with()
