"""Storing payloads compressed. An event's hash, every reader and the exported trail have its JSON all the same.

The panel's evidence and findings are most of the log. Each is too short for PostgreSQL to compress, and repeats the
same names, so they share a Zstandard dictionary. Stored events need it for ever: never change that file.
"""

import threading
from base64 import b64decode, b64encode
from pathlib import Path
from typing import Any

import zstandard
from django.db import models

DICTIONARY = Path(__file__).with_name("compression_dictionary.txt").read_bytes()
PREFIX = "z:"  # No JSON begins so.


class _Codec(threading.local):
    """Zstandard's contexts cannot be shared between threads."""

    def __init__(self) -> None:
        dictionary = zstandard.ZstdCompressionDict(DICTIONARY, zstandard.DICT_TYPE_RAWCONTENT)
        self.compress = zstandard.ZstdCompressor(dict_data=dictionary).compress
        self.decompress = zstandard.ZstdDecompressor(dictionary).decompress


_codec = _Codec()


def compressed(json: str) -> str:
    return PREFIX + b64encode(_codec.compress(json.encode())).decode()


class PayloadField(models.TextField[str, str]):
    """Reads as JSON, however it was stored. A lookup sees the stored text."""

    def from_db_value(self, stored: str, *_: Any) -> str:
        if not stored.startswith(PREFIX):
            return stored
        try:
            return _codec.decompress(b64decode(stored.removeprefix(PREFIX), validate=True)).decode()
        except (ValueError, zstandard.ZstdError):
            return stored  # It has been damaged, and `verify_log` will name it.
