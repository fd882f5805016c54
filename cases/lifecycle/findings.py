"""What the panel says about a case, as the log, the API and the pages know it."""

from collections.abc import Iterable
from decimal import Decimal
from enum import StrEnum

import msgspec

from cases.models import Decision


class Specialist(StrEnum):
    PATTERN = "transaction_pattern"
    IDENTITY = "identity"
    NETWORK = "network"
    PRECEDENT = "precedent"

    @property
    def label(self) -> str:
        return "Similar cases" if self is Specialist.PRECEDENT else self.replace("_", " ").capitalize()


class FindingState(StrEnum):
    REPORTED = "reported"
    ABSTAINED = "abstained"
    FAILED = "failed"

    @property
    def label(self) -> str:
        return "No data" if self is FindingState.ABSTAINED else self.capitalize()


class Mode(StrEnum):
    RULES = "rules"
    LANGUAGE_MODEL = "language_model"


class Reason(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A sentence with real figures, and the evidence behind it."""

    code: str
    text: str
    weight: float = 0.0  # 0 to 1: how strongly this alone points to fraud. A reason that clears or only informs has 0.
    clears: bool = False
    hard_stop: bool = False
    flows: int = 1  # how many separate movements of money it tells of; one alone corroborates nothing
    evidence: list[str] = []  # the `ref` of each EvidenceRecord cited
    rows: list[str] = []  # ids of the rows meant, where they are not all of the evidence


class Finding(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    specialist: Specialist
    state: FindingState
    risk: float | None = None  # 0 to 100; None unless reported
    confidence: float | None = None  # 0 to 1
    reasons: list[Reason] = []  # the strongest first; for an abstention or a failure, its cause
    signals: dict[str, float] = {}  # measurements; one that is absent is not known, or a signal that did not fire
    mode: Mode = Mode.RULES


class Ground(msgspec.Struct, frozen=True):
    """One ground of a verdict, in plain words."""

    code: str
    text: str


class Verdict(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    decision: Decision
    risk: float
    confidence: float
    grounds: list[Ground]
    hard_stop: bool = False
    needs_person: bool = False  # declined, which stops the payment but does not end the matter
    spread: float = 0.0  # highest less lowest reported risk; a diagnostic that decides nothing


class Subject(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Whom and how much a case is about: the alert's transaction, or else the activity that was found."""

    customer: str | None = None
    customer_name: str | None = None
    amount: Decimal | None = None
    currency: str | None = None


def signals_of(findings: Iterable[Finding]) -> dict[str, float]:
    return {name: value for finding in findings for name, value in finding.signals.items()}
