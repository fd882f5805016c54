"""What the API says about cases."""

from typing import Any

import msgspec
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from cases.api.limits import MAX_WAIT_MS
from cases.lifecycle.events import FindingMade, VerdictReached
from cases.lifecycle.findings import FindingState, Mode, Specialist
from cases.log.payloads import Recorded
from cases.log.reading import of_kind, recorded
from cases.models import Case, Decision, Event, Status


class AcceptedSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    status = serializers.ChoiceField(Status.choices)


class CaseSerializer(serializers.ModelSerializer[Case]):
    amount = serializers.DecimalField(max_digits=None, decimal_places=None, allow_null=True)

    class Meta:
        model = Case
        exclude = ["submission_digest"]


class ReasonSerializer(serializers.Serializer[Any]):
    code = serializers.CharField()
    text = serializers.CharField()
    weight = serializers.FloatField()
    clears = serializers.BooleanField()
    hard_stop = serializers.BooleanField()
    evidence = serializers.ListField(child=serializers.CharField(), help_text="The `ref` of each event cited")
    rows = serializers.ListField(child=serializers.CharField())


class FindingSerializer(serializers.Serializer[Any]):
    specialist = serializers.ChoiceField([specialist.value for specialist in Specialist])
    state = serializers.ChoiceField([state.value for state in FindingState])
    risk = serializers.FloatField(allow_null=True)
    confidence = serializers.FloatField(allow_null=True)
    reasons = ReasonSerializer(many=True)
    signals = serializers.DictField(child=serializers.FloatField())
    mode = serializers.ChoiceField([mode.value for mode in Mode])


class GroundSerializer(serializers.Serializer[Any]):
    code = serializers.CharField()
    text = serializers.CharField()


class CaseDetailSerializer(CaseSerializer):
    """Reads `findings`, `grounds`, `policy_version` and `model_version` from attributes that `case_detail` sets."""

    findings = FindingSerializer(many=True)
    grounds = GroundSerializer(many=True)
    policy_version = serializers.IntegerField(allow_null=True)
    model_version = serializers.IntegerField(allow_null=True)


# Building its fields takes longer than using them.
_CASE_DETAIL = CaseDetailSerializer()


def case_detail(case: Any) -> Any:
    # A verdict that lands between the two reads would give findings to a case that shows no decision yet.
    told = Event.objects.filter(stream_id=case.id, kind__in=[FindingMade.kind, VerdictReached.kind])
    events = recorded(told.order_by("sequence")) if case.decision else []
    verdict = next((event.payload for event in of_kind(VerdictReached, events)), None)
    case.findings = [event.payload.finding for event in of_kind(FindingMade, events)]
    case.grounds = verdict.verdict.grounds if verdict else []
    case.policy_version = verdict.policy_version if verdict else None
    case.model_version = verdict.model_version if verdict else None
    return _CASE_DETAIL.to_representation(case)


class WaitSerializer(serializers.Serializer[Any]):
    wait = serializers.IntegerField(
        min_value=0, max_value=MAX_WAIT_MS, default=0, help_text="Milliseconds to wait for the verdict"
    )


class EventSerializer(serializers.Serializer[Any]):
    sequence = serializers.IntegerField()
    kind = serializers.CharField(source="payload.kind")
    at = serializers.DateTimeField()
    actor = serializers.CharField()
    summary = serializers.CharField(source="payload.describe")
    ref = serializers.CharField(source="payload.evidence.ref", default=None, allow_null=True)
    payload = serializers.SerializerMethodField()

    @extend_schema_field({"type": "object"})
    def get_payload(self, event: Recorded[Any]) -> Any:
        return msgspec.to_builtins(event.payload)


class CaseFilterSerializer(serializers.Serializer[Any]):
    status = serializers.ChoiceField(Status.choices, required=False)
    decision = serializers.ChoiceField(Decision.choices, required=False)
    alert = serializers.CharField(required=False)
    account = serializers.CharField(required=False)
    customer = serializers.CharField(required=False)
    transaction = serializers.CharField(required=False)
    rule = serializers.CharField(required=False)
    min_risk = serializers.FloatField(source="risk__gte", required=False, min_value=0, max_value=100)
    opened_after = serializers.DateTimeField(source="opened_at__gte", required=False)
    opened_before = serializers.DateTimeField(source="opened_at__lt", required=False)


class StatsSerializer(serializers.Serializer[Any]):
    unmonitored = serializers.IntegerField()
    submitted = serializers.IntegerField()
    decided = serializers.IntegerField(help_text="An escalation counts as decided")
    pending = serializers.IntegerField()
    auto_approve = serializers.IntegerField()
    auto_decline = serializers.IntegerField()
    escalate = serializers.IntegerField()


class AddedSerializer(serializers.Serializer[Any]):
    new = serializers.IntegerField()
    repeated = serializers.IntegerField()
    revised = serializers.IntegerField(required=False, help_text="Profiles changed and payments settled, if any")
