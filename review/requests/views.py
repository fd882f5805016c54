"""The card of requests on a case's or an investigation's page, its forms, and the list of all requests."""

from datetime import timedelta
from typing import Any
from uuid import UUID

from django import forms
from django.db.models import Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone

from cases.exports.lists import Columns, export_list
from cases.models import Case
from review.investigations.selectors import streams_of
from review.models import InformationRequest, Investigation, RequestState
from review.queue.filters import Filter, choice
from review.queue.selectors import bounded_count, colleagues_with
from review.requests import actions
from review.views.form_responses import changed, cleaned, posted
from sentry_site.accounts.access import UserRequest, requires
from sentry_site.accounts.roles import Permission
from sentry_site.db.paging import page_of
from sentry_site.models import User

USUAL_WAIT = timedelta(days=7)
COLUMNS: Columns = {
    "about": "subject_name",
    **{name: name for name in ("asked_by", "asked_of", "question", "asked_at", "due_on")},
    "state": lambda request: request.get_state_display(),
    **{name: name for name in ("overdue", "answer", "closed_by", "closed_at")},
}


class Question(forms.Form):
    asked_of = forms.CharField(label="Ask")
    question = forms.CharField()
    due_on = forms.DateField(label="Due")


class RequestFilter(Filter):
    show = choice("Show", [("overdue", "Overdue"), *RequestState.choices[1:], ("all", "All")], "Waiting")
    whose = choice("Whose", [("by_me", "Asked by me"), ("of_me", "Asked of me")], "Anyone's")
    words = forms.CharField(max_length=200, required=False, widget=forms.SearchInput({"data-key": "f"}))

    @property
    def ordering(self) -> tuple[str, ...]:
        return ("due_on", "id") if self.value("show") in (None, "overdue") else ("-asked_at", "-id")

    def requests(self, user: User) -> QuerySet[InformationRequest]:
        waiting = Q(state=RequestState.OPEN)
        shown = {None: waiting, "overdue": waiting & Q(due_on__lt=timezone.localdate()), "all": Q()}
        whose = {"by_me": Q(asked_by=user.username), "of_me": Q(asked_of=user.username)}
        words = self.value("words")
        said = Q(asked_of__icontains=words) | Q(question__icontains=words) | Q(answer__icontains=words)
        return InformationRequest.objects.filter(
            shown.get(self.value("show"), Q(state=self.value("show"))),
            whose.get(self.value("whose"), Q()),
            said if words else Q(),
        ).order_by(*self.ordering)


@requires(Permission.VIEW_CASES)
def listing(request: UserRequest) -> HttpResponse:
    filters = RequestFilter(request.GET)
    requests = filters.requests(request.user)
    if request.method == "POST":
        return export_list(request, "requests for information", requests, COLUMNS, filters=filters)
    page = page_of(requests, filters.ordering, request.GET.get("cursor"))
    return render(
        request, "review/requests/list.html", {"filters": filters, "page": page, "count": bounded_count(requests)}
    )


@requires(Permission.DECIDE_CASES)
@posted
def ask(request: UserRequest, subject_id: UUID) -> HttpResponse:
    subject = Case.objects.filter(id=subject_id).first() or get_object_or_404(Investigation, id=subject_id)
    asked = actions.ask(subject=subject, reviewer=request.user, **cleaned(Question(request.POST)))
    return changed(request, asked.get_absolute_url(), "The request is recorded.")


@requires(Permission.DECIDE_CASES)
@posted
def close(request: UserRequest, request_id: UUID) -> HttpResponse:
    asked, withdrawn = get_object_or_404(InformationRequest, id=request_id), "withdraw" in request.POST
    actions.close_request(
        request_id=request_id, answer=request.POST.get("answer", ""), withdrawn=withdrawn, reviewer=request.user
    )
    return changed(
        request, asked.get_absolute_url(), f"The {'request is withdrawn' if withdrawn else 'answer is recorded'}."
    )


def card(request: UserRequest, subject: actions.Subject) -> dict[str, Any] | None:
    """An investigation's card also holds the requests of its cases, and of investigations merged into it."""
    streams = [subject.id] if isinstance(subject, Case) else streams_of(subject)
    requests = list(InformationRequest.objects.filter(subject__in=streams).order_by("asked_at"))
    can_ask = request.user.can(Permission.DECIDE_CASES) and actions.is_open(subject)
    if not (requests or can_ask):
        return None
    return {
        "subject": subject,
        "requests": requests,
        "can_ask": can_ask,
        "colleagues": colleagues_with(Permission.DECIDE_CASES).exclude(pk=request.user.pk),
        "today": timezone.localdate(),
        "usual_due": timezone.localdate() + USUAL_WAIT,
    }
