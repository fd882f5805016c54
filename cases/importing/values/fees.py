"""What a table's fee column means: which sign a charge has, and whether the amount already holds it."""

from collections.abc import Iterable
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from cases.importing.columns.vocabulary import key


class Sampled(NamedTuple):
    amount: Decimal
    fee: Decimal
    balance: Decimal | None


class Fees(NamedTuple):
    sign: int
    """That of a charge. A fee of the other sign is paid back."""
    are_included: bool


def read_fees(sample: list[Sampled], *, stated: str | None, amount_header: str) -> Fees:
    negative = sum(row.fee < 0 for row in sample)
    sign = -1 if negative >= sum(row.fee > 0 for row in sample) and negative else 1
    if stated:
        return Fees(sign, stated == "included")
    # The running balance shows it best, whichever way the rows are listed.
    steps = [*_steps(sample), *_steps(reversed(sample))]
    included = sum(step == abs(row.amount) for step, row in steps)
    added = sum(step in (abs(row.amount - row.fee), abs(row.amount + row.fee)) for step, row in steps)
    return Fees(sign, included > added if included or added else key(amount_header).startswith("net"))


def _steps(rows: Iterable[Sampled]) -> Iterable[tuple[Decimal, Sampled]]:
    for before, row in pairwise(rows):
        if row.fee and row.balance is not None and before.balance is not None:
            yield abs(row.balance - before.balance), row
