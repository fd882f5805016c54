"""Separates what a sentence says of the subject's profile from what it says of transactions."""

from collections.abc import Iterator

from sar.checker.clauses.clause import Segment, is_transactional
from sar.checker.words.tokens import K, NotUnderstood, Token, first


def lift_profile(parts: list[Segment]) -> tuple[list[Segment], list[list[Token]]]:
    """The segments about transactions, and the runs of tokens about the profile, each led by whom it describes."""
    kept: list[Segment] = []
    runs: list[list[Token]] = []
    for group in _statements(parts):
        tokens = [token for part in group for token in part.tokens]
        about_rows = any(map(_about_rows, tokens)) or (first(tokens, K.UNIT, "party") and first(tokens, K.PERIOD))
        about_rows = about_rows or first(tokens, K.VERB, "assessed")
        if about_rows or any(part.order for part in group) or (kept and not _marked(tokens)):
            kept += _without_asides(group, runs)
        else:
            runs.append([token for part in group for token in _with_link(part)])
    return kept, runs


def _without_asides(group: list[Segment], runs: list[list[Token]]) -> Iterator[Segment]:
    """Moves ", a barber in Dayton," to `runs`, and leaves the rest of the statement as if it had not been there."""
    owner: list[Token] = []
    lifting, carried = False, set[str]()
    for part in group:
        tokens = part.tokens
        named = [token for token in tokens[:1] if token.kind in (K.SELF, K.PARTY) and not token.prep]
        goes_on = lifting and not named and not first(tokens, K.VERB)
        value_follows = goes_on and ("colon" in part.links or tokens[0].kind is K.COUNTRY)
        lifting = (_marked(tokens) or value_follows) and not part.order and not any(map(_about_rows, tokens))
        if lifting and goes_on:
            runs[-1] += _with_link(part)
        elif lifting:
            ownerless = named or first(tokens, K.FIELD, "expected", "threshold")
            if not ownerless and first(owner, K.UNIT):
                raise NotUnderstood("This is on file only for the customer", *tokens)
            runs.append([*([] if ownerless else owner), *_with_link(part)])
        remains = tokens if not lifting else named if part is group[0] else []
        if remains:
            yield Segment(part.links | carried, part.order, remains)
        carried = set() if remains else carried | part.links & {"stop"}
        owner = [t.but(prep=None) for t in remains if t.kind in (K.SELF, K.PARTY, K.UNIT, K.BANK)][-1:] or owner


def _with_link(part: Segment) -> list[Token]:
    if "or" in part.links:
        raise NotUnderstood("Alternatives cannot be checked", *part.tokens)
    return [part.link(), *part.tokens]


def _about_rows(token: Token) -> bool:
    counterparties = token.isa(K.UNIT, "in", "out") or (token.isa(K.UNIT, "party") and token.has("many"))
    return is_transactional(token) or token.isa(K.NOUN, "activity") or token.isa(K.VERB, "post") or counterparties


def _marked(tokens: list[Token]) -> bool:
    return any(token.kind in (K.FIELD, K.FACT, K.ID) or token.word == "individual" for token in tokens)


def _statements(parts: list[Segment]) -> Iterator[list[Segment]]:
    """Segments grouped between semicolons, except those that only separate the items of a list."""
    group: list[Segment] = []
    for part in parts:
        fresh = part.links & {"assessed", "also"} or first(part.tokens, K.VERB) or _marked(part.tokens)
        if group and "stop" in part.links and fresh:
            yield group
            group = []
        group.append(part)
    if group:
        yield group
