"""From text to phrases, by each grammar in turn."""

from typing import NamedTuple

from sar.checker.phrases.comparisons import COMPARISONS
from sar.checker.phrases.dates import DATES
from sar.checker.phrases.durations import DURATIONS
from sar.checker.phrases.figures import FIGURES, MONEY
from sar.checker.phrases.framing import FILLERS, FRAMING
from sar.checker.phrases.idioms import IDIOMS
from sar.checker.phrases.lists import LISTS
from sar.checker.phrases.measures import MEASURES
from sar.checker.phrases.nouns import NOUNS
from sar.checker.phrases.opinion import Assessment, lift_assessments
from sar.checker.phrases.participants import PARTICIPANTS, account_in_question
from sar.checker.phrases.periods import PERIODS
from sar.checker.phrases.signals import SIGNALS
from sar.checker.phrases.verbs import VERBS
from sar.checker.subject import Subject
from sar.checker.words.tokeniser import tokenise
from sar.checker.words.tokens import K, Token, first, of_kind


class Parsed(NamedTuple):
    # The phrases that state facts, and the opinions that were lifted out from among them.
    tokens: list[Token]
    assessments: list[Assessment]
    # Whether it speaks of the customer, and so of all their accounts.
    names_holder: bool
    # The account that a clause is about if the sentence does not.
    account: frozenset[str] | None


def parse(text: str, subject: Subject) -> Parsed:
    tokens = tokenise(text, subject)
    names_holder = first(tokens, K.SELF, "person") is not None
    for grammar in (MONEY, DATES, PERIODS, FIGURES, DURATIONS, SIGNALS, FILLERS):
        tokens = grammar.rewrite(tokens, subject)
    tokens, assessments = lift_assessments(tokens, subject)
    for grammar in (PARTICIPANTS, LISTS, FRAMING, VERBS, NOUNS, COMPARISONS, MEASURES, IDIOMS):
        tokens = grammar.rewrite(tokens, subject)
    names_holder |= any(not account.value for account in of_kind(tokens, K.SELF, "account"))
    return Parsed(tokens, assessments, names_holder, account_in_question(tokens, subject))
