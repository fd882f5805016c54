"""A case's audit trail as one signed file, which needs nothing of SentryDesk to verify."""

from datetime import UTC
from typing import Any

from django.db import transaction
from django.utils import timezone

from cases.lifecycle.events import EvidenceRead
from cases.log.checkpoints import signing_key
from cases.log.payloads import decode
from cases.log.reading import read_kind
from cases.log.writing import lock_streams
from cases.models import Case, Event, EvidenceQuery
from review.audit import verify_trail


def public_key() -> str:
    return signing_key().public_key().public_bytes_raw().hex()


@transaction.atomic
def export_trail(case: Case) -> dict[str, Any]:
    """Raises TrailError, and signs nothing, where the stored events no longer lead to the stream's head."""
    head = lock_streams({case.id: "case"})[case.id]
    hashes = {event.payload.evidence.sql_hash for event in read_kind(EvidenceRead, [case.id])}
    queries = EvidenceQuery.objects.filter(hash__in=hashes).order_by("name")
    trail = {
        "how_to_verify": str(verify_trail.__doc__).splitlines(),
        "case": str(case.id),
        "exported_at": timezone.now().isoformat(),
        "head": bytes(head.hash).hex(),
        "events": [_entry(event) for event in Event.objects.filter(stream_id=case.id).order_by("sequence")],
        "queries": list(queries.values("hash", "title", "sql", "parameter_types")),
    }
    verify_trail.check_chain(trail)
    signature = signing_key().sign(verify_trail.signed_bytes(trail))
    return trail | {"public_key": public_key(), "signature": signature.hex()}


def _entry(event: Event) -> dict[str, Any]:
    return {
        "sequence": event.sequence,
        "kind": event.kind,
        "version": event.version,
        "actor": event.actor,
        "at": event.at.astimezone(UTC).isoformat(timespec="microseconds"),
        "summary": decode(event.kind, event.version, event.payload).describe(),
        "payload": event.payload,
        "hash": bytes(event.hash).hex(),
    }
