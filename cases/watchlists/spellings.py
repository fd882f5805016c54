"""Finding the listed words that a written word may stand for."""

import re
from collections import defaultdict
from collections.abc import Iterable

from rapidfuzz import process
from rapidfuzz.distance import OSA

LETTERS_FOR_A_SLIP = 3
LETTERS_FOR_A_TRANSLITERATION = 5
_SAME_SOUNDS = {"dzh": "j", "dj": "j", "zh": "j", "kh": "h", "gh": "g", "ph": "f", "ff": "v", "th": "t", "dh": "d"}
_SAME_SOUNDS |= {"tch": "ch", "sch": "sh", "ck": "k", "q": "k", "x": "ks", "w": "v", "z": "s"}
_SOUND = re.compile("|".join(_SAME_SOUNDS))
_VOWELS = re.compile("[aeiouy]+")
_DOUBLED = re.compile(r"(.)\1+")


def sound_of(word: str) -> str:
    """What the transliterations of a name share: Mohammed and Muhamad, Yevgeniy and Evgeni."""
    consonants = _SOUND.sub(lambda found: _SAME_SOUNDS[found[0]], word)
    ending = word[-1] if word[-1] in "ao" else ""  # It often tells a woman's name from a man's.
    return _DOUBLED.sub(r"\1", _VOWELS.sub("a", consonants)) + ending


def is_syllabic(words: Iterable[str]) -> bool:
    return all(len(_VOWELS.findall(word)) == 1 for word in words)


class Spellings:
    def __init__(self, words: Iterable[str], joined: Iterable[str]) -> None:
        """`joined` are neighbouring words run together, as a slip on the space between them leaves them."""
        self._by_sound: defaultdict[str, list[str]] = defaultdict(list)
        self._by_end: defaultdict[str, list[str]] = defaultdict(list)
        words = {word for word in words if not word.isdigit()}
        for word in words:
            if len(word) >= LETTERS_FOR_A_TRANSLITERATION:
                self._by_sound[sound_of(word)].append(word)
        for word in words.union(joined):
            for end in _ends(word, len(word)):
                self._by_end[end].append(word)

    def misspelt_as(self, written: str) -> set[str]:
        """The words that are one letter away: changed, added, dropped or swapped with the next."""
        lengths = range(max(len(written) - 1, LETTERS_FOR_A_SLIP), len(written) + 2)
        choices = [word for length in lengths for end in _ends(written, length) for word in self._by_end.get(end, ())]
        found = process.extract(written, choices, scorer=OSA.distance, score_cutoff=1, limit=None)
        return {word for word, distance, _ in found if distance}

    def transliterated_as(self, written: str) -> set[str]:
        # In one syllable, the vowel is most of the name: Zhang and Zheng.
        if len(written) < LETTERS_FOR_A_TRANSLITERATION or len(_VOWELS.findall(written)) < 2:
            return set()
        alike = self._by_sound.get(sound_of(written), ())
        return {word for word in alike if 0 < OSA.distance(written, word) <= (max(len(word), len(written)) + 1) // 3}


def _ends(word: str, length: int) -> tuple[str, str]:
    """One slip in a word of this length leaves its start or its end as it was."""
    kept = max((length - 1) // 2, 1)
    return f"{length}{word[:kept]}-", f"{length}-{word[-kept:]}"
