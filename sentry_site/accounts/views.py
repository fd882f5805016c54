from collections.abc import Callable

from allauth.account.decorators import reauthentication_required
from allauth.mfa.models import Authenticator
from allauth.mfa.recovery_codes import views as codes
from allauth.mfa.totp import views as totp
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from sentry_site.accounts.access import UserRequest, requires
from sentry_site.accounts.roles import Permission
from sentry_site.accounts.sessions import has_unsaved_codes
from sentry_site.models import User


@requires(Permission.SIGNED_IN)
@require_safe
def account(request: UserRequest) -> HttpResponse:
    authenticators = {each.type: each.wrap() for each in Authenticator.objects.filter(user=request.user)}
    return render(request, "account/account.html", authenticators)


@requires(Permission.SIGNED_IN)
@transaction.atomic
def activate_two_factor(request: UserRequest) -> HttpResponseBase:
    return _unless_codes_wait(request, totp.activate_totp)


@requires(Permission.SIGNED_IN)
@transaction.atomic
def generate_recovery_codes(request: UserRequest) -> HttpResponseBase:
    return _unless_codes_wait(request, codes.generate_recovery_codes)


def _unless_codes_wait(request: UserRequest, view: Callable[[HttpRequest], HttpResponseBase]) -> HttpResponseBase:
    """The second of two clicks waits for the first, and is shown the codes that it made."""
    User.objects.select_for_update(no_key=True).get(pk=request.user.pk)
    return redirect("mfa_view_recovery_codes") if has_unsaved_codes(request.user) else view(request)


@requires(Permission.SIGNED_IN)
@reauthentication_required(app="allauth.mfa")
@transaction.atomic
def recovery_codes(request: UserRequest) -> HttpResponse:
    """Shows the codes until the user says that they are saved. allauth counts a page that never arrived as seen."""
    stored = Authenticator.objects.select_for_update().filter(type=Authenticator.Type.RECOVERY_CODES)
    own = get_object_or_404(stored, user=request.user).wrap()
    if request.method == "POST":
        own.mark_as_viewed()
        return redirect("account")
    unused = own.get_unused_codes()
    context = {"codes": None if own.did_view else unused, "unused": len(unused)}
    return render(request, "mfa/recovery_codes/index.html", context)
