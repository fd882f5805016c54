"""Card testing: small probes to learn whether a stolen card works, and then the real purchase."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from agents.detectors.activity import DAY, Activity, before, busiest, since
from agents.evidence.activity import Movement

PROBE_DOLLARS = 6
CASH_OUT_DOLLARS = 100
REFUSED_SUMS = 2


@dataclass(frozen=True)
class CardTesting:
    probes: Sequence[Movement]  # small or declined, at merchants that the account did not use before
    cash_outs: Sequence[Movement]  # larger attempts at such merchants afterwards

    @property
    def declined(self) -> list[Movement]:
        return [row for row in self.probes if row.status == "declined"]

    @property
    def merchants(self) -> int:
        return len({row.to_account for row in self.probes})

    @property
    def is_retry(self) -> bool:
        """One merchant trying one sum again is a bill that bounced, or a customer who mistyped."""
        return self.merchants == 1 and len({row.amount for row in self.probes}) == 1


def find_card_testing(activity: Activity, rows: Sequence[Movement] | None = None) -> CardTesting | None:
    """The busiest day of probes among `rows`, which by default are all those under review."""
    rows = activity.recent(activity.rows) if rows is None else rows
    cards = [row for row in rows if row.channel == "card" and row.from_account in activity.accounts]
    small = [row for row in cards if row.status == "declined" or not activity.at_least(row, PROBE_DOLLARS)]
    if len(small) < 2:
        return None
    first_paid = {row.to_account: row.occurred_at for row in reversed(activity.debits)}
    # A merchant that keeps being refused different tiny sums is a tester's, however long it has been tried.
    refused = {
        (row.to_account, row.amount)
        for row in small
        if row.status == "declined" and not activity.at_least(row, PROBE_DOLLARS)
    }
    tried = Counter(merchant for merchant, _ in refused) if len(refused) > 2 * REFUSED_SUMS else Counter()

    def unfamiliar(row: Movement) -> bool:
        return (
            tried[row.to_account] >= REFUSED_SUMS
            or row.occurred_at - first_paid.get(row.to_account, row.occurred_at) < 7 * DAY
        )

    strange = [row for row in small if unfamiliar(row)]
    probes = busiest(strange, DAY)
    if len(probes) < 3:
        # A patient tester takes days.
        probes = max(probes, busiest(strange, 4 * DAY), key=len)
    if len(probes) < 2:
        return None
    later = before(since(cards, probes[0].occurred_at), probes[-1].occurred_at + 3 * DAY)
    cash_outs = [row for row in later if unfamiliar(row) and activity.at_least(row, CASH_OUT_DOLLARS)]
    if all(row in cash_outs for row in probes):
        cash_outs = []
    found = CardTesting(probes, cash_outs)
    return found if len(probes) >= 3 or (cash_outs and not found.is_retry) else None
