"""What ISO 20022's messages have in common: parties, amounts, times and references, in any version."""

import re
from datetime import datetime
from decimal import Decimal
from functools import lru_cache

from cases.importing.formats.xml_elements import Texts
from cases.importing.transfers.payments import NOBODY, Party, bank_of, memo_of, names_of, reference_of
from cases.importing.values import cells
from cases.ledger.countries import country_of
from cases.ledger.rows import RowError
from cases.ledger.values import parse_amount

ACCOUNT_IDS = ("Id/IBAN", "Id/Othr/Id", "Id/BBAN", "Id/PrtryAcct/Id", "Prxy/Id")
BANK_CODES = ("BICFI", "BIC", "ClrSysMmbId/MmbId")
REMITTANCE = [f"RmtInf/{path}" for path in ("Ustrd", "Strd/CdtrRefInf/Ref", "Strd/RfrdDocInf/Nb", "Strd/AddtlRmtInf")]
OTHER_PARTY = re.compile(
    r"((?:.*/)?(?:Ultmt[DC][bd]tr|InitgPty|TradgPty|Invc[er]e?|\w*(?<!Dbtr)(?<!Cdtr)Agt\d?))"
    r"/(?:Pty/|Agt/)?(?:FinInstnId/)?(?:Nm|BICFI|BIC)"
)
CHARGE = re.compile(r"(?:Chrgs(?:/Rcrd)?|ChrgsInf)/(?:Chrgs)?Amt")
EXTRA = re.compile("InstdAmt|ChqNb")
NOTHING = Texts.of({})


class Role:
    """Where a debtor's or a creditor's details stand."""

    def __init__(self, role: str, parties: str = "", agents: str | None = None) -> None:
        own = [f"{parties}{role}/Pty/", f"{parties}{role}/"]
        agent = f"{parties if agents is None else agents}{role}Agt/FinInstnId/"
        ultimate = [f"{parties}Ultmt{role}/Pty/Nm", f"{parties}Ultmt{role}/Nm"]
        self._paths = [
            [f"{parties}{role}Acct/{path}" for path in ACCOUNT_IDS],
            [party + path for party in own for path in ("Nm", "Agt/FinInstnId/Nm")] + ultimate,
            [party + path for party in own for path in ("PstlAdr/Ctry", "CtryOfRes")],
            [f"{agent}Nm"],
            [agent + path for path in BANK_CODES],
            [f"{agent}PstlAdr/Ctry"],
        ]
        self._present = lru_cache(maxsize=1 << 10)(self._first_paths)

    def party(self, texts: Texts) -> Party:
        return _party(*map(texts.get, self._present(texts.paths)))

    def _first_paths(self, present: frozenset[str]) -> list[str]:
        return [next((path for path in paths if path in present), "") for paths in self._paths]


@lru_cache(maxsize=1 << 15)
def _party(*texts: str | None) -> Party:
    account, name, country, bank_name, bank, bank_country = texts
    try:
        number = account and cells.account_number(account)
    except ValueError as error:
        raise RowError({"Acct": str(error)}) from None
    if not country and bank_country and not country_of(number):
        country = bank_country
    return Party(number, name, country and cells.country(country), bank_name, bank)


def agent(texts: Texts, path: str) -> Party:
    """A bank as a party, for a message that names no other."""
    name = texts.first(*(f"{path}/FinInstnId/{part}" for part in ("Nm", *BANK_CODES)))
    return Party(name=name) if name else NOBODY


@lru_cache(maxsize=1 << 10)
def has_extras(present: frozenset[str]) -> bool:
    """Whether there may be other parties, charges, a second amount or a check's number. Most entries have none."""
    return bool(_other_paths(present) or _charge_paths(present)) or any(map(EXTRA.search, present))


def other_parties(texts: Texts) -> str:
    """Ultimate and initiating parties, and every bank on the way."""
    return names_of(*(bank_of(texts.get(name), texts.get(code)) for name, code in _other_paths(texts.paths)))


@lru_cache(maxsize=1 << 10)
def _other_paths(present: frozenset[str]) -> list[tuple[str, str]]:
    paths: dict[str, list[str]] = {}
    for path in sorted(present):
        if found := OTHER_PARTY.fullmatch(path):
            paths.setdefault(found[1], ["", ""])[not path.endswith("Nm")] = path
    return [(name, code) for name, code in paths.values()]


def charges_in(texts: Texts) -> Decimal:
    """The total, or else the sum of the records."""
    paths = _charge_paths(texts.paths)
    try:
        return sum((parse_amount(one) for path in paths for one in texts[path].split()), Decimal(0))
    except ValueError as error:
        raise RowError({"Chrgs": str(error)}) from None


def amounts_kept(texts: Texts, currency: str, *instructed: str) -> dict[str, str | None]:
    """The charges and the amount in another currency, which the booked amount already allows for."""
    kept: dict[str, str | None] = {}
    if (paths := _charge_paths(texts.paths)) and (charges := charges_in(texts)):
        kept["charges"] = f"{charges} {texts.get(f'{paths[0]}@Ccy', currency)}"
    for path in instructed:
        if texts.get(f"{path}@Ccy", currency) != currency:
            kept["other amount"] = f"{texts[path]} {texts[f'{path}@Ccy']}"
    return kept


@lru_cache(maxsize=1 << 10)
def _charge_paths(present: frozenset[str]) -> list[str]:
    total = "Chrgs/TtlChrgsAndTaxAmt"
    return [total] if total in present else sorted(filter(CHARGE.fullmatch, present))


def remittance_in(texts: Texts) -> str:
    return memo_of(*map(texts.get, REMITTANCE))


def reference_in(texts: Texts, *paths: str) -> str:
    return reference_of(*map(texts.get, paths))


@lru_cache(maxsize=1 << 10)
def time_in(text: str | None, name: str) -> datetime:
    try:
        return datetime.fromisoformat(text if text and "T" in text else (text or "")[:10])
    except ValueError:
        raise RowError({name: "must be an ISO 8601 date"}) from None


def amount_in(texts: Texts, *paths: str, signs: str = "+") -> tuple[Decimal, str | None]:
    path = paths[0] if paths[0] in texts else next(filter(texts.get, paths), paths[0])
    try:
        return parse_amount(texts.get(path, "").lstrip(signs)), texts.get(f"{path}@Ccy")
    except ValueError as error:
        raise RowError({paths[0]: str(error)}) from None
