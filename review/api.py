from typing import Any, cast
from uuid import UUID

from django.contrib.auth.models import AnonymousUser
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, serializers
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from agents.catalogue.typology import typology_choices
from cases.api.access import KeyView, key_of
from cases.api.errors import InvalidError
from cases.api.paging import Pages
from cases.api.serializers import CaseSerializer
from cases.api.views import ERRORS
from cases.ledger.rows import Role
from cases.lifecycle.findings import Specialist
from cases.models import Case, Scope
from review.actions import decisions
from review.actions.guards import TEXT_LIMIT, ReviewError, is_waiting
from review.actions.reanalysis import ask_specialists
from review.events import Action
from review.models import OPEN_NEEDS
from review.queue.filters import QueueFilter
from review.queue.selectors import ORDERS
from sentry_site.models import User

OF_THE_QUEUE = ("need", "queued_at", "due_at", "overdue", "claimed_by", "team", "investigation")


class RefusedError(exceptions.APIException):
    status_code = 409
    default_code = "conflict"


class QueuedCaseSerializer(CaseSerializer):
    """The last seven are null once the case has left the queue."""

    need = serializers.ChoiceField(
        [(need.value, need.label) for need in OPEN_NEEDS], source="item.need", allow_null=True
    )
    queued_at = serializers.DateTimeField(source="item.queued_at", allow_null=True)
    due_at = serializers.DateTimeField(source="item.due_at", allow_null=True)
    overdue = serializers.BooleanField(source="item.overdue", allow_null=True)
    claimed_by = serializers.CharField(source="item.holder", allow_null=True)
    team = serializers.CharField(source="item.team", allow_null=True, allow_blank=True)
    investigation = serializers.UUIDField(source="item.investigation_id", allow_null=True)

    def to_representation(self, case: Case) -> dict[str, Any]:
        # A check on a closed case is no place in the queue.
        queued = {} if is_waiting(case) else dict.fromkeys(OF_THE_QUEUE)
        return super().to_representation(case) | queued


class QueueQuerySerializer(serializers.Serializer[Any]):
    q = serializers.CharField(required=False, max_length=200, help_text="A case, name, account or transaction")
    view = serializers.ChoiceField(["open", "mine", "overdue", "confirm"], default="open")
    order = serializers.ChoiceField(list(ORDERS), default="risk")
    min_risk = serializers.FloatField(required=False, min_value=0, max_value=100)
    min_amount = serializers.DecimalField(max_digits=38, decimal_places=18, required=False, min_value=0)
    rule = serializers.CharField(required=False, max_length=300)
    team = serializers.CharField(required=False, max_length=60, help_text="Its name, or `-` for the general queue")
    unclaimed = serializers.BooleanField(default=False)
    hard_stop = serializers.BooleanField(default=False)


class ReviewSerializer(serializers.Serializer[Any]):
    action = serializers.ChoiceField(["approve", "decline", "request_detail", "confirm", "send_back"])
    reason = serializers.CharField(
        max_length=TEXT_LIMIT, default="", allow_blank=True, help_text="Optional to request detail and to confirm"
    )
    typology = serializers.ChoiceField(typology_choices(), required=False, help_text="Of a decline")
    role = serializers.ChoiceField(
        [role.value for role in Role], required=False, help_text="The customer's, in a decline; else the typology's"
    )
    proposal = serializers.IntegerField(
        required=False, help_text="To confirm only the `case.decision_proposed` event with this `sequence`"
    )
    specialist = serializers.ChoiceField(
        [specialist.value for specialist in Specialist], required=False, help_text="Who looks again; else all four"
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if not attrs["reason"] and attrs["action"] not in ("request_detail", "confirm"):
            raise InvalidError({"reason": "is required"})
        return attrs


class Queue(KeyView):
    scopes = {"GET": Scope.READ}
    pagination_class = Pages

    @extend_schema(
        operation_id="list_review_queue",
        parameters=[QueueQuerySerializer],
        responses={200: QueuedCaseSerializer(many=True), **ERRORS},
    )
    def get(self, request: Request) -> Response:
        """The cases that wait for a person, by risk, amount and due time. Blind samples are not among them."""
        query = QueueQuerySerializer(data=request.query_params)
        query.is_valid(raise_exception=True)
        filters, pages = QueueFilter(query.validated_data), Pages()
        items = filters.items(key_of(request).user or cast(User, AnonymousUser())).filter(need__in=OPEN_NEEDS)
        pages.ordering = filters.ordering
        page = pages.paginate_queryset(items.select_related("case"), request)
        return pages.get_paginated_response(QueuedCaseSerializer([item.case for item in page], many=True).data)


class Review(KeyView):
    scopes = {"POST": Scope.DECIDE}

    @extend_schema(
        operation_id="review_case", request=ReviewSerializer, responses={200: QueuedCaseSerializer, **ERRORS}
    )
    def post(self, request: Request, case_id: str) -> Response:
        """Acts as the key's reviewer. Above the policy's limit, the case stays in review until it is confirmed."""
        body = ReviewSerializer(data=request.data)
        body.is_valid(raise_exception=True)
        # The route takes any text, so that a key which may not decide gets 403 whatever it names.
        case = get_object_or_404(Case, id=case_id)
        key = key_of(request)
        try:
            _act(case.id, **body.validated_data, reviewer=key.user, actor=key.actor)
        except ReviewError as error:
            raise RefusedError(str(error)) from error
        return Response(QueuedCaseSerializer(Case.objects.get(id=case.id)).data)


def _act(
    case_id: UUID,
    *,
    action: str,
    reason: str,
    typology: str | None = None,
    role: str | None = None,
    proposal: int | None = None,
    specialist: str | None = None,
    **who: Any,
) -> None:
    match action:
        case "request_detail":
            specialists = [Specialist(specialist)] if specialist else list(Specialist)
            ask_specialists(case_id=case_id, specialists=specialists, question=reason, **who)
        case "confirm":
            decisions.confirm_decision(case_id=case_id, remark=reason, proposal=proposal, **who)
        case "send_back":
            decisions.return_proposal(case_id=case_id, reason=reason, **who)
        case _:
            decisions.decide_case(
                case_id=case_id,
                action=Action(action),
                reason=reason,
                typology=typology,
                role=Role(role) if role else None,
                **who,
            )
