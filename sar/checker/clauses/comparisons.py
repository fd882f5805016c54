"""Claims that weigh the rows of one clause against those of another."""

from decimal import Decimal

from sar.checker.clauses.referents import Referent
from sar.checker.proof import claims, ranging
from sar.checker.proof.claims import Finding
from sar.checker.proof.conditions import conflict, with_ids
from sar.checker.proof.selection import Selection
from sar.checker.words.quantities import WELL
from sar.checker.words.tokens import NotUnderstood, T, Token


def comparison(word: Token, left: Referent, right: Referent) -> Finding:
    """ "Credits exceeded debits", or "wires were 92% of deposits"."""
    if word.has(T.PERCENT):
        return _percentage(word, left.selection, right.selection)
    if word.word not in ("gt", "lt", "well_over", "well_under"):
        raise NotUnderstood("Only more and less can be compared", word)
    sides = [side.selection.where(with_ids(side.told, "")) if side.single else side.selection for side in (left, right)]
    larger, smaller = sides if word.word in ("gt", "well_over") else reversed(sides)
    if word.value:
        return claims.exceeds_by(larger, smaller, word.value)
    margin = 1 + WELL if word.word.startswith("well") else Decimal(1)
    return claims.exceeds(larger, smaller, by_value=not word.has(T.BY_COUNT), margin=margin)


def _percentage(word: Token, part: Selection, whole: Selection) -> Finding:
    """ "Cash made up 80% of credits" is of the cash that came in. Wires are no part of cash, and stand as they are."""
    columns = {one.column for one in part.conditions}
    if not conflict(part.where(*whole.conditions).conditions):
        part = part.where(*(one for one in whole.conditions if one.column not in columns))
    if set(part.conditions) <= set(whole.conditions):
        raise NotUnderstood("It is not clear what this is a share of", word)
    by_value, by_number = (ranging.ratio(part, whole, word.value, by_value=way) for way in (True, False))
    return by_value.doubted("it is so by number") if by_value.holds is False and by_number.holds else by_value
