"""When learning happens. Beat only asks whether anything is due, so a restart never skips or repeats a run."""

import logging
from contextlib import suppress
from datetime import timedelta

from django.core.cache import cache
from django.utils import timezone

from agents.learning.examples import TooFewOutcomesError
from agents.learning.inputs import inputs_of
from agents.learning.panels import refresh_drift
from agents.learning.promotion import retire_outdated
from agents.learning.training import audit_model, audit_rules, train_challenger
from agents.learning.versions import ACTOR
from agents.models import ModelVersion, Precedent
from agents.policy.versions import active_policy
from agents.precedents.jobs import REMEASURE, queue_remeasuring
from cases import jobs
from cases.ledger.labels import STUDY
from cases.models import Job, Load

logger = logging.getLogger(__name__)

TRAIN, AUDIT = "train", "audit_rules"
STUDY_BACKLOG = 50
TRAINING_INTERVAL = timedelta(days=1)
AUDIT_INTERVAL = timedelta(minutes=10)


def schedule_learning() -> None:
    retire_outdated()
    # An import of history is studied first, so that no model is fitted on its first part alone.
    if not Precedent.objects.exists() or Job.objects.filter(kind=STUDY)[STUDY_BACKLOG:].exists():
        return
    if cache.add("learning:audited", True, AUDIT_INTERVAL.total_seconds()):
        jobs.enqueue(AUDIT, [None])
        if not (Job.objects.filter(kind=REMEASURE).exists() or queue_remeasuring()) and _challenger_is_due():
            jobs.enqueue(TRAIN, [ACTOR])


def _challenger_is_due() -> bool:
    last = ModelVersion.objects.order_by("version").last()
    if last is None or last.inputs != inputs_of(active_policy().policy):
        return True
    outcomes_since = Load.objects.filter(source="precedents", loaded_at__gt=last.trained_at)
    return timezone.now() - last.trained_at >= TRAINING_INTERVAL and outcomes_since.exists()


def give_up(claimed: list[jobs.Claimed]) -> None:
    logger.error("Learning job %s failed repeatedly", claimed[0].id)


@jobs.handles(TRAIN, atomic=False, attempts=2, give_up=give_up)
def train(claimed: list[jobs.Claimed]) -> None:
    with suppress(TooFewOutcomesError):
        train_challenger(actor=claimed[0].argument)


@jobs.handles(AUDIT, atomic=False, attempts=2, give_up=give_up)
def audit(claimed: list[jobs.Claimed]) -> None:
    audit_rules()
    audit_model()
    refresh_drift()
