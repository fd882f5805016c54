"""Which of the crimes that a customer's accounts show belong in this report."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from agents.catalogue.typology import Distinctness, typologies
from agents.detectors.activity import MONTH, in_order, span, total
from agents.detectors.names import core_of, holds, is_same
from agents.evidence.activity import Payment
from cases.ledger.rows import Role
from review.investigations.parties import HUBS
from sar.drafting.members import Member
from sar.drafting.patterns import Shown, role_shown
from sar.drafting.reach import Reach
from sar.drafting.scams import SUDDEN
from sar.drafting.subjects import is_firm

# No mere shape of movement is named after this many.
MOST_CRIMES = 3
WEEK = timedelta(weeks=1)
# What is told of wages that their receivers passed on to one person.
PAYROLL_FRAUD = "ghost_payroll"
BUST_OUT = "bust_out"
MISDIRECTED = "compromise_proceeds"
TAKEOVER = "account_takeover"
SAVINGS_WORDS = ("ira", "401k", "403b", "roth", "heloc", "annuity", "brokerage", "retirement", "redemption")


def bearing_on(member: Member, focus: set[Payment], moment: datetime) -> list[Shown]:
    """A year holds many things. These are the crimes in the transactions at issue, or else close to the alert."""
    crimes, days = credible(member, moment), timedelta(member.reach.policy.detection.review_days)
    # An alert on a credit is about what was then done with it, too.
    dealings = {row.id for row in member.reach.with_their_parties(focus) | focus | member.reach.handed_on(focus)}
    holding = [one for one in crimes if not dealings.isdisjoint(one.rows)]
    if not holding:
        distances = {one: min((abs(r.occurred_at - moment) for r in one.rows.values()), default=None) for one in crimes}
        near = {one: away for one, away in distances.items() if away is not None and (away <= days or not focus)}
        holding = sorted(near, key=lambda one: _gravity(one) / (1 + near[one] / WEEK))[-1:]
    at_issue = member.reach.own(row for one in holding for row in one.rows)
    around = set(member.reach.during(at_issue))
    elsewhere = {row for one in holding for row in one.rows} - member.reach.by_id.keys()

    def is_related(shown: Shown) -> bool:
        # The two may meet on other people's accounts, as where relatives bank the cash and then hand it over.
        meets = shown.distinctness > Distinctness.SHAPE and not elsewhere.isdisjoint(shown.rows)
        return shown in holding or meets or belongs(shown, member.reach.own(shown.rows), at_issue)

    related = list(filter(is_related, crimes))

    def is_beside(shown: Shown) -> bool:
        """Another sign of one of those crimes at the same time, as the tests before a spree are."""
        named = member.reach.own(shown.rows)
        return bool(named) and named <= around and any(shown.typology is one.typology for one in related)

    return [one for one in crimes if one in related or is_beside(one)]


def _gravity(shown: Shown) -> float:
    return shown.weight * (1 + shown.distinctness) * float(total(shown.rows.values()))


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
    crimes = [one for one in crimes if not _spent_their_own(one, member.reach)]
    crimes = [one for one in crimes if not _outlasts_a_takeover(one, member) and not _has_many_payers(one, member)]
    if not member.reach.is_a_trade(moment):
        return crimes
    crimes = [one for one in crimes if not _is_a_bounced_invoice(one, member.reach) and not _was_meant(one, member)]

    def is_outsize(shown: Shown) -> bool:
        return (
            len({member.reach.is_outgoing(row) for row in member.reach.own(shown.rows) if member.reach.is_outsize(row)})
            > 1
        )

    return [one for one in crimes if one.distinctness > Distinctness.SHAPE or is_outsize(one)]


def _outlasts_a_takeover(shown: Shown, member: Member) -> bool:
    """A thief is in a hurry. Payments that go on for weeks with no complaint are better told as the scam they show."""
    if shown.typology.code != TAKEOVER or member.complained:
        return False
    paid = in_order(member.reach.own(shown.rows))
    scams = [one for one in member.shown if (signs := one.typology.story.signs) and not signs.burst_on]
    return bool(paid and scams) and span(paid) > SUDDEN


def _has_many_payers(shown: Shown, member: Member) -> bool:
    """A compromised mailbox misdirects a payment or two. Many private senders point to a mule."""
    if shown.typology.code != MISDIRECTED or shown.distinctness is Distinctness.MARK:
        return False
    reach = member.reach
    credits = [row for row in reach.own(shown.rows) if not reach.is_outgoing(row)]
    return len({row.from_account for row in credits if reach.is_private(row)}) > 2


def _spent_their_own(shown: Shown, reach: Reach) -> bool:
    """A bust-out takes credit, or a deposit that came back. An account that pays by wire or check holds money."""
    rows = reach.own(shown.rows)
    if shown.typology.code != BUST_OUT or not all(map(reach.is_outgoing, rows)):
        return False
    paying = {row.from_account for row in reach.activity.debits if row.channel not in ("card", "cash")}
    return {row.from_account for row in rows} <= paying


def _is_a_bounced_invoice(shown: Shown, reach: Reach) -> bool:
    """Every firm has a customer's check come back now and then, and goes on paying its bills meanwhile."""
    if shown.distinctness is not Distinctness.MARK or shown.typology.payer_role is not Role.VICTIM:
        return False
    credits = [row for row in reach.own(shown.rows) if not reach.is_outgoing(row)]
    returned = [row for row in credits if row.status == "returned" or row.id in reach.activity.reversals]
    payers = {row.from_account for row in returned}
    # Forged checks come in a run from one maker, or from makers who never paid otherwise.
    are_customers = payers <= {row.from_account for row in reach.activity.credits}
    are_isolated = len(returned) == 1 or (are_customers and len(payers) == len(returned))
    return bool(returned) and are_isolated and not any(map(reach.is_outsize, returned))


def _was_meant(shown: Shown, member: Member) -> bool:
    """A deceived firm finds out at its next reconciliation, and does not go on wiring the same payees."""
    reach = member.reach
    if shown.typology.customer_role is not Role.VICTIM or shown.distinctness is Distinctness.MARK or member.complained:
        return False
    wires = {row for row in reach.own(shown.rows) if row.channel == "wire" and reach.is_outgoing(row)}
    by_payee = reach.activity.by_party(in_order(reach.with_their_parties(wires, wires))).values()
    lasting = [row for rows in by_payee if len(rows) > 2 and span(rows) > MONTH for row in rows if row in wires]
    return 2 * total(lasting) > total(reach.own(shown.rows))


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
    reach = member.reach
    named = named | reach.funding(named)
    payers = {row.from_account: row for row in named if row.from_account and not reach.is_outgoing(row)}
    outside = [account for account, row in payers.items() if not row.party_customer]
    brokers = HUBS.one(position, accounts=sorted(outside), hub=member.reach.policy.explanations.established_payers).rows
    theirs = set(brokers) | {
        account
        for account, row in payers.items()
        if is_same(row.party_name, member.party.name) or (not reach.business and _is_from_savings(row, reach))
    }
    return {account for account in theirs if not _is_for_another(payers[account], member.party.name)}


def _is_from_savings(credit: Payment, reach: Reach) -> bool:
    return reach.is_a_life_event(credit) or holds(credit.memo, SAVINGS_WORDS)


def _is_for_another(credit: Payment, holder: str) -> bool:
    return bool(credit.own_name and holder) and set(core_of(credit.own_name)).isdisjoint(core_of(holder))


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
    if not rows or not all(map(reach.is_outgoing, rows)):
        return shown
    typology = typologies()[PAYROLL_FRAUD] if _are_wages_handed_over(shown, reach) else shown.typology
    if typology.payer_role is not Role.VICTIM:
        return shown
    mirrored = replace(typology, customer_role=Role.VICTIM, payer_role=None, payee_role=Role.SUBJECT)
    return replace(shown, typology=mirrored)


def _are_wages_handed_over(shown: Shown, reach: Reach) -> bool:
    """Whether the customer did no more than pay wages, which several of their receivers passed to one account."""
    rows = reach.own(shown.rows)
    are_wages = all(row.channel == "ach" and not is_firm(row.party_name, reach.policy) for row in rows)
    staff = {row.to_account for row in rows}
    onward = {(row.from_account, row.to_account) for row in shown.rows.values() if row.from_account in staff}
    converges = len({payee for _, payee in onward if payee}) < sum(bool(payee) for _, payee in onward)
    return reach.business and are_wages and rows <= reach.standing and converges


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
    payers = {row.from_account for row in own}
    if 2 * total(row for row in member.reach.activity.debits if row.to_account in payers) > total(own):
        # They only sent back what they had been sent.
        return False
    sent_most = mostly(around, own) or 2 * total(around & own) >= total(around)
    return any(row.party_name for row in own) and sent_most and not _are_partners(own, member.reach)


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
