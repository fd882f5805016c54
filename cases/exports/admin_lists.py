"""The admin's lists as CSV, with the columns, search and filters that their pages have."""

from functools import partial
from html import unescape
from typing import Any

from django.apps import apps
from django.contrib import admin
from django.contrib.admin.exceptions import NotRegistered
from django.contrib.admin.options import IncorrectLookupParameters
from django.contrib.admin.utils import label_for_field, lookup_field
from django.core.exceptions import PermissionDenied
from django.db.models import Model
from django.http import Http404, HttpResponse
from django.utils.html import strip_tags
from django.utils.safestring import SafeString
from django.views.decorators.http import require_POST

from cases.exports.lists import export_list, refuse_download
from sentry_site.accounts.access import UserRequest, requires
from sentry_site.accounts.roles import Permission


@requires(Permission.VIEW_GOVERNANCE)
@require_POST
def export(request: UserRequest, app_label: str, model_name: str) -> HttpResponse:
    """An admin whose list is not read from a table gives its rows and columns itself, from `listed()`."""
    try:
        model_admin: Any = admin.site.get_model_admin(apps.get_model(app_label, model_name))
    except (LookupError, NotRegistered):
        raise Http404 from None
    if not model_admin.has_view_permission(request):
        raise PermissionDenied
    if hasattr(model_admin, "listed"):
        return export_list(request, model_admin.list_title, *model_admin.listed())
    try:
        rows = model_admin.get_changelist_instance(request).queryset
    except IncorrectLookupParameters:
        return refuse_download(request, "The list's filters cannot be read. Choose them again.")
    columns = {
        _heading(label_for_field(name, model_admin.model, model_admin)): partial(_shown, name, model_admin)
        for name in model_admin.get_list_display(request)
    }
    return export_list(request, model_admin.list_title, rows, columns)


def _heading(label: object) -> str:
    return str(label).lower().replace(" ", "_")


def _shown(name: str, model_admin: Any, row: Model) -> object:
    _, _, value = lookup_field(name, row, model_admin)
    return unescape(strip_tags(value)).strip() if isinstance(value, SafeString) else value
