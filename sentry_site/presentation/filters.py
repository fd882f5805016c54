"""How pages show money, time, risk and people. Every template has these without loading them."""

from datetime import datetime
from decimal import Decimal

from django import template
from django.utils import timezone
from django.utils.html import format_html
from django.utils.text import capfirst

from sentry_site.presentation import wording

register = template.Library()
UNKNOWN = "–"
RISK_LEVELS = ((70, "high"), (35, "medium"), (0, "low"))

register.filter("plural", wording.plural)
register.filter("duration", wording.duration)
register.filter("percentage", wording.percentage)


@register.filter
def money(amount: Decimal | float | None, currency: str | None) -> str:
    return UNKNOWN if amount is None or not currency else wording.money(amount, currency)


@register.filter
def day(time: datetime | None) -> str:
    return wording.day(time) if time else UNKNOWN


@register.filter
def moment(time: datetime | None) -> str:
    return wording.moment(time) if time else UNKNOWN


@register.filter
def relative(time: datetime | None) -> str:
    """ "3 hours ago" or "in 2 days", with the exact time on hover."""
    if not time:
        return UNKNOWN
    span = time - timezone.now()
    length = wording.duration(abs(span))
    seconds = span.total_seconds()
    words = f"in {length}" if seconds > 0 else "just now" if seconds > -60 else f"{length} ago"
    return format_html('<time datetime="{}" title="{}">{}</time>', time.isoformat(), moment(time), words)


@register.filter
def percent(share: float | None, places: int = 0) -> str:
    return UNKNOWN if share is None else f"{share:.{places}%}"


@register.filter
def words(code: object) -> str:
    """ "auto_approve" as "Auto approve"."""
    return str(code).replace("_", " ").capitalize()


@register.filter
def in_words(codes: str) -> str:
    """ "pep|adverse_media" as "PEP, Adverse media"."""
    return ", ".join("PEP" if code == "pep" else words(code) for code in codes.split("|"))


@register.filter
def actor(name: str) -> str:
    """A person by name alone, and a part of the product in words. A key or a command keeps its prefix."""
    kind, _, who = name.partition(":")
    if kind == "agent":
        return "The panel"
    return f"SentryDesk ({who})" if kind == "system" else name.removeprefix("user:")


@register.filter
def risk_level(score: float) -> str:
    return next(level for least, level in RISK_LEVELS if score >= least)


@register.filter
def risk(score: float | None) -> str:
    """A score from 0 to 100 as a chip."""
    if score is None:
        return UNKNOWN
    return format_html('<span class="risk {0}" title="Risk is {0}">{1}</span>', risk_level(score), f"{score:.0f}")


@register.filter
def pairs(attributes: dict[str, object] | None) -> list[tuple[str, str]]:
    """The bank's own fields of a row, in words."""
    said = {True: "Yes", False: "No"}
    return [
        (capfirst(name.replace("_", " ")) or "", said[value] if isinstance(value, bool) else str(value))
        for name, value in (attributes or {}).items()
        if value is not None
    ]
