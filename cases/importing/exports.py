"""The rows of a bank's own export: transfers from one account to another, or the entries of a statement."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any
from zoneinfo import ZoneInfo

from cases.importing import cells, vocabulary
from cases.importing.amounts import SHARED_SIGNS, currency_in
from cases.importing.cells import Spelling
from cases.importing.dates import read_clock
from cases.importing.headers import Layout
from cases.importing.payments import Party, Payment, memo_of
from cases.importing.problems import ImportRefused
from cases.importing.reading import Reading
from cases.importing.vocabulary import key
from cases.ledger.rows import CHANNELS, RowError, TransactionRow

SURVEYED_FOR_SIGNS = 10_000
MOST_BALANCES = 1_000
NEGATIVE_OPTIONS = "Give --negative reversal, or --negative unsigned to drop the sign"

Values = dict[str, Any]


class LeftOut(Exception):
    """A line that is sound, but is nothing to store. The message says what it is."""


@dataclass
class RunningBalance:
    """The first and the last entry of an account, as (amount, balance after it), and the sum of them all."""

    first: tuple[Decimal, Decimal]
    last: tuple[Decimal, Decimal]
    newest_first: bool
    began: datetime
    total: Decimal = Decimal(0)


class Export:
    def __init__(self, reading: Reading, layout: Layout, spelling: Spelling) -> None:
        self.reading, self.layout, self.spelling, self.options = reading, layout, spelling, reading.options
        fields = dict(layout.fields)
        if {"debit", "credit"} <= fields.keys():
            fields.pop("amount", None)
        elif "amount" in fields:
            fields = {field: at for field, at in fields.items() if field not in ("debit", "credit")}
        self.money = [field for field in ("amount", "debit", "credit") if field in fields]
        sides = [field for field in ("from_account", "to_account") if field in fields]
        named = any(key(layout.header(side)) == key(side) for side in sides)
        self.is_transfers = "amount" in fields and (len(sides) == 2 or (named and "account" not in fields))
        self.memo = fields.pop("memo", [])
        self.readers = [(field, at, lru_cache(1 << 12)(self._reader(field))) for field, [at] in fields.items()]
        headed = (currency_in(word) for field in self.money for word in re.split(r"[\s_()\[\]]", layout.header(field)))
        self.currency = next(filter(None, headed), self.options.currency)
        self.balances: dict[tuple[str, str], RunningBalance] = {}
        if not layout.is_dataset:
            self._check_needs()

    def read(self, row: list[str]) -> TransactionRow:
        values = self._values(row)
        memo = memo_of(*[cells.tidy(row[at]) for at in self.memo])
        if values.get("status") == "pending":
            raise LeftOut("pending, not yet booked")
        amount, currency = self._amount(values)
        if not self.is_transfers and vocabulary.is_balance(memo) and self._may_be_balance(values):
            raise LeftOut("a total or a balance")
        kind = values.get("channel") or values.get("type")
        payment = Payment(
            time=self._time(values),
            amount=amount,
            currency=currency,
            sender=Party(values.get("from_account"), values.get("from_name"), values.get("from_country")),
            receiver=Party(values.get("to_account"), values.get("to_name"), values.get("to_country")),
            id=values.get("id"),
            memo=memo,
            channel=kind,
            status=values.get("status"),
            mcc=values.get("mcc"),
        )
        if not self.is_transfers:
            self._take_sides(payment, values)
        elif "id" in values and not payment.id:
            raise RowError({"id": "is required"})
        return self.reading.bookkeeper.book(payment)

    def reconcile(self) -> None:
        for (account, currency), balance in self.balances.items():
            orders = [(balance.first, balance.last), (balance.last, balance.first)]
            if not any(start[1] - start[0] + balance.total == end[1] for start, end in orders):
                (amount, after), (_, closing) = orders[balance.newest_first]
                self.reading.reconcile(
                    f"Account {account}",
                    opening=after - amount,
                    movement=balance.total,
                    closing=closing,
                    unit=f" {currency}",
                )

    def _reader(self, field: str) -> Callable[[str], Any]:
        readers: dict[str, Callable[[str], Any]] = {
            **dict.fromkeys(["amount", "debit", "credit", "balance"], self.spelling.amounts.read),
            **dict.fromkeys(["id", "account", "counterparty", "from_account", "to_account"], cells.identifier),
            **dict.fromkeys(["from_country", "to_country"], cells.country),
            "occurred_at": self.spelling.dates.read,
            "time": _clock,
            "timezone": _zone,
            "currency": lambda text: None if text in SHARED_SIGNS else cells.currency(text).upper(),
            "direction": _direction,
            "status": lambda text: vocabulary.STATUSES.get(key(text), text),
            "type": _channel,
            "channel": cells.keyword if self.layout.is_dataset else _channel,
            "mcc": cells.merchant_category,
        }
        read = readers.get(field, str)
        return lambda cell: read(text) if (text := cells.known(cell)) else None

    def _values(self, row: list[str]) -> Values:
        values = {}
        for field, at, read in self.readers:
            try:
                values[field] = read(row[at])
            except ValueError as error:
                raise RowError({field: str(error)}) from None
        return values

    def _may_be_balance(self, values: Values) -> bool:
        """A payer chooses a payment's description, but cannot make it come from nobody."""
        return not any(values.get(field) for field in ("counterparty", "counterparty_name", "from_name", "to_name"))

    def _time(self, values: Values) -> datetime:
        if (time := values["occurred_at"]) is None:
            raise RowError({"occurred_at": "is required"})
        if values.get("time"):
            time = datetime.combine(time.date(), values["time"])
        return cells.in_zone(time, values.get("timezone"))

    def _amount(self, values: Values) -> tuple[Decimal, str | None]:
        """The amount, positive for money that comes in or goes from the sender, and its currency."""
        field, amount, written = self._written(values)
        if (currency := values.get("currency")) and written and written != currency:
            raise RowError({field: f"is in another currency than the row's {currency}"})
        if self.is_transfers:
            if amount < 0 and self.options.negative is None:
                raise RowError({field: f"is negative. {NEGATIVE_OPTIONS}"})
            flip = amount.is_signed() and (self.options.negative == "unsigned" or not amount)
        elif side := self._side(field, values):
            flip = (side == "out") != self._is_written_negative(side, field, amount)
        else:
            flip = self._positive == "out"
        return amount.copy_negate() if flip else amount, currency or written or self.currency

    def _is_written_negative(self, side: str, field: str, amount: Decimal) -> bool:
        """Whether a minus is only how this bank writes one side. Otherwise it marks a reversal."""
        if self.options.negative:
            return self.options.negative == "unsigned" and amount < 0
        if side == "out":
            return self._signs[side, True] > self._signs[side, False]
        if amount < 0 and not self._signs[side, False]:
            raise RowError({field: f"is negative, as every credit is. {NEGATIVE_OPTIONS}"})
        return False

    def _written(self, values: Values) -> tuple[str, Decimal, str | None]:
        filled = [(field, *values[field]) for field in self.money if values[field]]
        if not filled:
            raise RowError({self.money[0]: "is required" if len(self.money) == 1 else "or the credit is required"})
        if len(filled) > 1 and filled[0][1] and filled[1][1]:
            raise RowError({"credit": "stands beside a debit, so the row has no one direction"})
        return filled[0] if filled[0][1] else filled[-1]

    def _side(self, field: str, values: Values) -> str | None:
        """The direction that the row states apart from the sign of its amount."""
        if field != "amount":
            return "out" if field == "debit" else "in"
        if "direction" in values and values["direction"] is None:
            raise RowError({"direction": "is required"})
        return values.get("direction")

    def _surveyed(self) -> Iterator[tuple[str | None, Decimal]]:
        for line, row in self.layout.grid.rows():
            if line > self.layout.header_line:
                with suppress(RowError):
                    values = self._values(row + [""] * len(self.layout.headers))
                    field, amount, _ = self._written(values)
                    yield self._side(field, values), amount

    @cached_property
    def _signs(self) -> Counter[tuple[str | None, bool]]:
        """How many amounts of each side are negative, and how many are not."""
        return Counter((side, amount < 0) for side, amount in islice(self._surveyed(), SURVEYED_FOR_SIGNS))

    @cached_property
    def _positive(self) -> str:
        """Which way a positive amount flows. A bank account's statement and a card's say opposite things."""
        if self.options.positive:
            return self.options.positive
        negatives, positives = self._signs[None, True], self._signs[None, False]
        of_cards = "balance" not in self.layout.fields and any(map(vocabulary.speaks_of_cards, self.layout.headers))
        if of_cards and not negatives and vocabulary.speaks_of_cards(self.layout.header("counterparty_name")):
            self.reading.note("Every amount is read as a payment to its merchant. Give --positive in if it is not.")
            return "out"
        if of_cards and positives > negatives:
            raise ImportRefused(
                "on a card's statement a positive amount may be a charge or a credit. "
                "Give --positive out or --positive in"
            )
        at = self.layout.fields["amount"][0]
        signed = any(re.search(r"\+|CR", text.upper()) for text in self.layout.sampled(at))
        if signed or not positives or "balance" in self.layout.fields or any(a < 0 for _, a in self._surveyed()):
            return "in"
        raise ImportRefused(
            "no amount has a sign, so nothing says which way the money went. Give --positive in or --positive out"
        )

    def _take_sides(self, payment: Payment, values: Values) -> None:
        """Makes the statement's own account the receiver, and the other party the sender."""
        if not (account := self.options.account or values.get("account")):
            raise RowError({"account": "is required. Give --account"})
        own, other = (
            (payment.sender, payment.receiver) if payment.amount.is_signed() else (payment.receiver, payment.sender)
        )
        if not any(other[:2]) and ("from_account" in values) != ("to_account" in values):
            other = own  # A lone column such as "Recipient" names the other party, whichever way the money went.
        name = values.get("counterparty_name") or other.name
        payment.sender = Party(values.get("counterparty") or other.account, name, other.country)
        payment.receiver = Party(account)
        payment.memo = memo_of(name, payment.memo)
        if payment.id:
            payment.id = f"{self.reading.bookkeeper.account_id(payment.receiver)}/{payment.id}"
        if not payment.channel and self._pays_merchants:
            payment.channel = "card"
        if values.get("balance") and payment.status != "declined":
            self._follow_balance(account, payment, values["balance"][0])

    @cached_property
    def _pays_merchants(self) -> bool:
        return vocabulary.speaks_of_cards(self.layout.header("counterparty_name"))

    def _follow_balance(self, account: str, payment: Payment, after: Decimal) -> None:
        entry, subject = (payment.amount, after), (account, payment.currency or "")
        if subject not in self.balances and len(self.balances) < MOST_BALANCES:
            self.balances[subject] = RunningBalance(entry, entry, False, payment.time)
        if balance := self.balances.get(subject):
            balance.last, balance.total = entry, balance.total + payment.amount
            balance.newest_first = payment.time.date() < balance.began.date()

    def _check_needs(self) -> None:
        """Names every option that the file needs at once, so that the user need not find them one by one."""
        fields, needs, sample = self.layout.fields, [], []
        if not self.is_transfers and not self.options.account and "account" not in fields:
            needs.append("it does not say whose statement it is. Give --account")
        for _, row in self.layout.sample:
            try:
                sample.append(self._values(row + [""] * len(self.layout.headers)))
            except RowError:
                continue
            except ImportRefused as need:
                needs.append(str(need))
                break
        else:
            try:
                if not self.is_transfers and self.money == ["amount"] and "direction" not in fields:
                    _ = self._positive
            except ImportRefused as need:
                needs.append(str(need))
        written = any(values[field] and values[field][1] for values in sample for field in self.money)
        if not (self.currency or written or "currency" in fields):
            needs.append("it names no currency. Give --currency")
        if needs:
            raise ImportRefused(". Also, ".join(needs))
        if self.options.account and "account" in fields and not self.is_transfers:
            self.reading.note(f"Every row is booked to --account, whatever {self.layout.header('account')} says.")


def _clock(text: str) -> Any:
    return read_clock(text.rpartition("T")[2] if re.match(r"\d{4}-\d\d-\d\dT", text) else text)


def _zone(text: str) -> Any:
    with suppress(KeyError, ValueError, OSError):
        return ZoneInfo(text) if "/" in text else read_clock(f"00:00 {text}").tzinfo
    raise ValueError("is not a time zone")


def _direction(text: str) -> str:
    if direction := vocabulary.DIRECTIONS.get(key(text)):
        return direction
    raise ValueError("says neither debit nor credit")


def _channel(text: str) -> str | None:
    return text.lower() if text.lower() in CHANNELS else vocabulary.channel_of(text)
