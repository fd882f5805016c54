"""The first step of a comparison: which written word stands for which word of the listed name."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

from rapidfuzz.distance import OSA

from cases.watchlists.names import ListedName
from cases.watchlists.words import PAYMENT_WORDS, TRADE_WORDS, Words, is_boundary

LETTERS_OF_A_CUT_WORD = 3
LETTERS_OF_A_SHORT_WORD = 3


class Spelling(Enum):
    SAME = auto()
    MISSPELT = auto()
    TRANSLITERATED = auto()
    CUT_OFF = auto()


class Reading(NamedTuple):
    """The listed spellings that the written words at these places may stand for."""

    places: range
    spellings: Mapping[str, Spelling]


class Pair(NamedTuple):
    """Usually of one word with one. Where the spaces differ, it has more on either side."""

    spelling: Spelling
    written: range
    listed: tuple[int, ...]


class Pairing:
    """Each word is used once: first by its spelling, then as a word cut off, then as a short word with a slip."""

    def __init__(self, words: Words, readings: Sequence[Reading], anchor: int, name: ListedName) -> None:
        self.words, self.name = words, name
        self.pairs: list[Pair] = []
        self.written: set[int] = set()
        self.listed: set[int] = set()
        self._take(self._by_spelling(readings, anchor))
        if self.pairs and len(self.listed) < len(name.words):
            self._take(self._cut_off())
            self._take(self._short_words())

    def written_text(self, pair: Pair) -> str:
        return " ".join(self.words[pair.written.start : pair.written.stop])

    def listed_text(self, places: Iterable[int]) -> str:
        return " ".join([self.name.words[at] for at in places])

    def _take(self, candidates: Iterable[Pair]) -> None:
        for pair in candidates:
            if self.written.isdisjoint(pair.written) and self.listed.isdisjoint(pair.listed):
                self.pairs.append(pair)
                self.written.update(pair.written)
                self.listed.update(pair.listed)

    def _by_spelling(self, readings: Sequence[Reading], anchor: int) -> list[Pair]:
        """The longest first, where a slip counts as three letters fewer, and then the nearest to the anchor."""
        spellings = list(self.name.spellings())
        ranked = []
        for written, options in readings:
            for spelling, listed in spellings:
                if how := options.get(spelling):
                    pair = Pair(how, written, listed)
                    if self._is_plausible(pair):
                        letters = len(spelling) - (0 if how is Spelling.SAME else 3)
                        ranked.append(((-letters, len(listed), abs(written.start - anchor)), pair))
        return [pair for _, pair in sorted(ranked, key=lambda one: one[0])]

    def _is_plausible(self, pair: Pair) -> bool:
        if len(pair.listed) == 1:
            return True
        written, listed = self.written_text(pair), self.listed_text(pair.listed)
        # Words that agree pair one by one. Where words are run together, the one slip is the one on their space.
        return written != listed if pair.spelling is Spelling.SAME else OSA.distance(written, listed) == 1

    def _left_over(self) -> list[tuple[int, int]]:
        """Each unpaired word in or next to the name as written, with each unpaired listed word, by their places."""
        near = range(max(min(self.written) - 1, 0), min(max(self.written) + 2, len(self.words)))
        listed = [place for place in range(len(self.name.words)) if place not in self.listed]
        return [(at, place) for at in near if at not in self.written for place in listed]

    def _cut_off(self) -> Iterator[Pair]:
        """A field of fixed width cuts the last word short, and people shorten middle names and words of trade."""
        last = max(self.written)
        for at, place in self._left_over():
            written, listed = self.words[at], self.name.words[place]
            is_initial = len(written) == 1 and place not in self.name.essential
            is_last = (
                at > last and listed.isalpha() and is_boundary(self.words, at + 1) and written not in PAYMENT_WORDS
            )
            is_shortened = is_last or (len(written) >= LETTERS_OF_A_CUT_WORD and listed in TRADE_WORDS)
            if listed.startswith(written) and (is_initial or is_shortened):
                yield Pair(Spelling.CUT_OFF, range(at, at + 1), (place,))

    def _short_words(self) -> Iterator[Pair]:
        """Too many words are one letter from these to look them up, so they pair only next to the rest of the name."""
        for at, place in self._left_over():
            written, listed = self.words[at], self.name.words[place]
            is_short = len(listed) < LETTERS_OF_A_SHORT_WORD and listed.isalpha()
            if is_short and written not in PAYMENT_WORDS and OSA.distance(written, listed) == 1:
                yield Pair(Spelling.MISSPELT, range(at, at + 1), (place,))
