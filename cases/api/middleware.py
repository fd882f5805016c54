"""A call with a key has no session, form or page, so it goes straight to its view, past the pages' middleware."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponseBase
from django.template.response import SimpleTemplateResponse
from django.urls import resolve

Respond = Callable[[HttpRequest], HttpResponseBase]


def is_call(path: str) -> bool:
    return path.startswith("/api/") and path != "/api/docs"


def answer_calls(get_response: Respond) -> Respond:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        if not is_call(request.path_info):
            return get_response(request)
        request.resolver_match = match = resolve(request.path_info)
        response = match.func(request, *match.args, **match.kwargs)
        return response.render() if isinstance(response, SimpleTemplateResponse) else response

    return middleware
