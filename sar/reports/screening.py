"""The watchlist matches that no reviewer has cleared, the customer's sanctions flags, and the sentences on them."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import date, timedelta

from msgspec.structs import replace

from agents.detectors.names import is_among
from agents.policy.policy import Policy
from agents.policy.versions import active_policy
from agents.screening.evidence import PARTIES, Party
from agents.screening.hits import Result, Screened, results_of
from agents.screening.screener import Screener
from cases.evidence.query import Evidence
from cases.watchlists.evidence import editions
from cases.watchlists.index import Match
from review.investigations.parties import holders_of
from sar.checker import Checker, Scope
from sar.checker.proof.queries import PROFILE
from sar.checker.scope import WatchlistMatch
from sar.reports.amounts import start_of
from sar.reports.content import Line, Paragraph, Section, Step
from sar.reports.record import ReportRecord
from sentry_site.presentation.wording import listed, plural

STRAIGHT_QUOTES = str.maketrans('"“”', "'''")
MOST_MATCHES = 10
SLOT = "match_"
FLAGS = "sanctions_flags"
FLAG_SENTENCE = "The customer's file carries the sanctions flag {}."
NOTE = "A match of names that no reviewer has cleared. It does not establish identity."


class Screening:
    """Of the holders of some accounts, those related to them, and everyone on their payments of the period."""

    def __init__(self, accounts: Sequence[str], period: tuple[date, date], policy: Policy, position: int) -> None:
        self.evidence: list[Evidence[Party]] = []
        # For each holder, in the order of the accounts.
        self.standing: list[list[Result]] = []
        self.screener = Screener(lists, position, policy) if (lists := editions(position)) else None
        if self.screener:
            first, end = start_of(period[0]), start_of(period[1] + timedelta(1))
            holders = holders_of(accounts, position)
            distinct = {one.customer or one.id: one for one in (holders[account] for account in accounts)}
            subjects = [Screened(one.customer, one.accounts or [one.id], first, end) for one in distinct.values()]
            self.evidence = PARTIES.run([subject.parameters() for subject in subjects], position)
            results = results_of(subjects, self.evidence, self.screener)
            self.standing = [[one for one in theirs if not one.status.is_cleared] for theirs in results]

    def matches(self, reported: Collection[str], names: Iterable[str] = ()) -> tuple[WatchlistMatch, ...] | None:
        """All of the first holder's, and of the others' those on themselves or on a reported payment.

        Of `names`, those that the ledger lacks are screened too. With no list loaded, nothing is known either way.
        """
        if not self.screener:
            return None
        first, *others = self.standing
        bearing = [
            one
            for theirs in others
            for one in theirs
            if not one.found.party.is_dealing or any(payment.id in reported for payment in one.payments)
        ]
        found = [_match(one.found.role, one.found.party.name, one.found.match) for one in first]
        found += [_match("party", one.found.party.name, one.found.match) for one in bearing]
        screened = {party.name for evidence in self.evidence for party in evidence.rows}
        typed = [name for name in names if name and not is_among(name, screened)]
        found += [_match("party", name, match) for name in typed for match in self.screener.name(name)]
        return tuple({(one.name, one.entry): one for one in reversed(found)}.values())[::-1]


def screened_today(record: ReportRecord, position: int) -> Scope:
    """The report's scope at this position, with what today's lists and policy say of its parties."""
    scope, policy = record.scope, active_policy().policy
    assert scope.period
    screening = Screening(record.report.accounts, scope.period, policy, position)
    matches = screening.matches(set(record.transactions), [one.name for one in record.filing.subjects])
    others = {name: text for name, text in scope.facts.items() if not name.startswith((SLOT, FLAGS))}
    scope = replace(scope, position=position, watchlist_matches=matches)
    return replace(scope, facts=others | screening_facts(scope, policy))


def screening_facts(scope: Scope, policy: Policy) -> dict[str, str]:
    """By the name of the slot that each fills."""
    matches = scope.watchlist_matches or ()
    facts = {
        f"{SLOT}{number}": f"the {match.role} “{match.name}” to “{match.listed_as}” on the {match.citation}"
        for number, match in enumerate(matches[:MOST_MATCHES], 1)
    }
    if len(matches) > MOST_MATCHES:
        facts[f"{SLOT}rest"] = f"{plural(len(matches) - MOST_MATCHES, 'more name')} to entries on the watchlists"
    profiles = PROFILE.one(scope.position, accounts=list(scope.accounts[:1])).rows
    flags = [flag for one in profiles for flag in (one.kyc_flags or "").split("|") if flag]
    if sanctions := policy.hard_stops.sanctions_among(flags):
        facts[FLAGS] = listed([flag.replace("_", " ") for flag in sanctions])
    return facts


def screening_lines(checker: Checker) -> Iterator[Line]:
    facts = checker.scope.facts
    templates = {f"Screening matched {{record.{name}}}.": NOTE for name in facts if name.startswith(SLOT)}
    if FLAGS in facts:
        templates[FLAG_SENTENCE.format(f"{{record.{FLAGS}}}")] = "From the customer's record."
    for template, note in templates.items():
        statement = checker.compose(template)
        yield Line(statement.text, (Step("writer", note),), statement)


def with_screening(paragraphs: Sequence[Paragraph], checker: Checker, before: ReportRecord) -> list[Paragraph]:
    """Adds each match or flag that the text lacks, but for those whose sentences an officer removed or reworded."""
    told = {line.text for paragraph in paragraphs for line in paragraph.lines}
    had = {f"{one.sentence}." for one in before.scope.watchlist_matches or ()}
    had.add(FLAG_SENTENCE.format(before.scope.facts.get(FLAGS)))
    removed = had - {sentence.text for sentence in before.narrative.sentences.values()}
    lines = tuple(line for line in screening_lines(checker) if line.text not in told | removed)
    return [*paragraphs[:1], *([Paragraph(Section.INTRODUCTION, lines)] if lines else []), *paragraphs[1:]]


def _match(role: str, name: str, match: Match) -> WatchlistMatch:
    """The narrative sets both names in quotation marks, so they may hold none."""
    entry = match.entry
    number = f"entry {entry.id.removeprefix(f'{entry.watchlist}/')}"
    return WatchlistMatch(
        role=role if role in ("customer", "counterparty", "description") else "party",
        name=name.translate(STRAIGHT_QUOTES),
        listed_as=match.listed_as.translate(STRAIGHT_QUOTES),
        entry=entry.id,
        citation=f"{entry.watchlist} watchlist ({number}{f', program {entry.program}' if entry.program else ''})",
    )
