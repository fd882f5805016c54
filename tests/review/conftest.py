from contextlib import contextmanager
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.test import Client
from django.utils import timezone

from sentry_site.accounts.roles import Role
from tests.ledgers import ago, load, payment
from tests.review.cases import pointing_to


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


@pytest.fixture
def ring(db):
    """Two mules take money from strangers and from each other, and pass it to one collector."""
    first = [payment("victim-1", "mule-1", 900, ago(3), "p2p"), payment("mule-1", "mule-2", 850, ago(2), "p2p")]
    second = [payment("victim-2", "mule-2", 700, ago(3), "p2p"), payment("mule-2", "collector", 1500, ago(1))]
    load(
        customers=[{"id": "M1", "name": "Mia One"}, {"id": "M2", "name": "Max Two"}],
        accounts=[{"id": "mule-1", "customer": "M1"}, {"id": "mule-2", "customer": "M2"}],
        transactions=[*first, *second],
    )
    return SimpleNamespace(
        first=pointing_to("p2p_mule", first, account="mule-1", customer="M1"),
        second=pointing_to("p2p_mule", [first[1], *second], account="mule-2", customer="M2"),
    )
