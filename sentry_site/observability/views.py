import sys
from dataclasses import asdict

from django.core.exceptions import DisallowedHost
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views import defaults
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from redis import RedisError

from sentry_site.accounts.access import public
from sentry_site.db.storage import is_storage_error
from sentry_site.observability.health import check_health
from sentry_site.observability.readings import READINGS

UNAVAILABLE = "SentryDesk cannot reach its database. Try again in a few seconds."
NO_ROOM = "SentryDesk cannot store anything: its database is out of disk space, or read-only. Tell the operator."
NO_REDIS = "SentryDesk cannot reach Redis, which signing in needs. Try again in a few seconds."
OTHER_HOST = "SentryDesk is not served under this host name. The operator can add it to SENTRYDESK_ALLOWED_HOSTS."


@public
@require_safe
@never_cache
def health(request: HttpRequest) -> HttpResponse:
    state = check_health()
    readings = {each.name: each.measure() if state.database else None for each in READINGS}
    body = {"status": "ok" if state.ok else "unavailable", **asdict(state), **readings}
    return JsonResponse(body, status=200 if state.ok else 503)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    cause = OTHER_HOST if isinstance(exception, DisallowedHost) else None
    if request.path.startswith("/api/"):
        return _api_error(400, "invalid", cause or "This request cannot be read.")
    return HttpResponse(render_to_string("400.html", {"cause": cause}), status=400)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path.startswith("/api/"):
        return _api_error(404, "not_found", "There is no such call or id. The calls are listed at /api/docs.")
    return defaults.page_not_found(request, exception)


def server_error(request: HttpRequest) -> HttpResponse:
    """Django calls this for any uncaught exception, whether a view or a middleware raised it."""
    if is_storage_error(sys.exception()):
        message = NO_ROOM
    elif isinstance(sys.exception(), OperationalError | InterfaceError):
        message = UNAVAILABLE
    elif isinstance(sys.exception(), RedisError):
        message = NO_REDIS
    else:
        return defaults.server_error(request)
    page = HttpResponse(message, content_type="text/plain", status=503)
    response = _api_error(503, "unavailable", message) if request.path.startswith("/api/") else page
    response["Retry-After"] = "2"
    return response


def _api_error(status: int, code: str, message: str) -> HttpResponse:
    return JsonResponse({"error": {"code": code, "message": message, "fields": {}}}, status=status)
