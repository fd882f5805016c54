"""Whose activity a scan looks at, and the evidence that it reads on them."""

from datetime import datetime
from typing import NamedTuple

from agents.evidence.activity import COLUMNS, Movement
from cases.evidence.query import Query

MOST_ROWS = 100_000


class Subject(NamedTuple):
    accounts: list[str]


class Raised(NamedTuple):
    id: str
    raised_at: datetime
    rule: str | None

    @property
    def rules(self) -> set[str]:
        return set((self.rule or "").split(", "))


# A bank file does not say which of its parties are customers. A named one that deals with a single scanned account
# is only that account's mirror, and would alert twice. Of two that deal only with each other, one is kept.
SUBJECTS = Query(
    "scan_subjects",
    "The accounts to scan, those of one customer together",
    r"""
    WITH side AS (
        SELECT side.* FROM transactions_at(:position),
            LATERAL (VALUES (from_account, to_account), (to_account, from_account)) side (id, other)
        WHERE side.id IS NOT NULL AND occurred_at >= :since
    ), active AS (
        SELECT id, CASE WHEN min(other) = max(other) AND count(other) = count(*) THEN min(other) END AS only_party
        FROM side GROUP BY id
    ), candidate AS (
        SELECT id, customer,
            CASE WHEN customer IS NULL AND (holder IS NOT NULL OR id ~ '^\D+ \D+$') THEN only_party END AS mirrors
        FROM active FULL JOIN accounts_at(:position) account USING (id)
        WHERE customer IS NOT NULL OR active.id IS NOT NULL AND (holder IS NULL OR kind = :mentioned)
    )
    SELECT array_agg(one.id ORDER BY one.id) AS accounts
    FROM candidate one LEFT JOIN candidate other ON other.id = one.mirrors
    WHERE other.id IS NULL OR (other.mirrors IS NOT NULL AND one.id <= other.id)
    GROUP BY one.customer, CASE WHEN one.customer IS NULL THEN one.id END
    ORDER BY 1
    """,
    {"since": "timestamptz", "mentioned": "text"},
    Subject,
)

ACTIVITY = Query(
    "scanned_activity",
    "The accounts' transactions",
    f"""
    SELECT {COLUMNS}
    FROM transactions_at(:position)
    WHERE (from_account = ANY (:accounts) OR to_account = ANY (:accounts)) AND occurred_at >= :since
    ORDER BY occurred_at DESC, id DESC LIMIT {MOST_ROWS}
    """,
    {"accounts": "text[]", "since": "timestamptz"},
    Movement,
)

# Alerts have no index by account, so they are read once for a whole batch.
ALERTS_RAISED = Query(
    "alerts_raised",
    "The alerts already raised on the accounts",
    """
    SELECT account, id, raised_at, rule FROM alerts_at(:position)
    WHERE account IN (SELECT unnest(:accounts)) ORDER BY raised_at, id
    """,
    {"accounts": "text[]"},
    lambda account, *alert: (account, Raised(*alert)),
)

LINKED = Query(
    "linked_accounts",
    "The accounts that share an identifier, other than an IP address, with two or more others",
    """
    SELECT DISTINCT own.account FROM links_at(:position) own
    WHERE own.account IN (SELECT unnest(:accounts)) AND own.kind <> 'ip' AND EXISTS (
        SELECT DISTINCT account FROM links_at(:position)
        WHERE value = own.value AND kind = own.kind AND account <> own.account OFFSET 1
    )
    ORDER BY 1
    """,
    {"accounts": "text[]"},
    str,
)
