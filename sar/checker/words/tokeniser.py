"""From text to tokens: figures, the names that the ledger knows, and the words of the lexicon."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import pairwise

from sar.checker.sentences import sentence_ends
from sar.checker.subject import Cast
from sar.checker.words.abbreviations import IN_FULL
from sar.checker.words.atoms import Atom, atoms
from sar.checker.words.lexicon import Phrasebook, vocabulary
from sar.checker.words.numbers import read_number
from sar.checker.words.places import REGIONS
from sar.checker.words.quantities import Quantity
from sar.checker.words.tokens import T, Token, token

Reading = tuple[int, Token]

LONGEST_NAME = 9
IDENTIFIER = re.compile(r"(?=[\w-]*\d)\w+(?:-\w+)+")
SHAPES = {"date": T.DATE, "time": T.TIME, "masked": T.ID, "id": T.ID, "ip": T.ID}
# What takes a capital in any place, and so is not taken for a part of the name beside it.
CAPITALISED = (T.CURRENCY, T.HOLDER, T.LITERAL, T.ID, T.FIELD, T.SOURCE, T.BRAND, T.KIND, T.WEEKDAY, T.ACCOUNT)


def tokenise(text: str, cast: Cast) -> list[Token]:
    """Reads again where the sentence names a stranger, or a customer whose own counterparties may follow."""
    pieces = atoms(text)
    tokens = list(_tokens(text, pieces, cast.names()))
    if strangers := cast.look_up(_strange_names(text, pieces, tokens)):
        tokens = list(_tokens(text, pieces, cast.names((), strangers)))
    customers = [name for one in tokens if one.has(T.PARTY) for name in one.value if name.customer]
    cast.others = [cast.subject(one.accounts) for one in (*customers, *cast.scope.parties) if one.accounts]
    if cast.others and any(one.has(T.UNKNOWN) for one in tokens):
        tokens = list(_tokens(text, pieces, cast.names(cast.others, strangers)))
    ends = [end for end in sentence_ends(text) if not any(one.start < end < one.end for one in tokens)]
    stops = [Token(frozenset({T.LINK, T.STOP}), end, end, ";") for end in ends]
    return sorted(_whole_names(text, tokens) + stops, key=lambda one: (one.start, one.end))


def _tokens(text: str, pieces: list[Atom], names: Phrasebook) -> Iterator[Token]:
    at, in_full = 0, [piece._replace(key=IN_FULL.get(piece.key, piece.key)) for piece in pieces]
    while at < len(pieces):
        word, name = _word(text, in_full, at), _name(pieces, at, names)
        # On a tie the word wins, so that no name can take over "no". A payee called "Total" shows by its capital.
        named = at and name and word and pieces[at].text.istitle() and not word[1].has(T.MONTH, T.COUNTRY, T.BRAND)
        readings = [name, word] if named or (name and name[1].has(T.OCCUPATION)) else [word, name]
        readings += [_figure(pieces, at), _identifier(text, pieces, at)]
        length, entry = max(filter(None, readings), key=lambda reading: reading[0], default=(1, token(T.UNKNOWN)))
        written = " ".join(piece.key for piece in (pieces if entry.has(T.UNKNOWN) else in_full)[at : at + length])
        yield entry.but(start=pieces[at].start, end=pieces[at + length - 1].end, word=entry.word or written)
        at += length


def _word(text: str, pieces: list[Atom], at: int) -> Reading | None:
    piece = pieces[at]
    if piece.text in REGIONS and at and (pieces[at - 1].text == "," or pieces[at - 1].text.istitle()):
        return 1, token(T.LITERAL, T.PLACE, word="region", value=piece.text)
    if text[piece.start - 1 : piece.end + 1] == " / " and not vocabulary().match(pieces, at):
        return 1, vocabulary().entries[",",]
    if piece.text == "may":
        return 1, token(T.UNKNOWN)
    if piece.text in "-–" and re.search(r"(^|\s)[-–]\S$", text[: piece.end + 1]):
        return None  # a minus sign
    found = vocabulary().match(pieces, at)
    if not found or found[0] == 1 or not found[1].has(T.HOLDER, T.SOURCE):
        return found
    # "The Bank of Anan" and "the business account" do not open with "the bank" and "the business".
    rest = vocabulary().match(pieces, at + 1)
    cuts_in = pieces[at + 1].text.istitle() and not found[1].has(T.HOLDER) and text[pieces[at + 1].end :][:4] == " of "
    return (1, vocabulary().entries["the",]) if cuts_in or (rest and rest[0] >= found[0]) else found


def _name(pieces: list[Atom], at: int, names: Phrasebook) -> Reading | None:
    """ "April cash deposits" has nothing to do with a payee called April Cash."""
    found = names.match(pieces, at)
    if found and found[1].has(T.NAME):
        last = pieces[at + found[0] - 1]
        if last.text.islower() and (last.key,) in vocabulary().entries and not found[1].value[0].text.islower():
            return _name(pieces[: at + found[0] - 1], at, names) if found[0] > 1 else None
    return found


def _identifier(text: str, pieces: list[Atom], at: int) -> Reading | None:
    """After "account", anything unbroken that holds a digit is one identifier."""
    match = IDENTIFIER.match(text, pieces[at].start) if at and pieces[at - 1].key in ("account", "#") else None
    if not match:
        return None
    return sum(piece.end <= match.end() for piece in pieces[at : at + LONGEST_NAME]) or 1, token(T.ID, value=match[0])


def _figure(pieces: list[Atom], at: int) -> Reading | None:
    piece = pieces[at]
    if piece.shape == "quote":
        return 1, token(T.QUOTE, value=(piece.text[1:-1].strip().rstrip(".,"),), word="“”")
    if piece.shape == "ordinal":
        return 1, token(T.DAY, value=Quantity(Decimal(piece.text[:-2])))
    if re.fullmatch(r"x[2-9]|x1\d", piece.text):
        return 1, token(T.NUMBER, T.TIMES, value=Quantity(Decimal(piece.text[1:])))
    if piece.shape in SHAPES:
        return 1, token(SHAPES[piece.shape], value=piece.text)
    if not (number := read_number(pieces, at)):
        return None
    length, quantity = number
    tags = [T.NUMBER]
    if length == 1 and piece.text.isdigit():
        tags.append(T.DIGITS)
        tags += [T.DAY] if len(piece.text) <= 2 and 1 <= quantity.value <= 31 else []
        tags += [T.YEAR] if re.fullmatch(r"(19|20)\d\d", piece.text) else []
    return length, token(*tags, value=quantity)


def _whole_names(text: str, tokens: list[Token]) -> list[Token]:
    """The "Credit" of "Acme Credit" is no transaction: a capitalised word next to a name is part of it."""

    def is_part(one: Token, name: Token) -> bool:
        if one.has(T.MONTH):
            return one.start < name.start and not one.start
        if one.has(T.COUNTRY):
            return name.has(T.PARTY) and name.start < one.start
        opens = not text[: one.start].strip() or text[: one.start].rstrip()[-1] in ".:"
        exempt = one.has(T.NAME, T.NUMBER, *CAPITALISED) or one.word == "branch"
        return text[one.start : one.end].istitle() and not opens and not exempt

    strays = set()
    for left, right in pairwise(tokens):
        if text[left.end : right.start] == " ":
            strays |= {one for one, name in ((left, right), (right, left)) if name.has(T.NAME) and is_part(one, name)}
    return [Token(frozenset({T.UNKNOWN}), one.start, one.end) if one in strays else one for one in tokens]


def _strange_names(text: str, pieces: list[Atom], tokens: list[Token]) -> Iterator[str]:
    """Every run of words that begins and ends with a capital and holds an unknown word that has one."""
    unknown = {one.start for one in tokens if one.has(T.UNKNOWN) and text[one.start].isupper()}
    capitals = [at for at, piece in enumerate(pieces) if piece.text[0].isupper()] if unknown else []
    for index, start in enumerate(capitals):
        for end in capitals[index : index + LONGEST_NAME]:
            if end < start + LONGEST_NAME and any(piece.start in unknown for piece in pieces[start : end + 1]):
                yield text[pieces[start].start : pieces[end].end]
