"""Learning from outcomes, and the speed of verdicts under the promoted model."""

from collections.abc import Iterator
from datetime import timedelta
from itertools import cycle, islice

from evaluation.bank.generate import DEFAULT_END
from evaluation.bank.world import stamp
from evaluation.benchmark import filling, intake
from evaluation.benchmark.bench import Bench
from evaluation.benchmark.measurements import BenchmarkError, Measurement, seconds

MODELS = "/admin/agents/modelversion"


def promoted_model(bench: Bench) -> Iterator[Measurement]:
    installation, number = bench.installation, bench.size.batched
    _load_outcomes(bench, number)
    yield Measurement(f"Measuring {number:,} past alerts with outcomes", seconds(installation.wait_for_jobs), "s")
    bench.browser.post(f"{MODELS}/train/")
    yield Measurement("Training a challenger on them", seconds(installation.wait_for_jobs), "s")
    model = installation.value("SELECT id FROM agents_modelversion WHERE purpose = 'verdicts' ORDER BY version DESC")
    bench.browser.post(f"{MODELS}/{model}/promote/", reason=filling.REASON)
    bench.browser_of("second-admin").post(f"{MODELS}/{model}/confirm/")
    if model != installation.value("SELECT model FROM agents_scoring ORDER BY model NULLS LAST"):
        raise BenchmarkError("The challenger could not be promoted.")
    yield from intake.batches(bench, "with a promoted model", multiple=4)
    bench.browser.post(f"{MODELS}/{model}/retire/", reason=filling.REASON)


def _load_outcomes(bench: Bench, number: int) -> None:
    """The bank's alerts over again under new ids, each with its answer."""
    labels = {answer.alert: answer.label for answer in bench.bank.answers if answer.label != "ambiguous"}
    answered = [alert for alert in bench.bank.tables["alerts"] if alert["id"] in labels]
    known_at, alerts, outcomes = stamp(DEFAULT_END + timedelta(days=1)), [], []
    for alert in islice(cycle(answered), number):
        alerts.append(alert | {"id": bench.new_id()})
        outcomes.append({"alert": alerts[-1]["id"], "label": labels[alert["id"]], "known_at": known_at})
    filling.load(bench, alerts=alerts, outcomes=outcomes)
