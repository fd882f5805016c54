import zlib
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import msgspec
from django.db import models
from django.urls import reverse

from cases.log.payloads import Payload, decode
from cases.models import Decision
from evaluation.report.figures import Report


class Run(models.Model):
    """A finished evaluation. The scratch database that it ran in is gone, so it keeps all that it shows."""

    made_at = models.DateTimeField(auto_now_add=True)
    figures = models.JSONField(help_text="An evaluation.report.figures.Report")

    def __str__(self) -> str:
        return f"Evaluation {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("evaluation:run", args=[self.pk])

    @cached_property
    def report(self) -> Report:
        return msgspec.convert(self.figures, Report)


class ReplayedEvent(NamedTuple):
    sequence: int
    payload: Payload


def pack_trace(trace: Sequence[Payload]) -> bytes:
    return zlib.compress(msgspec.json.encode([(payload.kind, payload.version, payload) for payload in trace]), 3)


class RunCase(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, db_index=False, related_name="cases")
    alert = models.TextField()
    label = models.TextField()
    category = models.TextField()
    difficulty = models.TextField()
    rule = models.TextField()
    decision = models.TextField(choices=Decision)
    risk = models.FloatField()
    confidence = models.FloatField()
    headline = models.TextField()
    ablated = models.JSONField(help_text="The decision and risk without each specialist")
    trace = models.BinaryField(help_text="The case's events as JSON, compressed with zlib")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "alert"], name="one_result_for_an_alert")]

    def __str__(self) -> str:
        return self.alert

    @property
    def events(self) -> list[ReplayedEvent]:
        stored = msgspec.json.decode(zlib.decompress(self.trace), type=list[tuple[str, int, msgspec.Raw]])
        payloads = (decode(kind, version, bytes(payload).decode()) for kind, version, payload in stored)
        return [ReplayedEvent(*numbered) for numbered in enumerate(payloads, start=1)]
