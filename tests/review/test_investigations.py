import pytest
from django.core.exceptions import PermissionDenied

from cases.ledger.rows import Role
from cases.log.reading import read
from cases.log.replay import rebuild
from cases.log.verifying import verify
from cases.models import Decision, Label, Status
from review.actions import decisions
from review.actions.claims import claim_case
from review.actions.guards import ReviewError
from review.actions.notes import add_note
from review.events import Action
from review.investigations import deciding, gathering, roles
from review.investigations.selectors import cases_in, current, investigation_of, involving, notes_of
from review.models import Investigation, Need, QueueItem, Stage
from sentry_site.models import User
from tests.ledgers import ago, load, payment
from tests.review.cases import LARGE, decide, fresh, judged, pointing_to, sampled
from tests.review.test_decisions import at_once


def opened(user, *cases):
    return gathering.open_investigation(case_ids=[case.id for case in cases], investigator=user)


def roles_in(investigation):
    return {party.key: party.role for party in current(investigation.id).parties}


def conclude(investigation, user, action=Action.DECLINE, **more):
    roles.confirm_roles(investigation_id=investigation.id, investigator=user)
    return deciding.decide_investigation(
        investigation_id=investigation.id, action=action, reason="One matter", investigator=user, **more
    )


def latest_labels():
    return {label.about: (label.fraud, label.role) for label in Label.objects.order_by("known_at")}


def test_the_catalogue_proposes_each_partys_role(ring, reviewer):
    investigation = opened(reviewer, ring.first, ring.second)
    assert roles_in(investigation) == {
        "customer M1": Role.SUBJECT,
        "customer M2": Role.SUBJECT,
        "account collector": Role.SUBJECT,
        "account victim-1": Role.VICTIM,
        "account victim-2": Role.VICTIM,
    }
    assert (len(investigation.transactions), investigation.typology) == (4, "mule")
    assert not any(party.confirmed for party in investigation.parties)
    assert list(involving("account collector")) == [investigation]


def test_a_payer_who_turns_out_to_have_a_case_takes_the_role_that_it_proposes(ring, reviewer):
    investigation = opened(reviewer, ring.second)
    assert roles_in(investigation)["customer M1"] is Role.VICTIM
    gathering.gather(investigation_id=investigation.id, case_ids=[ring.first.id], investigator=reviewer)
    assert roles_in(investigation)["customer M1"] is Role.SUBJECT


def test_a_business_that_many_pay_is_not_proposed_as_a_subject(reviewer):
    rows = [payment(f"payer-{n}", "exchange", 500, ago(2)) for n in range(40)]
    load(transactions=rows)
    investigation = opened(reviewer, pointing_to("investment_payments", rows[:1], account="payer-0"))
    assert roles_in(investigation) == {"account payer-0": Role.VICTIM}


def test_a_bill_among_the_cited_rows_makes_nobody_a_subject(reviewer):
    rows = [payment("own", "scammer", 5000, ago(2)), payment("own", "utility", 90, ago(2), "ach")]
    load(transactions=rows)
    investigation = opened(reviewer, pointing_to("elder_outflow", rows, account="own"))
    assert roles_in(investigation) == {"account own": Role.VICTIM, "account scammer": Role.SUBJECT}


def test_a_suspicious_decision_needs_every_role_confirmed(ring, reviewer):
    investigation = opened(reviewer, ring.first)
    with pytest.raises(ReviewError, match="confirm the role of Mia One and 2 more"):
        deciding.decide_investigation(
            investigation_id=investigation.id, action=Action.DECLINE, reason="Mules", investigator=reviewer
        )


def test_one_decision_closes_every_case_and_writes_outcomes_that_know_roles(ring, reviewer):
    investigation = opened(reviewer, ring.first, ring.second)
    roles.set_role(investigation_id=investigation.id, party="customer M1", role=Role.UNWITTING, investigator=reviewer)
    assert conclude(investigation, reviewer, typology="mule").is_suspicious
    assert {fresh(ring.first).status, fresh(ring.second).status} == {Status.DECLINED}
    [loss] = Label.objects.filter(account="victim-2").values_list("about", flat=True)
    assert latest_labels() == {
        f"alert {ring.first.alert}": (True, "unwitting"),
        f"alert {ring.second.alert}": (True, "subject"),
        "account mule-2": (True, "subject"),
        "account collector": (True, "subject"),
        loss: (True, "victim"),
    }
    assert not QueueItem.objects.exists()


def test_a_role_covers_an_account_that_the_customer_opened_since(ring, reviewer):
    investigation = opened(reviewer, ring.first)
    roles.set_role(investigation_id=investigation.id, party="customer M1", role=Role.VICTIM, investigator=reviewer)
    load(accounts=[{"id": "newer", "customer": "M1"}])
    later = judged(account="newer", customer="M1")
    gathering.gather(investigation_id=investigation.id, case_ids=[later.id], investigator=reviewer)
    conclude(investigation, reviewer)
    assert latest_labels()[f"alert {later.alert}"] == (True, "victim")


def test_a_later_decision_takes_back_what_the_earlier_one_marked(ring, reviewer, senior):
    investigation = conclude(opened(reviewer, ring.first, ring.second), reviewer)
    load(outcomes=[{"account": "collector", "label": "fraud", "known_at": ago()}])
    deciding.reopen_investigation(investigation_id=investigation.id, reason="New facts", reviewer=senior)
    assert (fresh(ring.first).item.holder, fresh(ring.first).item.investigation) == (reviewer.username, investigation)
    conclude(investigation, reviewer, Action.APPROVE)
    assert [about for about, (fraud, _) in latest_labels().items() if fraud] == ["account collector"]


def test_a_decision_overrides_an_automatic_verdict_but_not_a_person(reviewer):
    waiting, automatic, decided = judged(), judged(Decision.AUTO_APPROVE), decide(judged(), reviewer)
    investigation = opened(reviewer, waiting, automatic, decided)
    for party in investigation.parties:
        roles.set_role(investigation_id=investigation.id, party=party.key, role=Role.SUBJECT, investigator=reviewer)
    conclude(investigation, reviewer)
    assert [fresh(case).status for case in (waiting, automatic, decided)] == ["declined", "declined", "approved"]
    assert read(automatic.id)[-1].payload.overrides


def test_cases_that_are_small_alone_need_a_second_person_together(reviewer, senior):
    cases = [judged(amount=60_000, customer="C1") for _ in range(2)]
    investigation = conclude(opened(reviewer, *cases), reviewer, Action.APPROVE)
    assert (investigation.stage, fresh(cases[0]).item.need) == (Stage.PROPOSED, Need.CONFIRMATION)
    with pytest.raises(ReviewError, match="other than the one who decided"):
        deciding.confirm_investigation(investigation_id=investigation.id, reviewer=reviewer)
    with pytest.raises(ReviewError, match="decided there"):
        decisions.confirm_decision(case_id=cases[0].id, reviewer=senior)
    deciding.return_investigation(investigation_id=investigation.id, reason="See invoices", reviewer=senior)
    assert fresh(cases[1]).item.holder == reviewer.username
    again = conclude(investigation, reviewer, Action.APPROVE)
    with pytest.raises(ReviewError, match="has changed"):
        deciding.confirm_investigation(investigation_id=again.id, reviewer=senior, revision=investigation.revision)
    deciding.confirm_investigation(investigation_id=again.id, reviewer=senior, revision=again.revision, remark="Seen")
    assert [read(case.id)[-1].payload.remark for case in cases] == ["Seen", "Seen"]


@pytest.mark.parametrize("obstacle", ["claimed by", "already part of", "needs a blind review", "needs confirmation"])
def test_gathering_is_all_or_none(reviewer, colleague, obstacle):
    free, other = judged(), sampled() if "blind" in obstacle else judged(amount=LARGE)
    if obstacle == "claimed by":
        claim_case(case_id=other.id, reviewer=colleague)
    if obstacle == "already part of":
        opened(reviewer, other)
    if obstacle == "needs confirmation":
        decide(other, colleague)
    with pytest.raises(ReviewError, match=obstacle):
        opened(reviewer, free, other)
    assert investigation_of(free.id) is None


def test_a_case_is_decided_alone_only_once_it_has_left(ring, reviewer):
    investigation = opened(reviewer, ring.first, ring.second)
    with pytest.raises(ReviewError, match="decided there"):
        decide(ring.second, reviewer)
    with pytest.raises(ReviewError, match="Remove the case instead"):
        gathering.remove(investigation_id=investigation.id, parties=["customer M2"], investigator=reviewer)
    gathering.remove(investigation_id=investigation.id, case_ids=[ring.second.id], investigator=reviewer)
    assert set(roles_in(investigation)) == {"customer M1", "customer M2", "account victim-1"}
    assert decide(ring.second, reviewer).status == Status.APPROVED


def test_a_merge_keeps_notes_and_asks_again_where_the_roles_disagree(ring, reviewer):
    one, other = opened(reviewer, ring.first), opened(reviewer, ring.second)
    for investigation in (one, other):
        roles.confirm_roles(investigation_id=investigation.id, investigator=reviewer)
    gathering.add_note(investigation_id=other.id, text="On the other", author=reviewer)
    add_note(case_id=ring.second.id, text="On its case", author=reviewer)
    gathering.merge(investigation_id=one.id, other_id=other.id, investigator=reviewer)
    merged = current(other.id)
    assert (merged.id, set(cases_in(merged)), len(merged.transactions)) == (one.id, {ring.first, ring.second}, 4)
    assert [party.key for party in merged.parties if not party.confirmed] == ["customer M1"]
    assert [note.payload.text for note in notes_of(merged)] == ["On its case", "On the other"]


def test_a_split_moves_cases_with_their_parties_and_roles(ring, reviewer):
    source = opened(reviewer, ring.first, ring.second)
    roles.set_role(investigation_id=source.id, party="account collector", role=Role.UNWITTING, investigator=reviewer)
    new = gathering.split(investigation_id=source.id, case_ids=[ring.second.id], investigator=reviewer)
    assert (list(cases_in(source)), list(cases_in(new))) == ([ring.first], [ring.second])
    assert roles_in(new)["account collector"] is Role.UNWITTING
    assert "account collector" not in roles_in(source)
    assert fresh(ring.second).item.investigation == new


def test_a_stale_form_undoes_no_colleagues_change(ring, reviewer, colleague):
    investigation = opened(reviewer, ring.first)
    change = {"investigation_id": investigation.id, "party": "customer M1", "seen": "subject"}
    roles.set_role(**change, role=Role.UNWITTING, investigator=colleague)
    with pytest.raises(ReviewError, match="colleague"):
        roles.set_role(**change, role=Role.VICTIM, investigator=reviewer)
    with pytest.raises(ReviewError, match="has changed"):
        conclude(investigation, reviewer, revision=investigation.revision)


def test_what_the_ledger_does_not_have_is_refused(ring, reviewer):
    investigation = opened(reviewer, ring.first)
    for what in ("accounts", "transactions"):
        with pytest.raises(ReviewError, match="The ledger has no"):
            gathering.gather(investigation_id=investigation.id, investigator=reviewer, **{what: ["nothing"]})


def test_an_auditor_changes_nothing(auditor):
    with pytest.raises(PermissionDenied):
        opened(auditor, judged())


def test_two_people_cannot_gather_one_case_twice(committing_db):
    users = [User.objects.create_user(f"reviewer-{n}", roles=["reviewer"]) for n in range(3)]
    case = judged()
    results = at_once(lambda user: opened(user, case), users)
    assert (sum(isinstance(one, ReviewError) for one in results), Investigation.objects.count()) == (2, 1)


def test_investigations_rebuilt_from_the_log_equal_the_live_ones(ring, reviewer):
    one, other = opened(reviewer, ring.first, judged()), opened(reviewer, ring.second)
    gathering.merge(investigation_id=one.id, other_id=other.id, investigator=reviewer)
    conclude(gathering.split(investigation_id=one.id, case_ids=[ring.first.id], investigator=reviewer), reviewer)
    live = list(Investigation.objects.order_by("pk").values())
    assert (len(live), verify().problems) == (3, [])
    Investigation.objects.all().delete()
    rebuild()
    assert list(Investigation.objects.order_by("pk").values()) == live
