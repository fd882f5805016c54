"""Checking a statement's running balance against its entries."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from cases.importing.reading import Reading

MOST_ACCOUNTS = 1_000


class Step(NamedTuple):
    day: date
    amount: Decimal
    balance: Decimal


@dataclass
class _Run:
    first: Step
    last: Step
    total: Decimal = Decimal(0)


class RunningBalances:
    def __init__(self) -> None:
        self._runs: dict[tuple[str, str | None], _Run] = {}

    def follow(self, account: str, currency: str | None, step: Step) -> None:
        if (account, currency) not in self._runs and len(self._runs) < MOST_ACCOUNTS:
            self._runs[account, currency] = _Run(step, step)
        if run := self._runs.get((account, currency)):
            run.last, run.total = step, run.total + step.amount

    def reconcile(self, reading: Reading) -> None:
        """Banks list entries oldest or newest first, and the days alone do not always show which."""
        for (account, currency), run in self._runs.items():
            orders = [(run.first, run.last), (run.last, run.first)]
            if not any(start.balance - start.amount + run.total == end.balance for start, end in orders):
                start, end = orders[run.last.day < run.first.day]
                reading.reconcile(
                    f"Account {account}",
                    opening=start.balance - start.amount,
                    movement=run.total,
                    closing=end.balance,
                    unit=f" {currency}",
                )
