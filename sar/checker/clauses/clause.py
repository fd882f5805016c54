"""A clause, which is about one set of rows, and the segments that clauses are built from."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from sar.checker.clauses.frames import FRAMES
from sar.checker.words.tokens import K, NotUnderstood, Token, first

EXTREMES = ("max", "min", "first", "last", "only")
AGGREGATES = ("total", "average", "median", "range", "count", *EXTREMES)


@dataclass(eq=False)
class Clause:
    tokens: list[Token] = field(default_factory=list)
    # The clause whose rows this one picks from: "nine wires" in "three of the nine wires".
    parent: "Clause | None" = None
    # How many of the parent's rows it is about: all, none, a number, a share or an extreme.
    quantifier: Token | None = None
    # The clause whose missing words it borrows: "sent $5 on Monday" for "and $6 on Tuesday".
    after: "Clause | None" = None
    # The clause that it is joined to as an equal, and may share dates with.
    beside: "Clause | None" = None
    links: frozenset[str] = frozenset()
    # An event that this one is placed before or after, with the word that places it.
    order: "tuple[Token, Clause] | None" = None
    items: "list[Clause]" = field(default_factory=list)
    exhaustive: bool = False
    is_item: bool = False
    # It names rows only so that another clause can pick from them, and does not assert that there are any.
    silent: bool = False
    sums_items: bool = False


@dataclass
class Segment:
    """The tokens between two links, with the tags of the links before them."""

    links: set[str]
    order: Token | None
    tokens: list[Token]

    def link(self) -> Token:
        start = self.tokens[0].start
        return Token(K.LINK, start, start, tags=frozenset(self.links))


def is_finite(token: Token) -> bool:
    verb = token.kind is K.VERB or token.isa(K.MEASURE, "verb")
    return verb and (token.has("finite") or not (token.has("relative") or token.word.split(" ")[0].endswith("ing")))


def main_verb(tokens: list[Token]) -> int | None:
    verbs = [at for at, token in enumerate(tokens) if is_finite(token)]
    if not verbs:
        return None
    subject = tokens[: verbs[0]]
    named = any(token.kind in (K.SELF, K.PARTY, K.SOURCE, K.PRONOUN) and not token.prep for token in subject)
    if named and not any(
        (token.kind in (K.NOUN, K.MONEY, K.MEASURE, K.UNIT) and not token.prep and not token.has("after"))
        or token.prep == "of"
        for token in subject
    ):
        return verbs[0]
    # In "wires sent in March totaled", the first verb is only a participle.
    certain = [
        at for at in verbs if tokens[at].has("finite", "be", "verb") or first(tokens[at + 1 : at + 2], K.PERCENT)
    ]
    unbroken = [at for at in verbs if not first(tokens[verbs[0] : at], K.LINK)]
    return certain[0] if certain else unbroken[-1]


def is_transactional(token: Token) -> bool:
    if token.kind is K.NOUN:
        return not token.has("vague") and token.word != "individual"
    return token.isa(K.VERB, *FRAMES, "either", "decline") or token.isa(K.MEASURE, *AGGREGATES)


def segments(tokens: list[Token]) -> Iterator[Segment]:
    current = Segment(set(), None, [])
    for token in tokens:
        extreme_aside = token.prep == "with" and token.isa(K.MEASURE, *EXTREMES)
        if current.tokens and (token.kind in (K.LINK, K.ORDER) or extreme_aside):
            yield current
            current = Segment({"comma"} if extreme_aside else set(), None, [])
        if token.isa(K.WHEN) and token.word == "then" and not current.tokens and current.links == {"comma"}:
            current.links.add("and")
        if token.kind is K.ORDER:
            if current.order:
                raise NotUnderstood("The order of events is not clear", token)
            current.order = token
        elif token.kind is K.LINK or token.has("also"):
            current.links |= token.tags
        else:
            current.tokens.append(token)
    if current.tokens:
        yield current
    elif current.order or (current.links - {"comma", "stop", "also"} and "assessed" not in current.links):
        raise NotUnderstood("The sentence breaks off", tokens[-1])


def slot(token: Token) -> K | None:
    """The place that a token fills in its clause. A second filler of the same place starts another clause."""
    if token.kind is K.MONEY:
        return None if token.has("bound", "ratio", "expected", "threshold") else K.MONEY
    if token.kind is K.NOUN:
        return None if token.has("mod", "vague") else K.NOUN
    if token.kind is K.PARTY:
        return None if token.has("numbered") and not token.prep else K.PARTY
    return token.kind if token.kind in (K.PERIOD, K.NUMBER, K.COUNTRY, K.BANK, K.PERCENT, K.MEMO) else None
