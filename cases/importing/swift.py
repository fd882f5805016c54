"""SWIFT MT940 statements, in the dialects of many banks. The `mt940` package parses the fields."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any

import mt940
from stdnum import iban

from cases.importing.cells import tidy
from cases.importing.dates import full_year
from cases.importing.payments import Party, Payment, memo_of
from cases.importing.problems import ImportRefused
from cases.importing.reading import Reading, Record
from cases.ledger.rows import RowError

# The package logs the text of a field that it cannot parse, and that is a customer's data.
logging.getLogger("mt940").setLevel(logging.CRITICAL)

TAG = re.compile(r":(20|21|25|28|34|13|60|61|62|64|65|90)[A-Z]?:")
END_OF_MESSAGE = re.compile(r"-(\}.*|XXX)?$|\{1:")
LONGEST_FIELD = 1_000
CHANNELS = {"CHK": "check", "DDT": "ach", "STO": "ach"}
# The German business transaction codes at the start of a structured :86: field.
GERMAN_CHANNELS = {"082": "cash", "083": "cash", "106": "card", "105": "ach", "116": "ach", "166": "ach"}
STRUCTURED_PARTY = re.compile(r"/CNTP/(?P<account>[^/]*)/[^/]*/(?P<name>[^/]*)|/NAME/(?P<named>[^/]*)")
_ENTRY = mt940.tags.StatementGLS()  # The variant that allows references of any length.
# The booking date is optional, has no year and is not used, so one such as 30 February must not fail its entry.
_VALUE_DATE_ONLY: list[Any] = [
    mt940.processors.date_fixup_pre_processor,
    lambda statement, tag, parts: parts | {"entry_day": None},
]
IBAN = re.compile(r"\b[A-Z]{2}\d\d[A-Z0-9]{11,30}\b")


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
        statement = Statement(1)
        for line, tag, text in self._fields():
            try:
                if tag == "20":
                    self._check_closed(statement)
                    statement = Statement(line, statement.account)
                elif tag == "25":
                    statement.account = _own_account(text)
                elif tag == "34":
                    statement.currency = text.split(":")[2][:3]
                elif tag in ("60", "62"):
                    self._balance(statement, tag, text)
                elif tag == "61":
                    payment = self._payment(statement, text)
                    statement.movement += payment.amount
                    yield line, self.bookkeeper.book(payment)
            except RowError as error:
                yield line, error
        self._check_closed(statement)

    def _fields(self) -> Iterator[tuple[int, str, str]]:
        """Each field with its line. An entry's :86: stays with its :61:, so that a long statement streams."""
        start, tag, lines = 0, "", list[str]()
        for number, raw in enumerate(self.source.lines(), 1):
            text = re.sub(r"^\{1:.*\{4:(?=:)", "", tidy(raw))
            if (found := TAG.match(text)) or END_OF_MESSAGE.match(text):
                yield start, tag, "\n".join(lines)
                start, tag, lines = number, found[1] if found else "", []
            if tag and len(lines) < LONGEST_FIELD:
                lines.append(text)
        yield start, tag, "\n".join(lines)

    def _balance(self, statement: Statement, tag: str, text: str) -> None:
        try:
            [balance] = [value for name, value in _parse(text, tag).data.items() if name.endswith("balance")]
        except RowError:
            self.note(f"Statement on line {statement.line}: its balance :{tag}: cannot be read, and is not checked.")
            named = re.search(r"\d([A-Z]{3})", text)
            statement.opening, statement.currency = None, named[1] if named else statement.currency
            return
        amount, currency = balance.amount.amount, balance.amount.currency
        if tag == "60":
            statement.opening, statement.currency, statement.movement = amount, currency, Decimal(0)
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

    def _payment(self, statement: Statement, text: str) -> Payment:
        if not (account := statement.account or self.stated_account):
            raise ImportRefused("a statement names no account (:25:). Give --account")
        if not (currency := statement.currency or self.options.currency):
            raise ImportRefused("a statement has no opening balance (:60F:) to name its currency. Give --currency")
        entry = _parse(text, "61")[0].data
        if not entry["id"] and re.match(r"[.\d]", entry["customer_reference"]):
            raise RowError({":61:": "must have an amount with a decimal comma"})
        day, other = entry["date"], _counterparty(entry)
        details = [entry.get(name) for name in ("posting_text", "purpose", "additional_purpose", "transaction_details")]
        references = (entry.get(name) for name in ("customer_reference", "bank_reference", "end_to_end_reference"))
        return Payment(
            time=datetime.fromisoformat(f"{full_year(f'{day:%y}')}-{day:%m-%d}"),
            amount=entry["amount"].amount if entry["amount"].amount else _signed_zero(entry),
            currency=currency,
            sender=other,
            receiver=Party(account),
            reference=memo_of(*references),
            is_entry=True,
            end_to_end=entry.get("end_to_end_reference"),
            remittance=entry.get("purpose") or entry["customer_reference"],
            channel=GERMAN_CHANNELS.get(entry.get("transaction_code")) or CHANNELS.get((entry["id"] or "")[1:]),
            memo=memo_of(
                "Reversal:" if entry["status"].upper().startswith("R") else None,
                other.name if entry.get("applicant_name") else None,
                *details,
                entry.get("end_to_end_reference"),
                entry.get("extra_details"),
            ),
        )


def _parse(text: str, tag: str) -> Any:
    parsed = mt940.models.Transactions(
        processors={"pre_statement": _VALUE_DATE_ONLY}, tags={61: _ENTRY}, options=mt940.Options.all()
    )
    try:
        parsed.parse(text)
    except (RuntimeError, ValueError, ArithmeticError):
        raise RowError({f":{tag}:": "is not a valid field: check its date, its D or C mark and its amount"}) from None
    return parsed


def _signed_zero(entry: dict[str, Any]) -> Decimal:
    return Decimal("-0" if entry["status"].upper() in ("D", "RC") else "0")


def _own_account(text: str) -> str | None:
    account = text.split(":", 2)[2].partition("\n")[0].strip().lstrip("/")
    # Some banks put the currency after an IBAN, which would keep it from matching the same account elsewhere.
    return next((one for one in (account, account[:-3].strip()) if iban.is_valid(one)), account) or None


def _counterparty(entry: dict[str, Any]) -> Party:
    if entry.get("applicant_iban") or entry.get("applicant_name"):
        account, bank = entry.get("applicant_iban"), entry.get("applicant_bin")
        if account and bank and account.isdigit():
            account = f"{bank}/{account}"  # As :25: writes a German account, which is unique only within its bank.
        return Party(account, entry.get("applicant_name"), institution=bank)
    details = (entry.get("transaction_details") or "").replace("\n", "")
    account = next(filter(iban.is_valid, IBAN.findall(details)), None)
    if found := STRUCTURED_PARTY.search(details):
        return Party(found["account"] or account, found["name"] or found["named"])
    # Rabobank's older form: the other account in a reference of 16 characters, and the name after it.
    if found := re.fullmatch(r"(?=.{15} \S)(P?\d{9,10}|NONREF) +(.+)", entry["customer_reference"]):
        return Party(None if found[1] == "NONREF" else found[1], found[2])
    return Party(account)
