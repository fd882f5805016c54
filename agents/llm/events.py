"""What a model did, in a case's stream. A report's stream has subclasses of its own, and so stays confidential."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from agents.llm.failures import Failure
from cases.log.payloads import Payload, event_kind
from cases.models import Decision
from sentry_site.presentation.wording import money, plural

RECOMMENDATIONS = {Decision.AUTO_APPROVE: "approve", Decision.AUTO_DECLINE: "decline", Decision.ESCALATE: "escalate"}


class Call(Payload, frozen=True, kw_only=True):
    role: str
    model: str
    seconds: float
    input_tokens: int = 0
    output_tokens: int = 0
    estimated: bool = False  # the endpoint did not count the tokens
    cost: Decimal | None = None  # US dollars
    retries: int = 0
    failure: Failure | None = None

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def describe(self) -> str:
        call = f"The {self.role.replace('_', ' ')} call to {self.model}"
        if self.failure:
            return f"{call} failed after {self.seconds:.1f} s ({self.failure.label})."
        cost = "" if self.cost is None else f", at {money(float(self.cost), 'USD')}"
        return f"{call} took {self.seconds:.1f} s and {'about ' * self.estimated}{self.tokens:,} tokens{cost}."


@dataclass(frozen=True)
class Spend:
    model: str
    calls: int
    tokens: int
    cost: Decimal | None

    def __str__(self) -> str:
        cost = "" if self.cost is None else f", {money(float(self.cost), 'USD')}"
        return f"{plural(self.calls, 'call')}, {plural(self.tokens, 'token')}{cost}"


def spend(calls: Iterable[Call]) -> Spend:
    made = list(calls)
    costs = [call.cost for call in made if call.cost is not None]
    total = sum(costs, Decimal()) if costs else None
    return Spend(made[-1].model if made else "", len(made), sum(call.tokens for call in made), total)


class Fallback(Payload, frozen=True, kw_only=True):
    role: str
    failure: Failure
    detail: str

    def describe(self) -> str:
        return (
            f"The language model gave no {self.role.replace('_', ' ')} answer ({self.failure.label}), "
            f"so the rule-based result stands. {self.detail}"
        )


@event_kind("case.model_asked")
class ModelAsked(Payload, frozen=True, kw_only=True):
    model: str
    verdict_waits: bool = False

    def describe(self) -> str:
        why = "before the verdict" if self.verdict_waits else "for advice"
        return f"The case was passed to the language model {self.model} {why}."


@event_kind("case.model_called")
class ModelCalled(Call, frozen=True, kw_only=True):
    pass


@event_kind("case.model_fell_back")
class FellBack(Fallback, frozen=True, kw_only=True):
    pass


@event_kind("case.advice_given")
class AdviceGiven(Payload, frozen=True, kw_only=True):
    """The model supervisor's proposal. It decides nothing by itself."""

    model: str
    risk: float
    confidence: float
    recommendation: Decision
    explanation: str

    @property
    def verb(self) -> str:
        return RECOMMENDATIONS[self.recommendation]

    def describe(self) -> str:
        return (
            f"The language model advises to {self.verb}, at risk {self.risk:.0f} and "
            f"confidence {self.confidence:.0%}. {self.explanation}"
        )
