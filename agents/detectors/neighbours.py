"""The accounts around a customer, and the fraud that is known of them."""

from collections.abc import Callable, Mapping

from agents.detectors.outcomes import guilt, held_against
from agents.detectors.trails import read_trails, trail_rows
from agents.evidence.network import SHARERS
from agents.evidence.outcomes import NEARBY_FRAUD
from agents.panel.dossier import Dossier
from agents.panel.reader import Reader
from agents.specialists.scorecard import Scorecard
from sentry_site.presentation.wording import listed

MOST_NEIGHBOURS = 5_000


def neighbours(dossier: Dossier) -> list[str]:
    """Their other accounts, those that share an identifier, their recent counterparties, and those on a trail."""
    activity = dossier.activity
    found = {*dossier.accounts, *(row.id for row in dossier.rows(SHARERS))}
    found.update(
        activity.counterparty(row) or ""
        for rows in (activity.transfers_in, activity.transfers_out)
        for row in activity.recent(rows)
    )
    found.update(account or "" for row in trail_rows(dossier) for account in (row.from_account, row.to_account))
    return sorted(found - {"", dossier.alert.account, dossier.other_party})


def read_nearby_fraud(reader: Reader) -> None:
    reader.read_sharers()
    read_trails(reader)
    reader.read(
        NEARBY_FRAUD, lambda one: {"accounts": near[:MOST_NEIGHBOURS]} if (near := one.once(neighbours)) else None
    )


def judge_nearness(
    card: Scorecard, code: str, nearness: Mapping[str, float], weight: Callable[[float], float], relation: str
) -> None:
    """`nearness` is from 0 to 1 for each account, and `weight` is by the number of them that were in fraud."""
    dossier = card.dossier
    known, asked = dossier.rows(NEARBY_FRAUD), {*dossier.once(neighbours)}
    involved = {account for row in known for account in (row.account, row.counterparty) if account in asked}
    frauds = {account: held_against(dossier, known, account) for account in sorted(involved & nearness.keys())}
    scores = {
        account: nearness[account] * max(guilt(dossier, row, account) for row in rows)
        for account, rows in frauds.items()
        if rows
    }
    if scores:
        named = listed([dossier.name_of(account) for account in list(scores)[:5]])
        text = f"Of the accounts that {relation}, {len(scores)} had been in confirmed fraud: {named}."
        rows = [row for rows in frauds.values() for row in rows]
        card.concern(code, weight(len(scores)) * max(scores.values()), text, [NEARBY_FRAUD], rows)
