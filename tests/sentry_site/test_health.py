import pytest
from django.db import OperationalError, connection

from sentry_site.broker import redis
from sentry_site.llm_settings import Endpoint
from sentry_site.observability.health import QUEUES, record_heartbeat
from sentry_site.observability.readings import READINGS, reading


@pytest.fixture(autouse=True)
def no_workers():
    redis().delete(*(f"heartbeat:{queue}" for queue in QUEUES))


def test_health_needs_a_worker_on_each_queue(db, client):
    record_heartbeat(queue="quick")
    assert client.get("/health").status_code == 503
    record_heartbeat(queue="slow")
    assert client.get("/health").status_code == 200


def test_health_says_that_a_language_model_is_in_use_but_not_where(db, client, settings):
    settings.LANGUAGE_MODEL = Endpoint("http://model.invalid/v1", "any")
    response = client.get("/health")
    assert response.json()["language_model"] is True
    assert b"invalid" not in response.content


def test_lost_database_is_a_503_in_the_shape_of_other_api_errors(api):
    def lost(*_):
        raise OperationalError

    api.raise_request_exception = False
    with connection.execute_wrapper(lost):
        response, health = api.get("/api/cases"), api.get("/health")
    assert (response.status_code, response["Retry-After"]) == (503, "2")
    assert response.json()["error"]["code"] == "unavailable"
    assert (health.status_code, health.json()["database"]) == (503, False)


def test_a_reading_shows_in_the_body_and_the_metrics_and_leaves_the_status_alone(api, request):
    reading("till_open", "Whether the till is open")(lambda: True)
    request.addfinalizer(READINGS.pop)
    for queue in QUEUES:
        record_heartbeat(queue=queue)
    health = api.get("/health")
    assert (health.status_code, health.json()["till_open"]) == (200, True)
    assert "sentrydesk_till_open 1.0" in api.get("/metrics").text
