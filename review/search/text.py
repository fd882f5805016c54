"""How typed text is compared with names and identifiers, whatever the accents, case, punctuation or word order."""

import re
import unicodedata
from uuid import UUID

from anyascii import anyascii

from cases.ledger.cards import mask_cards

LONGEST_LEXEME, LONGEST_IDENTIFIER = 60, 300
MOST_WORDS_JOINED = 5
# Fewer letters begin a large share of all names, among which Li or Wu would be lost.
SHORTEST_START = 3
UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "Ä": "Ae", "Ö": "Oe", "Ü": "Ue", "å": "aa", "ø": "oe"})
# A pasted name may carry these where the record does not.
OPTIONAL_WORDS = {"mr", "mrs", "ms", "miss", "dr", "llc", "inc", "ltd", "corp", "plc", "gmbh"}
# No word begins with it, so that the start of a name never finds an identifier.
IDENTIFIER_MARK = "="


def words_of(text: str) -> list[str]:
    return re.findall("[a-z0-9]+", anyascii(text).lower())


def sort_key(text: str) -> str:
    """The same for two writings of one name."""
    return " ".join(sorted(words_of(text)))


def name_lexemes(name: str) -> set[str]:
    """Its words, and the name run together from each on, so that "obrien" and "brien" both begin a part of O'Brien."""
    lexemes = set()
    for spelling in _spellings(name):
        # Chinese and Korean are transliterated without spaces, with a capital at each syllable.
        words = words_of(re.sub("(?<=[a-z])(?=[A-Z])", " ", anyascii(spelling)))
        lexemes |= {"".join(words[start:])[:LONGEST_LEXEME] for start in range(len(words))}
        # A longer word is found as the start of a lexeme.
        lexemes |= {word for word in words if len(word) < SHORTEST_START}
    return lexemes


def identifier_lexemes(value: str) -> set[str]:
    bare = "".join(words_of(value))[:LONGEST_IDENTIFIER]
    return {IDENTIFIER_MARK + bare} if bare else set()


def name_query(text: str) -> str:
    """A tsquery in which each word must begin a lexeme, alone or joined to the words before it.

    One or two letters alone must be a whole word.
    """
    spellings = [words for spelling in _spellings(text) if (words := words_of(spelling))]
    spellings += [kept for words in spellings if (kept := [word for word in words if word not in OPTIONAL_WORDS])]
    return " | ".join({" & ".join(_ending_at(words, end) for end in range(len(words))) for words in spellings})


def identifier_query(text: str) -> str:
    return " | ".join(f"'{lexeme}'" for reference in references_in(text) for lexeme in identifier_lexemes(reference))


def references_in(text: str) -> set[str]:
    """What may be an id in pasted text: all of it, or a piece that holds a digit, as typed or in either case."""
    text = mask_cards(unicodedata.normalize("NFKC", text)).strip()
    pieces = {piece for pattern in (r"\S+", r"[\w-]+") for piece in re.findall(pattern, text)}
    found = {text, *(piece for piece in pieces if any(map(str.isdigit, piece)))}
    found |= {re.sub(r"^\W+|\W+$", "", one) for one in found}
    return {form for one in found for form in (one, one.upper(), one.lower()) if form}


def id_ranges_in(text: str) -> set[tuple[UUID, UUID]]:
    """The first and last UUID that begin with each short reference, or whole id, in the text."""
    starts = re.findall(r"(?<![0-9a-z])[0-9a-f]{8}(?:-?[0-9a-f]{4}){0,6}(?![0-9a-z])", text.lower())
    digits = [start.replace("-", "") for start in starts]
    return {(UUID(one.ljust(32, "0")), UUID(one.ljust(32, "f"))) for one in digits}


def _spellings(text: str) -> set[str]:
    text = unicodedata.normalize("NFKC", text)
    return {text, text.translate(UMLAUTS)}


def _ending_at(words: list[str], end: int) -> str:
    joined = ("".join(words[start : end + 1]) for start in range(max(0, end + 1 - MOST_WORDS_JOINED), end + 1))
    as_start = ":*" if len("".join(words)) >= SHORTEST_START else ""
    return "(" + " | ".join(one[:LONGEST_LEXEME] + as_start for one in joined) + ")"
