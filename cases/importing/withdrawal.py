"""Withdrawing an import, and telling the cases that rested on it."""

from cases.importing.events import IMPORT_STREAM, GroundsWithdrawn, ImportWithdrawn
from cases.importing.history import PastImport, past_import, past_imports, stored_events, withdrawals
from cases.importing.problems import ImportRefused
from cases.ledger.loading import OpenLoad, loading
from cases.ledger.withdrawing import withdraw_load
from cases.log.writing import Entry, append, record
from sentry_site.db import sql

LONGEST_REASON = 500

# A case rests on its alert, on its customer's profile, and on what its customer's accounts did up to the alert.
# One that was closed before the import never saw it.
RESTING = """
WITH touched (account, since) AS (
    SELECT account, min(occurred_at) FROM cases_transaction, unnest(ARRAY[from_account, to_account]) account
    WHERE load_id = %(load)s AND version > 1 GROUP BY 1
    UNION ALL SELECT id, '-infinity' FROM cases_account WHERE load_id = %(load)s AND version > 1
    UNION ALL SELECT account, seen_at FROM cases_link WHERE load_id = %(load)s AND version > 1
    UNION ALL SELECT account, known_at FROM cases_label WHERE load_id = %(load)s AND version > 1
), customers (customer, since) AS (
    SELECT customer, since FROM touched JOIN cases_account ON id = account
    UNION ALL SELECT id, '-infinity' FROM cases_customer WHERE load_id = %(load)s AND version > 1
    UNION ALL SELECT customer, '-infinity' FROM cases_relation WHERE load_id = %(load)s AND version > 1
), resting AS (
    SELECT c.id, c.closed_at FROM cases_case c
    JOIN touched t ON t.account = c.account AND since <= c.raised_at + interval '1 day'
    UNION SELECT c.id, c.closed_at FROM cases_case c
    JOIN customers k ON k.customer = c.customer AND since <= c.raised_at
    UNION SELECT c.id, c.closed_at FROM cases_case c JOIN cases_alert a ON a.id = c.alert
    WHERE a.load_id = %(load)s AND a.version > 1
)
SELECT id FROM resting WHERE closed_at IS NULL OR closed_at >= %(imported)s ORDER BY id
"""


def withdraw_import(number: int, *, actor: str, reason: str) -> ImportWithdrawn:
    if not (reason := " ".join(reason.replace("\0", "").split())) or len(reason) > LONGEST_REASON:
        raise ImportRefused(f"A withdrawal needs a reason, of at most {LONGEST_REASON} characters.")
    with loading(source=f"withdrawal of import {number}", actor=actor, is_import=True) as load:
        if (past := past_import(number)) is None:
            raise ImportRefused(f"There is no import {number}.")
        if past.withdrawal:
            raise ImportRefused(f"Import {number} has already been withdrawn.")
        withdrawn, notices = withdraw(load, past, actor=actor, reason=reason)
        append(notices)
        return withdrawn


def withdraw(
    load: OpenLoad, past: PastImport, *, actor: str, reason: str, is_replaced: bool = False
) -> tuple[ImportWithdrawn, list[Entry]]:
    """Returns the cases' events too. Append them last, since that locks each case until the load ends."""
    earlier = [event.payload for event in withdrawals().values()]
    gone = past_imports(stored_events().filter(sequence__in=[one.number for one in earlier]))
    rows = withdraw_load(
        load,
        past.stored.load,
        gone=[one.stored.load for one in gone],
        withdrawals=[one.load for one in earlier if not one.is_replaced],
    )
    cases = [case for (case,) in sql.execute(RESTING, {"load": load.id, "imported": past.at}, prepare=False)]
    withdrawn = ImportWithdrawn(
        number=past.number,
        reason=reason,
        load=load.id,
        is_replaced=is_replaced,
        removed=dict(rows.removed),
        restored=dict(rows.restored),
        cases=len(cases),
    )
    record(IMPORT_STREAM, withdrawn, actor=actor)
    notice = GroundsWithdrawn(number=past.number, files=past.names, reason=reason)
    return withdrawn, [Entry(case, notice, actor) for case in cases]
