"""Figures as people write them, for reasons, pages and reports alike."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from decimal import Decimal

from babel import Locale
from django.utils import timezone

SIGNS = {"USD": "$", "EUR": "€", "GBP": "£", "INR": "₹"}


def money(amount: Decimal | float, currency: str) -> str:
    """$9,500, €12.50 or 0.0315 BTC. A decimal is shown exactly; a float is a statistic, and is rounded."""
    if isinstance(amount, float):
        amount = Decimal(f"{amount:.2f}" if amount >= 0.1 else f"{amount:.2g}")
    whole, _, fraction = f"{amount:,f}".partition(".")
    fraction = fraction.rstrip("0")
    figure = f"{whole}.{fraction:0<2}" if fraction else whole
    return f"{SIGNS[currency]}{figure}" if currency in SIGNS else f"{figure} {currency}"


def plural(count: int, noun: str, nouns: str = "") -> str:
    return f"{count:,} {noun if count == 1 else nouns or noun + 's'}"


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def duration(span: timedelta) -> str:
    """The span in the largest unit that keeps it informative, rounded up: "5 days", "40 minutes"."""
    seconds = span.total_seconds()
    unit, size = next(
        (unit, size)
        for unit, size, least in (("day", 86400, 2), ("hour", 3600, 2), ("minute", 60, 0))
        if seconds >= size * least
    )
    return plural(max(1, int(-(-seconds // size))), unit)


def country_name(code: str) -> str:
    return Locale("en").territories.get(code, code)


def day(time: datetime) -> str:
    local = time.astimezone(timezone.get_default_timezone())
    return f"{local.day} {local:%b %Y}"


def moment(time: datetime) -> str:
    """5 Mar 2026, 14:02 UTC."""
    return f"{day(time)}, {time.astimezone(timezone.get_default_timezone()):%H:%M %Z}"


def percentage(share: float) -> str:
    """To three significant digits, so that a small share never reads as none: 2%, 17.6%, 0.04%."""
    return f"{Decimal(f'{100 * share:.3g}'):f}%"
