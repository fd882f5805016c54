"""What was not looked at is not clean, plain danger reaches a person, and a decline never closes a suspicion."""

import json
import random

import pytest
from msgspec.structs import replace

from agents.panel import run
from agents.panel.decide import decide
from agents.policy.policy import Policy
from agents.signals.pattern.structuring import Structuring
from cases import jobs
from cases.ledger.loading import current_position
from cases.ledger.tables import ALERTS
from cases.lifecycle import intake
from cases.lifecycle.events import VerdictReached
from cases.log.reading import read_kind
from cases.models import Case, Customer
from review.models import QueueItem
from sentry_site import VERSION
from tests.agents.test_panel import customer, groceries, judge, link, reasons
from tests.ledgers import ago, alert, investigate, load, payment, steady_history

pytestmark = pytest.mark.django_db


def submit(api, *bodies):
    api.post("/api/cases/batch", {"alerts": bodies})
    jobs.run_due_jobs(intake.INVESTIGATE)
    return [Case.objects.get(alert=body["id"]) for body in bodies]


def verdict(case):
    return read_kind(VerdictReached, [case.id])[0].payload


def wire(amount, at, **more):
    return payment("a", "far", amount, at, from_country="US", **more)


@pytest.mark.parametrize("days_old", [-0.001, 31, 400])
@pytest.mark.parametrize("named", [True, False])
def test_a_wire_to_north_korea_that_an_alert_names_or_carries_is_judged_however_old_or_late(api, days_old, named):
    load(transactions=[*steady_history("a"), usual := groceries()])
    row = wire(900, ago(days_old), to_country="KP")
    [case] = submit(api, alert("a", transaction=(row if named else usual)["id"], transactions=[row]))
    assert (case.hard_stop, reasons(case)["embargoed_country"].rows) == (True, [row["id"]])


def test_a_monthly_monitors_late_alert_still_finds_the_cash():
    deposits = [payment(None, "a", 9400, ago(70 + n), "cash") for n in range(3)]
    assert "structuring" in reasons(judge(deposits, named=False))


def test_a_late_alert_on_a_busy_account_looks_once_a_day_and_still_finds_the_cash(monkeypatch):
    looks, judge_cash = [], Structuring.judge
    monkeypatch.setattr(Structuring, "judge", lambda self, card: looks.append(card) or judge_cash(self, card))
    deposits = [payment(None, "a", 9400, ago(70, hours=n), "cash") for n in range(240)]
    assert len(reasons(judge(deposits, named=False))["structuring"].rows) > 1
    assert len(looks) <= 12  # the eleven days, and the period under review


def test_the_period_under_review_hangs_on_the_last_activity():
    rows = [payment(f"sender-{n}", "a", 2000, ago(300, hours=9 - n)) for n in range(6)]
    assert "fan_in" in reasons(judge(rows, history=False, named=False))


def test_a_wire_buried_under_small_payments_is_read():
    flood = [payment("a", "shop-1", 45, ago(minutes=900 - n), "card") for n in range(600)]
    assert judge([wire(20, ago(9), to_country="CU"), *flood]).hard_stop


def test_more_rows_than_a_case_reads_rule_out_approval():
    load(transactions=[payment("a", "shop", 45, ago(minutes=n), "card") for n in range(1100)])
    policy = replace(Policy(), detection=replace(Policy().detection, most_rows=1000))
    [dossier] = run.investigate([ALERTS.clean(alert("a"))], policy, current_position())
    assert [concern.code for concern in dossier.concerns if concern.hard_stop] == ["too_many_rows"]


def test_all_of_a_customers_accounts_are_their_own():
    accounts = ["a", *(f"sub-{n:02}" for n in range(40))]
    sweeps = [payment(one, "a", 20_000, ago(1)) for one in accounts[1:]]
    assert (
        judge([*sweeps, payment("a", accounts[-1], 200_000, ago(minutes=1))], **customer(accounts=accounts)).decision
        == "auto_approve"
    )


@pytest.mark.parametrize("second_days_ago", [2, -2], ids=["older", "newer"])
def test_an_inline_profile_never_removes_a_flag(api, second_days_ago):
    load(transactions=steady_history("a"))
    first = alert("a", **customer(kyc_flags=["sanctions"]))
    second = alert("a", raised_at=ago(second_days_ago), **customer(kyc_flags=[], city="Elsewhere"))
    assert [submit(api, one)[0].hard_stop for one in (first, second)] == [True, True]
    api.post("/api/customers", customer(kyc_flags=[])["customers"])
    assert submit(api, alert("a"))[0].decision == "auto_approve"


def test_an_older_inline_profile_only_fills_gaps(api):
    submit(api, alert("a", **customer(city="New", kyc_status="failed")))
    submit(api, alert("a", raised_at=ago(5), **customer(city="Old", occupation="baker")))
    latest = Customer.objects.order_by("version").last()
    assert (latest.city, latest.kyc_status, latest.occupation) == ("New", "failed", "baker")


def test_a_later_version_of_a_customer_reaches_live_cases_but_no_earlier_replay():
    versions = [*customer(kyc_flags="ofac", known_at=ago(5))["customers"], *customer()["customers"]]
    for _ in range(2):
        load(customers=versions, accounts=customer()["accounts"], transactions=[])
    assert Customer.objects.count() == 2
    alerts = [ALERTS.clean(alert("a", raised_at=ago(days))) for days in (9, 1)]
    for replay, flags in ((True, [None, "ofac"]), (False, ["ofac", "ofac"])):
        assert [
            one.profile.kyc_flags for one in run.investigate(alerts, Policy(), current_position(), replay=replay)
        ] == flags


@pytest.mark.parametrize(
    ("amount", "rate", "code"), [(500, None, "unknown_size"), (500, 60_000, "over_limit"), ("0.0001", 60_000, None)]
)
def test_bitcoin_is_sized_by_its_rate_and_is_not_small_without_one(amount, rate, code):
    rates = [{"day": ago(3)[:10], "currency": "BTC", "to_currency": "USD", "rate": rate}] if rate else []
    case = judge([payment("a", "wallet", amount, ago(minutes=1), "other", currency="BTC")], rates=rates)
    assert [one.code for one in reasons(case).values() if one.hard_stop] == ([code] if code else [])


def test_referrals_reports_and_legal_process_reach_a_person():
    load(transactions=steady_history("a"))
    marks = [{"source": source} for source in ("referral", "customer_report", "legal_process", "sanctions")]
    marks += [{"rule": rule} for rule in ("Grand jury SUBPOENA", "fincen_314a", "CustomerReportedFraud", "ofac-name")]
    *marked, plain = investigate(*(alert("a", **mark) for mark in marks), alert("a", source="monitoring", rule="R3141"))
    assert all(case.hard_stop for case in marked)
    assert plain.decision == "auto_approve"


@pytest.mark.parametrize(
    ("flag", "decision", "forced"),
    [
        ("terrorist_financing", "escalate", True),
        ("Deceased", "escalate", True),
        ("code 77", "escalate", False),
        ("pep", "auto_approve", False),
    ],
)
def test_a_grave_flag_forces_a_review_and_an_unknown_one_is_not_harmless(flag, decision, forced):
    case = judge([groceries()], **customer(kyc_flags=flag))
    assert (case.decision, case.hard_stop) == (decision, forced)


@pytest.mark.parametrize(
    ("on_row", "tables"),
    [
        ({"to_country": "CU"}, {}),
        ({}, {"accounts": [{"id": "far", "country": "IR"}]}),
        (
            {},
            {
                "accounts": [{"id": "far", "customer": "o"}],
                "customers": [{"id": "o", "name": "Other", "country": "KP"}],
            },
        ),
        ({}, customer(country="CU")),
        ({"to_account": "IR062960000000100324200001"}, {}),
        ({"to_institution": "A bank (ABCDIRTH)"}, {}),
        ({"other_parties": "Somebody|ABCDCUHHXXX"}, {}),
    ],
)
def test_an_embargoed_country_forces_a_review_wherever_it_stands(on_row, tables):
    assert reasons(judge([wire(70, ago(minutes=1), **on_row)], **tables))["embargoed_country"].hard_stop


@pytest.mark.parametrize(
    ("amount", "account", "decision"),
    [
        (6_000, {}, "auto_approve"),
        (200_000, {}, "escalate"),
        (6_000, {"country": "HK"}, "escalate"),
        (6_000, {"opened_at": ago(1)}, "escalate"),
    ],
)
def test_the_customers_own_name_explains_in_proportion(amount, account, decision):
    tables = customer(name="Quill")
    tables["accounts"].append({"id": "far", "holder": "QUILL, Customer"} | account)
    assert judge([payment("a", "far", amount, ago(minutes=1))], **tables).decision == decision


@pytest.mark.parametrize("shares", [[600] * 8, [450 + 170 * n for n in range(12)]], ids=["holiday", "wedding"])
def test_one_flow_of_money_is_never_declined(shares):
    rows = [payment(f"friend-{n}", "a", amount, ago(hours=70 - n), "p2p") for n, amount in enumerate(shares)]
    case = judge(
        [*rows, wire(sum(shares), ago(minutes=1), to_country="IT")],
        **customer(kind="person", expected_monthly_volume="3500"),
    )
    assert case.decision == "escalate"


def test_a_decline_for_laundering_goes_to_a_person_too():
    rows = []
    for day in (9, 5, 1):
        rows += [payment(f"sender-{day}-{n}", "a", 410 + 70 * n, ago(day, hours=9 - n), "p2p") for n in range(3)]
        rows.append(payment("a", "wallet", 1400, ago(day), "crypto"))
    case = judge(rows, **customer(kind="person", expected_monthly_volume="1000"))
    assert (case.decision, verdict(case).verdict.needs_person) == ("auto_decline", True)
    assert QueueItem.objects.filter(pk=case.pk).exists()


def test_declines_that_together_reach_the_reporting_threshold_go_to_a_person():
    load(transactions=steady_history("a", 120), links=[link("a", "device", "own", 300)], **customer())
    thief, needed = {"device": "new", "ip_country": "FR", "impossible_travel": True, "emulator": True}, []
    for days in (3, 2, 1):
        load(transactions=[row := payment("a", f"shop-{days}0", 1900, ago(days), "card")])
        [case] = investigate(alert("a", transaction=row["id"], raised_at=ago(days), **thief))
        needed.append((case.decision, verdict(case).verdict.needs_person))
    assert needed == [("auto_decline", False), ("auto_decline", False), ("auto_decline", True)]


def test_one_switch_stops_all_approval_and_a_verdict_names_its_product_version():
    case = judge([groceries()])
    assert (case.decision, verdict(case).product_version) == ("auto_approve", VERSION)
    policy = replace(Policy(), decisions=replace(Policy().decisions, approves=False))
    stopped = decide(run.logged_findings([case.id])[case.id], policy)
    assert (stopped.decision, stopped.grounds[0].code) == ("escalate", "approval_off")


DANGERS = [
    lambda account, days: [payment(account, "far", 900, ago(days), to_country="KP")],
    lambda account, days: [payment(account, "far", 900_000, ago(days))],
    lambda account, days: [payment(None, account, 9500, ago(days + n), "cash") for n in (2, 1, 0)],
]


@pytest.mark.parametrize("seed", range(3))
def test_harmless_rows_more_accounts_delay_and_disorder_never_turn_a_forced_review_into_an_approval(seed):
    draw, alerts, loads = random.Random(seed), [], []
    for number in range(8):
        accounts = [f"{number}-{n}" for n in range(draw.choice([1, 2, 30]))]
        danger, named = draw.choice(DANGERS)(draw.choice(accounts), draw.uniform(0, 20)), draw.random() < 0.5
        harmless = [
            payment(draw.choice(accounts[:2]), f"shop-{n % 5}", 20 + n % 30, ago(draw.uniform(-60, 100)), "card")
            for n in range(draw.choice([0, 40, 40, 1300]))
        ]
        loads += [{"accounts": [{"id": one, "customer": str(number)} for one in accounts]}]
        loads += [{"transactions": rows} for rows in (danger[:1], danger[1:], harmless)]
        delay = draw.choice([0, 31, 200 if named else 60])
        alerts.append(alert(accounts[0], transaction=danger[-1]["id"] if named else None, raised_at=ago(-delay)))
    for tables in draw.sample(loads, len(loads)):
        load(**tables)
    assert all(case.hard_stop for case in investigate(*alerts))


def test_the_reported_verdicts_are_right(api, reference_dir):
    expected = dict.fromkeys(
        ["flag-erased", "named-wire", "inline-wire", "payee-account", "customer-reported", "grave"], "forced"
    )
    expected |= {
        "wire-to-own": "escalate",
        "group-holiday": "escalate",
        "sweep": "auto_approve",
        "late-cash-1": "auto_approve",
    }
    for start, right in expected.items():
        [path] = (reference_dir / "faults/verdicts").glob(f"{start}*")
        body = json.loads(path.read_text())
        case = submit(api, *body.get("alerts", [body]))[0]
        assert ("forced" if case.hard_stop else case.decision) == right, start
    api.post(
        "/api/transactions", json.loads((reference_dir / "faults/verdicts/late-cash-2-transactions.json").read_text())
    )
    jobs.run_due_jobs()
    assert Case.objects.filter(account="late-acct", rule="structuring").count() == 1
