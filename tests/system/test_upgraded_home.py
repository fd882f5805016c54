"""A well-used home of release 0.1.0 opens whole in this version. `stored/make_full_0_1_0.py` says what it holds."""

import json
import re
from collections import Counter, deque
from datetime import date
from html import unescape
from pathlib import Path
from urllib.parse import urljoin, urlsplit
from zipfile import ZipFile

import psycopg
import pytest
from django.conf import settings
from django.db.models import Count
from django.test import Client, override_settings
from django.urls import resolve

from agents.learning.jobs import schedule_learning
from agents.models import Example
from agents.panel.supervisor import in_force
from cases import jobs
from cases.evidence.rerun import rerun
from cases.lifecycle.events import EvidenceRead
from cases.lifecycle.intake import INVESTIGATE
from cases.log.reading import read_kind
from cases.log.replay import rebuild
from cases.log.verifying import verify
from cases.models import Case, Customer, Event
from review.dashboard.figures import Figures
from review.dashboard.jobs import RECOUNT
from review.dashboard.periods import Period
from review.events import CaseDecided, FileAttached, NoteAdded
from review.search.indexing import catch_up
from sar.models import Report
from sar.reports.document import Document, read_document
from sentry_site import VERSION
from sentry_site.db.url import database_settings
from sentry_site.models import User
from sentry_site.runtime.scratch import ISOLATION, default_database
from tests.plugins.installation import Installation

BACKUP = Path(__file__).parent / "stored/0.1.0-full.zip"
STORED_ON = date(2027, 1, 2)
LINK = re.compile(r'(?:href|hx-get)="([^"#]+)')
# Of the pages that cases, reports and the admin link to, this many of each route are opened.
OF_EACH_ROUTE = 6

pytestmark = pytest.mark.xdist_group("upgraded_home")


def stored(name):
    with ZipFile(BACKUP) as archive:
        return archive.read(name)


@pytest.fixture(scope="module")
def expected():
    return json.loads(stored("expected.json"))


@pytest.fixture(scope="module", autouse=True)
def restored(tmp_path_factory, django_db_blocker):
    """Restores the backup as an operator would, into this process's server, and points the ORM at it."""
    home, url = tmp_path_factory.mktemp("upgraded"), urlsplit(settings.DATABASE_URL)._replace(path="/upgraded_home")
    database_url = f"{url.scheme}://{url.netloc}{url.path}?{url.query}"
    secrets = {name.upper(): stored(name).decode() for name in ("secret_key", "checkpoint_key")}
    with psycopg.connect(settings.DATABASE_URL, autocommit=True) as server:
        server.execute("CREATE DATABASE upgraded_home")
        try:
            installation = Installation(home, {"DATABASE_URL": database_url, "REDIS_URL": settings.REDIS_URL})
            assert "The log verifies" in installation.run("restore", BACKUP).stdout
            with (
                django_db_blocker.unblock(),
                override_settings(**ISOLATION, **secrets, SENTRYDESK_HOME=home),
                default_database(**database_settings(database_url)),
            ):
                yield
        finally:
            server.execute("DROP DATABASE upgraded_home WITH (FORCE)")


@pytest.fixture
def admin():
    client = Client()
    client.force_login(User.objects.get(username="admin"))
    return client


@pytest.fixture
def caller(expected):
    return Client(headers={"Authorization": f"Bearer {expected['key']}"})


def test_the_api_says_of_each_case_all_that_it_said(caller, expected):
    assert {case["status"] for case in expected["cases"].values()} == {"pending", "in_review", "approved", "declined"}
    for case_id, before in expected["cases"].items():
        if before["decision"]:
            now = caller.get(f"/api/cases/{case_id}").json()
            assert {name: now[name] for name in before} == before


def test_every_case_report_and_admin_page_answers(admin, expected):
    first = ["/", "/queue", "/cases", "/dashboard", "/reports", "/imports", "/admin/"]
    first += [f"/cases/{one}" for one in expected["cases"]] + [f"/reports/{one}" for one in expected["reports"]]
    waiting, seen, routes, failed = deque(first), set(first), Counter(), []
    while waiting:
        reply = admin.get(path := waiting.popleft(), follow=True)
        if reply.status_code != 200:
            failed.append((path, reply.status_code))
        elif reply["Content-Type"].startswith("text/html"):
            for link in (urljoin(path, unescape(link)) for link in LINK.findall(reply.text)):
                if link not in seen and re.match("/(?!static/|accounts/|api/)", link):
                    seen.add(link)
                    routes[route := resolve(urlsplit(link).path).route] += 1
                    if routes[route] <= OF_EACH_ROUTE:
                        waiting.append(link)
    assert failed == []
    assert len(routes) > 40


def test_its_notes_files_and_reasons_show_on_their_cases(admin):
    def page_with(kind):
        event = Event.objects.filter(kind=kind).earliest("id")
        return event, admin.get(f"/cases/{event.stream_id}").text

    assert 'class="prose">Called the customer, Zoë &lt;b&gt;' in page_with(NoteAdded.kind)[1]
    assert 'class="prose">Synthetic decision' in page_with(CaseDecided.kind)[1]
    file, _ = page_with(FileAttached.kind)
    assert admin.get(f"/cases/{file.stream_id}/files/{file.sequence}").getvalue() == b"An invoice"


def test_each_recorded_piece_of_evidence_reproduces(expected):
    records = [event.payload.evidence for event in read_kind(EvidenceRead, list(Case.objects.values_list(flat=True)))]
    assert len(records) > 5 * len(expected["cases"])
    assert [record.query for record in records if not rerun(record).reproduced] == []


def test_approved_reports_keep_their_hash_and_export_the_same_bytes(admin, expected, monkeypatch):
    # A report that has not been filed bears the day of its export.
    monkeypatch.setattr(Document, "filing_date", property(lambda document: document.report.filed_on or STORED_ON))
    assert {str(one.id): one.status for one in Report.objects.all()} == expected["reports"]
    assert len(expected["hashes"]) == 4
    for report, digest in expected["hashes"].items():
        assert read_document(Report.objects.get(id=report)).digest == digest
        for extension in ("xml", "csv"):
            exported = admin.get(f"/reports/{report}/export.{extension}").getvalue()
            assert exported == stored(f"exports/{report}.{extension}")
    # A PDF's bytes depend on the machine's fonts.
    assert admin.get(f"/reports/{report}/export.pdf").getvalue().startswith(b"%PDF")


def test_an_alert_that_was_accepted_then_is_a_repeat_now(caller, expected):
    events = Event.objects.count()
    reply = caller.post("/api/cases", expected["alert"], content_type="application/json")
    assert (reply.status_code, reply.json()["id"]) == (202, expected["accepted"])
    assert Event.objects.count() == events


def test_its_decisions_are_listed_and_its_customers_are_found(admin):
    jobs.run_due_jobs(RECOUNT)
    catch_up()
    decided = Event.objects.filter(kind="case.decided").count()
    assert Figures(Period(date(2000, 1, 1), date(2100, 1, 1))).total["decisions"] == decided > 0
    assert f'id="count">{decided}<' in admin.get("/dashboard/decisions?show=decisions").text
    customer = Customer.objects.order_by("id").first()
    assert f"/customers/{customer.id}" in admin.get("/find", {"q": customer.name}).text


def test_its_model_is_retired_and_its_examples_are_measured_again(admin):
    assert in_force().learned.model is None
    examples = Example.objects.count()
    schedule_learning()
    jobs.run_due_jobs("remeasure")
    assert "Model 1 is retired" in admin.get("/dashboard").text
    assert list(Example.objects.values_list("product_version").annotate(Count("alert"))) == [(VERSION, examples)]


def test_the_alert_that_waited_is_decided_and_the_log_rebuilds_and_verifies(expected):
    jobs.run_due_jobs(INVESTIGATE)
    [waited] = [case_id for case_id, case in expected["cases"].items() if not case["decision"]]
    assert Case.objects.get(id=waited).decision
    assert "failed" not in Case.objects.get(id=waited).headline
    cases = list(Case.objects.order_by("id").values())
    assert rebuild() > len(cases)
    assert list(Case.objects.order_by("id").values()) == cases
    assert verify().problems == []
