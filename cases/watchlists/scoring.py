"""The second step of a comparison: points that a reader can add up.

Each paired word earns by its rarity, the whole name earns more, and each difference costs.
"""

from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz.distance import Hamming

from cases.watchlists.names import ListedName
from cases.watchlists.pairing import LETTERS_OF_A_CUT_WORD, LETTERS_OF_A_SHORT_WORD, Pair, Pairing, Spelling
from cases.watchlists.rarity import Rarity
from cases.watchlists.spellings import is_syllabic
from cases.watchlists.words import (
    CONNECTIVES,
    FILLERS,
    FORMAL_WORDS,
    LEGAL_FORMS,
    PAYMENT_WORDS,
    TRADE_WORDS,
    is_boundary,
)

HIT_POINTS = 9

NOTHING_MISSING, NOTHING_ADDED = 3, 2
SHORT_FORM = 3  # in place of those two: a person without middle names, or a long name whose end is cut off
SLIP, FURTHER_SLIP = 1, 2
OTHER_WORD = 6  # a slip that gives a name in its own right, as Mario for Maria
MIDDLE_NAME = 1
ADDED_WORD = 2
LONGER_NAME, PERSONS_NAME = 1, 4  # the second where a name of one word stands next to a person's
CONTRADICTION = 4
WEAK_ALIAS = 3

LETTERS_OF_A_CUT_NAME, LETTERS_OF_A_SHORT_FORM = 22, 9
LETTERS_FOR_A_SLIP, LETTERS_OF_A_LONG_WORD = 4, 9
# Short names lie so close together that a changed letter makes another: Tesco is no slip for Teaco.
LETTERS_OF_A_SHORT_NAME = 5


class Step(NamedTuple):
    points: int
    what: str


class Score(NamedTuple):
    steps: list[Step]
    differences: list[str]
    is_whole: bool  # no word that counts is missing or added
    is_as_listed: bool  # or all but for one slip. It is then a hit, however common its words.

    @property
    def points(self) -> int:
        return sum(step.points for step in self.steps)


def score(pairing: Pairing, rarity: Rarity, *, in_text: bool) -> Score | None:
    """`in_text` is for a memo, where a name stands among other words."""
    name = pairing.name
    counted = [pair for pair in pairing.pairs if any(at in name.significant for at in pair.listed)]
    if not counted:
        return None
    counted.sort(key=lambda pair: pair.listed)
    missing = [at for at in name.significant if at not in pairing.listed]
    first, last = min(pair.written[0] for pair in counted), max(pair.written[-1] for pair in counted)
    within = [pairing.words[at] for at in range(first, last) if _is_added(pairing, at)]
    beside = [
        pairing.words[at] for at in _neighbours(pairing, first, last) if not in_text or _carries_on(at, pairing, rarity)
    ]
    if in_text and _is_mere_wording(pairing, rarity):
        return None

    steps = [step for pair in counted for step in _for_pair(pair, pairing, rarity)]
    if (slips := sum(pair.spelling is Spelling.MISSPELT for pair in counted)) > 1:
        steps.append(Step(-FURTHER_SLIP * (slips - 1), "more than one slip"))
    steps += _for_completeness(missing, within, beside, pairing, rarity)
    if name.is_weak:
        steps.append(Step(-WEAK_ALIAS, "a weak alias"))
    is_whole = not (missing or within or beside)

    texts = ((pairing.written_text(pair), pairing.listed_text(pair.listed)) for pair in counted)
    differences = [f"“{written}” for “{listed}”" for written, listed in texts if written != listed]
    if missing:
        differences.append(f"without “{pairing.listed_text(missing)}”")
    if within or beside:
        differences.append(f"with “{' '.join(within + beside)}” added")
    return Score(steps, differences, is_whole, is_whole and _is_as_listed(pairing, rarity))


def could_reach(least: int, name: ListedName, rarity: Rarity, spellings: str, starts: set[str]) -> bool:
    """A quick and generous estimate, which spares most names the comparison.

    `spellings` holds what the written words may stand for, and `starts` their first letters.
    """
    earned = rarity.of_words_in(name)
    points, letters, is_complete = 0, 0, True
    for at in name.significant:
        word = name.words[at]
        if word in spellings or word[:LETTERS_OF_A_CUT_WORD] in starts or len(word) < LETTERS_OF_A_SHORT_WORD:
            points, letters = points + earned[word], letters + len(word)
        elif is_complete and letters >= LETTERS_OF_A_CUT_NAME / 2 and points + SHORT_FORM >= least:
            return True
        elif word[0] in starts or word[:2] in starts:
            points += 1
        elif at in name.essential:
            points, is_complete = points - earned[word], False
    is_close = points + NOTHING_MISSING + NOTHING_ADDED >= least or letters == sum(map(len, name.significant_words))
    return is_close if is_complete else points >= least


def _for_pair(pair: Pair, pairing: Pairing, rarity: Rarity) -> Iterator[Step]:
    name, written = pairing.name, pairing.written_text(pair)
    points = sum(rarity.of_words_in(name)[name.words[at]] for at in pair.listed if at in name.significant)
    if pair.spelling is Spelling.CUT_OFF:
        points = min(points, len(written))
    elif pair.spelling is not Spelling.SAME and rarity.is_personal_name(written):
        points = min(points, rarity.of_ordinary(written))
    yield Step(points, f"“{pairing.listed_text(pair.listed)}”")
    if _is_other_word(pair, pairing, rarity):
        yield Step(-OTHER_WORD, f"written “{written}”, which is another name")
    elif pair.spelling is not Spelling.SAME:
        yield Step(-SLIP, f"written “{written}”")


def _is_other_word(pair: Pair, pairing: Pairing, rarity: Rarity) -> bool:
    name, written, listed = pairing.name, pairing.written_text(pair), pairing.listed_text(pair.listed)
    if pair.spelling is Spelling.SAME:
        # The words are only spaced differently: Umair for UM Air.
        return written != listed and not name.is_person and rarity.is_personal_name(written)
    if listed in TRADE_WORDS or (listed in FILLERS and len(listed) >= LETTERS_FOR_A_SLIP):
        return False
    if pair.spelling is Spelling.CUT_OFF:
        return len(written) >= LETTERS_OF_A_CUT_WORD and name.is_person and rarity.is_personal_name(written)
    if len(name.significant) > 1 and sorted(written) == sorted(listed):
        return False  # Two letters swapped are a slip of the fingers, whatever they spell.
    if _is_too_short_for_a_slip(name, listed) and (Hamming.distance(written, listed) == 1 or len(written) == 1):
        return True
    if len(name.significant) == 1 and listed not in FILLERS and len(listed) < LETTERS_OF_A_LONG_WORD:
        # Scania is no slip for Sania, nor Jarritos for Tarritos S.A. With the S.A. it would be.
        if len(name.words) > 1:
            return len(pairing.listed) < len(name.words) or rarity.is_ordinary(written)
        return rarity.reads_as_a_word(written)
    if name.is_person:
        # Chinese and Korean names are syllables, and nearly every syllable is somebody's name.
        is_name = rarity.is_personal_name if is_syllabic(name.words) else rarity.is_familiar_name
        return listed not in FILLERS and pair.spelling is Spelling.MISSPELT and is_name(written)
    if len(name.significant) == 1:
        return listed not in FILLERS and rarity.is_ordinary(written)
    is_meant = rarity.is_familiar_name(written) or rarity.is_everyday(written)
    return len(name.significant) == 2 and listed not in FILLERS and is_meant


def _is_too_short_for_a_slip(name: ListedName, word: str) -> bool:
    """An aircraft's mark is short too, but no ordinary name looks like one."""
    has_trade = not TRADE_WORDS.isdisjoint(name.words)
    if name.entry.party_kind == "aircraft" or (has_trade and len(word) >= LETTERS_FOR_A_SLIP):
        return False
    own = (one for one in name.words if one not in TRADE_WORDS and one not in LEGAL_FORMS)
    return sum(map(len, own)) <= LETTERS_OF_A_SHORT_NAME


def _for_completeness(
    missing: list[int], within: list[str], beside: list[str], pairing: Pairing, rarity: Rarity
) -> Iterator[Step]:
    name, is_added_to = pairing.name, bool(within or beside)
    if missing and not is_added_to:
        letters = sum(len(pairing.words[at]) for at in pairing.written)
        if missing[0] > max(pairing.listed) and letters >= LETTERS_OF_A_CUT_NAME:
            yield Step(SHORT_FORM, "a long name with its end cut off")
            return
        if pairing.listed.issuperset(name.essential) and len(pairing.listed) > 1 and letters >= LETTERS_OF_A_SHORT_FORM:
            yield Step(SHORT_FORM, "a short form of the name")
            return
    for at in missing:
        cost = rarity.of_words_in(name)[name.words[at]] if at in name.essential else MIDDLE_NAME
        yield Step(-cost, f"without “{name.words[at]}”")
    yield from (Step(-ADDED_WORD, f"“{word}” added") for word in within)
    for word in beside:
        is_persons = len(name.significant) == 1 and rarity.is_personal_name(word) and not rarity.is_everyday(word)
        yield Step(-PERSONS_NAME if is_persons else -LONGER_NAME, f"next to “{word}”")
    if not missing:
        yield Step(NOTHING_MISSING, "nothing missing")
    if not missing and not is_added_to:
        yield Step(NOTHING_ADDED, "nothing added")
    if missing and is_added_to:
        yield Step(-CONTRADICTION, "another word where one is missing")


def _is_added(pairing: Pairing, at: int) -> bool:
    word = pairing.words[at]
    return at not in pairing.written and word not in FILLERS and len(word) > 1


def _neighbours(pairing: Pairing, first: int, last: int) -> Iterator[int]:
    """The next word that counts on either side, unless the name ends before it, as it does with its legal form."""
    for at, step in ((first - 1, -1), (last + 1, 1)):
        while at in pairing.written or not is_boundary(pairing.words, at):
            if _is_added(pairing, at):
                yield at
                break
            if step == 1 and at in pairing.written and pairing.words[at] in LEGAL_FORMS:
                break
            at += step


def _carries_on(at: int, pairing: Pairing, rarity: Rarity) -> bool:
    """Whether a word of a memo makes a longer name of its neighbour. One word, or words of trade, must stand apart."""
    word, listed = pairing.words[at], pairing.name.significant_words
    if len(listed) == 1 or TRADE_WORDS.issuperset(listed):
        return True
    is_of = at > max(pairing.written) and pairing.words[at - 1] in CONNECTIVES
    return is_of or word in TRADE_WORDS or rarity.is_personal_name(word)


def _is_mere_wording(pairing: Pairing, rarity: Rarity) -> bool:
    """Whether the words are there for another reason. “Thanks, Daniel” does not mean the tanker."""
    name, words = pairing.name, pairing.words
    if all(word in PAYMENT_WORDS or word in FILLERS for word in name.words):
        return True
    is_everyday = len(name.words) == 1 and rarity.is_ordinary(name.words[0]) and name.entry.party_kind != "business"
    return is_everyday and FORMAL_WORDS.isdisjoint(words) and all(word.isalpha() for word in words)


def _is_as_listed(pairing: Pairing, rarity: Rarity) -> bool:
    name, after = pairing.name, pairing.words[max(pairing.written) + 1 :][:1]
    if name.is_weak or len(pairing.listed) < len(name.words) or not LEGAL_FORMS.isdisjoint(after):
        return False
    if any(_is_other_word(pair, pairing, rarity) for pair in pairing.pairs):
        return False
    match [pair for pair in pairing.pairs if pair.spelling is not Spelling.SAME]:
        case []:
            return True
        case [slip] if slip.spelling is not Spelling.CUT_OFF:
            is_long = (
                min(len("".join(name.words)), sum(len(pairing.words[at]) for at in pairing.written))
                >= LETTERS_FOR_A_SLIP
            )
            return is_long and (
                slip.spelling is Spelling.MISSPELT or not rarity.is_ordinary(pairing.written_text(slip))
            )
    return False
