"""The entries of one statement, report or notification (camt.053, 052 and 054)."""

from decimal import Decimal
from functools import lru_cache

from msgspec.structs import replace

from cases.importing.columns import vocabulary
from cases.importing.formats import iso20022_parts as parts
from cases.importing.formats.iso20022_parts import ACCOUNT_IDS, BANK_CODES, NOTHING, Role
from cases.importing.formats.reading import PENDING, Reading
from cases.importing.formats.xml_elements import Texts
from cases.importing.problems import ImportRefused
from cases.importing.transfers.payments import NOBODY, Party, Payment, memo_of, names_of, reference_of
from cases.importing.transfers.restatements import PART, entry_key
from cases.importing.transfers.restatements import PENDING as PENDING_KIND
from cases.importing.values import cells
from cases.ledger.rows import RowError

# Bank transaction codes, by sub-family and then by family.
CHANNELS = {
    # Cash deposits and withdrawals: plain, at a branch, in a foreign currency, abroad, and mixed with checks.
    **dict.fromkeys(["CDPT", "CWDL", "BCDP", "BCWD", "FCDP", "FCWD", "XBCW", "MIXD"], "cash"),
    **dict.fromkeys(["ESCT", "SALA", "STDO", "ACDT", "ADBT", "RDDT", "IDDT"], "ach"),
    **dict.fromkeys(["XBCT", "SDVA", "PRCT"], "wire"),
    **dict.fromkeys(["CCRD", "MCRD"], "card"),
    **dict.fromkeys(["RCHQ", "ICHQ", "CHKD", "TCDP", "TCWD"], "check"),
}
CODES = ("BkTxCd/Domn/Fmly/Cd", "BkTxCd/Domn/Fmly/SubFmlyCd", "BkTxCd/Prtry/Cd")
AMOUNTS = ("Amt", "AmtDtls/TxAmt/Amt", "AmtDtls/InstdAmt/Amt")
BOOKED = ("BookgDt/DtTm", "BookgDt/Dt", "ValDt/DtTm", "ValDt/Dt")
RELATED = [Role(role, "RltdPties/", "RltdAgts/") for role in ("Dbtr", "Cdtr")]
CHARGES = Texts.of({"AddtlTxInf": "Charges"})
LONGEST_NAMES = 1_800


class Statement:
    def __init__(self, reading: Reading, kind: str, account: Texts) -> None:
        self.reading, self.kind, self.account = reading, kind, account
        number = cells.account_number(account.first(*ACCOUNT_IDS) or "") or reading.stated_account
        bank = account.first(*(f"Svcr/FinInstnId/{path}" for path in BANK_CODES))
        self.own = Party(number, account.get("Ownr/Nm"), None, account.get("Svcr/FinInstnId/Nm"), bank)

    def payments(self, line: int, entry: Texts) -> list[Payment]:
        reading, written = self.reading, entry.first("Sts", "Sts/Cd", "Sts/Prtry") or "BOOK"
        status = "pending" if written in ("INFO", "FUTR") else vocabulary.status_of(written)
        reference, details = reference_of(entry.get("AcctSvcrRef")), entry.parts or [NOTHING]
        booked = entry.first(*BOOKED) or details[0].first(
            "RltdDts/IntrBkSttlmDt", "RltdDts/TxDtTm", "RltdDts/AccptncDtTm"
        )
        if status == "pending" and not (reference and booked) and reading.leaves_out(line, PENDING, entry.summary()):
            return []
        if status == "pending" and len(details) > 1:
            details = [NOTHING]  # It stays one row, which its booking then replaces.
        if not self.own.account:
            raise ImportRefused(f"line {line}: the statement names no account. Give --account")
        amount, currency = signed(entry, entry)
        whole = Payment(
            is_entry=True,
            time=parts.time_in(booked, "BookgDt"),
            amount=amount,
            currency=currency or self.account.get("Ccy") or reading.stated_currency(),
            sender=NOBODY,
            receiver=self.own,
            status=status,
        )
        account = reading.bookkeeper.account_id(self.own)
        # Some banks start their references anew each day.
        row_id = f"{account}/{booked}/{reference}" if reference else None
        payments = (
            self._batch(line, whole, entry, row_id)
            if len(details) > 1
            else [self._part(whole, entry, details[0], row_id)]
        )
        head = payments[0]
        key = f"{account} {amount.normalize()} {reference or head.reference or head.memo}"
        entry_id = entry_key(PENDING_KIND if status == "pending" else self.kind, key, booked or "")
        head.marks = {"entry": entry_id, **head.marks} if head.marks else {"entry": entry_id}
        for payment in payments[1:]:
            head.marks["whole"] = abs(amount)
            payment.marks = (payment.marks or {}) | {"entry": entry_id + PART, "is_part": True}
        return payments

    def _batch(self, line: int, whole: Payment, entry: Texts, row_id: str | None) -> list[Payment]:
        """A batch as its payments, whose parties matter. It stays whole unless they and its charges account for it."""
        try:
            amounts = [signed(detail, entry) for detail in entry.parts]
            charges = parts.charges_in(entry) or sum(map(parts.charges_in, entry.parts))
        except RowError:
            amounts, charges = [], Decimal(0)
        is_in_one_currency = {currency for _, currency in amounts} == {signed(entry, entry)[1]}
        rest = whole.amount - sum(amount for amount, _ in amounts)
        split = [
            (replace(whole, amount=amount), detail) for (amount, _), detail in zip(amounts, entry.parts, strict=False)
        ]
        if is_in_one_currency and not rest:
            return [self._part(part, entry, detail, row_id) for part, detail in split]
        undivided = self._part(whole, entry, NOTHING, row_id)
        if not is_in_one_currency or abs(rest) != charges:
            self.reading.note(f"The batch entry on line {line} is one payment, since its parts do not add up to it.")
            names = (RELATED[whole.amount.is_signed()].party(detail).name for detail in entry.parts)
            self._keep_names(line, undivided, names_of(*names))
            return [undivided]
        payments = [
            self._part(part, entry, detail, None) for part, detail in [*split, (replace(whole, amount=rest), CHARGES)]
        ]
        payments[-1].code, payments[-1].channel, payments[-1].attributes = None, "other", None
        # The first keeps the id that the entry has when it is not divided.
        payments[0].id, payments[0].identity = undivided.id, undivided
        for number, payment in enumerate(payments[1:] if undivided.id else [], 2):
            payment.id = f"{undivided.id}/{number}"
        return payments

    def _keep_names(self, line: int, payment: Payment, names: str) -> None:
        if len(names) > LONGEST_NAMES:
            self.reading.note(f"The batch entry on line {line} names more parties than can be kept and screened.")
            names = names[:LONGEST_NAMES].rpartition("|")[0]
        payment.details = {"other_parties": names}

    def _part(self, whole: Payment, entry: Texts, detail: Texts, row_id: str | None) -> Payment:
        is_reversal = entry.get("RvslInd") in ("true", "1")
        is_return = is_reversal or "RtrInf/Rsn/Cd" in detail
        usual, other = _counterparty(detail, self.own, incoming=not whole.amount.is_signed(), is_return=is_return)
        remittance, end_to_end = parts.remittance_in(detail), detail.get("Refs/EndToEndId")
        words = (remittance, detail.get("AddtlTxInf"), entry.get("AddtlNtryInf"))
        code, channel = _kind(*map(entry.get, CODES), *map(detail.get, CODES))
        payment = replace(
            whole,
            id=row_id and self.reading.bookkeeper.numbered(row_id),
            reference=parts.reference_in(detail, "Refs/AcctSvcrRef", "Refs/EndToEndId", "Refs/TxId"),
            end_to_end=end_to_end,
            remittance=remittance,
            sender=other,
            code=code,
            channel=channel,
            memo=memo_of("Reversal:" if is_reversal else None, other.name, *words),
        )
        if parts.has_extras(entry.paths) or parts.has_extras(detail.paths):
            payment.details = {"other_parties": parts.other_parties(detail), "reference": detail.get("Refs/ChqNb")}
            payment.attributes = {}
            for texts in (entry, detail) if len(entry.parts) < 2 else (detail,):
                payment.attributes |= parts.amounts_kept(texts, whole.currency or "", AMOUNTS[2])
        if other is not usual:
            memo = memo_of("Reversal:" if is_reversal else None, usual.name, *words)
            payment.identity = replace(payment, sender=usual, memo=memo)
        if is_return:
            payment.marks = {"undoes": parts.reference_in(detail, "Refs/EndToEndId")}
        return payment


def signed(texts: Texts, entry: Texts) -> tuple[Decimal, str | None]:
    """On a reversal too, the indicator says which way the money went this time. Some banks sign a debit as well."""
    indicator = texts.get("CdtDbtInd") or entry.get("CdtDbtInd")
    amount, currency = parts.amount_in(texts, *AMOUNTS, signs="+-" if indicator == "DBIT" else "+")
    if indicator not in ("CRDT", "DBIT"):
        raise RowError({"CdtDbtInd": "must be CRDT or DBIT"})
    return amount if indicator == "CRDT" else amount.copy_negate(), currency


@lru_cache(maxsize=1 << 10)
def _kind(*codes: str | None) -> tuple[str | None, str | None]:
    """The type code and the channel, from the entry's codes or else the detail's."""
    family, sub_family, own_code = codes[:3] if any(codes[:3]) else codes[3:]
    channel = CHANNELS.get(sub_family or "") or CHANNELS.get(family or "")
    if family:
        return "/".join(filter(None, [family, sub_family])), channel
    return own_code, channel or (vocabulary.channel_of(own_code) if own_code else None)


def _counterparty(detail: Texts, own: Party, *, incoming: bool, is_return: bool) -> tuple[Party, Party]:
    """The other party as the account numbers alone show it, and as the names do too.

    On a return, banks leave the parties in their first roles. The other party is then the one that is not us.
    """
    usual = RELATED[not incoming].party(detail)
    if usual.account == own.account or not usual.is_named() or (is_return and own.name and usual.name == own.name):
        opposite = RELATED[incoming].party(detail)
        is_ours = usual.account == own.account or not usual.is_named()
        if opposite.account not in (None, own.account):
            return opposite if is_ours else usual, opposite
        if is_return and not opposite.account and opposite.name not in (None, own.name):
            return usual, opposite
    return usual, usual
