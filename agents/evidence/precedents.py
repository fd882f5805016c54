"""Evidence about how like cases ended."""

from datetime import datetime

import msgspec

from cases.evidence.query import Query

NEIGHBOURS = 10
CANDIDATES = 200


class Neighbour(msgspec.Struct, gc=False):
    id: str  # the alert's
    raised_at: datetime
    known_at: datetime
    fraud: bool
    source: str
    distance: float


# An approximate index would answer differently once later precedents were added to it. This search is exact and
# bounded: it looks among the latest precedents of the same coarse shape, and the latest of any shape.
PRECEDENTS = Query(
    "precedents",
    "The nearest cases whose outcome was known at the time",
    f"""
    SELECT alert AS id, raised_at, known_at, fraud, source, round(distance::numeric, 3)::float AS distance
    FROM (
        SELECT DISTINCT ON (distance, alert) candidate.*
        FROM (SELECT :behaviour::vector OFFSET 0) this (vector), LATERAL (
            (SELECT alert, raised_at, known_at, fraud, source, behaviour <-> this.vector AS distance
             FROM precedents_at(:position) WHERE shape = :shape AND known_at <= :as_of
             ORDER BY known_at DESC, id DESC LIMIT {CANDIDATES})
            UNION ALL
            (SELECT alert, raised_at, known_at, fraud, source, behaviour <-> this.vector
             FROM precedents_at(:position) WHERE known_at <= :as_of
             ORDER BY known_at DESC, id DESC LIMIT {CANDIDATES // 4})
        ) candidate
        WHERE alert <> :alert
        ORDER BY distance, alert, known_at DESC, fraud DESC LIMIT {NEIGHBOURS}
    ) nearest
    -- An outcome that was later overturned is no precedent.
    WHERE NOT EXISTS (
        SELECT FROM precedents_at(:position) later
        WHERE later.alert = nearest.alert AND later.known_at <= :as_of
          AND (later.known_at, later.fraud) > (nearest.known_at, nearest.fraud)
        OFFSET 0
    )
    ORDER BY distance, id
    """,
    {"alert": "text", "behaviour": "real[]", "shape": "int", "as_of": "timestamptz"},
    Neighbour,
    lambda rows: {"fraud": sum(row.fraud for row in rows)},
)
