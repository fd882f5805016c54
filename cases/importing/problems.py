"""The ways in which a file or one of its rows can fail."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from sentry_site.presentation.spreadsheets import inert

SHOWN_REJECTIONS = 10


class ImportRefused(Exception):
    """Nothing was stored. The message names the cause and, where there is one, the option that settles it."""


class LeftOut(Exception):
    """A line that is sound, but is nothing to store. The message says what it is."""


@dataclass(frozen=True, slots=True)
class Rejection:
    """A row that cannot be stored."""

    file: str
    line: int
    column: str
    cause: str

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
    writer.writerow(["file", "line", "column", "cause"])
    writer.writerows([inert(one.file), one.line, inert(one.column), inert(one.cause)] for one in rejections)
