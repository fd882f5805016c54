"""WeasyPrint on our own pango and fonts, so that a PDF is the same on every machine."""

import ctypes
import importlib
from functools import cache
from types import ModuleType

from sentry_site.runtime.programs import prefix

LIBRARIES = (
    "libgobject-2.0.so.0",
    "libfontconfig.so.1",
    "libharfbuzz.so.0",
    "libharfbuzz-subset.so.0",
    "libharfbuzz-vector.so.0",
    "libpango-1.0.so.0",
    "libpangoft2-1.0.so.0",
)


@cache
def load_weasyprint() -> ModuleType:
    """Import WeasyPrint, which takes most of a second. The fonts Ubuntu and DejaVu Sans are always there.

    WeasyPrint asks for its libraries by name, and the loader answers with those already loaded. Unlike a
    library path, this works in a running process and changes nothing for its children.
    """
    for name in LIBRARIES:
        if (path := prefix() / "lib" / name).exists():
            ctypes.CDLL(str(path))
    return importlib.import_module("weasyprint")
