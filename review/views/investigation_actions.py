"""The forms of an investigation's page."""

from typing import Any
from uuid import UUID

from django import forms
from django.http import HttpResponse
from django.urls import reverse

from cases.ledger.rows import Role
from cases.models import Case
from review.actions.guards import ReviewError
from review.investigations import deciding, gathering, roles
from review.investigations.selectors import investigation_of
from review.models import Investigation, Stage
from review.search.text import id_ranges_in
from review.views.actions import Assigned, Judged, Reasoned, Seconded, Seen
from review.views.form_responses import changed, cleaned, go_to, posted
from review.views.investigation import expanded_in, open_matter
from review.views.queue import in_list, move_on, skip_to_next
from review.views.tabs import node_in
from sentry_site.accounts.access import UserRequest, requires
from sentry_site.accounts.roles import Permission


class Many(forms.Field):
    """Any number of values under one name."""

    widget = forms.MultipleHiddenInput

    def __init__(self, each: forms.Field) -> None:
        super().__init__(required=False)
        self.each = each

    def clean(self, value: Any) -> list[Any]:
        return [self.each.clean(one) for one in value or [] if one.strip()]


class Cases(forms.Form):
    case_ids = Many(forms.UUIDField())


class Gathering(Cases):
    accounts = Many(forms.CharField(max_length=300))
    names = Many(forms.CharField(max_length=300))
    transactions = Many(forms.CharField(max_length=300))


class Removing(Cases):
    parties = Many(forms.CharField(max_length=400))
    transactions = Many(forms.CharField(max_length=300))


class Revised(forms.Form):
    revision = forms.IntegerField(required=False)


class MissingRoles(Revised):
    role = forms.TypedChoiceField(choices=[(one, one) for one in Role], coerce=Role)


class Casting(forms.Form):
    party = forms.CharField(max_length=400)
    role = forms.TypedChoiceField(choices=[(one, one) for one in Role], coerce=Role)
    seen = forms.CharField(required=False)


@requires(Permission.DECIDE_CASES)
@posted
def investigate(request: UserRequest, case_id: UUID) -> HttpResponse:
    """Opens an investigation from a case. A second click, or a colleague's, leads to the one that is there."""
    case_ids = {case_id, *cleaned(Cases(request.POST))["case_ids"]}
    try:
        investigation = gathering.open_investigation(case_ids=case_ids, investigator=request.user)
    except ReviewError:
        if (existing := investigation_of(case_id)) is None:
            raise
        investigation = existing
    return go_to(request, _url(request, investigation.id))


@requires(Permission.DECIDE_CASES)
@posted
def gather(request: UserRequest, investigation_id: UUID) -> HttpResponse:
    chosen = cleaned(Gathering(request.POST))
    if reference := request.POST.get("case", "").strip():
        chosen["case_ids"].append(_by_reference(Case, reference))
    if not any(chosen.values()):
        raise ReviewError("Choose something to add.")
    gathering.gather(investigation_id=investigation_id, investigator=request.user, **chosen)
    url = _url(request, investigation_id)
    return go_to(request, url) if "open" in request.POST else changed(request, url)


@requires(Permission.DECIDE_CASES)
@posted
def gather_node(request: UserRequest, investigation_id: UUID) -> HttpResponse:
    """Adds every transaction behind a node of the network."""
    rows = open_matter(investigation_id).neighbourhood(expanded_in(request)).rows_of(node_in(request))
    gathering.gather(investigation_id=investigation_id, transactions=rows, investigator=request.user)
    return changed(request, reverse("review:investigation", args=[investigation_id]))


@requires(Permission.DECIDE_CASES)
@posted
def gather_added(request: UserRequest, investigation_id: UUID) -> HttpResponse:
    """Adds what monitoring has since added to its cases."""
    rows = open_matter(investigation_id).added_since
    gathering.gather(investigation_id=investigation_id, transactions=rows, investigator=request.user)
    return _stay(request, investigation_id)


@requires(Permission.DECIDE_CASES)
@posted
def remove(request: UserRequest, investigation_id: UUID) -> HttpResponse:
    chosen = cleaned(Removing(request.POST))
    if not any(chosen.values()):
        raise ReviewError("Tick the cases to remove.")
    gathering.remove(investigation_id=investigation_id, investigator=request.user, **chosen)
    return _stay(request, investigation_id)


@requires(Permission.DECIDE_CASES)
@posted
def split(request: UserRequest, investigation_id: UUID) -> HttpResponse:
    new = gathering.split(investigation_id=investigation_id, investigator=request.user, **cleaned(Cases(request.POST)))
    return go_to(request, _url(request, new.id))


@requires(Permission.DECIDE_CASES)
@posted
def merge(request: UserRequest, investigation_id: UUID) -> HttpResponse:
    other_id = _by_reference(Investigation, request.POST.get("other", ""))
    gathering.merge(investigation_id=investigation_id, investigator=request.user, other_id=other_id)
    return _stay(request, investigation_id, "Merged.")


@requires(Permission.DECIDE_CASES)
@posted
def rename(request: UserRequest, investigation_id: UUID) -> HttpResponse:
    gathering.rename(investigation_id=investigation_id, title=request.POST.get("title", ""), investigator=request.user)
    return _stay(request, investigation_id)


@requires(Permission.DECIDE_CASES)
@posted
def assign(request: UserRequest, investigation_id: UUID) -> HttpResponse:
    assignee = cleaned(Assigned(request.POST))["assignee"]
    gathering.assign(investigation_id=investigation_id, assignee=assignee, investigator=request.user)
    return _stay(request, investigation_id, f"Assigned to {assignee.username}.")


@requires(Permission.DECIDE_CASES)
@posted
def set_role(request: UserRequest, investigation_id: UUID) -> HttpResponse:
    roles.set_role(investigation_id=investigation_id, investigator=request.user, **cleaned(Casting(request.POST)))
    return _stay(request, investigation_id)


@requires(Permission.DECIDE_CASES)
@posted
def set_missing_roles(request: UserRequest, investigation_id: UUID) -> HttpResponse:
    said = cleaned(MissingRoles(request.POST))
    roles.set_missing_roles(investigation_id=investigation_id, investigator=request.user, **said)
    return _stay(request, investigation_id)


@requires(Permission.DECIDE_CASES)
@posted
def confirm_roles(request: UserRequest, investigation_id: UUID) -> HttpResponse:
    roles.confirm_roles(investigation_id=investigation_id, investigator=request.user, **cleaned(Revised(request.POST)))
    return _stay(request, investigation_id)


@requires(Permission.DECIDE_CASES)
@posted
def note(request: UserRequest, investigation_id: UUID) -> HttpResponse:
    text, file = request.POST.get("text", ""), request.FILES.get("file")
    gathering.add_note(investigation_id=investigation_id, text=text, file=file, author=request.user)
    return _stay(request, investigation_id)


@requires(Permission.DECIDE_CASES)
@posted
def skip(request: UserRequest, investigation_id: UUID) -> HttpResponse:
    return skip_to_next(request, investigation_id)


@requires(Permission.DECIDE_CASES)
@posted
def decide(request: UserRequest, investigation_id: UUID) -> HttpResponse:
    said = cleaned(Judged(request.POST))
    investigation = deciding.decide_investigation(
        investigation_id=investigation_id,
        action=said["action"],
        reason=said["reason"],
        typology=said["typology"],
        investigator=request.user,
        **cleaned(Revised(request.POST)),
        **cleaned(Seen(request.POST)),
    )
    closed = investigation.stage == Stage.CLOSED
    result = f"was closed as {said['action'].conclusion}" if closed else "awaits a second person"
    return move_on(request, _url(request, investigation_id), f"{investigation} {result}.")


@requires(Permission.SUPERVISE_REVIEW)
@posted
def confirm(request: UserRequest, investigation_id: UUID) -> HttpResponse:
    said, url = cleaned(Seconded(request.POST)), _url(request, investigation_id)
    which = {"investigation_id": investigation_id, "reviewer": request.user, "revision": said["proposal"]}
    if said["action"] == "return":
        deciding.return_investigation(**which, reason=said["reason"])
        return move_on(request, url, "It is back with whoever proposed the decision.", view="confirm")
    deciding.confirm_investigation(**which, remark=said["reason"], additions=said["additions"])
    return move_on(request, url, "The decision is confirmed.", view="confirm")


@requires(Permission.SUPERVISE_REVIEW)
@posted
def reopen(request: UserRequest, investigation_id: UUID) -> HttpResponse:
    said = cleaned(Reasoned(request.POST))
    deciding.reopen_investigation(investigation_id=investigation_id, reviewer=request.user, **said)
    return _stay(request, investigation_id, "The investigation is open again.")


def _by_reference(model: type[Case] | type[Investigation], text: str) -> UUID:
    """A reference is the start of an id. It may be pasted with other words, or as its page's address."""
    what = model.__name__.lower()
    if len(ranges := id_ranges_in(text.partition("?")[0])) != 1:
        raise ReviewError(f"Give one {what}'s reference: the eight letters and digits at the top of its page.")
    [between] = ranges
    found = list(model.objects.filter(id__range=between).values_list("id", flat=True)[:2])
    if not found:
        raise ReviewError(f"No {what} has the reference {between[0].hex[:8].upper()}.")
    if found[1:]:
        raise ReviewError(f"More than one {what} has that reference. Give the whole id, from its page's address.")
    return found[0]


def _url(request: UserRequest, investigation_id: UUID) -> str:
    return in_list(request, "review:investigation", investigation_id)


def _stay(request: UserRequest, investigation_id: UUID, message: str = "") -> HttpResponse:
    return changed(request, _url(request, investigation_id), message)
