"""Makes clauses of a sentence's segments: fresh ones, remarks on the rows of another, and the items of lists."""

from itertools import takewhile

from sar.checker.clauses import ellipsis
from sar.checker.clauses.clause import GAPS, Clause
from sar.checker.clauses.ellipsis import UNPLACED, borrowed, slot
from sar.checker.words.tokens import CHANNELS, T, Token, first, token

REVERSED = {"later": "earlier", "earlier": "later"}


def split(found: list[Clause]) -> list[Clause]:
    return [one for clause in Splitter(found).split() for one in ellipsis.spread_amounts(clause)]


def _order(main: Clause, other: Clause, word: Token | None) -> None:
    """Ties two events. The one that is said of each, or that "follows", is tested against the other."""
    assert word
    if then := other.has(T.THEN):
        word = word.but(value=GAPS[then.word][1] if then.word in GAPS else then.value)
        other.tokens.remove(then)
    if not word.value and (
        gap := next(
            (one for one in other.tokens if one.has(T.DURATION) and (one.prep == "by" or one.value.op == "le")), None
        )
    ):
        word = word.but(value=gap.value)
        other.tokens.remove(gap)
    if (word.has(T.FOLLOWED) or other.has(T.ALL)) and not main.has(T.ALL):
        main, other, word = other, main, word.but(word=REVERSED.get(word.word, word.word))
    main.tokens += [UNPLACED] if main.anchor else []
    main.anchor, main.order = other, word


def _within_the_subject(main: Clause, segment: Clause) -> Token | None:
    """In "the last wire before the deposits was $5", the predicate is the wire's, and the order chooses rows."""
    verb, link = segment.verb, segment.link
    if main.has(T.VERB) or not (main.has(T.THE, T.ALL) and verb and verb.has(T.BE, T.MEASURE) and link):
        return None
    at = segment.tokens.index(verb)
    if link.has(T.FOLLOWED) or not at or first(segment.tokens[at:], T.PICK, T.SOLE, T.ONLY):
        return None
    main.tokens, segment.tokens = main.tokens + segment.tokens[at:], segment.tokens[:at]
    return link.but(T.INNER)


def _list(model: Clause, item: Clause) -> None:
    model.siblings = item.siblings = model.siblings or [model]
    item.siblings.append(item)
    item.exhaustive, model.exhaustive = model.exhaustive, False


def _names_them(last: Clause, segment: Clause) -> bool:
    """ "Two senders, Acme and Zenith" is a list, as if after a colon."""
    only, *more = segment.tokens
    is_bare = not more and only.has(T.NAME, T.PERIOD) and not only.prep and not segment.joined_by(T.INCLUDING)
    return is_bare and any(one.has(T.UNIT) and one.has(T.COUNT) for one in last.tokens)


def _is_said_of_rows(segment: Clause) -> bool:
    """In "a check from Acme, which was returned", it is not Acme that was."""
    verb = segment.verb
    if verb is None or not segment.opens_with_verb:
        return False
    return (
        verb.has(T.MEASURE, T.MOVE, T.BOUND)
        or (verb.has(T.PASSIVE) and verb.has(T.DEPOSIT))
        or bool(verb.has(T.BE) and segment.has(T.PICK, T.MONEY) and not segment.has(T.UNIT))
    )


def _completes(last: Clause, segment: Clause) -> bool:
    """ "A wire left on March 2, and Acme received $500" is one payment."""
    parties = [one for one in segment.tokens if one.has(T.PARTY)]
    only_adds_a_party = parties == [segment.actor] and segment.verb and not segment.has(T.NOUN, T.PERIOD, T.THEN)
    return bool(only_adds_a_party and last.has(T.ONE) and not last.has(T.PARTY))


def _were_declined(last: Clause, segment: Clause) -> bool:
    """ "Two were attempted and declined" counts those that were declined."""
    only_says_so = len(segment.tokens) == 1 and segment.has(T.DECLINED) and segment.joined_by(T.AND)
    return bool(only_says_so and last.has(T.TRIED) and last.has(T.NUMBER) and not last.has(T.THE, T.ALL, T.ONLY))


def _resumes(main: Clause, last: Clause, segment: Clause) -> bool:
    """ "She sent three wires, totaling $500, to Acme" goes on after its aside."""
    is_an_aside = last.parent is main and last.has(T.TOTAL) and not last.has(T.NAME, T.PERIOD, T.NUMBER, T.THEY)
    only_places = all(one.prep and one.has(T.NAME, T.ACCOUNT, T.PERIOD) for one in segment.tokens)
    is_new = {*map(slot, segment.tokens)}.isdisjoint(slot(one) for one in main.tokens if one is not main.actor)
    is_open = main.actor and main.has(T.NUMBER) and not main.has(T.THE, T.ALL, T.ONLY)
    return bool(is_an_aside and only_places and is_new and is_open and not segment.joined_by(T.AND, T.STOP))


def _is_of_another_channel(last: Clause, noun: Token) -> bool:
    told = last.has(*CHANNELS)
    return told is not None and noun.has(*CHANNELS) and not told.has(*(noun.tags & CHANNELS.keys()))


def _runs_parallel(main: Clause, last: Clause, segment: Clause, noun: Token | None) -> bool:
    """Whether words with no verb tell of other rows in the same way, and do not remark on those just told of."""
    opener = segment.tokens[0]
    is_an_extreme = opener.has(T.PICK) and opener.has(T.A)
    is_quantified = opener.has(T.ALL, T.MOST, T.NO, T.MEASURE, T.PERCENT) or is_an_extreme or segment.has(T.THEY)
    # "One deposit, $12,400 on May 4, was over the threshold" names that deposit.
    if (is_quantified and not noun and not last.is_part) or (segment.is_aside and not segment.joined_by(T.AND)):
        return False
    money = segment.amount
    if last.has(T.NUMBER) and last.has(T.MONEY) and not last.amount and not segment.joined_by(T.AND, T.OR, T.STOP):
        # "One deposit was over $10,000, a $12,500 deposit on May 4"
        return False
    another_sum = money and not money.prep and last.has(T.MONEY) and len(segment.tokens) > 1
    another_object = noun and not noun.has(T.THE) and (main.actor or _is_of_another_channel(last, noun))
    places = {slot(one) for one in last.tokens if one.has(T.BRANCH, T.PARTY, T.KIND) and len(one.value) == 1}
    another_count = segment.tokens[0].has(T.NUMBER) and last.has(T.NUMBER) and slot(segment.tokens[-1]) in places
    is_elsewhere = another_count and not segment.has(T.THEY, T.COUNTRY, T.BANK) and not last.is_part
    return bool(segment.joined_by(T.AND, T.OR, T.STOP) or another_sum or another_object or is_elsewhere)


class Splitter:
    def __init__(self, found: list[Clause]) -> None:
        self.found = found
        self.clauses: list[Clause] = []
        self.fronted: list[Token] = []
        # The last clause that is no remark, the last of any kind, and the clause whose list is being read.
        self.main: Clause | None = None
        self.last: Clause | None = None
        self.listing: Clause | None = None
        # An opening "After …", until the clause that it belongs to comes.
        self.waiting: Clause | None = None

    def split(self) -> list[Clause]:
        ellipsis.join_label(self.found)
        ellipsis.postpone_figures(self.found)
        ellipsis.share_predicate(self.found)
        ellipsis.join_subjects(self.found)
        for segment in self.found:
            if self._starts_afresh(segment):
                self.main = self.listing = None
            if segment.joined_by(T.ORDER, T.COMPARE):
                self._relate(segment)
            elif self.waiting and segment.joined_by(T.AND) and segment.amount and not segment.verb:
                # "Having received $5 from Acme and $6 from Zenith, she …"
                self._parallel(self.waiting, segment)
                self.waiting, self.last, segment.link = segment, None, self.waiting.link
            elif self._leads_on(segment):
                self.fronted += segment.tokens
            elif self.last is None or self.fronted or self.waiting or self._heads_a_list(segment):
                self._fresh(segment)
            elif not self._listed(self.last, segment):
                self._continue(self.last, segment)
        if self.fronted:
            self._add(Clause(self.fronted))
        if self.waiting:
            self.waiting.tokens.append(UNPLACED)
        return self.clauses

    def _next(self, segment: Clause) -> Clause:
        return next(iter(self.found[self.found.index(segment) + 1 :]), Clause([]))

    def _starts_afresh(self, segment: Clause) -> bool:
        """As "…; she wired $5" does, and "…, and after the wire, she withdrew $5"."""
        following = self._next(segment)
        leads = segment.joined_by(T.ORDER) or segment.tokens[0].has(T.EXCEPT) or segment.tokens[0].prep == "of"
        is_a_clause = following.verb and not following.opens_with_verb and not following.joined_by(T.AND, T.STOP)
        opens = leads and is_a_clause and segment.joined_by(T.AND, T.STOP) and not segment.joined_by(T.FOLLOWED)
        return bool(opens or (segment.joined_by(T.STOP) and segment.verb))

    def _heads_a_list(self, segment: Clause) -> bool:
        """In "…, and the debits consisted of wires", the link that follows is its verb."""
        is_coordinated = segment.joined_by(T.AND, T.STOP) and segment.joined_by(T.COMMA, T.STOP)
        return is_coordinated and not segment.verb and self._next(segment).joined_by(T.FINITE)

    def _leads_on(self, segment: Clause) -> bool:
        """Whether it belongs to the clause that follows."""
        only_says_when = all(one.has(T.PERIOD, T.THEN) for one in segment.tokens)
        is_listed = self.listing and not any(one.verb for one in self.found[self.found.index(segment) :])
        is_joined = segment.joined_by(T.AND, T.STOP) and segment is not self.found[-1]
        opens_another = is_joined and only_says_when and not is_listed
        return ellipsis.is_fronted(segment) and (self.main is None or bool(self.fronted) or opens_another)

    def _listed(self, last: Clause, segment: Clause) -> bool:
        """Places the segment if it tells of some of the rows of a clause before."""
        if last is self.main and last.tokens[0].prep == "of" and last.tokens[0].has(T.MONEY):
            # "Of the $900 received, $500 came from Acme"
            if last.has(T.RECEIVE, T.IN) and (verb := segment.verb) and verb.has(T.SEND, T.DRAWN, T.LEAVE):
                segment.tokens[segment.tokens.index(verb)] = verb.but(T.ONWARD, T.OUT)
                self._fresh(segment)
            else:
                segment.parent, segment.is_part = last, True
                self._add(segment)
            return True
        if _names_them(last, segment) and segment.has(T.RANGE) and not last.has(T.PERIOD):
            # "On three days, May 4 through 6"
            last.tokens += segment.tokens
            return True
        if segment.joined_by(T.INCLUDING, T.COLON) or _names_them(last, segment):
            self.listing, segment.siblings = last, [segment]
            counted = last.has(T.NUMBER, T.COUNT, T.TOTAL) is not None
            segment.exhaustive = segment.joined_by(T.EXHAUSTIVE) or (counted and not segment.joined_by(T.INCLUDING))
        elif not self.listing or segment.verb or segment.opens_with_verb or segment.tokens[0].has(T.ALL, T.MOST):
            return False
        elif segment.tokens[0] is segment.amount and last.has(T.NUMBER) and last.has(T.MANY) and not last.amount:
            # "… two charges, $5 on May 4 and $6 on May 5" goes on to list those two.
            self.listing, segment.siblings, segment.exhaustive = last, [segment], True
        elif {*map(slot, segment.tokens)}.isdisjoint(map(slot, last.tokens)):
            last.tokens += segment.tokens
            return True
        else:
            _list(last, segment)
        segment.parent, segment.is_part = self.listing, True
        self._add(segment)
        return True

    def _continue(self, last: Clause, segment: Clause) -> None:
        is_of_them = segment.has(T.THEY) and not segment.actor and not segment.joined_by(T.STOP)
        if segment.joined_by(T.WHICH) and _is_said_of_rows(segment):
            segment.borrowed = []
        if segment.joined_by(T.WHICH) and segment.borrowed:
            segment.tokens, segment.borrowed, segment.is_aside = segment.borrowed + segment.tokens, [], True
            self._add(segment)
        elif segment.opens_with_verb:
            self._predicate(last, segment)
        elif _completes(last, segment) or (segment.joined_by(T.WHICH) and not segment.has(T.NOUN, T.MONEY, T.UNIT)):
            self._remark(last, segment)
        elif self.main and (is_of_them or not segment.verb):
            self._fragment(self.main, last, segment)
        else:
            self._fresh(segment)

    def _add(self, clause: Clause) -> None:
        self.clauses.append(clause)
        if not clause.is_aside:
            self.last = clause

    def _fresh(self, clause: Clause) -> None:
        dates = list(takewhile(lambda one: one.has(T.PERIOD) and not one.has(T.INNER), clause.tokens[:-1]))
        clause.fronted, clause.tokens = self.fronted + clause.fronted + dates, clause.tokens[len(dates) :]
        if waiting := self.waiting:
            # "After the wire, the largest deposit was $5" picks among those that came after.
            picks = (not clause.verb or clause.verb.has(T.BE, T.MEASURE)) and not clause.actor and waiting.link
            _order(clause, waiting, picks.but(T.INNER) if picks else waiting.link)
            for item in waiting.siblings or [waiting]:
                item.tokens[:0] = borrowed(clause.actor) if clause.actor and item.opens_with_verb else []
        if self.main and not clause.joined_by(T.STOP):
            self._coordinate(self.main, clause)
        self._add(clause)
        self.main = self.last = clause
        self.fronted, self.listing, self.waiting = [], None, None

    def _coordinate(self, main: Clause, clause: Clause) -> None:
        says_nothing = not (main.verb or main.is_compared or main.has(T.MONEY, T.NO, T.DAY, T.NUMBER))
        if says_nothing and main is self.last and clause.joined_by(T.AND) and clause.verb:
            # "Wires and cash deposits totaled …" does not say only that there were wires.
            main.tokens.append(UNPLACED)
        if main.actor and main.tokens[-1].has(T.VERB) and clause.tokens[0].has(T.BORROWED):
            # In "deposited and withdrew $500" the first verb has the second's object.
            main.tokens.append(UNPLACED)
        if clause.joined_by(T.OR) and not clause.has(T.NO, T.NOT):
            clause.tokens[:0] = borrowed(*(one for one in main.tokens if one.has(T.NO, T.NOT)))
        if clause.joined_by(T.AND) and main is self.last:
            ellipsis.share_words(main, clause)
        ellipsis.share_dates(main, clause)

    def _relate(self, segment: Clause) -> None:
        main = self.main
        if main is None:
            segment.tokens += [UNPLACED] if self.waiting else []
            self.waiting = segment
            self.clauses.append(segment)
            return
        if main.actor and segment.opens_with_verb:
            segment.tokens[:0] = borrowed(main.actor)
        if segment.joined_by(T.FOLLOWED) and segment.amount and not segment.has(T.NOUN, T.VERB):
            # "Withdrew $500 on May 4, followed by $600 on May 5"
            segment.tokens = ellipsis.substituted(main, segment)
        if segment.joined_by(T.COMPARE):
            is_aside = self.last and self.last.parent and not self.last.has(T.BOUND, T.MORE, T.PERCENT)
            ellipsis.compare(main if is_aside else self.last or main, segment)
        else:
            if segment.joined_by(T.FOLLOWED):
                ellipsis.share_dates(main, segment)
            _order(main, segment, _within_the_subject(main, segment) or segment.link)
            self.main = segment if segment.anchor is main else main
        self._add(segment)

    def _predicate(self, last: Clause, segment: Clause) -> None:
        """It shares the subject of the clause before: a person who does a second thing, or the same rows."""
        verb, main = segment.has(T.VERB), self.main
        assert verb
        # "Used an ATM twice, withdrawing $380" says how much those came to.
        sums_them = verb.word.endswith("ing") and last.has(T.TIMES) and not last.has(T.MONEY)
        describes = verb.has(T.MEASURE, T.PICK, T.BOUND, T.SPAN, T.MOVE) or segment.joined_by(T.WHICH) or sums_them
        acts = not describes and (segment.has(T.MONEY) or not verb.has(T.PASSIVE))
        has_object = any(one.has(T.MONEY, T.NOUN, T.NUMBER) and not one.prep for one in segment.tokens)
        if verb.word.startswith("there") and segment.joined_by(T.AND) and has_object:
            self._fresh(segment)
        elif main and main.actor and acts and (has_object or segment.joined_by(T.AND, T.OR)):
            # "Sent three wires and received one"
            noun = main.has(T.NOUN) if segment.has(T.NUMBER) and not segment.has(T.NOUN) else None
            segment.tokens = borrowed(main.actor) + segment.tokens + borrowed(*filter(None, [noun]))
            self._fresh(segment)
        elif _were_declined(last, segment):
            last.fronted.append(token(T.MODIFIER, T.DECLINED))
        else:
            self._remark(self._described(last, segment), segment)

    def _described(self, last: Clause, segment: Clause) -> Clause:
        """In "ten deposits, including ATM deposits, totaling $500", the total is of the ten."""
        if last.is_part and last.parent and last.joined_by(T.INCLUDING) and segment.has(T.MEASURE):
            segment.in_doubt = True
            return last if last.has(T.NUMBER) and not last.has(T.MONEY) else last.parent
        if last.parent and last.parent.has(T.PICK) and segment.has(T.PICK):
            return last.parent
        return self.main if self.main and segment.joined_by(T.AND) and not last.parent else last

    def _remark(self, on: Clause, segment: Clause) -> None:
        """A second part, as in "…, two in March, one in April", is of the same whole."""
        is_of_several = segment.has(T.ALL) or ellipsis.adds_up(segment) or segment.tokens[0].word == "they"
        if on.partner and not on.siblings and (is_of_several or (segment.has(T.THEY) and on.has(T.ONE))):
            # "A wire and a check, both to Acme"
            _list(on.partner, on)
            segment.in_doubt = True
        is_on_the_whole = on.is_part and segment.is_part
        segment.parent = on.parent if is_on_the_whole else on
        self._add(segment)

    def _fragment(self, main: Clause, last: Clause, segment: Clause) -> None:
        noun = next((one for one in segment.tokens if one.has(T.NOUN) and not one.prep), None)
        if segment.tokens[0].has(T.EXCEPT):
            main.fronted += segment.tokens
        elif _resumes(main, last, segment):
            main.tokens += segment.tokens
        elif segment.has(T.REST) and not segment.has(T.NO):
            at = len(list(takewhile(lambda one: not one.prep, segment.tokens)))
            segment.tokens[at:at] = [] if segment.verb else borrowed(last.verb or token(T.VERB, T.BE))
            self._fresh(segment)
        elif not _runs_parallel(main, last, segment, noun):
            is_placed = segment.amount and segment.has(T.THEY, T.PERIOD, T.NAME, T.ACCOUNT)
            segment.is_part = bool(segment.tokens[0].has(T.NUMBER) or is_placed)
            self._remark(last, segment)
        elif last.is_part and segment.tokens[0].has(T.NUMBER) and last.tokens[0].has(T.NUMBER):
            self._parallel(last, segment)
        elif noun and (main.actor or main.opens_with_verb or not main.verb):
            segment.tokens[:0] = borrowed(*main.tokens[: main.tokens.index(main.verb) + 1]) if main.verb else []
            self._fresh(segment)
        else:
            self._parallel(main if noun else last, segment)

    def _parallel(self, model: Clause, segment: Clause) -> None:
        if not (model.parent or segment.has(T.NOUN, T.NUMBER, T.UNIT)) and (whole := ellipsis.common_subject(model)):
            self.clauses.insert(self.clauses.index(model), whole)
        known = {slot(one) for one in model.tokens + model.fronted if one is not model.actor}
        # What only the last of a list has may be said of them all: "$5 on March 2 and $6 on March 3 to Acme".
        for earlier in (model.siblings or [model]) if segment.joined_by(T.AND, T.OR) else ():
            earlier.borrowed += [one for one in segment.tokens if slot(one) not in known and one.prep]
        segment.fronted = [one for one in model.fronted if slot(one) not in map(slot, segment.tokens)]
        segment.tokens = ellipsis.substituted(model, segment)
        segment.parent, segment.is_part = model.parent, model.is_part
        segment.anchor, segment.order = model.anchor, model.order
        _list(model, segment)
        self._add(segment)
