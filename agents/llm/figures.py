"""Whether each figure that a model wrote is in what it was shown. A sum must match a sum, and a date a date."""

import re
from calendar import month_abbr, month_name
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from agents.llm.failures import AnswerError
from agents.llm.privacy.pseudonyms import PLACEHOLDER
from sentry_site.presentation.wording import SIGNS

CURRENCIES = {sign: code for code, sign in SIGNS.items()} | {
    "dollar": "USD",
    "euro": "EUR",
    "pound": "GBP",
    "rupee": "INR",
}
SCALES = {"hundred": 100, "k": 10**3, "thousand": 10**3, "m": 10**6, "million": 10**6, "bn": 10**9, "billion": 10**9}
SMALL = """two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
eighteen nineteen"""
TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
WORDS = (
    {word: value for value, word in enumerate(SMALL.split(), 2)}
    | {word: 10 * value for value, word in enumerate(TENS.split(), 2)}
    | {word: value for word, value in SCALES.items() if len(word) > 2}
    | {"dozen": 12}
)
MONTHS = [name.lower() for name in month_abbr]
MONTH = "|".join([*month_name[1:], "sept", *MONTHS[1:]])
DATES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"\b(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)\b",
        rf"(?<![\d,.$€£₹])\b(?P<day>\d\d?)(?:st|nd|rd|th)? (?P<month>{MONTH})\b(?:,? (?P<year>\d{{4}})\b)?",
        rf"\b(?P<month>{MONTH})\.? (?P<day>\d\d?)(?:st|nd|rd|th)?\b(?:,? (?P<year>\d{{4}})\b)?",
    )
]
NUMBER = re.compile(
    rf"""(?:(?P<sign>[$€£₹¥])[ ]?|\b(?P<code>[A-Z]{{3,4}})[ ]?)?
    (?:(?P<digits>\d+(?:,\d{{2,3}})*(?:\.\d+)?)|\b(?i:(?P<word>{"|".join(WORDS)})s?)\b)
    (?i:[ ]?(?P<scale>{"|".join(SCALES)})\b)?
    (?:[ ](?P<unit>[A-Z]{{3,4}}\b|dollar|euro|pound|rupee))?""",
    re.VERBOSE,
)
# Capitals that stand beside a number without being its currency.
NOT_CURRENCIES = {"ACH", "ATM", "KYC", "MCC", "UTC", "POS", "FATF", "OFAC", "SDN", "SAR", "VPN", "SEPA", "CTR"}


class Figure(NamedTuple):
    value: Decimal | tuple[int, int]  # a number, or a month and day
    unit: str | None  # its currency, or its year


def require_figures(text: str, *, shown: str, where: str) -> None:
    known = set(figures_in(shown))
    # A figure may be quoted without its currency or year, and a year by itself.
    known |= {Figure(one.value, None) for one in known} | {
        Figure(Decimal(one.unit), None) for one in known if one.unit and one.unit.isdecimal()
    }
    if invented := [written for figure, written in figures_in(text).items() if figure not in known]:
        raise AnswerError(f"The figure {invented[0][:40]} is not in {where}. Quote figures exactly, or leave them out.")


def figures_in(text: str) -> dict[Figure, str]:
    """Each figure, with the words that give it."""
    return {figure: written for written, figure in _figures(text)}


def _figures(text: str) -> Iterator[tuple[str, Figure]]:
    text = PLACEHOLDER.sub(" ", re.sub(r"(?i)\bp2p\b", " ", text))
    for pattern in DATES:
        for found in pattern.finditer(text):
            month = int(found["month"]) if found["month"].isdecimal() else MONTHS.index(found["month"][:3].casefold())
            yield found[0], Figure((month, int(found["day"])), found["year"])
        text = pattern.sub(" ", text)
    for found in NUMBER.finditer(text):
        value = Decimal(found["digits"].replace(",", "") if found["digits"] else WORDS[found["word"].casefold()])
        units = (unit for unit in found.group("sign", "unit", "code") if unit and unit not in NOT_CURRENCIES)
        unit = next((CURRENCIES.get(unit, unit) for unit in units), None)
        yield found[0], Figure(value * SCALES.get((found["scale"] or "").casefold(), 1), unit)
