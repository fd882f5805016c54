"""The units that the grammar works on. A token starts as a word and grows into a phrase."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import IntEnum, auto
from typing import Any, NamedTuple


class K(IntEnum):
    """Kinds of token. The word kinds and their tags are explained in lexicon.txt."""

    # Figures and dates
    NUMBER = auto()
    MONEY = auto()
    PERCENT = auto()
    DURATION = auto()
    PERIOD = auto()
    TIME = auto()
    # Who and where
    SELF = auto()
    PARTY = auto()
    BANK = auto()
    COUNTRY = auto()
    # Literal text
    MEMO = auto()
    FACT = auto()
    ID = auto()
    # Words
    NOUN = auto()
    VERB = auto()
    UNIT = auto()
    MEASURE = auto()
    FIELD = auto()
    PREP = auto()
    DET = auto()
    AUX = auto()
    BOUND = auto()
    NEG = auto()
    ALL = auto()
    PRONOUN = auto()
    LINK = auto()
    ORDER = auto()
    WHEN = auto()
    MONTH = auto()
    CURRENCY = auto()
    TERM = auto()
    SOURCE = auto()
    FILLER = auto()
    HEDGE = auto()
    VIEW = auto()
    TYPOLOGY = auto()
    UNKNOWN = auto()


class Named(NamedTuple):
    """A counterparty or a bank, with those of its accounts that the subject dealt with."""

    name: str
    accounts: frozenset[str]


@dataclass(frozen=True, slots=True, eq=False)
class Token:
    kind: K
    start: int
    end: int
    word: str = ""
    tags: frozenset[str] = frozenset()
    value: Any = None
    prep: str | None = None
    det: str | None = None
    # Facts that the phrase states in passing, as "checking account 1234" states the kind of account.
    asides: tuple[Any, ...] = ()

    def has(self, *tags: str) -> bool:
        return not self.tags.isdisjoint(tags)

    def isa(self, kind: K, *tags: str) -> bool:
        return self.kind is kind and (not tags or not self.tags.isdisjoint(tags))

    def but(self, *add: str, drop: Iterable[str] = (), **changes: Any) -> "Token":
        """A copy with tags added or dropped, and fields changed."""
        changes["tags"] = frozenset(changes.get("tags", self.tags)).difference(drop).union(add)
        return replace(self, **changes)

    def __repr__(self) -> str:
        details = [self.prep, self.det, ",".join(sorted(self.tags)), self.value]
        return f"{self.kind.name}<{self.word}|{' '.join(str(detail) for detail in details if detail)}>"


class NotUnderstood(Exception):
    """Words that the grammar cannot account for. The sentence that holds them is never verified."""

    def __init__(self, reason: str, *tokens: Token) -> None:
        super().__init__(reason)
        self.reason = reason
        self.tokens = tokens


def of_kind(tokens: Iterable[Token], kind: K, *tags: str) -> list[Token]:
    return [token for token in tokens if token.isa(kind, *tags)]


def first(tokens: Iterable[Token], kind: K, *tags: str) -> Token | None:
    return next((token for token in tokens if token.isa(kind, *tags)), None)
