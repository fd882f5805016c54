"""Every API error has one shape: {"error": {"code", "message", "fields"}}."""

from collections.abc import Mapping
from itertools import islice
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import Http404
from drf_spectacular.utils import inline_serializer
from rest_framework import exceptions, serializers
from rest_framework.response import Response

from cases.api.limits import MAX_BODY_BYTES, MAX_PROBLEMS_NAMED


class InvalidError(exceptions.APIException):
    """Problems by field, each of which reads on from the field's name: "amount", "is required"."""

    status_code = 400
    default_code = "invalid"

    def __init__(self, fields: Mapping[str, str]) -> None:
        self.fields = dict(islice(fields.items(), MAX_PROBLEMS_NAMED))
        super().__init__("; ".join(f"{name} {problem}" for name, problem in self.fields.items()))


class ConflictingError(InvalidError):
    status_code = 409
    default_code = "conflict"


class TooLargeError(exceptions.APIException):
    status_code = 413
    default_code = "too_large"
    default_detail = f"The body is over the limit of {MAX_BODY_BYTES // 2**20} MiB. Send it in parts."


ErrorSerializer = inline_serializer(
    "Error",
    {
        "error": inline_serializer(
            "ErrorDetail",
            {
                "code": serializers.CharField(),
                "message": serializers.CharField(),
                "fields": serializers.DictField(child=serializers.CharField()),
            },
        )
    },
)


def error_body(error: exceptions.APIException) -> dict[str, Any]:
    if isinstance(error.detail, dict):
        messages = {
            name: " ".join(map(str, each)) if isinstance(each, list) else each for name, each in error.detail.items()
        }
        error = InvalidError({str(name): f"is not valid: {message}" for name, message in messages.items()})
    message = " ".join(map(str, error.detail)) if isinstance(error.detail, list) else str(error.detail)
    return {"error": {"code": error.default_code, "message": message, "fields": getattr(error, "fields", {})}}


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    # Importing the framework's views loads our parser, which imports this module.
    from rest_framework.views import exception_handler

    if isinstance(error, Http404):
        error = exceptions.NotFound()
    elif isinstance(error, PermissionDenied):
        error = exceptions.PermissionDenied(*error.args)
    response = exception_handler(error, context)
    if response is not None and isinstance(error, exceptions.APIException):
        response.data = error_body(error)
    return response
