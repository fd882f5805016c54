"""Which of the crimes that a customer's accounts show belong in this report."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from agents.catalogue.typology import Distinctness
from agents.detectors.activity import span, total
from agents.detectors.names import holds, is_same
from agents.evidence.activity import Payment
from cases.ledger.rows import Role
from review.investigations.parties import HUBS
from sar.drafting.members import Member
from sar.drafting.patterns import Shown, role_shown
from sar.drafting.reach import Reach
from sar.drafting.subjects import is_firm

# No mere shape of movement is named after this many.
MOST_CRIMES = 3


def bearing_on(member: Member, focus: set[Payment], moment: datetime) -> list[Shown]:
    """A year holds many things. These are the crimes in the transactions at issue, or else close to the alert."""
    crimes, days = credible(member, moment), timedelta(member.reach.policy.detection.review_days)
    # An alert on a credit is about what was then done with it, too.
    dealings = {row.id for row in member.reach.with_their_parties(focus) | focus | member.reach.handed_on(focus)}
    holding = [one for one in crimes if not dealings.isdisjoint(one.rows)]
    if not holding:
        distances = {one: min((abs(r.occurred_at - moment) for r in one.rows.values()), default=None) for one in crimes}
        near = {one: away for one, away in distances.items() if away is not None and (away <= days or not focus)}
        # Of those at hand, the one with the most money.
        holding = sorted(near, key=lambda one: (-(near[one] // member.reach.window), total(one.rows.values())))[-1:]
    at_issue = member.reach.own(row for one in holding for row in one.rows)
    around = member.reach.during(at_issue)

    def is_related(shown: Shown) -> bool:
        named = member.reach.own(shown.rows)
        same_crime = any(shown.typology is one.typology for one in holding)
        return belongs(shown, named, at_issue) or (same_crime and not named.isdisjoint(around))

    return [one for one in crimes if one in holding or is_related(one)]


def without_standing(shown: Sequence[Shown], reach: Reach) -> list[Shown]:
    """A signal that follows money by time alone also names wages and bills. Where it names little else, it is noise."""
    kept = []
    for one in shown:
        named = reach.own(one.rows)
        if one.distinctness is Distinctness.MARK or one.incidental or named.isdisjoint(reach.standing):
            kept.append(one)
        elif total(named - reach.standing) > total(named & reach.standing):
            standing = {row.id for row in named & reach.standing}
            kept.append(replace(one, rows={key: row for key, row in one.rows.items() if key not in standing}))
    return kept


def credible(member: Member, moment: datetime) -> list[Shown]:
    """On the accounts of a trade, a shape of movement shows nothing, unless outsize sums both came and went."""
    crimes = [one for one in member.shown if not one.incidental and _has_its_victim(one, member)]
    if not member.reach.is_a_trade(moment):
        return crimes

    def is_outsize(shown: Shown) -> bool:
        return (
            len({member.reach.is_outgoing(row) for row in member.reach.own(shown.rows) if member.reach.is_outsize(row)})
            > 1
        )

    return [one for one in crimes if one.distinctness > Distinctness.SHAPE or is_outsize(one)]


def role_of(member: Member, candidates: Sequence[Shown], position: int) -> Role | None:
    ids = {row for one in candidates for row in one.rows}
    incidental = [one for one in member.shown if one.incidental and not ids.isdisjoint(one.rows)]
    return role_shown(
        [*candidates, *incidental],
        member.reach,
        own_money(member, member.reach.own(row for one in member.shown for row in one.rows), position),
    )


def own_money(member: Member, named: set[Payment], position: int) -> set[str]:
    """The accounts from which a credit around these rows is the customer's own: a broker's, a lender's, or theirs."""
    reach, words = member.reach, member.reach.policy.explanations.life_event_words
    named = named | reach.funding(named)
    payers = {row.from_account: row for row in named if row.from_account and not reach.is_outgoing(row)}
    outside = [account for account, row in payers.items() if not row.party_customer]
    brokers = HUBS.one(position, accounts=sorted(outside), hub=member.reach.policy.explanations.established_payers).rows
    return set(brokers) | {
        account
        for account, row in payers.items()
        if is_same(row.party_name, member.party.name) or holds(row.party_name, words)
    }


def belongs(shown: Shown, named: set[Payment], scheme: set[Payment]) -> bool:
    """Whether a crime's rows are mostly the scheme's, or the scheme is an episode of a crime by the customer."""
    if mostly(named, scheme):
        return True
    by_the_customer = shown.typology.customer_role is not Role.VICTIM
    marked = shown.distinctness is Distinctness.MARK
    return by_the_customer and bool(named & scheme) and (marked or mostly(scheme, named))


def as_seen_by(shown: Shown, reach: Reach) -> Shown:
    """A crime against whoever pays can show on the payer's own accounts, as a payroll fraud does on the employer's."""
    rows = reach.own(shown.rows)
    if shown.typology.payer_role is Role.VICTIM and rows and all(map(reach.is_outgoing, rows)):
        mirrored = replace(shown.typology, customer_role=Role.VICTIM, payer_role=None, payee_role=Role.SUBJECT)
        return replace(shown, typology=mirrored)
    return shown


def mostly(rows: set[Payment], among: set[Payment]) -> bool:
    return 2 * len(rows & among) >= len(rows)


def _has_its_victim(shown: Shown, member: Member) -> bool:
    """Without a mark, payers are taken for victims only if they have names, and sent most of what passed through."""
    if shown.typology.payer_role is not Role.VICTIM or shown.distinctness is Distinctness.MARK:
        return True

    def credits(one: Shown) -> set[Payment]:
        return {row for row in member.reach.own(one.rows) if not member.reach.is_outgoing(row)}

    own = credits(shown)
    shapes = [credits(one) for one in member.shown if one.distinctness is Distinctness.SHAPE]
    around = min((rows for rows in shapes if rows & own), key=len, default=own)
    return any(row.party_name for row in own) and mostly(around, own) and not _are_partners(own, member.reach)


def _are_partners(credits: set[Payment], reach: Reach) -> bool:
    """A deceived firm finds out at its next reconciliation. One that goes on paying for months was not deceived."""
    rows = sorted(reach.with_their_parties(credits, credits), key=lambda row: row.occurred_at)
    by_payer = reach.activity.by_party(rows).values()
    month = timedelta(reach.policy.detection.review_days)
    return bool(by_payer) and all(is_firm(one[0].party_name, reach.policy) and span(one) > month for one in by_payer)


def adds_a_crime(shown: Shown, told: Sequence[Shown]) -> bool:
    """One payment can be structured and funneled, but it is not lost to two scams."""
    lead = told[0]
    if shown.distinctness is Distinctness.MARK:
        return True
    if shown.typology.customer_role is Role.VICTIM:
        return False
    if shown.distinctness is Distinctness.SHAPE and shown.typology.payer_role is Role.VICTIM:
        # A large check among layered wires shows no fraud on its maker.
        return False
    if shown.distinctness > Distinctness.SHAPE or lead.distinctness is Distinctness.SHAPE:
        return True
    return lead.distinctness < Distinctness.MARK and len(told) < MOST_CRIMES
