"""Rules to start a draft from. Their figures are only examples."""

from decimal import Decimal

from agents.rules.definition import Comparison, Condition, Direction, Effect, Measure, Rule, Step, Threshold, Unit


def _where(field: str, comparison: Comparison, *values: str) -> Condition:
    return Condition(field=field, comparison=comparison, values=values)


def _by(*channels: str) -> Condition:
    return _where("transaction.channel", Comparison.ONE_OF, *channels)


def _least(measure: Measure, value: int, field: str = "") -> Threshold:
    return Threshold(measure=measure, at_least=Decimal(value), field=field)


_NEW = _where("counterparty.new", Comparison.YES)

BLANK = Rule(name="", steps=(Step(),))
STARTERS = {
    "young-mule": Rule(
        name="Young customer cashes out P2P credits",
        purpose="Young people are recruited to take in the proceeds of scams, and to hand them on in cash.",
        where=(_where("customer.age", Comparison.UNDER, "25"),),
        steps=(
            Step(
                direction=Direction.IN,
                where=(_by("p2p"), _NEW),
                thresholds=(_least(Measure.COUNT, 3),),
                within=7,
                unit=Unit.DAYS,
            ),
            Step(direction=Direction.OUT, where=(_by("cash"),), within=48),
        ),
    ),
    "branches": Rule(
        name="Cash at several branches",
        purpose="Cash is spread over branches so that no teller sees all of it.",
        steps=(
            Step(
                direction=Direction.IN,
                where=(_by("cash"),),
                thresholds=(_least(Measure.DISTINCT, 3, "transaction.branch"), _least(Measure.TOTAL, 8000)),
                within=5,
                unit=Unit.DAYS,
            ),
        ),
    ),
    "surge": Rule(
        name="Transfers far above the usual",
        purpose="A sudden surge of money out can be a scam, or an account that has been taken over.",
        steps=(
            Step(
                direction=Direction.OUT,
                where=(_by("wire", "ach", "p2p", "crypto"),),
                thresholds=(_least(Measure.TOTAL, 15000), _least(Measure.TIMES_USUAL_TOTAL, 10)),
                within=7,
                unit=Unit.DAYS,
            ),
        ),
    ),
    "pass-through": Rule(
        name="New account passes money on",
        purpose="An account opened to receive stolen money sends most of it on at once.",
        where=(_where("account.days_open", Comparison.UNDER, "90"),),
        steps=(
            Step(direction=Direction.IN, where=(_where("transaction.amount", Comparison.AT_LEAST, "5000"),)),
            Step(direction=Direction.OUT, thresholds=(_least(Measure.PERCENT_OF_PREVIOUS, 80),), within=72),
        ),
    ),
    "dormant": Rule(
        name="Large payment after a quiet spell",
        purpose="An idle account that suddenly moves a large sum may have been sold or taken over.",
        where=(_where("customer.days_known", Comparison.AT_LEAST, "90"),),
        steps=(Step(where=(_where("transaction.amount", Comparison.AT_LEAST, "3000"),)),),
        unless=(Step(within=60, unit=Unit.DAYS),),
    ),
    "high-risk": Rule(
        name="High-risk customer's payment abroad",
        purpose="An alert on such a payment is never closed without a person.",
        effect=Effect.REVIEW,
        weight=20,
        where=(_where("customer.risk_rating", Comparison.ONE_OF, "high"),),
        steps=(
            Step(where=(_where("transaction.alerted", Comparison.YES), _where("transaction.abroad", Comparison.YES))),
        ),
    ),
}
