"""Whether a name is a listed name, in spite of word order, accents and small misspellings."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, permutations

from anyascii import anyascii
from rapidfuzz.distance import OSA

from cases.watchlists.words import GENERIC, SILENT

MOST_WORDS = 40
# The letters of distinctive words from which one, two and three slips are forgiven.
LETTERS_FOR_SLIPS = (5, 14, 24)
LETTERS_FOR_TWO_SLIPS_IN_A_WORD = 8
LETTERS_TO_STAND_ALONE = 10

Words = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Listed:
    """One name of an entry. `short` is a person's first given name and first surname, where the list marks them."""

    text: str
    words: Words
    distinctive: Words
    short: Words
    turned: Words


@dataclass(frozen=True, slots=True)
class Likeness:
    slips: int
    why: str


def words_of(name: str) -> Words:
    plain = re.sub(r"['`]|(?<=\b[a-z])\.(?=[a-z]\b)", "", anyascii(name).lower())
    return tuple(re.findall("[a-z0-9]+", plain)[:MOST_WORDS])


def distinctive(words: Words) -> Words:
    return tuple(word for word in words if len(word) > 1 and word not in SILENT and word not in GENERIC)


def listed_name(text: str) -> Listed:
    surnames, _, given = (words_of(part) for part in text.partition(","))
    is_person = distinctive(surnames) and distinctive(given)
    short = (distinctive(given)[0], distinctive(surnames)[0]) if is_person else ()
    return Listed(text, surnames + given, distinctive(surnames + given), short, given + surnames)


def slips_allowed(word: str) -> int:
    return 2 if len(word) >= LETTERS_FOR_TWO_SLIPS_IN_A_WORD else 1


def compare(words: Words, listed: Listed, *, in_text: bool = False) -> Likeness | None:
    """Why the words are the listed name, or None. In running text the name must be whole, and too long for chance."""
    extra, missing, respelt = _align(words, listed.words)
    if not listed.distinctive:
        # A name of common words alone is matched only by all of them, legal form included.
        is_same = (
            len(words) > 1 and not extra and not missing and sum(count for *_, count in respelt) <= len(words) // 4
        )
        return Likeness(len(respelt), _why(words, listed, extra, missing, respelt)) if is_same and not in_text else None
    slips = sum(count for _, theirs, count in respelt if distinctive(theirs))
    lacking, surplus = distinctive(missing), distinctive(extra)
    shared = len(listed.distinctive) - len(lacking)
    letters = sum(map(len, listed.distinctive)) - sum(map(len, lacking))
    lacks_trade, adds_trade = (any(word in GENERIC for word in rest) for rest in (missing, extra))
    whole = not (lacking or surplus or lacks_trade or adds_trade)
    if whole and len(listed.words) - len(missing) > 1:
        letters += 2  # "Sky Group" is more than "Sky".
    if slips > sum(letters >= least for least in LETTERS_FOR_SLIPS) or not shared:
        return None
    specific = shared >= 3 or letters >= LETTERS_TO_STAND_ALONE
    if in_text:
        matches = not lacking and not lacks_trade and specific and len(listed.words) - len(missing) > 1 and slips <= 1
    elif lacking:
        # People leave out middle names and second surnames.
        kept = shared >= 3 and shared > len(lacking) and not (lacks_trade or adds_trade)
        matches = not surplus and (kept or (bool(listed.short) and not {*listed.short} & {*lacking} and not slips))
    elif lacks_trade and adds_trade:
        matches = shared >= 3 and not surplus
    elif surplus:
        anchors = shared + sum(word in GENERIC for word in listed.words)
        matches = not lacks_trade and anchors >= 2 and (specific or (shared == 2 and len(surplus) == 1 and not slips))
    else:
        matches = whole or (specific if shared == 1 else specific or not slips)
    if not matches:
        return None
    return Likeness(slips + len(lacking) + len(surplus), _why(words, listed, extra, missing, respelt))


Respelling = tuple[Words, Words, int]


def _align(words: Words, listed: Words) -> tuple[Words, Words, list[Respelling]]:
    """The words left over on each side, and the groups that pair up only with slips or with other spacing."""
    ours, theirs = _without(words, listed), _without(listed, words)
    pairs = sorted(
        (slips, -len(our) - len(their), our, their)
        for their in _groups(theirs)
        for our in _groups(ours)
        if (slips := _slips(our, their)) is not None
    )
    respelt = []
    for slips, _, our, their in pairs:
        if Counter(our) <= Counter(ours) and Counter(their) <= Counter(theirs):
            ours, theirs = _without(ours, our), _without(theirs, their)
            respelt.append((our, their, slips))
    return ours, theirs, respelt


def _without(words: Words, taken: Words) -> Words:
    rest = list(words)
    for word in taken:
        if word in rest:
            rest.remove(word)
    return tuple(rest)


def _groups(words: Words) -> Iterator[Words]:
    yield from ((word,) for word in words)
    yield from permutations(words, 2) if len(words) <= 3 else pairwise(words)
    yield from zip(words, words[1:], words[2:], strict=False)


def _slips(ours: Words, theirs: Words) -> int | None:
    our, their = "".join(ours), "".join(theirs)
    limit = slips_allowed(min(our, their, key=len)) if len(ours) == len(theirs) == 1 else int(len(our) > 5)
    slips = OSA.distance(our, their, score_cutoff=limit)
    # "Bank" is not a slip for "Bang", nor "import" for "export".
    is_other_word = slips and ours[0] in GENERIC and len(ours) == 1 and (slips > 1 or theirs[0] not in GENERIC)
    return None if slips > limit or is_other_word else slips


def _why(words: Words, listed: Listed, extra: Words, missing: Words, respelt: list[Respelling]) -> str:
    if words in (listed.words, listed.turned):
        return "the same name"
    differences = [f"“{' '.join(ours)}” for “{' '.join(theirs)}”" for ours, theirs, _ in respelt]
    differences += [f"without “{' '.join(missing)}”"] * bool(missing)
    differences += [f"with “{' '.join(extra[:6])}” added"] * bool(extra)
    return f"the same words, but {' and '.join(differences)}" if differences else "the same words in another order"
