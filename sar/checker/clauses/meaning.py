"""The claims of one clause. Where its words allow several readings, the strongest is taken unless `choose` says no."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

from sar.checker.clauses.exclusions import excluded
from sar.checker.clauses.figures import Figures
from sar.checker.clauses.implications import taken_for_granted
from sar.checker.clauses.referents import Referent
from sar.checker.clauses.refusals import refuse_overstatements
from sar.checker.clauses.roles import ANY_STATUS
from sar.checker.clauses.shape import Shape
from sar.checker.clauses.topics import divide, unsaid
from sar.checker.proof import claims, ranging
from sar.checker.proof.claims import Finding, in_doubt
from sar.checker.proof.conditions import Condition, conflict, of_amount, with_ids
from sar.checker.proof.selection import Selection
from sar.checker.words.quantities import OPPOSITE, Quantity
from sar.checker.words.tokens import NotUnderstood, T, Token, first

Proved = tuple[list[Finding], Referent]

MORE_THAN_HALF = Quantity(Decimal(50), "gt", "%")
ONE, TWO = Quantity(Decimal(1)), Quantity(Decimal(2))
HAPPENING = ("posted", "occurred", "took place")


class Meaning:
    def __init__(self, shape: Shape) -> None:
        refuse_overstatements(shape)
        self.shape, self.figures = shape, Figures(shape)
        topic, self.comment = divide(shape, self.figures)
        self.is_universal = self._is_said_of_all()
        chosen, said = ({one.column for one in side} for side in (topic, self.comment))
        is_dated = "time" in chosen or not self.is_universal
        base = unsaid(shape, self.figures, chosen | said, dated=is_dated, of_all=self.is_universal)
        if shape.parent and shape.count and not (shape.clause.parent or shape.has(T.THEY, T.THESE)):
            # "Two were sent in August", after July's wires, is of other wires.
            base = base.without(*(one.column for one in self.comment if conflict([*base.conditions, one])))
        any_status = "status" in said - chosen and not shape.parent
        self.whole = base.where(*topic, *([ANY_STATUS] if any_status else []))
        if top := shape.has(T.TOP):
            rows = ranging.leading(self.whole, top.word, int(top.value.value))
            self.whole = self.whole.where(with_ids(rows, f"that are the {top.word} {top.value}"))
        self.part = self.whole.where(*self.comment)
        says_something = topic or self.comment or self.figures.claims or shape.quantifier or shape.sizes
        if shape.is_remark and shape.verb and not says_something:
            raise NotUnderstood("It is not clear what these words add", *shape.tokens)
        if self.is_universal and "account" in said - chosen and "counterparty" in chosen:
            # From the far side, an account shows only what the holder's other accounts did with it.
            raise NotUnderstood("Name first the account that is spoken of", *shape.tokens)
        # Conditions that exclude each other would make a denial true of nothing at all.
        if conflict((self.whole if self.is_universal else self.part).conditions):
            raise NotUnderstood("The words describe one transaction in two ways that cannot both hold", *shape.tokens)

    def findings(self) -> tuple[list[Finding], Referent | None]:
        shape = self.shape
        sizes = [claims.count(self.whole, one.value) for one in shape.sizes]
        sizes += in_doubt(list(self._exceptions()), "what is left out is no exception")
        if shape.ranges_by(T.NO, T.NOT):
            return [*sizes, self._denial(), *taken_for_granted(shape, self.part.without("time"))], None
        found, referent = self._assertion()
        found = [*sizes, *found]
        if self._may_mean_others(sizes):
            found = in_doubt(found, "say which are meant")
        return [*found, *taken_for_granted(shape, referent.selection)], referent

    def _exceptions(self) -> Iterator[Finding]:
        """ "None except to Acme" says that some went to Acme, and "all but the wire" that the wire is not so."""
        shape = self.shape
        if not shape.ranges_by(T.NO, T.NOT, T.ALL):
            return
        left_out = [excluded(one.value, shape.cast, shape.subject) for one in shape.all(T.EXCEPT)]
        for one in (one for one in left_out if one.negated):
            kept = self.whole if self.is_universal else self.part
            rest = tuple(other for other in kept.conditions if other != one)
            excepted = replace(kept, conditions=(*rest, replace(one, negated=False)))
            if self.is_universal:
                excepted = excepted.where(with_ids(excepted.where(*self.comment).rows, "that are not so", negated=True))
            parts = list(excepted.each_option(rest)) or [excepted]
            yield from (claims.exists(part) for part in parts if not part.rows)

    def _assertion(self) -> Proved:
        shape = self.shape
        if shape.is_distributed:
            found = [one for part in self.part.each_option() for one in self.figures.of(part) or [claims.exists(part)]]
            return found, Referent(self.part, definite=True)
        if not self.is_universal:
            return self._of_some()
        if shape.owner and not shape.owner.value[0].customer:
            raise NotUnderstood("The ledger does not hold all that this party did", shape.owner)
        if shape.quantifier and shape.ranges_by(T.PICK):
            return self._pick(shape.quantifier)
        if shape.quantifier and shape.ranges_by(T.PERCENT, T.MOST):
            return self._share(shape.quantifier)
        if shape.quantifier and shape.quantifier.value:
            found = [ranging.all_but(self.whole, self.comment, shape.quantifier.value), *self.figures.of(self.part)]
            return found, Referent(self.part, definite=True, whole=self.whole)
        return self._of_all(self.whole, self.comment)

    def _is_said_of_all(self) -> bool:
        """Whether the comment is weighed against every row of the topic, or only tells of some rows."""
        shape, figures = self.shape, self.figures
        if shape.quantifier:
            only_a_sum = shape.ranges_by(T.ALL) and figures.summed and not shape.has(T.EACH)
            return not shape.ranges_by(T.NO, T.NOT) and not only_a_sum
        if not self.comment or shape.count or shape.is_part or shape.has(T.SOME):
            return False
        if shape.has(T.TOP) or shape.head_is(T.REST):
            return True
        if shape.parent:
            return not shape.parent.single
        if shape.role_noun:
            return not (figures.single or figures.summed or shape.role_noun.has(T.A))
        return self._is_definite() if shape.head_is(T.THE) else self._is_general()

    def _is_definite(self) -> bool:
        shape = self.shape
        if shape.head and shape.head.word.endswith("card") and not shape.head_is(T.ONE, T.MANY):
            # "The member's card was charged $500" is not said of every use of it.
            return False
        if self.figures.claims and (shape.verb_is(T.MEASURE, T.BE) or (shape.head and shape.head.prep)):
            return False
        # "The $9,400 deposit", "the deposit of March 2" and "the check numbered 12" need not be the only ones.
        phrase = shape.tokens[: shape.at(shape.verb)] if shape.is_subject and shape.verb else shape.tokens
        numbered = any(one.column == "reference" for one in (shape.head and shape.head.value) or ())
        if self.figures.single and (first(phrase, T.MONEY, T.DAY) or numbered):
            return False
        # No word says "all", so a figure that holds of just the rows described is no ground to contradict.
        return not (shape.has(T.MONEY) and shape.choose("only some are meant", False))

    def _is_general(self) -> bool:
        """ "Wires went to Acme" may be of them all. "Wires were sent to Acme" is of some."""
        shape, verb = self.shape, self.shape.verb
        if shape.head is None or self.figures.claims or any(one.value for one in shape.all(T.PER)):
            return False
        if verb and verb.word in ("split", "spread") and shape.listed and shape.is_subject:
            return not shape.choose("only some are meant", False)
        describes = verb is not None and (verb.has(T.BE) or not (verb.has(T.PASSIVE) or verb.word in HAPPENING))
        if shape.head.word == "activity" and shape.is_subject and shape.verb_is(T.MOVE):
            return not shape.choose("only some are meant", False)
        is_a_kind = shape.head_is(T.MANY) or (shape.head_is(T.IN, T.OUT, T.CASH) and not shape.head_is(T.ONE))
        general = is_a_kind and shape.is_subject and describes and any(one.column != "time" for one in self.comment)
        return (general or bool(shape.has(T.PER))) and not shape.choose("only some are meant", False)

    def _may_mean_others(self, sizes: list[Finding]) -> bool:
        """ "The deposits" may be some that the writer has in mind, and not all that there are."""
        shape = self.shape
        if self.is_universal and not shape.quantifier and not shape.is_subject:
            # "Used her card at Acme" and "sent the wires to Acme"
            return not shape.head_is(T.MANY) or not shape.has(T.PERIOD)
        if shape.has(T.PERIOD):
            return False
        if any(one.holds is False for one in sizes):
            return True
        if shape.parent or not shape.head_is(T.THE) or shape.has(T.PICK, T.OWNER):
            return False
        return shape.head_is(T.THESE) or all(
            one.column in ("status", "direction", "time") for one in self.whole.conditions
        )

    def _denial(self) -> Finding:
        shape, money = self.shape, self.shape.has(T.MONEY)
        self._check_denial()
        if self.figures.claims and money:
            return claims.total(self.part, [replace(money.value[0], op=OPPOSITE[money.value[0].op])])
        finding = claims.absent(self.part)
        if finding.holds and money and money.value[0].is_point and not shape.head_is(T.ONE, T.MANY):
            return finding.doubted("the amount may be a sum of several")
        presumes_some = (shape.head_is(T.THE) and shape.is_subject) or (
            shape.head and money and shape.in_predicate(money)
        )
        return (
            finding.doubted("there are none to speak of")
            if finding.holds and presumes_some and not self.whole.rows
            else finding
        )

    def _check_denial(self) -> None:
        shape, figures, money = self.shape, self.figures, self.shape.has(T.MONEY)
        actors = [one for one in shape.bare_entities if not (shape.verb_is(T.REACH) and shape.in_predicate(one))]
        of_an_outsider = actors and not (shape.has(T.HOLDER, T.ACCOUNT) or shape.parent)
        at_the_counter = any(one.column == "conductor" and one.label for one in self.part.conditions)
        if of_an_outsider and not at_the_counter and not (shape.owner and shape.owner.value[0].customer):
            raise NotUnderstood("The ledger does not hold all that this party did", *shape.tokens)
        # The words of a second event would narrow the denial until it is true of nothing.
        if sum(one.has(T.HOLDER) for one in shape.bare_entities) > 1 or len(shape.all(T.DAY)) > 1:
            raise NotUnderstood("It is not clear what is denied", *shape.tokens)
        if shape.parent and shape.has(T.THEN) and shape.head is None and not shape.clause.anchor:
            # "… and none came later" is of other rows than those just told of.
            raise NotUnderstood("Say which transactions did not follow", *shape.tokens)
        only_a_limit = (
            figures.summed and len(figures.claims) == 1 and money is not None and money.value[0].op in OPPOSITE
        )
        if figures.claims and not only_a_limit:
            raise NotUnderstood("It is not clear what is denied", *shape.tokens)

    def _pick(self, word: Token) -> Proved:
        shape, whole, comment = self.shape, self.whole, self.comment
        if shape.role_noun and shape.names_a_leader:
            leads = ranging.leader(whole, comment, shape.role_noun.word, by_value=not shape.has(T.BY_COUNT))
            return [leads, *self.figures.of(self.part)], Referent(self.part, definite=True)
        several = shape.head is not None and shape.head_is(T.MANY) and shape.head.prep != "of"
        several = several and shape.at(word) + 1 != shape.at(shape.verb)
        picks_several = shape.count or (several and not word.has(T.VERB, T.BOUND) and not whole.per)
        if word.word == "leading" or picks_several or (shape.parent and shape.parent.single):
            raise NotUnderstood("It is not clear which rows are picked", word)
        if word.has(T.LIMIT):
            # "Up to $10,000" sets a limit. A figure that is not round names the largest row.
            limit = replace(shape.tokens[shape.at(word) + 1].value[0], op="le")
            if limit.step >= limit.value / 10 and shape.choose("it is only a limit", True):
                return self._of_all(whole, [of_amount(limit)])
        told = None if shape.clause.is_compared else shape.setting.parent
        if not comment and told and told.whole and told.single:
            # "The last wire, which was also the largest"
            comment = [with_ids(told.told, "the one just told of")]
        rank = word.value or 1
        finding = ranging.extreme(whole, comment, word.word, rank)
        rows = finding.rows if finding.holds else ranging.picked(whole, word.word, rank)
        if not comment and shape.setting.is_referred_to:
            finding = claims.exists(whole)
        referent = Referent(whole.where(with_ids(rows, f"that are the {word.word}")), single=True, whole=whole)
        return [finding, *self.figures.of(whole)], referent

    def _share(self, word: Token) -> Proved:
        shape, stated = self.shape, word.value if word.has(T.PERCENT) else MORE_THAN_HALF
        counted = shape.head_is(T.MANY) and not shape.head_is(T.FLOW) if shape.head else bool(shape.parent)
        told = shape.has(T.BY_VALUE, T.VALUE, T.BY_COUNT)
        by_value = (
            not told.has(T.BY_COUNT)
            if told
            else counted == shape.choose("it is weighed otherwise", counted and stated.is_point)
        )
        if shape.parent and word.has(T.PERCENT) and shape.head_is(T.NOUN) and not shape.head_is(T.THESE):
            # "…, or 12% of credits" weighs the rows just told of.
            rows = shape.parent.selection
            kept = [one for one in rows.conditions if one.column in ("time", "status", "account")]
            return [
                ranging.ratio(rows, Selection(shape.subject).where(*self.comment, *kept), stated, by_value=by_value)
            ], shape.parent
        finding = ranging.share(self.whole, self.comment, stated, by_value=by_value)
        # "Most credits were cash" is as often said of their value.
        two_ways = word.has(T.MOST) and not told and any(one.column == "channel" for one in self.comment)
        if finding.holds and two_ways and not ranging.share(self.whole, self.comment, stated, by_value=True).holds:
            finding = finding.doubted("it is so only by number")
        found = [finding, *self.figures.of(self.part), *self._each_listed()]
        return found, Referent(self.part, definite=True, whole=self.whole)

    def _of_all(self, whole: Selection, comment: list[Condition]) -> Proved:
        shape, figures = self.shape, self.figures
        says_more = figures.claims or shape.setting.is_referred_to or shape.sizes
        # In "payroll is the only deposit", and with "the beneficiary", the one is a kind and not a row.
        is_a_kind = shape.role_noun or (shape.tokens[0].has(T.PURPOSE) and not shape.tokens[0].has(T.ONE, T.A, T.THE))
        if shape.head_is(T.ONE) and shape.head_is(T.THE) and not (shape.has(T.ALL, T.PER) or is_a_kind):
            found = self._the_one(comment)
        elif says_more and set(comment) <= set(whole.conditions):
            found = [claims.exists(whole)]
        else:
            found = [ranging.every(whole, comment)]
        if shape.quantifier and shape.quantifier.word == "both":
            found.append(claims.count(whole, TWO))
        referent = Referent(whole, definite=True, summed=figures.summed, single=figures.single)
        return [*found, *figures.of(whole), *self._each_listed()], referent

    def _the_one(self, comment: list[Condition]) -> list[Finding]:
        """ "The only wire" says that there is one, and "the wire" takes it for granted."""
        whole = self.whole
        if self.shape.has(T.SOLE):
            says_more = not set(comment) <= set(whole.conditions)
            return [claims.count(whole, ONE), ranging.every(whole, comment) if says_more else claims.exists(whole)]
        finding, size = claims.exists(self.part), len(whole.rows)
        return [
            finding.doubted(f"there are {size} {whole}")
            if finding.holds and size > 1 and self.part.rows != whole.rows
            else finding
        ]

    def _of_some(self) -> Proved:
        shape, figures, money = self.shape, self.figures, self.shape.has(T.MONEY)
        found = figures.of(self.part) or [claims.exists(self.part, 2 if self._says_several() else 1)]
        if figures.claims and self._may_be_some_of_more():
            found = in_doubt(found, "the words may mean only some of them; give their dates")
        bounds_them = money and not money.value[0].is_point
        is_of_several = shape.listed or any(one.has(T.LENGTH) and one.prep == "on" for one in shape.units)
        if is_of_several and figures.summed and bounds_them and not shape.has(T.TOTAL):
            found = [one.doubted("the amount may be meant of each") if one.holds else one for one in found]
        of_a_whole = self.comment and figures.claims and (shape.parent or shape.has(T.THE))
        definite = bool(figures.claims) or shape.head_is(T.THE)
        referent = Referent(self.part, figures.single, self.whole if of_a_whole else None, figures.summed, definite)
        return [*found, *self._each_listed()], referent

    def _says_several(self) -> bool:
        shape = self.shape
        names_a_kind = shape.setting.is_referred_to and not shape.has(T.MONEY)
        is_a_habit = any(one.has(T.MANY) for one in shape.all(T.CONDITION))
        return is_a_habit or (shape.head_is(T.MANY) and not (shape.parent or names_a_kind))

    def _may_be_some_of_more(self) -> bool:
        """With no dates, "sent two wires totaling $500" may well tell of two among more."""
        shape, rows, money = self.shape, self.part.rows, self.shape.has(T.MONEY)
        placed_loosely = shape.has(T.DURATION, T.THEN) or shape.clause.anchor
        if shape.parent or (shape.has(T.PERIOD, T.THE, T.ONLY) and not placed_loosely):
            return False
        if shape.count:
            return bool(shape.count.value.value < len(rows))
        some_sum = placed_loosely or (shape.has(T.MANY) and not shape.has(T.MEASURE))
        return bool(money and some_sum and len(rows) > 2 and money.value[0].value < sum(row.amount for row in rows))

    def _each_listed(self) -> list[Finding]:
        """ "To Acme and Zenith" needs a row for each."""
        inherited = self.shape.parent.selection.conditions if self.shape.parent else ()
        return [] if self.shape.has(T.OR) else [claims.exists(part) for part in self.part.each_option(inherited)]
