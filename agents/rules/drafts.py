"""Between a rule and what is typed into the builder, which has the same shape and holds only text."""

import csv
import re
from collections.abc import Sequence
from decimal import Decimal
from io import StringIO
from typing import Annotated, Any

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from agents.policy.policy import Policy
from agents.policy.versions import PolicyError
from agents.rules.checking import NUMBER
from agents.rules.definition import (
    Comparison,
    Condition,
    Direction,
    Effect,
    Joiner,
    Measure,
    Rule,
    State,
    Step,
    Threshold,
    Unit,
)
from agents.rules.fields import FIELDS, OPERATORS, Kind, Takes
from agents.rules.wording import STATES, rule_words

Typed = Annotated[str, Meta(max_length=20_000, pattern=r"^[^\x00]*\Z")]
THOUSANDS = re.compile(r"-?[0-9]{1,3}(,[0-9]{3})+(\.[0-9]+)?")
FEW = Meta(max_length=100)


class TypedCondition(msgspec.Struct, kw_only=True):
    field: Typed
    attribute: Typed = ""
    comparison: Comparison
    values: Annotated[list[Typed], FEW] = []  # for text, one entry that holds them all
    joiner: Joiner = Joiner.AND


class TypedThreshold(msgspec.Struct, kw_only=True):
    measure: Measure
    at_least: Typed
    field: Typed = ""
    attribute: Typed = ""


class TypedStep(msgspec.Struct, kw_only=True):
    direction: Direction = Direction.EITHER
    where: Annotated[list[TypedCondition], FEW] = []
    thresholds: Annotated[list[TypedThreshold], FEW] = []
    within: Typed = "24"
    unit: Unit = Unit.HOURS


class TypedRule(msgspec.Struct, kw_only=True):
    name: Typed
    purpose: Typed
    state: State
    effect: Effect
    weight: Typed
    currency: Typed
    where: Annotated[list[TypedCondition], FEW]
    steps: Annotated[list[TypedStep], FEW]
    unless: Annotated[list[TypedStep], FEW] = []


def as_typed(rule: Rule) -> dict[str, Any]:
    content = msgspec.json.decode(msgspec.json.encode(rule))
    content["weight"] = str(rule.weight)
    steps = [*content["steps"], *content["unless"]]
    for step in steps:
        step["within"] = str(step["within"])
    for condition in (one for part in (content, *steps) for one in part["where"]):
        if _is_one_box(condition["field"], condition["comparison"]):
            csv.writer(line := StringIO(), lineterminator="\n").writerows([value] for value in condition["values"])
            condition["values"] = [", ".join(line.getvalue().splitlines())]
    return content


def rule_from(content: dict[str, Any]) -> Rule:
    """A figure that cannot be read becomes one that the checks refuse, and they then say where it is."""
    typed = msgspec.convert(content, TypedRule)
    return Rule(
        name=" ".join(typed.name.split()),
        purpose=typed.purpose.strip(),
        state=typed.state,
        effect=typed.effect,
        weight=_whole(typed.weight),
        currency=typed.currency.strip().upper(),
        where=_conditions(typed.where),
        steps=tuple(map(_step, typed.steps)),
        unless=tuple(map(_step, typed.unless)),
    )


def _step(typed: TypedStep) -> Step:
    thresholds = tuple(
        Threshold(
            measure=one.measure,
            at_least=Decimal(number if NUMBER.fullmatch(number := _number(one.at_least)) else 0),
            field=one.field,
            attribute=one.attribute.strip(),
        )
        for one in typed.thresholds
    )
    where, within = _conditions(typed.where), _whole(typed.within)
    return Step(direction=typed.direction, where=where, thresholds=thresholds, within=within, unit=typed.unit)


def _conditions(typed: Sequence[TypedCondition]) -> tuple[Condition, ...]:
    return tuple(
        Condition(
            field=one.field,
            attribute=one.attribute.strip(),
            comparison=one.comparison,
            values=_values(one),
            joiner=one.joiner,
        )
        for one in typed
    )


def _values(typed: TypedCondition) -> tuple[str, ...]:
    values = typed.values
    if OPERATORS[typed.comparison].takes is Takes.NUMBER:
        return tuple(map(_number, values))
    if _is_one_box(typed.field, typed.comparison):
        lines = [line for box in values for line in box.splitlines()]
        values = [value for row in csv.reader(lines, skipinitialspace=True) for value in row]
    return tuple(dict.fromkeys(filter(None, map(str.strip, values))))


def _is_one_box(field: str, comparison: Comparison) -> bool:
    return OPERATORS[comparison].takes is Takes.VALUES and field in FIELDS and FIELDS[field].kind is not Kind.CHOICE


def _number(text: str) -> str:
    """Only commas between thousands are dropped, since "1,5" must not be read as fifteen."""
    text = text.strip()
    return text.replace(",", "") if THOUSANDS.fullmatch(text) else text


def _whole(text: str) -> int:
    return int(number) if re.fullmatch("[0-9]{1,9}", number := _number(text)) else -1


def with_rule(policy: Policy, rule: Rule | None, replaced: Rule | None) -> Policy:
    """The policy with a rule added, changed or removed. It never undoes what a colleague did meanwhile."""
    rules = {one.name: one for one in policy.rules}
    if replaced and (now := rules.get(replaced.name)) not in (replaced, rule):
        how = f"It now reads: {rule_words(now)} {STATES[now.state]}" if now else "It was removed or renamed."
        raise PolicyError(
            f"“{replaced.name}” has changed since this draft was opened. {how} Start a new draft from that."
        )
    if replaced is None:
        return replace(policy, rules=(*policy.rules, *filter(None, [rule])))
    return replace(
        policy, rules=tuple(filter(None, (rule if one.name == replaced.name else one for one in policy.rules)))
    )
