"""Identifiers become placeholders before a prompt, and are put back in the reply.

No list of identifiers is complete: a memo can name anyone. So besides what the ledger knows, anything that
could be an identifier is hidden, and in a memo only common words are shown at all.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from enum import StrEnum
from functools import cache
from pathlib import Path

from babel.numbers import list_currencies

from agents.llm.failures import AnswerError


class Kind(StrEnum):
    ACCOUNT = "ACCOUNT"
    NAME = "NAME"
    ADDRESS = "ADDRESS"
    ID = "ID"
    TEXT = "TEXT"


Span = tuple[int, int, Kind]

PLACEHOLDER = re.compile(rf"\b(?:{'|'.join(Kind)})_\d+\b", re.IGNORECASE)
STREETS = "street|st|road|rd|avenue|ave|lane|ln|drive|dr|boulevard|blvd|highway|hwy|terrace|square|court|place|way"
PIECES = re.compile(
    rf"""(?P<address> \b\d{{1,6}}[a-z]?,?(?:[ ][^\W\d]+){{1,3}}?[ ](?:{STREETS})\b
                    | \b[^\W\d]+(?:straße|strasse|weg|straat|gatan)[ ]\d+[a-z]? | \bp\.?o\.?[ ]box[ ]\d+ )
    | (?P<date> (?<![\w-])(?:(?:19|20)\d\d-[01]\d-[0-3]\d | \d\d?/\d\d?/(?:19|20)\d\d | [0-2]?\d:[0-5]\d)(?![\w-]) )
    | (?P<grouped> (?<![\w$€£₹,.])\+?\(?\d{{2,4}}\)?(?:[ ]\d{{2,4}}){{2,}}(?![\w,:]) )
    | (?P<money> [$€£₹]\d{{1,3}}(?:,\d{{2,3}})*(?:\.\d+)?(?![\w/-]|,\d) | [$€£₹]\d{{4,7}}(?:\.\d+)?(?![\w/-]) )
    | (?P<number> (?:\d{{1,3}}(?:,\d{{3}})+(?:\.\d+)? | \d\.\d+ | \d{{1,4}}(?:\.\d{{1,4}})?)(?:st|nd|rd|th|k|x)?
                  (?![\w@]|[-./:]\d) )
    | (?P<word> [^\W\d_]+(?:[-_'’/][^\W\d_]+)*(?![\w@]|[-_'’/.:+]+\w) )
    | (?P<other> \w(?:[\w@.:/+'’-]*\w)? )
    | (?P<symbol> [^\w\s!-~$€£₹“”‘’–—…] )""",
    re.IGNORECASE | re.VERBOSE,
)
WORD = re.compile(r"\w")
ENDINGS = ("", "s", "es", "d", "ed", "ing", "ly")
NAME_PARTS = re.compile(r"[^\W\d_]{2,}")


class Pseudonyms:
    """One case's, report's or search's placeholders. They are never stored."""

    def __init__(self) -> None:
        self._known: dict[str, Kind] = {}
        self._placeholders: dict[str, str] = {}
        self._originals: dict[str, str] = {}
        self._counts: Counter[Kind] = Counter()

    def learn(self, kind: Kind, values: Iterable[str | None]) -> None:
        """From now on these are hidden wherever they stand, in any letter case. So is each part of a name."""
        for value in filter(None, values):
            self._known.setdefault(value.lower(), kind)
            if kind in (Kind.NAME, Kind.ADDRESS):
                for part in NAME_PARTS.findall(value.lower()):
                    if not is_common(part):
                        self._known.setdefault(part, kind)

    def learn_memos(self, memos: Iterable[str]) -> None:
        """For where a memo may be quoted in other text: one that has more than common words is hidden whole."""
        self.learn(
            Kind.TEXT, (memo for memo in memos if not all(_is_harmless(one, True) for one in PIECES.finditer(memo)))
        )

    def placeholder(self, value: str, kind: Kind) -> str:
        if value not in self._placeholders:
            kind = self._known.get(value.lower(), kind)
            self._counts[kind] += 1
            self._placeholders[value] = f"{kind}_{self._counts[kind]}"
            self._originals[self._placeholders[value]] = value
        return self._placeholders[value]

    def hide(self, text: str, *, outside: bool = False) -> str:
        """`outside` is text that a customer or a stranger wrote. Of that, only common words and sums are kept."""
        shown, end = [], 0
        for start, stop, kind in self._spans(text, outside):
            shown += [text[end:start], self.placeholder(text[start:stop], kind)]
            end = stop
        return "".join([*shown, text[end:]])

    def restore(self, text: str) -> str:
        if unknown := [found for found in PLACEHOLDER.findall(text) if found.upper() not in self._originals]:
            raise AnswerError(f"{unknown[0]} appears nowhere in what you were given.")
        return PLACEHOLDER.sub(lambda found: self._originals[found[0].upper()], text)

    def _spans(self, text: str, outside: bool) -> list[Span]:
        known = list(self._known_spans(text))
        rest = list(text)
        for start, stop, _ in known:
            rest[start:stop] = " " * (stop - start)
        # Our own sentences put other people's words in curly quotes.
        quotation = range(text.find("“"), text.rfind("”")) if "“" in text else range(0)
        found = PIECES.finditer("".join(rest))
        pieces = (piece for piece in found if not _is_harmless(piece, outside or piece.start() in quotation))
        return _joined(text, sorted([*known, *((*piece.span(), _kind_of(piece)) for piece in pieces)]))

    def _known_spans(self, text: str) -> Iterator[Span]:
        lowered = text.lower()
        present = sorted((value for value in self._known if value in lowered), key=len, reverse=True)
        if present:
            # An account numbered 42 is not in "$42" or "1,042.50".
            choices = "|".join(f"({re.escape(value)})" for value in present)
            alone = rf"(?<![^\W_])(?<![$€£₹])(?<!\d[.,:-])(?:{choices})(?![^\W_]|[.,:-]\d)"
            for found in re.finditer(alone, text, re.IGNORECASE):
                yield *found.span(), self._known[present[(found.lastindex or 1) - 1]]


def _joined(text: str, found: list[Span]) -> list[Span]:
    """Spans widened to whole words, so that a placeholder stands apart. Runs of unknown words share one."""
    spans: list[Span] = []
    for start, stop, kind in found:
        done = spans[-1][1] if spans else 0
        stop = max(stop, done)
        while start > done and WORD.match(text[start - 1]):
            start -= 1
        while WORD.match(text[stop : stop + 1]):
            stop += 1
        if spans and (start <= done or (kind is spans[-1][2] is Kind.TEXT and text[done:start].isspace())):
            start, _, kind = spans.pop()
        spans.append((start, stop, kind))
    return spans


def _is_harmless(piece: re.Match[str], outside: bool) -> bool:
    if piece.lastgroup == "word":
        return all(_is_harmless_word(part, outside) for part in re.split("[-_'’/]", piece[0]))
    if piece.lastgroup == "other":
        return piece[0].lower() in _vocabulary()
    return piece.lastgroup == "money" or (piece.lastgroup in ("date", "number") and not outside)


def _is_harmless_word(word: str, outside: bool) -> bool:
    if is_common(word.lower()) or word in ("s", "t") or word in _currencies():
        return True
    # Two capitals are a country's code. A script that has no capitals gives no sign of which words are names.
    return not outside and (word.islower() or (len(word) == 2 and word.isascii() and word.isupper()))


def _kind_of(piece: re.Match[str]) -> Kind:
    return {"address": Kind.ADDRESS, "word": Kind.TEXT, "symbol": Kind.TEXT}.get(piece.lastgroup or "", Kind.ID)


def is_common(word: str) -> bool:
    stems = [word.removesuffix(ending) for ending in ENDINGS]
    if word.endswith("ing"):
        stems.append(f"{word[:-3]}e")
    elif word.endswith(("ies", "ied")):
        stems.append(f"{word[:-3]}y")
    # A short stem would let "Ted" and "Ming" through.
    return word in _vocabulary() or any(len(stem) >= 3 and stem in _vocabulary() for stem in stems)


@cache
def _vocabulary() -> frozenset[str]:
    lines = Path(__file__).with_name("vocabulary.txt").read_text(encoding="utf-8").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())


@cache
def _currencies() -> frozenset[str]:
    return frozenset(list_currencies())
