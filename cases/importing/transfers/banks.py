"""An account is its bank and its number together.

The first account seen with a number keeps the bare number, which is what alerts and statements use. The same number
at another bank is written `BANK/NUMBER`.
"""

import re
from functools import lru_cache

from cases.ledger.countries import BIC, country_of

CODE_IN_BRACKETS = re.compile(r"\(([A-Z\d]{5,34})\)$")


@lru_cache(maxsize=1 << 12)
def bank_code(institution: str | None) -> str | None:
    """The BIC without its branch, or the clearing number, in a bank's name as the ledger writes it."""
    found = CODE_IN_BRACKETS.search(institution or "")
    code = found[1] if found else (institution or "").strip()
    if code.isascii() and code.isdigit():
        return code
    return code[:6] if BIC.fullmatch(code) and country_of(code) else None


def are_different(code: str | None, other: str | None) -> bool:
    """A BIC and a routing number may well be one bank's."""
    return bool(code and other and code != other and code.isdigit() == other.isdigit())
