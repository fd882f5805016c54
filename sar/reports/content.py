"""What a report is made of. Every type here is stored in events."""

from datetime import date
from decimal import Decimal
from enum import StrEnum

from msgspec import Struct

from cases.typologies import Typology
from sar.checker.results import SentenceCheck

NARRATIVE_LIMIT = 17_000
ATTACHED = "The attached file lists the transactions covered by this report."


class Section(StrEnum):
    INTRODUCTION = "introduction"
    BODY = "body"
    CONCLUSION = "conclusion"


class Step(Struct, frozen=True):
    """One step in how a sentence came to read as it does."""

    by: str
    note: str
    before: str = ""


class Line(Struct, frozen=True):
    """A sentence that has not been checked yet."""

    text: str
    steps: tuple[Step, ...]


class Paragraph(Struct, frozen=True):
    section: Section
    lines: tuple[Line, ...]


class Sentence(Struct, frozen=True, kw_only=True):
    # Made from the words, so that what is said of a sentence, such as an attestation, ends when they change.
    key: str
    check: SentenceCheck
    steps: tuple[Step, ...]

    @property
    def text(self) -> str:
        return self.check.text


class Passage(Struct, frozen=True):
    """A checked paragraph."""

    section: Section
    sentences: tuple[Sentence, ...]

    @property
    def text(self) -> str:
        return " ".join(sentence.text for sentence in self.sentences)

    def as_paragraph(self) -> Paragraph:
        return Paragraph(self.section, tuple(Line(sentence.text, sentence.steps) for sentence in self.sentences))


class Pattern(Struct, frozen=True, kw_only=True):
    """What a detector found."""

    typology: Typology
    summary: str
    transactions: tuple[str, ...]


class Subject(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Someone the report is about. What is empty is not known."""

    entity: bool = False
    last_name: str = ""
    first_name: str = ""
    middle_name: str = ""
    born_on: date | None = None
    tax_id: str = ""
    address: str = ""
    city: str = ""
    region: str = ""
    postcode: str = ""
    country: str = ""
    occupation: str = ""
    customer: bool = False
    accounts: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return " ".join(filter(None, [self.first_name, self.middle_name, self.last_name]))


class Filing(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The fields of the form, which a person may change."""

    detected_on: date
    subjects: tuple[Subject, ...] = ()
    codes: tuple[int, ...] = ()
    # The description that each "Other" code needs.
    other: dict[int, str] = {}
    prior_bsa_id: str = ""
    earlier_amount: int = 0
    attach_transactions: bool = True


class Valuation(Struct, frozen=True, kw_only=True):
    """The amount involved, in the reporting currency."""

    currency: str
    amount: int
    # Totals that were not converted, for want of a rate, and the days that lack one.
    unconverted: dict[str, Decimal] = {}
    missing_days: dict[str, list[date]] = {}
