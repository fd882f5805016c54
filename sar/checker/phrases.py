"""The grammar of verb groups and noun phrases. It ends with each preposition and article on the token it governs."""

from dataclasses import replace
from decimal import Decimal

from cases.ledger.rows import CHANNELS
from sar.checker.facts import Fact
from sar.checker.quantities import Quantity
from sar.checker.rules import Built, Context, Grammar, phrase
from sar.checker.tokens import K, Token, first, of_kind

PHRASES = Grammar()
NUMBERS = frozenset({"one", "many", "mass", "mod"})
DIRECTIONS = frozenset({"in", "out"})
EXTREMES = ("max", "min", "first", "last", "only")
WHO = "SELF|PARTY|PRONOUN"

# Citing the records, and other framing that asserts nothing

PHRASES.rule("<SOURCE|SELF.account records|logs >DET|NUMBER|MONEY|NOUN|NEG|SELF|PARTY|that")(
    lambda *_: phrase(K.VERB, "have", value="have")
)
PHRASES.drop(
    "DET? SOURCE TERM.possessive >SOURCE",
    "DET >SOURCE",
    "<SOURCE SOURCE",
    "TERM.there",
    "<PERIOD|PARTY|NOUN TERM.alone",
)
PHRASES.drop("<SOURCE of >NOUN|DET|ALL|SELF|CURRENCY", "TERM.counting")


@PHRASES.rule("SOURCE for|on|of? DET? SELF >VERB.report|VERB.have|PERIOD|PREP|AUX")
def records_of(_: Context, source: Token, _prep: Token, _det: Token, whose: Token) -> Built:
    return [source, whose.but(prep="on")] if not source.has("bank") else None


@PHRASES.rule("PREP.according|in|upon|by|on|at|with SOURCE")
def citation(_: Context, prep: Token, source: Token) -> Built:
    return [] if source.has("bank") or prep.word not in ("at", "with") else None


@PHRASES.rule("VERB.report|VERB.have that")
def reported_clause(context: Context, verb: Token, _that: Token) -> Built:
    speaker = next(
        (token for token in reversed(context.before) if token.kind in (K.SOURCE, K.SELF, K.PARTY) and not token.prep),
        None,
    )
    if not speaker or speaker.kind is K.PARTY or speaker.has("person"):
        return phrase(K.UNKNOWN)
    if speaker.kind is K.SOURCE:
        context.tokens[context.tokens.index(speaker)] = speaker.but("cited")
    return []


PHRASES.drop("SOURCE.cited")


@PHRASES.rule("<SOURCE followed DET? >FIELD.alert")
def prompted_by_alert(*_: Token) -> Built:
    return phrase(K.FIELD, "raised", value="raised")


@PHRASES.rule("it AUX.be")
def cleft(context: Context, *_: Token) -> Built:
    that = next((token for token in context.after if token.word in ("that", "who")), None)
    if context.before or not that:
        return None
    context.tokens.remove(that)
    return []


# Verb groups


@PHRASES.rule(
    "AUX WHEN|NEG.verb|ALL|TERM.also|MEASURE.first|MEASURE.last|NOUN.mod >VERB|AUX|MEASURE|NOUN.one|FIELD|ORDER"
)
def adverb_first(context: Context, auxiliary: Token, adverb: Token) -> Built:
    takes_noun = (
        context.after[0].kind in (K.NOUN, K.MEASURE) and not context.after[0].has("verb") and not auxiliary.has("do")
    )
    return None if takes_noun else [adverb, auxiliary]


@PHRASES.rule(
    "instructed|directed|ordered SOURCE.bank to >VERB|NOUN.one", "<SELF.person had SOURCE.bank >VERB|NOUN.one"
)
def through_the_bank(*_: Token) -> Built:
    return phrase(K.AUX, "do")


@PHRASES.rule(f"AUX.do {WHO}? NOUN.one", "VERB.tried|VERB.use to NOUN.one")
def noun_as_verb(_: Context, *matched: Token) -> Built:
    *before, noun = filter(None, matched)
    frame = next((tag[3:] for tag in noun.tags if tag.startswith("as_")), None)
    return [*before, noun.but(kind=K.VERB, tags={frame, *noun.tags & set(CHANNELS)}, value=frame)] if frame else None


PHRASES.rule("<SELF declared|stated|reported")(lambda *_: phrase(K.VERB, "report", value="report"))


@PHRASES.rule("VERB.tried to VERB")
def attempted(_: Context, _tried: Token, _to: Token, verb: Token) -> Built:
    return verb.but("tried")


@PHRASES.rule("VERB.use DET? NOUN|SELF.account to VERB")
def used_to(_: Context, _used: Token, _det: Token, means: Token, _to: Token, verb: Token) -> Built:
    return [verb, means.but(prep="via")]


@PHRASES.rule("AUX.do total|average|number|range")
def measure_as_verb(_: Context, _did: Token, measure: Token) -> Built:
    return measure.but("verb")


PHRASES.drop("AUX.do >VERB|SELF|PARTY|NOUN|PRONOUN|DET|MEASURE|FIELD", "AUX.have >AUX.be|ORDER|MEASURE.verb")


@PHRASES.rule("AUX.be? WHEN? followed|preceded")
def followed_by(context: Context, passive: Token | None, when: Token | None, order: Token) -> Built:
    """ "Was followed two days later by" is "followed by", with the words between as its timing."""
    ahead = context.after[:6]
    by = next((token for token in ahead if token.word == "by"), None)
    if by is None or first(ahead[: ahead.index(by)], K.NOUN):
        intransitive = order.has("followed") and (
            not ahead or ahead[0].kind in (K.PREP, K.WHEN, K.LINK, K.PERIOD, K.DURATION)
        )
        if intransitive and not passive:
            return [order.but(kind=K.VERB, tags={"post"}, value="post", word=""), order.but(kind=K.WHEN, word="")]
        return phrase(K.UNKNOWN) if passive else None
    context.tokens.remove(by)
    order = order.but(tags={"earlier" if order.has("followed") else "later"}, word="")
    if timing := next(
        (token for token in (when, *ahead[: ahead.index(by)]) if token and token.has("timed", "within")), None
    ):
        order = order.but("timed", *timing.tags & {"same_day"}, value=timing.value)
        if timing is not when:
            context.tokens.remove(timing)
    return [*filter(None, [passive]), order]


@PHRASES.rule("AUX.be VERB|MEASURE.verb", "AUX.have VERB", f"AUX.be {WHO} VERB")
def verb_group(context: Context, auxiliary: Token, *matched: Token) -> Built:
    *inverted, verb = matched
    adjective = verb.has("declined", "completed", "tried") and first(context.after[:1], K.NOUN)
    if adjective or (inverted and not first(context.before, K.NEG)):
        return None
    passive = auxiliary.has("be") and not verb.word.endswith("ing")
    return [*inverted, verb.but("finite", *["passive"] * passive, start=auxiliary.start)]


@PHRASES.rule("AUX.be|AUX.have")
def main_auxiliary(_: Context, auxiliary: Token) -> Built:
    return auxiliary.but(*["finite"] * (auxiliary.word != "being"), kind=K.VERB)


@PHRASES.rule(
    "<!SOURCE|SELF|PARTY|LINK.that|LINK.which|BANK VERB.declined|VERB.completed|VERB.tried "
    ">NOUN|MONEY|CURRENCY|MEASURE.value|MEASURE.total"
)
def status_as_adjective(context: Context, verb: Token) -> Built:
    coordinated = context.before and context.before[-1].word == "and" and first(context.before, K.VERB)
    return (
        None
        if verb.has("finite") or (coordinated and not verb.has("declined"))
        else phrase(K.NOUN, "mod", *verb.tags & {"declined", "completed", "tried"})
    )


@PHRASES.rule("VERB or|and VERB")
def two_verbs(context: Context, left: Token, link: Token, right: Token) -> Built:
    if {left.value, right.value} in (
        {"send", "receive"},
        {"deposit", "withdraw"},
        {"credit", "debit"},
    ) and link.word == "or":
        return left.but(tags=left.tags & {"finite", "passive"} | {"post", "either"}, value="post")
    return None


@PHRASES.rule("PRONOUN >VERB.send|VERB.receive|VERB.deposit|VERB.withdraw|VERB.make|VERB.originate|VERB.use")
def pronoun_as_agent(context: Context, _: Token) -> Built:
    verb = context.after[0]
    if verb.has("passive") or (verb.has("originate") and not first(context.after[1:4], K.NOUN)):
        return None
    rival = first(context.before, K.PARTY) and not first(context.before, K.SELF)
    return phrase(K.UNKNOWN) if rival else phrase(K.SELF, "person")


@PHRASES.rule(f"<!LINK LINK.that|LINK.which {WHO}? NEG? VERB|MEASURE.verb")
def relative_verb(_: Context, _that: Token, who: Token | None, negation: Token | None, verb: Token) -> Built:
    return None if negation else [*filter(None, [who]), verb.but("relative", drop=["finite"])]


@PHRASES.rule("that >NOUN|MEASURE|MONEY|SELF.account|UNIT")
def that_as_article(*_: Token) -> Built:
    return phrase(K.DET, "these", value="these")


@PHRASES.rule(
    "in|out >!NOUN|DET|MONEY|NUMBER|PERIOD|COUNTRY|CURRENCY|MEASURE|SELF|UNIT|ALL|TERM|FACT|FIELD|VERB"
    "|PERCENT|NEG|MEMO",
    "out",
)
def particle(_: Context, word: Token) -> Built:
    """ "Came in" and "paid out" give a direction."""
    return phrase(K.NOUN, "mod", "particle", word.word)


# Noun phrases


@PHRASES.rule("TERM.denominated in CURRENCY", "in? CURRENCY TERM.denominated")
def denomination(_: Context, *matched: Token) -> Built:
    return first(filter(None, matched), K.CURRENCY)


@PHRASES.rule("DET? TERM.memo TERM.memo? of|VERB.be|as|:? MEMO", "DET? MEMO TERM.memo", "VERB.report as MEMO.quoted")
def memo(_: Context, *matched: Token) -> Built:
    return next(token for token in matched if token and token.kind is K.MEMO).but("labelled")


@PHRASES.rule("CURRENCY|MEMO NOUN")
def modifier_after_noun(_: Context, modifier: Token, noun: Token) -> Built:
    return (
        [noun.but(start=modifier.start), modifier.but("labelled")]
        if not modifier.has("labelled") or modifier.kind is K.CURRENCY
        else None
    )


PHRASES.rule("CURRENCY.labelled|MEMO.labelled NOUN")(
    lambda _, modifier, noun: [noun, modifier] if noun.start < modifier.end + 2 else None
)


@PHRASES.rule("NOUN NOUN")
def compound(_: Context, left: Token, right: Token) -> Built:
    if left.has("many", "particle") or right.has("particle"):
        return None
    if left.has("soft") != right.has("soft") and left.has(*DIRECTIONS) and right.has(*DIRECTIONS):
        left, right = (token.but(drop=["soft", "out"]) if token.has("soft") else token for token in (left, right))
    for group in (DIRECTIONS, set(CHANNELS)):
        if left.tags & group and right.tags & group and left.tags & group != right.tags & group:
            return None
    number = left.tags & NUMBERS if right.has("mod") else right.tags & NUMBERS
    tags = (left.tags | right.tags) - NUMBERS | number
    return right.but(tags=tags - ({"vague", "neutral"} if tags & {*CHANNELS} else set()), word="")


@PHRASES.rule("NOUN ,? and|or|nor? by|via|in? NOUN")
def either_kind(context: Context, left: Token, comma: Token, link: Token | None, _by: Token, right: Token) -> Built:
    """ "Cash and check deposits" are one set of rows, where one selection can hold them."""
    ahead, behind = context.after[:2], context.before[-2:]
    own_figures = first(behind, K.NUMBER) or first(behind, K.MONEY) or first(behind, K.DET, "a")
    if not (link or (comma and first(ahead, K.LINK))) or (
        own_figures and left.has("many", "one") and not right.has("many")
    ):
        return None
    if own_figures and (first(ahead, K.MONEY) or first(ahead, K.MEASURE)) and left.has("many"):
        return None
    channels, other = left.tags & set(CHANNELS), right.tags & set(CHANNELS)
    one_way = (
        left.tags & DIRECTIONS == right.tags & DIRECTIONS
        or not right.has(*DIRECTIONS)
        or not left.has("many", *DIRECTIONS)
    )
    if channels and other and channels != other and one_way:
        tags = (left.tags | right.tags) - NUMBERS
    elif (left.tags | right.tags) >= DIRECTIONS and (
        channels == other or (not channels and left.has("mod")) or not other
    ):
        tags = (left.tags | right.tags) - NUMBERS - {"soft", "drawn"}
    else:
        return None
    if any(left.has(status) != right.has(status) for status in ("declined", "tried")):
        return None
    return right.but("list", *["or"] * bool(link and link.has("or")), tags=tags | right.tags & NUMBERS)


@PHRASES.rule(
    "TERM.excluding DET|ALL? NOUN.declined", "with|DET|setting|leaving|putting? NOUN.declined VERB.be? TERM.excluding"
)
def excluding_declined(*_: Token) -> Built:
    return phrase(K.NOUN, "mod", "completed")


@PHRASES.rule("TERM.excluding DET? NOUN CURRENCY")
def excluding_a_currency(context: Context, _excluding: Token, _det: Token, _noun: Token, left_out: Token) -> Built:
    others = {use.currency for use in context.subject.usage} - {left_out.value}
    return left_out.but(value=others.pop()) if len(others) == 1 and not _noun.has("in", "out") else None


@PHRASES.rule("CURRENCY portion|part|share of")
def part_in_a_currency(_: Context, currency: Token, *_rest: Token) -> Built:
    return currency


@PHRASES.rule("including DET? NOUN.declined >,|)|VERB|MEASURE.verb", "NOUN.declined included >,|)")
def including_declined(*_: Token) -> Built:
    return phrase(K.NOUN, "mod", "tried")


@PHRASES.rule("NOUN.mod UNIT", "TERM.distinct|TERM.consecutive UNIT")
def described_unit(_: Context, modifier: Token, unit: Token) -> Built:
    if modifier.has("distinct", "consecutive", "foreign", "domestic", "high_risk", "each"):
        return unit.but(*modifier.tags - {"mod", "each"})
    return None


PHRASES.drop("TERM.distinct >NOUN|UNIT")


@PHRASES.rule("NUMBER UNIT")
def counted_unit(_: Context, count: Token, unit: Token) -> Built:
    return count.but("counts") if unit.has("occasion") else unit.but("counted", value=count.value)


@PHRASES.rule("NUMBER MEASURE.total|MONEY? NOUN")
def counted_noun(_: Context, count: Token, between: Token | None, noun: Token) -> Built:
    if not noun.has("one", "many") or count.has("counts"):
        return None
    return [count.but("counts"), *([between] if between and between.kind is K.MONEY else []), noun]


PHRASES.drop("DET.a|DET.the? MEASURE.total of >NUMBER.counts|UNIT.counted")


@PHRASES.rule("DET.a MEASURE.max|MEASURE.min of NUMBER")
def most_and_least(_: Context, _a: Token, which: Token, _of: Token, count: Token) -> Built:
    return count.but(value=Quantity(count.value.value, "le" if which.has("max") else "ge"))


@PHRASES.rule("ALL NOUN.one")
def every_in_a_sum(context: Context, every: Token, noun: Token) -> Built:
    """ "The sum of every deposit" is of them all."""
    return [every, noun.but("many", drop=["one"])] if first(context.before[-2:], K.MEASURE) else None


@PHRASES.rule("MEASURE MEASURE.value|MEASURE.total|MEASURE.count")
def measure_with_noun(_: Context, measure: Token, noun: Token) -> Built:
    if measure.has("verb") or noun.has("verb", "after"):
        return measure if measure.has("total") and noun.has("total") else None
    if noun.has("count"):
        return noun if measure.has("total") else None
    if noun.has("total") and not measure.has("total", "value"):
        return None
    return noun.but("value") if noun.has("total") else measure.but("value")


@PHRASES.rule("MONEY TERM.each|each|MEASURE.after >!NOUN|UNIT|of|MONEY")
def measure_after_amount(_: Context, money: Token, measure: Token) -> Built:
    return money.but(measure.value if measure.kind is K.MEASURE else "each")


PHRASES.rule("TERM.each")(lambda _, word: phrase(K.NOUN, "mod", "each"))


@PHRASES.rule("MONEY ,? and|plus? MONEY")
def several_currencies(context: Context, left: Token, comma: Token, link: Token, right: Token) -> Built:
    amounts: list[Quantity] = [left.value, *(fact for fact in left.asides if isinstance(fact, Quantity)), right.value]
    dated = first(context.before[-2:], K.PERIOD) and not first(context.before, K.MEASURE, "total")
    if (
        not (comma or link)
        or dated
        or first(context.after, K.TERM, "respectively")
        or len({amount.unit for amount in amounts}) < len(amounts)
        or right.asides
    ):
        return None
    return left.but("several", *right.tags, asides=(*left.asides, right.value))


@PHRASES.rule("VERB.be BOUND.lt|BOUND.gt the MEASURE.max|MEASURE.min")
def smallest_below_largest(context: Context, _be: Token, bound: Token, the: Token, extreme: Token) -> Built:
    amounts = [money.value for money in of_kind(context.tokens, K.MONEY)]
    holds = bound.has("lt") == extreme.has("max") and first(
        context.before, K.MEASURE, "min" if bound.has("lt") else "max"
    )
    if not holds or len(set(amounts)) != 2:
        return None
    return [_be, phrase(K.LINK, "and", at=bound), the, extreme]


@PHRASES.rule("<MEASURE.range|MEASURE.value|NOUN|PERIOD from DET? MEASURE.min? of? MONEY")
def range_with_details(context: Context, _from: Token, _a: Token, _low: Token, _of: Token, low: Token) -> Built:
    """ "Ranged from $5 on Monday to a high of $9 on Friday" names the smallest and then the largest."""
    verb = first(context.before, K.MEASURE, "range")
    to = next((at for at, token in enumerate(context.tokens) if at >= context.end and token.word == "to"), None)
    high = to and first(context.tokens[to : to + 5], K.MONEY)
    if not (verb and to and high and low.value.is_point):
        return None
    context.tokens[to : context.tokens.index(high)] = [
        phrase(K.LINK, "and", at=high),
        phrase(K.MEASURE, "max", value="max", at=high),
    ]
    context.tokens[context.tokens.index(verb)] = verb.but(tags={"min", "verb"}, value="min")
    return low


@PHRASES.rule("<MONEY|NUMBER|NOUN|PERIOD|LINK.comma PREP.against >NOUN|MONEY|NUMBER|MEASURE")
def contrast(*_: Token) -> Built:
    return phrase(K.LINK, "and", "contrast")


@PHRASES.rule("<!NOUN|VERB|PRONOUN|PERIOD|MONEY|SELF|PARTY|PREP ALL|NEG.none|NUMBER >VERB|MEASURE.verb")
def of_them_understood(context: Context, quantifier: Token) -> Built:
    """ "…, and each was under $10,000" is each of them."""
    if (context.before and not context.before[-1].has("and", "stop")) or first(context.after, K.MEASURE, "count"):
        return None
    return [quantifier, phrase(K.PRONOUN, "many", "understood", at=quantifier).but(prep="of")]


@PHRASES.rule("between DET? SELF and PARTY", "between PARTY and DET? SELF")
def between_the_two(_: Context, *matched: Token) -> Built:
    return [token.but(prep="with") for token in matched if token and token.kind in (K.SELF, K.PARTY)]


@PHRASES.rule("TERM.other_side of?")
def other_side(_: Context, side: Token, _of: Token) -> Built:
    return phrase(K.UNIT, "party", "one", *side.tags & DIRECTIONS)


@PHRASES.rule("TERM.only >PREP|NOUN|PARTY|COUNTRY|DET")
def only_as_all(context: Context, _: Token) -> Built:
    verb = first(context.before, K.VERB)
    return phrase(K.ALL, "floating") if verb and not first(context.before, K.NEG) else None


@PHRASES.rule("ALL.everything")
def everything(_: Context, word: Token) -> Built:
    return [word.but(tags=()), phrase(K.NOUN, "mass", "vague", "activity", at=word)]


@PHRASES.rule("NEG.lacking")
def lacking(_: Context, word: Token) -> Built:
    return [phrase(K.VERB, "have", "finite", value="have", at=word), word.but(tags={"determiner"})]


@PHRASES.rule("VERB.be NEG.absent from?")
def absent(_: Context, verb: Token, word: Token, place: Token | None) -> Built:
    return [word.but(tags={"verb"}), verb, *([place.but(value="in", tags={"in"}, word="in")] if place else [])]


PHRASES.rule("NEG.fruitless")(
    lambda _, word: [word.but(tags={"verb"}), phrase(K.VERB, "be", "finite", value="be", at=word)]
)
PHRASES.rule("<VERB.come|VERB.move back")(lambda *_: phrase(K.WHEN, "later"))
PHRASES.drop("in DET? SOURCE", "TERM.not_only")
PHRASES.rule("TERM.again")(lambda context, _: [] if first(context.before[-1:], K.LINK, "and") else None)
PHRASES.rule("first >VERB.come|,")(lambda context, word: [] if word.word == "first" and not context.before else None)
PHRASES.rule("<PERIOD|MONEY|SELF|PARTY|NOUN ran|spanned|extended|stretched >from")(
    lambda context, verb: (
        verb.but(kind=K.MEASURE, tags={"range", "verb"}, value="range") if first(context.after[:5], K.MONEY) else None
    )
)


@PHRASES.rule("if|when")
def supposing_a_sum(context: Context, _: Token) -> Built:
    return (
        []
        if any(token.word.startswith(("are ", "is ", "were ")) for token in of_kind(context.after, K.MEASURE, "total"))
        else None
    )


@PHRASES.rule("UNIT to|from which|whom")
def unit_with_relative(context: Context, unit: Token, prep: Token, _which: Token) -> Built:
    """ "The countries to which money was sent" are destinations."""
    if verb := first(context.after, K.VERB):
        context.tokens[context.tokens.index(verb)] = verb.but("relative", drop=["finite"])
    return unit.but("out" if prep.word == "to" else "in")


@PHRASES.rule("MEASURE.min|MEASURE.max and the? MEASURE.min|MEASURE.max")
def both_extremes(context: Context, one: Token, _and: Token, _the: Token, other: Token) -> Built:
    """ "The smallest and largest were $5 and $9" gives a range."""
    amounts = of_kind(context.after, K.MONEY)
    if one.value == other.value or len(amounts) != 2:
        return None
    low, high = amounts if one.has("min") else reversed(amounts)
    at = context.tokens.index(amounts[0])
    if (
        context.tokens[at + 2 : at + 3] != amounts[1:]
        or {low.value.op, high.value.op} != {"eq"}
        or low.value.unit != high.value.unit
    ):
        return None
    context.tokens[at : at + 3] = [
        amounts[0].but(value=replace(low.value, op="between", upper=high.value.value), end=amounts[1].end)
    ]
    context.tokens[:] = [token for token in context.tokens if not token.has("respectively")]
    return phrase(K.MEASURE, "range", value="range")


@PHRASES.rule("NOUN.one >MEASURE.value|MEASURE.count|total|totals")
def noun_before_measure(context: Context, noun: Token) -> Built:
    """ "Deposit volume" and "the wire count" are of many rows, and "the wire amount" of one."""
    many = context.after[0].word in ("volume", "total", "totals", "count", "amounts", "values", "sizes", "sum")
    return noun.but("many", drop=["one"]) if many else None


@PHRASES.rule("DET? TERM.memo of|on|for|in?")
def memo_named_early(context: Context, *_: Token) -> Built:
    """ "The memo on the wire reads …" """
    return [] if first(context.after, K.MEMO, "quoted") else None


@PHRASES.rule("NEG.nothing")
def nothing(_: Context, word: Token) -> Built:
    return [word.but(tags={"determiner"}), phrase(K.NOUN, "mass", "vague", "activity", at=word)]


@PHRASES.rule("ALL.both >NOUN|DET|of")
def both_as_two(context: Context, word: Token) -> Built:
    if first(context.after[:1], K.NOUN, "list"):
        return []
    two = phrase(K.NUMBER, "counts", value=Quantity(Decimal(2)), at=word)
    return [word.but(drop=["both"]), two] if context.after[0].kind is K.NOUN else None


@PHRASES.rule("NUMBER TERM.old", "aged|age NUMBER")
def age(_: Context, *matched: Token) -> Built:
    number = next(token for token in matched if token.kind is K.NUMBER)
    return phrase(K.FACT, "stated").but(asides=(Fact("age", number.value),))


@PHRASES.rule("PREP.against|PREP.with|PREP.for DET? FILLER.profile? >FIELD.expected|FIELD.occupation|FACT.occupation")
def profile_in_passing(_: Context, prep: Token, *_rest: Token) -> Built:
    return None if prep.has("for") else phrase(K.LINK, "comma")


PHRASES.rule("DET.the FACT.business")(
    lambda c, *_: phrase(K.FIELD, "occupation", value="occupation") if first(c.after, K.FACT, "occupation") else None
)
PHRASES.drop("FILLER.profile >FIELD|FACT|MEASURE", "<FIELD|FACT FILLER.profile", "FILLER.onboarding")


@PHRASES.rule("DET.the MEASURE.total|MEASURE.average|MEASURE.value")
def their_total(_: Context, det: Token, measure: Token) -> Built:
    return [measure.but(det="the"), phrase(K.PRONOUN, "many", at=det).but(prep="of")] if det.word == "their" else None


@PHRASES.rule("DET >!LINK|PREP|VERB|ORDER|DET")
def article(context: Context, det: Token) -> Built:
    if not context.after:
        return None
    context.tokens[context.end] = context.after[0].but(det=det.value, start=det.start)
    return []


PHRASES.rule("DET.these")(lambda _, word: phrase(K.PRONOUN, "one" if word.word == "this" else "many"))


@PHRASES.rule("PREP >!LINK|PREP|VERB|ORDER")
def preposition(context: Context, prep: Token) -> Built:
    if not context.after or (context.after[0].prep and context.after[0].kind is not K.PERIOD):
        return None
    governed = context.after[0]
    if governed.kind is K.MONEY and prep.has("by") and first(context.before[-1:], K.VERB, "debit", "credit"):
        return []
    if governed.isa(K.NOUN, "one") and prep.has("by", "via") and not governed.det:
        # "By wire" says how, and not how many.
        governed = governed.but("mass", drop=["one"])
    context.tokens[context.end] = governed.but(prep=prep.value, start=prep.start)
    return []
