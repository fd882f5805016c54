from typing import Any

from django.contrib import admin
from django.db.models import QuerySet, Subquery
from django.http import HttpRequest
from django.utils import timezone

from agents.learning.bounds import trials_needed
from agents.learning.examples import TooFewOutcomesError, training_cases
from agents.learning.jobs import TRAIN
from agents.learning.signal_words import name_of
from agents.learning.versions import SCORING_STREAM, promote_model, training_of
from agents.models import ModelVersion, Scoring
from agents.policy.versions import active_policy
from cases import jobs
from cases.admin.history import history_of
from sentry_site.accounts.access import UserRequest
from sentry_site.admin_site.base import Done, ReadOnlyAdmin, ReasonForm, Section, operation
from sentry_site.admin_site.columns import badge, moment_column

Data = dict[str, Any]


def is_promoted(row: Any) -> bool:
    return row.id == row.promoted


@admin.register(ModelVersion)
class ModelAdmin(ReadOnlyAdmin[ModelVersion]):
    section = Section.POLICY
    about = "Models fitted on outcomes. A challenger is trained daily, and scores nothing until you promote it."
    refusals = (TooFewOutcomesError,)
    change_form_template = "admin/agents/model.html"
    list_display = ["__str__", "state", "trained", "trained_by"]
    fields = ["state", "trained", "trained_by"]
    ordering = ["-version"]

    trained = moment_column("trained_at", "Trained")

    def get_queryset(self, request: HttpRequest) -> QuerySet[ModelVersion]:
        return super().get_queryset(request).annotate(promoted=Subquery(Scoring.objects.values("model")[:1]))

    def state(self, row: ModelVersion) -> str:
        return badge("Scores cases", "good") if is_promoted(row) else badge("Not in use")

    def row_context(self, request: HttpRequest, row: ModelVersion) -> Data:
        training, budgets = training_of(row.id), active_policy().policy.budgets
        return {
            "training": training,
            "budgets": budgets,
            "thresholds": training.model.thresholds(budgets),
            "frauds_needed": trials_needed(budgets.missed_fraud, budgets.confidence),
            "legitimate_needed": trials_needed(budgets.wrongly_declined, budgets.confidence),
            "signals": [
                (one.feature.specialist, name_of(one.feature.signal), one.importance) for one in training.model.watched
            ],
            **history_of(SCORING_STREAM),
        }

    @operation("Train a challenger now", "It is fitted on the outcomes of periods that have matured.", on_list=True)
    def train(self, request: UserRequest, row: None, data: Data) -> Done:
        training_cases(timezone.now())
        jobs.enqueue(TRAIN, [request.user.actor])
        return Done("Training has begun. Reload this page in a minute to see the challenger.")

    @operation(
        "Promote",
        (
            "This model will score every case from now on, inside the policy's "
            "budgets. Hard stops and failures still escalate."
        ),
        form=ReasonForm,
        when=lambda row: not is_promoted(row),
    )
    def promote(self, request: UserRequest, row: ModelVersion, data: Data) -> Done:
        promote_model(model=row, reason=data["reason"], admin=request.user)
        return Done(f"{row} now scores cases.")

    @operation("Go back to the starting rules", "No model will score cases.", form=ReasonForm, when=is_promoted)
    def retire(self, request: UserRequest, row: ModelVersion, data: Data) -> Done:
        promote_model(model=None, reason=data["reason"], admin=request.user)
        return Done("The starting rules now score cases.")
