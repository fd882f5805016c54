"""One MT940 entry: its :61: line, and the details that each bank structures in its own way."""

import re
from datetime import datetime, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

import mt940
from msgspec.structs import replace

from cases.importing.columns.titles import ibans_in
from cases.importing.formats.mt940_subfields import subfields
from cases.importing.transfers.payments import NOBODY, Party, Payment, memo_of, names_of, reference_of
from cases.importing.values.cells import account_number
from cases.importing.values.dates import short_date
from cases.ledger.rows import RowError

CHANNELS = {"CHK": "check", "DDT": "ach", "STO": "ach"}
# The German business transaction codes at the start of a structured :86: field.
GERMAN_CHANNELS = {"082": "cash", "083": "cash", "106": "card", "105": "ach", "116": "ach", "166": "ach"}
DETAILS_TAG = re.compile(r"\n:(?:86|NS):")
# The amount after the mark, which some banks pad, put on the next line, or write with a point.
AMOUNT = re.compile(r"^([\d ]{6,10}[A-Za-z]{1,3})\s*0*(\d+)(?:\.(?=\d\d?(?![\d,.]))|,|(?![\d,.]))")
SUBFIELD = re.compile(r"([?~<>^])\d\d")
CODE_WORD = r"/(?:ADDR|BENM|BIC|CNTP|CSID|EREF|IBAN|ISDT|MARF|NAME|ORDP|PURP|REMI|RTRN|TRTP|ULT[BCD])/"
CODED = re.compile(f"({CODE_WORD})(.*?)(?={CODE_WORD}|$)")

_ENTRY = mt940.tags.StatementGLS()  # The variant that allows references of any length.
_account_number = lru_cache(maxsize=1 << 15)(account_number)
_party = lru_cache(maxsize=1 << 15)(Party)


class Details(NamedTuple):
    other: Party
    words: str
    remittance: str | None = None
    end_to_end: str | None = None
    channel: str | None = None
    code: str | None = None
    others: str = ""
    unlabelled: str | None = None


def read_entry(text: str, *, account: str, currency: str) -> Payment:
    """`text` is what follows :61:, with the entry's :86: and :NS: fields."""
    head, *texts = DETAILS_TAG.split(text)
    if padded := AMOUNT.match(head := head.strip()):
        head = f"{padded[1]}{padded[2]},{head[padded.end() :]}"
    line, _, supplement = head.partition("\n")
    entry, day, amount = _parse_line(line)
    mark, kind = entry["status"].upper(), (entry["id"] or "")[1:]
    is_debit = mark in ("D", "RC")
    reference, details = entry["customer_reference"], "\n".join(texts).strip()
    if details[:3].isdigit() and (found := SUBFIELD.match(details, 3)):
        read = _numbered(details, found[1])
    else:
        read = _coded(details, role="/BENM/" if is_debit else "/ORDP/")
    other = read.other
    if not other.account:
        named = ibans_in(" ".join([reference, supplement, SUBFIELD.sub(" ", details.replace("\n", ""))]))
        other = replace(other, account=next((one for one in named if one != account), None))
    # Rabobank's older form: the other account in a reference of 16 characters, and the name after it.
    if not other.is_named() and (found := re.fullmatch(r"(?=.{15} \S)(P?\d{9,10}|NONREF) +(.+)", reference)):
        other = Party(None if found[1] == "NONREF" else found[1], found[2])
    return Payment(
        time=day,
        amount=amount.copy_negate() if is_debit else amount,
        currency=currency,
        sender=other,
        receiver=_party(account),
        reference=memo_of(reference, entry["bank_reference"], read.end_to_end),
        is_entry=True,
        end_to_end=read.end_to_end,
        remittance=read.remittance or reference,
        code=read.code or kind or None,
        channel=read.channel or CHANNELS.get(kind),
        memo=memo_of("Reversal:" if mark[0] == "R" else None, read.words, supplement),
        details={"other_parties": read.others, "reference": reference_of(reference) if kind == "CHK" else None},
        attributes={"further text": read.unlabelled} if read.unlabelled else None,
        marks={"undoes": reference_of(read.end_to_end)} if mark[0] == "R" or kind == "RTI" else None,
    )


def _parse_line(line: str) -> tuple[re.Match[str], datetime, Decimal]:
    """The booking date is optional, has no year and is not used, so one such as 30 February does not fail."""
    try:
        if not (entry := _ENTRY.re.match(line)):
            raise ValueError
        day, amount = _value_date(line[:6]), Decimal(entry["amount"].replace(",", "."))
    except (ValueError, ArithmeticError):
        raise RowError({":61:": "is not a valid field: check its date, its D or C mark and its amount"}) from None
    if not entry["id"] and re.match(r"[.\d]", entry["customer_reference"]):
        raise RowError({":61:": "must have an amount with a decimal comma and no thousands marks"})
    return entry, day, amount


@lru_cache(maxsize=1 << 10)
def _value_date(text: str) -> datetime:
    """Banks that count 30 days to each month date interest on 30 February."""
    if text[2:4] == "02" and text[4:] > "28":
        return short_date(f"{text[:2]}0301") - timedelta(days=1)
    return short_date(text)


def _numbered(details: str, separator: str) -> Details:
    """Subfields such as ?20, in the German manner. Polish and Dutch banks use other separators."""
    get = subfields(details, separator).get
    account, bank = _account_number(get("31", "")), get("30") or None
    if separator != "?":
        account = ""  # ?31 means something else at each of these banks, and an IBAN stands in another subfield.
    elif bank and account.isdigit():
        account = f"{bank}/{account}"  # As :25: writes a German account, which is unique only within its bank.
    ultimate = (get("ABWA"), get("ABWE"))
    return Details(
        _party(account or None, get("32") or None, None, None, bank),
        memo_of(get("32"), get("00"), get("SVWZ"), get("60"), get("EREF"), *ultimate),
        get("SVWZ"),
        get("EREF"),
        GERMAN_CHANNELS.get(details[:3]),
        details[:3],
        names_of(*ultimate) if any(ultimate) else "",
        get("unlabelled"),
    )


def _coded(details: str, *, role: str) -> Details:
    """Free text, or code words such as /NAME/. `role` is the one that stands before the other party."""
    joined = details.replace("\n", "")
    if not (coded := CODED.findall(joined)):
        return Details(NOBODY, details)
    found: dict[str, str] = {}
    party = role
    for word, value in coded:
        party = word if word in ("/BENM/", "/ORDP/") else party
        # On a return only the first payment's role is named, and it is still the other party's.
        if word not in ("/NAME/", "/IBAN/") or party == role or role not in joined:
            found.setdefault(word, value)
    account, bank, name, *_ = f"{found.get('/CNTP/', '')}//".split("/")
    name = name or (found.get("/NAME/") or found.get(role, "")).strip("/").partition("/")[0]
    return Details(
        Party(account_number(account or found.get("/IBAN/", "").strip("/")) or None, name or None, bank=bank or None),
        joined,
        re.sub("^(USTD|STRD/CUR)/", "", found.get("/REMI/", "")).strip("/"),
        found.get("/EREF/", "").strip("/"),
        others=names_of(*(found.get(word, "").strip("/") for word in ("/ULTB/", "/ULTC/", "/ULTD/"))),
    )
