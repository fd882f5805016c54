"""The figures of a rule that a test on history varies, one at a time."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import reduce
from operator import getitem
from typing import Any, NamedTuple

import msgspec

from agents.policy.policy import Policy
from agents.rules.checking import problems_of_logic
from agents.rules.definition import Condition, Measure, Rule
from agents.rules.fields import FIELDS, OPERATORS, Kind, Takes
from agents.rules.wording import MEASURES, field_words

Path = tuple[str | int, ...]
MOST_FIGURES = 12


class Figure(NamedTuple):
    label: str
    path: Path  # to its value in the rule
    value: Decimal
    others: Sequence[Decimal]


def figures_of(rule: Rule) -> list[Figure]:
    return list(_figures(rule))[:MOST_FIGURES]


def variants_of(rule: Rule, figure: Figure, policy: Policy) -> dict[Decimal, Rule]:
    """By value, in order, and with the rule itself among them."""
    varied = {value: _with(rule, figure.path, value) for value in figure.others}
    usable = {value: one for value, one in varied.items() if not any(problems_of_logic(one, policy))}
    return dict(sorted((usable | {figure.value: rule}).items()))


def _figures(rule: Rule) -> Iterator[Figure]:
    steps = [(f"Step {index + 1}", ("steps", index), step) for index, step in enumerate(rule.steps)]
    steps += [(f"Exception {index + 1}", ("unless", index), step) for index, step in enumerate(rule.unless)]
    for name, path, step in steps:
        for number, one in enumerate(step.thresholds):
            others = _scaled(one.at_least, "0.5", "0.75", "1.5", "2")
            if one.measure in (Measure.COUNT, Measure.DISTINCT):
                others = [Decimal(round(value)) for value in others] if one.at_least > 5 else []
                others = others or [one.at_least + change for change in (-1, 1, 2)]
            label = f"{name}: {MEASURES[one.measure].lower()}"
            yield Figure(label, (*path, "thresholds", number, "at_least"), one.at_least, others)
        if path != ("steps", 0) or not step.is_single:
            others = [Decimal(step.within // 2), Decimal(step.within * 2)]
            yield Figure(f"{name}: window, in {step.unit}", (*path, "within"), Decimal(step.within), others)
        yield from _of_conditions(step.where, name, path)
    yield from _of_conditions(rule.where, "Only if", ())


def _of_conditions(conditions: Sequence[Condition], name: str, path: Path) -> Iterator[Figure]:
    for number, one in enumerate(conditions):
        if (operator := OPERATORS[one.comparison]).takes is Takes.NUMBER:
            value = Decimal(one.values[0])
            others = _scaled(value, *(("0.8", "1.2") if FIELDS[one.field].kind is Kind.NUMBER else ("0.5", "2")))
            if FIELDS[one.field].dated:
                others = [Decimal(round(other)) for other in others]
            label = f"{name}: {field_words(one)} {operator.words}"
            yield Figure(label, (*path, "where", number, "values", 0), value, others)


def _scaled(value: Decimal, *factors: str) -> list[Decimal]:
    return [Decimal(f"{value * Decimal(factor):.3g}") for factor in factors]


def _with(rule: Rule, path: Path, value: Decimal) -> Rule:
    content: Any = msgspec.json.decode(msgspec.json.encode(rule))
    reduce(getitem, path[:-1], content)[path[-1]] = f"{value.normalize():f}"
    return msgspec.convert(content, Rule, strict=False)
