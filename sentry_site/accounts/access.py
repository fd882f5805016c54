"""Every view states who may use it, with `requires` or `public`."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase
from django_htmx.http import HttpResponseClientRefresh

from sentry_site.accounts.roles import Permission
from sentry_site.models import User

View = TypeVar("View", bound=Callable[..., HttpResponseBase])


class UserRequest(HttpRequest):
    """A request that has passed `requires`."""

    user: User


def require(user: User, permission: Permission) -> None:
    if not user.can(permission):
        raise PermissionDenied(f"Your role does not allow you to {permission.replace('_', ' ')}.")


def requires(permission: Permission) -> Callable[[View], Callable[..., HttpResponseBase]]:
    def decorate(view: View) -> Callable[..., HttpResponseBase]:
        @wraps(view)
        def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
            if not isinstance(request.user, User):
                if request.headers.get("HX-Request"):
                    # The sign-in page must replace the whole page, not the fragment that was asked for.
                    return HttpResponseClientRefresh()
                return redirect_to_login(request.get_full_path())
            require(request.user, permission)
            return view(request, *args, **kwargs)

        cast(Any, guarded).required_permission = permission
        return guarded

    return decorate


def public(view: View) -> View:
    cast(Any, view).required_permission = None
    return view
