"""The forms of the case page. Their URLs carry the queue's filters, so that "next" stays in the reviewer's list."""

from uuid import UUID

from django import forms
from django.http import HttpResponse

from agents.catalogue.typology import typology_choices
from cases.ledger.rows import Role
from cases.lifecycle.findings import Specialist
from cases.models import Case
from review.actions import claims, decisions
from review.actions.guards import is_waiting
from review.actions.notes import add_note
from review.actions.reanalysis import ask_specialists
from review.events import Action
from review.queue.filters import QueueFilter
from review.views.form_responses import changed, cleaned, go_to, posted
from review.views.queue import in_list, move_on, skip_to_next
from sentry_site.accounts.access import UserRequest, requires
from sentry_site.accounts.roles import Permission
from sentry_site.models import User


class Reasoned(forms.Form):
    reason = forms.CharField(required=False)


class Typed(Reasoned):
    typology = forms.ChoiceField(choices=typology_choices, required=False)
    role = forms.TypedChoiceField(choices=[(one, one) for one in Role], coerce=Role, empty_value=None, required=False)


class Seen(forms.Form):
    additions = forms.IntegerField(required=False)


class Judged(Typed):
    action = forms.TypedChoiceField(choices=[(action, action) for action in Action], coerce=Action)


class Seconded(Reasoned, Seen):
    action = forms.ChoiceField(choices=[("confirm", "Confirm"), ("return", "Send back")])
    proposal = forms.IntegerField(required=False)


class Checked(Reasoned):
    action = forms.ChoiceField(choices=[("agree", "Agree"), ("disagree", "Disagree")])


class Asked(forms.Form):
    specialist = forms.TypedChoiceField(choices=[(one, one) for one in Specialist], coerce=Specialist)
    question = forms.CharField(required=False)


class Assigned(forms.Form):
    assignee = forms.ModelChoiceField(User.objects.filter(is_active=True), to_field_name="username")


@requires(Permission.DECIDE_CASES)
@posted
def skip(request: UserRequest, case_id: UUID) -> HttpResponse:
    if QueueFilter({"view": "mine"}).items(request.user).filter(pk=case_id).exists():
        claims.release_case(case_id=case_id, reviewer=request.user)
    return skip_to_next(request, case_id)


@requires(Permission.DECIDE_CASES)
@posted
def claim(request: UserRequest, case_id: UUID) -> HttpResponse:
    claims.claim_case(case_id=case_id, reviewer=request.user)
    return _stay(request, case_id)


@requires(Permission.DECIDE_CASES)
@posted
def release(request: UserRequest, case_id: UUID) -> HttpResponse:
    claims.release_case(case_id=case_id, reviewer=request.user)
    return _stay(request, case_id)


@requires(Permission.DECIDE_CASES)
@posted
def assign(request: UserRequest, case_id: UUID) -> HttpResponse:
    assignee = cleaned(Assigned(request.POST))["assignee"]
    claims.assign_case(case_id=case_id, assignee=assignee, reviewer=request.user)
    return _stay(request, case_id, f"Assigned to {assignee.username}.")


@requires(Permission.DECIDE_CASES)
@posted
def route(request: UserRequest, case_id: UUID) -> HttpResponse:
    team = request.POST.get("team", "")
    claims.route_case(case_id=case_id, team=team, reviewer=request.user)
    return _stay(request, case_id, f"Moved to {team or 'the general queue'}.")


@requires(Permission.DECIDE_CASES)
@posted
def decide(request: UserRequest, case_id: UUID) -> HttpResponse:
    said = cleaned(Judged(request.POST)) | cleaned(Seen(request.POST))
    case = decisions.decide_case(case_id=case_id, reviewer=request.user, **said)
    return _move_on(request, case_id, _result(case))


@requires(Permission.SUPERVISE_REVIEW)
@posted
def confirm(request: UserRequest, case_id: UUID) -> HttpResponse:
    said = cleaned(Seconded(request.POST))
    if said["action"] == "return":
        decisions.return_proposal(case_id=case_id, reviewer=request.user, reason=said["reason"])
        return _move_on(request, case_id, "The case is back with whoever proposed the decision.", view="confirm")
    decisions.confirm_decision(
        case_id=case_id,
        reviewer=request.user,
        remark=said["reason"],
        proposal=said["proposal"],
        additions=said["additions"],
    )
    return _move_on(request, case_id, "The decision is confirmed.", view="confirm")


@requires(Permission.DECIDE_CASES)
@posted
def review_blind(request: UserRequest, case_id: UUID) -> HttpResponse:
    agrees = decisions.review_sample(case_id=case_id, reviewer=request.user, **cleaned(Judged(request.POST)))
    message = f"Recorded. You {'agree' if agrees else 'disagree'} with the automatic verdict, which stands."
    return _move_on(request, case_id, message, view="blind")


@requires(Permission.SUPERVISE_REVIEW)
@posted
def check_quality(request: UserRequest, case_id: UUID) -> HttpResponse:
    said = cleaned(Checked(request.POST))
    agrees = said["action"] == "agree"
    decisions.check_quality(case_id=case_id, agrees=agrees, reason=said["reason"], reviewer=request.user)
    message = "Recorded." if agrees else "Recorded. The decision stands unless you reopen the case."
    return _move_on(request, case_id, message, view="quality")


@requires(Permission.DECIDE_CASES)
@posted
def unblind(request: UserRequest, case_id: UUID) -> HttpResponse:
    decisions.unblind_case(case_id=case_id, reviewer=request.user)
    return go_to(request, _url(request, case_id))


@requires(Permission.DECIDE_CASES)
@posted
def override(request: UserRequest, case_id: UUID) -> HttpResponse:
    case = decisions.override_verdict(case_id=case_id, reviewer=request.user, **cleaned(Typed(request.POST)))
    return _stay(request, case_id, _result(case))


@requires(Permission.SUPERVISE_REVIEW)
@posted
def reopen(request: UserRequest, case_id: UUID) -> HttpResponse:
    decisions.reopen_case(case_id=case_id, reviewer=request.user, **cleaned(Reasoned(request.POST)))
    return _stay(request, case_id, "The case is back in the queue.")


@requires(Permission.DECIDE_CASES)
@posted
def ask(request: UserRequest, case_id: UUID) -> HttpResponse:
    asked = cleaned(Asked(request.POST))
    ask_specialists(
        case_id=case_id, specialists=[asked["specialist"]], question=asked["question"], reviewer=request.user
    )
    return _stay(request, case_id)


@requires(Permission.DECIDE_CASES)
@posted
def note(request: UserRequest, case_id: UUID) -> HttpResponse:
    add_note(case_id=case_id, text=request.POST.get("text", ""), file=request.FILES.get("file"), author=request.user)
    return _stay(request, case_id)


def _url(request: UserRequest, case_id: UUID) -> str:
    return in_list(request, "review:case", case_id)


def _stay(request: UserRequest, case_id: UUID, message: str = "") -> HttpResponse:
    return changed(request, _url(request, case_id), message)


def _move_on(request: UserRequest, case_id: UUID, message: str, *, view: str = "") -> HttpResponse:
    return move_on(request, _url(request, case_id), message, view=view)


def _result(case: Case) -> str:
    if is_waiting(case):
        return f"{case} awaits a second person."
    return f"{case} was closed as {Action.closing_as(case.status).conclusion}."
