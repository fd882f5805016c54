"""BAI2 cash management files: the transaction details of each account."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal

from babel.numbers import get_currency_precision
from bai2.constants import TypeCodes

from cases.importing.formats.reading import Payments, Reading, Record
from cases.importing.problems import BadLine
from cases.importing.transfers.payments import NOBODY, Party, Payment, memo_of
from cases.importing.values.cells import account_number, tidy
from cases.importing.values.dates import short_date
from cases.ledger.rows import RowError

STARTS = re.compile(rb"01,[^,\r\n]*,[^,\r\n]*,\d{6},")
RECORD = re.compile(r"(0[123]|16|49|88|9[89]),")
# A slash ends a record, but may stand in an entry's text too.
NEXT_ON_THE_LINE = r"(?=(?:0[23],|16,\d{3},|88,|(?:49|9[89]),[-+]?\d+,\d))"
AFTER_A_GAP, AFTER_ANY_SLASH = (re.compile(rf"(?<=/){gap}{NEXT_ON_THE_LINE}") for gap in (r"\s+", r"\s*"))
AMOUNT = re.compile(r"[-+]?[0-9]{1,20}")
CHANNELS = {
    str(code): channel
    for channel, codes in {
        "cash": [295, 353, 366, 595, 629, 666],
        "wire": [191, 195, 196, 208, 216, 491, 493, 495, 496, 508, 516],
        "ach": [
            142,
            143,
            145,
            164,
            165,
            166,
            168,
            169,
            257,
            258,
            445,
            447,
            451,
            452,
            455,
            462,
            464,
            466,
            468,
            469,
            557,
            558,
        ],
        "check": [115, 116, 175, 176, 187, 222, 255, 395, 474, 475, 487, 522, 555, 581],
        "card": [147],
    }.items()
    for code in codes
}
RETURNS = {"252", "255", "257", "258", "266", "395", "552", "555", "557", "558", "566", "694"}
GROUP_STATES = {"2": "part of a group that the bank has deleted", "4": "part of a test group"}
OPENING, CLOSING, NO_MONEY = "010", "015", "890"
LONGEST_RECORD = 1_000


class Fields:
    """A record with its continuations, taken field by field. An entry's text is the rest, commas and all."""

    def __init__(self, text: str) -> None:
        self.rest = text

    def take(self, count: int = 1) -> list[str]:
        *taken, self.rest = [*re.split("[,\n]", self.rest, maxsplit=count), *[""] * count][: count + 1]
        return [text.strip() for text in taken]

    def skip_availability(self) -> None:
        [kind] = self.take()
        if kind.upper() == "D":
            [count] = self.take()
            if not re.fullmatch("[0-9]{0,3}", count):
                raise RowError({"funds type": "D must be followed by the number of distributions"})
            if int(count or 0):
                self.take(2 * int(count))
        elif kind.upper() in ("S", "V"):
            self.take(3 if kind.upper() == "S" else 2)
        elif len(kind) > 1:
            raise RowError({"funds type": f"{kind[:20]!r} is none of 0, 1, 2, D, S, V and Z"})


@dataclass
class Account:
    line: int
    party: Party
    currency: str
    stated: dict[str, int] = field(default_factory=dict)
    control: int = 0
    movement: int = 0
    entries: int = 0

    def money(self, units: int) -> Decimal:
        return Decimal(units).scaleb(-get_currency_precision(self.currency))


class Bai2Reading(Reading):
    format = "BAI2"

    def records(self) -> Iterator[Record]:
        return self.booked(self._payments())

    def _payments(self) -> Payments:
        group, account = [""] * 6, None
        for line, text in self._records():
            fields = Fields(text)
            [kind] = fields.take()
            if kind in ("01", "02", "03", "49", "98", "99"):
                self._close(account, fields.take()[0] if kind == "49" else None)
                group = fields.take(6) if kind == "02" else group
                account = self._open(line, fields, group) if kind == "03" else None
                continue
            self.read += 1
            why = "a message, which moves no money" if text.startswith(f"16,{NO_MONEY}") else GROUP_STATES.get(group[2])
            try:
                if kind != "16" or account is None:
                    raise RowError({"": "is an entry outside any account" if kind == "16" else "is no BAI2 record"})
                if not (why and self.leaves_out(line, why, text)):
                    yield line, _entry(fields, account, day=group[3])
            except RowError as error:
                yield line, BadLine(error.problems, text)
        self._close(account, None)

    def _records(self) -> Iterator[tuple[int, str]]:
        """Each record with its continuations, a line each, without their closing slashes."""
        start, held, between = 0, list[str](), AFTER_A_GAP
        for number, line in enumerate(self.source.lines(), 1):
            if line.startswith("01,") and "/02," in line:
                between = AFTER_ANY_SLASH
            for text in filter(None, between.split(tidy(line))):
                text, found = text.removesuffix("/"), RECORD.match(text)
                is_wrapped = not found and held and held[0].startswith("16,") and not re.match(r"\d*,", text)
                if held and len(held) < LONGEST_RECORD and (is_wrapped or text.startswith("88,")):
                    held.append(text.removeprefix("88,"))
                    continue
                if held:
                    yield start, "\n".join(held)
                start, held = number, [text]
        if held:
            yield start, "\n".join(held)

    def _open(self, line: int, fields: Fields, group: list[str]) -> Account:
        number, currency = fields.take(2)
        party = Party(account_number(number) or self.stated_account, bank=group[1] if len(group[1]) > 7 else None)
        # The standard makes dollars the default.
        account = Account(line, party, (currency or group[5] or self.options.currency or "USD").upper())
        try:
            while fields.rest.strip(",\n "):
                code, amount, _ = fields.take(3)
                fields.skip_availability()
                if AMOUNT.fullmatch(amount):
                    account.stated[code] = int(amount)
                    account.control += int(amount)
        except RowError as error:
            self.note(f"The account on line {line}: its summary cannot be read, as the {error}.")
        return account

    def _close(self, account: Account | None, control: str | None) -> None:
        if account is None:
            return
        name, stated = f"The account on line {account.line}", account.stated
        if control is None:
            self.note(f"{name} has no trailer, so it may be cut short.")
        elif AMOUNT.fullmatch(control) and int(control) != account.control:
            self.note(
                f"{name}: its control total of {account.money(int(control))} disagrees with its amounts, "
                f"which give {account.money(account.control)} {account.currency}."
            )
        if not account.entries and (stated.get("100") or stated.get("400")):
            self.note(f"{name} has totals but no details, so nothing of it is imported.")
        elif OPENING in stated and CLOSING in stated:
            opening, movement, closing = map(account.money, (stated[OPENING], account.movement, stated[CLOSING]))
            self.reconcile(name, opening=opening, movement=movement, closing=closing, unit=f" {account.currency}")


def _entry(fields: Fields, account: Account, *, day: str) -> Payment:
    code, amount = fields.take(2)
    if not AMOUNT.fullmatch(amount):
        raise RowError({"amount": f"{amount[:30]!r} is not a whole number of cents"})
    account.control, account.entries = account.control + int(amount), account.entries + 1
    units = int(amount) * _direction(code)
    fields.skip_availability()
    bank_reference, customer_reference = fields.take(2)
    try:
        time = short_date(day)
    except ValueError:
        raise RowError({"as-of date": "of the entry's group is no date"}) from None
    account.movement += units
    known = TypeCodes.get(code)
    return Payment(
        time=time,
        amount=account.money(abs(units)).copy_sign(units or _direction(code)),
        currency=account.currency,
        sender=NOBODY,
        receiver=account.party,
        is_entry=True,
        reference=memo_of(code, bank_reference, customer_reference),
        code=f"{code} {known.description}" if known else code,
        channel=CHANNELS.get(code),
        memo=memo_of(fields.rest.strip(", \n")) or (known.description if known else ""),
        details={"reference": customer_reference if customer_reference.strip("0") else bank_reference},
        marks={"undoes": ""} if code in RETURNS else None,
    )


def _direction(code: str) -> int:
    number = int(code) if re.fullmatch("[0-9]{3}", code) else 0
    if 100 <= number < 400 or 720 < number < 730 or 920 <= number < 960:
        return 1
    if 400 <= number < 700 or number >= 960:
        return -1
    raise RowError({"type code": f"{code[:20]!r} is neither a credit nor a debit"})
