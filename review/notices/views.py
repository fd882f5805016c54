"""A user's own notices."""

from django import forms
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render

from cases.exports.lists import Columns, export_list
from review.notices.sending import notices_of
from review.queue.filters import Filter
from review.views.form_responses import cleaned, go_to, posted
from sentry_site.accounts.access import UserRequest, requires
from sentry_site.accounts.roles import Permission
from sentry_site.db.paging import page_of

ORDER = ("-id",)
COLUMNS: Columns = {name: name for name in ("at", "text", "read")}


class NoticeFilter(Filter):
    unread = forms.BooleanField(label="Unread only", required=False)


class Seen(forms.Form):
    latest = forms.IntegerField()


@requires(Permission.VIEW_CASES)
def listing(request: UserRequest) -> HttpResponse:
    filters = NoticeFilter(request.GET)
    notices = notices_of(request.user).order_by(*ORDER)
    if filters.value("unread"):
        notices = notices.filter(read=False)
    if request.method == "POST":
        return export_list(request, "notices", notices, COLUMNS, filters=filters)
    page = page_of(notices, ORDER, request.GET.get("cursor"))
    return render(request, "review/notices.html", {"filters": filters, "page": page})


@requires(Permission.VIEW_CASES)
def unread(request: UserRequest) -> HttpResponse:
    return JsonResponse({"unread": notices_of(request.user).filter(read=False).count()})


@requires(Permission.VIEW_CASES)
@posted
def follow(request: UserRequest, notice_id: int) -> HttpResponse:
    notice = get_object_or_404(notices_of(request.user), id=notice_id)
    notice.read = True
    notice.save(update_fields=["read"])
    return go_to(request, notice.url)


@requires(Permission.VIEW_CASES)
@posted
def mark_read(request: UserRequest) -> HttpResponse:
    """Up to the latest that the page showed, so that one which came since stays unread."""
    notices_of(request.user).filter(read=False, id__lte=cleaned(Seen(request.POST))["latest"]).update(read=True)
    return redirect("review:notices")
