"""The grammar of citing the records, and of other framing that asserts nothing."""

from itertools import takewhile

from sar.checker.phrases.rules import Built, Context, Grammar, phrase
from sar.checker.words.atoms import keys
from sar.checker.words.lexicon import vocabulary
from sar.checker.words.tokens import K, Token, first, of_kind

FILLERS = Grammar()
FRAMING = Grammar()

FILLERS.rule("VERB.engaged >FACT.occupation")(lambda *_: phrase(K.FIELD, "occupation", value="occupation"))
FILLERS.rule("anticipated|anticipates|expected|expects|projected MONEY in|of? MEASURE.monthly NOUN.vague|volume?")(
    lambda _, verb, money, *_rest: [phrase(K.FIELD, "expected", value="expected", at=verb), money]
)


@FILLERS.rule("<SELF.named ( hereinafter? MEMO.quoted )")
def defined_term(context: Context, _open: Token, _word: Token, term: Token, _close: Token) -> Built:
    words = keys(term.value)
    entry = context.subject.names.entries.get(words) or vocabulary().entries.get(words)
    return [] if entry and entry.kind is K.SELF else None


@FILLERS.rule("MEMO.quoted")
def quotation(context: Context, words: Token) -> Built:
    """Quotation marks alone make no memo, or `no "cash" was deposited` would be true of any account."""
    announced = any(token.has("memo") or token.word.startswith("read") for token in context.tokens)
    return None if announced or words.value.lower() in context.subject.memos else phrase(K.UNKNOWN)


@FILLERS.rule("LINK.part >NOUN|NUMBER")
def of_these_rows(context: Context, words: Token) -> Built:
    """In "the largest of these wires", the words begin no clause."""
    if not words.word.endswith(("these", "those")) or not first(context.after[:2], K.NOUN):
        return None
    return [words.but(kind=K.PREP, tags={"of"}, value="of", word="of"), phrase(K.DET, "these", value="these", at=words)]


FILLERS.rule("LINK.exhaustive PREP? PERIOD :")(lambda _, link, *rest: [*filter(None, rest[:-1]), link])
FILLERS.drop("on DET.following UNIT.day", where=lambda context: first(context.after, K.LINK, "colon"))
FILLERS.drop("FILLER.asked", where=lambda context: first(context.tokens, K.NOUN, "out"))
FILLERS.drop("FILLER.empty", "<NOUN|PERIOD|SELF|TERM FILLER.in_hand")


def _opens(context: Context) -> bool:
    return all(token.has("stop") for token in context.before[-1:])


def _tells_of_a_payment(statement: list[Token]) -> bool:
    """Whether something is said to have happened, as against a judgement, a profile fact or a figure."""
    clause = list(takewhile(lambda token: token.kind is not K.LINK, statement))
    if first(clause, K.VIEW) or first(clause, K.HEDGE):
        return False
    acts = any(not verb.has("be", "have", "report") for verb in of_kind(statement, K.VERB))
    names_one = first(statement, K.NOUN, "one") or (first(statement, K.NOUN) and first(statement, K.PERIOD, "day"))
    return bool(acts or names_one or (first(statement, K.MONEY) and first(statement, K.PERIOD, "day")))


FILLERS.drop("FILLER.opening ,?", where=_opens)
FILLERS.drop("FILLER.reason ,?", where=lambda context: _opens(context) and not _tells_of_a_payment(context.after))


@FILLERS.rule("FILLER.step ,?", "first ,", "first >VERB.come|MONEY")
def step(context: Context, word: Token, *_: Token) -> Built:
    """ "First" and "finally" order the argument, unless a payment follows. Then they order events."""
    if not _opens(context):
        return None
    if not _tells_of_a_payment(context.after):
        return []
    if word.has("closing"):
        return phrase(K.WHEN, "later", value="later")
    goes_on = first(context.after, K.WHEN, "later") or first(context.after, K.ORDER, "earlier")
    return [] if goes_on else phrase(K.UNKNOWN)


FILLERS.read_as(K.WHEN, "later", "<LINK.and|SELF FILLER.closing >VERB")


@FILLERS.rule("TERM.aside >,")
def aside(context: Context, word: Token) -> Built:
    """At the head of a statement it changes the subject. "Meanwhile" can also say when, so it needs dates beside it."""
    times = word.word == "meanwhile" and (context.before or not first(context.after, K.PERIOD))
    return word.but("also") if _opens(context) and not (times and _tells_of_a_payment(context.after)) else None


@FILLERS.rule("DET.later")
def a_later_one(context: Context, words: Token) -> Built:
    """ "Sent a later wire" is "later sent a wire"."""
    start = max((at + 1 for at, token in enumerate(context.before) if token.kind in (K.LINK, K.ORDER)), default=0)
    context.insert(start, phrase(K.WHEN, "later", value="later", at=words))
    return words.but(drop=["later"])


FILLERS.rule("PARTY ,? TERM.among_others")(lambda _, party, *_rest: party.but("among_others"))
# Beside a figure or a denial these widen the claim. Alone, "sent funds by every channel" is a claim of its own.
FILLERS.drop(
    "FILLER.any_channel",
    where=lambda context: any(token.kind in (K.MONEY, K.NUMBER, K.NEG) for token in context.tokens),
)


@FILLERS.rule("FILLER.ever")
def at_any_time(context: Context, _: Token) -> Built:
    """ "Not… ever" reaches beyond the review period, as "never" does."""
    context.tokens[:] = [token.but("ever") if token.kind is K.NEG else token for token in context.tokens]
    return []


@FILLERS.rule("FILLER.in_order")
def in_order_of_date(context: Context, _: Token) -> Built:
    days = [period.value for period in of_kind(context.tokens, K.PERIOD, "day")]
    return [] if len(days) >= max(2, len(of_kind(context.after, K.MONEY))) and days == sorted(days) else None


FRAMING.read_as(
    K.VERB, "have", "<SOURCE|SELF.account|LINK|NOUN|PERIOD records|logs >DET|NUMBER|MONEY|NOUN|NEG|SELF|PARTY|that"
)
FRAMING.drop(
    "DET? SOURCE TERM.possessive >SOURCE",
    "DET >SOURCE",
    "<SOURCE SOURCE",
    "TERM.there >AUX|VERB.be|VERB.post|VERB.have",
    "<AUX TERM.there",
    "<PERIOD TERM.alone",
)
FRAMING.drop(
    "TERM.there", where=lambda context: not any(t.kind in (K.COUNTRY, K.BANK, K.PARTY) for t in context.before)
)
FRAMING.drop("<SOURCE of >NOUN|DET|ALL|SELF|CURRENCY", "TERM.counting")


FRAMING.drop("<SOURCE TERM.possessive SOURCE")
FRAMING.rule("SOURCE TERM.possessive NOUN >SOURCE")(lambda _, _owner, _of, kind: [kind])


@FRAMING.rule("PREP.according DET? NOUN SOURCE")
def records_of_a_kind(_: Context, _prep: Token, _det: Token, kind: Token, _source: Token) -> Built:
    """What "wire records" show went by wire."""
    return kind.but("mass", drop=["one"], prep="via")


FRAMING.read_as(K.VERB, "report", "<SELF list", where=lambda context: first(context.before, K.SOURCE))
FRAMING.rule("<SOURCE NEG.unseen")(
    lambda _, word: [word.but(tags={"verb"}), phrase(K.VERB, "report", value="report", at=word)]
)
FRAMING.rule("<DET.a payment|wire|deposit history")(
    lambda _, kind, _history: kind.but("mass", "activity", drop=["one"])
)
FRAMING.read_as(
    K.VERB,
    "report",
    "<SOURCE list|put|sets|set",
    "<SOURCE will note|see|find",
    "<SOURCE.people flagged|located|tallied",
)
FRAMING.read_as(K.VERB, "have", "<SOURCE holds|hold >NUMBER|NEG|NOUN", "<SOURCE includes|included|include")
FRAMING.read_as(K.VERB, "post", "<SOURCE.bank executed|effected")
FRAMING.read_as(
    K.UNKNOWN, "witness", "SOURCE.staff|SELF.person observed|saw|witnessed", "SOURCE.bank|SOURCE.staff confirmed >!that"
)


@FRAMING.rule("<AUX.be confirmed|documented|disclosed|reviewed|examined|analyzed|analysed|substantiated|corroborated")
def vetted(context: Context, _: Token) -> Built:
    """A record may confirm or disclose a payment. That one "was confirmed" is something that people did."""
    source = first(context.after[:3], K.SOURCE)
    by_record = not source.has("people", "bank") if source else first(context.after[:1], K.PREP, "as")
    return None if by_record else phrase(K.UNKNOWN)


@FRAMING.rule("failed")
def failed_verification(context: Context, word: Token) -> Built:
    return word.but(kind=K.FACT, tags={"kyc"}) if first(context.tokens, K.FIELD, "kyc") else None


@FRAMING.rule("SOURCE for|on|of? DET? SELF >VERB.report|VERB.have|PERIOD|PREP|AUX")
def records_of(_: Context, source: Token, _prep: Token, _det: Token, whose: Token) -> Built:
    return [source, whose.but(prep="on")] if not source.has("bank") else None


@FRAMING.rule("PREP.according|in|upon|by|on|at|with SOURCE")
def citation(context: Context, prep: Token, source: Token) -> Built:
    """What staff say, or do with a payment, is not in the ledger. What they found in it is."""
    found = prep.has("by") and first(context.before[-1:], K.VERB, "report")
    if source.has("people") and not found and (source.has("staff") or not prep.has("according")):
        return None
    return [] if source.has("bank") or prep.word not in ("at", "with") else None


@FRAMING.rule("VERB.report|VERB.have that")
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


FRAMING.drop("SOURCE.cited")


@FRAMING.rule("<SOURCE followed DET? >FIELD.alert")
def prompted_by_alert(*_: Token) -> Built:
    return phrase(K.FIELD, "raised", value="raised")


@FRAMING.rule("when >SELF|PARTY")
def when_it_paid(context: Context, _: Token) -> Built:
    """ "When Acme paid $5, the bank was Alpha" gives a detail of that one payment."""
    after = context.after
    at = next((at for at, token in enumerate(after) if token.isa(K.UNIT, "in", "out")), 0)
    if context.before or at < 2 or [token.word for token in after[at - 2 : at]] != [",", "the"]:
        return None
    context.tokens[context.end + at - 2] = after[at - 2].but(tags={"stop"})
    return [] if first(after[:at], K.MONEY) else phrase(K.UNKNOWN)


@FRAMING.rule("it AUX.be")
def cleft(context: Context, *_: Token) -> Built:
    that = next((token for token in context.after if token.word in ("that", "who")), None)
    if context.before or not that:
        return None
    context.tokens.remove(that)
    return []
