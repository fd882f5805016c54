"""Running the fact checker over a whole narrative, and turning the result into a version."""

from collections import Counter
from collections.abc import Iterable, Sequence
from hashlib import sha256
from typing import TypeVar

import msgspec

from sar.checker import Checker, Scope, SentenceCheck, Verdict
from sar.reports.content import Paragraph, Passage, Sentence
from sar.reports.events import NewVersion
from sar.reports.record import ReportRecord

V = TypeVar("V", bound=NewVersion)


class _RememberingChecker(Checker):
    """Each stage of a draft checks the words that the stage before it has just checked."""

    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self._narratives: dict[tuple[str, ...], list[SentenceCheck]] = {}

    def check_all(self, sentences: Iterable[str]) -> list[SentenceCheck]:
        if (words := tuple(sentences)) not in self._narratives:
            self._narratives[words] = super().check_all(words)
        return list(self._narratives[words])


def checker_for(scope: Scope, codes: tuple[int, ...]) -> Checker:
    return _RememberingChecker(msgspec.structs.replace(scope, activity_codes=codes))


def check_narrative(paragraphs: Sequence[Paragraph], checker: Checker) -> list[Passage]:
    """The checker gets the words and nothing else. It gets them all, since a sentence may lean on the one before."""
    checks = iter(checker.check_all([line.text for paragraph in paragraphs for line in paragraph.lines]))
    seen: Counter[str] = Counter()

    def key(text: str) -> str:
        seen[text] += 1
        return sha256(f"{seen[text]}:{text}".encode()).hexdigest()[:16]

    return [
        Passage(
            paragraph.section,
            tuple(Sentence(key=key(line.text), check=next(checks), steps=line.steps) for line in paragraph.lines),
        )
        for paragraph in paragraphs
    ]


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
