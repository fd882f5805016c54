"""One case as the panel decided it, beside its known answer."""

from decimal import Decimal

from msgspec import Struct

from cases.models import Decision
from evaluation.backtesting.truth import Label

APPROVE, DECLINE, ESCALATE = Decision.AUTO_APPROVE, Decision.AUTO_DECLINE, Decision.ESCALATE
FRAUD, LEGITIMATE, AMBIGUOUS = Label.FRAUD, Label.LEGITIMATE, Label.AMBIGUOUS
LOUDEST = "each case's loudest"


class Decided(Struct, frozen=True):
    decision: str
    risk: float


class Result(Struct, frozen=True):
    alert: str
    label: str
    decision: str
    risk: float
    confidence: float = 0
    scenario: str = ""
    difficulty: str = ""
    rule: str = ""
    account: str = ""
    amount: Decimal | None = None
    currency: str = ""
    # A hard stop or a failure holds a case for a person wherever the approval threshold lies.
    held: bool = False
    infrastructure_failure: bool = False
    protocol_failure: bool = False
    used_language_model: bool = False
    verdict_by_language_model: bool = False
    ablated: dict[str, Decided] = {}

    @property
    def missed(self) -> bool:
        return self.label == FRAUD and self.decision == APPROVE

    @property
    def wrongly_declined(self) -> bool:
        return self.label == LEGITIMATE and self.decision == DECLINE

    @property
    def wrong(self) -> bool:
        return self.missed or self.wrongly_declined
