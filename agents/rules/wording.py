"""A rule in plain words."""

from collections.abc import Container, Iterator, Sequence
from decimal import Decimal

from agents.rules.definition import (
    PAST,
    Comparison,
    Condition,
    Direction,
    Effect,
    Measure,
    Rule,
    State,
    Step,
    Threshold,
    alternatives,
)
from agents.rules.fields import COUNTABLE, FIELDS, OPERATORS, Field, Kind, Takes
from cases.ledger.rows import CHANNELS
from sentry_site.presentation.wording import country_name, listed, money, plural

CHOICE_WORDS = {"ach": "ACH", "p2p": "P2P"}
NOUNS = {Direction.IN: "credit", Direction.OUT: "debit", Direction.EITHER: "transaction"}
TOWARDS = {Direction.IN: "from", Direction.OUT: "to", Direction.EITHER: "with"}
EFFECTS = {
    Effect.ALERT: "Raise an alert",
    Effect.ALERT_AND_REVIEW: "Raise an alert that a person must review",
    Effect.WEIGHT: "Add weight to a case",
    Effect.REVIEW: "Force a case into review",
}
MEASURES = {
    Measure.COUNT: "Number of transactions",
    Measure.TOTAL: "Total amount",
    Measure.DISTINCT: "Number of different values",
    Measure.TIMES_USUAL_TOTAL: "Total, in multiples of the usual",
    Measure.TIMES_USUAL_COUNT: "Number, in multiples of the usual",
    Measure.TIMES_AVERAGE: "Amount, in multiples of the average",
    Measure.PERCENT_OF_PREVIOUS: "Total, in percent of the step before",
}
STATES = {
    State.SHADOW: "In shadow: its hits are recorded, and change nothing.",
    State.LIVE: "Live.",
    State.OFF: "Switched off.",
}


def figure(number: Decimal) -> str:
    return f"{number.normalize():,f}"


def choice_words(value: str) -> str:
    return CHOICE_WORDS.get(value) or (value.capitalize() if value.endswith("day") else value.replace("_", " "))


def either(items: Sequence[str]) -> str:
    return " or ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def field_words(condition: Condition) -> str:
    field = FIELDS[condition.field]
    return f"{field.words} “{condition.attribute}”" if field.kind is Kind.ATTRIBUTE else field.words


def condition_words(condition: Condition, currency: str, *, discreet: bool) -> str:
    field, operator = FIELDS[condition.field], OPERATORS[condition.comparison]
    if field.kind is Kind.FLAG:
        return field.words if condition.comparison is Comparison.YES else field.denial
    if discreet and field.kind is Kind.TEXT and operator.takes is Takes.VALUES:
        return f"{field.words} {operator.words} what the rule names"
    values = [_value_words(field, operator.takes, value, currency) for value in condition.values]
    return f"{field_words(condition)} {operator.words} {either(values)}".strip()


def _value_words(field: Field, takes: Takes, value: str, currency: str) -> str:
    if takes is Takes.NUMBER:
        return money(Decimal(value), currency) if field.kind is Kind.MONEY else figure(Decimal(value))
    if takes is Takes.VALUES and field.kind is Kind.COUNTRY:
        return country_name(value.upper())
    return choice_words(value) if field.kind is Kind.CHOICE else f"“{value}”"


def conditions_words(groups: Sequence[Sequence[Condition]], currency: str, *, discreet: bool = False) -> str:
    """To be `discreet` is to leave out typed text, which may name other people."""
    phrases = [[condition_words(one, currency, discreet=discreet) for one in group] for group in groups]
    parts = [f"either {' or '.join(group)}" if len(group) > 1 else group[0] for group in phrases]
    return ", and ".join(parts) if any(" or " in part for part in parts) else listed(parts)


def transactions_words(
    step: Step, *, several: bool, channels: Container[str | None] = CHANNELS
) -> tuple[str, list[list[Condition]]]:
    """Such as "P2P credits from new counterparties", and the conditions that this leaves untold."""
    kind, party, rest = "", "", []
    for group in alternatives(step.where):
        alone = (group[0].field, group[0].comparison) if len(group) == 1 else None
        if alone == ("transaction.channel", Comparison.ONE_OF) and not kind:
            kind = either([choice_words(value) for value in group[0].values if value in channels]) + " "
        elif alone == ("counterparty.new", Comparison.YES):
            party = f" {TOWARDS[step.direction]} {'new counterparties' if several else 'a new counterparty'}"
        else:
            rest.append(group)
    return f"{kind}{NOUNS[step.direction]}{'s' if several else ''}{party}", rest


def window_words(step: Step) -> str:
    return plural(step.within, step.unit.removesuffix("s"))


def counted_words(threshold: Threshold) -> str:
    return COUNTABLE[threshold.field] + (f" “{threshold.attribute}”" if threshold.attribute else "")


def threshold_words(threshold: Threshold, currency: str) -> str:
    least, past = figure(threshold.at_least), f"in the {PAST.days} days before"
    match threshold.measure:
        case Measure.COUNT:
            return f"at least {least} in number"
        case Measure.TOTAL:
            return f"coming to at least {money(threshold.at_least, currency)}"
        case Measure.DISTINCT:
            return f"with at least {least} different {counted_words(threshold)}"
        case Measure.TIMES_USUAL_TOTAL:
            return f"coming to at least {least} times the customer's usual for such a time {past}"
        case Measure.TIMES_USUAL_COUNT:
            return f"at least {least} times as many as the customer's usual for such a time {past}"
        case Measure.TIMES_AVERAGE:
            return f"the latest being at least {least} times the customer's average such transaction {past}"
        case Measure.PERCENT_OF_PREVIOUS:
            return f"coming to at least {least}% of the step before"


def step_words(step: Step, currency: str, window: str = "") -> str:
    least = next((one for one in step.thresholds if one.measure is Measure.COUNT), None)
    what, rest = transactions_words(step, several=not step.is_single)
    if step.is_single:
        what = f"{'an' if what[0] in 'Ao' else 'a'} {what}"
    elif least:
        what = f"{figure(least.at_least)} or more {what}"
    where = f" where {conditions_words(rest, currency)}" if rest else ""
    others = listed([threshold_words(one, currency) for one in step.thresholds if one is not least])
    return f"{what}{window}{where}{', ' if others else ''}{others.replace(' and coming to ', ' and to ')}"


def _sequence(rule: Rule) -> Iterator[str]:
    for first in rule.steps[:1]:
        yield step_words(first, rule.currency, "" if first.is_single else f" within {window_words(first)}")
    for step in rule.steps[1:]:
        yield f"then, within {window_words(step)}, {step_words(step, rule.currency)}"
    for step in rule.unless:
        yield f"unless the {window_words(step)} before it began held {step_words(step, rule.currency)}"


def rule_words(rule: Rule) -> str:
    steps = "; ".join(_sequence(rule))
    where = conditions_words(alternatives(rule.where), rule.currency)
    only = f"; but only if {where}" if where else ""
    when = f"on {steps}{only}" if steps else f"if {where}"
    return f"{EFFECTS[rule.effect]} {when}. Alone, it makes a risk of {rule.weight}."
