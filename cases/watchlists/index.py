"""Searching a list: finding the few names worth scoring among tens of thousands, and keeping the answers."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from threading import Lock
from typing import NamedTuple

from cases.watchlists.evidence import EVERY_ENTRY, Edition, Entry
from cases.watchlists.identifiers import identifiers_of, is_telling, key_of, keys_in
from cases.watchlists.names import ListedName, names_of
from cases.watchlists.pairing import LETTERS_OF_A_CUT_WORD, LETTERS_OF_A_SHORT_WORD, Pairing, Reading, Spelling
from cases.watchlists.rarity import Rarity
from cases.watchlists.scoring import HIT_POINTS, Step, could_reach, score
from cases.watchlists.spellings import Spellings
from cases.watchlists.words import FILLERS, PAYMENT_WORDS, Words, words_of

REMEMBERED = 1 << 16
TELLING_POINTS = 6  # A word that earns this much leads to its names by itself.
IDENTIFIER_POINTS = 30
NEIGHBOURS = 3
# A field may hold an address after the name, or a BIC in brackets.
_NAME_AND_MORE = re.compile(r"([^,\n(]+)(?:\([A-Z0-9]+\)|[,\n].*\d)", re.DOTALL)
NOTHING: frozenset[int] = frozenset()


class Match(NamedTuple):
    entry: Entry
    listed_as: str
    steps: list[Step]
    differences: tuple[str, ...] = ()
    is_whole: bool = True
    is_weak: bool = False
    is_identifier: bool = False

    @property
    def points(self) -> int:
        return sum(step.points for step in self.steps)

    @property
    def why(self) -> str:
        if self.is_identifier:
            return "the same identifier"
        how = f"the same words, but {' and '.join(self.differences)}" if self.differences else "the same name"
        return f"{how}, on a weak alias" if self.is_weak else how


class _Word(NamedTuple):
    """What a written word leads to. Names go by their number."""

    spellings: dict[str, Spelling]
    names: frozenset[int]
    enough_for: frozenset[int]  # those that are worth scoring on this word alone


class Index:
    def __init__(self, entries: Iterable[Entry]) -> None:
        self._names: list[ListedName] = []
        self._identifiers: defaultdict[str, list[Match]] = defaultdict(list)
        for entry in entries:
            self._names += names_of(entry)
            for key, text in identifiers_of(entry).items():
                steps = [Step(IDENTIFIER_POINTS, "an identifier")]
                self._identifiers[key].append(Match(entry, text, steps, is_identifier=True))
        self._rarity = Rarity(self._names)
        self._names_with: dict[str, list[int]] = {}
        self._enough_for: dict[str, list[int]] = {}
        for number, name in enumerate(self._names):
            self._file(number, name)
        self._spellings = Spellings(self._rarity.listed_words, self._names_with)
        self._word = lru_cache(REMEMBERED)(self._look_up)
        self._by_words = lru_cache(REMEMBERED)(self._score_names)
        self.matches = lru_cache(REMEMBERED)(self._matches)

    def matches_number(self, number: str) -> list[Match]:
        """For a field that holds nothing but an identifier, such as a tax number."""
        return self._identifiers.get(key_of(number), [])

    def matches_identifiers(self, text: str) -> list[Match]:
        keys = [key for key in keys_in(text) if key in self._identifiers and is_telling(key, text)]
        return [match for key in keys for match in self._identifiers[key]]

    def _file(self, number: int, name: ListedName) -> None:
        significant = name.significant
        for spelling, places in name.spellings():
            names = self._names_with.setdefault(spelling, [])
            if counted := [name.words[at] for at in places if at in significant]:
                names.append(number)
                # The other words may be too short to be looked up with a slip.
                rest = (name.words[at] for at in significant if at not in places)
                is_main = all(len(word) < LETTERS_OF_A_SHORT_WORD for word in rest)
                if len(counted) > 1 or is_main or self._rarity.of_words_in(name)[counted[0]] >= TELLING_POINTS:
                    self._enough_for.setdefault(spelling, []).append(number)

    def _look_up(self, written: str) -> _Word:
        spellings = {}
        if not written.isdigit() and written not in PAYMENT_WORDS:
            spellings = dict.fromkeys(self._spellings.misspelt_as(written), Spelling.MISSPELT)
            spellings |= dict.fromkeys(self._spellings.transliterated_as(written), Spelling.TRANSLITERATED)
        if written in self._names_with:
            spellings[written] = Spelling.SAME
        leads = spellings.keys() & {written} if written in FILLERS else spellings
        alone = spellings.keys() & {written} if self._rarity.is_ordinary(written) else leads
        names = NOTHING.union(*(self._names_with[spelling] for spelling in leads))
        return _Word(spellings, names, NOTHING.union(*(self._enough_for.get(spelling, ()) for spelling in alone)))

    def _matches(self, text: str, *, in_text: bool = False, least: int = HIT_POINTS) -> list[Match]:
        """The best match with each entry, the closest first. `in_text` is for a memo, where a name stands in prose."""
        # Most memos differ only in their numbers, and a number that no listed name holds is as good as any other.
        words = tuple(["00" if word.isdigit() and word not in self._names_with else word for word in words_of(text)])
        found = self.matches_identifiers(text) + self._by_words(words, in_text, least)
        if not in_text and (name := _NAME_AND_MORE.match(text)):
            found += self._by_words(words_of(name[1]), in_text, least)
        best: dict[str, Match] = {}
        for match in sorted(found, key=_closeness):
            best.setdefault(match.entry.id, match)
        return list(best.values())

    def _score_names(self, words: Words, in_text: bool, least: int) -> list[Match]:
        found = [self._word(word) for word in words]
        readings = [[Reading(range(at, at + 1), one.spellings)] for at, one in enumerate(found)]
        for at, length, joined in self._joined(words):
            readings[at].append(Reading(range(at, at + length), {joined: Spelling.SAME}))
            names, enough = self._names_with[joined], self._enough_for.get(joined, ())
            found[at] = _Word({}, found[at].names.union(names), found[at].enough_for.union(enough))
        if not (candidates := list(self._candidates(found))):
            return []
        spellings = " ".join([spelling for some in readings for reading in some for spelling in reading.spellings])
        starts = {word[:LETTERS_OF_A_CUT_WORD] for word in words}
        matches: list[Match] = []
        settled: set[int] = set()
        for anchor, number in candidates:
            name = self._names[number]
            if number in settled or not could_reach(least, name, self._rarity, spellings, starts):
                settled.add(number)
                continue
            reach = len(name.words) + NEIGHBOURS
            if len(set(words)) == len(words) <= reach:
                settled.add(number)  # From any other anchor, the words would pair as they do from this one.
            near = [reading for some in readings[max(anchor - reach, 0) : anchor + reach + 1] for reading in some]
            scored = score(Pairing(words, near, anchor, name), self._rarity, in_text=in_text)
            if scored and (scored.points >= least or scored.is_as_listed):
                differences = tuple(scored.differences)
                matches.append(Match(name.entry, name.text, scored.steps, differences, scored.is_whole, name.is_weak))
        return matches

    def _joined(self, words: Words) -> Iterator[tuple[int, int, str]]:
        """The runs of written words that are a listed spelling once their spaces are gone."""
        for length in (2, 3):
            for at in range(len(words) - length + 1):
                if (joined := "".join(words[at : at + length])) in self._names_with:
                    yield at, length, joined

    def _candidates(self, found: list[_Word]) -> Iterator[tuple[int, int]]:
        """Each name that has a telling word, or two words close together, after the place where it was met."""
        leading = [(at, word) for at, word in enumerate(found) if word.names]
        for place, (at, word) in enumerate(leading):
            following = leading[place + 1 : place + 1 + NEIGHBOURS]
            for number in word.enough_for.union(*(word.names & other.names for _, other in following)):
                yield at, number


def _closeness(match: Match) -> tuple[bool, bool, int, str, str]:
    return match.is_weak, bool(match.differences), -match.points, match.entry.id, match.listed_as


_built: dict[str, tuple[str, Index]] = {}
_building = Lock()


def index_of(edition: Edition, position: int) -> Index:
    """Each process keeps one index for each list. The digest names the content, whatever the database."""
    with _building:
        if edition.id not in _built or _built[edition.id][0] != edition.digest:
            _built[edition.id] = (edition.digest, Index(EVERY_ENTRY.one(position, watchlist=edition.id).rows))
        return _built[edition.id][1]
