"""Restores the words that a clause leaves out because its neighbour has them."""

from dataclasses import replace
from itertools import takewhile

from sar.checker.clauses.clause import ENTITIES, Clause
from sar.checker.words.tokens import T, Token, first, token

ADVERBIALS = (T.EXCEPT, T.THEN, T.PERIOD, T.ENDPOINT, T.EVER, T.TOTAL, T.BY_VALUE, T.BY_COUNT, T.DURATION)
BE = token(T.VERB, T.BE, T.FINITE)
# Put in a clause whose tie to the rest could not be made out, so that it is not understood.
UNPLACED = token(T.UNKNOWN)
SLOTS = (T.MONEY, T.PERIOD, T.NUMBER, T.PICK, T.CONDITION, T.PERCENT)


def borrowed(*tokens: Token) -> list[Token]:
    return [one.but(T.BORROWED) for one in tokens]


def is_fronted(segment: Clause) -> bool:
    """Whether it has no subject of its own, as "In March" and "Of the wires sent in March" have none."""
    opening = list(takewhile(lambda one: not one.has(T.VERB), segment.tokens))
    ungoverned = [one for one in opening if not one.prep and not one.has(T.INNER, T.CURRENCY, *ADVERBIALS)]
    if len(opening) < len(segment.tokens):
        return not ungoverned and first(opening, T.NOUN) is not None and not segment.has(T.FINITE)
    only_counts = all(one.has(T.NUMBER, T.ALL) for one in ungoverned) and any(one.prep for one in opening)
    return not ungoverned or only_counts


def join_subjects(found: list[Clause]) -> None:
    """In "The wire, sent on March 2, was returned", the subject goes with its verb, and the aside follows them."""
    opens = True
    for at, segment in enumerate(found):
        if segment.joined_by(T.STOP) or (segment.joined_by(T.AND) and segment.has(T.THE, T.HOLDER)):
            opens = True
        is_counted = segment.tokens[0].has(T.NUMBER, T.ALL)
        if not opens or (is_fronted(segment) and not is_counted) or segment.joined_by(T.ORDER):
            continue
        opens = False
        predicate = _predicate_of(segment, found[at + 1 :])
        if predicate and segment.has(T.PICK) and predicate.has(T.PICK):
            # "The last wire, for $5, was also the largest" is a second remark on it.
            predicate.link = token(T.LINK, T.AND)
        elif predicate:
            for aside in found[at + 1 : found.index(predicate)]:
                aside.is_aside = True
                _lend(aside, segment, predicate)
            segment.tokens += predicate.tokens
            found.remove(predicate)


def _lend(aside: Clause, subject: Clause, predicate: Clause) -> None:
    """The dates of "the wires, of which there were four in May," and of a list that "respectively" pairs."""
    dates = [one for one in aside.tokens if one.has(T.PERIOD)]
    if predicate.has(T.RESPECTIVELY):
        subject.fronted += dates
    elif aside.has(T.THEY) and aside.verb and aside.verb.word.startswith("there"):
        subject.loose += dates


def join_label(found: list[Clause]) -> None:
    """ "Total wires, April 2026: $500" and "Largest wire: $500, May 4" are each one clause."""
    label = list(takewhile(lambda one: not one.joined_by(T.COLON), found))
    words, values = ([word for one in side for word in one.tokens] for side in (label, found[len(label) :]))
    if not (words and values) or first(words, T.VERB, T.NUMBER, T.MONEY) or first(values, T.VERB):
        return
    is_a_figure = len(values) == 1 and values[0].has(T.NUMBER, T.MONEY)
    is_one_row = first(words, T.PICK, T.SOLE) and len({*map(slot, values)} - {None}) == len(values)
    is_a_role = words[-1].has(T.UNIT) and not words[-1].has(T.COUNT)
    if len(values) == 1 and values[0].has(T.NO):
        found[:] = [replace(label[0], tokens=values + words)]
    elif is_a_role and all(one.has(T.PARTY) and not one.prep for one in values):
        names = values[0].but(value=tuple(name for one in values for name in one.value), end=values[-1].end)
        found[:] = [replace(label[0], tokens=[*words, BE, names])]
    elif is_a_figure and values[0].has(T.NUMBER) and (unit := first(words, T.UNIT)):
        words[words.index(unit)] = unit.but(T.COUNT, without=[T.LOOSE], value=values[0].value)
        found[:] = [replace(label[0], tokens=words)]
    elif is_a_figure or is_one_row:
        found[:] = [replace(label[0], tokens=[*words, BE, *values])]


def postpone_figures(found: list[Clause]) -> None:
    """ "With an average of $5, the wires …" is "the wires …, with an average of $5"."""
    figures = list(takewhile(lambda one: one.amount and not one.has(T.VERB, T.NOUN, T.NAME), found))
    if figures and figures[0].has(T.MEASURE, T.PICK) and len(figures) == len(found) - 1:
        figures[0].link, found[-1].link = found[-1].link, None
        found[:] = [found[-1], *figures]


def share_predicate(found: list[Clause]) -> None:
    """ "Wires of $5 on March 2 and $6 on March 3 went to Acme" is "wires of $5 … went to Acme, and $6 on March 3"."""
    subject, *later = found or [Clause([])]
    if subject.has(T.VERB) or not (subject.has(T.MANY) and subject.amount) or subject.has(T.NUMBER):
        return
    items = list(takewhile(lambda one: one.tokens[0].has(T.MONEY) and not one.tokens[0].prep, later))
    last = next((one for one in items if one.verb), None)
    if last and last.verb and last.joined_by(T.AND) and not last.has(T.MEASURE, T.NUMBER, T.ALL):
        at = last.tokens.index(last.verb)
        subject.tokens = [one.but(T.ONE, without=[T.MANY, T.THE]) if one.has(T.NOUN) else one for one in subject.tokens]
        subject.tokens, last.tokens = subject.tokens + last.tokens[at:], last.tokens[:at]


def _only_describes(subject: Clause, later: list[Clause]) -> bool:
    """Whether its verb is that of a relative clause, as in "the checks she deposited, totaling $5, were returned"."""
    predicate = next((one for one in later if one.verb), None)
    awaits = predicate and predicate.opens_with_verb and predicate.has(T.FINITE) and predicate.link
    return bool(
        awaits
        and predicate
        and not predicate.joined_by(T.AND, T.WHICH, T.OR)
        and not subject.has(T.FINITE)
        and not subject.actor
    )


def _predicate_of(subject: Clause, later: list[Clause]) -> Clause | None:
    if subject.opens_with_verb or (subject.verb and not _only_describes(subject, later)):
        return None
    # A name alone may have lost its first predicate, which was a fact of the profile.
    links = {T.LINK, T.COMMA, T.AND} if subject.tokens == [subject.actor] else {T.LINK, T.COMMA}
    predicates = [one for one in later if one.opens_with_verb and one.verb and one.link and one.link.tags <= links]
    # Of verbs that could as well be participles, the last is the sentence's own.
    finite = [one for one in predicates if subject.actor or one.has(T.FINITE)]
    return next(iter(finite or reversed(predicates)), None)


def slot(one: Token) -> object:
    """Two tokens of one slot cannot both be said of a row, so the later takes the place of the earlier."""
    if one.has(T.UNIT):
        return one.word
    if one.has(T.BRANCH) and not one.has(T.PARTY):
        return T.BRANCH
    if one.has(*ENTITIES):
        return "from" if one.prep == "from" else "to"
    if one.has(T.NOUN, T.COUNTER):
        return "way" if one.prep in ("by", "via", "in") else T.NOUN
    return next((tag for tag in SLOTS if one.has(tag)), None)


def substituted(model: Clause, segment: Clause) -> list[Token]:
    """The model's words with the segment's in their places: "wired $5 to Acme and $6 to Zenith"."""
    new = _governed(model, segment)
    replaced = {slot(one) for one in new} - {None}
    # Another sum is not of the same number of rows, and "later" is not on the same day.
    replaced |= {other for tag, other in ((T.MONEY, T.NUMBER), (T.THEN, T.PERIOD)) if segment.has(tag)}
    # Nor is a total of each, or another date on so many days.
    dropped = [other for tag, other in ((T.TOTAL, T.EACH), (T.DAY, T.LENGTH)) if segment.has(tag)]
    model = Clause([one for one in model.tokens if not one.has(*dropped)])
    tokens, actor = [], model.actor
    if actor and _is_another_actor(model, segment):
        tokens, new, replaced = new[:1], new[1:], {slot(one) for one in new[1:]} - {None}
        model = Clause([one for one in model.tokens if one is not actor])
    for one in model.tokens:
        same = next((other for other in new if slot(other) == slot(one)), None)
        counts_the_whole = one.has(T.INNER) and one.has(T.NUMBER)
        if one is actor or slot(one) not in replaced:
            tokens += borrowed(one)
        elif same and not counts_the_whole:
            new.remove(same)
            tokens.append(same.but(*(one.tags & {T.THE}), prep=same.prep or one.prep))
    return tokens + new


def _governed(model: Clause, segment: Clause) -> list[Token]:
    """A bare name is governed as the model's is: "from Acme ($5) and Zenith ($6)"."""
    prep = next((one.prep for one in model.tokens if one.has(T.NAME) and one.prep == "from"), "")
    return [one.but(prep=prep) if one.has(T.NAME) and not one.prep else one for one in segment.tokens]


def _bare_names(clause: Clause) -> list[Token]:
    return [one for one in clause.tokens if one.has(*ENTITIES) and not one.prep]


def _is_another_actor(model: Clause, segment: Clause) -> bool:
    """ "Acme sent $5 and Zenith $6", but not "she sent Acme $5 and Zenith $6"."""
    names = _bare_names(model)
    opens_with_a_name = segment.tokens[0] is segment.actor and segment.has(T.NUMBER, T.MONEY)
    return bool(opens_with_a_name and len(names) == 1 and names[0].has(T.PARTY, T.CONDUCTOR))


def common_subject(item: Clause) -> Clause | None:
    """Takes "the wires went" out of "the wires went to Acme in May and to Zenith in June", to head the list."""
    noun, verb = item.has(T.NOUN), item.verb
    if not (noun and verb and noun.has(T.THE) and noun.has(T.MANY) and verb.has(T.MOVE, T.PASSIVE)):
        return None
    at = item.tokens.index(verb) + 1
    if (
        noun not in item.tokens[:at]
        or not item.tokens[at:]
        or item.anchor
        or item.has(T.ALL, T.MOST, T.NOT, T.NO, T.PICK, T.ONLY)
    ):
        return None
    whole = Clause(item.tokens[:at], fronted=item.fronted, in_doubt=item.in_doubt)
    item.tokens, item.fronted = item.tokens[at:], []
    item.parent, item.is_part, item.exhaustive = whole, True, True
    return whole


def adds_up(clause: Clause) -> bool:
    return any(one.has(T.TOTAL) and one.word in ("combined", "together", "altogether") for one in clause.tokens)


def share_words(earlier: Clause, clause: Clause) -> None:
    """Two subjects share their predicate, and two objects a party or a place that is named once."""
    verb = clause.verb
    if verb and not (earlier.verb or earlier.is_compared or clause.actor or clause.opens_with_verb):
        predicate = clause.tokens[clause.tokens.index(verb) :]
        earlier.tokens += [UNPLACED] if first(predicate, T.MEASURE, T.PART) else borrowed(*predicate)
    said = {slot(one) for one in clause.fronted + clause.tokens}
    places = [one for one in earlier.fronted if one.has(T.BRANCH, T.ACCOUNT, T.NOUN) and slot(one) not in said]
    clause.borrowed += places
    if not (clause.tokens[0].has(T.BORROWED) or (earlier.anchor and not (verb or earlier.verb))):
        return
    if earlier.anchor and earlier.anchor.tokens[0].start < clause.tokens[-1].start and not clause.has(T.THEN, T.PERIOD):
        # "After the wire, she withdrew $5 and paid $6"
        clause.anchor, clause.order, clause.in_doubt = earlier.anchor, earlier.order, True
    clause.partner = earlier
    if clause.has(T.TOTAL) and (adds_up(clause) or clause.has(T.ONE)):
        clause.tokens.append(UNPLACED)
    if not (verb and verb.has(T.BORROWED)):
        return
    named, own = _other_names(earlier), _other_names(clause)
    noun = earlier.has(T.NOUN)
    leading = [one for one in named if noun and one.start < noun.start]
    if not own and not clause.has(T.CASH):
        clause.borrowed += leading
    if not named and not (earlier.has(T.CASH) and first(own, T.PARTY, T.COUNTRY)):
        earlier.borrowed += own


def _other_names(clause: Clause) -> list[Token]:
    names = [one for one in clause.fronted + clause.tokens if one.has(T.NAME) and not one.has(T.INNER)]
    return [one for one in names if one is not clause.actor]


def share_dates(earlier: Clause, clause: Clause) -> None:
    own, before = (first(one.fronted + one.borrowed + one.tokens, T.PERIOD) for one in (clause, earlier))
    looks_back = clause.has(T.THEY, T.REST) or first(clause.fronted + clause.tokens, T.THEN) or clause.order
    goes_on = any(one.word == "later" and not one.value for one in clause.tokens) or clause.joined_by(T.FOLLOWED)
    if goes_on and before and before in earlier.fronted and not own and not before.has(T.DAY):
        clause.borrowed.append(before)
    if looks_back or goes_on or bool(own) == bool(before):
        return
    if before and before not in earlier.tokens:
        clause.borrowed.append(before)
    elif before and clause.has(T.ALL, T.ONLY, T.NO, T.NOT) and not clause.tokens[0].has(T.BORROWED):
        # With the dates of another subject's clause it would say less than it seems to.
        clause.in_doubt = True
    elif before and not before.has(T.DAY):
        clause.loose.append(before)
    elif own and own is clause.tokens[-1] and clause.tokens[0].has(T.BORROWED):
        earlier.borrowed.append(own)


def compare(left: Clause, right: Clause) -> None:
    """Makes the two sides of "more wires in May than in June" whole."""
    word = _take_comparative(left, right)
    _complete(left, right, word)
    for clause, other in ((left, right), (right, left)):
        clause.is_compared = True
        own, others = (first(one.fronted + one.tokens, T.PERIOD) for one in (clause, other))
        if others and not own and not right.parent and not others.has(T.DAY):
            clause.borrowed.append(others)
    right.anchor, right.order = left, word or right.link


def _complete(left: Clause, right: Clause, word: Token | None) -> None:
    right.tokens = [one if one.has(T.NOUN, T.PICK) else one.but(without=[T.THESE, T.THE]) for one in right.tokens]
    is_a_payment = right.has(T.MONEY) and right.has(T.SEND, T.RECEIVE)
    is_elliptic = (word and word.has(T.MORE)) or not right.has(T.NOUN)
    if right.has(T.PICK) and not right.has(T.NOUN):
        right.parent = left
    elif right.tokens == [right.actor] and left.actor and len(_bare_names(left)) == 1 and left.actor.has(T.NAME):
        # "Acme sent more than Zenith did"
        right.tokens = [right.tokens[0] if one is left.actor else one.but(T.BORROWED) for one in left.tokens]
    elif is_elliptic and not is_a_payment:
        right.tokens = substituted(Clause([one for one in left.tokens if not one.has(T.MONEY)]), right)


def _take_comparative(left: Clause, right: Clause) -> Token | None:
    """Takes out the word that compares, and gives it its margin and what it weighs by."""
    if not (word := first(reversed(left.tokens), T.BOUND, T.MORE, T.PERCENT)):
        return None
    # "$5 larger than" and "exceeded it by $5"
    at = left.tokens.index(word)
    margins = [one for one in left.tokens[at - 1 : at] if one.has(T.MONEY) and first(left.tokens[:at][-2:], T.BE)]
    margins += [one for one in right.tokens if one.has(T.MONEY) and one.prep == "by"]
    for clause in (left, right):
        clause.tokens = [one for one in clause.tokens if one not in margins[:1]]
    # "Two more wires than" keeps its "more", for which the clause then has no place.
    if not (word.has(T.MORE) and left.has(T.MONEY, T.NUMBER, T.EACH)):
        left.tokens.remove(word)
    word = word.but(value=margins[0].value[0]) if margins else word
    is_by_count = word.has(T.MORE) and not word.has(T.BY_VALUE) and left.has(T.MANY)
    return word.but(T.BY_COUNT) if is_by_count else word


def spread_amounts(clause: Clause) -> list[Clause]:
    """ "Deposits of $5 and $6 on March 2 and 3, respectively" is a clause and a list of its rows."""
    if not (paired := _paired(clause)):
        return [clause]
    if clause.joined_by(T.ORDER) and not clause.anchor:
        # An event that comes after a list would be tested against none of its items.
        clause.tokens.append(UNPLACED)
        return [clause]
    if clause.actor in paired:
        return [_nth(clause, paired, at) for at in range(len(paired[0].value))]
    # "On consecutive days" is said of the rows that are listed.
    words = clause.fronted + clause.tokens
    units = [one for one in words if one.has(T.UNIT) and one.has(T.COUNT) and not clause.has(T.NUMBER)]
    clause.fronted = [one for one in clause.fronted if one not in paired + units]
    clause.tokens = [one for one in clause.tokens if one not in paired + units and not one.has(T.RESPECTIVELY)]
    parent = clause if clause.tokens or not clause.parent else clause.parent
    items: list[Clause] = []
    for at in range(len(paired[0].value)):
        tokens = [one.but(value=one.value[at : at + 1], without=[T.INNER]) for one in paired]
        items.append(Clause(tokens, parent=parent, is_part=True, siblings=items, in_doubt=clause.in_doubt))
    is_remark = clause.parent is not None and not clause.is_part
    items[-1].exhaustive = clause.exhaustive or is_remark or clause.has(T.NUMBER, T.THE, T.MONEY) is not None
    remarks = [Clause(units, parent=items[-1])] if units else []
    return [*([clause] if parent is clause else []), *items, *remarks]


def _nth(clause: Clause, paired: list[Token], at: int) -> Clause:
    """ "Acme and Zenith sent $5 and $6, respectively" is a whole clause for each."""

    def words(tokens: list[Token]) -> list[Token]:
        kept = (one for one in tokens if not one.has(T.RESPECTIVELY))
        return [one.but(value=one.value[at : at + 1]) if one in paired else one for one in kept]

    return replace(clause, tokens=words(clause.tokens), fronted=words(clause.fronted))


def _paired(clause: Clause) -> list[Token]:
    """A list of amounts, with the lists that "respectively" pairs with it. A total in two currencies is none."""
    money = next((one for one in clause.tokens if one.has(T.MONEY) and len(one.value) > 1), None)
    if not money or (clause.has(T.TOTAL) and len({one.unit for one in money.value}) == len(money.value)):
        return []
    lists = [one for one in clause.fronted + clause.tokens if one.has(T.MONEY, T.PERIOD, T.NAME, T.ACCOUNT)]
    paired = [one for one in lists if len(one.value) == len(money.value)]
    return paired if len(paired) > 1 or not clause.has(T.RESPECTIVELY) else []
