"""The watchlist page, and the hits on a case's page."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from cases.importing.problems import ImportRefused
from cases.importing.uploads import write_file
from cases.importing.views.forms import FilesField
from cases.ledger.loading import current_position
from cases.log.reading import recorded
from cases.models import Case, Event
from cases.watchlists.clearing import ClearanceRefused, hits_of, judge_hit
from cases.watchlists.evidence import editions
from cases.watchlists.index import search
from cases.watchlists.loading import LONGEST_NAME, WATCHLIST_STREAM, load_watchlist
from sentry_site.accounts.access import UserRequest, require, requires
from sentry_site.accounts.roles import Permission

RECENT_LOADS = 20


class WatchlistForm(forms.Form):
    edition = FilesField(
        label="Files", help_text="OFAC's SDN.CSV, ALT.CSV and ADD.CSV together, or your own table with a name column."
    )
    name = forms.CharField(
        label="List",
        required=False,
        max_length=LONGEST_NAME,
        help_text="The files replace the list of this name. Left empty, it is OFAC SDN or Internal.",
    )
    shrink = forms.BooleanField(label="Accept an edition that drops over half of the entries", required=False)


@requires(Permission.VIEW_CASES)
@require_http_methods(["GET", "POST"])
def watchlists(request: UserRequest) -> HttpResponse:
    form = WatchlistForm(request.POST, request.FILES) if request.method == "POST" else WatchlistForm()
    if form.is_bound:
        require(request.user, Permission.IMPORT_DATA)
        if form.is_valid() and _load(request, form):
            return redirect("cases:watchlists")
    position, name = current_position(), request.GET.get("name", "").strip()[:300]
    lists = editions(position)
    loads = recorded(Event.objects.filter(stream_id=WATCHLIST_STREAM).order_by("-sequence")[:RECENT_LOADS])
    context = {"form": form, "lists": lists, "loads": loads, "name": name}
    context["matches"] = search(name, lists, position) if name else []
    return render(request, "cases/watchlists/watchlists.html", context, status=422 if form.errors else 200)


def _load(request: UserRequest, form: WatchlistForm) -> bool:
    given = form.cleaned_data
    with TemporaryDirectory() as folder:
        paths = [write_file(Path(folder), file.name, file.chunks()) for file in given["edition"]]
        try:
            loaded = load_watchlist(paths, actor=request.user.actor, name=given["name"] or None, shrink=given["shrink"])
        except ImportRefused as error:
            form.add_error("edition", str(error))
            return False
    messages.success(request, loaded.describe())
    return True


def case_panel(request: UserRequest, case: Case) -> dict[str, Any] | None:
    hits = hits_of(case.id)
    return {"case": case, "hits": hits} if hits else None


@requires(Permission.DECIDE_CASES)
@require_POST
def judge(request: UserRequest, case_id: UUID) -> HttpResponse:
    case, cleared = get_object_or_404(Case, id=case_id), request.POST.get("action") == "clear"
    key, reason = request.POST.get("hit", ""), request.POST.get("reason", "")
    try:
        judge_hit(case_id=case.id, key=key, cleared=cleared, reviewer=request.user, reason=reason)
    except ClearanceRefused as error:
        messages.error(request, str(error))
    else:
        messages.success(request, "Cleared. Later cases will not stop for it." if cleared else "The hit stands again.")
    return redirect(case)
