import re
from typing import Any
from uuid import UUID

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.text import Truncator

from cases.accounts.events import stream_of
from cases.log.payloads import decode, known_kinds, stream_kind
from cases.models import Case, Event, Stream
from cases.models.log import BY_A_USER
from sentry_site.accounts.roles import Permission
from sentry_site.admin_site.base import Section, can
from sentry_site.admin_site.columns import json_block, moment_column
from sentry_site.admin_site.paging import LogAdmin
from sentry_site.models import User

CONFIDENTIAL = "report."
# A whole id, or its first digits as in "Case 1A2B3C4D" and "R-1A2B3C4D".
REFERENCE = re.compile(r"(?:[a-z]+ )?(?:[a-z]{1,3}-|#)?([0-9a-f]{8}(?:-?[0-9a-f]){0,24})")


def stream_named(term: str) -> list[UUID]:
    """The case of the alert with this id, and the streams with this id or with the reference that pages show."""
    named = list(Case.objects.filter(alert=term.strip()).values_list("id", flat=True))
    if reference := REFERENCE.fullmatch(term.strip().lower()):
        digits = reference[1].replace("-", "")
        span = UUID(digits.ljust(32, "0")), UUID(digits.ljust(32, "f"))
        named += Stream.objects.filter(id__range=span).values_list("id", flat=True)
    return named


def visible_kinds(request: HttpRequest) -> list[str]:
    return [
        kind for kind in known_kinds() if can(request, Permission.VIEW_REPORTS) or not kind.startswith(CONFIDENTIAL)
    ]


class AreaFilter(admin.SimpleListFilter):
    title = parameter_name = "area"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(area, area) for area in dict.fromkeys(map(stream_kind, visible_kinds(request)))]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Event]) -> QuerySet[Event]:
        kinds = [kind for kind in known_kinds() if stream_kind(kind) == self.value()]
        return queryset.filter(kind__in=kinds) if self.value() else queryset


class KindFilter(admin.SimpleListFilter):
    title = parameter_name = "kind"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(kind, kind) for kind in visible_kinds(request) if kind.startswith(request.GET.get("area", ""))]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Event]) -> QuerySet[Event]:
        return queryset.filter(kind=self.value()) if self.value() else queryset


@admin.register(Event)
class EventAdmin(LogAdmin[Event]):
    section = Section.AUDIT
    about = "Everything that happened, newest first. Each event carries the hash of the one before it in its stream."
    list_display = ["when", "actor", "kind", "summary"]
    fields = ["when", "actor", "kind", "what_happened", "in_stream", "content", "follows", "own_hash"]
    list_filter = [AreaFilter, KindFilter]
    search_fields = ["stream"]
    search_help_text = "A username, a reference, or the id of an alert"

    when = moment_column("at", "When")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Event]:
        events = super().get_queryset(request)
        return events if can(request, Permission.VIEW_REPORTS) else events.exclude(kind__startswith=CONFIDENTIAL)

    def get_search_results(self, request: HttpRequest, events: QuerySet[Event], term: str) -> tuple[Any, bool]:
        if not term:
            return events, False
        found = Q(stream__in=stream_named(term))
        if user := User.objects.filter(username__iexact=term.strip().removeprefix("user:")).first():
            # What they did, and what was done to their account, such as a failed sign-in.
            found |= (BY_A_USER & Q(actor=user.actor)) | Q(stream=stream_of(user))
        return events.filter(found), False

    def what_happened(self, event: Event) -> str:
        return decode(event.kind, event.version, event.payload).describe()

    @admin.display(description="What happened")
    def summary(self, event: Event) -> str:
        return Truncator(self.what_happened(event)).chars(160)

    @admin.display(description="Stream")
    def in_stream(self, event: Event) -> str:
        link = 'Number {} of <a href="{}?q={stream}">{stream}</a>'
        return format_html(link, event.sequence, self.url_of(None), stream=event.stream_id)

    @admin.display(description="Payload")
    def content(self, event: Event) -> str:
        return format_html(
            "<details><summary>Version {}</summary>{}</details>", event.version, json_block(event.payload)
        )

    @admin.display(description="Hash before")
    def follows(self, event: Event) -> str:
        return format_html("<code>{}</code>", event.previous_hash.hex() or "none: it is the first")

    @admin.display(description="Hash")
    def own_hash(self, event: Event) -> str:
        return format_html("<code>{}</code>", event.hash.hex())
