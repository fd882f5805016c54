"""Splits "three of the nine wires went to Acme" into the whole, and what is said of a part of it.

"All", "none", a share, "the largest" and a plain "the wires" all work in this way.
"""

from cases.ledger.rows import CHANNELS
from sar.checker.clauses.clause import AGGREGATES, EXTREMES, Clause, main_verb
from sar.checker.clauses.readings import Choices
from sar.checker.phrases.rules import phrase
from sar.checker.words.tokens import K, NotUnderstood, Token, first, of_kind

NARROWING = (K.PARTY, K.BANK, K.COUNTRY, K.NOUN, K.MONEY, K.MEMO, K.CURRENCY, K.UNIT, K.WHEN)
STATUSES = ("declined", "completed")


def narrows(tokens: list[Token]) -> bool:
    """Whether the tokens set any condition on rows, other than a date."""
    return any(
        (token.kind in NARROWING and not token.has("vague", "counted")) or token.has(*STATUSES) for token in tokens
    )


def split_whole(clause: Clause, choices: Choices) -> Clause | None:
    """Moves the words that describe the whole into a new parent of `clause`, and returns it."""
    tokens = clause.tokens
    marks = [at for at, token in enumerate(tokens) if _quantifies(tokens, at)]
    if len(marks) > 1 and not {tokens[at].kind for at in marks} <= {K.PERCENT, K.MONEY, K.MEASURE}:
        raise NotUnderstood("More than one quantifier governs the clause", *(tokens[at] for at in marks))
    if len([at for at in marks if tokens[at].has(*EXTREMES)]) > 1:
        raise NotUnderstood("More than one quantifier governs the clause", *(tokens[at] for at in marks))
    # In "$5 of the credits, or 10%", the whole follows the first.
    marks.sort(key=lambda at: at + 1 < len(tokens) and tokens[at + 1].prep == "of")
    verb = main_verb(tokens)
    mark = tokens[marks[-1]] if marks else _implied_all(clause, verb, choices)
    if mark is None:
        return None
    clause.quantifier = mark
    if mark.has(*EXTREMES):
        whole = _whole_of_extreme(tokens, marks[-1], verb, choices)
    elif not marks:
        whole = tokens[:verb]
    else:
        whole = _whole_of(clause, marks[-1], verb)
    rest = [token for token in tokens if token not in whole and token is not mark]
    dated = bool(marks) and first(tokens[marks[-1] + 1 :][:1], K.PERIOD)
    if not (mark.has(*EXTREMES) or dated) and whole and (narrows(rest) or clause.order) and not first(whole, K.PERIOD):
        # In "all the wires went to Acme in March", March limits the wires as much as the going.
        whole = whole + [token for token in of_kind(rest, K.PERIOD) if not token.has("day") or token is tokens[0]]
    if not whole:
        return None
    subject = [token for token in whole if token.kind in (K.SELF, K.PARTY, K.SOURCE, K.VERB) and mark.has("floating")]
    kept = [
        token
        for token in tokens
        if token not in whole or token in subject or (mark.has(*EXTREMES) and token.kind in (K.VERB, K.SELF))
    ]
    whole = [
        token.but("total")
        if token.kind is K.MONEY and token.det and not first(whole, K.NOUN, "one") and mark.kind is not K.NEG
        else token
        for token in whole
    ]
    presupposed = mark.kind is K.NEG or any(
        token.kind in (K.NUMBER, K.MONEY) or token.has("counted") for token in whole
    )
    clause.parent = Clause(whole, parent=clause.parent, silent=not presupposed)
    clause.tokens = kept
    return clause.parent


def _quantifies(tokens: list[Token], at: int) -> bool:
    token, following = tokens[at], tokens[at + 1 : at + 2]
    before_of = bool(following) and following[0].prep == "of" and following[0].kind is not K.PERIOD
    if token.kind is K.ALL:
        summed = (
            first(tokens, K.MEASURE, *AGGREGATES)
            and (main_verb(tokens) or 0) > at
            and not (token.word.startswith(("each", "every")) or token.has("both"))
            and all(after.prep in (None, "of") and after.kind is not K.VERB for after in following)
            and not (first(tokens[at - 1 : at], K.LINK) and first(tokens[:at], K.NOUN, "many"))
        )
        return token.has("floating") or (
            token.prep != "of" and not summed and not (token.prep and first(tokens, K.MEASURE))
        )
    if token.kind is K.NEG:
        subject = tokens[:at]
        named = any(
            t.kind in (K.MONEY, K.NUMBER, K.PRONOUN) or (t.kind is K.NOUN and t.det in ("the", "these"))
            for t in subject
        )
        return (
            token.has("none")
            or (before_of and token.has("determiner"))
            or (named and not first(tokens, K.MEASURE, "total"))
        )
    if token.kind is K.NUMBER:
        partitive = before_of or (bool(following) and following[0].prep == "from" and following[0].kind is K.NUMBER)
        return partitive and (following[0].kind is not K.MONEY or not token.has("counts"))
    if token.kind is K.MONEY:
        return before_of and (following[0].det is not None or following[0].kind in (K.PRONOUN, K.MEASURE))
    if token.isa(K.MEASURE, "max", "min") and token.det == "a" and first(following, K.MONEY):
        # "With a maximum of $5, the wires numbered three" gives a figure of them all, and picks out no row.
        return not (first(tokens, K.NUMBER) or first(tokens, K.MEASURE, "average", "total"))
    return (token.kind is K.PERCENT and not first(tokens, K.MEASURE, "share")) or (
        token.isa(K.MEASURE, "share", *EXTREMES) and not _per_period(tokens)
    )


def _per_period(tokens: list[Token]) -> bool:
    return first(tokens, K.MEASURE, "daily", "monthly") is not None


def _implied_all(clause: Clause, verb: int | None, choices: Choices) -> Token | None:
    """ "The wires went to Acme" and "individual deposits were under $10,000" speak of every one."""
    tokens = clause.tokens
    if verb is None or clause.items or first(tokens, K.NEG) or tokens[verb].has("assessed"):
        return None
    subject, predicate = tokens[:verb], tokens[verb:]
    rows = _plural_subject(subject, priced=first(tokens, K.MONEY) is not None)
    if not rows or first(predicate, K.MEASURE, "verb", *AGGREGATES) or first(predicate, K.UNIT, "counted"):
        return None
    money = first(predicate, K.MONEY)
    has_figure = first(subject, K.NUMBER) or first(subject, K.MONEY)
    if money and not has_figure:
        of_each = _said_of_each(money, first(tokens, K.NOUN, "each") or rows, tokens[verb], choices)
    else:
        definite = rows.kind is K.PRONOUN or any(t.det in ("the", "these") for t in subject[: subject.index(rows) + 1])
        # "Wires in March fell between the 3rd and the 9th" dates them all.
        definite |= bool(first(subject[subject.index(rows) :], K.PERIOD) and first(predicate, K.PERIOD, "range"))
        described = narrows(predicate) or clause.order or (first(predicate, K.PERIOD) and not has_figure)
        of_each = bool(definite and described) and not (money and money.value.is_point and not money.has("each"))
    return phrase(K.ALL, "implied", at=rows) if of_each else None


def _plural_subject(subject: list[Token], *, priced: bool) -> Token | None:
    """The rows that are the subject, unless the real subject is their sum, their senders or a record of them."""
    measures = [] if first(subject, K.MONEY) else of_kind(subject, K.MEASURE)
    if any(
        m.has("total", "average", "median", "count", "range") or m.word in ("value", "volume", "sum", "amount")
        for m in measures
    ):
        return None
    if first(subject, K.SOURCE) or first(subject, K.UNIT):
        return None
    the_money = (
        n for n in of_kind(subject, K.NOUN, "mass") if n.det and not (n.prep or priced or n.has("card", "activity"))
    )
    return first(subject, K.NOUN, "many", "each") or first(subject, K.PRONOUN, "many") or next(the_money, None)


def _said_of_each(money: Token, rows: Token, verb: Token, choices: Choices) -> bool:
    if money.has("average", "ratio"):
        return False
    if money.has("each") or rows.has("each") or money.value.op == "between":
        return True
    if money.value.is_point or money.has("total", "expected") or (verb.has("compare") and not money.has("threshold")):
        return False
    # "Deposits were over $5,000" may mean each or all together. The stricter reading must hold.
    each_is_stricter = money.value.op in ("gt", "ge", "just_over", "just_under") or money.has("threshold")
    return each_is_stricter != choices.doubt("each or together")


def _whole_of(clause: Clause, at: int, verb: int | None) -> list[Token]:
    tokens, mark = clause.tokens, clause.tokens[at]
    before, after = tokens[:at], tokens[at + 1 :]
    # What stands before the first comma sets the scene for the whole: "Excluding cash, all credits…".
    comma = first(before, K.LINK)
    scene = before[: before.index(comma)] if comma and (verb is None or at < verb) else []
    opening = [
        token
        for token in before
        if token.kind in (K.PERIOD, K.CURRENCY)
        or (token in scene and (token.has("mod", "excluded") or (token.kind is K.SELF and token.prep)))
    ]
    if mark.isa(K.NEG) and not mark.has("none") and not (after and after[0].prep == "of"):
        return tokens[: min(at, verb or at)]
    determines = (
        bool(after)
        and not mark.has("floating")
        # In "four credits, all cash", the cash is what they all are.
        and not (
            first(before[-1:], K.LINK)
            and first(before, K.NOUN, "many")
            and after[0].has("mass", "mod")
            and not after[0].prep
        )
        and (
            after[0].prep == "of"
            or (mark.kind is K.ALL and not after[0].prep and after[0].kind in (K.NOUN, K.NUMBER, K.MEASURE))
        )
    )
    pronoun = (determines and after[0].kind is K.PRONOUN) or (
        after and after[0].kind is K.LINK and after[0].has("which")
    )
    if (
        (not determines or pronoun)
        and (first(before, K.NOUN) or mark.has("floating"))
        and mark.kind in (K.ALL, K.NEG, K.NUMBER)
    ):
        # "Five deposits, all under $10,000" and "the wires all went to Acme"
        clause.tokens = tokens = [token for token in tokens if token.kind is not K.PRONOUN]
        return [token for token in before if token.kind is not K.LINK]
    if not determines:
        if clause.parent is None and mark.kind is not K.PERCENT:
            raise NotUnderstood("It is not clear what this is a part of", mark)
        return []
    among = next((t for t in after[1:] if t.kind in (K.NOUN, K.ALL, K.MEASURE) and t.prep in ("in", "among")), None)
    if mark.has("share") and among and not among.has("mass"):
        # "The share of cash in credits" names the part first.
        after = after[after.index(among) :]
    if verb is not None and at < verb and not mark.has("share"):
        return opening + tokens[at + 1 : verb]
    end = next(
        (
            at
            for at, token in enumerate(after)
            if token.kind in (K.LINK, K.PERCENT) or (mark.has("share") and token.has("be"))
        ),
        len(after),
    )
    if narrows(before) or after[0] is among:
        return opening + after[:end] + of_kind(after[end:], K.PERIOD)
    noun = next((at for at, token in enumerate(after) if token.kind in (K.NOUN, K.PRONOUN)), 0)
    return opening + after[: noun + 1] + of_kind(after[noun + 1 :], K.PERIOD)


def _whole_of_extreme(tokens: list[Token], at: int, verb: int | None, choices: Choices) -> list[Token]:
    """The rows among which one is the largest or the first. Where in doubt it is the wider set, which is stricter."""
    mark = tokens[at]
    if mark.has("verb") and first(tokens[at - 1 : at], K.SELF, "person") and not first(tokens[at + 1 : at + 2], K.VERB):
        # "The customer began depositing" is the first deposit. "The customer stopped a check" is no last check.
        raise NotUnderstood("The ledger does not record this", mark)
    rest = [token for token in tokens if token is not mark and token.kind is not K.LINK]
    if first(tokens[at:], K.MONEY) and choices.doubt("narrower extreme"):
        renamed = of_kind(tokens[verb:], K.NOUN) if verb and at < verb else []
        return [token for token in rest if token.kind is not K.MONEY and token not in renamed]
    is_subject = (
        verb is not None and at < verb and (verb > at + 1 or mark.det == "the" or tokens[verb].has("be", "passive"))
    )
    is_subject &= not (verb == at + 1 and not mark.det and not mark.prep)
    if mark.has("verb"):
        described = tokens[:at]
    else:
        described = tokens[at + 1 : verb if is_subject else None]
        stop = next((i for i, token in enumerate(described) if token.kind is K.LINK), len(described))
        described = described[:stop]
    day = first(tokens, K.PERIOD, "day")
    # "Acme first appears on Monday" is of the first payment with Acme.
    adverb = verb == at + 1 and not mark.det and mark.has("first", "last")
    complement = verb is not None and verb < at and tokens[verb].has("be")

    def limits(token: Token) -> bool:
        if token.kind is K.PERIOD and token.has("day"):
            return (is_subject or mark.has("verb")) and (
                token in described
                or (token is tokens[0] and mark.has("max", "min", "only") and tokens[verb or 0].has("be"))
            )
        if token.kind is K.PERIOD:
            leads = token is tokens[0] and (is_subject or complement or mark.has("verb", "only"))
            return (
                bool(day)
                or token.prep == "of"
                or token.has("review")
                or leads
                or (token in described and (is_subject or complement or mark.has("verb", "only")))
            )
        if token.kind is K.MONEY:
            return token in described and not token.value.is_point and token.prep != "at"
        if token in described or token.has("possessor") or (adverb and token.kind is K.PARTY):
            return True
        # "The largest transaction was a cash deposit" ranks every transaction, and not the cash deposits alone.
        noun = first(described, K.NOUN, "one", "many")
        if token.kind is K.VERB:
            return not token.has("decline") and not (noun and (noun.has("neutral", "drawn") or token.has(*CHANNELS)))
        if token.kind in (K.NOUN, K.CURRENCY):
            return not noun or (tokens.index(token) < at and not complement)
        return token.kind in (K.SELF, K.SOURCE) and not complement

    return [token for token in rest if limits(token)]
