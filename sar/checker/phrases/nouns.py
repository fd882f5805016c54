"""Noun phrases. At the end each preposition and determiner is part of the token that it governs."""

from dataclasses import replace
from decimal import Decimal
from itertools import takewhile

from sar.checker.phrases.lists import continues
from sar.checker.phrases.memos import in_a_memos_words
from sar.checker.phrases.rules import Built, Context, Grammar
from sar.checker.phrases.verbs import BOTH_WAYS
from sar.checker.proof.conditions import Condition, Together, Values, one_of
from sar.checker.words.quantities import Quantity
from sar.checker.words.tokens import CHANNELS, T, Token, first, token

grammar = Grammar()
# What may stand between a determiner and its noun.
INNER = (T.NUMBER, T.MONEY, T.PERIOD, T.PICK, T.SOLE, T.MEASURE, T.NAME, T.CURRENCY, T.THEN, T.PER, T.CONDITION,
         T.DURATION, T.EACH, T.ACCOUNT, T.HOLDER, T.VALUE, T.REST, T.MODIFIER, T.SERIES)  # fmt: skip
OF, THE = token(T.PREPOSITION, word="of"), token(T.DETERMINER, T.THE, word="the")
NARROWING = {T.CHARGE, T.DECLINED, T.RETURNED, T.PENDING, T.TRIED, T.COMPLETED, T.FOREIGN, T.DOMESTIC, T.INTERNAL,
             T.EXTERNAL, T.ELECTRONIC, T.ROUND, T.HIGH_RISK, T.REPORTED}  # fmt: skip
THIRD_PARTY = token(T.MODIFIER, T.EXTERNAL, value=(one_of("channel", ["cash"], "", negated=True),))
ON_CONSECUTIVE_DAYS = token(T.UNIT, T.COUNT, T.SPAN, T.LOOSE, word="day", prep="on")
WITH_FAILED = token(T.MODIFIER, T.TRIED, prep="with")
STOP, TOTALED = token(T.LINK, T.STOP, word=";"), token(T.MEASURE, T.TOTAL, T.VERB)
TOTAL = token(T.MEASURE, T.TOTAL)
LARGEST = token(T.PICK, word="largest")
ANY_OTHER = token(word="any_other")
ORDINALS = ("second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
RANKS, RANKED = {word: rank for rank, word in enumerate(ORDINALS, 2)}, "|".join(ORDINALS)

grammar.rewrite("<PICK|AVERAGE SINGLY >NOUN|MODIFIER")
grammar.rewrite("<!NUMBER|distinct|DETERMINER SINGLY >NOUN|MODIFIER", token(T.EACH))
grammar.rule("<NUMBER distinct|SINGLY >NOUN|MODIFIER")(
    # "Seven different ATMs" and "ten different Zelle amounts" do not count transactions.
    lambda context, _word: None if context.after[0].has(T.ATM) or first(context.after[1:2], T.VALUE) else []
)
grammar.rewrite("<!NUMBER|distinct|only|PICK a? HIGH_RISK|FOREIGN|DOMESTIC country|bank|ACCOUNT|party|counterparty", 1)
grammar.rewrite("<only|PICK MODIFIER UNIT", 1, 0)
grammar.rewrite("to a? party|bank|accounts|account address? >CONDITION|FOREIGN", token(T.MODIFIER, T.OUT))
grammar.rewrite("from a? party|bank|accounts|account address? >CONDITION|FOREIGN", token(T.MODIFIER, T.IN))
grammar.rewrite("<to|from a? third_party >!NOUN", THIRD_PARTY)
grammar.rewrite("third_party >WIRE|ACH|P2P|transfer|payment|payments|credits", THIRD_PARTY)
grammar.rule("PER+ANY")(
    # "Stayed under $500 on any one day" is said of every day.
    lambda context, day: None if first(context.before + context.after, T.NO, T.NOT) else [day, token(T.ALL, word="all")]
)
grammar.rewrite("ATM and|or COUNTER", 2, 1, 0)
grammar.rewrite("<BRAND or REST >P2P", 0)
grammar.rule("from >PURPOSE >!NOUN")(
    # "Received $900 from Social Security"
    lambda context, _from: token(T.PREPOSITION, word="as") if first(context.before, T.RECEIVE, T.IN) else None
)
grammar.rewrite("consecutive NOUN|MODIFIER NOUN?", 1, 2, ON_CONSECUTIVE_DAYS)
grammar.rewrite("<, conductor >CONDUCTOR", token(T.PREPOSITION, word="by"))
grammar.rewrite("<NUMBER distinct >MONEY >NOUN|MODIFIER")
grammar.rewrite("a TOTAL of >NUMBER")
grammar.rule("<NUMBER modest >NOUN|MODIFIER")(
    # The figure that follows says how small or large.
    lambda context, _size: token(T.MODIFIER, T.LOOSE) if first(context.after, T.MONEY) else None
)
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


grammar.rewrite("including DECLINED NOUN+TRIED|NOUN+NEUTRAL", WITH_FAILED)
grammar.rule("including|counting the? DECLINED|RETURNED NOUN >,")(
    lambda context, *_: None if context.before else WITH_FAILED
)
grammar.rewrite("DECLINED the|her card >!NOUN", token(T.UNKNOWN))
grammar.rule("the|her CARD >!NOUN")(lambda _, _the, card: None if card.has(T.ONE, T.MANY, T.VERB) else card)
grammar.rule("<DETERMINER PERIOD and|or PERIOD >NOUN|MODIFIER")(
    lambda _, one, link, other: one.but(*(link.tags & {T.OR}), value=one.value + other.value)
)
grammar.rule(f"a|the|her? {RANKED} >NOUN|MODIFIER|NAME", f"the {RANKED} >on|for|to|VERB")(
    lambda _, _a, rank: token(T.PICK, T.LOOSE, word="first", value=RANKS[rank.word])
)
grammar.rule("the? second|third PICK")(lambda _, _the, rank, pick: pick.but(value=RANKS[rank.word]))
grammar.rewrite("<EXCEPT the? one >PREPOSITION", token(T.NOUN, T.NEUTRAL, T.ONE))
grammar.rewrite("<PICK|the|only one >!NOUN|MODIFIER|UNIT|MONEY|NAME|PERIOD|ACCOUNT")


@grammar.rule("first|last NUMBER >NOUN|MODIFIER|NAME|PERIOD", "NUMBER PICK >NOUN|MODIFIER|NAME|PERIOD")
def leading_few(_: Context, *pair: Token) -> Built:
    """ "The first two wires" and "the three largest credits"."""
    pick, count = pair if pair[0].has(T.PICK) else reversed(pair)
    is_plain = count.value.op == "eq" and count.value.value > 1 and not pick.value and not pick.has(T.VERB)
    return token(T.NUMBER, T.TOP, value=count.value, word=pick.word) if is_plain and pick.word != "leading" else None


grammar.rewrite("MEMO >UNKNOWN|a|PURPOSE", token(T.PREPOSITION, word="for"))
grammar.rule(
    "UNKNOWN UNKNOWN? >NOUN",
    "<for|DETERMINER|in|MONEY|NAME UNKNOWN UNKNOWN? UNKNOWN?",
    "<!AUX|NOUN|HOLDER UNKNOWN UNKNOWN? >of|via|from|to|MEASURE",
)(in_a_memos_words)


@grammar.rule("NOUN|MODIFIER NOUN|MODIFIER")
def compound(_: Context, left: Token, right: Token) -> Built:
    head = right if right.has(T.NOUN) else left
    tags = (left.tags | right.tags) - {T.ONE, T.MANY, T.MODIFIER} | (head.tags & {T.ONE, T.MANY, T.MODIFIER})
    if not (left.has(T.VAGUE) and right.has(T.VAGUE)) and tags & {*CHANNELS, T.IN, T.OUT, T.PURPOSE, T.ONE, T.MANY}:
        tags -= {T.VAGUE}
    return Token(tags, word=head.word, value=(left.value or ()) + (right.value or ()))


@grammar.rule("NUMBER NOUN VERB? PREPOSITION? NAME|ACCOUNT? PER")
def so_many_in_each(context: Context, count: Token, noun: Token, *rest: Token) -> Built:
    *between, per = rest
    is_plain = not (per.value or per.has(T.SOME) or count.has(T.TOP)) and not first(context.before, T.NO, T.NOT)
    return [noun.but(T.MANY, without=[T.ONE]), *between, per.but(value=count.value)] if is_plain else None


@grammar.rule("NOUN|MODIFIER ,? and|or|, NOUN")
def either_kind(context: Context, left: Token, _comma: object, link: Token, right: Token) -> Built:
    """ "Cash and check deposits" and "deposits or withdrawals" are one set of rows."""
    is_unnamed = left.has(T.BRAND) and right.has(T.BRAND) and any(one.negated for one in left.value + right.value)
    if not continues(context, link, right) or right.has(T.VAGUE) or is_unnamed:
        return None
    own, other = (one.tags & {T.IN, T.OUT} for one in (left, right))
    tags = (left.tags | right.tags) - {T.ONE, T.MODIFIER} | (link.tags & {T.OR})
    listed = next((one for one in left.value or () if one.column == "channel"), None)
    shares_its_way = own == other or not (own and left.has(T.MANY, T.ONE))
    if right.has(*CHANNELS) and (left.has(*CHANNELS) or listed) and shares_its_way:
        stands_alone = other and not own and left.has(T.MANY)
        return None if stands_alone else Token(tags - {*CHANNELS}, value=(_either_channel(left, right, listed),))
    if left.has(T.PURPOSE) and right.has(T.PURPOSE) and not own and len(left.value) == len(right.value) == 1:
        # "Social Security and pension deposits"
        (one,), (another,) = left.value, right.value
        either = Condition("memo", one.options + another.options, f"{one.label}, or {another.label}")
        return Token(tags, value=(either,)) if right.has(T.MANY) and not left.has(T.MANY) else None
    if not (own and other) or left.value or right.value:
        return None
    return _either_way(left, right, tags)


def _either_channel(left: Token, right: Token, listed: Condition | None) -> Condition:
    names = [name for one in (left, right) for tag, name in CHANNELS.items() if one.has(tag)]
    if listed:
        return Condition("channel", (*listed.options, _kind(right)), " or ".join([listed.label, *names]))
    return Condition("channel", (_kind(left), _kind(right)), " or ".join(names))


def _either_way(left: Token, right: Token, tags: frozenset[T]) -> Token | None:
    if {T.IN, T.OUT} <= tags:
        is_one_channel = right.tags & {*CHANNELS} in (set(), left.tags & {*CHANNELS})
        both = Condition("direction", BOTH_WAYS.options, "in or out")
        return Token(tags - {T.IN, T.OUT, T.DRAWN}, value=(both,)) if is_one_channel else None
    # "Deposits and credits" names the same rows twice.
    differ = tags & {*CHANNELS} or left.has(T.MODIFIER) or (left.tags ^ right.tags) & NARROWING
    return None if differ else right.but(without=[T.DEPOSIT])


def _kind(noun: Token) -> Together:
    memos = (option for one in noun.value or () if not one.negated for option in one.options)
    return Together((Values("channel", frozenset(CHANNELS[tag] for tag in noun.tags & CHANNELS.keys())), *memos))


@grammar.rule("<only|the NUMBER >UNIT+MANY")
def as_many_as_named(context: Context, count: Token) -> Built:
    """ "Acme and Zenith were the only two senders" has counted them itself."""
    named = [one for one in context.before if one.has(T.NAME)]
    is_said_of_them = first(context.before[-3:], T.BE) and count.value.op == "eq"
    return [] if is_said_of_them and len(named) == count.value.value else None


@grammar.rule("NUMBER distinct|consecutive? distinct? MODIFIER|NAME+ADJECTIVE? UNIT|accounts")
def counted_unit(_: Context, count: Token, kind: Token | None, _also: object, modifier: Token, unit: Token) -> Built:
    if unit.has(T.TIMES):
        return [count.but(T.TIMES), modifier]
    run = [T.SPAN] if kind and kind.word == "consecutive" else []
    column = "counterparty" if unit.has(T.ACCOUNT) else unit.word
    counted = unit.but(T.UNIT, T.COUNT, *run, *(count.tags & {T.LOOSE}), without=[T.ACCOUNT], word=column)
    return [counted.but(value=count.value, start=count.start), modifier]


grammar.rule("EACH PREPOSITION a distinct UNIT+ONE")(
    lambda _, _each, word, _a, kind, unit: [word, kind, unit.but(T.MANY, without=[T.ONE])]
)
grammar.rule("consecutive|distinct UNIT+MANY")(
    lambda _, kind, unit: unit.but(T.COUNT, T.LOOSE, *([T.SPAN] if kind.word == "consecutive" else []))
)
grammar.rewrite("<NUMBER of|from >NUMBER >NOUN|MODIFIER", OF, THE)
grammar.rule("of >NUMBER >NOUN|MODIFIER")(lambda context, word: None if context.before else [word, THE])
grammar.rewrite("one_exception ,?", token(T.ALL, word="all", value=Quantity(Decimal(1))))
grammar.rule("all but NUMBER")(lambda _, word, _but, count: word.but(value=count.value))
grammar.rewrite("<of the TOTAL? VALUE >SEND|RECEIVE|DEPOSIT|DRAWN", 0, token(T.NOUN, T.VAGUE, T.FLOW))
grammar.rewrite("<only|PICK amount >EVER|SEND|RECEIVE|DEPOSIT|DRAWN", token(T.NOUN, T.NEUTRAL, T.ONE))
grammar.rewrite("alone >MEASURE|BOUND|PART|gt")
grammar.rewrite("alone >BE >MONEY")
grammar.rewrite("ACCOUNT|NAME|NOUN alone >VERB", token(T.ONLY, T.LOOSE, word="only"), 0)
grammar.rewrite("<PARTY , across others ,?", token(T.SOME, word="among_others"))
grammar.rewrite(
    "the share|percentage|proportion of NOUN in NOUN BE PERCENT", 3, token(T.VERB, T.HAVE, T.PART, T.FINITE), 7, OF, 5
)
grammar.rewrite("of which", token(T.PREPOSITION, word="of"), token(T.THEY, T.MANY))
grammar.rewrite("of these >!NOUN|MODIFIER|NUMBER|TOTAL|VALUE", 0, token(T.THEY, T.MANY))
grammar.rewrite("of these|that TOTAL|VALUE >LINK|VERB|AUX", 0, token(T.THEY, T.MANY))
grammar.rewrite("these NUMBER >VERB", token(T.ALL, word="all"), 1, OF, token(T.THEY, T.MANY))
grammar.rewrite("<and that >BE", token(T.THEY, T.ONE, word="it"))
grammar.rewrite("these >VERB", token(T.THEY, T.MANY))
grammar.rewrite("the >REST >NUMBER >!NOUN|MODIFIER")
# "Acme is the only party to whom she sent a wire", and "March 2 was the only day on which she did".
grammar.rule("<only party to|from which")(lambda _, party, way, _whom: party.but(T.OUT if way.word == "to" else T.IN))
grammar.rewrite("PERIOD BE the only day|month on|in? which|that|when|with", 3, token(T.PREPOSITION, word="on"), 0)


def _leads(period: Token, pick: Token, unit: str, noun: Token, money: Token | None) -> list[Token]:
    total = [STOP, noun, period.but(prep="in"), TOTALED, money] if money else []
    return [THE, pick, token(T.PER, word=unit), noun, token(T.VERB, T.BE, T.FINITE), period, *total]


@grammar.rule("PERIOD BE the PICK month|day for|of NOUN , at|with MONEY", "PERIOD BE the PICK month|day for|of NOUN")
def leading_period(_: Context, period: Token, _is: Token, _the: Token, pick: Token, unit: Token, *rest: Token) -> Built:
    """Its figure is that period's total. "The busiest month" with a sum is weighed by value."""
    money = first(rest, T.MONEY)
    return _leads(period, LARGEST if money and pick.word == "leading" else pick, unit.word, rest[1], money)


@grammar.rule("NOUN PICK+VERB in PERIOD at MONEY")
def peaked(context: Context, noun: Token, pick: Token, _in: Token, period: Token, _at: Token, money: Token) -> Built:
    is_a_month = period.value[0].months == 1 and not period.has(T.DAY)
    is_plain = pick.word == "largest" and not context.before
    return _leads(period, LARGEST, "month", noun, money) if is_a_month and is_plain else None


grammar.rewrite("the|her only >!PREPOSITION", 0, token(T.SOLE))
grammar.rewrite("'s only", 0, token(T.SOLE))
grammar.rewrite("<PICK volume >of", TOTAL)
grammar.rule("NOUN volume")(lambda _, noun, _word: [noun.but(without=[T.ONE]), TOTAL])
grammar.rule("NOUN amounts|sums|sizes >VERB")(lambda _, noun, _word: noun.but(T.MANY, T.THE, without=[T.ONE]))
grammar.rewrite("the VALUE of >DETERMINER|ALL|NOUN|MODIFIER", token(T.VALUE, T.THE))
grammar.rewrite("in|for|with? the|a? VALUE of|at >MONEY", token(T.PREPOSITION, word="of"))
grammar.rewrite("in|for|with? a|the? TOTAL|AVERAGE|MEDIAN VALUE? of|at? >MONEY", 2)
grammar.rewrite("in amounts|sums >MONEY", token(T.EACH))
grammar.rewrite("in VALUE")
grammar.rewrite("<NOUN|MONEY|NAME|PERIOD that >VERB|HOLDER|NAME|ACCOUNT|THEN|TOTAL")
grammar.rewrite("against >NOUN|MODIFIER|TOTAL|MONEY|NUMBER", token(T.LINK, T.AND, word="but"))
grammar.rule("<counting both NOUN")(lambda _, _both, noun: noun.but(T.LOOSE))
grammar.rewrite("counting >ACCOUNT", token(T.PREPOSITION, word="across"))
grammar.rewrite("<!ALL counting", token(T.PREPOSITION, word="as"))


@grammar.rule("with NAME|HOLDER as the? UNIT", "the? UNIT+IN|UNIT+OUT ,? NAME ,?", "NAME|HOLDER as the? UNIT")
def in_a_role(context: Context, *words: Token | None) -> Built:
    present = list(filter(None, words))
    name, unit = first(present, T.NAME, T.HOLDER), first(present, T.UNIT)
    assert name
    assert unit
    is_a_field = present[0] is unit and first(context.before[-1:], T.COMMA) and not first(context.after, T.VERB)
    if unit.start < name.start and not is_a_field:
        return name.but(*(unit.tags & {T.IN, T.OUT, T.CARD}))
    return name.but(prep="from" if unit.has(T.IN) else "to" if unit.has(T.OUT) else "with")


grammar.rewrite("than to|from|by? any other party", ANY_OTHER)
grammar.rewrite("<SEND|RECEIVE gt any other party", token(T.MORE, word="gt"), ANY_OTHER)


@grammar.rule(
    "<PARTY SEND|RECEIVE the most NOUN?",
    "<PARTY SEND|RECEIVE MORE NOUN? by|via? NOUN? from|to|into? HOLDER|ACCOUNT? any_other",
)
def more_than_any_other(_: Context, verb: Token, more: Token, *rest: Token | None) -> Built:
    """ "Acme sent the most wires" is "Acme was the leading sender of wires"."""
    account = first(filter(None, rest), T.ACCOUNT)
    by_count = [T.BY_COUNT] if first(filter(None, rest), T.MANY) else []
    lead = token(T.PICK, T.LOOSE, *by_count, word="leading")
    role = token(T.UNIT, T.ONE, T.THE, T.IN if verb.has(T.SEND) else T.OUT, word="party")
    way = verb.but(T.MODIFIER, without=[T.VERB, T.SEND, T.RECEIVE]) if verb.has(*CHANNELS) else None
    nouns = [one.but(prep="of") for one in rest if one and one.has(T.NOUN)]
    built = [token(T.VERB, T.BE, T.FINITE), lead, role, way, *nouns, account and account.but(prep="on")]
    return None if more.word == "lt" else built


@grammar.rule("HOLDER SEND|RECEIVE MORE NOUN? to|from PARTY any_other")
def with_one_above_all(context: Context, _holder: Token, verb: Token, more: Token, *rest: Token) -> Built:
    noun, word, party, _others = rest
    turned = verb.but(T.RECEIVE, without=[T.SEND]) if verb.has(T.SEND) else verb.but(T.SEND, without=[T.RECEIVE])
    built = more_than_any_other(context, turned, more, noun) if verb.has(T.SEND) == (word.word == "to") else None
    return [party, *built] if isinstance(built, list) else None


@grammar.rule("including >NAME")
def among_the_parties(context: Context, link: Token) -> Built:
    """ "The beneficiaries included Acme" says that some were Acme."""
    roles = [one for one in context.before if one.has(T.UNIT) and one.has(T.MANY) and not one.has(T.COUNT)]
    return token(T.VERB, T.BE, T.FINITE, T.SOME) if roles and not first(context.before, T.VERB) else None


grammar.rule("EXHAUSTIVE >NOUN|MODIFIER")(
    lambda context, _link: token(T.VERB, T.BE, T.FINITE) if first(context.before[:1], T.PERCENT, T.MOST) else None
)


@grammar.rule("HOLDER|NAME|ACCOUNT 's")
def possessor(context: Context, owner: Token, _s: Token) -> Built:
    return [THE, owner.but(T.OWNER)] if context.after else None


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
            tokens[head] = tokens[head].but(*(word.tags & {T.A, T.THE, T.THESE, T.OWNER, T.FURTHER}))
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
