"""How 0.1.0-full.zip was made. It imports release 0.1.0, so run it in a checkout of that release:

PYTHONPATH=. python make_full_0_1_0.py 0.1.0-full.zip

The file is a backup of a well-used home, all synthetic. Beside the backup's own entries it holds `expected.json`,
with what that release answered, and `exports/`, with the files that it exported.
"""

import json
import os
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch
from zipfile import ZIP_DEFLATED, ZipFile

import django

SDN = '1,"QUILLON VARGA, Teodor Ansel","individual","SDGT"' + ",-0- " * 7 + ',"DOB 02 Feb 1961."\r\n'
SDN += '2,"BRINDLEWICK TRADING CORP.",-0- ,"IRAN"' + ",-0- " * 8 + "\r\n"
BANK_FILE = "Date,Description,Amount\n" + "".join(f"2026-05-2{n},Cash deposit,9{n}00.00\n" for n in range(1, 9))
BANK_FILE += "2026-05-29,Monthly fee,-12.00\n"


def add_policies(first, second):
    from msgspec.structs import replace

    from agents.policy.versions import activate_policy, active_policy, propose_policy, withdraw_policy

    def propose(note, **review):
        policy = active_policy().policy
        return propose_policy(policy=replace(policy, review=replace(policy.review, **review)), note=note, admin=first)

    activate_policy(version=propose("More time to decide", due_hours=72).version, admin=second)
    withdraw_policy(version=propose("Short claims", claim_minutes=5).version, reason="Too short", admin=first)
    policy = active_policy().policy
    stricter = replace(policy, hard_stops=replace(policy.hard_stops, approval_limits={"USD": 5000, "EUR": 4000}))
    activate_policy(version=propose_policy(policy=stricter, note="Lower limits", admin=second).version, admin=first)
    propose("Still waiting", urgent_due_hours=4)


def add_reviews(reviewer, senior):
    from cases.findings import Specialist
    from django.core.files.uploadedfile import SimpleUploadedFile
    from review.detail import ask_specialists
    from review.notes import add_note

    from review import claims, decisions
    from review.events import Action
    from tests import ledgers
    from tests.sar import stories

    def decide(case, action):
        decisions.decide_cases(case_ids=[case.id], action=action, reason="Synthetic decision", reviewer=reviewer)

    def ordinary(account):
        ledgers.load(transactions=(rows := ledgers.steady_history(account, 40)))
        return ledgers.investigate(ledgers.alert(account, transaction=rows[0]["id"]))[0]

    approved, declined, reopened, claimed, assigned = (ledgers.escalated_case() for _ in range(5))
    decide(approved, Action.APPROVE)
    decide(declined, Action.DECLINE)
    decide(reopened, Action.APPROVE)
    decisions.reopen_case(case_id=reopened.id, reason="New facts", reviewer=senior)
    claims.claim_case(case_id=claimed.id, reviewer=reviewer)
    claims.assign_case(case_id=assigned.id, assignee=reviewer, reviewer=senior)
    add_note(case_id=claimed.id, text="Called the customer, Zoë <b>", author=reviewer)
    add_note(case_id=claimed.id, text="", author=reviewer, file=SimpleUploadedFile("invoice.txt", b"An invoice"))
    ask_specialists(case_id=claimed.id, specialists=[Specialist.NETWORK], question="Who is paid?", reviewer=reviewer)

    large = [stories.rapid_movement(f"700100300{n}") for n in range(2)]
    confirmed, proposed = ledgers.investigate(*large)
    decide(confirmed, Action.DECLINE)
    decide(proposed, Action.DECLINE)
    decisions.confirm_decision(case_id=confirmed.id, reviewer=senior, remark="Agreed")

    ordinary("left-alone")
    decisions.override_verdict(case_id=ordinary("overridden").id, reason="A chargeback came", reviewer=reviewer)
    with patch("review.admission.draw", lambda: 0.0):
        sampled, _ = ordinary("sampled"), ordinary("still-blind")
    decisions.review_sample(case_id=sampled.id, action=Action.APPROVE, reason="Ordinary", reviewer=reviewer)
    ledgers.investigate(stories.card_fraud(), stories.account_takeover(), stories.synthetic_identity())


def add_watchlist(folder, reviewer):
    from cases.watchlists.clearing import hits_of, judge_hit
    from cases.watchlists.loading import load_watchlist
    from tests import ledgers
    from tests.sar import stories

    (folder / "sdn.csv").write_text(SDN)
    load_watchlist([folder / "sdn.csv"], actor="system:tests")
    [namesake] = ledgers.investigate(stories.customer("namesake", [], profile={"name": "Teodor Quillon"}))
    judge_hit(case_id=namesake.id, key=hits_of(namesake.id)[0].key, cleared=True, reviewer=reviewer, reason="Born 1980")
    wire = ledgers.payment("payer", None, 900, ledgers.ago(3), memo="WIRE OUT BRINDLEWICK TRADING")
    ledgers.investigate(ledgers.alert("namesake"), stories.customer("payer", [wire]))


def add_import(client):
    from django.core.files.uploadedfile import SimpleUploadedFile
    from django.core.management import call_command

    from cases import jobs
    from cases.models import Transaction

    url = client.post("/imports", {"file": SimpleUploadedFile("bank.csv", BANK_FILE.encode())}).url
    choices = {"account": "imported", "currency": "USD"}
    client.post(f"{url}/act", choices | {"action": "save", "name": "Oak Bank"})
    client.post(f"{url}/act", choices | {"action": "import"})
    jobs.run_due_jobs()
    assert Transaction.objects.filter(to_account="imported").count() == 8, client.get(url).text
    call_command("scan")
    jobs.run_due_jobs()


def add_reports(officer, approver):
    from sar.models import Kind
    from sar.reports import actions
    from sar.reports.revising import attest
    from tests import ledgers
    from tests.sar import stories
    from tests.sar.desk import Desk, sentence_with, set_institution

    set_institution()
    desk = Desk(officer, approver)
    filed = desk.draft(stories.structuring())
    [added] = desk.rewrite(filed, sentence_with(filed, "cash").text, "The customer was seen wearing a green hat.")
    attest(report_id=filed.id, key=added.key, source="The teller's note", officer=officer)
    desk.file(filed)
    desk.drafted(actions.follow_report(report_id=filed.id, kind=Kind.AMENDMENT, reason="A typo", officer=officer))
    days = [f"2026-05-{day}" for day in range(10, 28)]
    ledgers.load(rates=[{"day": day, "currency": "EUR", "to_currency": "USD", "rate": "1.1"} for day in days])
    desk.approve(desk.draft(stories.rapid_movement(currency="EUR")))
    desk.approve(desk.draft(stories.layering()))
    desk.file(desk.draft(stories.card_fraud("7001004010")), "31000000000002")
    actions.submit(report_id=desk.draft(stories.round_trip()).id, officer=officer)
    desk.draft(stories.mule())
    [dropped] = ledgers.investigate(stories.collection())
    actions.decide_not_to_file(case=dropped, reason="A wedding collection", officer=officer)


def add_model(admin):
    from agents.learning.schedule import schedule_learning

    from agents.learning.training import train_challenger
    from agents.learning.versions import promote_model
    from cases import jobs
    from tests import ledgers
    from tests.agents.test_learning import dataset, live_case

    ledgers.load(**dataset(260))
    schedule_learning()
    jobs.run_due_jobs("study")
    promote_model(model=train_challenger(), reason="Better on held-out cases", admin=admin)
    assert live_case(20, "small").model_version
    assert live_case(95, "large").model_version


def fill(folder):
    """Returns the entries that go beside the backup's."""
    from cases.access.users import create_user
    from cases.keys import create_key
    from django.test import Client

    from cases import intake, jobs
    from cases.ledger.tables import ALERTS
    from cases.models import Case, Webhook
    from sar.models import Report
    from sar.reports.document import read_document
    from sentry_site.accounts.roles import Role
    from tests import ledgers

    roles = {
        "admin": Role.COMPLIANCE_ADMIN,
        "second-admin": Role.COMPLIANCE_ADMIN,
        "reviewer": Role.REVIEWER,
        "senior": Role.SENIOR_REVIEWER,
        "officer": Role.REPORT_OFFICER,
        "approver": Role.REPORT_OFFICER,
    }
    admin, second, reviewer, senior, officer, approver = (
        create_user(username=name, roles=[role], temporary=False, actor="system:tests")[0]
        for name, role in roles.items()
    )
    client, key = Client(SERVER_NAME="localhost"), create_key(name="payments", actor=admin.actor)[1]
    client.force_login(admin)
    bearer = {"Authorization": f"Bearer {key}"}
    Webhook.objects.create(name="Paused receiver", url="https://receiver.example/hook", topics=[], state="paused")

    add_import(client)
    add_reviews(reviewer, senior)
    add_policies(admin, second)
    add_watchlist(folder, reviewer)
    add_reports(officer, approver)
    rows = ledgers.structured_cash("inline", 3)
    alert = ledgers.alert("inline", transaction=rows[0]["id"], rule="Cash", proxy=False) | {
        "transactions": rows,
        "customers": [{"id": "C-inline", "name": "Ada Oak", "kyc_status": "verified", "kyc_flags": "pep"}],
        "accounts": [{"id": "inline", "customer": "C-inline", "opened_at": ledgers.ago(400)}],
        "links": [{"account": "inline", "kind": "device", "value": "phone", "seen_at": ledgers.ago(9)}],
    }
    accepted = client.post("/api/cases", alert, content_type="application/json", headers=bearer)
    assert accepted.status_code == 202, accepted.text
    jobs.run_due_jobs()
    add_model(admin)
    jobs.run_due_jobs()
    intake.submit([intake.Submission(ALERTS.clean(ledgers.alert("left-alone")))], actor="system:tests")

    approved = Report.objects.filter(status__in=["approved", "filed", "acknowledged"])
    entries = {}
    for report in approved:
        for extension in ("xml", "csv"):
            reply = client.get(f"/reports/{report.id}/export.{extension}")
            assert reply.status_code == 200, reply
            assert "attachment" in reply["Content-Disposition"]
            entries[f"exports/{report.id}.{extension}"] = reply.getvalue()
    expected = {
        "key": key,
        "alert": alert,
        "accepted": accepted.json()["id"],
        "cases": {str(one.id): client.get(f"/api/cases/{one.id}", headers=bearer).json() for one in Case.objects.all()},
        "reports": {str(one.id): one.status for one in Report.objects.all()},
        "hashes": {str(one.id): read_document(one).digest for one in approved},
    }
    return entries | {"expected.json": json.dumps(expected, indent=1)}


def main(target):
    with tempfile.TemporaryDirectory() as home:
        # The backup holds its home's secrets, so they must be made for it alone.
        for name in [name for name in os.environ if name.startswith(("SENTRYDESK_", "DATABASE_URL", "REDIS_URL"))]:
            del os.environ[name]
        os.environ.update(SENTRYDESK_HOME=home, DJANGO_SETTINGS_MODULE="sentry_site.settings")
        django.setup()
        from cases.backups import back_up
        from sentry_site.services import local, schema

        with local.local_services(), patch("review.admission.draw", lambda: 1.0):
            schema.prepare()
            entries = fill(Path(home))
            back_up(written := Path(home) / "backup.zip")
        with ZipFile(written, "a", ZIP_DEFLATED) as archive:
            for name, content in entries.items():
                archive.writestr(name, content)
        target.write_bytes(written.read_bytes())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
