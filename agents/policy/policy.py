"""The policy: every threshold and list that decides a case. Each field's title and description are its help text."""

from datetime import date
from decimal import Decimal
from enum import StrEnum
from functools import cached_property
from typing import Annotated, Any

import msgspec
from msgspec import Meta, field

from agents.policy import defaults
from agents.rules.definition import NamedList, Rule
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


Words = tuple[Annotated[str, Meta(min_length=2)], ...]
Dollars = Annotated[float, Meta(ge=0, le=1_000_000_000)]
Multiple = Annotated[float, Meta(ge=1, le=100)]
DOLLARS_IN_A_CASH_THRESHOLD = 10_000


class Decisions(Section, frozen=True, kw_only=True):
    approves: Annotated[
        bool,
        about("Approve automatically", "Switched off, no case is approved without a person, whatever scores it."),
    ] = True
    approve_below: Annotated[
        Risk,
        about("Approve below", "A case with a lower risk may be approved. A promoted model may set a lower limit."),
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
        about("Similar cases that contradict", "Escalate when this share of similar cases ended the other way."),
    ] = 0.8
    contradicting_precedents: Annotated[
        Count, about("Similar cases needed", "Fewer similar cases than this contradict nothing.")
    ] = 5
    reportable_total: Annotated[
        Dollars,
        about(
            "Declines that reach a person",
            "Once the declined cases of a customer or a ring come to this many dollars' worth, a person gets them too.",
        ),
    ] = 5_000
    reportable_days: Annotated[Annotated[int, Meta(ge=1, le=730)], about("Declines are added over", "Days.")] = 180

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


class Embargo(Section, frozen=True, kw_only=True):
    name: Annotated[str, Meta(min_length=1)]
    countries: tuple[Country, ...]
    as_of: date
    since: date | None = None
    until: date | None = None

    def __post_init__(self) -> None:
        if self.since and self.until and self.until < self.since:
            raise ValueError(f"The country list {self.name} ends before it starts")

    def holds(self, country: str | None, day: date) -> bool:
        return country in self.countries and (self.since or day) <= day <= (self.until or day)


class CountryList(Embargo, frozen=True, kw_only=True):
    weight: Share


EMBARGOES = (
    Embargo(name="OFAC comprehensive sanctions", countries=defaults.EMBARGOED, as_of=defaults.EMBARGOES_AS_OF),
    Embargo(name="OFAC Syria", countries=("SY",), as_of=defaults.EMBARGOES_AS_OF, until=defaults.SYRIA_EMBARGO_ENDED),
)


class HardStops(Section, frozen=True, kw_only=True):
    approval_limits: Annotated[
        Amounts,
        about("Approval limits", "A larger transaction is never approved automatically. One for each currency."),
    ] = field(default_factory=lambda: defaults.multiples_of_cash_threshold(25))
    sanctions_words: Annotated[
        Words, about("Sanctions words", "A KYC flag that contains one of these forces a review.")
    ] = ("sanction", "ofac", "sdn")
    embargoes: Annotated[
        tuple[Embargo, ...],
        about(
            "Embargoed countries", "Any dealing with one forces a review. “As of” is when you last checked the list."
        ),
    ] = EMBARGOES

    def sanctions_among(self, flags: list[str]) -> list[str]:
        return [flag for flag in flags if any(word.casefold() in flag.casefold() for word in self.sanctions_words)]


class Detection(Section, frozen=True, kw_only=True, dict=True):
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
    profile_multiple: Annotated[
        float,
        Meta(ge=1, le=100),
        about("Above profile", "Volume counts from this multiple of the expected monthly activity."),
    ] = 2.0
    new_account_days: Annotated[Days, about("New account", "Days since it was opened.")] = 90
    pass_through_hours: Annotated[
        int,
        Meta(ge=1, le=720),
        about("Pass-through", "Money that leaves within these hours of arriving has passed through."),
    ] = 96
    hub_accounts: Annotated[
        Count, about("Hub", "An identifier or counterparty shared by more accounts than this links none of them.")
    ] = 30
    late_days: Annotated[
        Annotated[int, Meta(ge=0, le=150)],
        about("Late alerts", "An alert that names no transaction may be about activity up to this many days older."),
    ] = 90
    most_rows: Annotated[
        Annotated[int, Meta(ge=1_000, le=200_000)],
        about("Most rows read", "A case with more transactions than this in question goes to a person."),
    ] = 20_000
    settled_days: Annotated[
        Days, about("Own device after", "Days of use. A thief's device is linked to the account too, but lately.")
    ] = 5
    cash_like_weight: Annotated[
        Share, about("Cash-like purchases", "A card payment in a category of this weight moves money on.")
    ] = 0.8
    small_transfer: Annotated[Dollars, about("Small transfer", "Flows ignore sums under this, in dollars' worth.")] = 60
    notable_transfer: Annotated[
        Dollars, about("Notable transfer", "Money is followed from this sum, in dollars' worth.")
    ] = 700
    elder_age: Annotated[Annotated[int, Meta(ge=50, le=100)], about("Elderly from", "Years of age.")] = 65
    business_words: Annotated[
        Words, about("Business words", "A name that holds one of these is not a private person's.")
    ] = defaults.BUSINESS_WORDS

    def __post_init__(self) -> None:
        if any(amount <= 0 for amount in self.cash_thresholds.values()):
            raise ValueError("A cash-reporting threshold must be above zero")

    @cached_property
    def dollars_in_a_unit(self) -> dict[str, float]:
        """Roughly, to tell small from large. It converts nothing that is shown."""
        amounts = defaults.TEN_THOUSAND_DOLLARS | self.cash_thresholds
        return {currency: DOLLARS_IN_A_CASH_THRESHOLD / float(amount) for currency, amount in amounts.items()}

    @cached_property
    def cash_like(self) -> set[str]:
        return {code for code, weight in self.category_weights.items() if weight >= self.cash_like_weight}


class Explanations(Section, frozen=True, kw_only=True):
    routine_multiple: Annotated[
        Multiple, about("Routine payment", "Up to this multiple of the largest in the baseline with the same party.")
    ] = 1.6
    habit_scale: Annotated[
        Share, about("Habit", "A pattern is a habit if earlier periods show it at this share of today's size.")
    ] = 0.45
    habit_periods: Annotated[
        Annotated[int, Meta(ge=1, le=5)], about("Periods that make a habit", "Earlier periods that must show it.")
    ] = 2
    habit_volume: Annotated[
        Multiple, about("One period is enough", "While volume is within this multiple of the expected activity.")
    ] = 1.3
    own_name: Annotated[
        Share, about("Own name", "What is left of a concern about a payment to the customer's name at another bank.")
    ] = 0.3
    own_device: Annotated[
        Share, about("Own device", "What is left of a concern about a purchase from the customer's own device.")
    ] = 0.4
    family: Annotated[Share, about("Family", "What is left where the other party is a relation.")] = 0.5
    life_event: Annotated[
        Share, about("Life event", "What is left where the other party's trade explains a large payment.")
    ] = 0.35
    life_event_words: Annotated[
        Words, about("Life-event trades", "A name that holds one of these explains a large payment.")
    ] = defaults.LIFE_EVENT_WORDS
    established: Annotated[
        Share, about("Established payee", "What is left where many others have long paid the same payee.")
    ] = 0.6
    established_payers: Annotated[Count, about("Payers of an established payee", "Different recent payers.")] = 4
    alerted_side: Annotated[
        Share, about("Blame on the alerted side", "Of a fraudulent payment, where nobody has said who the victim was.")
    ] = 0.5
    other_side: Annotated[Share, about("Blame on the other side", "The side that pays is more often the victim.")] = 0.8
    established_days: Annotated[Days, about("Established after", "Days since the payee was first paid.")] = 30
    expected_trade: Annotated[
        Share,
        about("Expected trade", "What is left of a concern about a business's flows, while its volume is as expected."),
    ] = 0.45
    least_means: Annotated[
        Share, about("Usual month", "It is taken to be at least this share of the expected activity.")
    ] = 0.4
    fades_from: Annotated[
        Dollars, about("Explanations fade from", "Above this sum, in dollars' worth, a name or a device explains less.")
    ] = 10_000
    fades_by: Annotated[Dollars, about("Explanations fade by", "From this sum they explain nothing.")] = 150_000

    def faded(self, left: float, dollars: float) -> float:
        """What is left of a concern about this sum, of which `left` would be left if the sum were small."""
        if dollars >= self.fades_by:
            return 1
        return left + (1 - left) * max(dollars - self.fades_from, 0) / max(self.fades_by - self.fades_from, 1)


class Confidence(Section, frozen=True, kw_only=True):
    from_history: Annotated[Share, about("From history", "What a long, full history gives.")] = 0.9
    half_history_rows: Annotated[Count, about("Half from history", "Transactions that give half of that.")] = 3
    full_history_days: Annotated[Days, about("Full history", "Days. A shorter one gives less.")] = 45
    from_a_day: Annotated[Share, about("From one day", "The share of it that a single day gives.")] = 0.2
    from_small_sums: Annotated[Share, about("From small sums", "What a short history of only small sums gives.")] = 0.4
    small_sum: Annotated[Dollars, about("Small sum", "Under this, in dollars' worth.")] = 300
    from_identity: Annotated[Share, about("From identity", "With device, place, KYC and age all known.")] = 0.6
    from_transfers: Annotated[Share, about("From the network", "What many transfers give.")] = 0.35
    half_transfers: Annotated[Count, about("Half from the network", "Transfers that give half of that.")] = 10
    from_precedents: Annotated[Share, about("From similar cases", "What many that agree give.")] = 0.6
    half_precedents: Annotated[Count, about("Half from similar cases", "Cases that give half of that.")] = 3
    from_concern: Annotated[Share, about("From a concern", "A specialist is at least this share of its risk sure.")] = (
        0.85
    )


class Monitoring(Section, frozen=True, kw_only=True):
    warm_up_weight: Annotated[
        Share, about("Weight during warm-up", "While a signal warms up on a customer, it alerts only from this weight.")
    ] = 0.75
    open_days: Annotated[
        Annotated[int, Meta(ge=1, le=365)],
        about("Activity joins a case for", "Days after its alert, while it is open, for more of the same."),
    ] = 90
    renewal_size: Annotated[
        Dollars,
        about(
            "News after a closed case",
            "A pattern that a closed case saw is raised again once it has doubled, "
            "or grown by this many dollars' worth.",
        ),
    ] = 5_000
    quiet_hours: Annotated[
        Annotated[int, Meta(ge=1, le=2160)],
        about("Quiet feed", "The feed counts as quiet after these hours without a transaction."),
    ] = 72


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
        int, Meta(ge=1, le=2160), about("Time to decide a mandatory review", "Hours from escalation.")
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


class MonitoringModel(Section, frozen=True, kw_only=True):
    monthly_alerts: Annotated[
        int,
        Meta(ge=0, le=500),
        about("Alerts a month", "For 1,000 active accounts, at most, going by the month before it was trained."),
    ] = 25
    least_risk: Annotated[Risk, about("Least risk", "It raises no alert below this, whatever room is left.")] = 50
    close_below: Annotated[
        Risk, about("Close below", "It closes the rules' alerts on flows of money below this risk. 0 closes none.")
    ] = 10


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
            "To resolve is to approve or decline what the rules would escalate, but never a mandatory review. "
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
    hard_stops: Annotated[HardStops, about("Mandatory reviews", "What is never approved automatically.")] = HardStops()
    detection: Annotated[Detection, about("Detection", "What the specialists look for.")] = Detection()
    explanations: Annotated[
        Explanations, about("Innocent explanations", "Each weakens a concern in proportion, and none ends the look.")
    ] = Explanations()
    confidence: Annotated[
        Confidence, about("Confidence", "How sure each specialist is that it would have seen a concern.")
    ] = Confidence()
    monitoring: Annotated[Monitoring, about("Monitoring", "How arriving transactions become alerts.")] = Monitoring()
    # By signal and parameter. Their types are declared by the signals, and each signal has its own page.
    signals: Annotated[dict[str, dict[str, Any]], Meta(extra={"own_pages": True})] = {}
    rules: Annotated[tuple[Rule, ...], Meta(extra={"own_pages": True})] = ()
    lists: Annotated[tuple[NamedList, ...], Meta(extra={"own_pages": True})] = ()
    country_lists: Annotated[
        tuple[CountryList, ...],
        about(
            "Country lists",
            "High-risk jurisdictions. "
            "“As of” is when a list was published. Without “since” and “until” it applies to every date.",
        ),
    ] = FATF_LISTS
    monitoring_model: Annotated[
        MonitoringModel, about("Monitoring model", "What a model of reported frauds may do, once it is promoted.")
    ] = MonitoringModel()
    review: Annotated[Review, about("Review", "How people work the queue.")] = Review()
    language_model: Annotated[
        LanguageModel, about("Language model", "What a language model may do, where one is configured.")
    ] = LanguageModel()

    @property
    def listed(self) -> dict[str, tuple[str, ...]]:
        return {one.name: one.values for one in self.lists}
