"""A typology is a crime. Each is the `TYPOLOGY` of one module in `agents.typologies`."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import cache

from agents.catalogue.reporting import Code, Guidance, Story
from cases.ledger.rows import Role
from cases.lifecycle.findings import Finding
from sentry_site.discovery import import_submodules


class Distinctness(IntEnum):
    """How surely a signal tells one crime from the others. Its weight says only how surely something is wrong."""

    SHAPE, PATTERN, MARK = range(3)


@dataclass(frozen=True, kw_only=True)
class Typology:
    code: str
    title: str
    # The codes of the signals that point to it. None for a crime that shows only when a report is drafted.
    signals: tuple[str, ...]
    # Of those, the ones that only this crime trips, and the ones that show no more than a shape of movement.
    marks: tuple[str, ...] = ()
    shapes: tuple[str, ...] = ()
    customer_role: Role
    # The part of whoever is on the far side of the signals' rows, where the rows show it.
    payer_role: Role | None = None
    payee_role: Role | None = None
    # The part of someone else whom a credit to the customer names as its beneficiary.
    beneficiary_role: Role | None = None
    # Stopping a payment does not end it, so a declined case goes to a person too.
    laundering: bool = False
    codes: tuple[Code, ...]
    story: Story
    guidance: Guidance

    def distinctness(self, signal: str) -> Distinctness:
        if signal in self.marks:
            return Distinctness.MARK
        return Distinctness.SHAPE if signal in self.shapes else Distinctness.PATTERN


@cache
def typologies() -> dict[str, Typology]:
    return {module.TYPOLOGY.code: module.TYPOLOGY for module in import_submodules("agents.typologies")}


def typology_choices() -> list[tuple[str, str]]:
    return sorted(((one.code, one.title) for one in typologies().values()), key=lambda choice: choice[1])


def typology_title(code: str) -> str:
    """A stored code outlives its file."""
    return typologies()[code].title if code in typologies() else code.replace("_", " ").capitalize()


def typologies_shown(findings: Iterable[Finding]) -> list[Typology]:
    """The crimes that the findings point to, the likeliest first."""
    strengths = {
        reason.code: finding.signals.get(reason.code, reason.weight)
        for finding in findings
        for reason in finding.reasons
        if not reason.clears
    }
    scores = {one: max((strengths.get(code, 0) for code in one.signals), default=0) for one in typologies().values()}
    marked = {one for one in scores if any(strengths.get(code) for code in one.marks)}
    return sorted(
        (one for one, score in scores.items() if score), key=lambda one: (one not in marked, -scores[one], one.code)
    )
