"""NACHA files: the entries of ACH batches, with returns and international entries (IAT).

Fields are named by their first and last positions, counted from one as in NACHA's rules.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from functools import partial
from unicodedata import normalize

from stdnum.us import rtn

from cases.importing.formats.reading import Payments, Reading, Record
from cases.importing.problems import BadLine
from cases.importing.transfers.payments import Party, Payment, bank_of, memo_of, names_of, sent_as
from cases.importing.values.dates import short_date
from cases.ledger.rows import RowError

WIDTH = 94
STARTS = re.compile(rb"1[0 ][1 ][ \w]{20}\d{6}.{5}094|5(?:200|220|225|280).{46}[A-Z]{3}.{25}")
# By the second digit of the transaction code.
CREDITS, RETURNS, PRENOTES = "1234", "16", "38"
# The originator's bank refuses a return with these, which sends the money the first way again.
DISHONORED = {"R61", "R62", "R67", "R68", "R69", "R70"}
CONVERTED_CHECKS = {"ARC": 54, "BOC": 54, "RCK": 54, "TRC": 54, "XCK": 54, "POP": 48}  # where the serial number ends
NAMES = {
    **dict.fromkeys(["CTX", "ATX", "ENR", "TRX"], (59, 74)),
    **dict.fromkeys(["CIE", "MTE"], (40, 54)),
    **dict.fromkeys(["SHR", "TRC", "XCK"], (0, 0)),
}
MOST_ADDENDA = 9_999


class Fields(str):
    __slots__ = ()

    def at(self, first: int, last: int) -> str:
        return self[first - 1 : last].strip() if first else ""


@dataclass
class Batch:
    line: int
    header: Fields
    cents: dict[str, int] = field(default_factory=lambda: {"debits": 0, "credits": 0})


@dataclass
class Entry:
    line: int
    detail: Fields
    addenda: list[Fields] = field(default_factory=list)

    def addendum(self, kind: str) -> Fields:
        return next(self.all_addenda(kind), Fields())

    def all_addenda(self, kind: str) -> Iterator[Fields]:
        return (one for one in self.addenda if one[1:3] == kind)

    @property
    def text(self) -> str:
        return "\n".join([self.detail, *self.addenda])


class NachaReading(Reading):
    format = "NACHA"
    created = ""

    def records(self) -> Iterator[Record]:
        return self.booked(self._payments())

    def _payments(self) -> Payments:
        batch, entry = None, None
        for line, record in self._records():
            kind = record[0]
            if kind == "7" and entry and len(entry.addenda) < MOST_ADDENDA:
                entry.addenda.append(record)
                continue
            if entry:
                yield from self._entry(entry, batch)
            entry = Entry(line, record) if kind == "6" else None
            if kind == "1":
                self.created = record.at(24, 29)
            elif kind in "589":
                self._close(batch, record)
                batch = Batch(line, record) if kind == "5" else None
            elif kind != "6":
                self.read += 1
                cause = "is an addendum with no entry before it" if kind == "7" else "is no NACHA record"
                yield line, BadLine({"": cause}, record)
        if entry:
            yield from self._entry(entry, batch)
        self._close(batch, Fields())

    def _records(self) -> Iterator[tuple[int, Fields]]:
        """Some files have no line ends. Their records are numbered as if they had."""
        number = 0
        with self.source.text() as file:
            for line in iter(partial(file.readline, WIDTH * 1_000), ""):
                text = normalize("NFC", line.rstrip("\r\n\x1a\0").replace("\xa0", " "))
                is_unbroken = len(text.rstrip()) > 2 * WIDTH - 40
                for start in range(0, len(text), WIDTH) if is_unbroken else [0]:
                    number += 1
                    if (record := text[start : start + WIDTH]).strip():
                        yield number, Fields(record)

    def _close(self, batch: Batch | None, control: Fields) -> None:
        if batch is None or batch.header.at(51, 53) == "ADV":
            return
        if not control.startswith("8"):
            self.note(f"The batch on line {batch.line} has no control record, so it may be cut short.")
            return
        for side, stated in (("debits", control.at(21, 32)), ("credits", control.at(33, 44))):
            if _is_number(stated) and int(stated) != batch.cents[side]:
                self.note(
                    f"The batch on line {batch.line}: its control total of {_dollars(stated)} disagrees with its "
                    f"{side}, which give {_dollars(batch.cents[side])} USD."
                )

    def _entry(self, entry: Entry, batch: Batch | None) -> Payments:
        self.read += 1
        code, cents = entry.detail.at(2, 3), entry.detail.at(30, 39)
        if (why := _moves_nothing(entry)) and self.leaves_out(entry.line, why, entry.text):
            return
        try:
            if not re.fullmatch("[2-5][1-9]", code):
                raise RowError({"transaction code": f"{code!r} is neither a credit nor a debit"})
            if len(cents) < 10 or not _is_number(cents):
                raise RowError({"amount": f"{cents!r} is not ten digits of cents"})
            if batch:
                batch.cents["credits" if code[1] in CREDITS else "debits"] += int(cents)
            yield entry.line, self._payment(entry, batch.header if batch else Fields())
        except RowError as error:
            yield entry.line, BadLine(error.problems, entry.text)

    def _payment(self, entry: Entry, header: Fields) -> Payment:
        detail, kind, returned = entry.detail, header.at(51, 53), entry.addendum("99")
        code, trace, reason = detail.at(2, 3), detail.at(80, 94), returned.at(4, 6)
        is_return = (bool(returned) or code[1] in RETURNS) and reason not in DISHONORED
        is_international = kind == "IAT" or bool(entry.addendum("10"))
        if is_international:
            originator, receiver = _international_parties(entry, header)
        else:
            originator, receiver = _parties(entry, header, is_return=is_return)
        if not receiver.account:
            raise RowError({"account number": "is required"})
        is_credit = (code[1] in CREDITS) != is_return
        remarks = [one.at(4, 83) for kind in ("05", "17") for one in entry.all_addenda(kind)]
        check = detail.at(40, CONVERTED_CHECKS[kind]) if kind in CONVERTED_CHECKS else ""
        banks = (bank_of(one.at(4, 38), one.at(41, 74)) for one in entry.all_addenda("18"))
        # In a payment from one person to another, the sender's name stands in the identification field.
        person = detail.at(40, 54) if kind == "WEB" and code[1] == "2" and not _has_digits(detail.at(40, 54)) else ""
        description = header.at(54, 63)
        marks: dict[str, object] = {"entry": sent_as(trace)}
        if returned or is_return or description.upper() == "REVERSAL":
            marks["undoes"] = returned.at(39, 53) if reason in DISHONORED else returned.at(7, 21)
        return Payment(
            time=self._day(header),
            amount=_dollars(detail.at(30, 39)).copy_sign(1 if is_credit else -1),
            currency="USD",
            sender=originator,
            receiver=receiver,
            reference=memo_of(trace, header.at(88, 94)),
            code=kind or None,
            channel="cash" if kind == "MTE" else "ach",
            memo=memo_of(
                f"Return {reason}:" if returned else None, description, *remarks, entry.addendum("02").at(36, 77)
            ),
            details={"reference": check or trace, "other_parties": names_of(person, *banks)},
            attributes={"entry class": kind, "receiver's id": "" if is_international or check else _id(detail, kind)},
            marks=marks,
        )

    def _day(self, header: Fields) -> datetime:
        """An effective date that is blank or no date means the next settlement, for which the file's date stands."""
        for text in (header.at(70, 75), self.created):
            with suppress(ValueError):
                return short_date(text)
        raise RowError({"effective entry date": "is no date, and the file's header has none either"})


def _moves_nothing(entry: Entry) -> str | None:
    code, is_zero = entry.detail.at(2, 3), entry.detail.at(30, 39) == "0" * 10
    if re.fullmatch("8[1-8]", code):
        return "an accounting advice between banks"
    if not is_zero or len(code) < 2:
        return None
    if entry.addendum("98"):
        return "a notification of change, which moves no money"
    return "a prenotification, which moves no money" if code[1] in PRENOTES else "an entry of zero dollars"


def _parties(entry: Entry, header: Fields, *, is_return: bool) -> tuple[Party, Party]:
    """A return comes from the receiver's bank, so the two routing numbers have changed places."""
    detail, banks = entry.detail, [_routing(header.at(80, 87)), _routing(entry.detail.at(4, 11))]
    name = detail.at(*NAMES.get(header.at(51, 53), (55, 76)))
    return (
        Party(header.at(41, 50) or None, header.at(5, 20) or None, bank=banks[is_return]),
        Party(detail.at(13, 29) or None, name or None, bank=banks[not is_return]),
    )


def _international_parties(entry: Entry, header: Fields) -> tuple[Party, Party]:
    def party(account: str, name: str, address: Fields, bank: Fields) -> Party:
        countries = (address.at(39, 73).partition("*")[0], bank.at(75, 77))
        known = [country for country in countries if re.fullmatch("[A-Z]{2}", country)]
        # One end is always in the US, and it is the other that matters.
        country = next((country for country in known if country != "US"), known[0] if known else None)
        return Party(account or None, name or None, country, bank.at(4, 38) or None, bank.at(41, 74) or None)

    addendum = entry.addendum
    return (
        party(header.at(41, 50), addendum("11").at(4, 38), addendum("12"), addendum("13")),
        party(entry.detail.at(40, 74), addendum("10").at(47, 81), addendum("16"), addendum("14")),
    )


def _id(detail: Fields, kind: str) -> str:
    return detail.at(55, 76) if kind in ("CIE", "MTE") else "" if kind == "SHR" else detail.at(40, 54)


def _routing(digits: str) -> str | None:
    return digits + rtn.calc_check_digit(digits) if len(digits) == 8 and _is_number(digits) else None


def _is_number(text: str) -> bool:
    return text.isascii() and text.isdigit()


def _has_digits(text: str) -> bool:
    return any(map(str.isdigit, text))


def _dollars(cents: str | int) -> Decimal:
    return Decimal(cents).scaleb(-2)
