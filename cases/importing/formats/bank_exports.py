"""The rows of a bank's own export: transfers from one account to another, or the entries of a statement."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, time, tzinfo
from functools import lru_cache
from operator import call, itemgetter
from typing import Any
from zoneinfo import ZoneInfo

from cases.importing.chunks import Step
from cases.importing.columns import vocabulary
from cases.importing.columns.headers import AMOUNT_FIELDS, Layout
from cases.importing.columns.non_data_rows import BALANCE
from cases.importing.columns.titles import account_in_title, currency_in_title
from cases.importing.columns.vocabulary import key
from cases.importing.formats.reading import PENDING, Reading
from cases.importing.problems import ImportRefused, LeftOut
from cases.importing.transfers.payments import NOBODY, Party, Payment, memo_of
from cases.importing.values import cells
from cases.importing.values.amounts import SHARED_SIGNS, currency_in
from cases.importing.values.balances import RunningBalances
from cases.importing.values.cells import Spelling
from cases.importing.values.dates import read_clock
from cases.importing.values.signs import Signs, Values
from cases.ledger.rows import CHANNELS, RowError

REMEMBERED_CELLS = 1 << 15
SIDES = [[f"{side}_{part}" for part in ("account", "name", "country", "institution")] for side in ("from", "to")]
DETAILS = {
    **{name: name for name in ("reverses", "branch", "conductor", "reference", "other_parties", "attributes")},
    "check_number": "reference",
}


class Export:
    def __init__(self, reading: Reading, layout: Layout, spelling: Spelling) -> None:
        self.reading, self.layout, self.spelling, self.options = reading, layout, spelling, reading.options
        fields = dict(layout.fields)
        self.signs = Signs(reading, layout, self._values, spelling.amounts)
        self.is_transfers = self._lists_transfers()
        if "direction" in fields:
            fields.setdefault("type", fields["direction"])
        self.memo = fields.pop("memo", [])
        self.annotations = [at for at in self.memo if vocabulary.is_annotation(layout.headers[at])]
        if self.annotations == self.memo and "counterparty_name" not in fields:
            self.annotations = []  # They are all that tells two payments apart.
        self.memo = [at for at in self.memo if at not in self.annotations]
        self.reference = next((at for at in self.memo if "ref" in key(layout.headers[at])), None)
        self.balance = fields.pop("balance", [None])[0]
        self.fields, self.readers = list(fields), list(map(self._reader, fields))
        self.pick = itemgetter(*(at for [at] in fields.values()))
        self.details = [(field, column) for field, column in DETAILS.items() if field in fields]
        self.has_sides = any(field.startswith(("from_", "to_")) for field in fields)
        self.is_in_utc = "utc" in re.split(r"[\W_]", layout.header("occurred_at").lower())
        headers = " ".join(map(layout.header, [*self.signs.fields, "balance"]))
        headed = (currency_in(word) or currency_in(word.rstrip("$")) for word in re.split(r"[\s_()\[\]]", headers))
        self.currency = next(filter(None, headed), self.options.currency or currency_in_title(layout.rows_above))
        self.account_in_title = account_in_title(layout.rows_above)
        self.balances = RunningBalances(spelling.amounts)
        if not layout.is_dataset:
            self._check_needs()
        self.steps: list[Step] = [self._values, self._payment, *reading.bookkeeper.steps]
        """What takes a row's cells to the ledger's row."""

    def _payment(self, values: Values) -> Payment:
        row = values["cells"]
        field, amount, written = self.signs.written(values)
        if (currency := values.get("currency")) and written and written != currency:
            raise RowError({field: f"is in another currency than the row's {currency}"})
        payment = Payment(
            time=self._time(values),
            amount=self.signs.of_transfer(amount) if self.is_transfers else self.signs.of_entry(field, amount, values),
            currency=currency or written or self.currency,
            sender=NOBODY,
            receiver=NOBODY,
            id=values.get("id"),
            memo=memo_of(*[cells.tidy(row[at]) for at in self.memo]),
            channel=values.get("channel") or values.get("type"),
            status=values.get("status"),
            mcc=values.get("mcc"),
            details={column: values[field] for field, column in self.details if values[field]},
        )
        if self.annotations:
            payment.annotation = memo_of(*[cells.tidy(row[at]) for at in self.annotations])
        if self.has_sides:
            payment.sender, payment.receiver = (Party(*map(values.get, side)) for side in SIDES)
        if not self.is_transfers:
            self._as_entry(payment, values, row)
        elif "id" in values and not payment.id:
            raise RowError({"id": "is required"})
        return payment

    def _lists_transfers(self) -> bool:
        """Whether each row is a transfer between its own two parties, and no entry in a statement."""
        layout = self.layout
        if self.signs.fields != ["amount"]:
            return False
        sides = [field for field in ("from_account", "to_account") if field in layout.fields]
        is_signed = any("-" in amount for amount in layout.sampled(layout.fields["amount"][0]))
        if is_signed and layout.fields.keys() & {"account", "balance"}:
            return False
        named = any(key(layout.header(side)) == key(side) for side in sides)
        return len(sides) == 2 or (named and "account" not in layout.fields)

    def _reader(self, field: str) -> Callable[[str], Any]:
        if field in AMOUNT_FIELDS:
            return self.spelling.money
        account = cells.identifier if self.is_transfers else cells.account_number
        readers: dict[str, Callable[[str], Any]] = {
            **dict.fromkeys(["account", "counterparty", "from_account", "to_account"], account),
            **dict.fromkeys(["from_country", "to_country"], cells.country),
            "id": cells.identifier,
            "occurred_at": self.spelling.dates.read,
            "time": _clock,
            "timezone": _zone,
            "currency": lambda text: None if text in SHARED_SIGNS else cells.currency(text).upper(),
            "direction": lambda text: vocabulary.DIRECTIONS.get(key(_of_movement(text))),
            "status": self._status,
            "type": lambda text: _channel(_of_movement(text)),
            "channel": cells.keyword if self.layout.is_dataset else _channel,
            "mcc": cells.merchant_category,
        }
        read = readers.get(field, str)
        return lru_cache(REMEMBERED_CELLS)(lambda cell: read(text) if (text := cells.known(cell)) else None)

    def _status(self, text: str) -> str:
        if (status := vocabulary.status_of(text)) == "pending":
            raise LeftOut(PENDING)
        if status is None:
            advice = f"Give --map '{self.layout.header('status')}=' to take every row as completed"
            raise ValueError(f"is no known word for completed, declined or pending. {advice}")
        return status

    def _values(self, row: list[str]) -> Values:
        values: Values = {}
        try:
            values.update(zip(self.fields, map(call, self.readers, self.pick(row)), strict=False))
        except ValueError as error:
            raise RowError({self.fields[len(values)]: str(error)}) from None
        values["cells"] = row
        return values

    def _time(self, values: Values) -> datetime:
        if (moment := values["occurred_at"]) is None:
            raise RowError({"occurred_at": "is required"})
        if values.get("time"):
            moment = datetime.combine(moment.date(), values["time"])
        # A bare date is left in the institution's zone, where it would otherwise become the day before.
        zone = UTC if self.is_in_utc and moment.time() != time() else values.get("timezone")
        return cells.in_zone(moment, zone) if zone else moment

    def _as_entry(self, payment: Payment, values: Values, row: list[str]) -> None:
        """Makes the statement's own account the receiver, and the other party the sender."""
        own, other = (
            (payment.sender, payment.receiver) if payment.amount.is_signed() else (payment.receiver, payment.sender)
        )
        if self.has_sides and not other.is_named() and ("from_account" in values) != ("to_account" in values):
            other = own  # A lone column such as "Recipient" names the other party, whichever way the money went.
        name = values.get("counterparty_name") or other.name
        bank = values.get("counterparty_institution") or other.institution
        payment.sender = Party(values.get("counterparty") or other.account, name, other.country, bank)
        # A payer chooses a payment's description, but cannot make it come from nobody.
        if not payment.sender.is_named() and any(map(vocabulary.is_balance, [payment.memo] if payment.memo else row)):
            raise LeftOut(BALANCE)
        if not (account := self.reading.stated_account or values.get("account") or self.account_in_title):
            raise RowError({"account": "is required. Give --account"})
        payment.receiver, payment.is_entry = Party(account), True
        if payment.sender.account:
            payment.end_to_end = values.get("end_to_end")
            payment.remittance = payment.memo if self.reference is None else cells.tidy(row[self.reference])
        if name and name != payment.memo:
            payment.memo = memo_of(name, payment.memo)
        if payment.id:
            payment.id = f"{self.reading.bookkeeper.account_id(payment.receiver)}/{payment.id}"
        if not payment.channel and self.signs.pays_merchants:
            payment.channel = "card"
        if self.balance is not None and payment.status != "declined":
            self.balances.follow(account, payment, row[self.balance])

    def _check_needs(self) -> None:
        """Names every option that the file needs at once, so that the user need not find them one by one."""
        fields, needs, sample = self.layout.fields, [], []
        if not (self.is_transfers or self.options.account or "account" in fields or self.account_in_title):
            needs.append("it does not say whose statement it is. Give --account")
        try:
            for _, row in self.layout.sample:
                with suppress(RowError, LeftOut):
                    sample.append(self._values(row + [""] * len(self.layout.headers)))
            if not self.is_transfers and self.signs.fields == ["amount"] and "direction" not in fields:
                _ = self.signs.positive
            written = any(values[field] and values[field][1] for values in sample for field in self.signs.fields)
        except ImportRefused as need:
            needs.append(str(need))
            sums = (text for field in self.signs.fields for text in self.layout.sampled(fields[field][0]))
            written = any(currency_in(text.strip("-+().,'0123456789 \xa0")) for text in sums)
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


def _of_movement(kind: str) -> str:
    if vocabulary.is_no_movement(kind):
        raise LeftOut("a line that moves no money")
    return kind


def _channel(text: str) -> str | None:
    return text.lower() if text.lower() in CHANNELS else vocabulary.channel_of(text)
