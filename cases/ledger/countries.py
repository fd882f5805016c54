"""The country that an account number or a bank's code shows."""

import re
from functools import lru_cache

from stdnum import bic, iban

IBAN = re.compile(r"[A-Z]{2}\d\d[A-Z\d]{11,30}", re.ASCII)
BIC = re.compile(r"[A-Z]{6}[A-Z2-9][A-NP-Z\d](?:[A-Z\d]{3})?", re.ASCII)
IBAN_DIGITS = str.maketrans({chr(ord("A") + place): str(10 + place) for place in range(26)})


@lru_cache(maxsize=1 << 14)
def country_of(identifier: str | None) -> str | None:
    """The country of an IBAN or a BIC. Give it no name: many a word in capitals has the shape of a BIC."""
    if not identifier:
        return None
    if BIC.fullmatch(identifier):
        return identifier[4:6] if bic.is_valid(identifier) else None
    number = identifier if identifier.isalnum() and identifier.isupper() else iban.compact(identifier)
    return number[:2] if is_iban(number) and _is_country(number[:2]) else None


def is_iban(number: str) -> bool:
    """By its check digits alone, since Iran and others use IBANs without being in the official registry."""
    return bool(IBAN.fullmatch(number)) and int((number[4:] + number[:4]).translate(IBAN_DIGITS)) % 97 == 1


@lru_cache(maxsize=1 << 10)
def _is_country(code: str) -> bool:
    return bic.is_valid(f"BANK{code}22")
