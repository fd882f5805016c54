"""One input file as bytes or lines, unpacked as it is read and held to the stated limits."""

import gzip
import hashlib
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from itertools import filterfalse, islice
from pathlib import Path
from typing import IO, Any

import chardet
from django.conf import settings
from django.template.defaultfilters import filesizeformat

from cases.importing.problems import ImportRefused
from cases.ledger.cards import mask_cards

LONGEST_LINE = 1 << 20
# Real exports shrink about tenfold. Small files are harmless whatever their ratio.
GREATEST_EXPANSION = 200
HARMLESS_SIZE = 10 << 20
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252", "cp1250", "cp1251"]


class Source:
    """A file that can be read any number of times. `position` is how far into it the latest read got."""

    def __init__(self, path: Path, *, encoding: str | None = None) -> None:
        self.path = path
        self.name = mask_cards(path.name)
        self.size = path.stat().st_size
        self.position = 0
        self._stated_encoding = encoding
        self.check_size(unpacked=self.size, packed=self.size)

    def check_size(self, *, unpacked: int, packed: int) -> None:
        if unpacked > max(HARMLESS_SIZE, packed * GREATEST_EXPANSION):
            raise ImportRefused(
                f"it unpacks to over {GREATEST_EXPANSION} times its size, as a zip bomb does. "
                "If it is genuine, import it as plain CSV"
            )
        if unpacked > settings.IMPORT_LIMIT:
            raise ImportRefused(
                f"it is over the limit of {filesizeformat(settings.IMPORT_LIMIT)} a file. "
                "Split it, or raise SENTRYDESK_IMPORT_LIMIT_MB"
            )

    def sha256(self) -> str:
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with self.path.open("rb") as packed:
            content = gzip.GzipFile(fileobj=packed) if packed.peek(2).startswith(b"\x1f\x8b") else packed
            try:
                yield io.BufferedReader(_Metered(self, content, packed), 1 << 16)
            except (EOFError, gzip.BadGzipFile, zlib.error) as error:
                raise ImportRefused(f"its gzip data is damaged or cut short ({error})") from error

    @cached_property
    def head(self) -> bytes:
        with self.open() as stream:
            return stream.read(1 << 14)

    @cached_property
    def _encoding(self) -> str | None:
        """None for a file that is not text."""
        with self.open() as stream:
            accented = filterfalse(bytes.isascii, iter(partial(stream.readline, LONGEST_LINE), b""))
            return chardet.detect(b"".join(islice(accented, 50)), include_encodings=ENCODINGS)["encoding"]

    @contextmanager
    def text(self, declared: str | None = None) -> Iterator[IO[str]]:
        """`declared` is the encoding that the file itself names."""
        if (encoding := self._stated_encoding or declared or self._encoding) is None:
            raise ImportRefused("it is not a text file. If it is, give its encoding with --encoding")
        with self.open() as stream:
            try:
                yield io.TextIOWrapper(stream, encoding)
            except (UnicodeError, LookupError) as error:
                raise ImportRefused(f"it is not {encoding} text. Give its encoding with --encoding") from error

    def lines(self) -> Iterator[str]:
        with self.text() as text:
            for line in iter(partial(text.readline, LONGEST_LINE), ""):
                if len(line) == LONGEST_LINE:
                    raise ImportRefused(f"it has a line over the limit of {LONGEST_LINE:,} characters")
                yield line


class _Metered(io.RawIOBase):
    """Reports progress, and stops a compressed file as soon as it has outgrown the limits."""

    def __init__(self, source: Source, content: io.BufferedIOBase, packed: IO[bytes]) -> None:
        self.source, self.content, self.packed = source, content, packed

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self.content.readinto(buffer)
        self.source.position = self.packed.tell()
        self.source.check_size(unpacked=self.content.tell(), packed=self.source.position)
        return count
