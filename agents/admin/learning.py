from typing import Any

from django.contrib import admin
from django.db.models import Case, Exists, OuterRef, QuerySet, Subquery, Value, When
from django.http import HttpRequest
from django.utils import timezone

from agents.learning.bounds import trials_needed
from agents.learning.examples import TooFewOutcomesError, training_cases
from agents.learning.inputs import inputs_of
from agents.learning.jobs import TRAIN, TRAIN_MONITORING
from agents.learning.model import Purpose
from agents.learning.preview import what_it_would_raise, what_would_change
from agents.learning.promotion import (
    OUTDATED,
    PromotionError,
    confirm_promotion,
    propose_promotion,
    stop_using,
    stream_of,
    why_not_confirm,
    withdraw_promotion,
)
from agents.learning.signal_words import name_of
from agents.learning.traffic.examples import reported_frauds
from agents.learning.traffic.words import WORDS as TRAFFIC_WORDS
from agents.learning.versions import scoring_of, training_of
from agents.models import ModelVersion, Scoring
from agents.policy.versions import active_policy
from cases import jobs
from cases.admin.history import history_of
from cases.ledger.loading import current_position
from sentry_site.accounts.access import UserRequest
from sentry_site.admin_site.base import Done, ReadOnlyAdmin, ReasonForm, Section, operation
from sentry_site.admin_site.columns import badge, moment_column

Data = dict[str, Any]


def is_current(row: Any) -> bool:
    return bool(row.inputs == row.current_inputs)


def is_proposed(row: Any) -> bool:
    return row.proposed_by is not None


def preview(row: ModelVersion) -> Data:
    return {"changes": what_would_change(row), "scoring": scoring_of(stream_of(row))}


@admin.register(ModelVersion)
class ModelAdmin(ReadOnlyAdmin[ModelVersion]):
    section = Section.POLICY
    about = "Models fitted on outcomes. A challenger is trained daily, and does nothing until two admins promote it."
    refusals = (TooFewOutcomesError, PromotionError)
    change_form_template = "admin/agents/model.html"
    list_display = ["__str__", "job", "state", "trained", "trained_by"]
    fields = ["job", "state", "trained", "trained_by"]
    ordering = ["-version"]

    trained = moment_column("trained_at", "Trained")

    def get_queryset(self, request: HttpRequest) -> QuerySet[ModelVersion]:
        proposals = Scoring.objects.filter(proposed=OuterRef("id"))
        models, policy = super().get_queryset(request), active_policy().policy
        return models.annotate(
            promoted=Exists(Scoring.objects.filter(model=OuterRef("id"))),
            proposed_by=Subquery(proposals.values("proposed_by")),
            current_inputs=Case(*(When(purpose=one, then=Value(inputs_of(policy, one))) for one in Purpose)),
        )

    def job(self, row: ModelVersion) -> str:
        return "Scores cases" if row.purpose == Purpose.VERDICTS else "Monitors transactions"

    def state(self, row: Any) -> str:
        if not is_current(row):
            return badge("Retired")
        if row.promoted:
            return badge("In use", "good")
        return badge("Awaits a second admin", "warn") if is_proposed(row) else badge("Not in use")

    def row_context(self, request: HttpRequest, row: Any) -> Data:
        training, policy = training_of(row.id), active_policy().policy
        model, scoring, budgets = training.model, scoring_of(stream_of(row)), policy.budgets
        monitors = model.purpose is Purpose.MONITORING
        words = TRAFFIC_WORDS.__getitem__ if monitors else name_of
        return {
            "training": training,
            "outdated": None if is_current(row) else f"{row} {OUTDATED}. It is never given a case.",
            "limits": [limit["why"] for limit in scoring.limits.values()] if row.promoted else [],
            "monitors": what_it_would_raise(model.alerting, policy) if monitors else None,
            "budgets": budgets,
            "thresholds": model.thresholds(budgets),
            "frauds_needed": trials_needed(budgets.missed_fraud, budgets.confidence),
            "legitimate_needed": trials_needed(budgets.wrongly_declined, budgets.confidence),
            "signals": [(one.feature.specialist, words(one.feature.signal), one.importance) for one in model.watched],
            **history_of(scoring.id),
        }

    @operation("Train a challenger now", "It is fitted on the outcomes of periods that have matured.", on_list=True)
    def train(self, request: UserRequest, row: None, data: Data) -> Done:
        training_cases(timezone.now(), active_policy().policy)
        jobs.enqueue(TRAIN, [request.user.actor])
        return Done("Training has begun. Reload this page in a minute to see the challenger.")

    @operation(
        "Train a monitoring model",
        "It learns the last year's reported frauds against ordinary traffic, to raise alerts of its own.",
        on_list=True,
    )
    def train_monitoring(self, request: UserRequest, row: None, data: Data) -> Done:
        reported_frauds(timezone.now(), current_position())
        jobs.enqueue(TRAIN_MONITORING, [request.user.actor])
        return Done("Training has begun. Reload this page in a few minutes to see the model.")

    @operation(
        "Propose promotion",
        "Nothing changes until another admin confirms. Mandatory reviews stay mandatory under any model.",
        form=ReasonForm,
        when=lambda row: is_current(row) and not row.promoted and not is_proposed(row),
        initial=preview,
        overwrites=False,
        template="admin/agents/promote.html",
    )
    def promote(self, request: UserRequest, row: ModelVersion, data: Data) -> Done:
        propose_promotion(model=row, reason=data["reason"], admin=request.user)
        return Done(f"{row} awaits a second admin.")

    @operation(
        "Confirm promotion",
        "The model is in use from now on. Mandatory reviews stay mandatory.",
        when=lambda row: is_current(row) and is_proposed(row),
        barred=lambda user, row: why_not_confirm(user, row.proposed_by),
        initial=preview,
        overwrites=False,
        template="admin/agents/promote.html",
    )
    def confirm(self, request: UserRequest, row: ModelVersion, data: Data) -> Done:
        confirm_promotion(model=row, admin=request.user)
        return Done(f"{row} is now in use.")

    @operation("Withdraw the proposal", "It stays on record.", form=ReasonForm, when=is_proposed)
    def withdraw(self, request: UserRequest, row: ModelVersion, data: Data) -> Done:
        withdraw_promotion(model=row, reason=data["reason"], admin=request.user)
        return Done(f"The proposal of {row} was withdrawn.")

    @operation(
        "Go back to the rules",
        "This model will no longer be used.",
        form=ReasonForm,
        when=lambda row: is_current(row) and row.promoted,
    )
    def retire(self, request: UserRequest, row: ModelVersion, data: Data) -> Done:
        stop_using(model=row, reason=data["reason"], admin=request.user)
        return Done(f"{row} is no longer in use.")
