"""What only a memo can tell: its own words, a payment's purpose, and which app or machine was used."""

import re
from dataclasses import replace

from sar.checker.phrases.rules import Built, Context, Grammar
from sar.checker.proof.conditions import Condition, Values
from sar.checker.subject import Cast
from sar.checker.words.atoms import keys
from sar.checker.words.tokens import Name, T, Token, first, token

grammar = Grammar()
BRANDS = ("zelle", "venmo", "cash app", "paypal")
BRAND_FIRST = re.compile(rf"^(?:{'|'.join(BRANDS)})\b", re.IGNORECASE)
FIELDS = re.compile(r"[:;|]| [-–/] ")
MEMO = token(T.MEMO, word="memo")


def _every_memo(cast: Cast) -> set[str]:
    return cast.main.values("memo").union(*(one.values("memo") for one in cast.others))


def mentioning(cast: Cast, words: str) -> Values:
    """The memos in which a word opens with `words`, a regular expression that PostgreSQL reads too."""
    pattern = re.compile(rf"(?<!\w)(?:{words})", re.IGNORECASE)
    return Values("memo", frozenset(filter(pattern.search, _every_memo(cast))), pattern=pattern.pattern)


def _is_quoted(memo: str, wanted: str) -> bool:
    """The memo "Zelle: rent" reads "rent" too."""
    return keys(wanted) in map(keys, [memo, *FIELDS.split(memo), BRAND_FIRST.sub("", memo)])


grammar.rewrite("any >“”")
grammar.rewrite("<MEMO as >a|UNKNOWN|PURPOSE")
grammar.rewrite("<CITING a >“”")
grammar.rewrite("say|says >“”", token(T.VERB, T.BE))
grammar.rewrite("noting|stating|for >“”", MEMO)
grammar.rule("no MEMO >!“”|of|CITING|AUX|VERB|that|which")(
    lambda context, *_: token(
        T.CONDITION, value=(Condition("memo", (mentioning(context.cast, r"\S"),), "with no memo", negated=True),)
    )
)
grammar.rewrite("reference >“”", token(T.MEMO, T.CITING, word="memo"))
grammar.rule("“” ,? and|or? “”")(lambda _, left, _comma, _and, right: left.but(value=left.value + right.value))


@grammar.rule("<CITING a? UNKNOWN|PURPOSE DIGITS|ID? >!UNKNOWN|NOUN")
def unquoted(_: Context, _a: object, *words: Token | None) -> Built:
    return token(T.QUOTE, word="“”", value=(" ".join(one.word for one in words if one),))


@grammar.rule("DETERMINER? MEMO on|of|for|accompanying >DETERMINER|ALL|NOUN|PERIOD")
def memo_named_first(context: Context, *_: object) -> Built:
    """ "The memo on the wire read …" is "the wire read …"."""
    is_subject = not first(context.before, T.VERB, T.AUX)
    return [] if is_subject and first(context.after, T.QUOTE, T.UNKNOWN, T.PURPOSE) else None


grammar.rewrite("HAVE|gave “” as DETERMINER reason", MEMO, token(T.VERB, T.BE), 1)
grammar.rewrite("“” given|REPORTS|recorded? as the|her reason|MEMO", MEMO, 0)
grammar.rule("“” in|on the|her MEMO")(
    lambda context, quote, *_: quote if first(context.before[-1:], T.MEMO) else [MEMO, quote]
)


@grammar.rule("<!MEMO AUX|BE|REPORTS colon|,? “”")
def reads(context: Context, verb: Token, _colon: object, quote: Token) -> Built:
    return [MEMO, verb.but(T.BE), quote] if first(context.before, T.NOUN) else None


@grammar.rule("with? DETERMINER? MEMO AUX|BE|of|colon|as|including? “”", "DETERMINER? “” MEMO")
def memo(context: Context, *matched: Token | None) -> Built:
    words = list(filter(None, matched))
    quote, verb = first(words, T.QUOTE), first(words, T.CITING, T.AUX, T.VERB)
    assert quote

    def option(wanted: str) -> Values:
        if first(words, T.CITING):
            return mentioning(context.cast, re.escape(wanted.removesuffix("s")))
        inside = mentioning(context.cast, re.escape(wanted)).accepted
        return Values("memo", frozenset(one for one in inside if _is_quoted(one, wanted)), unsure=inside)

    label = "with the memo " + " or ".join(f'"{one}"' for one in quote.value)
    condition = token(T.CONDITION, T.MEMO, value=(Condition("memo", tuple(map(option, quote.value)), label),))
    return [token(T.VERB, T.HAVE, word=verb.word) if verb else None, condition]


@grammar.rule("the UNKNOWN party?", "UNKNOWN >NOUN")
def by_its_trade(context: Context, *words: Token | None) -> Built:
    """ "The casino" and "casino charges" are of the one party whose name says so."""
    word, main = first(filter(None, words), T.UNKNOWN), context.cast.main
    assert word
    names = [one for one in main.values("party") if word.word in keys(one)[1:]]
    if len(names) != 1 or word.has(T.INTENT) or not word.word.isalpha():
        return None
    if first(context.after[:1], T.NOUN, T.UNKNOWN) and mentioning(context.cast, re.escape(word.word)).accepted:
        return None  # A memo's own words come first.
    accounts = sorted({row.counterparty for row in main.rows if row.party == names[0] and row.counterparty})
    party = token(T.NAME, T.PARTY, T.LOOSE, value=(Name(names[0], {"party": frozenset(names)}, tuple(accounts)),))
    describes = first(context.after[:1], T.NOUN)
    return [words[0] if words[0] is not word else None, party.but(T.INNER)] if describes else party


grammar.rewrite("<her|'s pay", token(T.NOUN, T.PURPOSE, word="payroll|salary|wage|paycheck"))


@grammar.rule("PURPOSE")
def purpose(context: Context, word: Token) -> Built:
    """Only a memo, or a name such as "Prairie Mortgage", says what a payment was for."""
    memos = mentioning(context.cast, word.word)
    label = f"with a memo or a name that mentions {word.word.replace('|', ' or ')}"
    trade = re.compile(rf"\b(?:{word.word})\b", re.IGNORECASE)
    parties = {name for name in context.cast.main.values("party") if trade.search(name)}
    accounts = {row.counterparty for row in context.cast.main.rows if row.party in parties and row.counterparty}
    test = replace(memos, accounts=tuple(sorted(accounts)))
    return word.but(value=(Condition("memo", (test,), label),)) if memos.accepted or accounts else token(T.UNKNOWN)


def in_a_memos_words(context: Context, *words: Token | None) -> Built:
    """ "Consulting payments" and "for a customs fee", where a memo has these very words."""
    phrase = " ".join(one.word for one in words if one)
    if first(filter(None, words), T.INTENT) or not phrase.replace(" ", "").isalpha():
        return None
    memos = mentioning(context.cast, rf"{phrase.removesuffix('s')}s?(?!\w)")
    condition = Condition("memo", (memos,), f"with a memo that mentions {phrase}")
    number = [T.MANY] if phrase.endswith("s") else []
    return token(T.NOUN, T.PURPOSE, T.LOOSE, *number, value=(condition,)) if memos.accepted else None


grammar.rewrite("<!NAME|DIGITS branch >DEPOSIT|DRAWN", token(T.MODIFIER, T.CASH, T.COUNTER))


@grammar.rule("BRAND|ATM|COUNTER")
def way_of_paying(context: Context, word: Token) -> Built:
    """The ledger has one channel for every app and one for all cash. Where its memos tell them apart, they decide."""
    cast, atm = context.cast, not word.has(T.BRAND)
    own = mentioning(cast, r"atm(?!\w)" if atm else word.word)
    word = word.but(without=[T.ONE])
    if word.has(T.COUNTER):
        return word.but(value=(Condition("memo", (own,), "not at an ATM", negated=True),))
    if own.accepted:
        return word.but(value=(Condition("memo", (own,), f"with a memo that mentions {word.word}"),))
    rivals = mentioning(cast, "teller|branch|counter" if atm else "|".join(BRANDS))
    all_at_a_counter = all(row.memo in rivals.accepted for row in cast.main.rows if row.channel == "cash")
    if atm and cast.main.values("branch") and not all_at_a_counter:
        return token(T.UNKNOWN)
    return word.but(value=(Condition("memo", (rivals,), "", negated=True),))
