"""Phrases by their words: the fixed vocabulary of lexicon.txt, and the names of countries and currencies."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from babel import Locale
from babel.numbers import get_currency_name, get_territory_currencies

from sar.checker.words.atoms import Atom, keys
from sar.checker.words.places import COUNTRY_ALIASES, CURRENCY_ALIASES, NATIONALITIES, NOT_COUNTRIES
from sar.checker.words.tokens import K
from sar.filing.fincen.codes import CODES

CHOICE = re.compile(r"\(([^()]*\|[^()]*)\)")


@dataclass(frozen=True, slots=True)
class Entry:
    kind: K
    tags: frozenset[str] = frozenset()
    value: Any = None
    # A proper name is not the common word that it is spelled like.
    proper: bool = False


class Phrasebook:
    """Finds the longest known phrase at a place in a sentence."""

    def __init__(self) -> None:
        self.entries: dict[tuple[str, ...], Entry] = {}
        self._longest: dict[str, int] = {}

    def add(self, phrase: str, entry: Entry) -> None:
        if words := keys(phrase):
            self.entries.setdefault(words, entry)
            self._longest[words[0]] = max(self._longest.get(words[0], 0), len(words))

    def match(self, atoms: Sequence[Atom], at: int) -> tuple[int, Entry] | None:
        words = tuple(atom.key for atom in atoms[at : at + self._longest.get(atoms[at].key, 0)])
        for length in range(len(words), 0, -1):
            entry = self.entries.get(words[:length])
            if entry and not (entry.proper and atoms[at].text.islower()):
                return length, entry
        return None


def expand(pattern: str) -> list[str]:
    """Every phrase that a pattern stands for. Choices are made from the innermost out, and repeats are dropped."""
    phrases = [pattern]
    while any("|" in phrase for phrase in phrases):
        phrases = list(dict.fromkeys(option for phrase in phrases for option in _choose(phrase)))
    return [phrase.replace("COMMA", ",").strip() for phrase in phrases]


def _choose(pattern: str) -> list[str]:
    choice = CHOICE.search(pattern)
    return (
        [pattern[: choice.start()] + option + pattern[choice.end() :] for option in choice[1].split("|")]
        if choice
        else [pattern]
    )


def plural(noun: str) -> str:
    return re.sub(r"(?<=[^aeiou])y$", "ie", noun) + "s"


@cache
def vocabulary() -> Phrasebook:
    book = Phrasebook()
    text = files(__package__).joinpath("lexicon.txt").read_text(encoding="utf-8")
    for line in re.sub(r"\n +", " ", text).splitlines():
        if not line or line.startswith("#"):
            continue
        head, patterns = line.split(":", 1)
        name, *tags = head.split()
        kind = K[name]
        for phrase in (phrase for pattern in patterns.split(",") for phrase in expand(pattern)):
            book.add(phrase, Entry(kind, frozenset(tags), tags[0] if tags and kind is not K.SELF else None))
            if kind in (K.NOUN, K.UNIT) and "one" in tags:
                book.add(plural(phrase), Entry(kind, frozenset(tags) - {"one"} | {"many"}))
    _add_places(book)
    return book


def _add_places(book: Phrasebook) -> None:
    currencies = set(CURRENCY_ALIASES)
    for code, name in Locale("en").territories.items():
        if code.isalpha() and code not in NOT_COUNTRIES:
            currencies.update(get_territory_currencies(code))
            for alias in (name, name.replace("&", "and"), *COUNTRY_ALIASES.get(code, "").split("|")):
                book.add(alias, Entry(K.COUNTRY, value=(code,), proper=True))
    for code, adjective in NATIONALITIES.items():
        book.add(adjective, Entry(K.COUNTRY, frozenset({"adjective"}), (code,), proper=True))
    for code in sorted(currencies):
        names = (get_currency_name(code, count, "en") for count in (1, 2))
        for alias in (code, *CURRENCY_ALIASES.get(code, "").split("|"), *names):
            book.add(alias, Entry(K.CURRENCY, value=code, proper=alias == code))


@cache
def activity_names() -> Phrasebook:
    """The names of FinCEN's activity types and subtypes, each with the subtypes that it can stand for."""
    book = Phrasebook()
    for name in {name for code in CODES.values() for name in (code.name, code.type_name)}:
        subtypes = frozenset(code.subtype for code in CODES.values() if name in (code.name, code.type_name))
        for spelling in (name, name.replace("(s)", "s"), f'"{name}"'):
            book.add(spelling, Entry(K.FACT, frozenset({"code"}), subtypes))
    return book
