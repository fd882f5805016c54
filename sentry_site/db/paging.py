"""Keyset paging, so that a page costs the same wherever it is in a list, and rows that leave skip nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from django.core import signing
from django.core.exceptions import BadRequest
from django.db.models import Q, QuerySet

T = TypeVar("T")
PAGE_SIZE = 50


@dataclass(frozen=True)
class Page(Generic[T]):
    rows: list[T]
    next: str | None


def page_of(rows: QuerySet[Any], order: Sequence[str], cursor: str | None, size: int = PAGE_SIZE) -> Page[Any]:
    """`order` must be complete, and its columns never null."""
    if values := read_cursor(cursor, order):
        rows = rows.filter(after(order, values))
    return cut(list(rows.order_by(*order)[: size + 1]), order, size)


def cut(rows: list[T], order: Sequence[str], size: int) -> Page[T]:
    """A page from rows that were fetched with one to spare."""
    if len(rows) <= size:
        return Page(rows, None)
    values = [str(getattr(rows[size - 1], column.lstrip("-"))) for column in order]
    return Page(rows[:size], signing.Signer(salt=" ".join(order)).sign_object(values))


def read_cursor(cursor: str | None, order: Sequence[str]) -> list[str]:
    try:
        return signing.Signer(salt=" ".join(order)).unsign_object(cursor) if cursor else []
    except signing.BadSignature:
        raise BadRequest("This cursor does not belong to this list.") from None


def after(order: Sequence[str], values: Sequence[object]) -> Q:
    """The rows that come later in this order than one with these values."""
    name, beyond = order[0].lstrip("-"), "lt" if order[0].startswith("-") else "gt"
    past = Q((f"{name}__{beyond}", values[0]))
    if len(order) == 1:
        return past
    # The first condition is the one that an index can start from.
    return Q((f"{name}__{beyond}e", values[0])) & (past | after(order[1:], values[1:]))
