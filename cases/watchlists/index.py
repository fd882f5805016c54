"""Finding the few listed names worth comparing with a name, among tens of thousands."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache
from threading import Lock
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from cases.watchlists.evidence import EVERY_ENTRY, Edition, Entry
from cases.watchlists.names import Listed, Words, compare, distinctive, listed_name, slips_allowed, words_of

REMEMBERED = 1 << 16
# When this many listed names have each of a person's two names, the pair alone says nothing.
COMMON = 25


class Match(NamedTuple):
    entry: Entry
    listed_as: str
    why: str


class _Spellings:
    """Numbered names by a spelling, which can be looked up with slips."""

    def __init__(self, spellings: Iterable[tuple[str, int]]) -> None:
        self.names: dict[str, list[int]] = {}
        for spelling, number in spellings:
            self.names.setdefault(spelling, []).append(number)
        self._shelves: defaultdict[tuple[int, str, str], list[str]] = defaultdict(list)
        for spelling in self.names:
            self._shelves[len(spelling), spelling[0], ""].append(spelling)
            self._shelves[len(spelling), "", spelling[-1]].append(spelling)

    def near(self, spelling: str, slips: int) -> frozenset[int]:
        """One slip leaves the first or the last letter as it was, so only those shelves are searched."""
        lengths = range(len(spelling) - slips, len(spelling) + slips + 1)
        shelves = [(length, *ends) for length in lengths for ends in ((spelling[0], ""), ("", spelling[-1]))]
        return frozenset(
            number
            for choices in filter(None, map(self._shelves.get, shelves))
            for found, _, _ in process.extract(spelling, choices, scorer=OSA.distance, score_cutoff=slips, limit=None)
            for number in self.names[found]
        )


class Index:
    def __init__(self, entries: Iterable[Entry]) -> None:
        self._names: list[tuple[Listed, Entry]] = [
            (listed_name(text), entry) for entry in entries for text in [entry.name, *entry.alias_list]
        ]
        numbered = [(number, listed) for number, (listed, _) in enumerate(self._names)]
        self._words = _Spellings((word, number) for number, listed in numbered for word in {*listed.distinctive})
        # A slip may join two words or part one, so whole names are looked up as well.
        self._wholes = _Spellings(
            (whole, number) for number, listed in numbered for whole in _run_together(listed.words, listed.turned)
        )
        self._near = lru_cache(REMEMBERED)(lambda word: self._words.near(word, slips_allowed(word)))
        self.matches = lru_cache(REMEMBERED)(self._matches)

    def _matches(self, name: str, *, in_text: bool = False) -> list[Match]:
        """The entries that a name matches, the closest first."""
        words = words_of(name)
        best: dict[str, tuple[int, str, Match]] = {}
        for number in sorted(self._candidates(words, in_text=in_text)):
            listed, entry = self._names[number]
            if not in_text and self._is_chance(words, listed):
                continue
            if likeness := compare(words, listed, in_text=in_text):
                found = (likeness.slips, entry.id, Match(entry, listed.text, likeness.why))
                if entry.id not in best or found[0] < best[entry.id][0]:
                    best[entry.id] = found
        return [match for _, _, match in sorted(best.values())]

    def _candidates(self, words: Words, *, in_text: bool) -> set[int]:
        shared: Counter[int] = Counter()
        for word in distinctive(words):
            shared.update(self._near(word))
        found = {number for number, count in shared.items() if count > 1 or len(self._names[number][0].distinctive) < 2}
        if not in_text:
            for whole in _run_together(words):
                found |= self._wholes.near(whole, 1)
        return found

    def _is_chance(self, words: Words, listed: Listed) -> bool:
        bearers = [len(self._words.names.get(word, [])) for word in distinctive(words)]
        return len(bearers) == 2 < len(listed.distinctive) and min(bearers) >= COMMON


def _run_together(*orders: Words) -> set[str]:
    return {"".join(form) for words in orders for form in (words, distinctive(words) or sorted(words)) if form}


_built: dict[str, tuple[str, Index]] = {}
_building = Lock()


def index_of(edition: Edition, position: int) -> Index:
    """Each process keeps one index for each list. The digest names the content, whatever the database."""
    with _building:
        if edition.id not in _built or _built[edition.id][0] != edition.digest:
            _built[edition.id] = (edition.digest, Index(EVERY_ENTRY.one(position, watchlist=edition.id).rows))
        return _built[edition.id][1]


def search(name: str, editions: list[Edition], position: int, *, in_text: bool = False) -> list[Match]:
    return [match for edition in editions for match in index_of(edition, position).matches(name, in_text=in_text)]
