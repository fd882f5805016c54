"""The demo: a small bank dated up to today, of which one case of each scenario is left for a newcomer to submit."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from cases import jobs
from cases.importing.importer import import_paths
from cases.ledger.labels import STUDY
from cases.ledger.tables import ALERTS
from cases.lifecycle import intake
from cases.models import Load
from evaluation.backtesting.truth import Label
from evaluation.bank.generate import Bank, generate, write_bank
from evaluation.bank.matters import generate_matters
from evaluation.bank.scene import Difficulty
from evaluation.bank.world import Row, stamp
from evaluation.models import BankCase
from sar.filing.institution import record_institution
from sar.models import Institution
from sentry_site.db import sql

SEED, CASES, HISTORY, DAYS = 4242, 250, 200, 10
ACTOR = "system:demo"
# Invented, and with the control code of FinCEN's test system, so that a demo report exports and cannot be filed.
INSTITUTION = {
    "name": "Synthetic Demo Bank",
    "address": "1 Example Street",
    "city": "Dayton",
    "region": "OH",
    "postcode": "45402",
    "contact_office": "Compliance Office",
    "contact_name": "BSA Officer",
    "phone": "937 555 0100",
    "tax_id": "98-7654321",
    "regulator": "2",
    "type": "2",
    "control_code": "TBSATEST",
}


class DemoCaseRefusedError(Exception):
    pass


@dataclass(frozen=True)
class Loaded:
    submitted: int
    waiting: int
    history: int


@transaction.atomic
def load_demo(*, cases: int = CASES, history: int = HISTORY) -> Loaded | None:
    """Loads the demo bank, or returns None where it is already there."""
    sql.execute("LOCK TABLE evaluation_bankcase IN EXCLUSIVE MODE", prepare=False)
    if BankCase.objects.exists():
        return None
    # Invented outcomes must not become the precedents and training data of someone's real alerts.
    history = 0 if Load.objects.exists() else history
    if history and not Institution.objects.exists():
        record_institution(Institution(**INSTITUTION), actor=ACTOR)
    bank = generate(seed=SEED, cases=cases, history=history, days=DAYS, end=timezone.now())
    earlier = [alert for alert in bank.tables["alerts"] if alert["raised_at"] < stamp(bank.starts)]
    matters = generate_matters(seed=SEED + 1, end=timezone.now())
    ledger = {name: rows + matters.tables.get(name, []) for name, rows in bank.tables.items()}
    with TemporaryDirectory() as temporary:
        folder = Path(temporary, "synthetic")
        write_bank(replace(bank, tables=ledger | {"alerts": earlier}), folder)
        import_paths([folder], actor=ACTOR, history=True)
    # Here rather than in a worker, or the cases below would be decided before their precedents exist.
    jobs.run_due_jobs(STUDY)
    answers = {answer.alert: answer for answer in bank.answers}
    listed = [_bank_case(alert, **vars(answers[alert["id"]])) for alert in bank.tables["alerts"][len(earlier) :]]
    waiting = {case.scenario: case for case in listed}.values()
    for case in waiting:
        case.held_back = True
    listed += [other for case in listed if not case.held_back for other in _repeat_alerts(case, bank)]
    listed += [
        _bank_case(alert, alert=alert["id"], label=Label.FRAUD, scenario=story, difficulty=Difficulty.EASY)
        for story, alerts in matters.alerts.items()
        for alert in alerts
    ]
    BankCase.objects.bulk_create(listed)
    submit_demo_cases([case for case in listed if not case.held_back], actor=ACTOR)
    return Loaded(len(listed) - len(waiting), len(waiting), history)


def _bank_case(row: Row, /, **answer: str) -> BankCase:
    submission = {column: value for column, value in row.items() if value}
    return BankCase(case_id=intake.case_id(row["id"]), submission=submission, **answer)


def _repeat_alerts(case: BankCase, bank: Bank) -> Iterator[BankCase]:
    """A monitor fires on each of a run of deposits, which gives the queue customers with several open alerts."""
    if (case.scenario, case.difficulty) != ("structuring", Difficulty.EASY):
        return
    alert = case.submission
    deposits = [row for row in bank.tables["transactions"] if row["to_account"] == alert["account"]]
    for number, row in enumerate([row for row in deposits if row["channel"] == "cash"][-3:-1], start=1):
        repeat = alert | {"id": f"{case.alert}-{number}", "raised_at": row["occurred_at"], "transaction": row["id"]}
        yield _bank_case(
            repeat, alert=repeat["id"], label=case.label, scenario=case.scenario, difficulty=case.difficulty
        )


def submit_demo_cases(cases: list[BankCase], *, actor: str) -> list[UUID]:
    """Sends the alerts through the ordinary intake. Sending one again gives the same case."""
    submissions = [intake.Submission(ALERTS.clean(case.submission)) for case in cases]
    results = intake.submit(submissions, actor=actor, synthetic=True)
    for case, result in zip(cases, results, strict=True):
        if isinstance(result, intake.Refused):
            raise DemoCaseRefusedError(f"Alert {case.alert} was refused: its {result.field} {result.problem}.")
    return [intake.case_id(case.alert) for case in cases]
