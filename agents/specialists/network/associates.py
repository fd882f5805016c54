"""The company that the account keeps: rings over shared identifiers, and nearness to known fraud."""

from collections.abc import Sequence
from statistics import median_low

from agents.detectors.activity import DAY
from agents.evidence.network import COUNTERPARTY, ONWARD_TRAIL, SHARERS, SOURCE_TRAIL
from agents.evidence.outcomes import NEARBY_FRAUD, PARTY_OUTCOMES, PARTY_PAYMENTS, KnownOutcome
from agents.panel.dossier import Dossier, Parameters
from agents.specialists.households import ring_of, strangers
from agents.specialists.network.measures import (
    measure_large_frauds,
    measure_outcomes,
    measure_party_payments,
    measure_surroundings,
)
from agents.specialists.scorecard import Scorecard, ramp
from sentry_site.presentation.wording import day, listed, plural

NEIGHBOURS = 25


def party_in_doubt(dossier: Dossier) -> bool:
    """How widely a merchant is paid matters only once it has been near fraud, as every supermarket has."""
    by_card = dossier.transaction is not None and dossier.transaction.channel == "card"
    return not by_card or bool(_frauds(_about(dossier.rows(PARTY_OUTCOMES), dossier.other_party or "")))


def payments_in_doubt(dossier: Dossier) -> Parameters | None:
    """A payment has had time to be reported once it is as old as this party's frauds were when they became known."""
    party = dossier.other_party
    frauds = [
        (row.occurred_at, row.known_at)
        for row in _frauds(dossier.rows(PARTY_OUTCOMES))
        if party and row.counterparty == party and row.occurred_at
    ]
    if not frauds:
        return None
    wait = median_low(known - made for made, known in frauds)
    return {"account": party, "made_by": max(dossier.until - wait, *(made for made, _ in frauds))}


def neighbours(dossier: Dossier) -> list[str]:
    activity = dossier.activity
    sharers = [row.id for member in ring_of(dossier) for row in member.rows]
    transfers = [*activity.recent(activity.transfers_in), *activity.recent(activity.transfers_out)]
    transfers.sort(key=lambda row: row.occurred_at, reverse=True)
    trail = [
        account
        for query in (ONWARD_TRAIL, SOURCE_TRAIL)
        for row in dossier.rows(query)
        for account in (row.from_account, row.to_account)
    ]
    skipped = {dossier.alert.account, dossier.other_party}
    groups = (dossier.accounts, sharers, [activity.counterparty(row) for row in transfers], trail)
    return sorted(
        {
            account
            for group in groups
            for account in [*dict.fromkeys(group)][:NEIGHBOURS]
            if account and account not in skipped
        }
    )


def judge_ring(card: Scorecard) -> None:
    dossier = card.dossier
    ring, outsiders = ring_of(dossier), strangers(dossier)
    card.measure(ring_size=len(ring), ring_tie=sum(member.tie for member in outsiders))
    if not ring:
        return
    members = outsiders or ring
    rows = [row for member in members for row in member.rows]
    shared = listed(sorted({row.kind.replace("ip", "IP address") for row in rows}))
    if not outsiders:
        text = f"The customer shares {shared} with {plural(len(ring), 'other')}, as a household or neighbours would."
        card.clear("household", text, [SHARERS], rows)
        return
    text = f"The customer shares {shared} with {plural(len(outsiders), 'other customer')} from outside their household."
    weight = ramp(sum(member.tie for member in outsiders), (0.3, 0.04), (0.8, 0.2), (1.3, 0.4), (2.5, 0.62), (5, 0.75))
    card.concern("ring", weight, text, [SHARERS], rows)
    new_since = dossier.raised_at - 2 * dossier.policy.detection.new_account_days * DAY
    thin = [
        row
        for row in (member.rows[0] for member in outsiders if member.tie >= 0.4)
        if row.kyc_status in ("failed", "unverified", "pending") or (row.opened_at and row.opened_at > new_since)
    ]
    if len(thin) >= 2:
        text = f"{len(thin)} of the customers in the ring are new or have not passed KYC."
        card.concern("thin_ring", ramp(len(thin), (2, 0.3), (4, 0.45)), text, [SHARERS], thin)


def judge_known_fraud(card: Scorecard) -> None:
    dossier = card.dossier
    outcomes, party = dossier.rows(PARTY_OUTCOMES), dossier.other_party
    own, known = _about(outcomes, dossier.alert.account), _about(outcomes, party) if party else []
    measure_outcomes(card, "account", own)
    measure_large_frauds(card, own)
    measure_outcomes(card, "party", known)
    measure_party_payments(card)
    measure_surroundings(card, party)
    if frauds := _frauds(own):
        # A victim's card is replaced, and the victim goes on. An account that was itself found fraudulent does not.
        guilty = any(_guilt(row, dossier.alert.account) == 1 for row in frauds)
        weight = 0.6 if guilty else ramp((dossier.until - frauds[0].known_at) / DAY, (7, 0.4), (45, 0.08))
        text = (
            f"The account was in {plural(len(frauds), 'confirmed fraud')}, "
            f"the latest known on {day(frauds[0].known_at)}."
        )
        card.concern("account_in_fraud", weight, text, [PARTY_OUTCOMES], frauds)
    if party and (frauds := _frauds(known)):
        [popularity] = dossier.rows(COUNTERPARTY)
        weight = 0.65 * max(_guilt(row, party) for row in frauds)
        if not any(row.about.startswith("account") for row in frauds):
            weight *= sum(row.fraud for row in known[:5]) / len(known[:5])
            weight *= ramp(len(frauds) / max(popularity.recent_payers, 1), (0.02, 0.25), (0.2, 1))
        text = (
            f"{dossier.name_of(party)} was in {plural(len(frauds), 'confirmed fraud')} among its latest "
            f"{plural(len(known), 'outcome')}, the last known on {day(frauds[0].known_at)}."
        )
        if unreported := int(card.signals.get("party_unreported", 0)):
            text += f" No fraud has been reported on {plural(unreported, 'later payment')} to it."
        card.concern("party_in_fraud", weight, text, [PARTY_OUTCOMES, COUNTERPARTY, PARTY_PAYMENTS], frauds)
    if nearby := dossier.rows(NEARBY_FRAUD):
        _judge_neighbours(card, nearby)


def _judge_neighbours(card: Scorecard, frauds: Sequence[KnownOutcome]) -> None:
    dossier, activity = card.dossier, card.dossier.activity
    ties = {row.id: member.tie for member in ring_of(dossier) for row in member.rows}
    dealt_with = {activity.counterparty(row) for row in activity.recent(activity.rows)}
    guilt = {
        account: max((_guilt(row, account) for row in _about(frauds, account)), default=0)
        for account in neighbours(dossier)
    }
    groups = (
        (
            "fraud_shares_identifier",
            "share an identifier with it",
            0.75,
            {a: ties.get(a, a in dossier.accounts) for a in guilt},
        ),
        ("fraud_counterparty", "dealt with it lately", 0.4, {a: a in dealt_with for a in guilt}),
        (
            "fraud_on_trail",
            "lie on the trail of its money",
            0.3,
            {a: a not in dealt_with and a not in ties and a not in dossier.accounts for a in guilt},
        ),
    )
    for code, relation, most, nearness in groups:
        if scores := {account: near * guilt[account] for account, near in nearness.items() if near and guilt[account]}:
            weight = most * max(scores.values()) * ramp(len(scores), (1, 1), (3, 1.25))
            text = (
                f"Of the accounts that {relation}, {len(scores)} had been in "
                f"confirmed fraud: {listed(sorted(scores)[:5])}."
            )
            card.concern(
                code, weight, text, [NEARBY_FRAUD], [row for account in scores for row in _about(frauds, account)]
            )


def _about(outcomes: Sequence[KnownOutcome], account: str) -> list[KnownOutcome]:
    return [row for row in outcomes if account in (row.account, row.counterparty)]


def _guilt(outcome: KnownOutcome, account: str) -> float:
    """Either side of a fraudulent payment may be its victim, and the side that pays more often is."""
    if outcome.counterparty is None:
        return 1
    return 0.8 if account == outcome.counterparty else 0.5


def _frauds(outcomes: Sequence[KnownOutcome]) -> list[KnownOutcome]:
    return [row for row in outcomes if row.fraud]
