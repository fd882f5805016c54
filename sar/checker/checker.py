"""Checks sentences against the ledger. A sentence is verified only when every word of it is accounted for."""

import logging
import re
from collections.abc import Iterable, Iterator
from itertools import islice

from msgspec import structs

from sar.checker.clauses.reader import Context, Reader
from sar.checker.clauses.referents import Referent
from sar.checker.proof.books import Books
from sar.checker.proof.conditions import one_of
from sar.checker.proof.rows import Rows
from sar.checker.proof.selection import Selection
from sar.checker.results import ClaimCheck, SentenceCheck, Verdict, claim_check
from sar.checker.scope import Scope
from sar.checker.statements.slots import Source
from sar.checker.statements.statement import Statement, compose, prove
from sar.checker.subject import Cast
from sar.checker.words.tokens import T, extent, first

logger = logging.getLogger(__name__)

LONGEST_SENTENCE = 4000
VERDICTS = {True: Verdict.VERIFIED, False: Verdict.CONTRADICTED, None: Verdict.UNVERIFIED}
IN_DOUBT, OTHER_READING = 0.3, 0.8
CONJUNCTION, MOST_CUTS = re.compile(r"; |, (?:and|but|while|whereas|although) "), 4


class Checker:
    """Checks any number of sentences in one scope. Evidence is read once and shared between them."""

    def __init__(self, scope: Scope) -> None:
        if not scope.accounts:
            raise ValueError("A scope needs at least one account")
        self.scope, self.books = scope, Books(scope)
        self._cast = Cast(self.books)
        # How the last sentence was read, step by step.
        self.trace: list[str] = []

    def compose(self, template: str, /, **sources: Source) -> Statement:
        """A sentence whose slots the ledger fills. Raises NotOnRecord where it cannot."""
        return compose(self.books, template, sources)

    def check(self, sentence: str | Statement) -> SentenceCheck:
        return self.check_all([sentence])[0]

    def check_all(self, sentences: Iterable[str | Statement]) -> list[SentenceCheck]:
        """Checks a narrative in order, so that a sentence may refer to the one before it."""
        checks, context = [], Context()
        for sentence in sentences:
            if isinstance(sentence, Statement):
                checks.append(prove(sentence, self.books))
                context = self._after(sentence, checks[-1])
            else:
                checks.append(self._read(sentence, context))
            context.has_begun = True
        return checks

    def _after(self, statement: Statement, check: SentenceCheck) -> Context:
        """ "These deposits" can follow a statement that told of one set of rows."""
        sets = [one for one in statement.sources.values() if isinstance(one, Rows)]
        if len(sets) != 1 or not check.transactions:
            return Context()
        subject = self._cast.subject(sets[0].accounts or self.scope.accounts)
        rows = Selection(subject, (one_of("id", check.transactions, "of the sentence before"),))
        return Context(Referent(rows, single=len(check.transactions) == 1, definite=True))

    def _read(self, text: str, context: Context) -> SentenceCheck:
        self.trace = []
        if len(text) > LONGEST_SENTENCE or "\x00" in text or not text.strip():
            return SentenceCheck.of(
                text, [_unread(text, f"A sentence must be text of 1 to {LONGEST_SENTENCE:,} characters")]
            )
        try:
            follows = context.referent is not None
            checks = list(self._checks(text, Reader(text, self._cast, context, self.trace)))
            if any(one.verdict is Verdict.CONTRADICTED for one in checks) and self._holds_apart(text, follows=follows):
                checks = list(map(_doubted, checks))
        except (ArithmeticError, AssertionError, AttributeError, LookupError, RecursionError, TypeError, ValueError):
            # A fault in the reader must neither pass a sentence nor lose the draft that it stands in.
            logger.exception("A sentence could not be read")
            checks, context.referent = [_unread(text, "The sentence could not be read")], None
        return SentenceCheck.of(text, checks or [_unread(text, "Nothing here can be checked")])

    def _holds_apart(self, text: str, *, follows: bool) -> bool:
        """Whether it is true with no tie to the sentence before, or between its halves. The tie may be misread."""
        halves = [(text[: link.start()], text[link.end() :]) for link in islice(CONJUNCTION.finditer(text), MOST_CUTS)]
        return any(all(map(self._holds_alone, parts)) for parts in [*([(text,)] if follows else []), *halves])

    def _holds_alone(self, text: str) -> bool:
        checks = self._checks(text, Reader(text, self._cast, Context(has_begun=True), []))
        return {one.verdict for one in checks} - {Verdict.OPINION} == {Verdict.VERIFIED}

    def _checks(self, text: str, reader: Reader) -> Iterator[ClaimCheck]:
        for error in reader.unread:
            intent = first(error.tokens, T.INTENT) is not None
            reason = "It speaks of intent, which no record shows" if intent else error.reason
            yield _unread(text, reason, extent(error.tokens), intent=intent)
        for opinion in reader.opinions:
            description = "The writer's assessment, which states no fact"
            place = opinion.start, opinion.end
            yield claim_check(
                text, place, "assessment", description, Verdict.OPINION, meant=text[slice(*place)].lower()
            )
        for word, fact in reader.facts:
            self.books.take_citations()
            holds, found = fact.test(self._cast)
            if not (holds and word.has(T.NORM)):
                evidence = self.books.take_citations()
                yield claim_check(
                    text, extent([word]), "fact", str(fact), VERDICTS[holds], found=found, evidence=evidence
                )
        for clause, outcome in reader.outcomes.items():
            sureness = OTHER_READING if outcome and outcome.taken else 1.0
            for finding in outcome.findings if outcome else ():
                yield claim_check(
                    text,
                    extent(clause.fronted + clause.tokens),
                    finding.kind,
                    finding.description,
                    VERDICTS[finding.holds],
                    confidence=IN_DOUBT if finding.holds is None else sureness,
                    found=finding.found,
                    transactions=tuple(dict.fromkeys(row.id for row in finding.rows)),
                    evidence=finding.evidence(),
                )


def _doubted(check: ClaimCheck) -> ClaimCheck:
    if check.verdict is not Verdict.CONTRADICTED:
        return check
    found = f"{check.found}; it holds if read apart from the words around it"
    return structs.replace(check, verdict=Verdict.UNVERIFIED, confidence=IN_DOUBT, found=found)


def _unread(text: str, reason: str, place: tuple[int, int] | None = None, *, intent: bool = False) -> ClaimCheck:
    # Where any words were not understood, nothing short of the same sentence is known to mean the same.
    meant = " ".join(text.split())
    return claim_check(
        text, place or (0, len(text)), "words", reason, Verdict.UNVERIFIED, meant=meant, confidence=0.0, intent=intent
    )
