from datetime import timedelta

import pytest
from django.utils import timezone

from cases.log.reading import read
from cases.log.replay import rebuild
from review.investigations import gathering
from review.models import InformationRequest
from tests.review.cases import decide, judged
from tests.review.lists import exported


def ask(client, subject, days=7, **more):
    asked = {"asked_of": "The Elm branch", "question": "Who came in?", "due_on": timezone.localdate() + timedelta(days)}
    return client.post(f"/requests/about/{subject.id}", asked | more)


def close(client, answer="Her nephew", **more):
    return client.post(f"/requests/{InformationRequest.objects.get().id}/close", {"answer": answer, **more})


def test_a_request_and_its_answer_are_in_the_cases_page_and_trail(reviewer, colleague, auditor, browsing):
    case, client = judged(), browsing(reviewer)
    assert [ask(client, case).status_code for _ in range(2)] == [302, 302]
    decide(case, reviewer)
    assert [close(browsing(colleague)).status_code for _ in range(2)] == [302, 302]
    html = browsing(auditor).get(case.get_absolute_url()).text
    assert all(words in html for words in ("The Elm branch", "Who came in?", "Her nephew", "Answered"))
    kinds = [event.payload.kind for event in read(case.id) if "request" in event.payload.kind]
    assert kinds == ["case.information_requested", "case.request_closed"]


def test_a_stale_answer_replaces_nothing(reviewer, colleague, browsing):
    ask(browsing(reviewer), judged())
    close(browsing(colleague), "No longer needed", withdraw="")
    refusal = close(browsing(reviewer))
    assert (refusal.status_code, "already withdrawn" in refusal.text) == (409, True)
    assert InformationRequest.objects.get().answer == "No longer needed"


@pytest.mark.parametrize(
    "wrong", [{"days": -1}, {"days": 400}, {"due_on": "soon"}, {"question": " "}, {"asked_of": "x" * 151}]
)
def test_a_bad_request_is_refused(reviewer, browsing, wrong):
    assert ask(browsing(reviewer), judged(), **wrong).status_code == 409
    assert not InformationRequest.objects.exists()


def test_nothing_is_asked_on_a_closed_case_or_of_a_user_who_cannot_answer(reviewer, auditor, browsing):
    assert "no longer open" in ask(browsing(reviewer), decide(judged(), reviewer)).text
    assert "cannot answer" in ask(browsing(reviewer), judged(), asked_of=auditor.username).text


def test_the_list_filters_and_a_rebuild_restores_it(reviewer, colleague, browsing, later, settings):
    settings.SESSION_COOKIE_AGE = 10**7
    client = browsing(reviewer)
    investigation = gathering.open_investigation(case_ids=[judged().id], investigator=reviewer)
    ask(client, judged(), days=0, question="Soon")
    ask(client, investigation, asked_of=colleague.username.upper(), question="Later")
    InformationRequest.objects.filter(question="Soon").delete()
    InformationRequest.objects.update(state="answered")
    rebuild()

    def listed(query, client=client):
        return [row["question"] for row in exported(client, f"/requests?{query}")]

    assert [listed(query) for query in ("", "show=overdue", "words=elm")] == [["Soon", "Later"], [], ["Soon"]]
    assert listed("whose=of_me", browsing(colleague)) == ["Later"]
    with later(days=1):
        assert listed("show=overdue") == ["Soon"]
