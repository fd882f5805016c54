import pytest
from django.core.management import call_command

from agents.monitoring.jobs import SCAN
from agents.monitoring.scanning import scan
from cases import jobs
from cases.lifecycle import intake
from cases.models import Case
from cases.watchlists.loading import load_watchlist
from tests.ledgers import ago, alert, investigate, load, payment, steady_history, structured_cash

pytestmark = pytest.mark.django_db


def raised():
    return scan(actor="system:tests").alerts


def test_structuring_raises_one_alert_however_often_it_is_scanned():
    load(transactions=[*steady_history("steady"), *structured_cash("smurf", deposits=70)])
    assert (raised(), raised()) == (1, 0)
    jobs.run_due_jobs(intake.INVESTIGATE)
    case = Case.objects.get()
    assert (case.account, case.rule, case.hard_stop) == ("smurf", "structuring", True)


def test_one_more_deposit_is_no_news_but_a_later_episode_is():
    load(transactions=structured_cash("smurf"))
    raised()
    load(transactions=[payment(None, "smurf", 9400, ago(-1), "cash")])
    assert raised() == 0
    load(transactions=[payment(None, "smurf", 9400, ago(-60 - n), "cash") for n in range(4)])
    assert raised() == 1


def test_activity_that_a_monitor_already_alerted_on_is_not_raised_again():
    load(transactions=structured_cash("smurf"))
    investigate(alert("smurf"))
    assert raised() == 0


def test_a_customers_accounts_are_scanned_together():
    load(
        accounts=[{"id": name, "customer": "C1"} for name in ("one", "two")],
        transactions=[payment(None, name, 6000, ago(hours=n), "cash") for n, name in enumerate(["one", "two"])],
    )
    assert raised() == 1


def test_the_first_month_of_a_landlords_export_raises_nothing():
    rents = [payment(f"tenant-{n}", "landlord", 1900, ago(30 * month + n)) for month in range(5) for n in range(8)]
    load(transactions=rents)
    assert raised() == 0
    load(transactions=[payment(f"stranger-{n}", "collector", 1900, ago(n)) for n in range(8)])
    assert raised() == 1


@pytest.mark.parametrize(("declared", "alerts"), [(40_000, 0), (None, 1)])
def test_steady_turnover_from_the_start_of_an_export_is_explained_by_a_declared_volume(declared, alerts):
    weeks = range(0, 150, 7)
    load(
        customers=[{"id": "C1", "name": "Shop", "expected_monthly_volume": declared}],
        accounts=[{"id": "shop", "customer": "C1"}, *({"id": one, "holder": one} for one in ("buyer", "supplier"))],
        transactions=[
            *(payment("buyer", "shop", 8000, ago(days + 1)) for days in weeks),
            *(payment("shop", "supplier", 7400, ago(days)) for days in weeks),
        ],
    )
    assert raised() == alerts


def test_an_account_drained_to_strangers_raises_an_alert():
    load(
        transactions=[*steady_history("a", 90), *(payment("a", f"stranger-{n}", 2900, ago(hours=n)) for n in range(3))]
    )
    assert (raised(), raised()) == (1, 0)
    assert Case.objects.get().rule == "spree"


def test_each_member_of_a_ring_is_raised_once_however_long_it_lasts():
    members = ["a", "b", "c", "d"]
    load(
        customers=[{"id": one, "name": one, "kyc_status": "unverified"} for one in members],
        accounts=[{"id": one, "customer": one} for one in members],
        links=[
            {"account": one, "kind": kind, "value": "shared", "seen_at": ago(20)}
            for one in members
            for kind in ("device", "phone")
        ],
        transactions=[payment(one, "shop", 20, ago(1), "card") for one in members],
    )
    assert raised() == len(members)
    load(transactions=[payment(one, "shop", 20, ago(-90), "card") for one in members])
    assert raised() == 0
    assert {case.rule for case in Case.objects.all()} == {"ring"}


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
