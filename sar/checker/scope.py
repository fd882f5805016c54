"""What a sentence is checked against."""

from datetime import date, datetime
from decimal import Decimal

from msgspec import Struct

from sar.checker.proof.queries import HELD_TOGETHER


class EarlierReport(Struct, frozen=True):
    reference: str
    filed_on: date


class WatchlistMatch(Struct, frozen=True, kw_only=True):
    role: str  # whose name it is: "customer", "counterparty", "description" or another "party"
    name: str
    listed_as: str
    entry: str
    # The list and the entry, in the words of the narrative.
    citation: str

    @property
    def sentence(self) -> str:
        return f"Screening matched the {self.role} “{self.name}” to “{self.listed_as}” on the {self.citation}"


class Party(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Someone in the investigation, of whose own accounts a sentence may speak."""

    name: str
    accounts: tuple[str, ...] = ()
    role: str = ""  # "subject", "victim" or "unwitting"; empty for a mere counterparty


class Scope(Struct, frozen=True, kw_only=True):
    """The subject of a report, the ledger as it stood, and the facts that the report itself supplies.

    A record fact left unset is not known, so a sentence that states it is unverified.
    """

    accounts: tuple[str, ...]
    position: int
    # Which of the accounts is "the account", and is meant where a sentence names no holder. Unset, they all are.
    main_account: str | None = None
    as_of: datetime | None = None
    # First and last day of the review. A claim that names no dates is read within it.
    period: tuple[date, date] | None = None
    time_zone: str = "UTC"
    # Whether 03/04/2026 is the third of April.
    day_first: bool = False

    activity_codes: tuple[int, ...] | None = None
    institution: str | None = None
    # Identifiers that the narrative may quote, such as the case's, the alert's and the report's.
    references: tuple[str, ...] = ()
    alert_date: date | None = None
    threshold: Decimal | None = None
    threshold_currency: str = "USD"
    earlier_reports: tuple[EarlierReport, ...] | None = None
    # ISO codes on the institution's list of high-risk jurisdictions.
    high_risk_countries: tuple[str, ...] | None = None
    # Those that no reviewer has cleared.
    watchlist_matches: tuple[WatchlistMatch, ...] | None = None
    # Everyone in the investigation, the holder of `accounts` included.
    parties: tuple[Party, ...] = ()
    # The transactions that the report covers, for "the reported credits".
    reported: tuple[str, ...] | None = None
    # What a statement's `{record.NAME}` slots hold, as it is to be worded.
    facts: dict[str, str] = {}

    @classmethod
    def around(cls, account: str, *, position: int, time_zone: str = "UTC") -> "Scope":
        """For sentences about one account, in which "the customer" takes in the holder's other accounts too."""
        accounts = tuple(row.id for row in HELD_TOGETHER.one(position, account=account).rows)
        main = account if len(accounts) > 1 else None
        return cls(accounts=accounts or (account,), main_account=main, position=position, time_zone=time_zone)
