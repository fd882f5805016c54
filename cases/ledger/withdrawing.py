"""Taking an import back out of the ledger, as new versions. Earlier positions show it as before."""

from collections import Counter
from collections.abc import Collection
from typing import Any, NamedTuple

from cases.ledger.loading import OpenLoad
from cases.ledger.tables import COUNTERPARTS, TABLES
from cases.models import Label
from sentry_site.db import sql

# A row goes back to its newest version that still has a source: a load that stands, or an import that stands and that
# held the row too. With no such version it is marked as withdrawn.
WITHDRAW = """
WITH touched AS (
    SELECT id FROM {stored} WHERE load_id = %(withdrawn)s
    UNION SELECT unnest(ids) COLLATE "C" FROM cases_repeat WHERE load = %(withdrawn)s AND "table" = %(table)s
), repeated AS (
    SELECT row_id COLLATE "C" AS id, max(load) AS load FROM cases_repeat, unnest(ids) row_id
    WHERE "table" = %(table)s AND load <> ALL (%(gone)s::bigint[]) GROUP BY 1
), latest AS (
    SELECT DISTINCT ON (id) * FROM {stored} JOIN touched USING (id) ORDER BY id, version DESC
), kept AS (
    SELECT DISTINCT ON (id) v.* FROM {stored} v JOIN touched USING (id) LEFT JOIN repeated USING (id)
    WHERE NOT v.withdrawn AND v.load_id <> ALL (%(withdrawals)s::bigint[])
        AND (v.load_id <> ALL (%(gone)s::bigint[]) OR repeated.load > v.load_id)
    ORDER BY id, version DESC
), written AS (
    INSERT INTO {stored} ({columns}, version, load_id, withdrawn)
    SELECT {kept}, latest.version + 1, %(load)s, false FROM latest JOIN kept USING (id)
    WHERE NOT latest.withdrawn AND ({kept}) IS DISTINCT FROM ({latest})
    UNION ALL
    SELECT {latest}, latest.version + 1, %(load)s, true FROM latest LEFT JOIN kept USING (id)
    WHERE kept.id IS NULL AND NOT latest.withdrawn
    ON CONFLICT DO NOTHING RETURNING withdrawn
)
SELECT count(*) FILTER (WHERE withdrawn), count(*) FILTER (WHERE NOT withdrawn) FROM written
"""
WITHDRAW_LABELS = """
WITH outcomes AS (SELECT id FROM cases_outcome WHERE load_id = %(load)s AND withdrawn),
    waiting AS (DELETE FROM cases_untracedoutcome WHERE id IN (SELECT id FROM outcomes))
INSERT INTO cases_label ({columns}, version, load_id, withdrawn)
SELECT DISTINCT ON (id) {columns}, version + 1, %(load)s, true FROM cases_label JOIN outcomes USING (id)
ORDER BY id, version DESC
"""


class Withdrawn(NamedTuple):
    """Rows by table."""

    removed: Counter[str]
    restored: Counter[str]


def withdraw_load(load: OpenLoad, withdrawn: int, *, gone: Collection[int], withdrawals: Collection[int]) -> Withdrawn:
    """`gone` are the loads that were withdrawn before, and `withdrawals` those that only withdrew one."""
    result = Withdrawn(Counter(), Counter())
    parameters = {"load": load.id, "withdrawn": withdrawn, "gone": [*gone, withdrawn], "withdrawals": [*withdrawals]}
    for table in (*TABLES.values(), COUNTERPARTS):
        statement = WITHDRAW.format(
            stored=table.model._meta.db_table,
            columns=sql.column_list(columns := _columns(table.model)),
            kept=sql.column_list(columns, "kept."),
            latest=sql.column_list(columns, "latest."),
        )
        [counts] = sql.execute(statement, parameters | {"table": table.name}, prepare=False)
        result.removed[table.name], result.restored[table.name] = counts
    if result.removed["outcomes"]:
        sql.execute(WITHDRAW_LABELS.format(columns=sql.column_list(_columns(Label))), parameters, prepare=False)
    load.changed = True
    return Withdrawn(+result.removed, +result.restored)


def _columns(model: Any) -> list[str]:
    return [
        field.column for field in model._meta.concrete_fields if field.column not in ("version", "load_id", "withdrawn")
    ]
