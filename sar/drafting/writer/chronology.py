"""The activity in order of time: each transaction where there are few, and each period where there are many."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from heapq import nlargest
from itertools import groupby, takewhile
from math import ceil

from sar.drafting.writer.groups import Group, Move
from sar.drafting.writer.phrases import Phrases, amount, in_a_list, line, noun, one_currency, ranging
from sar.reports.content import Line
from sentry_site.presentation.wording import listed, plural

PAUSE = timedelta(days=7)
SENTENCES_IN_A_PARAGRAPH = 4
LARGEST_NAMED = 3
# A longer list would be unreadable with each party's bank in it.
INTRODUCED = 8


@dataclass(frozen=True)
class Detail:
    """How much is told one transaction at a time."""

    rounds: int
    listed: int
    periods: int


# From the fullest to the briefest. The writer takes the first that fits.
DETAILS = (Detail(10, 16, 8), Detail(3, 8, 6), Detail(0, 4, 4), Detail(0, 1, 1))


class Chronology:
    def __init__(self, phrases: Phrases, detail: Detail) -> None:
        self.say, self.detail = phrases, detail
        self.previous: Move | None = None
        self.one_day = False

    def paragraphs(self) -> list[list[Line]]:
        rounds = self._rounds(self.say.reported)
        if len(rounds) <= self.detail.rounds and all(map(self._is_short, rounds)):
            blocks = [self._tell(one) for one in rounds]
        else:
            # A reader needs to see how it worked once or twice, and then needs the figures.
            told = list(takewhile(self._is_short, rounds[: min(2, self.detail.rounds)]))
            rest = [move for one in rounds[len(told) :] for move in one]
            blocks = [*map(self._tell, told), *map(self._sum_up, self._periods(rest))]
        paragraphs: list[list[Line]] = []
        for block in blocks:
            if paragraphs and len(paragraphs[-1]) + len(block) <= SENTENCES_IN_A_PARAGRAPH:
                paragraphs[-1] += block
            else:
                paragraphs.append(block)
        return paragraphs

    def _is_short(self, moves: Sequence[Move]) -> bool:
        legs = self.say.books.legs(moves)
        return len(legs) <= 4 and all(len(leg) <= 2 * self.detail.listed for leg in legs)

    def _rounds(self, moves: Sequence[Move]) -> list[list[Move]]:
        """A round is money going one way and then the other. A long pause also starts one."""
        rounds: list[list[Move]] = []
        for move in moves:
            last = rounds[-1][-1] if rounds else None
            turned_back = last and last.incoming != move.incoming and move.incoming == moves[0].incoming
            paused = last and last.incoming == move.incoming and move.day - last.day > PAUSE
            new_burst = last and last.day != move.day and self.say.books.is_probe(move)
            if last is None or turned_back or paused or new_burst:
                rounds.append([])
            rounds[-1].append(move)
        return rounds

    def _periods(self, moves: Sequence[Move]) -> list[list[Move]]:
        """Calendar months; or, where that makes one long period or too many, equal runs of days."""
        months = [list(group) for _, group in groupby(moves, lambda move: (move.day.year, move.day.month))]
        if not moves or len(moves) <= 2 * self.detail.listed or 1 < len(months) <= self.detail.periods:
            return months if len(months) <= self.detail.periods else [list(moves)]
        periods = min(self.detail.periods, ceil(len(moves) / self.detail.listed))
        length = ceil(((moves[-1].day - moves[0].day).days + 1) / periods)
        return [list(group) for _, group in groupby(moves, lambda move: (move.day - moves[0].day).days // length)]

    def _tell(self, moves: Sequence[Move]) -> list[Line]:
        self.previous, legs = None, self.say.books.legs(moves)
        lines: list[Line] = []
        if len(moves) == len(legs) == 2 and moves[0].day == moves[1].day and self.say.vary("", "joined", kind="pair"):
            text = f"{self._when(moves[0])}, {self._single(moves[0])}, and {self._single(moves[1])} the same day."
            return [line(text, "Two reported transactions of one day, told in full.")]
        for leg in legs:
            lines += self._leg(leg)
            self.previous = leg[-1] if len(leg) <= self.detail.listed else None
            self.one_day = leg[0].day == leg[-1].day
        return lines

    def _sum_up(self, moves: Sequence[Move]) -> list[Line]:
        if len(moves) == 2:
            return self._tell(moves)
        self.previous = None
        return [told for leg in self.say.books.legs(moves) for told in self._leg(leg)]

    def _leg(self, moves: list[Move]) -> Iterator[Line]:
        say, group = self.say, self.say.books.group(moves)
        if len(moves) == 1:
            yield line(f"{self._when(moves[0])}, {self._single(moves[0])}.", "One reported transaction, told in full.")
        elif moves[0].party in say.analysis.accounts:
            for move in moves[:LARGEST_NAMED]:
                yield line(f"On {say.date(move.day)}, {self._single(move)}.", "A move between the customer's accounts.")
        elif say.books.is_probe(moves[0]):
            yield line(f"{say.summary(group)}.", "A burst of small card payments, with the declined ones counted in.")
        elif len(moves) > self.detail.listed:
            yield from self._too_many(group, moves)
        elif group.moves in say.summed and len(group.moves) == len(moves) and self._is_plain(group):
            text = f"The {say.counted(group, directed=True)} were as follows: {self._items(moves, dated=True)}."
            yield line(text, "The transactions that the introduction totals, one by one.")
        # Naming the parties to narrow the total, and again in the list, would say each twice.
        elif len(group.moves) == len(moves) and len(group.parties) < 2:
            lead, one_day = ", as follows" * (len(moves) > 3), group.first == group.last
            clause = say.clause(group, count_parties=False)
            when = self._when(moves[0]) if one_day else say.during(group.first, group.last)
            text = f"{when}, {clause}{lead}: {self._items(moves)}."
            yield line(text, "Every transaction of this kind on these days, totaled and listed.")
        else:
            yield line(self._included(group, moves), "The reported transactions of these days, among others.")

    def _is_plain(self, group: Group) -> bool:
        """Whether the count and the noun alone single out these moves."""
        bare = Group(group.incoming, group.first, group.last, channel=group.channel, moves=group.moves)
        return group.declined is False and not group.qualified and not self.say.books.needs_dates(bare)

    def _included(self, group: Group, moves: Sequence[Move]) -> str:
        kind = f"{'declined ' if group.declined else ''}{noun(group.channel, incoming=group.incoming)}s"
        when = self._when(moves[0]) if group.first == group.last else self.say.during(group.first, group.last)
        side = f"{'to' if group.incoming else 'from'} {self.say.account}"
        return f"{when}, {kind} {side} included {self._items(moves, named=True)}."

    def _when(self, move: Move) -> str:
        on, gap = f"on {self.say.date(move.day)}", (move.day - self.previous.day).days if self.previous else None
        if self.say.plain or (gap in (0, 1) and not self.one_day):
            return on
        if gap == 0 and self.previous and move.row.occurred_at > self.previous.row.occurred_at:
            return self.say.vary("later that day", "on the same day", kind="same day")
        if gap == 1:
            return f"the next day, {self.say.date(move.day)}"
        return f"{plural(gap, 'day')} later, {on}" if gap and 0 < gap <= 30 else on

    def _single(self, move: Move) -> str:
        say, channel, figure = self.say, move.row.channel, amount(move)
        account, party, name = say.own([move]), say.introduce(move), noun(channel, incoming=move.incoming)
        if move.party == move.account:
            return f"account {move.account} recorded a transaction of {figure}"
        if move.party in say.analysis.accounts:
            ends = f"from account {move.row.from_account} to account {move.row.to_account}"
            return (
                f"a transfer of {figure} {ends} was declined" if move.declined else f"{figure} was transferred {ends}"
            )
        if move.declined:
            return f"a {name} of {figure}{party} was declined"
        if channel == "cash" and not party:
            return f"{figure} in cash was {'deposited to' if move.incoming else 'withdrawn from'} {account}"
        if move.incoming:
            forms = [
                f"{account} received a {name} of {figure}{party}",
                f"a {name} of {figure}{party} {'posted' if name.endswith('credit') else 'was credited'} to {account}",
            ]
            if channel == "wire" and move.party and move.party not in say.introduced and not say.plain:
                forms.append(f"{say.party(move.party)} wired {figure} to {account}")
            return say.vary(*forms, kind="credit")
        if channel == "card":
            return f"a card payment of {figure} was made{party}"
        forms = [f"{account} sent a {name} of {figure}{party}", f"a {name} of {figure} went{party or ' out'}"]
        if channel == "wire" and party:
            forms.insert(0, f"{figure} was wired{party}")
        return say.vary(*forms[: 1 if say.several_accounts and channel != "wire" else None], kind="debit")

    def _items(self, moves: Sequence[Move], *, dated: bool = False, named: bool = False) -> str:
        say, named = self.say, named or dated or len({move.party for move in moves}) > 1
        # Bare sums in two currencies would read as one total.
        dated = dated or moves[0].day != moves[-1].day or not one_currency(moves)
        parties = [
            (say.introduce if len(moves) <= INTRODUCED else say.towards)(move) if named else "" for move in moves
        ]
        items = [
            amount(move) + party + dated * f" on {say.date(move.day)}"
            for move, party in zip(moves, parties, strict=True)
        ]
        return in_a_list(items) if dated else listed(items)

    def _too_many(self, group: Group, moves: Sequence[Move]) -> Iterator[Line]:
        text = f"{self.say.summary(group)}{ranging(group)}."
        yield line(text, "Too many to list, so everything of this kind on these days is counted and totaled.")
        largest = [move for move in self._largest[group.incoming] if move in moves]
        if self.detail.listed > 1 and largest:
            largest.sort(key=lambda move: move.row.occurred_at)
            items = self._items(largest, named=True, dated=group.first != group.last)
            text = f"These {noun(group.channel, incoming=group.incoming)}s included {items}."
            yield line(text, "Among the largest of the reported transactions.")

    @cached_property
    def _largest(self) -> dict[bool, list[Move]]:
        """By direction, over the whole report: a few from every period would tell the reader nothing more."""
        currency = self.say.books.currency
        return {
            incoming: nlargest(
                LARGEST_NAMED,
                (move for move in self.say.reported if move.incoming == incoming),
                key=lambda move: (move.row.currency == currency, move.row.amount),
            )
            for incoming in (True, False)
        }
