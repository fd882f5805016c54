"""The base of every ModelAdmin here. It saves and deletes nothing: a change is an operation, which calls an action."""

import secrets
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from functools import partial
from inspect import getmembers
from typing import Any, ClassVar, TypeVar
from zlib import crc32

from django import forms
from django.contrib import admin
from django.contrib.admin.utils import quote, unquote
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import Model
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils.text import capfirst

from sentry_site.accounts.access import UserRequest, requires
from sentry_site.accounts.roles import Permission
from sentry_site.admin_site.conflicts import SEEN, as_seen, take_in_changes
from sentry_site.admin_site.receipts import COPIED, TOKEN, Answer, Receipt
from sentry_site.db import sql
from sentry_site.models import User

M = TypeVar("M", bound=Model)
ADMIN_LOCKS = 1 << 40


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
    """What an operation tells the admin. A secret is shown until they say that they have copied it."""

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
    barred: Callable[[User, Any], str | None]
    initial: Callable[[Any], dict[str, Any]]
    overwrites: bool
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
    barred: Callable[[User, Any], str | None] = lambda user, row: None,
    initial: Callable[[Any], dict[str, Any]] = lambda row: {},
    overwrites: bool = True,
    template: str = "admin/operation.html",
) -> Callable[[Callable[[Any, UserRequest, Any, Any], Done]], Operation]:
    """Gives `method(self, request, row, cleaned_data)` a button and a page with a form.

    The button is on a row's page `when` it applies to that row, or else `on_list`, and the row is then None.
    `barred` says why the action would refuse this user, who is then shown that in place of the button.
    A form `overwrites` its `initial` values, and so is not saved if they have changed since it was opened.
    Each form is performed at most once, in a transaction, and after any other of the same ModelAdmin has ended.
    """
    return lambda perform: Operation(
        perform, label, explanation, form, permission, on_list, when, barred, initial, overwrites, template
    )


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
            **self._offers(request, None),
        }
        return super().changelist_view(request, context | (extra_context or {}))

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        row = context["original"]
        context |= {"title": str(row), "list_title": self.list_title, **self._offers(request, row)}
        return super().render_change_form(request, context | self.row_context(request, row), *args, **kwargs)

    @transaction.atomic
    def response_action(self, *args: Any, **kwargs: Any) -> HttpResponse | None:
        self._lock()
        return super().response_action(*args, **kwargs)

    def _lock(self) -> None:
        sql.lock(ADMIN_LOCKS + crc32(self.opts.label.encode()))

    def _operations(self) -> list[Operation]:
        found = [each for _, each in getmembers(type(self), lambda member: isinstance(member, Operation))]
        return sorted(found, key=lambda each: each.perform.__code__.co_firstlineno)

    def _url_name(self, each: Operation) -> str:
        return f"{self.opts.app_label}_{self.opts.model_name}_{each.perform.__name__}"

    def _offers(self, request: Any, row: M | None) -> dict[str, Any]:
        buttons, barred = [], defaultdict(list)
        for each in self._operations():
            if each.on_list == (row is None) and can(request, each.permission) and each.when(row):
                if why := each.barred(request.user, row):
                    barred[why].append(each.label)
                else:
                    url = reverse(f"admin:{self._url_name(each)}", args=[] if row is None else [quote(row.pk)])
                    buttons.append((each.label, url))
        return {"buttons": buttons, "barred": dict(barred)}

    def _operate(self, each: Operation, request: UserRequest, object_id: str | None = None) -> HttpResponseBase:
        if request.method != "POST":
            return self._form_page(each, request, object_id)
        with transaction.atomic():
            self._lock()
            receipt = Receipt(request)
            if (answer := receipt.answer()) is None:
                return self._form_page(each, request, object_id)
            if COPIED in request.POST:
                receipt.keep(answer.without_secret())
                return redirect(answer.onward)
            return self._answer(each, request, answer, repeated=True)

    def _form_page(self, each: Operation, request: UserRequest, object_id: str | None) -> HttpResponseBase:
        row = None if object_id is None else self.get_object(request, unquote(object_id))
        if not self.has_view_permission(request, row):
            raise PermissionDenied
        if (row is None and not each.on_list) or not each.when(row):
            self.message_user(request, f"“{each.label}” no longer applies, so nothing was changed.", "warning")
            return redirect(self.url_of(row))
        if COPIED in request.POST:  # on a page that has outlived its receipt
            return redirect(self.url_of(row))
        initial, conflicts = each.initial(row), []
        form = fresh = each.form(initial=initial)
        if request.method == "POST":
            form = each.form(request.POST, request.FILES, initial=initial)
            valid = form.is_valid()
            conflicts = take_in_changes(form, fresh) if each.overwrites else []
            if valid and not conflicts and (done := self._perform(each, request, row, form)):
                onward = self.url_of(done.subject or (row and self.get_object(request, str(row.pk))))
                Receipt(request).keep(answer := Answer(done.message, onward, done.secret or None))
                return self._answer(each, request, answer)
        elif why := each.barred(request.user, row):
            self.message_user(request, why, "warning")
            return redirect(self.url_of(row))
        page = {"operation": each, "form": form, "conflicts": conflicts, "original": row, "back": self.url_of(row)}
        hidden = {TOKEN: secrets.token_urlsafe(), SEEN: as_seen(fresh)}
        return TemplateResponse(request, each.template, self._context(each, request) | page | {"hidden": hidden})

    def _perform(self, each: Operation, request: UserRequest, row: M | None, form: forms.BaseForm) -> Done | None:
        try:
            with transaction.atomic():
                return each.perform(self, request, row, form.cleaned_data)
        except ValidationError as error:
            form.add_error(None, " ".join(error.messages))
        except self.refusals as error:
            form.add_error(None, str(error))
        return None

    def _answer(
        self, each: Operation, request: UserRequest, answer: Answer, *, repeated: bool = False
    ) -> HttpResponseBase:
        if answer.secret:
            page = {"answer": answer, "token": Receipt(request).token}
            return TemplateResponse(request, "admin/secret.html", self._context(each, request) | page)
        if answer.secret_withheld:
            self.message_user(request, f"“{each.label}” was done before. Its secret is not shown again.", "warning")
        else:
            once = " The form came twice, and was acted on once." if repeated else ""
            self.message_user(request, answer.message + once, "success")
        return redirect(answer.onward)

    def _context(self, each: Operation, request: HttpRequest) -> dict[str, Any]:
        own = {"opts": self.opts, "list_title": self.list_title, "title": each.label}
        return self.admin_site.each_context(request) | own
