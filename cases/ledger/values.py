"""The kinds of value that ledger columns hold, each with a strict parser for text and JSON alike."""

import json
import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, tzinfo
from decimal import Decimal
from typing import Any

from django.utils import timezone

from cases.ledger.cards import mask_cards

PLAIN_DECIMAL = re.compile(r"\d{1,20}(\.\d{0,18})?|\.\d{1,18}", re.ASCII)
UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
MOST_ATTRIBUTES = 100
YEARS = range(1900, 2200)
TRUTH = {
    **dict.fromkeys(["true", "t", "yes", "y", "1"], True),
    **dict.fromkeys(["false", "f", "no", "n", "0"], False),
}


@dataclass(frozen=True)
class Kind:
    """`parse` takes stripped, non-empty text, and raises ValueError with what the value should have been."""

    name: str
    parse: Callable[[str], Any]
    schema: Mapping[str, Any] = field(default_factory=lambda: {"type": "string"})


def text(limit: int, name: str = "text", *, masked: bool = True) -> Kind:
    def parse(value: str) -> str:
        if masked:
            value = mask_cards(value)
        if len(value) > limit:
            raise ValueError(f"must be at most {limit:,} characters long")
        if not value.isprintable() and UNSTORABLE.search(value):
            raise ValueError("must not hold a NUL character or broken Unicode")
        return value

    return Kind(name, parse, {"type": "string", "maxLength": limit})


def choice(*options: str) -> Kind:
    def parse(value: str) -> str:
        if (value := value.lower()) not in options:
            raise ValueError(f"must be one of {', '.join(options)}")
        return value

    return Kind("choice", parse, {"type": "string", "enum": list(options)})


def code(name: str, pattern: str, expected: str) -> Kind:
    matches = re.compile(pattern, re.ASCII).fullmatch

    def parse(value: str) -> str:
        if not matches(value):
            raise ValueError(f"must be {expected}")
        return value.upper()

    return Kind(name, parse, {"type": "string", "pattern": f"^{pattern}$"})


def parse_time(value: str) -> datetime:
    try:
        time = datetime.fromisoformat(value)
    except ValueError:
        raise ValueError("must be an ISO 8601 time, such as 2026-03-04T15:30:00Z") from None
    return in_utc(time)


def in_utc(time: datetime, zone: tzinfo | None = None) -> datetime:
    """A time that names no zone is in `zone`, or else in the institution's."""
    if time.year not in YEARS:
        raise ValueError(f"must be in the years {YEARS[0]} to {YEARS[-1]}")
    if time.tzinfo is None:
        time = datetime.combine(time, time.time(), zone or timezone.get_default_timezone())
    return time.astimezone(UTC)


def parse_date(value: str) -> date:
    try:
        return datetime.fromisoformat(value).date()
    except ValueError:
        raise ValueError("must be an ISO 8601 date, such as 2026-03-04") from None


def parse_amount(value: str) -> Decimal:
    if PLAIN_DECIMAL.fullmatch(value):
        return Decimal(value)
    if re.fullmatch(r"\d+(\.\d+)?[eE][+-]?\d{1,2}", value, re.ASCII):
        return parse_amount(f"{Decimal(value):f}")
    raise ValueError("must be a decimal number, zero or more, with at most 20 digits and 18 places, such as 1234.50")


def parse_distance(value: str) -> float:
    try:
        distance = float(value)
    except ValueError:
        distance = math.nan
    if not 0 <= distance <= 1e6:
        raise ValueError("must be a number of kilometres, zero or more")
    return distance


def parse_flag(value: str) -> bool:
    if (flag := TRUTH.get(value.lower())) is None:
        raise ValueError("must be true or false")
    return flag


def parse_kyc_flags(value: str) -> str:
    """A missing value leaves a customer's flags as they were, so clearing them takes the word "none"."""
    flags = (flag.strip() for flag in LONG_TEXT.parse(value).split("|"))
    return "|".join(flag for flag in flags if flag and flag.lower() != "none")


def parse_names(value: str) -> str:
    return "|".join(filter(None, map(str.strip, LONG_TEXT.parse(value).split("|"))))


def parse_share(value: str) -> Decimal:
    if not PLAIN_DECIMAL.fullmatch(value) or Decimal(value) > 100:
        raise ValueError("must be a percentage from 0 to 100")
    return Decimal(value)


def parse_attributes(value: str) -> dict[str, Any] | None:
    try:
        given = json.loads(value)
    except (ValueError, RecursionError):
        given = None
    if not isinstance(given, dict) or any(isinstance(one, dict | list) for one in given.values()):
        raise ValueError('must be a flat JSON object, such as {"segment": "retail"}')
    if len(given) > MOST_ATTRIBUTES:
        raise ValueError(f"must hold at most {MOST_ATTRIBUTES} fields")
    if any(isinstance(one, float) and not math.isfinite(one) for one in given.values()):
        raise ValueError("must hold only finite numbers")
    known = {
        IDENTIFIER.parse(name): LONG_TEXT.parse(one) if isinstance(one, str) else one
        for name, one in sorted(given.items())
        if one is not None
    }
    return known or None


# One long serial number in ten passes for a card number, so only ids that may be cards are masked.
IDENTIFIER = text(200, "identifier", masked=False)
ACCOUNT = text(200, "identifier")
SHORT_TEXT = text(300)
LONG_TEXT = text(2000)
TIME = Kind("time", parse_time, {"type": "string", "format": "date-time"})
DATE = Kind("date", parse_date, {"type": "string", "format": "date"})
AMOUNT = Kind("amount", parse_amount, {"oneOf": [{"type": "string", "format": "decimal"}, {"type": "number"}]})
DISTANCE = Kind("number", parse_distance, {"type": "number", "minimum": 0})
FLAG = Kind("flag", parse_flag, {"type": "boolean"})
KYC_FLAGS = Kind(
    "list", parse_kyc_flags, {"oneOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}]}
)
NAMES = Kind("list", parse_names, KYC_FLAGS.schema)
SHARE = Kind("amount", parse_share, AMOUNT.schema)
ATTRIBUTES = Kind(
    "object", parse_attributes, {"type": "object", "additionalProperties": {"type": ["string", "number", "boolean"]}}
)
CURRENCY = code("currency", "[A-Za-z0-9]{2,12}", "an ISO 4217 code or a crypto ticker, such as USD or BTC")
COUNTRY = code("country", "[A-Za-z]{2}", "a two-letter ISO 3166 code, such as US")
MCC = code("mcc", "[0-9]{1,4}", "a merchant category code of up to four digits")
