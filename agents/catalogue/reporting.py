"""What a typology says about the report on it: its codes, how its story is told, and its guidance."""

from dataclasses import dataclass
from enum import Enum, auto

# FinCEN's advisory FIN-2022-A002 counts a person as an older adult from this age.
OLDER_ADULT = 60


class When(Enum):
    """What must be so of a report for a code to apply. A channel asks for a transaction on it."""

    ALWAYS = auto()
    WIRE = auto()
    ACH = auto()
    CHECK = auto()
    CARD = auto()
    CRYPTO = auto()
    TRANSFER = auto()
    CASH_ON_SEVERAL_ACCOUNTS = auto()
    SEVERAL_BRANCHES = auto()
    SEVERAL_CUSTOMERS = auto()
    MONEY_MOVED_ON = auto()
    ABOVE_PROFILE = auto()
    KYC_FAILED = auto()
    OLDER_VICTIM = auto()


@dataclass(frozen=True)
class Code:
    """One of FinCEN's subtypes of suspicious activity."""

    subtype: int
    when: When = When.ALWAYS
    # The description that an "Other" subtype needs.
    text: str = ""
    # What one of FinCEN's advisories asks for, in the note to FinCEN and in the narrative.
    key_term: str = ""


LAUNDERING = (Code(805, When.TRANSFER), Code(812, When.ABOVE_PROFILE), Code(911, When.SEVERAL_CUSTOMERS))
FRAUD_BY_CHANNEL = (Code(312, When.WIRE), Code(320, When.ACH), Code(301, When.CHECK))
ELDER = Code(921, When.OLDER_VICTIM, key_term="EFE FIN-2022-A002")


class Follow(Enum):
    """Which way the money is followed from the rows that the signals name."""

    PROCEEDS = auto()  # where what came in went
    FUNDING = auto()  # where what went out came from
    NEARBY = auto()  # what else went out at the same time
    MERCHANTS = auto()  # the run of card payments, and whose other cards were tried at the same merchants


class Fact(Enum):
    """What makes the activity this crime. Returns, refusals, memos and branches are told of every one."""

    UNDER_THRESHOLD = auto()
    SPEED = auto()
    AFTER_STAYS = auto()
    SHARE_PASSED_ON = auto()
    BURST = auto()
    GROWTH = auto()
    NEW_PAYEES = auto()
    OTHER_NAMES = auto()
    SESSION = auto()
    SHARED_DETAILS = auto()
    LISTED_COUNTRIES = auto()


@dataclass(frozen=True, kw_only=True)
class Signs:
    """What tells one scam from another. Their signals say only that someone was talked into paying."""

    # In a memo, a payee's name or the alert's note, at the start of a word.
    words: tuple[str, ...] = ()
    # Whether it is over within days. None where it may be either.
    sudden: bool | None = None
    # Whether the money goes to firms or to private persons. None where it may be either.
    to_firms: bool | None = None
    # Of an older adult, it is named unless another fits better.
    general: bool = False
    # It is no scam, and is named only for payments on these channels that the customer disowns, or for a burst of
    # them, away from a counter, that ran into refusals: whoever paid did not know the balance or the limit.
    burst_on: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Story:
    # Completes "The activity appears consistent with".
    suspicion: str
    # The hedged conclusion. It holds no figure, and says nothing of anyone's intent.
    view: str
    facts: tuple[Fact, ...] = ()
    follows: tuple[Follow, ...] = ()
    # It is told beside any other crime, and does not make a subject of that crime's victim.
    incidental: bool = False
    signs: Signs | None = None


@dataclass(frozen=True, kw_only=True)
class Guidance:
    """A new installation starts with this text. Admins edit it in the admin."""

    paragraphs: tuple[str, ...]
    source: str
