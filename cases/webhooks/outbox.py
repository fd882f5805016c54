"""Messages are written in the transaction of their event, so that neither exists without the other."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

import msgspec

from cases.lifecycle.events import VerdictReached
from cases.log.payloads import Recorded
from cases.log.writing import reacts
from cases.models import Case, Delivery, Topic
from cases.webhooks.jobs import schedule
from sentry_site.db import sql


class CaseState(msgspec.Struct, kw_only=True):
    """All that leaves: ids and the outcome. No name, reason or note, since those could speak of a suspicion."""

    id: UUID
    sequence: int
    alert: str
    account: str
    transaction: str | None
    status: str
    decision: str | None
    risk: float | None
    confidence: float | None
    synthetic: bool


def body_of(topic: str, at: datetime, data: CaseState | dict[str, str]) -> str:
    return sql.as_json({"type": topic, "timestamp": at, "data": data})


def publish(topic: Topic, events: Sequence[Recorded[Any]]) -> None:
    """Call it from a reaction to events of cases. With no endpoint, it costs one small statement."""
    subscribers = sql.execute(
        "SELECT id FROM cases_webhook WHERE state <> 'retired' AND %s = ANY(topics)", [topic.value]
    )
    if not (webhooks := [webhook for (webhook,) in subscribers]):
        return
    columns = [name for name in CaseState.__struct_fields__ if name != "sequence"]
    cases = {case["id"]: case for case in Case.objects.filter(id__in=[each.stream for each in events]).values(*columns)}
    Delivery.objects.bulk_create(
        Delivery(
            webhook_id=webhook,
            message=f"msg_{event.stream.hex}_{event.sequence}",
            topic=topic,
            case_id=event.stream,
            body=body_of(topic, event.at, CaseState(sequence=event.sequence, **cases[event.stream])),
            created_at=event.at,
            due_at=event.at,
        )
        for event in events
        for webhook in webhooks
    )
    schedule(webhooks)


@reacts(VerdictReached)
def publish_verdicts(events: list[Recorded[VerdictReached]]) -> None:
    publish(Topic.VERDICT, events)
