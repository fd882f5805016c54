"""Turns of phrase that stand for plainer ones. Last of all, each article and preposition joins its token."""

from decimal import Decimal

from sar.checker.phrases.rules import Built, Context, Grammar, phrase
from sar.checker.proof.facts import Fact
from sar.checker.words.quantities import Quantity
from sar.checker.words.tokens import K, Token, first, of_kind

IDIOMS = Grammar()

# Everyday words in a sense that is no payment: credit that is lent, and a card that is stopped.
IDIOMS.read_as(K.UNKNOWN, "loan", "<VERB credit >!NOUN|MEASURE|of|MONEY")
IDIOMS.read_as(
    K.UNKNOWN, "stop", "blocked", where=lambda context: any(t.tags == {"mass", "card"} for t in context.tokens)
)


@IDIOMS.rule("<MONEY|NUMBER|NOUN|PERIOD|LINK.comma PREP.against >NOUN|MONEY|NUMBER|MEASURE")
def contrast(*_: Token) -> Built:
    return phrase(K.LINK, "and", "contrast")


@IDIOMS.rule("<!NOUN|VERB|PRONOUN|PERIOD|MONEY|SELF|PARTY|PREP ALL|NEG.none|NUMBER >VERB|MEASURE.verb")
def of_them_understood(context: Context, quantifier: Token) -> Built:
    """ "…, and each was under $10,000" is each of them."""
    if (context.before and not context.before[-1].has("and", "stop")) or first(context.after, K.MEASURE, "count"):
        return None
    return [quantifier, phrase(K.PRONOUN, "many", "understood", at=quantifier).but(prep="of")]


@IDIOMS.rule("between DET? SELF and PARTY", "between PARTY and DET? SELF")
def between_the_two(_: Context, *matched: Token) -> Built:
    return [token.but(prep="with") for token in matched if token and token.kind in (K.SELF, K.PARTY)]


IDIOMS.rule("<SELF.person and PARTY >transacted|dealt")(lambda _, _and, party: party.but(prep="with"))


@IDIOMS.rule("TERM.other_side of?")
def other_side(_: Context, side: Token, _of: Token) -> Built:
    return phrase(K.UNIT, "party", "one", *side.tags & {"in", "out"})


IDIOMS.drop("<NOUN|CURRENCY TERM.only >,", where=lambda context: not first(context.before, K.VERB))


@IDIOMS.rule("PREP PARTY|COUNTRY|BANK|NOUN TERM.only", "PREP PARTY|COUNTRY|BANK|NOUN TERM.alone")
def only_after(context: Context, prep: Token, what: Token, only: Token) -> Built:
    return [only.but(tags={"only"}), prep, what] if not context.after else None


@IDIOMS.rule("<LINK.comma DET? SELF.numbered >LINK")
def account_in_a_heading(context: Context, _the: Token, account: Token) -> Built:
    """ "Wires to Acme, account 1234: $500" is shorthand, in which the subject's account stands by itself."""
    return None if first(context.tokens, K.VERB) else account.but(prep="on")


IDIOMS.drop("<NOUN TERM.possessive >MEASURE.share")
IDIOMS.drop("ALL.both >DET.a|VERB", where=lambda context: first(context.after, K.LINK, "and"))
IDIOMS.drop("<MEASURE.first|MEASURE.last known")
IDIOMS.rule("DET.following >PREP|LINK")(lambda *_: phrase(K.NOUN, "many", "neutral"))
IDIOMS.read_as(K.SELF, "person", "her >PREP")
IDIOMS.read_as(K.DET, "a", "one such")


@IDIOMS.rule("DET.another >PREP", "one >for", "the other >for|of|on")
def another_one(_: Context, word: Token, *_other: Token) -> Built:
    return phrase(K.NOUN, "one", "vague").but(det="another" if word.kind is K.DET else "a")


IDIOMS.rule("despite >NUMBER|MONEY|DET|NOUN")(
    lambda context, _: None if context.before or first(context.after, K.FIELD) else phrase(K.LINK, "and", "leading")
)


@IDIOMS.rule("TERM.excluding >VERB")
def apart_from_doing(context: Context, _: Token) -> Built:
    return phrase(K.LINK, "and", "leading") if not context.before and context.after[0].word.endswith("ing") else None


@IDIOMS.rule("<!VERB TERM.only|TERM.nobody_but PARTY >VERB")
def only_that_party(_: Context, *matched: Token) -> Built:
    return next(token for token in matched if token.kind is K.PARTY).but("sole")


@IDIOMS.rule("TERM.only >PREP|NOUN|PARTY|COUNTRY|DET")
def only_as_all(context: Context, _: Token) -> Built:
    verb = first(context.before, K.VERB)
    return phrase(K.ALL, "floating") if verb and not first(context.before, K.NEG) else None


@IDIOMS.rule("<VERB.be ALL >NOUN")
def were_all(context: Context, word: Token) -> Built:
    return word.but("floating") if first(context.before, K.NOUN, "many") else None


@IDIOMS.rule("ALL ,")
def all_at_the_head(context: Context, word: Token, _comma: Token) -> Built:
    """ "Without exception, the wires were…" is "the wires all were…"."""
    verb = first(context.after, K.VERB, "finite") or next(reversed(of_kind(context.after, K.VERB)), None)
    if context.before or not verb:
        return None
    context.tokens.insert(context.tokens.index(verb), word.but("floating"))
    return []


@IDIOMS.rule("(|—|– >MONEY|PERIOD|PREP")
def list_in_brackets(context: Context, opening: Token) -> Built:
    """ "Two wires ($5 and $6) were sent" is "two wires were sent: $5 and $6"."""
    after = context.after
    end = next((at for at, token in enumerate(after) if token.word in (")", "—", "–")), 0)
    listed, rest = after[:end], after[end + 1 :]
    if len(of_kind(listed, K.MONEY)) < 2 or not first(context.before, K.NOUN, "many") or not first(rest, K.VERB):
        return None
    context.tokens[context.end :] = [*rest, opening.but(tags={"colon"}, word=":"), *listed]
    return []


@IDIOMS.rule("—|–|- >MONEY|PERIOD")
def dash_before_a_list(context: Context, dash: Token) -> Built:
    lone = sum(token.word == dash.word for token in context.tokens) == 1
    listing = first(context.before, K.NOUN, "many") and len(of_kind(context.after, K.MONEY)) > 1
    return dash.but(tags={"colon"}) if lone and listing else None


@IDIOMS.rule("<PREP.from|PREP.to it|them")
def that_party(context: Context, _: Token) -> Built:
    return phrase(K.UNIT, "party", "one").but(det="these") if first(context.before, K.PARTY) else None


@IDIOMS.rule("<MONEY|NUMBER , or PERCENT , >of", "<MONEY|NUMBER ( PERCENT ) >of")
def share_in_passing(context: Context, comma: Token, *matched: Token) -> Built:
    """ "$5, or 10%, of the credits" is "$5 of the credits, or 10%"."""
    context.tokens += [comma, matched[-2]]
    return []


IDIOMS.rule("<PERCENT|MONEY of that >!NOUN|MEASURE|MONEY")(
    lambda _, of, that: [of, that.but(kind=K.PRONOUN, tags={"one"})]
)
IDIOMS.rule("NEG.unfound")(
    lambda _, word: [word.but(tags={"verb"}), phrase(K.VERB, "post", "finite", value="post", at=word)]
)
IDIOMS.rule("for PARTY|COUNTRY >,")(lambda context, _for, who: None if context.before else who.but(prep="with"))
IDIOMS.drop("<VERB any >PREP")
IDIOMS.read_as(K.PREP, "of", "<counterparty to >DET", where=lambda context: first(context.after[:3], K.NOUN))


@IDIOMS.rule("ALL.everything")
def everything(_: Context, word: Token) -> Built:
    return [word.but(tags=()), phrase(K.NOUN, "mass", "vague", "activity", at=word)]


@IDIOMS.rule("VERB.be NEG.idle")
def idle(_: Context, verb: Token, word: Token) -> Built:
    activity = phrase(K.NOUN, "mass", "vague", "activity", at=word)
    return [verb.but(tags={"have", "finite"}, value="have"), word.but(tags={"determiner"}), activity]


@IDIOMS.rule("NEG.lacking")
def lacking(_: Context, word: Token) -> Built:
    return [phrase(K.VERB, "have", "finite", value="have", at=word), word.but(tags={"determiner"})]


@IDIOMS.rule("VERB.be NEG.absent from?")
def absent(_: Context, verb: Token, word: Token, place: Token | None) -> Built:
    return [word.but(tags={"verb"}), verb, *([place.but(value="in", tags={"in"}, word="in")] if place else [])]


IDIOMS.rule("NEG.fruitless")(
    lambda _, word: [word.but(tags={"verb"}), phrase(K.VERB, "be", "finite", value="be", at=word)]
)
IDIOMS.read_as(K.WHEN, "later", "<VERB.come|VERB.move back", where=lambda context: first(context.after, K.PARTY))
IDIOMS.read_as(K.DET, "these", "the TERM.same >UNIT.party|UNIT.country|UNIT.bank")
IDIOMS.drop("in DET? SOURCE", "TERM.not_only")
IDIOMS.drop("<LINK.and TERM.again >PREP|PERIOD")
IDIOMS.drop("<MEASURE.max|MEASURE.min|MEASURE.first|MEASURE.last|MEASURE.only one >!NOUN|UNIT|of")


@IDIOMS.rule("DET? TERM.memo of|on|for|in?")
def memo_named_early(context: Context, *_: Token) -> Built:
    """ "The memo on the wire reads …" """
    return [] if first(context.after, K.MEMO, "quoted") else None


@IDIOMS.rule("NEG.nothing")
def nothing(_: Context, word: Token) -> Built:
    return [word.but(tags={"determiner"}), phrase(K.NOUN, "mass", "vague", "activity", at=word)]


@IDIOMS.rule("ALL.both >NOUN|DET|of")
def both_as_two(context: Context, word: Token) -> Built:
    if first(context.after[:1], K.NOUN, "list"):
        return []
    two = phrase(K.NUMBER, "counts", value=Quantity(Decimal(2)), at=word)
    return [word.but(drop=["both"]), two] if context.after[0].kind is K.NOUN else None


@IDIOMS.rule("NUMBER TERM.old", "aged|age NUMBER")
def age(_: Context, *matched: Token) -> Built:
    number = next(token for token in matched if token.kind is K.NUMBER)
    return phrase(K.FACT, "stated", "age").but(asides=(Fact("age", number.value),))


@IDIOMS.rule("PREP.against|PREP.with DET? FILLER.profile? >FIELD.expected|FIELD.occupation|FACT.occupation")
def profile_in_passing(*_: Token) -> Built:
    return phrase(K.LINK, "comma")


IDIOMS.read_as(
    K.FIELD, "occupation", "DET.the FACT.business", where=lambda context: first(context.after, K.FACT, "occupation")
)
IDIOMS.drop("FILLER.profile >FIELD|FACT|MEASURE", "<FIELD|FACT FILLER.profile")
IDIOMS.drop("FILLER.onboarding", where=lambda context: first(context.tokens, K.FIELD, "expected", "occupation"))


@IDIOMS.rule("DET.the MEASURE.total|MEASURE.average|MEASURE.value")
def their_total(_: Context, det: Token, measure: Token) -> Built:
    return [measure.but(det="the"), phrase(K.PRONOUN, "many", at=det).but(prep="of")] if det.word == "their" else None


IDIOMS.drop("<MEASURE.total|MEASURE.value :", "<VERB.be FILLER.profile >as|at")
IDIOMS.read_as(
    K.VERB, "be", ": >NUMBER",
    where=lambda context: len(context.after) == 1
    and (first(context.before, K.MEASURE, "count") or first(context.before[:2], K.UNIT, "many")),
)  # fmt: skip


@IDIOMS.rule("DET >!LINK|PREP|VERB|ORDER|DET")
def article(context: Context, det: Token) -> Built:
    if not context.after:
        return None
    if context.after[0].isa(K.UNIT, "bank", "account") and (det.has("own") or det.word in ("his", "her")):
        # The ledger does not say whose an outside bank or account is, beyond its holder's name.
        return phrase(K.UNKNOWN)
    if context.after[0].isa(K.SELF, "person") and (det.has("own") or det.word in ("his", "her", "its", "their")):
        # "Her client" is somebody else.
        return phrase(K.UNKNOWN)
    context.tokens[context.end] = context.after[0].but(*det.tags & {"following"}, det=det.value, start=det.start)
    return []


IDIOMS.rule("DET.these")(lambda _, word: phrase(K.PRONOUN, "one" if word.word == "this" else "many"))


@IDIOMS.rule("PREP >!LINK|PREP|VERB|ORDER")
def preposition(context: Context, prep: Token) -> Built:
    if not context.after or (context.after[0].prep and context.after[0].kind is not K.PERIOD):
        return None
    governed = context.after[0]
    if governed.isa(K.NOUN, "one") and prep.has("to") and not governed.det and first(context.before[-1:], K.VERB):
        # "Has to wire" is a verb, and no payment.
        return None
    if governed.isa(K.NOUN, "mod") and not governed.has("foreign", "domestic", "in", "out") and prep.has("to", "from"):
        return None
    if (
        governed.isa(K.NOUN, "card", "check", "cash")
        and not governed.has("in", "out", "neutral")
        and prep.has("for")
        and first(context.before, K.VERB, "paying")
    ):
        # To pay for a check is not to pay by one.
        return None
    if governed.kind is K.MONEY and prep.has("by") and first(context.before[-1:], K.VERB, "debit", "credit"):
        return []
    if governed.kind is K.MONEY and prep.has("by", "via", "through") and first(context.after[1:2], K.NOUN, "one"):
        # In "by a $5 wire" the preposition belongs to the wire.
        prep = prep.but(value="with")
    if governed.isa(K.NOUN, "one") and prep.has("by", "via") and not governed.det:
        # "By wire" says how, and not how many.
        governed = governed.but("mass", drop=["one"])
    context.tokens[context.end] = governed.but(*prep.tags & {"lasting", "endpoint"}, prep=prep.value, start=prep.start)
    return []
