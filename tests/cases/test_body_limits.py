"""Through the real web server, since the limits apply before Django sees a request."""

import json
from contextlib import closing
from http.client import HTTPConnection
from uuid import uuid4

import pytest

from cases.accounts.api_keys import create_key
from tests.ledgers import alert


@pytest.fixture
def post(product):
    secret = create_key(name="limits", actor="system:tests")[1]

    def post(path, chunks, **more):
        headers = {"Authorization": f"Bearer {secret}", "Content-Type": "application/json", **more}
        with closing(HTTPConnection(product.url.removeprefix("http://"), timeout=60)) as client:
            client.request("POST", path, chunks, headers)
            return client.getresponse().status

    return post


def test_a_chunked_body_is_read_up_to_the_limit(post):
    body = json.dumps(alert("chunked", id=uuid4().hex)).encode()
    assert post("/api/cases", iter([body[:9], body[9:]])) == 202
    assert post("/api/cases", iter([b" " * 2**20] * 10 + [body])) == 413


@pytest.mark.parametrize("path", ["/api/cases", "/imports", "/accounts/login/"])
def test_a_body_over_the_limit_is_refused_before_it_is_sent(post, path):
    assert post(path, None, **{"Content-Length": str(2**30)}) == 413
