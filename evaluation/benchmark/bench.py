"""What the benchmark's sections share: the running product, its data, and alerts to send it."""

import csv
from collections import deque
from collections.abc import Iterable
from dataclasses import replace
from datetime import timedelta
from functools import cached_property
from itertools import count, cycle, islice
from pathlib import Path
from random import Random

import msgspec

from cases.importing.formats.detection import open_reading
from cases.importing.options import Options
from cases.ledger.rows import AlertRow
from cases.ledger.tables import ALERTS
from evaluation.bank.generate import DEFAULT_END, generate, write_bank
from evaluation.bank.world import stamp
from evaluation.benchmark.clients import Alert, Api, Browser
from evaluation.benchmark.installation import Installation
from evaluation.benchmark.measurements import BenchmarkError, Size

TRANSFER_COLUMNS = ("id", "occurred_at", "from_account", "to_account", "amount", "currency", "channel")


class Bench:
    def __init__(self, installation: Installation, size: Size, seed: int, dataset: Path | None, baseline: int) -> None:
        self.installation, self.size, self.dataset, self.baseline = installation, size, dataset, baseline
        self.seed, self.rng = seed, Random(seed)
        self.bank = generate(seed=seed, cases=size.bank_cases)
        self.api = Api(installation.port, installation.command("create_api_key", "benchmark").output.split()[-1])
        self.alerts: list[Alert] = [{k: v for k, v in alert.items() if v} for alert in self.bank.tables["alerts"]]
        self.few_cases_times: dict[str, list[float]] = {}
        self.subjects: dict[str, object] = {}  # whose pages are timed
        self.rounds = count()
        self._serial = count()

    @cached_property
    def browser(self) -> Browser:
        return self.browser_of("admin")

    def browser_of(self, username: str) -> Browser:
        return Browser(self.installation.port, username, self.installation.passwords[username])

    def write_bank_ledger(self) -> Path:
        folder = self.installation.folder / "ledger"
        write_bank(replace(self.bank, tables=self.bank.tables | {"alerts": []}), folder)
        return folder

    def write_transfers(self, name: str, rows: Iterable[tuple[object, ...]]) -> Path:
        """A dataset folder holding only these transactions."""
        folder = self.installation.folder / name
        folder.mkdir()
        with (folder / "transactions.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([TRANSFER_COLUMNS, *rows])
        return folder

    def moment(self, fewest_days_ago: float, most_days_ago: float) -> str:
        return stamp(DEFAULT_END - timedelta(days=self.rng.uniform(fewest_days_ago, most_days_ago)))

    def use_alerts_of(self, dataset: Path) -> None:
        records = open_reading(table_file(dataset, "alerts"), Options()).records()
        latest = deque((row for _, row in records if isinstance(row, AlertRow)), maxlen=self.size.batched)
        self.alerts = [
            {name: value for name, value in msgspec.to_builtins(row).items() if name in ALERTS.columns}
            for row in latest
        ]

    def new_id(self) -> str:
        return f"SYN-B{next(self._serial)}"

    def fresh_alerts(self, number: int) -> list[Alert]:
        """Real alerts under new ids, so that each opens a case."""
        return [alert | {"id": self.new_id()} for alert in islice(cycle(self.alerts), number)]

    def alert_on(self, account: str, transaction: str | None = None) -> Alert:
        return {"id": self.new_id(), "raised_at": stamp(DEFAULT_END), "account": account, "transaction": transaction}


def table_file(dataset: Path, table: str) -> Path:
    if path := next(dataset.glob(f"{table}.*"), None):
        return path
    raise BenchmarkError(f"{dataset} is not a dataset folder with {table}.")
