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

from agents.screening.alerts import accounts_of, screener_now
from agents.screening.hits import Screened, screen
from cases.importing.problems import ImportRefused
from cases.importing.uploads import write_file
from cases.importing.views.forms import FilesField
from cases.log.reading import recorded
from cases.models import Case, Event
from cases.watchlists.clearing import ClearanceRefused, State, confirm_hit, hits_of, judge_hit
from cases.watchlists.events import WATCHLIST_STREAM
from cases.watchlists.freshness import ListState, list_states
from cases.watchlists.loading import LONGEST_NAME, load_watchlist, retire_watchlist
from cases.watchlists.ranking import Known, rank
from sentry_site.accounts.access import UserRequest, require, requires
from sentry_site.accounts.roles import Permission

RECENT_LOADS = 20
PAYMENTS_SHOWN = 3
DONE = {
    State.OPEN: "The hit stands again.",
    State.PROPOSED: "Noted. It is a strong match, so a second person must agree before it is cleared.",
    State.CLEARED: "Cleared. This customer's later cases will not stop for it.",
    State.CONFIRMED: "Confirmed.",
}


class WatchlistForm(forms.Form):
    edition = FilesField(
        label="Files",
        help_text="One list: OFAC's CSV files together, a file of OFAC, the UN, the EU, the UK, trade.gov or "
        "OpenSanctions, or your own table of names.",
    )
    name = forms.CharField(
        label="List",
        required=False,
        max_length=LONGEST_NAME,
        help_text="The files replace the list of this name. Left empty, it is named after its publisher or its file.",
    )
    shrink = forms.BooleanField(label="Accept an edition that drops over half of the entries", required=False)


class HitForm(forms.Form):
    hit = forms.CharField()
    action = forms.ChoiceField(choices=[(one, one) for one in ("clear", "confirm", "withdraw")])
    reason = forms.CharField(required=False)
    stopped_on = forms.DateField(required=False)
    state = forms.CharField(required=False)  # as the reviewer saw it


@requires(Permission.VIEW_CASES)
@require_http_methods(["GET", "POST"])
def watchlists(request: UserRequest) -> HttpResponse:
    form = WatchlistForm(request.POST, request.FILES) if request.method == "POST" else WatchlistForm()
    if form.is_bound:
        require(request.user, Permission.IMPORT_DATA)
        if form.is_valid() and _load(request, form):
            return redirect("agents:watchlists")
    loads = recorded(Event.objects.filter(stream_id=WATCHLIST_STREAM).order_by("-sequence")[:RECENT_LOADS])
    lists, name = list_states(), request.GET.get("name", "").strip()
    context = {"form": form, "lists": lists, "can_screen": any(one.edition for one in lists), "loads": loads}
    if name:
        screener = screener_now()
        strong = screener.figures.strong_points
        ranked = [(rank(match, Known(), strong_points=strong), match) for match in screener.typed(name)]
        context |= {"name": name, "matches": sorted(ranked, key=lambda pair: (pair[0].order, -pair[1].points))}
    return render(request, "cases/watchlists/watchlists.html", context, status=422 if form.errors else 200)


def _load(request: UserRequest, form: WatchlistForm) -> bool:
    given = form.cleaned_data
    with TemporaryDirectory() as folder:
        paths = [write_file(Path(folder), file.name, file.chunks()) for file in given["edition"]]
        try:
            loaded = load_watchlist(paths, actor=request.user.actor, name=given["name"] or None, shrink=given["shrink"])
        except ImportRefused as error:
            form.add_error("edition", _for_the_page(str(error)))
            return False
    messages.success(request, loaded.describe())
    return True


def _for_the_page(refusal: str) -> str:
    """The page has fields where the command has options."""
    remedies = {
        "name it with --list": "name it under List",
        "load it with --shrink": "tick the box below",
        "Name it with --map COLUMN=name": "Head that column “name”",
        "Choose one with --sheet": "Keep one of them",
    }
    for option, field in remedies.items():
        refusal = refusal.replace(option, field)
    return refusal


@requires(Permission.IMPORT_DATA)
@require_POST
def retire(request: UserRequest) -> HttpResponse:
    try:
        retired = retire_watchlist(request.POST.get("list", "").replace("\0", ""), actor=request.user.actor)
    except ImportRefused as error:
        messages.error(request, f"{error}.")
    else:
        messages.success(request, retired.describe())
    return redirect("agents:watchlists")


def _needing_attention() -> list[ListState]:
    return [one for one in list_states() if one.is_stale or one.problem]


def dashboard_panel(request: UserRequest, subject: None) -> dict[str, Any] | None:
    return {"stale": stale} if (stale := _needing_attention()) else None


def case_panel(request: UserRequest, case: Case) -> dict[str, Any] | None:
    """Each hit is shown with its payments as of now, since those that arrive while it is open get no other case."""
    hits, stale = hits_of(case.id), _needing_attention() if case.closed_at is None else []
    if not hits:
        return {"stale": stale} if stale else None
    screener = screener_now()
    accounts = accounts_of([case.customer], screener.position)[case.customer] if case.customer else [case.account]
    [results] = screen([Screened(case.customer, accounts)], screener)
    today = {one.found.hit.pairing: one for one in results}
    shown = [(one, today.get(one.hit.pairing)) for one in hits]
    return {
        "case": case,
        "hits": shown,
        "stale": stale,
        "payments_shown": PAYMENTS_SHOWN,
        "latest": f"-{PAYMENTS_SHOWN}:",
    }


@requires(Permission.DECIDE_CASES)
@require_POST
def judge(request: UserRequest, case_id: UUID) -> HttpResponse:
    case, form = get_object_or_404(Case, id=case_id), HitForm(request.POST)
    if not form.is_valid():
        messages.error(request, " ".join(str(error) for errors in form.errors.values() for error in errors))
        return redirect(case)
    given = form.cleaned_data
    hit = {"case_id": case.id, "key": given["hit"], "reviewer": request.user, "reason": given["reason"]}
    hit["seen_as"] = given["state"] or None
    try:
        if given["action"] == "confirm":
            state = confirm_hit(**hit, stopped_on=given["stopped_on"])
        else:
            state = judge_hit(**hit, cleared=given["action"] == "clear")
    except ClearanceRefused as error:
        messages.error(request, str(error))
    else:
        messages.success(request, DONE[state])
    return redirect(case)
