from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from evaluation.backtesting.truth import truth_file
from evaluation.bank.generate import generate, write_bank
from evaluation.management.arguments import add_bank_options


class Command(BaseCommand):
    help = "Write a synthetic case bank as a dataset folder, with its answers beside it in DIR.truth.csv."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_bank_options(parser)
        parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="a new or empty folder")

    def handle(self, *, seed: int, cases: int, history: int, out: Path, **options: Any) -> None:
        try:
            if out.exists() and any(out.iterdir()):
                raise CommandError(f"{out} is not empty. Name a new folder, so that nothing is overwritten.")
            bank = generate(seed=seed, cases=cases, history=history)
            write_bank(bank, out)
        except OSError as error:
            raise CommandError(f"Cannot write the bank: {error}") from error
        counts = ", ".join(f"{len(rows):,} {table}" for table, rows in bank.tables.items() if rows)
        self.stdout.write(f"Wrote synthetic data to {out}: {counts}. Answers are in {truth_file(out)}.")
        if history:
            self.stdout.write(f"To learn from the history, backtest with --from {bank.starts.date()}.")
