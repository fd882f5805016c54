from argparse import ArgumentParser
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from agents.policy.policy import LanguageModel
from cases.importing.problems import ImportRefused
from evaluation.backtesting.evaluate import evaluate
from evaluation.backtesting.policies import NamedPolicy
from evaluation.backtesting.truth import TruthError, read_answers, truth_file
from evaluation.bank.generate import generate, write_bank
from evaluation.management.arguments import (
    add_bank_options,
    add_model_options,
    add_policy_option,
    chosen_policy,
    model_rules,
    moment,
    positive,
)
from evaluation.models import Run
from evaluation.report.markdown import as_markdown


class Command(BaseCommand):
    help = (
        "Backtest a dataset folder, or else a synthetic bank, and score it against the known answers. "
        "Prints the report as Markdown, and stores it for the Evaluation page and /api/eval/report."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "dataset", type=Path, nargs="?", metavar="DIR", help="a folder with DIR.truth.csv beside it"
        )
        parser.add_argument("--truth", type=Path, metavar="FILE", help="the folder's answers, if they are elsewhere")
        parser.add_argument("--from", dest="start", type=moment, metavar="TIME", help="learn before it, score from it")
        add_policy_option(parser)
        add_model_options(parser)
        parser.add_argument("--repeats", type=positive, default=1, help="runs with --llm, to show their variance")
        parser.add_argument("--out", type=Path, metavar="FOLDER", help="also write report.json and report.md there")
        add_bank_options(parser)

    def handle(self, *, dataset: Path | None, truth: Path | None, out: Path | None, **options: Any) -> None:
        if options["repeats"] > 1 and not options["llm"]:
            raise CommandError("--repeats needs --llm: without a language model, every run gives the same result.")
        options["policy"] = chosen_policy(options["policy"])
        options["llm"] = model_rules(options, options["policy"].policy)
        if truth and not dataset:
            raise CommandError("--truth needs the dataset folder whose answers it holds.")
        try:
            if out:
                out.mkdir(parents=True, exist_ok=True)
            run = self._folder(dataset, truth, **options) if dataset else self._bank(**options)
            markdown = as_markdown(run.report)
            if out:
                (out / "report.json").write_text(run.report.as_json(), encoding="utf-8")
                (out / "report.md").write_text(markdown, encoding="utf-8")
        except (ImportRefused, TruthError, OSError) as error:
            raise CommandError(str(error)) from error
        if options["verbosity"]:
            self.stdout.write(markdown)
            self.stderr.write(f"Stored as {run.get_absolute_url()}", style_func=str)

    def _folder(
        self,
        dataset: Path,
        truth: Path | None,
        *,
        policy: NamedPolicy,
        start: datetime | None,
        llm: LanguageModel | None,
        repeats: int,
        **options: Any,
    ) -> Run:
        answers = read_answers(truth or truth_file(dataset))
        name = dataset.resolve().name
        return evaluate(
            dataset=dataset, name=name, answers=answers, policy=policy, start=start, llm=llm, repeats=repeats
        )

    def _bank(self, *, seed: int, cases: int, history: int, start: datetime | None, **options: Any) -> Run:
        bank = generate(seed=seed, cases=cases, history=history)
        with TemporaryDirectory() as temporary:
            write_bank(bank, folder := Path(temporary, f"synthetic bank, seed {seed}"))
            return self._folder(folder, None, start=start or (bank.starts if history else None), **options)
