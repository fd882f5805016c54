"""Text cut into its smallest pieces. Every character but white space lands in one, so that none goes unread."""

import re
import unicodedata
from typing import NamedTuple

ATOM = re.compile(
    r"""
      (?P<quote>["“][^"“”]+["”] | (?<!\w)['‘][^'‘’]+['’](?!\w))
    | (?P<ip>\d{1,3}(?:\.\d{1,3}){3}\b | [0-9a-fA-F]{1,4}(?::[0-9a-fA-F]{0,4}){3,7})
    | (?P<date>(?:\d{4}-\d\d-\d\d | \d{4}/\d\d?/\d\d? | \d\d?/\d\d?(?:/(?:\d{4}|\d\d))?
        | \d\d?[.-]\d\d?[.-]\d{4} | \d\d?/(?:19|20)\d\d)(?![\w/]))
    | (?P<time>\d\d?:\d\d(?::\d\d)?(?!\d))
    | (?P<masked>(?:[xX*•]+-?|\.{3}|…)+\d{4}\b)
    | (?P<ordinal>\d\d?(?:st|nd|rd|th)\b)
    | (?P<word>[A-Z]{1,3}[$¥] | (?:USD|EUR|GBP|INR|Rs)(?=\d) | (?:[^\W\d_]\.){2,} | [nN]o\.(?=\s*[A-Z-]*[\d#])
        | (?i:(?:w/(?:ds?|o|in|drew|drawn) | [aby]/[cwo]s? | [a-z]+['’][dl] | cash-(?:in|out)s?)\b))
    | (?P<number>(?:\d{1,3}(?:,\d{3})+ | \d\d?(?:,\d\d)+,\d{3} | \d+)(?:\.\d+)?
        (?=(?:[kKmMx]|bn)?\b(?!,\d{1,3}\b|\.\d|-\d{3}|-\d\d-\d|-[0-9A-F]{8})))
    | (?P<id>(?:[A-Z]+[-_])*[^\W_]*\d\w*(?:-[A-Z\d]+\b)*)
    | (?P<letters>[^\W\d_]+?(?=n['’]t\b) | n['’]t\b | ['’]s\b | (?<=[s.])['’](?!\w) | (?:[^\W\d_][\u0300-\u036f]*)+)
    | (?P<skip>(?<=\w)[-‑](?=[^\W\d])(?!(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\w*\.?[ ]\d\d?\b)
        | (?<=[^\W\d])-(?=\d) | \.(?!\d) | (?<=\d)/-)
    | (?P<mark>\S)
    """,
    re.VERBOSE,
)
SAME_AS = {"'": "'s", "no.": "#"}


class Atom(NamedTuple):
    shape: str
    text: str
    key: str
    start: int
    end: int


def atoms(text: str) -> list[Atom]:
    return [
        Atom(match.lastgroup or "", match[0], _key(match[0]), *match.span())
        for match in ATOM.finditer(text)
        if match.lastgroup != "skip"
    ]


def keys(text: str) -> tuple[str, ...]:
    """The words of a phrase, without the case, accents, hyphens and full stops in which spellings differ."""
    if text.isascii() and text.replace(" ", "").isalpha():
        return tuple(text.lower().split())
    return tuple(atom.key for atom in atoms(text))


def _key(text: str) -> str:
    key = text.casefold().replace("’", "'")
    if not key.isascii():
        key = "".join(letter for letter in unicodedata.normalize("NFD", key) if not unicodedata.combining(letter))
    if key in SAME_AS:
        return SAME_AS[key]
    return key.replace(".", "") if key[0].isalpha() else key
