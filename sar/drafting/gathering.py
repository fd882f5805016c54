"""One customer's part of a scheme: the crimes that are told of them, and all the transactions of those crimes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from agents.catalogue.reporting import Follow
from agents.catalogue.typology import Distinctness, typologies
from agents.detectors.activity import total
from agents.evidence.activity import Movement, Payment
from cases.ledger.rows import Role
from sar.drafting.choosing import adds_a_crime, belongs, credible, own_money
from sar.drafting.members import Member
from sar.drafting.patterns import Shown
from sar.drafting.scams import likeliest

# What is told of money that was handed on, where no signal speaks of it.
PASS_THROUGH = "rapid_movement"


def pass_through(rows: set[Payment]) -> Shown:
    named: dict[str, Movement] = {row.id: row for row in rows}
    return Shown(typologies()[PASS_THROUGH], Distinctness.SHAPE, 0, "Credits were handed on nearly whole.", named)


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

    def _add(self, member: Member, shown: Shown, *, at_issue: bool) -> None:
        reach, named = member.reach, member.reach.own(shown.rows)
        if member.role is Role.VICTIM and member.told[0].distinctness is Distinctness.MARK:
            # The mark says when it happened. A builder who was paid in another month had no part in it.
            named.intersection_update(reach.during(member.rows))
        if named and (at_issue or belongs(shown, named, member.rows | member.funding)):
            is_named = adds_a_crime(shown, member.told)
            member.told += [shown] if is_named else []
            passed_on = named & reach.proceeds(member.rows, small=True)
            self.take(member, shown, reach.beyond_ordinary(named, member.rows) | passed_on, follow=is_named)

    def take(self, member: Member, shown: Shown, named: set[Payment], *, follow: bool = True) -> None:
        reach, follows = member.reach, shown.typology.story.follows if follow else ()
        if shown.distinctness < Distinctness.MARK and member.role is not Role.VICTIM:
            named = reach.beyond_the_trade(named, member.rows)
        rows = reach.with_their_parties(named, self.focus) or named
        if Follow.NEARBY in follows:
            rows |= reach.debits_around(row.occurred_at for row in rows if reach.is_outgoing(row))
        if member.follows == {Follow.MERCHANTS}:
            rows = reach.card_run(rows)
        funding = reach.funding(rows) if Follow.FUNDING in follows else set()
        if Follow.PROCEEDS in follows:
            rows |= reach.proceeds(reach.with_returns(rows))
        if member.role is Role.VICTIM:
            funding |= {row for row in rows if not reach.is_loss(row) and not row.reverses}
            member.funding |= funding
            member.rows |= reach.with_returns(rows - funding)
        else:
            member.rows |= reach.with_returns(rows) | funding
        self.elsewhere |= {key: row for key, row in shown.rows.items() if key not in reach.by_id}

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

    def complete_loss(self, member: Member, at_issue: set[Payment]) -> None:
        """What else was spent while it lasted, where all that money was found, and what the payees sent back."""
        reach = member.reach
        member.rows |= reach.with_returns(set(filter(reach.is_loss, at_issue)))
        if Follow.FUNDING in member.follows:
            member.rows |= reach.with_returns(reach.spending_during(member.rows))
            payees = {reach.counterparty(row) for row in member.rows} - {None}
            back = {row for row in reach.during(member.rows) if row.from_account in payees}
            member.funding |= (reach.funding(member.rows) | back | at_issue) - member.rows
