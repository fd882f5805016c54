import re
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.core.exceptions import PermissionDenied
from django.db import connection

from cases.log.reading import read, read_kind
from cases.log.replay import rebuild
from cases.log.verifying import verify
from cases.models import Decision, Outcome, Status
from review.actions import decisions
from review.actions.claims import claim_case, take_next
from review.actions.guards import ReviewError
from review.actions.notes import add_note
from review.events import Action, CaseDecided
from review.models import Need, QueueItem
from review.queue.filters import QueueFilter
from sentry_site.accounts.roles import Role
from sentry_site.models import User
from tests.review.cases import LARGE, decide, fresh, judged, kinds, sampled


def outcomes(case):
    return list(Outcome.objects.filter(alert=case.alert).order_by("known_at").values_list("label", "source"))


def at_once(action, users):
    """What each user's action returned or raised, when they all start together."""
    start = Barrier(len(users))

    def run(user):
        try:
            connection.ensure_connection()
            start.wait()
            return action(user)
        except ReviewError as error:
            return error
        finally:
            connection.close()

    with ThreadPoolExecutor(len(users)) as pool:
        return list(pool.map(run, users))


def test_a_decision_closes_the_case_and_becomes_an_outcome(reviewer):
    case = decide(judged(), reviewer, Action.DECLINE)
    assert (case.status, case.decision) == (Status.DECLINED, Decision.ESCALATE)
    assert read(case.id)[-1].actor == reviewer.actor
    assert outcomes(case) == [("fraud", "review")]
    assert not QueueItem.objects.exists()


def test_two_reviewers_cannot_both_decide(committing_db):
    users = [User.objects.create_user(f"reviewer-{n}", roles=[Role.REVIEWER]) for n in range(4)]
    case = judged()
    results = at_once(lambda user: decide(case, user), users)
    assert sum(isinstance(result, ReviewError) for result in results) == 3
    assert kinds(case).count("case.decided") == len(outcomes(case)) == 1


def test_reviewers_who_take_the_next_case_together_each_get_their_own(committing_db):
    users = [User.objects.create_user(f"reviewer-{n}", roles=[Role.REVIEWER]) for n in range(4)]
    cases = {judged().id for _ in users}
    assert set(at_once(lambda user: take_next(among=QueueFilter({}).items(user), reviewer=user), users)) == cases


@pytest.mark.parametrize("reason", ["", " \n", "x" * 2001, "a\0b"], ids=["empty", "blank", "long", "nul"])
def test_a_decision_needs_a_reason(reviewer, reason):
    case = judged()
    with pytest.raises(ReviewError, match="reason"):
        decide(case, reviewer, reason=reason)
    assert fresh(case).status == Status.IN_REVIEW


def test_a_card_number_in_a_reason_is_not_kept(reviewer):
    case = decide(judged(), reviewer, reason="Card 4111 1111 1111 1111 was stolen")
    assert re.fullmatch(r"Card card-1111-\w{12} was stolen", read(case.id)[-1].payload.reason)


def test_an_auditor_cannot_decide(auditor):
    with pytest.raises(PermissionDenied):
        decide(judged(), auditor)


@pytest.mark.parametrize(
    ("amount", "currency", "final"), [(100_000, "USD", True), ("100000.01", "USD", False), (1, "XYZ", False)]
)
def test_only_an_amount_known_to_be_within_the_limit_is_final_at_once(reviewer, amount, currency, final):
    case = decide(judged(amount=amount, currency=currency), reviewer)
    assert (case.status == Status.APPROVED) == bool(outcomes(case)) == final


def test_a_large_decision_needs_another_senior_reviewer(senior, reviewer, user_with):
    case = decide(judged(amount=LARGE), senior, Action.DECLINE)
    for user in (senior, reviewer):
        with pytest.raises(ReviewError, match="other than the one who decided"):
            decisions.confirm_decision(case_id=case.id, reviewer=user)
    with pytest.raises(ReviewError, match="needs confirmation"):
        decide(case, reviewer)
    second = user_with(Role.SENIOR_REVIEWER)
    decisions.confirm_decision(case_id=case.id, reviewer=second)
    [decided] = read_kind(CaseDecided, [case.id])
    assert (decided.payload.reviewer, decided.payload.confirmed_by) == (senior.username, second.username)
    assert (fresh(case).status, outcomes(case)) == (Status.DECLINED, [("fraud", "review")])


def test_only_the_proposal_that_was_read_is_confirmed(reviewer, senior, browsing):
    case, client = decide(judged(amount=LARGE), reviewer, Action.DECLINE), browsing(senior)

    def form():
        shown = re.search(r'name="proposal" value="(\d+)"', client.get(case.get_absolute_url()).text)
        return {"action": "confirm", "proposal": shown[1]}

    stale = form()
    decisions.return_proposal(case_id=case.id, reason="Look again", reviewer=senior)
    decide(case, reviewer, Action.APPROVE)
    assert "decided anew" in client.post(f"/cases/{case.id}/confirm", stale).text
    client.post(f"/cases/{case.id}/confirm", form())
    assert fresh(case).status == Status.APPROVED


def test_a_decision_that_is_sent_back_teaches_nothing(reviewer, senior):
    case = decide(judged(amount=LARGE), reviewer)
    decisions.return_proposal(case_id=case.id, reason="See the invoices first", reviewer=senior)
    assert (fresh(case).item.need, outcomes(case)) == (Need.DECISION, [])


def test_an_override_changes_the_status_and_keeps_the_verdict(reviewer):
    case = decisions.override_verdict(case_id=judged(Decision.AUTO_APPROVE).id, reason="Chargeback", reviewer=reviewer)
    assert (case.status, case.decision) == (Status.DECLINED, Decision.AUTO_APPROVE)
    assert read(case.id)[-1].payload.overrides
    with pytest.raises(ReviewError, match="reopen"):
        decisions.override_verdict(case_id=case.id, reason="Back again", reviewer=reviewer)


def test_a_large_override_waits_for_confirmation(reviewer, senior):
    case = judged(Decision.AUTO_DECLINE, amount=LARGE)
    assert decisions.override_verdict(case_id=case.id, reason="A house", reviewer=reviewer).status == Status.IN_REVIEW
    decisions.confirm_decision(case_id=case.id, reviewer=senior)
    assert fresh(case).status == Status.APPROVED
    assert read(case.id)[-1].payload.overrides


def test_a_reopened_case_gets_a_later_outcome(reviewer, senior):
    case = decide(judged(), reviewer)
    with pytest.raises(PermissionDenied):
        decisions.reopen_case(case_id=case.id, reason="A complaint", reviewer=reviewer)
    decisions.reopen_case(case_id=case.id, reason="A complaint", reviewer=senior)
    assert (fresh(case).status, fresh(case).closed_at) == (Status.IN_REVIEW, None)
    decide(case, reviewer, Action.DECLINE)
    assert outcomes(case) == [("legitimate", "review"), ("fraud", "review")]


def test_the_queue_rebuilt_from_the_log_equals_the_live_one(reviewer, senior):
    claim_case(case_id=judged().id, reviewer=reviewer)
    decide(judged(amount=LARGE), reviewer)
    decisions.reopen_case(case_id=decide(judged(), reviewer).id, reason="Again", reviewer=senior)
    decisions.unblind_case(case_id=sampled().id, reviewer=reviewer)
    add_note(case_id=decide(judged(), reviewer).id, text="Closed", author=reviewer)
    live = list(QueueItem.objects.order_by("pk").values())
    assert (len(live), verify().problems) == (4, [])
    QueueItem.objects.all().delete()
    rebuild()
    assert list(QueueItem.objects.order_by("pk").values()) == live
