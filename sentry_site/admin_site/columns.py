"""Cells for lists and for a row's page."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

import msgspec
from django.contrib import admin
from django.utils.html import format_html
from django.utils.timezone import localtime


def badge(text: str, tone: str = "") -> str:
    return format_html('<span class="badge {}">{}</span>', tone, text)


def json_block(text: str) -> str:
    return format_html("<pre>{}</pre>", msgspec.json.format(text))


def moment(at: datetime | None) -> str:
    """To the second, as an audit needs."""
    return format_html('<span class="nowrap">{}</span>', f"{localtime(at):%Y-%m-%d %H:%M:%S %Z}") if at else "–"


def moment_column(field: str, title: str) -> Callable[[Any, Any], str]:
    return admin.display(description=title, ordering=field)(lambda model_admin, row: moment(getattr(row, field)))
