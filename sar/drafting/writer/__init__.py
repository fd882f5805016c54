"""Stage 3, the writer: an introduction, a chronological body and a conclusion, from the rows alone."""

from collections.abc import Iterable

from sar.drafting.analyst import Analysis
from sar.drafting.writer import contrast, grounds, opening, parties
from sar.drafting.writer.chronology import DETAILS, Chronology, Detail
from sar.drafting.writer.phrases import Phrases
from sar.reports import events
from sar.reports.content import NARRATIVE_LIMIT, Line, Paragraph, Section

# The rest is left for what only a person can add.
LONGEST_DRAFT = NARRATIVE_LIMIT * 3 // 4


def write(analysis: Analysis, classified: events.Classified) -> events.Written:
    say = Phrases(analysis, classified.transactions)
    for detail in DETAILS:
        paragraphs = _paragraphs(say, classified, detail)
        if sum(len(line.text) + 1 for paragraph in paragraphs for line in paragraph.lines) <= LONGEST_DRAFT:
            break
    return events.Written(paragraphs=paragraphs)


def _paragraphs(say: Phrases, classified: events.Classified, detail: Detail) -> tuple[Paragraph, ...]:
    parts: list[tuple[Section, Iterable[Line]]] = [
        (Section.INTRODUCTION, [*opening.introduction(say, classified)]),
        (Section.BODY, opening.customer(say, classified)),
        *((Section.BODY, lines) for lines in Chronology(say, detail).paragraphs()),
        (Section.BODY, parties.counterparties(say, most=min(4, detail.listed))),
        (Section.BODY, parties.route(say, classified)),
        (Section.BODY, [*contrast.contrast(say, classified), *grounds.grounds(say, classified)]),
        (Section.CONCLUSION, grounds.conclusion(say, classified)),
    ]
    paragraphs = (Paragraph(section, tuple(lines)) for section, lines in parts)
    return tuple(paragraph for paragraph in paragraphs if paragraph.lines)
