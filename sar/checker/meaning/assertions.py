"""What a clause says of its rows: that there are some or none, how many, how much, and over how long."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

from cases.ledger.rows import CHANNELS
from sar.checker.clauses.clause import EXTREMES, Clause, main_verb
from sar.checker.clauses.quantifiers import narrows
from sar.checker.clauses.remarks import remarks
from sar.checker.clauses.roles import FRAMES, direction_of
from sar.checker.meaning.amounts import EACH, TOTAL
from sar.checker.meaning.conditions import condition, is_own_place, members_of
from sar.checker.meaning.selector import Selector
from sar.checker.phrases.measures import RANKS
from sar.checker.proof import claims, proportions
from sar.checker.proof.claims import Claim
from sar.checker.proof.facts import Fact
from sar.checker.proof.selection import ANY_STATUS, Selection
from sar.checker.words.quantities import OPPOSITE, Quantity, Span
from sar.checker.words.tokens import K, NotUnderstood, Token, first, of_kind

UNITS = ("day", "month", "party", "account", "bank", "country", "currency")
AT_LEAST_ONE, SEVERAL = Quantity(Decimal(1), "ge"), Quantity(Decimal(2), "ge")


class Assertions:
    def __init__(self, selector: Selector, clause: Clause) -> None:
        self.selector = selector
        self.choices = selector.choices
        self.clause = clause
        self.tokens = clause.tokens
        self.roles = selector.roles[clause]
        self.rows = selector.selection(clause)

    def has(self, kind: K, *tags: str) -> bool:
        return first(self.tokens, kind, *tags) is not None

    def claims(self) -> Iterator[Claim]:
        clause = self.clause
        if clause.sums_items:
            if any(token.kind not in (K.MONEY, K.MEASURE, K.LINK) for token in self.tokens):
                raise NotUnderstood("It is not clear what this is said of", *self.tokens)
            yield self._listed(total=tuple(amount for money in self.roles for amount in _amounts(money)))
            return
        if self._is_balance():
            raise NotUnderstood("The ledger records payments, and not what an account holds", *self.tokens)
        if not self._names_rows():
            raise NotUnderstood("No transaction is named here", *self.tokens)
        if self.has(K.NEG):
            yield self._denial()
            yield from self._exceptions()
            return
        stated = [*self._proportions(), *self._counts(), *self._distinct(), *self._figures(), *self._extent()]
        stated += self._leads()
        heads_list = clause.items and not clause.is_item and clause not in clause.items
        yield from stated or ([] if clause.silent or heads_list else self._occurrence())
        yield from self._limits()
        yield from self._remarks() if stated else ()
        yield from self._members()
        if first(self.tokens, K.VERB, "spread") and not (stated or self.clause.items or self.clause.is_item):
            yield claims.Count(self.rows, SEVERAL)

    def _is_balance(self) -> bool:
        """ "There was no cash in the account" is not about payments."""
        nouns, verbs = of_kind(self.tokens, K.NOUN), of_kind(self.tokens, K.VERB)
        money = nouns and all(noun.word in ("cash", "currency", "funds", "money") and not noun.prep for noun in nouns)
        held = verbs and all(verb.has("be") for verb in verbs) and not self.has(K.PERCENT) and not self.has(K.UNIT)
        return bool(money and held and any(own.prep == "in" for own in of_kind(self.tokens, K.SELF)))

    def _names_rows(self) -> bool:
        """Whether the clause is about money at all. "Left the country" and "went to Panama" have the same verbs."""
        clause = self.clause
        if clause.parent or clause in self.selector.referred or self.selector.parts_of(clause):
            return True
        nouns = [
            noun
            for noun in of_kind(self.tokens, K.NOUN)
            if noun.tags - {"mod", "each", "particle", "in", "out"} or not noun.has("particle", "each")
        ]
        if any(not noun.has("vague") or noun.has("activity") for noun in nouns) or self.has(K.VERB, "paying"):
            return True
        if self.has(K.MONEY) and any(noun.has("in", "out") for noun in nouns):
            return True
        named = self.has(K.PARTY) or self.has(K.COUNTRY) or self.has(K.BANK) or self.has(K.MONEY) or self.has(K.NUMBER)
        if self.has(K.UNIT, "in", "out", "party") and (named or self.has(K.UNIT, "counted") or self.clause.items):
            return True
        moved = self.has(K.VERB, *FRAMES.keys() - {"make"}, "post", "decline") or self.has(K.NOUN, "particle")
        moved |= any(party.prep in ("from", "to") for party in of_kind(self.tokens, K.PARTY))
        return moved and (bool(nouns) or self.has(K.MONEY))

    def _occurrence(self) -> Iterator[Claim]:
        """With no figure, the words still say how many: "wires" are several, and "the wires" are all of them."""
        rows, clause = self.rows, self.clause
        yield claims.Exists(rows)
        if clause.parent or clause in self.selector.referred or self.selector.parts_of(clause):
            return
        nouns = [noun for noun in of_kind(self.tokens, K.NOUN, "many") if noun.prep not in ("among", "of")]
        if nouns and not clause.after and not self.choices.doubt("only one"):
            yield claims.Count(rows, SEVERAL)
        verb = main_verb(self.tokens)
        for noun in nouns if verb is not None and not self.roles else ():
            if noun.det in ("the", "these") and self.tokens.index(noun) > verb and not self.choices.doubt("only some"):
                whole = rows.without("counterparties", "countries", "outside", *["spans"] * self.has(K.PERIOD, "day"))
                whole = whole if noun.has(*CHANNELS) or not whole.channels else whole.without("channels")
                yield proportions.Every(self.selector.with_defaults(whole, clause), rows)
        for period in of_kind(self.tokens, K.PERIOD, "lasting"):
            # "Since January" and "until May" say that there were some then. Nothing says how many make "throughout".
            if period.prep == "in":
                raise NotUnderstood("Say how many there were, or when", period)
            if not self.choices.doubt("at any time in the period"):
                yield claims.Exists(rows & Selection(spans=period.value))

    def _exceptions(self) -> Iterator[Claim]:
        """ "No wires except to Acme" says that there was one to Acme."""
        if self.rows.excluded and not self.choices.doubt("no exception"):
            yield claims.Exists(replace(self.rows, excluded=None, counterparties=self.rows.excluded))

    def _members(self) -> Iterator[Claim]:
        """Everything named in a list must occur, and "another" must be a row of its own."""
        for at, token in enumerate(self.tokens):
            if token.isa(K.PARTY, "sole"):
                yield proportions.Every(self.rows.without("counterparties"), self.rows)
            if is_own_place(self.tokens, at):
                yield Fact("institution", token.value[0].name)
            for member in members_of(token, self.selector.subject):
                named = condition(member, self.selector.subject)
                yield claims.Exists(replace(self.rows & named, names=named.names or self.rows.names))
        for noun in of_kind(self.tokens, K.NOUN, "list"):
            if noun.tags >= {"in", "out"} and not noun.has("or"):
                yield from (claims.Exists(self.rows & Selection(direction=way)) for way in ("in", "out"))
        another = any(token.det == "another" for token in self.tokens)
        if self.clause.items:
            listed = self._listed(whole=self.rows if self.clause.exhaustive else None)
            if listed.whole or another or len(set(listed.singles)) < len(listed.singles):
                yield listed
        elif another:
            raise NotUnderstood("It is not clear what this is another of", *self.tokens)

    def _listed(self, whole: Selection | None = None, total: tuple[Quantity, ...] = ()) -> proportions.Listed:
        singles: list[Selection] = []
        groups: list[Selection] = []
        for item in self.clause.items:
            priced = any(role == EACH and money.value.is_point for money, role in self.selector.roles[item].items())
            several = first(item.tokens, K.NUMBER) or first(item.tokens, K.PERIOD, "list")
            if not first(item.tokens, K.NEG):
                single = (priced or first(item.tokens, K.NOUN, "one")) and not several
                (singles if single else groups).append(self.selector.selection(item))
        return proportions.Listed(tuple(singles), tuple(groups), whole, total)

    def _denial(self) -> Claim:
        """That there are no such rows, or that a count or a total does not pass a bound. Nothing else is denied."""
        tokens, rows, clause = self.tokens, self.rows, self.clause
        negation, *more = of_kind(tokens, K.NEG)
        figures = [*of_kind(tokens, K.NUMBER), *(money for money, role in self.roles.items() if role != EACH)]
        unclear = any(t.kind in (K.PERCENT, K.DURATION, K.ALL) or t.det == "another" for t in tokens)
        unclear |= any(
            token.has("counted", "daily", "monthly", "assessed", "share", "leads", *EXTREMES) for token in tokens
        )
        unclear |= self.has(K.PARTY, "sole") or (self.has(K.UNIT, "time") and self.has(K.MONEY))
        # "Not until March" says that it did happen in March.
        unclear |= any(period.prep == "until" for period in of_kind(tokens, K.PERIOD))
        way = direction_of(tokens)
        empty = clause.parent and not (narrows(tokens) or self.has(K.PERIOD) or clause.order or way.value)
        if more or unclear or empty or len(figures) > 1 or (self.has(K.MEASURE, "count") and not figures):
            raise NotUnderstood("It is not clear what is denied", *tokens)
        for figure in figures:
            counts = figure.kind is K.NUMBER and negation.tags == {"verb"} and not self.has(K.UNIT)
            if figure.value.op not in OPPOSITE or not (counts or self.roles.get(figure) == TOTAL):
                raise NotUnderstood("It is not clear what is denied", *tokens)
            bound = replace(figure.value, op=OPPOSITE[figure.value.op])
            return claims.Count(rows, bound) if counts else claims.Total(rows, (bound,))
        # A denial is read widely: "no check payments" in either direction, and "no activity" not even declined.
        if way.assumed and not clause.parent and not self.choices.doubt("outgoing only"):
            rows = rows.without("direction")
        if not (rows.status or way.value) and self.has(K.NOUN, "activity") and not self.choices.doubt("completed only"):
            rows = replace(rows, status=ANY_STATUS)
        return claims.Absent(rows)

    def _proportions(self) -> Iterator[Claim]:
        mark, parent, shares = self.clause.quantifier, self.clause.parent, of_kind(self.tokens, K.PERCENT)
        if not (mark or shares):
            return
        if parent is None or mark is None or len(shares) > 1:
            raise NotUnderstood("It is not clear what this is a part of", *([mark] if mark else shares))
        whole, picks_one = self.selector.selection(parent), mark.has(*EXTREMES)
        if bool(shares) != (mark.kind is K.PERCENT or mark.has("share")) and mark.kind not in (K.MONEY, K.NUMBER):
            raise NotUnderstood("It is not clear what this is a share of", mark)
        if picks_one:
            yield self._extreme(mark, parent, whole)
        elif mark.kind is K.ALL:
            yield proportions.Every(whole, self.rows)
        elif (
            mark.kind is K.NUMBER
            and self.rows == whole
            and (self.has(K.MEASURE) or not direction_of(self.tokens).value)
        ):
            raise NotUnderstood("It is not clear which of them are meant", mark)
        if shares and self.rows == whole:
            raise NotUnderstood("It is not clear what this is a share of", mark)
        for share in shares:
            yield proportions.Share(whole, self.rows, share.value, self._by_value(parent, whole))

    def _extreme(self, mark: Token, parent: Clause, whole: Selection) -> Claim:
        unit = next((unit for unit in of_kind(parent.tokens, K.UNIT) if mark.start <= unit.start <= mark.end + 1), None)
        by_count = (
            mark.has("by_count") or self.has(K.MEASURE, "by_count") or first(parent.tokens, K.MEASURE, "by_count")
        )
        rank = next((rank for word, rank in RANKS.items() if mark.has(word)), 1)
        if (by_count or mark.has("ranking")) if unit is None else rank > 1:
            raise NotUnderstood("This ranking cannot be checked", mark)
        if unit is None and whole == self.rows and not mark.has("only"):
            raise NotUnderstood("No figure is given for this", mark)
        if unit is None:
            return proportions.Extreme(whole, mark.value, self.rows, rank)
        if mark.has("only"):
            return proportions.Every(whole.without("outside"), self.rows)
        if not mark.has("max") or unit.has("many", "time") or self.has(K.MONEY):
            raise NotUnderstood("This ranking cannot be checked", mark, unit)
        return proportions.Leader(whole.without("outside"), _unit(unit), self.rows, by_value=not by_count)

    def _leads(self) -> Iterator[Claim]:
        """ "Acme sent more than any other party"."""
        for word in of_kind(self.tokens, K.MEASURE, "leads"):
            if not self.rows.counterparties or self.roles:
                raise NotUnderstood("This ranking cannot be checked", word)
            whole = self.rows.without("counterparties")
            yield proportions.Leader(whole, "party", self.rows, by_value=not word.has("by_count"))

    def _by_value(self, parent: Clause, whole: Selection) -> bool:
        """A share of "credits" or "funds" is of their value, and one of "wires" or "attempts" of their number."""
        tokens = parent.tokens + self.tokens
        if first(tokens, K.MEASURE, "by_count", "count") or first(parent.tokens, K.NUMBER):
            return False
        valued = first(tokens, K.MEASURE, "by_value", "value", "total") or first(tokens, K.MONEY, "total")
        ratio = whole.direction and whole.direction != self.rows.direction
        if valued or ratio or not first(parent.tokens, K.NOUN, "many"):
            return True
        flows = not self.has(K.PERCENT, "fraction") and any(
            not noun.has("tried", "wire") for noun in of_kind(parent.tokens, K.NOUN, "in", "out")
        )
        return flows != self.choices.doubt("by number or by value")

    def _counts(self) -> Iterator[Claim]:
        numbers, clause = of_kind(self.tokens, K.NUMBER), self.clause
        if self.has(K.MEASURE, "count") and not (numbers or self.has(K.PERCENT) or clause.silent):
            raise NotUnderstood("No figure is given for this", *self.tokens)
        uncounted = next((unit for unit in of_kind(self.tokens, K.UNIT, "many") if not unit.has("counted")), None)
        for number in numbers:
            unit = None if number.has("counts") else uncounted
            introduced = self.has(K.MEASURE, "count", "total") or (unit and self.has(K.VERB, "be"))
            if not (number.has("counts") or clause.parent or introduced):
                raise NotUnderstood("It is not clear what this counts", number)
            one, priced = number.value == Quantity(Decimal(1)), any(money.value.is_point for money in self.roles)
            if one and number is clause.quantifier and not number.has("exactly"):
                yield claims.Exists(self.rows)
                continue
            yield claims.Count(self.rows, number.value, _unit(unit) if unit else None)
            if one and priced and not clause.parent and number.has("exactly"):
                # "Only one wire of $500" denies any other wire, whatever its amount.
                yield claims.Count(self.rows.without("amount"), number.value)

    def _remarks(self) -> Iterator[Claim]:
        """What is only remarked of the rows does not narrow a figure, and so must hold of them all."""
        remarked = remarks(self.tokens) if not (self.clause.parent or self.clause.order) else []
        whole = self.selector.apart_from(self.clause, remarked) if remarked else self.rows
        if whole != self.rows and not self.choices.doubt("counting only those"):
            yield proportions.Every(whole, self.rows)

    def _limits(self) -> Iterator[Claim]:
        """ "Up to $500 per wire" is said of every wire, unless a count or a quantifier picks some out."""
        for money, role in self.roles.items():
            ends = money.value.ends() if money.value.op == "between" and not money.has("ratio") else ()
            # "Between $9,000 and $10,000" bounds the rows, but "between $245.24 and $6,491.17" names two of them.
            for measure, end in zip(("min", "max"), ends, strict=False):
                digits = f"{end.value:f}".replace(".", "").strip("0")
                exact = role == EACH and len(digits) > 2 and digits.strip("9") and self.clause.quantifier
                if exact and not self.choices.doubt("only a bound"):
                    yield claims.Statistic(self.rows, measure, end)
        if self.clause.parent or self.clause.silent or self.has(K.NUMBER):
            return
        for money, role in self.roles.items():
            shared_out = money.value.is_point and any(token.has("list") for token in self.tokens)
            if role == EACH and not shared_out and (money.has("each") or money.value.op == "le"):
                yield proportions.Every(self.rows.without("amount"), self.rows)

    def _distinct(self) -> Iterator[Claim]:
        """Counts of counterparties, days and countries, and lists that name them all."""
        places = [token for token in self.tokens if token.kind in (K.PARTY, K.COUNTRY, K.BANK)]
        loose_number = any(not number.has("counts") for number in of_kind(self.tokens, K.NUMBER))
        for unit in of_kind(self.tokens, K.UNIT):
            # In "two senders, Acme and Zenith", the names must not narrow what is counted.
            named = [place for place in places if place.start > unit.start and not place.prep]
            among = (
                self.rows.without("countries" if named[0].kind is K.COUNTRY else "counterparties")
                if named
                else self.rows
            )
            if unit.has("counted"):
                if unit is not self._periods():
                    yield claims.Count(among, unit.value, _unit(unit), unit.has("consecutive"))
            elif unit.has("time", "occasion") and not loose_number:
                if unit.has("consecutive", "distinct") and unit.has("day") and unit.has("many"):
                    yield claims.Count(self.rows, SEVERAL, "day", unit.has("consecutive"))
                elif not unit.word.endswith(("date", "dates", "day")) or unit.has("distinct") or not self._is_dated():
                    raise NotUnderstood("No figure is given for this", unit)
            elif unit.has("distinct") and not loose_number:
                yield claims.Count(self.rows, SEVERAL, _unit(unit))
            definite = any(noun.det in ("the", "these") for noun in of_kind(self.tokens, K.NOUN, "many", "mass"))
            one_payment = self.has(K.NOUN, "one") or self.has(K.PERIOD, "day") or self.clause in self.selector.referred
            plural = unit.has("many") or (
                (definite or self.has(K.NOUN, "many") or not one_payment) and not self.has(K.NUMBER)
            )
            if definite and unit.has("counted") and self.rows.outside and not places:
                # "The credits came from one sender" leaves no room for cash.
                yield proportions.Every(self.rows.without("outside"), self.rows)
            all_named = unit.has("counted") or (unit.det == "the" and plural and not self.roles)
            if places and all_named and (named or not unit.prep) and not (self.clause.quantifier or self.clause.silent):
                yield proportions.Every(
                    among.without("outside", *(() if named else ("counterparties", "countries"))), self.rows
                )

    def _is_dated(self) -> bool:
        return any(first(clause.tokens, K.PERIOD) for clause in (self.clause, *self.selector.parts_of(self.clause)))

    def _periods(self) -> Token | None:
        """The days in "deposits exceeded $10,000 on four days", each of which has a total of its own."""
        bounded = any(role == TOTAL and not money.value.is_point for money, role in self.roles.items())
        return next((unit for unit in of_kind(self.tokens, K.UNIT, "counted") if bounded and unit.has("time")), None)

    def _figures(self) -> Iterator[Claim]:
        rate, periods = first(self.tokens, K.MEASURE, "daily", "monthly"), self._periods()
        per = None if rate is None else "day" if rate.has("daily") else "month"
        figures = {money: role for money, role in self.roles.items() if role != EACH}
        if rate and not figures:
            raise NotUnderstood("No figure is given for this", rate)
        for money, role in figures.items():
            stated = money.value
            if role == "range":
                if stated.op != "between":
                    raise NotUnderstood("A range needs both of its ends", money)
                low, high = stated.ends()
                yield from (claims.Statistic(self.rows, "min", low, per), claims.Statistic(self.rows, "max", high, per))
            elif role != TOTAL:
                yield claims.Statistic(self.rows, role, stated, per)
            elif periods and not stated.is_point:
                yield claims.PeriodsOver(self.rows, stated, periods.value, _unit(periods))
            elif rate is None:
                yield claims.Total(self.rows, _amounts(money))
            elif rate.has("some_day") and not self.has(K.NUMBER):
                yield claims.PeriodsOver(self.rows, stated, AT_LEAST_ONE)
            else:
                raise NotUnderstood("It is not clear which days or months are meant", money)

    def _extent(self) -> Iterator[Claim]:
        """How the rows lie in time: "within three days", "spanned March 1 to March 9"."""
        for length in of_kind(self.tokens, K.DURATION):
            stated = length.value
            days = stated.unit == "day"
            if days and length.has("consecutive"):
                yield claims.Count(self.rows, replace(stated, unit=""), "day", consecutive=True)
            elif days and not length.has("within", "window") and self.choices.doubt("on that many days"):
                yield claims.Count(self.rows, replace(stated, unit=""), "day")
            elif length.has("within", "window") and stated.op == "eq" and self.choices.equally("in no more than"):
                yield claims.Lasts(self.rows, replace(stated, op="lt" if stated.unit == "day" else "le"))
            else:
                yield claims.Lasts(self.rows, stated)
        spanning = first(self.tokens, K.VERB, "span") or (not self.roles and first(self.tokens, K.MEASURE, "range"))
        for period in of_kind(self.tokens[self.tokens.index(spanning) :], K.PERIOD, "range")[-1:] if spanning else []:
            for day in (period.value[0].first_day, period.value[0].last_day) if period.has("days") else ():
                yield claims.Exists(self.rows & Selection(spans=(Span.of_days(day, day),)))
            if not self.clause.quantifier and not self.has(K.NUMBER):
                yield proportions.Every(self.selector.with_defaults(self.rows.without("spans"), self.clause), self.rows)


def _unit(token: Token) -> str:
    if unit := next((unit for unit in UNITS if token.has(unit)), None):
        return unit
    raise NotUnderstood("This cannot be counted in the ledger", token)


def _amounts(money: Token) -> tuple[Quantity, ...]:
    """The amount, and those in other currencies that "$5 and €6" joins to it."""
    return (money.value, *(aside for aside in money.asides if isinstance(aside, Quantity)))
