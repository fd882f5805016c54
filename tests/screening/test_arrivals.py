"""Screening without an alert: as rows arrive, and when a list changes."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from agents.policy.versions import active_policy
from agents.screening import jobs as screening_jobs
from agents.screening import slices
from agents.screening.alerts import rescreen
from cases import jobs
from cases.ledger.arrivals import unmonitored
from cases.ledger.loading import loading
from cases.ledger.rows import CounterpartRow, EntryRow
from cases.ledger.tables import ALERTS, COUNTERPARTS, TRANSACTIONS
from cases.lifecycle import intake
from cases.models import Alert, Case, Event, Job
from cases.watchlists import index
from cases.watchlists.clearing import confirm_hit, hits_of, judge_hit
from cases.watchlists.loading import load_watchlist
from review.actions.decisions import decide_case
from review.events import Action
from tests.ledgers import ago, alert, load, payment
from tests.screening.lists import SDN, clear_hits, customer, settle

LISTED = "Brindlewick Trading"


def wire(account="ours", amount=60, at=None, **how):
    load(**{"history": False} | how, transactions=[payment(account, LISTED, amount, at or ago(3))])


@pytest.fixture
def bank(listed):
    customer("Ada Oak")
    customer("Elm Birch", "C2", "theirs")
    assert settle() == []


def test_a_payment_opens_one_case_that_shows_its_amount(bank):
    wire(amount=4000)
    assert unmonitored() >= 1
    [case] = settle()
    assert (case.customer, case.amount, Alert.objects.get(id=case.alert).source) == ("C1", 4000, "sanctions")
    wire()
    assert (settle(), rescreen(actor="system:tests")) == ([case], 0)


def test_an_alert_that_brings_the_payment_gets_no_second_case(bank):
    inline = {TRANSACTIONS: [TRANSACTIONS.clean(payment("ours", LISTED, 9, ago(1)))]}
    intake.submit([intake.Submission(ALERTS.clean(alert("ours")), inline)], actor="system:tests")
    assert settle() == []
    assert Case.objects.get().hard_stop


def test_a_pending_case_that_cannot_see_the_payment_does_not_swallow_it(bank):
    intake.submit([intake.Submission(ALERTS.clean(alert("ours")))], actor="system:tests")
    wire(at=ago(-2))
    assert len(settle()) == 1


def test_history_raises_nothing_for_old_payments_until_a_scan(bank):
    wire(history=True, at=ago(400))
    assert settle() == []
    assert (rescreen(actor="system:tests"), rescreen(actor="system:tests")) == (1, 0)
    assert settle()[0].hard_stop


def test_a_new_list_and_a_changed_one_rescreen_everyone(publish):
    customer("Ada Oak")
    customer("Marat Orlekh", "C2", "theirs")
    wire(history=True, at=ago(400))
    publish()
    assert [case.customer for case in settle()] == ["C1"]
    publish(SDN.replace("ORRAVANE BANK", "ORLEKH, Marat"))
    assert [case.customer for case in settle()] == ["C1", "C2"]


def test_a_renamed_customer_is_screened_again_with_the_company_that_they_own(bank):
    load(relations=[{"customer": "C2", "kind": "owner", "other_customer": "C1", "share": 60}])
    assert settle() == []
    customer("Teodor Quillon")
    assert sorted(case.customer for case in settle()) == ["C1", "C2"]


def test_a_customer_with_no_account_gets_a_case_and_no_other_with_the_first_account(bank):
    customer("Teodor Quillon", "C3", account=None)
    [case] = settle()
    assert (case.customer_name, case.hard_stop) == ("Teodor Quillon", True)
    load(accounts=[{"id": "new", "customer": "C3", "holder": "Teodor Quillon"}])
    assert settle() == [case]


def test_the_other_statements_words_for_a_transfer_are_screened(bank):
    row = payment("ours", "far", 9, ago(3), memo="Transfer")
    load(history=False, transactions=[row])
    with loading(source="tests", actor="system:tests") as open_load:
        entry = EntryRow(**TRANSACTIONS.clean(row | {"memo": f"For {LISTED}"}).content())
        open_load.add(COUNTERPARTS, [CounterpartRow.of(entry, row["id"])])
    assert [(case.customer, case.hard_stop) for case in settle()] == [("C1", True)]


def test_a_name_that_comes_after_its_payments_is_screened(bank):
    load(history=False, transactions=[payment("ours", "far", 9, ago(3))])
    assert settle() == []
    load(history=False, accounts=[{"id": "far", "holder": LISTED}])
    assert [case.customer for case in settle()] == ["C1"]


@pytest.mark.parametrize("is_on_record", [True, False])
def test_a_listed_customers_shops_and_landlord_get_no_case(bank, is_on_record):
    payees = [f"shop-{number}" for number in range(9)]
    if is_on_record:
        customer("Teodor Quillon", "C3", "his")
        payees.append("theirs")
    rows = [payment("his", one, 9, ago(3), from_name="Teodor Quillon", memo="From Teodor Quillon") for one in payees]
    load(history=False, transactions=rows)
    assert [case.account for case in settle()] == ["his"]
    assert rescreen(actor="system:tests") == 0


def test_a_clearance_covers_that_party_for_that_customer_alone(bank):
    wire()
    clear_hits(settle()[0])
    wire()
    wire("theirs", 4000)
    assert [case.customer for case in settle()] == ["C1", "C2"]


def test_withdrawing_a_clearance_after_the_case_is_closed_opens_a_case(bank, reviewer):
    wire()
    [case] = settle()
    clear_hits(case)
    decide_case(case_id=case.id, action=Action.APPROVE, reason="Another firm", reviewer=reviewer)
    assert settle() == [case]
    judge_hit(case_id=case.id, key=hits_of(case.id)[0].key, cleared=False, reviewer=reviewer, reason="It is them")
    assert [one.hard_stop for one in settle()] == [True, True]


def test_a_payment_after_a_hit_was_confirmed_opens_a_case_of_its_own(bank, reviewer):
    wire()
    [case] = settle()
    confirm_hit(case_id=case.id, key=hits_of(case.id)[0].key, reviewer=reviewer, reason="Same address")
    assert rescreen(actor="system:tests") == 0
    wire(amount=4000, at=ago(9))
    assert [one.amount for one in settle()] == [60, 4000]


def test_several_workers_screen_a_large_load_in_parts_and_raise_each_alert_once(committing_db, monkeypatch, tmp_path):
    (tmp_path / "own.csv").write_text(f"name\n{LISTED}\n")
    load_watchlist([tmp_path], actor="system:tests")
    customer("Ada Oak")
    customer("Elm Birch", "C2", "theirs")
    assert settle() == []
    for module in (slices, screening_jobs):
        monkeypatch.setattr(module, "ROWS_AT_ONCE", 7)
    rows = [payment("ours", LISTED, 9, ago(3)) for _ in range(40)]
    load(history=False, transactions=[*rows, payment("theirs", LISTED, 9, ago(3), id="Z")])

    def work(_):
        jobs.run_due_jobs(screening_jobs.SCREEN_IN_BULK)
        connection.close()

    with ThreadPoolExecutor(3) as workers:
        list(workers.map(work, range(3)))
    assert sorted(case.customer for case in settle()) == ["C1", "C2"]


def test_a_job_that_fails_after_raising_leaves_nothing_behind_and_is_done_again(bank, monkeypatch):
    def open_and_fail(*arguments, **more):
        open_cases(*arguments, **more)
        raise MemoryError

    open_cases = intake.open_cases
    wire()
    with monkeypatch.context() as patch:
        patch.setattr(intake, "open_cases", open_and_fail)
        jobs.run_due_jobs(screening_jobs.SCREEN)
    assert (Case.objects.count(), Job.objects.filter(kind=screening_jobs.SCREEN).count()) == (0, 1)
    assert len(settle()) == 1


def test_a_rehearsal_indexes_the_lists_and_stores_nothing(listed, monkeypatch):
    monkeypatch.setattr(index, "_built", built := {})
    active_policy()  # The first use logs the starting policy.
    events = Event.objects.count()
    jobs.rehearse(intake.INVESTIGATE)
    assert (len(built), Event.objects.count(), Case.objects.count()) == (1, events, 0)
