"""The lines of a table that were never meant as records: totals, balances and remarks."""

import re

from cases.importing.columns import vocabulary
from cases.importing.columns.contents import DATE_LIKE
from cases.importing.columns.contents import filled as filled_cells
from cases.importing.columns.headers import AMOUNT_FIELDS, Layout
from cases.importing.columns.vocabulary import key
from cases.ledger.tables import TRANSACTIONS

BALANCE = "a total or a balance"
KEY_FIELDS = ("id", "account", "from_account", "to_account", "counterparty", "customer")
IDENTIFIER = re.compile(r"\S*\d\S*|[A-Z]{0,2}[\d ]+[A-Z\d ]*")
SUM_OR_DELIMITERS = re.compile(r"\d[.,]\d\d\b|[;|\t].*[;|\t]")


class NonDataRows:
    """Judges the lines that failed to parse. In doubt a line is a damaged record, which stops the import."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.is_in_summary = False
        self._header = [key(name) for name in layout.headers if not re.fullmatch(r"#\d+", name)]
        self._seen = {
            text for field in KEY_FIELDS for at in layout.fields.get(field, []) for text in _repeated(layout, at)
        }

    def kind_of(self, cells: list[str]) -> str | None:
        layout, filled = self.layout, [text for cell in cells if (text := cell.strip())]
        if len(filled) == len(self._header) and list(map(key, filled)) == self._header:
            return "a repeated header"
        if not any(re.search(r"\w", text) for text in filled if "#" not in text) and "#" not in "".join(filled):
            return "a line without data"
        if filled[0].startswith("```"):
            return "a line without data"
        if self._has_key(cells):
            return None
        day = layout.cell(cells, "occurred_at")
        is_dated = bool(re.search(r"\d", day)) and not vocabulary.is_total(day) and not vocabulary.is_balance(day)
        sums = [text for field in AMOUNT_FIELDS if (text := layout.cell(cells, field))]
        if not is_dated and (vocabulary.is_total(filled[0]) and (sums or key(filled[0]) == "total")):
            return BALANCE
        if layout.table is TRANSACTIONS and not (is_dated and sums) and any(map(vocabulary.is_balance, filled)):
            return BALANCE
        if layout.is_bank_file and not DATE_LIKE.match(day):
            self.is_in_summary = self.is_in_summary or (len(filled) == 1 and vocabulary.is_summary(filled[0]))
            if self.is_in_summary:
                return "the closing summary"
        if (layout.is_bank_file or len(filled) == 1) and self._is_text(cells, filled, day, sums):
            return "a line of text"
        return None

    def _has_key(self, cells: list[str]) -> bool:
        """Whether an id or an account stands in its column, as against the words of a remark that spill over."""
        texts = (self.layout.cell(cells, field) for field in KEY_FIELDS)
        # A spreadsheet's row of totals has its label in place of the id, and may add up the account numbers too.
        is_sum = "id" in self.layout.fields and vocabulary.is_total(self.layout.cell(cells, "id"))
        return any(text in self._seen or (IDENTIFIER.fullmatch(text) and not is_sum) for text in texts if text)

    def _is_text(self, cells: list[str], filled: list[str], day: str, sums: list[str]) -> bool:
        """It has neither a date nor a sum where they belong, and not both elsewhere, as a row that has slipped does."""
        if day[:1].isdigit() or day.startswith("#") or (re.search(r"\d", day) and len(day.split()) < 5):
            return False
        is_sentence = " " in cells[0].strip()
        if not self.layout.is_bank_file:
            return is_sentence and not re.search(r"[;|\t]|^\S*\d", filled[0][:200])
        if sums and not (is_sentence and all(re.search(r"[^\W\d]{5}", text) and "#" not in text for text in sums)):
            return False
        undated, dates = DATE_LIKE.subn("", " ".join(filled)[:2000])
        return not (dates and SUM_OR_DELIMITERS.search(undated))


def _repeated(layout: Layout, position: int) -> set[str]:
    """Accounts need have no digits, but they come up again. So may a remark, which fills few cells."""
    texts = filled_cells([(line, cells) for line, cells in layout.sample if sum(map(bool, cells)) > 2], position)
    return {text for text in texts if texts.count(text) > 1 and not vocabulary.is_total(text)}
