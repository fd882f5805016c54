"""Running the fact checker over a whole narrative, and turning the result into a version."""

from collections import Counter
from collections.abc import Sequence
from hashlib import sha256
from typing import TypeVar

import msgspec

from sar.checker import Checker, Scope, Verdict
from sar.reports.content import Line, Paragraph, Passage, Sentence
from sar.reports.events import NewVersion
from sar.reports.record import ReportRecord

V = TypeVar("V", bound=NewVersion)


def checker_for(scope: Scope, codes: tuple[int, ...]) -> Checker:
    return Checker(msgspec.structs.replace(scope, activity_codes=codes))


def check_narrative(paragraphs: Sequence[Paragraph], checker: Checker) -> list[Passage]:
    """The checker gets all the sentences at once, since a sentence may lean on the one before."""
    checks = iter(checker.check_all([line.checkable for paragraph in paragraphs for line in paragraph.lines]))
    seen: Counter[str] = Counter()

    def key(text: str) -> str:
        seen[text] += 1
        return sha256(f"{seen[text]}:{text}".encode()).hexdigest()[:16]

    def checked(line: Line) -> Sentence:
        statement = line.statement if line.checkable is line.statement else None
        return Sentence(key=key(line.text), check=next(checks), steps=line.steps, statement=statement)

    return [Passage(paragraph.section, tuple(map(checked, paragraph.lines))) for paragraph in paragraphs]


def new_version(kind: type[V], passages: Sequence[Passage], found: ReportRecord) -> V:
    sentences = [sentence for passage in passages for sentence in passage.sentences]
    before = found.narrative.sentences if found.versions else {}
    encode = msgspec.json.encode
    return kind(
        layout=tuple((passage.section, tuple(one.key for one in passage.sentences)) for passage in passages),
        sentences=tuple(one for one in sentences if encode(one) != encode(before.get(one.key))),
        tally=tally(sentences),
    )


def tally(sentences: Sequence[Sentence]) -> str:
    counts = Counter(sentence.check.verdict for sentence in sentences)
    return ", ".join(f"{counts[verdict]} {verdict}" for verdict in Verdict if counts[verdict]) or "no sentences"
