"""The jobs of rules: a test on history, and the shadow."""

import logging

import msgspec
from django.db import OperationalError, transaction
from psycopg.errors import QueryCanceled

from agents.models import RuleDraft, RuleHit, RuleTest
from agents.policy.versions import active_policy
from agents.rules.definition import Rule
from agents.rules.history import MOST_SECONDS_A_QUERY, RefusedError, Trial
from agents.rules.shadow import SHADOW, Followed, record_hits
from cases import jobs
from cases.evidence.query import plan_for_lookups
from cases.jobs import progress
from cases.ledger.loading import current_position

logger = logging.getLogger(__name__)

TEST = "rules.test"


class SupersededError(Exception):
    """The test was stopped, or another has taken its place."""


@transaction.atomic
def start_test(draft: RuleDraft, rule: Rule, days: int) -> None:
    """It takes the place of the draft's last test, unless the very same one is still running."""
    RuleDraft.objects.select_for_update().get(id=draft.id)
    if last := RuleTest.objects.filter(draft=draft).first():
        if last.is_running and (msgspec.convert(last.rule, Rule).logic, last.days) == (rule.logic, days):
            return
        stop_test(draft)
    test = RuleTest.objects.create(draft=draft, rule=msgspec.to_builtins(rule), days=days)
    jobs.enqueue(TEST, [test.id])


@transaction.atomic
def stop_test(draft: RuleDraft) -> None:
    """The lock keeps a test that is just finishing from adding samples meanwhile."""
    if test := RuleTest.objects.select_for_update().filter(draft=draft).first():
        test.delete()


def _give_up_on_test(claimed: list[jobs.Claimed]) -> None:
    RuleTest.objects.filter(id=claimed[0].argument).update(refusal="The test failed. The server's log says why.")


@jobs.handles(TEST, give_up=_give_up_on_test, atomic=False, attempts=2, at_once=1)
def _test(claimed: list[jobs.Claimed]) -> None:
    this = RuleTest.objects.filter(id=claimed[0].argument, result__isnull=True)

    def report(step: str, done: int, total: int) -> None:
        if not this.exists():
            raise SupersededError
        progress.report(claimed[0].argument, step, done, total)

    if (test := this.select_related("draft").first()) is None:
        return
    try:
        result, samples = Trial(test, active_policy(), report).run()
    except SupersededError:
        return
    except RefusedError as error:
        this.update(refusal=str(error))
        return
    except OperationalError as error:
        if not isinstance(error.__cause__, QueryCanceled):
            raise
        this.update(refusal=f"One query ran for over {MOST_SECONDS_A_QUERY} seconds. Narrow the rule or its windows.")
        return
    with transaction.atomic():
        if this.update(result=msgspec.to_builtins(result)):
            RuleHit.objects.bulk_create(samples)


def _give_up_on_shadow(claimed: list[jobs.Claimed]) -> None:
    logger.error("The rules in shadow failed repeatedly, and have missed some activity")


@jobs.handles(SHADOW, batch=20, give_up=_give_up_on_shadow)
def _shadow(claimed: list[jobs.Claimed]) -> None:
    plan_for_lookups()
    followed = msgspec.convert([job.argument for job in claimed], list[Followed])
    record_hits(followed, active_policy().policy, current_position())
