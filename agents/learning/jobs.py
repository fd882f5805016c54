"""When learning happens. Beat only asks whether anything is due, so a restart never skips or repeats a run."""

import logging
from contextlib import suppress
from datetime import timedelta

from django.core.cache import cache
from django.utils import timezone

from agents.learning.examples import TooFewOutcomesError
from agents.learning.model import Purpose
from agents.learning.panels import refresh_drift
from agents.learning.promotion import is_outdated, retire_outdated
from agents.learning.training import audit_model, audit_rules, train_challenger, train_monitoring_challenger
from agents.learning.versions import ACTOR
from agents.models import ModelVersion
from agents.policy.versions import active_policy
from agents.precedents.jobs import REMEASURE, queue_remeasuring
from cases import jobs
from cases.ledger.labels import STUDY
from cases.models import Job, Label, Load

logger = logging.getLogger(__name__)

TRAIN, TRAIN_MONITORING, AUDIT = "train", "train_monitoring", "audit_rules"
TRAINING = {Purpose.VERDICTS: TRAIN, Purpose.MONITORING: TRAIN_MONITORING}
STUDY_BACKLOG = 50
TRAINING_INTERVAL = timedelta(days=1)
AUDIT_INTERVAL = timedelta(minutes=10)


def schedule_learning() -> None:
    retire_outdated()
    # An import of history is studied first, so that no model is fitted on its first part alone.
    if not Label.objects.exists() or Job.objects.filter(kind=STUDY)[STUDY_BACKLOG:].exists():
        return
    if not cache.add("learning:audited", True, AUDIT_INTERVAL.total_seconds()):
        return
    jobs.enqueue(AUDIT, [None])
    remeasuring = Job.objects.filter(kind=REMEASURE).exists() or queue_remeasuring()
    for purpose, kind in TRAINING.items():
        if not (remeasuring or Job.objects.filter(kind=kind).exists()) and _challenger_is_due(purpose):
            jobs.enqueue(kind, [ACTOR])


def _challenger_is_due(purpose: Purpose) -> bool:
    last = ModelVersion.objects.filter(purpose=purpose).order_by("version").last()
    if last is None or is_outdated(last, active_policy().policy):
        return True
    if purpose is Purpose.VERDICTS:
        news = Load.objects.filter(source="precedents", loaded_at__gt=last.trained_at).exists()
    else:
        news = Label.objects.filter(fraud=True, load__loaded_at__gt=last.trained_at).exists()
    return timezone.now() - last.trained_at >= TRAINING_INTERVAL and news


def give_up(claimed: list[jobs.Claimed]) -> None:
    logger.error("Learning job %s failed repeatedly", claimed[0].id)


@jobs.handles(TRAIN, atomic=False, attempts=2, give_up=give_up)
def train(claimed: list[jobs.Claimed]) -> None:
    with suppress(TooFewOutcomesError):
        train_challenger(actor=claimed[0].argument)


@jobs.handles(TRAIN_MONITORING, atomic=False, attempts=2, give_up=give_up)
def train_monitoring(claimed: list[jobs.Claimed]) -> None:
    with suppress(TooFewOutcomesError):
        train_monitoring_challenger(actor=claimed[0].argument)


@jobs.handles(AUDIT, atomic=False, attempts=2, give_up=give_up)
def audit(claimed: list[jobs.Claimed]) -> None:
    audit_rules()
    audit_model()
    refresh_drift()
