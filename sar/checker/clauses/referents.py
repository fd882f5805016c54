"""The rows that a clause has told of, and which of them a later clause means."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from sar.checker.clauses.roles import Roles, is_entity
from sar.checker.proof.conditions import with_ids
from sar.checker.proof.rows import Row
from sar.checker.proof.selection import Selection
from sar.checker.subject import Cast
from sar.checker.words.tokens import NotUnderstood, T, Token, first

# Takes the name of a weaker reading and whether it is as natural as the usual one. Says whether to take it this time.
Choose = Callable[[str, bool], bool]
# A clause that opens with one of these and has no noun leaves it to be understood.
ELLIPTIC = (T.PICK, T.MEASURE, T.NUMBER, T.ALL, T.NO, T.MOST, T.VALUE, T.UNIT)


@dataclass(frozen=True)
class Referent:
    selection: Selection
    # Whether it told of one row, which is any one of these.
    single: bool = False
    # What "the largest", "most" or "two of them" ranged over.
    whole: Selection | None = None
    summed: bool = False
    # Whether it told of each one of the rows, as a count does, or only said that there are some.
    definite: bool = False

    @property
    def told(self) -> list[Row]:
        return self.selection.rows[: 1 if self.single else None]

    @property
    def widened(self) -> "Referent":
        return Referent(self.whole, definite=True) if self.whole else self


def listing(referents: Iterable[Referent]) -> Referent:
    referents = list(referents)
    rows = [row for one in referents for row in one.told]
    return Referent(Selection(referents[0].selection.subject, (with_ids(rows, "just listed"),)), definite=True)


@dataclass
class Setting:
    """What a clause takes from the rest of the narrative."""

    cast: Cast
    parent: Referent | None = None
    anchor: Referent | None = None
    previous: Referent | None = None
    # Rows that earlier items of its list have told of.
    taken: list[Row] = field(default_factory=list)
    # Whether a later remark says that some were declined or returned, so that they count here.
    any_status: bool = False
    # Whether another clause says something of its rows, so that it need not itself.
    is_referred_to: bool = False
    # Whether words before it were not understood, so that "then" follows something unknown.
    is_adrift: bool = False


def parent_of(tokens: list[Token], setting: Setting) -> Referent | None:
    """The rows that the clause is about, where it does not choose its own."""
    previous = setting.previous
    if first(tokens, T.REST):
        return previous.widened if previous and previous.whole and not first(tokens, T.NOUN) else None
    if first(tokens, T.THEY) and not (setting.parent or previous):
        raise NotUnderstood("Nothing before it says which transactions these are", *tokens)
    parent = setting.parent or (previous if previous and _points_back(tokens, previous, setting.cast) else None)
    return parent.widened if parent and first(tokens, T.PICK) else parent


def picks_unnamed(tokens: list[Token]) -> bool:
    """In "the last was a wire", it is not the last of the wires."""
    return bool(first(tokens[:1], T.PICK) and first(tokens[1:2], T.BE))


def _points_back(tokens: list[Token], previous: Referent, cast: Cast) -> bool:
    noun = first(tokens, T.NOUN)
    if first(tokens, T.THEY) or picks_unnamed(tokens):
        return True
    if noun is None:
        has_actor = any(is_entity(one) and not one.prep for one in tokens) and not first(tokens, T.UNIT)
        return tokens[0].has(*ELLIPTIC) and not has_actor
    if noun.has(T.VAGUE):
        return False
    if noun.has(T.THESE) or (noun is tokens[0] and noun.word == "card" and previous.single):
        return True
    return _names_them_again(tokens, noun, previous) and _is_same_kind(noun, previous, cast)


def _names_them_again(tokens: list[Token], noun: Token, previous: Referent) -> bool:
    """Whether the words are "the deposits" or "all four deposits", with nothing that would choose others."""
    if noun.has(T.OWNER) or first(tokens, T.PERIOD) or first(tokens[: tokens.index(noun)], T.NAME):
        return False
    size = first(tokens[: tokens.index(noun)], T.NUMBER)
    if (size and first(tokens[: tokens.index(noun) + 1], T.ALL)) or (size and size.has(T.INNER)):
        return previous.definite and size.value.value == len(previous.selection.rows)
    return noun.has(T.THE) and not first(tokens, T.INNER, T.ALL, T.MOST)


def _is_same_kind(noun: Token, previous: Referent, cast: Cast) -> bool:
    rows = previous.told
    kinds = [
        one.condition for one in Roles([noun.but(prep="")], cast, previous.selection.subject).conditions() if one.token
    ]
    return bool(rows) and noun.has(T.ONE) == (len(rows) == 1) and all(one.holds(row) for one in kinds for row in rows)
