"""The grammar of opinions, which judge the activity and say nothing else.

An opinion is built up from its own few words, and so can hold no other. One that is not whole, or that is said of a
person or a purpose, is an allegation, and its sentence is never verified.
"""

from collections.abc import Callable
from dataclasses import dataclass

from sar.checker.phrases.rules import Built, Context, Grammar, phrase
from sar.checker.proof.facts import Fact
from sar.checker.subject import Subject
from sar.checker.words.tokens import K, Token, first

OPINION = Grammar()
ASSESSING = (K.HEDGE, K.VIEW, K.TYPOLOGY)
FILER = "SOURCE.bank|SOURCE.filer|BANK.own"
ACTIVITY = "NOUN.activity|NOUN.neutral|TERM.pattern"
JUDGEMENT = "VIEW.judgement"
YARDSTICKS = {"occupation": "occupation", "business": "occupation", "expected": "expected"}
USES = {"personal_use": "person", "business_use": "business"}
NORM = "profile|TERM.norm|FIELD.expected|FIELD.occupation|FACT.business"


@dataclass(frozen=True)
class Assessment:
    start: int
    end: int
    # Whether it is a whole, hedged judgement of the activity. Anything less is an allegation.
    is_opinion: bool
    intent: bool
    # What it says, without the wording: an edit may not add or remove a typology or a denial.
    meaning: tuple[str, ...]
    # Whether it picks out some rows, as "three suspicious wires" does, by a test that no query can apply.
    selects: bool
    # What it is measured against, which must be on file: an occupation, or an expected volume.
    rests_on: tuple[Fact, ...]


def lift_assessments(words: list[Token], subject: Subject) -> tuple[list[Token], list[Assessment]]:
    """The words that state facts, with a mark where a judgement ended a clause, and the assessments among them."""
    rest: list[Token] = []
    assessments = []
    for token in OPINION.rewrite(words, subject):
        if token.kind not in ASSESSING:
            rest.append(token)
            continue
        own = [word for word in words if token.start <= word.start < token.end]
        intent = first(own, K.TYPOLOGY, "intent") is not None
        is_opinion = token.has("placed") and not intent and not first(own, K.TERM, *USES)
        meaning = (*(word.word for word in own if word.kind in (K.TYPOLOGY, K.NEG)), str(is_opinion))
        selects = token.has("selects") or not is_opinion
        rests_on = tuple(Fact(field) for word in own for tag, field in YARDSTICKS.items() if word.has(tag))
        assessments.append(Assessment(token.start, token.end, is_opinion, intent, meaning, selects, rests_on))
        rest += [phrase(K.VERB, "have", "finite", "assessed", value="have", at=token)] * token.has("predicate")
        rest += [phrase(K.LINK, "stop", "assessed", at=token)] * token.has("predicate", "closes")
    return rest, assessments


def _grown(kind: K, *tags: str) -> Callable[..., Built]:
    """Builds a phrase that keeps what the placing of a judgement must know about its parts."""

    def build(_: Context, *matched: Token | None) -> Built:
        parts = [token for token in matched if token]
        kept = {
            tag
            for token in parts
            if token.kind in ASSESSING
            for tag in token.tags & {"finite", "hedged", "thought", "outright", "trait", "profile"}
        }
        return phrase(kind, *tags, *kept, *["finite"] * any(token.kind is K.AUX for token in parts))

    return build


def _placed(*tags: str) -> Token:
    return phrase(K.VIEW, "placed", *tags)


# "Appears as the sender" and "no wires appear" hedge nothing.
OPINION.read_as(
    K.VERB,
    "be",
    "appear|appears|appeared >!HEDGE|VIEW|TYPOLOGY|TERM.degree|NOUN|NEG|that",
)

OPINION.read_as(
    K.TERM, "put_to", "used for|as|in >TYPOLOGY|DET.a|HEDGE", where=lambda context: first(context.after[:3], K.TYPOLOGY)
)

# What the activity is likened to: "the use of a funnel account", "possible structuring or layering of funds".
OPINION.rule(
    "TYPOLOGY.pattern TYPOLOGY.pattern",
    f"TYPOLOGY.pattern {ACTIVITY}|use >!MEASURE|VERB",
    "TYPOLOGY.pattern of DET.the? funds|money|cash|transactions|deposits",
    "HEDGE.adjective TYPOLOGY.pattern",
    "DET.a|DET.the? TERM.pattern|use of DET.a? TYPOLOGY.pattern",
    "DET.a TYPOLOGY.pattern >!NOUN|MONEY",
    "TYPOLOGY.pattern , TYPOLOGY.pattern >LINK",
    "TYPOLOGY.pattern ,? and|or TYPOLOGY.pattern >!NOUN|MONEY|DET",
    "TYPOLOGY.pattern with VIEW.quality",
)(_grown(K.TYPOLOGY, "pattern"))
OPINION.rule("<!DET TYPOLOGY.pattern HEDGE.passive >!TYPOLOGY|VIEW")(_grown(K.TYPOLOGY, "pattern", "hedged"))


@OPINION.rule(f"<!PREP {FILER} HEDGE.thinks that?", "HEDGE.frame ,?")
def filer_thinks(context: Context, *_: Token) -> Built:
    """ "The bank believes…" hedges the judgement that follows. Where none does, it is hearsay."""
    judged = [at for at in range(context.end, len(context.tokens)) if context.tokens[at].kind in ASSESSING]
    for at in judged[:1]:
        # In "believes the customer structured deposits" the word is a verb, and says what a person did.
        hedged = at == context.end or context.tokens[at - 1].kind is K.AUX
        context.tokens[at] = context.tokens[at].but("thought", *["hedged"] * hedged)
    return [] if judged else None


# The judgement: "appears consistent with structuring", "is unusual for this customer", "may be fraudulent".
OPINION.rule("NEG.verb HEDGE.seems? AUX.be? HEDGE.matches >DET|SELF|FIELD")(_grown(K.VIEW, "unlike"))
OPINION.rule(
    f"VIEW.unlike DET? SELF.person? TERM.possessive? FILLER.profile|known? {NORM} >!of|as|(|MONEY|FACT",
    "VIEW.quality for DET? SELF >!TERM.possessive",
)(_grown(K.VIEW, "quality"))


@OPINION.rule("VIEW.unlike")
def unlike_a_stated_profile(context: Context, view: Token) -> Built:
    """In "inconsistent with the expected volume of $3,000", the volume is left to be checked."""
    stated = first(context.after[:5], K.FIELD, "expected", "occupation") or first(context.after[:2], K.FACT)
    return view.but("quality", "profile") if stated else None


@OPINION.rule("VIEW.quality|TYPOLOGY.pattern >NOUN|MONEY")
def suspicious_rows(context: Context, word: Token) -> Built:
    rows = next((token for token in context.after[:4] if token.has("one", "many", "activity")), None)
    adjective = not word.has("finite", "profile") and (word.kind is K.VIEW or word.has("hedged"))
    # "A history of suspicious activity" and "a possibly fraudulent check" are more than a view of these rows.
    past = any(token.has("earlier") or token.word.endswith(("history of", "record of")) for token in context.before)
    fits = rows and rows.kind is K.NOUN and (word.kind is K.VIEW or not rows.has("one"))
    return _placed("selects") if adjective and fits and not past else None


OPINION.rule("TERM.degree? HEDGE.likens|HEDGE.matches TYPOLOGY.pattern", "TERM.degree? VIEW.quality")(
    _grown(K.VIEW, "judgement")
)
OPINION.rule(
    "HEDGE.seems|HEDGE.maybe AUX.have? AUX.be? TERM.put_to? TYPOLOGY.pattern",
    "AUX.be? TERM.put_to? TYPOLOGY.hedged",
)(_grown(K.VIEW, "judgement", "outright"))
OPINION.rule(
    f"HEDGE.seems|HEDGE.maybe AUX.have? AUX.be? {JUDGEMENT}",
    f"to? AUX.be|AUX.have TERM.also? {JUDGEMENT}",
    f"{JUDGEMENT} ,? and|or|but {JUDGEMENT}",
)(_grown(K.VIEW, "judgement"))


@OPINION.rule(
    f",? which|who {JUDGEMENT}",
    f",|in DET.a TERM.pattern|TERM.manner that|which? {JUDGEMENT}",
    f", activity that|which? {JUDGEMENT}",
    f",|with|that? {JUDGEMENT}",
)
def judgement_in_its_place(context: Context, *matched: Token) -> Built:
    *lead, view = filter(None, matched)
    words = {token.word for token in lead}
    # Nothing may lean on it, as "by the customer" does in "considered suspicious by the customer".
    ends = all(token.kind in (K.LINK, K.AUX, K.VERB, K.VIEW) or token.has("verb") for token in context.after[:1])
    if not (ends or view.has("profile") or (context.after[0].word == "for" and first(context.after[:3], K.FACT))):
        return None
    last = next((token for token in reversed(context.before) if not token.has("comma", "which")), None)
    last = None if last and last.has("stop", "placed") else last
    if (
        not words - {","}
        and last
        and not context.before[-1].has("which")
        and (view.has("finite") or (view.has("thought") and not words))
    ):
        return [*lead, view.but(tags={"placed", "predicate"})]
    # "…to Acme, a possible funnel account" is said of Acme.
    of_someone = last and last.kind in (K.PARTY, K.SELF, K.BANK, K.COUNTRY, K.UNIT, K.ID, K.FACT)
    relative = {token.word for token in (*context.before[-1:], *lead)} & {"which", "who"}
    describes = view.has("outright") or (relative and view.has("trait"))
    of_rows = first(context.before, K.NOUN) or first(context.before, K.MONEY)
    if "who" in relative or (last and not of_rows) or (of_someone and describes):
        return None
    closes = not context.after or context.after[0].has("because", "stop") or view.has("profile")
    return _placed(*["closes"] * closes, *["selects"] * (not words & {",", "in"}))


# What the filer says of its own report, in set formulas.
OPINION.rule(f"<!PREP {FILER} VIEW.undertaking", "VIEW.formula")(lambda *_: _placed("closes"))
OPINION.rule("<VIEW.placed and VIEW.undertaking")(lambda *_: _placed("closes"))


@OPINION.rule("the source|origin of DET NOUN.cash NOUN? AUX.be not? unknown|known|unclear")
def source_not_known(_: Context, _the: Token, _source: Token, _of: Token, *matched: Token) -> Built:
    """No ledger holds where cash came from, so the writer may say that nobody knows."""
    *rows, be, negation, known = matched
    if (known.word == "known") != bool(negation):
        return None
    return [*filter(None, rows), _placed("predicate").but(start=be.start, end=known.end)]


# "Appears to have sent" still states that money was sent.
OPINION.rule("HEDGE.seems|HEDGE.maybe >AUX.have", "HEDGE.adverb >VERB")(lambda *_: _placed())


@OPINION.rule("<!PREP DET? TERM.pattern")
def the_pattern(context: Context, det: Token | None, word: Token) -> Built:
    """Where an opinion is voiced, "the pattern" and "the timing of" are only its subject."""
    judged = first(context.after, K.VIEW, "predicate")
    facts = tuple(Fact("account_use", use) for tag, use in USES.items() if word.has(tag))
    return [*filter(None, [det]), phrase(K.NOUN, "mass", "vague", at=word).but(asides=facts)] if judged else None
