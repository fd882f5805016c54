"""Following a scheme from the alert's customer into the accounts of the other customers that it runs through."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from msgspec.structs import replace

from agents.catalogue.reporting import Follow
from agents.catalogue.typology import Distinctness, typologies
from agents.detectors.activity import total
from agents.evidence.activity import Movement, Payment
from agents.panel.dossier import Concern
from agents.panel.lookback import concerns_over
from agents.policy.policy import Policy
from agents.rules.definition import PREFIX
from cases.ledger.rows import AlertRow, Role
from review.investigations.parties import holders_of
from sar.drafting.choosing import (
    adds_a_crime,
    as_seen_by,
    bearing_on,
    belongs,
    credible,
    own_money,
    role_of,
    without_standing,
)
from sar.drafting.members import Member
from sar.drafting.merchants import trials_beside
from sar.drafting.patterns import Shown, typologies_in
from sar.drafting.reach import Reach
from sar.drafting.reviewing import reviewed_rows
from sar.drafting.scams import likeliest
from sar.drafting.subjects import is_firm, records_of
from sar.reports.amounts import start_of
from sar.reports.content import Involved, Matter

MOST_CUSTOMERS = 25
# What is told of money that was handed on, where no signal speaks of it.
PASS_THROUGH = "rapid_movement"


@dataclass
class Scheme:
    # The alert's customer is first.
    members: list[Member]
    # Hops between accounts that are nobody's here.
    route: list[Movement]
    unread: int
    # The accounts of neighbours who deal with too many for one dealing to tell against them.
    trades: set[str]


class Tracer:
    def __init__(
        self, period: tuple[date, date], policy: Policy, position: int, matter: Matter, chosen: Collection[str] | None
    ) -> None:
        """`chosen` overrules what the signals show on the first customer. It invents no rows."""
        self.period, self.policy, self.position, self.matter, self.chosen = period, policy, position, matter, chosen
        self.members: list[Member] = []
        self.bystanders: list[Member] = []
        # The transactions that the alerts and the investigation are about.
        self.focus: set[Payment] = set()
        self.notes: list[str] = []
        self.read: set[str] = set()
        # Rows that a member's signals named on other accounts.
        self.elsewhere: dict[str, Movement] = {}

    def trace(self, alerts: Sequence[tuple[AlertRow, list[Concern]]], *, guess: bool) -> Scheme:
        """Each alert comes with its own concerns. `guess` takes the rows around an alert that nothing explains."""
        self.notes = [alert.note for alert, _ in alerts if alert.note]
        for alert, _ in alerts:
            if alert.account not in self.read:
                self._start_from(alert, alerts, guess=guess)
        examined = 0
        while (waiting := self._neighbours()) and examined < MOST_CUSTOMERS:
            self._join(self._examine(waiting[0], []))
            examined += 1
        rightful = {row.id for member in self.members for row in member.own_dues()}
        for member in self.members:
            member.rows = {row for row in member.rows if row.id not in rightful}
        own = {account for member in self.members for account in member.party.accounts}
        hops = (row for row in self.elsewhere.values() if row.channel != "card")
        route = [row for row in hops if own.isdisjoint({row.from_account, row.to_account})]
        end = start_of(self.period[1])
        trades = {account for one in self.bystanders if one.reach.is_a_trade(end) for account in one.party.accounts}
        return Scheme(self.members, sorted(route, key=lambda row: (row.occurred_at, row.id)), len(waiting), trades)

    def _start_from(self, alert: AlertRow, alerts: Sequence[tuple[AlertRow, list[Concern]]], *, guess: bool) -> None:
        accounts = holders_of([alert.account], self.position)[alert.account].accounts or [alert.account]
        own = [(other, concerns) for other, concerns in alerts if other.account in accounts]
        member = self._examine(alert.account, [concern for _, concerns in own for concern in concerns])
        reach, first = member.reach, not self.members
        named = reach.own(self.matter.transactions) | self._with_known_subjects(reach)
        focus = named | reach.own(other.transaction for other, _ in own if other.transaction)
        self.focus = focus
        reach.put_at_issue(focus)
        if not (kept := without_standing(member.shown, reach)) and not focus:
            reach.put_at_issue(reach.standing)
        else:
            member.shown = kept
        wanted = list(self.chosen or filter(None, [self.matter.typology])) if first else []
        by_hand = [one for one in member.shown if one.typology.code in wanted]
        candidates = by_hand or bearing_on(member, focus, alert.raised_at)
        decided = typologies().get(wanted[0]) if wanted else None
        role = member.party.role or (decided.customer_role if decided else role_of(member, candidates, self.position))
        if not self._tell(member, candidates, alert.raised_at, role) and guess:
            # A bank's own rule points to no crime, but it does say which rows are at issue.
            of_rules = [one for _, concerns in own for one in concerns if one.code.startswith(PREFIX)]
            ruled = reach.own(row.id for one in of_rules for row in one.payments)
            member.rows |= reach.with_returns(named or ruled or self._around(alert, reach))
            if not wanted and role is not Role.VICTIM:
                self._tell_pass_through(member)
        if member.role is Role.VICTIM:
            self._complete_loss(member, focus)
        member.rows |= reach.with_returns(reach.with_their_parties(named, named) | focus) - member.funding
        for shown in member.shown:
            if shown.incidental and shown not in member.told:
                member.rows |= reach.own(shown.rows)
                member.told.append(shown)
        if decided and not member.party.confirmed and not decided.story.incidental:
            member.party = replace(member.party, role=decided.customer_role)
        if first and self.chosen is not None:
            member.told = [one for one in member.told if one.typology.code in self.chosen]
        self.members.append(member)

    def _tell(self, member: Member, candidates: Sequence[Shown], moment: datetime, role: Role | None) -> bool:
        """Takes the likeliest crime that fits the customer's role, and then those that are mostly in the same rows."""
        reach = member.reach
        fitting = [one for one in candidates if one.typology.customer_role is role]
        if not fitting:
            # No crime fits the role, and the transactions are still the ones at issue.
            for shown in candidates[:1]:
                member.rows |= reach.with_returns(reach.with_their_parties(reach.own(shown.rows)))
            if role is Role.SUBJECT:
                member.rows |= reach.funding(member.rows)
            return bool(member.rows)
        lead = fitting[0]
        member.told = [lead]
        # A session or an identity names no payment.
        named = next((reach.own(one.rows) for one in fitting if one.rows), set())
        if role is Role.VICTIM and lead.distinctness < Distinctness.MARK:
            named = reach.beyond_ordinary(named, named) | (named & self.focus) or named
        self._take(member, lead, named or reach.debits_around([moment]))
        for shown in credible(member, moment):
            named = reach.own(shown.rows)
            if shown is lead or shown.typology.customer_role is not role:
                continue
            if role is Role.VICTIM and lead.distinctness is Distinctness.MARK:
                # The mark says when it happened. A builder who was paid in another month had no part in it.
                named.intersection_update(reach.during(member.rows))
            if named and (
                belongs(shown, named, member.rows | member.funding) or (shown in fitting and role is Role.VICTIM)
            ):
                is_named = adds_a_crime(shown, member.told)
                member.told += [shown] if is_named else []
                passed_on = named & reach.proceeds(member.rows, small=True)
                self._take(member, shown, reach.beyond_ordinary(named, member.rows) | passed_on, follow=is_named)
        if role is Role.VICTIM and lead.distinctness < Distinctness.MARK and len(member.told) == 1:
            decided = self.chosen or self.matter.typology
            member.told = [lead if decided else likeliest(member, fitting, self.notes)]
        return True

    def _tell_pass_through(self, member: Member) -> None:
        """No signal speaks, as where it has gone on for months, but others' money was handed on nearly whole."""
        reach = member.reach
        rows = member.rows | reach.handed_on([row for row in member.rows if reach.is_outgoing(row)])
        theirs = own_money(member, rows, self.position)
        credits = {row for row in rows if not reach.is_outgoing(row) and row.from_account not in theirs}
        debits = reach.handed_on(credits)
        if len(debits) > 1 and 2 * total(debits) >= total(row for row in member.rows if reach.is_outgoing(row)):
            summary = "Credits were handed on nearly whole."
            named: dict[str, Movement] = {row.id: row for row in credits | debits}
            member.told = [Shown(typologies()[PASS_THROUGH], Distinctness.SHAPE, 0, summary, named)]
            self._take(member, member.told[0], credits | debits)

    def _complete_loss(self, member: Member, at_issue: set[Payment]) -> None:
        """What else was spent while it lasted, where all that money was found, and what the payees sent back."""
        reach, follows = member.reach, {way for one in member.typologies for way in one.story.follows}
        member.rows |= {row for row in at_issue if reach.is_outgoing(row) and not reach.is_internal(row)}
        if Follow.FUNDING in follows:
            member.rows |= reach.spending_during(member.rows)
            payees = {reach.counterparty(row) for row in member.rows} - {None}
            back = {row for row in reach.during(member.rows) if row.from_account in payees and not row.reverses}
            member.funding |= (reach.funding(member.rows) | back | at_issue) - member.rows

    def _with_known_subjects(self, reach: Reach) -> set[Payment]:
        subjects = [one for one in self.matter.parties if one.role is Role.SUBJECT and one.confirmed]
        accounts = {account for party in subjects for account in party.accounts}
        return {row for row in reach.rows if reach.counterparty(row) in accounts}

    def _around(self, alert: AlertRow, reach: Reach) -> set[Payment]:
        """With no pattern: the alert's transaction and the others with that party, or else the days under review."""
        if alerted := reach.by_id.get(alert.transaction or ""):
            party = reach.counterparty(alerted)
            theirs = {alerted, *(row for row in reach.rows if party and reach.counterparty(row) == party)}
            return theirs | reach.debits_around([alerted.occurred_at]) | reach.proceeds(theirs)
        start = alert.raised_at - timedelta(self.policy.detection.review_days)
        recent = [row for row in reach.rows if start <= row.occurred_at <= alert.raised_at] or reach.rows
        return {row for row in recent if row.channel != "card"} or set(recent)

    def _examine(self, account: str, concerns: list[Concern]) -> Member:
        holder = holders_of([account], self.position)[account]
        accounts = tuple(dict.fromkeys([account, *holder.accounts]))
        self.read.update(accounts)
        known = next((one for one in self.matter.parties if account in one.accounts and one.confirmed), Involved())
        party = Involved(
            name=holder.name or "",
            accounts=accounts,
            customer=holder.customer,
            role=known.role,
            confirmed=known.confirmed,
        )
        rows = reviewed_rows(accounts, self.period, self.position).rows
        start, end = start_of(self.period[0]), start_of(self.period[1] + timedelta(1))
        found = concerns_over(account, start, end, self.policy, self.position)
        # A new device at some time in the year says nothing of this matter. The alert's own concerns have its session.
        concerns = [*concerns, *(one for one in found if any(isinstance(row, Movement) for row in one.rows))]
        shown = typologies_in(concerns, self.policy, self.chosen or [self.matter.typology or ""])
        record = records_of([party], self.position).get(party.customer)
        business = record.kind == "business" if record and record.kind else is_firm(party.name, self.policy)
        reach = Reach(accounts, rows, self.policy, business=business)
        return Member(party, reach, [as_seen_by(one, reach) for one in shown])

    def _take(self, member: Member, shown: Shown, named: set[Payment], *, follow: bool = True) -> None:
        reach, follows = member.reach, shown.typology.story.follows if follow else ()
        rows = reach.with_returns(reach.with_their_parties(named, self.focus) or named)
        if Follow.NEARBY in follows:
            rows |= reach.debits_around(row.occurred_at for row in rows if reach.is_outgoing(row))
        if (
            member.told
            and Follow.MERCHANTS in member.told[0].typology.story.follows
            and shown.distinctness < Distinctness.MARK
            or Follow.MERCHANTS in follows
        ):
            rows = {row for row in rows if row.channel == "card"}
        if Follow.MERCHANTS in follows:
            trials = trials_beside(rows, self.policy, self.position)
            rows |= reach.own(row.id for row in trials)
            self.elsewhere |= {row.id: row for row in trials if row.id not in reach.by_id}
        funding = reach.funding(rows) if Follow.FUNDING in follows else set()
        if Follow.PROCEEDS in follows:
            rows |= reach.proceeds(rows)
        if member.role is Role.VICTIM:
            funding |= {row for row in rows if reach.is_internal(row) or not reach.is_outgoing(row)}
            member.funding |= funding
            member.rows |= rows - funding
        else:
            member.rows |= rows | funding
        self.elsewhere |= {key: row for key, row in shown.rows.items() if key not in reach.by_id}

    def _neighbours(self) -> list[str]:
        """An account of each customer on the far side who has not been read, those with the most money first."""
        sums: Counter[str] = Counter()
        for member in self.members:
            for row in member.rows:
                if row.party_customer and (account := member.reach.counterparty(row)):
                    sums[account] += int(row.amount)
        ends = {end for row in self.elsewhere.values() for end in (row.from_account, row.to_account) if end} - self.read
        sums.update({one.id: 0 for one in holders_of(ends, self.position).values() if one.customer} if ends else {})
        return sorted(sums.keys() - self.read, key=lambda account: (-sums[account], account))

    def _join(self, member: Member) -> None:
        """A neighbour is in the scheme if their own accounts show a crime in the same transactions."""
        reach, named_here = member.reach, member.reach.own(self.elsewhere)
        places = {other.far_role(row) for other in self.members for row in other.rows if row.id in reach.by_id}
        shared = reach.own(row.id for other in self.members for row in other.rows) | named_here
        ids = {row.id for row in shared}
        reach.put_at_issue(shared - named_here)
        member.shown = without_standing(member.shown, reach)
        moment = min((row.occurred_at for row in shared), default=start_of(self.period[0]))
        tied = [one for one in credible(member, moment) if not ids.isdisjoint(one.rows)]
        received = {row for row in shared if not reach.is_outgoing(row)}
        role = member.party.role or (Role.SUBJECT if received else role_of(member, tied, self.position))
        if (Role.VICTIM in places or not received) and reach.is_a_trade(moment) and not member.party.confirmed:
            # An employer, or a firm that only paid in, can at most show that it was the victim.
            tied, role = [one for one in tied if one.distinctness is Distinctness.MARK], Role.VICTIM
            tied = [one for one in tied if one.typology.customer_role is role]
        elif Role.VICTIM in places and not member.party.confirmed:
            # A victim's money also moves fast. Only having victims of their own can show them to be more.
            tied = [one for one in tied if one.typology.payer_role is Role.VICTIM]
            tied = tied if role is Role.SUBJECT else []
        self._tell(member, tied, moment, role)
        if not member.told and (tried := {row for row in named_here if row.channel == "card"}):
            self._join_cardholder(member, tried)
        elif not member.told and Role.VICTIM not in places and role is not Role.VICTIM:
            self._carry_on(member, shared, named_here)
        if member.told:
            if member.role is Role.VICTIM:
                self._complete_loss(member, shared)
            member.rows |= shared - member.funding
            self.members.append(member)
        else:
            self.bystanders.append(member)

    def _join_cardholder(self, member: Member, tried: set[Payment]) -> None:
        """Too few trials for a signal of their own, at the merchants where the others' cards were tried."""
        leads = [one for other in self.members for one in other.told if Follow.MERCHANTS in one.typology.story.follows]
        if leads and (tried := tried - member.reach.standing):
            member.told = leads[:1]
            self._take(member, leads[0], tried)

    def _carry_on(self, member: Member, shared: set[Payment], named_here: set[Payment]) -> None:
        """Their own signals are silent, but another's named their rows, or they passed most of the money on."""
        reach = member.reach
        leads = [other.told[0] for other in self.members if other.typologies and other.role is Role.SUBJECT]
        if not leads:
            return
        received = sum(row.amount for row in shared if not reach.is_outgoing(row))
        passed_on = sum(row.amount for row in reach.proceeds(shared))
        follows = Follow.PROCEEDS in leads[0].typology.story.follows
        if any(row.channel == "cash" for row in named_here) or (follows and 0 < received <= 2 * passed_on):
            member.told = leads[:1]
            self._take(member, leads[0], shared)
        elif follows and self._fed_the_chain(member, shared):
            member.told = leads[:1]
            self._take(member, leads[0], shared | reach.handed_on([row for row in shared if reach.is_outgoing(row)]))

    def _fed_the_chain(self, member: Member, shared: set[Payment]) -> bool:
        """Whether what they paid in had just come from others, and more than once. Once may be any buyer."""
        paid = {row for row in shared if member.reach.is_outgoing(row)}
        theirs = own_money(member, paid, self.position)
        came = [row for row in member.reach.handed_on(paid) if row.from_account not in theirs]
        return len(paid) > 1 and 2 * total(came) >= total(paid)
