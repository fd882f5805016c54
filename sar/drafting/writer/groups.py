"""Finding words that single out a set of rows.

"Four cash deposits totaling $35,400" is true only if there were no others on those days. So a sentence never counts
the rows that it means: it counts all the rows that its words cover, and the words are narrowed until the two agree.
"""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import TypeVar

from django.utils import timezone

from sar.drafting.analyst import Analysis, Row

T = TypeVar("T")

MOST_NAMED = 3


@dataclass(frozen=True, eq=False)
class Move:
    """A transaction from the subject's side. One between their own accounts makes two moves."""

    row: Row
    incoming: bool
    day: date
    account: str
    party: str | None
    country: str | None

    @property
    def declined(self) -> bool:
        return self.row.status == "declined"


@dataclass(frozen=True)
class Group:
    """Conditions that a sentence states, and every move that meets them. What is None is not stated."""

    incoming: bool
    first: date
    last: date
    declined: bool | None = False
    channel: str | None = None
    parties: tuple[str, ...] = ()
    country: str | None = None
    floor: Decimal | None = None
    ceiling: Decimal | None = None
    moves: Sequence[Move] = ()

    @property
    def qualified(self) -> bool:
        return self.floor is not None or self.ceiling is not None

    def covers(self, move: Move) -> bool:
        return (
            move.incoming == self.incoming
            and self.declined in (None, move.declined)
            and self.channel in (None, move.row.channel)
            and (not self.parties or move.party in self.parties)
            and self.country in (None, move.country)
            and (self.floor is None or move.row.amount >= self.floor)
            and (self.ceiling is None or move.row.amount <= self.ceiling)
        )


class Books:
    """The review period's moves, in order of time."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis
        self.moves = list(self._moves())
        self._days = [move.day for move in self.moves]

    @cached_property
    def currency(self) -> str | None:
        """The currency of most rows, which a declared volume is taken to be in."""
        counts = Counter(row.currency for row in self.analysis.rows)
        return min(counts, key=lambda currency: (-counts[currency], currency), default=None)

    def legs(self, moves: Sequence[Move]) -> list[list[Move]]:
        """The moves that one sentence can tell together, in the order in which each kind began."""
        legs: dict[tuple[bool, str], list[Move]] = {}
        for move in moves:
            kind = "probe" if self.is_probe(move) else "declined" if move.declined else "cash" * (move.party is None)
            kind = "own" if move.party in self.analysis.accounts else kind
            legs.setdefault((move.incoming, kind), []).append(move)
        return list(legs.values())

    def is_probe(self, move: Move) -> bool:
        """A card payment of a few dollars' worth."""
        threshold = self.analysis.policy.detection.cash_thresholds.get(move.row.currency, 0)
        return move.row.channel == "card" and not move.incoming and move.row.amount * 1000 < threshold

    @cached_property
    def namesakes(self) -> set[str]:
        """Accounts whose holder has another, so that the name alone would cover too much."""
        accounts: dict[str | None, list[str]] = {}
        for party in self.analysis.counterparties.values():
            accounts.setdefault(party.holder and party.holder.casefold().rstrip("."), []).append(party.id)
        return {account for holder, ids in accounts.items() if holder and len(ids) > 1 for account in ids}

    def filled(self, group: Group) -> Group:
        days = self.moves[bisect_left(self._days, group.first) : bisect_right(self._days, group.last)]
        return replace(group, moves=[move for move in days if group.covers(move)])

    def needs_dates(self, group: Group) -> bool:
        """Words with no dates cover the whole review period."""
        return len(self.filled(replace(group, first=date.min, last=date.max)).moves) > len(group.moves)

    def group(self, moves: Sequence[Move]) -> Group:
        """The plainest words that cover just these moves, which share a direction; or else the narrowest."""
        channel = _shared([move.row.channel for move in moves])
        plain = self.filled(
            Group(
                incoming=moves[0].incoming,
                first=moves[0].day,
                last=moves[-1].day,
                declined=_shared([move.declined for move in moves]),
                channel=None if channel == "other" else channel,
                parties=(party,) if (party := _shared([move.party for move in moves])) else (),
            )
        )
        if len(plain.moves) == len(moves):
            return plain
        narrower = [self.filled(group) for group in self._narrowings(plain, moves)]
        return min([plain, *narrower], key=lambda group: len(group.moves))

    def _narrowings(self, group: Group, moves: Sequence[Move]) -> Iterator[Group]:
        country = _shared([move.country for move in moves])
        if not group.parties and country not in (None, self.analysis.institution.country):
            yield replace(group, country=country)
        parties = dict.fromkeys(move.party for move in moves)
        few = len(parties) <= MOST_NAMED and not self.is_probe(moves[0])
        if few and not parties.keys() & {None, *self.analysis.accounts, *self.namesakes}:
            yield replace(group, parties=tuple(filter(None, parties)))
        amounts = [move.row.amount for move in moves]
        if len({move.row.currency for move in group.moves}) == 1:
            yield replace(group, floor=_round_down(min(amounts)))
            yield replace(group, floor=min(amounts))
            yield replace(group, ceiling=max(amounts))

    def _moves(self) -> Iterator[Move]:
        own, parties, zone = self.analysis.accounts, self.analysis.counterparties, timezone.get_default_timezone()
        for row in self.analysis.rows:
            day = row.occurred_at.astimezone(zone).date()
            for incoming, account, party, country in (
                (True, row.to_account, row.from_account, row.from_country),
                (False, row.from_account, row.to_account, row.to_country),
            ):
                if account and account in own:
                    known = parties.get(party or "")
                    yield Move(row, incoming, day, account, party, country or (known.country if known else None))


def _shared(values: list[T]) -> T | None:
    return values[0] if len(set(values)) == 1 else None


def _round_down(amount: Decimal) -> Decimal:
    """To one significant figure: a bound reads better as $8,000 than as $8,550."""
    unit = Decimal(10) ** amount.adjusted()
    return amount // unit * unit
