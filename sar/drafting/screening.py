"""The watchlist matches of a review period that no reviewer has cleared, and the transactions behind them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any

from agents.panel.dossier import Dossier
from agents.screening.parties import MOST_HITS, PARTIES, Found, find_hits
from cases.evidence.query import Evidence
from cases.watchlists.evidence import CLEARANCE, editions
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
    parties = PARTIES.one(position, accounts=dossier.accounts, transaction=None, days=(end - first).days, as_of=end)
    # One party at a time, or descriptions that hold the same name would count as one and lose their rows.
    found = [one for party in parties.rows for one in find_hits([party], lists, position)]
    clearances = CLEARANCE.run([one.hit._asdict() for one in found], position)
    standing = [one for one, clearance in zip(found, clearances, strict=True) if not clearance.rows]
    names = {one.party.name for one in standing if one.party.role == "counterparty"}
    ids = {one.party.id for one in standing if one.party.role == "counterparty"}
    accounts = ids | {account.id for account in counterparties.values() if account.holder in names}
    memos = {one.party.name for one in standing if one.party.role == "description"}
    return Screening(
        matches=tuple(dict.fromkeys(map(_match, {one.hit: one for one in standing}.values())))[:MOST_HITS],
        transactions=tuple(r.id for r in rows if r.memo in memos or accounts & {r.from_account, r.to_account}),
        evidence=[parties],
    )


def _match(found: Found) -> WatchlistMatch:
    """The narrative sets both names in quotation marks, so they may hold none."""
    entry = found.match.entry
    number = f"entry {entry.id.removeprefix(f'{entry.watchlist}/')}"
    return WatchlistMatch(
        role=found.party.role,
        name=found.party.name.translate(STRAIGHT_QUOTES),
        listed_as=found.match.listed_as.translate(STRAIGHT_QUOTES),
        entry=entry.id,
        citation=f"{entry.watchlist} watchlist ({number}{f', program {entry.program}' if entry.program else ''})",
    )
