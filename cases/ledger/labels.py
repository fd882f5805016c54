"""Tracing outcomes to accounts, once, so that evidence finds an account's outcomes by index.

An outcome may arrive before the row that it names. It then waits, and each import and a periodic task try again.
"""

from cases import jobs
from sentry_site.db import sql

# The job that makes precedents of the alerts that an outcome labels.
STUDY = "study"

TRACE = """
WITH traced AS (
    SELECT o.id, o.label = 'fraud' AS fraud, o.source, o.role, t.id AS transaction, t.amount, t.currency,
        coalesce(t.occurred_at, a.raised_at) AS occurred_at,
        -- Nothing can be known of a row before the row itself.
        greatest(o.known_at, a.raised_at, t.occurred_at) AS known_at,
        coalesce('transaction ' || t.id, 'alert ' || o.alert, 'account ' || o.account) AS about,
        coalesce(o.account, a.account, t.from_account, t.to_account) AS account,
        t.from_account, t.to_account
    FROM cases_untracedoutcome waiting
    CROSS JOIN LATERAL (SELECT * FROM cases_outcome WHERE id = waiting.id ORDER BY version DESC LIMIT 1) o
    LEFT JOIN LATERAL (SELECT * FROM cases_alert WHERE id = o.alert ORDER BY version DESC LIMIT 1) a ON true
    LEFT JOIN LATERAL (
        SELECT * FROM cases_transaction
        WHERE id = coalesce(o.transaction, a.transaction) AND (a.id IS NULL OR occurred_at <= a.raised_at)
        ORDER BY version DESC LIMIT 1
    ) t ON true
    WHERE coalesce(o.account, a.id, t.id) IS NOT NULL AND a.withdrawn IS NOT TRUE AND t.withdrawn IS NOT TRUE
    FOR UPDATE OF waiting SKIP LOCKED
), done AS (
    DELETE FROM cases_untracedoutcome WHERE id IN (SELECT id FROM traced)
)
INSERT INTO cases_label
    (id, version, load_id, known_at, fraud, about, account, counterparty, transaction, occurred_at, amount, currency,
     source, role)
SELECT id, (SELECT coalesce(max(version), 0) + 1 FROM cases_label WHERE id = traced.id), %s,
    known_at, fraud, about, account,
    CASE WHEN account = from_account THEN to_account WHEN account = to_account THEN from_account END,
    transaction, occurred_at, amount, currency, source, role
FROM traced ORDER BY account
RETURNING id, about NOT LIKE 'account %%'
"""


def trace_outcomes(*, load_id: int) -> int:
    traced = sql.execute(TRACE, [load_id], prepare=False).fetchall()
    jobs.enqueue(STUDY, [outcome for outcome, may_label_alerts in traced if may_label_alerts])
    return len(traced)
