import time
from argparse import ArgumentParser
from collections import Counter
from pathlib import Path
from typing import Any

import psutil
from django.conf import settings
from django.core.management.base import BaseCommand, CommandError

from cases.importing.problems import ImportRefused
from evaluation.benchmark import plan
from evaluation.benchmark.bench import Bench, table_file
from evaluation.benchmark.installation import throwaway_installation
from evaluation.benchmark.measurements import SIZES, BenchmarkError, table_row
from evaluation.management.arguments import positive


class Command(BaseCommand):
    help = "Time every feature in a throw-away home on loopback, and print a table against the targets."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--size", choices=SIZES, default="small", help="the targets are set for full")
        parser.add_argument("--only", nargs="+", choices=plan.SECTIONS, default=plan.SECTIONS, help="these sections")
        parser.add_argument("--dataset", type=Path, metavar="DIR", help="put this folder's latest alerts under load")
        parser.add_argument("--seed", type=int, default=900, help="of the synthetic data")
        parser.add_argument("--baseline", type=positive, default=279, help="cases a second on this machine")

    def handle(self, *, size: str, only: list[str], dataset: Path | None, seed: int, baseline: int, **_: Any) -> None:
        began, results = time.monotonic(), Counter[bool | None]()
        try:
            if dataset:
                table_file(dataset, "alerts")
                table_file(dataset, "transactions")
            busy = psutil.cpu_percent(interval=0.5)
            self.stdout.write(f"Size {size}, on {settings.CORES} cores that were {busy:.0f}% busy at the start.\n\n")
            self.stdout.write(table_row("What", "Measured", "Target", "Result"))
            self.stdout.write(table_row("---", "---:", "---", "---"))
            with throwaway_installation() as installation:
                bench = Bench(installation, SIZES[size], seed, dataset, baseline)
                for step in plan.steps(only):
                    for measurement in step(bench):
                        self.stdout.write(str(measurement))
                        results[measurement.met] += 1
        except (BenchmarkError, ImportRefused) as error:
            raise CommandError(str(error)) from error
        self.stdout.write(
            f"\n{results[True]} targets met and {results[False]} missed, in {time.monotonic() - began:.0f} s."
        )
