"""How a page answers a form. A refusal leaves the page as it is, so that nothing typed is lost."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect, trigger_client_event

from review.actions.guards import ReviewError
from sentry_site.accounts.access import UserRequest
from sentry_site.presentation.responses import errors_in_words

View = Callable[..., HttpResponseBase]


def refusable(view: View) -> View:
    @wraps(view)
    def answer(request: UserRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        try:
            return view(request, *args, **kwargs)
        except ReviewError as error:
            return HttpResponse(str(error), status=409, content_type="text/plain; charset=utf-8")

    return answer


def posted(view: View) -> View:
    return require_POST(refusable(view))


def cleaned(form: forms.Form) -> dict[str, Any]:
    if not form.is_valid():
        raise ReviewError(errors_in_words(form))
    return form.cleaned_data


def go_to(request: UserRequest, url: str) -> HttpResponse:
    return HttpResponseClientRedirect(url) if "HX-Request" in request.headers else redirect(url)


def changed(request: UserRequest, url: str, message: str = "") -> HttpResponse:
    """Has the page at `url`, which sent the form, refresh itself in place."""
    if message:
        messages.success(request, message)
    return (
        trigger_client_event(HttpResponse(status=204), "changed") if "HX-Request" in request.headers else redirect(url)
    )
