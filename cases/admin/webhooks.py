from typing import Any

import msgspec
from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from cases.admin.events import stream_named
from cases.admin.history import history_of
from cases.models import Delivery, Topic, Webhook
from cases.webhooks import endpoints
from cases.webhooks.addresses import AddressRefusedError
from cases.webhooks.sending import Attempt
from sentry_site.accounts.access import UserRequest
from sentry_site.admin_site.base import Done, ReadOnlyAdmin, Section, operation
from sentry_site.admin_site.columns import badge, json_block, moment, moment_column
from sentry_site.admin_site.paging import LogAdmin
from sentry_site.presentation.wording import plural

Data = dict[str, Any]


class WebhookForm(forms.Form):
    name = forms.CharField(max_length=100)
    url = forms.CharField(
        label="URL",
        max_length=2000,
        widget=forms.URLInput,
        help_text="A public https address, or one in a private network that the operator has allowed.",
    )
    topics = forms.MultipleChoiceField(
        label="Send when", choices=Topic.choices, initial=Topic.values, widget=forms.CheckboxSelectMultiple
    )


def is_live(webhook: Webhook) -> bool:
    return webhook.state != Webhook.State.RETIRED


def is_active(webhook: Webhook) -> bool:
    return webhook.state == Webhook.State.ACTIVE


def attempts_of(delivery: Delivery) -> list[Attempt]:
    return msgspec.convert(delivery.attempts, list[Attempt])


@admin.register(Webhook)
class WebhookAdmin(ReadOnlyAdmin[Webhook]):
    section = Section.ACCESS
    about = "Where verdicts and decisions are sent. Nothing about a report ever is."
    refusals = (AddressRefusedError,)
    list_display = ["name", "url", "health", "undelivered"]
    fields = ["url", "health", "undelivered", "topics", "failing", "resting", "created"]
    ordering = ["state", "name"]

    failing = moment_column("failing_since", "Failing since")
    resting = moment_column("rests_until", "Not tried before")
    created = moment_column("created_at", "Created")

    def row_context(self, request: HttpRequest, row: Webhook) -> Data:
        return history_of(row.id)

    @admin.display(description="State")
    def health(self, webhook: Webhook) -> str:
        if not (webhook.failing_since and is_live(webhook)):
            return badge(webhook.get_state_display(), "good" if is_active(webhook) else "")
        trouble = "Unreachable" if webhook.unreachable_since else "Failing"
        return format_html("{} {}", badge(trouble if is_active(webhook) else "Paused", "bad"), webhook.last_failure)

    @admin.display(description="Deliveries")
    def undelivered(self, webhook: Webhook) -> str:
        states = Delivery.State.WAITING, Delivery.State.FAILED
        counts = ", ".join(f"{webhook.deliveries.filter(state=state).count():,} {state}" for state in states)
        log = reverse("admin:cases_delivery_changelist")
        return format_html('<a href="{}?webhook__id__exact={}">{}</a>', log, webhook.id, counts)

    @operation("Add a webhook", form=WebhookForm, on_list=True)
    def add(self, request: UserRequest, row: None, data: Data) -> Done:
        webhook, secret = endpoints.create_webhook(**data, actor=request.user.actor)
        return Done("The receiver checks each message's signature with this secret:", secret, webhook)

    @operation("Edit", form=WebhookForm, when=is_live, initial=vars)
    def edit(self, request: UserRequest, webhook: Webhook, data: Data) -> Done:
        endpoints.configure_webhook(webhook=webhook, **data, actor=request.user.actor)
        return Done("The webhook was saved.")

    @operation("Send a test", f"Sends a signed message of the type {endpoints.TEST_TOPIC}.", when=is_active)
    def test(self, request: UserRequest, webhook: Webhook, data: Data) -> Done:
        delivery = endpoints.send_test(webhook=webhook, actor=request.user.actor)
        return Done("The test is on its way. Reload to see the answer.", subject=delivery)

    @operation("Resend undelivered", "Tries every waiting or failed message now.", when=is_active)
    def resend(self, request: UserRequest, webhook: Webhook, data: Data) -> Done:
        count = endpoints.resend_undelivered(webhook=webhook, actor=request.user.actor)
        return Done(f"{plural(count, 'message')} will be sent.")

    @operation("Replace the secret", "For 24 hours, messages are signed with the old secret too.", when=is_live)
    def replace_secret(self, request: UserRequest, webhook: Webhook, data: Data) -> Done:
        return Done("The new secret:", endpoints.replace_secret(webhook=webhook, actor=request.user.actor))

    @operation("Pause", "Messages wait until you resume.", when=is_active)
    def pause(self, request: UserRequest, webhook: Webhook, data: Data) -> Done:
        return self._set(request, webhook, Webhook.State.PAUSED)

    @operation("Resume", "Sends the messages that waited.", when=lambda webhook: webhook.state == Webhook.State.PAUSED)
    def resume(self, request: UserRequest, webhook: Webhook, data: Data) -> Done:
        return self._set(request, webhook, Webhook.State.ACTIVE)

    @operation("Retire", "Nothing more is sent, not even what is waiting. This cannot be undone.", when=is_live)
    def retire(self, request: UserRequest, webhook: Webhook, data: Data) -> Done:
        return self._set(request, webhook, Webhook.State.RETIRED)

    def _set(self, request: UserRequest, webhook: Webhook, state: Webhook.State) -> Done:
        endpoints.set_state(webhook=webhook, state=state, actor=request.user.actor)
        return Done(f"The webhook is now {state}.")


@admin.register(Delivery)
class DeliveryAdmin(LogAdmin[Delivery]):
    section = Section.ACCESS
    about = "Each message, and how its endpoint answered. Delivered ones are kept for 30 days."
    change_form_template = "admin/cases/delivery.html"
    list_display = ["created", "webhook", "topic", "outcome", "tries", "last_answer"]
    fields = ["created", "webhook", "message", "outcome", "next_try", "content"]
    list_select_related = ["webhook"]
    list_filter = ["state", "webhook"]
    search_fields = ["case_id"]
    search_help_text = "A case's reference, or its alert's id"

    created = moment_column("created_at", "Created")

    def get_search_results(self, request: HttpRequest, rows: QuerySet[Delivery], term: str) -> tuple[Any, bool]:
        return rows.filter(case_id__in=stream_named(term)) if term else rows, False

    def row_context(self, request: HttpRequest, row: Delivery) -> Data:
        return {"attempts": attempts_of(row)}

    @admin.display(description="State")
    def outcome(self, delivery: Delivery) -> str:
        return badge(delivery.get_state_display(), {"delivered": "good", "failed": "bad"}.get(delivery.state, "warn"))

    def tries(self, delivery: Delivery) -> int:
        return len(delivery.attempts)

    def last_answer(self, delivery: Delivery) -> str:
        return str(attempts_of(delivery)[-1]) if delivery.attempts else "Not tried yet"

    def next_try(self, delivery: Delivery) -> str:
        return moment(delivery.due_at) if delivery.state == Delivery.State.WAITING else "None"

    @admin.display(description="Body")
    def content(self, delivery: Delivery) -> str:
        return json_block(delivery.body)

    @operation(
        "Resend", "Sends the same message again, with the same webhook-id.", when=lambda row: is_live(row.webhook)
    )
    def resend(self, request: UserRequest, delivery: Delivery, data: Data) -> Done:
        again = endpoints.resend(delivery=delivery, actor=request.user.actor)
        return Done("The message is on its way. Reload to see the answer.", subject=again)
