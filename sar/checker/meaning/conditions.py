"""Turns the words of a clause into conditions on rows. A word that sets none, and is not a claim, is an error."""

from decimal import Decimal

from cases.ledger.rows import CHANNELS
from sar.checker.proof.selection import ANY_STATUS, EVERYTHING, Selection
from sar.checker.subject import Subject
from sar.checker.words.quantities import ALL_TIME, Span
from sar.checker.words.tokens import K, Named, NotUnderstood, Token, first

ELECTRONIC = frozenset({"wire", "ach", "p2p", "card", "crypto"})
ROUND = Decimal(100)
DURING = {None, "on", "in", "for", "of", "over", "among", "within", "from", "at", "as"}
# The prepositions that each kind of phrase can take without changing what is claimed. roles.py checks participants'.
PREPOSITIONS = {
    K.NOUN: {"in", "of", "by", "via", "through", "for", "on", "with", "as", "among", "from", "over", "to", "into"},
    K.NUMBER: {"in", "of", "by", "via", "through", "for", "on", "with", "as", "among", "from", "over", "at", "into"},
    K.MONEY: {"on", "of", "for", "at", "in", "with", "as", "from"},
    K.PERCENT: {"of", "for", "at", "with", "as"},
    K.MEASURE: {"in", "of", "for", "with", "at", "on", "as", "from", "by"},
    K.MEMO: {"with", "under", "as", "for"},
    K.CURRENCY: {"in", "of", "for"},
    K.PRONOUN: {"of", "among"},
    K.NEG: {"with", "for", "in", "on"},
    K.ALL: {"of", "for", "in", "among", "on", "with", "from"},
    K.DURATION: {"in", "over", "for"},
    K.WHEN: set(),
    K.VERB: set(),
    K.LINK: set(),
}
CHECKED_ELSEWHERE = (K.SELF, K.PARTY, K.BANK, K.COUNTRY, K.UNIT, K.SOURCE, K.PERIOD)


def require_known(tokens: list[Token]) -> None:
    for at, token in enumerate(tokens):
        if (
            token.has("thing")
            and not (token.word == "item" and first(tokens[at - 1 : at], K.MONEY))
            and not first(tokens, K.CURRENCY)
            and token.has("neutral")
            and token.det not in ("the", "these")
            and not first(tokens, K.NUMBER)
        ):
            raise NotUnderstood("These words could not be tied to the ledger", token)
        allowed = PREPOSITIONS.get(token.kind)
        understood = token.kind in CHECKED_ELSEWHERE or (allowed is not None and token.prep in {None, *allowed})
        if not understood or token.has(
            "business" if token.kind is K.UNIT else "", "adjective", "kinded" if token.kind is K.UNIT else ""
        ):
            raise NotUnderstood("These words could not be tied to the ledger", token)
        if token.isa(K.NEG, "unseen", "idle", "absent", "lacking"):
            raise NotUnderstood("It is not clear what is denied", token)
        if token.isa(K.SELF, "person") and token.det in ("a", "any", "another"):
            raise NotUnderstood("The ledger does not say who else is a customer", token)
        if (token.kind is K.MEMO and not token.has("labelled", "quoted")) or (
            token.det == "another" and token.kind not in (K.NOUN, K.MONEY)
        ):
            raise NotUnderstood("These words could not be tied to the ledger", token)


def spans_of(period: Token) -> tuple[Span, ...]:
    if period.prep in DURING:
        return period.value
    if len(period.value) == 1:
        span = period.value[0]
        match period.prep:
            case "since":
                return (Span(span.start, ALL_TIME.end),)
            case "after":
                return (Span(span.end, ALL_TIME.end),)
            case "before":
                return (Span(ALL_TIME.start, span.start),)
            case "by" | "until" | "through":
                return (Span(ALL_TIME.start, span.end),)
    raise NotUnderstood("It is not clear which dates are meant", period)


def condition(token: Token, subject: Subject) -> Selection:
    """What one token requires of a row, apart from its direction and its amount."""
    match token.kind:
        case K.NOUN | K.VERB | K.UNIT:
            status = next((status for status in ("declined", "completed") if token.has(status)), None)
            return Selection(
                channels=token.tags & set(CHANNELS) or (ELECTRONIC if token.has("electronic") else None),
                status=status or (ANY_STATUS if token.has("tried") else None),
                countries=_countries(token, subject),
                outside=(token.kind is K.UNIT and not token.has("time", "occasion", "currency") and token.prep != "as")
                or None,
                counterparties=frozenset(subject.accounts) if token.has("internal") else None,
                excluded=frozenset(subject.accounts) if token.has("external") else None,
                multiple_of=ROUND if token.has("round") else None,
            )
        case K.PERIOD:
            return Selection(spans=spans_of(token))
        case K.SELF:
            return Selection(
                accounts=token.value if token.has("account") and isinstance(token.value, frozenset) else None
            )
        case K.PARTY | K.BANK:
            names: tuple[Named, ...] = token.value
            column = "institution" if token.kind is K.BANK else "id" if token.has("numbered") else "holder"
            label = " or ".join(named.name for named in names)
            accounts = frozenset[str]().union(*(named.accounts for named in names))
            if token.has("excluded"):
                return Selection(excluded=accounts)
            return Selection(
                counterparties=accounts,
                names=((column, f"an account at {label}" if token.kind is K.BANK else label),),
            )
        case K.COUNTRY:
            return Selection(
                countries=frozenset(subject.countries - set(token.value) if token.has("excluded") else token.value)
            )
        case K.CURRENCY:
            return Selection(currencies=frozenset({token.value}))
        case K.MEMO:
            return Selection(memo=token.value.lower())
    return EVERYTHING


def _countries(token: Token, subject: Subject) -> frozenset[str] | None:
    if token.has("high_risk"):
        if subject.scope.high_risk_countries is None or not token.has("country"):
            raise NotUnderstood("No list says what is high-risk here", token)
        return frozenset(subject.scope.high_risk_countries)
    if not token.has("foreign", "domestic"):
        return None
    if subject.home is None:
        raise NotUnderstood("The subject's own country is not on file", token)
    return frozenset({subject.home} if token.has("domestic") else subject.countries - {subject.home})


def is_own_place(tokens: list[Token], at: int) -> bool:
    """Whether a bank is named as the subject's own, and not as a counterparty's."""
    token = tokens[at]
    if not token.isa(K.BANK, "own") or token.prep in ("from", "to", "into"):
        return False
    holders = [earlier for earlier in tokens[:at] if earlier.kind in (K.SELF, K.PARTY, K.UNIT)]
    return not holders or holders[-1].kind is K.SELF


def members_of(token: Token, subject: Subject) -> list[Token]:
    """Each member of a list such as "Acme and Zenith", which must all occur. "Or" requires none in particular."""
    if token.isa(K.SELF, "every") and token.prep in (None, "to", "into", "from"):
        token = token.but("list", value=frozenset(subject.accounts))
    if not token.has("list") or token.has("or"):
        return []
    if token.kind is K.NOUN:
        channels = token.tags & set(CHANNELS)
        return [token.but(drop=channels - {channel}) for channel in sorted(channels)] if len(channels) > 1 else []
    if token.kind is K.SELF:
        return [token.but(value=frozenset({account})) for account in sorted(token.value)]
    return [token.but(value=(member,)) for member in token.value]
