"""The start page."""

from django.http import HttpResponse
from django.shortcuts import redirect, render

from sentry_site.accounts.access import UserRequest, requires
from sentry_site.accounts.roles import Permission
from sentry_site.presentation.navigation import links_for


@requires(Permission.SIGNED_IN)
def home(request: UserRequest) -> HttpResponse:
    links = links_for(request.user)
    return redirect(links[0].path) if links else render(request, "review/no_pages.html")
