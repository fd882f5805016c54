"""Respelling a cell the way the dataset format wants it. What is valid is still decided by `cases.ledger`."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from datetime import datetime, tzinfo
from decimal import Decimal
from functools import cache, partial

from babel import Locale
from babel.core import get_global
from stdnum import iban

from cases.importing.columns.headers import Layout
from cases.importing.columns.vocabulary import key
from cases.importing.options import Options
from cases.importing.values import dates
from cases.importing.values.amounts import Amounts, currency_in
from cases.importing.values.dates import Dates
from cases.ledger.tables import Column
from sentry_site.presentation.spreadsheets import inert

NOT_KNOWN = frozenset({"N/A", "n/a", "#N/A", "NULL", "null", "None", "NaN", "nan", "\\N", "-", "--"})
INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0b-\x1f\x7f\u200b\u200e\u200f\u202a-\u202e\ufeff]")
SPREADSHEET_ERROR = re.compile(r"#+|#[A-Z/0]+[!?]")
ROUNDED_ID = re.compile(r"\d[.,]\d+E\+\d\d")
QUOTED_FORMULA = re.compile(r"'+\s*[-=+@]")
MONEY_FIELDS = ("amount", "debit", "credit", "balance", "expected_monthly_volume", "rate", "distance_km", "share")
DATE_FIELDS = ("occurred_at", "raised_at", "known_at", "seen_at", "opened_at", "born_on", "day")


def tidy(text: str) -> str:
    """Text without the differences that cannot be seen."""
    if not text.isprintable():
        text = INVISIBLE.sub("", text).replace("\xa0", " ").replace("\u202f", " ")
    return (text if text.isascii() else unicodedata.normalize("NFC", text)).strip()


def quoted(text: str) -> str:
    """Text that a spreadsheet will not run, and that `revived` gives back as it was."""
    return f"'{text}" if QUOTED_FORMULA.match(text) else inert(text)


def revived(text: str) -> str:
    return text[1:] if text[:1] == "'" and QUOTED_FORMULA.match(text) else text


def known(text: str) -> str:
    """Tidy text, or nothing for the words that programs write in an empty cell."""
    text = tidy(text)
    return "" if text in NOT_KNOWN else text


def identifier(text: str) -> str:
    text = known(text)
    if text[:1] == "#" and SPREADSHEET_ERROR.fullmatch(text):
        raise ValueError("is a spreadsheet's error value")
    if "E+" in text and ROUNDED_ID.fullmatch(text):
        raise ValueError("was rounded by a spreadsheet. Export the column as text")
    return text[2:-1] if text.startswith('="') and text.endswith('"') else text


def account_number(text: str) -> str:
    """An IBAN loses its spaces, so that it is one account however each bank prints it."""
    text = identifier(text).strip("'")
    if len(text) > 4 and not text.strip("0"):
        return ""  # It stands for no account, and would link everyone who has it.
    return iban.compact(text) if (" " in text or text.islower()) and iban.is_valid(text, check_country=False) else text


def keyword(text: str) -> str:
    return re.sub(r"\.0{0,2}$", "", unicodedata.normalize("NFKC", known(text)))


def merchant_category(text: str) -> str:
    """A spreadsheet takes the code for a number, and may write 5411 as 5,411."""
    return re.sub(r"^(\d)[,. ](\d{3})$", r"\1\2", keyword(text))


def currency(text: str) -> str:
    text = keyword(text)
    return currency_in(text) or (_currencies().get(key(text), text) if len(text) > 5 else text)


@cache
def _currencies() -> dict[str, str]:
    return {key(name): code for code, name in Locale("en").currencies.items()}


def country(text: str) -> str:
    text = keyword(text)
    return text if len(text) <= 2 else _countries().get(key(text), text)


@cache
def _countries() -> dict[str, str]:
    codes = {alias.lower(): to[0] for alias, to in get_global("territory_aliases").items() if len(to) == 1}
    return codes | {key(name): code for code, name in Locale("en").territories.items() if code.isalpha()}


class Spelling:
    """The conventions of one file."""

    def __init__(self, layout: Layout, options: Options, zone: tzinfo | None) -> None:
        self.layout, self.zone = layout, zone
        self.dates = Dates(stated=options.date_order, survey=partial(self._survey, DATE_FIELDS))
        # The dataset format has a decimal point, but a spreadsheet that saves it with semicolons may not.
        is_standard = layout.is_dataset and layout.grid.delimiter in (",", None)
        self.amounts = Amounts(
            stated=options.decimal,
            usual="point" if is_standard else None,
            survey=lambda: (text for _, text in self._survey(MONEY_FIELDS)),
        )

    def of(self, column: Column) -> Callable[[str], str]:
        respellings: dict[str, Callable[[str], str]] = {
            "identifier": identifier,
            "text": tidy,
            "list": tidy,
            "object": known,
            "time": self._time,
            "date": self._time,
            "amount": self._number,
            "number": self._number,
            "currency": currency,
            "country": country,
            "mcc": merchant_category,
        }
        return respellings.get(column.kind.name, keyword)

    def money(self, cell: str) -> tuple[Decimal, str | None] | None:
        """The signed amount and the currency written beside it, unless the cell is empty."""
        return self.amounts.read(text) if cell and (text := known(cell)) else None

    def _time(self, text: str) -> str:
        if self.zone is None and dates.ISO.fullmatch(text):
            return text
        return (text := known(text)) and in_zone(self.dates.read(text), self.zone).isoformat()

    def _number(self, text: str) -> str:
        if not (money := self.money(text)):
            return ""
        number, unit = money
        if unit and "currency" in self.layout.fields:
            raise ValueError("names a currency of its own")
        return f"{number:f}"

    def _survey(self, fields: tuple[str, ...]) -> Iterator[tuple[int, str]]:
        positions = [position for field in fields for position in self.layout.fields.get(field, [])]
        for line, cells in self.layout.grid.rows():
            if line > self.layout.header_line:
                yield from ((line, cells[position]) for position in positions if position < len(cells))


def in_zone(time: datetime, zone: tzinfo | None) -> datetime:
    return time.replace(tzinfo=zone) if zone and not time.tzinfo else time
