import ssl
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from ipaddress import ip_address, ip_network
from threading import Event

import pytest
import trustme
from django.core.exceptions import ValidationError
from django.db import connection, transaction
from django.utils import timezone
from django.utils.http import http_date
from standardwebhooks import Webhook as Verifier
from standardwebhooks import WebhookVerificationError

from cases import jobs
from cases.log.reading import read
from cases.models import Delivery, Job, Topic, Webhook
from cases.webhooks import addresses, endpoints, sending
from cases.webhooks.addresses import AddressRefusedError
from cases.webhooks.jobs import DELIVER
from review.actions.decisions import decide_case, reopen_case
from review.events import Action
from tests.ledgers import alert, escalated_case, investigate, load
from tests.listeners import listening
from tests.plugins.installation import wait_for

ACTOR = "system:tests"


def answering(status, headers=None):
    return lambda request: (status, headers or {}, b"")


@pytest.fixture(autouse=True)
def loopback_allowed(settings):
    settings.WEBHOOK_NETWORKS = [ip_network("127.0.0.0/8"), ip_network("::1")]


@pytest.fixture
def receiver(db):
    with listening(answering(204)) as listener:
        yield listener


def subscribe(url, topics=Topic.values):
    return endpoints.create_webhook(name="payments", url=url, topics=topics, actor=ACTOR)


def deliver():
    jobs.run_due_jobs(DELIVER)


def deliver_when_next_due():
    earlier = timezone.now() - timedelta(seconds=1)
    assert Job.objects.filter(kind=DELIVER).update(due_at=earlier), "nothing would ever try again"
    Delivery.objects.filter(state="waiting").update(due_at=earlier)
    Webhook.objects.update(rests_until=None)
    deliver()


def verified(request, secret):
    return Verifier(secret).verify(request.body, request.headers)


def test_a_verdict_arrives_signed_and_holds_only_ids_and_the_outcome(receiver):
    _, secret = subscribe(receiver.url + "/hooks?tenant=7")
    load(customers=[{"id": "c", "name": "Private Name"}], accounts=[{"id": "konto-ü", "customer": "c"}])
    case = escalated_case("konto-ü")
    deliver()

    [request] = receiver.requests
    message = verified(request, secret)
    assert (request.path, message["type"]) == ("/hooks?tenant=7", "case.verdict_reached")
    assert message["data"].pop("sequence") > 1
    assert message["data"] == {
        "id": str(case.id),
        "alert": case.alert,
        "account": "konto-ü",
        "transaction": case.transaction,
        "status": "in_review",
        "decision": "escalate",
        "risk": case.risk,
        "confidence": case.confidence,
        "synthetic": False,
    }
    with pytest.raises(WebhookVerificationError):
        verified(request, sending.new_secret())
    assert Delivery.objects.get().state == "delivered"
    assert secret not in str(Webhook.objects.values().get())


def test_a_verdict_that_is_rolled_back_sends_nothing(receiver):
    subscribe(receiver.url)
    with transaction.atomic():
        investigate(alert("a"))
        assert Delivery.objects.count() == 1
        transaction.set_rollback(True)
    deliver()
    assert receiver.requests == []


def test_an_endpoint_gets_only_its_topics_and_each_message_once(receiver):
    subscribe(receiver.url + "/decisions", [Topic.DECIDED])
    subscribe(receiver.url + "/verdicts", [Topic.VERDICT])
    investigate(*(alert(f"a{n}") for n in range(30)))
    deliver()
    assert [request.path for request in receiver.requests] == ["/verdicts"] * 30
    assert len({request.headers["webhook-id"] for request in receiver.requests}) == 30


def test_failures_are_retried_ever_later_then_given_up_and_can_be_resent(receiver):
    webhook, secret = subscribe(receiver.url)
    receiver.answer = answering(500)
    investigate(alert("a"))
    deliver()
    waits = []
    while (delivery := Delivery.objects.get()).state == "waiting":
        waits.append(delivery.due_at - timezone.now())
        deliver_when_next_due()
    assert delivery.state == "failed"
    assert len(receiver.requests) == len(delivery.attempts) == 11
    assert waits[:9] == sorted(waits[:9])
    assert sum(waits, timedelta()) > timedelta(days=3)

    receiver.answer = answering(200)
    assert endpoints.resend_undelivered(webhook=webhook, actor=ACTOR) == 1
    deliver()
    endpoints.resend(delivery=delivery, actor=ACTOR)
    deliver()
    assert [each.state for each in Delivery.objects.all()] == ["delivered"] * 2
    assert len({(request.headers["webhook-id"], request.body) for request in receiver.requests}) == 1
    verified(receiver.requests[-1], secret)


def test_an_endpoint_that_is_down_is_not_hammered_and_loses_nothing(receiver):
    subscribe(receiver.url)
    receiver.answer = answering(503)
    investigate(*(alert(f"a{n}") for n in range(40)))
    deliver()
    assert len(receiver.requests) == sending.CONNECTIONS
    assert Webhook.objects.get().unreachable_since

    receiver.answer = answering(200)
    deliver_when_next_due()
    assert Delivery.objects.filter(state="delivered").count() == 40
    assert Webhook.objects.get().unreachable_since is None


def test_an_endpoint_that_is_gone_is_paused_and_its_messages_wait(receiver):
    webhook, _ = subscribe(receiver.url)
    receiver.answer = answering(410)
    investigate(alert("a"))
    deliver()
    investigate(alert("b"))
    deliver_when_next_due()
    assert (len(receiver.requests), Webhook.objects.get().state) == (1, "paused")
    assert read(webhook.id)[-1].payload.describe() == "The webhook payments is now paused. It answered 410 Gone."
    receiver.answer = answering(200)
    endpoints.set_state(webhook=webhook, state=Webhook.State.ACTIVE, actor=ACTOR)
    deliver()
    assert (Delivery.objects.filter(state="delivered").count(), Webhook.objects.get().failing_since) == (2, None)


@pytest.mark.parametrize("status", [429, 503, 500])
def test_nothing_is_sent_before_the_time_that_the_endpoint_asked_for(receiver, status):
    subscribe(receiver.url)
    receiver.answer = answering(status, {"Retry-After": "600"})
    investigate(alert("a"))
    deliver()
    investigate(alert("b"))
    deliver()
    assert len(receiver.requests) == 1
    assert Job.objects.get(kind=DELIVER).due_at > timezone.now() + timedelta(seconds=500)


def test_retry_after_is_seconds_or_a_date_and_at_most_a_day():
    assert 290 < sending.seconds_asked(http_date(time.time() + 300)) <= 300
    odd = ["", "soon", "-5", "1.5", http_date(0), "9" * 5000, "9" * 30]
    assert [sending.seconds_asked(each) for each in odd] == [0, 0, 0, 0, 0, 0, 24 * 3600]


def test_a_redirect_is_not_followed(receiver):
    subscribe(receiver.url)
    receiver.answer = answering(307, {"Location": receiver.url + "/elsewhere"})
    investigate(alert("a"))
    deliver()
    assert [request.path for request in receiver.requests] == ["/"]
    assert Delivery.objects.get().state == "waiting"


def test_an_answer_that_trickles_for_ever_is_cut_off(receiver, monkeypatch):
    monkeypatch.setattr(sending, "TIMEOUT_SECONDS", 0.4)
    subscribe(receiver.url)
    receiver.answer = lambda request: (200, {}, (time.sleep(0.02) or b"." for _ in range(3000)))
    investigate(alert("a"))
    deliver()
    assert Delivery.objects.get().attempts[0]["error"] == "No answer in time."


def test_a_slow_endpoint_holds_one_worker_and_delays_no_other(committing_db):
    def work():
        deliver()
        connection.close()

    released = Event()
    with (
        listening(answering(200)) as receiver,
        listening(lambda request: (200 if released.wait(30) else 500, {}, b"")) as slow,
        ThreadPoolExecutor() as pool,
    ):
        subscribe(slow.url)
        investigate(alert("first"))
        stuck = pool.submit(work)
        wait_for(lambda: slow.requests)
        subscribe(receiver.url)
        investigate(alert("second"))
        deliver()
        assert (len(receiver.requests), len(slow.requests), stuck.done()) == (1, 1, False)
        released.set()
        stuck.result()
        wait_for(lambda: deliver() or len(slow.requests) == 2)


def test_a_paused_endpoint_catches_up_and_a_retired_one_gets_nothing(receiver):
    webhook, _ = subscribe(receiver.url)
    endpoints.set_state(webhook=webhook, state=Webhook.State.PAUSED, actor=ACTOR)
    investigate(alert("a"))
    deliver()
    assert receiver.requests == []
    endpoints.set_state(webhook=webhook, state=Webhook.State.ACTIVE, actor=ACTOR)
    deliver()
    investigate(alert("b"))
    endpoints.set_state(webhook=webhook, state=Webhook.State.RETIRED, actor=ACTOR)
    investigate(alert("c"))
    deliver()
    assert len(receiver.requests) == 1
    with pytest.raises(ValidationError, match="retired"):
        endpoints.send_test(webhook=webhook, actor=ACTOR)


def test_the_old_secret_works_for_a_day_after_it_is_replaced(receiver):
    webhook, old = subscribe(receiver.url)
    new = endpoints.replace_secret(webhook=webhook, actor=ACTOR)
    endpoints.send_test(webhook=webhook, actor=ACTOR)
    deliver()
    Webhook.objects.update(former_secret_until=timezone.now())
    endpoints.send_test(webhook=webhook, actor=ACTOR)
    deliver()
    during, after = receiver.requests
    assert verified(during, old) == verified(during, new)
    assert verified(after, new)["type"] == "webhook.test"
    with pytest.raises(WebhookVerificationError):
        verified(after, old)


@pytest.mark.parametrize(
    ("certified", "trusted", "state"),
    [("localhost", True, "delivered"), ("another.example", True, "waiting"), ("localhost", False, "waiting")],
)
def test_https_needs_a_trusted_certificate_for_the_name(db, monkeypatch, tmp_path, certified, trusted, state):
    authority, server = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(certified).configure_cert(server)
    (authority if trusted else trustme.CA()).cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    monkeypatch.setattr(sending, "_trust", sending._trust.__wrapped__)
    with listening(answering(200), tls=server) as secure:
        _, secret = subscribe(f"https://localhost:{secure.port}/")
        investigate(alert("a"))
        deliver()
    assert Delivery.objects.get().state == state
    if state == "delivered":
        [request] = secure.requests
        assert request.headers["host"] == f"localhost:{secure.port}"
        assert verified(request, secret)["type"] == "case.verdict_reached"
    else:
        assert "certificate verify failed" in Webhook.objects.get().last_failure


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_private_address_is_refused_when_saved_and_again_when_connecting(receiver, settings, host):
    url = f"http://{host}:{receiver.port}/"
    subscribe(url)
    settings.WEBHOOK_NETWORKS = []
    with pytest.raises(AddressRefusedError, match="private address"):
        subscribe(url)
    investigate(alert("a"))
    deliver()
    assert receiver.requests == []
    assert "private address" in Delivery.objects.get().attempts[0]["error"]


@pytest.mark.parametrize(
    "address",
    [
        *("0.0.0.0", "10.1.2.3", "100.64.0.1", "127.8.8.8", "169.254.1.1"),
        *("172.16.0.1", "192.0.0.9", "192.168.1.1", "198.18.0.1", "224.0.0.1"),
        *("255.255.255.255", "::", "::1", "::a00:1", "::ffff:10.0.0.1"),
        *("64:ff9b::a00:1", "2002:a00:1::", "fc00::1", "fe80::1", "fec0::1"),
        *("ff0e::1",),
    ],
)
def test_no_kind_of_private_address_passes_for_public(address):
    assert not addresses.is_public(ip_address(address))


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::5db8:d822"])
def test_a_public_address_passes_with_https_alone(address):
    addresses.check(ip_address(address), scheme="https", allowed=[])
    with pytest.raises(AddressRefusedError, match="needs https"):
        addresses.check(ip_address(address), scheme="http", allowed=[])


@pytest.mark.parametrize(
    "url", ["", "ftp://host/", "https://", "https://user:word@host/", "https://host:99999/", "https://a\nb/"]
)
def test_a_malformed_url_is_refused(url):
    with pytest.raises(AddressRefusedError):
        addresses.parse(url)


def test_peoples_decisions_are_sent_in_sequence_and_their_words_are_not(receiver, compliance_admin):
    case = escalated_case()
    _, secret = subscribe(receiver.url)
    decide_case(case_id=case.id, action=Action.DECLINE, reason="Worth a report", reviewer=compliance_admin)
    reopen_case(case_id=case.id, reason="Worth a report", reviewer=compliance_admin)
    deliver()
    messages = sorted((verified(each, secret) for each in receiver.requests), key=lambda each: each["data"]["sequence"])
    assert [(each["type"], each["data"]["status"]) for each in messages] == [
        ("case.decided", "declined"),
        ("case.reopened", "in_review"),
    ]
    assert "report" not in str(messages)
