"""A page of the queue on which each customer stands once, where their first case does, with their other cases."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Window
from django.db.models.functions import RowNumber

from cases.paging import Page, after, page_of
from review.models import QueueItem

MOST_IN_A_GROUP = 5


@dataclass(frozen=True)
class Group:
    items: list[QueueItem]
    left_out: int = 0


def grouped_page(items: QuerySet[QueueItem], order: Sequence[str], cursor: str | None) -> Page[Group]:
    backwards = [column[1:] if column.startswith("-") else f"-{column}" for column in order]
    own = [OuterRef(column.lstrip("-")) for column in order]
    earlier = items.filter(after(backwards, own), party=OuterRef("party"))
    # A blind sample has no party.
    firsts = page_of(items.filter(Q(party="") | ~Exists(earlier)), order, cursor)
    theirs = items.filter(party__in={first.party for first in firsts.rows} - {""}).select_related(None)
    ranked: Any = theirs.annotate(
        place=Window(RowNumber(), partition_by="party", order_by=list(order)),
        among=Window(Count("pk"), partition_by="party"),
    )
    others, sizes = defaultdict(list), {}
    for item in ranked.filter(place__range=(2, MOST_IN_A_GROUP)).prefetch_related("case"):
        others[item.party].append(item)
        sizes[item.party] = item.among
    groups = [
        Group([first, *others[first.party]], max(0, sizes.get(first.party, 0) - MOST_IN_A_GROUP))
        for first in firsts.rows
    ]
    return Page(groups, firsts.next)


def whole_page(items: QuerySet[QueueItem], order: Sequence[str], cursor: str | None) -> Page[Group]:
    """Leaves out no case, at the price that a customer may go on over the next page."""
    page, groups = page_of(items, order, cursor), defaultdict(list)
    for item in page.rows:
        groups[item.party or item.pk].append(item)
    return Page([Group(group) for group in groups.values()], page.next)
