"""Transactions of other customers that may be of the same scheme, though no money passed between them and it."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import timedelta

from agents.catalogue.typology import Distinctness
from agents.detectors.activity import DAY, leading_up, total
from agents.evidence.activity import COLUMNS, Movement, Payment
from cases.evidence.query import Query
from sar.drafting.members import Member
from sar.drafting.reach import Reach
from sar.drafting.subjects import is_firm

MOST_ROWS = 2_000
# A firm that more customers wire is in an ordinary trade.
MOST_FELLOWS = 8

PAID_TO = Query(
    "paid_to",
    "The payments to these accounts in this time, up to an amount",
    f"""
    SELECT {COLUMNS} FROM transactions_at(:position)
    WHERE to_account = ANY (:payees) AND occurred_at BETWEEN :since AND :until AND amount <= :most
    ORDER BY occurred_at, id LIMIT {MOST_ROWS}
    """,
    {"payees": "text[]", "since": "timestamptz", "until": "timestamptz", "most": "numeric"},
    Movement,
)

TO_SIGNERS = Query(
    "paid_to_signers",
    "The payments in this time from these accounts to the firm's signers",
    f"""
    SELECT {COLUMNS} FROM transactions_at(:position)
    WHERE from_account = ANY (:payers) AND occurred_at BETWEEN :since AND :until AND status = 'completed'
      AND to_account IN (
        SELECT account.id FROM relations_at(:position) relation
        JOIN accounts_at(:position) account ON account.customer = relation.other_customer
        WHERE relation.customer = :firm AND relation.kind = 'signer'
      )
    ORDER BY occurred_at, id LIMIT {MOST_ROWS}
    """,
    {"payers": "text[]", "firm": "text", "since": "timestamptz", "until": "timestamptz"},
    Movement,
)


def kickbacks(reach: Reach, firm: str, position: int) -> list[Movement]:
    """Wages of which several receivers kept handing much to someone who signs for the firm, with what they handed."""
    paid = (row for row in reach.activity.transfers_out if row.party_customer and row.channel == "ach")
    wages = reach.activity.by_party(paid)
    if len(wages) < 2:
        return []
    since, until = reach.rows[0].occurred_at, reach.rows[-1].occurred_at + reach.window
    handed = defaultdict(list)
    for row in TO_SIGNERS.one(position, payers=sorted(wages), firm=firm, since=since, until=until).rows:
        if row.from_account and leading_up(wages[row.from_account], row.occurred_at, reach.window):
            handed[row.from_account].append(row)
    ghosts = [one for one, rows in handed.items() if len(rows) > 2 and 3 * total(rows) >= total(wages[one])]
    return [row for one in ghosts for row in (*wages[one], *handed[one])] if ghosts[1:] else []


def with_earnings(rows: Collection[Payment], reach: Reach, position: int) -> list[Movement]:
    """Adds what the other customers among these payers had just been paid, or had just banked."""
    handed = [row for row in rows if row.party_customer and not reach.is_outgoing(row)]
    if not handed:
        return list(rows)
    times, payers = [row.occurred_at for row in handed], reach.activity.by_party(handed)
    most = 2 * max(row.amount for row in handed)
    earned = PAID_TO.one(position, payees=sorted(payers), since=min(times) - DAY, until=max(times), most=most).rows

    def was_handed_over(credit: Movement) -> bool:
        return any(leading_up([credit], row.occurred_at, DAY) for row in payers[credit.to_account or ""])

    return [*rows, *filter(was_handed_over, earned)]


def trials_beside(member: Member, position: int) -> Iterator[Movement]:
    """Stolen numbers are tested in batches. An honest customer of the same merchant is not refused small sums."""
    reach = member.reach
    marked = reach.own(row for one in member.told if one.distinctness is Distinctness.MARK for row in one.rows)
    trials = [row for row in marked if not reach.activity.at_least(row, reach.policy.detection.small_transfer)]
    for rows in _by_payer(trials, DAY, position):
        merchants, attempts = {row.to_account for row in rows}, {(row.to_account, row.amount) for row in rows}
        refused = any(row.status == "declined" for row in rows)
        if len(attempts) > 1 and (refused or len(merchants) > 1):
            yield from (row for row in rows if row.channel == "card")


def fellow_payers(member: Member, position: int) -> Iterator[Movement]:
    """The others who kept paying the one to whom this subject passed most of the money. An exchange serves anyone."""
    reach = member.reach
    paid = [row for row in member.rows if reach.is_loss(row)]
    month = timedelta(reach.policy.detection.review_days)
    for rows in reach.activity.by_party(paid).values():
        if 2 * total(rows) < total(paid) or any(row.channel in ("card", "cash") for row in rows):
            continue
        is_private = not is_firm(rows[0].party_name, reach.policy) and (
            bool(rows[0].party_name) or all(row.channel == "p2p" for row in rows)
        )
        if not is_private and any(row.channel != "wire" for row in rows):
            continue
        payers = _by_payer(rows, month, position)
        if is_private or len(payers) <= MOST_FELLOWS:
            yield from (row for theirs in payers if theirs[1:] for row in theirs)


def like_credits(member: Member) -> Iterator[Payment]:
    """What other customers kept paying in, in sums like those that this subject collected from customers."""
    reach = member.reach
    collected = [row.amount for row in member.rows if row.party_customer and not reach.is_outgoing(row)]
    for (outgoing, _), rows in reach.dealings.items() if collected else ():
        alike = [row for row in rows if min(collected) <= 2 * row.amount and row.amount <= 2 * max(collected)]
        if not outgoing and rows[0].party_customer and reach.counterparty(rows[0]) and len(alike) > 1:
            yield from alike


def _by_payer(like: Collection[Payment], margin: timedelta, position: int) -> list[list[Movement]]:
    """Payments to the same accounts at about the same time, and not much larger."""
    if not like:
        return []
    times = [row.occurred_at for row in like]
    found = PAID_TO.one(
        position,
        payees=sorted({row.to_account for row in like if row.to_account}),
        since=min(times) - margin,
        until=max(times) + margin,
        most=3 * max(row.amount for row in like),
    )
    payers = defaultdict(list)
    for row in found.rows:
        payers[row.from_account].append(row)
    return list(payers.values())
