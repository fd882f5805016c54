"""The units that the reader works on. A token starts as a word and grows into a phrase."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Any

# Every tag that the lexicon, a pattern or the code may use. lexicon.txt says what each means.
T = Enum(
    "T",
    # Transactions, and the conditions that a noun or a verb sets on them
    "NOUN MODIFIER ONE MANY VAGUE NEUTRAL FLOW IN OUT USUALLY_IN USUALLY_OUT DRAWN CASH WIRE ACH P2P CHECK CARD CRYPTO "
    "ELECTRONIC COMPLETED DECLINED TRIED RETURNED PENDING INTERNAL EXTERNAL FOREIGN DOMESTIC HIGH_RISK ROUND ATM "
    "COUNTER REPORTED BRAND PURPOSE CONDITION "
    # Verbs
    "VERB AS_VERB SEND RECEIVE REACH LEAVE MOVE MAKE HAVE BE DEPOSIT CHARGE CONDUCT ONWARD SPAN AUX PASSIVE FINITE "
    # Figures
    "NUMBER DIGITS DAY YEAR MONEY CURRENCY PERCENT MULTIPLE BOUND AFTER DURATION TIMES EXPECTED "
    "MEASURE TOTAL AVERAGE MEDIAN RANGE COUNT VALUE BY_VALUE BY_COUNT PICK TOP UNIT SHARE PER SERIES EVERY "
    "LIMIT OF_ONE_ROW "
    # Time
    "MONTH WEEKDAY DATE TIME WHEN PERIOD OPEN BETWEEN ENDPOINT LOOSE EVER LENGTH "
    "ORDER FOLLOWED THEN PERFECT THROUGHOUT SINGLY "
    # Who and where
    "HOLDER PRONOUN SHE ACCOUNT KIND ID NAME PARTY BANK COUNTRY BRANCH CONDUCTOR ADJECTIVE OWN_BANK OWNER "
    "PERSON FIRM MEMO CITING QUOTE "
    # Quantifiers and determiners
    "ALL EACH MOST SOME ONLY SOLE NO NOT PART A THE THESE THEY MORE REST EXCEPT ANY FURTHER "
    "DETERMINER INNER BORROWED PREPOSITION "
    # What joins clauses
    "LINK COMMA DASH AND OR STOP COLON WHICH INCLUDING EXHAUSTIVE COMPARE RESPECTIVELY "
    # The profile, the record and opinions
    "FIELD LITERAL PLACE OCCUPATION REFERENCE RELATION SIGHTING DETAIL FACT "
    "SOURCE FILER REPORTS FILLER VIEW HEDGE QUALITY TYPOLOGY PATTERN NORM OPINION INTENT UNKNOWN",
)
CHANNELS = {tag: tag.name.lower() for tag in (T.CASH, T.WIRE, T.ACH, T.P2P, T.CHECK, T.CARD, T.CRYPTO)}


class NotUnderstood(Exception):
    def __init__(self, reason: str, *tokens: "Token") -> None:
        super().__init__(reason)
        self.reason, self.tokens = reason, tokens


@dataclass(frozen=True, slots=True, eq=False)
class Name:
    """What the ledger calls somebody or some place, by the column that holds each spelling."""

    text: str
    columns: dict[str, frozenset[str]] = field(default_factory=dict)
    accounts: tuple[str, ...] = ()
    # Whether the ledger holds all their transactions, as it does a customer's.
    customer: bool = False
    # What the sentence adds of them: an account, a bank or a country.
    details: tuple["Name", ...] = ()


@dataclass(frozen=True, slots=True, eq=False)
class Token:
    """Amounts, periods and names hold a tuple, since "March 2 and 3" is one token."""

    tags: frozenset[T]
    start: int = 0
    end: int = 0
    word: str = ""
    value: Any = None
    # The preposition that governs it, by its name in the lexicon.
    prep: str = ""

    def has(self, *tags: T) -> bool:
        """Any of them."""
        return not self.tags.isdisjoint(tags)

    @property
    def is_participle(self) -> bool:
        return self.word.endswith("ing")

    def but(self, *tags: T, without: Iterable[T] = (), **changes: Any) -> "Token":
        return replace(self, tags=self.tags.union(tags).difference(without), **changes)

    def __str__(self) -> str:
        tags = "+".join(sorted(tag.name for tag in self.tags))
        return f"{f'{self.prep} ' if self.prep else ''}{self.word or '…'}/{tags}"


def token(*tags: T, value: Any = None, word: str = "", prep: str = "") -> Token:
    return Token(frozenset(tags), word=word, value=value, prep=prep)


def first(tokens: Iterable[Token], *tags: T) -> Token | None:
    return next((one for one in tokens if one.has(*tags)), None)


def extent(tokens: Iterable[Token]) -> tuple[int, int]:
    placed = [one for one in tokens if one.end > one.start and not one.has(T.BORROWED)]
    return min((one.start for one in placed), default=0), max((one.end for one in placed), default=0)
