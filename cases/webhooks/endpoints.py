"""Every change that an admin makes to a webhook."""

from collections.abc import Sequence
from datetime import timedelta
from uuid import uuid4

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from cases.log.payloads import Payload
from cases.log.writing import record
from cases.models import Delivery, Topic, Webhook
from cases.webhooks import addresses
from cases.webhooks.events import SecretReplaced, SentByHand, WebhookConfigured, WebhookStateSet
from cases.webhooks.jobs import schedule
from cases.webhooks.outbox import body_of
from cases.webhooks.sending import new_secret
from sentry_site.encryption import encrypt

FORMER_SECRET_LASTS = timedelta(hours=24)
TEST_TOPIC = "webhook.test"


@transaction.atomic
def create_webhook(*, name: str, url: str, topics: Sequence[str], actor: str) -> tuple[Webhook, str]:
    """The new endpoint and its signing secret, which is not shown again."""
    secret = new_secret()
    webhook = Webhook.objects.create(topics=[], secret=encrypt(secret))
    configure_webhook(webhook=webhook, name=name, url=url, topics=topics, actor=actor)
    webhook.refresh_from_db()
    return webhook, secret


@transaction.atomic
def configure_webhook(*, webhook: Webhook, name: str, url: str, topics: Sequence[str], actor: str) -> None:
    addresses.permitted_addresses(addresses.parse(url))
    topics = [Topic(topic).value for topic in topics]
    _change(webhook, WebhookConfigured(name=name, url=url, topics=topics), actor, name=name, url=url, topics=topics)


@transaction.atomic
def set_state(*, webhook: Webhook, state: Webhook.State, actor: str) -> None:
    """A paused endpoint's messages wait for it. A retired one gets no more, and never comes back."""
    _change(webhook, WebhookStateSet(name=webhook.name, state=state), actor, state=state)
    if state == Webhook.State.RETIRED:
        webhook.deliveries.filter(state=Delivery.State.WAITING).update(state=Delivery.State.FAILED)


@transaction.atomic
def replace_secret(*, webhook: Webhook, actor: str) -> str:
    secret, until = new_secret(), timezone.now() + FORMER_SECRET_LASTS
    replaced = SecretReplaced(name=webhook.name)
    _change(webhook, replaced, actor, secret=encrypt(secret), former_secret=F("secret"), former_secret_until=until)
    return secret


@transaction.atomic
def send_test(*, webhook: Webhook, actor: str) -> Delivery:
    body = body_of(TEST_TOPIC, timezone.now(), {"name": webhook.name})
    return _send(Delivery(webhook=webhook, message=f"msg_{uuid4().hex}", topic=TEST_TOPIC, body=body), actor)


@transaction.atomic
def resend(*, delivery: Delivery, actor: str) -> Delivery:
    """A new delivery of the same message, under the same webhook-id. The old one stays in the log as it was."""
    same = {name: getattr(delivery, name) for name in ("webhook", "message", "topic", "case_id", "body")}
    return _send(Delivery(**same), actor)


@transaction.atomic
def resend_undelivered(*, webhook: Webhook, actor: str) -> int:
    """Tries at once every message that waits, and once more every one that was given up."""
    undelivered = webhook.deliveries.filter(state__in=[Delivery.State.WAITING, Delivery.State.FAILED])
    count = undelivered.update(state=Delivery.State.WAITING, due_at=timezone.now())
    _change(webhook, SentByHand(name=webhook.name, count=count), actor)
    return count


def _send(delivery: Delivery, actor: str) -> Delivery:
    delivery.created_at = delivery.due_at = timezone.now()
    delivery.save()
    _change(delivery.webhook, SentByHand(name=delivery.webhook.name, count=1, message=delivery.message), actor)
    return delivery


def _change(webhook: Webhook, event: Payload, actor: str, **fields: object) -> None:
    """Whatever an admin changes may be the mend that an endpoint was waiting for, so it is tried at once."""
    live = Webhook.objects.filter(id=webhook.id).exclude(state=Webhook.State.RETIRED)
    if not live.update(rests_until=None, **fields):
        raise ValidationError(f"The webhook {webhook.name} is retired.")
    record(webhook.id, event, actor=actor)
    schedule([webhook.id])
