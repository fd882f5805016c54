from typing import Any

from django.core.exceptions import BadRequest
from rest_framework.exceptions import NotFound
from rest_framework.pagination import CursorPagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from sentry_site.db.paging import PAGE_SIZE, page_of


class Pages(CursorPagination):
    """The framework's cursor counts its way through rows of one time, such as a batch, and skips some if any leave."""

    ordering: Any = ("-opened_at", "-id")
    page_size = PAGE_SIZE
    page_size_query_param = "limit"
    max_page_size = 500

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        size = self.get_page_size(request) or PAGE_SIZE
        try:
            page = page_of(queryset, self.ordering, request.query_params.get("cursor"), size)
        except BadRequest:
            raise NotFound(self.invalid_cursor_message) from None
        self.following = page.next and replace_query_param(request.build_absolute_uri(), "cursor", page.next)
        return page.rows

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"next": self.following, "results": data})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        described = super().get_paginated_response_schema(schema)
        del described["properties"]["previous"]
        return described
