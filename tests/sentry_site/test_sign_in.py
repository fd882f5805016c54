import re
import time
from datetime import timedelta
from io import StringIO

import pytest
from allauth.mfa.models import Authenticator
from allauth.mfa.totp.internal.auth import format_hotp_value, hotp_value
from django.contrib.sessions.models import Session
from django.core.cache import cache
from django.core.management import CommandError, call_command
from django.test import Client
from django.utils import timezone

from cases.accounts import users
from cases.accounts.events import stream_of
from cases.log.reading import read
from sentry_site.accounts.roles import Role
from sentry_site.models import User

CHOSEN = "a sentence of my own"


@pytest.fixture(autouse=True)
def quick_and_unthrottled(settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    settings.CACHES = {"default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"}}
    cache.clear()


@pytest.fixture
def auditor(committing_db):
    """allauth reports a new authenticator only after the commit."""
    user, password = users.create_user(username="auditor", roles=[Role.AUDITOR], temporary=False, actor="system:tests")
    user.secret = password
    return user


def sign_in(client, user, password=None, at="/accounts/login/"):
    return client.post(at, {"login": user.username, "password": password or user.secret})


def is_in(client):
    return client.get("/admin/").status_code == 200


def told(user):
    return [event.payload.describe() for event in read(stream_of(user))][1:]


def code_for(secret, step=0):
    return format_hotp_value(hotp_value(secret, int(time.time() // 30) + step))


def set_up_app(client):
    secret = re.search(r'id="secret">(\w+)<', client.get("/accounts/2fa/activate/").text)[1]
    page = client.post("/accounts/2fa/activate/", {"code": code_for(secret)}, follow=True)
    client.post("/accounts/2fa/codes/")
    return secret, codes_on(page)


def codes_on(page):
    return re.search(r'id="codes">(.*?)<', page.text, re.S)[1].split()


def test_signing_in_failing_and_signing_out_are_logged(client, auditor):
    assert "not correct" in sign_in(client, auditor, "a wrong guess").text
    assert sign_in(client, auditor).url == "/"
    assert is_in(client)
    client.post("/accounts/logout/")
    assert not is_in(client)
    assert told(auditor) == [
        "A password given for auditor from 127.0.0.1 was refused.",
        "auditor signed in from 127.0.0.1, by password.",
        "auditor signed out.",
    ]


def test_guessing_is_stopped_even_when_the_next_guess_is_right(client, auditor):
    for guess in range(5):
        sign_in(client, auditor, f"guess {guess}")
    assert "Too many failed login attempts" in sign_in(client, auditor).text
    assert not is_in(client)


def test_a_reset_lifts_the_lockout(client, auditor):
    for guess in range(5):
        sign_in(client, auditor, f"guess {guess}")
    temporary = users.reset_password(user=auditor, actor="system:tests")
    assert sign_in(client, auditor, temporary).status_code == 302


def test_a_users_full_name_is_no_password(client, auditor):
    users.change_user(user=auditor, name="Wilhelmina Oakenshaw", actor="system:tests")
    sign_in(client, auditor)
    change = {"oldpassword": auditor.secret, "password1": "Wilhelmina Oakenshaw", "password2": "Wilhelmina Oakenshaw"}
    assert "too similar to the full name" in client.post("/accounts/password/", change).text


def test_recovery_codes_stay_the_same_and_in_sight_until_they_are_saved(client, auditor):
    sign_in(client, auditor)
    secret = re.search(r'id="secret">(\w+)<', client.get("/accounts/2fa/activate/").text)[1]
    first, second = (client.post("/accounts/2fa/activate/", {"code": code_for(secret)}, follow=True) for _ in range(2))
    assert codes_on(first) == codes_on(second)
    sign_in(later := Client(), auditor)
    assert codes_on(later.post("/accounts/2fa/authenticate/", {"code": code_for(secret, 1)}, follow=True))
    later.post("/accounts/2fa/codes/")
    new, again = (later.post("/accounts/2fa/codes/generate/", follow=True) for _ in range(2))
    assert codes_on(first) != codes_on(new) == codes_on(again)


def test_a_temporary_password_opens_nothing_until_a_good_one_replaces_it(client, auditor):
    sign_in(client, auditor)
    out = StringIO()
    call_command("changepassword", "auditor", stdout=out)
    assert not is_in(client)
    temporary = out.getvalue().strip()
    sign_in(client, auditor, temporary)
    assert client.get("/admin/").url == "/accounts/password/"
    for new in ("short", "123456789012345", "1qaz2wsx3edc", temporary, CHOSEN):
        client.post("/accounts/password/", {"oldpassword": temporary, "password1": new, "password2": new})
        assert is_in(client) == (new == CHOSEN), new
    assert told(auditor)[-1] == "auditor changed their password."


def test_required_two_factor_holds_a_user_until_it_is_set_up_and_cannot_be_turned_off(client, auditor):
    other = Client()
    sign_in(other, auditor)
    sign_in(client, auditor)
    users.change_user(user=auditor, mfa_required=True, actor="system:tests")
    assert client.get("/admin/").url == "/accounts/2fa/activate/"
    secret, _ = set_up_app(client)
    assert is_in(client)
    assert not is_in(other)
    assert secret not in str(Authenticator.objects.get(type="totp").data)
    client.post("/accounts/2fa/deactivate/")
    assert Authenticator.objects.filter(type="totp").exists()


def test_the_operator_can_require_two_factor_of_everyone(client, auditor, settings):
    settings.REQUIRE_MFA = True
    sign_in(client, auditor)
    assert client.get("/admin/").url == "/accounts/2fa/activate/"


def test_the_admins_own_sign_in_asks_for_the_code_and_a_recovery_code_works_once(client, auditor):
    sign_in(client, auditor)
    secret, recovery = set_up_app(client)
    assert recovery[0] not in client.get("/accounts/2fa/codes/").text
    for code, accepted in [("000000", False), (code_for(secret, 1), True), (recovery[0], True), (recovery[0], False)]:
        visitor = Client()
        assert sign_in(visitor, auditor, at="/admin/login/?next=/admin/").url == "/accounts/login/?next=/admin/"
        assert sign_in(visitor, auditor).url == "/accounts/2fa/authenticate/"
        assert not is_in(visitor)
        visitor.post("/accounts/2fa/authenticate/", {"code": code})
        assert is_in(visitor) == accepted, code
    assert "auditor signed in from 127.0.0.1, by password and recovery code." in told(auditor)
    assert told(auditor)[-1] == "A two-factor code given for auditor from 127.0.0.1 was refused."


def test_a_lost_authenticator_is_reset_from_the_shell(client, auditor):
    sign_in(client, auditor)
    set_up_app(client)
    call_command("reset_mfa", "auditor", stdout=StringIO())
    assert not is_in(client)
    sign_in(client, auditor)
    assert is_in(client)
    with pytest.raises(CommandError, match="no user named"):
        call_command("reset_mfa", "nobody")


@pytest.mark.parametrize(
    ("headers", "kept_alive"),
    [
        ({}, True),
        ({"HX-Request": "true", "X-User-Activity": "1"}, True),
        ({"HX-Request": "true"}, False),
        ({"Sec-Fetch-Mode": "cors"}, False),
    ],
)
def test_only_the_users_own_activity_puts_off_idle_expiry(client, reviewer, headers, kept_alive):
    client.force_login(reviewer)
    Session.objects.update(expire_date=timezone.now() + timedelta(minutes=1))
    assert client.get("/accounts/", headers=headers).status_code == 200
    left = Session.objects.get().expire_date - timezone.now()
    assert round(left / timedelta(minutes=1)) == (30 if kept_alive else 1)
    Session.objects.update(expire_date=timezone.now())
    assert client.get("/accounts/").url.startswith("/accounts/login/")


def test_the_demo_has_a_user_for_each_role_and_makes_them_once(db):
    first, second = StringIO(), StringIO()
    call_command("create_first_users", demo=True, stdout=first)
    call_command("create_first_users", demo=True, stdout=second)
    assert {role for user in User.objects.all() for role in user.roles} == set(Role)
    assert (first.getvalue().count("Sign in as"), second.getvalue()) == (7, "")


def test_pages_forbid_inline_code_and_are_not_cached(client, reviewer):
    client.force_login(reviewer)
    headers = client.get("/accounts/").headers
    policy = set(headers["Content-Security-Policy"].split("; "))
    assert {"default-src 'none'", "script-src 'self'", "style-src 'self'", "frame-ancestors 'none'"} <= policy
    assert "no-store" in headers["Cache-Control"]
