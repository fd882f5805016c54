import re
from math import ceil
from uuid import uuid4

import pytest
from django.test import Client
from django.urls import reverse

from cases.models import Case, Event
from sar.knowledge.documents import pick_guidance, shipped
from sar.models import ExchangeRate, Institution, KnowledgeDocument, Report
from sar.reports import actions
from sar.reports.document import read_document
from sar.reports.record import read_report
from sar.urls import of_a_report
from sar.views.access import valid
from sar.views.forms import AcknowledgementForm
from sentry_site.accounts.roles import Role
from tests.ledgers import investigate
from tests.sar import stories
from tests.sar.desk import sentence_with

HTMX = {"HX-Request": "true"}


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


def without_tokens(response):
    return response.status_code, re.sub(r"\b[A-Za-z0-9]{64}\b", "", response.text)


def test_a_case_looks_the_same_with_and_without_a_report(desk, api, user_with):
    [case] = investigate(stories.structuring())
    pages = [f"/cases/{case.id}", f"/customers/{case.customer}", "/cases", "/queue", "/dashboard", "/cases?q=R-"]
    calls = [f"/api/cases/{case.id}", f"/api/cases/{case.id}/trace", "/api/cases", "/api/review-queue", "/api/stats"]
    reviewers = [signed_in(user_with(role)) for role in (Role.REVIEWER, Role.SENIOR_REVIEWER)]
    pages += re.findall(rf'hx-get="(/cases/{case.id}/[^"]+)"', reviewers[0].get(pages[0]).text.replace("&amp;", "&"))

    def seen():
        answers = [without_tokens(client.get(page)) for client in reviewers for page in pages]
        stream = list(Event.objects.filter(stream=case.id).order_by("sequence").values_list("hash"))
        return answers, [without_tokens(api.get(call)) for call in calls], stream, list(Case.objects.values())

    before = seen()
    assert {status for status, _ in before[1]} == {200}
    report = desk.file(desk.drafted(actions.start_report(case=case, officer=desk.officer)))
    assert seen() == before
    assert report.reference in signed_in(desk.officer).get(pages[0]).text


def test_to_an_outsider_a_reports_urls_answer_as_if_it_did_not_exist(report, reviewer, api):
    key, client = next(iter(read_report(report.id).narrative.sentences)), signed_in(reviewer)
    values = {"<slug:key>": key, "<slug:name>": "submit", "<slug:extension>": "pdf"}
    tails = ["", *("/" + re.sub("<.*?>", lambda m: values[m[0]], str(route.pattern)) for route in of_a_report)]
    paths = [*(f"/reports/{{}}{tail}" for tail in tails), "/api/cases/{}", "/api/cases/{}/trace", "/cases/{}"]
    for path in paths:
        for call in (client.get, client.post, api.get):
            real, absent = (without_tokens(call(path.format(one))) for one in (report.id, uuid4()))
            assert real[0] in (302, 401, 403, 404, 405)
            assert real == absent, path


def test_the_evidence_panel_shows_claims_sql_rows_and_origin(desk, report):
    sentence = sentence_with(report, "$9,220 on May 25")
    page = signed_in(desk.officer).get(reverse("sar:evidence", args=[report.id, sentence.key])).text
    for expected in ("<meter", "transactions_at(:position)", ":accounts", sentence.check.transactions[0], "Writer."):
        assert expected in page


def test_typing_is_checked_and_not_stored(desk, report):
    key, length = sentence_with(report, "$60,000").key, Event.objects.count()
    text = "On June 1, 2026, $66,000 was wired to Dunewick Trading Ltd."
    page = (
        signed_in(desk.officer).post(reverse("sar:recheck", args=[report.id, key]), {"text": text}, headers=HTMX).text
    )
    assert re.search(r"The ledger says: <strong>[^<]*60,000", page)
    assert Event.objects.count() == length


def test_a_card_number_typed_into_a_report_is_stored_masked(desk, report):
    client, card = signed_in(desk.officer), "4111 1111 1111 1111"
    text = f"The teller saw card {card} at the branch."

    def post(name, *arguments, **data):
        before = Event.objects.count()
        client.post(reverse(f"sar:{name}", args=arguments), data)
        stored = repr([one.payload for one in read_report(report.id).events[before - Event.objects.count() :]])
        assert Event.objects.count() > before
        assert "card-1111-" in stored
        assert card not in stored

    post("edit", report.id, sentence_with(report, "occupation on file").key, text=text)
    post("attest", report.id, sentence_with(report, "The teller saw").key, reason=text)
    subject = {
        "subject-TOTAL_FORMS": 1,
        "subject-INITIAL_FORMS": 0,
        "branch-TOTAL_FORMS": 0,
        "branch-INITIAL_FORMS": 0,
        "subject-0-accounts": card,
    }
    post("filing", report.id, detected_on="2026-01-05", codes=[4999], other_4999=text, **subject)
    actions.submit(report_id=report.id, officer=desk.officer)
    post("step", report.id, "return", reason=text)
    post("not_to_file", report.case, reason=text)


@pytest.mark.parametrize(("typed", "kept"), [("30000000000004", "30000000000004"), ("4111111111111111", "card-1111-")])
def test_a_bsa_id_is_never_taken_for_a_card_number(typed, kept):
    assert valid(AcknowledgementForm({"bsa_id": typed}))["bsa_id"].startswith(kept)


def test_an_auditor_reads_and_cannot_edit(report, user_with):
    client, key = signed_in(user_with(Role.AUDITOR)), sentence_with(report, "$60,000").key
    assert "Send for approval" not in client.get(report.get_absolute_url()).text
    assert client.post(reverse("sar:edit", args=[report.id, key]), {"text": ""}).status_code == 403


def test_the_filing_form_saves_and_shows_a_failure_beside_its_field(desk, report):
    client, url = signed_in(desk.officer), reverse("sar:filing", args=[report.id])
    form = client.get(url).context["form"]
    fields = [
        *form,
        *form.subjects.management_form,
        *form.branches.management_form,
        *(field for subject in form.subjects for field in subject),
    ]
    data = {
        field.html_name: field.value() for field in fields if field.value() is not None and field.value() is not False
    }
    data |= {"seen": read_report(report.id).filing_revision, "subject-0-region": "Ohio", "subject-1-last_name": "Roe"}
    page = client.post(url, data, follow=True).text
    assert re.search(r'name="subject-0-region"(?:(?!<input).)*postal abbreviation', page, re.DOTALL)
    assert [subject.name for subject in read_report(report.id).filing.subjects] == ["Zoë Marín", "Roe"]
    for _ in range(2):
        refused = client.post(url, data | {"subject-0-occupation": "typed and kept"})
        assert "changed these fields meanwhile" in refused.text
        assert "typed and kept" in refused.text
        data["seen"] = refused.context["seen"]


def test_transactions_are_found_added_and_taken_out(desk, report):
    client, url = signed_in(desk.officer), reverse("sar:transactions", args=[report.id])
    [wire] = client.get(url, {"q": "dunewick"}).context["page"]
    other = client.get(url, {"show": "others"}).context["page"][0]
    client.post(url, {"transaction": wire.id})
    page = client.post(f"{url}?show=others", {"transaction": other.id}, follow=True).text
    assert "counts 1 transaction taken out of the report" in page
    assert f"does not tell of {other.id}" in page
    assert read_document(report).valuation.amount == ceil(74_880 + other.amount)
    assert "review period can be added" in client.post(f"{url}?show=others", {"transaction": "x"}, follow=True).text


def test_the_history_shows_what_an_edit_changed(desk, report):
    old = sentence_with(report, "occupation on file").text
    desk.rewrite(report, old, old.replace("barber", "pilot"))
    page = signed_in(desk.officer).get(reverse("sar:history", args=[report.id])).text
    assert "<del>barber,</del> <ins>pilot,</ins>" in page


@pytest.mark.parametrize(
    ("path", "most"),
    [
        ("/reports", 13),
        ("/reports?show=undecided&q=a", 12),
        ("{}", 16),
        ("{}/filing", 16),
        ("{}/transactions", 16),
        ("{}/analysis", 22),
    ],
)
def test_query_counts_are_pinned(desk, report, path, most, django_assert_max_num_queries):
    client = signed_in(desk.officer)
    with django_assert_max_num_queries(most):
        assert client.get(path.format(report.get_absolute_url()), headers={"Sec-Fetch-Mode": "cors"}).status_code == 200


def test_the_dashboard_shows_reports_due_only_to_those_who_may_know(report, compliance_admin, user_with):
    assert report.reference in signed_in(compliance_admin).get("/dashboard").text
    assert "Reports due" not in signed_in(user_with(Role.SENIOR_REVIEWER)).get("/dashboard").text


def test_an_admin_edits_guidance_and_new_drafts_use_it(compliance_admin):
    client = signed_in(compliance_admin)
    assert "FATF Recommendation 20" in client.get(reverse("admin:sar_knowledgedocument_changelist")).text
    assert KnowledgeDocument.objects.count() == len(shipped()) >= 6
    document = KnowledgeDocument.objects.get(title="Structuring")
    data = {"title": "Our rule", "body": "Ask about 4111111111111111.", "source": "Manual", "typologies": ["mule"]}
    page = client.post(reverse("admin:sar_knowledgedocument_edit", args=[document.id]), data, follow=True).text
    assert "“Our rule” was saved" in page
    assert KnowledgeDocument.objects.get(id=document.id).body.startswith("Ask about card-1111-")
    assert ("Our rule", 2) in [(one.title, one.revision) for one in pick_guidance(["mule"], "US")]
    assert Event.objects.filter(stream=document.id).last().actor == compliance_admin.actor


def test_an_admin_enters_the_institution_as_an_event(compliance_admin):
    client, url = signed_in(compliance_admin), reverse("admin:sar_institution_enter")
    data = {field.name: field.value() or "" for field in client.get(url).context["form"]} | stories.INSTITUTION
    assert "US dollars only" in client.post(url, data | {"currency": "INR"}).text
    assert "were saved" in client.post(url, data, follow=True).text
    assert Institution.objects.get().control_code == "TBSATEST"
    assert Event.objects.filter(kind="institution.changed", actor=compliance_admin.actor).count() == 1


def test_an_admin_is_offered_the_missing_rates_and_records_them(desk, compliance_admin):
    report = desk.draft(stories.rapid_movement(currency="EUR"))
    client, url = signed_in(compliance_admin), reverse("admin:sar_exchangerate_record")
    missing = client.get(url).context["form"].initial["rates"]
    assert "Line 1: give a day" in client.post(url, {"rates": missing.replace("USD ", "USD x"), "source": "ECB"}).text
    for rate in ("3", "2"):
        page = client.post(url, {"rates": missing.replace("USD ", f"USD {rate}"), "source": "ECB"}, follow=True)
    assert read_document(report).valuation.amount == 678_000
    assert page.context["cl"].result_count == len(missing.splitlines())
    assert Event.objects.filter(kind="rates.recorded").count() == 2
    for model, row in ((ExchangeRate, page.context["cl"].result_list[0]), (Report, report)):
        assert client.get(page.context["cl"].model_admin.url_of(row)).status_code == 200, model
