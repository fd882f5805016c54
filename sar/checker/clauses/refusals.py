"""Wordings that say more, or other, than the claims that would be made of them. Their clause stays unverified."""

from collections.abc import Iterator

from sar.checker.clauses.shape import Shape
from sar.checker.words.tokens import NotUnderstood, T, Token, first

DAYS_IN_A_MONTH = 31


def refuse_overstatements(shape: Shape) -> None:
    if words := [*_quantifiers(shape), *_parties(shape), *_amounts(shape), *_verbs(shape)]:
        raise NotUnderstood("It is not clear what these words belong to", *words)


def _quantifiers(shape: Shape) -> Iterator[Token]:
    role, count = shape.role_noun, shape.count
    ruled_out = [
        (count and not count.has(T.LOOSE), [T.PER]),
        (shape.has(T.AVERAGE, T.MEDIAN, T.PICK, T.RANGE) and shape.has(T.MONEY), [T.EVERY]),
        (role and role.has(T.A), [T.ALL]),
        (shape.clause.is_compared, [T.EACH, T.MOST, T.ONLY]),
        (shape.ranges_by(T.BOUND), [T.TOTAL]),
        (shape.has(T.PICK, T.PER, T.NO, T.NOT), [T.TOP]),
        (shape.has(T.LEAVE, T.REACH), [T.TRIED]),
        # "The highest total" is of no one row.
        (shape.has(T.TOTAL) and not (shape.has(T.PER) or role or shape.has(T.MONEY)), [T.PICK]),
        (any(one.has(T.MEASURE) for one in shape.all(T.COUNT)), [T.PERCENT]),
    ]
    yield from shape.all(*(tag for applies, tags in ruled_out if applies for tag in tags))
    if not (shape.units or shape.listed or (count and count.value.value > 1)):
        yield from (one for one in shape.tokens if one.word == "split")
    yield from (one for one in shape.all(T.REST) if one.prep == "with")
    # "The most cash" is more than any other's, and need not be most of it.
    yield from (one for one in shape.all(T.MOST) if one.has(T.THE))
    if shape.clause.order:
        # "Ceased after the wire" is not "the last came after the wire".
        yield from (one for one in shape.all(T.PICK) if one.has(T.VERB) and one.word == "last")
    lists = [one for one in shape.all(T.PERIOD, T.NAME, T.ACCOUNT) if len(one.value) > 1]
    if lists[1:] and (shape.has(T.ALL) or first(lists, T.ACCOUNT)) and not shape.has(T.NO, T.NOT):
        # Each of one list with each of another.
        yield from lists


def _parties(shape: Shape) -> Iterator[Token]:
    """What is said of each party, or of most parties, is not said of the rows."""
    if shape.units and shape.at(shape.units[0]) < shape.at(shape.verb):
        yield from shape.all(T.EACH, T.TIMES)
        yield from (one for one in shape.all(T.NUMBER) if one.has(T.LOOSE))
        yield from (one for one in shape.all(T.MONEY) if one not in shape.amounts and not shape.has(T.TOTAL))
    role, word = shape.role_noun, shape.quantifier
    if role and word and shape.at(word) < shape.at(role) and not role.has(T.SHARE):
        counts_them = word.has(T.MOST, T.PERCENT) and role.has(T.MANY)
        yield from [word] if counts_them or word.word in ("smallest", "last") else []


def _amounts(shape: Shape) -> Iterator[Token]:
    if not shape.has(T.MONEY):
        # "Peaked in April" may be of the total or of one row.
        yield from (one for one in shape.all(T.PICK) if one.has(T.VERB) and not one.has(T.LOOSE))
    if len(shape.amounts) > 1 and not first(shape.all(T.VERB), T.MEASURE):
        yield from (one for one in shape.amounts if one.has(T.INNER))
    period = shape.has(T.PERIOD)
    if period and period.value[0].days > DAYS_IN_A_MONTH and not shape.has(T.PER):
        yield from (one for one in shape.all(T.EXPECTED) if one.value[0].op != "lt")


def _verbs(shape: Shape) -> Iterator[Token]:
    if not (verb := shape.verb):
        return
    # "Was stopped" and "was left in the account"
    means_otherwise = verb.has(T.PASSIVE) and verb.has(T.PICK, T.LEAVE)
    is_a_balance = verb.word.startswith(("remain", "stay", "kept")) and shape.has(T.ACCOUNT) and not shape.has(T.MONEY)
    is_placed = verb.has(T.DEPOSIT) and any(one.prep == "with" for one in shape.all(T.PARTY))
    yield from [verb] if means_otherwise or is_a_balance or is_placed else []
