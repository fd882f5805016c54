"""What frames a statement and asserts no fact: the records that it cites, and the writer's opinion of it."""

from sar.checker.phrases.rules import Built, Context, Grammar
from sar.checker.words.tokens import T, Token, first, token

grammar = Grammar()
OPINION, HAVE, NO = token(T.OPINION), token(T.VERB, T.HAVE), token(T.NO, word="no")
WITH = token(T.PREPOSITION, word="with")

grammar.rewrite("<!LINK|PERIOD|NOUN|VERB|DETERMINER|AUX therefore|accordingly|thus|first|finally|lastly , >!HOLDER")
grammar.rule("first ,")(lambda context, *_: [] if not context.before and first(context.after, T.THEN) else None)
grammar.rewrite("finally|ultimately", token(T.THEN, word="later"))
grammar.rewrite("it AUX >on|in >PERIOD")
grammar.rewrite("<PERIOD ,? that")
grammar.rewrite("may be", token(T.HEDGE))
grammar.rewrite("may REPORTS|HAVE|VIEW >TYPOLOGY|a", token(T.VIEW))
grammar.rewrite("in a manner >VIEW")
grammar.rewrite("DETERMINER? FILER|HOLDER 's >SOURCE")
grammar.rewrite("HOLDER|her 's? NORM|profile REPORTS")
# "Wire records show" speaks of wires.
grammar.rewrite("DETERMINER? FILER? 's? NOUN record|records|log|logs REPORTS", token(T.PREPOSITION, word="via"), 3)
grammar.rewrite("according DETERMINER? NOUN SOURCE", token(T.PREPOSITION, word="via"), 2)
grammar.rewrite("<NOUN that? FILER REPORTS|saw in? DETERMINER? SOURCE? >AUX|VERB")
grammar.rewrite("DETERMINER? SOURCE AUX NOT REPORTS|seen|see >any|a|NOUN", HAVE, NO)
grammar.rewrite("NAME did NOT HEDGE in|on DETERMINER? SOURCE|ACCOUNT", HAVE, NO, token(T.NOUN, T.NEUTRAL), WITH, 0)
grammar.rewrite("HEDGE in|on DETERMINER SOURCE", token(T.VERB, T.MOVE))
grammar.rewrite("<NOUN|first|last HEDGE >in|on|ORDER|between >PERIOD", token(T.VERB, T.MOVE))
grammar.rewrite("AUX+HAVE but to >VERB|AS_VERB", token(T.AUX, word="did"), token(T.NOT, T.EVER, word="never"))
grammar.rewrite("PREPOSITION none_but", token(T.ONLY, word="only"), 0)
grammar.rewrite("<ACCOUNT AUX|BE AUX? dormant", HAVE, NO, token(T.NOUN, T.NEUTRAL))
grammar.rewrite("<no any|a")
grammar.rewrite("from CURRENCY NUMBER up_to", 0, 1, 2, token(T.PREPOSITION, word="to"))
grammar.rewrite("FILER consider|considers|believes|deems", token(T.HEDGE))
grammar.rewrite("<HEDGE that")
grammar.rewrite("<HEDGE these|the NOUN+VAGUE to? AUX?")
grammar.rewrite("<VIEW the use|used of")
grammar.rewrite("with QUALITY", OPINION)
grammar.rewrite("<VIEW a|HEDGE HEDGE? PATTERN? of? >TYPOLOGY")
grammar.rewrite("TYPOLOGY ,? and|or|, a? HEDGE? TYPOLOGY", 0)
grammar.rewrite("TYPOLOGY activity|PATTERN", 0)
grammar.rewrite("AUX|did? not? HEDGE? not? VIEW TYPOLOGY", OPINION)
grammar.rewrite("AUX? HEDGE a? TYPOLOGY", OPINION)
grammar.rewrite("AUX? HEDGE QUALITY", OPINION)
grammar.rewrite("AUX QUALITY", OPINION)
# The figure that follows says how modest.
grammar.rewrite("<NOUN|ACCOUNT AUX modest , >TOTAL|EXHAUSTIVE|RANGE|AVERAGE")
grammar.rewrite("<NOUN|PATTERN|,|which|and QUALITY >!NOUN|MODIFIER", OPINION)
grammar.rewrite("<OPINION for HOLDER|ACCOUNT")
grammar.rewrite("<VIEW+NORM DETERMINER? HOLDER? 's? >NORM|occupation|EXPECTED")


@grammar.rule("AUX|did? not? HEDGE? VIEW+NORM NORM|occupation|EXPECTED")
def against_the_profile(context: Context, *words: Token) -> Built:
    """Nothing is inconsistent with an occupation where none is on file, so the field stays to be proved."""
    quoted = context.after and context.after[0].word in ("of", "as")
    return [OPINION, words[-1].but(*([] if quoted else [T.NORM])) if words[-1].has(T.FIELD) else None]


@grammar.rule("DETERMINER? PATTERN of?", "the|these NOUN+VAGUE+NEUTRAL >OPINION")
def what_is_judged(context: Context, *_: object) -> Built:
    return [] if first(context.after, T.OPINION) else None


grammar.rewrite("transactions >OPINION")


grammar.rewrite("DETERMINER? FILER >OPINION|declined|returned|approved|rates|risk_rating|classifies")
grammar.rewrite("according DETERMINER? SOURCE|NORM|profile")
grammar.rewrite("<VERB|high_risk|risk by FILER")


@grammar.rule("because")
def gives_a_reason(context: Context, _because: Token) -> Built:
    """The ledger can bear out the reason for an opinion, and never the cause of a payment."""
    return None if context.before and context.before[-1].has(T.OPINION, T.LINK) else token(T.UNKNOWN)


grammar.rewrite("DETERMINER? SOURCE of|for ACCOUNT|accounts >REPORTS >that")
grammar.rewrite("REPORTS that")
grammar.rewrite("AUX REPORTS >!VERB|FIELD|with|as", token(T.VERB, T.MOVE, T.FINITE))


@grammar.rule("DETERMINER? SOURCE of|for? DETERMINER? activity?")
def cited_records(context: Context, _the: object, source: Token, of: Token, the: Token, activity: Token) -> Built:
    """ "A review of the account found" says no more than what it found."""
    before = context.before[-1] if context.before else None
    if before and not before.has(T.LINK, T.PERIOD) and before.word not in ("in", "on"):
        return None
    if source.has(T.BANK) and before and before.word in ("in", "on"):
        return None
    if source.has(T.FILER) and not (context.after and context.after[0].has(T.REPORTS)):
        # "The bank sent $500" is not about the customer. Only "the bank found that" has lost its verb.
        return [] if context.after and context.after[0].start > source.end + len(" found that") else None
    if context.after and context.after[0].word in ("followed", "covered", "review_period"):
        return None
    return [the if not activity else None]


grammar.rewrite("<!HOLDER|ACCOUNT|NAME|NOUN|PERIOD|which|MONEY|ID|KIND|ALL|not|AUX|FIELD REPORTS")
