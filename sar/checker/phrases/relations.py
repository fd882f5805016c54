"""Owners, signers, attorneys and relatives. Each way to say it becomes a FACT beside the person."""

from sar.checker.phrases.rules import Built, Context, Grammar
from sar.checker.proof.facts import Fact, Stake
from sar.checker.words.tokens import T, Token, first, token

grammar = Grammar()
WHO, PERSON = "HOLDER|ACCOUNT|PARTY", "PARTY|CONDUCTOR"
IS, OF, OWNER = token(T.AUX), token(word="of"), token(T.RELATION, word="owner")

grammar.rewrite(f"<{PERSON} AUX REPORTS|recorded as >DETERMINER|RELATION|HOLDER", IS)
grammar.rewrite(f"<{PERSON} holds|AUX+HAVE >attorney", IS)
grammar.rule("only|sole owner")(lambda _, _only, owner: owner.but(T.SOLE))
grammar.rewrite(f"{WHO} 's RELATION ,|AUX? {PERSON} ,?", 4, IS, 2, OF, 0)
grammar.rewrite(f"the RELATION of|on {WHO} ,|AUX {PERSON} ,?", 5, IS, 1, OF, 3)
grammar.rewrite(f"<AUX|, {WHO} 's RELATION", 2, OF, 0)
grammar.rewrite(f"DETERMINER? RELATION ,|AUX? {PERSON} ,?", 3, IS, 1)
grammar.rewrite(f"HOLDER AUX held_by {PERSON}", 3, IS, OWNER, OF, 0)
grammar.rewrite(f"HOLDER AUX all|only held_by {PERSON}", 4, IS, OWNER.but(T.SOLE), OF, 0)
grammar.rewrite(f"HOLDER AUX owns PERCENT by {PERSON}", 5, IS, 3, OWNER, OF, 0)
grammar.rewrite(f"<HOLDER and PERCENT by {PERSON}", 0, 3, IS, 1, OWNER)
grammar.rewrite(f"<{PERSON} owns HOLDER", IS, OWNER, OF, 1)
grammar.rewrite(f"<{PERSON} owns|holds the? REST? PERCENT >!of", IS, 3, OWNER)
grammar.rule(f"<{PERSON} owns PERCENT of HOLDER")(lambda _, _owns, share, of, whose: [IS, share, OWNER, of, whose])


@grammar.rule(
    f"{PERSON} AUX|, DETERMINER? PERCENT? RELATION of|on|for|over {WHO} ,?",
    f"{PERSON} AUX|, DETERMINER? PERCENT? RELATION >!of|on|for|over",
)
def relation(context: Context, person: Token, _is: Token, _the: object, share: Token | None, *rest: Token) -> Built:
    """Where the words do not say whose owner or signer, it is the subject's."""
    kind, whose = rest[0], first(filter(None, rest), T.HOLDER, T.ACCOUNT, T.PARTY)
    if whose and not (whose.value and whose.value[0].accounts):
        return None
    accounts = whose.value[0].accounts if whose else context.cast.main.accounts
    stake = Stake(person.value[0].text, share.value if share else None, kind.has(T.SOLE))
    return [person, token(T.FACT, value=(Fact(f"relation:{kind.word}", stake, accounts),))]


grammar.rewrite("owns", token(T.FIELD, word="holds"))
