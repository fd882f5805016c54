"""From the tokens of a sentence to its typed claims, in one reading."""

from dataclasses import dataclass, replace

from sar.checker.clauses.builder import ClauseBuilder
from sar.checker.clauses.clause import EXTREMES, Clause, segments
from sar.checker.clauses.details import is_of_several
from sar.checker.clauses.ellipsis import restore
from sar.checker.clauses.frames import OUTSIDE
from sar.checker.clauses.profile_facts import lift_profile
from sar.checker.clauses.quantifiers import split_whole
from sar.checker.clauses.readings import Choices
from sar.checker.meaning.assertions import Assertions
from sar.checker.meaning.conditions import require_known
from sar.checker.meaning.profile import ProfileReader
from sar.checker.meaning.selector import Selector, Topic
from sar.checker.phrases.parser import Parsed
from sar.checker.proof.claims import Claim
from sar.checker.proof.facts import Fact, KnownAccount, Screened
from sar.checker.proof.proportions import Listed
from sar.checker.subject import Subject
from sar.checker.words.quantities import Quantity
from sar.checker.words.tokens import K, NotUnderstood, Token, first, of_kind


@dataclass(frozen=True)
class Interpretation:
    # Each claim, with the words that state it.
    claims: dict[Claim, list[Token]]
    topic: Topic


def interpret(parsed: Parsed, subject: Subject, choices: Choices, antecedent: Topic) -> Interpretation:
    """Raises NotUnderstood unless every token has a part in some claim."""
    tokens = [_with_margin(token, parsed.tokens, choices) for token in parsed.tokens]
    if (stranger := first(tokens, K.PARTY, "stranger")) and first(tokens, K.NEG):
        raise NotUnderstood("Nothing can be denied of an account that the subject never dealt with", stranger)
    _require_no_reasons(tokens)
    parts, runs = lift_profile(list(segments(tokens)))
    stated: list[tuple[Claim, list[Token]]] = [
        (aside, [token])
        for token in tokens
        for aside in token.asides
        if isinstance(aside, Fact | KnownAccount | Screened)
    ]
    stated += [claim for run in runs for claim in ProfileReader(subject, run).read()]
    spoken = []
    for clause in _with_wholes(restore(ClauseBuilder().build(parts)), choices):
        if _is_only_assessed(clause):
            stated += [(Fact("institution", bank.value[0].name), [bank]) for bank in of_kind(clause.tokens, K.BANK)]
        else:
            spoken.append(clause)
    selector = Selector(subject, choices, spoken, antecedent, parsed)
    asserted = [(claim, clause.tokens) for clause in spoken for claim in Assertions(selector, clause).claims()]
    stated += asserted + _said_again(selector)
    claims: dict[Claim, list[Token]] = {}
    for claim, words in stated:
        claims.setdefault(claim, words)
    return Interpretation(claims, _topic(selector))


def _with_margin(token: Token, sentence: list[Token], choices: Choices) -> Token:
    """How far is "well over" is a matter of opinion, so a narrow margin leaves it in doubt and not false."""
    if not (isinstance(token.value, Quantity) and token.value.by_far):
        return token
    if first(sentence, K.NEG):
        raise NotUnderstood("It is not clear what is denied", token)
    return token.but(value=replace(token.value, by_far=False)) if choices.doubt("by any margin") else token


def _with_wholes(clauses: list[Clause], choices: Choices) -> list[Clause]:
    complete: list[Clause] = []
    for clause in clauses:
        require_known(clause.tokens)
        if clause.after and first(clause.tokens[:2], K.MEASURE, *EXTREMES):
            # "…and the smallest was $5" picks from the same rows as the largest did.
            clause.parent = clause.after.parent
        complete += filter(None, [split_whole(clause, choices), clause])
    return complete


def _said_again(selector: Selector) -> list[tuple[Claim, list[Token]]]:
    """ "Wired $5 on Monday and also wired $5" are two rows, so one cannot prove both."""
    pairs = [(c.beside, c) for c in selector.clauses if c.beside in selector.clauses and c not in selector.referred]
    return [
        (Listed((one, other), ()), clause.tokens)
        for earlier, clause in pairs
        if earlier and not first(earlier.tokens + clause.tokens, K.NEG) and not first(clause.tokens, K.NUMBER)
        for one, other in [(selector.selection(earlier), selector.selection(clause))]
        if one.amount and one.amount == other.amount
    ]


def _require_no_reasons(tokens: list[Token]) -> None:
    """Only an opinion has a reason. The ledger records none for a payment."""
    for at, token in enumerate(tokens):
        judged = [other for other in tokens[:at] if not other.has("comma")][-1:] or tokens[-1:]
        if token.isa(K.LINK, "because") and not first(judged, K.LINK, "assessed"):
            raise NotUnderstood("The ledger records no reasons", token)


def _is_only_assessed(clause: Clause) -> bool:
    """Whether the clause only names what an opinion is about, such as "the activity in the account"."""
    if not first(clause.tokens, K.VERB, "assessed"):
        return False
    for token in clause.tokens:
        someone = token.kind in (*OUTSIDE, K.SOURCE) or token.has("person") or token.tags == {"mass", "card"}
        if someone and not token.prep and not token.has("possessor"):
            raise NotUnderstood("Only the activity can be assessed, and not a person or a thing", token)

    def is_empty(token: Token) -> bool:
        plain_noun = token.kind is K.NOUN and (token.tags <= {"many", "neutral"} or token.has("vague"))
        return plain_noun or token.kind in (K.SELF, K.LINK, K.PRONOUN) or token.has("assessed", "be", "own")

    return all(map(is_empty, clause.tokens)) and not clause.order and not clause.parent


def _topic(selector: Selector) -> Topic:
    topics = [c for c in selector.clauses if not (c.is_item or c.sums_items or first(c.tokens, K.NEG))]
    main = next((clause for clause in reversed(topics) if not clause.quantifier), None)
    if main is None:
        return Topic()
    if main.exhaustive or not main.items:
        return Topic(selector.selection(main), selector.selection(main), is_of_several(main))
    return Topic(event=selector.selection(main.items[-1]))
