"""JSON in and out, with decimals kept exact."""

from collections.abc import Mapping
from decimal import Decimal
from typing import IO, Any

import msgspec
from rest_framework.exceptions import ParseError
from rest_framework.parsers import BaseParser
from rest_framework.renderers import BaseRenderer

from cases.api.errors import TooLargeError
from cases.api.limits import MAX_BODY_BYTES

_decoder = msgspec.json.Decoder(float_hook=Decimal)
_encoder = msgspec.json.Encoder(enc_hook=str)


class JsonParser(BaseParser):
    media_type = "application/json"

    def parse(self, stream: IO[Any], media_type: str | None = None, parser_context: Any = None) -> Any:
        body = stream.read(MAX_BODY_BYTES + 1)
        if len(body) > MAX_BODY_BYTES:
            raise TooLargeError
        try:
            return _decoder.decode(body.decode("utf-8-sig"))
        except RecursionError:
            raise ParseError("The body is nested too deeply: a row's values are never lists or objects.") from None
        except (msgspec.DecodeError, ValueError, ArithmeticError) as error:
            raise ParseError(f"The body is not JSON in UTF-8: {error}") from None


class JsonRenderer(BaseRenderer):
    media_type = "application/json"
    format = "json"
    charset = None

    def render(
        self, data: Any, accepted_media_type: str | None = None, renderer_context: Mapping[str, Any] | None = None
    ) -> bytes:
        return _encoder.encode(data)
