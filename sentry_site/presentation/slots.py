"""Places on a page that other apps fill, in a `panels` module."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from django.template.loader import render_to_string
from django.utils.safestring import SafeString
from django.utils.text import slugify

from sentry_site.accounts.access import UserRequest
from sentry_site.accounts.roles import Permission


class Slot(Enum):
    CASE_SIDE = auto()  # a card in the narrow column of a case's page; the subject is the Case
    CASE_TAB = auto()  # a tab below the findings, fetched when it is first opened; the subject is the Case
    INVESTIGATION_SIDE = auto()  # a card in the narrow column of its page; the subject is the Investigation
    CUSTOMER = auto()  # a card on a customer's page; the subject is the customer's id
    DASHBOARD = auto()  # a card on the team dashboard; there is no subject
    MONTHLY_REPORT = auto()  # a section of the monthly PDF; the subject is its Period
    SEARCH = auto()  # a card among the results of a search; the subject is the text


@dataclass(frozen=True, kw_only=True)
class Panel:
    """`context` is called with the request and the subject. Where it returns None, a card is left out."""

    slot: Slot
    title: str
    template: str
    permission: Permission
    context: Callable[[UserRequest, Any], dict[str, Any] | None]
    order: int = 50
    while_blind: bool = False  # a tab that gives nothing of the verdict away

    @property
    def name(self) -> str:
        return slugify(self.title)

    def render(self, request: UserRequest, subject: Any) -> SafeString | None:
        context = self.context(request, subject)
        return None if context is None else render_to_string(self.template, context, request)


_panels: list[Panel] = []


def add_panel(panel: Panel) -> None:
    _panels.append(panel)
    _panels.sort(key=lambda panel: panel.order)


def panels_for(request: UserRequest, slot: Slot) -> list[Panel]:
    return [panel for panel in _panels if panel.slot is slot and request.user.can(panel.permission)]


def render_panels(request: UserRequest, slot: Slot, subject: Any = None) -> list[tuple[Panel, SafeString]]:
    return [(panel, html) for panel in panels_for(request, slot) if (html := panel.render(request, subject))]
