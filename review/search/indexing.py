"""Keeps the search terms up with the ledger. It follows the loads by position, so storing rows costs nothing more."""

import time

from django.db import transaction
from django.db.models import QuerySet

from cases.models import Load
from review.models import Investigation, SearchPosition, SearchTerm, TermKind
from review.search.text import identifier_lexemes, name_lexemes, sort_key
from sentry_site.db import sql

INDEX_LOCK = 7_301
LOADS_AT_ONCE = 5_000
TERMS_AT_ONCE = 10_000
# A search first indexes what has just arrived, unless that would keep it waiting.
ROWS_WHILE_SEARCHING = 5_000
PATIENCE_SECONDS = 2
LONGEST_TEXT = 300

TABLES = ("cases_customer", "cases_account", "cases_relation", "cases_link", "cases_transaction")
IDENTIFIERS = (TermKind.CUSTOMER_ID, TermKind.ACCOUNT, TermKind.TAX_ID, TermKind.LINK)
WITHOUT_A_PAGE = (TermKind.RELATION, TermKind.MENTION)

PENDING = f"""
SELECT id, position FROM cases_load WHERE position > (SELECT coalesce(max(position), 0) FROM review_searchposition)
ORDER BY position LIMIT {LOADS_AT_ONCE}
"""

NEW_TERMS = f"""
WITH payments AS MATERIALIZED (
    SELECT DISTINCT from_account, to_account, from_name, to_name, conductor, other_parties
    FROM transactions_at(%(position)s) WHERE load_id = ANY(%(loads)s)
), seen (kind, customer, account, text) AS (
    -- Every version of a customer, so that a former name still finds them.
    SELECT kind.name, c.id, '', kind.text FROM cases_customer c, LATERAL (VALUES
        ('customer', c.name), ('customer_id', c.id), ('tax_id', c.tax_id), ('address', c.address)) kind (name, text)
    WHERE c.load_id = ANY(%(loads)s) AND EXISTS (SELECT FROM customers_at(%(position)s) live WHERE live.id = c.id)
    UNION
    SELECT 'relation', customer, '', name FROM relations_at(%(position)s) WHERE load_id = ANY(%(loads)s)
    UNION
    SELECT kind.* FROM accounts_at(%(position)s) a, LATERAL (VALUES
        ('holder', '', a.id, a.holder), ('account', '', a.id, a.id), ('customer_id', a.customer, '', a.customer)) kind
    WHERE a.load_id = ANY(%(loads)s)
    UNION
    SELECT CASE kind WHEN 'address' THEN 'address' ELSE 'link' END, '', account, value
    FROM links_at(%(position)s) WHERE load_id = ANY(%(loads)s)
    UNION
    SELECT kind.* FROM payments,
        LATERAL (VALUES (from_account, from_name, to_account), (to_account, to_name, from_account))
            side (account, name, other),
        LATERAL (VALUES ('account', '', account, account),
            (CASE WHEN account IS NULL THEN 'mention' ELSE 'payment' END, '', coalesce(account, other), name)) kind
    UNION
    SELECT 'mention', '', coalesce(from_account, to_account), name
    FROM payments, unnest(string_to_array(other_parties, '|') || conductor) name
    WHERE NOT EXISTS (SELECT FROM cases_customer WHERE id = name COLLATE "C")
)
SELECT * FROM (
    SELECT md5(json_build_array(kind, customer, account, text)::text)::uuid AS id, kind, customer, account,
        left(text, {LONGEST_TEXT})
    FROM seen WHERE text <> ''
) term WHERE NOT EXISTS (SELECT FROM review_searchterm stored WHERE stored.id = term.id)
"""

ACCOUNTS_PARTY = """coalesce(
    (SELECT 'customer ' || a.customer FROM accounts_at(%(position)s) a WHERE a.id = t.account),
    'account ' || t.account)"""

STORE = f"""
INSERT INTO review_searchterm (id, kind, account, party, text, person, sort_key, lexemes)
SELECT id, kind, account, CASE customer WHEN '' THEN {ACCOUNTS_PARTY} ELSE 'customer ' || customer END,
    text, person, sort_key, array_to_tsvector(lexemes)
FROM json_to_recordset(%(terms)s::json) t (id uuid, kind text, customer text, account text COLLATE "C", text text,
    person text, sort_key text, lexemes text[])
"""

FOLLOW_HOLDERS = f"""
UPDATE review_searchterm t SET party = {ACCOUNTS_PARTY}
WHERE account IN (SELECT id FROM cases_account WHERE load_id = ANY(%(loads)s))
"""


def catch_up() -> None:
    """Indexes every load that waits, unless another process is at it."""
    while _pending() and _index_some():
        pass


def ready_to_search() -> bool:
    """Whether the terms cover the whole ledger, once a small backlog has been indexed."""
    if not (pending := _pending()):
        return True
    loads = _loads_to_read(pending)
    rows = " UNION ALL ".join(f"SELECT FROM {table} WHERE load_id = ANY(%(loads)s)" for table in TABLES)
    [(waiting,)] = sql.execute(
        f"SELECT count(*) FROM ({rows} LIMIT {ROWS_WHILE_SEARCHING + 1}) arrived", {"loads": loads}, prepare=False
    )
    if waiting > ROWS_WHILE_SEARCHING or len(pending) == LOADS_AT_ONCE:
        return False
    # Another process that is at it has nearly finished, unless it is making the whole index anew.
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not _index_some():
        if time.monotonic() > deadline:
            return False
        time.sleep(PATIENCE_SECONDS / 40)
    return True


@transaction.atomic
def reindex() -> None:
    """In one transaction, so that searches read the old terms until the new ones are whole."""
    sql.lock(INDEX_LOCK)
    _forget_ledger()
    SearchPosition.objects.all().delete()
    catch_up()


def index_investigations(investigations: QuerySet[Investigation]) -> None:
    """One term for each, of its title and the names of its parties, some of whom the ledger may not know."""
    lexemes = {
        str(one.id): list(name_lexemes(one.title).union(*(name_lexemes(party.name) for party in one.parties)))
        for one in investigations
    }
    sql.execute(
        """INSERT INTO review_searchterm (id, kind, account, party, text, person, sort_key, lexemes)
        SELECT key::uuid, %s, '', '', '', '', '', array_to_tsvector(ARRAY(SELECT json_array_elements_text(value)))
        FROM json_each(%s::json) ON CONFLICT (id) DO UPDATE SET lexemes = excluded.lexemes""",
        [TermKind.INVESTIGATION.value, sql.as_json(lexemes)],
    )


def _pending() -> list[tuple[int, int]]:
    return sql.execute(PENDING).fetchall()


def _loads_to_read(pending: list[tuple[int, int]]) -> list[int]:
    """Those that wait, or after a withdrawal all: a term does not say which rows it came from."""
    loads = [load for load, _ in pending]
    withdrawn = " UNION ALL ".join(
        f"SELECT FROM {table} WHERE withdrawn AND load_id = ANY(%(loads)s)" for table in TABLES
    )
    if sql.execute(f"{withdrawn} LIMIT 1", {"loads": loads}, prepare=False).rowcount:
        return list(Load.objects.filter(position__lte=pending[-1][1]).values_list("id", flat=True))
    return loads


def _forget_ledger() -> None:
    SearchTerm.objects.exclude(kind=TermKind.INVESTIGATION).delete()


@transaction.atomic
def _index_some() -> bool:
    """Indexes the earliest loads that wait. It returns False, having done nothing, while another process indexes."""
    [(locked,)] = sql.execute("SELECT pg_try_advisory_xact_lock(%s)", [INDEX_LOCK])
    if not locked or not (pending := _pending()):
        return locked
    loads, position = _loads_to_read(pending), pending[-1][1]
    if len(loads) > len(pending):
        _forget_ledger()
    scope = {"loads": loads, "position": position}
    sql.execute(FOLLOW_HOLDERS, scope, prepare=False)
    found = sql.execute(NEW_TERMS, scope, prepare=False)
    while rows := found.fetchmany(TERMS_AT_ONCE):
        sql.execute(STORE, scope | {"terms": sql.as_json([_term(*row) for row in rows])}, prepare=False)
    SearchPosition.objects.update_or_create(id=1, defaults={"position": position})
    return True


def _term(term_id: object, kind: str, customer: str, account: str, text: str) -> dict[str, object]:
    key = sort_key(text)
    return {
        "id": term_id,
        "kind": kind,
        "customer": customer,
        "account": account,
        # A search finds a whole tax number, and never shows one.
        "text": f"•••• {text[-4:]}" if kind == TermKind.TAX_ID else text,
        "person": key if kind in WITHOUT_A_PAGE else "",
        "sort_key": key,
        "lexemes": list(identifier_lexemes(text) if kind in IDENTIFIERS else name_lexemes(text)),
    }
