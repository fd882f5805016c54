"""Measurements that carry no weight under the starting rules, for a learned model to weigh."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal
from itertools import pairwise, takewhile
from statistics import median

from agents.detectors.activity import DAY
from agents.evidence.identity import IDENTIFIERS
from agents.evidence.network import COUNTERPARTY, SHARERS
from agents.evidence.outcomes import NEARBY_FRAUD, PARTY_PAYMENTS, KnownOutcome, PartyPayment
from agents.signals.pattern.unusual_amount import UnusualAmount
from agents.specialists.scorecard import Scorecard

# Frauds this far apart belong to different spells.
SPELL_GAP = 30 * DAY


def measure_outcomes(card: Scorecard, whose: str, outcomes: Sequence[KnownOutcome]) -> None:
    """How lately and how often `whose` was in confirmed fraud, and whether that seems to be over."""

    def days_ago(row: KnownOutcome) -> float:
        return _days(_happened(row), card.dossier.until)

    outcomes = sorted(outcomes, key=_happened, reverse=True)
    frauds, clean = [row for row in outcomes if row.fraud], [row for row in outcomes if not row.fraud]
    measures: dict[str, float | None] = {"outcomes": len(outcomes), "clean_days": days_ago(clean[0]) if clean else None}
    if frauds:
        spell = _latest_spell(frauds)
        amounts = [float(row.amount) for row in spell if row.amount is not None]
        measures |= {
            "frauds": len(frauds),
            "fraud_days": days_ago(frauds[0]),
            "spell_days": days_ago(spell[-1]),
            "spell_pairs": len({(row.account, row.counterparty) for row in spell}),
            "clean_since": len(list(takewhile(lambda row: not row.fraud, outcomes))),
            "clean_in_spell": sum(days_ago(row) < days_ago(spell[-1]) for row in clean),
            "least_fraud": min(amounts, default=None),
        }
    if streak := list(takewhile(lambda row: row.fraud, outcomes)):
        amounts = [float(row.amount) for row in streak if row.amount is not None]
        measures |= {
            "streak": len(streak),
            "streak_days": days_ago(streak[-1]),
            "streak_pairs": len({(row.account, row.counterparty) for row in streak}),
            "streak_least": min(amounts, default=None),
        }
    card.measure(**{f"{whose}_{name}": value for name, value in measures.items()})


def measure_large_frauds(card: Scorecard, outcomes: Sequence[KnownOutcome]) -> None:
    """Frauds far above the account's usual sums say that the card is in other hands, not that a merchant was."""
    dossier = card.dossier
    frauds = [row for row in outcomes if row.fraud and row.amount and dossier.until - _happened(row) < SPELL_GAP]
    if frauds and (amounts := [row.amount for row in dossier.activity.debits if row.currency == frauds[0].currency]):
        large = median(amounts) * Decimal(dossier.signal(UnusualAmount).median_multiple)
        if ages := [(dossier.until - _happened(row)) / DAY for row in frauds if (row.amount or 0) > large]:
            card.measure(large_frauds=len(ages), first_large_fraud_days=max(ages), last_large_fraud_days=min(ages))


def measure_party_payments(card: Scorecard) -> None:
    """Whether fraud at the other party goes on, and whether it is the party's own or that of a card in other hands."""

    def days_ago(rows: Sequence[PartyPayment], index: int) -> float | None:
        return _days(rows[index].occurred_at, card.dossier.until) if rows else None

    if not (rows := card.dossier.rows(PARTY_PAYMENTS)):
        return
    unreported = list(takewhile(lambda row: not row.fraud, rows))
    run = list(takewhile(lambda row: row.fraud, rows))
    frauds = [row for row in rows if row.fraud]
    ordinary = [row for row in frauds if (row.times_usual or 0) < card.dossier.signal(UnusualAmount).median_multiple]
    card.measure(
        party_unreported=len(unreported),
        party_unreported_days=days_ago([row for row in rows if not row.fraud], 0),
        party_calm_days=days_ago([row for row in rows[len(unreported) :] if not row.fraud], 0),
        party_run=len(run),
        party_run_days=days_ago(run, -1),
        party_least_multiple=min((row.times_usual for row in frauds if row.times_usual), default=None),
        party_ordinary_frauds=len(ordinary),
        party_first_ordinary_days=days_ago(ordinary, -1),
        party_last_ordinary_days=days_ago(ordinary, 0),
    )


def _latest_spell(latest_first: Sequence[KnownOutcome]) -> Sequence[KnownOutcome]:
    gaps = (_happened(later) - _happened(earlier) >= SPELL_GAP for later, earlier in pairwise(latest_first))
    return latest_first[: next((index for index, gap in enumerate(gaps, 1) if gap), None)]


def _days(start: datetime, end: datetime) -> float:
    return (end - start) / DAY


def _happened(outcome: KnownOutcome) -> datetime:
    return outcome.occurred_at or outcome.known_at


def measure_surroundings(card: Scorecard, party: str | None) -> None:
    dossier = card.dossier
    for other in dossier.rows(COUNTERPARTY):
        card.measure(
            party_payers=other.recent_payers,
            party_payments=other.recent_payments,
            party_days=(dossier.raised_at - other.first_paid) / DAY if other.first_paid else None,
            party_identifiers=other.identifiers,
        )
    if identifiers := dossier.rows(IDENTIFIERS):
        kinds, sharers = Counter(row.kind for row in identifiers), dossier.rows(SHARERS)
        ages = [_days(row.first_seen, dossier.raised_at) for row in identifiers]
        shared = Counter(row.kind for row in sharers)
        card.measure(
            devices=kinds["device"],
            cards=kinds["card"],
            new_identifiers=sum(age < 7 for age in ages),
            newest_identifier_days=min(ages),
            oldest_identifier_days=max(ages),
            device_sharers=shared["device"],
            card_sharers=shared["card"],
            party_shares=sum(row.id == party for row in sharers),
        )
    if nearby := dossier.rows(NEARBY_FRAUD):
        card.measure(nearby_frauds=len(nearby), nearby_fraud_days=_days(nearby[0].known_at, dossier.until))
