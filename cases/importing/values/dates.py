"""Dates and times as people and spreadsheets write them."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import cache, cached_property, lru_cache

from babel.dates import get_month_names
from dateutil import parser

from cases.importing.columns.vocabulary import key
from cases.importing.options import DateOrder
from cases.importing.problems import ImportRefused

ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[-+]\d\d:?\d\d)?)?", re.ASCII)
PART, GAP = r"(\d{1,4}|[^\W\d]{3,12})(?:st|nd|rd|th|er)?", r"(?: de |[-/.,' 年月]{1,3})"
SPELLED = re.compile(rf"{PART}({GAP}){PART}{GAP}(\d{{1,4}})[.日]?(?:(?:T|[-,: ]+)(.*))?")
USUAL = re.compile(r"(\d{1,4})([-/.])(\d{1,2})\2(\d{1,4})(?: (\d[\d:]{3,7}))?", re.ASCII)  # needs no tidying
UNSPACED = re.compile(r"(\d{1,2})([^\W\d]{3})(\d{2,4})\b")
SERIAL = re.compile(r"\d{5}([.,]\d+)?")
SPREADSHEET_EPOCH = datetime.fromisoformat("1899-12-30")
LANGUAGES = ["fi", "tr", "ru", "cs", "pl", "sv", "da", "nb", "pt", "it", "es", "nl", "fr", "de", "en"]
ZONE_HOURS = {
    **{"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "BST": 1},
    **{"CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "SGT": 8, "HKT": 8, "AEST": 10, "AEDT": 11},
}
ENOUGH_SURVEYED = 5_000
# A few dates that disagree with ten times as many are slips, and are rejected by themselves.
MAJORITY = 10
FEW_TELLING = 2
SCATTER = 5
ORDERS: tuple[DateOrder, ...] = ("dmy", "mdy", "ymd")
UNKNOWN = "is not a date in any known spelling"


class Dates:
    """Reads one file's dates. Where 03/04/2026 could be either of two days, the file's other dates decide."""

    def __init__(self, *, stated: DateOrder | None, survey: Callable[[], Iterator[tuple[int, str]]]) -> None:
        self.stated, self.survey = stated, survey
        self._day = lru_cache(maxsize=1 << 14)(self._choose_day)

    def read(self, text: str) -> datetime:
        """The time as it is written, so without a zone unless it names one."""
        if ISO.fullmatch(text):
            return datetime.fromisoformat(text)
        if found := USUAL.fullmatch(text):
            return self._combined(found)
        text = _normal(text)
        if SERIAL.fullmatch(text):
            return SPREADSHEET_EPOCH + timedelta(seconds=round(float(text.replace(",", ".")) * 86_400))
        if re.fullmatch(r"1\d{9}(\d{3})?", text):
            return datetime.fromtimestamp(int(text) / 10 ** (len(text) - 10), UTC)
        if not (found := SPELLED.fullmatch(text)):
            raise ValueError(UNKNOWN)
        return self._combined(found)

    def _combined(self, found: re.Match[str]) -> datetime:
        return datetime.combine(self._day(*found.group(1, 2, 3, 4)), read_clock(found[5]) if found[5] else time())

    def _choose_day(self, first: str, gap: str, second: str, third: str) -> date:
        readings = _readings(first, gap, second, third, any_order=self.stated == "ymd")
        if None in readings:
            return readings[None]
        if not readings:
            raise ValueError("is not a day of the calendar")
        orders = {self.stated} if self.stated else self._orders_in_use
        if gap.startswith(".") and "dmy" in orders:
            orders = {"dmy"}  # No country writes the month first with dots.
        days = {day for order, day in readings.items() if order in orders}
        if len(days) > 1 or not orders:
            cause = "no other date settles it" if orders else "the file mixes orders"
            choices = " or ".join(f"--date-order {order}" for order in sorted(orders or ("dmy", "mdy")))
            raise ImportRefused(f"the date {gap.join([first, second, third])} is ambiguous, as {cause}. Give {choices}")
        if not days:
            raise ValueError(f"is not a date in the order {' or '.join(sorted(orders))}")
        return days.pop()

    @cached_property
    def _orders_in_use(self) -> set[DateOrder]:
        """The orders in which the file's dates can be read."""
        fitting: Counter[frozenset[DateOrder]] = Counter()
        days: defaultdict[DateOrder, set[date]] = defaultdict(set)
        telling: dict[date, tuple[int, str]] = {}
        for count, (line, text) in enumerate(self.survey()):
            if len(telling) > FEW_TELLING and count > ENOUGH_SURVEYED:
                break  # A later date in another order is rejected by itself.
            found = USUAL.fullmatch(text) or SPELLED.fullmatch(_normal(text))
            readings = _readings(*found.group(1, 2, 3, 4)) if found else {}
            if telling and found and count > ENOUGH_SURVEYED and found[2].startswith("."):
                break  # With dots, one telling date is never questioned.
            if read := {order: day for order, day in readings.items() if order}:
                fitting[frozenset(read)] += 1
                if len(read) == 1:
                    telling.setdefault(min(read.values()), (line, text))
                else:
                    for order, day in read.items():
                        days[order].add(day)
        misfits = {order: sum(count for fit, count in fitting.items() if order not in fit) for order in ORDERS}
        fewest, next_fewest, _ = sorted(misfits.values())
        orders = {order for order in ORDERS if misfits[order] == fewest and fewest * MAJORITY <= next_fewest}
        if len(orders) == 1 and 0 < len(telling) <= FEW_TELLING:
            _question_slip(min(orders), days, *min(telling.values()))
        return orders


def _question_slip(order: DateOrder, days: dict[DateOrder, set[date]], line: int, text: str) -> None:
    """One mistyped date must not turn five days of December into the first five months."""
    other: DateOrder = "mdy" if order == "dmy" else "dmy"
    if "." in text[:3] or len(days.get(order, ())) < 2 or other not in days:
        return
    scattered, close = ((max(days[one]) - min(days[one])).days for one in (order, other))
    if scattered > SCATTER * close:
        raise ImportRefused(
            f"the date {text} on line {line} may be mistyped. In its order the other dates scatter over {scattered} "
            f"days, and in the other order they lie within {close + 1}. "
            f"Give --date-order {other} or --date-order {order}"
        )


def _normal(text: str) -> str:
    text = " ".join(unicodedata.normalize("NFKC", text[:100]).split()).partition(" as of ")[0]
    if found := re.match(r"(\d{8})(?:[T ]?(\d\d)(\d\d)(\d\d)(Z?)$|$)", text):
        day, clock = found[1], "{}:{}:{}{}".format(*found.groups()[1:]) if found[2] else ""
        if day[:2] in ("19", "20") and day[4:6] <= "12":
            return f"{day[:4]}-{day[4:6]}-{day[6:]} {clock}".strip()
        return f"{day[:2]}/{day[2:4]}/{day[4:]} {clock}".strip()
    if (weekday := re.match(r"([^\W\d]{2,12})[., ]+", text)) and key(weekday[1]) not in _months():
        text = text[weekday.end() :]
    return UNSPACED.sub(r"\1 \2 \3", text)


@lru_cache(maxsize=1 << 14)
def _readings(
    first: str, gap: str, second: str, third: str, *, any_order: bool = False
) -> dict[DateOrder | None, date]:
    """The day that each order gives. Under None stands a day whose spelling leaves no choice."""
    parts: dict[DateOrder | None, tuple[str, str, str]]
    if not first.isdigit():
        parts = {None: (third, first, second)}
    elif len(first) == 4:
        parts = {None: (first, second, third)}
    elif not second.isdigit():
        parts = {None: (third, second, first)}
    else:
        parts = {"dmy": (third, second, first), "mdy": (third, first, second)}
        if len(first) == 2 and len(third) < 3 and (gap == "-" or any_order):
            parts["ymd"] = (first, second, third)
    readings = {}
    for order, (year, month, day) in parts.items():
        with suppress(ValueError, KeyError):
            readings[order] = date(full_year(year), int(month) if month.isdigit() else _months()[key(month)], int(day))
    return readings


@lru_cache(maxsize=1 << 12)
def short_date(text: str) -> datetime:
    """The midnight of a day written YYMMDD, as banks' messages do."""
    if not re.fullmatch("[0-9]{6}", text):
        raise ValueError(UNKNOWN)
    return datetime.fromisoformat(f"{full_year(text[:2])}-{text[2:4]}-{text[4:]}")


def full_year(year: str) -> int:
    """Two digits mean the latest such year that is not well in the future."""
    if len(year) not in (2, 4):
        raise ValueError(UNKNOWN)
    horizon = datetime.now(UTC).year + 5
    return int(year) if len(year) == 4 else horizon - (horizon - int(year)) % 100


@cache
def _months() -> dict[str, int]:
    return {"sep": 9, "sept": 9, "mrz": 3} | {
        key(name): number
        for language in LANGUAGES
        for names in (get_month_names("wide", locale=language), get_month_names("abbreviated", locale=language))
        for number, name in names.items()
    }


@lru_cache(maxsize=1 << 17)
def read_clock(text: str) -> time:
    """A time of day, with its zone if it names one."""
    # dateutil would read GMT+1 as POSIX does, an hour behind.
    text = re.sub(r"^at |(GMT|UTC)(?=[-+])| Uhr$", "", text.strip())
    text = re.sub(r"^(\d{1,2})\.(\d\d)(?:\.(\d\d))?\b", lambda found: ":".join(filter(None, found.groups())), text)
    with suppress(ValueError):
        if re.match(r"\d\d(:\d\d|\d{4}$)", text):
            return time.fromisoformat(text)
    with suppress(ValueError, OverflowError, KeyError):
        if re.match(r"\d{1,2}(:\d\d| ?[AaPp][Mm])", text):
            clock = parser.parse(text, default=SPREADSHEET_EPOCH, tzinfos=zone_named)
            if clock.date() == SPREADSHEET_EPOCH.date():
                return clock.timetz()
    raise ValueError("has a time of day or a zone that is not understood")


def zone_named(name: str | None, offset: int | None = None) -> tzinfo | None:
    if offset is None and name is None:
        return None
    return timezone(timedelta(seconds=ZONE_HOURS[name or ""] * 3600 if offset is None else offset))
