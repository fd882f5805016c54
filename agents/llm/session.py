"""The calls made for one case, report or search: each within the budget and the deadline, and each recorded.

Calls wait in an event loop, so that several can at once. Database work goes back to the thread that began the
session, and so uses its one connection.
"""

import time
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any

import msgspec
from asgiref.sync import sync_to_async

from agents.llm import budget
from agents.llm.events import Call, Fallback, FellBack, ModelCalled
from agents.llm.failures import Failure, ModelError
from agents.llm.wire.replies import R, Usage, read_reply
from agents.llm.wire.transport import Path, Request, line_to
from agents.models import Purpose
from agents.policy.policy import LanguageModel
from cases.log.payloads import Payload
from sentry_site.llm_settings import Endpoint

# Figures and JSON take more tokens than prose does, and an estimate for a budget should err high.
BYTES_IN_A_TOKEN = 3


@dataclass(kw_only=True)
class Session:
    endpoint: Endpoint
    purpose: Purpose
    rules: LanguageModel
    # Called with each event and the role behind it, as it happens.
    write: Callable[[Payload, str], object] = lambda payload, role: None
    call_event: type[Call] = ModelCalled
    fallback_event: type[Fallback] = FellBack
    seconds: float | None = None  # for all the calls together; the policy's, unless given
    fallbacks: list[Fallback] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.deadline = time.monotonic() + (self.rules.deadline_seconds if self.seconds is None else self.seconds)

    async def record(self, payload: Payload, role: str) -> None:
        await sync_to_async(self.write)(payload, role)

    async def fall_back(self, role: str, error: ModelError) -> None:
        self.fallbacks.append(self.fallback_event(role=role, failure=error.failure, detail=str(error)))
        await self.record(self.fallbacks[-1], role)

    async def call(self, role: str, path: Path, body: dict[str, Any], shape: type[R]) -> R:
        # Only the panel calls in numbers. A report or a search does not queue behind it.
        async with line_to(self.endpoint).slot(self.deadline) if self.purpose is Purpose.CASES else nullcontext():
            if (left := self.deadline - time.monotonic()) <= 0:
                raise ModelError(Failure.TIMEOUT, "The time that the policy allows had run out.")
            return await self._metered(
                role, Request(self.endpoint, path, body), shape, min(left, self.endpoint.seconds)
            )

    async def _metered(self, role: str, request: Request, shape: type[R], seconds: float) -> R:
        prompt = len(msgspec.json.encode(request.body)) // BYTES_IN_A_TOKEN
        most = prompt + (self.endpoint.reply_tokens if request.path == "chat" else 0)
        reservation = await sync_to_async(budget.reserve)(purpose=self.purpose, tokens=most, rules=self.rules)
        began, usage, estimated, failure = time.monotonic(), Usage(), False, None
        try:
            body = await request.send(seconds)
            reply = read_reply(body, shape)
            if reply.usage and reply.usage.prompt_tokens:
                usage = reply.usage
            else:
                usage, estimated = Usage(prompt, min(most - prompt, len(body) // BYTES_IN_A_TOKEN)), True
            return reply
        except ModelError as error:
            failure = error.failure
            if failure is Failure.TIMEOUT:  # The provider may well bill a prompt whose reply we did not wait for.
                usage, estimated = Usage(prompt), True
            raise
        finally:
            call = self.call_event(
                role=role,
                model=self.endpoint.model,
                seconds=round(time.monotonic() - began, 2),
                input_tokens=usage.prompt_tokens or 0,
                output_tokens=usage.output,
                estimated=estimated,
                cost=self.endpoint.cost(usage.prompt_tokens or 0, usage.output),
                retries=request.retries,
                failure=failure,
            )
            await sync_to_async(budget.settle)(reservation=reservation, call=call)
            await self.record(call, role)
