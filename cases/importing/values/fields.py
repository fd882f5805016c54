"""The reader of each field that a column of a bank's own export can feed."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import time, tzinfo
from functools import lru_cache, partial
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from cases.importing.columns import vocabulary
from cases.importing.columns.headers import AMOUNT_FIELDS, Layout
from cases.importing.columns.vocabulary import key
from cases.importing.values import cells
from cases.importing.values.amounts import SHARED_SIGNS
from cases.importing.values.cells import Spelling
from cases.importing.values.dates import read_clock
from cases.ledger.rows import CHANNELS

REMEMBERED_CELLS = 1 << 15


class Kind(NamedTuple):
    """The bank's own word for a kind of transaction."""

    code: str | None
    channel: str | None
    moves_money: bool


def field_reader(field: str, layout: Layout, spelling: Spelling, *, is_transfers: bool) -> Callable[[str], Any]:
    """It gives None for an empty cell, and raises ValueError with what is wrong."""
    if field in (*AMOUNT_FIELDS, "fee", "original_amount", "to_amount"):
        return spelling.money
    if field == "id":
        return lambda cell: cells.identifier(cell) or None
    account = cells.identifier if is_transfers else cells.account_number
    readers: dict[str, Callable[[str], Any]] = {
        **dict.fromkeys(["account", "counterparty", "from_account", "to_account"], account),
        **dict.fromkeys(["from_country", "to_country"], cells.country),
        **dict.fromkeys(["currency", "fee_currency", "original_currency", "to_currency"], _currency),
        "occurred_at": spelling.dates.read,
        "time": _clock,
        "timezone": _zone,
        "direction": lambda text: vocabulary.DIRECTIONS.get(key(text)),
        "status": partial(_status, layout.header("status")),
        "type": _kind,
        "channel": (lambda text: Kind(None, cells.keyword(text).lower(), True)) if layout.is_dataset else _kind,
        "mcc": cells.merchant_category,
    }
    read = readers.get(field, str)
    return lru_cache(REMEMBERED_CELLS)(lambda cell: read(text) if (text := cells.known(cell)) else None)


def _currency(text: str) -> str | None:
    return None if text in SHARED_SIGNS else cells.currency(text).upper()


def _status(header: str, text: str) -> str:
    if (status := vocabulary.status_of(text)) is None:
        advice = f"Give --map '{header}=' to take every row as completed"
        raise ValueError(f"is no known word for completed, declined, pending or returned. {advice}")
    return status


def _kind(text: str) -> Kind:
    channel = text.lower() if text.lower() in CHANNELS else vocabulary.channel_of(text)
    return Kind(text[:60], channel, not vocabulary.is_no_movement(text))


def _clock(text: str) -> time:
    return read_clock(text.rpartition("T")[2] if re.match(r"\d{4}-\d\d-\d\dT", text) else text)


def _zone(text: str) -> tzinfo | None:
    with suppress(KeyError, ValueError, OSError):
        return ZoneInfo(text) if "/" in text else read_clock(f"00:00 {text}").tzinfo
    raise ValueError("is not a time zone")
