"""Whose activity monitoring looks at, and the rows that it reads on them."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

from agents.catalogue.signal import tuned
from agents.detectors.activity import (
    DAY,
)
from agents.evidence.activity import HISTORY, HISTORY_DAYS, OWN, Payment, payments
from agents.evidence.identity import PROFILE, Profile
from agents.monitoring.learned import monitor_in_force
from agents.panel.dossier import Dossier
from agents.panel.reader import Reader
from agents.panel.sweep import woken_by
from agents.policy.policy import Policy
from cases.evidence.query import Query
from cases.ledger.rows import AlertRow
from cases.lifecycle.findings import Specialist

BASELINE_ROWS = 5_000


class Span(NamedTuple):
    """An account, and the times of the first and the last of the rows to look at."""

    account: str
    first: datetime
    last: datetime
    rows: int = 0


class Stored(Payment, gc=False, eq=False):
    load: int = 0


class Side(Payment, gc=False, eq=False):
    outgoing: bool = False


SIDES = Query(
    "arrived_sides",
    "The transactions of some loads, once from each side",
    payments(
        """
        SELECT t.*, side.is_outgoing FROM transactions_at(:position) t,
            LATERAL (VALUES (from_account, true), (to_account, false)) side (account, is_outgoing)
        WHERE t.load_id = ANY (:loads) AND side.account IS NOT NULL""",
        outgoing="t.is_outgoing",
        more=", outgoing",
    ),
    {"loads": "bigint[]"},
    Side,
)

# Each row is counted once, under its first account.
SPANS = Query(
    "monitored_spans",
    "The accounts that some loads touch, those of one customer as one",
    """
    SELECT min(active.id), min(first), max(last), sum(rows)::int
    FROM (
        SELECT side.id, min(occurred_at) AS first, max(occurred_at) AS last,
            count(*) FILTER (WHERE side.id = coalesce(from_account, to_account)) AS rows
        FROM transactions_at(:position), LATERAL (VALUES (from_account), (to_account)) side (id)
        WHERE side.id IS NOT NULL AND load_id BETWEEN :first_load AND :last_load AND occurred_at >= :since
        GROUP BY side.id
    ) active
    LEFT JOIN LATERAL (SELECT customer FROM accounts_at(:position) WHERE id = active.id LIMIT 1) account ON true
    GROUP BY customer, CASE WHEN customer IS NULL THEN active.id END
    ORDER BY 1
    """,
    {"first_load": "bigint", "last_load": "bigint", "since": "timestamptz"},
    Span,
)

TIMELINE = Query(
    "monitored_rows",
    "The accounts' transactions in a span, and before it the latest and all the cash",
    payments(
        f"""
        SELECT * FROM (
            SELECT *, count(*) FILTER (WHERE occurred_at < :first) OVER (ORDER BY occurred_at DESC) AS age
            FROM transactions_at(:position) WHERE {OWN} AND occurred_at BETWEEN :since AND :as_of
        ) dated WHERE age <= {BASELINE_ROWS} OR channel = 'cash'""",
        more=", t.load_id",
    ),
    {"accounts": "text[]", "since": "timestamptz", "first": "timestamptz", "as_of": "timestamptz"},
    Stored,
)

# It spares reading the history of every shop and employer. `is_theirs` then decides for each row.
HAS_OWN_ROWS = Query(
    "has_own_rows",
    "Whether an account with no customer has dealt with anyone but customers",
    """
    SELECT EXISTS (
        SELECT FROM transactions_at(:position)
        WHERE (from_account = :account OR to_account = :account) AND occurred_at BETWEEN :first AND :last
          AND NOT EXISTS (
              SELECT FROM accounts_at(:position) WHERE id IN (from_account, to_account) AND customer IS NOT NULL
          )
    )
    """,
    {"account": "text", "first": "timestamptz", "last": "timestamptz"},
    bool,
)


def is_theirs(profile: Profile, row: Payment) -> bool:
    """Whether this row makes the account a subject: only the bank's own customers are.

    Where neither side has a customer, one of them must still be the bank's own. An account that has a holder's name,
    and deals with one that has none, is then taken for the outside party, as it would be on a statement.
    """
    if profile.customer:
        return True
    one_sided = row.from_account is None or row.to_account is None
    return row.party_customer is None and (one_sided or profile.name is None or row.party_name is not None)


def spans_of(first_load: int, last_load: int, position: int, since: datetime | None = None) -> list[Span]:
    return SPANS.one(position, first_load=first_load, last_load=last_load, since=since or "-infinity").rows


def spans_woken(loads: Collection[int], policy: Policy, position: int) -> list[Span]:
    """The accounts on which a row of these loads could complete a pattern. Most rows could not, and cost no more."""
    sides = [
        (str(row.from_account if row.outgoing else row.to_account), row)
        for row in SIDES.one(position, loads=list(loads)).rows
    ]
    accounts = sorted({account for account, _ in sides})
    found = PROFILE.run([{"account": account, "sharing": True} for account in accounts], position)
    profiles = {account: one.rows[0] for account, one in zip(accounts, found, strict=True)}
    signals, units = tuned(policy).monitored, policy.detection.dollars_in_a_unit
    monitor = monitor_in_force(policy, position)
    notable = monitor.notable([row for _, row in sides]) if monitor else set()
    woken: dict[tuple[str | None, ...], list[tuple[datetime, str]]] = defaultdict(list)
    for account, row in sides:
        profile = profiles[account]
        # With no threshold, only the rates that are read with the history can say how large it is.
        size = float(row.amount) * units[row.currency] if row.currency in units else None
        if is_theirs(profile, row) and (
            size is None
            or row.id in notable
            or woken_by(row, outgoing=row.outgoing, dollars=size, profile=profile, policy=policy, among=signals)
        ):
            woken[(profile.customer,) if profile.customer else (None, account)].append((row.occurred_at, account))
    return [Span(rows[0][1], min(rows)[0], max(rows)[0]) for rows in woken.values()]


def read_timelines(spans: Sequence[Span], policy: Policy, position: int, *, replay: bool) -> list[Dossier]:
    """For each subject's span, a dossier with its rows, their history, and what a late row may bear on."""
    review = policy.detection.review_days * DAY
    dossiers = {}
    for one in spans:
        alert = AlertRow(id="", raised_at=one.last + review, account=one.account, carried_from=one.first)
        dossiers[Dossier(alert, alert.raised_at, position, policy, is_replay=replay)] = one
    reader = Reader(Specialist.PATTERN, list(dossiers))
    # A replay must not see a later version of the customer from its first moment.
    reader.read(
        PROFILE,
        lambda one: {
            "account": one.alert.account,
            "sharing": True,
            "known_by": dossiers[one].first if replay else None,
        },
    )
    reader.read(HAS_OWN_ROWS, lambda one: None if one.profile.customer else dossiers[one]._asdict())
    reader = Reader(Specialist.PATTERN, [one for one in dossiers if one.rows(HAS_OWN_ROWS) != [False]])
    reader.read(
        TIMELINE,
        lambda one: {
            "accounts": one.accounts,
            "since": dossiers[one].first - HISTORY_DAYS * DAY,
            "first": dossiers[one].first - review,
        },
        name=HISTORY.name,
    )
    for dossier in reader.dossiers:
        dossier.is_busy, dossier.transaction = False, None
    reader.read_rates()
    reader.read_relations()
    return list(reader.dossiers)
