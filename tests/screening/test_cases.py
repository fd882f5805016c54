"""What the panel screens, and what reviewers then do with a hit."""

from datetime import date

import pytest
from django.core.exceptions import PermissionDenied
from msgspec.structs import replace

from agents.policy.versions import active_policy
from agents.screening.screener import Screener
from cases.evidence.rerun import rerun
from cases.ledger.loading import current_position, loading
from cases.lifecycle.events import EvidenceRead
from cases.log.reading import read_kind
from cases.models import Decision, Status
from cases.watchlists.clearing import ClearanceRefused, State, confirm_hit, hits_of, judge_hit
from cases.watchlists.evidence import editions
from cases.watchlists.tables import CLEARANCES, ClearanceRow
from review.actions.decisions import decide_case
from review.actions.guards import ReviewError
from review.events import Action
from sentry_site.accounts.roles import Role
from tests.ledgers import NOW, ago, alert, investigate, load, payment, steady_history
from tests.screening.lists import SDN, WALLET, clear_hits, customer, reasons_of, settle

FULL_NAME = "Teodor Ansel Quillon Varga"


def case_of(name, **rows):
    customer(name)
    load(transactions=steady_history("ours"))
    load(**rows)
    return investigate(alert("ours"))[0]


def paid(**columns):
    return {"transactions": [payment("ours", "far", 9, ago(3), **columns)]}


def test_without_a_list_the_finding_says_not_screened(db):
    case = case_of("Teodor Quillon")
    assert case.decision == Decision.AUTO_APPROVE
    assert "not screened" in reasons_of(case)["not_screened"]


def test_an_ordinary_customer_is_screened_and_approved(listed):
    case = case_of("Ada Oak", **paid(to_name="Elm Lettings", memo="Rent"))
    assert case.decision == Decision.AUTO_APPROVE
    assert reasons_of(case)["screened"] == "Screened 2 names and 1 description against OFAC SDN, with no match."


def test_a_customer_under_an_alias_is_a_hard_stop_that_says_why(listed):
    case = case_of("Abu Tadross al-Marzuq")
    assert (case.decision, case.hard_stop) == (Decision.ESCALATE, True)
    assert "an alias of QUILLON VARGA, Teodor Ansel (OFAC SDN/1, SDGT)" in reasons_of(case)["watchlist"]
    assert "“tadross” for “tadros”" in reasons_of(case)["watchlist"]


@pytest.mark.parametrize(
    ("role", "rows"),
    [
        ("counterparty", paid() | {"accounts": [{"id": "far", "holder": "Brindlewick Trading"}]}),
        ("counterparty", paid(to_name="Brindlewick Trading") | {"accounts": [{"id": "far", "holder": "Gulf Parts"}]}),
        ("counterparty", paid(to_name="Brindlewick Trading", memo="For Brindlewick Trading")),
        ("counterparty", {"transactions": [payment("Brindlewick Trading", "ours", 9, ago(900))]}),
        ("counterparty", {"transactions": [payment(None, "ours", 9, ago(3), from_name="Brindlewick Trading")]}),
        ("counterparty", {"transactions": [payment("ours", WALLET, 9, ago(3))]}),
        ("customer", paid(from_name="Teodor Quillon")),
        ("customer", {"customers": [{"id": "C1", "name": "Ada Oak", "tax_id": "PA-7731905"}]}),
        ("description", paid(to_name="Gulf Parts", memo="INV 1 " * 200 + "FFC Teodor Quillon")),
        ("bank", paid(to_institution="ORRVIRTHXXX")),
        ("bank", paid() | {"accounts": [{"id": "far", "institution": "Orravane Bank"}]}),
        ("third party", paid(other_parties="Oak Agents|Brindlewick Trading")),
        ("conductor", paid(conductor="Teodor Quillon")),
        ("conductor", paid(conductor="C2") | {"customers": [{"id": "C2", "name": "Teodor Quillon"}]}),
        ("joint holder", {"relations": [{"customer": "C1", "kind": "joint_holder", "name": "Teodor Quillon"}]}),
    ],
)
def test_every_name_around_a_customer_is_screened_in_a_case_and_on_arrival(listed, role, rows):
    customer("Ada Oak")
    assert settle() == []
    load(history=False, **rows)
    [case] = [case for case in settle() if case.customer != "C2"]
    assert (case.customer, case.hard_stop) == ("C1", True)
    assert reasons_of(case)["watchlist"].startswith(f"The {role} “")
    assert len(hits_of(case.id)) == 1


def test_no_number_of_names_or_hits_hides_one(listed):
    noise = [payment("ours", "shop", 1, ago(1), memo=f"Order {number}") for number in range(5_100)]
    wires = [payment("ours", f"far-{number}", 9, ago(90), to_name="Brindlewick Trading") for number in range(14)]
    assert len(hits_of(case_of("Ada Oak", transactions=noise + wires).id)) == 14


@pytest.mark.parametrize(
    ("name", "figures"), [("Teodor Quillon", {"hit_points": 20}), ("Daniel Varnquist", {"weak_aliases": False})]
)
def test_the_policy_sets_what_is_a_hit_but_never_lets_the_listed_name_pass(listed, name, figures):
    position = current_position()
    usual, strict = (
        Screener(editions(position), position, replace(active_policy().policy, signals={"watchlist": one}))
        for one in ({}, figures)
    )
    assert (len(usual.name(name)), len(strict.name(name)), len(strict.name("Orravane Bank"))) == (1, 0, 1)


def owner(of, share, name=None, other=None):
    return {"customer": of, "kind": "owner", "share": share, "name": name, "other_customer": other}


@pytest.mark.parametrize(
    ("relations", "says"),
    [
        (
            [owner("C1", 25, FULL_NAME), owner("C1", 25, "Orravane Bank")],
            "hold 50% of the customer, who is then blocked",
        ),
        ([owner("C1", 49, FULL_NAME), owner("C1", 51, "Ada Oak")], "hold 49% of the customer, which is short of"),
        ([owner("C2", 50, FULL_NAME), owner("C1", 50, other="C2"), owner("C2", 9, other="C1")], "is then blocked"),
        ([owner("C1", None, FULL_NAME)], "share is not on record"),
        ([owner("C2", 49, FULL_NAME), owner("C1", 100, other="C2")], None),
    ],
)
def test_listed_owners_add_up_under_the_fifty_percent_rule(listed, relations, says):
    customer("Elm Holdings", "C2", "theirs")
    reasons = reasons_of(case_of("Oak Works", relations=relations))
    assert says in reasons["watchlist"] if says else "watchlist" not in reasons


def approve(case, reviewer):
    return decide_case(case_id=case.id, action=Action.APPROVE, reason="ok", reviewer=reviewer)


def test_a_strong_hit_takes_two_people_and_holds_the_case_open_until_then(listed, reviewer, user_with):
    case = case_of(FULL_NAME)
    hit = {"case_id": case.id, "key": hits_of(case.id)[0].key, "cleared": True, "reason": "Born 1999"}
    with pytest.raises(ReviewError, match="First clear or confirm"):
        approve(case, reviewer)
    assert judge_hit(**hit, reviewer=reviewer) is State.PROPOSED
    with pytest.raises(ClearanceRefused, match="second person"):
        judge_hit(**hit, reviewer=reviewer)
    with pytest.raises(ReviewError, match="second person"):
        approve(case, reviewer)
    assert investigate(alert("ours"))[0].hard_stop
    with pytest.raises(ClearanceRefused, match="no longer as it was shown"):
        judge_hit(**hit, reviewer=user_with(Role.REVIEWER), seen_as="open")
    assert judge_hit(**hit, reviewer=user_with(Role.REVIEWER)) is State.CLEARED
    assert approve(case, reviewer).status == Status.APPROVED


def test_a_clearance_needs_a_reviewer_and_a_reason(listed, reviewer, user_with):
    case = case_of("Teodor Quillon")
    hit = {"case_id": case.id, "key": hits_of(case.id)[0].key, "cleared": True}
    with pytest.raises(PermissionDenied):
        judge_hit(**hit, reviewer=user_with(Role.AUDITOR), reason="Born 1999")
    with pytest.raises(ClearanceRefused):
        judge_hit(**hit, reviewer=reviewer, reason=" ")
    assert judge_hit(**hit, reviewer=reviewer, reason="Born 1999") is State.CLEARED


def test_a_clearance_is_remembered_until_the_entry_changes(publish):
    publish()
    first = case_of("Teodor Quillon")
    clear_hits(first)
    publish(SDN.replace("IRAN", "CUBA"))
    [second] = investigate(alert("ours"))
    assert second.decision == Decision.AUTO_APPROVE
    assert "A reviewer cleared it" in reasons_of(second)["watchlist_cleared"]
    publish(SDN.replace("DOB 1962", "DOB 1999"))
    assert investigate(alert("ours"))[0].hard_stop
    assert all(rerun(event.payload.evidence).reproduced for event in read_kind(EvidenceRead, [first.id, second.id]))


def test_a_clearance_of_the_first_release_holds_for_everyone_until_it_is_withdrawn(listed, reviewer):
    hit = {"party": "Teodor Quillon", "name": "Teodor Quillon", "entry": "OFAC SDN/1", "entry_version": 1}
    row = ClearanceRow(id="old", customer=None, **hit, stands=True, reviewer="user:x", reason="Old", decided_at=NOW)
    with loading(source="tests", actor="system:tests") as open_load:
        open_load.add(CLEARANCES, [row])
    customer("Elm Birch", "C2", "theirs")
    case = case_of("Ada Oak", transactions=[payment(one, "Teodor Quillon", 9, ago(3)) for one in ("ours", "theirs")])
    assert (case.decision, settle()) == (Decision.AUTO_APPROVE, [])
    judge_hit(case_id=case.id, key=hits_of(case.id)[0].key, cleared=False, reviewer=reviewer, reason="It is him")
    assert sorted(one.customer for one in settle()) == ["C1", "C2"]


def test_a_confirmed_hit_is_due_in_ten_business_days(listed, client, reviewer):
    case = case_of(FULL_NAME)
    hit = {"case_id": case.id, "key": hits_of(case.id)[0].key, "reviewer": reviewer, "reason": "Same passport"}
    with pytest.raises(ClearanceRefused, match="future"):
        confirm_hit(**hit, stopped_on=date(2199, 1, 1))
    confirm_hit(**hit, stopped_on=date(2025, 11, 21))
    client.force_login(reviewer)
    assert "8 Dec 2025" in client.get(case.get_absolute_url()).text  # Thanksgiving lies between.
    assert judge_hit(**hit, cleared=False) is State.OPEN
