"""What the lines above a statement's header say of its account and its currency."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from stdnum import iban

from cases.importing.columns import vocabulary
from cases.importing.columns.vocabulary import key
from cases.importing.formats.text_tables import Line
from cases.importing.values.amounts import currency_in

IBAN = re.compile(r"\b[A-Z]{2}\d\d(?:[A-Z0-9]{11,30}|(?: [A-Z0-9]{4}){2,7}(?: \d{1,3})?)\b")
UNIT_OF_A_SUM = re.compile(r"\d[.,]\d\d\s*([A-Z]{3}\b|[€£₹])|(\b[A-Z]{3}|[€£₹])\s*-?[\d,.']{1,20}[.,]\d\d\b")


def ibans_in(text: str) -> Iterator[str]:
    return (iban.compact(found) for found in IBAN.findall(text) if iban.is_valid(found, check_country=False))


def iban_in_title(title: list[Line]) -> str | None:
    return _only(found for _, cells in title for cell in cells for found in ibans_in(cell))


def account_in_title(title: list[Line]) -> str | None:
    numbers = (value for value in _labelled(title, "account") if re.fullmatch(r"[A-Z]{0,4}\d[-\d ./]{3,40}", value))
    return iban_in_title(title) or _only(numbers)


def currency_in_title(title: list[Line]) -> str | None:
    """The currency that is labelled as such, or else that of the balances."""
    units = ("".join(found) for _, cells in title for found in UNIT_OF_A_SUM.findall(" ".join(cells)))
    return _only(map(currency_in, _labelled(title, "currency"))) or _only(map(currency_in, units))


def _labelled(title: list[Line], field: str) -> Iterator[str]:
    labels = vocabulary.header_names("title", field)
    for _, cells in title:
        pieces = [text for cell in cells for piece in cell.split(":") if (text := piece.strip(" \t=\"'_"))]
        yield from (value for label, value in pairwise(pieces) if key(label) in labels)


def _only(found: Iterable[str | None]) -> str | None:
    distinct = set(filter(None, found))
    return distinct.pop() if len(distinct) == 1 else None
