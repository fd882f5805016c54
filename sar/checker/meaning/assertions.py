"""Everything that a clause asserts: its figures, or else that there are such rows, and what its lists imply."""

from collections.abc import Iterator
from dataclasses import replace

from cases.ledger.rows import CHANNELS
from sar.checker.clauses.clause import main_verb
from sar.checker.clauses.frames import FRAMES
from sar.checker.clauses.remarks import remarks
from sar.checker.meaning.amounts import EACH
from sar.checker.meaning.conditions import condition, is_own_place, members_of
from sar.checker.meaning.denials import Denial
from sar.checker.meaning.figures import Figures
from sar.checker.meaning.implications import Implications
from sar.checker.meaning.parts import Parts
from sar.checker.meaning.statement import SEVERAL, Statement, amounts_of
from sar.checker.proof import claims, proportions
from sar.checker.proof.claims import Claim
from sar.checker.proof.facts import Fact
from sar.checker.proof.selection import Selection
from sar.checker.words.quantities import Quantity
from sar.checker.words.tokens import K, NotUnderstood, first, of_kind


class Assertions(Statement):
    def claims(self) -> Iterator[Claim]:
        clause = self.clause
        if clause.sums_items:
            if any(token.kind not in (K.MONEY, K.MEASURE, K.LINK) for token in self.tokens):
                raise NotUnderstood("It is not clear what this is said of", *self.tokens)
            yield self._listed(total=tuple(amount for money in self.roles for amount in amounts_of(money)))
            return
        if self._is_balance():
            raise NotUnderstood("The ledger records payments, and not what an account holds", *self.tokens)
        if not self._names_rows():
            raise NotUnderstood("No transaction is named here", *self.tokens)
        if self.has(K.NEG):
            yield from Denial(self.selector, clause).claims()
            return
        stated = [*Parts(self.selector, clause).claims(), *Figures(self.selector, clause).claims()]
        heads_list = clause.items and not clause.is_item and clause not in clause.items
        yield from stated or ([] if clause.silent or heads_list else self._occurrence())
        if (
            self.rows.relations
            and not clause.parent
            and any(n.det in ("the", "these") for n in of_kind(self.tokens, K.NOUN, "many"))
        ):
            # "After the deposits" is after them all.
            yield proportions.Every(self.rows.without("relations"), self.rows)
        yield from self._limits()
        yield from self._remarks() if stated else ()
        yield from self._members()
        yield from Implications(self.selector, clause).claims()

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
        for noun in nouns:
            is_object = verb is not None and self.tokens.index(noun) > verb and not self.roles
            if is_object and noun.det in ("the", "these") and not self.choices.doubt("only some"):
                whole = rows.without("counterparties", "countries", "outside", *["spans"] * self.has(K.PERIOD, "day"))
                whole = whole if noun.has(*CHANNELS) or not whole.channels else whole.without("channels")
                yield proportions.Every(self.selector.with_defaults(whole, clause), rows)
        for period in of_kind(self.tokens, K.PERIOD, "lasting"):
            # "Since January" and "until May" say that there were some then. Nothing says how many make "throughout".
            if period.prep == "in":
                raise NotUnderstood("Say how many there were, or when", period)
            if not self.choices.doubt("at any time in the period"):
                yield claims.Exists(rows & Selection(spans=period.value))

    def _members(self) -> Iterator[Claim]:
        """Everything named in a list must occur, and "another" must be a row of its own."""
        for at, token in enumerate(self.tokens):
            if token.isa(K.PARTY, "sole"):
                yield proportions.Every(self.rows.without("counterparties"), self.rows)
            if is_own_place(self.tokens, at):
                yield Fact("institution", token.value[0].name)
            if token.isa(K.PERIOD, "list") and not token.has("day") and self.choices.doubt("in either period"):
                continue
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
        if whole in groups and len(singles) + len(groups) > 1:
            # It would cover the whole by itself, and excuse the other members from covering anything.
            raise NotUnderstood("It is not clear what is a part of what", *self.tokens)
        return proportions.Listed(tuple(singles), tuple(groups), whole, total)

    def _remarks(self) -> Iterator[Claim]:
        """What is only remarked of the rows does not narrow a figure, and so must hold of them all."""
        remarked = remarks(self.tokens) if not (self.clause.parent or self.clause.order) else []
        whole = self.selector.apart_from(self.clause, remarked) if remarked else self.rows
        if whole != self.rows and not self.choices.doubt("counting only those"):
            yield proportions.Every(whole, self.rows)

    def _limits(self) -> Iterator[Claim]:
        """ "Up to $500 per wire" is said of every wire, unless a count or a quantifier picks some out."""
        for money, role in self.roles.items():
            stated, ends = money.value, {}
            if stated.op == "between" and (self.clause.quantifier or money.has("each")) and not money.has("ratio"):
                ends = dict(zip(("min", "max"), stated.ends(), strict=True))
            elif money.has("ceiling"):
                ends = {"max": replace(stated, op="eq")}
            # "Between $9,000 and $9,999" bounds the rows, but "between $245.24 and $6,491.17" names two of them.
            for measure, end in ends.items():
                digits = f"{end.value:f}".replace(".", "").strip("0")
                if role == EACH and len(digits) > 2 and digits.strip("9") and not self.choices.doubt("only a bound"):
                    yield claims.Statistic(self.rows, measure, end)
        if self.clause.parent or self.clause.silent or self.has(K.NUMBER):
            return
        for money, role in self.roles.items():
            shared_out = money.value.is_point and any(token.has("list") for token in self.tokens)
            if role == EACH and not shared_out and (money.has("each") or money.value.op == "le"):
                yield proportions.Every(self.rows.without("amount"), self.rows)
