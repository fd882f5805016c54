"""The job that runs a scan."""

from datetime import datetime
from functools import partial
from uuid import UUID

import msgspec

from agents.monitoring.scanning import SCAN_STREAM, scan
from cases import jobs
from cases.jobs import progress
from cases.log.payloads import Payload, event_kind
from cases.log.writing import record

SCAN = "scan"


class Request(msgspec.Struct):
    id: UUID
    actor: str
    since: datetime | None


@event_kind("scan.failed")
class ScanFailed(Payload, frozen=True, kw_only=True):
    def describe(self) -> str:
        return "The scan failed. The alerts that it had raised stand, and the server's log has the cause."


def _give_up(claimed: list[jobs.Claimed]) -> None:
    record(SCAN_STREAM, ScanFailed(), actor=claimed[0].argument["actor"])


@jobs.handles(SCAN, give_up=_give_up, atomic=False)
def _scan(claimed: list[jobs.Claimed]) -> None:
    request = msgspec.convert(claimed[0].argument, Request)
    scan(actor=request.actor, since=request.since, progress=partial(progress.report, str(request.id), "Scanning"))
