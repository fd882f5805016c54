from allauth.mfa.models import Authenticator
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from sentry_site.accounts.access import UserRequest, requires
from sentry_site.accounts.roles import Permission


@requires(Permission.SIGNED_IN)
@require_safe
def account(request: UserRequest) -> HttpResponse:
    authenticators = {each.type: each.wrap() for each in Authenticator.objects.filter(user=request.user)}
    return render(request, "account/account.html", authenticators)
