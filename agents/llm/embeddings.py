"""Texts as vectors of one size, whatever the embedding model's own."""

from collections.abc import Sequence

import numpy
from asgiref.sync import async_to_sync

from agents.llm.failures import Failure, ModelError
from agents.llm.session import Session
from agents.llm.wire.replies import Embeddings

# An index needs a fixed size. Zeros added to a shorter vector change no distance, and the models whose vectors are
# longer are trained to be cut short.
DIMENSIONS = 1536


def embed(session: Session, texts: Sequence[str]) -> list[list[float]]:
    """The caller has hidden any identifiers."""
    body = {"input": list(texts), "encoding_format": "float"}
    reply = async_to_sync(session.call)("embedding", "embeddings", body, Embeddings)
    vectors = [numpy.array(one.embedding[:DIMENSIONS]) for one in sorted(reply.data, key=lambda one: one.index or 0)]
    if len(vectors) != len(texts) or not all(map(numpy.linalg.norm, vectors)):
        raise ModelError(Failure.PROTOCOL, "The reply did not hold a vector for each text.")
    return [numpy.pad(one / numpy.linalg.norm(one), (0, DIMENSIONS - len(one))).tolist() for one in vectors]
