import random
import re
from datetime import timedelta
from functools import partial

import pytest

from cases.accounts import users
from cases.models import Case, Decision
from review.actions.claims import assign_case, claim_case, release_case, take_next
from review.actions.guards import ReviewError
from review.investigations.gathering import open_investigation
from review.queue.filters import QueueFilter
from review.queue.matters import matter_page
from review.queue.selectors import ORDERS
from sentry_site.db.paging import page_of
from tests.ledgers import ago, load, payment
from tests.review.cases import LARGE, decide, fresh, judged


def listed(user, **filters):
    return [item.case for item in QueueFilter(filters).items(user)]


def take(user):
    return take_next(among=QueueFilter({}).items(user), reviewer=user)


def test_the_queue_is_ordered_by_risk_then_amount_then_due_time(reviewer):
    judged(Decision.AUTO_DECLINE, risk=99)
    late, soon = judged(amount=100), judged(amount=100, hard_stop=True)
    yen, dollars, risky = judged(amount=50_000, currency="JPY"), judged(amount=5_000), judged(risk=80, amount=1)
    assert listed(reviewer) == [risky, dollars, yen, soon, late]
    assert listed(reviewer, order="due")[0] == soon


@pytest.mark.parametrize("order", ORDERS)
def test_paging_skips_nothing_while_cases_leave(reviewer, order):
    pick = random.Random(4).choice
    for _ in range(13):
        judged(risk=pick([50.1, 70.123456789]), amount=pick([10, 333]))
    filters, seen, cursor = QueueFilter({"order": order}), [], None
    expected = listed(reviewer, order=order)
    while cursor or not seen:
        page = page_of(filters.items(reviewer), filters.ordering, cursor, size=3)
        seen, cursor = seen + [item.case for item in page.rows], page.next
        decide(seen[-1], reviewer)
    assert seen == expected


def test_a_case_is_found_by_id_name_account_or_transaction(reviewer):
    earlier = payment("0042", "shop", 5, ago(3))
    load(customers=[{"id": "C-7", "name": "Zoë O'Brien-Smith"}], transactions=[earlier])
    case, _ = judged(customer="C-7", account="0042", transaction="TX-9"), judged()
    for text in (case.id, case.reference, case.alert, "C-7", "0042", "TX-9", earlier["id"], "zoë", "o'brien zo", "Smi"):
        assert listed(reviewer, q=str(text)) == [case], text
    for text in ("42", "Zoë Jones", "%", "' | !(", "a\\", ":*"):
        assert listed(reviewer, q=text) == [], text


def test_filters_narrow_the_queue(reviewer):
    plain, marked = judged(risk=40, amount=10), judged(risk=70, amount=99, hard_stop=True, rule="Cash")
    for filters in ({"min_risk": 50}, {"min_amount": 50}, {"hard_stop": "on"}, {"rule": "Cash"}):
        assert listed(reviewer, **filters) == [marked]
    claim_case(case_id=marked.id, reviewer=reviewer)
    assert (listed(reviewer, unclaimed="on"), listed(reviewer, view="mine")) == ([plain], [marked])


def test_a_hard_stop_falls_due_sooner(reviewer, later, browsing):
    urgent, ordinary = judged(hard_stop=True), judged()
    assert round((ordinary.item.due_at - urgent.item.due_at) / timedelta(hours=1)) == 40
    with later(hours=9):
        assert listed(reviewer, view="overdue") == [urgent]
        assert browsing(reviewer).get("/queue").text.count('<span class="badge bad">Overdue') == 1


def test_a_claim_keeps_others_off_until_it_expires(reviewer, colleague, later):
    case = judged()
    claim_case(case_id=case.id, reviewer=reviewer)
    for attempt in (claim_case, release_case):
        with pytest.raises(ReviewError, match=f"claimed by {reviewer.username}"):
            attempt(case_id=case.id, reviewer=colleague)
    assert take(colleague) is None
    with later(minutes=31):
        assert take(colleague) == case.id
        with pytest.raises(ReviewError, match="claimed by"):
            decide(case, reviewer)


def test_a_senior_reviewer_reassigns_and_releases(reviewer, colleague, senior, auditor, later):
    case = judged()
    claim_case(case_id=case.id, reviewer=reviewer)
    with pytest.raises(ReviewError, match="may not decide"):
        assign_case(case_id=case.id, assignee=auditor, reviewer=senior)
    assign_case(case_id=case.id, assignee=colleague, reviewer=senior)
    with later(hours=20):
        assert fresh(case).item.holder == colleague.username
    release_case(case_id=case.id, reviewer=senior)
    assert fresh(case).item.holder is None


def test_take_next_prefers_ones_own_then_what_is_due_soon(reviewer, colleague, later):
    risky, urgent, own = judged(risk=90), judged(risk=20, hard_stop=True), judged(risk=10)
    assign_case(case_id=own.id, assignee=reviewer, reviewer=colleague)
    with later(hours=5):
        taken = [decide(Case.objects.get(id=take(reviewer)), reviewer) for _ in range(3)]
    assert taken == [own, urgent, risky]


def test_take_next_leaves_a_customer_to_whoever_has_started_on_them(reviewer, colleague):
    first, _, other = judged(risk=90, customer="C1"), judged(risk=80, customer="C1"), judged(risk=10)
    assert [take(reviewer), take(colleague)] == [first.id, other.id]


@pytest.mark.parametrize("order", ORDERS)
def test_each_matter_stands_once_whichever_page_its_other_cases_would_be_on(reviewer, monkeypatch, order):
    pick = random.Random(4).choice
    for number in range(17):
        judged(risk=pick([50, 70]), amount=pick([10, 333]), customer=f"C{number % 7}")
    ring = Case.objects.filter(customer__in=["C1", "C4"]).values_list("id", flat=True)
    open_investigation(case_ids=list(ring), investigator=reviewer)
    filters, expected = QueueFilter({"order": order}), {}
    for case in listed(reviewer, order=order):
        expected.setdefault(case.customer.replace("C4", "C1"), []).append(case)
    for size, batch in ((2, 3), (4, 1), (50, 200)):
        monkeypatch.setattr("review.queue.matters.PAGE_SIZE", size)
        monkeypatch.setattr("review.queue.matters.READ_AT_ONCE", batch)
        seen, cursor = [], None
        while cursor or not seen:
            page = matter_page(filters.items(reviewer), filters.ordering, cursor)
            seen, cursor = seen + [(matter.item.case, matter.cases) for matter in page.rows], page.next
        assert seen == [(cases[0], len(cases)) for cases in expected.values()]


def test_a_customers_row_links_to_all_their_cases(reviewer, browsing):
    client, references = browsing(reviewer), [judged(risk=90 - n, customer="C&1").reference for n in range(7)]
    html = client.get("/queue").text
    assert [one for one in references if one in html] == references[:1]
    assert "<small>first case</small>" in html
    rest = client.get("/queue" + re.search('href="([^"]+)">first of 7 cases', html)[1]).text
    assert all(one in rest for one in references)


def test_the_next_case_of_an_investigation_opens_the_investigation(reviewer, browsing):
    cases, other, client = [judged(risk=90), judged(risk=80)], judged(risk=10), browsing(reviewer)
    url = open_investigation(case_ids=[case.id for case in cases], investigator=reviewer).get_absolute_url()
    assert client.post("/queue/next").url == url
    assert client.post(f"{url}/skip").url == other.get_absolute_url()


def test_a_late_confirmation_is_overdue(reviewer, later):
    case = decide(judged(amount=LARGE), reviewer)
    with later(hours=49):
        assert listed(reviewer, view="overdue") == [case]


def test_a_common_name_hides_none_of_those_who_have_it(reviewer):
    load(customers=[{"id": f"C{number}", "name": "Sam Lee"} for number in range(5)])
    cases = {judged(customer=f"C{number}") for number in range(5)}
    judged(customer="another")
    assert set(listed(reviewer, q="lee")) == cases


@pytest.mark.parametrize(
    "leave", [partial(users.deactivate_user, reason="Left"), partial(users.change_user, roles=["auditor"])]
)
def test_the_cases_of_somebody_who_leaves_are_free_at_once(reviewer, colleague, leave):
    case = judged()
    assign_case(case_id=case.id, assignee=reviewer, reviewer=colleague)
    users.change_user(user=reviewer, name="Still here", actor="system:tests")
    assert take(colleague) is None
    leave(user=reviewer, actor="system:tests")
    assert take(colleague) == case.id


def test_skipping_moves_on_within_the_filtered_list(reviewer, browsing):
    first, _, second = judged(risk=90, rule="Cash"), judged(risk=80), judged(risk=70, rule="Cash")
    client = browsing(reviewer)
    assert client.post("/queue/next?rule=Cash").url == f"/cases/{first.id}?rule=Cash"
    assert client.post(f"/cases/{first.id}/skip?rule=Cash").url == f"/cases/{second.id}?rule=Cash"
    assert fresh(first).item.holder is None
    assert client.post(f"/cases/{second.id}/skip?rule=Cash").url == "/queue?rule=Cash"
