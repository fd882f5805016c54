"""The words that exports use for columns, directions and states, from `vocabulary.toml`."""

import re
import tomllib
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from anyascii import anyascii

_WORDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def key(text: str) -> str:
    """What is left of a word without case, accents (ä or ae), spaces and punctuation. A bare sign stays itself."""
    return re.sub("[^a-z0-9]|(?<=[aou])e", "", anyascii(text).lower()) or text.strip()


def _keys(name: str, listed: str) -> list[str]:
    return [key(word) for word in (name, *listed.split(","))]


def _meanings(section: str) -> dict[str, str]:
    return {word: name for name, listed in _WORDS[section].items() for word in _keys(name, listed)}


def _finder(listed: str, pattern: str = "(?:{})(?![a-z])") -> Callable[[str], bool]:
    """Phrases are sought with and without their accents, which is far cheaper than taking the accents off each text."""
    spellings = dict.fromkeys(spelling for phrase in listed.split(",") for spelling in (phrase, anyascii(phrase)))
    # A look-behind at the very start would keep the search from skipping to the possible first letters.
    phrases = (f"{one[0]}(?<![a-z].){one[1:]}" for one in ("[^a-z]+".join(spelling.split()) for spelling in spellings))
    search = re.compile(pattern.format("|".join(phrases))).search
    return lambda text: search(text.lower()) is not None


def header_names(table: str, field: str) -> list[str]:
    """The keys of the headers that mean a field, best first. Its own name comes first."""
    return [name for name in _keys(field, _WORDS["headers"].get(table, {}).get(field, "")) if name]


def channel_of(kind: str) -> str | None:
    """The channel that a bank's own name for a kind of transaction implies."""
    return next((channel for channel, found_in in _CHANNELS.items() if found_in(kind)), None)


def speaks_of_cash(description: str) -> bool:
    return _names_cash(description) or _starts_with_cash(description) or _is_only_cash(description)


@lru_cache(maxsize=1 << 8)
def status_of(text: str) -> str | None:
    return STATUSES.get(key(text))


STATEMENT_FIELDS = list(_WORDS["headers"]["transactions"])
DIRECTIONS = _meanings("direction")
STATUSES = _meanings("status")
_CHANNELS = {channel: _finder(listed) for channel, listed in _WORDS["channel"].items()}
may_be_cash = _finder(f"{_WORDS['phrases']['cash']},{_WORDS['phrases']['cash_hint']}")
may_mean_cash = _finder(f"{_WORDS['phrases']['cash_hint']},{_WORDS['phrases']['cash_code_hint']}")
_names_cash = _finder(_WORDS["phrases"]["cash"])
_starts_with_cash = _finder(_WORDS["phrases"]["cash_start"], "^[^a-z]*(?:{})(?![a-z])")
_is_only_cash = _finder(_WORDS["phrases"]["cash_alone"], "^[^a-z]*(?:{})[^a-z]*$")
describes_payers_card = _finder(_WORDS["phrases"]["payers_card"])
speaks_of_cards = _finder(_WORDS["phrases"]["card"])
speaks_of_repayment = _finder(_WORDS["phrases"]["repayment"])
is_purchase = _finder(_WORDS["phrases"]["purchase"], "^(?:{})$")
is_annotation = _finder(_WORDS["phrases"]["annotation"], "^(?:{})$")
is_no_amount = _finder(_WORDS["phrases"]["no_amount"])
is_no_movement = _finder(_WORDS["phrases"]["no_movement"], "^(?:{})$")
is_summary = _finder(_WORDS["phrases"]["summary"], "^[^a-z]*(?:{})[^a-z]*$")
# A shop may be called Total Wine, so only words about totals may follow.
_AFTER_TOTAL = "|".join(word.strip() for word in _WORDS["phrases"]["after_total"].split(","))
is_total = _finder(_WORDS["phrases"]["total"], "^[^a-z]*(?:{})(?: (?:" + _AFTER_TOTAL + "))*[^a-z]*$")
# Nothing but a date may follow, or a payment could hide behind the words.
is_balance = _finder(_WORDS["phrases"]["balance"], "^#?(?:{})(?: as of| on| at| am| vom| per| au| al)?[^a-z]*$")
