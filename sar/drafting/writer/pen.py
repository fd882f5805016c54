"""What every part of the writer needs: the rows as the checker sees them, and a way to state facts about them."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import date
from functools import cached_property

from msgspec.structs import replace

from agents.catalogue.reporting import Fact
from agents.catalogue.typology import Distinctness, Typology, typologies
from sar.checker import Checker, Holder, NotOnRecord, Rows
from sar.checker.proof.rows import ANY_STATUS, COLUMNS, Row
from sar.checker.statements import wording
from sar.drafting.analyst import Analysis
from sar.drafting.members import Member
from sar.reports import events
from sar.reports.content import Line, Step

WRITER = "writer"
VIEW = "The institution's view of the facts above. It is hedged, and says nothing of intent."


class Pen:
    def __init__(self, analysis: Analysis, classified: events.Classified, checker: Checker) -> None:
        self.analysis, self.classified, self.checker, self.scope = analysis, classified, checker, checker.books.scope
        self.members, self.main = analysis.scheme.members, analysis.scheme.members[0]
        self.typologies: list[Typology] = [typologies()[one] for one in classified.typologies if one in typologies()]

    def say(self, template: str, note: str, /, **sources: Rows | Holder) -> list[Line]:
        """The sentence, or none where the record lacks something that it would state."""
        try:
            statement = self.checker.compose(template, **sources)
        except NotOnRecord:
            return []
        return [Line(statement.text, (Step(WRITER, note),), statement)]

    def first_of(self, templates: Iterable[str], note: str, /, **sources: Rows | Holder) -> list[Line]:
        return next(filter(None, (self.say(template, note, **sources) for template in templates)), [])

    def read(self, accounts: Sequence[str], ids: Collection[str]) -> list[Row]:
        wanted = Rows(accounts=tuple(accounts), ids=tuple(sorted(ids)), status=ANY_STATUS)
        return self.checker.books.rows(wanted, shown=COLUMNS) if ids else []

    @cached_property
    def rows_of(self) -> dict[Member, list[Row]]:
        """The reported rows on each member's accounts, from that member's side."""
        return {one: self.read(one.party.accounts, self.classified.transactions) for one in self.members}

    def moved(self, member: Member, direction: str) -> list[Row]:
        """The reported money that came from others or went to them, whether or not it was later returned."""
        rows = (row for row in self.rows_of[member] if row.status in ("completed", "returned"))
        return [row for row in rows if row.direction == direction and row.counterparty not in member.party.accounts]

    def day(self, row: Row) -> date:
        return self.checker.books.day(row.occurred_at)

    def picked(self, rows: Sequence[Row]) -> Rows:
        """Just these rows. What they share is said too, so that they get the right noun."""
        channel = shared(row.channel for row in rows)
        return Rows(
            accounts=tuple(sorted({row.account for row in rows})),
            ids=tuple(row.id for row in rows),
            direction=shared(row.direction for row in rows),
            channels=(channel,) if channel not in (None, "other") else None,
            status=shared(row.status for row in rows) or ANY_STATUS,
        )

    def described(self, rows: Sequence[Row]) -> Rows:
        """What a sentence on these rows says of them, if no other row fits that. Otherwise they are picked by id.

        A filter is the stronger claim: a row that arrives later and fits it will contradict the sentence.
        """
        picked = self.picked(rows)
        party = shared(row.counterparty for row in rows)
        days = (self.day(rows[0]), self.day(rows[-1]))
        described = replace(picked, ids=None, days=days, counterparties=(party,) if party else None)
        return described if len(self.checker.books.rows(described)) == len(rows) else picked

    @cached_property
    def suspected(self) -> list[Typology]:
        """The crimes to name. Beside one that is borne out, a mere shape of movement adds nothing."""
        shown = [one for member in self.members for one in member.told]
        telling = {one.typology.code for one in shown if one.distinctness > Distinctness.SHAPE}
        shapes = {one.typology.code for one in shown} - telling
        return [*self.typologies[:1], *(one for one in self.typologies[1:] if one.code not in shapes)]

    def facts_of(self, member: Member) -> Iterator[Fact]:
        """A typology that was chosen by hand and not found gets no facts."""
        told = [one.typology for one in member.told]
        yield from dict.fromkeys(fact for typology in told for fact in typology.story.facts)


def shared(values: Iterable[str | None]) -> str | None:
    distinct = set(values)
    return distinct.pop() if len(distinct) == 1 else None


def counted(source: str, rows: Rows, count: int) -> str:
    """The template of "three check deposits". The checker's own noun would put the status in, as "returned"."""
    noun = wording.noun(replace(rows, status="completed"), many=count > 1)
    return f"{{{source}.count}} {noun}" if count > 1 else f"{'an' if noun[0] in 'aeiouA' else 'a'} {noun}"


def totaled(source: str, rows: Rows, count: int) -> str:
    return f"{counted(source, rows, count)} {'totaling' if count > 1 else 'of'} {{{source}.total}}"
