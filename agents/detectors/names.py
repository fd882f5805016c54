"""What a name says of its bearer. Watchlists have a matcher of their own."""

import re
from collections.abc import Iterable
from functools import lru_cache

from anyascii import anyascii

TITLES = {"mr", "mrs", "ms", "miss", "dr", "jr", "sr", "ii", "iii", "the", "and", "or"}
LEGAL_FORMS = {"llc", "inc", "ltd", "limited", "corp", "corporation", "co", "company", "plc", "gmbh", "lp", "llp"}


@lru_cache(maxsize=1 << 14)
def words_of(text: str | None) -> tuple[str, ...]:
    """Without case, accents and punctuation. CustomerReported and customer_reported are two words alike."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", anyascii(text or "").replace("'", "").replace(".", ""))
    return tuple(re.findall(r"[a-z]+|[0-9]+", spaced.lower()))


@lru_cache(maxsize=1 << 14)
def core_of(name: str | None) -> tuple[str, ...]:
    """The words that tell one bearer from another, with a surname last."""
    surname, comma, given = (name or "").partition(",")
    ordered = words_of(f"{given} {surname}" if comma else name)
    return tuple(word for word in ordered if len(word) > 1 and word not in TITLES and word not in LEGAL_FORMS)


@lru_cache(maxsize=256)
def _pattern(phrases: tuple[str, ...], whole: bool) -> re.Pattern[str]:
    options = "|".join(filter(None, (" ".join(words_of(phrase)) for phrase in phrases))) or "(?!)"
    return re.compile(rf"\b(?:{options})" + (r"\b" if whole else r"(?![0-9])"))


@lru_cache(maxsize=1 << 14)
def holds(text: str | None, phrases: tuple[str, ...], *, whole: bool = True) -> bool:
    """Whether the text has one of the phrases as whole words, or else at the start of a word."""
    return bool(text) and _pattern(phrases, whole).search(" ".join(words_of(text))) is not None


def is_same(one: str | None, other: str | None) -> bool:
    """In spite of word order, a middle name or a second holder."""
    shorter, longer = sorted((set(core_of(one)), set(core_of(other))), key=len)
    return bool(shorter) and shorter <= longer and (len(shorter) > 1 or shorter == longer)


def is_among(name: str | None, others: Iterable[str | None]) -> bool:
    return any(is_same(name, other) for other in others)


def shares_surname(one: str | None, other: str | None) -> bool:
    return len(core_of(one)) > 1 and core_of(one)[-1:] == core_of(other)[-1:]
