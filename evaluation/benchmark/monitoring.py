"""Transactions from their arrival until they are monitored and their alerts decided, and a verdict on much cash."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from typing import Any

from evaluation.bank.generate import DEFAULT_END
from evaluation.bank.world import stamp
from evaluation.benchmark import intake
from evaluation.benchmark.bench import TRANSFER_COLUMNS, Bench
from evaluation.benchmark.measurements import Measurement, seconds

BATCH = 500
Transaction = dict[str, Any]


def _next_days(bench: Bench, number: int) -> list[Transaction]:
    """The bank's latest transactions over again, under new ids and a month later each time."""
    latest = sorted(bench.bank.tables["transactions"], key=lambda row: row["occurred_at"])[-number:]
    start = DEFAULT_END + timedelta(days=30 * next(bench.rounds))
    return [
        {name: value for name, value in row.items() if value}
        | {"id": bench.new_id(), "occurred_at": stamp(start + timedelta(days=30 * place / len(latest)))}
        for place, row in enumerate(latest)
    ]


def throughput(bench: Bench) -> Iterator[Measurement]:
    rows = _next_days(bench, bench.size.batched)
    rate = len(rows) / seconds(bench.api.monitor_all, rows, BATCH)
    what = f"Batches of {BATCH}, {len(rows):,} transactions, arrival to monitored"
    yield Measurement(what, rate, "rows/s", at_least=round(10 * bench.baseline))

    rng, customers = bench.rng, 2 * bench.size.hub_rows

    def purchase(number: int, fewest_days_ago: int) -> tuple[object, ...]:
        when, amount = bench.moment(fewest_days_ago, fewest_days_ago + 1), f"{rng.lognormvariate(3.6, 1):.2f}"
        return bench.new_id(), when, f"SYN-one-{number}", f"SYN-shop-{number % 999}", amount, "USD", "card"

    history = bench.write_transfers("many", (purchase(number, 30) for number in range(customers)))
    bench.installation.command("import_data", "--history", history)
    chosen = rng.sample(range(customers), min(customers, bench.size.batched))
    rows = [dict(zip(TRANSFER_COLUMNS, purchase(number, 0), strict=True)) for number in chosen]
    rate = len(rows) / seconds(bench.api.monitor_all, rows, BATCH)
    what = f"The same, each another customer's among {customers:,}"
    yield Measurement(what, rate, "rows/s", at_least=round(5 * bench.baseline))


def waiting_meanwhile(bench: Bench) -> Iterator[Measurement]:
    """A verdict in the call, while as many transactions arrive as payments are asked about."""
    rows = _next_days(bench, 10 * bench.size.repeats)

    def feed() -> None:
        for first in range(0, len(rows), intake.PAYMENTS_A_SECOND):
            bench.api.call("/api/transactions", rows[first : first + intake.PAYMENTS_A_SECOND])
            time.sleep(1)

    with ThreadPoolExecutor(1) as pool:
        feeding = pool.submit(feed)
        yield from intake.waiting(bench, "while monitoring runs")
        feeding.result()


def much_cash(bench: Bench) -> Iterator[Measurement]:
    costs = []
    for number in (bench.size.hub_rows // 200, bench.size.hub_rows // 20):
        account = f"SYN-cash-{number}"
        rows = [
            (bench.new_id(), bench.moment(0, 120), "", account, bench.rng.randrange(1500, 9900), "USD", "cash")
            for _ in range(number)
        ]
        bench.installation.command("import_data", "--history", bench.write_transfers(account, rows))
        costs.append(min(seconds(bench.api.decide_one, bench.alert_on(account)) for _ in range(3)))
    yield Measurement(
        f"A verdict on {number:,} cash deposits, against a tenth as many", costs[1] / costs[0], "times", at_most=12
    )
