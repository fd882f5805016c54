"""A statement is a template whose slots the ledger fills. It is proved by filling them again."""

import re
from collections.abc import Iterator
from string import Formatter
from typing import NamedTuple

from msgspec import Struct

from sar.checker.proof.books import Books
from sar.checker.proof.rows import Rows
from sar.checker.results import ClaimCheck, SentenceCheck, Verdict, claim_check
from sar.checker.statements.slots import Holder, NotOnRecord, Slot, Source, fill


class Statement(Struct, frozen=True, kw_only=True, omit_defaults=True):
    template: str
    sources: dict[str, Rows | Holder] = {}
    # What each slot held when the sentence was written, in order.
    values: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        values = iter(self.values)
        text = "".join(part.words + (next(values) if part.slot else "") for part in _parts(self.template))
        # A value may end in a full stop of its own, as "Acme Inc." does.
        text = re.sub(r"(?<!\.)\.\.$", ".", text)
        return text[:1].upper() + text[1:]


class Part(NamedTuple):
    words: str
    slot: Slot | None


def _parts(template: str) -> Iterator[Part]:
    for words, field, option, _ in Formatter().parse(template):
        source, _, name = (field or "").partition(".")
        yield Part(words, Slot(source, name, option or "") if field else None)


def compose(books: Books, template: str, sources: dict[str, Source]) -> Statement:
    """Raises NotOnRecord where the ledger cannot fill a slot."""
    parts = list(_parts(template))
    if any(character.isdigit() for part in parts for character in part.words):
        raise ValueError(f"A figure must come from a slot, where it is proved: {template}")
    values = tuple(fill(part.slot, sources, books).text for part in parts if part.slot)
    books.take_citations()
    used = {name for part in parts if part.slot for name in (part.slot.source, part.slot.option)}
    return Statement(
        template=template, sources={name: sources[name] for name in sources if name in used}, values=values
    )


def prove(statement: Statement, books: Books) -> SentenceCheck:
    text, claims, start, values = statement.text, [], 0, iter(statement.values)
    for part in _parts(statement.template):
        start += len(part.words)
        if part.slot:
            value = next(values)
            claims.append(_prove_slot(part.slot, value, start, statement, books))
            start += len(value)
    if not claims:
        description = "The writer's assessment, which states no fact"
        claims.append(claim_check(text, (0, len(text)), "assessment", description, Verdict.OPINION, meant=text))
    return SentenceCheck.of(text, claims)


def _prove_slot(slot: Slot, value: str, start: int, statement: Statement, books: Books) -> ClaimCheck:
    books.take_citations()
    try:
        filled = fill(slot, statement.sources, books)
        found, ids, holds = filled.text, tuple(row.id for row in filled.rows), filled.text == value
    except NotOnRecord as error:
        found, ids, holds = str(error), (), False
    return claim_check(
        statement.text,
        (start, start + len(value)),
        slot.name,
        f"{slot.describe(statement.sources)}: {value}",
        Verdict.VERIFIED if holds else Verdict.CONTRADICTED,
        found=found,
        transactions=ids,
        evidence=books.take_citations(),
    )
