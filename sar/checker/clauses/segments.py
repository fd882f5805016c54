"""Cuts a sentence at its links, and sets aside its facts, its opinions and what is not understood."""

from dataclasses import replace
from itertools import groupby, takewhile

from sar.checker.clauses.clause import ENTITIES, Clause
from sar.checker.proof.facts import Fact
from sar.checker.words.tokens import NotUnderstood, T, Token, first, token

MOST_SEGMENTS = 120
OUTSIDE = "The ledger and the profile say nothing of these words"


class Segments:
    def __init__(self, tokens: list[Token]) -> None:
        self.facts: list[tuple[Token, Fact]] = []
        self.opinions: list[Token] = []
        self.unread: list[NotUnderstood] = []
        self.readable: list[Clause] = []
        self.has_unknown_words = first(tokens, T.UNKNOWN) is not None
        if len(found := _cut(tokens)) > MOST_SEGMENTS:
            self.unread.append(NotUnderstood(f"A sentence may have at most {MOST_SEGMENTS} clauses", *tokens))
            return
        in_doubt = False
        for segment in self._without_facts(found):
            is_independent = segment.joined_by(T.STOP) or (segment.joined_by(T.AND) and segment.verb and segment.actor)
            segment.in_doubt = in_doubt = in_doubt and not is_independent
            if first(segment.tokens, T.UNKNOWN):
                in_doubt = self._salvage(segment) or in_doubt
            else:
                self.readable.append(segment)

    def _without_facts(self, found: list[Clause]) -> list[Clause]:
        """Takes out the facts and opinions, and with them a subject that stood only for their sake."""
        kept: list[Clause] = []
        for at, segment in enumerate(found):
            later = found[at + 1 :]
            self.facts += [(one, fact) for one in segment.tokens if one.has(T.FACT) for fact in one.value]
            rest = [one for one in segment.tokens if not one.has(T.FACT, T.OPINION)]
            if opinion := first(segment.tokens, T.OPINION):
                rest = self._judged(opinion, replace(segment, tokens=rest), kept[-1] if kept else None)
            has_facts = first(segment.tokens, T.FACT) or (later and later[0].tokens[0].has(T.FACT))
            acts_later = any(one.opens_with_verb and not first(one.tokens, T.FACT, T.OPINION) for one in later)
            if rest and not (has_facts and not acts_later and all(_bears_a_fact(one, found) for one in rest)):
                kept.append(replace(segment, tokens=rest + _opening_day(segment)))
        return kept

    def _judged(self, opinion: Token, segment: Clause, before: Clause | None) -> list[Token]:
        """What is left to check of a segment that held an opinion. One about a person is an allegation."""
        self.opinions.append(opinion)
        shares_an_actor = not segment.tokens and segment.joined_by(T.AND) and before and before.actor
        is_of_someone = (
            segment.actor and not segment.actor.has(T.ACCOUNT, T.OWNER) and not first(segment.tokens, T.VERB)
        )
        describes_a_party = opinion.has(T.A) and before and before.tokens[-1].has(T.NAME)
        if segment.borrowed or is_of_someone or describes_a_party or (shares_an_actor and not opinion.has(T.FILER)):
            self.unread.append(NotUnderstood("An allegation. Say only what the activity appears to be", opinion))
            return []
        if all(one.has(T.ACCOUNT, T.VAGUE, T.OWNER, T.THEY) and one.prep in ("", "in", "on") for one in segment.tokens):
            self.facts += [(one, Fact("account", one.value[0].accounts[0])) for one in segment.tokens if one.has(T.ID)]
            return []
        return segment.tokens

    def _salvage(self, segment: Clause) -> bool:
        """Keeps what can be checked beside words that are not understood. Says whether they may change what follows.

        More words can only narrow "a wire of $500", so that much can still be contradicted.
        """
        runs = groupby(segment.tokens, lambda one: one.has(T.UNKNOWN))
        self.unread += [NotUnderstood(OUTSIDE, *run) for is_unknown, run in runs if is_unknown]
        if self.readable and segment.joined_by(T.COMMA) and not segment.joined_by(T.WHICH, T.AND):
            self.readable[-1].in_doubt = True
        opening = list(takewhile(lambda one: not one.has(T.UNKNOWN), segment.tokens))
        if first(opening, T.VERB) and first(opening, T.MONEY, T.NOUN):
            is_one_payment = first(opening, T.MONEY) and first(opening, T.DAY, T.ONE)
            self.readable.append(replace(segment, tokens=opening, in_doubt=segment.in_doubt or not is_one_payment))
        elif first(known := [one for one in segment.tokens if not one.has(T.UNKNOWN)], T.MONEY):
            self.readable.append(replace(segment, tokens=known, in_doubt=True))
        else:
            return not segment.joined_by(T.WHICH, T.AND)
        return True


def _bears_a_fact(word: Token, found: list[Clause]) -> bool:
    """An employer after an occupation, or a stranger who "opened the account", is no part of the fact."""
    if word.has(T.HOLDER, T.ACCOUNT) or not word.has(T.NAME):
        return word.has(*ENTITIES)
    facts = [fact for segment in found for fact in segment.facts]
    return any(
        name.text in str(fact) or set(fact.accounts) & set(name.accounts) for fact in facts for name in word.value
    )


def _opening_day(segment: Clause) -> list[Token]:
    """ "Opened on May 4 with a $500 deposit" dates the deposit."""
    days = [fact.stated for fact in segment.facts if fact.field == "opened_at"] if segment.has(T.NOUN) else []
    return [token(T.PERIOD, T.LOOSE, value=(day,)) for day in days]


def _cut(tokens: list[Token]) -> list[Clause]:
    """The runs of words between links. Links that stand together, as in ", and", are one."""
    found = [Clause([])]
    for one in tokens:
        if not one.has(T.LINK, T.ORDER):
            found[-1].tokens.append(one)
            continue
        if found[-1].tokens:
            found.append(Clause([]))
        segment, link = found[-1], found[-1].link
        segment.link = one if link is None else link if link.has(T.ORDER) else one.but(*link.tags)
        if one.has(T.WHICH) and len(found) > 1 and (last := found[-2].tokens[-1]).has(*ENTITIES):
            segment.borrowed = [last.but(T.BORROWED, prep="")]
    if not found[-1].tokens and (link := found[-1].link) and link.tags - {T.LINK, T.COMMA, T.STOP}:
        found[-1].tokens = [link.but(T.UNKNOWN)]
    return [replace(one, tokens=_with_exceptions(one.tokens)) for one in found if one.tokens]


def _with_exceptions(tokens: list[Token]) -> list[Token]:
    """Makes one token of each "excluding …": a whole segment, or else the phrase that follows."""
    if not (word := first(tokens, T.EXCEPT)):
        return tokens
    at = tokens.index(word)
    end = at + 2 + len(list(takewhile(lambda one: one.has(T.INNER), tokens[at + 1 :])))
    end += len(list(takewhile(lambda one: one.prep and one.has(*ENTITIES, T.DAY, T.MONEY), tokens[end:])))
    end = end if at or first(tokens, T.VERB) else len(tokens)
    unknown = [T.UNKNOWN] if first(tokens[at:end], T.UNKNOWN) else []
    return [*tokens[:at], word.but(*unknown, value=tokens[at + 1 : end]), *_with_exceptions(tokens[end:])]
