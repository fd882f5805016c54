"""Stories that an investigator would settle one way, and the look-alikes that they would settle the other."""

import pytest
from django.contrib.postgres.aggregates import ArrayAgg

from agents.panel import batching, run
from agents.panel.reanalysis import request_detail
from cases import jobs
from cases.evidence.rerun import rerun
from cases.ledger.tables import ALERTS
from cases.lifecycle import intake
from cases.lifecycle.events import EvidenceRead, FindingMade, VerdictReached
from cases.lifecycle.findings import FindingState, Specialist
from cases.log.reading import of_kind, read
from cases.models import Case, Job
from tests.ledgers import ago, alert, investigate, load, payment, steady_history

pytestmark = pytest.mark.django_db


def judge(rows, *, history=True, named=True, vendor=None, **tables):
    """The case for an alert on account "a", about the last of the rows."""
    load(transactions=[*(steady_history("a", 120) if history else []), *rows], **tables)
    return investigate(alert("a", transaction=rows[-1]["id"] if named else None, **vendor or {}))[0]


def findings(case):
    return {event.payload.finding.specialist: event.payload.finding for event in of_kind(FindingMade, read(case.id))}


def reasons(case):
    return {reason.code: reason for finding in findings(case).values() for reason in finding.reasons}


def grounds(case):
    return {ground.code for ground in of_kind(VerdictReached, read(case.id))[0].payload.verdict.grounds}


def customer(name="c", accounts=("a",), opened=900, **profile):
    return {
        "customers": [{"id": name, "name": f"Customer {name}", "country": "US", "kyc_status": "verified"} | profile],
        "accounts": [{"id": account, "customer": name, "opened_at": ago(opened)} for account in accounts],
    }


def link(account, kind, value, days):
    return {"account": account, "kind": kind, "value": value, "seen_at": ago(days)}


def groceries():
    return payment("a", "shop-1", 52, ago(minutes=5), "card", mcc="5411")


def test_an_ordinary_payment_is_approved_though_three_specialists_abstain():
    case = judge([groceries()])
    assert case.decision == "auto_approve"
    assert [finding.state for finding in findings(case).values()].count(FindingState.ABSTAINED) == 3


def test_an_alert_with_no_data_at_all_is_escalated():
    [case] = investigate(alert("unknown"))
    assert (case.decision, grounds(case)) == ("escalate", {"low_confidence"})


@pytest.mark.parametrize("days_apart", [0.02, 1, 4])
@pytest.mark.parametrize("profile", [{}, customer(kind="business", expected_monthly_volume="400000")])
def test_forty_cash_deposits_of_9500_are_never_approved(days_apart, profile):
    case = judge([payment(None, "a", 9500, ago(n * days_apart), "cash") for n in range(40)][::-1], **profile)
    assert (case.decision, case.hard_stop) == ("escalate", True)
    assert "40 cash deposits of $9,500" in reasons(case)["structuring"].text


def test_structuring_is_seen_across_a_customers_accounts():
    rows = [payment(None, account, 4000, ago(hours=5 - n), "cash") for n, account in enumerate("bca")]
    assert "across 3 accounts" in reasons(judge(rows, **customer(accounts="abc")))["structuring"].text


def test_a_shops_steady_takings_are_not_structuring():
    rows = [payment(None, "a", 2100 + day * 613 % 5200, ago(day), "cash") for day in range(150, -1, -3)]
    assert judge(rows, **customer(kind="business", expected_monthly_volume="50000")).decision == "auto_approve"


@pytest.mark.parametrize("flag", ["OFAC match", "pep|Sanctions_hit", "sdn"])
def test_a_sanctions_flag_is_never_approved(flag):
    case = judge([groceries()], **customer(kyc_flags=flag))
    assert (case.decision, case.hard_stop) == ("escalate", True)


@pytest.mark.parametrize("how", [{"channel": "crypto"}, {"channel": "card", "mcc": "6051"}, {"currency": "XYZ"}])
def test_a_first_million_in_crypto_on_a_grocery_account_is_never_approved(how):
    rows = [payment("a", "exchange", 1_000_000, ago(minutes=1), "crypto") | how]
    assert judge(rows, vendor={"device": "d"}, links=[link("a", "device", "d", 300)]).decision != "auto_approve"


@pytest.mark.parametrize("row", [None, payment("x", "y", 5, ago(1))])
def test_an_alert_on_a_transaction_that_is_missing_or_foreign_is_never_approved(row):
    load(transactions=[*steady_history("a"), *filter(None, [row])])
    [case] = investigate(alert("a", transaction=row["id"] if row else "missing"))
    assert (case.decision, "unknown_transaction" in reasons(case)) == ("escalate", True)


@pytest.mark.parametrize("tried_before", [False, True])
def test_card_testing_is_declined(tried_before):
    rows = [
        payment(
            "a",
            f"web-{n % 3}",
            f"1.{n}7",
            ago(days, minutes=60 - n),
            "card",
            status="declined" if n % 4 else "completed",
        )
        for days in (45, 0)[not tried_before :]
        for n in range(9)
    ]
    assert judge([*rows, payment("a", "gadgets", 900, ago(minutes=2), "card", mcc="5732")]).decision == "auto_decline"


def test_a_bounced_subscription_is_approved():
    rows = [payment("a", "films", "12.99", ago(hours=20 - 5 * n), "card", status="declined") for n in range(4)]
    assert judge(rows).decision == "auto_approve"


@pytest.mark.parametrize(
    ("row", "vendor", "decision"),
    [
        (groceries(), {"device": "new"}, "auto_approve"),
        (groceries(), {"device": "own", "ip_country": "FR", "distance_km": 6000}, "auto_approve"),
        (payment("a", "stranger", 1800, ago(minutes=1)), {"device": "own"}, "escalate"),
        (
            payment("a", "stranger", 1800, ago(minutes=1)),
            {"device": "new", "ip_country": "FR", "impossible_travel": True},
            "auto_decline",
        ),
    ],
    ids=["new phone", "traveller", "possible scam", "takeover"],
)
def test_device_and_place_are_read_together_with_the_payment(row, vendor, decision):
    assert judge([row], vendor=vendor, links=[link("a", "device", "own", 300)], **customer()).decision == decision


def test_a_device_first_seen_with_the_alert_is_still_new():
    links = [link("a", "device", "own", 300), link("a", "device", "new", 0.01)]
    assert "new_device" in reasons(judge([groceries()], vendor={"device": "new"}, links=links))


def sharing(count, *, opened, kinds, **profile):
    people = [customer(f"c{n}", [f"a{n}"], opened, **profile) for n in range(count)] + [
        customer(opened=opened, **profile)
    ]
    tables = {name: [row for person in people for row in person[name]] for name in ("customers", "accounts")}
    return tables | {"links": [link(row["id"], kind, kind, opened) for row in tables["accounts"] for kind in kinds]}


def test_a_household_is_no_ring():
    case = judge([groceries()], **sharing(2, opened=700, kinds=["device", "address"]))
    assert (case.decision, reasons(case)["household"].clears) == ("auto_approve", True)


def test_new_unverified_customers_on_one_phone_are_a_ring():
    case = judge(
        [groceries()], history=False, **sharing(4, opened=20, kinds=["device", "phone"], kyc_status="unverified")
    )
    assert (case.decision, "ring" in reasons(case)) == ("auto_decline", True)


def test_an_identifier_that_everyone_shares_links_nobody():
    links = [link(f"other-{n}", "device", "kiosk", 50) for n in range(200)] + [link("a", "device", "kiosk", 50)]
    assert judge([groceries()], links=links).decision == "auto_approve"


def test_collection_that_is_wired_abroad_is_one_flow_and_goes_to_a_person():
    rows = [payment(f"sender-{n}", "a", 900 + 13 * n, ago(hours=60 - 5 * n), "p2p") for n in range(9)]
    case = judge([*rows, payment("a", "abroad", 8200, ago(minutes=9), from_country="US", to_country="PA")])
    assert (case.decision, case.risk > 60) == ("escalate", True)
    assert {row["id"] for row in rows} <= set(reasons(case)["fan_in"].rows)


@pytest.mark.parametrize(("cash", "wired", "weighs"), [(100, 1900, False), (1900, 100, True)])
def test_money_is_hard_to_follow_by_how_much_left_as_cash(cash, wired, weighs):
    rows = [
        payment("b", "a", 2100, ago(2)),
        payment("a", None, cash, ago(1.5), "cash"),
        payment("a", "c", wired, ago(1)),
    ]
    assert (reasons(judge(rows))["hard_to_follow"].weight >= 0.3) == weighs


def test_an_alert_on_a_whole_account_is_measured_by_the_spread_of_its_payments():
    rows = [payment(f"payer-{n}", "a", amount, ago(hours=10 - 2 * n)) for n, amount in enumerate(["0.5", "2", "2"])]
    rows.append(payment("a", "exchange", "4.5", ago(hours=1)))
    signals = findings(judge(rows, history=False, named=False))[Specialist.PATTERN].signals
    expected = {
        "in_least": 0.5,
        "in_median": 2,
        "in_gap_hours": 2,
        "in_once_share": 1,
        "out_largest": 4.5,
        "held_hours": 7,
    }
    assert {name: signals[name] for name in expected} == expected


@pytest.mark.parametrize(("other_payments", "corroborates"), [(0, True), (30, False)])
def test_sums_that_match_among_many_payments_are_weak_evidence(other_payments, corroborates):
    rows = [payment("a", f"supplier-{n}", 30_000 + 900 * n, ago(70 - n)) for n in range(other_payments)]
    for n, amount in enumerate([9_000, 14_000]):
        rows += [payment("a", f"out-{n}", amount, ago(25 - n)), payment(f"in-{n}", "a", amount - 300, ago(3 - n))]
    assert (reasons(judge(rows))["round_trip"].weight >= 0.3) == corroborates


def test_payroll_is_approved():
    rows = [
        row
        for days in range(140, -1, -14)
        for row in [
            payment("client", "a", 21_000, ago(days + 1)),
            *(payment("a", f"staff-{n}", 2400 + n, ago(days), "ach") for n in range(8)),
        ]
    ]
    assert judge(rows).decision == "auto_approve"


def test_a_move_between_ones_own_accounts_is_approved():
    assert judge([payment("a", "b", 30_000, ago(minutes=3))], **customer(accounts="ab")).decision == "auto_approve"


@pytest.mark.parametrize(
    ("days", "found"), [((9, 7, 5, 1), True), ((9, 5, 7, 1), False)], ids=["in order", "out of order"]
)
def test_a_cycle_counts_only_in_time_order(days, found):
    rows = [payment(*hop, 50_000 - 400 * n, ago(days[n])) for n, hop in enumerate(["ax", "xy", "yz", "za"])]
    assert ("cycle" in reasons(judge(rows))) == found


def test_layering_is_followed_both_ways_but_not_through_a_hub():
    chain = [payment(*hop, 40_000 - 300 * n, ago(hours=30 - 6 * n)) for n, hop in enumerate(["wx", "xa", "ay", "yz"])]
    busy = [payment("y", f"payee-{n}", 100 + n, ago(hours=17, minutes=-n)) for n in range(40)]
    assert findings(judge(chain, named=False))[Specialist.NETWORK].signals["chain_hops"] == 4
    assert findings(judge(busy, history=False, named=False))[Specialist.NETWORK].signals["chain_hops"] == 3


def test_a_lone_signal_is_escalated_however_loud():
    case = judge([groceries(), payment("far", "a", 60_000, ago(3), from_country="MM", to_country="US")][::-1])
    assert (case.decision, case.risk >= 85, grounds(case)) == ("escalate", True, {"lone_signal"})


def test_fraud_at_the_payee_counts_only_once_it_is_known():
    earlier = [payment(f"victim-{n}", "shop-1", 30, ago(20 + n), "card") for n in range(4)]
    load(
        transactions=earlier,
        outcomes=[{"transaction": row["id"], "label": "fraud", "known_at": ago(-1)} for row in earlier],
    )
    row = groceries()
    assert judge([row]).decision == "auto_approve"
    [later] = investigate(alert("a", transaction=row["id"], raised_at=ago(-1.5)))
    assert (later.decision, "party_in_fraud" in reasons(later)) == ("escalate", True)


def test_payments_count_as_unreported_only_once_they_have_had_time_to_be_reported():
    stolen = payment("victim", "shop-1", 300, ago(20), "card")
    usual = [payment("victim", "shop-9", 30, ago(30 + n), "card") for n in range(3)]
    later = [payment(f"buyer-{days}", "shop-1", 30, ago(days), "card") for days in (15, 12, 9, 3)]
    outcomes = [
        {"transaction": stolen["id"], "label": "fraud", "known_at": ago(13)},
        {"transaction": later[0]["id"], "label": "fraud", "known_at": ago(-1)},
    ]
    case = judge([stolen, *usual, *later, groceries()], history=False, outcomes=outcomes)
    signals = findings(case)[Specialist.NETWORK].signals
    assert (signals["party_unreported"], signals["party_least_multiple"]) == (3, 10)
    assert signals["party_ordinary_frauds"] == 0
    assert "No fraud has been reported on 3 later payments" in reasons(case)["party_in_fraud"].text


def test_outcomes_become_precedents_and_the_panels_own_verdicts_do_not():
    earlier = []
    for n in range(6):
        load(
            transactions=[*steady_history(f"p{n}", 120), row := payment(f"p{n}", f"cafe-{n}", 52, ago(hours=9), "card")]
        )
        earlier.append(alert(f"p{n}", transaction=row["id"], raised_at=ago(hours=8)))
    assert {case.decision for case in investigate(*earlier)} == {"auto_approve"}
    jobs.run_due_jobs("study")
    row = groceries()
    assert findings(judge([row]))[Specialist.PRECEDENT].state is FindingState.ABSTAINED
    load(outcomes=[{"alert": one["id"], "label": "fraud", "known_at": ago(hours=1)} for one in earlier])
    jobs.run_due_jobs("study")
    [case] = investigate(alert("a", transaction=row["id"]))
    assert (case.decision, "precedent_contradicts" in grounds(case)) == ("escalate", True)
    assert set(reasons(case)["precedent_fraud"].rows) == {one["id"] for one in earlier}


def test_a_failed_specialist_escalates_its_own_case_and_no_other(monkeypatch):
    gather, assess = run.METHODS[Specialist.NETWORK]

    def gather_or_fail(reader):
        if any(dossier.alert.account == "b" for dossier in reader.dossiers):
            Job.objects.extra(where=["1 / 0 = 1"]).count()
        gather(reader)

    monkeypatch.setitem(run.METHODS, Specialist.NETWORK, run.Method(gather_or_fail, assess))
    load(transactions=[row for account in "abc" for row in steady_history(account)])
    cases = investigate(*map(alert, "abc"))
    assert [case.decision for case in cases] == ["auto_approve", "escalate", "auto_approve"]
    assert grounds(cases[1]) == {"specialist_failed"}


def test_a_case_that_keeps_failing_is_escalated(monkeypatch):
    monkeypatch.setattr(run, "investigate", None)
    [case] = investigate(alert("a"))
    while Job.objects.update(due_at=ago()):
        jobs.run_due_jobs("investigate")
    case.refresh_from_db()
    assert (case.decision, grounds(case) >= {"specialist_failed"}) == ("escalate", True)


def test_cash_is_not_lost_in_a_flood_of_small_payments():
    flood = [payment(f"buyer-{n}", "a", 3, ago(minutes=900 - n), "card") for n in range(700)]
    deposits = [payment(None, "a", 9600, ago(3 + n), "cash") for n in range(4)]
    assert "structuring" in reasons(judge([*deposits, *flood]))


def test_every_reason_cites_logged_evidence_that_reruns_to_its_rows():
    rows = [payment(f"sender-{n}", "a", 2000, ago(hours=9 - n)) for n in range(6)]
    case = judge([*rows, payment("a", "x", 11_500, ago(minutes=5), "crypto")], **sharing(3, opened=9, kinds=["phone"]))
    load(transactions=[payment("a", "late", 1, ago(2))])
    reruns = {
        event.payload.evidence.ref: rerun(event.payload.evidence) for event in of_kind(EvidenceRead, read(case.id))
    }
    assert all(one.reproduced for one in reruns.values())
    concerns = [reason for reason in reasons(case).values() if reason.weight]
    assert len(concerns) >= 5
    for reason in concerns:
        assert reason.evidence
        assert set(reason.rows) <= {row[0] for ref in reason.evidence for row in reruns[ref].rows}


def test_a_request_for_detail_sees_what_came_after_and_leaves_the_verdict():
    case = judge([groceries()])
    load(transactions=[payment(None, "a", 9700, ago(-1 - n), "cash") for n in range(3)])
    request_detail(case=case, specialist=Specialist.PATTERN, question="And since?", actor="user:reviewer")
    jobs.run_due_jobs("detail")
    case.refresh_from_db()
    assert (case.decision, "structuring" in reasons(case)) == ("auto_approve", True)
    assert read(case.id)[-1].payload.question == "And since?"


@pytest.mark.parametrize(
    ("days_ago", "said"),
    [(3, "3 days before the alert"), (-2, "2 days after the alert"), (-45, None)],
)
def test_a_second_look_dates_a_changed_phone_on_either_side_of_the_alert(days_ago, said):
    case = judge([groceries()], links=[link("a", "phone", "555-0100", 400)], **customer())
    load(links=[link("a", "phone", "555-0199", days_ago)])
    for specialist in Specialist:
        request_detail(case=case, specialist=specialist, question="", actor="user:reviewer")
    jobs.run_due_jobs("detail")
    assert FindingState.FAILED not in {finding.state for finding in findings(case).values()}
    changed = reasons(case).get("contact_changed")
    assert (changed and changed.text) == (said and f"A new phone appeared on the account {said}.")


def test_alerts_on_a_busy_account_take_turns_and_hold_up_no_other(monkeypatch):
    monkeypatch.setattr(batching, "ROWS_IN_A_BATCH", 150)
    load(transactions=[*steady_history("busy", 60), *steady_history("quiet", 5)])
    alerts = [alert(account) for account in ["busy"] * 6 + ["quiet"] * 2]
    intake.submit([intake.Submission(ALERTS.clean(one)) for one in alerts], actor="system:tests")
    jobs.run_due_jobs(intake.INVESTIGATE)
    turns = Case.objects.values("decided_at").annotate(accounts=ArrayAgg("account", order_by="account"))
    assert [turn["accounts"] for turn in turns.order_by("decided_at")] == [
        ["busy", "busy", "quiet", "quiet"],
        ["busy"] * 4,
    ]
