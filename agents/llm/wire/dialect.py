"""Requests in the form that an endpoint takes. What it refuses is left out from then on, so no provider is named."""

import re
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import msgspec

from agents.llm.failures import Failure, ModelError

Message = dict[str, Any]
Schema = dict[str, Any]

# How a refusal names each optional part of a request. The narrower ones come first.
REFUSALS = {
    "max_tokens": r"max_completion_tokens",
    "temperature": r"temperature",
    "tool_choice": r"tool.choice",
    "tools": r"\btools?\b|function.call",
    "response_format": r"response.format|json.schema|structured.output|grammar",
}
# Groq checks what the model wrote, and blames the request for it.
BAD_GENERATION = re.compile("tool_use_failed|json_validate_failed|output_parse_failed")


class Tool(NamedTuple):
    name: str
    description: str
    parameters: Schema


def schema_of(answer: type[msgspec.Struct], choices: Sequence[str] = ()) -> Schema:
    """A JSON schema with no references, which not every provider follows, and no titles, which only cost tokens.

    An empty `enum` in it is filled with the choices.
    """
    whole = msgspec.json.schema(answer)

    def plain(node: Any) -> Any:
        if not isinstance(node, dict):
            return node
        if "$ref" in node:
            model = whole["$defs"][node["$ref"].rpartition("/")[2]]
            return plain({key: value for key, value in model.items() if key not in ("title", "description")})
        if "enum" in node:
            return {"type": "string", "enum": node["enum"] or list(choices)}
        return {key: plain(value) for key, value in node.items() if key != "default"}

    return plain(whole)


def chat_body(
    system: str,
    messages: Sequence[Message],
    offer: Sequence[Tool] | Schema,
    *,
    reply_tokens: int,
    unsupported: Collection[str],
) -> dict[str, Any]:
    """`offer` is the tools to call, or else the schema of a JSON reply."""
    options: dict[str, Any] = {"temperature": 0, "max_tokens": reply_tokens}
    if isinstance(offer, dict):
        # Some endpoints accept response_format and ignore it, so the prompt has the schema as well.
        system += f"\nReply with one JSON object only: {msgspec.json.encode(offer).decode()}"
        options["response_format"] = {"type": "json_schema", "json_schema": {"name": "answer", "schema": offer}}
    else:
        options["tools"] = [{"type": "function", "function": tool._asdict()} for tool in offer]
        options["tool_choice"] = "required"
    if "max_tokens" in unsupported:
        options["max_completion_tokens"] = reply_tokens
    options = {name: value for name, value in options.items() if name not in unsupported}
    return {"messages": [{"role": "system", "content": system}, *messages], **options}


def refused_part(error: ModelError, body: dict[str, Any]) -> str | None:
    """The optional part of this request that the endpoint objects to, if that is why it failed."""
    # llama.cpp refuses tools with a 500 when it was started without --jinja.
    if error.failure is not Failure.PROTOCOL and "--jinja" not in error.said:
        return None
    return next((part for part, words in REFUSALS.items() if part in body and re.search(words, error.said, re.I)), None)
