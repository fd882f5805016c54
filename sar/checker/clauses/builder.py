"""Builds clauses from the segments of a sentence."""

from sar.checker.clauses.clause import EXTREMES, Clause, Segment, is_finite, main_verb, slot
from sar.checker.clauses.frames import FRAMES, PARTICIPANTS
from sar.checker.words.tokens import K, NotUnderstood, Token, first, of_kind


def _has_subject(tokens: list[Token]) -> bool:
    verb = main_verb(tokens)
    if verb is None:
        return False
    existential = (
        tokens[verb].has("be", "come")
        and not tokens[verb].has("compare")
        and not any(noun.prep for noun in of_kind(tokens[verb : verb + 2], K.NOUN))
        and first(tokens[verb:], K.NOUN)
        and not first(tokens[verb:], K.MEASURE)
    )
    subject = any(
        not token.prep and token.kind not in (K.WHEN, K.PERIOD, K.DURATION) and not token.isa(K.NEG, "verb")
        for token in tokens[:verb]
    )
    return bool(subject or (existential and not tokens[verb].has("passive")))


def _is_adverbial(tokens: list[Token]) -> bool:
    return all(
        token.kind in (K.PERIOD, K.WHEN, K.DURATION, K.CURRENCY) or token.has("mod", "after", "by_value", "by_count")
        for token in tokens
    )


def _is_means(part: Segment) -> bool:
    """ "In a wire dated Monday, …" has a verb, and yet only describes the payment in the clause that follows."""
    tokens, verb = part.tokens, main_verb(part.tokens)
    opening = next((token for token in tokens if token.kind is not K.PERIOD), tokens[0])
    participle = verb is not None and not tokens[verb].has("finite") and not part.order
    return participle and opening.prep in ("by", "via", "in", "through", "with", "as") and not _has_subject(tokens)


def _awaits_verb(part: Segment) -> bool:
    """In "…, while deposits on March 3, 2026, totaled", the last comma only closes the date."""
    subject = part.tokens[0].kind in (K.NOUN, K.MEASURE) and not part.tokens[0].prep
    return (
        subject
        and bool(part.links & {"contrast", "stop"})
        and part.tokens[-1].kind is K.PERIOD
        and main_verb(part.tokens) is None
    )


def _joined(parts: list[Segment]) -> list[Segment]:
    """ "…, and on Monday, the customer" opens the next clause with its date."""
    joined: list[Segment] = []
    for part in parts:
        last = joined[-1] if joined else None
        opens = last and _is_adverbial(last.tokens) and last.links & {"and", "stop"} and not last.order
        if len(joined) == 1 and "leading" in joined[0].links and main_verb(part.tokens) is not None:
            # "Besides the wire, the customer…" states two things.
            joined.append(Segment(part.links | {"stop", "also"}, part.order, part.tokens))
        elif last and part.links <= {"comma"} and not part.order and _is_means(last) and _has_subject(part.tokens):
            last.tokens = [t.but("relative") if t.kind is K.VERB else t for t in last.tokens] + part.tokens
        elif last and _awaits_verb(last) and part.links == {"comma"} and is_finite(part.tokens[0]) and not part.order:
            last.tokens += part.tokens
        elif (
            last
            and opens
            and part.links <= {"comma", "also"}
            and not part.order
            and (main_verb(part.tokens) is not None or (_is_adverbial(part.tokens) and first(last.tokens, K.WHEN)))
        ):
            last.tokens += part.tokens
            last.links |= part.links
        else:
            joined.append(part)
    return joined


class ClauseBuilder:
    """Reads segments left to right. Each either continues the current clause or opens another."""

    def __init__(self) -> None:
        self.current = Clause()
        self.clauses = [self.current]
        # A clause that an aside has interrupted before its verb.
        self.waiting: Clause | None = None
        # "After the deposit, …": the event and its word, until the main clause comes.
        self.fronted: tuple[Token, Clause] | None = None

    def build(self, parts: list[Segment]) -> list[Clause]:
        for part in _joined(parts):
            self._read(part)
        if self.fronted:
            raise NotUnderstood("The order of events is not clear", self.fronted[0])
        if unplaced := next((clause.order for clause in self.clauses if clause.order and not clause.tokens), None):
            raise NotUnderstood("The order of events is not clear", unplaced[0])
        return [clause for clause in self.clauses if clause.tokens]

    def _open(self, part: Segment, tokens: list[Token] | None = None, **relations: "Clause | bool | None") -> Clause:
        if main_verb(self.current.tokens) is None and self.current.parent is None and not self.current.after:
            self.waiting = self.waiting or self.current
        self.current = Clause([*(tokens or []), *part.tokens], links=frozenset(part.links), **relations)  # type: ignore[arg-type]
        self.clauses.append(self.current)
        return self.current

    def _read(self, part: Segment) -> None:
        current, links = self.current, part.links
        finite, subject = main_verb(part.tokens) is not None, _has_subject(part.tokens)
        relative, resumes = links & {"which", "that", "whose"}, self.waiting not in (None, current)
        negated = bool(first(current.tokens, K.NEG) or (current.after and "or" in current.links))
        restates = (
            first(part.tokens[:1], K.PERCENT)
            or first(part.tokens[:1], K.MONEY, "ratio", "each", "average")
            or first(part.tokens[:1], K.MEASURE, "average")
        )
        if "or" in links and not (negated or restates):
            raise NotUnderstood("Alternatives cannot be checked", *part.tokens)
        if links & {"which", "and"} and all(
            t.has("be", "have", "report") and not t.has("assessed") for t in part.tokens
        ):
            # Only framing words are left of "who was identified in an investigation", and here they frame nothing.
            raise NotUnderstood("The ledger does not record this", *part.tokens)
        if part.order:
            self._ordered(part)
        elif not current.tokens:
            current.tokens, current.links = list(part.tokens), frozenset(links)
        elif self.fronted and finite and links <= {"comma", "also"} and (subject or self.waiting):
            self._main_after_fronted(part)
        elif self._lists_members(part):
            self._member(part, current)
        elif self._extreme_of_current(part):
            peer = first(current.tokens, K.MEASURE, *EXTREMES)
            self._open(part, parent=None if peer else current, after=current if peer else None)
        elif links & {"which", "whose"} and not subject and self._describes_participant(part):
            self._open(part, [next(t for t in reversed(current.tokens) if t.kind in (K.SELF, K.PARTY)).but(prep=None)])
        elif self.waiting and resumes and finite and not subject and links <= {"comma"} and not self._sums(part):
            self.current, self.waiting = self.waiting, None
            self._extend(part)
        elif subject and not relative and ("stop" in links or self._is_complete()):
            self._next_clause(part)
        elif self._sums(part):
            self._open(part, after=current, sums_items=True)
        elif finite and not subject and links & {"and", "or", "stop"} and self._is_complete():
            self._second_verb(part)
        elif not relative and self._repeats(part, negated=negated):
            self._open(part, after=current)
        else:
            self._extend(part)

    def _is_complete(self) -> bool:
        """Whether the current clause has its verb, or takes one from another."""
        clause = self.current
        is_event = any(other.order and other.order[1] is clause for other in self.clauses)
        # "Wires of $5, $6" are a subject that still awaits its verb.
        listed = clause.after and (clause.is_item or any(main_verb(c.tokens) is not None for c in self.clauses))
        borrows = listed or clause.parent or ("comma" in clause.links and self.waiting and not clause.after)
        return bool(main_verb(clause.tokens) is not None or borrows or is_event)

    def _next_clause(self, part: Segment) -> None:
        denial = []
        if "or" in part.links and not first(part.tokens, K.NEG):
            # "…, nor were wires sent" is denied too.
            denial = of_kind(self.current.tokens, K.NEG)[:1]
            if not denial:
                raise NotUnderstood("It is not clear what is denied", *part.tokens)
        self._open(part, denial, beside=self._root(self.current))
        self.waiting = None

    def _extend(self, part: Segment) -> None:
        tokens, link = self.current.tokens, part.link()
        # "Three wires, which went to Acme," says that they all did.
        of_all = (
            part.links >= {"comma", "which"} and first(tokens, K.NOUN, "many") and tokens[-1].kind not in PARTICIPANTS
        )
        described = of_all and any(token.kind in PARTICIPANTS for token in part.tokens)
        tokens += [link, *([link.but(kind=K.ALL, tags={"floating"})] if described else []), *part.tokens]

    @staticmethod
    def _root(clause: Clause) -> Clause:
        while earlier := clause.after or clause.parent:
            clause = earlier
        return clause

    def _ordered(self, part: Segment) -> None:
        assert part.order
        main = self.current
        leads = part.links & {"and", "stop"} or _is_adverbial(main.tokens)
        if leads and "by" not in part.order.word and part.order.word:
            event = self._open(part)
            self.waiting = main if _is_adverbial(main.tokens) else None
            self.fronted = (part.order, event)
            return
        verb = main_verb(part.tokens)
        if main.order or (verb is not None and part.tokens[verb].kind is K.MEASURE):
            raise NotUnderstood("The order of events is not clear", part.order)
        main.order = (part.order, self._open(part, _implied_subject(part.tokens, main.tokens)))

    def _main_after_fronted(self, part: Segment) -> None:
        assert self.fronted
        opening = self.waiting.tokens if self.waiting and _is_adverbial(self.waiting.tokens) else []
        event = self.fronted[1]
        event.tokens[:0] = _implied_subject(event.tokens, part.tokens)
        main = self._open(part, list(opening))
        main.order, event.beside = self.fronted, main
        opening.clear()
        self.fronted = self.waiting = None

    def _lists_members(self, part: Segment) -> bool:
        tokens = self.current.tokens
        if "including" in part.links:
            return True
        if part.links == {"comma"} and first(part.tokens[:1], K.NUMBER) and not first(part.tokens, K.NOUN):
            # "Three credits, two in March and one in April"
            breakdown = len(part.tokens) > 1 and part.tokens[1].prep and main_verb(part.tokens) is None
            if (
                breakdown
                and first(tokens, K.NUMBER, "counts")
                and first(tokens, K.NOUN, "many")
                and not self.current.parent
            ):
                return part.tokens[1].prep != "of" and not part.tokens[0].prep
        if "colon" in part.links:
            return any(noun.has("many", "mass") and not noun.has("vague") for noun in of_kind(tokens, K.NOUN)) or bool(
                first(tokens, K.UNIT, "many")
            )
        opening = next((token for token in part.tokens if token.kind is not K.WHEN), part.tokens[0])
        picks = opening.kind in (K.NUMBER, K.PERCENT, K.MONEY, K.NEG, K.ALL) or opening.has(*EXTREMES)
        picks = picks or (first(tokens[:2], K.PERIOD) is None and tokens[0].prep == "of" and _has_subject(part.tokens))
        of_whole = main_verb(tokens) in (None, *range(1, len(tokens))) and next(
            (t.prep for t in tokens if t.kind is not K.PERIOD), None
        ) in ("of", "from", "among")
        if of_whole and picks and not self.current.parent and main_verb(part.tokens) is not None:
            return self.current is self.clauses[0] or "stop" in self.current.links
        return False

    def _member(self, part: Segment, whole: Clause) -> None:
        member = self._open(
            part, parent=whole, is_item="part" not in part.links and bool(part.links & {"including", "colon"})
        )
        if member.is_item:
            whole.items.append(member)
            counted = (
                first(whole.tokens, K.NUMBER)
                or first(whole.tokens, K.UNIT, "counted")
                or any(
                    token.det == "the" and token.has("many") and not token.has("following") for token in whole.tokens
                )
            )
            whole.exhaustive = "exhaustive" in part.links or ("including" not in part.links and bool(counted))

    def _extreme_of_current(self, part: Segment) -> bool:
        """ "…, the largest being $5" and "…and ended on Monday" pick from the rows that were just described."""
        tokens = self.current.tokens
        if not first(part.tokens[:2], K.MEASURE, *EXTREMES):
            return False
        if first(tokens, K.MEASURE, *EXTREMES):
            return not any(noun.has("in", "out") for noun in of_kind(part.tokens, K.NOUN)) and not first(
                part.tokens, K.NOUN, "wire", "cash", "card", "check", "ach", "p2p"
            )
        return bool(first(tokens, K.NOUN, "many")) and bool(
            main_verb(tokens) is not None or first(tokens, K.NUMBER) or self.current.parent
        )

    def _describes_participant(self, part: Segment) -> bool:
        last = next(
            (token for token in reversed(self.current.tokens) if token.kind not in (K.BANK, K.COUNTRY, K.LINK)), None
        )
        verb = first(part.tokens[:3], K.VERB)
        moves = (
            verb
            and (verb.has(*FRAMES, "use") or first(part.tokens, K.NOUN))
            and not (verb.has("passive") and last and last.prep)
        )
        return bool(last and last.kind in (K.SELF, K.PARTY) and moves)

    def _sums(self, part: Segment) -> bool:
        listed = (
            self.current.after and first(self.current.tokens, K.MONEY) and not first(self.current.tokens, K.MEASURE)
        )
        return bool(
            listed
            and any(token.has("total") for token in part.tokens[:2])
            and not first(part.tokens, K.NOUN)
            and first(part.tokens, K.MONEY)
        )

    def _second_verb(self, part: Segment) -> None:
        root = self._root(self.current)
        root = next((clause for clause in self.clauses if clause.order and clause.order[1] is root), root)
        verb = main_verb(root.tokens)
        subject = root.tokens[:verb] if verb is not None else []
        about_rows = any(
            token.kind in (K.NOUN, K.MONEY, K.PRONOUN, K.NUMBER, K.MEASURE) and not token.has("mod", "after")
            for token in subject
        )
        negation = first(root.tokens, K.NEG)
        # In "sent five wires, which ranged… and totaled $9", it is not the sender that totals.
        measured = first(part.tokens[:1], K.MEASURE, "verb") and first(root.tokens, K.LINK, "which")
        if (about_rows or measured) and not negation and root is self.current:
            self._extend(part)
        elif (about_rows and not (negation and "or" in part.links)) or not subject:
            raise NotUnderstood("It is not clear what this is said of", *part.tokens)
        else:
            own_date = first(part.tokens, K.PERIOD) or first(part.tokens, K.WHEN) or first(part.tokens, K.DURATION)
            shared = [
                t
                for t in subject
                if not t.isa(K.NEG, "verb")
                and t.kind not in (K.WHEN, K.MEASURE)
                and not (own_date and t.isa(K.PERIOD, "day"))
            ]
            denied = negation and ("or" in part.links or (negation.has("ever") and negation is root.tokens[0]))
            self._open(
                part, shared + ([negation] if negation and denied and negation not in shared else []), beside=root
            )

    def _repeats(self, part: Segment, *, negated: bool) -> bool:
        """Whether the segment is a clause with words left out, rather than more detail on the current one."""
        own, tokens = self.current.tokens, part.tokens
        if tokens[0].kind in (K.MEASURE, K.ALL, K.VERB) and not tokens[0].has("value"):
            return False
        if first(tokens[:1], K.NEG):
            return main_verb(own) is not None or bool(self.current.after or first(own, K.NEG))
        if negated and part.links & {"or", "and"}:
            return True
        if not part.links & {"and", "stop"} and main_verb(tokens) is not None:
            return False
        if _totals_the_rest(own, tokens):
            return False
        repeated = {slot(token) for token in own} & {slot(token) for token in tokens} - {None}
        if repeated == {K.PERIOD} and not part.links & {"and", "stop"}:
            return first(own, K.PERIOD, "day") is not None and first(tokens, K.PERIOD, "day") is not None
        renamed = not first(tokens, K.NUMBER) or first(tokens, K.NOUN, "neutral")
        if repeated == {K.NOUN} and not part.links & {"and", "stop"} and renamed:
            return False
        if "and" in part.links and first(tokens[:1], K.NUMBER) and first(own, K.NOUN) and first(tokens, K.NOUN):
            return True
        return bool(repeated) or bool(part.links & {"and"} and first(own, K.NOUN) and slot(tokens[0]) is K.NOUN)


def _totals_the_rest(own: list[Token], tokens: list[Token]) -> bool:
    """In "three wires of $5 each, for $15 overall", the second amount is no further wire."""
    bare = all(token.kind in (K.MONEY, K.MEASURE) for token in tokens)
    return bare and any(token.has("total") for token in tokens) and first(own, K.MONEY, "each") is not None


def _implied_subject(event: list[Token], main: list[Token]) -> list[Token]:
    """ "After receiving $5, Acme paid…" is about Acme."""
    if first(event, K.MONEY) and all(token.kind in (K.MONEY, K.PERIOD) for token in event):
        # "…, followed by $5 on Monday" is more of the same.
        return [token for token in main if token.kind in (K.SELF, K.VERB, K.NOUN) and not token.has("many")]
    if event[0].kind is not K.VERB:
        return []
    return [token for token in main[: main_verb(main) or 0] if token.kind in PARTICIPANTS and not token.prep][:1]
