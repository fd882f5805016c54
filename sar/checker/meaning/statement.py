"""A clause with its rows and the roles of its amounts, from which each kind of claim is read."""

from decimal import Decimal

from sar.checker.clauses.clause import Clause
from sar.checker.meaning.selector import Selector
from sar.checker.words.quantities import Quantity
from sar.checker.words.tokens import K, NotUnderstood, Token, first

UNITS = ("day", "month", "party", "account", "bank", "country", "currency")
AT_LEAST_ONE, SEVERAL = Quantity(Decimal(1), "ge"), Quantity(Decimal(2), "ge")


class Statement:
    def __init__(self, selector: Selector, clause: Clause) -> None:
        self.selector = selector
        self.choices = selector.choices
        self.clause = clause
        self.tokens = clause.tokens
        self.roles = selector.roles[clause]
        self.rows = selector.selection(clause)

    def has(self, kind: K, *tags: str) -> bool:
        return first(self.tokens, kind, *tags) is not None


def unit_of(token: Token) -> str:
    if unit := next((unit for unit in UNITS if token.has(unit)), None):
        return unit
    raise NotUnderstood("This cannot be counted in the ledger", token)


def amounts_of(money: Token) -> tuple[Quantity, ...]:
    """The amount, and those in other currencies that "$5 and €6" joins to it."""
    return (money.value, *(aside for aside in money.asides if isinstance(aside, Quantity)))
