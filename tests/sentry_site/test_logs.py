import json
import logging

import pytest

from sentry_site.observability.logs import PrivateFormatter

NAME = "Zebulon Quist"


def line(logger, message, *args, error=None, **options):
    record = logging.LogRecord(logger, logging.ERROR, __file__, 1, message, args, error and (type(error), error, None))
    return PrivateFormatter(**{"as_json": True} | options).format(record)


def test_our_own_message_keeps_its_ids():
    entry = json.loads(line("cases.jobs", "Job %s of kind %s failed", 7, "investigate"))
    assert (entry["level"], entry["logger"]) == ("ERROR", "cases.jobs")
    assert entry["message"] == "Job 7 of kind investigate failed"


@pytest.mark.parametrize("as_json", [True, False])
@pytest.mark.parametrize(
    "call",
    [
        ("django.request", "%s: %s", "Internal Server Error", f"/customers/{NAME}"),
        ("celery.app.trace", "Task %(name)s raised %(exc)s", {"name": "cases.work", "exc": NAME}),
        ("cases.jobs", "Failed: %s", ValueError(NAME)),
        ("uvicorn.error", ValueError(NAME)),
    ],
)
def test_what_libraries_and_exceptions_quote_is_withheld(call, as_json):
    written = line(*call, error=KeyError(NAME), as_json=as_json)
    assert NAME not in written
    assert "KeyError" in written


def test_detail_can_be_asked_for():
    assert NAME in line("cases.jobs", "Failed", error=KeyError(NAME), detailed=True)
