"""The real client against a scripted server: the loop, bad replies, failures and each provider's quirk."""

import json
import time
from decimal import Decimal

import pytest
from asgiref.sync import async_to_sync
from django.conf import settings
from msgspec import Struct

from agents.llm.conversation import Task, converse
from agents.llm.failures import Failure, ModelError
from agents.llm.session import Session
from agents.models import ModelUsage, Purpose
from agents.policy.policy import LanguageModel
from tests.plugins.endpoint import KEY, Raw, call, calls, refusal, says

pytestmark = pytest.mark.django_db

GOOD = calls("submit", {"risk": 7})
AS_JSON = says('{"risk": 7}')


class Answer(Struct):
    risk: int


@pytest.fixture
def log():
    return []


@pytest.fixture
def ask(llm, log):
    async def read(name):
        return f"rows of {name}"

    def run(*script, purpose=Purpose.CASES, **rules):
        llm.script[:] = script
        task = Task(
            role="tester",
            instructions="Judge.",
            material="Evidence.",
            submit="submit",
            answer=Answer,
            accept=lambda answer: answer.risk,
            readable=["history", "profile"],
            read=read,
        )
        session = Session(
            endpoint=settings.LANGUAGE_MODEL,
            purpose=purpose,
            rules=LanguageModel(**rules),
            write=lambda event, role: log.append(event),
        )
        try:
            return async_to_sync(converse)(session, task)
        except ModelError as error:
            return error.failure

    return run


def test_model_reads_evidence_over_several_turns_and_then_answers(ask, llm):
    assert ask(calls("read_evidence", {"name": "history"}), calls("read_evidence", {"name": "profile"}), GOOD) == 7
    last = llm.requests[-1]
    assert [one["content"] for one in last["messages"] if one["role"] == "tool"] == [
        "rows of history",
        "rows of profile",
    ]
    assert last.headers["Authorization"] == f"Bearer {KEY}"


def test_parallel_calls_are_each_answered_under_their_own_id(ask, llm):
    both = [call("read_evidence", {"name": name}) for name in ("history", "profile")]
    assert ask(says(None, *both), GOOD) == 7
    replies = {one["tool_call_id"]: one["content"] for one in llm.requests[1]["messages"] if one["role"] == "tool"}
    assert replies == {both[0]["id"]: "rows of history", both[1]["id"]: "rows of profile"}


def test_model_that_only_ever_reads_is_stopped_at_the_turn_limit(ask, llm):
    llm.model = calls("read_evidence", {"name": "history"})
    assert ask(turns=3) is Failure.PROTOCOL
    assert [list(asked.tools) for asked in llm.requests] == [["submit", "read_evidence"]] * 2 + [["submit"]]


BAD_REPLIES = {
    "arguments that are not JSON": (calls("submit", '{"risk": '), "not a JSON object"),
    "a wrong type": (calls("submit", {"risk": "high"}), "Expected `int`"),
    "a missing field": (calls("submit", {}), "missing required field"),
    "an unknown tool": (calls("approve_case", {}), "not on offer"),
    "unknown evidence": (calls("read_evidence", {"name": "cases_event"}), "must be one of"),
    "another subject": (calls("read_evidence", {"name": "history", "account": "other"}), "unknown field"),
    "prose": (says("I believe that this is fraud."), "not a JSON object"),
    "an empty reply": (says(None), "empty"),
    "only thoughts": (says("<think>{}</think>"), "empty"),
    "a cut-off reply": (says(None, call("submit", {"risk": 9}), finish="length"), "cut off"),
    "Groq's tool_use_failed": (refusal(400, "Failed to call a function.", "tool_use_failed"), "did not fit"),
}


@pytest.mark.parametrize(("bad", "told"), BAD_REPLIES.values(), ids=BAD_REPLIES)
def test_bad_reply_goes_back_once_with_the_reason(ask, llm, bad, told):
    assert ask(bad, lambda asked: asked.answer({"risk": 7})) == 7
    assert told in llm.requests[1].text
    for message in llm.requests[1]["messages"]:
        assert message["content"] or all(
            json.loads(one["function"]["arguments"]) is not None for one in message["tool_calls"]
        )
    assert ask(bad, bad, GOOD) is Failure.PROTOCOL
    assert len(llm.requests) == 4


@pytest.mark.parametrize(
    ("reply", "failure"),
    [
        (refusal(401, f"Incorrect API key provided: {KEY}"), Failure.AUTHENTICATION),
        (refusal(400, "API key not valid."), Failure.AUTHENTICATION),
        (refusal(429), Failure.RATE_LIMIT),
        (refusal(500), Failure.SERVER),
        (refusal(404, "The model does not exist."), Failure.PROTOCOL),
        (Raw(307, headers={"Location": "/elsewhere"}), Failure.PROTOCOL),
        (Raw(body="<html>Sign in</html>"), Failure.PROTOCOL),
        ({"choices": []}, Failure.PROTOCOL),
        (Raw(body="{", headers={"Content-Length": 99}), Failure.SERVER),
    ],
)
def test_failure_is_classified_and_logged_without_the_key(ask, llm, log, reply, failure):
    assert ask(reply) is failure
    assert [event.failure for event in log] == [failure]
    assert len(llm.requests) == 1
    assert KEY not in repr([log, settings.LANGUAGE_MODEL])


@pytest.mark.parametrize("reply", [Raw(hang=True), Raw(body=" " * 9999, trickle=True)], ids=["hang", "trickle"])
def test_deadline_holds_against_an_endpoint_that_never_finishes(ask, llm, log, reply):
    llm.configure(seconds=0.3, retries=2)
    assert ask(reply) is Failure.TIMEOUT
    assert log[0].seconds < 5


def test_retry_waits_as_long_as_the_endpoint_asks(ask, llm, log):
    llm.configure(retries=2)
    assert ask(refusal(429, retry_after=1), GOOD) == 7
    assert llm.requests[1].at - llm.requests[0].at >= 1
    assert log[0].retries == 1


def test_retries_are_capped(ask, llm):
    llm.configure(retries=2)
    llm.model = refusal(500, retry_after_ms=1)
    assert ask() is Failure.SERVER
    assert len(llm.requests) == 3


def test_pause_beyond_the_deadline_fails_at_once_and_holds_for_later_calls(ask, llm):
    llm.configure(retries=2)
    began = time.monotonic()
    assert ask(refusal(429, retry_after=90)) is Failure.RATE_LIMIT
    assert ask(GOOD) is Failure.RATE_LIMIT
    assert len(llm.requests) == 1
    assert time.monotonic() - began < 10


def test_groq_is_sent_no_field_that_it_refuses(ask, llm):
    assert ask(says("Looking.", call("read_evidence", {"name": "history"}), reasoning="Hm.", name="bot"), GOOD) == 7
    sent = {key for message in llm.requests[1]["messages"] for key in message}
    assert sent == {"role", "content", "tool_calls", "tool_call_id"}


def test_gemini_gets_its_signature_back_and_ids_where_it_gave_none(ask, llm, log):
    extra = {"google": {"thought_signature": "c2ln"}}
    first = says(None, call("read_evidence", {"name": "history"}, id="", extra_content=extra))
    first["usage"]["total_tokens"] = 500
    assert ask(first, GOOD) == 7
    turn, reply = llm.requests[1]["messages"][2:]
    assert turn["tool_calls"][0]["extra_content"] == extra
    assert turn["tool_calls"][0]["id"] == reply["tool_call_id"] != ""
    assert "$ref" not in llm.everything_sent
    assert log[0].output_tokens == 400


def test_ollama_ignoring_tool_choice_is_asked_for_json_and_in_the_end_from_the_start(ask, llm):
    llm.model = lambda asked: says("It looks risky.") if asked.tools else AS_JSON
    assert [ask() for _ in range(5)] == [7] * 5
    assert ["response_format" in asked for asked in llm.requests] == [False, True] * 4 + [True]


def test_anthropic_ignoring_response_format_finds_the_schema_in_the_prompt(ask, llm):
    llm.configure(tools=False)
    assert ask(says('Here it is:\n```json\n{"risk": "7"}\n```')) == 7
    assert '"required":["risk"]' in llm.requests[0]["messages"][0]["content"]


@pytest.mark.parametrize(
    ("part", "reply"),
    [
        ("max_tokens", refusal(400, "'max_tokens' is not supported with this model. Use 'max_completion_tokens'.")),
        ("temperature", refusal(400, "Unsupported value: 'temperature' does not support 0 with this model.")),
        ("tool_choice", refusal(400, 'tool_choice="required" requires --tool-call-parser to be set')),
        ("tools", refusal(400, "registry.ollama.ai/library/gemma does not support tools")),
        ("tools", refusal(500, "tools param requires --jinja flag")),
    ],
    ids=["OpenAI's limit", "OpenAI's temperature", "vLLM", "Ollama", "llama.cpp"],
)
def test_part_of_a_request_that_is_refused_is_left_out_from_then_on(ask, llm, part, reply):
    llm.model = lambda asked: reply if part in asked else asked.answer({"risk": 7})
    assert [ask(), ask()] == [7, 7]
    assert [part in asked for asked in llm.requests] == [True, False, False]
    assert llm.requests[-1].keys() & {"max_tokens", "max_completion_tokens"}


def test_model_without_tools_reads_evidence_through_json(ask, llm):
    llm.configure(tools=False)
    assert ask(says('{"risk": 0, "read_evidence": "history"}'), AS_JSON) == 7
    assert "rows of history" in llm.requests[1].text
    assert "tools" not in llm.everything_sent


def test_calls_written_as_text_or_with_parsed_arguments_are_understood(ask):
    assert ask(says('<tool_call>{"name": "submit", "arguments": {"risk": 7}}</tool_call>')) == 7
    assert ask(says(None, {"function": {"name": "submit", "arguments": {"risk": 7}}})) == 7


def test_tokens_and_cost_are_recorded_for_the_call_and_the_day(ask, llm, log):
    llm.configure(input_price=Decimal(2), output_price=Decimal(10))
    ask(GOOD)
    ask(says(None, call("submit", {"risk": 7}), usage=None))
    counted, guessed = log
    assert (counted.tokens, counted.cost, counted.estimated) == (120, Decimal("0.0004"), False)
    assert guessed.estimated
    usage = ModelUsage.objects.get()
    assert (usage.calls, usage.reserved_tokens, usage.cost) == (2, 0, counted.cost + guessed.cost)
    assert usage.input_tokens + usage.output_tokens == 120 + guessed.tokens


def test_spent_budget_stops_calls_for_cases_but_not_for_reports(ask, llm):
    llm.model = says(None, call("submit", {"risk": 7}), usage=(1900, 100))
    assert [ask(daily_case_tokens=5000) for _ in range(3)] == [7, 7, Failure.BUDGET]
    assert len(llm.requests) == 2
    assert ask(daily_case_tokens=5000, purpose=Purpose.REPORTS) == 7


@pytest.mark.parametrize("thinking", [{"reasoning_content": "Hm."}, {"reasoning_details": [{"data": "sealed"}]}])
def test_thinking_goes_back_with_the_turn_that_called_a_tool(ask, llm, thinking):
    assert ask(says(None, call("read_evidence", {"name": "history"}), **thinking), GOOD) == 7
    assert llm.requests[-1]["messages"][2].items() >= thinking.items()


@pytest.mark.parametrize(
    ("body", "failure"),
    [
        ({"error": {"code": 502, "message": "Upstream is down"}}, Failure.SERVER),
        ({"error": {"code": 429, "message": "Slow down"}}, Failure.RATE_LIMIT),
        ({"error": "overloaded"}, Failure.SERVER),
        ({"choices": [{"message": {"content": "{"}, "error": {"code": ["odd"]}}]}, Failure.SERVER),
        (says('{"risk": 7}', finish="error"), Failure.SERVER),
    ],
)
def test_an_error_inside_a_200_is_an_outage(ask, body, failure):
    assert ask(body) is failure


def test_an_error_inside_a_200_is_retried_and_a_null_error_is_none(ask, llm):
    llm.configure(retries=1)
    assert ask(Raw(200, {"error": {"code": 503}}, {"retry-after-ms": "1"}), GOOD | {"error": None}) == 7


def test_the_query_of_a_base_url_is_kept(ask, llm):
    llm.configure(url=f"{llm.url}?api-version=2024-10-21")
    assert ask(GOOD) == 7
    assert llm.requests[0].path.endswith("/v1/chat/completions?api-version=2024-10-21")
