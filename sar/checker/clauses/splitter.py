"""Cuts a sentence into clauses, and restores the words that each leaves out.

A clause is fresh, or says something more of the rows of another, its `parent`.
"""

from decimal import Decimal
from itertools import takewhile

from sar.checker.clauses.clause import Clause
from sar.checker.words.quantities import Quantity
from sar.checker.words.tokens import T, Token, first, token

ADVERBIALS = (T.EXCEPT, T.THEN, T.PERIOD, T.ENDPOINT, T.EVER, T.TOTAL, T.BY_VALUE, T.BY_COUNT, T.DURATION)


def _is_fronted(segment: Clause) -> bool:
    """Whether it has no subject of its own, as "In March" and "Of the wires sent in March" have none."""
    tokens = segment.tokens
    opening = list(takewhile(lambda one: not one.has(T.VERB), tokens))
    loose = [one for one in opening if not one.prep and not one.has(T.INNER, T.CURRENCY, *ADVERBIALS)]
    if any(not one.has(T.NUMBER, T.ALL) for one in loose) or (loose and not any(one.prep for one in opening)):
        return False
    return len(opening) == len(tokens) or bool(first(opening, T.NOUN) and not first(tokens, T.FINITE) and not loose)


def _join_subjects(found: list[Clause]) -> None:
    """In "The wire, sent on March 2, was returned", the subject goes with its verb, and the aside follows them."""
    opens = True
    for at, segment in enumerate(found):
        opens = (
            opens
            or segment.joined_by(T.STOP)
            or (segment.joined_by(T.AND) and bool(first(segment.tokens, T.THE, T.HOLDER)))
        )
        if not opens or _is_fronted(segment) or segment.joined_by(T.ORDER):
            continue
        opens = False
        if segment.verb or segment.opens_with_verb:
            continue
        joins = {T.LINK, T.COMMA, T.AND} if len(segment.tokens) == 1 and segment.actor else {T.LINK, T.COMMA}
        predicates = [
            one for one in found[at + 1 :] if one.opens_with_verb and one.verb and one.link and one.link.tags <= joins
        ]
        if predicates:
            # Of verbs that could as well be participles, the last is the sentence's own.
            finite = [one for one in predicates if segment.actor or first(one.tokens, T.FINITE)]
            predicate = finite[0] if finite else predicates[-1]
            for aside in found[at + 1 : found.index(predicate)]:
                aside.is_aside = True
            segment.tokens += predicate.tokens
            found.remove(predicate)


def _slot(one: Token) -> object:
    """Two tokens of one slot cannot both be said of a row, so the later takes the place of the earlier."""
    if one.has(T.MONEY) and one.has(T.INNER):
        return T.MONEY
    if one.has(T.UNIT):
        return one.word
    if one.has(T.ACCOUNT, T.NAME, T.HOLDER):
        return T.BRANCH if one.has(T.BRANCH) and not one.has(T.PARTY) else ("from" if one.prep == "from" else "to")
    if one.has(T.NOUN):
        return "way" if one.prep in ("by", "via", "in") else T.NOUN
    return next((tag for tag in (T.MONEY, T.PERIOD, T.NUMBER, T.PICK, T.CONDITION, T.PERCENT) if one.has(tag)), None)


def _substituted(model: Clause, segment: Clause) -> list[Token]:
    """The model's words with the segment's in their places: "wired $5 to Acme and $6 to Zenith"."""
    actor = model.actor
    # A bare name is governed as the model's is: "from Acme ($5) and Zenith ($6)".
    prep = next((one.prep for one in model.tokens if one.has(T.NAME) and one.prep == "from"), "")
    new = [one.but(prep=prep) if one.has(T.NAME) and not one.prep else one for one in segment.tokens]
    slots = {_slot(one) for one in new} | ({T.PERIOD} if first(new, T.THEN) else set())
    tokens = []
    for one in model.tokens:
        slot = _slot(one)
        if one is actor or slot is None or (slot not in slots and not (slot is T.NUMBER and T.MONEY in slots)):
            tokens.append(one.but(T.BORROWED))
        elif not (one.has(T.INNER) and slot is T.NUMBER) and (
            same := next((it for it in new if _slot(it) == slot), None)
        ):
            new.remove(same)
            tokens.append(same.but(*(one.tags & {T.THE}), prep=same.prep or one.prep))
    return tokens + new


def _order(main: Clause, other: Clause, word: Token | None) -> None:
    """Ties two events. The one that is said of each, or that "follows", is tested against the other."""
    assert word
    if then := first(other.tokens, T.THEN):
        days = {"next_day": 1, "same_day": 0, "later_that_day": 0}.get(then.word)
        word = word.but(value=then.value if days is None else Quantity(Decimal(days), unit="day"))
        other.tokens.remove(then)
    if (word.has(T.FOLLOWED) or first(other.tokens, T.ALL)) and not first(main.tokens, T.ALL):
        main, other, word = (
            other,
            main,
            word.but(word={"later": "earlier", "earlier": "later"}.get(word.word, word.word)),
        )
    main.anchor, main.order = other, word


class Splitter:
    def __init__(self, found: list[Clause]) -> None:
        self.found = found
        self.clauses: list[Clause] = []
        self.fronted: list[Token] = []
        # The last clause that is no remark, the last of any kind, and the clause whose list is being read.
        self.main: Clause | None = None
        self.last: Clause | None = None
        self.listing: Clause | None = None
        self.waiting: Clause | None = None

    def split(self) -> list[Clause]:
        _join_subjects(self.found)
        for segment in self.found:
            if segment.joined_by(T.STOP) and segment.verb:
                self.main = self.listing = None
            self._place(segment)
        if self.fronted:
            self._add(Clause(self.fronted))
        return self.clauses

    def _place(self, segment: Clause) -> None:
        opening = self.main is None or bool(self.fronted) or segment.joined_by(T.AND)
        if segment.joined_by(T.ORDER, T.COMPARE):
            self._relate(segment)
        elif _is_fronted(segment) and opening and (self.main is None or self.fronted or self._leads_on(segment)):
            self.fronted += segment.tokens
        elif self.last is None or self.fronted:
            self._fresh(segment)
        elif self.last.tokens[0].prep == "of" and self.last.tokens[0].has(T.MONEY) and self.last is self.main:
            # "Of the $900 received, $500 came from Acme"
            segment.parent, segment.is_part = self.last, True
            self._add(segment)
        elif self._names_them(segment):
            segment.link = token(T.LINK, T.COLON)
            self._item(segment)
        elif segment.joined_by(T.INCLUDING, T.COLON) or (
            self.listing and not segment.verb and not segment.opens_with_verb
        ):
            self._item(segment)
        elif segment.joined_by(T.WHICH) and segment.borrowed:
            segment.tokens, segment.borrowed, segment.is_aside = segment.borrowed + segment.tokens, [], True
            self._add(segment)
        elif segment.opens_with_verb:
            self._predicate(segment)
        elif self._completes(segment):
            self._remark(segment)
        elif first(segment.tokens, T.THEY) and self.main and not segment.joined_by(T.STOP) and not segment.actor:
            self._fragment(segment)
        elif segment.verb or self.main is None:
            self._fresh(segment)
        else:
            self._fragment(segment)

    def _names_them(self, segment: Clause) -> bool:
        """ "Two senders, Acme and Zenith" is a list, as if after a colon."""
        bare = len(segment.tokens) == 1 and segment.tokens[0].has(T.NAME, T.PERIOD) and not segment.tokens[0].prep
        return (
            bare
            and not segment.joined_by(T.INCLUDING)
            and self.last is not None
            and any(one.has(T.UNIT) and one.has(T.COUNT) for one in self.last.tokens)
        )

    def _completes(self, segment: Clause) -> bool:
        """ "A wire left on March 2, and Acme received $500" is one payment."""
        last, actor = self.last, segment.actor
        if not (last and actor and actor.has(T.PARTY) and segment.verb) or first(
            segment.tokens, T.NOUN, T.PERIOD, T.THEN
        ):
            return False
        return (
            bool(first(last.tokens, T.ONE))
            and not first(last.tokens, T.PARTY)
            and not first(segment.tokens[1:], T.PARTY)
        )

    def _leads_on(self, segment: Clause) -> bool:
        return all(one.has(T.PERIOD, T.THEN) for one in segment.tokens) and segment is not self.found[-1]

    def _add(self, clause: Clause) -> None:
        self.clauses.append(clause)
        if not clause.is_aside:
            self.last = clause

    def _fresh(self, clause: Clause) -> None:
        dates = list(takewhile(lambda one: one.has(T.PERIOD) and not one.has(T.INNER), clause.tokens[:-1]))
        bare = self.main and not self.main.verb and not first(self.main.tokens, T.MONEY, T.NO, T.DAY, T.NUMBER)
        if (
            bare
            and self.main is self.last
            and clause.joined_by(T.AND)
            and clause.verb
            and self.main
            and not self.main.is_compared
        ):
            # "Wires and cash deposits totaled …" does not say only that there were wires.
            clause.tokens[:0] = [*self.clauses.pop().tokens, token(T.MORE)]
        clause.fronted, clause.tokens = self.fronted + dates, clause.tokens[len(dates) :]
        self.fronted, self.listing = [], None
        if self.main and clause.joined_by(T.OR) and not first(clause.tokens, T.NO, T.NOT):
            clause.tokens[:0] = [one.but(T.BORROWED) for one in self.main.tokens if one.has(T.NO, T.NOT)]
        if self.waiting:
            _order(clause, self.waiting, self.waiting.link)
            if clause.actor and not self.waiting.actor and self.waiting.opens_with_verb:
                self.waiting.tokens.insert(0, clause.actor.but(T.BORROWED))
            self.waiting = None
        if self.main and not clause.joined_by(T.STOP):
            self._share_dates(self.main, clause)
        self._add(clause)
        self.main = self.last = clause

    def _share_dates(self, earlier: Clause, clause: Clause) -> None:
        own, before = (first(one.fronted + one.borrowed + one.tokens, T.PERIOD) for one in (clause, earlier))
        if first(clause.tokens, T.THEN, T.THEY, T.REST) or clause.order:
            return
        if before and not own and before not in earlier.tokens:
            clause.borrowed.append(before)
        elif before and not own and not before.has(T.DAY):
            clause.loose.append(before)
        elif own and not before and own is clause.tokens[-1] and clause.tokens[0].has(T.BORROWED):
            earlier.borrowed.append(own)

    def _relate(self, segment: Clause) -> None:
        main = self.main
        if main is None:
            self.waiting = segment
            self.clauses.append(segment)
            return
        if main.actor and segment.opens_with_verb:
            segment.tokens.insert(0, main.actor.but(T.BORROWED))
        if segment.joined_by(T.COMPARE):
            self._compare(self.last or main, segment)
        else:
            _order(main, segment, segment.link)
            self._add(segment)
            self.main = segment if segment.anchor is main else main

    def _compare(self, left: Clause, right: Clause) -> None:
        word = first(reversed(left.tokens), T.BOUND, T.MORE, T.PERCENT)
        if not (word and word.has(T.MORE) and first(left.tokens, T.MONEY, T.NUMBER, T.EACH)):
            left.tokens = [one for one in left.tokens if one is not word]
        right.tokens = [
            one.but(without=[T.THESE, T.THE] if not one.has(T.NOUN, T.PICK) else []) for one in right.tokens
        ]
        if first(right.tokens, T.PICK) and not first(right.tokens, T.NOUN):
            right.parent = left
        elif (word and word.has(T.MORE)) or not first(right.tokens, T.NOUN):
            right.tokens = _substituted(Clause([one for one in left.tokens if not one.has(T.MONEY)]), right)
        left.is_compared = right.is_compared = True
        for clause, other in ((left, right), (right, left)):
            own, others = (first(one.fronted + one.tokens, T.PERIOD) for one in (clause, other))
            if others and not own and not right.parent and not others.has(T.DAY):
                clause.borrowed.append(others)
        counted = word and word.has(T.MORE) and not word.has(T.BY_VALUE) and first(left.tokens, T.MANY)
        right.anchor, right.order = left, word.but(T.BY_COUNT) if word and counted else word or right.link
        self._add(right)

    def _predicate(self, segment: Clause) -> None:
        """It shares the subject of the clause before: a person who does a second thing, or the same rows."""
        verb, main = first(segment.tokens, T.VERB), self.main
        assert verb
        acts = not verb.has(T.MEASURE, T.PICK, T.BOUND, T.SPAN, T.MOVE) and not (
            verb.has(T.PASSIVE) and not first(segment.tokens, T.MONEY)
        )
        has_object = any(one.has(T.MONEY, T.NOUN, T.NUMBER) and not one.prep for one in segment.tokens)
        if (
            main
            and main.actor
            and acts
            and not segment.joined_by(T.WHICH)
            and (has_object or segment.joined_by(T.AND, T.OR))
        ):
            noun = (
                first(main.tokens, T.NOUN)
                if first(segment.tokens, T.NUMBER) and not first(segment.tokens, T.NOUN)
                else None
            )
            segment.tokens[:0] = [main.actor.but(T.BORROWED)]
            segment.tokens += [noun.but(T.BORROWED)] if noun else []
            self._fresh(segment)
        else:
            self._remark(segment, main if segment.joined_by(T.AND) and not (self.last and self.last.parent) else None)

    def _remark(self, segment: Clause, parent: Clause | None = None) -> None:
        assert self.last
        segment.parent = parent or (
            self.last.parent if self.last.parent and not self.last.siblings and self.last.is_part else self.last
        )
        self._add(segment)

    def _fragment(self, segment: Clause) -> None:
        """Words with no verb either run parallel to the clause before, or remark on its rows."""
        last, main = self.last, self.main
        assert last
        assert main
        if segment.tokens[0].has(T.EXCEPT):
            main.fronted += segment.tokens
            return
        if first(segment.tokens, T.REST) and not first(segment.tokens, T.NO):
            at = len(list(takewhile(lambda one: not one.prep, segment.tokens)))
            segment.tokens[at:at] = [] if segment.verb else [(last.verb or token(T.VERB, T.BE)).but(T.BORROWED)]
            self._fresh(segment)
            return
        noun = next((one for one in segment.tokens if one.has(T.NOUN) and not one.prep), None)
        money = first(segment.tokens, T.MONEY)
        new_sum = (
            money
            and not money.prep
            and money.value[0].is_point
            and first(last.tokens, T.MONEY)
            and len(segment.tokens) > 1
        )
        quantified = segment.tokens[0].has(T.ALL, T.MOST, T.NO, T.MEASURE, T.PERCENT) or first(segment.tokens, T.THEY)
        if not (segment.joined_by(T.AND, T.OR, T.STOP) or (noun and not noun.has(T.THE) and main.actor) or new_sum) or (
            quantified and not noun and not last.is_part
        ):
            segment.is_part = segment.tokens[0].has(T.NUMBER) or bool(
                money and money.value[0].is_point and first(segment.tokens, T.THEY, T.PERIOD, T.NAME, T.ACCOUNT)
            )
            self._remark(segment, last.parent if last.is_part and segment.is_part else None)
        elif noun and (main.actor or main.opens_with_verb or not main.verb):
            lead = main.tokens[: main.tokens.index(main.verb) + 1] if main.verb else []
            segment.tokens[:0] = [one.but(T.BORROWED) for one in lead]
            self._fresh(segment)
        else:
            self._parallel(main if noun else last, segment)

    def _parallel(self, model: Clause, segment: Clause) -> None:
        known = {_slot(one) for one in model.tokens + model.fronted if one is not model.actor}
        for earlier in model.siblings or [model]:
            earlier.borrowed += [one for one in segment.tokens if _slot(one) not in known and one.prep]
        slots = {_slot(one) for one in segment.tokens}
        segment.tokens = _substituted(model, segment)
        segment.fronted = [one for one in model.fronted if _slot(one) not in slots]
        segment.parent, segment.is_part = model.parent, model.is_part
        segment.anchor, segment.order = model.anchor, model.order
        self._list(model, segment)
        self._add(segment)

    def _list(self, model: Clause, item: Clause) -> None:
        model.siblings = item.siblings = model.siblings or [model]
        item.siblings.append(item)
        item.exhaustive, model.exhaustive = model.exhaustive, False

    def _item(self, segment: Clause) -> None:
        last = self.last
        assert last
        if segment.joined_by(T.INCLUDING, T.COLON):
            self.listing = last
            summed = first(last.tokens, T.NUMBER, T.COUNT, T.TOTAL)
            segment.exhaustive = segment.joined_by(T.EXHAUSTIVE) or bool(summed and not segment.joined_by(T.INCLUDING))
            segment.siblings = [segment]
        elif not {_slot(one) for one in segment.tokens} & {_slot(one) for one in last.tokens}:
            last.tokens += segment.tokens
            return
        else:
            self._list(last, segment)
        segment.parent, segment.is_part = self.listing, True
        self._add(segment)


def _spread_amounts(clause: Clause) -> list[Clause]:
    """ "Deposits of $5 and $6 on March 2 and 3, respectively" is a clause and a list of its rows."""
    money = next((one for one in clause.tokens if one.has(T.MONEY) and len(one.value) > 1), None)
    if not money or (first(clause.tokens, T.TOTAL) and len({one.unit for one in money.value}) == len(money.value)):
        return [clause]
    paired = [money]
    if first(clause.tokens, T.RESPECTIVELY):
        paired = [
            one
            for one in clause.fronted + clause.tokens
            if one.has(T.MONEY, T.PERIOD, T.NAME, T.ACCOUNT) and len(one.value) == len(money.value)
        ]
        if len(paired) < 2:
            return [clause]
    clause.fronted = [one for one in clause.fronted if one not in paired]
    clause.tokens = [one for one in clause.tokens if one not in paired and not one.has(T.RESPECTIVELY)]
    # "On consecutive days" is said of the rows that are listed.
    units = [
        one for one in clause.tokens if one.has(T.UNIT) and one.has(T.COUNT) and not first(clause.tokens, T.NUMBER)
    ]
    clause.tokens = [one for one in clause.tokens if one not in units]
    items: list[Clause] = []
    parent = clause if clause.tokens or not clause.parent else clause.parent
    for at in range(len(money.value)):
        tokens = [one.but(value=one.value[at : at + 1], without=[T.INNER]) for one in paired]
        items.append(Clause(tokens, parent=parent, is_part=True, siblings=items, in_doubt=clause.in_doubt))
    items[-1].exhaustive = clause.exhaustive or bool(
        first(clause.tokens, T.NUMBER, T.THE) or (clause.parent and not clause.is_part)
    )
    remarks = [Clause(units, parent=items[-1])] if units else []
    return [*([clause] if parent is clause else []), *items, *remarks]


def split(found: list[Clause]) -> list[Clause]:
    return [one for clause in Splitter(found).split() for one in _spread_amounts(clause)]
