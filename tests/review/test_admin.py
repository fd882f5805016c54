import re

import pytest
from django.test import Client

from cases import jobs
from cases.lifecycle.events import FindingMade
from cases.log.reading import read_kind
from cases.models import Outcome
from review.events import CaseDecided
from sentry_site.accounts.roles import Role
from tests.ledgers import ago, alert, escalated_case, investigate, load, payment

QUEUE = "/admin/review/queueitem/"


@pytest.fixture
def admin(client, compliance_admin):
    client.force_login(compliance_admin)
    return client


def test_the_queue_leads_to_findings_and_each_reason_to_its_sql_and_rows(admin):
    case, other = escalated_case(), escalated_case()
    found = admin.get(QUEUE, {"q": case.account}).text
    assert (case.reference in found, other.reference in found) == (True, False)
    page = admin.get(f"{QUEUE}{case.id}/change/").text
    panel = admin.get(re.search(r'hx-get="(.+?/reasons/.+?)"', page)[1]).text
    assert "SELECT" in panel
    assert "Same rows as when it was read" in panel


@pytest.mark.parametrize(
    ("action", "status", "label"), [("approve", "approved", "legitimate"), ("decline", "declined", "fraud")]
)
def test_a_decision_needs_a_reason_and_is_logged_like_the_workbenchs(admin, compliance_admin, action, status, label):
    case = escalated_case()
    assert "required" in admin.post(f"{QUEUE}{case.id}/{action}/", {"reason": " "}).text
    assert admin.post(f"{QUEUE}{case.id}/{action}/", {"reason": "Spoke to the customer"}).url == QUEUE
    assert "no longer" in admin.post(f"{QUEUE}{case.id}/approve/", {"reason": "Again"}, follow=True).text
    case.refresh_from_db()
    assert (case.status, Outcome.objects.get(alert=case.alert).label) == (status, label)
    assert [event.actor for event in read_kind(CaseDecided, [case.id])] == [compliance_admin.actor]


def test_a_large_decision_needs_a_second_person_here_too(admin, user_with):
    load(transactions=[large := payment("rich", "payee", 5_000_000, ago(minutes=5))])
    [case] = investigate(alert("rich", transaction=large["id"]))
    admin.post(f"{QUEUE}{case.id}/approve/", {"reason": "A house"})
    assert "other than the one who decided" in admin.post(f"{QUEUE}{case.id}/confirm/").text
    second = Client()
    second.force_login(user_with(Role.COMPLIANCE_ADMIN))
    assert "A house" in second.get(f"{QUEUE}{case.id}/change/").text
    assert "A house" in second.get(f"{QUEUE}{case.id}/confirm/").text
    second.post(f"{QUEUE}{case.id}/confirm/")
    case.refresh_from_db()
    assert case.status == "approved"


def test_the_queue_shows_an_amount_with_its_currency(admin):
    case = escalated_case()
    assert all(">$2,400<" in admin.get(url).text for url in (QUEUE, f"{QUEUE}{case.id}/change/"))


def test_requesting_detail_adds_a_finding(admin):
    case = escalated_case()
    admin.post(f"{QUEUE}{case.id}/request-detail/", {"specialists": ["network"], "question": "Who else paid them?"})
    jobs.run_due_jobs()
    assert len(read_kind(FindingMade, [case.id])) == 5
    assert "Asked: Who else paid them?" in admin.get(f"{QUEUE}{case.id}/change/").text
    listed = admin.get("/admin/cases/loggedfinding/", {"q": case.alert}).context["cl"].result_list
    assert "Who else paid them?" in admin.get(f"/admin/cases/loggedfinding/{listed[0].id}/change/").text


@pytest.mark.parametrize(
    ("path", "queries"),
    [("", 2), ("review/queueitem/", 4), ("cases/event/", 3), ("cases/loggedfinding/", 3), ("sentry_site/user/", 4)],
)
def test_a_list_takes_the_same_few_queries_however_long_it_is(
    admin, user_with, django_assert_max_num_queries, path, queries
):
    for _ in range(4):
        escalated_case()
        user_with(Role.REVIEWER)
    with django_assert_max_num_queries(queries):
        assert admin.get(f"/admin/{path}", headers={"Sec-Fetch-Mode": "cors"}).status_code == 200
