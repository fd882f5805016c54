"""What a column's values show of its meaning, where its header is missing, unknown or used in two senses."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, permutations

from cases.importing.columns import vocabulary
from cases.importing.columns.vocabulary import key
from cases.importing.formats.text_tables import Line
from cases.importing.values.amounts import currency_in

DATE_LIKE = re.compile(
    r"\d{1,4}[-/.](\d{1,2}|[A-Za-z]{3})[-/.]\d{1,4}\b|\d{1,2} [A-Za-z]{3,9} \d{2,4}\b|20\d\d[01]\d[0-3]\d$"
)
SUM_LIKE = re.compile(r"[-+(]?[$€£]?-?\d+([ ,.'\xa0]\d{3})*[.,]\d\d?\D{0,4}$|-\d+$")
WORDY = re.compile(r"(?!\d{1,4}[-/. ]).*[^\W\d]{3}")
ACCOUNT_LIKE = re.compile(r"[A-Z]{2}\d\d[A-Z\d ]{11,40}$")
# Banks use these for the statement's own account and for the other party's alike.
EITHER_PARTY = {"iban", "kontonummer", "kontonr", "konto"}

Fields = dict[str, list[int]]


@dataclass(frozen=True)
class Contents:
    """The first rows of a table of transactions."""

    headers: list[str]
    sample: list[Line]
    iban_in_title: str | None

    def judge(self, position: int, named: list[str]) -> str:
        """The column's field, given the field that each header names. It is empty for a column to leave out."""
        field, header, values = named[position], key(self.headers[position]), filled(self.sample, position)
        if not values:
            return "counterparty" if field == "account" and header in (*EITHER_PARTY, "accountnumber") else field
        if field in ("time", "currency") and all(DATE_LIKE.search(value) for value in values):
            return "occurred_at"
        # A payment's method may be "credit" or "debit" too, which says nothing of the way that it went.
        is_method = "method" in header or header.startswith("payment")
        if field == "account" and self.lists_card_takings and vocabulary.speaks_of_cards(self.headers[position]):
            return ""
        if field == "type" and not is_method and _mostly(lambda value: key(value) in vocabulary.DIRECTIONS, values):
            return "direction"
        if header == "info" and not all(key(value) in vocabulary.STATUSES for value in values):
            return "memo"
        if header in ("state", "estado", "stato") and not any(key(value) in vocabulary.STATUSES for value in values):
            return ""  # It is part of an address.
        if field == "counterparty_name" and "counterparty" not in named and _mostly(ACCOUNT_LIKE.match, values):
            return "counterparty"
        if field == "account" and "counterparty" not in named and self._is_of_other_party(position, named, values):
            return "counterparty"
        return field

    @cached_property
    def lists_card_takings(self) -> bool:
        return lists_card_takings(self.headers)

    def _is_of_other_party(self, position: int, named: list[str], values: list[str]) -> bool:
        """The statement's own account is in every row, does not vary, and agrees with the title."""
        header, varies = key(self.headers[position]), len(set(values)) > 1
        is_often_empty = 2 * len(values) <= len(self.sample)
        if header in EITHER_PARTY:
            is_foreign = ACCOUNT_LIKE.match(values[0]) and self.iban_in_title not in (None, values[0].replace(" ", ""))
            return varies or is_often_empty or bool(is_foreign)
        follows_payee = position > 0 and key(self.headers[position - 1]) in ("payee", "payeename")
        return header == "accountnumber" and (is_often_empty or (varies and follows_payee))

    def infer(self, fields: Fields, missing: list[str], spoken_for: set[str]) -> Fields:
        """The fields that no header names, and that the values of only one column fit."""
        taken = {at for positions in fields.values() for at in positions}
        free = {
            at: values
            for at, header in enumerate(self.headers)
            if at not in taken and not {key(header), str(at + 1)} & spoken_for and (values := filled(self.sample, at))
        }
        found: Fields = {}
        if "occurred_at" in missing:
            found["occurred_at"] = _distinct(free, lambda values: _mostly(DATE_LIKE.match, values))
        if "amount" in missing:
            found["amount"] = self._amounts(free)
        amounts = [value for at in (fields | found).get("amount", []) for value in filled(self.sample, at)]
        unnamed = {at: values for at, values in free.items() if self.headers[at].startswith("#")}
        if amounts and "direction" not in fields and not any(re.search("[-−(]", amount) for amount in amounts):
            # Under a header that is not understood, "debit" and "credit" may well be kinds of card or of account.
            telling = {
                at: values
                for at, values in free.items()
                if at in unnamed or not ({*map(key, values)} & {"debit", "credit"} or "card" in key(self.headers[at]))
            }
            found["direction"] = _distinct(telling, _are_directions)
        if "currency" not in fields:
            found["currency"] = _distinct(unnamed, lambda values: all(map(currency_in, values)))
        found = {field: positions for field, positions in found.items() if len(positions) == 1}
        if missing and "memo" not in fields and found.keys() >= set(missing):
            rest = (at for at in free if [at] not in found.values())
            found["memo"] = [at for at in rest if _mostly(WORDY.match, free[at])]
        return {field: positions for field, positions in found.items() if positions}

    def _amounts(self, free: dict[int, list[str]]) -> list[int]:
        """The columns of sums, but for fees, rates and balances."""
        sums = {
            at: values
            for at, values in free.items()
            if any(SUM_LIKE.match(value[:99]) for value in values)
            and _mostly(lambda value: SUM_LIKE.match(value) or value.lstrip("+").isdigit(), values)
            and not vocabulary.is_no_amount(self.headers[at])
        }
        cents = {at: list(map(_cents, values)) for at, values in sums.items()} if len(sums) < 10 else {}
        balances = {at for at, other in permutations(cents, 2) if _moves_by(cents[at], cents[other])}
        return [at for at in sums if at not in balances]


def lists_card_takings(headers: list[str]) -> bool:
    """Whether the cards in a table are those of a merchant's customers."""
    return any(map(vocabulary.describes_payers_card, headers)) and not any("merchant" in key(one) for one in headers)


def filled(sample: list[Line], position: int) -> list[str]:
    return [text for _, cells in sample if position < len(cells) and (text := cells[position].strip())]


def holds_data(cells: list[str]) -> bool:
    return any(DATE_LIKE.match(text := cell.strip()[:99]) or SUM_LIKE.match(text) for cell in cells)


def _mostly(fits: Callable[[str], object], values: list[str]) -> bool:
    return 2 * sum(bool(fits(value[:99])) for value in values) > len(values)


def _distinct(free: dict[int, list[str]], fit: Callable[[list[str]], bool]) -> list[int]:
    """The columns that fit. Those that say the same count as one."""
    return list({tuple(values): at for at, values in reversed(free.items()) if fit(values)}.values())


def _are_directions(values: list[str]) -> bool:
    """A column of one letter throughout could mean anything, as C does for cleared."""
    directions = {vocabulary.DIRECTIONS.get(key(value)) for value in values}
    return None not in directions and (len(directions) > 1 or min(map(len, values)) > 4)


def _cents(text: str) -> int:
    found = re.search(r"[.,](\d\d?)\D*$", text)
    return int(re.sub(r"\D", "", text[:99]) or 0) * 10 ** (2 - len(found[1]) if found else 2)


def _moves_by(balances: list[int], amounts: list[int]) -> bool:
    """Whether each step of one column is the other's sum, whatever the signs and the order of the rows."""
    steps = [{abs(after - before), after + before} for before, after in pairwise(balances)]
    return len(balances) == len(amounts) > 1 and any(
        all(amount in step for amount, step in zip(amounts[start:], steps, strict=False)) for start in (0, 1)
    )
