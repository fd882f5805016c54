"""The commands and pages around the model, and what its jobs leave for other work."""

import csv
import threading
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from agents.llm.panel.jobs import CASES_AT_ONCE
from agents.llm.panel.routing import ADVISE
from cases import jobs
from cases.log.reading import read
from tests.ledgers import ago, alert, escalated_case, payment, steady_history
from tests.plugins.endpoint import KEY, calls, judging, refusal, says
from tests.plugins.installation import wait_for


def run(*arguments):
    call_command(*arguments, stdout=(out := StringIO()))
    return " ".join(out.getvalue().split())


def test_check_says_what_an_endpoint_supports(db, llm):
    def model(asked):
        if "temperature" in asked:
            return refusal(400, "temperature is not supported")
        if "Read it first" in asked.text and "4172" not in asked.text:
            return calls("read_evidence", {"name": "statement"})
        return asked.answer({"balance": 4172})

    llm.model = model
    said = run("check_llm")
    assert "JSON answers: yes Tool calls: yes Reads evidence when it must: yes" in said
    assert "left out: temperature" in said


def test_check_notices_a_model_without_tools(db, llm):
    llm.model = says('{"balance": 1}')
    said = run("check_llm")
    assert "Tool calls: no" in said
    assert "when it must: no (protocol)" in said


def test_check_fails_on_a_wrong_key_without_printing_it(db, llm):
    llm.model = refusal(401, f"Incorrect API key provided: {KEY}")
    with pytest.raises(CommandError, match=r"authentication.*Incorrect API key provided: \[key\]"):
        run("check_llm")


def test_backtest_uses_the_model_only_when_asked_and_as_far_as_allowed(llm, tmp_path, django_db_blocker):
    rows = [*steady_history("a", 20), payment("a", "b", 2400, ago(minutes=5))]
    for name, table in {"transactions": rows, "alerts": [alert("a", transaction=rows[-1]["id"])]}.items():
        with (tmp_path / f"{name}.csv").open("w") as file:
            writer = csv.DictWriter(file, list(table[0]))
            writer.writeheader()
            writer.writerows(table)
    llm.model = judging(risk=0, recommendation="approve")
    command = ["backtest", str(tmp_path), f"--out={tmp_path / 'out.txt'}"]
    with django_db_blocker.unblock():
        assert "1 escalate" in run(*command)
        assert llm.requests == []
        said = run(*command, "--llm", "--llm-authority=resolve", "--llm-move=100")
    assert "1 auto_approve" in said
    assert f"{120 * len(llm.requests)} tokens" in said


def test_backtest_with_no_model_configured_says_so(tmp_path, db):
    with pytest.raises(CommandError, match="SENTRYDESK_LLM_BASE_URL"):
        run("backtest", str(tmp_path), f"--out={tmp_path / 'out.csv'}", "--llm")


def test_case_page_shows_advice_as_text_beside_the_rules_and_any_fallback(llm, client, reviewer, compliance_admin):
    case = escalated_case()
    client.force_login(reviewer)
    assert "Reading the case" in client.get(case.get_absolute_url()).text
    llm.script, llm.model = [refusal(429)], judging(recommendation="decline", text="<b>Odd</b>.")
    jobs.run_due_jobs(ADVISE)
    page = client.get(case.get_absolute_url()).text
    assert all(words in page for words in ("Advises to decline", "&lt;b&gt;Odd", "(rate limit)", "240 tokens"))
    assert client.get("/admin/agents/modelusage/").status_code in (302, 403)
    client.force_login(compliance_admin)
    page = client.get("/admin/agents/modelusage/").text
    assert "240 of 5,000,000" in page
    assert KEY not in page


def test_slow_model_holds_few_threads_and_each_step_shows_as_it_happens(committing_db, llm):
    release, ended = threading.Event(), []

    def slow_supervisor(asked):
        assert not asked.is_supervisor or release.wait(30)
        return judging()(asked)

    def worker():
        jobs.work(ADVISE)
        connection.close()
        ended.append(1)

    llm.model = slow_supervisor
    cases = [escalated_case() for _ in range(4)]
    threads = [threading.Thread(target=worker) for _ in cases]
    for thread in threads:
        thread.start()
    wait_for(lambda: len(ended) == 4 - CASES_AT_ONCE and any(asked.is_supervisor for asked in llm.requests))
    assert any(read(case.id)[-1].actor.startswith("model:") for case in cases)
    release.set()
    for thread in threads:
        thread.join()
