"""From submission to a durable verdict: under load, when idle, over a WebSocket, and for a long time."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from statistics import mean, quantiles

import msgspec
from websockets.sync.client import connect

from cases.api.limits import MAX_WAIT_MS
from cases.lifecycle.events import VerdictReached
from evaluation.benchmark.bench import Bench
from evaluation.benchmark.clients import PATIENCE_SECONDS
from evaluation.benchmark.measurements import BenchmarkError, Measurement, p95_ms, seconds

IDLE_SECONDS = 0.03
PAYMENTS_A_SECOND = 50
# For something that climbs without end, a tenth in half a soak is soon a great deal.
FLAT = 1.1


def batches(bench: Bench, how: str = "under the starting rules", *, multiple: float = 5) -> Iterator[Measurement]:
    number, stored = bench.size.batched, bench.installation.database_bytes()
    rate = number / seconds(bench.api.decide_all, bench.fresh_alerts(number), 200)
    what = f"Batches of 200, {number:,} alerts to their verdicts, {how}"
    yield Measurement(what, rate, "cases/s", at_least=round(multiple * bench.baseline))
    grown = bench.installation.database_bytes() - stored
    yield Measurement("Their storage, with indexes", grown / number / 1000, "kB a case", at_most=8)


def singles(bench: Bench) -> Iterator[Measurement]:
    number = bench.size.singles
    rate = number / seconds(bench.api.decide_all, bench.fresh_alerts(number), 1)
    what = f"Single, {number:,} alerts to their verdicts"
    yield Measurement(what, rate, "cases/s", at_least=round(1.5 * bench.baseline))


def latency(bench: Bench) -> Iterator[Measurement]:
    times = []
    for alert in bench.fresh_alerts(5 * bench.size.repeats):
        time.sleep(IDLE_SECONDS)
        times.append(seconds(bench.api.decide_one, alert))
    yield Measurement("One alert when idle, submission to verdict by polling, p95", p95_ms(times), "ms", at_most=50)


def waiting(bench: Bench, when: str = "with nothing else to do") -> Iterator[Measurement]:
    alerts, start = bench.fresh_alerts(10 * bench.size.repeats), time.perf_counter()

    def held_for(number: int) -> float:
        # Timed from when the payment was due, so that a slow answer cannot hide by putting off the next call.
        due = start + number / PAYMENTS_A_SECOND
        time.sleep(max(due - time.perf_counter(), 0))
        if "decision" not in bench.api.call(f"/api/cases?wait={MAX_WAIT_MS}", alerts[number]):
            raise BenchmarkError(f"A call had no verdict after {MAX_WAIT_MS:,} ms.")
        return time.perf_counter() - due

    with ThreadPoolExecutor(PAYMENTS_A_SECOND) as pool:
        p99 = quantiles(pool.map(held_for, range(len(alerts))), n=100, method="inclusive")[-1]
    yield Measurement(
        f"A verdict in the call, at {PAYMENTS_A_SECOND} a second, {when}, p99", 1000 * p99, "ms", at_most=100
    )


def websocket(bench: Bench) -> Iterator[Measurement]:
    def follow(case: str) -> None:
        address = f"ws://127.0.0.1:{bench.api.port}/ws/cases/{case}"
        with connect(address, additional_headers=bench.api.authorization, proxy=None) as socket:
            while msgspec.json.decode(socket.recv(PATIENCE_SECONDS))["kind"] != VerdictReached.kind:
                pass

    live, replayed = [], []
    for alert in bench.fresh_alerts(2 * bench.size.repeats):
        began = time.perf_counter()
        follow(case := bench.api.call("/api/cases", alert)["id"])
        live.append(time.perf_counter() - began)
        replayed.append(seconds(follow, case))
    yield Measurement("WebSocket, submission to the verdict's event, p95", p95_ms(live), "ms")
    yield Measurement("WebSocket, connecting and replaying a trace, p95", p95_ms(replayed), "ms", at_most=150)


def soak(bench: Bench) -> Iterator[Measurement]:
    end, samples = time.monotonic() + bench.size.soak_seconds, list[float]()
    while time.monotonic() < end or len(samples) < 4:
        bench.api.decide_all(bench.fresh_alerts(bench.size.bank_cases))
        samples.append(bench.installation.memory_mb())
    # The first quarter is left out: caches and the database's buffers are still filling.
    quarter = len(samples) // 4
    cases = len(samples) * bench.size.bank_cases
    yield Measurement(f"Memory of all processes, peak over a soak of {cases:,} cases", max(samples), "MB", at_most=1500)
    climb = mean(samples[-quarter:]) / mean(samples[quarter : 2 * quarter])
    yield Measurement("Memory in the soak's last quarter against its second", climb, "times", at_most=FLAT)
