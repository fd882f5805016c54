"""Verb groups, noun phrases and lists. At the end each preposition and determiner is part of the token it governs."""

from dataclasses import replace
from decimal import Decimal
from itertools import takewhile

from sar.checker.phrases.rules import Built, Context, Grammar
from sar.checker.proof.conditions import Condition, Together, Values, one_of
from sar.checker.words.quantities import ALL_TIME, Quantity, Span
from sar.checker.words.tokens import T, Token, first, token

grammar = Grammar()
CHANNELS = {
    T.CASH: "cash",
    T.WIRE: "wire",
    T.ACH: "ach",
    T.P2P: "p2p",
    T.CHECK: "check",
    T.CARD: "card",
    T.CRYPTO: "crypto",
}
ADVERBS = (T.ALL, T.MOST, T.ONLY, T.THEN, T.NOT, T.EVER, T.MODIFIER, T.AUX, T.DURATION)
# What may stand between a determiner and its noun.
INNER = (T.NUMBER, T.MONEY, T.PERIOD, T.PICK, T.SOLE, T.MEASURE, T.NAME, T.CURRENCY, T.THEN, T.PER, T.CONDITION,
         T.DURATION, T.EACH, T.ACCOUNT, T.HOLDER, T.VALUE, T.REST, T.MODIFIER)  # fmt: skip
LISTED = (T.PERIOD, T.MONEY, T.PARTY, T.COUNTRY, T.BANK, T.BRANCH, T.ACCOUNT, T.CONDUCTOR, T.CONDITION)
EITHER_WAY = token(T.VERB, T.HAVE, T.NEUTRAL)
COMPARE = token(T.LINK, T.COMPARE)
RANKS = {"second": 2, "third": 3, "fourth": 4, "fifth": 5}

grammar.rewrite("<!NOUN|HOLDER|NAME having >VERB", token(T.ORDER, word="later"))
grammar.rewrite("<!NOT had >VERB", token(T.THEN, T.PERFECT, word="earlier"))
grammar.rewrite("followed >on|in|THEN|DURATION >!by >!by", token(T.VERB, T.MOVE))
grammar.rewrite("<NOUN out >VERB|AUX|LINK", token(T.MODIFIER, T.OUT))
grammar.rewrite("<NOUN in >VERB|AUX|LINK", token(T.MODIFIER, T.IN))
grammar.rewrite("<NOUN ,? and|or by|via >NOUN", 1)
grammar.rewrite("<for|of only >MONEY")
grammar.rewrite("the? PICK share|portion of", 1, token(T.UNIT, T.SHARE, word="party"))
grammar.rewrite("the same >UNIT >!of", token(T.NUMBER, value=Quantity(Decimal(1))))
grammar.rewrite("DURATION of >!PERIOD", 0, token(T.ORDER, T.LOOSE, word="later"))
grammar.rewrite("same_day as >DETERMINER", token(T.ORDER, word="same_day"))
grammar.rewrite("AUX? followed on|in? PERIOD|DURATION THEN? by", token(T.ORDER, T.FOLLOWED, word="earlier"), 2, 3)
grammar.rewrite("AUX? followed THEN by", token(T.ORDER, T.FOLLOWED, word="earlier"), 2)
grammar.rewrite("AUX >ORDER+FOLLOWED")
grammar.rewrite("ORDER DURATION", 1, 0)
grammar.rewrite("<VERB+PICK ORDER >PERIOD+DAY")
grammar.rewrite("ORDER the? >PERIOD >NOUN|MODIFIER", 0, token(T.DETERMINER, T.THE, word="the"))


@grammar.rule("DURATION ORDER|THEN")
def with_a_gap(_: Context, gap: Token, word: Token) -> Built:
    return word.but(*(gap.tags & {T.LOOSE}), value=gap.value) if word.word in ("later", "earlier") else None


@grammar.rule(
    "ORDER >!NOUN|MODIFIER|DETERMINER|NUMBER|MONEY|VERB|PERIOD|HOLDER|NAME|ALL|ACCOUNT|PREPOSITION|THEN|PICK|UNKNOWN"
)
def with_nothing_after(_: Context, word: Token) -> Built:
    return word.but(T.THEN, without=[T.ORDER])


@grammar.rule("since|until|through|ORDER PERIOD")
def open_ended(context: Context, word: Token, period: Token) -> Built:
    if word.value or word.has(T.FOLLOWED) or len(period.value) > 1:
        return None
    (span,) = period.value
    if word.word == "until" and first(context.before, T.NO, T.NOT):
        # "Not until March" is none before March, and one then.
        word = word.but(T.ENDPOINT, word="earlier")
    start = {"since": span.start, "later": span.end}.get(word.word, ALL_TIME.start)
    end = {"until": span.end, "through": span.end, "earlier": span.start}.get(word.word, ALL_TIME.end)
    bounded = token(
        T.PERIOD,
        T.OPEN,
        *(period.tags & {T.LOOSE}),
        *([T.AFTER] if period.has(T.DAY) else []),
        value=(Span(start, end),),
        word=word.word,
    )
    # "Beginning on March 2" also says that something happened on that day.
    return [bounded, period.but(T.ENDPOINT, without=[T.PERIOD])] if word.has(T.ENDPOINT) else bounded


grammar.rewrite("attempted|refused to >VERB|AS_VERB", token(T.AUX, word="did"), token(T.MODIFIER, T.TRIED))
grammar.rule("PICK+VERB to? >VERB")(
    lambda context, word, _to: (
        []
        if word.word == "first" and not any(one.word.startswith("dated") for one in context.before + context.after)
        else None
    )
)
grammar.rewrite("the day AUX >PERIOD", token(T.THEY, T.ONE), 2)
grammar.rewrite("RECEIVE gt|lt HOLDER|it SEND out?", 0, token(T.NOUN, T.VAGUE), 1, token(T.NOUN, T.OUT))
grammar.rewrite("originated in >COUNTRY", token(T.VERB, T.MOVE), token(T.PREPOSITION, word="from"))
grammar.rewrite("<a second|third >MONEY")
grammar.rewrite("in any single >NOUN|MODIFIER", token(T.EACH), 0)
grammar.rule("NUMBER PER >NOUN|MODIFIER")(
    lambda _, count, per: [token(T.UNIT, T.COUNT, T.SPAN, T.LOOSE, word=per.word, prep="in"), count]
)
grammar.rewrite("attempted and|but >declined")
grammar.rewrite("<took MONEY out|from", 0, token(T.MODIFIER, T.OUT, T.DRAWN), token(T.PREPOSITION, word="from"))
grammar.rewrite("<SEND|MOVE out >!of", token(T.MODIFIER, T.OUT))
grammar.rewrite("<SEND|MOVE in >from|via|by|at|on|LINK", token(T.MODIFIER, T.IN))
grammar.rewrite("SEND or RECEIVE", EITHER_WAY)
grammar.rewrite("RECEIVE or SEND", EITHER_WAY)
grammar.rewrite("none >VERB", token(T.NOT))
grammar.rewrite("it >SEND|RECEIVE|DEPOSIT|DRAWN >MONEY|NUMBER|a", token(T.HOLDER, T.PRONOUN, word="he", value=()))
grammar.rewrite("<SEND her >MONEY|NUMBER|a >!NOUN", token(T.HOLDER, T.PRONOUN, word="him", value=()))


@grammar.rule("AS_VERB")
def noun_as_verb(context: Context, word: Token) -> Built:
    skipped = takewhile(lambda one: one.has(T.NOT, T.HOLDER, T.NAME, T.EVER, T.TRIED, T.AUX), reversed(context.before))
    after_did = any(one.word == "did" for one in skipped)
    present = context.before and context.before[-1].has(T.HOLDER, T.THEN) and first(context.after[:1], T.MONEY, T.CASH)
    if not after_did and not present:
        return None
    return word.but(T.VERB, *([] if word.has(T.DEPOSIT) else [T.SEND]), without=[T.NOUN, T.ONE, T.MANY])


@grammar.rule("AUX")
def auxiliary(context: Context, word: Token) -> Built:
    """It only marks the verb that follows. Where none does, "was" and "had" are verbs themselves."""
    verb = next((one for one in context.after if not one.has(*ADVERBS)), None)
    if word.word == "did" or (verb and verb.has(T.VERB) and not word.has(T.BE)):
        return []
    if verb and verb.has(T.VERB):
        return token(T.PASSIVE)
    return [] if first(context.after[:1], T.AUX) else word.but(T.VERB, T.FINITE, without=[T.AUX])


@grammar.rule(f"PASSIVE {'ALL|MOST|ONLY|THEN|NOT|EVER|MODIFIER? ' * 2}VERB")
def passive(_: Context, _is: Token, one: Token | None, other: Token | None, verb: Token) -> Built:
    return [one, other, verb.but(T.FINITE, *([] if verb.word.endswith("ing") else [T.PASSIVE]))]


@grammar.rule(
    "<!HOLDER|NAME|ACCOUNT|NOUN|THEN|NOT|which|MONEY|THEY VERB+MOVE|TRIED|VERB+COMPLETED|VERB+CHARGE >NOUN|MODIFIER",
    "<DETERMINER|PICK|'s|NUMBER|NO VERB >NOUN",
    "<DETERMINER VERB >MONEY >NOUN",
)
def participle(_: Context, verb: Token) -> Built:
    if verb.has(T.FINITE, T.MEASURE, T.PICK, T.HAVE, T.BOUND) or not verb.tags - {T.VERB, T.MOVE, T.MAKE}:
        return None
    direction = [T.OUT] if verb.has(T.SEND) and not verb.has(T.USUALLY_IN) else [T.IN] if verb.has(T.RECEIVE) else []
    return verb.but(T.MODIFIER, *direction, without=[T.VERB, T.MOVE, T.MAKE, T.SEND, T.RECEIVE])


grammar.rewrite("<PICK|AVERAGE party >NOUN|MODIFIER")
grammar.rewrite("<!NUMBER|distinct|DETERMINER party >NOUN|MODIFIER", token(T.EACH))
grammar.rewrite("<NUMBER distinct|party >NOUN|MODIFIER")
grammar.rewrite("a? HIGH_RISK|FOREIGN country|bank|accounts|account|party", 1)
grammar.rewrite("a TOTAL of >NUMBER")
grammar.rewrite("<of TOTAL >NOUN|MODIFIER", token(T.VALUE))
grammar.rewrite("<NUMBER TOTAL >NOUN|MODIFIER")


@grammar.rule("non NOUN >NOUN")
def other_channels(_: Context, _non: Token, noun: Token) -> Built:
    channels = [name for tag, name in CHANNELS.items() if noun.has(tag)]
    return (
        token(T.MODIFIER, value=(one_of("channel", channels, f"non-{channels[0]}", negated=True),))
        if channels
        else None
    )


grammar.rewrite("including DECLINED NOUN+TRIED|NOUN+NEUTRAL", token(T.MODIFIER, T.TRIED, prep="with"))
grammar.rewrite("DECLINED the|her card >!NOUN", token(T.UNKNOWN))
grammar.rewrite("the|her >card >!NOUN")


@grammar.rule("NOUN|MODIFIER NOUN|MODIFIER")
def compound(_: Context, left: Token, right: Token) -> Built:
    head = right if right.has(T.NOUN) else left
    tags = (left.tags | right.tags) - {T.ONE, T.MANY, T.MODIFIER} | (head.tags & {T.ONE, T.MANY, T.MODIFIER})
    if not (left.has(T.VAGUE) and right.has(T.VAGUE)) and tags & {*CHANNELS, T.IN, T.OUT, T.PURPOSE, T.ONE, T.MANY}:
        tags -= {T.VAGUE}
    return Token(tags, word=head.word, value=(left.value or ()) + (right.value or ()))


@grammar.rule("NOUN|MODIFIER ,? and|or|, NOUN")
def either_kind(context: Context, left: Token, _comma: object, link: Token, right: Token) -> Built:
    """ "Cash and check deposits" and "deposits or withdrawals" are one set of rows."""
    if not _continues(context, link, right) or right.has(T.VAGUE):
        return None
    channels = [one.tags & CHANNELS.keys() for one in (left, right)]
    ways = [one.tags & {T.IN, T.OUT} for one in (left, right)]
    listed = next((one for one in left.value or () if one.column == "channel"), None)
    if channels[1] and (channels[0] or listed) and (ways[0] == ways[1] or not (ways[0] and left.has(T.MANY, T.ONE))):
        if ways[1] and not ways[0] and left.has(T.MANY):
            return None
        column, values = "channel", [CHANNELS[tag] for tags in channels for tag in tags]
    elif all(ways) and ways[0] != ways[1] and channels[1] in (set(), channels[0]):
        column, values = "direction", ["in", "out"]
    else:
        return None
    options = (listed.options if listed else ()) + tuple(Values(column, frozenset({one})) for one in values)
    if column == "channel":
        options = (listed.options if listed else (_kind(left),)) + (_kind(right),)
    either = Condition(column, options, " or ".join(filter(None, [listed and listed.label, *values])))
    merged = CHANNELS.keys() if column == "channel" else {T.IN, T.OUT, T.DRAWN}
    tags = (left.tags | right.tags) - merged - {T.ONE, T.MODIFIER} | (link.tags & {T.OR})
    return Token(frozenset(tags), value=(either,)) if column == "channel" or not (left.value or right.value) else None


def _kind(noun: Token) -> Together:
    memos = (option for one in noun.value or () if not one.negated for option in one.options)
    return Together((Values("channel", frozenset(CHANNELS[tag] for tag in noun.tags & CHANNELS.keys())), *memos))


@grammar.rule("NUMBER distinct|consecutive? distinct? MODIFIER|NAME+ADJECTIVE? UNIT|accounts")
def counted_unit(_: Context, count: Token, kind: Token | None, _also: object, modifier: Token, unit: Token) -> Built:
    if unit.has(T.TIMES):
        return count.but(T.TIMES)
    run = [T.SPAN] if kind and kind.word == "consecutive" else []
    column = "counterparty" if unit.has(T.ACCOUNT) else unit.word
    counted = unit.but(T.UNIT, T.COUNT, *run, *(count.tags & {T.LOOSE}), without=[T.ACCOUNT], word=column)
    return [counted.but(value=count.value, start=count.start), modifier]


grammar.rule("consecutive|distinct UNIT+MANY")(
    lambda _, kind, unit: unit.but(T.COUNT, T.LOOSE, *([T.SPAN] if kind.word == "consecutive" else []))
)
grammar.rule("a|the|her second|third|fourth|fifth >NOUN|MODIFIER")(
    lambda _, _a, rank: token(T.PICK, T.LOOSE, word="first", value=RANKS[rank.word])
)
grammar.rule("the? second|third PICK")(lambda _, _the, rank, pick: pick.but(value=RANKS[rank.word]))
grammar.rewrite("of which", token(T.PREPOSITION, word="of"), token(T.THEY, T.MANY))
grammar.rewrite("of these >!NOUN|MODIFIER|NUMBER|TOTAL|VALUE", 0, token(T.THEY, T.MANY))
grammar.rewrite("of these|that TOTAL|VALUE >LINK|VERB|AUX", 0, token(T.THEY, T.MANY))
grammar.rewrite("these >VERB", token(T.THEY, T.MANY))
grammar.rewrite("the >REST >NUMBER >!NOUN|MODIFIER")
grammar.rewrite("the|her only", 0, token(T.SOLE))
grammar.rewrite("'s only", 0, token(T.SOLE))
grammar.rewrite("the VALUE of >DETERMINER|ALL|NOUN|MODIFIER", token(T.VALUE, T.THE))
grammar.rewrite("in|for|with? the|a? VALUE of|at >MONEY", token(T.PREPOSITION, word="of"))
grammar.rewrite("in|for|with? a|the? TOTAL|AVERAGE|MEDIAN VALUE? of|at? >MONEY", 2)
grammar.rewrite("in VALUE")
grammar.rewrite("<NOUN|MONEY|NAME|PERIOD that >VERB|HOLDER|NAME|ACCOUNT|THEN")
grammar.rewrite("against >NOUN|MODIFIER|TOTAL|MONEY|NUMBER", token(T.LINK, T.AND, word="but"))
grammar.rewrite("<!ALL counting", token(T.PREPOSITION, word="as"))


@grammar.rule("with NAME|HOLDER as the? UNIT", "the? UNIT+IN|UNIT+OUT ,? NAME ,?", "NAME|HOLDER as the? UNIT")
def in_a_role(_: Context, *words: Token | None) -> Built:
    present = list(filter(None, words))
    name, unit = first(present, T.NAME, T.HOLDER), first(present, T.UNIT)
    assert name
    assert unit
    if unit.start < name.start:
        return name.but(*(unit.tags & {T.IN, T.OUT, T.CARD}))
    return name.but(prep="from" if unit.has(T.IN) else "to" if unit.has(T.OUT) else "with")


@grammar.rule("HOLDER|NAME|ACCOUNT 's")
def possessor(context: Context, owner: Token, _s: Token) -> Built:
    return [token(T.DETERMINER, T.THE, word="the"), owner.but(T.OWNER)] if context.after else None


def attach(tokens: list[Token]) -> list[Token]:
    """Gives each determiner and preposition to the token that it governs, and marks what stands inside a phrase."""
    tokens = list(tokens)
    for at in reversed(range(len(tokens) - 1)):
        word = tokens[at]
        if not word.has(T.DETERMINER, T.PREPOSITION):
            continue
        head = _head(tokens, at + 1, determined=word.has(T.DETERMINER))
        if tokens[head].has(T.LINK, T.VERB, T.PREPOSITION, T.DETERMINER) or (
            word.has(T.PREPOSITION) and tokens[head].prep
        ):
            continue
        if word.has(T.DETERMINER):
            tokens[head] = tokens[head].but(*(word.tags & {T.A, T.THE, T.THESE, T.OWNER}))
            tokens[at + 1 : head] = [one.but(T.INNER) for one in tokens[at + 1 : head]]
        else:
            # "By wire" is a channel, and does not say that there was one.
            means = word.word in ("by", "via", "through") and not tokens[head].has(T.A, T.THE) and head == at + 1
            tokens[head] = tokens[head].but(without=[T.ONE] if means else [], prep=word.word)
        tokens[at + 1] = replace(tokens[at + 1], start=min(word.start, tokens[at + 1].start))
        del tokens[at]
    return tokens


def _head(tokens: list[Token], start: int, *, determined: bool) -> int:
    def stands_inside(one: Token) -> bool:
        if one.has(T.VERB, T.TIMES) or one.prep:
            return False
        plain = one.has(T.INNER, T.NUMBER, T.ALL, T.NO, T.CURRENCY, T.ADJECTIVE, T.PICK, T.TOTAL, T.REST, T.VALUE)
        return plain or (determined and one.has(*INNER))

    end = start + len(list(takewhile(stands_inside, tokens[start:])))
    return end if end < len(tokens) and tokens[end].has(T.NOUN, T.UNIT) and not tokens[end].prep else start


lists = Grammar()


def _continues(context: Context, link: Token, item: Token) -> bool:
    """Whether the item belongs to the list before it, and does not open a clause."""
    following = context.after[0] if context.after else None
    if (
        following
        and following.has(T.VERB)
        and any(one.has(T.VERB) and not one.word.endswith("ing") for one in context.before)
    ):
        return following.has(T.MEASURE) or following.word.endswith("ing")
    if link.word != ",":
        return True
    run = takewhile(lambda one: one.has(T.LINK) or one.tags & item.tags & {*LISTED, T.NOUN}, context.after)
    return first(run, T.AND, T.OR) is not None


@lists.rule("{0} ,? and|or|, {0}".format("|".join(tag.name for tag in LISTED)))
def one_list(context: Context, left: Token, _comma: object, link: Token, right: Token) -> Built:
    if (
        not left.tags & right.tags & {*LISTED}
        or right.prep not in ("", left.prep)
        or right.has(T.INNER) != left.has(T.INNER)
    ):
        return None
    following = context.after[0] if context.after else None
    opens_a_clause = following and not following.prep and following.has(T.HOLDER, T.MONEY, T.NOUN, T.NAME, T.NUMBER)
    if not _continues(context, link, right) or (
        opens_a_clause and first(context.before, T.VERB) and not left.has(T.INNER)
    ):
        return None
    if left.has(T.CONDITION):
        options = tuple(option for one in (left, right) for option in one.value[0].options)
        return left.but(value=(Condition("memo", options, f"{left.value[0].label} or {right.value[0].label}"),))
    return left.but(
        *(link.tags & {T.OR}), without=left.tags & {T.DAY, T.ID} - right.tags, value=left.value + right.value
    )


lists.rewrite("PERIOD|NAME ( MONEY )", 0, 2)
lists.rewrite("MONEY ( PERIOD )", 0, 2)
lists.rewrite(",? RESPECTIVELY", 1)
lists.rewrite(", or PERCENT ,?", 0, 2)
lists.rewrite("BOUND >NOUN|MODIFIER|TOTAL|THESE|NUMBER|PICK|MONEY+THE|HOLDER+OWNER|PERIOD+INNER", 0, COMPARE)
lists.rule("BE|PART PERCENT >NOUN|VALUE")(
    lambda context, _is, share: [share, COMPARE] if first(context.before, T.NOUN) else None
)
lists.rewrite(",? than", COMPARE)
