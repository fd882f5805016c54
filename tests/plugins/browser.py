"""The `browser` and `page` fixtures: Playwright on the Chromium that PATH offers."""

import os
import shutil

import pytest
from django.db import connections
from playwright.sync_api import expect, sync_playwright

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="session")
def chromium():
    if path := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome"):
        return path
    (pytest.fail if os.environ.get("CI") else pytest.skip)("no Chromium on PATH")


@pytest.fixture
def browser(chromium, product, monkeypatch):
    # Playwright keeps an event loop running in this thread. Django would take that for async code, refuse
    # queries and open other connections; and later tests could not start a loop, so it lasts for one test only.
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
    connection = connections["default"]
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium, args=QUIET) as browser:
        connections["default"] = connection
        yield browser


@pytest.fixture
def console_errors():
    """What `page` has logged as errors. A test that expects some removes them; any that are left fail it."""
    errors = []
    yield errors
    assert errors == []


@pytest.fixture
def page(browser, product, console_errors):
    page = browser.new_page(base_url=product.url, viewport={"width": 1440, "height": 900})
    page.on("console", lambda message: message.type == "error" and console_errors.append(message.text))
    page.on("pageerror", lambda error: console_errors.append(str(error)))
    return page


@pytest.fixture
def sign_in(page, product, client):
    """`sign_in(user)` gives `page` that user's session, without the sign-in form, and shows them the same page."""

    def sign_in(user):
        # A late answer to the open page would otherwise put the last user's cookie back.
        shown = page.url
        page.goto("about:blank")
        client.force_login(user)
        page.context.add_cookies([{"name": n, "value": c.value, "url": product.url} for n, c in client.cookies.items()])
        page.goto(shown)

    return sign_in
