"""From a customer's screened names to their hits, each of them once."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any, NamedTuple

from agents.screening.evidence import PARTIES, PAYMENTS, Party, Payment
from agents.screening.screener import Screener
from cases.evidence.query import Evidence
from cases.watchlists.evidence import HITS, Hit, HitStatus, hit_parameters
from cases.watchlists.index import Match
from cases.watchlists.ranking import Known, Rank, rank
from cases.watchlists.words import words_of
from sentry_site.presentation.wording import day, money, plural

EVER, NEVER = datetime(1800, 1, 1, tzinfo=UTC), datetime(3000, 1, 1, tzinfo=UTC)
ROLES = {"other_party": "third party", "joint_holder": "joint holder"}
QUOTED_CHARACTERS = 120


class Screened(NamedTuple):
    """Whose names are screened, and over which payments: a customer, or an account that has none."""

    customer: str | None
    accounts: list[str]
    since: datetime = EVER
    as_of: datetime = NEVER
    transaction: str | None = None

    @property
    def id(self) -> str:
        return self.customer or self.accounts[0]

    def parameters(self) -> dict[str, Any]:
        return self._asdict() | {"customer": self.id, "has_customer": self.customer is not None}


@dataclass
class Found:
    hit: Hit
    match: Match
    rank: Rank
    parties: list[Party] = field(default_factory=list)  # every row that gave this hit
    ownership: str = ""

    @property
    def party(self) -> Party:
        return self.parties[0]

    @property
    def role(self) -> str:
        return ROLES.get(self.party.role, self.party.role)

    @property
    def excerpt(self) -> str:
        """The name, or of a long memo the part that holds it."""
        text = self.party.name
        if len(text) <= QUOTED_CHARACTERS:
            return text
        longest = max(words_of(self.match.listed_as), key=len)
        start = max(text.lower().find(longest) - QUOTED_CHARACTERS // 2, 0)
        end = start + QUOTED_CHARACTERS
        return f"{'…' if start else ''}{text[start:end]}{'…' if end < len(text) else ''}"

    def paid_in(self, payments: Iterable[Payment]) -> list[Payment]:
        dealings = [party for party in self.parties if party.is_dealing]
        wanted = {(party.account, _text(party)) for party in dealings}
        return [one for one in payments if any((one.account, text) in wanted for text in [None, *one.texts])]

    def sentence(self, payments: Sequence[Payment]) -> str:
        match, entry, shown = self.match, self.match.entry, self.excerpt
        belongs = "listed for" if match.is_identifier else "a weak alias of" if match.is_weak else "an alias of"
        alias = "" if match.listed_as == entry.name else f", {belongs} {entry.name}"
        source = ", ".join(filter(None, [entry.id, entry.program]))
        sentences = [f"The {self.role} “{shown}” matches “{match.listed_as}”{alias} ({source}): {match.why}."]
        sentences += [f"It is a {self.rank.strength} match.", *(fact.text for fact in self.rank.facts), self.ownership]
        if payments:
            last = f"{money(payments[-1].amount, payments[-1].currency)} on {day(payments[-1].occurred_at)}"
            many = f"It concerns {plural(len(payments), 'payment')}, the latest of {last}."
            sentences.append(many if len(payments) > 1 else f"It concerns a payment of {last}.")
        return " ".join(filter(None, sentences))


def _text(party: Party) -> str | None:
    """As the payments have it, unless it is from the account's record. A conductor may be given by id."""
    if party.source not in ("payment", "text"):
        return None
    return party.id if party.role == "conductor" else party.name


def matches_of(party: Party, screener: Screener) -> list[Match]:
    match party.source:
        case "text":
            return screener.text(party.name)
        case "account":
            return screener.account(party.name)
        case "number":
            return screener.number(party.name)
    return screener.name(party.name)


def find_hits(subject: Screened, parties: Sequence[Party], screener: Screener) -> list[Found]:
    """The strongest first."""
    matched = [(party, match) for party in parties for match in matches_of(party, screener)]
    if not matched:
        return []
    held = _held_by_listed(parties, {party.id for party, _ in matched}, screener.figures.blocking_share)
    blocked = {customer for customer, share in held.items() if share >= 100 * screener.figures.blocking_share}
    found: dict[tuple[str, str, str], Found] = {}
    named: dict[tuple[str | None, str], Found] = {}
    # Names come before texts, so that a description that only repeats a party's name adds no second hit.
    for party, match in sorted(matched, key=lambda pair: pair[0].source == "text"):
        if party.related_to not in (None, subject.id, *blocked):
            continue  # The owner of an owner counts only where that makes the owner blocked.
        entry = match.entry
        if party.source == "text" and (
            same := named.get((party.account, entry.id)) or named.get((subject.id, entry.id))
        ):
            same.parties.append(party)
            continue
        # Descriptions differ from payment to payment, so it is the name within them that is cleared.
        name = match.listed_as if party.source == "text" else party.name
        hit = Hit(party.id, name, entry.id, entry.version, subject.id)
        known = Known() if party.role == "bank" else Known(party.kind, party.birth_date, party.country)
        ranked = rank(match, known, strong_points=screener.figures.strong_points)
        one = found.setdefault(hit.pairing, Found(hit, match, ranked))
        one.parties.append(party)
        if ranked.order < one.rank.order:
            one.match, one.rank, one.parties = match, ranked, [party, *one.parties[:-1]]
        if party.role == "owner":
            one.ownership = _ownership(held[subject.id], subject.id in blocked, screener.figures.blocking_share)
        if party.role == "customer" or (party.role == "counterparty" and party.account):
            named.setdefault((subject.id if party.role == "customer" else party.account, entry.id), one)
    return sorted(found.values(), key=lambda one: (one.rank.order, -one.match.points))


def _held_by_listed(parties: Sequence[Party], listed: set[str], blocking_share: float) -> defaultdict[str, Decimal]:
    """OFAC's 50% rule: listed owners' shares add up, and a company that they so own counts as listed, in full."""
    stakes = {(one.id, one.related_to): one.share for one in parties if one.role == "owner" and one.related_to}
    blocked = set(listed)
    while True:
        held: defaultdict[str, Decimal] = defaultdict(Decimal)
        for (owner, owned), share in stakes.items():
            if owner in blocked:
                # A share that is not on record may be any share.
                held[owned] += Decimal("Infinity") if share is None else share
        newly = {owned for owned, share in held.items() if share >= 100 * blocking_share} - blocked
        if not newly:
            return held
        blocked |= newly


def _ownership(held: Decimal, is_blocked: bool, blocking_share: float) -> str:
    rule = f"OFAC's {blocking_share:.0%} rule"
    if held.is_infinite():
        return f"A matching owner's share is not on record, so {rule} may block the customer."
    holding = f"Matching owners, and companies that they own, hold {held.normalize():f}% of the customer"
    return f"{holding}, who is then blocked under {rule}." if is_blocked else f"{holding}, which is short of {rule}."


def status_parameters(found: Sequence[Found]) -> dict[str, Any]:
    return hit_parameters({one.hit: one.rank.strength for one in found})


def payment_parameters(subject: Screened, found: Sequence[Found]) -> dict[str, Any]:
    dealings = [party for one in found for party in one.parties if party.is_dealing]
    others = {party.account for party in dealings if party.account and not _text(party)}
    texts = {text for party in dealings if (text := _text(party))}
    return subject.parameters() | {"others": sorted(others), "texts": sorted(texts)}


class Result(NamedTuple):
    found: Found
    status: HitStatus
    payments: list[Payment]


def results_of(
    subjects: Sequence[Screened], parties: Sequence[Evidence[Party]], screener: Screener
) -> list[list[Result]]:
    found = [find_hits(subject, some.rows, screener) for subject, some in zip(subjects, parties, strict=True)]
    with_hits = [(subject, hits) for subject, hits in zip(subjects, found, strict=True) if hits]
    statuses = HITS.run([status_parameters(hits) for _, hits in with_hits], screener.position)
    payments = PAYMENTS.run([payment_parameters(*pair) for pair in with_hits], screener.position)
    results = (
        [Result(one, status, one.paid_in(paid.rows)) for one, status in zip(hits, some.rows, strict=True)]
        for (_, hits), some, paid in zip(with_hits, statuses, payments, strict=True)
    )
    return [next(results) if hits else [] for hits in found]


def screen(subjects: Sequence[Screened], screener: Screener) -> list[list[Result]]:
    """For callers outside the panel, which reads the same evidence into its dossiers."""
    parties = PARTIES.run([subject.parameters() for subject in subjects], screener.position)
    return results_of(subjects, parties, screener)
