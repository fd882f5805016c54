"""One customer's part of a scheme: the crimes that are told of them, and all the transactions of those crimes."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from operator import attrgetter

from agents.catalogue.reporting import Follow
from agents.catalogue.typology import Distinctness, typologies
from agents.detectors.activity import total
from agents.detectors.names import shares_surname
from agents.evidence.activity import Movement, Payment
from cases.ledger.rows import Role
from sar.drafting.choosing import adds_a_crime, belongs, credible, own_money
from sar.drafting.members import Member
from sar.drafting.patterns import Shown
from sar.drafting.scams import likeliest

# What is told of money that was handed on, where no signal speaks of it.
PASS_THROUGH = "rapid_movement"
# And of an older adult's money that keeps going to one person.
DRAIN = "elder_exploitation"
MULE = "mule"
PAYER, PAYEE = attrgetter("from_account"), attrgetter("to_account")


def shape_of(code: str, summary: str, rows: set[Payment]) -> Shown:
    """For a crime that is told though no signal speaks of it."""
    named: dict[str, Movement] = {row.id: row for row in rows}
    return Shown(typologies()[code], Distinctness.SHAPE, 0, summary, named)


def pass_through(rows: set[Payment]) -> Shown:
    return shape_of(PASS_THROUGH, "Credits were handed on nearly whole.", rows)


def _is_a_mule(member: Member) -> bool:
    """A private person who kept passing on what unrelated private persons at other banks had sent."""
    reach = member.reach
    credits = [row for row in member.rows if not reach.is_outgoing(row)]
    payees = {reach.counterparty(row) for row in member.rows if reach.is_outgoing(row)}
    sent = [
        row
        for row in credits
        if reach.is_private(row) and not row.party_customer and row.from_account not in payees
        if not shares_surname(row.party_name, member.party.name)
    ]
    is_a_habit = len(sent) > 2 and len({row.from_account for row in sent}) > 1
    return not reach.business and is_a_habit and 4 * total(sent) >= 3 * total(credits)


def joined_to(rows: Collection[Movement], hops: Collection[Movement]) -> set[Movement]:
    """The hops that lead on from these rows' payees, or up to their payers. A signal's trail has dead ends too."""
    joined: set[Movement] = set()
    for near, far in ((PAYER, PAYEE), (PAYEE, PAYER)):
        reached = set(map(far, rows)) - {None}
        while more := {row for row in hops if near(row) in reached} - joined:
            joined |= more
            reached |= set(map(far, more)) - {None}
    return joined


@dataclass
class Gatherer:
    position: int
    # Whether a person chose the typology.
    decided: bool
    # What the alerts' senders wrote.
    notes: Sequence[str] = ()
    # The transactions that the alerts and the investigation are about.
    focus: set[Payment] = field(default_factory=set)
    # Rows that a member's signals named on other accounts.
    elsewhere: dict[str, Movement] = field(default_factory=dict)

    def tell(self, member: Member, candidates: Sequence[Shown], moment: datetime, role: Role | None) -> None:
        """Takes the likeliest crime that fits the customer's role, and then those that are mostly in the same rows."""
        reach, is_victim = member.reach, role is Role.VICTIM
        fitting = [one for one in candidates if one.typology.customer_role is role]
        if not fitting:
            # No crime fits the role, and the transactions are still the ones at issue.
            for shown in candidates[:1]:
                member.rows |= reach.with_returns(reach.with_their_parties(reach.own(shown.rows)))
            if role is Role.SUBJECT:
                member.rows |= reach.funding(member.rows)
            return
        lead = fitting[0]
        member.told, is_marked = [lead], lead.distinctness is Distinctness.MARK
        # A session or an identity names no payment.
        named = next((reach.own(one.rows) for one in fitting if one.rows), set())
        if is_victim and not is_marked:
            named = reach.beyond_ordinary(named, named) | (named & self.focus) or named
        self.take(member, lead, named or reach.debits_around([moment]))
        for shown in credible(member, moment):
            if shown is not lead and shown.typology.customer_role is role:
                self._add(member, shown, at_issue=is_victim and shown in fitting)
        if is_victim and not is_marked and not member.told[1:] and not self.decided:
            member.told = [likeliest(member, fitting, self.notes)]
        if lead.typology.code == PASS_THROUGH and not member.told[1:] and not self.decided and _is_a_mule(member):
            member.told.insert(0, shape_of(MULE, "Strangers' money was passed on to others.", member.rows))

    def _add(self, member: Member, shown: Shown, *, at_issue: bool) -> None:
        reach, named = member.reach, member.reach.own(shown.rows)
        is_marked = member.told[0].distinctness is Distinctness.MARK
        if member.role is Role.VICTIM and is_marked:
            # The mark says when it happened. A builder who was paid in another month had no part in it.
            named.intersection_update(reach.during(member.rows))
        credits = {row for row in named if not reach.is_outgoing(row)}
        is_outranked = is_marked and shown.distinctness < Distinctness.MARK and member.role is Role.SUBJECT
        if is_outranked and credits and credits.isdisjoint(member.rows):
            # The mark says which money it was. The price of a car that came in the same week was other money.
            return
        if named and (at_issue or belongs(shown, named, member.rows | member.funding)):
            # A kite and a bust-out both end in a returned deposit, which is then no crime of its own.
            is_its_end = is_marked and member.role is Role.SUBJECT and bool(credits) and credits <= member.rows
            is_named = adds_a_crime(shown, member.told) and not (is_its_end and shown.distinctness is Distinctness.MARK)
            member.told += [shown] if is_named else []
            passed_on = named & reach.proceeds(member.rows, small=True)
            self.take(member, shown, reach.beyond_ordinary(named, member.rows) | passed_on, follow=is_named)

    def take(self, member: Member, shown: Shown, named: set[Payment], *, follow: bool = True) -> None:
        reach, follows = member.reach, shown.typology.story.follows if follow else ()
        if shown.distinctness < Distinctness.MARK and member.role is not Role.VICTIM:
            named = reach.beyond_the_trade(named, member.rows)
        rows = reach.with_their_parties(named, self.focus) or named
        if member.role is Role.SUBJECT and Follow.FUNDING in follows:
            rows |= reach.like_deposits(rows)
        if Follow.NEARBY in follows:
            rows |= reach.debits_around(row.occurred_at for row in rows if reach.is_outgoing(row))
        if member.follows == {Follow.MERCHANTS}:
            rows = reach.card_run(rows)
        funding = reach.funding(rows) if Follow.FUNDING in follows else set()
        if member.role is Role.SUBJECT:
            # The rest of the same money is the scheme's too, whichever way it left.
            rows |= reach.handed_on(funding)
        if Follow.PROCEEDS in follows:
            rows |= reach.proceeds(reach.with_returns(rows))
            rows |= reach.like_purchases(rows)
        at_issue = reach.own(row.id for row in self.focus)
        sure = reach.with_their_parties(at_issue, at_issue)
        sure |= reach.own(shown.rows) if shown.distinctness is Distinctness.MARK else set()
        everyday = reach.everyday_trade(rows | funding) - sure
        rows, funding = rows - everyday or rows, funding - everyday
        if member.role is Role.VICTIM:
            funding |= {row for row in rows if not reach.is_loss(row) and not row.reverses}
            member.funding |= funding
            member.rows |= reach.with_returns(rows - funding)
        else:
            # Counting a move between the customer's own accounts would count the same money twice.
            member.funding |= set(filter(reach.is_internal, funding - rows - member.rows))
            member.rows |= reach.with_returns(rows) | (funding - member.funding)
        hops = [row for key, row in shown.rows.items() if key not in reach.by_id]
        # Cash that is spread over several people's accounts has no trail to be on.
        is_spread = all(row.channel == "cash" for row in shown.rows.values())
        self.elsewhere |= {row.id: row for row in (hops if is_spread else joined_to(member.rows, hops))}

    def tell_pass_through(self, member: Member) -> None:
        """No signal speaks, as where it has gone on for months, but others' money was handed on nearly whole."""
        reach, paid = member.reach, [row for row in member.rows if member.reach.is_outgoing(row)]
        rows = member.rows | reach.handed_on(paid)
        theirs = own_money(member, rows, self.position)
        credits = {row for row in rows if not reach.is_outgoing(row) and row.from_account not in theirs}
        debits = reach.handed_on(credits)
        # A private person does so once with the price of a house or a car.
        if (len(debits) > 1 or (debits and reach.business)) and 2 * total(debits) >= total(paid):
            member.told = [pass_through(credits | debits)]
            self.take(member, member.told[0], credits | debits)

    def tell_drain(self, member: Member, moment: datetime) -> None:
        """No signal speaks, as where it grew slowly, but an older adult has taken to paying someone large sums."""
        if rows := member.reach.new_dependants(moment):
            member.told = [shape_of(DRAIN, "A new payee was paid large sums again and again.", rows)]
            # What was taken for want of a pattern is no longer at issue.
            member.rows = set()
            self.take(member, member.told[0], rows)

    def complete_loss(self, member: Member, at_issue: set[Payment]) -> None:
        """What else was spent while it lasted, where all that money was found, and what the payees sent back."""
        reach = member.reach
        lost = set(filter(reach.is_loss, at_issue))
        marked = reach.own(row for one in member.told if one.distinctness is Distinctness.MARK for row in one.rows)
        member.rows -= reach.lone_bills(member.rows) - marked
        member.rows |= reach.with_returns(lost | reach.with_their_parties(lost))
        member.rows |= reach.with_returns(reach.strangers_paid_alike(member.rows))
        if Follow.FUNDING in member.follows:
            if not marked:
                member.rows |= reach.first_requests(member.rows)
            member.rows |= reach.with_returns(reach.spending_during(member.rows))
            member.rows |= reach.like_purchases(member.rows)
            payees = {reach.counterparty(row) for row in member.rows} - {None}
            back = {row for row in reach.during(member.rows) if row.from_account in payees}
            member.funding |= (reach.funding(member.rows) | back | at_issue) - member.rows
