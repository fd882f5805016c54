"""ISO 20022 XML of any version: statements (camt.053, and its kin 052 and 054) and credit transfers (pacs.008)."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal

from cases.importing.columns import vocabulary
from cases.importing.formats.reading import PENDING, Reading, Record
from cases.importing.formats.xml_elements import Element, Texts, children, elements, name_of
from cases.importing.problems import ImportRefused
from cases.importing.transfers.payments import Party, Payment, memo_of, reference_of
from cases.importing.values import cells
from cases.ledger.rows import RowError
from cases.ledger.values import parse_amount

STATEMENTS = {"Stmt", "Rpt", "Ntfctn"}
TRANSFERS = {"FIToFICstmrCdtTrf", "pacs.008.001.01"}
OTHER_MESSAGES = {
    "PmtRtr": "a return (pacs.004)",
    "FIToFIPmtRvsl": "a reversal (pacs.007)",
    "FIToFICstmrDrctDbt": "a direct debit (pacs.003)",
    "FICdtTrf": "a transfer between banks (pacs.009)",
}
# Bank transaction codes, by sub-family and then by family.
CHANNELS = {
    **dict.fromkeys(["CDPT", "CWDL", "XBCW"], "cash"),
    **dict.fromkeys(["ESCT", "SALA", "STDO", "ACDT", "ADBT", "RDDT", "IDDT"], "ach"),
    **dict.fromkeys(["XBCT", "SDVA", "PRCT"], "wire"),
    **dict.fromkeys(["CCRD", "MCRD"], "card"),
    **dict.fromkeys(["RCHQ", "ICHQ"], "check"),
}
ACCOUNT_IDS = ("Id/IBAN", "Id/Othr/Id", "Id/BBAN", "Id/PrtryAcct/Id", "Prxy/Id")
AMOUNTS = ("Amt", "AmtDtls/TxAmt/Amt", "AmtDtls/InstdAmt/Amt")
REMITTANCE = [f"RmtInf/{path}" for path in ("Ustrd", "Strd/CdtrRefInf/Ref", "Strd/RfrdDocInf/Nb", "Strd/AddtlRmtInf")]
NOTHING = Texts()


@dataclass
class Group:
    """A statement or a message of transfers, with the totals so far."""

    element: Element
    header: Texts
    """A statement's account, or a message's group header."""
    count: int = 0
    by_currency: dict[str | None, Decimal] = field(default_factory=dict)

    def add(self, payment: Payment) -> None:
        self.count += 1
        self.by_currency[payment.currency] = self.by_currency.get(payment.currency, 0) + payment.amount


class Role:
    """Where a debtor's or a creditor's details stand, in any version."""

    def __init__(self, role: str, parties: str = "", agents: str = "") -> None:
        own = [f"{parties}{role}/Pty/", f"{parties}{role}/"]
        ultimate = [f"{parties}Ultmt{role}/Pty/Nm", f"{parties}Ultmt{role}/Nm"]
        self.account = [f"{parties}{role}Acct/{path}" for path in ACCOUNT_IDS]
        self.name = [party + path for party in own for path in ("Nm", "Agt/FinInstnId/Nm")] + ultimate
        self.country = [party + path for party in own for path in ("PstlAdr/Ctry", "CtryOfRes")]
        self.bank_name = f"{agents}{role}Agt/FinInstnId/Nm"
        self.bank = [f"{agents}{role}Agt/FinInstnId/{path}" for path in ("BICFI", "BIC", "ClrSysMmbId/MmbId")]

    def party(self, texts: Texts) -> Party:
        account, country = texts.first(*self.account), texts.first(*self.country)
        return Party(
            account and cells.account_number(account),
            texts.first(*self.name),
            country and cells.country(country),
            texts.get(self.bank_name),
            texts.first(*self.bank),
        )


DEBTOR, CREDITOR = Role("Dbtr"), Role("Cdtr")
RELATED = [Role(role, "RltdPties/", "RltdAgts/") for role in ("Dbtr", "Cdtr")]


class Iso20022Reading(Reading):
    format = "ISO 20022"

    def records(self) -> Iterator[Record]:
        return self.booked(self._payments())

    def _payments(self) -> Iterator[tuple[int, Payment | RowError]]:
        group = None
        for element in elements(self.source, ["Ntry", "CdtTrfTxInf", *STATEMENTS, *TRANSFERS, *OTHER_MESSAGES]):
            name, line = name_of(element), element.sourceline
            holder = element.getparent() if name in ("Ntry", "CdtTrfTxInf") else element
            if name in OTHER_MESSAGES:
                self.leave_out(line, f"{OTHER_MESSAGES[name]}, which is not read")
            if not (is_transfers := name_of(holder) in TRANSFERS) and not _is_statement(holder):
                continue
            if group is None or group.element is not holder:
                group = Group(holder, next(children(holder, "GrpHdr" if is_transfers else "Acct"), NOTHING))
            if holder is element:
                (self._check_group if is_transfers else self._check_balances)(group)
                continue
            read = self._transfer if is_transfers else self._entry
            try:
                for payment in read(line, Texts(element, apart="TxDtls"), group.header):
                    group.add(payment)
                    yield line, payment
            except RowError as error:
                yield line, error
        if group is None:
            raise ImportRefused("it is XML, but holds no camt.052, camt.053, camt.054 or pacs.008 message")

    def _transfer(self, line: int, transfer: Texts, header: Texts) -> Iterator[Payment]:
        amount, currency = _amount(transfer, "IntrBkSttlmAmt")
        day = transfer.get("IntrBkSttlmDt") or header.get("IntrBkSttlmDt", "")
        moments = [transfer.get("SttlmTmIndctn/DbtDtTm"), transfer.get("AccptncDtTm"), header.get("CreDtTm")]
        moment = next((moment for moment in moments if moment and moment.startswith(day[:10])), day)
        end_to_end = _reference(transfer, "PmtId/EndToEndId")
        # Both references travel unchanged from bank to bank, so another leg or a resent message is the same payment.
        uetr = transfer.get("PmtId/UETR")
        yield Payment(
            id=uetr and self.bookkeeper.numbered(f"{uetr}/{end_to_end}".rstrip("/")),
            reference=memo_of(end_to_end, _reference(transfer, "PmtId/TxId", "PmtId/InstrId")),
            time=_time(moment, "IntrBkSttlmDt"),
            amount=amount,
            currency=currency or self._stated_currency(line),
            sender=DEBTOR.party(transfer),
            receiver=CREDITOR.party(transfer),
            channel="wire",
            memo=memo_of(*map(transfer.get, REMITTANCE)),
            details={"other_parties": _other_parties(transfer), "reference": end_to_end},
        )

    def _entry(self, line: int, entry: Texts, account: Texts) -> Iterator[Payment]:
        written = entry.first("Sts", "Sts/Cd", "Sts/Prtry") or "BOOK"
        status = "pending" if written in ("INFO", "FUTR") else vocabulary.status_of(written)
        if status == "pending":
            self.leave_out(line, PENDING)
            return
        number = cells.account_number(account.first(*ACCOUNT_IDS) or "") or self.stated_account
        if not number:
            raise ImportRefused(f"line {line}: the statement names no account. Give --account")
        own = Party(number, account.get("Ownr/Nm"))
        amount, currency = _signed(entry, entry)
        details = entry.parts or [NOTHING]
        booked = entry.first("BookgDt/DtTm", "BookgDt/Dt", "ValDt/DtTm", "ValDt/Dt") or details[0].first(
            "RltdDts/IntrBkSttlmDt", "RltdDts/TxDtTm", "RltdDts/AccptncDtTm"
        )
        time = _time(booked, "BookgDt")
        parts = _split(entry) if len(details) > 1 else [(amount, details[0])]
        if len(details) > 1:
            how = "the payments in it" if len(parts) > 1 else "one payment, since its parts do not add up to it"
            self.note(f"The batch entry on line {line} is imported as {how}.")
        reference = _reference(entry, "AcctSvcrRef")
        # Some banks start their references anew each day.
        row_id = f"{self.bookkeeper.account_id(own)}/{booked}/{reference}"
        codes = (entry.get("BkTxCd/Domn/Fmly/SubFmlyCd"), entry.get("BkTxCd/Domn/Fmly/Cd"))
        for part, detail in parts:
            other = _counterparty(detail, own, incoming=not part.is_signed())
            remittance = memo_of(*map(detail.get, REMITTANCE))
            yield Payment(
                id=self.bookkeeper.numbered(row_id) if reference else None,
                reference=_reference(detail, "Refs/AcctSvcrRef", "Refs/EndToEndId", "Refs/TxId"),
                is_entry=True,
                end_to_end=detail.get("Refs/EndToEndId"),
                remittance=remittance,
                time=time,
                amount=part,
                currency=currency or account.get("Ccy") or self._stated_currency(line),
                sender=other,
                receiver=own,
                channel=next((CHANNELS[code] for code in codes if code in CHANNELS), None),
                status=status,
                details={"other_parties": _other_parties(detail)},
                memo=memo_of(
                    "Reversal:" if entry.get("RvslInd") in ("true", "1") else None,
                    other.name,
                    remittance,
                    detail.get("AddtlTxInf"),
                    entry.get("AddtlNtryInf"),
                ),
            )

    def _stated_currency(self, line: int) -> str:
        if not self.options.currency:
            raise ImportRefused(f"line {line}: the amount names no currency. Give --currency")
        return self.options.currency

    def _check_balances(self, statement: Group) -> None:
        name = f"Statement {statement.element.findtext('{*}Id')}"
        balances = {one.first("Tp/CdOrPrtry/Cd", "Tp/Cd"): one for one in children(statement.element, "Bal")}
        start = balances.get("OPBD") or balances.get("PRCD")
        if start is None or "CLBD" not in balances:
            return
        try:
            (opening, currency), (closing, closing_currency) = (_signed(one, one) for one in (start, balances["CLBD"]))
        except RowError as error:
            self.note(f"{name}: the balances could not be checked, as {error}.")
            return
        unit = currency or statement.header.get("Ccy") or self.options.currency
        movement = statement.by_currency.get(unit, Decimal(0))
        if currency == closing_currency:
            self.reconcile(name, opening=opening, movement=movement, closing=closing, unit=f" {unit}")
        else:
            self.note(
                f"{name}: the balances disagree with the entries. The opening balance of {opening} and entries of "
                f"{movement:+} give {opening + movement} {unit}, but the closing balance is {closing} "
                f"{closing_currency}."
            )

    def _check_group(self, message: Group) -> None:
        if (count := message.header.get("NbOfTxs")) and count.lstrip("0") != str(message.count).lstrip("0"):
            self.note(f"The header counts {count} transfers, but {message.count} were read.")
        stated = message.header.first("TtlIntrBkSttlmAmt", "CtrlSum") or ""
        if re.fullmatch(r"\d+(\.\d+)?", stated) and len(message.by_currency) == 1:
            [(currency, total)] = message.by_currency.items()
            if Decimal(stated) != total:
                self.note(
                    f"The header's total of {stated} disagrees with the transfers, which give {total} {currency}."
                )


def _other_parties(texts: Texts) -> str:
    named = (text for path, text in texts.items() if re.search(r"(Ultmt|IntrmyAgt|InitgPty).*/(Nm|BICFI|BIC)$", path))
    return "|".join(dict.fromkeys(named))


def _is_statement(element: Element) -> bool:
    return name_of(element) in STATEMENTS and name_of(element.getparent()).startswith("BkToCstmr")


def _reference(texts: Texts, *paths: str) -> str:
    return reference_of(*map(texts.get, paths))


def _time(text: str | None, name: str) -> datetime:
    try:
        return datetime.fromisoformat(text if text and "T" in text else (text or "")[:10])
    except ValueError:
        raise RowError({name: "must be an ISO 8601 date"}) from None


def _amount(texts: Texts, *paths: str, signs: str = "+") -> tuple[Decimal, str | None]:
    path = next(filter(texts.get, paths), paths[0])
    try:
        return parse_amount(texts.get(path, "").lstrip(signs)), texts.get(f"{path}@Ccy")
    except ValueError as error:
        raise RowError({paths[0]: str(error)}) from None


def _signed(texts: Texts, entry: Texts) -> tuple[Decimal, str | None]:
    """On a reversal too, the indicator says which way the money went this time. Some banks sign a debit as well."""
    indicator = texts.get("CdtDbtInd") or entry.get("CdtDbtInd")
    amount, currency = _amount(texts, *AMOUNTS, signs="+-" if indicator == "DBIT" else "+")
    if indicator not in ("CRDT", "DBIT"):
        raise RowError({"CdtDbtInd": "must be CRDT or DBIT"})
    return amount if indicator == "CRDT" else amount.copy_negate(), currency


def _split(entry: Texts) -> list[tuple[Decimal, Texts]]:
    """A batch as its payments, whose parties matter. It stays whole unless they account for all of it."""
    total, currency = _signed(entry, entry)
    try:
        parts = [_signed(detail, entry) for detail in entry.parts]
    except RowError:
        return [(total, NOTHING)]
    if {unit for _, unit in parts} != {currency} or sum(amount for amount, _ in parts) != total:
        return [(total, NOTHING)]
    return [(amount, detail) for (amount, _), detail in zip(parts, entry.parts, strict=True)]


def _counterparty(detail: Texts, own: Party, *, incoming: bool) -> Party:
    """On a return, banks leave the parties in their first roles. The other party is then the one that is not us."""
    usual = RELATED[not incoming].party(detail)
    if usual.account == own.account or not usual.is_named():
        opposite = RELATED[incoming].party(detail)
        if opposite.account not in (None, own.account):
            return opposite
    return usual
