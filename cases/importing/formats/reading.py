"""What every format's reader has in common."""

import codecs
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from typing import Any
from zoneinfo import ZoneInfo

from cases.importing.chunks import through
from cases.importing.events import FileResult
from cases.importing.formats.source import Source
from cases.importing.options import Options
from cases.importing.problems import ImportRefused, Rejection
from cases.importing.totals import Totals
from cases.importing.transfers.banks import bank_code
from cases.importing.transfers.bookkeeper import Bookkeeper
from cases.importing.transfers.channels import NO_CHANNEL
from cases.importing.transfers.payments import Payment
from cases.importing.values.amounts import currency_in
from cases.importing.values.cells import account_number
from cases.ledger.cards import mask_cards
from cases.ledger.rows import CHANNELS, Row, RowError
from cases.ledger.tables import TRANSACTIONS, Table

MOST_NOTES = 500
MOST_LEFT_OUT_KEPT = 100_000
LINES_NAMED = 10
# Without an id, its booking would be stored as a second payment.
PENDING = "pending, with no id to tie it to its booking"
HEADER, BLANK = "the header", "a blank line"
OWN_SIDES = ("all", "senders", "receivers", "none")

Record = tuple[int, Row | RowError]
Payments = Iterator[tuple[int, Payment | RowError]]


class Reading(ABC):
    """One pass over a file.

    A reader counts each line or entry that it meets in `read`. It then yields a row or an error for it, or calls
    `leaves_out`. Where one gives several rows, it counts the others in `further_rows`.
    """

    format: str
    unit = "entry"
    """What `read` counts."""
    table: Table[Any] = TRANSACTIONS
    is_bank_file = True
    """Whether it holds payments in a bank's own layout, and is no dataset table."""
    holders_are_customers = False

    def __init__(self, source: Source, options: Options) -> None:
        self.source, self.options = source, options
        self.stated_account = options.account and account_number(options.account)
        self.zone = ZoneInfo(options.timezone) if options.timezone else None
        self.bookkeeper = Bookkeeper(self.zone, options.channels)
        self.read = self.further_rows = 0
        self.left_out: list[Rejection] = []
        self.left_out_counts: Counter[str] = Counter()
        self.included = frozenset(options.include)
        self._notes: list[str] = []
        if options.currency and not currency_in(options.currency.upper()):
            self.note(f"{options.currency} is no ISO 4217 code, so it is taken for a crypto ticker.")

    @abstractmethod
    def records(self) -> Iterator[Record]:
        """Each row with its line, or what is wrong with it. Raises ImportRefused where the file is at fault."""

    def booked(self, payments: Payments) -> Iterator[Record]:
        return ((line, row) for line, _, row in through([_raised, *self.bookkeeper.steps], payments))

    def texts_of(self, lines: set[int]) -> dict[int, str]:
        """The lines as they stand in the file, where that is one row each."""
        return {}

    def stated_currency(self) -> str:
        if not self.options.currency:
            raise ImportRefused("an amount names no currency. Give --currency")
        return self.options.currency

    def note(self, text: str) -> None:
        """Advice that names an option is a sentence of its own, which the pages put in their own words."""
        if len(self._notes) < MOST_NOTES:
            if (text := mask_cards(text)) not in self._notes:
                self._notes.append(text)
        elif len(self._notes) == MOST_NOTES:
            self._notes.append("Further remarks are not shown.")

    def leaves_out(self, line: int, why: str, text: str = "") -> bool:
        """Leaves a line out, unless the user has asked for it."""
        if line not in self.included:
            self.leave_out(line, why, text)
        return line not in self.included

    def leave_out(self, line: int, why: str, text: str = "") -> None:
        self.left_out_counts[why] += 1
        if len(self.left_out) < MOST_LEFT_OUT_KEPT and why not in (HEADER, BLANK):
            self.left_out.append(Rejection.of(self.source.name, line, "", why, text))

    def reconcile(self, statement: str, *, opening: Decimal, movement: Decimal, closing: Decimal, unit: str) -> None:
        if opening + movement != closing:
            self.note(
                f"{statement}: the balances disagree with the entries. The opening balance of {opening} and entries "
                f"of {movement:+} give {opening + movement}{unit}, but the closing balance is {closing}{unit}."
            )

    def result(self, *, sha256: str, notes: list[str], totals: Totals | None, **counts: Any) -> FileResult:
        """`counts` say what became of the rows."""
        return FileResult(
            name=self.source.name,
            sha256=sha256,
            format=self.format,
            table=self.table.name,
            notes=notes,
            read=self.read,
            unit=self.unit,
            further_rows=self.further_rows,
            left_out=dict(self.left_out_counts),
            totals=totals,
            codes=self.bookkeeper.channels.listed(),
            options=self.options,
            **counts,
        )

    @property
    def notes(self) -> list[str]:
        left_out = []
        for why, count in self.left_out_counts.items():
            if lines := sorted(one.line for one in self.left_out if one.cause == why)[:LINES_NAMED]:
                more = f" and {count - len(lines):,} more" if count > len(lines) else ""
                left_out.append(f"Left out as {why}: line{'s' * (count > 1)} {', '.join(map(str, lines))}{more}.")
        return self._notes + left_out


def _raised(payment: Payment | RowError) -> Payment:
    if isinstance(payment, RowError):
        raise payment
    return payment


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
    if unknown := set(options.channels.values()) - {*CHANNELS, NO_CHANNEL}:
        raise ImportRefused(f"{min(unknown)} is no channel. The channels are {', '.join(CHANNELS)} and {NO_CHANNEL}")
    if options.own and options.own not in OWN_SIDES and not bank_code(options.own):
        raise ImportRefused(f"--own must be {', '.join(OWN_SIDES)}, or your bank's BIC or routing number")
