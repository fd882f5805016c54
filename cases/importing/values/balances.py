"""Checking a statement's running balance against its entries."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

from msgspec.structs import replace

from cases.importing.formats.reading import Reading
from cases.importing.problems import ImportRefused, PerhapsBalance
from cases.importing.transfers.payments import Payment
from cases.importing.values.amounts import Amounts

MOST_ACCOUNTS = 1_000
NOTHING = Decimal(0)

Step = tuple[Payment, str]
"""An entry and the balance after it, as written. Only the first and the last are ever parsed."""


@dataclass(slots=True)
class _Run:
    first: Step
    last: Step
    total: Decimal
    unbalanced: Decimal = NOTHING
    """The entries since the last one with a balance. Some banks give it once a day."""


class RunningBalances:
    def __init__(self, amounts: Amounts) -> None:
        self._amounts = amounts
        self._runs: dict[tuple[str, str | None], _Run] = {}
        self._net: defaultdict[str | None, Decimal] = defaultdict(Decimal)

    def follow(self, account: str, payment: Payment, balance: str) -> None:
        if payment.fee and payment.fee_currency in (None, payment.currency):
            payment = replace(payment, amount=payment.amount - payment.fee)
        if len(self._net) < MOST_ACCOUNTS or account in self._net:
            self._net[account] += payment.amount
        if not balance and not self._runs:
            return
        run, step = self._runs.get((account, payment.currency)), (payment, balance)
        if balance.strip():
            if run:
                run.last, run.total, run.unbalanced = step, run.total + run.unbalanced + payment.amount, NOTHING
            elif len(self._runs) < MOST_ACCOUNTS:
                self._runs[account, payment.currency] = _Run(step, step, payment.amount)
        elif run:
            run.unbalanced += payment.amount

    def explain(self, claims: list[PerhapsBalance]) -> list[bool]:
        """Which lines are balances: those that equal their own balance cell, or that differ by the entries' sum."""
        by_account = defaultdict(list)
        for claim in claims:
            by_account[claim.account].append(claim)
        borne_out = set()
        for account, lines in by_account.items():
            net = abs(self._net.get(account, NOTHING) if account else sum(self._net.values()))
            steps = [after.amount - before.amount for before, after in pairwise(lines)]
            if net == abs(sum(steps) if steps else lines[0].amount):
                borne_out.add(account)
        return [claim.account in borne_out or not claim.amount or self._repeats_its_balance(claim) for claim in claims]

    def _repeats_its_balance(self, claim: PerhapsBalance) -> bool:
        with suppress(ValueError, ImportRefused):
            return abs(self._amounts.read(claim.balance.strip())[0]) == abs(claim.amount)
        return False

    def reconcile(self, reading: Reading) -> None:
        """Banks list entries oldest or newest first, and the days alone do not always show which."""
        for (account, currency), run in self._runs.items():
            try:
                first, last = ((one.amount, self._amounts.read(text.strip())[0]) for one, text in (run.first, run.last))
            except (ValueError, ImportRefused):
                reading.note(f"Account {account}: the balances cannot be read, and are not checked.")
                continue
            orders = [(first[1] - first[0], last[1]), (last[1] - last[0], first[1])]
            if not any(opening + run.total == closing for opening, closing in orders):
                opening, closing = orders[run.last[0].time.date() < run.first[0].time.date()]
                reading.reconcile(
                    f"Account {account}", opening=opening, movement=run.total, closing=closing, unit=f" {currency}"
                )
