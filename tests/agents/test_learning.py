import csv
import random
from datetime import timedelta

import pytest
from django.core.cache import cache
from django.utils import timezone
from msgspec.structs import replace
from sklearn.metrics import roc_auc_score

from agents.learning.examples import Labelled, TooFewOutcomesError, matured, weighted
from agents.learning.jobs import schedule_learning
from agents.learning.promotion import PromotionError, confirm_promotion, propose_promotion, retired_by, stop_using
from agents.learning.training import audit_rules, train_challenger
from agents.learning.versions import training_of
from agents.models import Example, ModelVersion
from agents.panel.supervisor import in_force
from agents.policy.policy import Budgets
from agents.policy.versions import activate_policy, active_policy, propose_policy
from cases import jobs
from cases.lifecycle.events import VerdictReached
from cases.log.reading import read_kind
from cases.log.verifying import verify
from cases.models import Case
from evaluation.backtesting.backtest import backtest
from sentry_site.accounts.roles import Role
from tests.ledgers import NOW, ago, alert, investigate, load, payment, steady_history

START = NOW - timedelta(days=20)


@pytest.fixture
def second_admin(user_with):
    return user_with(Role.COMPLIANCE_ADMIN)


def dataset(count=600, *, shuffled=False, changes_days_ago=0):
    """Small card payments that the starting rules approve, of which those over $70 are fraud.

    After the change, so are those under $20.
    """
    draw, tables = random.Random(7), {"transactions": [], "alerts": [], "outcomes": []}
    for n in range(count):
        days, amount = 120 * (1 - n / count), draw.uniform(75, 100) if draw.random() < 0.32 else draw.uniform(5, 60)
        row = payment(f"u{n}", f"m{n}", f"{amount:.2f}", ago(days), "card")
        fraud = draw.random() < 0.3 if shuffled else amount > 70 or (days < changes_days_ago and amount < 20)
        tables["transactions"] += [payment(f"u{n}", "grocer", 90, ago(days + 9 * k), "card") for k in range(1, 5)] + [
            row
        ]
        tables["alerts"].append(alert(f"u{n}", transaction=row["id"], raised_at=ago(days)))
        tables["outcomes"].append(
            {"transaction": row["id"], "label": "fraud" if fraud else "legitimate", "known_at": ago(days - 3)}
        )
    return tables


def replayed(tables, folder, start=START):
    folder.mkdir()
    for name, rows in tables.items():
        with (folder / f"{name}.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
    with backtest(folder, start=start) as run:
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


def example(days_ago, fraud, wait, source="reported", decision=None):
    raised = NOW - timedelta(days=days_ago)
    return Labelled(
        "a", raised, raised + timedelta(days=wait), fraud, source, decision, None, "escalate", 50, "u", None
    )


def worth_of_frauds(sample):
    return sum(trial.worth for trial in sample.trials([50] * len(sample.cases), fraud=True))


def test_a_period_where_only_fraud_is_known_yet_is_not_trained_on():
    old = [example(200, False, 90), example(150, False, 90), example(120, True, 5)]
    assert matured([*old, example(30, True, 5)], NOW) == old


def test_a_sampled_case_stands_for_the_unseen_and_weakens_the_bound(db):
    load(transactions=steady_history("a"))
    investigate(*(alert("a") for _ in range(50)))
    sample = weighted(
        [example(0, False, 0, "sample", "auto_approve")] + [example(0, True, 0, "review", "escalate")] * 200
    )
    assert (sample.weights[:2], worth_of_frauds(sample)) == ([50, 1], pytest.approx(4))


def test_imported_history_keeps_its_worth_beside_live_cases_without_outcomes(db):
    load(transactions=steady_history("a"))
    investigate(*(alert("a") for _ in range(5)))
    sample = weighted([example(9, True, 3)] * 136 + [example(0, True, 0, "review", "escalate")] * 3)
    assert worth_of_frauds(sample) == 136


def test_too_few_outcomes_train_no_model(db):
    with pytest.raises(TooFewOutcomesError, match="needs 20 of each"):
        train_challenger()


def test_the_rules_lose_a_broken_budget_and_a_promoted_model_takes_over(compliance_admin, second_admin, client):
    assert live_case(95, "first").verdict.decision == "auto_approve"
    load(**dataset())
    jobs.run_due_jobs("study")
    cache.delete("learning:audited")
    schedule_learning()
    jobs.run_due_jobs("audit_rules", "train")
    assert [ground.code for ground in live_case(20, "second").verdict.grounds] == ["over_budget"]

    challenger = ModelVersion.objects.get()
    training = training_of(challenger.id)
    assert training.model.frauds.worth == training.model.trained_on.frauds
    assert training.performance.missed <= 0.02 < training.incumbent.missed
    client.force_login(compliance_admin)
    page = f"/admin/agents/modelversion/{challenger.id}"
    assert "Starting rules" in client.get(f"{page}/change/").text
    assert "Of the latest 2 cases, 1 would be decided otherwise" in client.get(f"{page}/promote/").text
    client.post(f"{page}/promote/", {"reason": "Better on past cases"})
    assert "confirmed by another admin" in client.post(f"{page}/confirm/").text
    assert in_force().learned.model is None
    client.force_login(second_admin)
    assert "Better on past cases" in client.get(f"{page}/confirm/").text
    client.post(f"{page}/confirm/")

    low, high = live_case(20, "third"), live_case(95, "fourth")
    assert (low.verdict.decision, low.model_version) == ("auto_approve", 1)
    assert high.verdict.risk > 90
    assert "Transaction pattern raised the score. What weighed most: the" in high.verdict.grounds[1].text
    assert in_force().learned.model.thresholds(Budgets(missed_fraud=0.001)).approve_below is None

    load(customers=[{"id": "c", "name": "Name", "kyc_flags": "sanctions"}], accounts=[{"id": "fifth", "customer": "c"}])
    stopped = live_case(20, "fifth").verdict
    assert (stopped.decision, stopped.risk) == ("escalate", low.verdict.risk)

    investigate(*(alert("fourth") for _ in range(100)))
    audit_rules(timezone.now())
    jobs.enqueue("audit_rules", [None])
    jobs.run_due_jobs("audit_rules")
    assert "Drifted" in client.get("/dashboard").text
    stop_using(model=challenger, reason="Drift", admin=compliance_admin)
    assert live_case(20, "sixth").model_version is None
    assert verify().problems == []


@pytest.fixture
def promoted(compliance_admin, second_admin):
    load(**dataset(450))
    jobs.run_due_jobs("study")
    model = train_challenger()
    propose_promotion(model=model, reason="Better", admin=compliance_admin)
    confirm_promotion(model=model, admin=second_admin)
    return model


def run_schedule():
    cache.delete("learning:audited")
    schedule_learning()
    jobs.run_due_jobs("audit_rules", "remeasure", "train")


def test_a_model_approves_no_concern_that_it_never_learnt_from(promoted):
    load(customers=[{"id": "c", "name": "Name", "kyc_status": "failed"}], accounts=[{"id": "odd", "customer": "c"}])
    usual, odd = live_case(20, "usual").verdict, live_case(20, "odd").verdict
    assert (usual.decision, odd.decision, odd.grounds[0].code) == ("auto_approve", "escalate", "unfamiliar")
    assert odd.risk == usual.risk


def test_outcomes_tighten_a_promoted_model(promoted, compliance_admin, client):
    assert live_case(20, "before").verdict.decision == "auto_approve"
    for n in range(4):
        live_case(20, f"missed{n}")
    missed = Case.objects.filter(account__startswith="missed")
    load(outcomes=[{"alert": case.alert, "label": "fraud", "known_at": ago()} for case in missed])
    jobs.run_due_jobs("study")
    run_schedule()
    after = live_case(20, "after")
    assert (after.model_version, after.verdict.decision) == (1, "escalate")
    assert "It approved 100% of the fraud reported since its training (4 in all)" in after.verdict.grounds[0].text
    client.force_login(compliance_admin)
    assert "Later outcomes have tightened the model" in client.get("/dashboard").text
    assert verify().problems == []


def test_a_change_of_inputs_retires_the_model_and_measures_the_examples_again(
    promoted, compliance_admin, second_admin, client
):
    policy = active_policy().policy
    changed = replace(policy, detection=replace(policy.detection, review_days=10))
    assert (retired_by(changed), retired_by(replace(policy, budgets=Budgets(missed_fraud=0.03)))) == ([promoted], [])
    activate_policy(
        version=propose_policy(policy=changed, note="x", admin=compliance_admin).version, admin=second_admin
    )
    assert live_case(20, "after").model_version is None
    with pytest.raises(TooFewOutcomesError, match="450 past alerts are still to be measured again"):
        train_challenger()

    run_schedule()
    client.force_login(compliance_admin)
    assert "Model 1 is retired" in client.get("/dashboard").text
    with pytest.raises(PromotionError, match="changed meaning"):
        propose_promotion(model=promoted, reason="Again", admin=compliance_admin)
    run_schedule()
    [inputs] = {*Example.objects.values_list("inputs", flat=True)}
    assert (Example.objects.count(), ModelVersion.objects.get(version=2).inputs) == (450, inputs)
    assert inputs != promoted.inputs
    assert verify().problems == []


def test_a_backtest_stops_approving_a_new_fraud_once_it_is_reported(django_db_blocker, tmp_path):
    tables = dataset(800, changes_days_ago=30)
    with django_db_blocker.unblock():
        verdicts = replayed(tables, tmp_path / "changing", start=NOW - timedelta(days=40))
    made = {row["id"]: row["occurred_at"] for row in tables["transactions"]}
    decided = zip(verdicts.items(), labels(tables, verdicts), strict=True)
    approved = [(made[row], fraud) for (row, verdict), fraud in decided if verdict.decision == "auto_approve"]
    assert len(approved) > 30
    assert ago(30) < max(time for time, fraud in approved if fraud) < ago(24)


def test_removing_what_came_after_an_alert_leaves_its_score(django_db_blocker, tmp_path):
    tables, cut = dataset(600), ago(12)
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
