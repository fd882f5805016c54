"""From text to phrases, by each grammar in turn."""

from sar.checker.phrases.dates import DATES
from sar.checker.phrases.figures import FIGURES, MONEY
from sar.checker.phrases.framing import FRAMING
from sar.checker.phrases.idioms import IDIOMS
from sar.checker.phrases.measures import MEASURES
from sar.checker.phrases.nouns import NOUNS
from sar.checker.phrases.opinion import UNKNOWNS, Assessment, lift_assessments
from sar.checker.phrases.participants import PARTICIPANTS
from sar.checker.phrases.signals import SIGNALS
from sar.checker.phrases.verbs import VERBS
from sar.checker.subject import Subject
from sar.checker.words.tokeniser import tokenise
from sar.checker.words.tokens import Token


def parse(text: str, subject: Subject) -> tuple[list[Token], list[Assessment]]:
    """The phrases that state facts, and the opinions that were lifted out from among them."""
    tokens = tokenise(text, subject)
    for grammar in (MONEY, DATES, FIGURES, SIGNALS, UNKNOWNS):
        tokens = grammar.rewrite(tokens, subject)
    tokens, assessments = lift_assessments(tokens)
    for grammar in (PARTICIPANTS, FRAMING, VERBS, NOUNS, MEASURES, IDIOMS):
        tokens = grammar.rewrite(tokens, subject)
    return tokens, assessments
