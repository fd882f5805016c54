"""The lines of a table that were never meant as records: totals, balances, remarks and pending entries."""

import re

from cases.importing.columns import vocabulary
from cases.importing.columns.contents import DATE_LIKE
from cases.importing.columns.headers import AMOUNT_FIELDS, Layout
from cases.importing.columns.vocabulary import key
from cases.importing.formats.reading import PENDING
from cases.ledger.tables import TRANSACTIONS

BALANCE = "a total or a balance"
# Words, and not a row that has another delimiter than the rest.
PROSE = re.compile(r"[^\d;|\t,]+ [^;|\t]*")
SUM_OR_DELIMITERS = re.compile(r"\d[.,]\d\d\b|[;|\t].*[;|\t]")


class Asides:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.is_in_summary = False

    def kind_of(self, cells: list[str]) -> str | None:
        """What a line that failed to parse is, if it plainly is no record."""
        layout, filled = self.layout, [text for cell in cells if (text := cell.strip())]
        if [key(text) for text in filled] == [key(name) for name in layout.headers if not re.fullmatch(r"#\d+", name)]:
            return "a repeated header"
        if not any(re.search(r"\w", text) for text in filled) or filled[0].startswith("```"):
            return "a line without data"
        day = layout.cell(cells, "occurred_at")
        if vocabulary.STATUSES.get(key(re.sub(r"\d.*", "", day))) == "pending":
            return PENDING
        dated = re.search(r"\d", day) and not vocabulary.is_total(day) and not vocabulary.is_balance(day)
        sums = [text for field in AMOUNT_FIELDS if re.search(r"\d", text := layout.cell(cells, field))]
        if not dated and (key(filled[0]) == "total" or (sums and vocabulary.is_total(filled[0]))):
            return BALANCE
        if layout.table is TRANSACTIONS and not (dated and sums) and any(map(vocabulary.is_balance, filled)):
            return BALANCE
        if layout.is_bank_file and not DATE_LIKE.match(day):
            self.is_in_summary = self.is_in_summary or (len(filled) == 1 and vocabulary.is_summary(filled[0]))
            if self.is_in_summary:
                return "the closing summary"
            if _is_text(day, sums, " ".join(filled)[:2000]):
                return "a line of text"
        if len(filled) == 1 and PROSE.fullmatch(filled[0][:200]):
            return "a line of text"
        return None


def _is_text(day: str, sums: list[str], line: str) -> bool:
    """It has neither a date nor a sum where they belong, and not both elsewhere, as a row that has slipped does."""
    if day[:1].isdigit() or (re.search(r"\d", day) and len(day.split()) < 5):
        return False
    undated, dates = DATE_LIKE.subn("", line)
    return all(re.search(r"[^\W\d]{5}", text) for text in sums) and not (dates and SUM_OR_DELIMITERS.search(undated))
