"""The grammar of who and where: the subject, their accounts, counterparties, banks and countries."""

from dataclasses import replace

from sar.checker.phrases.rules import Built, Context, Grammar, phrase
from sar.checker.proof.facts import Fact, KnownAccount
from sar.checker.subject import Subject
from sar.checker.words.tokens import K, Named, Token, first, of_kind

PARTICIPANTS = Grammar()
ACCOUNT = "SELF.account|UNIT.account"
SHORTEST_UNLABELLED_ID = 7

PARTICIPANTS.drop("TERM.title >SELF.person|PARTY", "the >COUNTRY|BANK", "<DET|TERM.possessive TERM.own")
# The ledger does not say whom a payer acted for.
PARTICIPANTS.read_as(K.UNKNOWN, "agency", "PREP.behalf >!SELF")
# Nor does it know a counterparty's own customers, or any other name for the subject.
PARTICIPANTS.read_as(
    K.UNKNOWN,
    "relation",
    "PARTY TERM.possessive SELF.person|UNIT.party",
    "UNIT.party of PARTY >!TERM.possessive",
    "SELF.person ,|( PARTY ,|) >VERB|AUX",
)
PARTICIPANTS.read_as(K.UNKNOWN, "rank", "MEASURE.only SELF.person")
PARTICIPANTS.drop(
    "<PARTY ,? whose SELF.account AUX.be FIELD.holds|located? >at|with|in",
    "<PARTY ,? which|who holds|maintains|keeps|has DET SELF.account >at|with|in",
)
# Of a counterparty, "its address" and "whose account was opened" are not on file.
PARTICIPANTS.read_as(
    K.UNKNOWN, "theirs", "<LINK its|their|his|her >FIELD|SELF.account", "whose >FIELD|SELF.account",
    where=lambda context: _last_named_is_outsider(context.before),
)  # fmt: skip


def _last_named_is_outsider(tokens: list[Token]) -> bool:
    named = [token for token in tokens if token.kind in (K.SELF, K.PARTY)]
    return first(named[-1:], K.PARTY) is not None


@PARTICIPANTS.rule(
    "<NOUN|MONEY|PERIOD naming|listing|showing PARTY as DET? UNIT.party",
    ",? with PARTY named|listed|shown|recorded|identified? as DET? UNIT.party",
)
def party_in_role(_: Context, *matched: Token) -> Built:
    """ "Naming Acme as beneficiary" is "to Acme"."""
    role, party = matched[-1], next(token for token in matched if token and token.kind is K.PARTY)
    prep = "to" if role.has("out") else "from" if role.has("in") else "with"
    return None if role.has("card") else [phrase(K.PREP, prep, value=prep, at=party).but(word=prep), party]


@PARTICIPANTS.rule("SELF.human|SELF.firm")
def subject_by_description(context: Context, word: Token) -> Built:
    """ "She" and "the company" are the subject only where they fit the subject and nobody else."""
    fits = word.has("firm") == (context.subject.profile.kind == "business")
    party = first(context.before, K.PARTY)
    # In "Acme paid the company" they cannot be the same.
    apart = party and any(token.kind in (K.LINK, K.ORDER) for token in context.before[context.before.index(party) :])
    rival = apart and (word.has("firm") or not first(context.before, K.SELF))
    return None if fits and not rival else phrase(K.UNKNOWN)


@PARTICIPANTS.rule("SELF.person ,|(? SELF.person ,|)?")
def subject_named_twice(context: Context, role: Token, _open: Token, name: Token, _close: Token) -> Built:
    return role if role.has("named") != name.has("named") else None


@PARTICIPANTS.rule("TERM.ending|ending TERM.sign? NUMBER.digits|ID")
def last_digits(_: Context, _ending: Token, _sign: Token, digits: Token) -> Built:
    return phrase(K.ID, "masked", value=digits.word) if len(digits.word) >= 4 else None


@PARTICIPANTS.rule("the? TERM.ending of DET? SELF.account|TERM.sign AUX.be NUMBER.digits")
def last_digits_stated(context: Context, the: Token, ending: Token, *rest: Token) -> Built:
    return last_digits(context, ending, the, rest[-1]) if not context.after else None


@PARTICIPANTS.rule(f"<{ACCOUNT}|FIELD.tax_id TERM.sign|number|numbered? NUMBER.digits|ID", "TERM.sign NUMBER.digits|ID")
def labelled_number(context: Context, sign: Token | None, number: Token) -> Built:
    if number.kind is K.ID:
        return number.but("labelled")
    known = number.word in context.subject.accounts or number.word in context.subject.counterparties
    if not (known or sign or len(number.word) >= 4):
        return None
    return phrase(K.ID, "labelled", *["masked"] * (len(number.word) == 4 and not known), value=number.word)


@PARTICIPANTS.rule("<from|to|into checking|savings >!SELF|UNIT|TERM|ID|NUMBER")
def account_by_kind(_: Context, kind: Token) -> Built:
    return [kind, phrase(K.SELF, "account", at=kind)]


@PARTICIPANTS.rule("TERM.kind|FACT.business|personal TERM.kind? SELF.account|UNIT.account|TERM.sign|ID")
def kind_of_account(context: Context, *matched: Token) -> Built:
    *words, account = filter(None, matched)
    facts = [
        Fact("account_kind", word.word)
        if word.has("kind")
        else Fact("account_use", "business" if word.has("business") else "person")
        for word in words
    ]
    kinds = {word.word for word in words}
    ids = frozenset(
        row.account for row in context.subject.accounts.values() if (row.account_kind or "").lower() in kinds
    )
    head = account if account.kind is K.UNIT else phrase(K.SELF, "account", value=ids or None)
    head = head.but("kinded", asides=tuple(facts), start=words[0].start, end=account.end)
    return [head, account] if account.kind is K.ID else head


def _ends_in(account: str, digits: str) -> bool:
    """A card's number is stored as "card-", its last four digits and a hash."""
    return account.startswith(f"card-{digits}-") or account.lower().endswith(digits.lower())


@PARTICIPANTS.rule("ID")
def numbered_account(context: Context, number: Token) -> Built:
    subject, labels = context.subject, [token for token in context.before[-3:] if token.kind is not K.AUX]
    if first(labels[-2:], K.FIELD, "tax_id", "reference", "alert") or first(labels[-1:], K.NOUN, "card"):
        return None
    if number.has("masked"):
        digits = number.value.lstrip("xX*•.…-")
        own = {account for account in subject.accounts if _ends_in(account, digits)}
        others = {account for account in subject.counterparties if _ends_in(account, digits)}
        if others and (first(labels, K.DET, "a") or first(context.after[:1], K.PREP, "held", "of")):
            own = set()
    else:
        own, others = {number.value} & set(subject.accounts), {number.value} & set(subject.counterparties)
    if own:
        return phrase(K.SELF, "account", "numbered", value=frozenset(own))
    name = f"account {'ending in ' + digits if number.has('masked') else number.value}"
    if not others and not number.has("labelled", "masked"):
        return None
    party = phrase(K.PARTY, "numbered", value=(Named(name, frozenset(others or [number.value])),))
    return party if others else party.but("stranger", asides=(KnownAccount(name, number.value),))


@PARTICIPANTS.rule(
    f"DET? {ACCOUNT} ( SELF.numbered|PARTY.numbered )", f"DET? {ACCOUNT} ,? SELF.numbered|PARTY.numbered"
)
def account_with_number(_: Context, _det: Token, word: Token, _open: Token, number: Token, *_close: Token) -> Built:
    if word.has("numbered"):
        return None
    if number.kind is K.PARTY:
        # The kind of an outside account is not on file.
        return phrase(K.UNKNOWN) if word.asides and not number.asides else number
    if word.has("in", "out") or (word.kind is K.UNIT and word.word not in ("accounts", "")):
        return phrase(K.UNKNOWN)
    return number.but(asides=tuple(replace(fact, accounts=number.value) for fact in word.asides))


@PARTICIPANTS.rule("DET|TERM.possessive|ALL NUMBER? accounts")
def own_accounts(context: Context, det: Token, count: Token | None, word: Token) -> Built:
    placed = (
        context.after
        and context.after[0].isa(K.PREP, "at", "in", "of", "held")
        and first(context.after[1:2], K.PERIOD) is None
    )
    if det.has("a", "any") or (placed and not det.has("possessive")):
        return None
    accounts = phrase(K.SELF, "account", "several", at=word).but(
        asides=word.asides + ((Fact("accounts", count.value),) if count else ())
    )
    if det.kind is K.ALL:
        return accounts.but("every")
    return [det, accounts]


@PARTICIPANTS.rule(
    "to|into|from DET.another SELF.account of|PREP.held SELF.person",
    "to|into|from DET.another of DET.the|SELF.person TERM.possessive? SELF.account",
    "to|into|from DET.the|SELF.person TERM.possessive? other SELF.account|accounts",
    "between|among DET.the|SELF.person TERM.possessive? SELF.account",
)
def between_own_accounts(_: Context, prep: Token, *matched: Token) -> Built:
    account = next(token for token in matched if token and token.has("account"))
    if prep.has("between", "among") and account.word:
        return None
    return phrase(K.NOUN, "mod", "internal", *["in"] * prep.has("from"), *["out"] * prep.has("to", "into"))


PARTICIPANTS.rule("TERM.excluding SELF.person >LINK|AUX|VERB")(lambda *_: phrase(K.NOUN, "mod", "external"))


@PARTICIPANTS.rule("DET.a|DET.any|NUMBER|NEG.determiner NOUN.mod|COUNTRY? SELF.account")
def some_account(context: Context, det: Token, modifier: Token | None, account: Token) -> Built:
    if account.has("numbered"):
        return None
    last = [token for token in context.before if token.kind in (K.SELF, K.PARTY)][-1:]
    if first(last, K.SELF, "account") and context.before[-1].has("be", "as", "comma"):
        # In "account 1234 is a savings account", it is that one which must be.
        described = account_in_question(last, context.subject)
        account = account.but(asides=tuple(replace(fact, accounts=described) for fact in account.asides))
    return [det, *filter(None, [modifier]), account.but("one", kind=K.UNIT, value=None)]


@PARTICIPANTS.rule(f"DET? {ACCOUNT} of|PREP.held|for SELF.person|PARTY")
def account_of(_: Context, _det: Token, account: Token, link: Token, holder: Token) -> Built:
    if account.has("numbered") and account.kind is not holder.kind:
        return None
    if holder.kind is K.SELF:
        return account.but(kind=K.SELF, value=account.value if account.kind is K.SELF else None, drop=["one", "many"])
    return None if link.word == "for" or account.asides else holder.but(*account.tags & {"in", "out"})


@PARTICIPANTS.rule(f"DET? {ACCOUNT} that|which SELF.person|PARTY FIELD.holds")
def account_that_is_held(context: Context, det: Token, account: Token, that: Token, holder: Token, _: Token) -> Built:
    return account_of(context, det, account, that, holder)


@PARTICIPANTS.rule(
    f"{ACCOUNT} that|which? AUX.have? AUX.be established|created",
    f"{ACCOUNT} established >in|on",
    f"<SELF.person established >DET|{ACCOUNT}",
)
def account_established(context: Context, *matched: Token) -> Built:
    *before, verb = filter(None, matched)
    return (
        None
        if first(context.tokens, K.NOUN)
        else [*before, phrase(K.FIELD, "opened", value="opened", at=verb).but(word="opened")]
    )


@PARTICIPANTS.rule("SELF.person TERM.possessive? SELF.account", "PARTY TERM.possessive SELF.account|PARTY.numbered")
def holders_account(_: Context, holder: Token, _of: Token, account: Token) -> Built:
    if holder.kind is K.SELF:
        return account
    if account.kind is K.PARTY:
        return [holder, account.but(prep="held")]
    return phrase(K.UNKNOWN) if account.has("numbered") or account.asides else holder


@PARTICIPANTS.rule("DET BANK|COUNTRY SELF.account", "DET? BANK|COUNTRY UNIT")
def place_before_noun(_: Context, det: Token | None, place: Token, noun: Token) -> Built:
    if noun.kind is K.SELF and not place.has("own") and not noun.has("numbered"):
        noun = noun.but("one", kind=K.UNIT, value=None)
    return [*filter(None, [det]), noun, place.but(prep="at" if place.kind is K.BANK else "in", drop=["adjective"])]


PARTICIPANTS.rule("COUNTRY bound >NOUN")(lambda _, country, _bound: country.but("bound", prep="to"))


@PARTICIPANTS.rule("DET? COUNTRY based PARTY|UNIT")
def based_in(_: Context, _det: Token, country: Token, _based: Token, party: Token) -> Built:
    return [party, country.but(prep="in")]


PARTICIPANTS.drop("<PARTY , which|who banks >in|at")


@PARTICIPANTS.rule("PARTY|UNIT|BANK ,? LINK.which|LINK.that? AUX.be? FIELD.address|FIELD.holds >in|at|with|BANK")
def located(_: Context, party: Token, *words: Token) -> Built:
    if words[-1].word == "banks with":
        return [party, phrase(K.PREP, "with", value="with", at=words[-1])]
    return (
        party
        if words[-1].word in ("located", "based", "held", "maintained", "domiciled", "situated", "banks")
        else None
    )


PARTICIPANTS.drop(
    "<AUX.be located|based|situated >in|at",
    where=lambda context: first(context.before, K.UNIT, "party", "bank") and first(context.before, K.NOUN),
)


@PARTICIPANTS.rule("<BANK|PARTY ,|( COUNTRY )?", "<BANK of COUNTRY")
def country_in_apposition(_: Context, _open: Token, country: Token, _close: Token | None = None) -> Built:
    return country.but(prep="in")


@PARTICIPANTS.rule("<PARTY ( BANK ,? COUNTRY? )")
def bank_in_brackets(
    _: Context, _open: Token, bank: Token, _comma: Token, country: Token | None, _close: Token
) -> Built:
    return [bank.but(prep="at"), *([country.but(prep="in")] if country else [])]


PARTICIPANTS.rule("<PARTY.numbered , BANK")(lambda _, _comma, bank: bank.but(prep="at"))


@PARTICIPANTS.rule("<PARTY ,|( DET.a SELF.person of|at BANK")
def customer_of_bank(*matched: Token) -> Built:
    return matched[-1].but(prep="at")


def account_in_question(tokens: list[Token], subject: Subject) -> frozenset[str] | None:
    """The one account of the subject's that the sentence names, or else the main one."""
    named = {account.value for account in of_kind(tokens, K.SELF, "account") if account.value}
    main = subject.scope.main_account
    return named.pop() if len(named) == 1 else frozenset({main}) if main else None


@PARTICIPANTS.rule("account|acct")
def the_account(context: Context, word: Token) -> Built:
    account = account_in_question(context.before, context.subject)
    return word.but("assumed", value=account) if account and word.kind is K.SELF and not word.value else None


@PARTICIPANTS.rule("<PREP DET.a SELF.person of|at >BANK", "<PREP customers|clients of|at >BANK")
def customers_of_a_bank(context: Context, *words: Token) -> Built:
    account = phrase(K.UNIT, "account", "one" if len(words) == 3 else "many", at=words[0])
    return None if context.after[0].has("own") else [account, words[-1].but(tags={"at"}, value="at", word="at")]


@PARTICIPANTS.rule("DET? SELF TERM.possessive")
def own_thing(_: Context, _the: Token, owner: Token, mark: Token) -> Built:
    the = phrase(K.DET, "the", "own", value="the", at=mark)
    return [owner.but(prep="on"), the] if owner.value else the


@PARTICIPANTS.rule("PARTY TERM.possessive")
def their_thing(_: Context, party: Token, _mark: Token) -> Built:
    return party.but("possessor")


@PARTICIPANTS.rule("NUMBER.digits")
def bare_identifier(_: Context, number: Token) -> Built:
    return phrase(K.ID, value=number.word) if len(number.word) >= SHORTEST_UNLABELLED_ID else None
