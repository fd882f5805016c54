"""The start page and the queue."""

from django.http import HttpResponse
from django.shortcuts import redirect, render

from review.queue.filters import VIEWS, QueueFilter, view_of
from review.queue.grouping import grouped_page, whole_page
from review.queue.selectors import bounded_count
from sentry_site.accounts.access import UserRequest, requires
from sentry_site.accounts.roles import Permission
from sentry_site.presentation.navigation import links_for


@requires(Permission.SIGNED_IN)
def home(request: UserRequest) -> HttpResponse:
    links = links_for(request.user)
    return redirect(links[0].path) if links else render(request, "review/no_pages.html")


@requires(Permission.VIEW_CASES)
def queue(request: UserRequest) -> HttpResponse:
    filters = QueueFilter(request.GET)
    # A search is how a customer's further cases are reached.
    paged = whole_page if filters.value("q") else grouped_page
    page = paged(filters.items(request.user).select_related("case"), filters.ordering, request.GET.get("cursor"))
    context = {
        "filters": filters,
        "view": filters.value("view") or "open",
        "views": [(name, label, bounded_count(view_of(name, request.user))) for name, label in VIEWS.items()],
        "page": page,
    }
    return render(request, "review/queue.html", context)
