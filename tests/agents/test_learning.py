import csv
import random
from datetime import timedelta

import pytest
from django.core.cache import cache
from django.utils import timezone
from msgspec.structs import replace
from scipy.stats import binom
from sklearn.metrics import roc_auc_score

from agents.learning.bounds import Tail, breaks_budget, errors_allowed, trials_needed
from agents.learning.examples import Labelled, TooFewOutcomesError, matured, weighted
from agents.learning.jobs import schedule_learning
from agents.learning.training import audit_rules, train_challenger
from agents.learning.versions import learned, promote_model, training_of
from agents.models import ModelVersion
from agents.policy.policy import Budgets
from agents.policy.versions import active_policy, propose_policy
from cases import jobs
from cases.lifecycle.events import VerdictReached
from cases.log.reading import read_kind
from cases.log.verifying import verify
from cases.models import Case
from evaluation.backtesting.backtest import backtest
from tests.ledgers import NOW, ago, alert, investigate, load, payment, steady_history

START = NOW - timedelta(days=20)


def dataset(count=1500, *, shuffled=False):
    """Small card payments that the starting rules approve, of which those over $70 are fraud."""
    draw, tables = random.Random(7), {"transactions": [], "alerts": [], "outcomes": []}
    for n in range(count):
        days, amount = 120 * (1 - n / count), draw.uniform(75, 100) if draw.random() < 0.32 else draw.uniform(5, 60)
        row = payment(f"u{n}", f"m{n}", f"{amount:.2f}", ago(days), "card")
        fraud = draw.random() < 0.3 if shuffled else amount > 70
        tables["transactions"] += [payment(f"u{n}", "grocer", 90, ago(days + 9 * k), "card") for k in range(1, 5)] + [
            row
        ]
        tables["alerts"].append(alert(f"u{n}", transaction=row["id"], raised_at=ago(days)))
        tables["outcomes"].append(
            {"transaction": row["id"], "label": "fraud" if fraud else "legitimate", "known_at": ago(days - 3)}
        )
    return tables


def replayed(tables, folder):
    folder.mkdir()
    for name, rows in tables.items():
        with (folder / f"{name}.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
    with backtest(folder, start=START) as run:
        return {one.alert.transaction: one.verdict.verdict for one in run.results}


def labels(tables, verdicts):
    fraud = {row["transaction"]: row["label"] == "fraud" for row in tables["outcomes"]}
    return [fraud[transaction] for transaction in verdicts]


def live_case(amount, account):
    load(
        transactions=[
            *(payment(account, "grocer", 90, ago(9 * k), "card") for k in range(1, 5)),
            row := payment(account, f"m-{account}", amount, ago(), "card"),
        ]
    )
    [case] = investigate(alert(account, transaction=row["id"]))
    return read_kind(VerdictReached, [case.id])[0].payload


@pytest.mark.parametrize("trials", [0, 113, 114, 500, 20_000])
def test_the_errors_allowed_are_the_binomial_bound(trials):
    within = (
        [k for k in range(trials) if binom.cdf(k, trials, 0.02) <= 0.1]
        if trials < 1000
        else [binom.ppf(0.1, trials, 0.02) - 1]
    )
    assert errors_allowed(trials, 0.02, 0.9) == max(within, default=None)
    assert (errors_allowed(trials, 0.02, 0.9) is None) == (trials < trials_needed(0.02, 0.9))


def test_a_threshold_keeps_its_budget_as_often_as_it_promises():
    draw, runs = random.Random(3), 400
    tails = (Tail(sorted(draw.random() for _ in range(600)), [1 / 600] * 600, 600) for _ in range(runs))
    # Risks are uniform, so a threshold is its own true error rate.
    assert 0.9 <= sum(tail.threshold(0.02, 0.9) <= 0.02 for tail in tails) / runs < 0.99


def test_a_budget_is_broken_only_by_more_errors_than_chance_explains():
    assert [breaks_budget(errors, 200, 0.02, 0.9) for errors in (0, 5, 12)] == [False, False, True]


def example(days_ago, fraud, wait, source="reported", decision=None):
    raised = NOW - timedelta(days=days_ago)
    return Labelled(raised, raised + timedelta(days=wait), fraud, source, decision, "escalate", 50, "{}")


def test_a_period_where_only_fraud_is_known_yet_is_not_trained_on():
    old = [example(200, False, 90), example(150, False, 90), example(120, True, 5)]
    assert matured([*old, example(30, True, 5)], NOW) == old


def test_a_sampled_case_stands_for_the_unseen_and_weakens_the_bound(db):
    load(transactions=steady_history("a"))
    investigate(*(alert("a") for _ in range(50)))
    sample = weighted(
        [example(0, False, 0, "sample", "auto_approve")] + [example(0, True, 0, "review", "escalate")] * 200
    )
    assert (sample.weights[:2], sample.trials(fraud=True)) == ([50, 1], 4)


def test_too_few_outcomes_train_no_model(db):
    with pytest.raises(TooFewOutcomesError, match="needs 20 of each"):
        train_challenger()


def test_the_rules_lose_a_broken_budget_and_a_promoted_model_takes_over(compliance_admin, client):
    assert live_case(95, "first").verdict.decision == "auto_approve"
    load(**dataset())
    jobs.run_due_jobs("study")
    cache.delete("learning:audited")
    schedule_learning()
    jobs.run_due_jobs("audit_rules", "train")
    assert [ground.code for ground in live_case(20, "second").verdict.grounds] == ["over_budget"]

    challenger = ModelVersion.objects.get()
    training = training_of(challenger.id)
    assert learned().model is None
    assert training.model.trained_on.end < training.model.held_out.start
    assert training.performance.missed <= 0.02 < training.incumbent.missed
    client.force_login(compliance_admin)
    page = f"/admin/agents/modelversion/{challenger.id}"
    assert "Starting rules" in client.get(f"{page}/change/").text
    client.post(f"{page}/promote/", {"reason": "Better on the held-out cases"})

    low, high = live_case(20, "third"), live_case(95, "fourth")
    assert (low.verdict.decision, low.model_version) == ("auto_approve", 1)
    assert high.verdict.risk > 90
    assert "Transaction pattern raised the score. What weighed most: the" in high.verdict.grounds[1].text
    assert learned().model.thresholds(Budgets(missed_fraud=0.001)).approve_below is None

    load(customers=[{"id": "c", "name": "Name", "kyc_flags": "sanctions"}], accounts=[{"id": "fifth", "customer": "c"}])
    stopped = live_case(20, "fifth").verdict
    assert (stopped.decision, stopped.risk) == ("escalate", low.verdict.risk)

    investigate(*(alert("fourth") for _ in range(100)))
    audit_rules(timezone.now())
    jobs.enqueue("audit_rules", [None])
    jobs.run_due_jobs("audit_rules")
    assert "Drifted" in client.get("/dashboard").text
    promote_model(model=None, reason="Drift", admin=compliance_admin)
    assert live_case(20, "sixth").model_version is None
    assert verify().problems == []


def test_removing_what_came_after_an_alert_leaves_its_score(django_db_blocker, tmp_path):
    tables, cut = dataset(700), ago(12)
    dated_by = {"transactions": "occurred_at", "alerts": "raised_at", "outcomes": "known_at"}
    earlier = {name: [row for row in rows if row[dated_by[name]] <= cut] for name, rows in tables.items()}
    with django_db_blocker.unblock():
        whole, part = replayed(tables, tmp_path / "whole"), replayed(earlier, tmp_path / "part")
    assert 0 < len(part) < len(whole)
    assert part.items() <= whole.items()
    assert roc_auc_score(labels(tables, whole), [verdict.risk for verdict in whole.values()]) > 0.98


def test_shuffled_labels_give_chance_level_scores_and_almost_no_approvals(django_db_blocker, tmp_path):
    tables = dataset(shuffled=True)
    with django_db_blocker.unblock():
        verdicts = replayed(tables, tmp_path / "shuffled")
    assert 0.4 < roc_auc_score(labels(tables, verdicts), [verdict.risk for verdict in verdicts.values()]) < 0.6
    assert sum(verdict.decision == "escalate" for verdict in verdicts.values()) > 0.9 * len(verdicts)


def test_replaying_a_proposed_policy_shows_the_verdicts_that_would_change(compliance_admin, client):
    live_case(20, "small")
    live_case(95, "large")
    policy = active_policy().policy
    stricter = replace(policy, hard_stops=replace(policy.hard_stops, approval_limits={"USD": 50}))
    proposal = propose_policy(policy=stricter, note="A lower limit", admin=compliance_admin)
    client.force_login(compliance_admin)
    changes = client.get(f"/admin/agents/policyversion/{proposal.id}/change/?replay=200").context["changes"]
    assert [(change.case.account, change.proposed.decision) for change in changes] == [("large", "escalate")]
    assert not Case.objects.filter(decision="escalate").exists()
