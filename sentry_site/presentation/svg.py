"""What charts and graphs share: colours that print, and that a page's theme can replace."""

from bisect import bisect
from enum import StrEnum
from itertools import accumulate
from unicodedata import east_asian_width
from xml.etree.ElementTree import Element, SubElement, tostring

from django.utils.safestring import SafeString, mark_safe

FONT = "Ubuntu, DejaVu Sans, sans-serif"


class Tone(StrEnum):
    """Each has a rule in static/site/figures.css."""

    ACCENT = "#3d63dd"
    SOFT = "#a9b4c8"
    GOOD = "#2f9e6a"
    WARN = "#d9931a"
    BAD = "#c93636"
    TEXT = "#1a202c"
    MUTED = "#596273"
    LINE = "#e1e4ea"
    SURFACE = "#ffffff"
    WARN_TINT = "#fdf2d9"
    BAD_TINT = "#fdecec"


TONE_NAMES = {tone.value: tone.name.lower().replace("_", "-") for tone in Tone}


def add(parent: Element, tag: str, text: str | None = None, /, **attributes: object) -> Element:
    values = {
        name.rstrip("_").replace("_", "-"): f"{value:.1f}" if isinstance(value, float) else str(value)
        for name, value in attributes.items()
    }
    element = SubElement(parent, tag, values)
    element.text = text
    return element


def markup(drawing: Element, *, box: tuple[float, float, float, float], kind: str, role: str, title: str) -> SafeString:
    """Inline SVG with no styles, so that it passes a strict Content-Security-Policy and prints as it is."""
    for element in drawing.iter():
        tones = [
            f"{use}-{TONE_NAMES[colour]}" for use in ("fill", "stroke") if (colour := element.get(use)) in TONE_NAMES
        ]
        if tones:
            element.set("class", " ".join([*element.get("class", "").split(), *tones]))
    attributes = {
        "xmlns": "http://www.w3.org/2000/svg",
        "viewBox": " ".join(f"{number:.0f}" for number in box),
        "class": kind,
        "role": role,
        "aria-label": title,
        "font-family": FONT,
    }
    root = Element("svg", attributes)
    root.append(drawing)
    # ElementTree has escaped every text and attribute.
    return mark_safe(tostring(root, encoding="unicode"))


def fitted(text: str, ems: float) -> str:
    """The text, cut with an ellipsis where it would be wider than this. SVG neither wraps nor cuts text itself."""
    ends = list(accumulate(map(_ems, text)))
    return text if not ends or ends[-1] <= ems else f"{text[: bisect(ends, ems - 1)].rstrip()}…"


def _ems(character: str) -> float:
    """Its width in the bold of a wide font, since the reader's is not known."""
    if character in "ijlfrtI .,'-":
        return 0.4
    if character in "mwMW@%ЖШЩЮжшщю" or east_asian_width(character) in "WF":
        return 1.15
    return 0.8 if character.isupper() else 0.68
