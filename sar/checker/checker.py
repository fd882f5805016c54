"""Checks sentences against the ledger. A sentence is verified only when every word of it is accounted for."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from hashlib import sha256
from itertools import chain, combinations, groupby, islice

import msgspec

from sar.checker.claims import Claim, Exists
from sar.checker.clauses import ClauseBuilder, segments
from sar.checker.conditions import spans_of
from sar.checker.dates import DATES
from sar.checker.ellipsis import restore
from sar.checker.facts import KnownAccount
from sar.checker.figures import FIGURES, MONEY
from sar.checker.interpreter import Interpreter
from sar.checker.ledger import Ledger
from sar.checker.opinion import Assessment, lift_assessments
from sar.checker.participants import PARTICIPANTS
from sar.checker.phrases import PHRASES
from sar.checker.profile import ProfileReader, lift_profile
from sar.checker.quantities import ALL_TIME, Quantity, Span
from sar.checker.readings import Choices
from sar.checker.results import ClaimCheck, SentenceCheck, Verdict
from sar.checker.scope import Scope
from sar.checker.selection import Selection
from sar.checker.signals import SIGNALS
from sar.checker.subject import Subject
from sar.checker.tokeniser import tokenise
from sar.checker.tokens import K, NotUnderstood, Token, first

LONGEST_SENTENCE = 4000
MOST_READINGS = 12
VERDICTS = {True: Verdict.VERIFIED, False: Verdict.CONTRADICTED, None: Verdict.UNVERIFIED}
# A sentence takes the first of these that any of its claims has.
GRAVEST_FIRST = (Verdict.CONTRADICTED, Verdict.UNVERIFIED, Verdict.VERIFIED, Verdict.OPINION)
CONFIDENCE = {"stated": 1.0, "other reading": 0.8, "in doubt": 0.3, "not read": 0.0}


@dataclass(frozen=True)
class Context:
    """What the sentence before was about, for "these deposits" and "that period"."""

    rows: Selection | None = None
    period: Token | None = None


@dataclass(frozen=True)
class Reading:
    claims: list[ClaimCheck]
    topic: Selection | None = None

    @property
    def holds(self) -> bool:
        return all(claim.verdict is Verdict.VERIFIED for claim in self.claims)


class Checker:
    """Checks any number of sentences about one subject. Evidence is read once and shared between them."""

    def __init__(self, scope: Scope) -> None:
        if not scope.accounts:
            raise ValueError("A scope needs at least one account")
        self.subject = Subject(scope)
        self.ledger = Ledger(self.subject)

    def check(self, text: str) -> SentenceCheck:
        return self._check(text, Context())[0]

    def check_all(self, sentences: Iterable[str]) -> list[SentenceCheck]:
        """Checks a narrative in order, so that a sentence may refer to the one before it."""
        checks, context = [], Context()
        for text in sentences:
            check, context = self._check(text, context)
            checks.append(check)
        return checks

    def _check(self, text: str, context: Context) -> tuple[SentenceCheck, Context]:
        if len(text) > LONGEST_SENTENCE or "\x00" in text or not text.strip():
            reason = f"A sentence must be text of 1 to {LONGEST_SENTENCE:,} characters"
            return _sentence(text, [_unread(text, 0, len(text), reason)]), Context()
        tokens, assessments, period = self._parse(text, context.period)
        if unknown := list(_unknown_words(text, tokens)):
            reading = Reading(unknown + self._readable_part(text, tokens))
        else:
            reading = self._best_reading(text, tokens, context.rows, lenient=any(a.selects for a in assessments))
        claims = reading.claims + [_assessed(text, assessment) for assessment in assessments]
        if not claims:
            claims = [_unread(text, 0, len(text), "Nothing here can be checked")]
        topic = reading.topic or (context.rows if not reading.claims else None)
        return _sentence(text, claims), Context(topic, period)

    def _parse(self, text: str, period: Token | None) -> tuple[list[Token], list[Assessment], Token | None]:
        tokens = tokenise(text, self.subject)
        for grammar in (MONEY, DATES, FIGURES, SIGNALS):
            tokens = grammar.rewrite(tokens, self.subject)
        tokens, assessments = lift_assessments(tokens)
        for grammar in (PARTICIPANTS, PHRASES):
            tokens = grammar.rewrite(tokens, self.subject)
        for at, token in enumerate(tokens):
            if token.isa(K.PERIOD, "same"):
                tokens[at] = self._same_period(token, period)
            elif (
                token.kind is K.PERIOD
                and not token.has("list")
                and not (token.has("day") and period and not period.has("day") and period in tokens)
            ):
                period = token
        return tokens, assessments, period

    def _same_period(self, token: Token, last: Token | None) -> Token:
        if last is None or last.has("day"):
            if not token.has("month", "quarter") and not self.subject.scope.period and token.det == "the":
                return token.but(value=(ALL_TIME,))
            whole = self.subject.scope.period and not token.has("month", "quarter")
            return token.but(value=(Span.of_days(*self.subject.scope.period),)) if whole else token.but(kind=K.UNKNOWN)  # type: ignore[misc]
        days = last.value[0].days
        fits = 28 <= days <= 31 if token.has("month") else 90 <= days <= 92 if token.has("quarter") else True
        return token.but(value=spans_of(last)) if fits else token.but(kind=K.UNKNOWN)

    def _best_reading(self, text: str, tokens: list[Token], antecedent: Selection | None, *, lenient: bool) -> Reading:
        """The usual reading, unless it fails and another holds."""
        choices = Choices()
        usual = self._read(text, tokens, antecedent, choices)
        if usual.holds:
            return usual
        names = sorted(choices.offered, key=lambda name: not choices.offered[name])
        others = sorted(
            chain(combinations(names, 1), combinations(names, 2)),
            key=lambda taken: not all(map(choices.offered.get, taken)),
        )
        for taken in islice(others, MOST_READINGS):
            other = self._read(text, tokens, antecedent, Choices(frozenset(taken)))
            if other.holds and all(choices.offered[name] for name in taken):
                confidence = CONFIDENCE["other reading"]
                return replace(other, claims=[msgspec.structs.replace(c, confidence=confidence) for c in other.claims])
            if other.holds:
                return Reading(
                    [
                        _in_doubt(claim, f"it holds only if read otherwise ({', '.join(taken)})")
                        for claim in usual.claims
                    ]
                )
        if lenient:
            return Reading([_in_doubt(claim, "the words may mean only some of the rows") for claim in usual.claims])
        return usual

    def _read(self, text: str, tokens: list[Token], antecedent: Selection | None, choices: Choices) -> Reading:
        interpreter = Interpreter(self.subject, choices, antecedent)
        try:
            parts, runs = lift_profile(list(segments(tokens)))
            stated: list[tuple[Claim, list[Token]]] = [
                (aside, [token]) for token in tokens for aside in token.asides if not isinstance(aside, Quantity)
            ]
            stated += [claim for run in runs for claim in ProfileReader(self.subject, run).read()]
            stated += interpreter.read(restore(ClauseBuilder().build(parts)))
        except NotUnderstood as error:
            start, end = _span(error.tokens or tokens)
            return Reading([_unread(text, start, end, error.reason)])
        if first(tokens, K.NEG) and any(isinstance(claim, KnownAccount) for claim, _ in stated):
            return Reading(
                [_unread(text, 0, len(text), "An account named here is not one that the subject dealt with")]
            )
        unique = dict(reversed(stated))
        return Reading([self._test(text, claim, span) for claim, span in reversed(unique.items())], interpreter.topic)

    def _readable_part(self, text: str, tokens: list[Token]) -> list[ClaimCheck]:
        """The claims before the first unknown word, for their evidence. That word may change them, so none is final."""
        unknown = next(at for at, token in enumerate(tokens) if token.kind is K.UNKNOWN)
        cut = max((at for at in range(unknown) if tokens[at].isa(K.LINK, "and", "stop")), default=0)
        claims = self._read(text, tokens[:cut], None, Choices()).claims if cut else []
        return [
            _in_doubt(claim, "the rest of the sentence was not understood") for claim in claims if claim.kind != "words"
        ]

    def _test(self, text: str, claim: Claim, tokens: list[Token]) -> ClaimCheck:
        self.ledger.take_citations()
        finding = claim.test(self.ledger)
        evidence = self.ledger.take_citations()
        if finding.holds is False and isinstance(claim, Exists):
            # Looking for the nearest miss tries many queries. Keep the claim's own and the one that found it.
            evidence = [piece for at, piece in enumerate(evidence) if not at or piece.rows is finding.rows]
        start, end = _span(tokens)
        return ClaimCheck(
            kind=type(claim).__name__.lower(),
            start=start,
            end=end,
            text=text[start:end],
            description=str(claim),
            verdict=VERDICTS[finding.holds],
            confidence=CONFIDENCE["in doubt" if finding.holds is None else "stated"],
            found=finding.found,
            transactions=tuple(dict.fromkeys(row.id for row in finding.rows)),
            evidence=self.ledger.records(evidence),
            meaning=_meaning(str(claim)),
        )


def _span(tokens: Iterable[Token]) -> tuple[int, int]:
    placed = [token for token in tokens if token.end > token.start]
    return min((token.start for token in placed), default=0), max((token.end for token in placed), default=0)


def _meaning(words: str) -> str:
    return sha256(words.encode(errors="replace")).hexdigest()[:16]


def _sentence(text: str, claims: list[ClaimCheck]) -> SentenceCheck:
    verdicts = {claim.verdict for claim in claims}
    verdict = next(verdict for verdict in GRAVEST_FIRST if verdict in verdicts)
    return SentenceCheck(text=text, verdict=verdict, claims=tuple(sorted(claims, key=lambda claim: claim.start)))


def _unread(text: str, start: int, end: int, reason: str) -> ClaimCheck:
    # Where any words were not understood, nothing short of the same sentence is known to mean the same.
    return ClaimCheck(
        kind="words", start=start, end=end, text=text[start:end], description=reason,
        verdict=Verdict.UNVERIFIED, confidence=CONFIDENCE["not read"], meaning=_meaning(" ".join(text.split())),
    )  # fmt: skip


def _unknown_words(text: str, tokens: list[Token]) -> Iterator[ClaimCheck]:
    for unknown, run in groupby(tokens, lambda token: token.kind is K.UNKNOWN):
        if unknown:
            yield _unread(text, *_span(run), "The ledger and the profile say nothing of these words")


def _in_doubt(claim: ClaimCheck, reason: str) -> ClaimCheck:
    if claim.verdict is not Verdict.CONTRADICTED:
        return claim
    found = f"{claim.found}; {reason}"
    return msgspec.structs.replace(claim, verdict=Verdict.UNVERIFIED, confidence=CONFIDENCE["in doubt"], found=found)


def _assessed(text: str, assessment: Assessment) -> ClaimCheck:
    if assessment.hedged:
        description = "The writer's assessment, which states no fact"
    else:
        description = "An accusation stated as a fact. Say what the activity appears to be, or is consistent with"
    return ClaimCheck(
        kind="assessment",
        start=assessment.start,
        end=assessment.end,
        text=text[assessment.start : assessment.end],
        description=description + (". It speaks of intent, which no record shows" if assessment.intent else ""),
        verdict=Verdict.OPINION if assessment.hedged else Verdict.UNVERIFIED,
        confidence=CONFIDENCE["stated" if assessment.hedged else "not read"],
        intent=assessment.intent,
        meaning=_meaning(" ".join(assessment.meaning)),
    )
