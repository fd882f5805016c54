"""Holders, accounts, counterparties and places, and the numbers of checks."""

import re
from dataclasses import replace

from sar.checker.phrases.rules import Built, Context, Grammar
from sar.checker.proof.conditions import Condition, Values, one_of
from sar.checker.proof.facts import Fact
from sar.checker.subject import Cast
from sar.checker.words.atoms import keys
from sar.checker.words.names import looks_like_a_firm
from sar.checker.words.tokens import Name, T, Token, first, token

grammar = Grammar()
DETAILS = {"at": T.BANK, "in": T.COUNTRY, "of": T.COUNTRY, "address": T.COUNTRY, "held_by": T.PARTY}
A_CHECK = token(T.NOUN, T.CHECK, T.ONE)
COLUMN_OF = {T.BANK: "bank", T.COUNTRY: "country", T.ID: "counterparty", T.PARTY: "party"}

grammar.rule("NOUN+ONE 's >!NOUN|MEMO|UNIT|VALUE")(lambda _, noun, _s: noun.but(T.MANY, without=[T.ONE]))
grammar.rewrite("mr|mrs|ms|miss|dr >NAME")
grammar.rewrite("<NOUN+MANY|UNIT+MANY|PERIOD|COUNTRY account for", token(T.VERB, T.HAVE, T.PART))
grammar.rewrite("<PARTY account for >NUMBER|PERCENT|MOST|ALL|BOUND", token(T.VERB, T.HAVE, T.PART))
grammar.rewrite("<HOLDER ( “” )")
grammar.rewrite("the >COUNTRY+NAME >!NOUN|MODIFIER")
grammar.rewrite("the >BANK")
grammar.rewrite("<PARTY bank at|with >BANK", token(T.FIELD, word="institution"))
grammar.rewrite("<NOUN|UNIT bank >at|with >BANK", token(T.AUX, T.BE, word="banks"))
grammar.rewrite("<NAME ,? which? banking|bank >in|at >COUNTRY|BANK")
grammar.rewrite("<NAME , which bank with >BANK", token(T.PREPOSITION, word="at"))
grammar.rewrite("established >ACCOUNT|DETERMINER", token(T.FIELD, word="opened_at"))
grammar.rewrite("any of DETERMINER|HOLDER 's? >accounts", 0)
grammar.rewrite("a party named|called >NAME")
grammar.rewrite("<CHECK AUX? numbered >DIGITS")
grammar.rewrite("<CHECK AUX number|# >DIGITS", 0, A_CHECK)
grammar.rewrite("<CHECK+ONE , number|numbered|# >DIGITS", 0, token(T.LINK, T.WHICH), token(T.AUX, T.BE), A_CHECK)


@grammar.rule("subject|victim ,? PARTY ,?")
def party_by_role_and_name(context: Context, role: Token, comma: Token, party: Token, closing: Token) -> Built:
    roles = {one.role for one in context.cast.scope.parties if keys(one.name) == keys(party.value[0].text)}
    return [party, None if comma else closing] if role.word in roles else None


grammar.rewrite("HOLDER , HOLDER+NAME ,?", 2)
grammar.rewrite("HOLDER HOLDER+NAME", 1)
grammar.rewrite("third_party CASH DEPOSIT|DRAWN", 1, 2, token(T.PREPOSITION, word="by"), 0)


@grammar.rule("a? third_party|UNIT+EXTERNAL >DEPOSIT|DRAWN|MAKE", "<by a? third_party|UNIT+EXTERNAL >!NOUN")
def third_parties(context: Context, *_: object) -> Built:
    """At the counter, they are whoever else the ledger names there."""
    main = context.cast.main
    if first(context.before[-1:], T.NUMBER):
        return token(T.UNKNOWN)
    others = frozenset(one for one in main.values("conductor") if keys(one) != keys(main.name))
    is_at_the_counter = first(context.before + context.after, T.CASH) and main.profile.kind == "person"
    name = Name("third parties", {"conductor": others})
    return token(T.NAME, T.CONDUCTOR, value=(name,)) if others and is_at_the_counter else None


@grammar.rule("her >account|accounts|KIND")
def an_account_of_ones_own(context: Context, word: Token) -> Built:
    """Another person's "own account" is not the holder's."""
    actor = first(context.before, T.HOLDER, T.NAME)
    return token(T.UNKNOWN) if word.has(T.INTERNAL) and actor and not actor.has(T.HOLDER) else None


@grammar.rule("he")
def someone_else(context: Context, word: Token) -> Built:
    """In "she paid Okafor, and he withdrew $500", he is not she."""
    earlier, party = first(context.before, T.PRONOUN), first(reversed(context.before), T.PARTY)
    if not earlier and first(context.before[:1], T.CONDUCTOR):
        return token(T.UNKNOWN)
    if not earlier or earlier.word != "he" or earlier.has(T.SHE) == word.has(T.SHE):
        return None
    return party.but(T.LOOSE) if party else token(T.UNKNOWN)


@grammar.rule("HOLDER")
def holder(context: Context, word: Token) -> Built:
    """ "The victim" and "the subject" are whoever has that role in the investigation."""
    cast = context.cast
    if word.word == "business" and cast.main.profile.kind == "person":
        return token(T.UNKNOWN)
    bearers = [one for one in cast.scope.parties if one.role == word.word]
    if word.word in ("victim", "subject") and cast.scope.parties:
        if any(set(one.accounts) & set(cast.main.accounts) for one in bearers):
            return word.but(value=(cast.main.as_name(),))
        known = cast.names().entries.get(keys(bearers[0].name)) if len(bearers) == 1 else None
        return known or token(T.UNKNOWN)
    return word.but(value=(cast.main.as_name(),))


def _of_accounts(text: str, accounts: tuple[str, ...], *, customer: bool = True) -> Name:
    return Name(text, {"counterparty": frozenset(accounts)}, accounts, customer)


def _account(cast: Cast, accounts: list[str]) -> Token:
    names = tuple(_of_accounts(f"account {one}", (one,), customer=False) for one in accounts)
    own = set(accounts) <= set(cast.main.accounts)
    return token(T.ACCOUNT, T.ID, value=names) if own else token(T.NAME, T.PARTY, T.ID, value=names)


@grammar.rule("<AUX|LINK # >DIGITS")
def another_check(context: Context, _mark: Token) -> Built:
    """ "The checks were #12 ($5) and #14 ($6)"."""
    is_of_checks = first(context.before, T.CHECK) and context.after[0].word in context.cast.main.values("reference")
    return A_CHECK if is_of_checks and not first(context.before[-3:-1], T.DIGITS) else None


grammar.rule("AUX >CHECK+ONE >DIGITS")(
    lambda context, _are: token(T.LINK, T.INCLUDING, T.EXHAUSTIVE) if first(context.before, T.MANY) else None
)


@grammar.rule("personal|party|business KIND")
def personal_or_business(context: Context, whose: Token, kind: Token) -> Built:
    """The ledger gives a "business checking account" one of the two kinds."""
    main = context.cast.main
    if main.profile.kind != ("person" if whose.word == "personal" else "business"):
        return None
    is_on_file = any(kind.word in (one.account_kind or "").lower() for one in main.profiles.values())
    return kind if is_on_file or kind.word != "checking" or whose.word == "personal" else kind.but(word="business")


grammar.rewrite("business|party >ACCOUNT", token(T.KIND, word="business"))
grammar.rewrite("<ACCOUNT #|number >ID|DIGITS|ending")
grammar.rewrite("<CHECK|reference|branch #")
grammar.rewrite("# >ID|DIGITS|ending", token(T.ACCOUNT, word="#"))
grammar.rewrite("<CHECK|branch number|numbers|nos >DIGITS|ID")


@grammar.rule("CHECK+NOUN DIGITS|ID >!NOUN|UNIT|MONTH", "CHECK+MANY ,? and|, #|ACCOUNT? DIGITS|ID >!NOUN|UNIT|MONTH")
def check_numbers(_: Context, check: Token, *rest: Token) -> Built:
    earlier, number = next((one for one in check.value or () if one.column == "reference"), None), rest[-1].word
    if bool(earlier) != (len(rest) > 1):
        return None
    options = (*(earlier.options if earlier else ()), Values("reference", frozenset({number, number.upper()})))
    label = f"{earlier.label} or {number}" if earlier else f"numbered {number}"
    return check.but(T.A if check.has(T.ONE) else T.THE, value=(Condition("reference", options, label),))


@grammar.rule("the? branch DIGITS|ID")
def branch_number(context: Context, _the: object, _word: Token, number: Token) -> Built:
    named = {one for one in context.cast.main.values("branch") if keys(one)[-1].lstrip("0") == number.word.lstrip("0")}
    return token(T.NAME, T.BRANCH, value=(Name(number.word, {"branch": frozenset(named)}),))


grammar.rewrite("ACCOUNT? (? ending >DIGITS|ID", token(T.ACCOUNT, word="ending"))


@grammar.rule("ACCOUNT (? ID|DIGITS )?", "<!FIELD|DETAIL|ACCOUNT|AUX ID")
def numbered_account(context: Context, *matched: Token) -> Built:
    number = first(reversed([one for one in matched if one]), T.ID, T.DIGITS)
    assert number
    if number.has(T.ACCOUNT, T.NAME):
        return None
    cast, written = context.cast, number.value if number.has(T.ID) else number.word
    known = {*cast.main.accounts, *cast.main.values("counterparty")}
    masked = re.fullmatch(r"[xX*•.…-]+(\d{4})", written)
    is_cut_short = len(written) == 4 and written not in known and any(one.endswith(written) for one in known)
    if masked or matched[0].word == "ending" or (is_cut_short and len(matched) > 1):
        fitting = sorted(one for one in known if one.endswith(masked[1] if masked else written))
        own = [one for one in fitting if one in cast.main.accounts]
        return _account(cast, own or fitting) if len(own or fitting) == 1 else token(T.UNKNOWN)
    if len(matched) == 1 and keys(written) not in cast.names().entries:
        return None
    closing = matched[-1] if len(matched) > 1 and not matched[1] else None
    return [_account(cast, [written]), closing]


@grammar.rule("KIND ACCOUNT? (? ACCOUNT+ID )?")
def numbered_kind(_: Context, kind: Token, _word: object, opening: Token, account: Token, closing: Token) -> Built:
    fact = token(T.FACT, value=(Fact("account_kind", kind.word, account.value[0].accounts),))
    return [account, fact, None if opening else closing]


@grammar.rule("PARTY 's KIND? ACCOUNT >!ID")
def account_of_a_party(context: Context, party: Token, _s: Token, kind: Token | None, _word: Token) -> Built:
    if not kind:
        return party
    name = party.value[0]
    profiles = context.cast.subject(name.accounts).profiles.values() if name.accounts else ()
    fitting = tuple(one.account for one in profiles if (one.account_kind or "").lower() == kind.word)
    return party.but(value=(_of_accounts(f"{name.text}'s {kind.word}", fitting),)) if fitting else None


@grammar.rule("KIND ACCOUNT? >!NOUN")
def account_by_kind(context: Context, kind: Token, _word: object) -> Built:
    if kind.has(T.ACCOUNT):
        return None
    main = context.cast.main
    fitting = [one.account for one in main.profiles.values() if kind.word in (one.account_kind or "").lower()]
    if kind.word == "personal" or (kind.word == "business" and not fitting):
        whole = main.profile.kind == {"personal": "person"}.get(kind.word, kind.word)
        return token(T.ACCOUNT, word="account") if whole else None
    name = _of_accounts(f"the {kind.word} account", tuple(fitting))
    return token(T.ACCOUNT, T.KIND, value=(name,), word=kind.word) if fitting else None


grammar.rewrite("DETERMINER ACCOUNT of|held_by >PARTY")


@grammar.rule(
    "<!her|NUMBER|distinct|MODIFIER a|the? accounts|account|counterparty|bank|party "
    ">at|in|held_by|address >BANK|COUNTRY|PARTY|in"
)
def somewhere(context: Context, _a: object, word: Token) -> Built:
    """ "To an account in Panama" is "to Panama", and so is "to an individual in Panama" if no firm there was paid."""
    if word.has(T.PERSON, T.FIRM) and word.has(T.MANY):
        return None
    if word.has(T.PERSON):
        place = first(context.after, T.COUNTRY)
        there = place.value[0].columns["country"] if place else ()
        payees = [row.party or "" for row in context.cast.main.rows if row.country in there]
        if not place or any(map(looks_like_a_firm, payees)):
            return None
    return token(word="somewhere")


grammar.rewrite("<NAME , somewhere", 0)
grammar.rewrite("<!which somewhere address? at|in|held_by >NAME")
grammar.rule("a COUNTRY|BANK address? account|bank|party >!NOUN")(
    lambda _, _a, place, *rest: place.but(T.A, without=[T.ADJECTIVE])
)
grammar.rule("COUNTRY+ADJECTIVE accounts|bank|party")(lambda _, place, _word: place.but(without=[T.ADJECTIVE]))
grammar.rewrite("HOLDER 's >ACCOUNT|NUMBER", token(T.DETERMINER, T.THE, T.OWNER, word="her"))
grammar.rewrite("the|her|these >ACCOUNT+ID|ACCOUNT+KIND|PARTY+ID")
grammar.rewrite("ACCOUNT+ID ,? held_by HOLDER ,?", 0)


grammar.rewrite("none of? DETERMINER? account|accounts >VERB|AUX", token(T.DETERMINER, word="any"), 3, token(T.NOT))


@grammar.rule("both|each|all of? DETERMINER? accounts|account", "both? of? the|her NUMBER accounts")
def each_account(context: Context, *words: Token | None) -> Built:
    count = first(filter(None, words), T.NUMBER)
    fact = token(T.FACT, value=(Fact("accounts", count.value),)) if count else None
    return [_account(context.cast, list(context.cast.main.accounts)), fact]


@grammar.rule("that|the same? account")
def account_again(context: Context, that: Token, same: Token | None, _account: Token) -> Built:
    named = first(reversed(context.before), T.ACCOUNT, T.ID) if same or that.word == "that" else None
    return named.but(start=0, end=0) if named and named.has(T.ACCOUNT, T.PARTY) and named.value else None


@grammar.rule(
    "the|her|these|any account|accounts", "<!DETERMINER|NUMBER|distinct|holds|THEN|NO|REST|only|PICK account >!ID"
)
def the_account(context: Context, *words: Token) -> Built:
    if words[-1].value:
        return None
    cast = context.cast
    one = cast.scope.main_account if words[-1].word == "account" and words[0].word != "any" else None
    return token(T.ACCOUNT, value=(_of_accounts("the account", (one,) if one else cast.main.accounts),))


@grammar.rule("AUX address|holds? in|at|with >COUNTRY|BANK")
def where_the_parties_are(context: Context, verb: Token, *_: object) -> Built:
    """ "The beneficiaries were located in Turkey" is read as "the beneficiaries were Acme" is."""
    opener = None if first(context.before, T.VERB, T.AUX) else first(context.before, T.UNIT, T.HOLDER)
    return verb if opener and opener.has(T.UNIT) and opener.has(T.IN, T.OUT) else None


grammar.rewrite("<NAME ,? whose ACCOUNT|bank AUX holds|address? >at|in")


@grammar.rule("NAME ,|(? at|in|of|held_by|address? in? PARTY+ID|BANK|COUNTRY|PARTY )?")
def with_details(
    context: Context, name: Token, comma: Token, word: Token, _in: Token, detail: Token, end: Token
) -> Built:
    """ "Acme, account 55, at Hanse Bank in Germany" is one party, of which all this must hold."""
    bracketed = comma and comma.word == "("
    tag = DETAILS.get(word.word) if word else None
    tag = tag or next((one for one in (T.ID, *([T.COUNTRY, T.BANK] if bracketed else [])) if detail.has(one)), None)
    stands_alone = name.has(T.PARTY) and not first(context.after[:2], T.COUNTRY, T.VERB, T.AUX)
    tag = tag or (T.COUNTRY if comma and (detail.has(T.A) or stands_alone) else None)
    if not tag or not detail.has(tag) or name.has(T.HOLDER, T.COUNTRY) or (tag is T.ID and name.has(T.ID, T.BANK)):
        return None
    extra = Name(detail.value[0].text, {COLUMN_OF[tag]: detail.value[0].columns[COLUMN_OF[tag]]})
    (own,) = name.value
    return [name.but(value=(replace(own, details=(*own.details, extra)),), end=detail.end), None if bracketed else end]


@grammar.rule("<from|to it|they", "<from|to that|the same? party >!of|PARTY|AUX")
def party_again(context: Context, *words: Token) -> Built:
    party = first(reversed(context.before), T.PARTY)
    return party.but(start=0, end=0) if party and len(party.value) == 1 else None


grammar.rewrite("at the? BRANCH ATM", 0, 2, 0, 3)


@grammar.rule("the? BRANCH branch", "<at the? BRANCH >!and|,|or", "<at the? BRANCH >and|,|or >BRANCH|the")
def branch(_: Context, _the: object, name: Token, _word: object = None) -> Built:
    return token(T.NAME, T.BRANCH, *(name.tags & {T.LOOSE}), value=name.value)


@grammar.rule("outside of? COUNTRY")
def in_another_country(_: Context, _outside: Token, _of: object, country: Token) -> Built:
    (name,) = country.value
    return token(T.CONDITION, value=(one_of("country", name.columns["country"], f"outside {name.text}", negated=True),))


@grammar.rule("PARTY >NOUN|MODIFIER >!MONEY")
def describing_a_noun(context: Context, party: Token) -> Built:
    """ "No Acme wires", and "Acme payments" where a sentence opens."""
    return party.but(T.INNER) if not context.before or context.before[-1].has(T.NO, T.ALL, T.NUMBER, T.PICK) else None


grammar.rewrite("<NUMBER of the|her >UNIT+MANY >!of")
grammar.rewrite("<from ACCOUNT and >into|to >ACCOUNT", 0)
