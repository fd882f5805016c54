"""Reads one sentence, and proves each of its clauses in the strongest reading that its words allow."""

from dataclasses import dataclass, field, replace
from itertools import chain, combinations, islice

from sar.checker.clauses.clause import Clause
from sar.checker.clauses.comparisons import comparison
from sar.checker.clauses.figures import ONE_PAYMENT
from sar.checker.clauses.meaning import Meaning
from sar.checker.clauses.referents import Referent, Setting, listing
from sar.checker.clauses.roles import STATUSES
from sar.checker.clauses.segments import Segments
from sar.checker.clauses.shape import Shape
from sar.checker.clauses.splitter import split
from sar.checker.phrases.parser import parse
from sar.checker.proof import claims, ranging
from sar.checker.proof.claims import Finding, in_doubt
from sar.checker.proof.conditions import during, of_amount, with_ids
from sar.checker.proof.selection import Selection
from sar.checker.subject import Cast
from sar.checker.words.tokens import NotUnderstood, T, Token, first

MOST_READINGS = 24


@dataclass
class Context:
    """What the narrative last told of, for "these deposits", "that month" and "he"."""

    referent: Referent | None = None
    period: Token | None = None
    actor: Token | None = None
    has_begun: bool = False


@dataclass
class Outcome:
    findings: list[Finding]
    referent: Referent | None
    # The weaker readings that were taken, and those on offer with whether each is as natural.
    taken: tuple[str, ...] = ()
    offered: dict[str, bool] = field(default_factory=dict)

    @property
    def holds(self) -> bool:
        return all(one.holds for one in self.findings)


class Reader:
    def __init__(self, text: str, cast: Cast, context: Context, trace: list[str]) -> None:
        self.cast, self.context, self.trace = cast, context, trace
        found = Segments([self._dated(one) for one in parse(text, cast, trace)])
        self.facts, self.opinions, self.unread = found.facts, found.opinions, found.unread
        self.clauses = split(found.readable)
        self.outcomes: dict[Clause, Outcome | None] = {}
        trace += map(str, self.clauses)
        for clause in self.clauses:
            self._outcome(clause)
        # Where one clause has no sense, the sentence may have been cut in the wrong places.
        if not all(self.outcomes.values()) and not found.has_unknown_words:
            for outcome in filter(None, self.outcomes.values()):
                outcome.findings = in_doubt(outcome.findings, "the rest of the sentence was not understood")
        context.referent = None if self.unread else self._previous(len(self.clauses))

    def _dated(self, one: Token) -> Token:
        """Gives "that period" the dates that were last named."""
        if not one.has(T.PERIOD) or one.has(T.THE, T.DAY):
            return one
        if not one.has(T.THESE):
            self.context.period = one
        elif self.context.period:
            return one.but(value=self.context.period.value)
        return one.but(T.UNKNOWN) if one.has(T.THESE) and one.has(T.LOOSE) else one

    def _person(self, one: Token, clause: Clause) -> Token:
        """ "He" is the customer who last acted, and otherwise the subject."""
        if not one.has(T.PRONOUN):
            return one
        actor = self.context.actor
        named = [name.text for other in clause.tokens if other.has(T.PARTY) for name in other.value]
        if actor and one.word == "he" and actor.value[0].text not in named:
            return one.but(T.NAME, T.PARTY, T.LOOSE, without=[T.HOLDER, T.PRONOUN], value=actor.value)
        return one.but(value=(self.cast.main.as_name(),))

    def _outcome(self, clause: Clause) -> Outcome | None:
        if clause not in self.outcomes:
            self.outcomes[clause] = None
            try:
                self.outcomes[clause] = self._prove(clause)
            except NotUnderstood as error:
                # The first trouble is the likely cause of the others.
                self.unread += [] if self.unread else [NotUnderstood(error.reason, *(error.tokens or clause.tokens))]
        return self.outcomes[clause]

    def _referent(self, clause: Clause, *, with_its_list: bool) -> Referent:
        items = clause.siblings if with_its_list and clause.siblings[-1:] == [clause] else [clause]
        referents = [outcome.referent for item in items if (outcome := self._outcome(item)) and outcome.referent]
        if len(referents) < len(items):
            raise NotUnderstood("It is not clear which transactions these words speak of")
        return listing(referents) if len(referents) > 1 else referents[0]

    def _previous(self, place: int) -> Referent | None:
        earlier = [one for one in self.clauses[:place] if self.outcomes.get(one) and not one.is_aside]
        if not earlier:
            return None if self.unread else self.context.referent
        last = earlier[-1].parent if earlier[-1].exhaustive and earlier[-1].parent else earlier[-1]
        try:
            return self._referent(last, with_its_list=True)
        except NotUnderstood:
            return None

    def _setting(self, clause: Clause) -> Setting:
        place = self.clauses.index(clause)
        before = clause.siblings[: clause.siblings.index(clause)] if clause.siblings else []
        # An earlier clause that tells of the same amount in the same words has told of another row.
        alike = [one for one in self.clauses[:place] if clause.payment and one.payment == clause.payment]
        taken = [self._referent(one, with_its_list=False).told for one in (*before, *alike)]
        remarks = [one for one in self.clauses if one.parent is clause]
        return Setting(
            self.cast,
            parent=self._referent(clause.parent, with_its_list=not clause.is_part) if clause.parent else None,
            anchor=self._referent(clause.anchor, with_its_list=True) if clause.anchor else None,
            previous=self._previous(
                self.clauses.index(before[0]) if before and not first(clause.tokens, T.THEN) else place
            ),
            taken=[rows[0] for rows in taken if len(rows) == 1],
            any_status=any(first(one.tokens, *STATUSES) for one in remarks),
            is_referred_to=bool(remarks) or clause.is_compared or any(one.anchor is clause for one in self.clauses),
            is_adrift=self.context.has_begun or bool(self.unread),
        )

    def _prove(self, clause: Clause) -> Outcome:
        clause.tokens = [self._person(one, clause) for one in clause.tokens]
        setting = self._setting(clause)
        self.outcomes[clause] = outcome = self._best_reading(clause, setting)
        outcome.findings += self._across_clauses(clause, outcome, setting)
        unsettled = any(one.holds is None for one in outcome.findings)
        if not outcome.holds and (
            unsettled or self._is_shaky(clause, setting) or self._holds_with_remarks(clause, setting)
        ):
            outcome.findings = in_doubt(outcome.findings, "the words may mean something else")
        if (actor := clause.actor) and not clause.is_aside and not actor.has(T.ACCOUNT):
            self.context.actor = actor if actor.has(T.PARTY) and actor.value[0].customer else None
        return outcome

    def _is_shaky(self, clause: Clause, setting: Setting) -> bool:
        """Whether a failure could as well be the reader's, so that it contradicts nothing."""
        neighbours = [one for one in (clause.parent, clause.anchor, *clause.siblings) if one and one is not clause]
        leans_on_a_failure = any((outcome := self.outcomes.get(one)) and not outcome.holds for one in neighbours)
        lacks_a_noun = clause.has(T.UNIT) and not clause.has(T.NOUN) and not setting.previous
        may_be_a_gap = clause.has(T.DURATION) and (setting.is_referred_to or setting.previous or clause.anchor)
        is_misplaced = self._may_share_its_amount(clause) or self._has_a_stray() or self._names_a_real_row(clause)
        return bool(clause.is_uncertain or leans_on_a_failure or lacks_a_noun or may_be_a_gap or is_misplaced)

    def _may_share_its_amount(self, clause: Clause) -> bool:
        """In "received $800 by two wires and a check", the amount is of both kinds. So may a total or "all" be."""
        following = self.clauses[self.clauses.index(clause) + 1 :][:1]
        gapped = [one for one in following if one.joined_by(T.AND) and one.verb and one.verb.has(T.BORROWED)]
        priced = [one for one in self.clauses[: self.clauses.index(clause)] if one.amount and one.actor]
        if priced[1:] and clause.has(T.TOTAL) and not clause.has(T.NUMBER):
            return True
        is_shared = clause.amount or clause.has(T.ALL, T.ONLY, T.MOST)
        return bool(is_shared) and any(not one.amount or one.amount.has(T.BORROWED) for one in gapped)

    def _names_a_real_row(self, clause: Clause) -> bool:
        """Words with no verb of their own, whose amount and day are a row's, more likely have been tied wrongly."""
        money, day = clause.amount, clause.has(T.DAY)
        if not (money and day) or clause.is_part or (clause.verb and not clause.verb.has(T.BORROWED)):
            return False
        return bool(Selection(self.cast.main).where(of_amount(money.value[0]), during(*day.value)).rows)

    def _has_a_stray(self) -> bool:
        """Opening words with no verb, which were tied to nothing, may be meant to narrow what follows."""
        opening, *others = self.clauses
        is_tied = opening.parent or opening.anchor or any(opening in (one.parent, one.anchor) for one in others)
        return not (opening.verb or is_tied) and any(one.verb for one in others)

    def _holds_with_remarks(self, clause: Clause, setting: Setting) -> bool:
        """Whether it would hold if the remarks on it were taken to narrow it."""
        told = [clause]
        for other in self.clauses:
            told += [other] if other.parent in told and not other.is_part else []
        remarks = [one for other in told[1:] for one in other.tokens]
        narrowing = [one for one in remarks if not one.has(T.MONEY, T.MEASURE, T.ALL, T.THEY, T.BE)]
        try:
            return (
                bool(narrowing)
                and self._best_reading(replace(clause, fronted=clause.fronted + narrowing), setting).holds
            )
        except NotUnderstood:
            return False

    def _reading(self, clause: Clause, setting: Setting, taken: tuple[str, ...]) -> Outcome:
        offered: dict[str, bool] = {}

        def choose(name: str, natural: bool) -> bool:
            offered[name] = natural
            return name in taken

        findings, referent = Meaning(Shape(clause, setting, choose)).findings()
        results = "; ".join(f"{one.description}: {one.holds}" for one in findings)
        self.trace.append(f"reading ({'; '.join(taken) or 'usual'}): {results}")
        return Outcome(findings, referent, taken, offered)

    def _best_reading(self, clause: Clause, setting: Setting) -> Outcome:
        """The usual reading, unless it fails and another holds. Only one that is as natural can verify."""
        usual = shown = self._reading(clause, setting, ())
        doubted = None
        choices = [] if usual.holds else chain(*(combinations(usual.offered, size) for size in (1, 2, 3)))
        for taken in islice(sorted(choices, key=lambda names: not all(map(usual.offered.get, names))), MOST_READINGS):
            try:
                other = self._reading(clause, setting, taken)
            except NotUnderstood:
                continue
            is_natural = all(other.offered.get(name, usual.offered[name]) for name in taken)
            if other.holds and is_natural:
                return other
            may_hold = other.holds or (is_natural and all(one.holds is not False for one in other.findings))
            if may_hold and not doubted:
                doubted = replace(usual, findings=in_doubt(usual.findings, f"it may hold if {' and '.join(taken)}"))
            if is_natural and taken == (ONE_PAYMENT,):
                # It names the nearest row, which tells the writer more than a total would.
                shown = other
        return doubted or shown

    def _tells_again(self, clause: Clause, rows: Referent) -> bool:
        """Neither "two more wires" nor one part of a count may be the rows that came before."""
        is_counted_part = clause.is_part and clause.has(T.NUMBER) and clause in clause.siblings[1:]
        previous = self._previous(self.clauses.index(clause)) if clause.has(T.FURTHER) or is_counted_part else None
        told, own = {row.id for row in previous.told} if previous else set(), {row.id for row in rows.selection.rows}
        return bool(own) and (own <= told if rows.single else not own.isdisjoint(told))

    def _across_clauses(self, clause: Clause, outcome: Outcome, setting: Setting) -> list[Finding]:
        if clause.order and not clause.order.has(T.ORDER) and setting.anchor and outcome.referent:
            return [comparison(clause.order, setting.anchor, outcome.referent)]
        if outcome.referent and self._tells_again(clause, outcome.referent):
            return [claims.exists(outcome.referent.selection).doubted("some were told of before")]
        if clause.exhaustive and setting.parent and outcome.holds:
            listed = self._referent(clause, with_its_list=True).told
            whole = setting.parent.selection
            finding = ranging.every(whole, [with_ids(listed, "in the list")])
            says_all = clause.siblings[0].joined_by(T.EXHAUSTIVE, T.COLON)
            has_a_kind = any(one.column not in ("status", "direction") for one in whole.conditions)
            is_counted = clause.parent and clause.parent.has(T.NUMBER, T.MONEY, T.COUNT)
            by_channel = any(one.column == "channel" for one in whole.conditions)
            is_specific = (setting.parent.definite and (has_a_kind or is_counted)) or (says_all and by_channel)
            return [finding] if is_specific else in_doubt([finding], "say which are meant")
        return []
