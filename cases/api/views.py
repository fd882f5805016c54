from typing import Any, ClassVar
from uuid import UUID

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_view, inline_serializer
from rest_framework import serializers
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response

from cases.accounts.api_keys import allows
from cases.api import group_commit, schemas
from cases.api.access import KeyView, key_of
from cases.api.errors import ConflictingError, ErrorSerializer, InvalidError, error_body
from cases.api.limits import MAX_ALERTS_IN_A_BATCH
from cases.api.paging import Pages
from cases.api.serializers import (
    AcceptedSerializer,
    AddedSerializer,
    CaseDetailSerializer,
    CaseFilterSerializer,
    CaseSerializer,
    EventSerializer,
    StatsSerializer,
    WaitSerializer,
    case_detail,
)
from cases.api.submissions import read_list, read_rows, read_submission
from cases.api.waiting import PendingResponse
from cases.ledger.arrivals import unmonitored
from cases.ledger.import_lock import beside_imports
from cases.ledger.loading import ConflictError, loading
from cases.ledger.tables import ACCOUNTS, CUSTOMERS, LINKS, OUTCOMES, RELATIONS, TRANSACTIONS, Table
from cases.lifecycle import intake
from cases.lifecycle.tallies import case_counts
from cases.log.reading import read
from cases.models import Case, Scope, Status

ERRORS = {"4XX": ErrorSerializer}


def takes(schema: schemas.Schema) -> dict[str, schemas.Schema]:
    return {"application/json": schema}


def conflict(refused: intake.Refused) -> ConflictingError:
    return ConflictingError({refused.field: refused.problem})


def milliseconds_to_wait(request: Request) -> int:
    if "wait" not in request.query_params:
        return 0
    given = WaitSerializer(data=request.query_params)
    given.is_valid(raise_exception=True)
    if given.validated_data["wait"] and not allows(key_of(request), Scope.READ):
        raise PermissionDenied("Waiting for the verdict needs a key with the read scope too. Nothing was stored.")
    return given.validated_data["wait"]


class Cases(KeyView):
    scopes = {"GET": Scope.READ, "POST": Scope.SUBMIT}
    pagination_class = Pages

    @extend_schema(
        operation_id="list_cases",
        parameters=[CaseFilterSerializer],
        responses={200: CaseSerializer(many=True), **ERRORS},
    )
    def get(self, request: Request) -> Response:
        """Cases, the newest first."""
        filters = CaseFilterSerializer(data=request.query_params)
        filters.is_valid(raise_exception=True)
        pages = Pages()
        cases = pages.paginate_queryset(Case.objects.filter(**filters.validated_data), request)
        return pages.get_paginated_response(CaseSerializer(cases, many=True).data)

    @extend_schema(
        operation_id="submit_alert",
        parameters=[WaitSerializer],
        request=takes(schemas.SUBMISSION),
        responses={200: CaseDetailSerializer, 202: AcceptedSerializer, **ERRORS},
    )
    @beside_imports
    def post(self, request: Request) -> Response:
        """Submits one alert. It is safe to repeat. Reusing an id for different content is answered with 409.

        With `wait`, the answer is 200 and the case if its verdict is reached in that time.
        """
        wait, submission = milliseconds_to_wait(request), read_submission(request.data)
        result = group_commit.submit(submission, actor=key_of(request).actor, waited_for=wait > 0)
        if isinstance(result, intake.Refused):
            raise conflict(result)
        if not wait:
            return Response(result, status=202)
        if result.status == Status.PENDING:
            return PendingResponse(result, wait)
        return Response(case_detail(Case.objects.get(id=result.id)))


class Batch(KeyView):
    scopes = {"POST": Scope.SUBMIT}

    @extend_schema(
        operation_id="submit_alerts",
        request=takes(schemas.BATCH),
        responses={
            202: inline_serializer("BatchResults", {"results": serializers.ListField(child=serializers.DictField())}),
            **ERRORS,
        },
    )
    @beside_imports
    def post(self, request: Request) -> Response:
        """Submits up to 1,000 alerts. Each gets a result, in order: `{"id", "status"}` or `{"error"}`."""
        results: dict[int, object] = {}
        submissions: dict[int, intake.Submission] = {}
        for index, body in enumerate(read_list(request.data, "alerts", MAX_ALERTS_IN_A_BATCH)):
            try:
                submissions[index] = read_submission(body)
            except InvalidError as error:
                results[index] = error_body(error)
        answers = intake.submit(list(submissions.values()), actor=key_of(request).actor)
        for index, answer in zip(submissions, answers, strict=True):
            results[index] = error_body(conflict(answer)) if isinstance(answer, intake.Refused) else answer
        return Response({"results": [results[index] for index in sorted(results)]}, status=202)


class CaseDetail(KeyView):
    scopes = {"GET": Scope.READ}

    @extend_schema(operation_id="get_case", responses={200: CaseDetailSerializer, **ERRORS})
    def get(self, request: Request, case_id: UUID) -> Response:
        """One case. `decision` is the panel's, and review does not change it; `status` is where the case stands."""
        return Response(case_detail(get_object_or_404(Case, id=case_id)))


class Trace(KeyView):
    scopes = {"GET": Scope.READ}

    @extend_schema(operation_id="get_trace", responses={200: EventSerializer(many=True), **ERRORS})
    def get(self, request: Request, case_id: UUID) -> Response:
        """The case's events in order."""
        return Response(EventSerializer(read(get_object_or_404(Case, id=case_id).id), many=True).data)


class Stats(KeyView):
    scopes = {"GET": Scope.READ}

    @extend_schema(operation_id="get_stats", responses={200: StatsSerializer, **ERRORS})
    def get(self, request: Request) -> Response:
        """Counts of cases, and of the transactions that monitoring has yet to look at."""
        return Response(case_counts() | {"unmonitored": unmonitored()})


class Rows(KeyView):
    scopes = {"POST": Scope.SUBMIT}
    table: ClassVar[Table[Any]]

    @beside_imports
    def post(self, request: Request) -> Response:
        """Adds a list of rows, all or none. A row that is already there is counted as repeated."""
        rows = read_rows(self.table, request.data)
        try:
            with loading(source="API", actor=key_of(request).actor) as load:
                added = load.add(self.table, rows)
        except ConflictError as error:
            raise ConflictingError({self.table.name: error.problem}) from error
        revised = {"revised": added.revised} if added.revised else {}
        return Response({"new": added.new, "repeated": added.repeated, **revised}, status=202)


def rows_view(table: Table[Any]) -> Any:
    view: Any = type(table.name.title(), (Rows,), {"table": table})
    describe = extend_schema(
        operation_id=f"add_{table.name}",
        request=takes(schemas.rows_schema(table)),
        responses={202: AddedSerializer, **ERRORS},
    )
    return extend_schema_view(post=describe)(view).as_view()


transactions = rows_view(TRANSACTIONS)
outcomes = rows_view(OUTCOMES)
customers = rows_view(CUSTOMERS)
accounts = rows_view(ACCOUNTS)
links = rows_view(LINKS)
relations = rows_view(RELATIONS)
