"""A browser counts a line break as one character, and sends it as two. Every form gets the text as it was typed."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponseBase


class TypedLineBreaks:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        return self.get_response(request)

    def process_view(self, request: HttpRequest, *args: Any) -> None:
        """Here, so that the body of a request that the CSRF check refuses is never read."""
        typed = request.POST.copy()
        for name, values in request.POST.lists():
            typed.setlist(name, [value.replace("\r\n", "\n") for value in values])
        request.POST = typed  # type: ignore[assignment]
