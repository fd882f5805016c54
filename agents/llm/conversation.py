"""The bounded loop in which a model reads evidence and hands in one valid answer, by tool calls or by JSON."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Generic, TypeVar

import msgspec
from msgspec import Meta, Struct

from agents.llm.failures import AnswerError, Failure, ModelError
from agents.llm.session import Session
from agents.llm.wire.dialect import BAD_GENERATION, Message, Schema, Tool, chat_body, refused_part, schema_of
from agents.llm.wire.replies import Choice, Completion, Said, ToolCall, json_object
from agents.llm.wire.transport import line_to

A = TypeVar("A", bound=Struct)
T = TypeVar("T")

# The name of a piece of evidence. Its schema lists the task's own.
EvidenceName = Annotated[str, Meta(extra_json_schema={"enum": []})]
READ = "read_evidence"
CALLS_A_TURN = 6
# An endpoint whose replies held no tool call this many times running is no longer offered tools.
TOOLS_IGNORED_LIMIT = 4


class Reading(Struct, forbid_unknown_fields=True):
    name: EvidenceName


@dataclass(frozen=True, kw_only=True)
class Task(Generic[A, T]):
    role: str
    instructions: str
    material: str
    submit: str
    answer: type[A]
    # Turns an answer of the right shape into the result, or raises AnswerError.
    accept: Callable[[A], T]
    citable: Sequence[str] = ()
    readable: Sequence[str] = ()
    read: Callable[[str], Awaitable[str]] | None = None


async def converse(session: Session, task: Task[A, T]) -> T:
    """The accepted answer, or ModelError. A bad reply is sent back once, with what was wrong."""
    return await _Conversation(session, task).run()


class _Conversation(Generic[A, T]):
    def __init__(self, session: Session, task: Task[A, T]) -> None:
        self.session, self.task = session, task
        self.line = line_to(session.endpoint)
        self.by_tools = "tools" not in self.line.unsupported
        self.opening: Message = {"role": "user", "content": task.material}
        self.tool_turns: list[Message] = []
        # All that the model was told after the opening, for a request that has no tools and so no tool turns.
        self.told: list[str] = []
        self.faults = 0
        self.have_read: set[str] = set()

    async def run(self) -> T:
        turns = self.session.rules.turns
        for turn in range(1, turns + 1):
            may_read = turn < turns and bool(self.task.readable)
            try:
                said = await self._next(may_read)
                results = await (self._by_calls if said.tool_calls else self._by_text)(said, may_read)
            except AnswerError as error:
                results = []
                self._fault(error)
                self._tell(f"{error} Answer again.")
            if results:
                return results[0]
        raise ModelError(Failure.PROTOCOL, f"There was no answer within the limit of {turns} turns.")

    async def _next(self, may_read: bool) -> Said:
        choice = await self._complete(may_read)
        if choice.finish_reason == "length":
            raise AnswerError("The reply was cut off, so be briefer.")
        if not choice.message.tool_calls and not choice.message.text:
            raise AnswerError("The reply was empty.")
        return choice.message

    async def _complete(self, may_read: bool) -> Choice:
        while True:
            self.by_tools &= "tools" not in self.line.unsupported
            plain = [{"role": "user", "content": "\n".join([self.task.material, *self.told])}]
            body = chat_body(
                self.task.instructions,
                [self.opening, *self.tool_turns] if self.by_tools and self.tool_turns else plain,
                self._tools(may_read) if self.by_tools else self._schema(may_read),
                reply_tokens=self.session.endpoint.reply_tokens,
                unsupported=self.line.unsupported,
            )
            try:
                return (await self.session.call(self.task.role, "chat", body, Completion)).choices[0]
            except ModelError as error:
                if BAD_GENERATION.search(error.said):
                    raise AnswerError("The reply did not fit the schema.") from None
                if not (part := refused_part(error, body)):
                    raise
                self.line.unsupported.add(part)

    def _tools(self, may_read: bool) -> list[Tool]:
        task = self.task
        submit = Tool(task.submit, "Give your answer.", schema_of(task.answer, task.citable))
        return [submit, Tool(READ, "See rows.", schema_of(Reading, task.readable))] if may_read else [submit]

    def _schema(self, may_read: bool) -> Schema:
        schema = schema_of(self.task.answer, self.task.citable)
        if may_read:
            name = schema_of(Reading, self.task.readable)["properties"]["name"]
            schema["properties"][READ] = name | {"description": "Only to see rows and then answer anew."}
        return schema

    async def _by_calls(self, said: Said, may_read: bool) -> list[T]:
        self.line.tools_ignored = 0
        said.tool_calls = calls = (said.tool_calls or [])[:CALLS_A_TURN]
        for number, call in enumerate(calls):
            # Gemini and Ollama may give no id. Nine letters and digits suit the strictest chat template.
            call.id = call.id or f"call{len(self.tool_turns):03}{number:02}"
        replies, fault = [], None
        for call in calls:
            try:
                if call.function.name == self.task.submit:
                    return [self._accept(call.function.given())]
                reply = await self._run(call, may_read)
            except AnswerError as error:
                reply, fault = f"Error: {error}", error
            replies.append({"role": "tool", "tool_call_id": call.id, "content": reply})
            self.told.append(reply)
        self.tool_turns += [said.as_message(), *replies]
        if fault:
            self._fault(fault)
        return []

    async def _run(self, call: ToolCall, may_read: bool) -> str:
        if call.function.name != READ or not may_read:
            raise AnswerError(f"That tool is not on offer. Call {self.task.submit}.")
        return await self._read(_shaped(call.function.given(), Reading).name)

    async def _read(self, name: str) -> str:
        if name not in self.task.readable or self.task.read is None:
            raise AnswerError(f"The name must be one of: {', '.join(self.task.readable)}.")
        if name in self.have_read:
            return f"You have read {name}. Give your answer."
        self.have_read.add(name)
        return await self.task.read(name)

    async def _by_text(self, said: Said, may_read: bool) -> list[T]:
        if self.by_tools:
            self.by_tools = False
            self.line.tools_ignored += 1
            if self.line.tools_ignored >= TOOLS_IGNORED_LIMIT:
                self.line.unsupported.add("tools")
        given = json_object(said.text)
        # A model that cannot make a tool call often writes one out.
        if given.get("name") == self.task.submit and isinstance(inner := given.get("arguments"), dict):
            given = inner
        wanted = str(given.get(READ))
        if may_read and wanted in self.task.readable and wanted not in self.have_read:
            self._tell(await self._read(wanted))
            return []
        return [self._accept(given)]

    def _accept(self, given: dict[str, Any]) -> T:
        return self.task.accept(_shaped(given, self.task.answer))

    def _tell(self, text: str) -> None:
        self.told.append(text)
        if self.tool_turns:
            self.tool_turns[-1]["content"] += f"\n{text}"

    def _fault(self, error: AnswerError) -> None:
        self.faults += 1
        if self.faults > 1:
            raise ModelError(Failure.PROTOCOL, f"Its second attempt was refused too. {plain_text(str(error))[:200]}")


def _shaped(given: dict[str, Any], shape: type[A]) -> A:
    try:
        return msgspec.convert(given, shape, strict=False)
    except msgspec.ValidationError as error:
        raise AnswerError(f"{error}.") from None


def plain_text(text: str) -> str:
    """One line of printable characters, fit for the log."""
    return " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())
