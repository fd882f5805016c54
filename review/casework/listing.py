"""Any set of transactions, a page at a time, with the totals of them all."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from django.core.paginator import Page, Paginator

from cases.evidence.query import Query
from review.casework.activity import NAMED_TRANSACTIONS, Entry

PAGE_ROWS = 100


class Total(NamedTuple):
    direction: str | None  # "in" or "out" of the accounts; None between them, or elsewhere
    status: str
    currency: str
    amount: Decimal
    transactions: int


TOTALS = Query(
    "listed_totals",
    "What the transactions with these ids come to",
    """
    SELECT CASE WHEN paid AND NOT received THEN 'out' WHEN received AND NOT paid THEN 'in' END AS direction,
        status, currency, sum(amount) AS amount, count(*) AS transactions
    FROM transactions_at(:position), LATERAL (
        SELECT from_account IN (SELECT unnest(:accounts)) IS TRUE AS paid,
            to_account IN (SELECT unnest(:accounts)) IS TRUE AS received
    ) side
    WHERE id = ANY (:ids)
    GROUP BY 1, 2, 3 ORDER BY 1, 2, 3
    """,
    {"ids": "text[]", "accounts": "text[]"},
    Total,
)

IN_ORDER = Query(
    "listed_ids",
    "Of these ids, those of transactions, the latest first",
    "SELECT id FROM transactions_at(:position) WHERE id = ANY (:ids) ORDER BY occurred_at DESC, id DESC",
    {"ids": "text[]"},
    str,
)


@dataclass(frozen=True)
class Listing:
    ids: list[str]
    totals: list[Total]
    page: "Page[str]"
    entries: list[Entry]


def listing_of(ids: Collection[str], *, accounts: Sequence[str], position: int, page: str | None) -> Listing | None:
    """None where no id is a transaction's. In and out are as the holder of `accounts` sees them."""
    if not ids or not (found := IN_ORDER.one(position, ids=list(ids)).rows):
        return None
    shown = Paginator(found, PAGE_ROWS).get_page(page)
    totals = TOTALS.one(position, ids=found, accounts=accounts).rows
    return Listing(found, totals, shown, NAMED_TRANSACTIONS.one(position, ids=list(shown)).rows)
