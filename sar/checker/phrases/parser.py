"""From a sentence to its phrases."""

from sar.checker.phrases import figures, framing, lists, memos, nouns, participants, periods, profile, relations, verbs
from sar.checker.subject import Cast
from sar.checker.words.tokeniser import tokenise
from sar.checker.words.tokens import T, Token

GRAMMARS = tuple(
    module.grammar for module in (periods, participants, memos, framing, figures, relations, profile, verbs, nouns)
)
# These mean something only as part of a phrase, so one that is left over was not understood.
FRAGMENTS = (
    T.FIELD, T.LITERAL, T.SOURCE, T.VIEW, T.HEDGE, T.QUALITY, T.TYPOLOGY, T.PATTERN, T.NORM, T.RELATION, T.DETAIL,
    T.SIGHTING, T.REFERENCE, T.DATE, T.TIME, T.WEEKDAY, T.QUOTE, T.PREPOSITION, T.DETERMINER, T.AUX,
)  # fmt: skip


def parse(text: str, cast: Cast, trace: list[str]) -> list[Token]:
    tokens, fired = tokenise(text, cast), list[str]()
    trace.append(f"words: {' '.join(map(str, tokens))}")
    for grammar in GRAMMARS:
        grammar.apply(tokens, cast, fired)
    tokens = nouns.attach(tokens)
    lists.grammar.apply(tokens, cast, fired)
    tokens = [one.but(T.UNKNOWN) if _is_fragment(one) else one for one in tokens]
    trace += [*(f"pattern: {pattern}" for pattern in fired), f"phrases: {' '.join(map(str, tokens))}"]
    return tokens


def _is_fragment(one: Token) -> bool:
    if one.has(T.FURTHER) and one.prep and one.has(T.NAME):
        return True
    if one.has(T.HOLDER):
        return one.has(T.A)
    if one.has(T.ACCOUNT, T.NAME, T.MEMO):
        return not one.value or (one.has(T.OWN_BANK) and not one.prep)
    if one.has(T.DAY) and not one.has(T.PERIOD, T.NUMBER, T.ENDPOINT):
        return True
    if one.has(T.MODIFIER) and one.has(T.A, T.THE):
        return not one.has(T.FOREIGN, T.DOMESTIC, T.HIGH_RISK)
    return one.tags <= {T.INNER, T.A, T.THE, T.THESE, T.OWNER} or one.has(*FRAGMENTS, T.KIND, T.ID)
