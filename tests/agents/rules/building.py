"""Short ways to write a rule, and the ledger of the young mule."""

from decimal import Decimal

from msgspec.structs import replace

from agents.models import PolicyVersion
from agents.policy.versions import PolicyActivated, active_policy, record_proposal
from agents.rules.definition import (
    Comparison,
    Condition,
    Direction,
    Joiner,
    Measure,
    Rule,
    State,
    Step,
    Threshold,
    Unit,
)
from agents.rules.starters import STARTERS
from cases import jobs
from cases.log.writing import record
from cases.models import Case
from tests.ledgers import ago, load, payment

MULE = replace(STARTERS["young-mule"], state=State.LIVE)


def where(field, comparison, *values, attribute="", joiner="and"):
    return Condition(
        field=field, comparison=Comparison(comparison), values=values, attribute=attribute, joiner=Joiner(joiner)
    )


def least(measure, value, field="", attribute=""):
    return Threshold(measure=Measure(measure), at_least=Decimal(value), field=field, attribute=attribute)


def step(direction, *parts, hours=24):
    conditions, thresholds = (tuple(one for one in parts if isinstance(one, kind)) for kind in (Condition, Threshold))
    return Step(direction=Direction(direction), where=conditions, thresholds=thresholds, within=hours, unit=Unit.HOURS)


def rule(*parts, **more):
    conditions, steps = (tuple(one for one in parts if isinstance(one, kind)) for kind in (Condition, Step))
    return Rule(**{"name": "Own rule", "state": State.LIVE, "where": conditions, "steps": steps} | more)


def enact(*rules, lists=()):
    policy = replace(active_policy().policy, rules=rules, lists=tuple(lists))
    row = record_proposal(policy=policy, note="For a test", actor="system:tests")
    record(PolicyVersion.objects.get(version=row.version).id, PolicyActivated(number=row.version), actor="system:tests")


def arrive(**tables):
    """Stores the rows as the API would, and returns the new cases that a rule raised."""
    known = list(Case.objects.values_list("id", flat=True))
    load(history=False, **tables)
    jobs.run_due_jobs()
    return list(Case.objects.exclude(id__in=known).filter(rule__contains="rule:").order_by("raised_at"))


def person(account, born_on="2005-03-01", **more):
    customer = {"id": f"c-{account}", "name": f"Holder of {account}", "kind": "person", "born_on": born_on} | more
    return {"customers": [customer], "accounts": [{"id": account, "customer": customer["id"]}]}


def mule_rows(account, credits=3, hours_to_cash=5, days_ago=5):
    rows = [payment(f"{account}-sender-{n}", account, 40, ago(days_ago, hours=n), "p2p") for n in range(credits)]
    return [*rows, payment(account, None, 100, ago(days_ago, hours=-hours_to_cash), "cash")]
