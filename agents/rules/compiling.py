"""From a rule to its evidence query: the customer's transactions that meet the conditions of any step.

The SQL is put together from `fields` alone. Whatever an admin typed is a bound parameter.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any, NamedTuple

from agents.evidence.activity import OWN, Payment, payments
from agents.rules.definition import Comparison, Condition, Direction, Measure, Rule, Step, alternatives
from agents.rules.fields import FIELDS, NEW_PARTY_DAYS, OPERATORS, Kind, Takes
from cases.evidence.query import PARAMETER, Query

NAME = "bank_rule"
MOVING = "('completed', 'pending')"
SUBJECT_TYPES = {
    "accounts": "text[]",
    "account": "text",
    "customer": "text",
    "alert": "jsonb",
    "scale": "jsonb",
    "time_zone": "text",
    "most": "int",
    **dict.fromkeys(("since", "as_of", "known_by", "known_since"), "timestamptz"),
}

CUSTOMER = """
        WITH customer AS MATERIALIZED (
            SELECT known.* FROM customers_at(:position) latest
            JOIN cases_customer known ON known.id = latest.id AND known.version <= latest.version
            WHERE latest.id = :customer AND (known.known_at > :known_by) IS NOT TRUE
            ORDER BY known.version DESC LIMIT 1
        )"""
LAST_DEALING = f""",
                max(occurred_at) FILTER (WHERE status IN {MOVING}) OVER (
                    PARTITION BY party ORDER BY occurred_at, id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
                ) AS last_dealing"""
TRANSACTIONS = f"""{{customer}}
        SELECT t.*, met.steps,
            {{dated}} AS applies,
            ARRAY[{{counted}}]::text[] AS counted,
            (SELECT min(occurred_at) FROM transactions_at(:position)
             WHERE reverses = t.id AND amount >= t.amount AND t.status IN {MOVING}
               AND status IN {MOVING} AND occurred_at <= :as_of) AS reversed_at
        FROM (
            -- The customer's transactions with others. `worth` is the amount in the rule's currency.
            SELECT *, amount * (:scale ->> currency)::numeric AS worth{{last_dealing}}
            FROM transactions_at(:position),
                LATERAL (SELECT from_account = ANY (:accounts) IS TRUE AS is_out) way,
                LATERAL (SELECT CASE WHEN is_out THEN from_account ELSE to_account END AS own_account,
                    CASE WHEN is_out THEN to_account ELSE from_account END AS far_account) sides,
                LATERAL (SELECT coalesce(far_account,
                    CASE WHEN channel = 'cash' THEN NULL WHEN is_out THEN to_name ELSE from_name END) AS party) far
            WHERE {OWN} AND far_account = ANY (:accounts) IS NOT TRUE
              AND occurred_at BETWEEN {{earliest}} AND :as_of
        ) t,
        LATERAL (SELECT array_remove(ARRAY[{{steps}}
        ], NULL) AS steps OFFSET 0) met
        WHERE t.occurred_at >= :since AND cardinality(met.steps) > 0{{timeless}}
        ORDER BY t.occurred_at DESC, t.id DESC LIMIT :most"""
ACCOUNT = """{customer}
        SELECT t.own_account AS id FROM (SELECT :account AS own_account, :as_of AS occurred_at) t
        WHERE {conditions}"""
AND = "\n                AND "


class RuleRow(Payment, gc=False, eq=False):
    worth: Decimal | None = None  # None in a currency of unknown scale
    steps: list[int] = []  # those whose conditions it meets, from 1, with the exceptions numbered after the steps
    applies: bool = True  # whether the conditions that change with time, such as age, hold at its time
    counted: list[str | None] = []  # its value for each threshold that counts different values, in order
    reversed_at: datetime | None = None


class Account(NamedTuple):
    id: str


@dataclass(frozen=True)
class Compiled:
    query: Query[Any]
    values: Mapping[str, Any]  # the rule's own parameters. The rest are the subject's.


def compile_rule(rule: Rule, lists: Mapping[str, Sequence[str]]) -> Compiled:
    writer = _Writer(lists)
    text = writer.transactions(rule) if rule.steps else writer.account(rule)
    used = {match[1] for match in PARAMETER.finditer(text)}
    types = {name: kind for name, kind in SUBJECT_TYPES.items() if name in used} | writer.types
    if rule.steps:
        query: Query[Any] = Query(NAME, "The transactions that meet a step of the bank's rule", text, types, RuleRow)
    else:
        query = Query(NAME, "The account, if it meets the conditions of the bank's rule", text, types, Account)
    return Compiled(query, writer.values)


class _Writer:
    def __init__(self, lists: Mapping[str, Sequence[str]]) -> None:
        self.lists = lists
        self.types: dict[str, str] = {}
        self.values: dict[str, Any] = {}

    def account(self, rule: Rule) -> str:
        conditions = AND.join(map(self._any_of, alternatives(rule.where)))
        return ACCOUNT.format(customer=_customer_for(conditions), conditions=conditions)

    def transactions(self, rule: Rule) -> str:
        steps = ",".join(self._step(number, step) for number, step in enumerate((*rule.steps, *rule.unless), 1))
        groups = [(any(FIELDS[one.field].dated for one in group), group) for group in alternatives(rule.where)]
        dated = [self._any_of(group) for is_dated, group in groups if is_dated]
        timeless = [self._any_of(group) for is_dated, group in groups if not is_dated]
        counted = [
            f"lower({self._field(one.field, one.attribute)})"
            for step in (*rule.steps, *rule.unless)
            for one in step.thresholds
            if one.measure is Measure.DISTINCT
        ]
        asks_who_is_new = "t.last_dealing" in steps
        rows = TRANSACTIONS.format(
            customer=_customer_for(*dated, *timeless),
            dated=f"({AND.join(dated)}) IS TRUE" if dated else "true",
            counted=", ".join(counted),
            last_dealing=LAST_DEALING if asks_who_is_new else "",
            earliest=f":since - interval '{NEW_PARTY_DAYS} days'" if asks_who_is_new else ":since",
            steps=steps,
            timeless="".join(AND + one for one in timeless),
        )
        return payments(rows, more=", t.worth, t.steps, t.applies, t.counted, t.reversed_at")

    def _step(self, number: int, step: Step) -> str:
        asked = {one.field for one in step.where}
        parts = {Direction.IN: ["NOT t.is_out"], Direction.OUT: ["t.is_out"], Direction.EITHER: []}[step.direction]
        if "transaction.status" not in asked:
            parts.append(f"t.status IN {MOVING}")
        if "transaction.reversal" not in asked:
            parts.append("t.reverses IS NULL")
        parts += map(self._any_of, alternatives(step.where))
        return f"\n            CASE WHEN {AND.join(parts)}\n            THEN {number} END"

    def _any_of(self, group: Sequence[Condition]) -> str:
        either = " OR ".join(map(self._condition, group))
        return f"({either})" if len(group) > 1 else either

    def _condition(self, condition: Condition) -> str:
        field, operator = FIELDS[condition.field], OPERATORS[condition.comparison]
        value, given = self._field(condition.field, condition.attribute), ""
        if operator.takes is Takes.NUMBER:
            given = self._bind(field.name, "numeric", Decimal(condition.values[0]))
        elif operator.takes is not Takes.NOTHING:
            values = self.lists[condition.values[0]] if operator.takes is Takes.LIST else condition.values
            given = self._bind(field.name, "text[]", list(values))
        if field.kind is Kind.ATTRIBUTE and operator.takes is Takes.NUMBER:
            value = f"substring({value} FROM '^-?[0-9]+(?:[.][0-9]+)?$')::numeric"
        elif field.kind is Kind.ATTRIBUTE and condition.comparison in (Comparison.YES, Comparison.NO):
            value = f"lower({value}) IN ('true', 'yes', 'y', '1')"
        text = operator.sql.format(field=value, given=given)
        # A sum in a currency of unknown scale is never dismissed as small.
        is_lower_bound = field.kind is Kind.MONEY and condition.comparison in (Comparison.AT_LEAST, Comparison.OVER)
        return f"({text}) IS NOT FALSE" if is_lower_bound else text

    def _field(self, key: str, attribute: str) -> str:
        field = FIELDS[key]
        if field.kind is Kind.ATTRIBUTE:
            return field.sql.format(attribute=self._bind("attribute_name", "text", attribute))
        return field.sql

    def _bind(self, stem: str, kind: str, value: Any) -> str:
        name = f"{stem}_{len(self.types) + 1}"
        self.types[name], self.values[name] = kind, value
        return f":{name}"


def _customer_for(*conditions: str) -> str:
    return CUSTOMER if any("FROM customer)" in one for one in conditions) else ""
