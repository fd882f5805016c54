"""Verb groups, and the words that put events in order."""

from decimal import Decimal
from itertools import takewhile

from sar.checker.phrases.rules import Built, Context, Grammar
from sar.checker.proof.conditions import Condition, Values, one_of
from sar.checker.subject import Subject
from sar.checker.words.quantities import ALL_TIME, Quantity, Span
from sar.checker.words.tokens import CHANNELS, T, Token, first, token

grammar = Grammar()
ADVERBS = (T.ALL, T.MOST, T.ONLY, T.THEN, T.NOT, T.EVER, T.MODIFIER, T.AUX, T.DURATION)
WITHDREW = token(T.VERB, T.OUT, T.DRAWN)
HIM = token(T.HOLDER, T.PRONOUN, word="him", value=())
EITHER_WAY = token(T.VERB, T.HAVE, T.NEUTRAL)
BOTH_WAYS = Condition("direction", tuple(Values("direction", frozenset({one})) for one in ("in", "out")), "in and out")
FAILED = one_of("status", ["declined", "returned"], "declined or returned")
FROM, AND = token(T.PREPOSITION, word="from"), token(T.LINK, T.AND, word="and")

grammar.rewrite("<!NOUN|HOLDER|NAME having >VERB", token(T.ORDER, word="later"))
grammar.rewrite("<never earlier >VERB", token(T.THEN, word="earlier"))
grammar.rewrite("<!NOT had >VERB", token(T.THEN, T.PERFECT, word="earlier"))
grammar.rewrite("followed >on|in|THEN|DURATION >!by >!by", token(T.VERB, T.MOVE))
grammar.rewrite("<NOUN|NAME|PERIOD followed >DETERMINER|ALL", token(T.VERB, T.MOVE), token(T.ORDER, word="later"))
grammar.rule("came >ORDER|DURATION|THEN", "came >on|in >PERIOD")(
    # "The last wire came on March 2" says when, and not which way.
    lambda context, _came: token(T.VERB, T.MOVE) if first(context.before, T.THE) else None
)
grammar.rewrite("continued >THROUGHOUT", token(T.VERB, T.MOVE))
grammar.rewrite("the first|last time", 1)
grammar.rewrite("PERIOD+DAY ,? when", 0, AND, 0)
grammar.rule("when >HOLDER")(
    # "When she wired $500, the beneficiary was Acme" says who that wire's beneficiary was.
    lambda context, _when: [] if not context.before and first(context.after[-3:-2], T.UNIT) else None
)
grammar.rule("<NAME|first appeared|appears as a UNIT+IN|UNIT+OUT")(
    lambda _, *words: [token(T.VERB, T.SEND if words[-1].has(T.IN) else T.RECEIVE), token(T.NOUN, T.VAGUE)]
)
grammar.rule("AUX >the >PICK >!NOUN|MODIFIER|UNIT|of|VALUE")(
    # "The largest was the first" picks twice.
    lambda context, verb: [AND, verb] if first(context.before, T.PICK) and not first(context.before, T.LINK) else None
)
grammar.rewrite("<NOUN not SEND|MOVE|MAKE|RECEIVE? >PREPOSITION >NAME|ACCOUNT >AUX|VERB", token(T.EXCEPT))
grammar.rewrite("later >returned")
grammar.rule("declined|returned or declined|returned")(
    lambda _, one, _or, other: token(T.VERB, T.MOVE, T.OR, value=(FAILED,)) if one.word != other.word else None
)
grammar.rewrite("<AUX DEPOSIT+VERB and|but AUX? returned", token(T.MODIFIER, T.IN), 3)
grammar.rewrite("<NOUN to post|VERB+COMPLETED >AUX|VERB", token(T.MODIFIER, T.COMPLETED))
grammar.rewrite("<NOUN to be >DECLINED|RETURNED|COMPLETED")
grammar.rewrite("<NOUN to >REACH|LEAVE|MOVE")
grammar.rewrite("came back as >returned")
grammar.rewrite("passed MONEY on|along >to", token(T.VERB, T.SEND, T.ONWARD), 1)
grammar.rewrite("<NOUN|PERIOD|TOTAL amount to >MONEY", token(T.MEASURE, T.TOTAL, T.VERB, word="totaled"))
grammar.rule("<NOUN that|which AUX? COMPLETED|DECLINED|RETURNED >VERB|AUX")(
    lambda _, *words: token(T.MODIFIER, *(words[-1].tags & {T.COMPLETED, T.DECLINED, T.RETURNED}))
)
grammar.rewrite("<NOUN that|which AUX not returned|declined", token(T.MODIFIER, T.COMPLETED))
grammar.rewrite("<CONDUCTOR brought~in|brought|presented", token(T.VERB, T.IN, T.DEPOSIT))
grammar.rewrite("presented >by >CONDUCTOR", token(T.VERB, T.MAKE, T.CONDUCT))
grammar.rewrite("<CONDUCTOR AUX the conductor on|of|for", token(T.VERB, T.MAKE, T.CONDUCT))


grammar.rule("<CHECK|THEY came back >!from|to")(
    lambda context, *_: token(T.VERB, T.MOVE, T.RETURNED, word="returned") if first(context.before, T.CHECK) else None
)


@grammar.rule("AUX NOT? paid >!PREPOSITION|MONEY|NAME|HOLDER|NUMBER|DETERMINER|out|in")
def honored(context: Context, verb: Token, denial: Token | None, _paid: Token) -> Built:
    return [verb, denial, token(T.VERB, T.MOVE, T.COMPLETED)] if first(context.before, T.CHECK) else None


@grammar.rule(
    "<HOLDER|CONDUCTOR|and returned|came back? DURATION? THEN|on? PERIOD? to VERB|AS_VERB",
    "<HOLDER|CONDUCTOR returned|came back? DURATION? THEN|on? PERIOD? and DEPOSIT|DRAWN",
)
def came_again(_: Context, _came: Token, _back: object, *rest: Token) -> Built:
    """ "She returned the next day to deposit $500" is "she, the next day, deposited $500"."""
    *when, _to, verb = rest
    return [*when, verb if verb.has(T.VERB) else _as_a_verb(verb)]


def _went_both_ways(main: Subject, party: Token | None, account: Token | None) -> bool:
    if party:
        rows = [row for row in main.rows if row.party in party.value[0].columns.get("party", ())]
    else:
        own = account.value[0].accounts if account and account.value else ()
        rows = [row for row in main.rows if row.account in own and row.counterparty in main.accounts]
    return len({row.direction for row in rows}) > 1


@grammar.rule("back")
def back(context: Context, _back: Token) -> Built:
    """Money comes back from a party who was paid. "Acme sent nothing back" is "Acme sent nothing to the holder"."""
    main, around = context.cast.main, context.before + context.after
    if not first(context.before, T.NO, T.NOT):
        party = first(around, T.PARTY)
        if not _went_both_ways(main, party, first(context.after, T.ACCOUNT)):
            return None
        clause = [*takewhile(lambda one: not one.has(T.LINK), reversed(context.before)), *context.after]
        word = token(T.PREPOSITION, word="from" if first(clause, T.RECEIVE) else "to")
        return [word, party.but(start=0, end=0)] if party and not first(clause, T.PARTY) else []
    is_said = first(around, T.HOLDER, T.ACCOUNT) or not first(context.before, T.SEND)
    return [] if is_said else token(T.HOLDER, value=(main.as_name(),), prep="to")


@grammar.rule("later")
def then_and_when(context: Context, word: Token) -> Built:
    """ "Then" adds nothing to "the next day"."""
    clause = takewhile(lambda one: not one.has(T.LINK, T.ORDER), context.after)
    return [] if word.has(T.THEN) and not word.value and any(one.word.startswith("next_") for one in clause) else None


grammar.rewrite("<NO NOUN used", 0, token(T.NOUN, T.VAGUE, T.NEUTRAL))


@grammar.rule("used")
def means(context: Context, _used: Token) -> Built:
    phrase = list(takewhile(lambda one: one.word != "to" and not one.has(T.LINK, T.VERB), context.after))
    rest = context.after[len(phrase) :]
    names_a_means = first(phrase, T.UNIT, *CHANNELS) and not first(phrase, T.MONEY)
    has_an_end = rest and rest[0].word == "to" and first(rest[1:2], T.VERB, T.AS_VERB)
    return token(T.PREPOSITION, T.BORROWED, word="via") if names_a_means and has_an_end else None


grammar.rewrite("<HOLDER|CONDUCTOR came|went|walked in? into|to >BRANCH", token(word="visited"))


@grammar.rule("to|and >DEPOSIT|DRAWN|MAKE|SEND")
def on_a_visit(context: Context, _to: Token) -> Built:
    """ "Visited the Elm branch on March 2 to withdraw $500" is "at the Elm branch on March 2, withdrew $500"."""
    is_a_visit = any(one.word == "visited" for one in context.before) and not first(context.before, T.VERB, T.AUX)
    return [] if is_a_visit else None


@grammar.rule("to VERB|AS_VERB")
def with_a_means(context: Context, _to: Token, verb: Token) -> Built:
    """ "Used Zelle to send $500" is "by Zelle, sent $500". `used` has become the preposition."""
    is_awaited = any(one.word == "via" and one.has(T.BORROWED) for one in context.before)
    if not is_awaited or first(context.before, T.VERB):
        return None
    return verb if verb.has(T.VERB) else _as_a_verb(verb)


@grammar.rule("visited >BRANCH")
def visited(context: Context, _visited: Token) -> Built:
    return (
        token(T.PREPOSITION, word="at")
        if first(takewhile(lambda one: not one.has(T.LINK), context.after), T.VERB)
        else None
    )


@grammar.rule(
    "<ACCOUNT|NAME rather than PREPOSITION? ACCOUNT|NAME",
    "<NOUN|COUNTER rather than PREPOSITION? DETERMINER? WIRE|ACH|CHECK|CASH|CARD|P2P >!NOUN",
)
def rather_than(context: Context, *_: object) -> Built:
    """Of all, of most or of one payment, where it went says where it did not."""
    return [] if first(context.before, T.ALL, T.MOST, T.ONE) else None


grammar.rewrite("<CHECK drawn on|against >ACCOUNT", token(T.MODIFIER, T.OUT), FROM)
grammar.rewrite("drawn on|against|by >PARTY|BANK|NUMBER", FROM)
grammar.rewrite("terminated at >BANK|COUNTRY", 0, token(T.PREPOSITION, word="to"))
grammar.rewrite("<NOUN out >VERB|AUX|LINK|TOTAL|PREPOSITION|PERIOD|MONEY", token(T.MODIFIER, T.OUT))
grammar.rewrite("<NOUN in >VERB|AUX|LINK|from", token(T.MODIFIER, T.IN))
grammar.rewrite("<NOUN ,? and|or by|via >NOUN", 1)
grammar.rewrite("<for|of only >MONEY")
grammar.rewrite("the? PICK share|portion of", 1, token(T.UNIT, T.SHARE, word="party"))
grammar.rewrite("the same >UNIT >!of", token(T.NUMBER, T.LOOSE, value=Quantity(Decimal(1))))
grammar.rewrite("DURATION of >!PERIOD", 0, token(T.ORDER, T.LOOSE, word="later"))


@grammar.rule("same_day that|when? >DETERMINER|HOLDER|NAME")
def the_same_day_that(context: Context, _day: Token, that: Token | None) -> Built:
    """ "The same day the wire came, she withdrew $500" tells of two events."""
    event = list(takewhile(lambda one: one.word != ",", context.after))
    opens = not context.before and first(event, T.VERB) and first(context.after[len(event) + 1 :][:1], T.HOLDER, T.NAME)
    return token(T.ORDER, word="same_day") if that or opens else None


@grammar.rule("same_day")
def the_day_of_a_fact(context: Context, _word: Token) -> Built:
    """ "The account was opened on May 4, and cash was deposited that day"."""
    days = [fact.stated for one in context.before if one.has(T.FACT) for fact in one.value]
    days = [one for one in days if isinstance(one, Span) and one.days == 1]
    return token(T.PERIOD, T.DAY, value=(days[-1],)) if days and not first(context.before, T.PERIOD) else None


grammar.rewrite("same_day as >DETERMINER", token(T.ORDER, word="same_day"))
grammar.rewrite("AUX? followed on|in? PERIOD|DURATION THEN? by", token(T.ORDER, T.FOLLOWED, word="earlier"), 2, 3)
grammar.rewrite("AUX? followed THEN by", token(T.ORDER, T.FOLLOWED, word="earlier"), 2)
grammar.rewrite("AUX >ORDER+FOLLOWED")
grammar.rewrite("ORDER DURATION", 1, 0)
grammar.rule("ORDER >PERIOD >NOUN|MODIFIER")(
    # "Came after March deposits", but not "After March deposits stopped".
    lambda context, word: [word, token(T.DETERMINER, T.THE, word="the")] if context.before else None
)


@grammar.rule("DURATION ORDER|THEN")
def with_a_gap(_: Context, gap: Token, word: Token) -> Built:
    return word.but(*(gap.tags & {T.LOOSE}), value=gap.value) if word.word in ("later", "earlier") else None


@grammar.rule(
    "ORDER >!NOUN|MODIFIER|DETERMINER|NUMBER|MONEY|VERB|PERIOD|HOLDER|NAME|ALL|ACCOUNT|PREPOSITION|THEN|PICK|UNKNOWN"
    "|THEY|NO|MOST|SOME|BOUND|PERCENT|ONLY|SERIES"
)
def with_nothing_after(_: Context, word: Token) -> Built:
    return word.but(T.THEN, without=[T.ORDER])


@grammar.rule("since|until|through|ORDER PERIOD")
def open_ended(context: Context, word: Token, period: Token) -> Built:
    if word.value or word.has(T.FOLLOWED) or len(period.value) > 1:
        return None
    (span,) = period.value
    if word.word == "later" and any(one.has(T.VERB) and one.word == "last" for one in context.before):
        # "Stopped after March" says that the last was in March.
        return period
    if word.word == "until" and first(context.before, T.NO, T.NOT):
        # "Not until March" is none before March, and one then.
        word = word.but(T.ENDPOINT, word="earlier")
    start = {"since": span.start, "later": span.end}.get(word.word, ALL_TIME.start)
    end = {"until": span.end, "through": span.end, "earlier": span.start}.get(word.word, ALL_TIME.end)
    begins = word.word == "since" and word.has(T.ENDPOINT)
    bounded = token(
        T.PERIOD,
        T.OPEN,
        # "Until April" may or may not take it in, and what begins in April may end at any time.
        *([T.LOOSE] if period.has(T.LOOSE) or word.word == "until" or begins else []),
        *([T.AFTER] if period.has(T.DAY) else []),
        value=(Span(start, end),),
        word=word.word,
    )
    # "Beginning on March 2" also says that something happened on that day.
    return [bounded, period.but(T.ENDPOINT, without=[T.PERIOD])] if word.has(T.ENDPOINT) else bounded


grammar.rewrite("attempted|refused to >VERB|AS_VERB", token(T.AUX, word="did"), token(T.MODIFIER, T.TRIED))


@grammar.rule("PICK+VERB to? >VERB")
def began(context: Context, word: Token, _to: object) -> Built:
    """ "Began wiring in May" is "first wired in May". With no date it adds nothing."""
    if word.word != "first":
        return None
    dates = [one for one in context.before + context.after if one.has(T.PERIOD) and not one.has(T.OPEN, T.LOOSE)]
    return word.but(without=[T.VERB]) if dates else []


grammar.rewrite("the day AUX >PERIOD", token(T.THEY, T.ONE), 2)
grammar.rewrite("RECEIVE gt|lt HOLDER|it SEND out?", 0, token(T.NOUN, T.VAGUE), 1, token(T.NOUN, T.OUT))
grammar.rewrite("originated in|at >COUNTRY|BANK", token(T.VERB, T.MOVE), FROM)
grammar.rewrite("<a second|third >MONEY")
grammar.rewrite("in any single >NOUN|MODIFIER", token(T.EACH), 0)
grammar.rule("NUMBER PER >NOUN|MODIFIER")(
    lambda _, count, per: [token(T.UNIT, T.COUNT, T.SPAN, T.LOOSE, word=per.word, prep="in"), count]
)
grammar.rewrite("but not SEND|VERB+COMPLETED >!NOUN|PREPOSITION|MONEY|NAME", 0, token(T.VERB, T.MOVE, T.DECLINED))
grammar.rewrite("attempted and|but >declined")
grammar.rewrite("took MONEY >from|at", WITHDREW, 1)
grammar.rewrite("took MONEY out", WITHDREW, 1)
grammar.rewrite("paid in >MONEY|NUMBER", token(T.VERB, T.IN, T.DEPOSIT))


@grammar.rule("<SEND|MOVE out >!of", "<SEND|MOVE in")
def particle(context: Context, word: Token) -> Built:
    """What another party pays out comes in, so there the word adds nothing."""
    following = context.after[0] if context.after else None
    if word.word == "in" and following and not following.has(T.PREPOSITION, T.LINK, T.MONEY, T.THEN):
        return None
    is_of_another = first(context.before[-2:-1], T.PARTY) and context.before[-1].has(T.SEND) and word.word == "out"
    is_of_a_payment = len(context.before) > 2 and context.before[-3].has(T.PREPOSITION)
    return [] if is_of_another and not is_of_a_payment else token(T.MODIFIER, T.IN if word.word == "in" else T.OUT)


grammar.rewrite("SEND or RECEIVE", EITHER_WAY)
grammar.rewrite("RECEIVE or SEND", EITHER_WAY)
grammar.rewrite("both? sent|received and sent|received", EITHER_WAY.but(value=(BOTH_WAYS,), word="dealt"))
grammar.rewrite("either_way", token(T.MODIFIER, T.OR, value=(BOTH_WAYS,)))
grammar.rewrite("exchanged", EITHER_WAY.but(value=(BOTH_WAYS,), word="dealt"))
grammar.rewrite("to and from", token(T.MODIFIER, value=(BOTH_WAYS,)), token(T.PREPOSITION, word="with"))
grammar.rewrite("both >a >UNIT")
grammar.rule("<HOLDER|PARTY both >VERB")(lambda context, _both: None if first(context.before, T.AND) else [])
# "Sent wires to and received wires from Acme"
grammar.rewrite("to|from and SEND|RECEIVE NOUN? to|from NAME|HOLDER", 0, 5, 1, 2, 3, 4, 5)
grammar.rewrite("none >VERB", token(T.NOT))
grammar.rewrite("<NOT DEPOSIT or DRAWN+VERB >CASH|any", EITHER_WAY)
grammar.rewrite("<AUX written or DEPOSIT", token(T.VERB, T.MOVE))
grammar.rewrite("<NOT write|wrote or DEPOSIT >CHECK|any", EITHER_WAY)
grammar.rule("usually")(
    lambda context, _word: [] if first(context.before + context.after, T.PER, T.EVERY) else token(T.MOST, T.LOOSE)
)


@grammar.rule("it THEN? >SEND|RECEIVE|DEPOSIT|DRAWN >MONEY|NUMBER|DETERMINER|NO|NOUN")
def it_acts(context: Context, _it: Token, then: Token | None) -> Built:
    """ "It" is the business or the account, unless another party has opened the sentence."""
    opener = first(context.before, T.HOLDER, T.ACCOUNT, T.PARTY)
    return None if opener and opener is context.before[0] and opener.has(T.PARTY) else [HIM.but(word="he"), then]


@grammar.rule("NOUN+TRIED to SEND|DRAWN|DEPOSIT|AS_VERB PARTY? a? MONEY")
def attempt_to(_: Context, attempt: Token, _to: Token, verb: Token, party: Token | None, *rest: Token) -> Built:
    """ "An attempt to wire Acme $500" is "an attempted wire of $500 to Acme"."""
    noun = attempt.but(T.IN if verb.has(T.IN) else T.OUT, *(verb.tags & CHANNELS.keys()))
    return None if verb.has(T.BRAND) else [noun, rest[-1].but(prep="of"), party and party.but(prep="to")]


grammar.rewrite("<SEND her >MONEY|NUMBER|a >!NOUN", HIM)
grammar.rewrite("<SEND her >only >PREPOSITION", HIM)
grammar.rewrite("<from|to her >LINK|PREPOSITION|VERB|AUX", HIM)
grammar.rule("<from|to her")(lambda context, _her: None if context.after else HIM)
grammar.rewrite("<SEND|RECEIVE gt|lt >PARTY", token(T.NOUN, T.VAGUE), 0, token(T.LINK, T.COMPARE))


@grammar.rule("AS_VERB")
def noun_as_verb(context: Context, word: Token) -> Built:
    skipped = takewhile(lambda one: one.has(T.NOT, T.HOLDER, T.NAME, T.EVER, T.TRIED, T.AUX), reversed(context.before))
    after_did = any(one.word == "did" for one in skipped)
    present = context.before and context.before[-1].has(T.HOLDER, T.THEN) and first(context.after[:1], T.MONEY, T.CASH)
    if not after_did and not present:
        return None
    return _as_a_verb(word)


def _as_a_verb(word: Token) -> Token:
    return word.but(T.VERB, *([] if word.has(T.DEPOSIT, T.DRAWN) else [T.SEND]), without=[T.NOUN, T.ONE, T.MANY])


@grammar.rule("AUX")
def auxiliary(context: Context, word: Token) -> Built:
    """It only marks the verb that follows. Where none does, "was" and "had" are verbs themselves."""
    verb = next((one for one in context.after if one.has(T.VERB) or not one.has(*ADVERBS, T.PICK)), None)
    if word.word == "did" or (verb and verb.has(T.VERB) and not word.has(T.BE)):
        return []
    if verb and verb.has(T.VERB):
        return token(T.PASSIVE)
    return [] if first(context.after[:1], T.AUX) else word.but(T.VERB, T.FINITE, without=[T.AUX])


@grammar.rule(f"PASSIVE {'ALL|MOST|ONLY|THEN|NOT|EVER|MODIFIER|first|last? ' * 2}VERB")
def passive(_: Context, _is: Token, one: Token | None, other: Token | None, verb: Token) -> Built:
    return [one, other, verb.but(T.FINITE, *([] if verb.word.endswith("ing") else [T.PASSIVE]))]


@grammar.rule(
    "<!HOLDER|NAME|ACCOUNT|NOUN|THEN|NOT|which|MONEY|THEY VERB+MOVE|TRIED|VERB+COMPLETED|VERB+CHARGE >NOUN|MODIFIER",
    "<DETERMINER|PICK|'s|NUMBER|NO VERB >NOUN",
    "<DETERMINER VERB >MONEY >NOUN",
)
def participle(context: Context, verb: Token) -> Built:
    if first(context.before[-1:], T.PICK) and first(context.before[-2:-1], T.HOLDER, T.NAME):
        return None  # "Acme first sent funds"
    if not context.after[0].word and context.after[0].has(T.MODIFIER):
        return None  # "came in"
    if verb.word == "equal":
        return token(T.SERIES, word="equal")
    if verb.has(T.FINITE, T.MEASURE, T.PICK, T.HAVE, T.BOUND, T.BE) or not verb.tags - {T.VERB, T.MOVE, T.MAKE}:
        return None
    direction = [T.OUT] if verb.has(T.SEND) and not verb.has(T.USUALLY_IN) else [T.IN] if verb.has(T.RECEIVE) else []
    return verb.but(T.MODIFIER, *direction, without=[T.VERB, T.MOVE, T.MAKE, T.SEND, T.RECEIVE])
