"""What an evaluation report holds. This is also the shape of its JSON."""

from datetime import datetime
from decimal import Decimal

from msgspec import Struct, json

from cases.lifecycle.findings import Specialist


def _shown(share: float) -> str:
    """A budget can be as small as 0.01%, so a rate that small must not read as none."""
    return f"{share:.3%}" if 0.000_005 <= share < 0.001 else f"{share:.1%}"


class Rate(Struct, frozen=True):
    """`count` out of `of`, with a 95% Wilson interval. The share and interval are null when `of` is zero."""

    count: int
    of: int
    share: float | None = None
    low: float | None = None
    high: float | None = None

    def __str__(self) -> str:
        return "n/a" if self.share is None else _shown(self.share)

    @property
    def interval(self) -> str:
        return "" if self.share is None else f"{_shown(self.low or 0)} to {_shown(self.high or 0)}"


class View(Struct, frozen=True):
    """A confusion matrix and its ratios. Fraud is the positive class; ambiguous cases are left out."""

    true_positives: int
    false_positives: int
    false_negatives: int
    true_negatives: int
    precision: Rate
    recall: Rate
    false_positive_rate: Rate
    f1: float | None


class Slice(Struct, frozen=True):
    """How a group of cases was decided. Either view alone flatters, so both are always given."""

    name: str
    cases: int
    approved: int
    declined: int
    escalated: Rate
    missed: Rate
    wrongly_declined: Rate
    automatic_only: View
    escalation_as_flag: View


class CurvePoint(Struct, frozen=True):
    approve_up_to: float | None
    escalated: float
    missed: float


class CalibrationBin(Struct, frozen=True):
    mean_risk: float
    fraud: Rate


class Ranking(Struct, frozen=True):
    """How well risk orders the cases and how well it reads as a probability, whatever the thresholds."""

    auc: float
    auc_interval: tuple[float, float]
    average_precision: float
    average_precision_interval: tuple[float, float]
    brier: float
    calibration_error: float
    calibration: list[CalibrationBin]
    curve: list[CurvePoint]


class Money(Struct, frozen=True):
    """The cases' amounts in one currency."""

    currency: str
    fraud_lost: Decimal
    fraud_held: Decimal
    fraud_declined: Decimal
    legitimate_held: Decimal
    legitimate_declined: Decimal


class Failures(Struct, frozen=True):
    """Counts of cases. An outage says nothing about judgement, so the three are never added."""

    infrastructure: int
    protocol: int
    wrong_decisions: int
    wrong_decisions_after_a_failure: int


class Ablation(Struct, frozen=True):
    without: str
    changed: int
    escalated: Rate
    missed: Rate
    wrongly_declined: Rate
    average_precision: float | None

    @property
    def specialist(self) -> str:
        return specialist_named(self.without)


def specialist_named(stored: str) -> str:
    """As pages call what a run left out: a specialist, or "each case's loudest"."""
    return {one.replace("_", " "): one.label for one in Specialist}.get(stored, stored.capitalize())


class Spread(Struct, frozen=True):
    figure: str
    values: list[float]
    mean: float
    standard_deviation: float


class Repeats(Struct, frozen=True):
    runs: int
    unstable: Rate
    spreads: list[Spread]


class Doubt(Struct, frozen=True):
    topic: str
    text: str


class Setting(Struct, frozen=True):
    """What was evaluated, and under which policy."""

    source: str
    synthetic: bool
    start: datetime | None
    missed_budget: float
    declined_budget: float
    scoring: str
    language_model: str = ""
    language_model_use: str = ""
    unlabelled: int = 0
    answered_early: int = 0
    policy: str = "the default policy"  # the only one that release 0.1.0 evaluated


class Report(Struct, frozen=True):
    setting: Setting
    summary: list[str]
    overall: Slice
    fraud: Rate
    escalated_when_ambiguous: Rate
    escalated_when_decisive: Rate
    by_answer: list[Slice]
    slices: dict[str, list[Slice]]
    ranking: Ranking | None
    money: list[Money]
    without_amount: int
    failures: Failures
    ablations: list[Ablation]
    repeats: Repeats | None
    scrutiny: list[Doubt]

    def as_json(self) -> str:
        return json.format(json.encode(self)).decode() + "\n"
