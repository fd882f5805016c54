"""From clauses to typed claims about transactions."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

from sar.checker import claims
from sar.checker.amounts import EACH, TOTAL, amount_roles
from sar.checker.claims import Claim
from sar.checker.clauses import EXTREMES, Clause, is_transactional, main_verb
from sar.checker.conditions import condition, members_of, require_known
from sar.checker.facts import Fact
from sar.checker.quantifiers import narrows, split_whole
from sar.checker.quantities import ALL_TIME, OPPOSITE, Quantity, Span
from sar.checker.readings import Choices
from sar.checker.roles import OUTSIDE, direction_of, internal_payee, outside_payer
from sar.checker.selection import ANY_STATUS, EVERYTHING, Relation, Selection
from sar.checker.subject import Subject
from sar.checker.tokens import K, NotUnderstood, Token, first, of_kind

UNITS = ("day", "month", "party", "account", "bank", "country")
Stated = tuple[Claim, list[Token]]


class Interpreter:
    """Reads the clauses of one sentence, in one of its readings. `antecedent` is what the sentence before was about."""

    def __init__(self, subject: Subject, choices: Choices, antecedent: Selection | None) -> None:
        self.subject = subject
        self.choices = choices
        self.antecedent = antecedent
        self.clauses: list[Clause] = []
        self.topic: Selection | None = None
        self._roles: dict[Clause, dict[Token, str]] = {}
        self._plain: dict[Clause, Selection] = {}
        self._refers: dict[Clause, Selection] = {}
        self._relations: dict[Clause, list[Relation]] = {}

    def read(self, clauses: list[Clause]) -> list[Stated]:
        for clause in clauses:
            require_known(clause.tokens)
            if clause.after and first(clause.tokens[:2], K.MEASURE, *EXTREMES):
                clause.parent = clause.after.parent
            if whole := split_whole(clause, self.choices):
                self.clauses.append(whole)
            self.clauses.append(clause)
        spoken = [clause for clause in self.clauses if not self._says_nothing(clause)]
        for at, clause in enumerate(spoken):
            self._resolve_reference(clause, [c for c in spoken[:at] if not c.is_item and not c.silent])
        for at, clause in enumerate(spoken):
            self._relate(
                clause,
                [
                    c
                    for c in spoken[:at]
                    if c is not clause.parent and not c.silent and c is not (clause.order and clause.order[1])
                ],
            )
        stated = [(claim, clause.tokens) for clause in spoken for claim in self._claims(clause)]
        stated += [
            (Fact("institution", token.value[0].name), [token])
            for clause in self.clauses
            if clause not in spoken
            for token in of_kind(clause.tokens, K.BANK)
        ]
        if topics := [
            clause
            for clause in spoken
            if not clause.is_item and not clause.sums_items and not first(clause.tokens, K.NEG)
        ]:
            main = next((clause for clause in reversed(topics) if not clause.quantifier), topics[-1])
            self.topic = self.selection(main) if not (main.items and not main.exhaustive) else None
        return stated

    def _says_nothing(self, clause: Clause) -> bool:
        """ "The activity" and "the customer" are only what an opinion is about."""
        plain = all(
            token.kind in (K.SELF, K.SOURCE, K.LINK, K.PRONOUN, K.PARTY)
            or token.has("vague", "assessed", "be", "own")
            or (token.isa(K.NOUN, "neutral") and token.tags <= {"many", "neutral"})
            for token in clause.tokens
        )
        assessed = first(clause.tokens, K.VERB, "assessed") or (
            "assessed" in clause.links and main_verb(clause.tokens) is None
        )
        return bool(plain and assessed and not clause.order and not clause.parent)

    # Which rows a clause is about

    def roles(self, clause: Clause) -> dict[Token, str]:
        if clause not in self._roles:
            self._roles[clause] = amount_roles(clause, self.choices)
        return self._roles[clause]

    def selection(self, clause: Clause) -> Selection:
        inherited = self.selection(clause.parent).relations if clause.parent else ()
        return self._dated(
            self.plain(clause) & Selection(relations=(*inherited, *self._relations.get(clause, ()))), clause
        )

    def _dated(self, selection: Selection, clause: Clause) -> Selection:
        period = self.subject.scope.period
        if selection.spans is None and clause.items and first(clause.tokens, K.NUMBER):
            spans = [span for item in clause.items for span in self.plain(item).spans or (ALL_TIME,)]
            if clause.exhaustive and self.choices.equally("the dates listed"):
                return replace(
                    selection, spans=(Span(min(span.start for span in spans), max(span.end for span in spans)),)
                )
        if (
            selection.spans is None
            and period
            and not first(clause.tokens, K.NEG, "ever")
            and not self.choices.doubt("outside the review period")
        ):
            selection = replace(selection, spans=(Span.of_days(*period),))
        # In "ten of the fifteen payments were declined", the fifteen include the ten.
        sorted_by_status = any(other.parent is clause and self.plain(other).status for other in self.clauses)
        if selection.status is None and (
            (sorted_by_status and not self.choices.doubt("only completed")) or self.choices.doubt("declined too")
        ):
            return replace(selection, status=ANY_STATUS)
        return selection

    def plain(self, clause: Clause) -> Selection:
        """The clause's own conditions and its parent's, before any default or order of events."""
        if clause not in self._plain:
            own, parent = self._own(clause), self._refers.get(clause, EVERYTHING)
            if clause.parent:
                parent &= self.plain(clause.parent)
            if parent.direction and own.direction != parent.direction and self._assumes_direction(clause):
                own = own.without("direction")
            if self._is_ratio(clause, own, parent):
                parent = Selection(accounts=parent.accounts, spans=parent.spans)
            self._plain[clause] = own & parent
        return self._plain[clause]

    def _assumes_direction(self, clause: Clause) -> bool:
        return not outside_payer(clause.tokens) and direction_of(clause.tokens).assumed

    @staticmethod
    def _is_ratio(clause: Clause, own: Selection, whole: Selection) -> bool:
        """ "Outgoing wires equalled 95% of incoming funds" compares two sets, and neither is part of the other."""
        return bool(
            first(clause.tokens, K.PERCENT) and own.direction and whole.direction and own.direction != whole.direction
        )

    def _own(self, clause: Clause) -> Selection:
        tokens, selection = clause.tokens, EVERYTHING
        if payer := outside_payer(tokens):
            payers = payer.value[0].accounts
            tokens = [payer.but("account", kind=K.SELF, value=payers) if token is payer else token for token in tokens]
        elif payee := internal_payee(tokens):
            selection = Selection(
                direction="out", counterparties=payee.value, names=(("id", f"account {min(payee.value)}"),)
            )
            tokens = [token for token in tokens if token is not payee]
        parties = [token for token in of_kind(tokens, K.PARTY) if not token.has("numbered")]
        if len({token.value for token in parties}) > 1:
            raise NotUnderstood("The ledger holds only the subject's own dealings", *parties)
        direction = direction_of(tokens)
        if direction.value and not (direction.assumed and self.choices.doubt("either direction")):
            selection &= Selection(direction=direction.value)
        for at, token in enumerate(tokens):
            if not self._is_own_place(tokens, at):
                selection &= condition(token, self.subject)
        if sum(role == EACH and money.value.is_point for money, role in self.roles(clause).items()) > 1:
            raise NotUnderstood("One transaction cannot have two amounts", *self.roles(clause))
        for money, role in self.roles(clause).items():
            if role == EACH or (
                role == "range"
                and first(tokens, K.NUMBER)
                and not any(t.det for t in tokens)
                and self.choices.equally("within the range")
            ):
                selection &= Selection(amount=money.value.interval, amount_currency=money.value.unit)
        return self._directed_like_part(clause, selection)

    def _directed_like_part(self, whole: Clause, selection: Selection) -> Selection:
        """In "all the wires went to Acme" the wires are the outgoing ones."""
        part = next((clause for clause in self.clauses if clause.parent is whole and clause.quantifier), None)
        if (
            not part
            or selection.direction
            or (whole.parent and self.plain(whole.parent).direction)
            or part.quantifier.has("floating")
        ):  # type: ignore[union-attr]
            return selection
        way = direction_of(part.tokens).value
        said_of_noun = any(noun.has("in", "out") for noun in of_kind(part.tokens, K.NOUN)) and first(
            whole.tokens, K.NOUN
        )
        if not way or said_of_noun or not narrows(part.tokens) or first(whole.tokens, K.NOUN, "neutral", "list"):
            return selection
        choose = self.choices.doubt if first(part.tokens, K.PERCENT) else self.choices.equally
        return selection if choose("both directions") else replace(selection, direction=way)

    @staticmethod
    def _is_own_place(tokens: list[Token], at: int) -> bool:
        """Whether a bank or a country is where the subject's own account is, rather than the counterparty's."""
        token = tokens[at]
        if token.kind not in (K.BANK, K.COUNTRY) or token.prep in ("from", "to", "into"):
            return False
        holder = next((t for t in reversed(tokens[:at]) if t.kind in (K.SELF, K.PARTY, K.UNIT)), None)
        return token.has("own") and not (holder and holder.kind in OUTSIDE)

    def _resolve_reference(self, clause: Clause, earlier: list[Clause]) -> None:
        """ "They", "these deposits" and "the wire" are the rows last spoken of."""
        tokens = clause.tokens
        pronoun = first(tokens, K.PRONOUN)
        noun = next(
            (
                token
                for token in tokens
                if token.kind in (K.NOUN, K.NUMBER, K.MEASURE, K.MONEY) and token.det in ("the", "these")
            ),
            None,
        )
        if clause.parent or not (pronoun or noun):
            return
        known = (
            self.plain(earlier[-1])
            if earlier and not first(earlier[-1].tokens, K.NEG)
            else None
            if earlier
            else self.antecedent
        )
        own = self._own(clause)
        fits = (
            known
            and (not own.direction or known.direction in (None, own.direction))
            and (not own.channels or known.channels in (None, own.channels))
        )
        traced = (
            noun
            and noun.has("vague")
            and not noun.has("activity")
            and not first(tokens, K.MONEY)
            and not clause.silent
            and main_verb(tokens) is not None
        )
        if known and pronoun and pronoun.has("understood") and not fits:
            # "Nine wires came in and nine went out" repeats the noun, and not the rows.
            self._refers[clause] = Selection(channels=known.channels, spans=known.spans, accounts=known.accounts)
            return
        if (pronoun and not fits) or (known and not fits and traced):
            raise NotUnderstood("It is not clear which transactions this refers to", pronoun or noun)  # type: ignore[arg-type]
        if not known or not fits or (first(tokens, K.VERB, "assessed") and not earlier and not first(tokens, K.NUMBER)):
            return
        pointed = pronoun or any(token.det == "these" for token in tokens)
        if (
            pointed
            or (not first(tokens, K.MONEY) and first(tokens, K.NOUN, "one") and not clause.silent)
            or (not own.spans and not self.choices.equally("new subject"))
        ):
            self._refers[clause] = known

    def _relate(self, clause: Clause, earlier: list[Clause]) -> None:
        timing = first(clause.tokens, K.WHEN) or (
            first(clause.tokens, K.DURATION, "within") if earlier and not clause.parent else None
        )
        if timing and clause.order and not clause.order[0].has("timed") and timing.has("timed", "within"):
            clause.order = (
                clause.order[0].but("timed", *timing.tags & {"same_day"}, value=timing.value),
                clause.order[1],
            )
        elif timing and not clause.order:
            word = timing.but("later", "timed") if timing.kind is K.DURATION else timing
            if earlier:
                clause.order = (word, next(c for c in reversed(earlier) if not c.sums_items))
            elif self.antecedent:
                self._relations[clause] = [_relation(word, self.antecedent)]
            else:
                raise NotUnderstood("Nothing earlier says when this is", timing)
        if timing and timing.kind is K.DURATION:
            clause.tokens = [token for token in clause.tokens if token is not timing]
        if clause.order:
            word, event = clause.order
            if first(event.tokens, K.NEG):
                raise NotUnderstood("The order of events is not clear", word)
            self._relations.setdefault(clause, []).append(_relation(word, self._dated(self.plain(event), event)))
            if not first(clause.tokens, K.NEG) and not clause.quantifier and word.kind is K.ORDER:
                mirrored = _relation(word, self._dated(self.plain(clause), clause))
                self._relations.setdefault(event, []).append(
                    replace(mirrored, later=None if mirrored.later is None else not mirrored.later)
                )

    # What is said of them

    def _claims(self, clause: Clause) -> Iterator[Claim]:
        tokens = clause.tokens
        if clause.sums_items:
            yield self._listed(clause.items, total=tuple(q for money in self.roles(clause) for q in _quantities(money)))
            if (
                narrows([token for token in tokens if token.kind is not K.MONEY])
                or first(tokens, K.PERIOD)
                or first(tokens, K.NUMBER)
            ):
                raise NotUnderstood("It is not clear what this is said of", *tokens)
            return
        related = clause.parent or clause in self._refers or any(other.parent is clause for other in self.clauses)
        active = first(tokens, K.NOUN, "activity") or (
            first(tokens, K.VERB, "post") and any(token.kind in (K.MONEY, K.PARTY) for token in tokens)
        )
        if not (
            related
            or active
            or any(is_transactional(token) and token.kind is not K.MEASURE for token in tokens)
            or (first(tokens, K.UNIT, "in", "out") or first(tokens, K.UNIT, "party"))
        ):
            raise NotUnderstood("No transaction is named here", *tokens)
        selection = self.selection(clause)
        if first(tokens, K.NEG):
            yield self._denial(clause, selection)
            return
        stated = [
            *self._proportions(clause, selection),
            *self._counts(clause, selection),
            *self._amounts(clause, selection),
            *self._extent(clause, selection),
        ]
        yield from stated
        if (
            not stated
            and not clause.silent
            and not (clause.items and not clause.is_item and clause not in clause.items)
        ):
            yield claims.Exists(selection)
        for at, token in enumerate(tokens):
            if self._is_own_place(tokens, at):
                yield Fact("institution", token.value[0].name)
            for member in members_of(token):
                named = condition(member, self.subject)
                yield claims.Exists(replace(selection & named, names=named.names or selection.names))
        if clause.items:
            listed = self._listed(clause.items, whole=selection if clause.exhaustive else None)
            if (
                listed.whole
                or len(set(listed.singles)) < len(listed.singles)
                or any(token.det == "another" for token in tokens)
            ):
                yield listed
        elif any(token.det == "another" for token in tokens):
            raise NotUnderstood("It is not clear what this is another of", *tokens)

    def _listed(
        self, items: list[Clause], whole: Selection | None = None, total: tuple[Quantity, ...] = ()
    ) -> claims.Listed:
        def is_single(item: Clause) -> bool:
            pinned = any(role == EACH and money.value.is_point for money, role in self.roles(item).items())
            return (
                (pinned or bool(first(item.tokens, K.NOUN, "one")))
                and not first(item.tokens, K.NUMBER)
                and not first(item.tokens, K.PERIOD, "list")
            )

        items = [item for item in items if not first(item.tokens, K.NEG)]
        singles = tuple(self.selection(item) for item in items if is_single(item))
        return claims.Listed(
            singles, tuple(self.selection(item) for item in items if not is_single(item)), whole, total
        )

    def _denial(self, clause: Clause, selection: Selection) -> Claim:
        tokens = clause.tokens
        counts = [number for number in of_kind(tokens, K.NUMBER) if number.value.op in OPPOSITE]
        if (
            counts
            and len(of_kind(tokens, K.NUMBER)) == 1 == len(of_kind(tokens, K.NEG))
            and first(tokens, K.NEG, "verb")
            and not self.roles(clause)
            and not first(tokens, K.UNIT)
            and not first(tokens, K.NEG, "ever")
        ):
            return claims.Count(selection, replace(counts[0].value, op=OPPOSITE[counts[0].value.op]))
        totals = [money for money, role in self.roles(clause).items() if role != EACH]
        figures = [
            t
            for t in tokens
            if t.kind in (K.NUMBER, K.PERCENT, K.DURATION, K.ALL)
            or t.has("counted", "daily", "monthly")
            or t.det == "another"
        ]
        bare = clause.parent and not (
            narrows(tokens) or first(tokens, K.PERIOD) or clause.order or direction_of(tokens).value
        )
        if (
            len(of_kind(tokens, K.NEG)) > 1
            or figures
            or bare
            or first(tokens, K.VERB, "assessed")
            or first(tokens, K.MEASURE, *EXTREMES, "count", "share")
        ):
            raise NotUnderstood("It is not clear what is denied", *tokens)
        if totals:
            money = totals[0]
            if len(totals) > 1 or money.value.op not in OPPOSITE or self.roles(clause)[money] != TOTAL:
                raise NotUnderstood("It is not clear what is denied", *tokens)
            return claims.Total(selection, (replace(money.value, op=OPPOSITE[money.value.op]),))
        if direction_of(tokens).assumed and not clause.parent:
            selection = selection if self.choices.doubt("only outgoing") else selection.without("direction")
        if selection.status is None and first(tokens, K.NOUN, "activity") and not direction_of(tokens).value:
            selection = selection if self.choices.doubt("only completed") else replace(selection, status=ANY_STATUS)
        return claims.Absent(selection)

    def _proportions(self, clause: Clause, part: Selection) -> Iterator[Claim]:
        mark, share = clause.quantifier, first(clause.tokens, K.PERCENT)
        if not (mark or share):
            return
        if clause.parent is None or mark is None or len(of_kind(clause.tokens, K.PERCENT)) > 1:
            raise NotUnderstood("It is not clear what this is a part of", *filter(None, [mark or share]))
        whole = self.selection(clause.parent)
        if mark.has(*EXTREMES):
            yield self._extreme(clause, mark, whole, part)
        elif mark.kind is K.ALL:
            yield claims.Every(whole, part)
        elif (
            mark.kind is K.NUMBER
            and part == whole
            and (first(clause.tokens, K.MEASURE) or not direction_of(clause.tokens).value)
        ):
            raise NotUnderstood("It is not clear which of them are meant", mark)
        if share and mark.kind is not K.ALL and not mark.has(*EXTREMES):
            yield claims.Share(whole, part, share.value, self._by_value(clause))
        elif share or mark.has("share"):
            raise NotUnderstood("It is not clear what this is a share of", mark)

    def _extreme(self, clause: Clause, mark: Token, whole: Selection, part: Selection) -> Claim:
        assert clause.parent
        unit = next(
            (t for t in clause.parent.tokens if t.kind is K.UNIT and t.start - mark.end < 2 and t.start >= mark.start),
            None,
        )
        if unit is None:
            return claims.Extreme(whole, mark.value, part)
        if mark.has("only"):
            return claims.Every(whole, part)
        if not mark.has("max") or unit.has("many", "time") or first(clause.tokens, K.MONEY):
            raise NotUnderstood("This ranking cannot be checked", mark, unit)
        return claims.Leader(whole, _unit(unit), part)

    def _by_value(self, clause: Clause) -> bool:
        assert clause.parent
        tokens = clause.parent.tokens + clause.tokens
        if first(tokens, K.MEASURE, "by_count", "count") or first(clause.parent.tokens, K.NUMBER):
            return False
        if (
            first(tokens, K.MEASURE, "by_value", "value", "total")
            or first(tokens, K.MONEY, "total")
            or not first(clause.parent.tokens, K.NOUN, "many")
        ):
            return True
        if self.plain(clause).direction != self.plain(clause.parent).direction and self.plain(clause.parent).direction:
            return True
        flows = any(
            noun.has("in", "out") and not noun.has("tried", "wire") for noun in of_kind(clause.parent.tokens, K.NOUN)
        )
        return flows != self.choices.doubt("by number or by value")

    def _counts(self, clause: Clause, selection: Selection) -> Iterator[Claim]:
        tokens = clause.tokens
        numbers, units = of_kind(tokens, K.NUMBER), of_kind(tokens, K.UNIT)
        places = [token for token in tokens if token.kind in (K.PARTY, K.COUNTRY, K.BANK)]
        for number in numbers:
            unit = (
                None
                if number.has("counts")
                else next((unit for unit in units if unit.has("many") and not unit.has("counted")), None)
            )
            if not (
                number.has("counts")
                or clause.parent
                or first(tokens, K.MEASURE, "count", "total")
                or (first(tokens, K.VERB, "be") and unit)
            ):
                raise NotUnderstood("It is not clear what this counts", number)
            some = number is clause.quantifier and number.value.value == 1 and not number.has("exactly")
            alone = (
                number.value.value == 1
                and number.has("exactly")
                and selection.amount
                and first(tokens, K.MONEY).value.is_point
            )  # type: ignore[union-attr]
            counted = selection.without("amount") if alone and not clause.parent else selection
            yield claims.Exists(selection) if some else claims.Count(counted, number.value, unit and _unit(unit))
            if alone:
                yield claims.Exists(selection)
        if first(tokens, K.MEASURE, "count") and not numbers and not first(tokens, K.PERCENT) and not clause.silent:
            raise NotUnderstood("No figure is given for this", *tokens)
        for unit in units:
            named = [
                place
                for place in places
                if place.start > unit.start and not place.prep and (place.kind is K.COUNTRY or not unit.has("country"))
            ]
            others = (
                selection.without("counterparties" if named[0].kind is not K.COUNTRY else "countries")
                if named
                else selection
            )
            if unit.has("counted") and not self._sums_by_period(clause, unit):
                yield claims.Count(others, unit.value, _unit(unit), unit.has("consecutive"))
            elif (
                unit.has("time", "occasion")
                and not unit.has("counted")
                and (unit.has("consecutive", "distinct") or not (first(tokens, K.PERIOD) or numbers))
            ):
                raise NotUnderstood("No figure is given for this", unit)
            elif unit.has("distinct") and not unit.has("counted") and all(number.has("counts") for number in numbers):
                yield claims.Count(selection, Quantity(Decimal(2), "ge"), _unit(unit))
            all_of_them = unit.has("counted") or (
                unit.det == "the"
                and (unit.has("many") or (first(tokens, K.NOUN, "many") and not numbers))
                and not first(tokens, K.MONEY)
            )
            if places and all_of_them and not clause.quantifier and not clause.silent and (named or not unit.prep):
                yield claims.Every(others if named else selection.without("counterparties", "countries"), selection)

    def _sums_by_period(self, clause: Clause, unit: Token) -> bool:
        return unit.has("time") and any(
            role == TOTAL and not money.value.is_point for money, role in self.roles(clause).items()
        )

    def _amounts(self, clause: Clause, selection: Selection) -> Iterator[Claim]:
        per = next(
            ("day" if m.has("daily") else "month" for m in of_kind(clause.tokens, K.MEASURE, "daily", "monthly")), None
        )
        periods = next(
            (unit for unit in of_kind(clause.tokens, K.UNIT, "counted") if self._sums_by_period(clause, unit)), None
        )
        if per and not any(role != EACH for role in self.roles(clause).values()):
            raise NotUnderstood("No figure is given for this", *of_kind(clause.tokens, K.MEASURE))
        for money, role in self.roles(clause).items():
            stated = money.value
            if role == TOTAL and periods and not stated.is_point:
                yield claims.PeriodsOver(selection, stated, periods.value, _unit(periods))
            elif role == TOTAL and per:
                if not any(
                    m.word.endswith("day") and m.word.startswith(("in", "on", "within", "single"))
                    for m in clause.tokens
                ) or first(clause.tokens, K.NUMBER):
                    raise NotUnderstood("It is not clear which days or months are meant", money)
                yield claims.PeriodsOver(selection, stated, Quantity(Decimal(1), "ge"))
            elif role == TOTAL:
                yield claims.Total(selection, _quantities(money))
            elif role == "range" and stated.op == "between":
                yield from (
                    claims.Statistic(selection, which, end, per)
                    for which, end in zip(("min", "max"), stated.ends(), strict=True)
                )
            elif role == "range":
                raise NotUnderstood("A range needs both of its ends", money)
            elif role != EACH:
                yield claims.Statistic(selection, role, stated, per)

    def _extent(self, clause: Clause, selection: Selection) -> Iterator[Claim]:
        """How the rows lie in time: "within three days", "spanned March 1 to March 9"."""
        tokens = clause.tokens
        for length in of_kind(tokens, K.DURATION):
            stated = length.value
            if length.has("consecutive") and stated.unit == "day":
                yield claims.Count(selection, replace(stated, unit=""), "day", consecutive=True)
            elif length.has("within", "window") and stated.op == "eq" and self.choices.equally("in no more than"):
                yield claims.Lasts(selection, replace(stated, op="lt" if stated.unit == "day" else "le"))
            else:
                yield claims.Lasts(selection, stated)
        spanning = first(tokens, K.VERB, "span") or (first(tokens, K.MEASURE, "range") and not first(tokens, K.MONEY))
        period = next((token for token in reversed(tokens) if token.isa(K.PERIOD, "range")), None)
        if spanning and period and period.has("days"):
            for day in (period.value[0].first_day, period.value[0].last_day):
                yield claims.Exists(selection & Selection(spans=(Span.of_days(day, day),)))
        if spanning and period and not clause.quantifier and not first(tokens, K.NUMBER):
            yield claims.Every(self._dated(selection.without("spans"), clause), selection)


def _unit(token: Token) -> str:
    if unit := next((unit for unit in UNITS if token.has(unit)), None):
        return unit
    raise NotUnderstood("This cannot be counted in the ledger", token)


def _quantities(money: Token) -> tuple[Quantity, ...]:
    return (money.value, *(aside for aside in money.asides if isinstance(aside, Quantity)))


def _relation(word: Token, anchor: Selection) -> Relation:
    later = True if word.has("later") else False if word.has("earlier") else None
    return Relation(anchor, later, word.value if word.has("timed") else None)
