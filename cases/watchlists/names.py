"""A name of a list's entry, prepared for comparison."""

import re
from collections.abc import Iterator
from sys import intern
from typing import NamedTuple

from cases.watchlists.evidence import Entry
from cases.watchlists.words import FILLERS, LEGAL_FORMS, TRADE_WORDS, Words, words_of

PERSONAL_FILLERS = FILLERS - LEGAL_FORMS  # Pao is a surname too.
_BRACKETED = re.compile(r"\(([^()]*)\)")
_LATIN = re.compile("[A-Za-z]")


class ListedName(NamedTuple):
    entry: Entry
    text: str
    is_weak: bool
    words: Words  # a person's given names come first
    surname_at: int  # 0 where the list does not mark the surname
    is_person: bool
    # The places of the words that count. In a name of nothing but fillers, they all do.
    significant: tuple[int, ...]
    # Of those that nobody leaves out: a person's first given name and first surname, and all of a business's.
    essential: tuple[int, ...]

    @property
    def significant_words(self) -> list[str]:
        return [self.words[at] for at in self.significant]

    def spellings(self) -> Iterator[tuple[str, tuple[int, ...]]]:
        """Each word and each run of two or three words without its spaces, with their places."""
        words, last = self.words, len(self.words) - 1
        for at, word in enumerate(words):
            yield word, (at,)
            if at < last:
                yield word + words[at + 1], (at, at + 1)
            if at < last - 1 and len(three := "".join(words[at : at + 3])) <= 12:
                yield three, (at, at + 1, at + 2)
        if self.surname_at:
            yield words[last] + words[0], (last, 0)


def names_of(entry: Entry) -> list[ListedName]:
    texts = dict.fromkeys(entry.weak_alias_list, True) | dict.fromkeys([entry.name, *entry.alias_list], False)
    names = (_listed(entry, text, is_weak, form) for text, is_weak in texts.items() for form in _forms(text))
    return [name for name in names if name.words]


def _forms(text: str) -> list[str]:
    """Lists put remarks, acronyms and other scripts in brackets, and several names or a remark after a semicolon."""
    if "(" not in text and ";" not in text:
        return [text]
    outside = _BRACKETED.sub(" ", text)
    inside = [] if _LATIN.search(outside) else list(filter(_LATIN.search, _BRACKETED.findall(text)))
    return list(dict.fromkeys([text, *(form for part in [outside, *inside] for form in part.split(";"))]))


def _listed(entry: Entry, text: str, is_weak: bool, form: str) -> ListedName:
    before, _, after = form.partition(",")
    surnames, given = words_of(before), words_of(after)
    looks_personal = LEGAL_FORMS.isdisjoint(surnames + given) and TRADE_WORDS.isdisjoint(surnames + given)
    is_person = entry.party_kind == "person" or (entry.party_kind is None and looks_personal)
    surname_at = len(given) if is_person and not FILLERS.issuperset(given) else 0
    words = tuple(map(intern, given + surnames if surname_at else surnames + given))
    fillers = PERSONAL_FILLERS if is_person else FILLERS
    significant = tuple(at for at, word in enumerate(words) if word not in fillers) or tuple(range(len(words)))
    first_surname = tuple(at for at in significant if at >= surname_at)[:1]
    essential = significant[:1] + first_surname if is_person else significant
    return ListedName(entry, text, is_weak, words, surname_at, is_person, significant, essential)
