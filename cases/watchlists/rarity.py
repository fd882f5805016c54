"""How much a word says of who is meant, from the list itself and from the words and names of everyday life."""

from collections import Counter
from collections.abc import Iterable
from itertools import groupby

from cases.watchlists.names import ListedName
from cases.watchlists.words import (
    PAYMENT_WORDS,
    TRADE_WORDS,
    dictionary_words,
    personal_names,
    trigrams_of,
    usual_trigrams,
)

# What a word earns. A rare word earns a point for each letter, within RARE.
INITIAL, VERY_COMMON, COMMON, RARE = 1, 2, 3, range(3, 11)
LONG_WORD_LETTERS = 8  # from which an everyday word earns one more
# A word is very common in this many of the list's entries, and common in this many of its people.
VERY_COMMON_ENTRIES, COMMON_PEOPLE = 40, 10
FAMILIAR_LOCALES = 3


class Rarity:
    def __init__(self, names: Iterable[ListedName]) -> None:
        """An entry's names come together."""
        self._entries: Counter[str] = Counter()
        self._people: Counter[str] = Counter()
        for _, group in groupby(names, lambda name: name.entry.id):
            own = list(group)
            self._entries.update({word for name in own for word in name.words})
            self._people.update({word for name in own if name.is_person for word in name.words})
        self._names, self._dictionary, self._trigrams = personal_names(), dictionary_words(), usual_trigrams()
        # Maduro is an everyday word, and yet a rare surname.
        self._in_people = {word: self._points(word, self.is_personal_name(word)) for word in self._people}
        self._in_others = {word: self._points(word, self.is_ordinary(word)) for word in self._entries}

    @property
    def listed_words(self) -> Iterable[str]:
        return self._entries

    def of_words_in(self, name: ListedName) -> dict[str, int]:
        return self._in_people if name.is_person else self._in_others

    def of_ordinary(self, word: str) -> int:
        return self._points(word, True)

    def is_personal_name(self, word: str) -> bool:
        return word in self._names or self._people[word] >= COMMON_PEOPLE

    def is_familiar_name(self, word: str) -> bool:
        """Among so many names, a slip often lands on one. Only a familiar one is likelier meant than mistyped."""
        return self._names[word] >= FAMILIAR_LOCALES or self._people[word] >= COMMON_PEOPLE

    def is_ordinary(self, word: str) -> bool:
        return self.is_personal_name(word) or self.is_everyday(word)

    def reads_as_a_word(self, word: str) -> bool:
        """Brands do, and most slips of the fingers do not."""
        return self.is_ordinary(word) or self._trigrams.issuperset(trigrams_of(word))

    def is_everyday(self, word: str) -> bool:
        return word in self._dictionary or word in TRADE_WORDS or word in PAYMENT_WORDS

    def _points(self, word: str, is_common: bool) -> int:
        if len(word) == 1:
            return INITIAL
        if word in TRADE_WORDS or self._entries[word] >= VERY_COMMON_ENTRIES:
            return VERY_COMMON
        if is_common or word.isdigit():
            return COMMON + (len(word) >= LONG_WORD_LETTERS and not self.is_personal_name(word))
        return min(max(len(word), RARE[0]), RARE[-1])
