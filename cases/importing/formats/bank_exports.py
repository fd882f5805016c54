"""The rows of a bank's own export: transfers from one account to another, or the entries of a statement."""

import re
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta
from decimal import Decimal
from functools import cached_property, lru_cache
from operator import call, itemgetter

from django.utils import timezone

from cases.importing.chunks import Step
from cases.importing.columns import vocabulary
from cases.importing.columns.headers import Layout
from cases.importing.columns.titles import account_in_title, currency_in_title
from cases.importing.columns.vocabulary import key
from cases.importing.formats.reading import PENDING, Reading
from cases.importing.problems import ImportRefused, LeftOut, PerhapsBalance
from cases.importing.transfers.payments import NOBODY, Party, Payment, memo_of
from cases.importing.values import cells
from cases.importing.values.amounts import currency_in
from cases.importing.values.balances import RunningBalances
from cases.importing.values.cells import Spelling
from cases.importing.values.fees import Fees, Sampled, read_fees
from cases.importing.values.fields import REMEMBERED_CELLS, field_reader
from cases.importing.values.signs import Signs, Values
from cases.ledger.rows import RowError

SIDES = [[f"{side}_{part}" for part in ("account", "name", "country", "institution")] for side in ("from", "to")]
DETAILS = {
    **{name: name for name in ("reverses", "branch", "conductor", "reference", "other_parties", "attributes")},
    "check_number": "reference",
}
OTHER_AMOUNTS = {"original_amount": "original_currency", "to_amount": "to_currency"}
READ_AS_TEXT = ("memo", "balance", "attribute")
FAR = timedelta(days=5 * 365)
LATEST_PLACEHOLDER_YEAR = 1970


class Export:
    def __init__(self, reading: Reading, layout: Layout, spelling: Spelling) -> None:
        self.reading, self.layout, self.spelling, self.options = reading, layout, spelling, reading.options
        self.is_trusting = False
        """Set for a line that the user has asked for, which is then neither left out nor questioned."""
        self.signs = Signs(reading, layout, self._values, spelling.amounts)
        self.is_transfers = self._lists_transfers()
        self._choose_columns()
        self.is_in_utc = "utc" in re.split(r"[\W_]", layout.header("occurred_at").lower())
        headed = self._currency_in_headers(*self.signs.fields, "balance")
        self.currency = headed or self.options.currency or currency_in_title(layout.rows_above)
        self.account_in_title = account_in_title(layout.rows_above)
        self.balances = RunningBalances(spelling.amounts)
        self.party = lru_cache(REMEMBERED_CELLS)(Party)
        self.sample: list[Values] = []
        self.latest = timezone.now().year + 1
        if not layout.is_dataset:
            self._check_needs()
        self.steps: list[Step] = [self._values, self._payment, *reading.bookkeeper.steps]
        """What takes a row's cells to the ledger's row."""

    def _choose_columns(self) -> None:
        layout = self.layout
        fields = {field: at for field, at in layout.fields.items() if field not in READ_AS_TEXT}
        if "direction" in fields:
            fields.setdefault("type", fields["direction"])
        memo = layout.fields.get("memo", [])
        self.annotations = [at for at in memo if vocabulary.is_annotation(layout.headers[at])]
        if self.annotations == memo and "counterparty_name" not in fields:
            self.annotations = []  # They are all that tells two payments apart.
        self.memo = [at for at in memo if at not in self.annotations]
        self.reference = next((at for at in self.memo if "ref" in key(layout.headers[at])), None)
        self.balance = layout.fields.get("balance", [None])[0]
        self.fields = list(fields)
        self.readers = [field_reader(field, layout, self.spelling, is_transfers=self.is_transfers) for field in fields]
        self.pick = itemgetter(*(at for [at] in fields.values()))
        self.details = [(field, column) for field, column in DETAILS.items() if field in fields]
        self.other_amounts = [field for field in OTHER_AMOUNTS if field in fields]
        self.has_sides = any(field in fields for side in SIDES for field in side)

    def _values(self, row: list[str]) -> Values:
        values: Values = {}
        try:
            values.update(zip(self.fields, map(call, self.readers, self.pick(row)), strict=False))
        except ValueError as error:
            raise RowError({self.fields[len(values)]: str(error)}) from None
        values["cells"] = row
        return values

    def _payment(self, values: Values) -> Payment:
        row, get = values["cells"], values.get
        code, channel, moves_money = get("channel") or get("type") or (None, None, True)
        if not moves_money and not self.is_trusting:
            raise LeftOut("a line that moves no money")
        if "channel" in values and not channel and get("type"):
            code, channel, _ = values["type"]
        if (status := get("status")) == "pending" and not get("id") and not self.is_trusting:
            raise LeftOut(PENDING)
        attributes = self._book_own_side(values) if self.other_amounts else None
        field, amount, written = self.signs.written(values)
        if (currency := get("currency")) and written and written != currency:
            raise RowError({field: f"is in another currency than the row's {currency}"})
        payment = Payment(
            time=self._time(values),
            amount=self.signs.of_transfer(amount) if self.is_transfers else self.signs.of_entry(field, amount, values),
            currency=currency or written or self.currency,
            sender=NOBODY,
            receiver=NOBODY,
            id=get("id"),
            memo=memo_of(*map(cells.tidy, map(row.__getitem__, self.memo))),
            code=code,
            channel=channel,
            status=status,
            mcc=get("mcc"),
            attributes=attributes,
        )
        if self.details:
            payment.details = {column: values[field] for field, column in self.details if values[field]}
        if self.annotations:
            payment.annotation = memo_of(*[cells.tidy(row[at]) for at in self.annotations])
        if self.has_sides:
            payment.sender, payment.receiver = (self.party(*map(get, side)) for side in SIDES)
        if (fee := get("fee")) and fee[0]:
            self._charge(payment, fee[0], fee[1] or get("fee_currency"))
        if not self.is_transfers:
            self._as_entry(payment, values, row)
        elif "id" in values and not payment.id:
            raise RowError({"id": "is required"})
        return payment

    def _book_own_side(self, values: Values) -> dict[str, str | None]:
        """Makes `amount` what the account was paid or charged, and returns the amounts that it was not."""
        if values.get("to_amount") and values.get("direction") == "in":
            for field, other in (("amount", "to_amount"), ("currency", "to_currency")):
                values[field], values[other] = values.get(other), values.get(field)
        elif values.get("original_amount") and "amount" in values and not values["amount"]:
            # Some banks fill the account's column only where the two differ.
            if values.get("original_currency") not in (None, values.get("currency") or self.currency):
                raise RowError({"amount": "is required, since the other amount is not in the account's currency"})
            values["amount"] = values["original_amount"]
        booked = values.get("amount") and (abs(values["amount"][0]), values.get("currency") or self.currency)
        for field in self.other_amounts:
            if given := values[field]:
                amount, currency = abs(given[0]), given[1] or values.get(OTHER_AMOUNTS[field])
                if (amount, currency) != booked:
                    return {"other amount": memo_of(f"{amount:f}", currency)}
        return {}

    def _charge(self, payment: Payment, fee: Decimal, currency: str | None) -> None:
        if self.fees.are_included:
            payment.attributes = (payment.attributes or {}) | {"fee in the amount": memo_of(f"{abs(fee):f}", currency)}
        else:
            payment.fee, payment.fee_currency = fee * self.fees.sign, currency

    @cached_property
    def fees(self) -> Fees:
        sample = []
        for values in self.sample:
            with suppress(ValueError):
                balance = self.spelling.money(self.layout.cell(values["cells"], "balance"))
                fee = values["fee"][0] if values["fee"] else Decimal(0)
                sample.append(Sampled(self.signs.written(values)[1], fee, balance[0] if balance else None))
        fees = read_fees(sample, stated=self.options.fees, amount_header=self.layout.header("amount"))
        if fees.are_included:
            how = "is part of the amount, and is kept as an attribute. Give --fees added if it is not"
        else:
            how = "is charged beside the amount, and becomes a row. Give --fees included if it is part of it"
        self.reading.note(f"{self.layout.header('fee')} {how}.")
        return fees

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

    def _currency_in_headers(self, *fields: str) -> str | None:
        words = re.split(r"[\s_()\[\]]", " ".join(map(self.layout.header, fields)))
        return next(filter(None, (currency_in(word) or currency_in(word.rstrip("$")) for word in words)), None)

    def _time(self, values: Values) -> datetime:
        if (moment := values["occurred_at"]) is None:
            raise RowError({"occurred_at": "is required"})
        if not LATEST_PLACEHOLDER_YEAR < moment.year <= self.latest:
            self._question(moment)
        if values.get("time"):
            moment = datetime.combine(moment.date(), values["time"])
        # A bare date is left in the institution's zone, where it would otherwise become the day before.
        zone = UTC if self.is_in_utc and moment.time() != time() else values.get("timezone")
        return cells.in_zone(moment, zone) if zone else moment

    def _question(self, moment: datetime) -> None:
        days = sorted(values["occurred_at"].date() for values in self.sample if values["occurred_at"])
        if days and abs(moment.date() - days[len(days) // 2]) > FAR and not self.is_trusting:
            raise RowError(
                {"occurred_at": "lies years from the file's other dates. Give --include LINE if it is right"}
            )

    def _as_entry(self, payment: Payment, values: Values, row: list[str]) -> None:
        """Makes the statement's own account the receiver, and the other party the sender."""
        get = values.get
        own, other = payment.receiver, payment.sender
        if self.has_sides:
            own, other = (other, own) if payment.amount.is_signed() else (own, other)
            if not other.is_named() and ("from_account" in values) != ("to_account" in values):
                other = own  # A lone column such as "Recipient" names the other party, whichever way the money went.
        name, number = get("counterparty_name") or other.name, get("counterparty") or other.account
        payment.sender = self.party(number, name, other.country, get("counterparty_institution") or other.institution)
        account = self.reading.stated_account or get("account") or self.account_in_title
        # A payer chooses a payment's description, but cannot make it come from nobody.
        is_anonymous = not (name or number or payment.id or self.is_trusting)
        if is_anonymous and any(map(vocabulary.is_balance, [payment.memo] if payment.memo else row)):
            raise PerhapsBalance(account, payment.amount, "" if self.balance is None else row[self.balance])
        if not account:
            raise RowError({"account": "is required"})
        payment.receiver, payment.is_entry = self.party(account, get("holder")), True
        if number:
            payment.end_to_end = get("end_to_end")
            payment.remittance = payment.memo if self.reference is None else cells.tidy(row[self.reference])
        if name and name != payment.memo:
            payment.memo = memo_of(f"{name} {payment.memo}")
        if payment.id:
            prefix = self.reading.bookkeeper.account_id(payment.receiver)
            payment.id = f"{prefix}/{payment.id}"
            if payment.details and payment.details.get("reverses"):
                payment.details["reverses"] = f"{prefix}/{payment.details['reverses']}"
        if get("customer"):
            payment.marks = {"customer": values["customer"]}
        if not payment.channel and self.signs.is_by_card:
            payment.channel = "card"
        if payment.status not in ("declined", "pending"):
            self.balances.follow(account, payment, "" if self.balance is None else row[self.balance])

    def _check_needs(self) -> None:
        """Names every option that the file needs at once, so that the user need not find them one by one."""
        fields, needs = self.layout.fields, []
        if not (self.is_transfers or self.options.account or "account" in fields or self.account_in_title):
            needs.append("it does not say whose statement it is. Give --account")
        if not self.is_transfers and (header := self.layout.name_in_doubt(self.options)):
            needs.append(
                f"the column {header} may name the account's holder or the other party. "
                f"Give --map '{header}=holder' or --map '{header}=counterparty_name'"
            )
        try:
            for _, row in self.layout.sample:
                with suppress(RowError):
                    self.sample.append(self._values(row + [""] * len(self.layout.headers)))
            if not self.is_transfers and self.signs.fields == ["amount"] and "direction" not in fields:
                _ = self.signs.positive
            written = any(values[field] and values[field][1] for values in self.sample for field in self.signs.fields)
        except ImportRefused as need:
            needs.append(str(need))
            sums = (text for field in self.signs.fields for text in self.layout.sampled(fields[field][0]))
            written = any(currency_in(text.strip("-+().,'0123456789 \xa0")) for text in sums)
        if not (self.currency or written or "currency" in fields):
            needs.append("it names no currency. Give --currency")
        if needs:
            raise ImportRefused(". Also, ".join(needs))
        if self.options.account and "account" in fields and not self.is_transfers:
            self.reading.note(
                f"Every row is booked to the account given, whatever {self.layout.header('account')} says."
            )
        if "original_amount" in fields:
            booked, other = self.layout.header(self.signs.fields[0]), self.layout.header("original_amount")
            self.reading.note(f"{booked} is booked as the account's side, and {other} is kept as an attribute.")
