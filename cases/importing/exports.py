"""The rows of a bank's own export: transfers from one account to another, or the entries of a statement."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, time, tzinfo
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import Any
from zoneinfo import ZoneInfo

from stdnum import iban

from cases.importing import cells, vocabulary
from cases.importing.amounts import SHARED_SIGNS, currency_in
from cases.importing.balances import RunningBalances, Step
from cases.importing.cells import Spelling
from cases.importing.dates import read_clock
from cases.importing.headers import Layout
from cases.importing.payments import Party, Payment, memo_of
from cases.importing.problems import ImportRefused
from cases.importing.reading import Reading
from cases.importing.signs import Signs, Values
from cases.importing.vocabulary import key
from cases.ledger.rows import CHANNELS, RowError, TransactionRow


class LeftOut(Exception):
    """A line that is sound, but is nothing to store. The message says what it is."""


class Export:
    def __init__(self, reading: Reading, layout: Layout, spelling: Spelling) -> None:
        self.reading, self.layout, self.spelling, self.options = reading, layout, spelling, reading.options
        fields = dict(layout.fields)
        self.signs = Signs(reading, layout, self._values)
        if "direction" in fields:
            fields.setdefault("type", fields["direction"])
        sides = [field for field in ("from_account", "to_account") if field in fields]
        named = any(key(layout.header(side)) == key(side) for side in sides)
        self.is_transfers = self.signs.fields == ["amount"] and (len(sides) == 2 or (named and "account" not in fields))
        self.memo = fields.pop("memo", [])
        self.reference = next((at for at in self.memo if "ref" in key(layout.headers[at])), None)
        self.readers = [(field, at, lru_cache(1 << 15)(self._reader(field))) for field, [at] in fields.items()]
        headed = (
            currency_in(word) for field in self.signs.fields for word in re.split(r"[\s_()\[\]]", layout.header(field))
        )
        self.currency = next(filter(None, headed), self.options.currency)
        self.balances = RunningBalances()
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
            if payment.sender.account:
                payment.end_to_end = values.get("end_to_end")
                payment.remittance = memo if self.reference is None else cells.tidy(row[self.reference])
        elif "id" in values and not payment.id:
            raise RowError({"id": "is required"})
        return self.reading.bookkeeper.book(payment)

    def _reader(self, field: str) -> Callable[[str], Any]:
        account = cells.identifier if self.is_transfers else cells.account_number
        readers: dict[str, Callable[[str], Any]] = {
            **dict.fromkeys(["amount", "debit", "credit", "balance"], self.spelling.amounts.read),
            **dict.fromkeys(["account", "counterparty", "from_account", "to_account"], account),
            "id": cells.identifier,
            **dict.fromkeys(["from_country", "to_country"], cells.country),
            "occurred_at": self.spelling.dates.read,
            "time": _clock,
            "timezone": _zone,
            "currency": lambda text: None if text in SHARED_SIGNS else cells.currency(text).upper(),
            "direction": lambda text: vocabulary.DIRECTIONS.get(key(text)),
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
        if (moment := values["occurred_at"]) is None:
            raise RowError({"occurred_at": "is required"})
        if values.get("time"):
            moment = datetime.combine(moment.date(), values["time"])
        return cells.in_zone(moment, values.get("timezone"))

    def _amount(self, values: Values) -> tuple[Decimal, str | None]:
        field, amount, written = self.signs.written(values)
        if (currency := values.get("currency")) and written and written != currency:
            raise RowError({field: f"is in another currency than the row's {currency}"})
        signed = self.signs.of_transfer(amount) if self.is_transfers else self.signs.of_entry(field, amount, values)
        return signed, currency or written or self.currency

    def _take_sides(self, payment: Payment, values: Values) -> None:
        """Makes the statement's own account the receiver, and the other party the sender."""
        if not (account := self.reading.stated_account or values.get("account") or self._account_in_title):
            raise RowError({"account": "is required. Give --account"})
        own, other = (
            (payment.sender, payment.receiver) if payment.amount.is_signed() else (payment.receiver, payment.sender)
        )
        if not any(other[:2]) and ("from_account" in values) != ("to_account" in values):
            other = own  # A lone column such as "Recipient" names the other party, whichever way the money went.
        name = values.get("counterparty_name") or other.name
        payment.sender = Party(values.get("counterparty") or other.account, name, other.country)
        payment.receiver, payment.is_entry = Party(account), True
        payment.memo = memo_of(name, payment.memo)
        if payment.id:
            payment.id = f"{self.reading.bookkeeper.account_id(payment.receiver)}/{payment.id}"
        if not payment.channel and self.signs.pays_merchants:
            payment.channel = "card"
        if values.get("balance") and payment.status != "declined":
            self.balances.follow(
                account, payment.currency, Step(payment.time.date(), payment.amount, values["balance"][0])
            )

    @cached_property
    def _account_in_title(self) -> str | None:
        named = {iban.compact(cell) for _, row in self.layout.rows_above for cell in row if iban.is_valid(cell)}
        return named.pop() if len(named) == 1 else None

    def _check_needs(self) -> None:
        """Names every option that the file needs at once, so that the user need not find them one by one."""
        fields, needs, sample = self.layout.fields, [], []
        if (
            not self.is_transfers
            and not self.options.account
            and "account" not in fields
            and not self._account_in_title
        ):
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
                if not self.is_transfers and self.signs.fields == ["amount"] and "direction" not in fields:
                    _ = self.signs.positive
            except ImportRefused as need:
                needs.append(str(need))
        written = any(values[field] and values[field][1] for values in sample for field in self.signs.fields)
        if not (self.currency or written or "currency" in fields):
            needs.append("it names no currency. Give --currency")
        if needs:
            raise ImportRefused(". Also, ".join(needs))
        if self.options.account and "account" in fields and not self.is_transfers:
            self.reading.note(f"Every row is booked to --account, whatever {self.layout.header('account')} says.")


def _clock(text: str) -> time:
    return read_clock(text.rpartition("T")[2] if re.match(r"\d{4}-\d\d-\d\dT", text) else text)


def _zone(text: str) -> tzinfo | None:
    with suppress(KeyError, ValueError, OSError):
        return ZoneInfo(text) if "/" in text else read_clock(f"00:00 {text}").tzinfo
    raise ValueError("is not a time zone")


def _channel(text: str) -> str | None:
    return text.lower() if text.lower() in CHANNELS else vocabulary.channel_of(text)
