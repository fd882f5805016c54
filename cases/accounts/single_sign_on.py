"""OpenID Connect signs in users whom an admin has already made. It never makes one, or gives a role."""

import logging
import ssl
from typing import Any

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialLogin
from django.conf import settings
from django.db import transaction
from django.http import HttpRequest
from django.shortcuts import render
from requests import Session

from cases.accounts.events import Credential, CredentialsChanged, note
from sentry_site.models import User

logger = logging.getLogger(__name__)


class SingleSignOnAdapter(DefaultSocialAccountAdapter):
    def get_requests_session(self) -> Session:
        """Trusts the system's authorities, like every other connection. requests would trust only its own list."""
        session, system = super().get_requests_session(), ssl.get_default_verify_paths()
        session.verify = system.cafile or system.capath or True
        return session

    def on_authentication_error(self, request: HttpRequest, provider: object, **details: Any) -> None:
        logger.warning("Single sign-on failed: %r", details["exception"] or details["error"])

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        # allauth's "connect" would let a user tie any identity to their account.
        sociallogin.state["process"] = "login"
        if not sociallogin.is_existing:
            self._link(request, sociallogin)

    @transaction.atomic
    def _link(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        """The address counts only this once. From then on the provider's subject does, which is never reassigned."""
        vouched = [each.email for each in sociallogin.email_addresses if each.verified or settings.OIDC_TRUST_EMAIL]
        unlinked = User.objects.filter(is_active=True).exclude(socialaccount__isnull=False).exclude(email="")
        # Outside ASCII, two different letters can have the same capital.
        if (
            not vouched
            or not vouched[0].isascii()
            or (user := unlinked.filter(email__iexact=vouched[0]).first()) is None
        ):
            raise ImmediateHttpResponse(render(request, "account/not_recognised.html", status=403))
        sociallogin.user = sociallogin.account.user = user
        sociallogin.account.save()
        note(user, CredentialsChanged(user=user.username, change=Credential.SSO_LINKED))
