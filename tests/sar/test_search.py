import pytest

from agents.llm.failures import Failure
from review.actions.decisions import decide_case, reopen_case
from review.actions.notes import add_note
from review.events import Action
from sar.knowledge.documents import DocumentSaved, save_document
from sar.models import Excerpt
from sar.search.finding import Among, search
from sar.search.indexing import embed_waiting, unembedded
from sentry_site.accounts.roles import Role
from sentry_site.llm_settings import Endpoint
from tests.ledgers import escalated_case, load
from tests.plugins.endpoint import refusal

TOPICS = [("boyfriend", "romance"), ("ferry", "boat")]


def by_topic(asked):
    vectors = [[float(any(word in text for word in topic)) for topic in TOPICS] + [0.1] for text in asked["input"]]
    return {"data": [{"index": index, "embedding": vector} for index, vector in enumerate(vectors)][::-1]}


@pytest.fixture
def embedding(scripted, settings):
    settings.EMBEDDING_MODEL, scripted.model = Endpoint(scripted.url, "topics", retries=0), by_topic
    return scripted


@pytest.fixture
def noted(reviewer):
    def make(text, *, closed=True, account=None):
        case = escalated_case(account)
        add_note(case_id=case.id, text=text, author=reviewer)
        if closed:
            decide_case(case_id=case.id, action=Action.DECLINE, reason="Coached by telephone.", reviewer=reviewer)
        return case

    return make


def cases_found(text, user):
    return [hit.excerpt.case_id for hit in search(text, user=user, among=Among.NOTES).hits]


def test_notes_and_reasons_are_found_only_while_their_case_is_closed(noted, reviewer, user_with):
    closed, _ = noted("She bought ferries."), noted("Another ferry.", closed=False)
    assert cases_found("ferry", reviewer) == cases_found("coaching zebras", reviewer) == [closed.id]
    reopen_case(case_id=closed.id, reason="New facts.", reviewer=user_with(Role.SENIOR_REVIEWER))
    assert cases_found("ferry", reviewer) == []


def test_guidance_is_found_as_it_now_reads(reviewer, compliance_admin):
    assert search("structuring", user=reviewer).hits[0].document.title == "Structuring"
    saved = save_document(
        document=DocumentSaved(title="Ours", body="Mind the ferry.", source="-"), admin=compliance_admin
    )
    assert search("ferry", user=reviewer).hits[0].pieces == ["Mind the ", "ferry", "."]
    save_document(
        document=DocumentSaved(title="Ours", body="Gone.", source="-"), admin=compliance_admin, document_id=saved
    )
    assert search("ferry", user=reviewer).hits == []


def test_page_shows_a_note_as_text_and_refuses_bad_input(client, noted, reviewer):
    case = noted("Ferry <script>alert(1)</script>")
    client.force_login(reviewer)
    page = client.get("/search", {"q": "ferry"}).text
    assert case.reference in page
    assert "<script>alert" not in page
    assert "&lt;script&gt;" in page
    assert client.get("/search", {"q": "a\0b"}).status_code == 400
    assert client.get("/search", {"q": "' & | ! ( :*"}).status_code == 200
    assert "Structuring" in client.get("/search").text


def test_search_by_meaning_finds_other_words_and_sends_no_identifier(embedding, noted, reviewer):
    load(
        customers=[{"id": "C1", "name": "Marisol Quenneville"}, {"id": "C2", "name": "Tobias Wrenfield"}],
        accounts=[{"id": "70031145", "customer": "C1"}],
    )
    wanted = noted("marisol's online boyfriend, tobias wrenfield, took it from 70031145.", account="70031145")
    noted("He sold a boat.")
    noted("An open case, of another boyfriend.", closed=False)
    embed_waiting()
    assert cases_found("romance", reviewer)[0] == cases_found("marisol", reviewer)[0] == wanted.id
    assert [
        word for word in ("marisol", "wrenfield", "70031145", "open case") if word in embedding.everything_sent
    ] == []


def test_text_that_the_model_refuses_holds_up_no_other_and_search_falls_back_to_words(embedding, noted, reviewer):
    case = noted("A poisonous ferry.")
    embedding.model = lambda asked: refusal(500) if "poisonous" in str(asked) else by_topic(asked)
    for _ in range(200):
        if unembedded().count() == 1:
            break
        embed_waiting()
    assert [one.text for one in unembedded()] == ["A poisonous ferry."]
    found = search("poisonous", user=reviewer)
    assert (found.failure, found.by_meaning, found.hits[0].excerpt.case_id) == (Failure.SERVER, False, case.id)


def test_change_of_model_embeds_everything_again(embedding, settings, db):
    embed_waiting()
    assert not unembedded().exists()
    settings.EMBEDDING_MODEL = Endpoint(embedding.url, "another")
    assert unembedded().count() == Excerpt.objects.count() > 0
