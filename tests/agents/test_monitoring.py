"""Monitoring raises each matter once, as its rows arrive, and only on the bank's own customers."""

import random
from datetime import timedelta
from itertools import pairwise

import pytest
from django.core.management import call_command
from django.utils import timezone

from agents.monitoring import jobs as monitoring
from agents.monitoring.jobs import SCAN
from agents.monitoring.scanning import scan
from agents.panel.supervisor import in_force
from agents.signals.pattern.structuring import Structuring
from cases import jobs
from cases.ledger.arrivals import unmonitored
from cases.lifecycle import intake
from cases.lifecycle.events import ActivityJoined
from cases.log.reading import read_kind
from cases.log.verifying import verify
from cases.models import Case, Job
from cases.watchlists.loading import load_watchlist
from evaluation.backtesting.monitoring import monitored_alerts
from evaluation.bank.generate import generate
from review.actions.decisions import decide_case
from review.events import Action
from tests.ledgers import ago, alert, investigate, load, payment, steady_history, structured_cash

pytestmark = pytest.mark.django_db


def arrive(**tables):
    """Stores the rows as the API would, lets the workers finish, and returns the cases that this opened."""
    known = list(Case.objects.values_list("id", flat=True))
    load(history=False, **tables)
    jobs.run_due_jobs()
    return list(Case.objects.exclude(id__in=known).order_by("raised_at"))


def raised():
    return scan(actor="system:tests").alerts


def cash(account, amount, days):
    return payment(None, account, amount, ago(days), "cash")


def customer(*accounts, **profile):
    return {
        "customers": [{"id": "c", "name": "Synthetic Customer", "kind": "person"} | profile],
        "accounts": [{"id": account, "customer": "c"} for account in accounts],
    }


def close(case, reviewer):
    decide_case(case_id=case.id, action=Action.APPROVE, reason="The cash is explained", reviewer=reviewer)


def test_four_deposits_of_9800_raise_one_case_that_is_never_declined():
    [case] = arrive(transactions=[cash("a", 9800, 4 - n) for n in range(4)])
    assert (case.rule, case.decision, case.hard_stop, case.raised_at.isoformat()) == (
        "structuring",
        "escalate",
        True,
        ago(3),
    )
    assert (unmonitored(), raised()) == (0, 0)


def test_rows_count_as_unmonitored_until_they_have_been_looked_at(api):
    api.post("/api/transactions", steady_history("a", 11))
    assert api.get("/api/stats").json()["unmonitored"] == 10
    jobs.run_due_jobs()
    assert api.get("/api/stats").json()["unmonitored"] == 0


def test_history_is_not_monitored_until_a_scan_and_a_second_scan_reads_only_what_is_new():
    load(transactions=[*steady_history("steady"), *structured_cash("smurf")])
    jobs.run_due_jobs()
    assert not Case.objects.exists()
    assert raised() == 1
    load(transactions=[payment("other", "shop", 5, ago())])
    again = scan(actor="system:tests")
    assert (again.alerts, again.customers) == (0, 2)


def test_continuing_activity_joins_the_open_case_and_raises_a_new_one_after_it_is_closed(reviewer):
    [case] = arrive(transactions=[cash("a", 9800, 41), cash("a", 9700, 40)])
    more = [cash("a", 9600, 30), cash("a", 9500, 29)]
    assert arrive(transactions=more) == []
    [joined] = read_kind(ActivityJoined, [case.id])
    assert {row["id"] for row in more} <= set(joined.payload.rows)
    close(case, reviewer)
    assert raised() == 0
    [again] = arrive(transactions=[cash("a", 9400, 20), cash("a", 9900, 19)])
    close(again, reviewer)
    [wire] = arrive(transactions=[payment("a", "far", 58_000, ago(15))])
    assert "cash_sent_on" in wire.rule
    assert verify().problems == []


def test_an_approved_case_does_not_cover_rows_that_came_late():
    load(transactions=steady_history("a"))
    assert investigate(alert("a"))[0].decision == "auto_approve"
    [case] = arrive(transactions=[cash("a", 9500, 6 - n) for n in range(5)])
    assert case.rule == "structuring"


def test_a_late_first_deposit_completes_a_pattern_whose_last_was_already_looked_at():
    assert arrive(transactions=[cash("a", 9500, 1)]) == []
    assert len(arrive(transactions=[cash("a", 9500, 3)])) == 1


@pytest.mark.parametrize("first", [monitoring.ROWS, intake.INVESTIGATE])
def test_rows_that_came_with_an_alert_raise_no_second_case(api, first):
    api.post("/api/cases", alert("a", transactions=structured_cash("a")))
    jobs.run_due_jobs(first)
    jobs.run_due_jobs()
    assert [case.hard_stop for case in Case.objects.all()] == [True]


def test_a_customers_accounts_are_watched_together():
    assert len(arrive(transactions=split_cash(), **customer("one", "two"))) == 1


def split_cash():
    return [payment(None, name, 6000, ago(hours=n), "cash") for n, name in enumerate(["one", "two"])]


def test_accounts_that_arrive_after_their_rows_are_watched_together_too():
    assert arrive(transactions=split_cash()) == []
    [case] = arrive(**customer("one", "two"))
    assert (case.rule, unmonitored()) == ("structuring", 0)
    assert arrive(**customer("one", "two", "three", city="Dayton")) == []


def test_late_accounts_leave_history_to_a_scan_which_then_reads_it_again():
    load(transactions=split_cash())
    assert raised() == 0
    assert arrive(**customer("one", "two")) == []
    assert raised() == 1


def test_only_the_banks_own_customers_are_subjects():
    rows = [payment(f"buyer-{n}", "shop", 3000, ago(9 - n)) for n in range(8)] + [payment("shop", "a", 23_000, ago(1))]
    senders = [{"id": f"buyer-{n}", "customer": f"b{n}"} for n in range(8)]
    load(accounts=[*senders, {"id": "a", "customer": "c"}])
    assert arrive(transactions=rows) == []
    assert raised() == 0


def test_the_first_month_of_a_landlords_export_raises_nothing():
    rents = [payment(f"tenant-{n}", "landlord", 1900 + n, ago(30 * month + n)) for month in range(5) for n in range(8)]
    assert arrive(transactions=rents) == []


def test_steady_turnover_from_the_start_of_an_export_raises_nothing():
    weeks = range(0, 150, 7)
    rows = [payment("buyer", "shop", 8000, ago(days + 1)) for days in weeks]
    rows += [payment("shop", "supplier", 7400, ago(days)) for days in weeks]
    assert arrive(transactions=rows, **customer("shop", kind="business", expected_monthly_volume="40000")) == []


def test_each_member_of_a_ring_is_raised_once_however_long_it_lasts():
    members = ["a", "b", "c", "d"]
    cases = arrive(
        customers=[{"id": one, "name": one, "kyc_status": "unverified"} for one in members],
        accounts=[{"id": one, "customer": one} for one in members],
        links=[
            {"account": one, "kind": kind, "value": "shared", "seen_at": ago(20)}
            for one in members
            for kind in ("device", "phone")
        ],
        transactions=[payment(one, "shop", 20, ago(1), "card") for one in members],
    )
    assert [(case.rule, case.decision) for case in cases] == [("ring", "escalate")] * 4
    assert arrive(transactions=[payment(one, "shop", 20, ago(-120), "card") for one in members]) == []


def test_a_grave_flag_brings_the_customer_back_once():
    arrive(transactions=steady_history("a"), **customer("a"))
    investigate(alert("a"))
    [case] = arrive(**customer(kyc_flags="confirmed_mule"))
    assert (case.rule, case.hard_stop) == ("grave_kyc_flag", True)
    assert arrive(**customer(kyc_flags="confirmed_mule|pep")) == []


def test_fraud_on_an_approved_cases_transaction_brings_the_customer_back_once():
    load(transactions=(rows := steady_history("a")))
    assert investigate(alert("a", transaction=rows[0]["id"]))[0].decision == "auto_approve"
    outcome = {"transaction": rows[0]["id"], "label": "fraud", "known_at": ago(-3)}
    [case] = arrive(outcomes=[outcome])
    assert (case.transaction, case.hard_stop) == (rows[0]["id"], True)
    assert arrive(outcomes=[outcome | {"known_at": ago(-4)}]) == []


def test_rows_that_cannot_be_monitored_wait_and_stay_counted(monkeypatch):
    monkeypatch.setattr(monitoring, "spans_woken", None)
    load(history=False, transactions=structured_cash("a"))
    for _ in range(5):
        Job.objects.update(due_at=ago())
        jobs.run_due_jobs(monitoring.ROWS)
    assert unmonitored() == 8
    monkeypatch.undo()
    Job.objects.update(due_at=ago())
    jobs.run_due_jobs()
    assert (unmonitored(), Case.objects.count()) == (0, 1)


def test_more_rows_of_the_same_moment_raise_a_new_case_after_the_first_is_closed(reviewer):
    [case] = arrive(transactions=[cash("a", 9800, 1), cash("a", 9700, 1)])
    close(case, reviewer)
    assert len(arrive(transactions=[cash("a", 9600, 1)])) == 1


def test_a_signal_that_fails_on_a_customer_raises_a_case_and_holds_up_nobody(monkeypatch):
    find = Structuring.find
    monkeypatch.setattr(Structuring, "find", lambda self, one: 1 / 0 if "a" in one.accounts else find(self, one))
    cases = arrive(transactions=[cash("a", 2000, 1), *structured_cash("b")])
    assert {case.account: case.decision for case in cases} == {"a": "escalate", "b": "escalate"}


def test_a_quiet_feed_shows_on_the_dashboard_and_in_health(client, reviewer, monkeypatch):
    arrive(transactions=steady_history("a", 3))
    client.force_login(reviewer)
    assert client.get("/health").json()["feed_quiet"] is False
    later = timezone.now() + timedelta(days=4)
    monkeypatch.setattr("agents.monitoring.panels.now", lambda: later)
    assert client.get("/health").json()["feed_quiet"] is True
    assert "The feed has gone quiet" in client.get("/dashboard").text


@pytest.fixture(scope="module")
def bank():
    return generate(seed=11, cases=24, history=0).tables


@pytest.mark.parametrize("batches", [1, 25])
def test_live_monitoring_raises_the_backtests_alerts_however_the_rows_are_batched(bank, batches, monkeypatch):
    monkeypatch.setattr(monitoring, "SMALL_LOAD", 300)
    load(**{name: bank[name] for name in ("customers", "accounts", "links")})
    rows = sorted(bank["transactions"], key=lambda row: row["occurred_at"])
    cuts = [0, *sorted(random.Random(batches).sample(range(len(rows)), batches - 1)), len(rows)]
    for number, (first, end) in enumerate(pairwise(cuts)):
        load(history=False, transactions=rows[first:end])
        if number % 3 == 0:
            jobs.run_due_jobs()
    jobs.run_due_jobs()
    live = set(Case.objects.values_list("alert", "account", "raised_at", "rule"))
    assert len(live) >= 4
    assert live == {(one.id, one.account, one.raised_at, one.rule) for one in monitored_alerts(in_force(), None)}


def test_a_scan_can_start_from_a_date(capsys):
    load(transactions=structured_cash("smurf"))
    call_command("scan", "--from", "2026-07-01")
    assert "0 new alerts" in capsys.readouterr().out


def test_a_listed_counterparty_raises_one_alert(tmp_path):
    (tmp_path / "own.csv").write_text("name\nBrindlewick Trading\n")
    load(
        accounts=[{"id": "far", "holder": "Brindlewick Trading Ltd"}],
        transactions=[payment("ours", "far", 9, ago(400))],
    )
    assert raised() == 0
    load_watchlist([tmp_path], actor="system:tests")
    assert (raised(), raised()) == (1, 0)
    jobs.run_due_jobs(intake.INVESTIGATE)
    load(transactions=[payment("ours", "far", 9, ago())])
    assert raised() == 0
    assert Case.objects.get().hard_stop


def test_a_listed_customer_who_structures_gets_one_case_for_both(tmp_path):
    (tmp_path / "own.csv").write_text("name\nTeodor Quillon\n")
    load_watchlist([tmp_path], actor="system:tests")
    load(
        customers=[{"id": "C1", "name": "Teodor Quillon"}],
        accounts=[{"id": "ours", "customer": "C1"}],
        transactions=structured_cash("ours"),
    )
    assert raised() == 1


def test_a_lone_transfer_between_named_parties_is_screened_once(tmp_path):
    (tmp_path / "own.csv").write_text("name\nTeodor Quillon\n")
    load_watchlist([tmp_path], actor="system:tests")
    load(transactions=[payment("Ada Oak", "Teodor Quillon", 90, ago())])
    assert raised() == 1


def test_the_page_runs_a_scan_as_a_job(client, compliance_admin):
    load(transactions=structured_cash("smurf"))
    client.force_login(compliance_admin)
    assert "Waiting for a worker" in client.post("/imports/scan", follow=True).text
    jobs.run_due_jobs(SCAN)
    assert "raised 1 new alert" in client.get("/imports/scan").text
