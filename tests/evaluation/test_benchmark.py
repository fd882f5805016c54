import io
from uuid import uuid4

import pytest
from django.core.management import CommandError, call_command

from evaluation.benchmark.installation import Installation
from evaluation.benchmark.measurements import Measurement
from evaluation.benchmark.pages import routed_paths


def test_the_throwaway_home_never_reaches_the_operators_services(tmp_path, monkeypatch):
    for name in ("DATABASE_URL", "REDIS_URL", "SENTRYDESK_LLM_BASE_URL", "SENTRYDESK_HOME"):
        monkeypatch.setenv(name, "the operator's")
    environment = Installation(tmp_path).environment()
    assert "the operator's" not in environment.values()
    assert environment["SENTRYDESK_HOME"] == str(tmp_path / "home")


@pytest.mark.parametrize(
    ("target", "result"),
    [({"at_most": 50}, "MISSED"), ({"at_most": 70}, "met"), ({"at_least": 70}, "MISSED"), ({}, "")],
)
def test_a_figure_is_marked_against_its_target(target, result):
    assert str(Measurement("Latency", 60, "ms", **target)).split("|")[-2].strip() == result


def test_a_folder_without_alerts_is_refused_before_anything_starts(tmp_path):
    with pytest.raises(CommandError, match="not a dataset folder with alerts"):
        call_command("benchmark", dataset=tmp_path, stdout=io.StringIO())


def test_the_desks_pages_are_among_those_timed():
    one = uuid4()
    paths = set(routed_paths({"case_id": one, "investigation_id": one, "customer_id": "C1", "account_id": "A1"}))
    assert paths >= {"/investigations", "/find", "/notices", "/requests", "/cases/new", "/api/investigations"}
    assert paths >= {f"/investigations/{one}{part}" for part in ("", "/network", "/timeline", "/related", "/history")}
