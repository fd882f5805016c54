"""Investigations in the API."""

from typing import Any, cast
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from agents.catalogue.typology import typology_choices
from cases.api.access import KeyView, key_of
from cases.api.errors import InvalidError
from cases.api.paging import Pages
from cases.api.serializers import EventSerializer
from cases.api.views import ERRORS
from cases.ledger.rows import Role
from cases.log.reading import read
from cases.models import Scope
from review.actions.guards import TEXT_LIMIT, ReviewError
from review.api import RefusedError
from review.events import Action
from review.investigations import deciding, gathering, roles
from review.investigations.selectors import cases_in
from review.models import Investigation, Stage
from sentry_site.models import User

ROLES = [role.value for role in Role]
# What each action cannot do without.
REQUIRED = {
    "add": (),
    "remove": (),
    "merge": ("investigation",),
    "split": ("cases",),
    "set_role": ("party", "role"),
    "confirm_roles": (),
    "note": ("text",),
    "approve": ("reason",),
    "decline": ("reason",),
    "confirm": (),
    "send_back": ("reason",),
    "reopen": ("reason",),
}


def _ids(most: int) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(max_length=400), default=list, max_length=most)


class PartySerializer(serializers.Serializer[Any]):
    key = serializers.CharField()
    name = serializers.CharField()
    customer = serializers.CharField(allow_null=True)
    accounts = serializers.ListField(child=serializers.CharField())
    role = serializers.ChoiceField(ROLES, allow_null=True)
    confirmed = serializers.BooleanField(help_text="Until a person confirms it, the role is a proposal")


class InvestigationSerializer(serializers.ModelSerializer[Investigation]):
    class Meta:
        model = Investigation
        fields = [
            *("id", "title", "stage", "owner", "opened_at", "closed_at", "merged_into"),
            *("action", "typology", "reason", "revision"),
        ]


class InvestigationDetailSerializer(InvestigationSerializer):
    cases = serializers.SerializerMethodField()
    parties = PartySerializer(many=True)

    class Meta(InvestigationSerializer.Meta):
        fields = [*InvestigationSerializer.Meta.fields, "cases", "parties", "transactions"]

    def get_cases(self, investigation: Investigation) -> list[UUID]:
        return list(cases_in(investigation).values_list("id", flat=True))


class InvestigationQuerySerializer(serializers.Serializer[Any]):
    stage = serializers.ChoiceField(Stage.choices, required=False)
    case = serializers.UUIDField(required=False, source="memberships__case")
    customer = serializers.CharField(required=False, max_length=300)


class OpeningSerializer(serializers.Serializer[Any]):
    cases = serializers.ListField(child=serializers.UUIDField(), min_length=1, max_length=gathering.MOST_CASES)
    title = serializers.CharField(max_length=gathering.TITLE_LIMIT, default="", allow_blank=True)


class StepSerializer(serializers.Serializer[Any]):
    action = serializers.ChoiceField(list(REQUIRED))
    cases = serializers.ListField(child=serializers.UUIDField(), default=list, max_length=gathering.MOST_CASES)
    accounts = _ids(gathering.MOST_PARTIES)
    names = _ids(gathering.MOST_PARTIES)
    parties = _ids(gathering.MOST_PARTIES)
    transactions = _ids(gathering.MOST_TRANSACTIONS)
    investigation = serializers.UUIDField(default=None, help_text="The one to merge into this")
    party = serializers.CharField(max_length=400, default=None, help_text="A party's `key`")
    role = serializers.ChoiceField(ROLES, default=None)
    text = serializers.CharField(max_length=TEXT_LIMIT, default="")
    reason = serializers.CharField(max_length=TEXT_LIMIT, default="", allow_blank=True)
    typology = serializers.ChoiceField(typology_choices(), default=None, help_text="Of a decline")
    revision = serializers.IntegerField(default=None, help_text="To act only if the investigation is still as read")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if missing := [name for name in REQUIRED[attrs["action"]] if not attrs[name]]:
            raise InvalidError(dict.fromkeys(missing, "is required"))
        return attrs


class Investigations(KeyView):
    scopes = {"GET": Scope.READ, "POST": Scope.DECIDE}
    pagination_class = Pages

    @extend_schema(
        operation_id="list_investigations",
        parameters=[InvestigationQuerySerializer],
        responses={200: InvestigationSerializer(many=True), **ERRORS},
    )
    def get(self, request: Request) -> Response:
        """The latest first."""
        filters, pages = _validated(InvestigationQuerySerializer(data=request.query_params)), Pages()
        if customer := filters.pop("customer", None):
            filters["party_keys__contains"] = [f"customer {customer}"]
        found = Investigation.objects.filter(**filters).defer("transactions", "stored_parties")
        page = pages.paginate_queryset(found, request)
        return pages.get_paginated_response(InvestigationSerializer(page, many=True).data)

    @extend_schema(
        operation_id="open_investigation",
        request=OpeningSerializer,
        responses={201: InvestigationDetailSerializer, **ERRORS},
    )
    def post(self, request: Request) -> Response:
        """Gathers the cases, with the parties, roles and transactions that their findings propose."""
        said, key = _validated(OpeningSerializer(data=request.data)), key_of(request)
        try:
            opened = gathering.open_investigation(
                case_ids=said["cases"], title=said["title"], investigator=cast(User, key.user), actor=key.actor
            )
        except ReviewError as error:
            raise RefusedError(str(error)) from error
        return Response(InvestigationDetailSerializer(opened).data, status=201)


class OneInvestigation(KeyView):
    scopes = {"GET": Scope.READ, "POST": Scope.DECIDE}

    @extend_schema(operation_id="get_investigation", responses={200: InvestigationDetailSerializer, **ERRORS})
    def get(self, request: Request, investigation_id: str) -> Response:
        return Response(InvestigationDetailSerializer(get_object_or_404(Investigation, id=investigation_id)).data)

    @extend_schema(
        operation_id="act_on_investigation",
        request=StepSerializer,
        responses={200: InvestigationDetailSerializer, **ERRORS},
    )
    def post(self, request: Request, investigation_id: str) -> Response:
        """Acts as the key's reviewer. A split answers with the new investigation."""
        said, key = _validated(StepSerializer(data=request.data)), key_of(request)
        investigation = get_object_or_404(Investigation, id=investigation_id)
        try:
            result = _act(investigation.id, said, cast(User, key.user), key.actor)
        except ReviewError as error:
            raise RefusedError(str(error)) from error
        return Response(InvestigationDetailSerializer(Investigation.objects.get(id=result)).data)


class InvestigationTrace(KeyView):
    scopes = {"GET": Scope.READ}

    @extend_schema(operation_id="get_investigation_trace", responses={200: EventSerializer(many=True), **ERRORS})
    def get(self, request: Request, investigation_id: str) -> Response:
        """Its events in order, its notes among them."""
        investigation = get_object_or_404(Investigation, id=investigation_id)
        return Response(EventSerializer(read(investigation.id), many=True).data)


def _validated(serializer: serializers.Serializer[Any]) -> dict[str, Any]:
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)


def _act(investigation_id: UUID, said: dict[str, Any], user: User, actor: str) -> UUID:
    on: dict[str, Any] = {"investigation_id": investigation_id, "actor": actor}
    chosen = {"case_ids": said["cases"], "transactions": said["transactions"]}
    reason, revision = said["reason"], said["revision"]
    match said["action"]:
        case "add":
            gathering.gather(**on, **chosen, accounts=said["accounts"], names=said["names"], investigator=user)
        case "remove":
            gathering.remove(**on, **chosen, parties=said["parties"], investigator=user)
        case "merge":
            gathering.merge(**on, other_id=said["investigation"], investigator=user)
        case "split":
            return gathering.split(**on, case_ids=said["cases"], investigator=user).id
        case "set_role":
            roles.set_role(**on, party=said["party"], role=Role(said["role"]), investigator=user)
        case "confirm_roles":
            roles.confirm_roles(**on, revision=revision, investigator=user)
        case "note":
            gathering.add_note(**on, text=said["text"], author=user)
        case "confirm":
            deciding.confirm_investigation(**on, remark=reason, revision=revision, reviewer=user)
        case "send_back":
            deciding.return_investigation(**on, reason=reason, revision=revision, reviewer=user)
        case "reopen":
            deciding.reopen_investigation(**on, reason=reason, reviewer=user)
        case action:
            deciding.decide_investigation(
                **on,
                action=Action(action),
                reason=reason,
                typology=said["typology"],
                revision=revision,
                investigator=user,
            )
    return investigation_id
