"""Restores the words that a list leaves out: "sent $5 on Monday and $6 on Tuesday" is two whole clauses."""

from cases.ledger.rows import CHANNELS
from sar.checker.clauses.clause import AGGREGATES, EXTREMES, Clause, main_verb, slot
from sar.checker.words.tokens import K, NotUnderstood, Token, first, of_kind

PLACES = {K.PARTY, K.COUNTRY, K.BANK}


def restore(clauses: list[Clause]) -> list[Clause]:
    """The clauses made whole, with a heading added before each list that shares a count or a total."""
    lists: dict[Clause, list[Clause]] = {}
    head_of: dict[Clause, Clause] = {}
    for clause in clauses:
        if clause.after and not first(clause.tokens[:2], K.MEASURE, *EXTREMES):
            head_of[clause] = head = head_of.get(clause.after, clause.after)
            lists.setdefault(head, [head]).append(clause)
    restored = list(clauses)
    for head, members in lists.items():
        sums = [member for member in members if member.sums_items]
        members = [member for member in members if not member.sums_items]
        if heading := _restore_list(members):
            restored.insert(restored.index(head), heading)
        for clause in sums or ([] if head.is_item and members[-1].tokens[0].det != "another" else [members[-1]]):
            clause.items = members
    for clause in clauses:
        _share_dates(clause)
    return restored


def _slots(tokens: list[Token]) -> set[K]:
    slots = {kind for token in tokens if (kind := slot(token))}
    return slots | ({K.NUMBER} if K.NOUN in slots else set())


def _restore_list(members: list[Clause]) -> Clause | None:
    head, *rest = members
    if not rest:
        return None
    bare = head.tokens[-1].kind is K.MONEY and rest[0].tokens[0].kind is K.MONEY
    _share_remark(members)
    _share_ending(members)
    wanted = set().union(*(_slots(member.tokens) for member in rest))
    if not wanted & _slots(head.tokens) and wanted & PLACES:
        wanted |= PLACES
    verb = main_verb(head.tokens)
    # The list starts at the first thing after the verb that a later member gives again.
    places = [at for at, token in enumerate(head.tokens) if slot(token) in wanted]
    if not places and not first(rest[0].tokens, K.NEG):
        raise NotUnderstood("It is not clear what this is said of", *rest[0].tokens)
    before, after = (_slots(part) for part in (head.tokens[: verb or 0], head.tokens[verb or 0 :]))
    lead = slot(rest[0].tokens[0])
    in_subject = head.is_item or (lead in before - after and lead is not K.PERIOD)
    later = [] if in_subject else [at for at in places if at > (verb or 0)]
    start = (later if verb is not None and later else places or [len(head.tokens)])[0]
    shared, tail = head.tokens[:start], head.tokens[start:]
    if _slots(tail) >= {K.MONEY} and bare:
        # In "received $5, $6 and $7 in March", no amount is the month's total.
        for member in members:
            member.tokens = [token.but("listed") if token.kind is K.MONEY else token for token in member.tokens]
        tail = head.tokens[start:]
    heading = None
    if _is_heading(shared, wanted):
        counted = first(shared, K.NUMBER) or first(shared, K.MONEY) or first(shared, K.UNIT, "counted")
        definite = any(token.det == "the" and token.has("many") and token.prep != "among" for token in shared)
        heading = Clause(
            shared, parent=head.parent, beside=head.beside, order=head.order, exhaustive=bool(counted or definite)
        )
        head.tokens, head.parent, head.order, head.is_item, shared = tail, heading, None, True, []
    for member in rest:
        member.tokens = _borrow(member, shared, tail)
        member.parent, member.is_item, member.order = head.parent, head.is_item, member.order or head.order
    if head.is_item and head.parent:
        head.parent.items = list(dict.fromkeys([*head.parent.items, *members]))
    if heading and first(members[-1].tokens, K.TERM, "respectively"):
        # In "the wires, dated Monday and Tuesday, were for $5 and $6, respectively", the dates stand in the heading.
        for member in members:
            member.tokens = member.tokens + of_kind(heading.tokens, K.PERIOD, "list")
    _pair_off(members)
    return heading


def _is_heading(shared: list[Token], wanted: set[K]) -> bool:
    if first(shared, K.NEG):
        return False
    if wanted == {K.PERIOD} and any(money.value.op in ("gt", "ge") for money in of_kind(shared, K.MONEY)):
        # "Exceeded $500 in March and in April" is said of each month.
        return first(shared, K.NUMBER) is not None
    if any(slot(token) in {K.MONEY, K.NUMBER} for token in shared):
        return True
    return bool(first(shared, K.NOUN, "many")) and K.MONEY in wanted and not first(shared, K.MEASURE, *AGGREGATES)


def _borrow(member: Clause, shared: list[Token], tail: list[Token]) -> list[Token]:
    own, slots = member.tokens, _slots(member.tokens)
    if main_verb(own) is not None and main_verb(shared + tail) is None:
        return [token for token in shared if token.kind is K.PERIOD] + own
    if first(own, K.PERIOD, "day"):
        shared = [token for token in shared if not token.isa(K.PERIOD, "day")]
    if first(own, K.NEG) or ("or" not in member.links and slots & {K.MONEY, K.NUMBER} and own[0].kind is not K.NOUN):
        shared = [token for token in shared if not token.isa(K.NEG, "determiner")]
    parallel = next((token for token in tail if slot(token) == slot(own[0])), tail[0] if tail else None)
    if parallel and parallel.prep and not own[0].prep and (slot(own[0]) in PLACES or own[0].kind is parallel.kind):
        own = [own[0].but(prep=parallel.prep), *own[1:]]
    # A bare amount or date takes all the detail of the first; a new kind of payment takes only the verb.
    kept = {K.VERB, K.SELF} | ({K.NOUN, K.CURRENCY} if K.NOUN not in slots else set())
    if not slots & {K.NOUN, *PLACES}:
        kept |= {*PLACES, K.UNIT}
    if not slots & {K.MONEY} and first(own, K.NEG):
        kept |= {K.MONEY, K.PERIOD}
    if K.MONEY in slots and not first(own, K.MEASURE):
        kept |= {K.MEASURE}
    borrowed = [token for token in tail if token.kind in kept and slot(token) not in slots]
    if first(own, K.PERIOD, "day"):
        borrowed += [
            token for token in of_kind(tail, K.PERIOD) if not token.has("day") and first(tail, K.PERIOD, "day")
        ]
    if first(own, K.NUMBER):
        number = "one" if own[0].kind is K.NUMBER and own[0].value.value == 1 else "many"
        borrowed = [
            token.but(number, drop={"one", "many"} - {number}) if token.kind is K.NOUN else token for token in borrowed
        ]
    measures = of_kind(borrowed, K.MEASURE)
    money = next((at for at, token in enumerate(own) if token.kind is K.MONEY), 0)
    verbs = [token for token in borrowed if token.kind is K.VERB]
    others = [token for token in borrowed if token not in measures and token not in verbs]
    subject = 1 if verbs and not first(shared, K.VERB) else 0
    filled = [*own[:money], *measures, *own[money:]]
    return [*shared, *filled[:subject], *verbs, *filled[subject:], *others]


def _share_remark(members: list[Clause]) -> None:
    """ "$5 on Monday and $6 on Tuesday, both by wire"."""
    tokens = members[-1].tokens
    at = next((at for at, token in enumerate(tokens) if token.kind is K.ALL), 0)
    remark = tokens[at + 1 :]
    if at > 1 and tokens[at - 1].kind is K.LINK and remark and all(token.prep for token in remark):
        members[-1].tokens = tokens[: at - 1]
        for member in members:
            member.tokens = member.tokens + remark


def _share_ending(members: list[Clause]) -> None:
    """ "$5 and $6 were sent to Acme in March": the end of the last member belongs to them all."""
    *earlier, last = members
    verb, endings = main_verb(last.tokens), []
    for member in earlier:
        slots = _slots(member.tokens)
        if (
            verb is not None
            and main_verb(member.tokens) is None
            and not member.is_item
            and main_verb(members[0].tokens) is None
        ):
            if (
                not (slots & {K.MONEY} or first(member.tokens, K.NUMBER) or first(members[0].tokens, K.NEG))
                or last.tokens[verb].kind is K.MEASURE
            ):
                raise NotUnderstood("It is not clear what this is said of", *member.tokens)
            before_verb = [token for token in last.tokens[1:verb] if token.prep and slot(token) not in slots]
            ending = ([] if _differ(member, last) else before_verb) + last.tokens[verb:]
        else:
            open_slots = (
                {K.PERIOD}
                if _slots(last.tokens[:1]) & {K.NOUN, K.NUMBER}
                or first(last.tokens[:2], K.NEG)
                or _differ(member, last)
                else {K.PERIOD, K.NOUN, K.MEMO, *PLACES}
            )
            ending = [
                token
                for token in last.tokens[1:]
                if slot(token) in open_slots - slots and (token.prep or token.kind is not K.NOUN)
            ]
            ending = [
                token
                for token in ending
                if slot(token) not in _slots(members[0].tokens) and not (slot(token) in PLACES and slots & PLACES)
            ]
        endings.append(ending)
    for member, ending in zip(earlier, endings, strict=True):
        member.tokens = member.tokens + ending


def _differ(one: Clause, other: Clause) -> bool:
    """Whether each names its own kind of payment, as in "a cash deposit and a $5 wire to Acme"."""
    kinds = [{tag for noun in of_kind(c.tokens, K.NOUN) for tag in noun.tags if tag in CHANNELS} for c in (one, other)]
    return all(kinds) and kinds[0].isdisjoint(kinds[1])


def _pair_off(members: list[Clause]) -> None:
    """ "$5 and $6 on Monday and Tuesday" gives each amount its own date."""
    lists = [
        token for token in members[-1].tokens + members[0].tokens if token.has("list") and token.kind is not K.NOUN
    ]
    if (word := first(members[-1].tokens, K.TERM, "respectively")) and not any(
        len(t.value) == len(members) for t in lists
    ):
        raise NotUnderstood("It is not clear what goes with what", word)
    for at, member in enumerate(members):
        member.tokens = [
            token.but(value=token.value[at : at + 1], drop=["list"])
            if token.has("list")
            and isinstance(token.value, tuple)
            and len(token.value) == len(members)
            and all(token in other.tokens or other in members[:at] for other in members)
            else token
            for token in member.tokens
            if not token.has("respectively")
        ]


def _share_dates(clause: Clause) -> None:
    """A date at the head of a sentence covers what follows, and a period covers a neighbour's figures."""
    lead = clause.tokens[0] if clause.tokens else None
    if lead and lead.kind is K.PERIOD and not lead.has("day") and clause.order and clause.order[0].has("earlier"):
        event = clause.order[1]
        event.tokens = event.tokens if first(event.tokens, K.PERIOD) else [lead.but("shared"), *event.tokens]
    other = clause.beside
    if other is None or "assessed" in clause.links:
        return
    for source, target in ((other, clause), (clause, other)):
        periods = of_kind(source.tokens, K.PERIOD)
        dated = (
            first(target.tokens, K.PERIOD)
            or first(target.tokens, K.WHEN)
            or any(first(item.tokens, K.PERIOD, "day") for item in target.items)
        )
        if len(periods) != 1 or dated or (clause.links & {"also", "stop"} and not _has_figures(target)):
            continue
        period, forward = periods[0], source is other and not source.order
        fronted = period is source.tokens[0]
        if (
            (fronted and forward and not clause.links & {"stop"})
            or (_has_figures(target) and not period.has("day"))
            or (
                period.has("day")
                and source is clause
                and period is source.tokens[-1]
                and first(target.tokens, K.MONEY)
                and not clause.links & {"also", "stop"}
                and not first(source.tokens + target.tokens, K.MEASURE, *EXTREMES)
                and not other.order
            )
        ):
            target.tokens = [period.but("shared"), *target.tokens]


def _has_figures(clause: Clause) -> bool:
    counts = any(
        token.kind in (K.NUMBER, K.NEG, K.PERCENT, K.MEASURE) or token.has("counted") for token in clause.tokens
    )
    return counts or bool(first(clause.tokens, K.MONEY) and not first(clause.tokens, K.NOUN, "one"))
