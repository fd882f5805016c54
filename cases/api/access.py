"""Who may call the API, and how often."""

import time
from typing import Any, ClassVar, cast

from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from redis import RedisError
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle
from rest_framework.views import APIView

from cases.accounts.api_keys import allows, find_key
from cases.models import ApiKey, Scope
from sentry_site.broker import redis


def key_of(request: Request) -> ApiKey:
    return cast(ApiKey, request.auth)


class KeyAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[Any, ApiKey]:
        if (key := find_key(request.META.get("HTTP_AUTHORIZATION", ""))) is None:
            raise AuthenticationFailed("Send a live API key as `Authorization: Bearer KEY`.")
        return key.user or AnonymousUser(), key

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class KeyScheme(OpenApiAuthenticationExtension):
    target_class = KeyAuthentication
    name = "key"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class HasScope(BasePermission):
    def has_permission(self, request: Request, view: APIView) -> bool:
        scopes = cast(KeyView, view).scopes
        scope = scopes.get("GET" if request.method == "HEAD" else str(request.method))
        if scope is None:
            return True  # the view has no handler for this method, and answers 405
        self.message = f"This call needs a key with the {scope} scope."
        return allows(key_of(request), scope)


class KeyRate(BaseThrottle):
    def allow_request(self, request: Request, view: APIView) -> bool:
        counter = f"calls:{key_of(request).prefix}:{int(time.time() // 60)}"
        try:
            calls = redis().incr(counter)
            if calls == 1:
                redis().expire(counter, 120)
        except RedisError:
            return True  # losing Redis must not lose alerts
        return calls <= settings.API_CALLS_A_MINUTE

    def wait(self) -> float:
        return 60 - time.time() % 60


class KeyView(APIView):
    """An API view, which states the scope that each of its methods needs."""

    scopes: ClassVar[dict[str, Scope]]
    authentication_classes = [KeyAuthentication]
    permission_classes = [HasScope]
    throttle_classes = [KeyRate]
    metadata_class = None

    def __init_subclass__(cls) -> None:
        if unstated := [
            name
            for name in cls.http_method_names
            if name != "options" and hasattr(cls, name) and name.upper() not in getattr(cls, "scopes", {})
        ]:
            raise TypeError(f"{cls.__name__} states no scope for {unstated}")
