"""A verdict depends on what was known at its alert's time, and on nothing else."""

import random

import pytest

from agents import panel, supervisor
from agents.learning.signal_words import WORDS
from cases import jobs
from cases.ledger.loading import current_position, loading
from cases.ledger.tables import TABLES
from evaluation.bank.generate import generate

DATED_BY = {"transactions": "occurred_at", "links": "seen_at", "outcomes": "known_at", "alerts": "raised_at"}


@pytest.fixture(scope="module")
def bank():
    tables = generate(seed=5, cases=50, history=50).tables
    return {name: [table.clean(row) for row in tables.get(name, [])] for name, table in TABLES.items()}


def store(bank, keep):
    with loading(source="tests", actor="system:tests") as load:
        for name, rows in bank.items():
            dated = DATED_BY.get(name)
            load.add(TABLES[name], (row for row in rows if not dated or keep(getattr(row, dated))))
    jobs.run_due_jobs("study")


def conclusions(alerts):
    active = supervisor.in_force()
    dossiers = panel.investigate(alerts, active.policy, current_position())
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
    assert {key: one for alert in alerts[::3] for key, one in conclusions([alert]).items()}.items() <= before.items()


def test_every_signal_has_plain_words_or_a_reason(bank, db):
    store(bank, lambda time: True)
    for dossier in panel.investigate(bank["alerts"], supervisor.in_force().policy, current_position()):
        for finding in dossier.findings.values():
            assert finding.signals.keys() <= WORDS.keys() | {reason.code for reason in finding.reasons}
