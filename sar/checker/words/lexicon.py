"""Phrases by their words: the fixed vocabulary of lexicon.txt, and the names of countries and currencies."""

import re
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from babel import Locale
from babel.numbers import get_currency_name, get_territory_currencies

from sar.checker.words.atoms import Atom, keys
from sar.checker.words.places import COUNTRY_ALIASES, CURRENCY_ALIASES, NATIONALITIES, NOT_COUNTRIES
from sar.checker.words.tokens import Name, T, Token, token

CHOICE = re.compile(r"\(([^()]*\|[^()]*)\)")
LINE = re.compile(r"([A-Z0-9_ ]*)(?:=(.+?))?: (.*)")


class Phrasebook:
    """Finds the longest known phrase at a place in a sentence."""

    def __init__(self) -> None:
        self.entries: dict[tuple[str, ...], Token] = {}
        self._proper: set[tuple[str, ...]] = set()
        self._longest: dict[str, int] = {}

    def add(self, phrase: str, entry: Token, *, proper: bool = False) -> None:
        """A `proper` name is not the common word that it is spelled like. The first entry for a phrase stands."""
        if (words := keys(phrase)) and words not in self.entries:
            self.entries[words] = entry
            self._longest[words[0]] = max(self._longest.get(words[0], 0), len(words))
            if proper:
                self._proper.add(words)

    def match(self, atoms: Sequence[Atom], at: int) -> tuple[int, Token] | None:
        words = tuple(atom.key for atom in atoms[at : at + self._longest.get(atoms[at].key, 0)])
        for length in range(len(words), 0, -1):
            if words[:length] in self.entries and not (words[:length] in self._proper and atoms[at].text.islower()):
                return length, self.entries[words[:length]]
        return None


def expand(pattern: str) -> list[str]:
    """Every phrase that a pattern stands for."""
    if not (choice := CHOICE.search(pattern)):
        return [pattern.replace("COMMA", ",").strip()]
    before, after = pattern[: choice.start()], pattern[choice.end() :]
    return [phrase for option in choice[1].split("|") for phrase in expand(before + option + after)]


def plural(noun: str) -> str:
    return re.sub(r"(?<=[^aeiou])y$", "ie", noun) + ("es" if noun.endswith(("ch", "ss")) else "s")


@cache
def vocabulary() -> Phrasebook:
    book = Phrasebook()
    text = files(__package__).joinpath("lexicon.txt").read_text(encoding="utf-8")
    for line in filter(None, map(LINE.match, re.sub(r"\n +", " ", text).splitlines())):
        entry = token(*(T[tag] for tag in line[1].split()), word=line[2] or "")
        for phrase in (phrase for pattern in line[3].split(",") for phrase in expand(pattern)):
            book.add(phrase, entry)
            if entry.has(T.ONE) and entry.has(T.NOUN, T.UNIT):
                book.add(plural(phrase), entry.but(T.MANY, without=[T.ONE]))
    _add_places(book)
    return book


def _add_places(book: Phrasebook) -> None:
    currencies = set(CURRENCY_ALIASES)
    for code, name in Locale("en").territories.items():
        if code.isalpha() and code not in NOT_COUNTRIES:
            currencies.update(get_territory_currencies(code))
            country = token(T.NAME, T.COUNTRY, value=(Name(name, {"country": frozenset({code})}),))
            for alias in (name, name.replace("&", "and"), *COUNTRY_ALIASES.get(code, "").split("|")):
                book.add(alias, country, proper=True)
            book.add(NATIONALITIES.get(code, ""), country.but(T.ADJECTIVE), proper=True)
    for code in sorted(currencies):
        names = (get_currency_name(code, count, "en") for count in (1, 2))
        for alias in (code, *CURRENCY_ALIASES.get(code, "").split("|"), *names):
            book.add(alias, token(T.CURRENCY, value=code), proper=alias == code)
