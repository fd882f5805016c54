"""The watchlist matches of a review period that no reviewer has cleared, and the transactions behind them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any

from agents.panel.dossier import Dossier
from agents.screening.evidence import PARTIES
from agents.screening.hits import Found, results_of
from agents.screening.parties import subject_of
from agents.screening.screener import Screener
from cases.evidence.query import Evidence
from cases.watchlists.evidence import editions
from sar.checker.proof.queries import Account
from sar.checker.scope import WatchlistMatch

if TYPE_CHECKING:
    from sar.drafting.analyst import Row

STRAIGHT_QUOTES = str.maketrans('"“”', "'''")


@dataclass(frozen=True)
class Screening:
    # None where no list is loaded, since then nothing is known either way.
    matches: tuple[WatchlistMatch, ...] | None = None
    transactions: tuple[str, ...] = ()
    evidence: list[Evidence[Any]] = field(default_factory=list)


def screen(
    dossier: Dossier, rows: Sequence["Row"], counterparties: Mapping[str, Account], first: datetime, end: datetime
) -> Screening:
    position = dossier.position
    if not (lists := editions(position)):
        return Screening()
    subject = subject_of(dossier)._replace(since=first, as_of=end, transaction=None)
    parties = PARTIES.one(position, **subject.parameters())
    [results] = results_of([subject], [parties], Screener(lists, position, dossier.policy))
    standing = [one for one in results if not one.status.is_cleared]
    paid = {payment.id for one in standing if one.found.party.role != "customer" for payment in one.payments}
    return Screening(
        matches=tuple(dict.fromkeys(_match(one.found) for one in standing)),
        transactions=tuple(row.id for row in rows if row.id in paid),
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
