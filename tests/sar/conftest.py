import pytest

from sentry_site.accounts.roles import Role
from tests.sar import stories
from tests.sar.desk import Desk, set_institution


@pytest.fixture
def desk(user_with):
    set_institution()
    return Desk(user_with(Role.REPORT_OFFICER, name="officer"), user_with(Role.REPORT_OFFICER, name="second-officer"))


@pytest.fixture
def report(desk):
    """A draft on eight structured deposits and a wire."""
    return desk.draft(stories.structuring())
