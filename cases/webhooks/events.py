"""What the log says about webhooks. Each has a stream."""

from cases.log.payloads import Payload, event_kind
from cases.models import Webhook
from sentry_site.presentation.wording import plural


@event_kind("webhook.configured")
class WebhookConfigured(Payload, frozen=True, kw_only=True):
    name: str
    url: str
    topics: list[str]

    def describe(self) -> str:
        return f"The webhook {self.name} was set to send {' and '.join(self.topics)} to {self.url}."


@event_kind("webhook.state_set")
class WebhookStateSet(Payload, frozen=True, kw_only=True):
    name: str
    state: Webhook.State
    reason: str = ""

    def describe(self) -> str:
        return f"The webhook {self.name} is now {self.state}. {self.reason}".strip()


@event_kind("webhook.secret_replaced")
class SecretReplaced(Payload, frozen=True, kw_only=True):
    name: str

    def describe(self) -> str:
        return f"The webhook {self.name} was given a new secret."


@event_kind("webhook.sent_by_hand")
class SentByHand(Payload, frozen=True, kw_only=True):
    name: str
    count: int
    message: str | None = None

    def describe(self) -> str:
        what = f"the message {self.message}" if self.message else plural(self.count, "undelivered message")
        return f"The webhook {self.name} was told to send {what}."
