"""A profile that comes with an alert adds to what is known of a customer, and never takes anything grave away."""

from collections.abc import Sequence
from datetime import datetime

from msgspec.structs import asdict, replace

from cases.ledger.loading import current_position
from cases.ledger.rows import CustomerRow
from sentry_site.db import sql

PROFILES_LOCK = 7_022
WORST_FIRST = ("failed", "unverified", "pending", "verified", None)
STORED = f"""
    SELECT {sql.column_list(CustomerRow.__struct_fields__)},
        (SELECT loaded_at FROM cases_load WHERE id = load_id)
    FROM customers_at(%s) WHERE id = ANY (%s)
"""


def inline_profiles(carried: Sequence[tuple[datetime, CustomerRow]]) -> list[CustomerRow]:
    """The customers to store, from the profiles that came with alerts raised at those times."""
    if not carried:
        return []
    if changed := _changes(carried):
        # Two alerts that each add a flag must not each store only their own.
        sql.lock(PROFILES_LOCK)
        return _changes(carried)
    return changed


def _changes(carried: Sequence[tuple[datetime, CustomerRow]]) -> list[CustomerRow]:
    known: dict[str, tuple[datetime, CustomerRow]] = {}
    for *columns, loaded_at in sql.execute(STORED, [current_position(), [row.id for _, row in carried]]).fetchall():
        row = CustomerRow.from_columns(columns)
        known[row.id] = (row.known_at or loaded_at, row)
    changed = {}
    for raised_at, given in carried:
        time = given.known_at or raised_at
        known_at, stored = known.get(given.id, (time, None))
        merged = _merged(stored, given, is_newer=time >= known_at) if stored else given
        if stored is None or merged != stored:
            changed[given.id] = merged = replace(merged, known_at=max(time, known_at))
        known[given.id] = (max(time, known_at), merged)
    return list(changed.values())


def _merged(stored: CustomerRow, given: CustomerRow, *, is_newer: bool) -> CustomerRow:
    older, newer = (stored, given) if is_newer else (given, stored)
    merged = replace(older, **{name: value for name, value in asdict(newer).items() if value is not None})
    flags = dict.fromkeys(flag for row in (stored, given) for flag in (row.kyc_flags or "").split("|") if flag)
    status = merged.kyc_status if is_newer else min(stored.kyc_status, given.kyc_status, key=WORST_FIRST.index)
    return replace(merged, kyc_flags="|".join(flags) or stored.kyc_flags, kyc_status=status, known_at=stored.known_at)
