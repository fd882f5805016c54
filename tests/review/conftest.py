from contextlib import contextmanager
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from sentry_site.accounts.roles import Role


@pytest.fixture
def colleague(user_with):
    return user_with(Role.REVIEWER)


@pytest.fixture
def senior(user_with):
    return user_with(Role.SENIOR_REVIEWER)


@pytest.fixture
def auditor(user_with):
    return user_with(Role.AUDITOR)


@pytest.fixture
def browsing():
    def browsing(user):
        client = Client()
        client.force_login(user)
        return client

    return browsing


@pytest.fixture
def later(monkeypatch):
    @contextmanager
    def later(**span):
        now = timezone.now
        with monkeypatch.context() as patched:
            patched.setattr(timezone, "now", lambda: now() + timedelta(**span))
            yield

    return later
