"""ISO 20022 XML of any version: statements (camt.053, and its kin 052 and 054) and credit transfers (pacs.008)."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from typing import IO, Any
from xml.etree.ElementTree import Element, ParseError, TreeBuilder

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser, iterparse

from cases.importing.payments import Party, Payment, memo_of, reference_of
from cases.importing.problems import ImportRefused
from cases.importing.reading import Reading, Record
from cases.ledger.rows import RowError
from cases.ledger.values import parse_amount

DEEPEST = 100
STATEMENTS = {"Stmt", "Rpt", "Ntfctn"}
MESSAGES = {"BkToCstmrStmt", "BkToCstmrAcctRpt", "BkToCstmrDbtCdtNtfctn", "FIToFICstmrCdtTrf"}
# Bank transaction codes, by sub-family and then by family.
CHANNELS = {
    **dict.fromkeys(["CDPT", "CWDL", "XBCW"], "cash"),
    **dict.fromkeys(["ESCT", "SALA", "STDO", "ACDT", "ADBT", "RDDT", "IDDT"], "ach"),
    **dict.fromkeys(["XBCT", "SDVA", "PRCT"], "wire"),
    **dict.fromkeys(["CCRD", "MCRD"], "card"),
    **dict.fromkeys(["RCHQ", "ICHQ"], "check"),
}
ABSENT = Element("absent")


@dataclass
class Totals:
    """Of one statement or message so far."""

    count: int = 0
    by_currency: dict[str, Decimal] = field(default_factory=dict)

    def add(self, payment: Payment) -> None:
        self.count += 1
        currency = payment.currency or ""
        self.by_currency[currency] = self.by_currency.get(currency, Decimal(0)) + payment.amount


class Iso20022Reading(Reading):
    format = "ISO 20022"

    def records(self) -> Iterator[Record]:
        totals, recognised = Totals(), False
        for line, element, parent in self._elements():
            if element.tag in ("Ntry", "CdtTrfTxInf") and parent.tag in STATEMENTS | MESSAGES:
                try:
                    for payment in self._payments(line, element, parent):
                        totals.add(payment)
                        yield line, self.bookkeeper.book(payment)
                except RowError as error:
                    yield line, error
                parent.remove(element)
            elif element.tag in STATEMENTS and parent.tag in MESSAGES:
                self._check_balances(element, totals)
                parent.remove(element)
                totals = Totals()
            elif element.tag in MESSAGES:
                self._check_group(element, totals)
                totals, recognised = Totals(), True
        if not recognised:
            raise ImportRefused("it is XML, but holds no camt.052, camt.053, camt.054 or pacs.008 message")

    def _elements(self) -> Iterator[tuple[int, Element, Element]]:
        """Each element once it is complete, without its namespace, with the line it starts on and its parent."""
        parser = DefusedXMLParser(target=TreeBuilder(), forbid_dtd=True)
        opened: list[tuple[int, Element]] = [(0, ABSENT)]
        with self.source.open() as stream:
            lines: Any = _Lines(stream)
            try:
                for event, element in iterparse(lines, ("start", "end"), parser):
                    if event == "start":
                        element.tag = element.tag.rpartition("}")[2]
                        opened.append((lines.number, element))
                        if len(opened) > DEEPEST:
                            raise ImportRefused(f"its XML is nested over {DEEPEST} deep")
                    else:
                        yield *opened.pop(), opened[-1][1]
            except DefusedXmlException as error:
                raise ImportRefused("its XML declares a DTD or entities, which are unsafe and never read") from error
            except (ParseError, LookupError) as error:
                raise ImportRefused(f"its XML is damaged or cut short ({error})") from error

    def _payments(self, line: int, element: Element, parent: Element) -> list[Payment]:
        if element.tag == "CdtTrfTxInf":
            return [self._transfer(element, _child(parent, "GrpHdr"))]
        if (_text(element, "Sts", "Sts/Cd") or "BOOK") in ("PDNG", "INFO", "FUTR"):
            self.leave_out(line, "pending, not yet booked")
            return []
        return self._entry(line, element, _child(parent, "Acct"))

    def _transfer(self, transfer: Element, group: Element) -> Payment:
        amount, currency = _amount(transfer, "IntrBkSttlmAmt")
        day = _text(transfer, "IntrBkSttlmDt") or _text(group, "IntrBkSttlmDt") or ""
        moments = [_text(transfer, "SttlmTmIndctn/DbtDtTm"), _text(transfer, "AccptncDtTm"), _text(group, "CreDtTm")]
        moment = next((moment for moment in moments if moment and moment.startswith(day[:10])), day)
        end_to_end = _reference(transfer, "PmtId/EndToEndId")
        # Both references travel unchanged from bank to bank, so another leg or a resent message is the same payment.
        uetr = _text(transfer, "PmtId/UETR")
        return Payment(
            id=uetr and self.bookkeeper.numbered(f"{uetr}/{end_to_end}".rstrip("/")),
            reference=memo_of(end_to_end, _reference(transfer, "PmtId/TxId", "PmtId/InstrId")),
            time=_time(moment, "IntrBkSttlmDt"),
            amount=amount,
            currency=currency,
            sender=_party(transfer, transfer, "Dbtr"),
            receiver=_party(transfer, transfer, "Cdtr"),
            channel="wire",
            memo=_remittance(transfer),
        )

    def _entry(self, line: int, entry: Element, account: Element) -> list[Payment]:
        own = Party(_account_id(account) or self.stated_account, _text(account, "Ownr/Nm"))
        if not own.account:
            raise ImportRefused(f"line {line}: the statement names no account. Give --account")
        amount, currency = _signed(entry, entry)
        booked = _text(entry, "BookgDt/DtTm", "BookgDt/Dt", "ValDt/DtTm", "ValDt/Dt")
        time = _time(booked, "BookgDt")
        details = entry.findall("NtryDtls/TxDtls") or [ABSENT]
        parts = _split(entry, details) if len(details) > 1 else [(amount, details[0])]
        if len(details) > 1:
            how = "the payments in it" if len(parts) > 1 else "one payment, since its parts do not add up to it"
            self.note(f"The batch entry on line {line} is imported as {how}.")
        reference = _reference(entry, "AcctSvcrRef")
        codes = [_text(entry, f"BkTxCd/Domn/Fmly/{level}") for level in ("SubFmlyCd", "Cd")]
        payments = []
        for part, detail in parts:
            other = _counterparty(detail, own, incoming=not part.is_signed())
            remittance = _remittance(detail)
            # Some banks start their references anew each day.
            row_id = f"{self.bookkeeper.account_id(own)}/{booked}/{reference}"
            payments.append(
                Payment(
                    id=self.bookkeeper.numbered(row_id) if reference else None,
                    reference=_reference(detail, "Refs/AcctSvcrRef", "Refs/EndToEndId", "Refs/TxId"),
                    is_entry=True,
                    end_to_end=_text(detail, "Refs/EndToEndId"),
                    remittance=remittance,
                    time=time,
                    amount=part,
                    currency=currency,
                    sender=other,
                    receiver=own,
                    channel=next((CHANNELS[code] for code in codes if code in CHANNELS), None),
                    memo=memo_of(
                        "Reversal:" if _text(entry, "RvslInd") in ("true", "1") else None,
                        other.name,
                        remittance,
                        _text(detail, "AddtlTxInf"),
                        _text(entry, "AddtlNtryInf"),
                    ),
                )
            )
        return payments

    def _check_balances(self, statement: Element, totals: Totals) -> None:
        name = f"Statement {_text(statement, 'Id')}"
        balances = {_text(one, "Tp/CdOrPrtry/Cd", "Tp/Cd"): one for one in statement.findall("Bal")}
        start = next((balances[code] for code in ("OPBD", "PRCD") if code in balances), None)
        if start is None or "CLBD" not in balances:
            return
        try:
            (opening, currency), (closing, closing_currency) = (_signed(one, one) for one in (start, balances["CLBD"]))
        except RowError as error:
            self.note(f"{name}: the balances could not be checked, as {error}.")
            return
        movement = totals.by_currency.get(currency or "", Decimal(0))
        if currency == closing_currency:
            self.reconcile(name, opening=opening, movement=movement, closing=closing, unit=f" {currency}")
        else:
            self.note(
                f"{name}: the balances disagree with the entries. The opening balance of {opening} and entries of "
                f"{movement:+} give {opening + movement} {currency}, but the closing balance is {closing} "
                f"{closing_currency}."
            )

    def _check_group(self, message: Element, totals: Totals) -> None:
        if (count := _text(message, "GrpHdr/NbOfTxs")) and count.lstrip("0") != str(totals.count).lstrip("0"):
            self.note(f"The header counts {count} transfers, but {totals.count} were read.")
        stated = _text(message, "GrpHdr/TtlIntrBkSttlmAmt", "GrpHdr/CtrlSum") or ""
        if re.fullmatch(r"\d+(\.\d+)?", stated) and len(totals.by_currency) == 1:
            [(currency, total)] = totals.by_currency.items()
            if Decimal(stated) != total:
                self.note(
                    f"The header's total of {stated} disagrees with the transfers, which give {total} {currency}."
                )


class _Lines:
    """Feeds the parser a line at a time, so that the line of each element is known."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.stream, self.number, self.ended = stream, 0, True

    def read(self, size: int) -> bytes:
        piece = self.stream.readline(size)
        self.number += self.ended
        self.ended = piece.endswith(b"\n")
        return piece


def _child(element: Element, *paths: str) -> Element:
    return next((found for path in paths if (found := element.find(path)) is not None), ABSENT)


def _text(element: Element, *paths: str) -> str | None:
    return next((text for path in paths if (text := element.findtext(path, "").strip())), None)


def _reference(element: Element, *paths: str) -> str:
    return reference_of(*(_text(element, path) for path in paths))


def _time(text: str | None, name: str) -> datetime:
    try:
        return datetime.fromisoformat(text if text and "T" in text else (text or "")[:10])
    except ValueError:
        raise RowError({name: "must be an ISO 8601 date"}) from None


def _amount(element: Element, *paths: str) -> tuple[Decimal, str | None]:
    found = _child(element, *paths)
    try:
        return parse_amount((found.text or "").strip()), found.get("Ccy")
    except ValueError as error:
        raise RowError({paths[0]: str(error)}) from None


def _signed(element: Element, entry: Element) -> tuple[Decimal, str | None]:
    """On a reversal too, the indicator says which way the money went this time."""
    amount, currency = _amount(element, "Amt", "AmtDtls/TxAmt/Amt", "AmtDtls/InstdAmt/Amt")
    indicator = _text(element, "CdtDbtInd") or _text(entry, "CdtDbtInd")
    if indicator not in ("CRDT", "DBIT"):
        raise RowError({"CdtDbtInd": "must be CRDT or DBIT"})
    return amount if indicator == "CRDT" else amount.copy_negate(), currency


def _split(entry: Element, details: list[Element]) -> list[tuple[Decimal, Element]]:
    """A batch as its payments, whose parties matter. It stays whole unless they account for all of it."""
    total, currency = _signed(entry, entry)
    try:
        parts = [_signed(detail, entry) for detail in details]
    except RowError:
        return [(total, ABSENT)]
    if {unit for _, unit in parts} != {currency} or sum(amount for amount, _ in parts) != total:
        return [(total, ABSENT)]
    return [(amount, detail) for (amount, _), detail in zip(parts, details, strict=True)]


def _account_id(account: Element) -> str | None:
    return _text(account, "Id/IBAN", "Id/Othr/Id", "Id/BBAN", "Id/PrtryAcct/Id", "Prxy/Id")


def _party(parties: Element, agents: Element, role: str) -> Party:
    party, bank = _child(parties, f"{role}/Pty", role), _child(agents, f"{role}Agt/FinInstnId")
    return Party(
        _account_id(_child(parties, f"{role}Acct")),
        _text(party, "Nm", "Agt/FinInstnId/Nm"),
        _text(party, "PstlAdr/Ctry", "CtryOfRes"),
        _text(bank, "Nm", "BICFI", "BIC"),
    )


def _counterparty(detail: Element, own: Party, *, incoming: bool) -> Party:
    """On a return, banks leave the parties in their first roles. The other party is then the one that is not us."""
    roles = ("Dbtr", "Cdtr") if incoming else ("Cdtr", "Dbtr")
    usual, opposite = (_party(_child(detail, "RltdPties"), _child(detail, "RltdAgts"), role) for role in roles)
    if (usual.account == own.account or not any(usual)) and opposite.account not in (None, own.account):
        return opposite
    return usual


def _remittance(element: Element) -> str:
    paths = ("Ustrd", "Strd/CdtrRefInf/Ref", "Strd/RfrdDocInf/Nb", "Strd/AddtlRmtInf")
    return memo_of(*(found.text for path in paths for found in element.findall(f"RmtInf/{path}")))
