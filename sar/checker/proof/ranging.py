"""Claims about all, most, the largest or the last of some rows.

Each takes the `whole` that it ranges over apart from what is `said` of it. What is said never chooses the rows, and a
claim that says nothing beyond that choice is not verified.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import wraps
from typing import Any

from sar.checker.proof.claims import (
    NOTHING,
    STATISTICS,
    Finding,
    finding_on,
    gap_in,
    in_one_currency,
    key_of,
    show,
    tally,
    weight,
)
from sar.checker.proof.conditions import COMPLETED, Condition, all_of, one_of
from sar.checker.proof.rows import Row, totals
from sar.checker.proof.selection import Selection, columns_of
from sar.checker.words.quantities import Quantity


def _labels(said: Sequence[Condition]) -> str:
    return " ".join(sorted(one.label or "completed" for one in said))


def ranges(prove: Callable[..., Finding]) -> Callable[..., Finding]:
    """Marks a claim that ranges over `whole`, and refuses it where what is `said` could not have been otherwise."""

    @wraps(prove)
    def guarded(whole: Selection, said: Sequence[Condition], *arguments: Any, **options: Any) -> Finding:
        finding = prove(whole, said, *arguments, **options)
        finding = replace(finding, shown=finding.shown.union(*map(columns_of, said)))
        if not set(said) - set(whole.conditions):
            return finding.doubted("the words say nothing of these rows but what chose them")
        if whole.per and finding.kind != "every" and any(one.column not in ("amount", "time") for one in said):
            return finding.doubted(f"a {whole.per}'s total has only an amount and a date")
        if finding.holds and not all(one.holds(row) for row in whole.unsure for one in said):
            return finding.doubted(gap_in(whole))
        if finding.holds and finding.kind in ("every", "extreme") and COMPLETED in whole.conditions:
            # A status that the words do not give must not hide the row that would make them false.
            ever_moved = whole.without("status").where(one_of("status", ("completed", "returned"), ""))
            if not prove(ever_moved, said, *arguments, **options).holds:
                return finding.doubted("it is not so if returned ones count")
        return finding

    return guarded


@ranges
def every(whole: Selection, said: Sequence[Condition]) -> Finding:
    part, description = whole.where(*said), f"All {whole} are {_labels(said)}"
    possible, rows = {row.id for row in (*part.transactions, *part.unsure)}, whole.transactions
    if exceptions := [row for row in rows if row.id not in possible]:
        found = f"{len(exceptions):,} of {len(rows):,} are not, such as the {show(exceptions[0])}"
        return Finding("every", description, False, found, whole, exceptions)
    finding = finding_on("every", description, bool(whole.rows), tally(whole.rows), whole)
    return finding.doubted(gap_in(part)) if len(part.transactions) < len(rows) else finding


@ranges
def all_but(whole: Selection, said: Sequence[Condition], stated: Quantity) -> Finding:
    part = whole.where(*said)
    fitting = {row.id for row in part.rows}
    others = [row for row in whole.rows if row.id not in fitting]
    description, holds = f"All but {stated} of {whole} are {_labels(said)}", bool(fitting) and stated.holds(len(others))
    finding = finding_on("every", description, holds, f"{len(others):,} of {len(whole.rows):,} are not", whole)
    return finding.doubted(gap_in(part)) if part.unsure else finding


@ranges
def share(whole: Selection, said: Sequence[Condition], stated: Quantity, *, by_value: bool) -> Finding:
    return ratio(whole.where(*said), whole, stated, by_value=by_value)


def ratio(part: Selection, whole: Selection, stated: Quantity, *, by_value: bool) -> Finding:
    description = f"By {'value' if by_value else 'number'}, {part} are {stated} of {whole}"
    above, below = weight(part.rows, by_value), weight(whole.rows, by_value)
    if not below or not above:
        return finding_on("share", description, None if below and stated.holds(0) else False, NOTHING, part)
    percent = 100 * above / below
    holds = stated.holds_rounded(percent, stated.precision)
    finding = replace(finding_on("share", description, holds, f"{percent:.1f}%", part), against=whole)
    return in_one_currency(finding, [*part.rows, *whole.rows]) if by_value else finding


def _rank(row: Row, which: str) -> Decimal:
    """The lowest is the pick."""
    value = row.amount if which in STATISTICS else Decimal(row.occurred_at.timestamp())
    return -value if which in ("largest", "last") else value


def picked(whole: Selection, which: str, rank: int = 1) -> list[Row]:
    """The largest, smallest, first or last, with any that tie with it."""
    best = sorted(_rank(row, which) for row in whole.rows)[rank - 1 : rank]
    return [row for row in whole.rows if [_rank(row, which)] == best]


def leading(whole: Selection, which: str, count: int) -> list[Row]:
    """So many of the largest, smallest, first or last, with any that tie. None where they cannot be ranked."""
    if whole.unsure or (which in STATISTICS and len(totals(whole.rows)) > 1):
        return []
    best = sorted(_rank(row, which) for row in whole.rows)[:count]
    return [row for row in whole.rows if _rank(row, which) <= best[-1]]


@ranges
def extreme(whole: Selection, said: Sequence[Condition], which: str, rank: int = 1) -> Finding:
    rows = picked(whole, which, rank)
    answers = [all_of(one.holds(row) for one in said) for row in rows]
    fitting = [row for row, answer in zip(rows, answers, strict=True) if answer]
    holds = bool(fitting) or (None if None in answers or whole.unsure else False)
    description = f"{'The' if rank == 1 else f'Number {rank} from the'} {which} of {whole} is {_labels(said)}"
    finding = Finding("extreme", description, holds, tally((fitting or rows)[:1]), whole, fitting or rows)
    return in_one_currency(finding, whole.rows) if which in STATISTICS else finding


@ranges
def leader(whole: Selection, said: Sequence[Condition], column: str, *, by_value: bool) -> Finding:
    weights: dict[object, Decimal] = defaultdict(Decimal)
    for row in whole.rows:
        weights[key_of(column, row)] += weight([row], by_value)
    description = f"By {'value' if by_value else 'number'}, the leading {column} of {whole} is {_labels(said)}"
    if not weights:
        return finding_on("leader", description, False, NOTHING, whole)
    (best, most), *rest = sorted(weights.items(), key=lambda pair: -pair[1])
    named = {key_of(column, row) for row in whole.where(*said).rows}
    unsettled = best is None or (rest and rest[0][1] == most)
    finding = finding_on("leader", description, None if unsettled else named == {best}, f"{best}, with {most:,}", whole)
    return in_one_currency(finding, whole.rows) if by_value else finding
