"""The API's own way in. A call with a key has no session, form or page, and so needs none of their middleware."""

from typing import Any

from asgiref.sync import sync_to_async
from django.core.handlers.asgi import ASGIHandler
from django.core.handlers.exception import convert_exception_to_response
from django.middleware.common import CommonMiddleware
from django.middleware.security import SecurityMiddleware

from cases.api.guard import refuse_large_bodies


class ApiHandler(ASGIHandler):
    def load_middleware(self, is_async: bool = False) -> None:
        self._view_middleware = self._template_response_middleware = self._exception_middleware = ()
        chain = convert_exception_to_response(self._get_response)  # type: ignore[attr-defined]
        for middleware in (CommonMiddleware, SecurityMiddleware):
            chain = convert_exception_to_response(middleware(chain))
        # The whole call runs in one thread. Django's own chain would switch twice for each middleware.
        self._middleware_chain = sync_to_async(chain)


def with_api(pages: Any) -> Any:
    api: Any = ApiHandler()

    async def application(scope: dict[str, Any], receive: Any, send: Any) -> None:
        is_call = scope["path"].startswith("/api/") and scope["path"] != "/api/docs"
        await (api if is_call else pages)(scope, receive, send)

    return refuse_large_bodies(application)
