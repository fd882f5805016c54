from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import pytest
from django.db import connection

from cases import jobs
from cases.api.submissions import read_submission
from cases.lifecycle import intake
from cases.lifecycle.events import VerdictReached
from cases.log.verifying import verify
from cases.models import Case, Customer, Event, Job
from tests.ledgers import ago, alert, payment

pytestmark = pytest.mark.usefixtures("committing_db")


def together(*calls):
    start = Barrier(len(calls))

    def run(call):
        try:
            connection.ensure_connection()
            start.wait()
            return call()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(calls)) as threads:
        return list(threads.map(run, calls))


def submitting(*bodies):
    return lambda: intake.submit([read_submission(body) for body in bodies], actor="system:tests")


def test_concurrent_duplicates_make_one_case_and_one_verdict():
    bodies = [alert("a", transactions=[payment("a", "b", n, ago(1))]) for n in range(20)]
    answers = together(*(submitting(*bodies[:: (-1) ** n]) for n in range(6)))
    assert len({frozenset(one.id for one in answer) for answer in answers}) == 1
    assert Case.objects.count() == Job.objects.filter(kind="investigate").count() == 20
    together(*[lambda: jobs.run_due_jobs(intake.INVESTIGATE)] * 3)
    assert Event.objects.filter(kind=VerdictReached.kind).count() == 20
    assert verify().problems == []


def test_of_concurrent_rivals_for_one_id_only_one_is_accepted():
    body = alert("a")
    answers = together(*(submitting(body | {"links": [], "rule": f"rule {n}"}) for n in range(5)))
    assert sum(isinstance(answer, intake.Accepted) for [answer] in answers) == Case.objects.count() == 1


def test_concurrent_changes_to_one_profile_all_become_versions():
    answers = together(*(submitting(alert("a", customers=[{"id": "c", "name": f"Name {n}"}])) for n in range(5)))
    assert all(isinstance(answer, intake.Accepted) for [answer] in answers)
    assert sorted(Customer.objects.values_list("version", flat=True)) == [1, 2, 3, 4, 5]


def test_a_job_that_keeps_failing_is_given_up_and_does_not_hold_up_its_batch(monkeypatch):
    done, given_up = [], []
    monkeypatch.setattr(jobs, "_kinds", {})

    @jobs.handles("test", batch=10, attempts=2, backoff=lambda attempt: timedelta(), give_up=given_up.extend)
    def handle(claimed):
        if any(job.argument == "poison" for job in claimed):
            raise RuntimeError
        done.extend(job.argument for job in claimed)

    jobs.enqueue("test", ["first", "poison", "last"])
    jobs.run_due_jobs("test")
    assert (done, [job.argument for job in given_up], Job.objects.count()) == (["first", "last"], ["poison"], 0)


def test_a_job_that_outruns_its_lease_wakes_no_more_workers(monkeypatch):
    woken = []
    monkeypatch.setattr(jobs, "_kinds", {})
    monkeypatch.setattr(jobs, "LEASE", timedelta())
    monkeypatch.setattr(jobs, "wake", lambda kind, another_worker=False: another_worker or woken.append(kind))
    jobs.handles("test", give_up=print)(lambda claimed: together(lambda: jobs.work("test")))
    jobs.enqueue("test", ["slow"])
    woken.clear()
    jobs.run_due_jobs("test")
    assert (woken, Job.objects.count()) == ([], 0)
