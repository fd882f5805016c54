"""The rows that "except", "excluding" and "other than" leave out."""

from dataclasses import replace

from sar.checker.clauses.roles import Roles
from sar.checker.proof.conditions import COMPLETED, Condition, of_amount, with_ids
from sar.checker.proof.selection import Selection
from sar.checker.subject import Cast, Subject
from sar.checker.words.tokens import NotUnderstood, T, Token, first


def excluded(tokens: list[Token], cast: Cast, subject: Subject) -> Condition:
    """Met by the rows that the words after "excluding" do not describe."""
    at_a_merchant = any(one.prep == "at" and one.has(T.PARTY) for one in tokens)
    conditions = [one.condition for one in Roles(tokens, cast, subject, "out" if at_a_merchant else None).conditions()]
    conditions += [of_amount(one.value[0]) for one in tokens if one.has(T.MONEY)]
    telling = [one for one in conditions if one.column != "direction"] or conditions
    if first(tokens, T.DECLINED, T.RETURNED) and not first(tokens, T.MONEY):
        return COMPLETED
    if len(telling) != 1 or first(tokens, T.NUMBER, T.PICK, T.ONE):
        left_out = Selection(subject, tuple(conditions))
        count, size = first(tokens, T.NUMBER), len(left_out.rows)
        as_many = count.value.holds(size) if count else size == 1 or not first(tokens, T.ONE)
        if not (conditions and left_out.rows and as_many) or first(tokens, T.PICK, T.VERB, T.UNKNOWN):
            raise NotUnderstood("It is not clear what is left out", *tokens)
        return with_ids(left_out.rows, f"other than the {left_out}", negated=True)
    if telling[0].column == "status":
        return COMPLETED
    if not Selection(subject, tuple(conditions)).rows:
        raise NotUnderstood("There are none such to leave out", *tokens)
    return replace(telling[0], negated=not telling[0].negated, label=f"not {telling[0].label}")
