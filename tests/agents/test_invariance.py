"""A verdict depends on what was known at its alert's time, and on nothing else."""

import random

import pytest
from django.core.management import call_command

from agents.learning.signal_words import WORDS
from agents.panel import run, supervisor
from cases import jobs
from cases.ledger.loading import current_position, loading
from cases.ledger.tables import TABLES
from cases.lifecycle.events import FindingMade
from cases.lifecycle.findings import FindingState
from cases.log.reading import read_kind
from cases.log.verifying import verify
from cases.models import Case
from evaluation.backtesting.backtest import backtest
from evaluation.backtesting.monitoring import monitored_alerts
from evaluation.bank.generate import generate
from tests.ledgers import ago, alert, investigate, load, payment

DATED_BY = {"transactions": "occurred_at", "links": "seen_at", "outcomes": "known_at", "alerts": "raised_at"}


@pytest.fixture(scope="module")
def bank():
    tables = generate(seed=5, cases=50, history=50).tables
    return {name: [table.clean(row) for row in tables.get(name, [])] for name, table in TABLES.items()}


def store(bank, keep):
    with loading(source="tests", actor="system:tests") as open_load:
        for name, rows in bank.items():
            dated = DATED_BY.get(name)
            open_load.add(TABLES[name], (row for row in rows if not dated or keep(getattr(row, dated))))
    jobs.run_due_jobs("study")


def conclusions(alerts):
    active = supervisor.in_force()
    dossiers = run.investigate(alerts, active.policy, current_position())
    return {
        one.alert.id: (supervisor.conclude(one, active), [(f.risk, f.signals) for f in one.findings.values()])
        for one in dossiers
    }


def test_later_rows_and_the_size_and_order_of_a_batch_change_nothing(bank, db):
    alerts = sorted(bank["alerts"], key=lambda alert: alert.raised_at)[:70]
    cut = alerts[-1].raised_at
    store(bank, lambda time: time <= cut)
    before = conclusions(alerts)
    store(bank, lambda time: time > cut)
    assert len({verdict.verdict.decision for verdict, _ in before.values()}) == 3
    assert conclusions(random.Random(1).sample(alerts, len(alerts))) == before
    assert {key: one for single in alerts[::3] for key, one in conclusions([single]).items()}.items() <= before.items()


def test_every_signal_has_plain_words_or_a_reason(bank, db):
    store(bank, lambda time: True)
    for dossier in run.investigate(bank["alerts"], supervisor.in_force().policy, current_position()):
        for finding in dossier.findings.values():
            assert finding.signals.keys() <= WORDS.keys() | {reason.code for reason in finding.reasons}


@pytest.mark.parametrize("seed", range(3))
def test_no_specialist_or_monitored_signal_fails_on_an_odd_ledger(db, seed, caplog):
    draw = random.Random(seed)
    pick = draw.choice
    amounts = ["0", "0.000000000000000001", "1.5", "700", "9500", "10000", "250000", "9" * 20 + "." + "9" * 18]
    rows, alerts = [], []
    for group in range(40):
        accounts = [f"{group}-{n}" for n in range(pick([2, 5, 12]))]
        own_amounts, currencies = draw.sample(amounts, pick([1, 2, 8])), pick([["ETH"], ["USD"], ["USD", "BTC", "INR"]])
        channels, days = pick([[None], ["card"], ["cash", "crypto", "wire", "card"]]), pick([0, 3, 200])
        for _ in range(pick([1, 8, 60])):
            ends = draw.sample([pick(accounts), pick([None, *accounts])], 2)
            more = {"currency": pick(currencies), "status": pick(["completed", "completed", "declined"])}
            more |= {"mcc": pick([None, "6051"]), "to_country": pick([None, "IR"]), "from_country": pick([None, "US"])}
            rows.append(payment(*ends, pick(own_amounts), ago(draw.uniform(0, days)), pick(channels), **more))
        alerts += [
            alert(one, transaction=pick([None, rows[-1]["id"]]), device=pick([None, "0"])) for one in accounts[:3]
        ]
    subjects = [one["account"] for one in alerts]
    load(
        transactions=rows,
        customers=[
            {"id": str(n), "name": "N", "kind": "person", "expected_monthly_volume": pick(amounts)} for n in range(50)
        ],
        accounts=[
            {"id": one, "customer": str(draw.randrange(90)), "opened_at": ago(pick([-5, 0, 400]))} for one in subjects
        ],
        links=[
            {"account": one, "kind": "device", "value": str(draw.randrange(40)), "seen_at": ago(pick([0, 99]))}
            for one in subjects
        ],
        outcomes=[
            {"transaction": row["id"], "label": pick(["fraud", "legitimate"]), "known_at": ago()} for row in rows[::5]
        ]
        + [{"account": one, "label": "fraud", "known_at": ago(1)} for one in subjects[::7]],
    )
    cases = investigate(*alerts)
    assert all(case.decision for case in cases)
    findings = [event.payload.finding for event in read_kind(FindingMade, [case.id for case in cases])]
    assert [finding for finding in findings if finding.state is FindingState.FAILED] == []
    assert verify().problems == []
    assert monitored_alerts(supervisor.in_force(), None)
    assert [record.exc_info for record in caplog.records if record.levelname == "ERROR"] == []


def test_live_intake_reaches_the_verdicts_of_a_backtest(tmp_path, committing_db):
    call_command("generate_bank", seed=9, cases=40, out=(folder := tmp_path / "bank"))
    with backtest(folder) as replay:
        expected = {one.alert.id: (one.verdict.verdict.decision, one.verdict.verdict.risk) for one in replay.results}
    call_command("import_data", "--history", folder)
    jobs.run_due_jobs()
    assert {case.alert: (case.decision, case.risk) for case in Case.objects.all()} == expected
    assert len({decision for decision, _ in expected.values()}) == 3
