import asyncio
import socket
import ssl
import time
from contextlib import contextmanager
from datetime import timedelta
from email import message_from_bytes

import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from django.core.exceptions import ImproperlyConfigured
from django.utils import timezone

from cases import jobs
from cases.models import Job
from review.actions import decisions
from review.actions.claims import assign_case
from review.events import Action
from review.investigations import deciding, gathering
from review.models import Notice
from review.notices.deadlines import remind
from review.notices.jobs import EMAIL, RETRY_AFTER, email_is_failing
from review.requests.actions import ask, close_request
from sentry_site.smtp_settings import smtp_settings
from tests.ledgers import load
from tests.review.cases import LARGE, decide, judged


def told(user):
    return [notice.text for notice in user.notices.order_by("id")]


def assign(user, by):
    case = judged()
    assign_case(case_id=case.id, assignee=user, reviewer=by)
    return case


def test_an_assignment_is_told_to_the_assignee_unless_it_is_their_own(reviewer, senior):
    case, _ = assign(reviewer, senior), assign(senior, senior)
    assert (told(reviewer), told(senior)) == ([f"{senior.username} assigned case {case.reference} to you."], [])
    assert not Job.objects.filter(kind=EMAIL).exists()


def test_returned_work_is_told_once(reviewer, senior):
    case = decide(judged(amount=LARGE), reviewer)
    decisions.return_proposal(case_id=case.id, reason="Ask again", reviewer=senior)
    matter = gathering.open_investigation(case_ids=[judged(amount=LARGE).id, judged().id], investigator=reviewer)
    deciding.decide_investigation(
        investigation_id=matter.id, action=Action.APPROVE, reason="Fine", investigator=reviewer
    )
    deciding.return_investigation(investigation_id=matter.id, reason="Not yet", reviewer=senior)
    assert told(reviewer) == [
        f"{senior.username} sent case {case.reference} back to you.",
        f"{senior.username} sent investigation {matter.reference} back to you.",
    ]


def test_a_deadline_is_told_once_as_it_nears_and_once_when_it_has_passed(reviewer, senior, later):
    assign(reviewer, senior)
    counts = []
    for hours in (1, 45, 46, 49, 49.01):
        with later(hours=hours):
            remind()
        counts.append(reviewer.notices.filter(topic="deadline").count())
    assert counts == [0, 1, 1, 2, 2]
    assert set(told(senior)) == {"The queue has 1 overdue case."}


def test_a_request_is_told_to_the_colleague_and_its_deadline_and_answer_to_who_asked(reviewer, colleague, later):
    due_on = timezone.localdate() + timedelta(1)
    asked = ask(subject=judged(), asked_of=colleague.username, question="Why?", due_on=due_on, reviewer=reviewer)
    for days in (0, 1, 1, 2, 3):
        with later(days=days):
            remind()
    close_request(request_id=asked.id, answer="Because", reviewer=colleague)
    topics = [list(user.notices.order_by("id").values_list("topic", flat=True)) for user in (colleague, reviewer)]
    assert topics == [["asked", "deadline", "deadline"], ["deadline", "deadline", "answered"]]


def test_a_user_reads_their_own_notices_and_a_stale_page_hides_no_new_one(reviewer, senior, browsing):
    first, client = assign(reviewer, senior), browsing(reviewer)
    notice = Notice.objects.get()
    assert browsing(senior).post(f"/notices/{notice.id}").status_code == 404
    assert first.reference not in browsing(senior).get("/notices").text
    second = assign(reviewer, senior)
    client.post("/notices/read", {"latest": notice.id})
    assert client.get("/notices/unread").json() == {"unread": 1}
    assert client.post(f"/notices/{Notice.objects.latest('id').id}").url == second.get_absolute_url()
    assert client.get("/notices/unread").json() == {"unread": 0}


class Mailbox:
    def __init__(self):
        self.received, self.behaviour = [], "accept"

    async def handle_DATA(self, server, session, envelope):
        if self.behaviour == "hang":
            await asyncio.sleep(30)
        if self.behaviour != "accept":
            return "554 No, thank you"
        self.received.append(message_from_bytes(envelope.content))
        return "250 OK"


@contextmanager
def serving(url, settings, reviewer, **options):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    server = Controller(Mailbox(), hostname="127.0.0.1", port=port, ready_timeout=30, **options)
    server.start()
    settings.EMAIL_FROM, settings.PUBLIC_URL = "desk@bank.example", "https://desk.bank.example"
    settings.SMTP = smtp_settings(f"{url}:{port}", settings.EMAIL_FROM)
    reviewer.email = "reviewer@bank.example"
    reviewer.save()
    try:
        yield server.handler
    finally:
        server.stop()


@pytest.fixture
def mailbox(settings, reviewer):
    with serving("smtp://127.0.0.1", settings, reviewer) as mailbox:
        yield mailbox


def send_what_waits():
    Job.objects.filter(kind=EMAIL).update(due_at="2000-01-01T00:00Z")
    jobs.run_due_jobs(EMAIL)


def test_one_email_counts_the_unread_notices_and_holds_nothing_else(mailbox, reviewer, senior):
    load(customers=[{"id": "C1", "name": "Rowan Vale"}])
    case = judged(customer="C1")
    assign(reviewer, senior)
    Notice.objects.update(read=True)
    assign_case(case_id=case.id, assignee=reviewer, reviewer=senior)
    ask(subject=case, asked_of=reviewer.username, question="Rowan?", due_on=timezone.localdate(), reviewer=senior)
    send_what_waits()
    [email] = mailbox.received
    assert (email["To"], email["Subject"]) == (reviewer.email, "SentryDesk: 2 new notices")
    assert set(email.get_payload().splitlines()) == {
        "Work assigned to you: 1",
        "Requests for information to you: 1",
        "",
        "The details are at https://desk.bank.example/notices.",
    }


@pytest.mark.parametrize("behaviour", ["refuse", "hang"])
def test_a_server_that_refuses_or_hangs_loses_nothing(mailbox, reviewer, senior, settings, later, behaviour):
    mailbox.behaviour, settings.SMTP["timeout"] = behaviour, 0.3
    assign(reviewer, senior)
    began = time.monotonic()
    send_what_waits()
    assert time.monotonic() - began < 20
    assert (mailbox.received, Notice.objects.get().email) == ([], "waiting")
    with later(minutes=6):
        assert email_is_failing()
        mailbox.behaviour, settings.SMTP["timeout"] = "accept", 30
        send_what_waits()
        assert (len(mailbox.received), Notice.objects.get().email, email_is_failing()) == (1, "sent", False)


@pytest.mark.filterwarnings("ignore:.*(AUTH|login_data)")
@pytest.mark.parametrize("scheme", ["smtp+tls", "smtps"])
@pytest.mark.parametrize("fault", [None, "password", "issuer", "name"])
def test_email_goes_over_tls_or_not_at_all(scheme, fault, reviewer, senior, settings, tmp_path, monkeypatch):
    issuer, context, heard = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH), []
    issuer.issue_cert("mail.example" if fault == "name" else "127.0.0.1").configure_cert(context)
    (trustme.CA() if fault == "issuer" else issuer).cert_pem.write_to_path(tmp_path / "trusted.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "trusted.pem"))

    def authenticator(server, session, envelope, mechanism, given):
        heard.append((given.login, given.password))
        return AuthResult(success=fault != "password", handled=False)

    tls = {"ssl_context": context, "auth_require_tls": False} if scheme == "smtps" else {"tls_context": context}
    url = f"{scheme}://desk%40bank:p%3Ass%2F@127.0.0.1"
    with serving(url, settings, reviewer, authenticator=authenticator, auth_required=True, **tls) as mailbox:
        assign(reviewer, senior)
        send_what_waits()
    assert (len(mailbox.received), Notice.objects.get().email) == ((0, "waiting") if fault else (1, "sent"))
    assert set(heard) == (set() if fault in ("issuer", "name") else {(b"desk@bank", b"p:ss/")})


def test_an_email_that_never_goes_is_marked_on_its_notice(mailbox, reviewer, senior, later, browsing):
    mailbox.behaviour = "refuse"
    assign(reviewer, senior)
    with later(days=1):
        for _ in range(len(RETRY_AFTER) + 1):
            send_what_waits()
    assert not Job.objects.filter(kind=EMAIL).exists()
    assert "Could not be emailed" in browsing(reviewer).get("/notices").text


@pytest.mark.parametrize(
    ("url", "sender"),
    [
        ("mail.example", "a@bank.example"),
        ("http://mail.example:25", "a@bank.example"),
        ("smtp://mail.example:port", "a@bank.example"),
        ("smtp://user:secret@mail.example", "a@bank.example"),
        ("smtps://mail.example", ""),
    ],
)
def test_bad_mail_settings_are_named_without_their_password(url, sender):
    with pytest.raises(ImproperlyConfigured, match="SENTRYDESK_") as refusal:
        smtp_settings(url, sender)
    assert "secret" not in str(refusal.value)
