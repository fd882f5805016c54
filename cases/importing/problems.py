"""The ways in which a file or one of its rows can fail."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import IO, Self

from cases.ledger.cards import mask_cards
from cases.ledger.rows import RowError
from cases.ledger.values import UNSTORABLE
from sentry_site.presentation.spreadsheets import inert

SHOWN_REJECTIONS = 10
LONGEST_TEXT = 4_000
FORMATS = "CSV, xlsx, JSON, NACHA, BAI2, OFX and QFX, MT940, MT103, camt.052 to camt.054, pacs.008 and pacs.004"
UNKNOWN_FORMAT = f"its format is unknown. The formats that can be read are {FORMATS}"


class ImportRefused(Exception):
    """Nothing was stored. The message names the cause and, where there is one, the option that settles it."""


class LeftOut(Exception):
    """A line that is sound, but is nothing to store. The message says what it is."""


class PerhapsBalance(LeftOut):
    """A line with a date and an amount that calls itself a balance. The rest of the file decides."""

    def __init__(self, account: str | None, amount: Decimal, balance: str) -> None:
        self.account, self.amount, self.balance = account, amount, balance


class BadLine(RowError):
    """What is wrong with a line, and its text."""

    def __init__(self, problems: dict[str, str], text: str) -> None:
        super().__init__(problems)
        self.text = text


@dataclass(frozen=True, slots=True)
class Rejection:
    """A line that is not stored, because it is at fault or because it is no data."""

    file: str
    line: int
    column: str
    cause: str
    text: str = ""

    @classmethod
    def of(cls, file: str, line: int, column: str, cause: str, text: str = "") -> Self:
        """Fit to be stored and shown."""
        return cls(file, line, *(UNSTORABLE.sub("", mask_cards(one))[:LONGEST_TEXT] for one in (column, cause, text)))

    def __str__(self) -> str:
        column = f", column {self.column}" if self.column else ""
        return f"{self.file}, line {self.line}{column}: {self.cause}"


class BadRows(ImportRefused):
    """Some rows cannot be stored, and the user did not ask to skip them."""

    def __init__(self, rejections: list[Rejection], advice: str) -> None:
        shown = "".join(f"\n  {rejection}" for rejection in rejections[:SHOWN_REJECTIONS])
        more = f"\n  and {len(rejections) - SHOWN_REJECTIONS:,} more" if len(rejections) > SHOWN_REJECTIONS else ""
        super().__init__(f"Nothing was imported, because of the rows below. {advice}{shown}{more}")
        self.rejections = rejections
        self.advice = advice


@contextmanager
def about(path: Path) -> Iterator[None]:
    """Puts the file's name to a refusal, or to a failure to read it."""
    try:
        yield
    except BadRows:
        raise
    except ImportRefused as error:
        raise ImportRefused(f"{path.name}: {error}") from error
    except OSError as error:
        raise ImportRefused(f"{path}: {error.strerror or error}") from error


def write_rejections(rejections: list[Rejection], out: IO[str]) -> None:
    writer = csv.writer(out)
    writer.writerow(["file", "line", "column", "cause", "text"])
    for one in rejections:
        writer.writerow([inert(one.file), one.line, inert(one.column), inert(one.cause), inert(one.text)])
