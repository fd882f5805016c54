import pytest
from rest_framework.test import APIClient

from cases.accounts.api_keys import create_key
from sentry_site.accounts.roles import Role
from sentry_site.models import User
from sentry_site.runtime.scratch import scratch_database


@pytest.fixture
def committing_db(django_db_blocker):
    """For real commits and several threads. `transactional_db` cannot empty the append-only tables afterwards."""
    with django_db_blocker.unblock(), scratch_database():
        yield


@pytest.fixture
def user_with(db):
    def make(*roles, name=None):
        return User.objects.create_user(name or f"{'-'.join(roles) or 'user'}-{User.objects.count()}", roles=[*roles])

    return make


@pytest.fixture
def reviewer(user_with):
    return user_with(Role.REVIEWER)


@pytest.fixture
def compliance_admin(user_with):
    return user_with(Role.COMPLIANCE_ADMIN)


@pytest.fixture
def api(db):
    """A client with a key that submits and reads."""
    client = APIClient()
    client.default_format = "json"
    client.credentials(HTTP_AUTHORIZATION=f"Bearer {create_key(name='tests', actor='system:tests')[1]}")
    return client


@pytest.fixture(autouse=True)
def no_blind_sample(monkeypatch):
    """The draw is random, and a sampled case has another event and hides its verdict from reviewers."""
    monkeypatch.setattr("review.queue.admission.draw", lambda: 1.0)
