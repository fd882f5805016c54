"""Empties the outbox. A job is one turn for one endpoint, so a slow endpoint holds only one thread."""

import logging
import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from uuid import UUID

import msgspec
from django.db import transaction
from django.db.models import Min
from django.utils import timezone

from cases import jobs
from cases.log.writing import record
from cases.models import Delivery, Job, Webhook
from cases.webhooks.events import WebhookStateSet
from cases.webhooks.sending import Attempt, send
from sentry_site.db import sql
from sentry_site.encryption import decrypt

logger = logging.getLogger(__name__)

DELIVER = "deliver_webhooks"
ENDPOINT_LOCKS = 7_100
MESSAGES_A_TURN = 200
RETRY_AFTER = [
    timedelta(seconds=n) for n in (5, 30, 120, 600, 1800, 2 * 3600, 6 * 3600, 16 * 3600, 24 * 3600, 24 * 3600)
]
SHORTEST_REST, LONGEST_REST = timedelta(seconds=1), timedelta(minutes=1)
DELIVERED_ARE_KEPT = timedelta(days=30)


def schedule(webhooks: Sequence[UUID], *, delay: timedelta = timedelta()) -> None:
    jobs.enqueue(DELIVER, webhooks, delay=max(delay, timedelta()))


def try_again_later(claimed: list[jobs.Claimed]) -> None:
    """A fault of our own loses nothing: the messages wait until it is mended."""
    logger.error("Webhook %s could not be worked on", claimed[0].argument)
    schedule([claimed[0].argument], delay=LONGEST_REST)


@jobs.handles(DELIVER, atomic=False, give_up=try_again_later)
def take_turn(claimed: list[jobs.Claimed]) -> None:
    webhook_id = claimed[0].argument
    other_turns = Job.objects.filter(kind=DELIVER, argument=webhook_id, attempts=0)
    with _alone_with(webhook_id) as alone:
        if not alone:
            # The turn under way may have looked at the outbox for the last time before our message was in it.
            if not other_turns.filter(due_at__lte=timezone.now() + SHORTEST_REST).exists():
                schedule([webhook_id], delay=SHORTEST_REST)
            return
        other_turns.delete()
        webhook = Webhook.objects.get(id=webhook_id)
        if webhook.state != Webhook.State.ACTIVE:
            return
        waiting, now = webhook.deliveries.filter(state=Delivery.State.WAITING), timezone.now()
        if (webhook.rests_until or now) <= now and (
            due := list(waiting.filter(due_at__lte=now).order_by("due_at")[:MESSAGES_A_TURN])
        ):
            _record(webhook, send(webhook.url, _secrets(webhook), due))
        next_due = waiting.aggregate(first=Min("due_at"))["first"]
    if next_due:
        schedule([webhook_id], delay=max(next_due, webhook.rests_until or now) - timezone.now())


@contextmanager
def _alone_with(webhook_id: str) -> Iterator[bool]:
    # A session lock needs no open transaction during the requests, and ends with a worker that is killed.
    key = [ENDPOINT_LOCKS, webhook_id]
    [(locked,)] = sql.execute("SELECT pg_try_advisory_lock(%s, hashtext(%s))", key)
    try:
        yield locked
    finally:
        if locked:
            sql.execute("SELECT pg_advisory_unlock(%s, hashtext(%s))", key)


def _secrets(webhook: Webhook) -> list[str]:
    overlapping = webhook.former_secret_until and webhook.former_secret_until > timezone.now()
    return [decrypt(webhook.secret), *([decrypt(webhook.former_secret)] if overlapping else [])]


@transaction.atomic
def _record(webhook: Webhook, attempts: dict[Delivery, Attempt]) -> None:
    now = timezone.now()
    for delivery, attempt in attempts.items():
        delivery.attempts.append(msgspec.to_builtins(attempt))
        if attempt.delivered or len(delivery.attempts) > len(RETRY_AFTER):
            delivery.state = Delivery.State.DELIVERED if attempt.delivered else Delivery.State.FAILED
            delivery.due_at = now
        else:
            delivery.due_at = now + RETRY_AFTER[len(delivery.attempts) - 1] * random.uniform(1, 1.1)
    changed = ["state", "due_at", "attempts"]
    Delivery.objects.bulk_create(attempts, update_conflicts=True, update_fields=changed, unique_fields=["id"])
    webhook.deliveries.filter(state=Delivery.State.DELIVERED, due_at__lt=now - DELIVERED_ARE_KEPT).delete()

    # An endpoint that is down is left alone for longer and longer, however many messages wait for it.
    if all(attempt.unreachable for attempt in attempts.values()):
        webhook.unreachable_since = webhook.unreachable_since or now
        webhook.rests_until = now + min(max(now - webhook.unreachable_since, SHORTEST_REST), LONGEST_REST)
    else:
        webhook.unreachable_since = webhook.rests_until = None
    if asked := max(attempt.retry_after for attempt in attempts.values()):
        webhook.rests_until = now + timedelta(seconds=asked)
    if any(attempt.delivered for attempt in attempts.values()):
        webhook.failing_since, webhook.last_failure = None, ""
    else:
        webhook.failing_since, webhook.last_failure = webhook.failing_since or now, str([*attempts.values()][-1])
    webhook.save(update_fields=["unreachable_since", "rests_until", "failing_since", "last_failure"])
    if any(attempt.gone for attempt in attempts.values()):
        _pause(webhook)


def _pause(webhook: Webhook) -> None:
    """Paused and not retired, so that an answer given by mistake loses no message."""
    # An admin may have given it another address while the request was under way.
    unchanged = Webhook.objects.filter(id=webhook.id, url=webhook.url, state=Webhook.State.ACTIVE)
    if unchanged.update(state=Webhook.State.PAUSED):
        paused = WebhookStateSet(name=webhook.name, state=Webhook.State.PAUSED, reason="It answered 410 Gone.")
        record(webhook.id, paused, actor="system:webhooks")
