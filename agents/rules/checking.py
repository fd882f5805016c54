"""Why a rule cannot be used: it is incomplete, it makes no sense, or it would cost too much to run."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal

from agents.policy.defaults import is_country
from agents.policy.policy import Policy
from agents.rules.definition import Condition, Measure, NamedList, Rule, Step, Threshold, Unit
from agents.rules.fields import COUNTABLE, FIELDS, OF_A_STEP, OF_THE_RULE, OPERATORS, Field, Kind, Takes
from agents.rules.wording import either

MOST_RULES, MOST_STEPS, MOST_CONDITIONS, MOST_THRESHOLDS = 50, 4, 24, 4
MOST_DAYS, MOST_DAYS_OF_AN_EXCEPTION = 90, 180
MOST_VALUES, MOST_LISTS, MOST_LISTED, MOST_SEARCHED = 50, 20, 1_000, 200
LONGEST_NAME, LONGEST_VALUE, LONGEST_PURPOSE = 60, 300, 1_000
LARGEST_NUMBER = 10**12
NUMBER = re.compile(r"-?[0-9]{1,13}(\.[0-9]{1,8})?")
IN_A_DAY = {Unit.MINUTES: 1440, Unit.HOURS: 24, Unit.DAYS: 1}


def problems_of_policy(policy: Policy) -> Iterator[str]:
    if len(policy.rules) > MOST_RULES:
        yield f"A policy holds at most {MOST_RULES} rules, since each is a query for every case."
    if len(policy.lists) > MOST_LISTS:
        yield f"A policy holds at most {MOST_LISTS} named lists."
    for kind, named in (("rules", policy.rules), ("lists", policy.lists)):
        names = Counter(one.name.casefold() for one in named)
        yield from (f"Two {kind} are named “{name}”." for name, times in names.items() if times > 1)
    for one in policy.lists:
        yield from (f"The list “{one.name[:LONGEST_NAME]}”: {problem}" for problem in _of_list(one))
    for rule in policy.rules:
        yield from (f"The rule “{rule.name[:LONGEST_NAME]}”: {problem}" for problem in problems_of(rule, policy))


def problems_of(rule: Rule, policy: Policy) -> Iterator[str]:
    yield from _of_name(rule.name)
    if len(rule.purpose) > LONGEST_PURPOSE or "\0" in rule.purpose:
        yield f"The purpose must be text of at most {LONGEST_PURPOSE:,} characters."
    yield from problems_of_logic(rule, policy)


def problems_of_logic(rule: Rule, policy: Policy) -> Iterator[str]:
    """A rule without these can be put in words, compiled and tested."""
    if too_costly := list(_of_cost(rule)):
        yield from too_costly
        return
    if not 0 <= rule.weight <= 97:
        yield "The risk must be from 0 to 97, since no one observation is certain."
    if not re.fullmatch("[A-Z0-9]{2,12}", rule.currency):
        yield "The currency must be a code in capitals, such as USD."
    if not rule.steps and rule.raises_alerts:
        yield "Add a step: only transactions can raise an alert."
    elif not rule.steps and not rule.where:
        yield "Add a step or a condition, or the rule would apply to every case."
    if rule.raises_alerts and any(one.field in FIELDS and FIELDS[one.field].needs_alert for one in rule.conditions()):
        yield "A rule that asks about the alert cannot raise one. Let it add weight, or force a review."
    lists = policy.listed
    for number, condition in enumerate(rule.where, 1):
        yield from (f"Only if, condition {number}: {one}" for one in _of_condition(condition, OF_THE_RULE, lists))
    for number, step in enumerate(rule.steps, 1):
        yield from (f"Step {number}, {one}" for one in _of_step(step, lists, first=number == 1))
    if rule.unless and not rule.steps:
        yield "An exception needs a step to come before."
    for number, step in enumerate(rule.unless, 1):
        yield from (f"Exception {number}, {one}" for one in _of_step(step, lists, first=False))
        if any(one.measure not in (Measure.COUNT, Measure.TOTAL, Measure.DISTINCT) for one in step.thresholds):
            yield f"Exception {number} can ask only for a number, a total, or a number of different values."


def _of_cost(rule: Rule) -> Iterator[str]:
    if len(rule.steps) > MOST_STEPS:
        yield f"It has {len(rule.steps)} steps. More than {MOST_STEPS} cost too much to follow."
    if len(rule.unless) > MOST_STEPS:
        yield f"It has {len(rule.unless)} exceptions. More than {MOST_STEPS} cost too much to check."
    if any(step.within > MOST_DAYS_OF_AN_EXCEPTION * IN_A_DAY[step.unit] for step in rule.unless):
        yield f"An exception looks back more than {MOST_DAYS_OF_AN_EXCEPTION} days, which is too much to read."
    if (conditions := len(list(rule.conditions()))) > MOST_CONDITIONS:
        yield f"It has {conditions} conditions. More than {MOST_CONDITIONS} cost too much on every transaction."
    if any(len(step.thresholds) > MOST_THRESHOLDS for step in (*rule.steps, *rule.unless)):
        yield f"A step has at most {MOST_THRESHOLDS} thresholds."
    if sum(min(step.within, LARGEST_NUMBER) / IN_A_DAY[step.unit] for step in rule.steps) > MOST_DAYS:
        yield f"Its windows come to more than {MOST_DAYS} days, which is too much to read as each transaction arrives."


def _of_step(step: Step, lists: Mapping[str, Sequence[str]], *, first: bool) -> Iterator[str]:
    if step.within < 1:
        yield "window: give a whole number above zero."
    for number, condition in enumerate(step.where, 1):
        yield from (f"condition {number}: {one}" for one in _of_condition(condition, OF_A_STEP, lists))
    for number, threshold in enumerate(step.thresholds, 1):
        if threshold in step.thresholds[: number - 1]:
            yield f"threshold {number}: it is there twice."
        yield from (f"threshold {number}: {one}" for one in _of_threshold(threshold, first=first))


def _of_threshold(threshold: Threshold, *, first: bool) -> Iterator[str]:
    least, measure = threshold.at_least, threshold.measure
    if not (least.is_finite() and Decimal("1e-8") <= least <= LARGEST_NUMBER):
        yield "give a number above zero, and of at most 12 digits."
    elif measure in (Measure.COUNT, Measure.DISTINCT) and least % 1:
        yield "give a whole number."
    if measure is Measure.PERCENT_OF_PREVIOUS and first:
        yield "the first step has no step before it."
    if measure is Measure.DISTINCT and threshold.field not in COUNTABLE:
        yield f"different values can be counted of {either(list(COUNTABLE))}."
    elif measure is Measure.DISTINCT:
        yield from _of_attribute(FIELDS[threshold.field], threshold.attribute)


def _of_condition(
    condition: Condition, fields: Mapping[str, Field], lists: Mapping[str, Sequence[str]]
) -> Iterator[str]:
    if (field := fields.get(condition.field)) is None:
        yield f"there is no field “{condition.field[:LONGEST_NAME]}” here."
        return
    operator, values = OPERATORS[condition.comparison], condition.values
    yield from _of_attribute(field, condition.attribute)
    if condition.comparison not in field.comparisons:
        yield f"“{operator.words}” does not go with “{field.words}”."
    elif operator.takes is Takes.NOTHING:
        yield from ["it takes no value."] if values else []
    elif operator.takes is Takes.NUMBER:
        if len(values) != 1 or not NUMBER.fullmatch(values[0]):
            yield "give a number, such as 2500 or 0.5."
    elif operator.takes is Takes.LIST:
        if len(values) != 1 or values[0] not in lists:
            yield f"the policy has no list “{values[0][:LONGEST_NAME]}”." if values else "choose a named list."
        elif "strpos" in operator.sql and len(lists[values[0]]) > MOST_SEARCHED:
            yield f"searching each text for more than {MOST_SEARCHED} values costs too much. Use a shorter list."
        else:
            yield from _of_choices(field, lists[values[0]])
    elif len(values) > MOST_VALUES:
        yield f"more than {MOST_VALUES} values belong in a named list."
    else:
        yield from _of_values(values)
        yield from _of_choices(field, values)


def _of_attribute(field: Field, name: str) -> Iterator[str]:
    if field.kind is Kind.ATTRIBUTE and not _is_plain(name, LONGEST_VALUE):
        yield "give the attribute's name."
    elif field.kind is not Kind.ATTRIBUTE and name:
        yield f"“{field.words}” has no attributes."


def _of_choices(field: Field, values: Sequence[str]) -> Iterator[str]:
    """A misspelt value would silently match nothing."""
    for value in values:
        if field.kind is Kind.CHOICE and value not in field.choices:
            yield f"“{value[:LONGEST_NAME]}” is not {either(field.choices)}."
            return
        if field.kind is Kind.COUNTRY and not is_country(value.upper()):
            yield f"“{value[:LONGEST_NAME]}” is not a two-letter country code, such as GB."
            return


def _of_list(named: NamedList) -> Iterator[str]:
    yield from _of_name(named.name)
    if len(named.values) > MOST_LISTED:
        yield f"it has {len(named.values):,} values. More than {MOST_LISTED:,} cost too much to keep with each case."
    else:
        yield from _of_values(named.values)


def _of_values(values: Sequence[str]) -> Iterator[str]:
    if not values:
        yield "give at least one value."
    elif not all(_is_plain(value, LONGEST_VALUE) for value in values):
        yield f"each value must be one line of at most {LONGEST_VALUE} characters."


def _of_name(name: str) -> Iterator[str]:
    if not _is_plain(name, LONGEST_NAME):
        yield f"Give it a name of at most {LONGEST_NAME} characters."
    elif "," in name:
        yield "Leave commas out of the name: they separate the rules of an alert."


def _is_plain(text: str, longest: int) -> bool:
    return 0 < len(text) <= longest and text.isprintable() and text == text.strip()
