"""Knowledge documents: shipped with the product, edited by admins, and picked for a report's typologies."""

from collections.abc import Collection
from pathlib import Path
from uuid import UUID, uuid4, uuid5

import msgspec
from django.db import transaction

from agents.catalogue.typology import typologies
from cases.log.payloads import Payload, Recorded, event_kind
from cases.log.projections import projects
from cases.log.writing import Entry, append, lock_streams, record
from sar.models import KnowledgeDocument
from sentry_site.accounts.access import require
from sentry_site.accounts.roles import Permission
from sentry_site.models import User

NAMESPACE = UUID("a3d1c9b4-7e60-4f25-8b1a-94c0de57f316")


@event_kind("knowledge.saved")
class DocumentSaved(Payload, frozen=True, kw_only=True):
    title: str
    body: str
    source: str
    typologies: tuple[str, ...] = ()
    country: str = ""
    retired: bool = False

    def describe(self) -> str:
        return f"The knowledge document “{self.title}” was {'retired' if self.retired else 'saved'}."


class Guidance(msgspec.Struct, frozen=True, kw_only=True):
    """A document as it read when a report was drafted."""

    document: UUID
    revision: int
    title: str
    body: str
    source: str


def shipped() -> dict[UUID, DocumentSaved]:
    general = Path(__file__).with_name("shipped.toml").read_bytes()
    documents = msgspec.toml.decode(general, type=dict[str, DocumentSaved])
    for one in typologies().values():
        body = "\n\n".join(one.guidance.paragraphs)
        document = DocumentSaved(title=one.title, body=body, source=one.guidance.source, typologies=(one.code,))
        documents[one.code.replace("_", "-")] = document
    return {uuid5(NAMESPACE, name): document for name, document in documents.items()}


@projects(KnowledgeDocument, DocumentSaved)
def apply_document(row: KnowledgeDocument | None, event: Recorded[DocumentSaved]) -> KnowledgeDocument:
    fields = msgspec.structs.asdict(event.payload) | {"typologies": list(event.payload.typologies)}
    return KnowledgeDocument(id=event.stream, revision=event.sequence, **fields)


def save_document(*, document: DocumentSaved, admin: User, document_id: UUID | None = None) -> UUID:
    require(admin, Permission.GOVERN)
    return record(document_id or uuid4(), document, actor=admin.actor).stream


def install_shipped() -> None:
    """Logs each shipped document that this installation has never had. An admin's changes are left alone."""
    documents = shipped()
    if KnowledgeDocument.objects.filter(id__in=documents).count() < len(documents):
        with transaction.atomic():
            heads = lock_streams(dict.fromkeys(documents, "knowledge"))
            append([Entry(key, one, "system:knowledge") for key, one in documents.items() if not heads[key].length])


def documents_for(country: str) -> list[KnowledgeDocument]:
    install_shipped()
    return list(KnowledgeDocument.objects.filter(retired=False, country__in=["", country]))


def as_guidance(document: KnowledgeDocument) -> Guidance:
    return Guidance(
        document=document.id,
        revision=document.revision,
        title=document.title,
        body=document.body,
        source=document.source,
    )


def pick_guidance(codes: Collection[str], country: str) -> list[Guidance]:
    """The documents on these typologies, and then those that bear on every report."""
    documents = documents_for(country)
    specific = [document for document in documents if set(document.typologies) & set(codes)]
    general = [document for document in documents if not document.typologies]
    return [as_guidance(document) for document in specific + general]
