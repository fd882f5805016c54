"""What a report is made of. Every type here is stored in events."""

from collections.abc import Collection
from datetime import date
from decimal import Decimal
from enum import StrEnum
from uuid import UUID

from django.db.models import TextChoices
from msgspec import Struct

from agents.detectors.names import core_of
from cases.ledger.rows import AlertRow, Role
from sar.checker.results import SentenceCheck
from sar.checker.statements.statement import Statement

NARRATIVE_LIMIT = 17_000
ATTACHED = "The attached file lists the transactions covered by this report."
# The ledger makes up such ids for a party that has no account number.
UNNUMBERED = ("name:", "card-")


class Section(StrEnum):
    INTRODUCTION = "introduction"
    BODY = "body"
    CONCLUSION = "conclusion"


class Step(Struct, frozen=True):
    """One step in how a sentence came to read as it does."""

    by: str
    note: str
    before: str = ""


class Line(Struct, frozen=True, omit_defaults=True):
    """A sentence that has not been checked yet."""

    text: str
    steps: tuple[Step, ...]
    statement: Statement | None = None

    @property
    def checkable(self) -> str | Statement:
        """A statement proves only the very words that it renders. Any others have to be read."""
        return self.statement if self.statement and self.statement.text == self.text else self.text


class Paragraph(Struct, frozen=True):
    section: Section
    lines: tuple[Line, ...]


class Sentence(Struct, frozen=True, kw_only=True, omit_defaults=True):
    # Made from the words, so that what is said of a sentence, such as an attestation, ends when they change.
    key: str
    check: SentenceCheck
    steps: tuple[Step, ...]
    statement: Statement | None = None

    @property
    def text(self) -> str:
        return self.check.text

    def as_line(self) -> Line:
        return Line(self.text, self.steps, self.statement)


class Passage(Struct, frozen=True):
    """A checked paragraph."""

    section: Section
    sentences: tuple[Sentence, ...]

    @property
    def text(self) -> str:
        return " ".join(sentence.text for sentence in self.sentences)

    def as_paragraph(self) -> Paragraph:
        return Paragraph(self.section, tuple(sentence.as_line() for sentence in self.sentences))


class Pattern(Struct, frozen=True, kw_only=True):
    """What the signals of one typology found."""

    typology: str
    summary: str
    transactions: tuple[str, ...]
    # Whose accounts show it.
    holder: str = ""


class Involved(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A party to the matter: a customer, the holder of an outside account, or someone known only by name."""

    name: str = ""
    accounts: tuple[str, ...] = ()
    customer: str | None = None
    role: Role | None = None
    # By a person. Otherwise the role is a proposal.
    confirmed: bool = False

    @property
    def label(self) -> str:
        return self.name or f"the holder of account {self.accounts[0]}"


class Matter(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What had been established when a draft was requested: in an investigation, on a case or in an earlier report."""

    investigation: UUID | None = None
    reference: str = ""
    # Beside the case that the report was opened on.
    other_cases: tuple[UUID, ...] = ()
    other_alerts: tuple[AlertRow, ...] = ()
    typology: str | None = None  # as a person decided it
    parties: tuple[Involved, ...] = ()
    # People have given everyone a role, so nobody else is proposed.
    complete: bool = False
    transactions: tuple[str, ...] = ()


class IdKind(TextChoices):
    """Forms of identification, by FinCEN's codes."""

    LICENSE = "5", "Driver's license or state ID"
    PASSPORT = "6", "Passport"
    ALIEN_REGISTRATION = "7", "Alien registration"
    OTHER = "999", "Other"


class TaxIdKind(TextChoices):
    EIN = "2", "EIN"
    SSN = "1", "SSN or ITIN"
    FOREIGN = "9", "Foreign"


class Subject(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Someone the report is about. What is empty is not known."""

    entity: bool = False
    last_name: str = ""
    first_name: str = ""
    middle_name: str = ""
    suffix: str = ""
    born_on: date | None = None
    tax_id: str = ""
    tax_id_kind: str = ""  # a `TaxIdKind`, or empty to go by the number
    address: str = ""
    city: str = ""
    region: str = ""
    postcode: str = ""
    country: str = ""
    occupation: str = ""
    customer: bool = False
    accounts: tuple[str, ...] = ()
    closed_accounts: tuple[str, ...] = ()
    id_kind: str = ""  # an `IdKind`
    id_description: str = ""
    id_number: str = ""
    id_country: str = ""
    id_region: str = ""

    @property
    def name(self) -> str:
        return " ".join(filter(None, [self.first_name, self.middle_name, self.last_name, self.suffix]))

    def is_known_as(self, name: str, accounts: Collection[str] = ()) -> bool:
        """By an account, or by the same name in any order."""
        same_name = bool(core_of(name)) and sorted(core_of(name)) == sorted(core_of(self.name))
        return same_name or any(account in accounts for account in self.accounts)

    @property
    def id_name(self) -> str:
        return self.id_description if self.id_kind == IdKind.OTHER else self.id_kind and IdKind(self.id_kind).label


class Branch(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """An office of the institution where some of the activity took place."""

    name: str = ""
    address: str = ""
    city: str = ""
    region: str = ""
    postcode: str = ""
    country: str = ""


class Filing(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The fields of the form, which a person may change."""

    detected_on: date
    subjects: tuple[Subject, ...] = ()
    # By name. They are not filed, and are kept so that none is made a subject.
    victims: tuple[str, ...] = ()
    codes: tuple[int, ...] = ()
    # The description that each "Other" code needs.
    other: dict[int, str] = {}
    prior_bsa_id: str = ""
    earlier_amount: int = 0
    attach_transactions: bool = True
    branches: tuple[Branch, ...] = ()
    # What the institution itself lost, in whole units of the reporting currency.
    loss: int | None = None
    # The key term of an advisory or a targeting order that the report answers.
    note: str = ""
    # Law enforcement, where it has been told.
    agency: str = ""
    agent: str = ""
    agent_phone: str = ""
    contacted_on: date | None = None


class FilingWarning(Struct, frozen=True, kw_only=True):
    """A fault that FinCEN found in a report that it accepted."""

    code: str
    text: str
    element: str


class Valuation(Struct, frozen=True, kw_only=True):
    """The amount involved, in the reporting currency."""

    currency: str
    amount: int
    # Totals that were not converted, for want of a rate, and the days that lack one.
    unconverted: dict[str, Decimal] = {}
    missing_days: dict[str, list[date]] = {}
