"""Chosen elements of an XML file of any length, each as the texts under it by path, without namespaces."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, Self
from xml.sax.saxutils import unescape

from lxml import etree

from cases.importing.formats.source import Source
from cases.importing.problems import ImportRefused

PIECE = 1 << 16
# What the parser may hold between two of the chosen elements, and about what each tag costs it.
MOST_HELD, TAG_BYTES = 300 << 20, 130
DECLARED_ENCODING = re.compile(rb"\s*<\?xml[^>]* encoding=[\"'](?!utf)([-\w]+)", re.IGNORECASE)

BETWEEN_TAGS = re.compile(r">([^<]++)</")
LONGEST_SHAPE_KEPT = 200

Element = Any


class Texts(dict[str, str]):
    """By path, as in `BookgDt/Dt`. An amount's currency is under `Amt@Ccy`, and a repeated path's texts are joined."""

    __slots__ = ("parts", "paths")
    parts: "Sequence[Texts]"
    """The elements that were asked for apart, each by itself."""
    paths: frozenset[str]
    """The keys, by which to cache whatever depends on them alone."""

    @classmethod
    def of(cls, texts: Mapping[str, str]) -> Self:
        made = cls(texts)
        made.parts, made.paths = (), frozenset(texts)
        return made

    def first(self, *paths: str) -> str | None:
        return next(filter(None, map(self.get, paths)), None)

    def summary(self) -> str:
        return "; ".join(f"{path} {text}" for texts in (self, *self.parts) for path, text in texts.items())


class _Shape:
    """Where the texts of all elements with the same markup belong. A file's entries have few shapes between them."""

    def __init__(self, element: Element, apart: str) -> None:
        self.places: dict[str, list[int]] = {}
        self.currencies: dict[str, str] = {}
        self.parts: list[_Shape] = []
        self._gather(element, "", apart)
        self.paths = frozenset([*self.places, *self.currencies])
        self.firsts = [places[0] for places in self.places.values()]
        self.repeated = {path: places for path, places in self.places.items() if len(places) > 1}

    def _gather(self, element: Element, prefix: str, apart: str) -> None:
        for child in element:
            name = _local(child.tag)
            path = prefix + name
            if name == apart:
                self.parts.append(_Shape(child, ""))
            elif len(child):
                self._gather(child, path + "/", apart)
            elif child.text:
                self.places.setdefault(path, []).append(int(child.text))
                if name.endswith("Amt") and (currency := child.get("Ccy")):
                    self.currencies[path + "@Ccy"] = currency

    def filled(self, values: list[str]) -> Texts:
        texts = Texts(zip(self.places, map(values.__getitem__, self.firsts), strict=False))
        texts.update(self.currencies)
        for path, places in self.repeated.items():
            texts[path] = " ".join(filter(None, map(values.__getitem__, places)))
        texts.parts, texts.paths = [part.filled(values) for part in self.parts], self.paths
        return texts


def texts_of(element: Element, *, apart: str = "") -> Texts:
    """Splitting the element's source is several times quicker than visiting its descendants from Python."""
    source = etree.tostring(element, encoding="unicode", with_tail=False)
    pieces = BETWEEN_TAGS.split(source)
    values = list(map(str.strip, pieces[1::2]))
    if "&" in source:
        values = [unescape(value, {"&#13;": "\r"}).strip() for value in values]
    shape = _shape if len(values) <= LONGEST_SHAPE_KEPT else _shape.__wrapped__
    return shape("\0".join(pieces[::2]), apart).filled(values)


@lru_cache(maxsize=1 << 11)
def _shape(markup: str, apart: str) -> _Shape:
    first, *rest = markup.split("\0")
    numbered = first + "".join(f">{place}</{piece}" for place, piece in enumerate(rest))
    return _Shape(etree.fromstring(numbered), apart)


def name_of(element: Element) -> str:
    return _local(element.tag)


def children(element: Element, name: str) -> Iterator[Texts]:
    return map(texts_of, element.iterchildren(f"{{*}}{name}"))


def elements(source: Source, names: Iterable[str]) -> Iterator[Element]:
    """Each element of these names once it is complete. It is emptied when the next is asked for."""
    tags = [f"{{*}}{name}" for name in names]
    parser = etree.XMLPullParser(
        tag=tags, remove_comments=True, remove_pis=True, remove_blank_text=True, resolve_entities=False
    )
    held = 0
    try:
        for piece in _under_one_root(source):
            parser.feed(piece)
            held += len(piece) + TAG_BYTES * piece.count("<")
            for _, element in parser.read_events():
                yield element
                _forget(element)
                held = 0
            if held > MOST_HELD:
                raise ImportRefused("its XML has an entry or another part of about a million elements, or more")
        parser.close()
    except etree.XMLSyntaxError as error:
        raise ImportRefused(f"its XML is damaged, cut short or nested too deep ({error.msg})") from error


def _forget(element: Element) -> None:
    """Frees what is done with. The element's other siblings stay, as they may be its statement's header."""
    element.clear(keep_tail=True)
    if (before := element.getprevious()) is not None and before.tag == element.tag:
        element.getparent().remove(before)
        return
    for ancestor in element.iterancestors():
        while (before := ancestor.getprevious()) is not None:
            ancestor.getparent().remove(before)


def _under_one_root(source: Source) -> Iterator[str]:
    """Banks put a header beside its document, or several documents in a file. No DTD is valid inside the root."""
    declared = DECLARED_ENCODING.match(source.head)
    yield "<file>"
    with source.text(declared[1].decode() if declared else None) as text:
        held = ""
        while piece := text.read(PIECE):
            piece = (held + piece).replace("<?xml", "<?was")
            if "<!DOCTYPE" in piece:
                raise ImportRefused("its XML declares a DTD or entities, which are unsafe and never read")
            yield piece[:-9]
            held = piece[-9:]
    yield f"{held}</file>"


@lru_cache(maxsize=1 << 12)
def _local(tag: str) -> str:
    return tag.rpartition("}")[2]
