"""Parts a clause's conditions into its topic, which chooses the rows, and its comment, which is said of them."""

from dataclasses import replace
from datetime import timedelta
from itertools import takewhile

from sar.checker.clauses.clause import GAPS
from sar.checker.clauses.exclusions import excluded
from sar.checker.clauses.figures import Figures
from sar.checker.clauses.referents import Referent
from sar.checker.clauses.roles import ANY_STATUS, DIRECTIONS, Placed, Roles, internal
from sar.checker.clauses.shape import Shape
from sar.checker.proof.conditions import COMPLETED, Condition, Follows, during, of_amount, one_of, with_ids
from sar.checker.proof.selection import Selection
from sar.checker.words.quantities import Quantity, Span
from sar.checker.words.tokens import CHANNELS, NotUnderstood, T, Token, first

SIDES = {True: "after", False: "before", None: "on the day of"}


def conditions(shape: Shape, figures: Figures) -> list[Placed]:
    inherited = shape.parent.selection.conditions if shape.parent else ()
    direction = next((name for name, one in DIRECTIONS.items() if one in inherited), None)
    placed = [_reread(shape, one) for one in Roles(shape.tokens, shape.cast, shape.subject, direction).conditions()]
    inferred = [one for one in placed if _is_inferred(shape, one)]
    if inferred and not shape.has(T.NO, T.NOT) and shape.choose("its memo, account or channel is not as read", False):
        placed = [one for one in placed if one not in inferred]
    placed += [Placed(None, excluded(one.value, shape.cast, shape.subject)) for one in shape.all(T.EXCEPT)]
    return [*placed, *_described(shape), *figures.conditions, *_rest(shape), *_order(shape, figures)]


def _is_inferred(shape: Shape, placed: Placed) -> bool:
    """A purchase need not be by card, a memo may be quoted loosely, and "his account" may be another's."""
    word, column = placed.token, placed.condition.column
    if word is None:
        return False
    is_a_purchase = column == "channel" and word.has(T.CHARGE) and not shape.has(T.CARD)
    is_one_of_two = word.has(T.ACCOUNT) and (len(shape.all(T.ACCOUNT)) > 1 or shape.has(T.PARTY))
    return column == "memo" or is_a_purchase or bool(is_one_of_two)


def _described(shape: Shape) -> list[Placed]:
    """In "most of the money received was cash deposits", it is "received" that chooses the rows."""
    if (role := shape.role_noun) and role.has(T.CARD):
        return [Placed(None, one_of("channel", ["card"], "card"))]
    if role and role.has(T.IN, T.OUT) and not shape.bare_entities:
        return [Placed(None, DIRECTIONS["in" if role.has(T.IN) else "out"])]
    verb = next((one for one in shape.tokens[shape.at(shape.head) + 1 :] if not one.has(T.EVER)), None)
    is_a_participle = verb and verb.has(T.VERB) and verb.has(T.RECEIVE, T.USUALLY_IN) and verb is not shape.verb
    is_by_another = shape.has(T.OUT) or any(one.prep in ("", "by") for one in shape.all(T.PARTY))
    return [Placed(verb, DIRECTIONS["in"])] if is_a_participle and not is_by_another else []


def _reread(shape: Shape, placed: Placed) -> Placed:
    word, denies = placed.token, shape.ranges_by(T.NO, T.NOT)
    by_default = (
        placed[:2] == (None, DIRECTIONS["out"])
        and shape.has(T.USUALLY_OUT)
        and not shape.has(T.SEND, T.MAKE, T.RECEIVE)
        and not any(one.prep in ("to", "from") or (one.has(T.UNIT) and one.has(T.OUT)) for one in shape.tokens)
        and all(one.has(T.INNER) for one in shape.all(T.NAME))
    )
    if by_default and denies and shape.has(T.NAME, T.PURPOSE, T.BRAND):
        return Placed(None, one_of("direction", ["in", "out"], ""))
    channels = {name for tag, name in CHANNELS.items() if shape.has(tag)}
    went_out = by_default and any(row.direction == "out" and row.channel in channels for row in shape.subject.rows)
    is_narrow = not shape.quantifier or bool(shape.has(T.NAME, T.PURPOSE) or (channels and not went_out))
    if by_default and not denies and shape.choose("the payments came in", is_narrow):
        return Placed(None, DIRECTIONS["in"])
    if word and word.word == "since" and denies and shape.choose("it means after then", not word.has(T.LOOSE)):
        since, named = word.value[0], word.value[0].start
        ends = named + timedelta(1) if word.has(T.AFTER) else (named + timedelta(31)).replace(day=1)
        return Placed(word, during(replace(since, start=ends)))
    return placed


def _rest(shape: Shape) -> list[Placed]:
    """ "The other two" and "no other wires" leave out the rows just told of."""
    previous = shape.setting.previous
    # "No further wires after March" says itself which are left out.
    if not shape.has(T.REST) or (shape.ranges_by(T.REST) and shape.has(T.OPEN)) or shape.has(T.EXCEPT):
        return []
    if not previous or not (previous.definite or previous.single):
        raise NotUnderstood("Nothing before it says which transactions are left out", *shape.tokens)
    return [Placed(None, with_ids(previous.told, "other than those just told of", negated=True))]


def _order(shape: Shape, figures: Figures) -> list[Placed]:
    word, anchor = shape.clause.order, shape.setting.anchor
    if not shape.clause.anchor:
        word = min(shape.all(T.THEN), key=lambda one: one.has(T.PERFECT), default=figures.gap)
        anchor = shape.setting.previous
    if not word or not word.has(T.ORDER, T.THEN) or _dates_say_it(shape, word, anchor):
        return []
    later, gap = GAPS.get(word.word, (word.word == "later", word.value))
    if anchor is None and (gap or shape.ranges_by(T.NO, T.NOT) or shape.setting.is_adrift):
        raise NotUnderstood("Nothing before it says when", word)
    return [Placed(word, _follows(shape, anchor or Referent(Selection(shape.subject), single=True), later, gap))]


def _dates_say_it(shape: Shape, word: Token, anchor: Referent | None) -> bool:
    """Whether the word only hints at an order, as "had deposited" and "no earlier wires before May" do."""
    if word.has(T.PERFECT):
        return not anchor or bool(shape.has(T.NO, T.NOT, T.PERIOD))
    period = shape.has(T.PERIOD)
    if anchor or not period:
        return False
    if word.word == "same_day":
        return period.has(T.DAY) and len(period.value) == 1
    return word.word == "earlier" and not word.value and shape.ranges_by(T.NO, T.NOT)


def _follows(shape: Shape, anchor: Referent, later: bool | None, gap: Quantity | None) -> Condition:
    if gap and gap.op == "eq" and gap.value > 1 and shape.choose("it is within that time", False):
        gap = replace(gap, op="le")
    rows = anchor.selection.rows
    # "Before cash was deposited" is before any was, though each of several rows may have its own.
    is_of_each = shape.count or shape.ranges_by(T.ALL, T.MOST, T.NO, T.NOT)
    precedes_all = later is False and shape.clause.anchor and not gap and not is_of_each
    is_of_all = precedes_all or (anchor.definite and not anchor.single and later is not None)
    if is_of_all and not shape.choose("it follows only some", False):
        rows = rows[-1:] if later else rows[:1]
    label = " ".join(filter(None, [str(gap) if gap and later is not None else "", SIDES[later], str(anchor.selection)]))
    return Condition("order", (Follows(rows, later, gap),), f"({label})")


def divide(shape: Shape, figures: Figures) -> tuple[list[Condition], list[Condition]]:
    order = shape.clause.order
    said = [*_comment_words(shape), *([order] if order and not order.has(T.INNER) else [])]
    placed = conditions(shape, figures)
    comment = [one for one in placed if one.token in said]
    if len(comment) > 1:
        comment = [one for one in comment if not _only_says_the_way(shape, one)] or comment
    implied = [one for one in placed if one.source in said]
    if (
        implied
        and _ranges_both_ways(shape, figures, implied[0].condition)
        and not shape.choose("it is of one direction only", False)
    ):
        comment += implied
    dates = [one for one in comment if one.condition.column == "time"]
    if dates and len(comment) > len(dates) and shape.choose("the dates narrow it", _dates_trail(shape, dates[0].token)):
        comment = [one for one in comment if one not in dates]
    return [one.condition for one in placed if one not in comment], [one.condition for one in comment]


def _only_says_the_way(shape: Shape, placed: Placed) -> bool:
    """ "All the cash was deposited into savings" is of the deposits, and says nothing of withdrawals."""
    if placed.token is None or placed.condition.column != "direction":
        return False
    is_a_particle = placed.token.has(T.MODIFIER) and shape.at(placed.token) == shape.at(shape.verb) + 1
    is_of_the_verb = bool(is_a_particle or shape.ranges_by(T.ONLY)) and bool(shape.verb)
    return placed.token.has(T.VERB) or (is_of_the_verb and not shape.verb_is(T.BE, T.HAVE))


def _ranges_both_ways(shape: Shape, figures: Figures, direction: Condition) -> bool:
    """ "All wires went to Acme" is of every wire, those that came in too. "Acme" is said of them, and chooses none."""
    ranges = shape.ranges_by(T.ALL, T.MOST, T.PICK, T.PERCENT, T.SOLE) and not shape.ranges_by(T.VERB)
    holder_acts = shape.clause.actor and shape.clause.actor.has(T.HOLDER) and shape.verb_is(T.SEND, T.RECEIVE, T.MAKE)
    described = len(shape.all(T.VERB)) > 1 and first(shape.all(T.VERB), T.SEND, T.RECEIVE) not in (None, shape.verb)
    of_payments = shape.head_is(T.USUALLY_OUT) and direction == DIRECTIONS["out"]
    return ranges and not (
        holder_acts or described or of_payments or shape.role_noun or figures.claims or shape.has(T.VAGUE, T.CASH)
    )


def _dates_trail(shape: Shape, period: Token | None) -> bool:
    """Whether a period at the end is as naturally that of the whole clause, as in "… was $9,400 in March"."""
    by_size = shape.quantifier is not None and shape.quantifier.word in ("largest", "smallest")
    is_an_adjective = by_size and not shape.ranges_by(T.VERB)
    follows_its_size = is_an_adjective and shape.is_subject and 0 <= shape.at(shape.has(T.MONEY)) < shape.at(period)
    gives_a_figure = shape.ranges_by(T.PERCENT) or shape.has(T.PER) or follows_its_size
    return period is not None and not period.has(T.DAY, T.INNER) and bool(gives_a_figure)


def _comment_words(shape: Shape) -> list[Token]:
    if shape.clause.is_compared and not shape.quantifier:
        return []
    if shape.role_noun:
        return shape.bare_entities or shape.all(T.NOUN)[:1]
    if shape.ranges_by(T.ONLY):
        return _focus(shape)
    if shape.ranges_by(T.BOUND):
        return shape.all(T.MONEY)
    is_an_adverb = shape.ranges_by(T.PICK) and shape.at(shape.quantifier) + 1 == shape.at(shape.verb)
    if is_an_adverb and shape.clause.actor and shape.has(T.PERIOD):
        # "She first paid Acme in March"
        return [*shape.amounts, *shape.all(T.PERIOD)]
    if shape.head is None or (shape.is_remark and not shape.head_is(T.THE, T.THEY)):
        return list(shape.tokens)
    # An amount or a day is what makes a row the largest or the last, so neither may choose among which rows it is.
    pinned = (
        [*shape.amounts, *(one for one in shape.all(T.PERIOD) if one.has(T.DAY))]
        if shape.ranges_by(T.PICK, T.SOLE)
        else []
    )
    return pinned + (_of_a_subject(shape) if shape.is_subject else _of_an_object(shape))


def _of_a_subject(shape: Shape) -> list[Token]:
    word, verb = shape.quantifier, shape.at(shape.verb)
    if shape.verb is None and shape.head_is(T.THEY) and word:
        return shape.tokens[shape.at(shape.head) + 1 :]
    if shape.verb is None:
        return shape.tokens[shape.at(word) + 1 :] if word and shape.floats(word) else []
    if shape.clause.order and not shape.verb.has(T.FINITE, T.MOVE, T.BE, T.HAVE, T.MEASURE, T.BOUND, T.REACH, T.LEAVE):
        # "Each deposit made in May was followed by a wire"
        return []
    if shape.ranges_by(T.PICK) and shape.at(word) > verb:
        # "The wire to Acme was the largest."
        return [one for one in shape.tokens[:verb] if not one.has(T.NOUN)]
    return shape.tokens[verb:]


def _of_an_object(shape: Shape) -> list[Token]:
    actor, verb, picks = shape.clause.actor, shape.at(shape.verb), shape.ranges_by(T.PICK, T.SOLE)
    ranges = [] if picks else [one for one in shape.tokens[:verb] if one.has(T.PERIOD) and not one.has(T.DAY)]
    if actor is None and shape.verb and shape.verb_is(T.DECLINED, T.RETURNED) and shape.head_is(T.THE):
        # "The bank returned the checks"
        return [shape.verb]
    if actor is None or not (actor.has(T.HOLDER) or actor is shape.owner):
        # Another subject is the news: "Acme sent most of the wires in March."
        following = shape.tokens[shape.at(shape.head) + 1 :]
        if actor and not actor.has(T.ACCOUNT) and following and _may_be_the_actors(shape):
            raise NotUnderstood("Say whose transactions these are, as in “all of Hale's deposits”", *shape.tokens)
        trailing = following if actor and actor.has(T.ACCOUNT) else shape.amounts
        return [one for one in shape.tokens[:verb] if one not in ranges] + trailing
    phrase = [one for one in shape.tokens[verb : shape.at(shape.head)] if one.has(T.INNER)]
    return [one for one in shape.tokens if one not in (*phrase, *ranges, shape.head, shape.verb)]


def _may_be_the_actors(shape: Shape) -> bool:
    """ "Hale made all his deposits at Elm" and "Hale always deposited cash at Elm" range over what Hale did."""
    if shape.ranges_by(T.NO, T.NOT) or shape.is_distributed:
        return False
    if shape.quantifier:
        return shape.head_is(T.OWNER) or shape.at(shape.quantifier) < shape.at(shape.verb)
    return shape.head_is(T.OWNER) and shape.head_is(T.MANY)


def _focus(shape: Shape) -> list[Token]:
    """What "only" is said of: the phrase after it, or at the end the phrase before it."""
    written = [*shape.clause.fronted, *shape.clause.tokens]
    rest = written[shape.at(shape.quantifier) + 1 :]
    if not rest:
        return written[-2:-1]
    if rest[0].has(T.VERB):
        return [one for one in rest[1:] if not one.has(T.PERIOD)] or rest
    length = 1 + len(list(takewhile(lambda one: one.has(T.INNER, T.ADJECTIVE), rest)))
    # In "only by wire to Acme", Acme is said of them too, and must not choose them.
    has_its_account = first(written[: shape.at(shape.quantifier)], T.ACCOUNT)
    places = takewhile(lambda one: one.prep not in ("", "of") and not one.has(T.PERIOD), rest[length:])
    more = [one for one in places if has_its_account or not one.has(T.ACCOUNT, T.HOLDER)]
    return rest[:length] + ([] if more and shape.choose("only is said of the first words alone", False) else more)


def unsaid(shape: Shape, figures: Figures, columns: set[str], *, dated: bool, of_all: bool) -> Selection:
    """What the words leave unsaid: which rows are left, what status, which accounts and, in a report, what period."""
    selection = shape.parent.selection if shape.parent else Selection(shape.subject)
    # "Twice a month for $500" gives the amount of each, and not of the month.
    if figures.per and (shape.has(T.TOTAL) or not (figures.per.has(T.PER) and figures.per.value)):
        selection = replace(selection, per=figures.per.word)
    amounts = [of_amount(money.value[0]) for money in shape.all(T.MONEY)]
    taken = [row for row in shape.setting.taken if any(one.holds(row) for one in amounts)]
    if taken and not shape.count:
        selection = selection.where(with_ids(taken, "", negated=True))
    if shape.parent:
        return selection.without("status") if "status" in columns and not shape.parent.definite else selection
    defaults = [_status(shape, figures)] if "status" not in columns else []
    defaults += _at_the_counter(shape) if "channel" not in columns else []
    defaults += _one_way(shape) if "direction" not in columns else []
    defaults += _accounts(shape, columns, of_all=of_all or bool(shape.quantifier))
    return selection.where(*defaults, *_review_period(shape, figures, dated=dated))


def _status(shape: Shape, figures: Figures) -> Condition:
    """A check that came back was deposited all the same, though a sum may well leave it out."""
    is_only_a_sum = figures.summed and not (shape.count or shape.sizes)
    is_an_item = shape.has(T.CHECK) or (shape.head and shape.head.word.startswith("item"))
    handed_in = is_an_item and shape.has(T.DEPOSIT) and not is_only_a_sum
    if shape.setting.any_status:
        return ANY_STATUS
    if handed_in:
        return COMPLETED if shape.choose("returned checks are left out", False) else ANY_STATUS
    is_named = shape.head_is(T.THE, T.A) and not figures.claims and (shape.sizes or not shape.quantifier)
    is_described = (shape.head_is(T.THE) or shape.verb_is(T.BE)) and not shape.has(T.RECEIVE)
    is_natural = shape.has(T.CHECK) and is_named and is_described
    return ANY_STATUS if shape.choose("declined and returned ones count", bool(is_natural)) else COMPLETED


def _at_the_counter(shape: Shape) -> list[Condition]:
    """ "Deposits" and "withdrawals" are all credits and debits, but are often said of the cash alone."""
    if not (shape.head and shape.head.word.startswith(("deposit", "withdrawal"))):
        return []
    in_a_branch = shape.has(T.BRANCH, T.CONDUCTOR) or any(one.word in ("branch", "conductor") for one in shape.units)
    natural = in_a_branch or (shape.head_is(T.DRAWN) and shape.count and shape.has(T.MONEY))
    return (
        [one_of("channel", ["cash"], "cash")]
        if shape.choose("only cash is meant", bool(natural or shape.sizes))
        else []
    )


def _one_way(shape: Shape) -> list[Condition]:
    """Where the words give no direction, the writer may have had one in mind."""
    ways = {"in": "only money in is meant", "out": "only money out is meant"}
    is_of_one_kind = shape.has(*CHANNELS) and not shape.has(T.VAGUE, T.NEUTRAL)
    return [DIRECTIONS[way] for way, name in ways.items() if is_of_one_kind and shape.choose(name, False)]


def _accounts(shape: Shape, columns: set[str], *, of_all: bool) -> list[Condition]:
    subject, main, narrowed = shape.subject, shape.cast.scope.main_account, []
    could_be_one = main and subject is shape.cast.main and "account" not in columns and not shape.has(T.ACCOUNT)
    if could_be_one and shape.choose("only the one account is meant", not of_all and not shape.has(T.HOLDER)):
        narrowed.append(one_of("account", [main or ""], f"on account {main}"))
    # To one account, a move from the other is a credit like any.
    is_from_outside = shape.head is not None and shape.head.word.startswith(("deposit", "withdrawal", "payment"))
    natural = "account" not in columns or (is_from_outside and not shape.quantifier)
    if subject.has_own_moves and "counterparty" not in columns and shape.choose("own transfers are left out", natural):
        narrowed.append(internal(subject, negated=True))
    return narrowed


def _review_period(shape: Shape, figures: Figures, *, dated: bool) -> list[Condition]:
    """A denial, "the first", "the last" and "the only" are of all time. Other words are of the review period."""
    word, days, period = (
        shape.quantifier or shape.has(T.TOP),
        shape.cast.scope.period,
        shape.has(T.PERIOD) if dated else None,
    )
    if not days or shape.has(T.EVER) or (period and not period.has(T.OPEN)):
        return []
    if period or shape.ranges_by(T.NO, T.NOT, T.SOLE) or (word and word.word in ("first", "last")):
        within = shape.choose("only the review period is meant", word is None)
    else:
        within = not shape.choose("all time is meant", word is None and not figures.claims)
    return [during(Span.of_days(*days))] if within else []
