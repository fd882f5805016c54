import pytest


@pytest.fixture(autouse=True)
def quick_intervals(monkeypatch):
    monkeypatch.setattr("evaluation.report.ranking.RESAMPLES", 15)
