"""Opt-in: single sign-on in a browser, against a real OpenID provider behind a private certificate authority.

Run `npm install oidc-provider` in an empty folder, and name that folder in OIDC_PROVIDER_DIR.
"""

import os
import socket
import subprocess
from pathlib import Path
from uuid import uuid4

import pytest
import trustme
from playwright.sync_api import expect

from sentry_site.accounts.roles import Role
from sentry_site.models import User
from tests.plugins.installation import small_installation

FOLDER = os.environ.get("OIDC_PROVIDER_DIR")
pytestmark = pytest.mark.skipif(not FOLDER, reason="OIDC_PROVIDER_DIR is not set")


@pytest.fixture
def site(product, product_installation, tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    authority.issue_cert("localhost").private_key_and_cert_chain_pem.write_to_path(tmp_path / "provider.pem")
    with socket.create_server(("127.0.0.1", 0)) as free:
        issuer = f"https://localhost:{free.getsockname()[1]}"
    installation = small_installation(
        tmp_path / "home",
        **product_installation.urls(),
        SENTRYDESK_OIDC_ISSUER=issuer,
        SENTRYDESK_OIDC_CLIENT_ID="sentrydesk",
        SENTRYDESK_OIDC_CLIENT_SECRET="a+secret/with=signs",
        SSL_CERT_FILE=str(tmp_path / "authority.pem"),
        REQUESTS_CA_BUNDLE="",
        CURL_CA_BUNDLE="",
        no_proxy="localhost",
    )
    with installation.serving("web", "--port=0") as web:
        script, callback = Path(__file__).with_name("real_provider.mjs"), "/accounts/oidc/sso/login/callback/"
        command = ["node", script, FOLDER, issuer, web.url + callback, tmp_path / "provider.pem"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as provider:
            try:
                assert "listening\n" in provider.stdout
                yield web.url
            finally:
                provider.kill()
                print(web.output())


def test_a_known_user_signs_in_and_a_stranger_does_not(site, browser):
    def arrive(name):
        page = browser.new_page(ignore_https_errors=True)
        # The provider's pages ask for a font from elsewhere.
        page.route(lambda url: "//localhost:" not in url and not url.startswith(site), lambda route: route.abort())
        page.goto(f"{site}/admin/")
        page.get_by_text("Sign in with single sign-on").click()
        page.locator("[name=login]").fill(name)
        page.locator("[name=password]").fill("any")
        page.get_by_role("button", name="Sign-in").click()
        page.get_by_role("button", name="Continue").click()
        page.wait_for_url(f"{site}/**")
        return page

    name = uuid4().hex
    user = User.objects.create_user(name, email=f"{name}@bank.example", roles=[Role.AUDITOR])
    for _ in range(2):
        expect(arrive(name).get_by_role("heading", name="Administration")).to_be_visible()
    assert user.socialaccount_set.get().uid == name
    stranger = arrive("stranger")
    stranger.goto(f"{site}/admin/")
    assert "/accounts/login/" in stranger.url
