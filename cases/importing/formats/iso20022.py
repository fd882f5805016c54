"""ISO 20022 XML of any version: statements (camt.053, 052 and 054), transfers (pacs.008) and returns (pacs.004)."""

import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal

from cases.importing.formats.iso20022_entries import Statement, signed
from cases.importing.formats.iso20022_parts import NOTHING
from cases.importing.formats.iso20022_transfers import read_return, read_transfer
from cases.importing.formats.reading import Payments, Reading, Record
from cases.importing.formats.xml_elements import Element, Texts, children, elements, name_of, texts_of
from cases.importing.problems import UNKNOWN_FORMAT, BadLine, ImportRefused
from cases.importing.transfers.payments import Payment
from cases.ledger.rows import RowError

STATEMENTS = {"Stmt", "Rpt", "Ntfctn"}
MESSAGES = {
    **dict.fromkeys(["FIToFICstmrCdtTrf", "pacs.008.001.01"], read_transfer),
    **dict.fromkeys(["PmtRtr", "pacs.004.001.01"], read_return),
}
ITEMS = ("Ntry", "CdtTrfTxInf", "TxInf")
OTHER_MESSAGES = {
    "FIToFIPmtRvsl": "a reversal (pacs.007)",
    "FIToFICstmrDrctDbt": "a direct debit (pacs.003)",
    "FICdtTrf": "a transfer between banks (pacs.009)",
}


class Group:
    """A statement or a message of transfers, with the totals so far."""

    def __init__(self, reading: Reading, element: Element) -> None:
        self.reading, self.element, name = reading, element, name_of(element)
        self.header = next(children(element, "GrpHdr" if name in MESSAGES else "Acct"), NOTHING)
        self.read_message = MESSAGES.get(name)
        self.statement = None if self.read_message else Statement(reading, name, self.header)
        self.count = 0
        self.by_currency: defaultdict[str | None, Decimal] = defaultdict(Decimal)

    def payments(self, line: int, item: Texts) -> list[Payment]:
        self.count += 1
        if self.read_message:
            payments = [self.read_message(self.reading, item, self.header)]
        else:
            payments = self.statement.payments(line, item) if self.statement else []
        for payment in payments:
            if payment.status != "pending":
                self.by_currency[payment.currency] += payment.amount
        return payments


class Iso20022Reading(Reading):
    format = "ISO 20022"

    def records(self) -> Iterator[Record]:
        return self.booked(self._payments())

    def _payments(self) -> Payments:
        group, others = None, set()
        for element in elements(self.source, [*ITEMS, *STATEMENTS, *MESSAGES, *OTHER_MESSAGES]):
            name, line = name_of(element), element.sourceline
            holder = element.getparent() if name in ITEMS else element
            if name in OTHER_MESSAGES:
                self.read += 1
                others.add(OTHER_MESSAGES[name])
                self.leave_out(line, f"{OTHER_MESSAGES[name]}, which is not read")
            if group is None or group.element is not holder:
                if name_of(holder) not in MESSAGES and not _is_statement(holder):
                    continue
                group = Group(self, holder)
            if holder is element:
                (self._check_balances if group.statement else self._check_message)(group)
                continue
            self.read += 1
            item = texts_of(element, apart="TxDtls")
            try:
                payments = group.payments(line, item)
            except RowError as error:
                yield line, BadLine(error.problems, item.summary())
                continue
            self.further_rows += max(len(payments) - 1, 0)
            for payment in payments:
                yield line, payment
        if group is None:
            holds = f"it holds only {min(others)}, so" if others else "it is XML, but"
            raise ImportRefused(f"{holds} {UNKNOWN_FORMAT}")

    def _check_balances(self, statement: Group) -> None:
        name = f"Statement {statement.element.findtext('{*}Id')}"
        balances = {one.first("Tp/CdOrPrtry/Cd", "Tp/Cd"): one for one in children(statement.element, "Bal")}
        start = balances.get("OPBD") or balances.get("PRCD")
        if start is None or "CLBD" not in balances:
            return
        try:
            (opening, currency), (closing, closing_currency) = (signed(one, one) for one in (start, balances["CLBD"]))
        except RowError as error:
            self.note(f"{name}: the balances could not be checked, as {error}.")
            return
        unit = currency or statement.header.get("Ccy") or self.options.currency
        movement = statement.by_currency[unit]
        if currency == closing_currency:
            self.reconcile(name, opening=opening, movement=movement, closing=closing, unit=f" {unit}")
        else:
            self.note(
                f"{name}: the balances disagree with the entries. The opening balance of {opening} and entries of "
                f"{movement:+} give {opening + movement} {unit}, but the closing balance is {closing} "
                f"{closing_currency}."
            )

    def _check_message(self, message: Group) -> None:
        if (count := message.header.get("NbOfTxs")) and count.lstrip("0") != str(message.count).lstrip("0"):
            self.note(f"The header counts {count} transfers, but {message.count} were read.")
        stated = message.header.first("TtlIntrBkSttlmAmt", "TtlRtrdIntrBkSttlmAmt", "CtrlSum") or ""
        if re.fullmatch(r"\d+(\.\d+)?", stated) and len(message.by_currency) == 1:
            [(currency, total)] = message.by_currency.items()
            if Decimal(stated) != total:
                self.note(
                    f"The header's total of {stated} disagrees with the transfers, which give {total} {currency}."
                )


def _is_statement(element: Element) -> bool:
    return name_of(element) in STATEMENTS and name_of(element.getparent()).startswith("BkToCstmr")
