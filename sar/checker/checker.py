"""Checks sentences against the ledger. A sentence is verified only when every word of it is accounted for."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from hashlib import sha256
from itertools import chain, combinations, groupby, islice

import msgspec

from sar.checker.clauses.readings import Choices
from sar.checker.meaning.conditions import DURING
from sar.checker.meaning.interpreter import interpret
from sar.checker.meaning.selector import Topic
from sar.checker.phrases.opinion import Assessment
from sar.checker.phrases.parser import Parsed, parse
from sar.checker.proof.books import Books
from sar.checker.proof.claims import Claim, Exists
from sar.checker.proof.ledger import Ledger
from sar.checker.results import ClaimCheck, SentenceCheck, Verdict
from sar.checker.scope import Scope
from sar.checker.statements.slots import Source
from sar.checker.statements.statement import Statement, compose, prove
from sar.checker.subject import Subject
from sar.checker.words.quantities import ALL_TIME, Span
from sar.checker.words.tokens import K, NotUnderstood, Token

logger = logging.getLogger(__name__)

LONGEST_SENTENCE = 4000
MOST_READINGS = 12
NO_TOPIC = Topic()
VERDICTS = {True: Verdict.VERIFIED, False: Verdict.CONTRADICTED, None: Verdict.UNVERIFIED}
# A sentence takes the first of these that any of its claims has.
GRAVEST_FIRST = (Verdict.CONTRADICTED, Verdict.UNVERIFIED, Verdict.VERIFIED, Verdict.OPINION)
CONFIDENCE = {"stated": 1.0, "other reading": 0.8, "in doubt": 0.3, "not read": 0.0}


@dataclass(frozen=True)
class Context:
    """What the sentence before was about, for "these deposits" and "that period"."""

    topic: Topic = NO_TOPIC
    period: Token | None = None


@dataclass(frozen=True)
class Reading:
    claims: list[ClaimCheck]
    topic: Topic = NO_TOPIC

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
        self.books = Books(scope)

    def check(self, sentence: str | Statement) -> SentenceCheck:
        return self.check_all([sentence])[0]

    def compose(self, template: str, /, **sources: Source) -> Statement:
        """A sentence whose slots the ledger fills. Raises NotOnRecord where it cannot."""
        return compose(self.books, template, sources)

    def check_all(self, sentences: Iterable[str | Statement]) -> list[SentenceCheck]:
        """Checks a narrative in order, so that a sentence may refer to the one before it."""
        checks, context = [], Context()
        for sentence in sentences:
            if isinstance(sentence, Statement):
                check, context = prove(sentence, self.books), Context()
            else:
                check, context = self._guarded(sentence, context)
            checks.append(check)
        return checks

    def _guarded(self, text: str, context: Context) -> tuple[SentenceCheck, Context]:
        """A fault in the grammar must neither pass a sentence nor lose the draft that it stands in."""
        try:
            return self._check(text, context)
        except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError):
            logger.exception("A sentence could not be read")
            return _sentence(text, [_unread(text, 0, len(text), "The sentence could not be read")]), Context()

    def _check(self, text: str, context: Context) -> tuple[SentenceCheck, Context]:
        if len(text) > LONGEST_SENTENCE or "\x00" in text or not text.strip():
            reason = f"A sentence must be text of 1 to {LONGEST_SENTENCE:,} characters"
            return _sentence(text, [_unread(text, 0, len(text), reason)]), Context()
        parsed = parse(text, self.subject)
        tokens, assessments = parsed.tokens, parsed.assessments
        period = self._fill_periods(tokens, context.period)
        if unknown := list(_unknown_words(text, tokens)):
            reading = Reading(unknown + self._readable_part(text, parsed))
        else:
            reading = self._best_reading(text, parsed, context.topic)
        claims = reading.claims + [_assessed(text, assessment) for assessment in assessments]
        claims += self._missing_yardsticks(text, assessments)
        if not claims:
            claims = [_unread(text, 0, len(text), "Nothing here can be checked")]
        topic = reading.topic if reading.claims else context.topic
        return _sentence(text, claims), Context(topic, period)

    def _missing_yardsticks(self, text: str, assessments: list[Assessment]) -> list[ClaimCheck]:
        """Nothing is "inconsistent with the stated occupation" where none is stated."""
        checks = (
            self._test(text, fact, [Token(K.VIEW, assessment.start, assessment.end)])
            for assessment in assessments
            for fact in assessment.rests_on
        )
        return [check for check in checks if check.verdict is not Verdict.VERIFIED]

    def _fill_periods(self, tokens: list[Token], last: Token | None) -> Token | None:
        """Gives "that period" its dates, and returns the period that later words may refer to."""
        for at, token in enumerate(tokens):
            if token.isa(K.PERIOD, "same"):
                tokens[at] = self._same_period(token, last)
            elif token.kind is K.PERIOD and not token.has("list") and not (token.has("day") and last in tokens):
                last = token
        return last

    def _same_period(self, token: Token, last: Token | None) -> Token:
        lengths = range(28, 32) if token.has("month") else range(90, 93) if token.has("quarter") else None
        if last and not last.has("day") and last.prep in DURING and (not lengths or last.value[0].days in lengths):
            return token.but(value=last.value)
        review = self.subject.scope.period
        if lengths or (last and not last.has("day")) or not (review or token.det == "the"):
            return token.but(kind=K.UNKNOWN)
        return token.but(value=(Span.of_days(*review) if review else ALL_TIME,))

    def _best_reading(self, text: str, parsed: Parsed, antecedent: Topic) -> Reading:
        """The usual reading, unless it fails and another holds."""
        choices = Choices()
        usual = self._read(text, parsed, antecedent, choices)
        if usual.holds:
            return usual
        names = sorted(choices.offered, key=lambda name: not choices.offered[name])
        others = sorted(
            chain(combinations(names, 1), combinations(names, 2)),
            key=lambda taken: not all(map(choices.offered.get, taken)),
        )
        for taken in islice(others, MOST_READINGS):
            other = self._read(text, parsed, antecedent, Choices(frozenset(taken)))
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
        if any(assessment.selects for assessment in parsed.assessments):
            return Reading([_in_doubt(claim, "the words may mean only some of the rows") for claim in usual.claims])
        return usual

    def _read(self, text: str, parsed: Parsed, antecedent: Topic, choices: Choices) -> Reading:
        try:
            read = interpret(parsed, self.subject, choices, antecedent)
        except NotUnderstood as error:
            return Reading([_unread(text, *_span(error.tokens or parsed.tokens), error.reason)])
        return Reading([self._test(text, claim, words) for claim, words in read.claims.items()], read.topic)

    def _readable_part(self, text: str, parsed: Parsed) -> list[ClaimCheck]:
        """The claims before the first unknown word, for their evidence. That word may change them, so none is final."""
        tokens = parsed.tokens
        unknown = next(at for at, token in enumerate(tokens) if token.kind is K.UNKNOWN)
        cut = max((at for at in range(unknown) if tokens[at].isa(K.LINK, "and", "stop")), default=0)
        claims = self._read(text, parsed._replace(tokens=tokens[:cut]), NO_TOPIC, Choices()).claims if cut else []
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
    if assessment.is_opinion:
        description = "The writer's assessment, which states no fact"
    else:
        description = "An allegation. Say only what pattern the activity appears to be, or is consistent with"
    return ClaimCheck(
        kind="assessment",
        start=assessment.start,
        end=assessment.end,
        text=text[assessment.start : assessment.end],
        description=description + (". It speaks of intent, which no record shows" if assessment.intent else ""),
        verdict=Verdict.OPINION if assessment.is_opinion else Verdict.UNVERIFIED,
        confidence=CONFIDENCE["stated" if assessment.is_opinion else "not read"],
        intent=assessment.intent,
        meaning=_meaning(" ".join(assessment.meaning)),
    )
