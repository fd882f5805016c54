"""Crimes that no signal speaks of. They show only over months, or in who the parties are to each other."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from datetime import timedelta
from decimal import Decimal

from agents.catalogue.typology import Distinctness, typologies
from agents.detectors.activity import DAY, MONTH, before, between, crosses_border, leading_up, since, total
from agents.detectors.names import holds, is_same, shares_surname
from agents.evidence.activity import Movement, Payment
from cases.ledger.rows import Role
from sar.drafting.choosing import PAYROLL_FRAUD, mostly
from sar.drafting.leads import kickbacks, with_earnings
from sar.drafting.patterns import Shown
from sar.drafting.reach import Reach
from sar.drafting.subjects import sells_luxuries
from sar.drafting.ties import Ties
from sar.reports.content import Involved

# Fewer may be chance.
SEVERAL = 3
WEIGHT = 0.5
# The most of what was invested that one payment of returns comes to.
LARGEST_RETURN = Decimal("0.2")
LOAN_WORDS = ("loan", "lending", "sba", "eidl", "ppp")
REMITTANCE_WORDS = ("family", "home", "mother", "father", "mom", "mama", "parents", "remittance", "familia", "casa")
LODGING = {"7011", *map(str, range(3501, 4000))}
ADVERTISING = {"7273", "7311"}
RIDES = {"4121"}
BONDAGE_WORDS = ("debt", "visa", "passport", "transport", "recruitment", "placement")
CLEARING = timedelta(days=14)


def with_recognised(shown: Sequence[Shown], party: Involved, reach: Reach, position: int) -> list[Shown]:
    """A crime that is recognised explains its rows, so signals that would cast their people otherwise give way."""
    recognised = list(_recognised(party, reach, position))

    def gives_way(one: Shown, to: Shown) -> bool:
        named, theirs, crime = reach.own(one.rows), reach.own(to.rows), one.typology
        casts_otherwise = crime.customer_role is not to.typology.customer_role or crime.payee_role is not None
        accuses_its_victims = (crime.payer_role, to.typology.payer_role) == (Role.SUBJECT, Role.VICTIM)
        return (casts_otherwise or accuses_its_victims) and not one.incidental and bool(named) and mostly(named, theirs)

    return [*recognised, *(one for one in shown if not any(gives_way(one, to) for to in recognised))]


def _recognised(party: Involved, reach: Reach, position: int) -> Iterator[Shown]:
    ties = Ties({*filter(None, [party.customer, *(row.party_customer for row in reach.rows)])}, position)
    wages = kickbacks(reach, party.customer, position) if reach.business and party.customer else []
    found: list[tuple[str, str, Collection[Movement]]] = [
        (PAYROLL_FRAUD, "Several employees kept handing much of their wages to a signer.", wages),
        (
            "embezzlement",
            "A firm kept paying its signer, or the signer's firm, sums that were not wages.",
            [] if wages else _diverted(party, reach, ties),
        ),
        ("ponzi", "Several people paid in large sums and were paid small returns.", _invested(party, reach, ties)),
        ("loan_fraud", "Most of a loan went to the firm's owners or on luxuries.", _misspent(party, reach, ties)),
        ("fake_check_scam", "Most of a stranger's check was sent on before it came back.", _sent_on(party, reach)),
        ("unlicensed_remitter", "Many people's remittances were sent abroad in batches.", _remitted(reach)),
        (
            "human_trafficking",
            "Earnings were collected beside lodging and advertising, or for passage, papers or a debt.",
            with_earnings(_stays(reach) or _bonded(reach), reach, position),
        ),
    ]
    for code, summary, rows in found:
        if rows:
            yield Shown(typologies()[code], Distinctness.MARK, WEIGHT, summary, {row.id: row for row in rows})


def _to_owners(party: Involved, rows: Sequence[Payment], ties: Ties) -> list[Payment]:
    return [row for row in rows if ties.is_owner(party.customer, row.party_customer, row.party_name)]


def _diverted(party: Involved, reach: Reach, ties: Ties) -> list[Payment]:
    """What a firm paid a signer beyond their wages, or paid a firm of theirs. It shows on either side's accounts."""
    found = []
    for outgoing, moved in ((True, reach.activity.transfers_out), (False, reach.activity.transfers_in)):
        for rows in reach.activity.by_party(moved).values():
            near, far = (party.customer, party.name), (rows[0].party_customer, rows[0].party_name)
            (firm, _), payee = (near, far) if outgoing else (far, near)
            gainers = [payee, *((one.customer, one.name) for one in ties.owners(payee[0]))]
            if any(signer.is_party(*one) for signer in ties.hired_signers(firm) for one in gainers):
                extra = _beyond_wages(rows, reach)
                found += extra if len(extra) >= SEVERAL and 3 * total(extra) >= total(rows) else []
    received = [row.occurred_at for row in found if not reach.is_outgoing(row)]
    drawn = _to_owners(party, since(reach.activity.transfers_out, min(received)), ties) if received else []
    return [*found, *drawn]


def _beyond_wages(rows: Sequence[Payment], reach: Reach) -> list[Payment]:
    """Wages come by ACH at much the same size, or are called so."""
    sizes = Counter(row.amount for row in rows)

    def is_wage(row: Payment) -> bool:
        alike = sum(count for amount, count in sizes.items() if 20 * abs(amount - row.amount) <= row.amount)
        return holds(row.memo, ("payroll", "salary", "wages")) or (row.channel == "ach" and alike > SEVERAL)

    return [row for row in rows if reach.is_notable([row]) and not is_wage(row)]


def _invested(party: Involved, reach: Reach, ties: Ties) -> list[Payment]:
    """Private persons' large sums, the small ones that kept going back to them, and what the owners drew meanwhile."""
    activity = reach.activity
    large = [row for row in activity.transfers_in if reach.is_private(row) and reach.is_notable([row])]
    stakes, paid = activity.by_party(large), activity.by_party(activity.transfers_out)
    returns = {
        investor: back
        for investor, rows in stakes.items()
        if (back := paid.get(investor)) and back[0].occurred_at > rows[0].occurred_at
        if max(row.amount for row in back) <= LARGEST_RETURN * total(rows)
    }
    # A refund is paid once.
    if len(returns) < SEVERAL or sum(len(back) > 1 for back in returns.values()) < 2:
        return []
    least = min(total(stakes[investor]) for investor in returns) / 2
    staked = [row for rows in stakes.values() if total(rows) >= least for row in rows]
    began = min(row.occurred_at for row in staked)
    # Whoever has earnings to pay the returns from may just have borrowed.
    if 2 * total(staked) < total(row for row in activity.credits if row.occurred_at >= began):
        return []
    drawn = [row for row in _to_owners(party, activity.transfers_out, ties) if row.occurred_at > began]
    return [*staked, *(row for back in returns.values() for row in back), *(set(drawn) - reach.standing)]


def _misspent(party: Involved, reach: Reach, ties: Ties) -> list[Payment]:
    """A firm's loan, with what soon went to its owners and on luxuries, if that was most of it."""
    found: list[Payment] = []
    for loan in reach.activity.transfers_in if reach.business else ():
        if holds(f"{loan.memo or ''} {loan.party_name or ''}", LOAN_WORDS) and not reach.is_private(loan):
            soon = between(reach.activity.debits, loan.occurred_at, loan.occurred_at + 2 * MONTH)
            debits = [row for row in soon if row not in reach.standing and reach.is_notable([row])]
            spent = {*_to_owners(party, debits, ties), *(row for row in debits if sells_luxuries(row.party_name))}
            is_from_outside = not ties.is_owner(party.customer, loan.party_customer, loan.party_name)
            found += [loan, *spent] if is_from_outside and loan.amount <= 2 * total(spent) <= 3 * loan.amount else []
    return found


def _sent_on(party: Involved, reach: Reach) -> list[Payment]:
    """A settled customer's one bad check, of which most went to strangers. A forger takes the money for themselves."""
    activity = reach.activity
    checks = [row for row in reach.rows if row.channel == "check" and not reach.is_outgoing(row) and not row.reverses]
    bad = [row for row in checks if row.status == "returned" or row.id in activity.reversals]
    if reach.business or not 0 < len(bad) < SEVERAL or len({row.from_account for row in bad}) > 1:
        return []
    came, maker = bad[0].occurred_at, bad[0].from_account
    is_settled = bool(before(reach.rows, came - MONTH))
    if not is_settled or activity.dealt_with(maker, came) or is_same(bad[0].party_name, party.name):
        return []
    soon = between(activity.transfers_out, came, bad[-1].occurred_at + CLEARING)
    sent = [
        row
        for row in soon
        if row.channel != "cash" and not activity.dealt_with(activity.party(row), came)
        if not shares_surname(row.party_name, party.name) and not reach.is_a_life_event(row)
        if 20 * row.amount >= total(bad)
    ]
    kept = total(row for row in soon if row.channel == "cash")
    return [*reach.with_returns(bad), *sent] if 2 * total(sent) >= total(bad) > 4 * kept else []


def _remitted(reach: Reach) -> list[Payment]:
    """A mule's senders think that they pay for something. A remitter's say whom the money is for."""
    activity = reach.activity
    batches = [row for row in activity.transfers_out if crosses_border(row) and row.channel != "card"]
    if len(batches) < 2:
        return []
    meanwhile = between(activity.transfers_in, batches[0].occurred_at - MONTH, batches[-1].occurred_at)
    pooled = [row for row in meanwhile if row.channel == "cash" or reach.is_private(row)]
    pooled = [row for row in pooled if row not in reach.standing or holds(row.memo, REMITTANCE_WORDS)]
    worded = [row for row in pooled if holds(row.memo, REMITTANCE_WORDS)]
    is_for_relatives = len(activity.by_party(worded)) >= SEVERAL and 4 * len(worded) >= len(pooled)
    went_abroad = activity.worth(pooled) <= 2 * activity.worth(batches) <= 4 * activity.worth(pooled)
    least = min((row.amount for row in worded), default=0) / 2
    return [*(row for row in pooled if row.amount >= least), *batches] if is_for_relatives and went_abroad else []


def _stays(reach: Reach) -> list[Payment]:
    """Lodging that was followed within a day by cash, again and again, beside payments for classified advertising."""
    activity = reach.activity
    adverts = [row for row in activity.debits if row.mcc in ADVERTISING]
    stays = [row for row in activity.debits if row.mcc in LODGING]
    if len(adverts) < 2:
        return []
    takings = [row for row in activity.transfers_in if row.channel in ("cash", "p2p")]
    takings = [row for row in takings if leading_up(stays, row.occurred_at, 2 * DAY)]
    cash = [row for row in takings if row.channel == "cash"]
    # Others may bank the cash, and hand it over.
    handed = [row for rows in activity.by_party(takings).values() if len(rows) >= SEVERAL for row in rows]
    if not (handed or (len(cash) >= SEVERAL and 2 * len(cash) >= len(activity.cash_in))):
        return []
    first, last = takings[0].occurred_at - 2 * DAY, takings[-1].occurred_at + DAY
    travel = [row for row in activity.debits if row.mcc in LODGING | RIDES]
    return [*adverts, *between(travel, first, last), *reach.with_their_parties(takings)]


def _bonded(reach: Reach) -> list[Payment]:
    """Several people who kept paying one person for their passage, their papers or a debt."""
    paying = reach.activity.by_party(row for row in reach.activity.transfers_in if reach.is_private(row))
    bonded = [rows for rows in paying.values() if sum(holds(row.memo, BONDAGE_WORDS) for row in rows) > 1]
    return [row for rows in bonded for row in rows] if len(bonded) >= SEVERAL and not reach.business else []
