"""A page of the queue on which each customer stands once, where their first case does, with their other cases."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from uuid import UUID

from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import Exists, OuterRef, Q, QuerySet

from review.models import QueueItem
from sentry_site.db.paging import PAGE_SIZE, Page, after, cut, page_of

MOST_IN_A_GROUP = 5
MOST_COUNTED = 100


@dataclass(frozen=True)
class Group:
    items: list[QueueItem]
    left_out: int = 0

    @property
    def more(self) -> str:
        return f"{self.left_out}{'+' if self.left_out + len(self.items) > MOST_COUNTED else ''} more"


def grouped_page(items: QuerySet[QueueItem], order: Sequence[str], cursor: str | None) -> Page[Group]:
    backwards = [column[1:] if column.startswith("-") else f"-{column}" for column in order]
    own = [OuterRef(column.lstrip("-")) for column in order]
    earlier = items.filter(after(backwards, own), party=OuterRef("party"))
    firsts = page_of(items.filter(Q(party="") | ~Exists(earlier)), order, cursor)
    # A blind sample has no party, and so nothing follows it.
    following = items.filter(after(order, own), ~Q(party=""), party=OuterRef("party")).order_by(*order).values("pk")
    others: dict[UUID, list[UUID]] = {first.pk: [] for first in firsts.rows} | dict(
        QueueItem.objects.filter(pk__in=[first.pk for first in firsts.rows]).values_list(
            "pk", ArraySubquery(following[:MOST_COUNTED])
        )
    )
    # A page is as long in cases as any other, however they group.
    lengths = accumulate(min(1 + len(others[first.pk]), MOST_IN_A_GROUP) for first in firsts.rows)
    shown = cut(firsts.rows, order, 1 + sum(length < PAGE_SIZE for length in lengths))
    beside = {first.pk: others[first.pk][: MOST_IN_A_GROUP - 1] for first in shown.rows}
    found = items.in_bulk([pk for group in beside.values() for pk in group])
    groups = [
        Group(
            [first, *(found[pk] for pk in beside[first.pk] if pk in found)],
            len(others[first.pk]) - len(beside[first.pk]),
        )
        for first in shown.rows
    ]
    return Page(groups, shown.next or firsts.next)


def whole_page(items: QuerySet[QueueItem], order: Sequence[str], cursor: str | None) -> Page[Group]:
    """Leaves out no case, at the price that a customer may go on over the next page."""
    page, groups = page_of(items, order, cursor), defaultdict(list)
    for item in page.rows:
        groups[item.party or item.pk].append(item)
    return Page([Group(group) for group in groups.values()], page.next)
