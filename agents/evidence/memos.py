"""Evidence of what was written on payments. The scoring code has no use for it, but a language model may."""

from datetime import datetime
from decimal import Decimal

import msgspec

from cases.evidence.query import Query


class Memo(msgspec.Struct, gc=False):
    id: str
    occurred_at: datetime
    from_account: str | None
    to_account: str | None
    amount: Decimal
    currency: str
    memo: str


MEMOS = Query(
    "memos",
    "The memos on the transactions under review",
    """
    SELECT id, occurred_at, from_account, to_account, amount, currency, memo
    FROM transactions_at(:position)
    WHERE id = ANY (:transactions) AND memo IS NOT NULL
    ORDER BY occurred_at DESC, id DESC
    """,
    {"transactions": "text[]"},
    Memo,
)
