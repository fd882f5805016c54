"""The grammar of what is known beside the payments: shared devices and contact details, and what an alert recorded."""

from decimal import Decimal

from sar.checker.phrases.rules import Built, Context, Grammar, phrase
from sar.checker.proof.facts import Fact, Screened
from sar.checker.words.quantities import Quantity
from sar.checker.words.tokens import K, Token, first

SIGNALS = Grammar()
ONE_OR_MORE = Quantity(Decimal(1), "ge")
LINK_KINDS = ("device", "card", "ip", "email", "phone", "address")
DETAIL = "TERM.detail|card|address"


def _stated(*facts: Fact | Screened) -> Token:
    return phrase(K.FACT, "stated").but(asides=facts)


def _kind(detail: Token) -> str:
    return next(kind for kind in LINK_KINDS if detail.has(kind) or detail.word == kind)


@SIGNALS.rule(f"<SELF TERM.shares DET.a {DETAIL} with NUMBER|DET.another other? accounts|account")
def shared_detail(
    _: Context, _shares: Token, _a: Token, detail: Token, _with: Token, count: Token, *_rest: Token
) -> Built:
    return _stated(Fact(f"shared_{_kind(detail)}", count.value if count.kind is K.NUMBER else ONE_OR_MORE))


@SIGNALS.rule(f"DET.a new? {DETAIL} AUX.be first? seen|TERM.added on|to|with DET? SELF on|in PERIOD")
def detail_first_seen(_: Context, _a: Token, new: Token | None, detail: Token, *rest: Token) -> Built:
    return _stated(
        Fact(
            f"{'new' if new else 'seen'}_{_kind(detail)}",
            rest[-1].value[0],
            rest[-3].value if rest[-3].has("numbered") else None,
        )
    )


def _of_alert(context: Context) -> bool:
    return first(context.before, K.FIELD, "alert") is not None and first(context.before, K.NEG) is None


@SIGNALS.rule("DET? TERM.ip|TERM.device ID", "DET.a TERM.ip")
def address_on_alert(context: Context, _det: Token, detail: Token, value: Token | None = None) -> Built:
    if not _of_alert(context):
        return None
    return _stated(Fact(f"alert_{_kind(detail)}", value and value.value)).but(_kind(detail), word="")


@SIGNALS.rule("FACT.ip located? in the? COUNTRY")
def country_on_alert(_: Context, address: Token, _located: Token, _in: Token, _the: Token, country: Token) -> Built:
    return _stated(*address.asides, Fact("alert_ip_country", country.value[0]))


@SIGNALS.rule("DET.a? TERM.sighting")
def sighting_on_alert(context: Context, _a: Token, sighting: Token) -> Built:
    return _stated(Fact(f"alert_{min(sighting.tags - {'sighting'})}", stated=True)) if _of_alert(context) else None


@SIGNALS.rule(
    "screening matched the? SELF.person|counterparty|description|party MEMO.quoted to MEMO.quoted on the FACT.watchlist"
)
def watchlist_match(context: Context, *matched: Token) -> Built:
    whose, name, _to, listed_as, _on, _the, entry = matched[3:]
    role = whose.word.removeprefix("the ")
    return None if context.before else _stated(Screened(role, name.value, listed_as.value, entry.value))
