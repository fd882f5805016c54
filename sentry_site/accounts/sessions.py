"""What keeps a session alive, and what a user must do before it opens anything."""

import time
from collections.abc import Callable
from typing import Any

from allauth.mfa.models import Authenticator
from allauth.mfa.utils import is_mfa_enabled
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.cache import add_never_cache_headers
from django_htmx.http import HttpResponseClientRedirect

from sentry_site.models import User

CHANGE_PASSWORD = "account_change_password"
SET_UP_MFA = "mfa_activate_totp"
ALWAYS_OPEN = {"account_logout", "account_reauthenticate"}


def outstanding_step(user: User) -> str | None:
    """The name of the page that the user must complete before any other."""
    if user.password_is_temporary and user.has_usable_password():
        return CHANGE_PASSWORD
    if user.needs_mfa and not is_mfa_enabled(user, ["totp"]):
        return SET_UP_MFA
    return None


def has_unsaved_codes(user: User) -> bool:
    codes = Authenticator.objects.filter(user=user, type=Authenticator.Type.RECOVERY_CODES).first()
    return codes is not None and not codes.wrap().did_view


def is_users_own(request: HttpRequest) -> bool:
    """False for what a page asks for by itself, which must not keep an unattended screen signed in."""
    if "HX-Request" in request.headers:
        return "X-User-Activity" in request.headers  # see static/accounts/activity.js
    return request.method == "POST" or request.headers.get("Sec-Fetch-Mode", "navigate") == "navigate"


class SessionGuard:
    """Being last and synchronous, it also makes Django run all the middleware of a page in one thread."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        response = self.get_response(request)
        if request.user.is_authenticated:
            # A change saves the session and so moves its expiry. Once a minute spares most pages the write.
            minute = int(time.time() // 60)
            if is_users_own(request) and request.session.get("active_in", minute - 1) != minute:
                request.session["active_in"] = minute
            if "Cache-Control" not in response:
                add_never_cache_headers(response)  # or the back button would show cases after signing out
        return response

    def process_view(self, request: HttpRequest, *args: Any) -> HttpResponseBase | None:
        step = outstanding_step(request.user) if isinstance(request.user, User) else None
        if step is None or (request.resolver_match and request.resolver_match.view_name in {step, *ALWAYS_OPEN}):
            return None
        return HttpResponseClientRedirect(reverse(step)) if "HX-Request" in request.headers else redirect(step)
