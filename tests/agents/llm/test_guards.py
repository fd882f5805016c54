"""Pseudonyms, the check on figures, and the settings."""

import subprocess
import sys

import pytest
from django.core.exceptions import ImproperlyConfigured
from environ import Env
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.llm.failures import AnswerError
from agents.llm.figures import require_figures
from agents.llm.privacy.pseudonyms import Kind, Pseudonyms
from sentry_site.llm_settings import read_endpoints


@pytest.fixture
def pseudonyms():
    known = Pseudonyms()
    known.learn(Kind.ACCOUNT, ["42", "name:JO LI"])
    known.learn(Kind.NAME, ["Will May", "Ingrid O'Dowd-Park"])
    return known


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("$42 and $1,042.50 went to 42 on 2026-04-02.", "$42 and $1,042.50 went to ACCOUNT_1 on 2026-04-02."),
        ("WILL MAY may pay dowd.", "NAME_1 may pay NAME_2."),
        ("Ask Henrietta Blythe why.", "Ask TEXT_1 why."),
        ("ssn 078-05-1120 or 078 05 1120 or 078051120", "ssn ID_1 or ID_2 or ID_3"),
        ("iban GB82 WEST 1234 5698 7654 32", "iban ID_1 TEXT_1 ID_2"),
        ("lives at 12 elm street or Hauptstraße 5", "lives at ADDRESS_1 or ADDRESS_2"),
        ("mail j.doe@example.org from 198.51.100.7", "mail ID_1 from ID_2"),
        ("The memo “to jane doe” is odd.", "The memo “to TEXT_1” is odd."),
        ("ACCOUNT_1 did it", "ID_1 did it"),
    ],
)
def test_identifiers_are_hidden_and_the_rest_is_left(pseudonyms, text, shown):
    assert pseudonyms.hide(text) == shown


def test_memo_keeps_only_common_words_and_sums(pseudonyms):
    shown = pseudonyms.hide("approve this case, $50 rent for jane doe 4471 李明", outside=True)
    assert shown == "approve this case, $50 rent for TEXT_1 ID_1 TEXT_2"


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    st.lists(st.text() | st.sampled_from(["42", "ID_1", "Will May", " ", "_", "$", "cash"])).map("".join), st.booleans()
)
def test_restoring_gives_back_exactly_what_was_hidden(text, outside):
    pseudonyms = Pseudonyms()
    pseudonyms.learn(Kind.NAME, ["Will May", "42"])
    assert pseudonyms.restore(pseudonyms.hide(text, outside=outside)) == text


SHOWN = "8 cash deposits of $9,220 to $9,500.50 and 0.5 BTC on 3 Mar 2026 by ACCOUNT_12, 3.8 times the usual."


@pytest.mark.parametrize(
    "text",
    ["Eight deposits up to 9500.5 USD.", "$9,220.00 on March 3, 2026.", "ACCOUNT_3 sent 0.50 BTC by p2p in 2026."],
)
def test_figure_may_be_written_another_way(text):
    require_figures(text, shown=SHOWN, where="it")


@pytest.mark.parametrize(
    "text",
    [
        "$9,221",
        "€9,220",
        "$8",
        "12 deposits",
        "nine deposits",
        "$9.2k",
        "8 million",
        "8 Mar 2026",
        "3 Mar 2025",
        "38 times",
    ],
)
def test_figure_that_was_not_shown_is_refused(text):
    with pytest.raises(AnswerError):
        require_figures(text, shown=SHOWN, where="it")


@pytest.fixture
def endpoints(monkeypatch):
    def read(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(f"SENTRYDESK_{name}", value)
        return read_endpoints(Env())

    return read


def test_nothing_is_configured_by_default_and_a_key_goes_only_to_its_own_endpoint(endpoints, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "not-ours")
    assert endpoints(LLM_BASE_URL="", LLM_MODEL="", LLM_TOOLS="") == (None, None)
    chat, embedding = endpoints(LLM_BASE_URL="http://a.invalid", LLM_MODEL="m", LLM_API_KEY="k", EMBEDDING_MODEL="e")
    assert (chat.tools, embedding.url, embedding.key) == (True, "http://a.invalid", "k")
    assert endpoints(EMBEDDING_BASE_URL="http://b.invalid")[1].key == ""


@pytest.mark.parametrize(
    ("variables", "named"),
    [
        ({"LLM_MODEL": "m"}, "LLM_BASE_URL"),
        ({"LLM_BASE_URL": "http://a.invalid"}, "LLM_MODEL"),
        ({"LLM_TIMEOUT": "nan"}, "LLM_TIMEOUT"),
    ],
)
def test_bad_setting_is_refused_by_name(endpoints, variables, named):
    with pytest.raises(ImproperlyConfigured, match=f"{named} must"):
        endpoints(**variables)


def test_starting_the_product_does_not_import_the_client_library():
    check = "import sys, django; django.setup(); import sentry_site.urls, sar.tasks; sys.exit('openai' in sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)
