"""Amounts as people and spreadsheets write them."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import cache, cached_property

from babel.core import get_global

from cases.importing.options import DecimalMark
from cases.importing.problems import ImportRefused

# Most amounts need no taking apart: two places at most show which mark is the decimal one.
PLAIN = re.compile(r"-?[0-9]+(\.[0-9]{1,2})?|-?[1-9][0-9]{0,2}(,[0-9]{3})+\.[0-9]{2}")
PLAIN_WITH_COMMA = re.compile(r"-?[0-9]+,[0-9]{1,2}|-?[1-9][0-9]{0,2}(\.[0-9]{3})+,[0-9]{2}")
ENOUGH_SURVEYED = 5_000
SPELLED = re.compile(r"(?P<before>[^0-9]*?)(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?[.,]?)(?P<power>E[-+]?[0-9]{1,2})?")
GROUPED = r"[0-9]*|[1-9][0-9]{{0,2}}(?:[{0}' ][0-9]{{2,3}})*[{0}' ][0-9]{{3}}"
NUMBERS: dict[DecimalMark, re.Pattern[str]] = {
    "point": re.compile(rf"({GROUPED.format(',')})(?:\.([0-9]*))?"),
    "comma": re.compile(rf"({GROUPED.format('.')})(?:,([0-9]*))?"),
}
# Signs that name one currency. Others, such as $, kr and ¥, are shared.
SIGNS = {
    **{"€": "EUR", "£": "GBP", "₹": "INR", "₽": "RUB", "₺": "TRY", "₩": "KRW", "₪": "ILS", "₦": "NGN", "₿": "BTC"},
    **{"US$": "USD", "CA$": "CAD", "A$": "AUD", "AU$": "AUD", "NZ$": "NZD", "HK$": "HKD", "R$": "BRL"},
    **{"ZŁ": "PLN", "KČ": "CZK", "EURO": "EUR", "EUROS": "EUR"},
}
SHARED_SIGNS = {"", "$", "C$", "S$", "¥", "円", "元", "KR", "FR", "RS", "R", "FT", "RM", "RP", "₱", "฿"}
SIDES = {"DR": True, "DB": True, "D": True, "S": True, "CR": False, "C": False, "H": False}
MARKS = str.maketrans("−–—’`", "---''")


@cache
def _currencies() -> frozenset[str]:
    return frozenset(get_global("all_currencies")) | {"BTC", "ETH", "USDT", "USDC"}


def currency_in(text: str) -> str | None:
    """The currency that a code or a sign names beyond doubt."""
    return SIGNS.get(text.upper()) or (text if len(text) > 2 and text in _currencies() else None)


class Amounts:
    """Reads one file's amounts. Where 1,234 could be either of two numbers, the file's other amounts decide."""

    def __init__(
        self, *, stated: DecimalMark | None, usual: DecimalMark | None, survey: Callable[[], Iterator[str]]
    ) -> None:
        self.stated, self.usual, self.survey = stated, usual, survey

    def read(self, text: str) -> tuple[Decimal, str | None]:
        """The signed amount, and the currency written beside it."""
        if "," not in text[-3:]:
            if self.stated != "comma" and PLAIN.fullmatch(text):
                return Decimal(text.replace(",", "")), None
        elif self.stated != "point" and PLAIN_WITH_COMMA.fullmatch(text):
            return Decimal(text.replace(".", "").replace(",", ".")), None
        digits, power, negative, currency = _take_apart(text)
        readings = _readings(digits)
        mark = self.stated
        if mark is None and len(set(readings.values())) > 1 and (mark := self._mark_in_use) is None:
            raise ImportRefused(
                f"{text} may have a decimal mark or a thousands mark, and no other amount settles it. "
                "Give --decimal point or --decimal comma"
            )
        if (number := readings.get(mark or next(iter(readings), "point"))) is None:
            raise ValueError(f"is not a number with a decimal {mark}" if mark else "is not a number")
        return Decimal(f"{'-' if negative else ''}{number}{power}"), currency

    @cached_property
    def _mark_in_use(self) -> DecimalMark | None:
        marks: set[DecimalMark] = set()
        for count, text in enumerate(self.survey()):
            if marks and count > ENOUGH_SURVEYED:
                break
            found = SPELLED.match(_normal(text))
            if found and len(readings := _readings(found["digits"])) == 1:
                marks |= readings.keys()
        return marks.pop() if len(marks) == 1 else None if marks else self.usual


def _normal(text: str) -> str:
    return unicodedata.normalize("NFKC", text[:100]).translate(MARKS).upper()


def _readings(digits: str) -> dict[DecimalMark, str]:
    return {
        mark: re.sub("[^0-9]", "", found[1]) + (f".{found[2]}" if found[2] else "")
        for mark, pattern in NUMBERS.items()
        if (found := pattern.fullmatch(digits))
    }


def _take_apart(text: str) -> tuple[str, str, bool, str | None]:
    """The digits, the exponent, whether it is negative, and the currency."""
    text = re.sub(r"(?<=[A-Z])\.|(?<=[0-9])[.,]-+$", "", _normal(text))  # The dots of "Rs." and the dash of "12.-"
    if not (found := SPELLED.match(text)):
        raise ValueError("is not a number")
    around = f"{found['before']} {text[found.end() :]}"
    signs = "".join(re.findall("[-+()]", around))
    words = re.sub("[-+()']", " ", around).split()
    sides = [SIDES[word] for word in words if word in SIDES]
    unit = "".join(word for word in words if word not in SIDES)
    currency = currency_in(unit)
    if signs not in ("", "-", "+", "()") or len(sides) + bool(signs) > 1 or not (currency or unit in SHARED_SIGNS):
        raise ValueError("is not a number")
    return found["digits"], found["power"] or "", signs in ("-", "()") or any(sides), currency
