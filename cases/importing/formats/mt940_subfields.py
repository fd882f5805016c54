"""The numbered subfields of an MT940 :86: field, such as ?20, and the SEPA keywords within its purpose.

Rows' ids are made from these texts, so they are cut exactly as the mt-940 package cuts them. It goes a character at
a time, which took half of an import.
"""

import re
from functools import lru_cache

from mt940.processors import GVC_KEYS

# The purpose runs on through ?20 to ?29, the name through ?32 and ?33, and further text through ?60 to ?65.
JOINED = {
    **{str(number): "20" for number in range(20, 30)},
    "33": "32",
    **{str(number): "60" for number in range(61, 66)},
}
KEYWORD = re.compile(f"({'|'.join(filter(None, GVC_KEYS))})\\+")


def subfields(details: str, separator: str) -> dict[str, str]:
    """By number, and by keyword. `SVWZ` is the payer's own text, and `unlabelled` what stands before any keyword."""
    pieces = _splitter(separator).split("".join(details.splitlines()))
    found: dict[str, str] = {}
    for number, text in dict(zip(pieces[1::2], pieces[2::2], strict=True)).items():
        if "?" in text:
            text = text.replace("?", " ")
        if "21" <= number <= "29" and text.endswith((" BIC", " IBAN")):
            text = text.rpartition(" ")[0].rstrip()
        key = JOINED.get(number, number)
        found[key] = found[key] + text if key in found else text
    first, *labelled = KEYWORD.split(found.get("20", ""))
    if labelled:
        found.update(zip(labelled[::2], labelled[1::2], strict=True), unlabelled=first)
    found["SVWZ"] = (found.get("SVWZ", "") if labelled else first).removesuffix(" BIC")
    return found


@lru_cache
def _splitter(separator: str) -> re.Pattern[str]:
    return re.compile(rf"\{separator}(\d\d)")
