import sys
from dataclasses import asdict

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views import defaults
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from sentry_site.accounts.access import public
from sentry_site.monitoring.health import check_health

UNAVAILABLE = "SentryDesk cannot reach its database. Try again in a few seconds."


@public
@require_safe
@never_cache
def health(request: HttpRequest) -> HttpResponse:
    state = check_health()
    body = {"status": "ok" if state.ok else "unavailable", **asdict(state)}
    return JsonResponse(body, status=200 if state.ok else 503)


def server_error(request: HttpRequest) -> HttpResponse:
    """Django calls this for any uncaught exception, whether a view or a middleware raised it."""
    if not isinstance(sys.exception(), OperationalError | InterfaceError):
        return defaults.server_error(request)
    headers = {"Retry-After": "2"}
    if request.path.startswith("/api/"):
        error = {"code": "unavailable", "message": UNAVAILABLE, "fields": {}}
        return JsonResponse({"error": error}, status=503, headers=headers)
    return HttpResponse(UNAVAILABLE, content_type="text/plain", status=503, headers=headers)
