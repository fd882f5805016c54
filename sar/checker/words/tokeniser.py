"""From text to tokens: figures, the names that the ledger knows, and the words of the lexicon."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import pairwise, takewhile

from sar.checker.sentences import sentence_ends
from sar.checker.subject import Subject
from sar.checker.words.atoms import Atom, atoms, keys
from sar.checker.words.lexicon import Entry, activity_names, vocabulary
from sar.checker.words.numbers import read_number
from sar.checker.words.quantities import Quantity
from sar.checker.words.tokens import K, Token

THE = Entry(K.DET, frozenset({"the"}), "the")
# Words that take a capital in any place.
CAPITALISED = (K.CURRENCY, K.SELF, K.FACT, K.ID, K.MEMO, K.FIELD, K.SOURCE, K.NUMBER)
LABELLING = ("title", "weekday", "sign", "kind", "grammar")
LONGEST_NAME = 9
LONGEST_MEMO = 8
LABELS = ("account", "device", "#", "acct")
IDENTIFIER = re.compile(r"(?=[\w-]*\d)\w+(?:-\w+)+")
SHAPES = {
    "date": (K.TERM, "date"),
    "time": (K.TERM, "time"),
    "masked": (K.ID, "masked"),
    "id": (K.ID, "unknown"),
    "ip": (K.ID, "unknown"),
}


def tokenise(text: str, subject: Subject) -> list[Token]:
    pieces = atoms(text)
    tokens = _within_names(text, list(_tokens(text, pieces, subject)))
    if subject.look_up(_strange_names(text, pieces, tokens)):
        tokens = _within_names(text, list(_tokens(text, pieces, subject)))
    stops = [
        Token(K.LINK, end, end, tags=frozenset({"stop"}))
        for end in sentence_ends(text)
        if not any(token.start < end < token.end for token in tokens)
    ]
    return sorted(tokens + stops, key=lambda token: (token.start, token.end))


def _tokens(text: str, pieces: list[Atom], subject: Subject) -> Iterator[Token]:
    at, memo_expected, coding = 0, False, False
    while at < len(pieces):
        # On a tie the earlier reader wins, so that a ledger name can never take over a word such as "no".
        readings = [
            _memo(pieces, at, subject) if memo_expected else activity_names().match(pieces, at) if coding else None,
            (1, THE) if _is_only_an_article(pieces, at, subject) else _suffix(text, pieces[at]) or _word(pieces, at),
            _name(pieces, at, subject) or (None if memo_expected else _quoted_fact(pieces[at], subject)),
            _figure(pieces, at),
            _identifier(text, pieces, at),
        ]
        if (
            readings[1]
            and readings[2]
            and _name_outranks(readings[1][1], readings[2][1], inside=at > 0 and pieces[at].text.istitle())
        ):
            readings[1:3] = readings[2], readings[1]
        known = max(filter(None, readings), key=lambda reading: reading[0], default=None)
        length, entry = known or _memo(pieces, at, subject) or (1, Entry(K.UNKNOWN))
        word = " ".join(piece.key for piece in pieces[at : at + length])
        yield Token(entry.kind, pieces[at].start, pieces[at + length - 1].end, word, entry.tags, entry.value)
        memo_expected = "memo" in entry.tags or (memo_expected and entry.kind in (K.AUX, K.PREP, K.LINK, K.VERB))
        coding = coding or "code" in entry.tags
        at += length


def _name_outranks(word: Entry, name: Entry, *, inside: bool) -> bool:
    """`inside` is whether it has a capital within the sentence, as a payee called "Total" does."""
    if name.kind in (K.PARTY, K.BANK):
        return inside and word.kind not in (K.COUNTRY, K.MONTH, K.CURRENCY)
    return name.kind is K.FACT and word.kind in (K.COUNTRY, K.UNIT, K.SOURCE, K.FACT, K.FIELD)


def _is_only_an_article(pieces: list[Atom], at: int, subject: Subject) -> bool:
    """Whether a phrase such as "the bank" or "the most" would cut into "the Bank of Anan" or "the most recent"."""
    known = vocabulary().match(pieces, at) if pieces[at].key == "the" and at + 1 < len(pieces) else None
    if not known or known[0] == 1:
        return False
    name, word, end = subject.names.match(pieces, at + 1), vocabulary().match(pieces, at + 1), at + known[0]
    stranded = end < len(pieces) and not vocabulary().match(pieces, end)
    return bool((name and name[0] >= known[0]) or (word and word[0] >= known[0] and stranded))


def _suffix(text: str, piece: Atom) -> tuple[int, Entry] | None:
    """The hyphen makes a direction of the "in" of "cash-in"."""
    joined = piece.key in ("in", "out") and text[: piece.start].endswith("-") and text[piece.end : piece.end + 1] != "-"
    return (1, Entry(K.NOUN, frozenset({"mod", piece.key}))) if joined else None


def _word(pieces: list[Atom], at: int) -> tuple[int, Entry] | None:
    piece = pieces[at]
    # A state's code after a comma, as in "Portland, OR", is not the word that it spells.
    if len(piece.text) == 2 and piece.text.isupper() and piece.key in ("or", "in", "as", "on", "at", "ms"):
        return None
    signs_next = (
        at + 1 < len(pieces) and pieces[at + 1].start == piece.end and not (at and pieces[at - 1].end == piece.start)
    )
    if piece.text in "-–" and signs_next:
        return None
    found = vocabulary().match(pieces, at)
    if piece.text == "may" and found and found[1].kind is K.MONTH:
        return 1, Entry(K.HEDGE, frozenset({"maybe", "finite"}))
    if found and found[1].kind is K.CURRENCY and piece.text.isalpha() and len(piece.text) == 3:
        return found if piece.text.isupper() or piece.key != found[1].value.lower() else None
    return found


def _name(pieces: list[Atom], at: int, subject: Subject) -> tuple[int, Entry] | None:
    """ "April cash deposits" has nothing to do with a payee called April Cash."""
    found = subject.names.match(pieces, at)
    if not found or not found[1].proper or found[1].kind not in (K.PARTY, K.BANK, K.SELF):
        return found
    last = pieces[at + found[0] - 1]
    return None if last.text.isalpha() and last.text.islower() and (last.key,) in vocabulary().entries else found


def _memo(pieces: list[Atom], at: int, subject: Subject) -> tuple[int, Entry] | None:
    """A memo without quotation marks, which only the ledger can tell from the words around it."""
    for length in range(min(LONGEST_MEMO, len(pieces) - at), 0, -1):
        words = " ".join(piece.key for piece in pieces[at : at + length])
        if words in subject.memos:
            return length, Entry(K.MEMO, value=words)
    return None


def _quoted_fact(piece: Atom, subject: Subject) -> tuple[int, Entry] | None:
    words = piece.text[1:-1].rstrip(".,") if piece.shape == "quote" else ""
    entry = subject.names.entries.get(keys(words))
    return (1, entry) if entry and entry.kind is K.FACT and words.lower() not in subject.memos else None


def _identifier(text: str, pieces: list[Atom], at: int) -> tuple[int, Entry] | None:
    """After "account" or "device", anything unbroken that holds a digit is one identifier."""
    match = IDENTIFIER.match(text, pieces[at].start) if at and pieces[at - 1].key in LABELS else None
    length = sum(piece.end <= match.end() for piece in pieces[at : at + LONGEST_MEMO]) if match else 0
    return (length, Entry(K.ID, frozenset({"unknown"}), match[0])) if match and length else None


def _figure(pieces: list[Atom], at: int) -> tuple[int, Entry] | None:
    piece = pieces[at]
    if piece.shape == "quote":
        return 1, Entry(K.MEMO, frozenset({"quoted"}), piece.text[1:-1].strip().rstrip(".,"))
    if piece.shape == "ordinal":
        return 1, Entry(K.TERM, frozenset({"day"}), Quantity(Decimal(piece.text[:-2])))
    if piece.shape in SHAPES:
        kind, tag = SHAPES[piece.shape]
        return 1, Entry(kind, frozenset({tag}), piece.text)
    if not (number := read_number(pieces, at)):
        return None
    length, quantity = number
    tags = set()
    if length == 1 and piece.text.isdigit():
        tags.add("digits")
        tags.update(["day"] if len(piece.text) <= 2 and 1 <= quantity.value <= 31 else [])
        tags.update(["year"] if re.fullmatch(r"(19|20)\d\d", piece.text) else [])
    return length, Entry(K.NUMBER, frozenset(tags), quantity)


def _is_name(token: Token) -> bool:
    return token.kind in (K.PARTY, K.BANK, K.COUNTRY) or token.has("named")


def _within_names(text: str, tokens: list[Token]) -> list[Token]:
    """The "Credit" of "Acme Credit" is no transaction: a capitalised word next to another is part of a name."""

    def capitalised(at: int) -> bool:
        token = tokens[at]
        opens = not at or tokens[at - 1].has("stop", "colon")
        word = text[token.start : token.end]
        if token.kind is K.MONTH:
            return not any(
                near.kind in (K.PREP, K.NUMBER) or near.has("day") for near in tokens[max(at - 1, 0) : at + 2]
            )
        return _is_name(token) or (
            (token.kind not in CAPITALISED or token.has("business", "firm"))
            and not opens
            and word.istitle()
            and not token.has(*LABELLING)
        )

    marked = list(tokens)
    for at, (left, right) in enumerate(pairwise(tokens)):
        if text[left.end : right.start] == " " and capitalised(at) and capitalised(at + 1):
            for place in (at, at + 1):
                if not _is_name(tokens[place]) or (place > at and right.kind is K.COUNTRY and _is_name(left)):
                    marked[place] = Token(K.UNKNOWN, tokens[place].start, tokens[place].end)
    return marked


def _strange_names(text: str, pieces: list[Atom], tokens: list[Token]) -> Iterator[str]:
    """Every run of words that begins and ends with a capital and holds an unknown word."""
    unknown = {token.start for token in tokens if token.kind is K.UNKNOWN}
    capitals = [at for at, piece in enumerate(pieces) if piece.text[0].isupper()] if unknown else []
    for index, start in enumerate(capitals):
        for end in takewhile(lambda end: end < start + LONGEST_NAME, capitals[index:]):  # noqa: B023
            if any(piece.start in unknown for piece in pieces[start : end + 1]):
                yield text[pieces[start].start : pieces[end].end]
