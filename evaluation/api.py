"""The case bank and evaluation reports over HTTP."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, inline_serializer
from msgspec.structs import asdict
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from cases.api.access import KeyView
from cases.api.paging import Pages
from cases.api.serializers import EventSerializer
from cases.api.views import ERRORS
from cases.models import Decision, Scope
from evaluation.backtesting import runs
from evaluation.backtesting.truth import Label
from evaluation.models import BankCase, Run, RunCase


class BankCaseSerializer(serializers.ModelSerializer[BankCase]):
    synthetic = serializers.BooleanField(default=True)
    case = serializers.UUIDField(source="case.id", allow_null=True, help_text="Null until the alert is submitted")
    decision = serializers.ChoiceField(Decision.choices, source="case.decision", allow_null=True)

    class Meta:
        model = BankCase
        fields = ["alert", "synthetic", "label", "scenario", "difficulty", "case", "decision", "submission"]


class RunCaseSerializer(serializers.ModelSerializer[RunCase]):
    class Meta:
        model = RunCase
        exclude = ["id", "trace"]


class ReplayedEventSerializer(EventSerializer):
    """A replayed event never entered a log, so it has no time or actor."""

    at = actor = None  # type: ignore[assignment]


class RunCaseDetailSerializer(serializers.ModelSerializer[RunCase]):
    trace = ReplayedEventSerializer(source="events", many=True)

    class Meta:
        model = RunCase
        exclude = ["id"]


class RunChoiceSerializer(serializers.Serializer[Any]):
    run = serializers.IntegerField(required=False, min_value=1, max_value=2**62, help_text="By default, the latest")


class RunCaseFilterSerializer(RunChoiceSerializer):
    label = serializers.ChoiceField([label.value for label in Label], required=False)  # type: ignore[assignment]
    decision = serializers.ChoiceField(Decision.choices, required=False)
    category = serializers.CharField(required=False)
    difficulty = serializers.CharField(required=False)
    rule = serializers.CharField(required=False)
    wrong = serializers.BooleanField(required=False, help_text="Only missed fraud and wrong declines")


class RunCasePages(Pages):
    ordering = ("alert",)


def _run_and_filters(request: Request, serializer: type[RunChoiceSerializer]) -> tuple[Run, dict[str, Any]]:
    query = serializer(data=request.query_params)
    query.is_valid(raise_exception=True)
    filters = dict(query.validated_data)
    if "run" in filters:
        return get_object_or_404(Run, pk=filters.pop("run")), filters
    if run := Run.objects.order_by("id").last():
        return run, filters
    raise NotFound("No evaluation has been run yet. Run the evaluate command.")


class CaseBank(KeyView):
    scopes = {"GET": Scope.READ}

    @extend_schema(
        operation_id="list_case_bank",
        responses={200: inline_serializer("CaseBank", {"results": BankCaseSerializer(many=True)}), **ERRORS},
    )
    def get(self, request: Request) -> Response:
        """The synthetic alerts that `up --demo` loaded, with their answers. Empty without the demo."""
        cases = BankCase.objects.select_related("case").order_by("alert")
        return Response({"results": BankCaseSerializer(cases, many=True).data})


class EvaluationReport(KeyView):
    scopes = {"GET": Scope.READ}

    @extend_schema(
        operation_id="get_evaluation_report",
        parameters=[RunChoiceSerializer],
        responses={200: {"type": "object"}, **ERRORS},
    )
    def get(self, request: Request) -> Response:
        """An evaluation's figures, as the evaluate command writes them, with its `run` number and `made_at`."""
        run, _ = _run_and_filters(request, RunChoiceSerializer)
        return Response({"run": run.pk, "made_at": run.made_at} | asdict(run.report))


class EvaluationCases(KeyView):
    scopes = {"GET": Scope.READ}
    pagination_class = RunCasePages

    @extend_schema(
        operation_id="list_evaluation_cases",
        parameters=[RunCaseFilterSerializer],
        responses={200: RunCaseSerializer(many=True), **ERRORS},
    )
    def get(self, request: Request) -> Response:
        """How each alert of an evaluation was decided, beside its answer."""
        run, filters = _run_and_filters(request, RunCaseFilterSerializer)
        pages = RunCasePages()
        cases = pages.paginate_queryset(runs.cases_of(run, **filters), request)
        return pages.get_paginated_response(RunCaseSerializer(cases, many=True).data)


class EvaluationCase(KeyView):
    scopes = {"GET": Scope.READ}

    @extend_schema(
        operation_id="get_evaluation_case",
        parameters=[RunChoiceSerializer],
        responses={200: RunCaseDetailSerializer, **ERRORS},
    )
    def get(self, request: Request, alert: str) -> Response:
        """One alert's result in an evaluation, with its whole trace."""
        run, _ = _run_and_filters(request, RunChoiceSerializer)
        return Response(RunCaseDetailSerializer(get_object_or_404(run.cases, alert=alert)).data)
