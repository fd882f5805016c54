"""Stage 3, the writer: an introduction, a body in order of time, and a conclusion. Each sentence carries its claims."""

from collections.abc import Iterable

from sar.checker import Checker
from sar.drafting.analyst import Analysis
from sar.drafting.writer import chronology, closing, contrast, grounds, opening
from sar.drafting.writer.pen import Pen
from sar.reports import events
from sar.reports.content import NARRATIVE_LIMIT, Line, Paragraph, Section

# The rest is left for what only a person can add.
LONGEST_DRAFT = NARRATIVE_LIMIT * 7 // 8


def write(analysis: Analysis, classified: events.Classified, checker: Checker) -> events.Written:
    pen = Pen(analysis, classified, checker)
    introduction = _paragraphs(Section.INTRODUCTION, opening.introduction(pen))
    conclusion = _paragraphs(Section.CONCLUSION, [closing.conclusion(pen)])
    why = [[*grounds.facts(pen, member), *contrast.contrast(pen, member)] for member in pen.members]
    for detail in chronology.DETAILS:
        who = [opening.customer(pen, member) for member in pen.members[: detail.customers]]
        body = [*who, *chronology.Chronology(pen, detail).paragraphs(), *why[: detail.customers]]
        paragraphs = (*introduction, *_paragraphs(Section.BODY, body), *conclusion)
        if sum(len(line.text) + 1 for paragraph in paragraphs for line in paragraph.lines) <= LONGEST_DRAFT:
            break
    return events.Written(paragraphs=paragraphs)


def _paragraphs(section: Section, blocks: Iterable[Iterable[Line]]) -> list[Paragraph]:
    paragraphs = (Paragraph(section, tuple(lines)) for lines in blocks)
    return [paragraph for paragraph in paragraphs if paragraph.lines]
