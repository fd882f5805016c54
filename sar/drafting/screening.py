"""The watchlist matches of a review period that no reviewer has cleared, and the transactions behind them."""

from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Any

from agents.panel.dossier import Concern, Dossier
from agents.screening.evidence import PARTIES
from agents.screening.hits import Found, results_of
from agents.screening.parties import subject_of
from agents.screening.screener import Screener
from agents.signals.identity.watchlist import Watchlist
from cases.evidence.query import Evidence
from cases.watchlists.evidence import editions
from sar.checker.scope import WatchlistMatch
from sar.drafting.reviewing import reviewed_rows
from sar.reports.amounts import start_of

STRAIGHT_QUOTES = str.maketrans('"“”', "'''")


@dataclass(frozen=True)
class Screening:
    # None where no list is loaded, since then nothing is known either way.
    matches: tuple[WatchlistMatch, ...] | None = None
    # The signal's concern, with every payment of the period that a match is about.
    concerns: list[Concern] = field(default_factory=list)
    evidence: list[Evidence[Any]] = field(default_factory=list)


def screen(dossier: Dossier, period: tuple[date, date]) -> Screening:
    position = dossier.position
    if not (lists := editions(position)):
        return Screening()
    first, end = start_of(period[0]), start_of(period[1] + timedelta(1))
    subject = subject_of(dossier)._replace(since=first, as_of=end, transaction=None)
    parties = PARTIES.one(position, **subject.parameters())
    [results] = results_of([subject], [parties], Screener(lists, position, dossier.policy))
    standing = [one for one in results if not one.status.is_cleared]
    paid = {payment.id for one in standing if one.found.party.role != "customer" for payment in one.payments}
    rows = [row for row in reviewed_rows(dossier.accounts, period, position).rows if row.id in paid] if paid else []
    concerns = [Concern(Watchlist.code, 0, one.found.sentence(one.payments), (), rows, True) for one in standing[:1]]
    return Screening(
        matches=tuple(dict.fromkeys(_match(one.found) for one in standing)),
        concerns=concerns,
        evidence=[parties],
    )


def _match(found: Found) -> WatchlistMatch:
    """The narrative sets both names in quotation marks, so they may hold none."""
    entry = found.match.entry
    number = f"entry {entry.id.removeprefix(f'{entry.watchlist}/')}"
    return WatchlistMatch(
        role=found.role if found.role in ("customer", "counterparty", "description") else "party",
        name=found.party.name.translate(STRAIGHT_QUOTES),
        listed_as=found.match.listed_as.translate(STRAIGHT_QUOTES),
        entry=entry.id,
        citation=f"{entry.watchlist} watchlist ({number}{f', program {entry.program}' if entry.program else ''})",
    )
