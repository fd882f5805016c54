"""WeasyPrint on our own pango and fonts, so that a PDF is the same on every machine."""

import ctypes
import importlib
from functools import cache
from types import ModuleType

from django.conf import settings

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


def typeset(html: str, stylesheet: str) -> bytes:
    """A PDF of the page, styled by a file under static/."""
    weasyprint = load_weasyprint()
    # The page needs nothing from outside, so no URL may be fetched, whatever the ledger's text holds.
    fetcher = weasyprint.URLFetcher(allowed_protocols=())
    styles = weasyprint.CSS(string=(settings.BASE_DIR / "static" / stylesheet).read_text(), url_fetcher=fetcher)
    return weasyprint.HTML(string=html, url_fetcher=fetcher).write_pdf(stylesheets=[styles])
