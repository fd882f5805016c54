"""The policy: every threshold and list that decides a case. Each field's title and description are its help text."""

from datetime import date
from decimal import Decimal
from enum import StrEnum
from typing import Annotated

import msgspec
from msgspec import Meta, field

from agents.policy import defaults
from cases.ledger.rows import SOURCES

Risk = Annotated[float, Meta(ge=0, le=100)]
Share = Annotated[float, Meta(ge=0, le=1)]
Count = Annotated[int, Meta(ge=2, le=1000)]
Days = Annotated[int, Meta(ge=1, le=90)]
Currency = Annotated[str, Meta(pattern="^[A-Z0-9]{2,12}$", title="Currency code")]
Amounts = dict[Currency, Annotated[Decimal, Meta(title="Amount")]]
Category = Annotated[str, Meta(pattern="^[0-9]{4}$", title="Category code")]
Weight = Annotated[Share, Meta(title="Weight")]
# The form checks `known`, since "UK" for "GB" would silently match nothing.
Country = Annotated[str, Meta(pattern="^[A-Z]{2}$", title="Country code", extra={"known": defaults.is_country})]


def about(title: str, description: str) -> Meta:
    return Meta(title=title, description=description)


class Section(msgspec.Struct, frozen=True, kw_only=True):
    """Every value is stored, so that a change of default never changes a policy already made."""


class Decisions(Section, frozen=True, kw_only=True):
    approve_below: Annotated[
        Risk, about("Approve below", "A case with a lower combined risk may be approved automatically.")
    ] = 30
    decline_from: Annotated[
        Risk, about("Decline from", "A case with this combined risk or more may be declined automatically.")
    ] = 85
    corroborating_risk: Annotated[
        Risk,
        about(
            "Corroborating risk", "A decline needs two separate signals of at least this risk. One alone is escalated."
        ),
    ] = 30
    minimum_confidence: Annotated[
        Share, about("Minimum confidence", "A case that the panel is less sure of is escalated.")
    ] = 0.5
    contradicting_share: Annotated[
        Share,
        about("Contradicting precedent", "Escalate when this share of close precedents ended the other way."),
    ] = 0.8

    def __post_init__(self) -> None:
        if self.approve_below > self.decline_from:
            raise ValueError("The risk to approve below must not be above the risk to decline from")


class Budgets(Section, frozen=True, kw_only=True):
    missed_fraud: Annotated[
        float,
        Meta(ge=0.0001, le=0.5),
        about("Missed fraud", ("The share of fraudulent alerts that may be approved automatically.")),
    ] = 0.02
    wrongly_declined: Annotated[
        float,
        Meta(ge=0.0001, le=0.5),
        about("Wrongly declined", ("The share of legitimate alerts that may be declined automatically.")),
    ] = 0.005
    confidence: Annotated[
        float,
        Meta(ge=0.5, le=0.999),
        about("Confidence", ("How sure the held-out outcomes must make it that a budget is kept.")),
    ] = 0.9


class HardStops(Section, frozen=True, kw_only=True):
    approval_limits: Annotated[
        Amounts,
        about("Approval limits", "A larger transaction is never approved automatically. One for each currency."),
    ] = field(default_factory=lambda: defaults.multiples_of_cash_threshold(25))
    sanctions_words: Annotated[
        tuple[Annotated[str, Meta(min_length=2)], ...],
        about("Sanctions words", "A KYC flag that contains one of these is a hard stop."),
    ] = ("sanction", "ofac", "sdn")

    def sanctions_among(self, flags: list[str]) -> list[str]:
        return [flag for flag in flags if any(word.casefold() in flag.casefold() for word in self.sanctions_words)]


class Detection(Section, frozen=True, kw_only=True):
    cash_thresholds: Annotated[
        Amounts,
        about(
            "Cash-reporting thresholds",
            "Structuring is measured against these. They also tell what is a small or a large sum in each currency.",
        ),
    ] = field(default_factory=lambda: dict(defaults.CASH_THRESHOLDS))
    category_weights: Annotated[
        dict[Category, Weight],
        about("Merchant-category weights", "From 0 to 1, by merchant category code. Others weigh 0."),
    ] = field(default_factory=lambda: dict(defaults.CATEGORY_WEIGHTS))
    review_days: Annotated[
        Days,
        about("Days under review", "Activity in these days before an alert is judged; older activity is its baseline."),
    ] = 30
    unusual_multiple: Annotated[
        float,
        Meta(ge=1.5, le=100),
        about("Unusual amount", "An amount is unusual from this multiple of the account's median."),
    ] = 3.0
    profile_multiple: Annotated[
        float,
        Meta(ge=1, le=100),
        about("Above profile", "Volume counts from this multiple of the declared monthly volume."),
    ] = 2.0
    dormant_days: Annotated[Days, about("Dormant after", "Days without activity.")] = 60
    new_account_days: Annotated[Days, about("New account", "Days since it was opened.")] = 90
    burst_attempts: Annotated[Count, about("Card-testing burst", "Small or declined card attempts in a day.")] = 3
    fan_counterparties: Annotated[
        Count, about("Fan-in and fan-out", "New counterparties in the days under review.")
    ] = 4
    pass_through_hours: Annotated[
        int,
        Meta(ge=1, le=720),
        about("Pass-through", "Money that leaves within these hours of arriving has passed through."),
    ] = 96
    far_km: Annotated[float, Meta(gt=0), about("Far from home", "Kilometres.")] = 500
    hub_accounts: Annotated[
        Count, about("Hub", "An identifier or counterparty shared by more accounts than this links none of them.")
    ] = 30

    def __post_init__(self) -> None:
        if any(amount <= 0 for amount in self.cash_thresholds.values()):
            raise ValueError("A cash-reporting threshold must be above zero")


class CountryList(Section, frozen=True, kw_only=True):
    name: Annotated[str, Meta(min_length=1)]
    countries: tuple[Country, ...]
    weight: Share
    as_of: date
    since: date | None = None
    until: date | None = None

    def __post_init__(self) -> None:
        if self.since and self.until and self.until < self.since:
            raise ValueError(f"The country list {self.name} ends before it starts")

    def holds(self, country: str | None, day: date) -> bool:
        return country in self.countries and (self.since or day) <= day <= (self.until or day)


class Team(Section, frozen=True, kw_only=True):
    name: Annotated[str, Meta(min_length=1, max_length=60)]
    members: tuple[Annotated[str, Meta(min_length=1)], ...] = ()
    rules: tuple[Annotated[str, Meta(min_length=1)], ...] = ()
    sources: tuple[Annotated[str, Meta(min_length=1, title="Source", extra={"known": SOURCES.__contains__})], ...] = ()
    from_amount: Decimal | None = None
    currency: Currency | None = None

    def __post_init__(self) -> None:
        if (self.from_amount is None) != (self.currency is None):
            raise ValueError(f"The team {self.name} needs an amount and its currency, or neither")
        if unknown := set(self.sources) - set(SOURCES):
            raise ValueError(f"The team {self.name} names the unknown source {min(unknown)}")


class Review(Section, frozen=True, kw_only=True):
    due_hours: Annotated[int, Meta(ge=1, le=2160), about("Time to decide", "Hours from escalation.")] = 48
    urgent_due_hours: Annotated[
        int, Meta(ge=1, le=2160), about("Time to decide a hard stop", "Hours from escalation.")
    ] = 8
    claim_minutes: Annotated[int, Meta(ge=1, le=10_080), about("Claims last", "Minutes, unless renewed.")] = 30
    confirmation_limits: Annotated[
        Amounts, about("Second person above", "A decision on a larger amount needs a senior reviewer's confirmation.")
    ] = field(default_factory=lambda: defaults.multiples_of_cash_threshold(10))
    sample_share: Annotated[
        Share, about("Blind sample", "The share of automatic verdicts that goes to blind review.")
    ] = 0.02
    quality_share: Annotated[
        Share, about("Quality sample", "The share of people's decisions that a senior reviewer checks.")
    ] = 0.05
    teams: Annotated[
        tuple[Team, ...],
        about(
            "Teams",
            "A case goes to the first row whose every condition it meets, and else to the general queue. A team may "
            f"have several rows. Members are usernames. The sources are {', '.join(SOURCES)}.",
        ),
    ] = ()


class Routing(StrEnum):
    ESCALATIONS = "escalations"
    EVERY_CASE = "every_case"
    NO_CASE = "no_case"


class Authority(StrEnum):
    ADVISE = "advise"
    RESOLVE = "resolve"


Tokens = Annotated[int, Meta(ge=0, le=1_000_000_000)]


class LanguageModel(Section, frozen=True, kw_only=True):
    routing: Annotated[
        Routing,
        about("Cases it sees", "Given every case, it can turn an automatic verdict into an escalation."),
    ] = Routing.ESCALATIONS
    authority: Annotated[
        Authority,
        about(
            "Authority",
            "To resolve is to approve or decline what the rules would escalate, though never past a hard stop. "
            "A memo can sway a model: run an evaluation with it first.",
        ),
    ] = Authority.ADVISE
    largest_move: Annotated[
        Risk,
        about(
            "Largest move",
            (
                "When resolving, the points by which it may raise the confidence, or move "
                "a middling risk. A risk near 0 or 100 moves less."
            ),
        ),
    ] = 15
    writes_reports: Annotated[
        bool, about("Writes reports", "What it writes goes through the fact checker like any other text.")
    ] = True
    turns: Annotated[int, Meta(ge=1, le=12), about("Turns", "Replies in which each role must reach its answer.")] = 4
    deadline_seconds: Annotated[
        int, Meta(ge=1, le=3600), about("Deadline", "Seconds for all the calls on one case or report.")
    ] = 180
    daily_case_tokens: Annotated[
        Tokens,
        about("Daily tokens for cases", "A full panel takes about 3,000. Past the budget, the rules work alone."),
    ] = 5_000_000
    daily_report_tokens: Annotated[Tokens, about("Daily tokens for reports", "Apart from those for cases.")] = 1_000_000
    daily_search_tokens: Annotated[Tokens, about("Daily tokens for search", "For the embedding model.")] = 2_000_000


FATF_LISTS = (
    CountryList(
        name="FATF call for action",
        countries=defaults.FATF_CALL_FOR_ACTION,
        weight=0.8,
        as_of=defaults.FATF_LISTS_AS_OF,
    ),
    CountryList(
        name="FATF increased monitoring",
        countries=defaults.FATF_INCREASED_MONITORING,
        weight=0.4,
        as_of=defaults.FATF_LISTS_AS_OF,
    ),
)


class Policy(Section, frozen=True, kw_only=True):
    decisions: Annotated[Decisions, about("Decisions", "How the starting rules turn findings into a verdict.")] = (
        Decisions()
    )
    budgets: Annotated[
        Budgets,
        about(
            "Error budgets",
            ("The errors you accept. A model's thresholds follow from them, and the starting rules are held to them."),
        ),
    ] = Budgets()
    hard_stops: Annotated[HardStops, about("Hard stops", "What is never approved automatically.")] = HardStops()
    detection: Annotated[Detection, about("Detection", "What the specialists look for.")] = Detection()
    country_lists: Annotated[
        tuple[CountryList, ...],
        about(
            "Country lists",
            "High-risk jurisdictions. "
            "“As of” is when a list was published. Without “since” and “until” it applies to every date.",
        ),
    ] = FATF_LISTS
    review: Annotated[Review, about("Review", "How people work the queue.")] = Review()
    language_model: Annotated[
        LanguageModel, about("Language model", "What a language model may do, where one is configured.")
    ] = LanguageModel()
