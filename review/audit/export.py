"""The audit trail of a case or an investigation as one signed file, which needs nothing of SentryDesk to verify."""

from collections import defaultdict
from datetime import UTC
from typing import Any
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from cases.lifecycle.events import EvidenceRead
from cases.log.checkpoints import signing_key
from cases.log.payloads import decode
from cases.log.writing import lock_streams
from cases.models import Case, Event, EvidenceQuery, Stream
from review.audit import verify_trail
from review.investigations.selectors import streams_of
from review.models import Investigation


def public_key() -> str:
    return signing_key().public_key().public_bytes_raw().hex()


def kind_of(subject: Case | Investigation) -> str:
    return "case" if isinstance(subject, Case) else "investigation"


def export_trail(subject: Case | Investigation) -> dict[str, Any]:
    """An investigation's includes the trails of its cases, and of the investigations that were merged into it.

    Raises TrailError, and signs nothing, where the stored events no longer lead to a stream's head.
    """
    with transaction.atomic():
        lock_streams({subject.id: kind_of(subject)})
        ids = [subject.id] if isinstance(subject, Case) else streams_of(Investigation.objects.get(id=subject.id))
        heads = Stream.objects.in_bulk(ids)
    entries: dict[UUID, list[dict[str, Any]]] = defaultdict(list)
    hashes = set()
    for event in Event.objects.filter(stream_id__in=ids).order_by("sequence"):
        # What was appended after the heads were read belongs to a later export.
        if event.sequence <= heads[event.stream_id].length:
            payload = decode(event.kind, event.version, event.payload)
            entries[event.stream_id].append(_entry(event, payload.describe()))
            if isinstance(payload, EvidenceRead):
                hashes.add(payload.evidence.sql_hash)
    own, *included = (
        {heads[one].kind: str(one), "head": bytes(heads[one].head).hex(), "events": entries[one]} for one in ids
    )
    queries = EvidenceQuery.objects.filter(hash__in=hashes).order_by("name")
    trail = {
        "how_to_verify": str(verify_trail.__doc__).splitlines(),
        "exported_at": timezone.now().isoformat(),
        **own,
        **({"included": included} if included else {}),
        "queries": list(queries.values("hash", "title", "sql", "parameter_types")),
    }
    verify_trail.check_chains(trail)
    signature = signing_key().sign(verify_trail.signed_bytes(trail))
    return trail | {"public_key": public_key(), "signature": signature.hex()}


def _entry(event: Event, summary: str) -> dict[str, Any]:
    return {
        "sequence": event.sequence,
        "kind": event.kind,
        "version": event.version,
        "actor": event.actor,
        "at": event.at.astimezone(UTC).isoformat(timespec="microseconds"),
        "summary": summary,
        "payload": event.payload,
        "hash": bytes(event.hash).hex(),
    }
