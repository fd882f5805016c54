"""Prometheus metrics. They are read from the database at each scrape, so any web process answers for all."""

from collections.abc import Iterator, Mapping
from typing import Any

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from cases.lifecycle.intake import INVESTIGATE
from cases.lifecycle.tallies import case_counts
from cases.models import Case, Decision, Status, Webhook
from cases.webhooks.jobs import DELIVER
from sentry_site.db import sql
from sentry_site.observability.errors import error_counts
from sentry_site.observability.health import check_health
from sentry_site.observability.readings import READINGS

QUANTILES = [0.5, 0.95, 0.99]
# Named one by one, because work on a report must not show even as a count.
VISIBLE_JOBS = [INVESTIGATE, DELIVER]


class Metrics(Collector):
    def collect(self) -> Iterator[Metric]:
        yield from _cases()
        yield from _latency()
        yield from _jobs()
        failing = Webhook.objects.exclude(state=Webhook.State.RETIRED).exclude(failing_since=None).count()
        yield GaugeMetricFamily("sentrydesk_webhooks_failing", "Endpoints whose latest messages all failed", failing)
        health = check_health()
        parts = {
            "database": health.database,
            "storage": health.storage,
            "broker": health.broker,
            "worker": health.worker,
        }
        yield _by(GaugeMetricFamily, "up", "Whether a part answers", "part", parts)
        yield _by(CounterMetricFamily, "errors", "Errors logged", "source", error_counts())
        for each in READINGS:
            yield GaugeMetricFamily(f"sentrydesk_{each.name}", each.meaning, float(each.measure()))


def _cases() -> Iterator[Metric]:
    counts = case_counts()
    verdicts = {decision: counts[decision] for decision in Decision.values}
    yield CounterMetricFamily("sentrydesk_cases_submitted", "Cases opened", counts["submitted"])
    yield _by(CounterMetricFamily, "verdicts", "Verdicts of the panel", "decision", verdicts)
    waiting = {
        Status.PENDING: counts["pending"],
        Status.IN_REVIEW: Case.objects.filter(status=Status.IN_REVIEW).count(),
    }
    yield _by(GaugeMetricFamily, "backlog_cases", "Open cases", "status", waiting)
    age = "SELECT coalesce(extract(epoch FROM now() - min(opened_at)), 0) FROM cases_case WHERE status = %s"
    ages = {status: seconds for status in waiting for (seconds,) in sql.execute(age, [status])}
    yield _by(GaugeMetricFamily, "backlog_age_seconds", "Age of the oldest open case", "status", ages)


def _latency() -> Iterator[Metric]:
    [(seconds,)] = sql.execute(
        """SELECT percentile_cont(%s::float[]) WITHIN GROUP (ORDER BY date_part('epoch', decided_at - opened_at))
        FROM cases_case WHERE opened_at > now() - interval '5 minutes' AND decided_at IS NOT NULL""",
        [QUANTILES],
    )
    quantiles = dict(zip(QUANTILES, seconds or [], strict=False))
    meaning = "Submission to verdict, for cases of the last five minutes"
    yield _by(GaugeMetricFamily, "verdict_seconds", meaning, "quantile", quantiles)


def _jobs() -> Iterator[Metric]:
    rows = sql.execute(
        """SELECT kind, count(id), count(id) FILTER (WHERE attempts > 1)
        FROM unnest(%s::text[]) kind LEFT JOIN cases_job USING (kind) GROUP BY kind""",
        [VISIBLE_JOBS],
    ).fetchall()
    yield _by(GaugeMetricFamily, "jobs", "Jobs waiting or running", "kind", {kind: count for kind, count, _ in rows})
    retried = {kind: count for kind, _, count in rows}
    yield _by(GaugeMetricFamily, "jobs_retried", "Unfinished jobs that have failed before", "kind", retried)


def _by(
    family: type[GaugeMetricFamily | CounterMetricFamily],
    name: str,
    meaning: str,
    label: str,
    values: Mapping[Any, Any],
) -> Metric:
    metric = family(f"sentrydesk_{name}", meaning, labels=[label])
    for key, value in values.items():
        metric.add_metric([str(key)], float(value))
    return metric
