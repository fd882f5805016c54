"""A page of the queue. Each matter stands on it once, where its first case does.

A matter is an investigation, or a customer's cases that are in none, which are proposed as one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import Exists, Func, IntegerField, OuterRef, Q, QuerySet

from review.models import QueueItem
from sentry_site.db.paging import PAGE_SIZE, Page, after, cut, page_of, read_cursor

MOST_COUNTED = 99
READ_AT_ONCE = 200


@dataclass(frozen=True)
class Matter:
    item: QueueItem  # its first
    cases: int = 1  # in this list

    @property
    def size(self) -> str:
        return f"{MOST_COUNTED}+" if self.cases > MOST_COUNTED else str(self.cases)


def matter_page(items: QuerySet[QueueItem], order: Sequence[str], cursor: str | None) -> Page[Matter]:
    firsts = cut(_firsts(items, order, read_cursor(cursor, order)), order, PAGE_SIZE)
    together = items.filter(matter=OuterRef("matter")).order_by().values("matter")[: MOST_COUNTED + 1]
    size = Func(ArraySubquery(together), function="cardinality", output_field=IntegerField())
    found: dict[UUID, Any] = _for_display(QueueItem.objects.annotate(cases=size)).in_bulk(
        [first.case_id for first in firsts.rows]
    )
    shown = [found[first.case_id] for first in firsts.rows if first.case_id in found]
    return Page([Matter(item, item.cases) for item in shown], firsts.next)


def case_page(items: QuerySet[QueueItem], order: Sequence[str], cursor: str | None) -> Page[Matter]:
    """Every case in a row of its own."""
    page = page_of(_for_display(items), order, cursor)
    return Page([Matter(item) for item in page.rows], page.next)


def _for_display(items: QuerySet[QueueItem]) -> QuerySet[QueueItem]:
    bulky = ("investigation__transactions", "investigation__stored_parties", "investigation__party_keys")
    return items.select_related("case", "investigation").defer(*bulky)


def _firsts(items: QuerySet[QueueItem], order: Sequence[str], start: Sequence[Any]) -> list[Any]:
    """One more than a page of them.

    It walks the order's index once, passing over the matters that it has met, so a few customers with thousands of
    cases each cost no look-up for each case.
    """
    columns = [column.lstrip("-") for column in order]
    firsts: list[Any] = []
    met: list[str] = []
    place = start
    while len(firsts) <= PAGE_SIZE:
        rest = items.filter(after(order, place) if place else Q()).exclude(matter__in=met).order_by(*order)
        rows = list(rest.values_list("matter", *columns, named=True)[:READ_AT_ONCE])
        new: dict[str, Any] = {}
        for row in rows:
            new.setdefault(row.matter, row)
        begun = _begun_by(items, order, start, list(new.values())) if start and new else set()
        firsts += [row for matter, row in new.items() if matter not in begun]
        if len(rows) < READ_AT_ONCE:
            break
        met, place = [*met, *new], rows[-1][1:]
    return firsts


def _begun_by(items: QuerySet[QueueItem], order: Sequence[str], start: Sequence[Any], rows: list[Any]) -> set[str]:
    """Of these rows' matters, those that stand on an earlier page."""
    earlier = items.filter(matter=OuterRef("matter")).exclude(after(order, start)).order_by()
    asked = QueueItem.objects.filter(Exists(earlier), pk__in=[row.case_id for row in rows])
    return set(asked.values_list("matter", flat=True))
