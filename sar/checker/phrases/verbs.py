"""The grammar of verb groups: auxiliaries, passives, participles and relative verbs."""

from itertools import pairwise

from cases.ledger.rows import CHANNELS
from sar.checker.phrases.rules import Built, Context, Grammar, phrase
from sar.checker.words.tokens import K, Token, first

VERBS = Grammar()
WHO = "SELF|PARTY|PRONOUN"
PICKING = (K.NUMBER, K.ALL, K.NEG, K.PERCENT, K.MEASURE)


VERBS.read_as(K.AUX, "be", "can be >PREP.with|PREP.from")
VERBS.read_as(K.AUX, "have", "AUX.be VERB.have|VERB.report? as having", "AUX.be VERB.post as having")
VERBS.read_as(K.AUX, "be", "AUX.be VERB.have|VERB.report? as >VERB", "VERB.post as >VERB")
VERBS.read_as(K.VERB, "have", "<NEG.verb include|comprise")
VERBS.read_as(K.VERB, "receive", "TERM.shares >DET|MONEY")
VERBS.read_as(
    K.VERB, "post", "<AUX.be noted|observed|identified|found|detected >!that|as|to|by",
    where=lambda context: first(context.before[-4:], K.MONEY) and not first(context.before[-4:], K.SELF),
)  # fmt: skip
VERBS.read_as(K.VERB, "make", "<NOUN.card AUX.be used for|in >DET|MONEY|NUMBER|NOUN")
VERBS.rule("paid|paying in >MONEY")(lambda _, verb, _in: verb.but(tags={"deposit", "paying"}, value="deposit"))
VERBS.rule("sent|passed on >MONEY|to")(lambda *_: phrase(K.VERB, "send", "onward", value="send"))
VERBS.drop("VERB.tried and|but >VERB.decline")


@VERBS.rule("and AUX.be? VERB.decline")
def tried_and_declined(context: Context, _and: Token, _be: Token, declined: Token) -> Built:
    """ "Six payments were attempted in May and denied" counts the denied ones."""
    tried = first(context.before, K.VERB, "tried")
    between = context.before[context.before.index(tried) :] if tried else []
    passive = tried and first(context.before[: context.before.index(tried)][-1:], K.AUX, "be")
    if not (tried and passive) or context.after or first(between, K.LINK):
        return None
    context.tokens[context.tokens.index(tried)] = declined.but(start=tried.start, end=tried.end)
    return []


@VERBS.rule("<SELF.account VERB.have >DET")
def recorded_its_largest(context: Context, verb: Token) -> Built:
    """What an account "recorded" is a payment, and no balance, even once the ranking has taken the noun away."""
    ranked = first(context.after[1:2], K.MEASURE, "max", "min", "first", "last") and first(context.after[2:3], K.NOUN)
    return verb.but("post") if ranked else None


@VERBS.rule("the MEASURE.first|MEASURE.last time that?")
def the_last_time(context: Context, _the: Token, which: Token, *_: Token) -> Built:
    """ "The last time that Acme paid was Monday" is "Acme last paid on Monday"."""
    verb = first(context.after, K.VERB)
    be = next((one for one, day in pairwise(context.after) if one.isa(K.AUX, "be") and day.isa(K.PERIOD, "day")), None)
    if context.before or not (verb and be) or be.start < verb.start:
        return None
    context.tokens[context.tokens.index(be)] = phrase(K.PREP, "on", value="on", at=be)
    context.tokens.insert(context.tokens.index(verb), which)
    return []


@VERBS.rule(f"<{WHO} had >VERB")
def had_already(context: Context, had: Token) -> Built:
    """ "…; she had deposited $5" puts the deposit before what was just told."""
    told = first(context.before, K.LINK) and first(context.before, K.MONEY)
    placed = any(token.kind in (K.WHEN, K.ORDER, K.NEG) for token in context.tokens)
    placed = placed or any(one.has("by", "until") and day.kind is K.PERIOD for one, day in pairwise(context.tokens))
    return [phrase(K.WHEN, "earlier", value="earlier", at=had), had] if told and not placed else None


@VERBS.rule("MEASURE.verb >PARTY|COUNTRY|BANK|SELF|UNIT")
def came_to_somebody(_: Context, words: Token) -> Built:
    """What "came to Acme" is no total, and the preposition says who was paid."""
    if not words.word.endswith(" to"):
        return None
    came = words.but(kind=K.VERB, tags={"come"}, value="come") if words.word.startswith(("came", "com")) else None
    return [came, phrase(K.PREP, "to", value="to", at=words)] if came else phrase(K.UNKNOWN)


VERBS.read_as(K.VERB, "have", "absorbed|consumed >PERCENT")
VERBS.read_as(K.VERB, "deposit", "<SELF.person banked >MONEY|NOUN")
VERBS.rule("not VERB.approve|authorized|authorised")(lambda *_: phrase(K.VERB, "decline", "declined", value="decline"))
VERBS.rule("TERM.next_step")(lambda _, words: [phrase(K.WHEN, "later", at=words), phrase(K.AUX, "do", at=words)])


@VERBS.rule("presented|tendered|submitted MONEY? in? NOUN.cash|NOUN.check for deposit")
def handed_in(_: Context, verb: Token, *matched: Token) -> Built:
    return [verb.but(tags={"deposit", "paying"}, value="deposit"), *filter(None, matched[:3])]


@VERBS.rule("VERB.completed DET? SELF.account")
def went_through(_: Context, verb: Token, _det: Token, account: Token) -> Built:
    return [verb, account.but(prep="through")] if verb.word.endswith(" through") else None


VERBS.read_as(K.PREP, "to", "<VERB.move with >PARTY", where=lambda context: context.before[-1].word.endswith(" up"))
# Senses that no row can show: a balance, and a trend.
VERBS.read_as(K.UNKNOWN, "balance", "AUX.be left")
VERBS.read_as(
    K.UNKNOWN,
    "trend",
    "fell >!on|within|between|into|outside|MONEY",
    where=lambda context: not any(token.kind in PICKING for token in context.before),
)


@VERBS.rule("hit|cleared DET? SELF.account")
def hit_the_account(context: Context, verb: Token, _det: Token, account: Token) -> Built:
    """Debits hit an account as credits do."""
    posted = [verb.but(tags={"post", "settles"}, value="post"), account.but(prep="on")]
    return posted if verb.word == "cleared" or first(context.before, K.NOUN, "out", "card") else None


@VERBS.rule("deposited|received >NOUN.many|NOUN.wire|NOUN.check|NOUN.ach")
def deposited_checks(context: Context, _: Token) -> Built:
    """The participle is an adjective where a noun phrase is just beginning."""
    opening = [token for token in context.before if token.kind not in (K.ALL, K.MEASURE)][-1:]
    begins = all(t.kind in (K.DET, K.NUMBER, K.PREP) or t.has("determiner", "stop", "possessor") for t in opening)
    return phrase(K.NOUN, "mod", "in") if begins else None


@VERBS.rule("TERM.either_way")
def either_way(_: Context, words: Token) -> Built:
    verb = (
        [phrase(K.VERB, "post", "either", value="post", at=words)]
        if " or received" in words.word or words.word.startswith("received")
        else []
    )
    return [*verb, phrase(K.PREP, "with", value="with", at=words)]


@VERBS.rule("VERB.post|VERB.send|VERB.receive >PERIOD|PREP")
def opening_participle(context: Context, verb: Token) -> Built:
    """ "Dated March 3, a deposit…" has its main verb still to come."""
    return None if context.before else verb.but("relative")


@VERBS.rule("UNIT to|from which|whom")
def unit_with_relative(context: Context, unit: Token, prep: Token, _which: Token) -> Built:
    """ "The countries to which money was sent" are destinations."""
    if verb := first(context.after, K.VERB):
        context.tokens[context.tokens.index(verb)] = verb.but("relative", drop=["finite"])
    return unit.but("out" if prep.word == "to" else "in")


VERBS.rule("ran|spanned|extended|stretched >from|between|MONEY")(
    lambda context, verb: (
        verb.but(kind=K.MEASURE, tags={"range", "verb"}, value="range") if first(context.after[:5], K.MONEY) else None
    )
)


@VERBS.rule(
    "AUX WHEN|NEG.verb|ALL|TERM.also|MEASURE.first|MEASURE.last|NOUN.mod >VERB|AUX|MEASURE|NOUN.one|FIELD|ORDER"
)
def adverb_first(context: Context, auxiliary: Token, adverb: Token) -> Built:
    takes_noun = (
        context.after[0].kind in (K.NOUN, K.MEASURE) and not context.after[0].has("verb") and not auxiliary.has("do")
    )
    return None if takes_noun else [adverb, auxiliary]


@VERBS.rule("instructed|directed|ordered SOURCE.bank to >VERB|NOUN.one", "<SELF.person had SOURCE.bank >VERB|NOUN.one")
def through_the_bank(*_: Token) -> Built:
    return phrase(K.AUX, "do")


@VERBS.rule(f"AUX.do {WHO}? NOUN.one", "VERB.tried|VERB.use to NOUN.one")
def noun_as_verb(_: Context, *matched: Token) -> Built:
    *before, noun = filter(None, matched)
    frame = next((tag[3:] for tag in noun.tags if tag.startswith("as_")), None)
    return [*before, noun.but(kind=K.VERB, tags={frame, *noun.tags & set(CHANNELS)}, value=frame)] if frame else None


VERBS.read_as(K.VERB, "report", "<SELF declared|stated|reported")
VERBS.rule("<AUX.do decline")(lambda *_: phrase(K.VERB, "decline", "declined", value="decline"))


@VERBS.rule("VERB.tried NUMBER? UNIT.times? NOUN.declined? to VERB")
def attempted(context: Context, _tried: Token, *matched: Token) -> Built:
    """Whoever "tried to wire" money failed to. A card may be tried and go through."""
    *adverbs, _to, verb = filter(None, matched)
    by_card = verb.has("debit", "use") or first(context.tokens, K.NOUN, "card")
    failed = first(adverbs, K.NOUN) or not by_card
    times = [token for token in adverbs if token.kind is not K.NOUN]
    context.tokens += times
    return verb.but("tried", *["declined"] * bool(failed))


@VERBS.rule("VERB.use DET? NOUN|SELF.account to VERB")
def used_to(_: Context, _used: Token, _det: Token, means: Token, _to: Token, verb: Token) -> Built:
    return [verb, means.but(prep="via")]


VERBS.rule("VERB.use DET? SELF.account for")(
    lambda _, verb, _the, account, _for: [verb.but(tags={"have"}, value="have"), account.but(prep="on")]
)


@VERBS.rule("AUX.do total|average|number|range")
def measure_as_verb(_: Context, _did: Token, measure: Token) -> Built:
    return measure.but("verb")


VERBS.drop("AUX.do >VERB|SELF|PARTY|NOUN|PRONOUN|DET|MEASURE|FIELD", "AUX.have >AUX.be|ORDER|MEASURE.verb")
VERBS.drop("AUX.do >AUX.have")


@VERBS.rule("AUX.be? WHEN? followed|preceded")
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


@VERBS.rule("AUX.be VERB|MEASURE.verb", "AUX.have VERB", f"AUX.be {WHO} VERB")
def verb_group(context: Context, auxiliary: Token, *matched: Token) -> Built:
    *inverted, verb = matched
    adjective = verb.has("declined", "completed", "tried") and first(context.after[:1], K.NOUN)
    if adjective or (inverted and not first(context.before, K.NEG)):
        return None
    passive = auxiliary.has("be") and not verb.word.endswith("ing")
    return [*inverted, verb.but("finite", *["passive"] * passive, start=auxiliary.start)]


@VERBS.rule("AUX.be|AUX.have")
def main_auxiliary(_: Context, auxiliary: Token) -> Built:
    return auxiliary.but(*["finite"] * (auxiliary.word != "being"), kind=K.VERB)


@VERBS.rule(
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


@VERBS.rule("<PREP|DET|MEASURE.total VERB >NOUN.mass|NOUN.many")
def participle_before_noun(context: Context, verb: Token) -> Built:
    """ "Of wired funds" is "of funds wired"."""
    if (
        not verb.has("send", "receive", "deposit", "withdraw", "credit", "debit", "post")
        or verb.word.endswith("ing")
        or verb.has("finite")
    ):
        return None
    if context.before[-1].has("after", "verb"):
        return None
    context.tokens.insert(context.end + 1, verb.but("relative"))
    return []


VERBS.rule("<NOUN.one to post|clear|settle|arrive >PREP")(
    lambda context, _to, verb: verb.but("relative") if first(context.before, K.MEASURE, "first", "last") else None
)
VERBS.drop("<NOUN.tried to VERB.use")
VERBS.rule("<NOUN.tried to VERB")(lambda _, _to, verb: verb.but("tried", "relative"))
VERBS.drop("<NOUN|CURRENCY|PARTY TERM.alone", where=lambda context: first(context.after, K.MONEY))
VERBS.rule("<!PREP PARTY TERM.alone >VERB")(lambda _, party, _alone: party.but("sole"))


@VERBS.rule("VERB or|and VERB")
def two_verbs(context: Context, left: Token, link: Token, right: Token) -> Built:
    if {left.value, right.value} in (
        {"send", "receive"},
        {"deposit", "withdraw"},
        {"credit", "debit"},
    ) and link.word == "or":
        return left.but(tags=left.tags & {"finite", "passive"} | {"post", "either"}, value="post")
    return None


@VERBS.rule("PRONOUN >VERB.send|VERB.receive|VERB.deposit|VERB.withdraw|VERB.make|VERB.originate|VERB.use")
def pronoun_as_agent(context: Context, _: Token) -> Built:
    verb = context.after[0]
    if verb.has("passive") or (verb.has("originate") and not first(context.after[1:4], K.NOUN)):
        return None
    return phrase(K.UNKNOWN) if first(context.before, K.PARTY) else phrase(K.SELF, "person")


@VERBS.rule(f"<!LINK LINK.that|LINK.which {WHO}? NEG? VERB|MEASURE.verb")
def relative_verb(_: Context, _that: Token, who: Token | None, negation: Token | None, verb: Token) -> Built:
    return None if negation else [*filter(None, [who]), verb.but("relative", drop=["finite"])]


@VERBS.rule("that >NOUN|MEASURE|MONEY|SELF.account|UNIT")
def that_as_article(*_: Token) -> Built:
    return phrase(K.DET, "these", value="these")


@VERBS.rule(
    "in|out >!NOUN|DET|MONEY|NUMBER|PERIOD|COUNTRY|CURRENCY|MEASURE|SELF|UNIT|ALL|TERM|FACT|FIELD|VERB"
    "|PERCENT|NEG|MEMO|LINK.which",
    "out",
)
def particle(_: Context, word: Token) -> Built:
    """ "Came in" and "paid out" give a direction."""
    return phrase(K.NOUN, "mod", "particle", word.word)


VERBS.rule("<VERB in >PERIOD")(lambda context, word: particle(context, word) if context.after[0].prep else None)
