"""The queue, and moving through it. URLs carry its filters, so that "next" stays in the reviewer's list."""

from collections.abc import Callable
from operator import attrgetter
from uuid import UUID

from django.contrib import messages
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.html import format_html

from cases.exports.lists import Columns, export_list
from review.actions import claims
from review.models import Investigation, Need, QueueItem, Stage
from review.queue.filters import VIEWS, QueueFilter, view_of
from review.queue.matters import case_page, matter_page
from review.queue.selectors import bounded_count, claimed
from review.queue.teams import team_names, teams_of_others
from review.views.form_responses import go_to, posted
from sentry_site.accounts.access import UserRequest, requires
from sentry_site.accounts.roles import Permission

SKIPS_REMEMBERED = 100


def _unless_blind(path: str) -> Callable[[QueueItem], object]:
    return lambda item: None if item.need == Need.BLIND_REVIEW else attrgetter(path)(item)


COLUMNS: Columns = {
    "case": "case_id",
    "investigation": "investigation_id",
    "need": lambda item: item.get_need_display(),
    **{name: f"case.{name}" for name in ("alert", "rule", "customer", "customer_name", "account")},
    **{name: _unless_blind(f"case.{name}") for name in ("risk", "amount", "currency", "headline")},
    "mandatory_review": _unless_blind("case.hard_stop"),
    **{name: name for name in ("queued_at", "due_at", "overdue", "team")},
    "with": "holder",
}


@requires(Permission.VIEW_CASES)
def queue(request: UserRequest) -> HttpResponse:
    filters, teams = QueueFilter(request.GET), team_names()
    if request.method == "POST":
        items = filters.items(request.user).select_related("case")
        return export_list(request, "queue", items, COLUMNS, filters=filters)
    filters.offer_teams(teams)
    # A search is how a customer's further cases are reached.
    paged = case_page if filters.value("q") else matter_page
    counts = {name: bounded_count(view_of(name, request.user).filter(filters.of_team)) for name in VIEWS}
    context = {
        "filters": filters,
        # One whose cases are all closed has no row here.
        "proposed": bounded_count(Investigation.objects.filter(stage=Stage.PROPOSED)),
        "view": filters.value("view") or "open",
        "views": [(name, label, counts[name]) for name, label in VIEWS.items()],
        "page": paged(filters.items(request.user), filters.ordering, request.GET.get("cursor")),
    }
    return render(request, "review/queue.html", context)


@requires(Permission.DECIDE_CASES)
@posted
def take_next(request: UserRequest) -> HttpResponse:
    return go_to_next(request)


def in_list(request: UserRequest, page: str, *args: UUID) -> str:
    """The URL of a page, with the filters of the list that the reviewer is in."""
    query = request.GET.copy()
    query.pop("cursor", None)
    return reverse(page, args=args, query=query)


def move_on(request: UserRequest, url: str, message: str, *, view: str = "") -> HttpResponse:
    """After a decision on the page at `url`."""
    if "stay" in request.POST:
        messages.success(request, message)
        return go_to(request, url)
    back = '{} <a href="{}" data-key="b" data-key-label="Back to the last case">Go back</a>'
    messages.success(request, format_html(back, message, url))
    return go_to_next(request, view)


def skip_to_next(request: UserRequest, case_or_investigation: UUID) -> HttpResponse:
    request.session["skipped"] = [*request.session.get("skipped", []), str(case_or_investigation)][-SKIPS_REMEMBERED:]
    return go_to_next(request)


def go_to_next(request: UserRequest, view: str = "") -> HttpResponse:
    user, skipped = request.user, request.session.get("skipped", [])
    filters = QueueFilter(request.GET.dict() | ({"view": view} if view else {}))
    waiting = filters.items(user).exclude(barred__contains=[user.username])
    waiting = waiting.exclude(pk__in=skipped).exclude(investigation__in=skipped)
    if not filters.value("team"):
        waiting = waiting.filter(~Q(team__in=teams_of_others(user)) | Q(claimed(), claimed_by=user.username))
    case_id = claims.take_next(among=waiting, reviewer=user)
    if case_id is None:
        request.session.pop("skipped", None)
        but = ", but for any you skipped" if skipped else ""
        messages.info(request, f"No more cases in this list are free for you to take{but}.")
        return go_to(request, in_list(request, "review:queue"))
    if investigation := QueueItem.objects.filter(pk=case_id).values_list("investigation", flat=True).first():
        return go_to(request, in_list(request, "review:investigation", investigation))
    return go_to(request, in_list(request, "review:case", case_id))
