"""Inserting facts, attesting, overruling and a model's rewording."""

import html
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from cases.log.reading import of_kind
from review.actions.notes import add_note
from sar.checker import Verdict
from sar.reports import actions, events
from sar.reports.actions import ReportError
from sar.reports.attesting.actions import attest, citable, overrule
from sar.reports.document import read_document
from sar.reports.record import read_report
from sentry_site.accounts.roles import Role
from tests.sar.desk import unsound
from tests.sar.test_pages import signed_in

HTMX = {"HX-Request": "true"}
OUTSIDE = ["The customer told a teller that the cash came from a wedding.", "Her nephew Tobias Wren waited outside."]
WRONG = "The customer wired $61,000 to Dunewick Trading Ltd."


def add(desk, report, *texts, by=None):
    first = next(iter(read_report(report.id).narrative.sentences.values()))
    return desk.rewrite(report, first.text, " ".join([first.text, *texts]), by=by)


def offered(response):
    return [html.unescape(text) for text in re.findall(r'name="sentence" value="([^"]*)"', response.text)]


@pytest.fixture
def fact_page(desk, report):
    key = next(iter(read_report(report.id).narrative.sentences))
    return signed_in(desk.officer), reverse("sar:insert_fact", args=[report.id, key])


def test_a_filter_gives_proved_sentences_and_a_second_click_inserts_nothing(report, fact_page):
    client, url = fact_page
    chosen = {"direction": "in", "channel": "cash", "at_least": "9000"}
    total, *others = offered(client.get(url, chosen, headers=HTMX))
    assert "Zoë Marín had eight cash deposits of at least $9,000, for $74,880 in all." in total
    assert any("ranged from" in one for one in others)
    for _ in range(2):
        client.post(url, chosen | {"sentence": total})
    found = read_report(report.id)
    _, inserted, *rest = found.narrative.sentences.values()
    assert (inserted.text, inserted.check.verdict, len(inserted.check.transactions)) == (total, Verdict.VERIFIED, 8)
    assert total not in [one.text for one in rest]
    assert not unsound(found)


def test_picked_rows_and_empty_filters_can_be_told_and_typed_words_cannot(report, fact_page):
    client, url = fact_page
    ids = re.findall(r'name="row" value="([^"]*)"', client.get(url, {"channel": "cash"}).text)
    listed, _ = offered(client.get(url, {"row": ids[:2]}))
    assert listed.startswith("The cash deposits of Zoë Marín included $")
    assert listed.count("$") == 2
    assert offered(client.get(url, {"channel": "crypto"}))[0].endswith("had no cryptocurrency transfers.")
    assert not offered(client.get(url, {"first": "2026-13-45"}))
    refused = client.post(url, {"sentence": "The customer is guilty."})
    assert "Nothing was inserted" in refused.text
    assert len(read_report(report.id).versions) == 1


def test_one_attestation_covers_several_sentences_and_cites_a_file(desk, report, user_with):
    file = SimpleUploadedFile("teller.txt", b"From a wedding")
    add_note(case_id=report.case, text="", author=user_with(Role.REVIEWER), file=file)
    one, other = add(desk, report, *OUTSIDE)
    (cites,) = citable(report)
    client, before = signed_in(desk.officer), read_document(report).digest
    for _ in range(2):
        client.post(reverse("sar:attest", args=[report.id, one.key]), {"also": other.key, "cites": cites})
    found = read_report(report.id)
    (event,) = of_kind(events.Attested, found.events)
    assert found.attestations.keys() == {one.key, other.key}
    assert re.match(r"File teller.txt, attached by .* \(SHA-256 [0-9a-f]{64}\)", event.payload.source)
    assert read_document(report).digest != before
    link = re.search(r'href="([^"]+)">Download', client.get(reverse("sar:evidence", args=[report.id, other.key])).text)
    assert b"".join(client.get(link[1])) == b"From a wedding"
    assert desk.approve(report).status == "approved"


def test_an_attestation_needs_a_source_of_this_case_and_covers_no_contradiction(desk, report):
    outside, wrong = add(desk, report, OUTSIDE[0], WRONG)
    for changes, message in [
        ({"source": " "}, "Say how you know"),
        ({"cites": f"{report.id}:1"}, "not on this case"),
        ({"keys": [outside.key, wrong.key]}, "Only an unverified"),
    ]:
        with pytest.raises(ReportError, match=message):
            attest(
                **{"report_id": report.id, "keys": [outside.key], "source": "A call", "officer": desk.officer} | changes
            )


def test_only_a_second_person_overrules_and_the_record_keeps_it(desk, report):
    (wrong,) = add(desk, report, WRONG)
    with pytest.raises(ReportError, match="did not write or edit"):
        overrule(report_id=report.id, key=wrong.key, reason="Misread", officer=desk.officer)
    actions.submit(report_id=report.id, officer=desk.officer)
    with pytest.raises(ReportError, match="contradicts 1 sentence"):
        desk.approve(report)
    client, url = signed_in(desk.approver), reverse("sar:overrule", args=[report.id, wrong.key])
    assert client.post(url, {"reason": "Misread", "seen": "stale"}, headers=HTMX).status_code == 409
    seen = re.search(
        r'name="seen" value="(\w+)"', client.get(reverse("sar:evidence", args=[report.id, wrong.key])).text
    )
    client.post(url, {"reason": "It includes the fee", "seen": seen[1]})
    assert desk.approve(report).status == "approved"
    history = client.get(reverse("sar:history", args=[report.id])).text
    assert "overruled as a misreading: It includes the fee" in history
    assert WRONG in history


def test_an_overruling_ends_with_the_words_that_it_was_given_for(desk, report):
    (wrong,) = add(desk, report, WRONG)
    overrule(report_id=report.id, key=wrong.key, reason="Misread", officer=desk.approver)
    assert read_report(report.id).standing(wrong.key) == "overruled"
    (changed,) = desk.rewrite(report, WRONG, WRONG.replace("61", "62"))
    assert read_report(report.id).standing(changed.key) == "contradicted"


def test_a_model_offers_a_rewording_in_pseudonyms_and_nothing_is_stored(desk, report, request):
    (odd,) = add(desk, report, "Dunewick Trading Ltd pocketed a $60,000 wire, says Tobias Wren.")
    llm = request.getfixturevalue("llm")
    client, url = signed_in(desk.officer), reverse("sar:reword", args=[report.id, odd.key])
    assert "Suggest a rewording" in client.get(reverse("sar:evidence", args=[report.id, odd.key])).text
    llm.model = lambda asked: asked.answer(
        {"text": f"{re.search(r'NAME_[0-9]+', asked.material)[0]} received $60,000."}
    )
    assert ">Dunewick Trading Ltd received $60,000.</textarea>" in client.post(url, headers=HTMX).text
    assert not re.search("Dunewick|Tobias", llm.requests[-1].text)
    assert odd.key in read_report(report.id).narrative.sentences
    llm.model = lambda asked: asked.answer({"text": "It received $6,000."})
    assert client.post(url, headers=HTMX).status_code == 409
