import logging

from allauth.mfa.models import Authenticator
from allauth.socialaccount.providers.openid_connect import views as oidc
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe
from requests import RequestException

from sentry_site.accounts.access import UserRequest, public, requires
from sentry_site.accounts.roles import Permission

logger = logging.getLogger(__name__)


@requires(Permission.SIGNED_IN)
@require_safe
def account(request: UserRequest) -> HttpResponse:
    authenticators = {each.type: each.wrap() for each in Authenticator.objects.filter(user=request.user)}
    return render(request, "account/account.html", authenticators)


@public
def single_sign_on(request: HttpRequest, provider_id: str) -> HttpResponse:
    try:
        return oidc.login(request, provider_id)
    except RequestException:
        logger.exception("The single sign-on provider cannot be reached")
        return render(request, "socialaccount/authentication_error.html", status=502)
