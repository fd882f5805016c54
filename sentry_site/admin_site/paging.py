"""Lists of millions of rows, which are never counted and whose last page is as quick as their first."""

from typing import Any

from django.contrib.admin.views.main import ChangeList
from django.http import HttpRequest

from sentry_site.admin_site.base import M, ReadOnlyAdmin

CURSOR = "id__lt"


class NewestFirst(ChangeList):
    def get_results(self, request: HttpRequest) -> None:
        rows = list(self.queryset.order_by("-id")[: self.list_per_page + 1])
        self.result_list = rows[: self.list_per_page]
        more = len(rows) > self.list_per_page
        self.older = super().get_query_string({CURSOR: self.result_list[-1].id}) if more else None
        self.newest = self.get_query_string() if CURSOR in self.params else None
        self.result_count = len(self.result_list)
        self.show_admin_actions = False

    def get_query_string(self, new_params: Any = None, remove: Any = None) -> str:
        """Another filter starts from the newest row again."""
        return super().get_query_string(new_params, [*(remove or ()), CURSOR])


class LogAdmin(ReadOnlyAdmin[M]):
    change_list_template = "admin/log.html"
    sortable_by = ()

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ChangeList]:
        return NewestFirst
