"""The admin site. Roles decide who enters, and signing in is allauth's business as everywhere else."""

from collections.abc import Iterable
from operator import itemgetter
from typing import Any

from django.contrib import admin
from django.db.models import Model
from django.http import HttpRequest
from django.urls import URLPattern, URLResolver, path
from django.views.generic import RedirectView

from sentry_site.accounts.access import public, requires
from sentry_site.accounts.roles import Permission
from sentry_site.admin_site.base import ReadOnlyAdmin, Section, can

Patterns = list[URLPattern | URLResolver]
DJANGOS_OWN = {"login", "logout", "password_change", "password_change_done", "autocomplete", "view_on_site", "app_list"}


class ComplianceSite(admin.AdminSite):
    index_title = "Administration"
    final_catch_all_view = False

    def __init__(self, name: str = "admin") -> None:
        super().__init__(name)
        self.empty_value_display = "–"
        self.disable_action("delete_selected")

    def register(
        self, model_or_iterable: type[Model] | Iterable[type[Model]], admin_class: Any = None, **options: Any
    ) -> None:
        """Leaves out the editors that Django and allauth register, which would change things without an event."""
        if admin_class and issubclass(admin_class, ReadOnlyAdmin):
            super().register(model_or_iterable, admin_class, **options)

    def has_permission(self, request: HttpRequest) -> bool:
        return can(request, Permission.VIEW_GOVERNANCE)

    def get_urls(self) -> Patterns:
        patterns = [each for each in super().get_urls() if getattr(each, "name", None) not in DJANGOS_OWN]
        sign_in = RedirectView.as_view(pattern_name="account_login", query_string=True)
        patterns.append(path("<slug:app_label>/", RedirectView.as_view(url="../"), name="app_list"))
        return [path("login/", public(sign_in), name="login"), *_guarded(patterns)]

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        """Groups the pages by what they are for, and not by the app that holds their model."""
        entries = [entry for app in super().get_app_list(request, app_label) for entry in app["models"]]
        sections: dict[Section, list[Any]] = {section: [] for section in Section}
        for entry in entries:
            model_admin: Any = self.get_model_admin(entry["model"])
            sections[model_admin.section].append(entry | {"name": model_admin.list_title, "about": model_admin.about})
        return [
            {"name": section.value, "models": sorted(models, key=itemgetter("name"))}
            for section, models in sections.items()
            if models
        ]


def _guarded(patterns: Patterns) -> Patterns:
    """Every page needs VIEW_GOVERNANCE, and also what it or its ModelAdmin states."""
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            _guarded(pattern.url_patterns)
            continue
        view: Any = pattern.callback
        stated = getattr(view, "required_permission", None) or Permission.VIEW_GOVERNANCE
        if model_admin := getattr(view, "model_admin", None):
            stated = model_admin.view_permission
        pattern.callback = requires(stated)(requires(Permission.VIEW_GOVERNANCE)(view))
    return patterns
