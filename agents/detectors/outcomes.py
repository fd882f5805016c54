"""What known outcomes say of an account."""

from collections.abc import Sequence
from statistics import median_low

from agents.evidence.outcomes import PARTY_OUTCOMES, PARTY_PAYMENTS, KnownOutcome
from agents.panel.dossier import Dossier
from agents.panel.reader import Parameters, Reader
from cases.ledger.rows import Role


def about(outcomes: Sequence[KnownOutcome], account: str | None) -> list[KnownOutcome]:
    return [row for row in outcomes if account and account in (row.account, row.counterparty)]


def frauds_among(outcomes: Sequence[KnownOutcome]) -> list[KnownOutcome]:
    return [row for row in outcomes if row.fraud]


def guilt(dossier: Dossier, outcome: KnownOutcome, account: str) -> float:
    """From 0 to 1. Where nobody has said who the victim was, the side that pays more often is."""
    is_named = account == outcome.account
    if outcome.role in (Role.VICTIM, Role.UNWITTING):
        return 0 if is_named else 1
    if outcome.counterparty is None or (is_named and outcome.role == Role.SUBJECT):
        return 1
    settings = dossier.policy.explanations
    return settings.alerted_side if is_named else settings.other_side


def held_against(dossier: Dossier, outcomes: Sequence[KnownOutcome], account: str | None) -> list[KnownOutcome]:
    """The frauds that the account was in, but for those in which it was found to be the victim."""
    return [row for row in frauds_among(about(outcomes, account)) if guilt(dossier, row, account or "")]


def read_outcomes(reader: Reader) -> None:
    reader.read(PARTY_OUTCOMES, lambda one: {"accounts": [one.alert.account, *filter(None, [one.other_party])]})
    reader.read_counterparty(_is_party_in_doubt)
    reader.read(PARTY_PAYMENTS, _payments_in_doubt)


def _is_party_in_doubt(dossier: Dossier) -> bool:
    """How widely a merchant is paid matters only once it has been near fraud, as every supermarket has."""
    by_card = dossier.transaction is not None and dossier.transaction.channel == "card"
    return not by_card or bool(frauds_among(about(dossier.rows(PARTY_OUTCOMES), dossier.other_party)))


def _payments_in_doubt(dossier: Dossier) -> Parameters | None:
    """A payment has had time to be reported once it is as old as this party's frauds were when they became known."""
    party = dossier.other_party
    frauds = [
        (row.occurred_at, row.known_at)
        for row in frauds_among(dossier.rows(PARTY_OUTCOMES))
        if party and row.counterparty == party and row.occurred_at
    ]
    if not frauds:
        return None
    wait = median_low(known - made for made, known in frauds)
    return {"account": party, "made_by": max(dossier.until - wait, *(made for made, _ in frauds))}
