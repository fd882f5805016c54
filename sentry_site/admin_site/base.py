"""The base of every ModelAdmin here. It saves and deletes nothing: a change is an operation, which calls an action."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from functools import partial
from inspect import getmembers
from typing import Any, ClassVar, TypeVar

from django import forms
from django.contrib import admin
from django.contrib.admin.utils import quote, unquote
from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import Model
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils.text import capfirst

from sentry_site.accounts.access import UserRequest, requires
from sentry_site.accounts.roles import Permission
from sentry_site.models import User

M = TypeVar("M", bound=Model)


class Section(Enum):
    REVIEW = "Review"
    POLICY = "Policy"
    REPORTS = "Reports"
    ACCESS = "Access and integrations"
    AUDIT = "Audit"


class ReasonForm(forms.Form):
    reason = forms.CharField(max_length=500)


@dataclass(frozen=True)
class Done:
    """What an operation tells the admin. A secret is shown in that one response, and kept nowhere."""

    message: str
    secret: str | None = None
    subject: Model | None = None


@dataclass(frozen=True)
class Operation:
    perform: Callable[[Any, UserRequest, Any, Any], Done]
    label: str
    explanation: str
    form: Callable[..., forms.BaseForm]
    permission: Permission
    on_list: bool
    when: Callable[[Any], object]
    initial: Callable[[Any], dict[str, Any]]
    template: str

    @property
    def slug(self) -> str:
        return self.perform.__name__.replace("_", "-")


def operation(
    label: str,
    explanation: str = "",
    *,
    form: Callable[..., forms.BaseForm] = forms.Form,
    permission: Permission = Permission.GOVERN,
    on_list: bool = False,
    when: Callable[[Any], object] = lambda row: True,
    initial: Callable[[Any], dict[str, Any]] = lambda row: {},
    template: str = "admin/operation.html",
) -> Callable[[Callable[[Any, UserRequest, Any, Any], Done]], Operation]:
    """Gives `method(self, request, row, cleaned_data)` a button and a page with a form.

    The button is on a row's page `when` it applies to that row, or else `on_list`, and the row is then None.
    """
    return lambda perform: Operation(perform, label, explanation, form, permission, on_list, when, initial, template)


def can(request: HttpRequest, permission: Permission) -> bool:
    return isinstance(request.user, User) and request.user.can(permission)


class ReadOnlyAdmin(admin.ModelAdmin[M]):
    section: ClassVar[Section] = Section.POLICY
    title: ClassVar[str] = ""  # of the list, where the model's plural will not do
    about: ClassVar[str] = ""
    view_permission: ClassVar[Permission] = Permission.VIEW_GOVERNANCE
    # The errors with which this admin's actions refuse, to be shown on the form.
    refusals: ClassVar[tuple[type[Exception], ...]] = ()

    change_list_template = "admin/list.html"
    change_form_template = "admin/row.html"
    show_facets = admin.ShowFacets.NEVER
    show_full_result_count = False
    list_per_page = 50

    def has_module_permission(self, request: HttpRequest) -> bool:
        return self.has_view_permission(request)

    def has_view_permission(self, request: HttpRequest, obj: M | None = None) -> bool:
        return can(request, self.view_permission)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: M | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: M | None = None) -> bool:
        return False

    def has_govern_permission(self, request: HttpRequest) -> bool:
        """For bulk actions: `@admin.action(permissions=["govern"])`."""
        return can(request, Permission.GOVERN)

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest) -> bool:
        """Only the list's own filters. Django allows any field, so ?password__startswith= could spell out a hash."""
        filters = [each[0] if isinstance(each, tuple | list) else each for each in self.list_filter]
        offered = {"id", self.date_hierarchy, *(getattr(each, "parameter_name", each) for each in filters)}
        known = any(f"{lookup}__".startswith(f"{name}__") for name in offered)
        return known and "\0" not in value and super().lookup_allowed(lookup, value, request)

    def get_object(self, request: HttpRequest, object_id: str, from_field: str | None = None) -> M | None:
        return None if "\0" in object_id else super().get_object(request, object_id, from_field)

    @property
    def list_title(self) -> str:
        return self.title or str(capfirst(self.opts.verbose_name_plural))

    def row_context(self, request: HttpRequest, row: M) -> dict[str, Any]:
        """More for the template of a row's page."""
        return {}

    def url_of(self, row: Model | None) -> str:
        if row is None:
            return reverse(f"admin:{self.opts.app_label}_{self.opts.model_name}_changelist")
        return reverse(f"admin:{row._meta.app_label}_{row._meta.model_name}_change", args=[quote(row.pk)])

    def get_urls(self) -> list[URLPattern]:
        pages = [
            path(
                f"{each.slug}/" if each.on_list else f"<path:object_id>/{each.slug}/",
                requires(each.permission)(self.admin_site.admin_view(partial(self._operate, each))),
                name=self._url_name(each),
            )
            for each in self._operations()
        ]
        return pages + [each for each in super().get_urls() if str(each.name).endswith(("_changelist", "_change"))]

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        context = {
            "title": self.list_title,
            "about": self.about,
            "buttons": self._buttons(request, None),
        }
        return super().changelist_view(request, context | (extra_context or {}))

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        row = context["original"]
        context |= {"title": str(row), "list_title": self.list_title, "buttons": self._buttons(request, row)}
        return super().render_change_form(request, context | self.row_context(request, row), *args, **kwargs)

    def _operations(self) -> list[Operation]:
        found = [each for _, each in getmembers(type(self), lambda member: isinstance(member, Operation))]
        return sorted(found, key=lambda each: each.perform.__code__.co_firstlineno)

    def _url_name(self, each: Operation) -> str:
        return f"{self.opts.app_label}_{self.opts.model_name}_{each.perform.__name__}"

    def _buttons(self, request: HttpRequest, row: M | None) -> list[tuple[str, str]]:
        return [
            (each.label, reverse(f"admin:{self._url_name(each)}", args=[] if row is None else [quote(row.pk)]))
            for each in self._operations()
            if each.on_list == (row is None) and can(request, each.permission) and each.when(row)
        ]

    def _operate(self, each: Operation, request: UserRequest, object_id: str | None = None) -> HttpResponseBase:
        row = None if object_id is None else self.get_object(request, unquote(object_id))
        if not self.has_view_permission(request, row):
            raise PermissionDenied
        if (row is None and not each.on_list) or not each.when(row):
            self.message_user(request, f"“{each.label}” no longer applies, so nothing was changed.", "warning")
            return redirect(self.url_of(row))
        posted = (request.POST, request.FILES) if request.method == "POST" else ()
        form = each.form(*posted, initial=each.initial(row))
        context = self.admin_site.each_context(request) | {
            "opts": self.opts,
            "list_title": self.list_title,
            "title": each.label,
            "original": row,
            "back": self.url_of(row),
        }
        if not form.is_valid() or (done := self._perform(each, request, row, form)) is None:
            return TemplateResponse(request, each.template, context | {"operation": each, "form": form})
        onward = self.url_of(done.subject or (row and self.get_object(request, str(row.pk))))
        if done.secret:
            return TemplateResponse(request, "admin/secret.html", context | {"done": done, "onward": onward})
        self.message_user(request, done.message, "success")
        return redirect(onward)

    def _perform(self, each: Operation, request: UserRequest, row: M | None, form: forms.BaseForm) -> Done | None:
        try:
            return each.perform(self, request, row, form.cleaned_data)
        except ValidationError as error:
            form.add_error(None, " ".join(error.messages))
        except self.refusals as error:
            form.add_error(None, str(error))
        return None
