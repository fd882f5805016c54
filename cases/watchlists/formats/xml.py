"""Lists that come as XML. Each element that holds values becomes a row of its entry."""

from collections.abc import Iterator

from cases.importing.formats.source import Source
from cases.importing.formats.xml_elements import Element, elements, name_of
from cases.importing.problems import ImportRefused
from cases.watchlists.formats.layouts import PUBLISHED, Cells, Layout, ListFile, entries_from

LAYOUTS = {mark: layout for layout in PUBLISHED if layout.is_xml for mark in layout.marks}


def read_xml(source: Source) -> ListFile:
    first = next(elements(source, LAYOUTS), None)
    if first is None:
        raise ImportRefused(
            "its XML is not that of the UN, the EU, the UK Sanctions List or OFAC (SDN.XML, not the advanced format)"
        )
    layout = LAYOUTS[name_of(first)]
    return entries_from(_rows(source, layout), layout, layout.columns)


def _rows(source: Source, layout: Layout) -> Iterator[tuple[int, Cells]]:
    for entry in elements(source, layout.marks):
        ids = {column: text for column, text in _cells(entry).items() if column in layout.columns["id"]}
        if not ids:
            raise ImportRefused(f"the entry at line {entry.sourceline} has no {layout.columns['id'][0]}")
        if "element" in layout.columns["kind"]:
            ids["element"] = name_of(entry).lower()
        for element in entry.iter("*"):
            if cells := _cells(element):
                yield entry.sourceline, ids | cells


def _cells(element: Element) -> dict[str, str]:
    holder = name_of(element)
    texts = [*element.attrib.items(), *((name_of(child), child.text) for child in element if not len(child))]
    cells: dict[str, str] = {}
    for name, given in texts:
        if text := " ".join((given or "").split()):
            column = f"{holder}/{name.rpartition('}')[2]}"
            cells[column] = f"{cells[column]}; {text}" if column in cells else text
    return cells
