import json
import time
from uuid import uuid4

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from agents.panel.reanalysis import request_detail
from cases.accounts.api_keys import create_key
from cases.lifecycle.findings import Specialist
from cases.log.reading import read
from cases.models import Case
from sentry_site.accounts.roles import Role
from sentry_site.models import User
from tests.ledgers import alert
from tests.plugins.installation import wait_for


@pytest.fixture
def key(product):
    return create_key(name="sockets", actor="system:tests")[1]


@pytest.fixture
def case(product, key):
    case_id = product.call("POST", "/api/cases", alert(uuid4().hex, id=uuid4().hex), key=key).json()["id"]
    return wait_for(lambda: Case.objects.exclude(decision=None).filter(id=case_id).first())


def trace(product, case, query="", **options):
    return connect(f"{product.url.replace('http', 'ws')}/ws/cases/{case.id}{query}", proxy=None, **options)


def receive(socket, count):
    return [json.loads(socket.recv(timeout=10)) for _ in range(count)]


def test_the_socket_replays_resumes_and_follows_after_standing_idle(product, key, case):
    length, bearer = len(read(case.id)), {"additional_headers": {"Authorization": f"Bearer {key}"}}
    with trace(product, case, **bearer) as socket:
        assert [event["sequence"] for event in receive(socket, length)] == list(range(1, length + 1))
    with trace(product, case, f"?after={length - 1}", **bearer) as socket:
        assert receive(socket, 1)[0]["sequence"] == length
        # Longer than the Redis client's own timeout, and between two of the socket's periodic checks.
        time.sleep(5.5)
        request_detail(case=case, specialist=Specialist.NETWORK, question="Anything new?", actor="system:tests")
        assert json.loads(socket.recv(timeout=3))["kind"] == "case.detail_requested"


def test_a_session_is_accepted_only_from_the_products_own_origin(product, case, client):
    client.force_login(User.objects.create_user(uuid4().hex, roles=[Role.REVIEWER]))
    cookies = {"Cookie": "; ".join(f"{name}={cookie.value}" for name, cookie in client.cookies.items())}
    with trace(product, case, origin=product.url, additional_headers=cookies) as socket:
        assert receive(socket, 1)[0]["kind"] == "case.opened"
    for origin, headers in (("https://elsewhere.example", cookies), (None, cookies), (product.url, {})):
        with pytest.raises(InvalidStatus, match="403"):
            trace(product, case, origin=origin, additional_headers=headers)
