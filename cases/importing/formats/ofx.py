"""OFX and QFX statements of bank, card and investment accounts, as SGML (version 1) or XML (version 2)."""

import html
import re
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone
from decimal import Decimal

from cases.importing.formats.reading import PENDING, Payments, Reading, Record
from cases.importing.formats.source import LONGEST_LINE
from cases.importing.problems import BadLine, ImportRefused
from cases.importing.transfers.payments import Party, Payment, memo_of
from cases.importing.values.amounts import Amounts
from cases.importing.values.cells import account_number, tidy
from cases.ledger.rows import RowError

STARTS = re.compile(rb"OFXHEADER|(?:[A-Z]+:[-\w ]*\s+|<[?!][^>]*>\s*)*+<OFX[ >]", re.IGNORECASE)
TOKEN = re.compile(
    r"<!--.*?-->|<(/?)([A-Za-z][\w.]*)[^<>]*>((?:[^<]+|<!\[CDATA\[.*?\]\]>|<(?![A-Za-z/!?]))*)", re.DOTALL
)
CDATA = re.compile(r"<!\[CDATA\[(.*?)\]\]>", re.DOTALL)
ENTITY = re.compile(r"&#?\w+;")
TIME = re.compile(
    r"(\d{8})(\d\d)?(\d\d)?(\d\d)?[.:]?\d*\s*(?:\[\s*([-+]?\d{1,2}(?:\.\d+)?)?[^]]*\]?|[A-Z]{1,4})?", re.ASCII
)
NOT_READ = {"INVTRAN": "a securities transaction, which is not read", "XFERINFO": "an order, which is not read"}
ENTRIES = {"STMTTRN", "STMTTRNP", *NOT_READ}
# Any of these ends an entry whose own end tag is missing.
AROUND_ENTRIES = {"BANKTRANLIST", "INVTRANLIST", "INVBANKTRAN", "LEDGERBAL", "STMTRS", "CCSTMTRS", "INVSTMTRS", "OFX"}
CHANNELS = {"ATM": "cash", "CASH": "cash", "CHECK": "check", "POS": "card", "DIRECTDEP": "ach", "DIRECTDEBIT": "ach"}
PIECE = 1 << 16

Values = dict[str, str]


class OfxReading(Reading):
    format = "OFX"

    def records(self) -> Iterator[Record]:
        # The standard allows either decimal mark, and no thousands mark.
        self.amounts = Amounts(stated=self.options.decimal, usual="point", survey=lambda: iter(()))
        return self.booked(self._payments())

    def _payments(self) -> Payments:
        statement: Values = {}
        start, kind, entry, is_closed = 0, "", Values(), False
        for line, is_end, tag, text in self._tokens():
            if kind and (tag in ENTRIES or tag in AROUND_ENTRIES):
                yield from self._entry(start, kind, entry, statement)
                kind = ""
            if is_end:
                is_closed = tag == "OFX"
            elif tag in ENTRIES:
                start, kind, entry = line, tag, {}
            elif tag.endswith("STMTRS"):
                statement = {"kind": tag}
            elif text or tag == "ORIGCURRENCY":
                (entry if kind else statement).setdefault(tag, text)
        if not is_closed:
            raise ImportRefused("its OFX is cut short: it does not end with </OFX>")
        if not self.read:
            self.note(f"It holds no transactions. {statement.get('MESSAGE', '')}".strip())

    def _tokens(self) -> Iterator[tuple[int, bool, str, str]]:
        """Each tag with its line and the text after it. SGML leaves out most end tags, so no tree is built."""
        line, held = 1, ""
        with self.source.text() as file:
            while True:
                piece = file.read(PIECE)
                text = held + piece
                # The last entry may be unfinished, and waits for the next piece.
                cut = max(text.rfind("<STMTTRN>"), 0) if piece else len(text)
                if len(text) - cut > LONGEST_LINE:
                    cut = text.rfind("</")
                    if cut <= 0:
                        raise ImportRefused(f"its OFX has a value of over {LONGEST_LINE:,} characters")
                seen = 0
                for found in TOKEN.finditer(text, 0, cut):
                    line, seen = line + text.count("\n", seen, found.start()), found.start()
                    if found[2]:
                        yield line, bool(found[1]), found[2].upper(), tidy(_unescaped(found[3]))
                line += text.count("\n", seen, cut)
                if not piece:
                    return
                held = text[cut:]

    def _entry(self, line: int, kind: str, entry: Values, statement: Values) -> Payments:
        self.read += 1
        text = " ".join(f"<{tag}>{value}" for tag, value in entry.items())
        if kind in NOT_READ:
            self.leave_out(line, NOT_READ[kind], text)
        elif kind == "STMTTRN" or not self.leaves_out(line, PENDING, text):
            try:
                yield line, self._payment(entry, statement, is_pending=kind == "STMTTRNP")
            except RowError as error:
                yield line, BadLine(error.problems, text)

    def _payment(self, entry: Values, statement: Values, *, is_pending: bool) -> Payment:
        if not (account := self.stated_account or account_number(statement.get("ACCTID", ""))):
            raise ImportRefused("a statement names no account. Give --account")
        own = Party(account, bank=statement.get("BANKID"))
        posted = entry.get("DTPOSTED") or entry.get("DTTRAN") or entry.get("DTUSER") or ""
        time, kind, name = _time(posted), entry.get("TRNTYPE", "").upper(), entry.get("NAME")
        try:
            amount, _ = self.amounts.read(entry.get("TRNAMT", ""))
        except ValueError as error:
            raise RowError({"TRNAMT": str(error)}) from None
        if kind == "DEBIT" and amount > 0:
            self.note("Some entries of type DEBIT are positive. As the standard says, they are read as money in.")
        # Under CURRENCY the amount is in that currency. Under ORIGCURRENCY it has been converted already.
        foreign, currency = entry.get("CURSYM"), statement.get("CURDEF")
        attributes: dict[str, str | None] = {}
        if foreign and currency and foreign != currency:
            attributes = {"other currency": foreign}
            if "ORIGCURRENCY" not in entry:
                attributes, amount = {"other amount": f"{abs(amount)} {foreign}"}, _converted(amount, entry)
        # Some banks number the entries of each download afresh.
        reference = entry.get("CORRECTFITID") or entry.get("FITID")
        row_id = reference and f"{self.bookkeeper.account_id(own)}/{posted[:8]}/{reference}"
        is_deleted = entry.get("CORRECTACTION") == "DELETE"
        return Payment(
            id=row_id and self.bookkeeper.numbered(row_id),
            time=time,
            amount=amount,
            currency=currency or foreign or self.stated_currency(),
            sender=Party(account_number(entry.get("ACCTID", "")) or None, name, bank=entry.get("BANKID")),
            receiver=own,
            is_entry=True,
            remittance=entry.get("MEMO"),
            code=kind or None,
            channel=CHANNELS.get(kind) or ("card" if statement.get("kind") == "CCSTMTRS" else None),
            status="pending" if is_pending or kind == "HOLD" else "returned" if is_deleted else None,
            mcc=sic if re.fullmatch("(?!0+$)[0-9]{4}", sic := entry.get("SIC", "")) else None,
            memo=memo_of(name, entry.get("EXTDNAME"), entry.get("MEMO")),
            details={"reference": entry.get("CHECKNUM", "").lstrip("0") or entry.get("REFNUM")},
            attributes=attributes,
        )


def _unescaped(text: str) -> str:
    if "<![" in text:
        return CDATA.sub(r"\1", text).strip()
    return (ENTITY.sub(lambda found: html.unescape(found[0]), text) if "&" in text else text).strip()


def _converted(amount: Decimal, entry: Values) -> Decimal:
    if not re.fullmatch(r"[0-9]{0,12}[.,]?[0-9]{1,18}", rate := entry.get("CURRATE", "")):
        raise RowError({"CURRATE": "must be the rate at which the amount was booked"})
    return round(amount * Decimal(rate.replace(",", ".")), 2)


def _time(text: str) -> datetime:
    """Banks write a bare day as its midnight, in any zone. Taken as an instant, it could become the day before."""
    try:
        if not (found := TIME.fullmatch(text)):
            raise ValueError
        clock = ":".join(part or "00" for part in found.group(2, 3, 4))
        time = datetime.fromisoformat(f"{found[1]}T{clock.replace(':', '')}")
        is_instant = found[5] and clock != "00:00:00"
        return time.replace(tzinfo=timezone(timedelta(hours=float(found[5])))) if is_instant else time
    except ValueError:
        raise RowError({"DTPOSTED": f"{text[:40]!r} is not a date such as 20260304"}) from None
