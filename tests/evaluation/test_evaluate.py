import csv
import io
import json
import re

import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from agents.policy.policy import Budgets, Decisions, Policy
from agents.policy.versions import activate_policy, propose_policy
from cases.models import Case, Job
from evaluation.backtesting import runs
from evaluation.backtesting.backtest import backtest
from evaluation.backtesting.policies import policy_in_force
from evaluation.backtesting.truth import TruthError, read_answers
from evaluation.bank.generate import generate, write_bank
from evaluation.models import Run, RunCase
from sentry_site.accounts.roles import Role
from tests.plugins.endpoint import judging, says

MARKUP = "<b>a/b</b>"


@pytest.fixture
def dataset(tmp_path):
    bank = generate(seed=5, cases=14)
    bank.tables["alerts"][0]["rule"] = MARKUP
    write_bank(bank, tmp_path / "bank")
    return tmp_path / "bank"


def evaluate(*arguments):
    call_command("evaluate", *map(str, arguments), stdout=(out := io.StringIO()), stderr=io.StringIO())
    return out.getvalue()


def test_a_run_agrees_with_the_backtest_and_is_served_as_files_api_and_pages(
    dataset, tmp_path, api, client, compliance_admin, django_assert_max_num_queries
):
    assert api.get("/api/eval/report").status_code == 404
    printed = evaluate(dataset, "--out", tmp_path / "out")
    call_command("backtest", dataset, out=tmp_path / "decisions.csv", stdout=io.StringIO())
    decisions = {row["alert"]: row["decision"] for row in csv.DictReader((tmp_path / "decisions.csv").open())}
    assert dict(RunCase.objects.values_list("alert", "decision")) == decisions
    assert not Case.objects.exists()

    written, served = json.loads((tmp_path / "out/report.json").read_text()), api.get("/api/eval/report").json()
    assert printed == (tmp_path / "out/report.md").read_text()
    assert served == written | {"run": served["run"], "made_at": served["made_at"]}
    assert served["setting"]["synthetic"] is True
    assert served["overall"]["escalated"]["count"] == list(decisions.values()).count("escalate")
    assert len(served["ablations"]) == 5
    assert any(ablation["changed"] for ablation in served["ablations"])

    frauds = api.get("/api/eval/cases?label=fraud").json()["results"]
    assert len(frauds) == served["fraud"]["count"] == 4
    result = api.get(f"/api/eval/cases/{frauds[0]['alert']}").json()
    assert result["trace"][-1]["payload"]["verdict"]["decision"] == result["decision"]
    assert api.get("/api/eval/cases/unknown/alert").status_code == 404

    client.force_login(compliance_admin)
    run = Run.objects.get().get_absolute_url()
    assert client.get(run).text.count('class="chart"') == 4
    for path in ("/evaluation", run, f"{run}/cases", f"{run}/cases/{RunCase.objects.get(rule=MARKUP).pk}"):
        with django_assert_max_num_queries(6):
            page = client.get(path)
        assert page.status_code == 200
        assert "Synthetic" in page.text
        assert MARKUP not in page.text
    assert client.get(f"{run}.md").text == printed
    assert "No case matches" in client.get(f"{run}/cases?category=none").text


def test_alerts_without_answers_and_answers_known_too_early_are_questioned(db, dataset):
    truth = dataset.with_suffix(".truth.csv")
    lines = truth.read_text().splitlines()
    truth.write_text("\n".join(lines[:-1]))
    (dataset / "outcomes.csv").write_text(f"known_at,label,alert\n2020-01-01,fraud,{lines[1].split(',')[0]}\n")
    printed = evaluate(dataset)
    assert "Alerts with no answer are left out: 1." in printed
    assert "could read the answer: 1." in printed
    with pytest.raises(CommandError, match="Nothing can be scored"):
        evaluate(dataset, "--from", "2040-01-01")


def test_repeated_runs_show_a_model_changing_its_mind(db, dataset, llm, monkeypatch):
    # The first run's model talks nonsense, and the second's finds everything suspicious.
    models = iter([lambda asked: says("Lovely weather."), judging(risk=99)])

    def with_the_next_model(*arguments, **options):
        llm.model = next(models)
        return backtest(*arguments, **options)

    monkeypatch.setattr("evaluation.backtesting.evaluate.backtest", with_the_next_model)
    printed = evaluate(dataset, "--llm", "--llm-routing=every_case", "--repeats=2")
    report = Run.objects.get().report
    assert (report.failures.protocol, report.failures.infrastructure) == (14, 0)
    assert report.repeats.unstable.count >= report.overall.approved > 0
    assert "The language model was given 14 cases" in printed
    assert "Variation over 2 runs" in printed


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("alert;label\nA1;fraud", "needs the columns alert and label"),
        ("alert,label\nA1,maybe", "line 2: the label is 'maybe'"),
        ("alert,label\nA1,fraud\nA1,legitimate", "line 3: alert A1 already has another answer"),
    ],
)
def test_a_bad_truth_file_is_refused_with_its_line(tmp_path, text, cause):
    (path := tmp_path / "truth.csv").write_text(text)
    with pytest.raises(TruthError, match=cause):
        read_answers(path)


@pytest.mark.parametrize(
    ("arguments", "cause"), [(["--repeats=3"], "needs --llm"), (["missing"], "Cannot read the answers")]
)
def test_a_run_that_cannot_work_is_refused_before_it_starts(db, arguments, cause):
    with pytest.raises(CommandError, match=cause):
        evaluate(*arguments)


def test_a_run_uses_the_policy_in_force_and_names_it(dataset, user_with):
    first, second = user_with(Role.COMPLIANCE_ADMIN), user_with(Role.COMPLIANCE_ADMIN)
    policy = Policy(decisions=Decisions(approve_below=0), budgets=Budgets(missed_fraud=0.0004))
    activate_policy(version=propose_policy(policy=policy, note="Strict", admin=first).version, admin=second)
    printed = evaluate(dataset)
    assert "under policy version 2" in printed
    assert "the budget of 0.04%" in printed
    assert not RunCase.objects.filter(decision="auto_approve").exists()


def test_an_installation_that_never_started_has_the_default_policy(db):
    with connection.cursor() as cursor:
        cursor.execute("ALTER TABLE agents_policyversion RENAME TO not_yet_made")
    assert policy_in_force().name == "the default policy"


def test_a_run_can_use_a_policy_file_and_refuses_a_bad_one(dataset, db, tmp_path):
    call_command("export_policy", path := tmp_path / "strict.policy", stdout=io.StringIO())
    path.write_text(re.sub(r"(approves\W+)true", r"\1false", path.read_text()))
    call_command("backtest", dataset, "--policy", path, out=tmp_path / "out.csv", stderr=(said := io.StringIO()))
    assert said.getvalue().startswith("Under the policy in strict.policy.")
    assert "auto_approve" not in (tmp_path / "out.csv").read_text()
    with pytest.raises(CommandError, match="missing"):
        evaluate(dataset, "--policy", tmp_path / "missing")


def test_the_page_queues_one_evaluation_at_a_time(client, compliance_admin):
    client.force_login(compliance_admin)
    assert client.post("/evaluation/start", {"seed": 1, "cases": 10**6}).status_code == 422
    for seed in (3, 4):
        client.post("/evaluation/start", {"seed": seed, "cases": 50})
    assert [job.argument for job in Job.objects.filter(kind=runs.EVALUATE)] == [{"seed": 3, "cases": 50}]
    assert "An evaluation is running" in client.get("/evaluation").text
