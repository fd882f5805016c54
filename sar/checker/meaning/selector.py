"""Which rows each clause is about: its own conditions, its parent's, and those of what it refers back to."""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from cases.ledger.rows import CHANNELS
from sar.checker.clauses.clause import Clause, main_verb
from sar.checker.clauses.details import completes, detail_of, is_of_several
from sar.checker.clauses.frames import OUTSIDE
from sar.checker.clauses.quantifiers import narrows
from sar.checker.clauses.readings import Choices
from sar.checker.clauses.roles import direction_of, internal_payee, is_collected, outside_payer
from sar.checker.meaning.amounts import EACH, amount_roles
from sar.checker.meaning.conditions import condition, is_own_place
from sar.checker.phrases.parser import Parsed
from sar.checker.proof.selection import ANY_STATUS, EVERYTHING, Relation, Selection
from sar.checker.subject import Subject
from sar.checker.words.quantities import ALL_TIME, Span
from sar.checker.words.tokens import K, NotUnderstood, Token, first, of_kind

SETTLING = (
    "send",
    "receive",
    "deposit",
    "withdraw",
    "credit",
    "put",
    "take",
    "reach",
    "leave",
    "arrive",
    "paying",
    "settles",
)
LOOSER = {"just_under": "lt", "just_over": "gt"}


class Topic(NamedTuple):
    """What a sentence leaves for the next one to look back to."""

    # "They", "these deposits".
    rows: Selection | None = None
    # What "later that day" is later than.
    event: Selection | None = None
    # Whether it spoke of them all, and not of any one that fits.
    several: bool = False


class Selector:
    def __init__(
        self, subject: Subject, choices: Choices, clauses: list[Clause], antecedent: Topic, parsed: Parsed
    ) -> None:
        self.parsed = parsed
        self.subject = subject
        self.choices = choices
        self.clauses = clauses
        self.antecedent = antecedent
        self.roles = {clause: amount_roles(clause, choices) for clause in clauses}
        self.referred: dict[Clause, Selection] = {}
        # The clauses that refer to a single payment, which the words before them picked out.
        self.identified: set[Clause] = set()
        self._plain: dict[Clause, Selection] = {}
        self._relations: dict[Clause, list[Relation]] = defaultdict(list)
        for at, clause in enumerate(clauses):
            self._resolve_reference(clause, [other for other in clauses[:at] if not (other.is_item or other.silent)])
        for at, clause in enumerate(clauses):
            beside = (clause.parent, clause.order and clause.order[1])
            self._relate(clause, [c for c in clauses[:at] if c not in beside and not (c.silent or c.sums_items)])

    def selection(self, clause: Clause) -> Selection:
        inherited = self.selection(clause.parent).relations if clause.parent else ()
        ordered = Selection(relations=(*inherited, *self._relations[clause]))
        return self.with_defaults(self.plain(clause) & ordered, clause)

    def apart_from(self, clause: Clause, words: list[Token]) -> Selection:
        """The rows that the clause describes without those words."""
        rest = replace(clause, tokens=[token for token in clause.tokens if token not in words])
        self.roles[rest] = {money: role for money, role in self.roles[clause].items() if money not in words}
        return self.with_defaults(self.plain(rest) & self.referred.get(clause, EVERYTHING), clause)

    def parts_of(self, whole: Clause) -> list[Clause]:
        return [clause for clause in self.clauses if clause.parent is whole]

    def with_defaults(self, selection: Selection, clause: Clause) -> Selection:
        one = self.parsed.account if len(self.subject.accounts) > 1 and selection.accounts is None else None
        of_holder = self.parsed.names_holder and not first(clause.tokens, K.SELF, "assumed")
        if one and of_holder == self.choices.doubt("one account or all"):
            selection = replace(selection, accounts=one)
        if selection.spans is None:
            selection = replace(selection, spans=self._default_dates(clause))
        if selection.status is not None:
            return selection
        # In "ten of the fifteen payments were declined", the fifteen include the ten.
        sorted_by_status = any(self.plain(part).status for part in self.parts_of(clause))
        every_status = (
            not self.choices.doubt("completed only") if sorted_by_status else self.choices.doubt("declined too")
        )
        return replace(selection, status=ANY_STATUS) if every_status else selection

    def _default_dates(self, clause: Clause) -> tuple[Span, ...] | None:
        counted_list = clause.items and clause.exhaustive and first(clause.tokens, K.NUMBER)
        if counted_list and self.choices.equally("the dates listed"):
            spans = [span for item in clause.items for span in self.plain(item).spans or (ALL_TIME,)]
            return (Span(min(span.start for span in spans), max(span.end for span in spans)),)
        period = self.subject.scope.period
        if not period or first(clause.tokens, K.NEG, "ever") or self.choices.doubt("outside the review period"):
            return None
        return (Span.of_days(*period),)

    def plain(self, clause: Clause) -> Selection:
        """The clause's own conditions and its parent's, before any default or order of events."""
        if clause not in self._plain:
            own, whole = self._own(clause), self.referred.get(clause, EVERYTHING)
            if clause.parent:
                whole &= self.plain(clause.parent)
            opposed = own.direction and whole.direction and own.direction != whole.direction
            if _is_ratio(clause) and (
                opposed or (own.channels and whole.channels and not own.channels & whole.channels)
            ):
                whole = Selection(accounts=whole.accounts, spans=whole.spans)
            elif opposed and direction_of(clause.tokens).assumed:
                own = own.without("direction")
            both = own & whole
            # Money that "left" or "was paid" did move, even where the rows are called attempts.
            self._plain[clause] = both & Selection(status="completed") if both.status and _settles(clause) else both
        return self._plain[clause]

    def _own(self, clause: Clause) -> Selection:
        tokens, selection = _from_the_payers_side(clause.tokens)
        parties = [token for token in of_kind(tokens, K.PARTY) if not token.has("numbered", "excluded")]
        if len({token.value for token in parties}) > 1:
            raise NotUnderstood("It is not clear which of these is the counterparty", *parties)
        direction = direction_of(tokens)
        if direction.value and not (direction.assumed and self.choices.doubt("either direction")):
            selection &= Selection(direction=direction.value)
        # A denial is read widely, so "Acme took nothing" covers wires too.
        if is_collected(tokens) and not first(tokens, K.NEG):
            selection &= Selection(channels=frozenset({"card", "ach", "check"}))
        for at, token in enumerate(tokens):
            if not is_own_place(tokens, at) and not (token.has("assumed") and self.choices.doubt("one account or all")):
                selection &= condition(token, self.subject)
        for money in self._amount_conditions(clause):
            stated = money.value
            if stated.op in LOOSER and self.choices.doubt("further from the figure"):
                stated = replace(stated, op=LOOSER[stated.op])
            selection &= Selection(amount=stated.interval, amount_currency=stated.unit)
        if _takes_cash(tokens) and not self.choices.doubt("not in cash"):
            selection &= Selection(channels=frozenset({"cash"}))
        return selection if selection.direction else replace(selection, direction=self._direction_of_part(clause))

    def _amount_conditions(self, clause: Clause) -> list[Token]:
        roles = self.roles[clause]
        amounts = [money for money, role in roles.items() if role == EACH]
        if sum(money.value.is_point for money in amounts) > 1:
            raise NotUnderstood("One transaction cannot have two amounts", *amounts)
        # "Seven deposits ranging from $9,000 to $9,900" may count only those in the range. "The seven" may not.
        ranges = [money for money, role in roles.items() if role == "range"]
        indefinite = first(clause.tokens, K.NUMBER) and not any(t.det or t.isa(K.LINK, "comma") for t in clause.tokens)
        return amounts + ranges if ranges and indefinite and self.choices.equally("within the range") else amounts

    def _direction_of_part(self, whole: Clause) -> str | None:
        """In "all the wires went to Acme" the wires are the outgoing ones."""
        part = next((p for p in self.parts_of(whole) if p.quantifier and not p.quantifier.has("floating")), None)
        if not part or not narrows(part.tokens) or (whole.parent and self.plain(whole.parent).direction):
            return None
        renamed = first(part.tokens, K.NOUN, "in", "out") and first(whole.tokens, K.NOUN)
        way = direction_of(part.tokens).value
        if not way or renamed or first(whole.tokens, K.NOUN, "neutral", "list"):
            return None
        choose = self.choices.doubt if first(part.tokens, K.PERCENT) else self.choices.equally
        return None if choose("both directions") else way

    def _resolve_reference(self, clause: Clause, earlier: list[Clause]) -> None:
        """Ties "they", "these deposits" and "the wire" to the rows last spoken of."""
        tokens = clause.tokens
        if unit := next(
            (unit for unit in of_kind(tokens, K.UNIT) if unit.det == "these" and not unit.has("time")), None
        ):
            self.referred[clause] = _same_other_side(unit, self.plain(earlier[-1]) if earlier else self.antecedent.rows)
            return
        definite = (t for t in tokens if t.kind in (K.NOUN, K.NUMBER, K.MEASURE, K.MONEY) and t.det in ("the", "these"))
        # In "taking the four wires together, they total…" the pronoun only takes up the clause's own noun.
        pronouns = (t for at, t in enumerate(tokens) if t.kind is K.PRONOUN and not first(tokens[:at], K.NOUN, "many"))
        detail = detail_of(earlier[-1], clause) if earlier else None
        word = next(pronouns, None) or next(definite, None) or detail
        if earlier and not clause.parent and completes(earlier[-1], clause):
            payment = self.plain(earlier[-1])
            if _compatible(self._own(clause), payment) and not self.choices.doubt("two payments"):
                self.referred[clause] = payment
                self.identified.add(clause)
                return
        role = next((unit for unit in of_kind(tokens, K.UNIT, "party") if unit.det == "the" and unit.has("one")), None)
        last = self.plain(earlier[-1]) if earlier else self.antecedent.rows
        if role and last and not (word or clause.parent or role.prep or first(tokens, K.PARTY)):
            # In "…; the beneficiary received $5 on Friday", it is the same beneficiary.
            self.referred[clause] = _same_other_side(role, last)
        if clause.parent or word is None:
            return
        known = self.antecedent.rows
        if earlier:
            known = None if first(earlier[-1].tokens, K.NEG) else self.plain(earlier[-1])
        own = self._own(clause)
        if known is None or not _compatible(own, known):
            if known and word.has("understood"):
                # "Nine wires came in and nine went out" repeats the noun, and not the rows.
                self.referred[clause] = Selection(channels=known.channels, spans=known.spans, accounts=known.accounts)
            elif word.kind is K.PRONOUN or detail or (known and _traces_funds(word, clause)):
                raise NotUnderstood("It is not clear which transactions this refers to", word)
            return
        single = first(tokens, K.NOUN, "one") and not first(tokens, K.MONEY) and not clause.silent
        pointed = word.kind is K.PRONOUN or detail or any(token.det == "these" for token in tokens)
        if pointed or single or (not own.spans and not self.choices.equally("new subject")):
            self.referred[clause] = known
            if not (is_of_several(earlier[-1]) if earlier else self.antecedent.several):
                self.identified.add(clause)

    def _relate(self, clause: Clause, earlier: list[Clause]) -> None:
        """Places the clause before or after another, as "then", "after" and "within two days of" do."""
        timing = first(clause.tokens, K.WHEN)
        if not timing and clause.order and (timing := first(clause.order[1].tokens, K.WHEN, "timed")):
            # In "followed by a wire the next day", the timing is that of the order.
            clause.order[1].tokens = [token for token in clause.order[1].tokens if token is not timing]
        if not timing and earlier and not clause.parent and (length := first(clause.tokens, K.DURATION, "within")):
            clause.tokens = [token for token in clause.tokens if token is not length]
            timing = length.but("later", "timed", kind=K.WHEN)
        if timing and clause.order:
            word, event = clause.order
            if timing.has("timed") and word.has("timed"):
                raise NotUnderstood("The order of events is not clear", timing)
            clause.order = (word.but("timed", value=timing.value) if timing.has("timed") else word, event)
        elif timing and earlier:
            clause.order = (timing, earlier[-1])
        elif timing and self.antecedent.event:
            self._relations[clause].append(self._after_all(timing, self.antecedent.event, self.antecedent.several))
        elif timing:
            raise NotUnderstood("Nothing earlier says when this is", timing)
        if not clause.order:
            return
        word, event = clause.order
        if first(event.tokens, K.NEG):
            raise NotUnderstood("The order of events is not clear", word)
        self._relations[clause].append(
            self._after_all(word, self.with_defaults(self.plain(event), event), is_of_several(event))
        )
        if word.kind is K.ORDER and not clause.quantifier and not first(clause.tokens, K.NEG):
            self._relations[event].append(
                _relation(word, self.with_defaults(self.plain(clause), clause), mirrored=True)
            )

    def _after_all(self, word: Token, anchor: Selection, several: bool) -> Relation:
        """ "Made four deposits and then sent a wire" puts the wire after the last of them."""
        every = several and word.kind is K.WHEN and not word.has("timed") and not self.choices.doubt("after only some")
        return replace(_relation(word, anchor), every=every)


def _from_the_payers_side(tokens: list[Token]) -> tuple[list[Token], Selection]:
    """A payment between two of the subject's accounts, or between two outsiders, is read as the payer's."""
    if payer := outside_payer(tokens):
        own = payer.but("account", kind=K.SELF, value=payer.value[0].accounts)
        return [own if token is payer else token for token in tokens], EVERYTHING
    if payee := internal_payee(tokens):
        names = (("id", f"account {min(payee.value)}"),)
        transfer = Selection(direction="out", counterparties=payee.value, names=names)
        return [
            token for token in tokens if token is not payee and not token.isa(K.VERB, "receive", "reach", "credit")
        ], transfer
    return tokens, EVERYTHING


def _same_other_side(unit: Token, known: Selection | None) -> Selection:
    """ "That beneficiary" and "those countries" are the ones last named."""
    if known and unit.has("country") and known.countries:
        return Selection(countries=known.countries)
    columns = {column for column, _ in known.names} if known else set()
    if known and columns and not unit.has("country") and unit.has("bank") == (columns == {"institution"}):
        return Selection(counterparties=known.counterparties, names=known.names)
    raise NotUnderstood("It is not clear who this refers to", unit)


def _takes_cash(tokens: list[Token]) -> bool:
    """ "The customer withdrew $500" is no way to speak of a wire."""
    withdrew = any(token.word.startswith(("withdrew", "withdrawal")) and not token.has("many") for token in tokens)
    return withdrew and not any(token.has(*CHANNELS) or token.kind in (K.NEG, K.PARTY) for token in tokens)


def _settles(clause: Clause) -> bool:
    return any(
        token.has(*SETTLING) and not token.has("tried") for token in clause.tokens if token.kind in (K.VERB, K.MEASURE)
    )


def _is_ratio(clause: Clause) -> bool:
    """Whether two sets are compared, as in "outgoing wires equalled 95% of incoming funds"."""
    of_someone = any(token.kind in OUTSIDE and not token.prep for token in clause.tokens)
    return first(clause.tokens, K.PERCENT) is not None and not of_someone


def _compatible(own: Selection, known: Selection) -> bool:
    same_way = not own.direction or known.direction in (None, own.direction)
    return same_way and (not own.channels or known.channels in (None, own.channels))


def _traces_funds(word: Token, clause: Clause) -> bool:
    """Whether the words say that the same money moved on, which no row can show: "…and wired the funds to Acme"."""
    moved = main_verb(clause.tokens) is not None and not clause.silent and not first(clause.tokens, K.MONEY)
    return word.has("vague") and not word.has("activity") and moved


def _relation(word: Token, anchor: Selection, *, mirrored: bool = False) -> Relation:
    later = word.has("later") != mirrored if word.has("later", "earlier") else None
    return Relation(anchor, later, word.value if word.has("timed") else None)
