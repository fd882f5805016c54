"""Lifts hedged suspicion out of a sentence, and leaves every fact in it to be checked."""

from dataclasses import dataclass

from sar.checker.phrases.rules import Built, Context, Grammar, phrase
from sar.checker.words.tokens import K, Token, first, of_kind

ASSESSING = (K.HEDGE, K.VIEW, K.TYPOLOGY)
GRAMMATICAL = (K.PREP, K.DET, K.AUX, K.FILLER)


@dataclass(frozen=True)
class Assessment:
    start: int
    end: int
    hedged: bool
    intent: bool
    # What it says, without the wording: an edit may not add or remove a typology or a denial.
    meaning: tuple[str, ...]
    # Whether it picks out some rows, as "three suspicious wires" does, by a test that no query can apply.
    selects: bool = False


UNKNOWNS = Grammar()


@UNKNOWNS.rule("the purpose|source|origin of DET NOUN NOUN? AUX.be not? unknown|known|unclear")
def not_known(_: Context, _the: Token, what: Token, _of: Token, *matched: Token) -> Built:
    """No ledger holds the purpose of a payment or where cash came from, so the writer may say that nobody knows."""
    *rows, _be, negation, known = matched
    nouns = [token for token in rows if token]
    if (known.word == "known") != bool(negation) or not (what.word == "purpose" or first(nouns, K.NOUN, "cash")):
        return None
    return [*nouns, known.but(kind=K.VIEW, start=_be.start)]


@UNKNOWNS.rule(
    "SELF.person|PARTY ,? LINK.which? AUX.be TERM.also? DET.a? suspected",
    "SELF.person|PARTY ,? LINK.which? HEDGE.reputed",
    "SELF.person AUX.have TERM.also? VIEW",
)
def reputation(context: Context, *matched: Token) -> Built:
    """That somebody is a suspect, or had no explanation, is a fact about them from outside the ledger."""
    in_passing = first(context.before[-1:], K.PREP) and not first(filter(None, matched), K.LINK, "which")
    kind_of_activity = matched[-1].kind is K.VIEW and not matched[-1].word.endswith(("explanation", "reason"))
    return None if in_passing or kind_of_activity else phrase(K.UNKNOWN)


# "To a suspected shell company" says that some such party was paid, and does not say which.
UNKNOWNS.read_as(K.UNKNOWN, "suspect", "<to|from|by DET.a? HEDGE TYPOLOGY")
# That a payment came with papers is a fact. That the filer keeps them is a closing formula.
UNKNOWNS.read_as(K.UNKNOWN, "papers", "VIEW.papers", where=lambda context: not first(context.after, K.VIEW, "formal"))


def lift_assessments(tokens: list[Token]) -> tuple[list[Token], list[Assessment]]:
    rest: list[Token] = []
    assessments: list[Assessment] = []
    at = 0
    while at < len(tokens):
        if (
            tokens[at].word.startswith("appear")
            and tokens[at].kind is K.HEDGE
            and _only_shows_up(tokens[at + 1 : at + 2], tokens[at])
        ):
            tokens = [*tokens[:at], tokens[at].but(kind=K.VERB, tags={"be"}, value="be"), *tokens[at + 1 :]]
        if tokens[at].kind not in ASSESSING:
            rest.append(tokens[at])
            at += 1
            continue
        end = _run_end(tokens, at)
        run, following = tokens[at:end], tokens[end : end + 1]
        at = end
        if run[0].has("thinks", "formal") and _is_someone_else(rest[-2:]):
            # What the customer suspects or files is a fact about the customer, and no opinion of the writer's.
            rest.append(run[0].but(kind=K.UNKNOWN))
        if all(token.has("bare") or token.kind in GRAMMATICAL for token in run) and following:
            # "Appears to have sent" still states that money was sent.
            rest.extend(token for token in run if token.kind is not K.HEDGE)
            assessments.append(_assessment(run, selects=False))
            continue
        adjective = bool(following) and following[0].kind in (K.NOUN, K.UNIT) and run[-1].kind in (K.VIEW, K.TYPOLOGY)
        adjective = adjective and not run[-1].has("formal") and not run[-1].word.endswith("with")
        if following and following[0].kind is K.SOURCE and run[-1].kind is not K.HEDGE and not run[-1].has("formal"):
            # "A suspicious history" and "a criminal record" are facts from outside the ledger.
            rest.append(following[0].but(kind=K.UNKNOWN))
        if adjective and not any(token.kind is K.AUX or token.word.endswith((" to", " with")) for token in run):
            assessments.append(_assessment(run, selects=True))
            continue
        while rest and (
            rest[-1].kind in (K.AUX, K.DET, K.PREP, K.FILLER)
            or (rest[-1].has("verb", "assessment", "also", "which", "that") and rest[-1].kind is not K.MEASURE)
        ):
            run.insert(0, rest.pop())
        # Only plain words may follow a denied view, or "does not appear unusual to send cash" would assert the cash.
        if first(run, K.NEG) and any(
            token.kind in (K.VERB, K.NOUN, K.PARTY, K.MONEY) for token in _until_link(tokens[at:])
        ):
            rest.append(phrase(K.UNKNOWN, at=run[0]).but(end=run[-1].end))
        assessments.append(_assessment(run, selects=False))
        rest.append(phrase(K.VIEW, at=run[0]))
    return _without_empty_words(rest, bool(assessments)), assessments


def _is_someone_else(subject: list[Token]) -> bool:
    return any(token.has("person") or token.kind is K.PARTY for token in subject[-1:]) and not first(subject, K.PREP)


def _only_shows_up(following: list[Token], appear: Token) -> bool:
    """ "Appears as the sender" and "no wires appear" hedge nothing."""
    return " " not in appear.word and all(
        token.kind in (K.PREP, K.LINK, K.NUMBER) and token.word != "that" for token in following
    )


def _until_link(tokens: list[Token]) -> list[Token]:
    link = first(tokens, K.LINK)
    return tokens[: tokens.index(link)] if link else tokens


def _generic(token: Token) -> bool:
    """Whether a word can stand inside an assessment without stating a fact."""
    if token.kind is K.NOUN:
        return token.has("vague", "neutral")
    if token.kind is K.SELF:
        return token.word.isascii() and not token.has("numbered") and not token.asides
    return (
        token.kind in GRAMMATICAL
        or token.has("assessment", "possessive")
        or token.isa(K.VERB, "use")
        or token.word in ("that", "profile", "engaged in")
    )


def _run_end(tokens: list[Token], start: int) -> int:
    """The end of the assessment that begins at `start`: its last word of substance, with no trailing "of the"."""
    end = start + 1
    for at in range(start + 1, len(tokens)):
        token, ahead = tokens[at], tokens[at + 1 : at + 3]
        if token.isa(K.LINK, "and", "or", "comma") and not token.has("contrast"):
            if not ahead or not (
                ahead[0].kind in ASSESSING
                or ahead[0].has("assessment", "and", "or")
                or (ahead[0].has("a") and first(ahead, K.TYPOLOGY))
            ):
                break
        elif (
            token.kind in ASSESSING
            or token.has("assessment")
            or (
                token.isa(K.FIELD, "threshold", "expected", "occupation")
                and not any(after.kind in (K.MONEY, K.FACT) for after in tokens[at - 1 : at + 4])
            )
        ):
            end = at + 1
        elif token.isa(K.NEG, "verb") and any(after.kind in (K.HEDGE, K.VIEW) for after in ahead):
            continue
        elif not _generic(token):
            break
        elif (
            token.kind not in GRAMMATICAL
            and not token.has("possessive")
            and token.word != "that"
            and all(after.kind is K.LINK for after in ahead[:1])
        ):
            end = at + 1
    return end


def _assessment(run: list[Token], *, selects: bool) -> Assessment:
    accusations = of_kind(run, K.TYPOLOGY)
    hedges = [token for token in run if token.kind is K.HEDGE]
    # The hedge comes before what it softens, except in "structuring is suspected".
    hedged = not accusations or bool(hedges and (hedges[0].start < accusations[0].start or _predicated(run, hedges[0])))
    meaning = [token.word for token in run if token.kind in (K.TYPOLOGY, K.NEG)] + ["hedged"] * hedged
    return Assessment(
        run[0].start, run[-1].end, hedged, bool(first(run, K.TYPOLOGY, "intent")), tuple(meaning), selects
    )


def _predicated(run: list[Token], hedge: Token) -> bool:
    before = run[: run.index(hedge)]
    return (
        before[0].kind is K.TYPOLOGY and (before[-1].kind is K.AUX or hedge.has("bare")) and not first(before, K.LINK)
    )


def _without_empty_words(tokens: list[Token], assessing: bool) -> list[Token]:
    """Where an opinion is voiced, "the pattern" and "the timing of" are only its subject."""
    kept: list[Token] = []
    for token in tokens:
        if token.kind is K.VIEW:
            kept += [
                phrase(K.VERB, "have", "finite", "assessed", value="have", at=token),
                phrase(K.LINK, "stop", "assessed", at=token),
            ]
        elif assessing and token.has("assessment"):
            kept.append(phrase(K.NOUN, "mass", "vague", at=token))
        elif token.kind is not K.FILLER or token.has("profile", "onboarding"):
            kept.append(token)
    return kept
