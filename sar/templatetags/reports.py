from collections.abc import Mapping
from typing import Any

from django import template

from agents.catalogue.typology import typology_title
from sar.checker import Verdict
from sar.models import Status
from sar.reports.record import ReportRecord

register = template.Library()
register.filter(typology_title)

TONES: dict[str, str] = {
    Verdict.VERIFIED: "good",
    Verdict.CONTRADICTED: "bad",
    Verdict.UNVERIFIED: "warn",
    Status.FAILED: "bad",
    Status.IN_REVIEW: "info",
    Status.APPROVED: "good",
    Status.FILED: "good",
    Status.ACKNOWLEDGED: "good",
}


@register.filter
def standing(record: ReportRecord, key: str) -> str:
    return record.standing(key)


@register.filter
def tone(state: str) -> str:
    return TONES.get(state, "")


@register.filter
def at(mapping: Mapping[Any, Any], key: object) -> Any:
    return mapping.get(key)
