"""Facts of the profile and the record. Each becomes a FACT, which is proved apart from the clause around it."""

from decimal import Decimal
from typing import Any

from sar.checker.phrases.rules import Built, Context, Grammar
from sar.checker.proof.facts import Fact
from sar.checker.words.places import REGIONS
from sar.checker.words.quantities import Quantity
from sar.checker.words.tokens import T, Token, first, token

grammar = Grammar()
A = token(T.DETERMINER, T.A, word="a")
RISK_RATING, REGION = token(T.FIELD, word="risk_rating"), token(T.LITERAL, T.PLACE, word="region")
WHO = "HOLDER|ACCOUNT|PARTY"
GLUE = "AUX|BE|REPORTS|recorded|of|as|colon|on|in|at|a"
SKIPPED = (
    T.NUMBER,
    T.AUX,
    T.BE,
    T.LINK,
    T.DETERMINER,
    T.FACT,
    T.HAVE,
    T.FIELD,
    T.LITERAL,
    T.PERIOD,
    T.OPINION,
    T.VAGUE,
)
# The tag that a field's value must have.
VALUES = {
    "born_on": T.PERIOD, "opened_at": T.PERIOD, "customer_since": T.PERIOD, "review_period": T.PERIOD,
    "filed": T.PERIOD, "alert_date": T.PERIOD, "age": T.NUMBER, "activity_code": T.NUMBER,
    "expected_monthly_volume": T.MONEY, "threshold": T.MONEY, "occupation": T.OCCUPATION,
    "reference": T.REFERENCE, "kyc_flags": T.LITERAL,
}  # fmt: skip
OF_THE_RECORD = ("review_period", "filed", "alert_date", "activity_code", "threshold", "reference")
WORDS = {"kyc_status": ("verified", "pending", "unverified", "failed"), "risk_rating": ("low", "medium", "high")}


def facts(*found: Fact) -> Token:
    return token(T.FACT, value=found)


def _owner(context: Context) -> tuple[str, ...] | None:
    """The accounts of whoever was named just before. After "and", of whoever the sentence opened with."""
    joined = False
    for one in reversed(context.before):
        if one.has(T.HOLDER, T.ACCOUNT, T.PARTY) and one.value:
            return tuple(account for name in one.value for account in name.accounts) or None
        if not one.has(*SKIPPED) and one.word not in ("'s", "with", "in", "lt", "on", "at", "as", "of", "old"):
            opener = first(context.before, T.HOLDER, T.ACCOUNT, T.NAME) if joined else None
            return opener.value[0].accounts if opener and opener.has(T.HOLDER) else None
        joined = joined or one.has(T.AND)
    return context.cast.main.accounts


def _fact(context: Context, field: str, stated: Any) -> Token | None:
    accounts = _owner(context)
    return facts(Fact(field, stated, accounts)) if accounts else None


grammar.rewrite("rates|risk_rating|classifies|considers HOLDER >as|low|medium|high_risk", 1, RISK_RATING)


@grammar.rule("<PLACE|BRANCH , COUNTRY")
def state_named_like_a_country(_: Context, comma: Token, country: Token) -> Built:
    name = country.value[0].text
    return [comma, REGION.but(value=name)] if name in REGIONS.values() else None


grammar.rewrite("<OCCUPATION that|which", token(T.LINK, T.AND, word="and"))
grammar.rewrite(f"DETERMINER? FIELD for|of {WHO} >AUX|as", 3, 1)
grammar.rule("<opened_at both? ACCOUNT and ACCOUNT")(
    lambda _, _both, one, _and, other: one.but(value=one.value + other.value) if one.value and other.value else None
)
grammar.rewrite(f"opened_at {WHO} FACT?", 1, 2, 0)
grammar.rewrite("<opened_at|ACCOUNT at|with OWN_BANK")
grammar.rewrite("a HOLDER of|with OWN_BANK since", token(T.FIELD, word="customer_since"))
grammar.rewrite("AUX a ACCOUNT+KIND HOLDER since", 2, token(T.FIELD, word="opened_at"))
grammar.rewrite("banked|AUX with|at OWN_BANK since", token(T.FIELD, word="customer_since"))
grammar.rewrite("AUX? holds|had a? ACCOUNT FACT? since", 3, 4, token(T.FIELD, word="opened_at"))
grammar.rewrite("<and a ACCOUNT+KIND since", 1, token(T.FIELD, word="opened_at"))
grammar.rewrite("<HOLDER , DIGITS ,", token(T.FIELD, word="age"), 1)
grammar.rewrite("AUX|HAVE a low|medium|high|high_risk risk? customer|rating|risk_rating", RISK_RATING, 2)
grammar.rewrite("<PARTY AUX holds at|with", token(T.FIELD, word="institution"))
grammar.rule("<HOLDER , a llc >address")(lambda context, *_: facts(Fact("kind", "business")))
grammar.rewrite("the review_period", token(T.FIELD, word="review_period"))
grammar.rewrite("with|AUX|HAVE a PLACE|BRANCH ,? PLACE? address", 5, 2, 3, 4)
grammar.rewrite("a PLACE|BRANCH ,? PLACE? OCCUPATION", 0, 4, token(T.PREPOSITION, word="in"), 1, 2, 3)
grammar.rewrite("<ACCOUNT AUX AUX? added|holds >in|on|since >PERIOD", token(T.FIELD, word="opened_at"))
grammar.rewrite("<ACCOUNT|FACT day to|from >PERIOD", token(T.FIELD, word="opened_at"))
grammar.rewrite("<opened_at since")
grammar.rewrite("AUX >FIELD")
grammar.rewrite("<FIELD AUX >REPORTS|recorded")
grammar.rewrite("<FIELD REPORTS|recorded >as|at")


@grammar.rule(f"FIELD {GLUE}? {GLUE}? PERIOD|NUMBER|MONEY|LITERAL|REFERENCE")
def field_and_value(context: Context, field: Token, _glue: object, _more: object, value: Token) -> Built:
    if field.word not in VALUES or not value.has(VALUES[field.word]):
        return None
    if field.word == "age" and context.before and context.before[-1].word == "at":
        return None  # The age at some event.
    stated = value.value[0] if value.has(T.PERIOD, T.MONEY) else value.value
    if field.word in OF_THE_RECORD:
        return facts(Fact(field.word.replace("alert_date", "alert:raised_at"), stated))
    return _fact(context, field.word, stated)


@grammar.rule("<FACT ,? and DETERMINER? ACCOUNT in|on PERIOD")
def opened_too(context: Context, *words: Token) -> Built:
    """ "Checking was opened in May, and savings in June"."""
    account, _on, day = words[-3:]
    is_of_opening = context.before[-1].value[-1].field == "opened_at" and account.value
    return facts(Fact("opened_at", day.value[0], account.value[0].accounts)) if is_of_opening else None


grammar.rule("FIELD+NORM")(lambda _, field: facts(Fact(field.word)).but(T.NORM))


@grammar.rule("<FACT ,|and NUMBER >!old|NOUN|UNIT|ACCOUNT")
def another_code(context: Context, _and: Token, number: Token) -> Built:
    return facts(Fact("activity_code", number.value)) if context.before[-1].value[-1].field == "activity_code" else None


@grammar.rule(f"tax_id {GLUE}? ending? LITERAL|ID|DIGITS")
def tax_number(context: Context, _field: Token, _glue: object, _ending: object, number: Token) -> Built:
    return _fact(context, "tax_id", number.word if number.has(T.DIGITS) else number.value)


@grammar.rule(f"kyc_status|risk_rating {GLUE}? verified|pending|unverified|declined|low|medium|high|high_risk risk?")
def status(context: Context, field: Token, _glue: object, value: Token, _risk: object) -> Built:
    word = {"declined": "failed", "high_risk": "high"}.get(value.word, value.word)
    return _fact(context, field.word, word) if word in WORDS[field.word] else None


@grammar.rule("institution BANK")
def institution(context: Context, _field: Token, bank: Token) -> Built:
    (name,), accounts = bank.value, _owner(context)
    places = [Fact("account_country", min(one.columns.get("country", {""})), accounts or ()) for one in name.details]
    return facts(Fact("institution", name.text, accounts), *places) if accounts else None


grammar.rule(f"occupation {GLUE}? {GLUE}? “”")(lambda context, *words: _fact(context, "occupation", words[-1].value[0]))


@grammar.rule("AUX a HOLDER for NUMBER years")
def years_a_customer(context: Context, *words: Token) -> Built:
    return _fact(context, "years_a_customer", words[-2].value)


@grammar.rule("a? NUMBER old")
def age(context: Context, *words: Token) -> Built:
    return _fact(context, "age", words[-2].value)


@grammar.rule("AUX|as a? OCCUPATION", ",|( a OCCUPATION", "<FACT and? a? OCCUPATION")
def occupation(context: Context, *words: Token) -> Built:
    fact = _fact(context, "occupation", words[-1].value)
    return fact and [words[0] if words[0] and words[0].has(T.COMMA) else None, fact]


grammar.rewrite("<FACT from >PLACE|BRANCH", token(T.FIELD, word="address"))


@grammar.rule(f"address {GLUE}? {GLUE}? PLACE|COUNTRY|BRANCH", "<HOLDER|FACT of|at|in|,? in? in? PLACE|BRANCH")
def address(context: Context, *words: Token) -> Built:
    place = words[-1]
    if words[0] and words[0].word == "," and not (context.before[-1].has(T.FACT) or place.word == "address"):
        return None
    if place.has(T.BRANCH):
        # A branch may be named for the town.
        return (
            _fact(context, "city", place.value[0].text)
            if not context.after or context.after[0].word != "branch"
            else None
        )
    if place.has(T.COUNTRY):
        return _fact(context, "country", min(place.value[0].columns["country"]))
    return _fact(context, place.word, place.value)


@grammar.rule("holds|AUX+HAVE NUMBER accounts|account >!BOUND|ID|MONEY|NOUN")
def number_of_accounts(context: Context, _holds: Token, count: Token, _word: Token) -> Built:
    return _fact(context, "accounts", count.value)


grammar.rule("one ACCOUNT+KIND")(lambda _, _one, account: [A, account] if len(account.value[0].accounts) == 1 else None)


@grammar.rule("holds|AUX+HAVE a? ACCOUNT+ID|ACCOUNT+KIND|PARTY+ID", "<FACT and a ACCOUNT+KIND")
def holds_account(context: Context, _holds: Token, _a: object, account: Token) -> Built:
    owner = _owner(context)
    return facts(*(Fact("account", one, owner) for name in account.value for one in name.accounts)) if owner else None


@grammar.rule("<ACCOUNT+ID AUX|, a ACCOUNT+KIND ,?")
def kind_of_account(context: Context, _is: Token, _a: Token, kind: Token, _comma: object) -> Built:
    return _fact(context, "account_kind", kind.word)


grammar.rewrite("<FACT at|with OWN_BANK")


@grammar.rule("no|a|NUMBER earlier_reports")
def earlier_reports(_: Context, count: Token, _field: Token) -> Built:
    stated = (
        count.value
        if count.has(T.NUMBER)
        else Quantity(Decimal(count.word == "a"), "ge" if count.word == "a" else "eq")
    )
    return facts(Fact("earlier_reports", stated))


grammar.rewrite("<FACT AUX? AUX? filed on? HOLDER? >!PERIOD|on|in")
grammar.rewrite("DETERMINER? SOURCE followed|continues|amends >alert|FACT|a")
grammar.rule("a? alert|reference? REFERENCE")(lambda _, _a, _word, name: facts(Fact("reference", name.value)))
grammar.rule("a alert")(lambda *_: facts(Fact("alert:alert")))
grammar.rule("watchlist_match")(lambda _, match: facts(Fact("watchlist_match", match.value)))


@grammar.rule("the alert REPORTS|recorded a? SIGHTING")
def sighting(_: Context, *words: Token) -> Built:
    return facts(Fact(f"alert:{words[-1].word}", True))


@grammar.rule("the alert REPORTS|recorded DETAIL ID")
def device_or_address(_: Context, *words: Token) -> Built:
    return facts(Fact(f"alert:{words[-2].word}", words[-1].value)) if words[-2].word in ("device", "ip") else None


@grammar.rule("<FACT in COUNTRY")
def where_the_alert_was(context: Context, _in: Token, country: Token) -> Built:
    code = min(country.value[0].columns["country"])
    return facts(Fact("alert:ip_country", code)) if context.before[-1].value[-1].field == "alert:ip" else None


grammar.rule("<FACT and a SIGHTING")(sighting)


@grammar.rule("shares|shared a DETAIL with NUMBER other? accounts|account")
def shared(context: Context, _shares: Token, _a: Token, kind: Token, _with: Token, count: Token, *_: object) -> Built:
    return _fact(context, f"sharing:{kind.word}", count.value)


@grammar.rule("a new DETAIL AUX first? seen|added on|to? ACCOUNT? on PERIOD")
def new_detail(_: Context, _a: Token, _new: Token, kind: Token, *rest: Token) -> Built:
    return facts(Fact(f"new:{kind.word}", rest[-1].value[0]))


@grammar.rule("COUNTRY AUX? high_risk_country", "COUNTRY ,|AUX a high_risk country")
def high_risk(context: Context, country: Token, *_: Token) -> Built:
    fact = facts(Fact("high_risk_country", min(country.value[0].columns["country"])))
    return [country if context.before else None, fact]


grammar.rewrite("AUX? HAVE|'s? with|lt|as? DETERMINER? >FACT")
