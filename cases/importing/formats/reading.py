"""What every format's reader has in common."""

import codecs
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterator
from decimal import Decimal
from typing import Any
from zoneinfo import ZoneInfo

from cases.importing.chunks import through
from cases.importing.formats.source import Source
from cases.importing.options import Options
from cases.importing.problems import ImportRefused
from cases.importing.transfers.payments import Bookkeeper, Payment
from cases.importing.values.amounts import currency_in
from cases.importing.values.cells import account_number
from cases.ledger.cards import mask_cards
from cases.ledger.rows import Row, RowError
from cases.ledger.tables import TRANSACTIONS, Table

MOST_NOTES = 500
LINES_NAMED = 10
PENDING = "pending, not yet booked"

Record = tuple[int, Row | RowError]


class Reading(ABC):
    """One pass over a file. What the user should know beside the rows gathers in `notes` on the way."""

    format: str
    table: Table[Any] = TRANSACTIONS
    is_bank_file = True
    """Whether it is in a bank's own layout, and not a dataset table."""

    def __init__(self, source: Source, options: Options) -> None:
        self.source, self.options = source, options
        self.stated_account = options.account and account_number(options.account)
        self.zone = ZoneInfo(options.timezone) if options.timezone else None
        self.bookkeeper = Bookkeeper(self.zone)
        self._notes: list[str] = []
        self._left_out: Counter[str] = Counter()
        self._lines: defaultdict[str, list[str]] = defaultdict(list)
        if options.currency and not currency_in(options.currency.upper()):
            self.note(f"{options.currency} is no ISO 4217 code, so it is taken for a crypto ticker.")

    @abstractmethod
    def records(self) -> Iterator[Record]:
        """Each row with its line, or what is wrong with it. Raises ImportRefused where the file is at fault."""

    def booked(self, payments: Iterator[tuple[int, Payment | RowError]]) -> Iterator[Record]:
        return ((line, row) for line, _, row in through(self.bookkeeper.steps, payments))

    def note(self, text: str) -> None:
        if len(self._notes) < MOST_NOTES:
            self._notes.append(mask_cards(text))
        elif len(self._notes) == MOST_NOTES:
            self._notes.append("Further remarks are not shown.")

    def leave_out(self, line: int, why: str) -> None:
        self._left_out[why] += 1
        if self._left_out[why] <= LINES_NAMED:
            self._lines[why].append(str(line))

    def reconcile(self, statement: str, *, opening: Decimal, movement: Decimal, closing: Decimal, unit: str) -> None:
        if opening + movement != closing:
            self.note(
                f"{statement}: the balances disagree with the entries. The opening balance of {opening} and entries "
                f"of {movement:+} give {opening + movement}{unit}, but the closing balance is {closing}{unit}."
            )

    @property
    def notes(self) -> list[str]:
        left_out = [
            f"Left out as {why}: line{'s' * (count > 1)} {', '.join(self._lines[why])}"
            + (f" and {count - LINES_NAMED:,} more." if count > LINES_NAMED else ".")
            for why, count in self._left_out.items()
        ]
        return self._notes + left_out


def check_options(options: Options) -> None:
    try:
        TRANSACTIONS.columns["currency"].read(options.currency or "USD")
    except ValueError as error:
        raise ImportRefused(f"--currency {error}") from None
    try:
        ZoneInfo(options.timezone or "UTC")
    except (KeyError, ValueError, OSError):
        raise ImportRefused(f"--timezone {options.timezone} is no zone name, such as Europe/Berlin") from None
    try:
        codecs.lookup(options.encoding or "utf-8")
        "".encode(options.encoding or "utf-8")
    except (LookupError, ValueError):
        raise ImportRefused(f"--encoding {options.encoding} is no encoding, such as utf-8 or cp1252") from None
