"""The whole authorisation-code flow, against a small OpenID provider on loopback."""

import json
import time
from base64 import urlsafe_b64encode
from hashlib import sha256
from urllib.parse import parse_qsl, urlsplit

import jwt
import pytest
from allauth.mfa.totp.internal.auth import TOTP, generate_totp_secret
from cryptography.hazmat.primitives.asymmetric import ec
from django.test import Client

from cases.accounts import users
from cases.accounts.events import stream_of
from cases.log.reading import read
from sentry_site.accounts.roles import Role
from sentry_site.models import User
from tests.listeners import listening

KEY = ec.generate_private_key(ec.SECP256R1())
KNOWN = {"sub": "subject-1", "email": "Auditor@bank.example", "email_verified": True}


@pytest.fixture
def provider(db, settings, monkeypatch):
    def answer(request):
        if request.path == "/token":
            form = dict(parse_qsl(request.body.decode()))
            challenge = urlsafe_b64encode(sha256(form["code_verifier"].encode()).digest()).decode().rstrip("=")
            if (form["code"], form["client_secret"], challenge) != ("code", "secret", server.asked["code_challenge"]):
                return 400, {}, b"{}"
        now = int(time.time())
        claims = {"iss": server.url, "aud": "sentrydesk", "iat": now, "exp": now + 60} | server.claims
        endpoints = {f"{name}_endpoint": f"{server.url}/{name}" for name in ("authorization", "token", "userinfo")}
        documents = {
            "/.well-known/openid-configuration": {"issuer": server.url, "jwks_uri": f"{server.url}/keys", **endpoints},
            "/token": {"access_token": "access", "token_type": "Bearer", "id_token": jwt.encode(claims, KEY, "ES256")},
            "/userinfo": server.claims,
        }
        return 200, {"Content-Type": "application/json"}, json.dumps(documents[request.path]).encode()

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with listening(answer) as server:
        app = {"provider_id": "sso", "name": "Bank ID", "client_id": "sentrydesk", "secret": "secret"}
        app["settings"] = {"server_url": server.url, "oauth_pkce_enabled": True}
        settings.SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [app]}}
        yield server


@pytest.fixture
def auditor(provider):
    details = {"username": "auditor", "email": "auditor@bank.example", "roles": [Role.AUDITOR]}
    return users.create_user(**details, single_sign_on_only=True, actor="system:tests")[0]


def arrive(provider, claims, *, client=None, state=None, process="login"):
    client, provider.claims = client or Client(), claims
    sent_to = client.get("/accounts/oidc/sso/login/", {"process": process}).url
    assert sent_to.startswith(f"{provider.url}/authorization?")
    provider.asked = dict(parse_qsl(urlsplit(sent_to).query))
    callback = urlsplit(provider.asked["redirect_uri"]).path
    client.answer = client.get(callback, {"code": "code", "state": state or provider.asked["state"]})
    return client


def is_in(client):
    return client.get("/admin/").status_code == 200


def test_a_user_is_found_by_email_once_and_by_subject_afterwards(provider, auditor, client):
    assert "Sign in with Bank ID" in client.get("/accounts/login/").text
    assert is_in(arrive(provider, KNOWN))
    assert is_in(arrive(provider, KNOWN | {"email": "renamed@bank.example"}))
    assert not is_in(arrive(provider, KNOWN | {"sub": "someone-given-the-old-address"}))
    assert [event.payload.describe() for event in read(stream_of(auditor), after=1)][:2] == [
        "auditor was linked to an identity at the single sign-on provider.",
        "auditor signed in from 127.0.0.1, by single sign-on.",
    ]


@pytest.mark.parametrize(
    "claims",
    [
        {"email_verified": False},
        {"email": "stranger@bank.example"},
        {"email": ""},
        {"email": "aud\u0131tor@bank.example"},
        {"aud": "other"},
        {"exp": 1},
    ],
    ids=str,
)
def test_anyone_else_is_refused_and_no_user_is_made(provider, auditor, claims):
    client = arrive(provider, KNOWN | claims)
    assert client.answer.status_code in (401, 403)
    assert not is_in(client)
    assert User.objects.count() == 1


def test_a_callback_that_this_browser_did_not_start_is_refused(provider, auditor):
    assert not is_in(arrive(provider, KNOWN, state="another"))


def test_a_signed_in_user_cannot_attach_another_identity(provider, auditor, client):
    client.force_login(auditor)
    stranger = {"sub": "private", "email": "private@elsewhere.example", "email_verified": True}
    assert arrive(provider, stranger, client=client, process="connect").answer.status_code == 403
    assert not auditor.socialaccount_set.exists()


def test_a_deactivated_user_stays_out(provider, auditor):
    arrive(provider, KNOWN)
    users.deactivate_user(user=auditor, reason="Left", actor="system:tests")
    assert not is_in(arrive(provider, KNOWN))


def test_two_factor_applies_after_single_sign_on(provider, auditor):
    users.change_user(user=auditor, mfa_required=True, actor="system:tests")
    assert "Scan this" in arrive(provider, KNOWN).get("/admin/", follow=True).text
    TOTP.activate(auditor, generate_totp_secret())
    assert arrive(provider, KNOWN).answer.url == "/accounts/2fa/authenticate/"


def test_a_provider_that_is_down_gives_an_error_page(provider, client, caplog):
    provider.answer = lambda request: (503, {}, b"")
    response = client.get("/accounts/oidc/sso/login/")
    assert (response.status_code, "Single sign-on failed" in response.text) == (401, True)
    assert "503 Server Error" in caplog.text
