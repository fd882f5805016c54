"""Keeping the excerpts. Words are indexed with the event itself, and meaning soon after, by a worker."""

import logging
import time
from collections.abc import Sequence

from django.conf import settings
from django.db.models import Q, QuerySet

from agents.llm.embeddings import embed
from agents.llm.failures import ModelError
from agents.llm.privacy.parties import learn_names_in, learn_parties
from agents.llm.privacy.pseudonyms import PLACEHOLDER, Pseudonyms
from agents.llm.session import Session
from agents.models import Purpose
from agents.policy.versions import active_policy
from cases.models import Status
from sar.knowledge.documents import install_shipped
from sar.models import Excerpt
from sentry_site.llm_settings import configured

logger = logging.getLogger(__name__)

# Small embedding models read about 256 tokens.
LONGEST_EXCERPT = 700
BATCH = 32
TURN_SECONDS = 8
SEARCHABLE = Q(case=None) | Q(case__status__in=[Status.APPROVED, Status.DECLINED])


def unembedded() -> QuerySet[Excerpt]:
    """A report is confidential, so its text never goes to the embedding model."""
    model = configured(settings.EMBEDDING_MODEL).model
    # Unlike "not equal", two ranges can use the index.
    return Excerpt.objects.filter(SEARCHABLE, Q(embedded_by__lt=model) | Q(embedded_by__gt=model), report=None)


def embed_waiting() -> None:
    """One bounded turn at what has no vector from the present model. What fails waits for the next turn."""
    install_shipped()
    end, size = time.monotonic() + TURN_SECONDS, BATCH
    waiting = unembedded().select_related("case").defer("meaning", "words")
    # At random, and after a failure singly, so that a text which the model refuses holds up no other.
    while time.monotonic() < end and (batch := list(waiting.order_by("?")[:size])):
        try:
            vectors = vectors_of(
                [f"{one.title} {one.text}" for one in batch], [one.case.account for one in batch if one.case]
            )
        except ModelError as error:
            logger.warning("Excerpts could not be embedded: %s", error.failure)
            if len(batch) == 1:
                return
            size = 1
        else:
            for one, vector in zip(batch, vectors, strict=True):
                Excerpt.objects.filter(pk=one.pk).update(
                    meaning=vector, embedded_by=configured(settings.EMBEDDING_MODEL).model
                )


def vectors_of(texts: Sequence[str], accounts: Sequence[str], *, seconds: float | None = None) -> list[list[float]]:
    """Identifiers are left out, which costs nothing: they have no meaning, and the search by words finds them."""
    pseudonyms = Pseudonyms()
    learn_parties(pseudonyms, accounts)
    learn_names_in(pseudonyms, texts)
    hidden = [" ".join(PLACEHOLDER.sub("", pseudonyms.hide(text)).split()) or "-" for text in texts]
    rules = active_policy().policy.language_model
    return embed(
        Session(endpoint=configured(settings.EMBEDDING_MODEL), purpose=Purpose.SEARCH, rules=rules, seconds=seconds),
        hidden,
    )
