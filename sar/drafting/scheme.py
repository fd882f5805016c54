"""Following a scheme from the alert's customer into the accounts of the other customers that it runs through."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from msgspec.structs import replace

from agents.catalogue.reporting import Follow
from agents.catalogue.typology import Distinctness, typologies
from agents.detectors.activity import in_order, total
from agents.evidence.activity import Movement, Payment
from agents.panel.dossier import Concern
from agents.panel.lookback import concerns_over
from agents.policy.policy import Policy
from agents.rules.definition import PREFIX
from cases.ledger.rows import AlertRow, Role
from review.investigations.parties import holders_of
from sar.drafting.choosing import (
    PAYROLL_FRAUD,
    as_seen_by,
    bearing_on,
    credible,
    own_money,
    role_of,
    without_standing,
)
from sar.drafting.gathering import Gatherer, joined_to, pass_through, shape_of
from sar.drafting.leads import fellow_payers, like_credits, trials_beside
from sar.drafting.members import Member
from sar.drafting.patterns import Shown, typologies_in
from sar.drafting.reach import SAME_MONEY, Reach
from sar.drafting.recognising import with_recognised
from sar.drafting.reviewing import reviewed_rows
from sar.drafting.subjects import is_business, is_older_adult
from sar.reports.amounts import start_of
from sar.reports.content import Involved, Matter
from sar.reports.particulars import records_of

MOST_CUSTOMERS = 25
# A victim may borrow from a friend or two.
FEEDER_SENDERS = 3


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
        self.gatherer = Gatherer(position, decided=bool(chosen or matter.typology))
        self.members: list[Member] = []
        self.bystanders: list[Member] = []
        self.read: set[str] = set()
        # The ids of the transactions that the alerts and the investigation name.
        self.at_issue: set[str] = set()
        # Rows that only resemble the scheme's. They are part of it if their payer's own accounts bear that out.
        self.leads: dict[str, Movement] = {}

    def trace(self, alerts: Sequence[tuple[AlertRow, list[Concern]]], *, guess: bool) -> Scheme:
        """Each alert comes with its own concerns. `guess` takes the rows around an alert that nothing explains."""
        self.gatherer.notes = [alert.note for alert, _ in alerts if alert.note]
        for alert, _ in alerts:
            if alert.account not in self.read:
                self._start_from(alert, alerts, guess=guess)
        examined = 0
        while (waiting := self._neighbours()) and examined < MOST_CUSTOMERS:
            self._join(self._examine(waiting[0], []))
            examined += 1
        rightful = {row.id for member in self.members for row in member.own_dues() | member.petty()}
        rightful -= self.at_issue
        for member in self.members:
            member.rows = {row for row in member.rows if row.id not in rightful}
        end = start_of(self.period[1])
        trades = {account for one in self.bystanders if one.reach.is_a_trade(end) for account in one.party.accounts}
        return Scheme(self.members, self._route(), len(waiting), trades)

    def _route(self) -> list[Movement]:
        """The hops between accounts that are no member's."""
        own = {account for member in self.members for account in member.party.accounts}
        hops = [row for row in self.gatherer.elsewhere.values() if own.isdisjoint({row.from_account, row.to_account})]
        return in_order(joined_to([row for member in self.members for row in member.rows], hops))

    def _start_from(self, alert: AlertRow, alerts: Sequence[tuple[AlertRow, list[Concern]]], *, guess: bool) -> None:
        accounts = holders_of([alert.account], self.position)[alert.account].accounts or [alert.account]
        own = [(other, concerns) for other, concerns in alerts if other.account in accounts]
        member = self._examine(alert.account, [concern for _, concerns in own for concern in concerns])
        reach, first, gatherer = member.reach, not self.members, self.gatherer
        named = reach.own(self.matter.transactions) | self._with_known_subjects(reach)
        alerted = reach.own(other.transaction for other, _ in own if other.transaction)
        gatherer.focus = focus = reach.with_returns(named | alerted)
        self.at_issue |= {row.id for row in focus}
        member.complained = any(other.source == "customer_report" for other, _ in own)
        reach.put_at_issue(focus or (() if without_standing(member.shown, reach) else reach.standing))
        member.shown = without_standing(member.shown, reach)
        wanted = list(self.chosen or filter(None, [self.matter.typology])) if first else []
        by_hand = [one for one in member.shown if one.typology.code in wanted]
        candidates = by_hand or bearing_on(member, focus, alert.raised_at)
        decided = typologies().get(wanted[0]) if wanted else None
        role = member.party.role or (decided.customer_role if decided else role_of(member, candidates, self.position))
        gatherer.tell(member, candidates, alert.raised_at, role)
        if guess and not member.told and not member.rows:
            # A bank's own rule points to no crime, but it does say which rows are at issue.
            of_rules = [one for _, concerns in own for one in concerns if one.code.startswith(PREFIX)]
            ruled = reach.own(row.id for one in of_rules for row in one.payments)
            member.rows |= reach.with_returns(named or ruled or self._around(alert, reach))
        if guess and not member.told and not wanted and role is not Role.VICTIM:
            gatherer.tell_pass_through(member)
        if guess and not member.told and not wanted and role is None and member.is_older_adult:
            gatherer.tell_drain(member, alert.raised_at)
        if member.role is Role.VICTIM:
            gatherer.complete_loss(member, focus)
        member.rows |= (reach.with_returns(reach.with_their_parties(named, named)) | focus) - member.funding
        for shown in member.shown:
            if shown.incidental and shown not in member.told:
                member.rows |= reach.own(shown.rows)
                member.told.append(shown)
        if decided and not member.party.confirmed and not decided.story.incidental:
            member.party = replace(member.party, role=decided.customer_role)
        if first and self.chosen is not None:
            member.told = [one for one in member.told if one.typology.code in self.chosen]
        if decided and not decided.signals and not by_hand:
            # Only a person can recognise it, so no signal will ever bear it out. Its facts are the ledger's.
            member.told.insert(0, shape_of(decided.code, "A person recognised it.", member.rows))
        self._admit(member)

    def _admit(self, member: Member) -> None:
        self.members.append(member)
        found: list[Movement] = []
        if Follow.MERCHANTS in member.follows:
            found += trials_beside(member, self.position)
        elif member.role is Role.SUBJECT:
            found += [*fellow_payers(member, self.position), *like_credits(member)]
        self.leads |= {row.id: row for row in found}

    def _with_known_subjects(self, reach: Reach) -> set[Payment]:
        subjects = [one for one in self.matter.parties if one.role is Role.SUBJECT and one.confirmed]
        accounts = {account for party in subjects for account in party.accounts}
        return {row for row in reach.rows if reach.counterparty(row) in accounts}

    def _around(self, alert: AlertRow, reach: Reach) -> set[Payment]:
        """With no pattern: the alert's transaction and the others with that party, or else the days under review."""
        if alerted := reach.by_id.get(alert.transaction or ""):
            party = reach.counterparty(alerted)
            theirs = {alerted, *(row for row in reach.rows if party and reach.counterparty(row) == party)}
            if alerted.channel == "cash":
                theirs |= reach.like_cash(alerted)
            return theirs | reach.card_run(theirs) | reach.debits_around([alerted.occurred_at]) | reach.proceeds(theirs)
        start = alert.raised_at - timedelta(self.policy.detection.review_days)
        recent = [row for row in reach.rows if start <= row.occurred_at <= alert.raised_at] or reach.rows
        return {row for row in recent if row.channel != "card"} - reach.standing or set(recent)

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
        reach = Reach(accounts, rows, self.policy, business=is_business(party, record, self.policy))
        shown = with_recognised(shown, party, reach, self.position)
        reach.standing -= reach.own(row for one in shown if one.distinctness is Distinctness.MARK for row in one.rows)
        older = is_older_adult(record, self.period[1])
        return Member(party, reach, [as_seen_by(one, reach) for one in shown], is_older_adult=older)

    def _neighbours(self) -> list[str]:
        """An account of each customer on the far side who has not been read, those with the most money first."""
        sums: Counter[str] = Counter()
        for member in self.members:
            for row in member.rows:
                if row.party_customer and (account := member.reach.counterparty(row)):
                    sums[account] += int(row.amount)
        ends = [end for row in self.gatherer.elsewhere.values() for end in (row.from_account, row.to_account)]
        unread = {end for end in (*ends, *(row.from_account for row in self.leads.values())) if end} - self.read
        holders = holders_of(unread, self.position).values() if unread else ()
        sums.update({one.id: 0 for one in holders if one.customer})
        return sorted(sums.keys() - self.read, key=lambda account: (-sums[account], account))

    def _join(self, member: Member) -> None:
        """A neighbour is in the scheme if their own accounts show a crime in the same transactions."""
        reach = member.reach
        named_here, led = reach.own(self.gatherer.elsewhere), reach.own(self.leads)
        dealt = reach.own(row.id for other in self.members for row in other.rows)
        shared = dealt | named_here | led
        reach.put_at_issue(dealt | led)
        member.shown = without_standing(member.shown, reach)
        places = {other.far_role(row) for other in self.members for row in other.rows if row.id in reach.by_id}
        placed_as_victim = Role.VICTIM in places and not member.party.confirmed
        moment = min((row.occurred_at for row in shared), default=start_of(self.period[0]))
        role, tied = self._part_of(member, shared, moment, placed_as_victim=placed_as_victim)
        paid = [row for one in tied[:1] for row in reach.own(one.rows) if reach.is_loss(row)]
        is_borne_out = role is Role.SUBJECT and 2 * total(led) >= total(paid)
        if dealt or named_here or is_borne_out or all(row.channel == "card" for row in led):
            self.gatherer.tell(member, tied, moment, role)
        if not member.told and (tried := {row for row in led if row.channel == "card"}):
            self._follow(member, next(one for one in self.members if Follow.MERCHANTS in one.follows).told[0], tried)
        elif not member.told and not placed_as_victim and member.party.role in (None, Role.SUBJECT):
            self._carry_on(member, shared, named_here)
        elif not member.told and placed_as_victim:
            self._as_a_feeder(member, dealt)
        if not member.told:
            self.bystanders.append(member)
            return
        if member.role is Role.VICTIM:
            self.gatherer.complete_loss(member, shared)
        member.rows |= shared - member.funding - reach.standing
        self._admit(member)

    def _part_of(
        self, member: Member, shared: set[Payment], moment: datetime, *, placed_as_victim: bool
    ) -> tuple[Role | None, list[Shown]]:
        """A neighbour's role, and those of the crimes in the shared transactions that may be told of them."""
        tied = [one for one in credible(member, moment) if not shared.isdisjoint(member.reach.own(one.rows))]
        wronged = [
            one for one in tied if one.distinctness is Distinctness.MARK and one.typology.customer_role is Role.VICTIM
        ]
        received = any(not member.reach.is_outgoing(row) for row in shared)
        with_members = [
            row for other in self.members for row in shared if member.reach.counterparty(row) in other.party.accounts
        ]
        mostly_paid = 4 * total(row for row in with_members if member.reach.is_loss(row)) > 3 * total(with_members)
        if member.party.confirmed:
            return member.party.role, tied
        if (placed_as_victim or not received) and member.reach.is_a_trade(moment):
            # By its signals, an employer, or a firm that only paid in, can at most show that it was the victim.
            return Role.VICTIM, wronged
        role = Role.SUBJECT if received and not (wronged and mostly_paid) else role_of(member, tied, self.position)
        if placed_as_victim:
            # A victim's money also moves fast. Only having victims of their own can show them to be more.
            return role, [one for one in tied if one.typology.payer_role is Role.VICTIM and role is Role.SUBJECT]
        return role, tied

    def _carry_on(self, member: Member, shared: set[Payment], named_here: set[Payment]) -> None:
        """Their own signals are silent, but another's named their cash, or the money went through them."""
        reach = member.reach
        leads = [other.told[0] for other in self.members if other.typologies and other.role is Role.SUBJECT]
        received = {row for row in shared if not reach.is_outgoing(row)} - reach.standing
        told = [one for other in self.members for one in other.told if one.typology.code == PAYROLL_FRAUD]
        if any(named_here & reach.own(one.rows) for one in told):
            # They handed the wages over, or took them.
            self._follow(member, shape_of(PAYROLL_FRAUD, told[0].summary, shared), shared)
            return
        if not leads:
            if len(handed_on := reach.handed_on(received)) > 1:
                self._follow(member, pass_through(received | handed_on), shared)
            return
        follows = Follow.PROCEEDS in leads[0].typology.story.follows
        passed_on = 0 < total(received) <= 2 * total(reach.proceeds(received))
        # A shop's takings are its own, whoever carries them to the bank.
        gave_cash = any(row.channel == "cash" for row in named_here) and not reach.trades_at(named_here)
        if gave_cash or (follows and passed_on):
            self._follow(member, leads[0], shared)
        elif follows and (came := self._fed_by(member, shared - received)):
            self._follow(member, leads[0], shared | came)

    def _as_a_feeder(self, member: Member, dealt: set[Payment]) -> None:
        """A victim pays with their own money. Whoever kept forwarding what several others had just sent is a mule."""
        reach, paid = member.reach, set(filter(member.reach.is_loss, dealt))
        came = self._fed_by(member, paid)
        leads = [one for other in self.members for one in other.told if one.typology.payer_role is Role.VICTIM]
        if leads and len(reach.activity.by_party(came)) >= FEEDER_SENDERS and total(came) >= SAME_MONEY * total(paid):
            self._follow(member, leads[0], dealt | came | reach.funding(paid))

    def _fed_by(self, member: Member, paid: set[Payment]) -> set[Payment]:
        """The credits from others that they paid into the scheme, if they did so repeatedly. Once may be any buyer."""
        theirs = own_money(member, paid, self.position)
        came = {row for row in member.reach.handed_on(paid) if row.from_account not in theirs}
        return came if len(paid) > 1 and 2 * total(came) >= total(paid) else set()

    def _follow(self, member: Member, lead: Shown, rows: set[Payment]) -> None:
        member.told = [lead]
        self.gatherer.take(member, lead, rows)
