from typing import Any

from django.core.management.base import BaseCommand, CommandError

from cases.importing.problems import ImportRefused
from evaluation.backtesting.runs import request_run
from evaluation.bank.demo import DemoCaseRefusedError, load_demo


class Command(BaseCommand):
    help = "Load the synthetic demo bank, dated up to today. Running it again changes nothing."
    requires_system_checks = []

    def handle(self, **options: Any) -> None:
        try:
            loaded = load_demo()
        except (ImportRefused, DemoCaseRefusedError) as error:
            raise CommandError(f"The demo clashes with rows already in the ledger. {error}") from error
        if loaded is None:
            self.stdout.write("The synthetic demo bank is already loaded.")
            return
        request_run(seed=901, cases=300)  # so that the Evaluation page has something to show
        history = (
            f"{loaded.history} earlier alerts with outcomes"
            if loaded.history
            else "no outcomes, because the ledger holds other data that they would mislead"
        )
        self.stdout.write(
            f"Loaded {loaded.submitted} synthetic cases and {history}. Submit {loaded.waiting} more at /demo."
        )
