"""The activity in order of time: each transaction where there are few, and each period where there are many."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import groupby
from math import ceil

from agents.specialists.sheet import listed
from cases.wording import duration, money, plural
from sar.drafting.writer.groups import Group, Move
from sar.drafting.writer.phrases import Phrases, amount, line, noun, one_currency
from sar.reports.content import Line

PAUSE = timedelta(days=7)
SENTENCES_IN_A_PARAGRAPH = 4
LARGEST_NAMED = 3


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
        if len(rounds) <= self.detail.rounds and all(len(self.say.books.legs(one)) <= 4 for one in rounds):
            blocks = [self._tell(one) for one in rounds]
        else:
            # A reader needs to see how it worked once or twice, and then needs the figures.
            told = [one for one in rounds[: min(2, self.detail.rounds)] if len(self.say.books.legs(one)) <= 4]
            told = told if told[:1] == rounds[:1] else []
            rest = [move for one in rounds[len(told) :] for move in one]
            blocks = [*map(self._tell, told), *map(self._sum_up, self._periods(rest))]
        paragraphs: list[list[Line]] = []
        for block in blocks:
            if paragraphs and len(paragraphs[-1]) + len(block) <= SENTENCES_IN_A_PARAGRAPH:
                paragraphs[-1] += block
            else:
                paragraphs.append(block)
        return paragraphs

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
        length = max(7, ceil(((moves[-1].day - moves[0].day).days + 1) / self.detail.periods))
        return [list(group) for _, group in groupby(moves, lambda move: (move.day - moves[0].day).days // length)]

    def _tell(self, moves: Sequence[Move]) -> list[Line]:
        self.previous, lines, legs = None, [], self.say.books.legs(moves)
        if len(moves) == len(legs) == 2 and moves[0].day == moves[1].day and self.say.vary("", "joined", kind="pair"):
            text = f"{self._when(moves[0])}, {self._single(moves[0])}, and {self._single(moves[1])} the same day."
            return [line(text, "Two reported transactions of one day, told in full.")]
        for leg in legs:
            lines += self._leg(leg)
            self.previous = leg[-1] if len(leg) <= self.detail.listed else None
            self.one_day = leg[0].day == leg[-1].day
        return lines

    def _sum_up(self, moves: Sequence[Move]) -> list[Line]:
        self.previous = None
        return [told for leg in self.say.books.legs(moves) for told in self._leg(leg)]

    def _leg(self, moves: list[Move]) -> Iterator[Line]:
        say = self.say
        if len(moves) == 1:
            yield line(f"{self._when(moves[0])}, {self._single(moves[0])}.", "One reported transaction, told in full.")
            return
        if moves[0].party in say.analysis.accounts:
            for move in moves[:LARGEST_NAMED]:
                yield line(
                    f"On {say.date(move.day)}, {self._single(move)}.", "A transfer between the customer's accounts."
                )
            return
        group = say.books.group(moves)
        exact = len(group.moves) == len(moves)
        if say.books.is_probe(moves[0]):
            yield from self._probes(group)
        elif len(moves) > self.detail.listed:
            yield line(f"{say.summary(group)}.", "Too many to list, so counted and totaled over these days.")
            yield from self._largest(group)
        elif exact and not group.excluded:
            lead = ", as follows" if len(moves) > 3 else ""
            text = f"{say.summary(group, count_parties=False)}{lead}: {self._items(moves)}."
            yield line(text, "Every transaction of this kind on these days, totaled and listed.")
        else:
            kind = f"{'declined ' if moves[0].declined else ''}{noun(group.channel, incoming=group.incoming)}s"
            text = (
                f"{kind} {'to' if group.incoming else 'from'} {say.account} included {self._items(moves, dated=True)}."
            )
            yield line(text, "The reported transactions of these days. There were others, so no total is given.")

    def _when(self, move: Move) -> str:
        on, gap = f"on {self.say.date(move.day)}", (move.day - self.previous.day).days if self.previous else None
        if gap == 0 and self.one_day and self.previous and move.row.occurred_at > self.previous.row.occurred_at:
            return self.say.vary("later that day", "on the same day", kind="same day")
        if gap == 1:
            return f"the next day, {self.say.date(move.day)}"
        return f"{plural(gap, 'day')} later, {on}" if gap and 1 < gap <= 30 else on

    def _single(self, move: Move) -> str:
        say, channel, figure = self.say, move.row.channel, amount(move)
        account, party, name = say.own([move]), say.towards(move), noun(channel, incoming=move.incoming)
        if move.party in say.analysis.accounts:
            return f"{figure} was transferred from account {move.row.from_account} to account {move.row.to_account}"
        if move.declined:
            return f"a {name} of {figure}{party} was declined"
        if channel == "cash" and not party:
            return f"{figure} in cash was {'deposited to' if move.incoming else 'withdrawn from'} {account}"
        if move.incoming:
            forms = [
                f"{account} received a {name} of {figure}{party}",
                f"a {name} of {figure}{party} was credited to {account}",
            ]
            if channel == "wire" and move.party:
                forms.append(f"{say.party(move.party)} wired {figure} to {account}")
            return say.vary(*forms, kind="credit")
        if channel == "card":
            return f"a card payment of {figure} was made{party}"
        forms = [f"{account} sent a {name} of {figure}{party}", f"a {name} of {figure} went{party or ' out'}"]
        if channel == "wire" and party:
            forms.insert(0, f"{figure} was wired{party}")
        return say.vary(*forms[: 1 if say.several_accounts and channel != "wire" else None], kind="debit")

    def _items(self, moves: Sequence[Move], *, dated: bool = False) -> str:
        say = self.say
        named = dated or len({move.party for move in moves}) > 1
        dated = dated or moves[0].day != moves[-1].day
        spread = len({move.account for move in moves}) > 1 and not any(move.party for move in moves)
        items = [
            amount(move)
            + (say.towards(move) if named else "")
            + (f" {'to' if move.incoming else 'from'} account {move.account}" if spread else "")
            + (f" on {say.date(move.day)}" if dated else "")
            for move in moves
        ]
        return "; ".join([*items[:-1], f"and {items[-1]}"]) if dated and len(items) > 2 else listed(items)

    def _largest(self, group: Group) -> Iterator[Line]:
        say, moves = self.say, group.moves
        if one_currency(moves):
            amounts, currency = [move.row.amount for move in moves], moves[0].row.currency
            if min(amounts) != max(amounts):
                text = f"They ranged from {money(min(amounts), currency)} to {money(max(amounts), currency)}."
                yield line(text, "The smallest and the largest of the transactions just counted.")
        main = max({move.row.currency for move in moves}, key=lambda c: (sum(m.row.currency == c for m in moves), c))
        top = sorted((move for move in moves if move.row.currency == main), key=lambda move: -move.row.amount)
        if self.detail.listed > 1:
            named = sorted(top[:LARGEST_NAMED], key=lambda move: move.row.occurred_at)
            yield line(
                f"They included {self._items(named, dated=True)}.", "The largest of the transactions just counted."
            )

    def _probes(self, group: Group) -> Iterator[Line]:
        say, moves = self.say, group.moves
        yield line(f"{say.summary(group)}.", "A burst of small card payments, with the declined ones counted in.")
        if group.first == group.last and (span := moves[-1].row.occurred_at - moves[0].row.occurred_at):
            yield line(
                f"All of the attempts took place within {duration(span)}.", "From the first attempt to the last."
            )
