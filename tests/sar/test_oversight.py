"""Reports in search, notices, exports and the monthly PDF: there for those who may know, and for nobody else."""

import re
from datetime import timedelta

from django.test import Client
from django.utils import timezone

from cases.models import Job
from review.dashboard.periods import Period
from review.investigations import gathering
from review.notices.deadlines import remind
from review.notices.jobs import EMAIL
from sar.models import Report
from sar.oversight.panels import filing_record
from sar.reports import actions
from sentry_site.accounts.roles import Role
from sentry_site.models import User
from tests.ledgers import investigate
from tests.review.lists import exported, monthly_report
from tests.sar import stories

LISTS = ["/queue", "/investigations", "/cases", "/notices", "/requests", "/dashboard/decisions"]


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


def test_a_report_shows_nowhere_in_investigations_search_notices_or_exports(desk, user_with, settings, api):
    settings.SMTP = {"host": "127.0.0.1"}
    [case] = investigate(stories.structuring())
    outsiders = [user_with(role) for role in (Role.REVIEWER, Role.SENIOR_REVIEWER)]
    investigation = gathering.open_investigation(case_ids=[case.id], investigator=outsiders[0])
    for user in User.objects.all():
        User.objects.filter(pk=user.pk).update(email=f"{user.username}@bank.example")
    clients = [signed_in(user) for user in outsiders]

    def seen(reference):
        texts = (case.customer_name, case.account, case.reference, investigation.reference, reference, "31000000000001")
        urls = [*LISTS, *(f"{path}?q={text}" for text in texts for path in ("/find", "/cases", "/investigations"))]
        pages = [*urls, "/notices/unread", "/dashboard", f"/customers/{case.customer}"]
        parts = ("", "/network", "/timeline", "/activity", "/history", "/related", "/all-notes")
        pages += [f"/cases/{case.id}/related", *(investigation.get_absolute_url() + part for part in parts)]
        answers = [client.get(url).text for client in clients for url in pages]
        answers += [client.post(url).text for client in clients for url in urls]
        answers += [
            api.get(f"/api/investigations{part}").text
            for part in ("", f"/{investigation.id}", f"/{investigation.id}/trace")
        ]
        trail = clients[0].post(f"{investigation.get_absolute_url()}/trail").json()
        answers.append(str(trail | {"exported_at": "", "signature": ""}))
        answers.append(monthly_report(clients[1], month=f"{timezone.localdate():%Y-%m}"))
        return [re.sub(rf"\b[A-Za-z0-9]{{64}}\b|{reference}|\d\d:\d\d UTC", "", answer) for answer in answers]

    before = seen("R-0A1B2C3D")
    report = desk.drafted(actions.start_report(case=case, officer=desk.officer))
    actions.submit(report_id=report.id, officer=desk.officer)
    actions.send_back(report_id=report.id, reason="Say more", officer=desk.approver)
    Report.objects.update(due_on=timezone.localdate())
    remind()
    desk.file(report)
    assert seen(report.reference) == before
    assert not Job.objects.filter(kind=EMAIL).exists()

    officer = signed_in(desk.officer)
    assert all(words in officer.get("/notices").text for words in ("returned report", "is due today"))
    for text in (report.reference, case.customer_name, "31000000000001"):
        assert report.get_absolute_url() in officer.get("/find", {"q": text}).text, text
    assert [row["bsa_id"] for row in exported(officer, "/reports?show=filed")] == ["31000000000001"]
    assert exported(officer, "/reports?show=undecided") == exported(officer, "/reports?show=filed&q=nobody") == []
    assert "Filed in the period 1 On time 1" in monthly_report(officer, days=7)
    assert "Filed" not in monthly_report(officer, days=7, without_reports="on")

    User.objects.filter(pk=desk.officer.pk).update(roles=[Role.REVIEWER])
    assert report.reference not in officer.get("/notices").text + officer.post("/notices").text
    assert officer.get("/notices/unread").json() == {"unread": 0}


def test_a_late_report_is_overdue_in_one_period_and_late_in_the_next(report):
    today = timezone.localdate()
    opened_at = timezone.now() - timedelta(50)
    Report.objects.update(status="filed", opened_at=opened_at, due_on=today - timedelta(20), filed_on=today)
    periods = [Period(today - timedelta(60), today - timedelta(days)) for days in (21, 20, 1, 0)]
    records = [filing_record(None, period) for period in periods]
    assert [(one["overdue"], one["late"]) for one in records] == [(0, 0), (1, 0), (1, 0), (0, 1)]
