"""Reading replies. Nothing in them is taken on trust, not even their shape."""

import re
from contextlib import suppress
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct

from agents.llm.failures import AnswerError, Failure, ModelError
from agents.llm.wire.dialect import Message

R = TypeVar("R", bound="Counted")
Tokens = Annotated[int, Meta(ge=0, le=10_000_000)] | None
THOUGHTS = re.compile(r"\A.*</think>", re.DOTALL)
# Where Gemini, DeepSeek and OpenRouter put a turn's thinking, which each needs back unchanged with its tool results.
SENT_BACK = ("extra_content", "reasoning_content", "reasoning_details")


class Usage(Struct):
    prompt_tokens: Tokens = None
    completion_tokens: Tokens = None
    total_tokens: Tokens = None

    @property
    def output(self) -> int:
        # Gemini bills its thinking, and counts it only in the total.
        return max(self.completion_tokens or 0, (self.total_tokens or 0) - (self.prompt_tokens or 0))


class Counted(Struct, kw_only=True):
    usage: Usage | None = None


class Function(Struct):
    name: str
    arguments: str | dict[str, Any] | None = None

    def given(self) -> dict[str, Any]:
        return self.arguments if isinstance(self.arguments, dict) else json_object(self.arguments or "{}")


class ToolCall(Struct):
    function: Function
    id: str | None = None
    extra_content: Any = None


class Part(Struct):
    text: str = ""


class Said(Struct):
    content: str | list[Part] | None = None
    tool_calls: list[ToolCall] | None = None
    extra_content: Any = None
    reasoning_content: Any = None
    reasoning_details: Any = None

    @property
    def text(self) -> str:
        content = self.content or ""
        return THOUGHTS.sub("", content if isinstance(content, str) else "".join(one.text for one in content)).strip()

    def as_message(self) -> Message:
        """The turn as it goes back. Groq refuses unknown fields, so it holds only those that some provider needs."""
        message = {"role": "assistant", "content": self.text or None, **_extra(self)}
        return message | {"tool_calls": [_as_sent_back(call) for call in self.tool_calls or ()]}


class Choice(Struct):
    message: Said
    finish_reason: str | None = None


class Completion(Counted):
    choices: Annotated[list[Choice], Meta(min_length=1)]


class Embedding(Struct):
    embedding: Annotated[list[Annotated[float, Meta(ge=-1e30, le=1e30)]], Meta(min_length=1)]
    index: int | None = None


class Embeddings(Counted):
    data: list[Embedding]


class Outcome(Struct):
    error: Any = None
    finish_reason: Any = None
    choices: list["Outcome"] | None = None


def error_in(body: bytes) -> dict[str, Any] | None:
    """OpenRouter answers 200 as soon as a model starts, and reports a later failure in the body or in its choice."""
    try:
        whole = msgspec.json.decode(body, type=Outcome)
    except (ValueError, RecursionError):
        return None
    for part in (whole, *(whole.choices or ())):
        if part.error or part.finish_reason == "error":
            return part.error if isinstance(part.error, dict) else {}
    return None


def read_reply(body: bytes, shape: type[R]) -> R:
    try:
        return msgspec.json.decode(body, type=shape)
    except (ValueError, RecursionError):
        raise ModelError(Failure.PROTOCOL, "The reply was not in OpenAI's format.") from None


def json_object(text: str) -> dict[str, Any]:
    """The object in a reply, which may stand in a code fence or after a few words."""
    try:
        return msgspec.json.decode(text[text.index("{") : text.rindex("}") + 1])
    except (ValueError, RecursionError):
        raise AnswerError("That was not a JSON object.") from None


def _extra(part: Said | ToolCall) -> dict[str, Any]:
    return {name: value for name in SENT_BACK if (value := getattr(part, name, None)) is not None}


def _as_sent_back(call: ToolCall) -> dict[str, Any]:
    # vLLM and llama.cpp refuse a conversation that holds arguments which are not JSON.
    arguments = "{}"
    with suppress(AnswerError):
        arguments = msgspec.json.encode(call.function.given()).decode()
    function = {"name": call.function.name, "arguments": arguments}
    return {"id": call.id, "type": "function", "function": function, **_extra(call)}
