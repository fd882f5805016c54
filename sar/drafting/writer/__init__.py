"""Stage 3, the writer: an introduction, a chronological body and a conclusion, from the rows alone."""

from collections.abc import Iterable
from itertools import chain

from sar.checker import Checker, Verdict
from sar.drafting.analyst import Analysis
from sar.drafting.writer import closing, contrast, grounds, opening, parties
from sar.drafting.writer.chronology import DETAILS, Chronology, Detail
from sar.drafting.writer.phrases import Phrases
from sar.reports import events
from sar.reports.content import NARRATIVE_LIMIT, Line, Paragraph, Section

# The rest is left for what only a person can add.
LONGEST_DRAFT = NARRATIVE_LIMIT * 3 // 4


def write(analysis: Analysis, classified: events.Classified, checker: Checker) -> events.Written:
    for detail in DETAILS:
        paragraphs = _paragraphs(Phrases(analysis, classified.transactions), classified, detail)
        if sum(len(line.text) + 1 for paragraph in paragraphs for line in paragraph.lines) <= LONGEST_DRAFT:
            break
    if not all(sound := _sound(paragraphs, checker)):
        # A name or an address can be any text, and can read as grammar. Numbers cannot.
        plain = _paragraphs(Phrases(analysis, classified.transactions, plain=True), classified, detail)
        better = iter([now and not before for before, now in zip(sound, _sound(plain, checker), strict=True)])
        paragraphs = tuple(
            Paragraph(one.section, tuple(b if next(better) else a for a, b in zip(one.lines, other.lines, strict=True)))
            for one, other in zip(paragraphs, plain, strict=True)
        )
    return events.Written(paragraphs=paragraphs)


def _sound(paragraphs: Iterable[Paragraph], checker: Checker) -> list[bool]:
    checks = checker.check_all([line.text for paragraph in paragraphs for line in paragraph.lines])
    return [check.verdict in (Verdict.VERIFIED, Verdict.OPINION) for check in checks]


def _paragraphs(say: Phrases, classified: events.Classified, detail: Detail) -> tuple[Paragraph, ...]:
    # These two come first, because a party that they identify needs no sentence of its own.
    introduction = [*opening.introduction(say, classified)]
    chronology = Chronology(say, detail).paragraphs()
    parts: list[tuple[Section, Iterable[Line]]] = [
        (Section.INTRODUCTION, introduction),
        (Section.BODY, opening.customer(say, classified)),
        (Section.BODY, parties.counterparties(say, most=min(4, detail.listed))),
        *((Section.BODY, lines) for lines in chronology),
        (Section.BODY, parties.route(say, classified)),
        (Section.BODY, chain(grounds.facts(say, classified), contrast.contrast(say, classified))),
        (Section.CONCLUSION, closing.conclusion(say, classified)),
    ]
    paragraphs = (Paragraph(section, tuple(lines)) for section, lines in parts)
    return tuple(paragraph for paragraph in paragraphs if paragraph.lines)
