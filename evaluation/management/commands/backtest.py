import csv
from collections import Counter
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from agents.llm.panel.replaying import Account
from cases.importing.problems import ImportRefused
from cases.ledger.values import parse_time
from evaluation.backtesting.backtest import backtest
from evaluation.management.arguments import add_model_options, add_policy_option, chosen_policy, model_rules
from sentry_site.presentation.spreadsheets import inert


class Command(BaseCommand):
    help = "Replays a dataset folder's alerts through the panel, in a scratch database, and writes the decisions."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("dataset", type=Path, metavar="DIR")
        parser.add_argument("--from", dest="start", metavar="TIME", help="replay the alerts raised from then on")
        parser.add_argument("--out", type=Path, required=True, metavar="FILE")
        parser.add_argument(
            "--monitor",
            action="store_true",
            help="raise the alerts by monitoring the ledger, and ignore the folder's own",
        )
        add_policy_option(parser)
        add_model_options(parser)

    def handle(self, *args: Any, dataset: Path, start: str | None, out: Path, monitor: bool, **options: Any) -> None:
        try:
            time = parse_time(start) if start else None
        except ValueError as error:
            raise CommandError(f"--from {error}.") from error
        if out.is_dir() or not out.absolute().parent.is_dir():
            raise CommandError(f"--out must name a file in a folder that exists, and {out} does not.")
        policy = chosen_policy(options["policy"])
        llm, account, rows = model_rules(options, policy.policy), Account(), []
        try:
            with backtest(dataset, policy=policy, start=time, traces=bool(llm), llm=llm, monitor=monitor) as run:
                self.stderr.write(f"Under {policy.name}. {run.scoring}", style_func=str)
                for one in run.results:
                    verdict = one.verdict.verdict
                    alert = one.alert
                    raised = (
                        (inert(alert.account), alert.raised_at.isoformat(), inert(alert.rule or "")) if monitor else ()
                    )
                    rows.append((inert(alert.id), *raised, verdict.decision.value, verdict.risk, verdict.confidence))
                    account.add(one.trace)
        except ImportRefused as error:
            raise CommandError(str(error)) from error
        with out.open("w", encoding="utf-8", newline="") as file:
            columns = ("account", "raised_at", "rule") if monitor else ()
            csv.writer(file).writerows([("alert", *columns, "decision", "risk", "confidence"), *rows])
        counts = ", ".join(
            f"{count:,} {decision}" for decision, count in Counter(row[-3] for row in rows).most_common()
        )
        self.stdout.write(f"Wrote {len(rows):,} decisions to {out}{': ' if rows else ''}{counts}.")
        if llm:
            self.stdout.write(str(account))
