"""Finding out what the configured endpoints can do, with requests that hold no data of the institution's."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy
from asgiref.sync import async_to_sync
from django.conf import settings
from msgspec import Struct

from agents.llm.conversation import Task, converse, plain_text
from agents.llm.embeddings import embed
from agents.llm.events import Call
from agents.llm.failures import AnswerError, ModelError
from agents.llm.session import Session
from agents.llm.wire.transport import line_to
from agents.models import Purpose
from agents.policy.versions import active_policy
from cases.log.payloads import Payload
from sentry_site.llm_settings import Endpoint

BALANCE = 4172


class Probed(NamedTuple):
    what: str
    result: str
    # Whether this leaves a configured model of no use.
    fatal: bool = False


class Balance(Struct):
    balance: int


def probe() -> Iterator[Probed]:
    if settings.LANGUAGE_MODEL:
        yield from _probe_chat(settings.LANGUAGE_MODEL)
    else:
        yield Probed("Language model", "not configured, so the rules work alone and nothing is sent anywhere")
    if endpoint := settings.EMBEDDING_MODEL:
        yield Probed("Embedding model", f"{endpoint.model} at {endpoint.host}")
        try:
            [vector] = embed(_session(endpoint, Purpose.SEARCH, []), ["Cash was paid in at several branches."])
            yield Probed("Embeddings", f"yes, {len(numpy.trim_zeros(vector, 'b')):,} dimensions in use")
        except ModelError as error:
            yield Probed("Embeddings", _no(error), fatal=True)
    else:
        yield Probed("Embedding model", "not configured, so search is by words")


def _probe_chat(endpoint: Endpoint) -> Iterator[Probed]:
    yield Probed("Language model", f"{endpoint.model} at {endpoint.host}")
    calls: list[Payload] = []
    ask = partial(_ask, calls=calls)
    with_tools, by_json = replace(endpoint, tools=True), replace(endpoint, tools=False)
    line, json_error, tool_error = line_to(with_tools), _error_of(partial(ask, by_json, reading=False)), None
    if json_error and json_error.failure.is_infrastructure:
        yield Probed("Answers", _no(json_error), fatal=True)
        return
    yield Probed("JSON answers", _no(json_error) if json_error else "yes")
    line.unsupported.discard("tools")
    line.tools_ignored = 0
    tool_error = _error_of(partial(ask, with_tools, reading=False))
    if not tool_error and (line.tools_ignored or "tools" in line.unsupported):
        yield Probed("Tool calls", "no, so it is asked for JSON; SENTRYDESK_LLM_TOOLS=false saves the first attempts")
    else:
        yield Probed("Tool calls", _no(tool_error) if tool_error else "yes", fatal=bool(tool_error and json_error))
    if tool_error and json_error:
        return
    error = _error_of(partial(ask, endpoint, reading=True))
    yield Probed("Reads evidence when it must", _no(error) if error else "yes")
    refused = sorted((line.unsupported | line_to(by_json).unsupported) - {"tools"})
    yield Probed("Refused, and so left out", ", ".join(refused) or "nothing")
    answered = [call for call in calls if isinstance(call, Call) and not call.failure]
    yield Probed("Counts tokens", "no, so they are estimated" if any(call.estimated for call in answered) else "yes")
    yield Probed("Slowest reply", f"{max(call.seconds for call in answered):.1f} s, of {endpoint.seconds:g} s allowed")
    yield Probed("Cost", "not recorded: no price is set" if endpoint.input_price is None else "recorded")


def _session(endpoint: Endpoint, purpose: Purpose, calls: list[Payload]) -> Session:
    rules = active_policy().policy.language_model
    return Session(endpoint=endpoint, purpose=purpose, rules=rules, write=lambda event, role: calls.append(event))


def _ask(endpoint: Endpoint, *, reading: bool, calls: list[Payload]) -> None:
    fact = f"The balance is {BALANCE}."

    async def read(name: str) -> str:
        return fact

    def accept(answer: Balance) -> None:
        if reading and answer.balance != BALANCE:
            raise AnswerError("That is not the balance in the statement.")

    task = Task(
        role="check",
        instructions="Submit the account's balance.",
        material="The balance is in the evidence named statement. Read it first." if reading else fact,
        submit="submit_balance",
        answer=Balance,
        accept=accept,
        readable=["statement"] if reading else [],
        read=read,
    )
    async_to_sync(converse)(_session(endpoint, Purpose.CASES, calls), task)


def _error_of(attempt: Callable[[], None]) -> ModelError | None:
    try:
        attempt()
    except ModelError as error:
        return error
    return None


def _no(error: ModelError) -> str:
    return f"no ({error.failure.label}). {error} {plain_text(error.said)[:300]}".strip()
