"""SWIFT MT940 statements, in the dialects of many banks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from cases.importing.columns.titles import ibans_in
from cases.importing.formats.mt940_entries import read_entry
from cases.importing.formats.reading import PENDING, Reading, Record
from cases.importing.problems import BadLine, ImportRefused
from cases.importing.transfers.payments import Payment
from cases.importing.values.cells import tidy
from cases.ledger.rows import RowError

TAG = re.compile(r"(?:\{1:.*\{4:)?:(20|21|25|28|34|13|60|61|62|64|65|90)[A-Z]?:")
END_OF_MESSAGE = re.compile(r"-(\}.*|XXX)?$|\{1:")
# An entry's text may wrap in the middle of a time of day, and the rest then looks like a tag.
REST_OF_A_TIME = re.compile(r":[0-5]\d:[0-5]\d(\s|$)")
EXPECTED = re.compile(r"[\d ]{6,10}E[CD]")
BALANCE = re.compile(r"([CD])\d{6}([A-Z]{3}) *(\d+)[,.]?(\d*)\s*$", re.MULTILINE)
LONGEST_FIELD = 1_000


@dataclass
class Statement:
    line: int
    account: str | None = None
    currency: str | None = None
    opening: Decimal | None = None
    movement: Decimal = Decimal(0)


class Mt940Reading(Reading):
    format = "MT940"

    def records(self) -> Iterator[Record]:
        return self.booked(self._payments())

    def _payments(self) -> Iterator[tuple[int, Payment | RowError]]:
        statement = Statement(1)
        for line, tag, text in self._fields():
            if tag == "20":
                self._check_closed(statement)
                statement = Statement(line, statement.account)
            elif tag == "25":
                statement.account = _own_account(text)
            elif tag == "34":
                statement.currency = text[:3]
            elif tag in ("60", "62"):
                self._balance(statement, tag, text)
            elif tag == "61":
                self.read += 1
                if not (EXPECTED.match(text) and self.leaves_out(line, PENDING, text)):
                    yield line, self._entry(statement, text)
        self._check_closed(statement)

    def _fields(self) -> Iterator[tuple[int, str, str]]:
        """Each field with its line. An entry's :86: stays with its :61:, so that a long statement streams."""
        start, tag, lines = 0, "", list[str]()
        for number, raw in enumerate(self.source.lines(), 1):
            # Some German banks write @@ for a line end.
            for text in map(tidy, raw.split("@@") if "@@:25:" in raw else [raw.removesuffix("\n")]):
                if tag == "61" and (text.startswith(":86:") or text[:1] not in ":{-") and len(lines) < LONGEST_FIELD:
                    lines.append(text)
                    continue
                found = None if tag == "61" and REST_OF_A_TIME.match(text) else TAG.match(text)
                if found or END_OF_MESSAGE.match(text):
                    yield start, tag, "\n".join(lines)
                    start, tag, lines = number, found[1] if found else "", []
                if tag and len(lines) < LONGEST_FIELD:
                    lines.append(text[found.end() :].strip() if found else text)
        yield start, tag, "\n".join(lines)

    def _entry(self, statement: Statement, text: str) -> Payment | RowError:
        if not (account := statement.account or self.stated_account):
            raise ImportRefused("a statement names no account (:25:). Give --account")
        if not (currency := statement.currency or self.options.currency):
            raise ImportRefused("a statement has no opening balance (:60F:) to name its currency. Give --currency")
        try:
            payment = read_entry(text, account=account, currency=currency)
        except RowError as error:
            return BadLine(error.problems, f":61:{text}")
        statement.movement += payment.amount
        return payment

    def _balance(self, statement: Statement, tag: str, text: str) -> None:
        if not (found := BALANCE.match(text.upper())):
            self.note(f"Statement on line {statement.line}: its balance :{tag}: cannot be read, and is not checked.")
            named = re.search(r"\d([A-Z]{3})", text)
            statement.opening, statement.currency = None, named[1] if named else statement.currency
            return
        amount = Decimal(f"{'-' * (found[1] == 'D')}{found[3]}.{found[4]}")
        if tag == "60":
            statement.opening, statement.currency, statement.movement = amount, found[2], Decimal(0)
        elif statement.opening is not None:
            self.reconcile(
                f"Statement on line {statement.line}",
                opening=statement.opening,
                movement=statement.movement,
                closing=amount,
                unit=f" {statement.currency}",
            )
            statement.opening = None

    def _check_closed(self, statement: Statement) -> None:
        if statement.opening is not None:
            self.note(f"Statement on line {statement.line}: there is no closing balance, so it may be cut short.")


def _own_account(text: str) -> str | None:
    account = text.partition("\n")[0].strip().lstrip("/")
    # A BIC before an IBAN, or a currency after it, would keep it from matching the same account elsewhere.
    return next(ibans_in(f"{account}|{account[:-3]}"), account) or None
