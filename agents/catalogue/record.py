"""How often each signal fires, and how often that was fraud."""

from collections import Counter
from dataclasses import dataclass

import msgspec
from django.core.cache import cache

from agents.panel.run import logged_findings
from cases.models import Case
from sentry_site.db import sql

LATEST_CASES, LATEST_OUTCOMES = 2_000, 20_000
KEPT_SECONDS = 60
LABELLED = """
    SELECT e.signals, p.fraud FROM agents_example e, LATERAL (
        SELECT fraud FROM agents_precedent WHERE alert = e.alert ORDER BY known_at DESC, fraud DESC LIMIT 1
    ) p
    ORDER BY e.raised_at DESC LIMIT %s
"""


@dataclass(frozen=True)
class Record:
    cases: int
    fired: Counter[str]  # in the latest cases
    outcomes: int
    frauds: int
    fired_with_outcome: Counter[str]  # in the latest alerts that have an outcome
    fired_on_fraud: Counter[str]


def signals_record() -> Record:
    record: Record = cache.get_or_set("signals-record", _count, KEPT_SECONDS)  # type: ignore[assignment]
    return record


def _count() -> Record:
    cases = list(Case.objects.exclude(decision=None).order_by("-opened_at").values_list("id", flat=True)[:LATEST_CASES])
    fired = Counter[str]()
    for findings in logged_findings(cases).values():
        fired.update({reason.code for finding in findings for reason in finding.reasons})
    labelled = sql.execute(LABELLED, [LATEST_OUTCOMES]).fetchall()
    with_outcome, on_fraud = Counter[str](), Counter[str]()
    for signals, fraud in labelled:
        codes = {code for found in msgspec.json.decode(signals).values() for code in found}
        with_outcome.update(codes)
        on_fraud.update(codes if fraud else ())
    return Record(len(cases), fired, len(labelled), sum(fraud for _, fraud in labelled), with_outcome, on_fraud)
