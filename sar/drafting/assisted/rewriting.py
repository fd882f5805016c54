"""A model's changes to a narrative. Only verified sentences get in: another goes back once, and is then dropped."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Annotated, NamedTuple

from asgiref.sync import async_to_sync
from msgspec import Meta, Struct

from agents.llm.conversation import Task, converse, plain_text
from agents.llm.failures import AnswerError, ModelError
from agents.llm.privacy.pseudonyms import PLACEHOLDER, Pseudonyms
from agents.llm.session import Session
from sar.checker import Checker, SentenceCheck, Verdict, split_sentences
from sar.drafting.assisted.roles import Role
from sar.reports.content import NARRATIVE_LIMIT, Line, Paragraph, Step

CHARACTERS_A_CALL = 2000
CALLS_AT_ONCE = 3
LONGEST_NARRATIVE = NARRATIVE_LIMIT * 7 // 8


class Change(Struct):
    replaces: Annotated[list[int], Meta(min_length=1, max_length=4)]
    text: Annotated[str, Meta(max_length=1200)]


class Changes(Struct):
    changes: Annotated[list[Change], Meta(max_length=25)]


@dataclass(frozen=True)
class Proposal:
    numbers: range
    said: str  # as the model wrote it, under pseudonyms
    sentences: tuple[str, ...] = ()


class Rewritten(NamedTuple):
    paragraphs: tuple[Paragraph, ...]
    answered: bool
    kept: int
    refused: list[str]  # the sentences for which it offered nothing that passed


class Rewriter:
    def __init__(self, session: Session, pseudonyms: Pseudonyms, checker: Checker, role: Role) -> None:
        self.session, self.pseudonyms, self.checker, self.role = session, pseudonyms, checker, role
        self.answered = False
        self.accepted: list[Proposal] = []
        self.refused: dict[Proposal, str] = {}

    def run(self, paragraphs: Sequence[Paragraph]) -> Rewritten:
        self.lines = dict(enumerate((line for one in paragraphs for line in one.lines), 1))
        self.paragraph_of = dict(enumerate((place for place, one in enumerate(paragraphs) for _ in one.lines), 1))
        self.before = dict(enumerate(self.checker.check_all([line.checkable for line in self.lines.values()]), 1))
        self.offered = {
            number: self.pseudonyms.hide(self.lines[number].text) for number in self.lines if self._open(number)
        }
        batches = list(self._batches())
        self._ask([(batch, self._facts(batch)) for batch in batches])
        first_refusals, self.refused = self.refused, {}
        self._ask([again for batch in batches if (again := self._sent_back(batch, first_refusals))])
        replaced = {number for proposal in self.accepted for number in proposal.numbers}
        unmet = {number for one in (*first_refusals, *self.refused) for number in one.numbers} - replaced
        lines = list(self._narrative(unmet))
        return Rewritten(
            paragraphs=tuple(
                Paragraph(paragraphs[place].section, tuple(line for _, line in group))
                for place, group in groupby(lines, key=lambda pair: self.paragraph_of[pair[0]])
            ),
            answered=self.answered,
            kept=sum(len(proposal.sentences) for proposal in self.accepted),
            refused=[self.lines[number].text for number in sorted(unmet)],
        )

    def _open(self, number: int) -> bool:
        """Only sentences about transactions are sent, and none that a person wrote.

        No check would catch a change to an opinion, and what is said of people and of the filing must stay as it is.
        """
        check = self.before[number]
        by_a_person = self.lines[number].steps[0].by.startswith("user:")
        return check.verdict is Verdict.VERIFIED and bool(check.transactions) and not by_a_person

    def _batches(self) -> Iterator[list[int]]:
        batch: list[int] = []
        for number, text in self.offered.items():
            if batch and len(text) + sum(len(self.offered[one]) for one in batch) > CHARACTERS_A_CALL:
                yield batch
                batch = []
            batch.append(number)
        if batch:
            yield batch

    def _facts(self, numbers: Sequence[int]) -> str:
        paragraphs = groupby(numbers, key=self.paragraph_of.get)
        return "\n\n".join(
            "\n".join(f"{number}. {self.offered[number]}" for number in group) for _, group in paragraphs
        )

    def _sent_back(self, batch: list[int], refusals: dict[Proposal, str]) -> tuple[list[int], str] | None:
        mine = {proposal: why for proposal, why in refusals.items() if proposal.numbers[0] in batch}
        if not (numbers := sorted({number for proposal in mine for number in proposal.numbers})):
            return None
        reasons = [f"For {list(one.numbers)} you wrote: {one.said}\nIt was refused. {why}" for one, why in mine.items()]
        return numbers, "\n\n".join([self._facts(numbers), *reasons, "Write these again."])

    def _ask(self, requests: Sequence[tuple[list[int], str]]) -> None:
        for proposal in async_to_sync(self._ask_at_once)(requests):
            try:
                sentences = tuple(split_sentences(self.pseudonyms.restore(proposal.said)))
            except AnswerError as error:
                self.refused[proposal] = str(error)
            else:
                self.accepted.append(Proposal(proposal.numbers, proposal.said, sentences))
        # A sentence may lean on the one before, so dropping a change can undo another. Check until none is dropped.
        while objections := dict(self._objections()):
            self.refused |= objections
            self.accepted = [proposal for proposal in self.accepted if proposal not in objections]

    async def _ask_at_once(self, requests: Sequence[tuple[list[int], str]]) -> list[Proposal]:
        places = asyncio.Semaphore(min(CALLS_AT_ONCE, self.session.endpoint.concurrency))

        async def ask(numbers: list[int], material: str) -> list[Proposal]:
            task = Task(
                role=self.role.name,
                instructions=self.role.instructions,
                material=material,
                submit="submit_changes",
                answer=Changes,
                accept=lambda given: self._proposals(given, numbers),
            )
            async with places:
                # An endpoint that has just failed this report would only use up the rest of its time.
                if any(fallback.failure.is_infrastructure for fallback in self.session.fallbacks):
                    return []
                try:
                    proposals = await converse(self.session, task)
                except ModelError as error:
                    await self.session.fall_back(self.role.name, error)
                    return []
            self.answered = True
            return proposals

        return [proposal for some in await asyncio.gather(*(ask(*one) for one in requests)) for proposal in some]

    def _proposals(self, given: Changes, numbers: list[int]) -> list[Proposal]:
        free, proposals = set(numbers), []
        for change in given.changes:
            wanted, said = set(change.replaces), plain_text(change.text)
            if not wanted <= free or not said:
                raise AnswerError(f"Each change needs text, and each of the numbers {numbers} may be used only once.")
            span = range(min(wanted), max(wanted) + 1)
            if len(span) > len(wanted) or self.paragraph_of[span[0]] != self.paragraph_of[span[-1]]:
                raise AnswerError(f"The sentences {sorted(wanted)} are not neighbours in one paragraph.")
            free -= wanted
            if said != " ".join(self.offered[number] for number in span):
                proposals.append(Proposal(span, said))
        return proposals

    def _objections(self) -> Iterator[tuple[Proposal, str]]:
        if not self.accepted:
            return
        lines = list(self._narrative())
        after: dict[int, list[SentenceCheck]] = {}
        for (number, _), check in zip(
            lines, self.checker.check_all([line.checkable for _, line in lines]), strict=True
        ):
            after.setdefault(number, []).append(check)
        starting, latest = {proposal.numbers[0]: proposal for proposal in self.accepted}, None
        for number, checks in after.items():
            if proposal := starting.get(number):
                latest = proposal
                if why := self._objection(proposal, checks):
                    yield proposal, why
                    latest = None
            elif latest and checks[0].verdict is not self.before[number].verdict:
                yield latest, "A later sentence leans on the words that it changed."
        if sum(len(line.text) + 1 for _, line in lines) > LONGEST_NARRATIVE:
            yield max(self.accepted, key=lambda proposal: len(proposal.said)), "It makes the narrative too long."

    def _objection(self, proposal: Proposal, after: list[SentenceCheck]) -> str | None:
        for check in after:
            if check.verdict is not Verdict.VERIFIED:
                return self.pseudonyms.hide(plain_text(_doubts(check)))
        named = (name for number in proposal.numbers for name in PLACEHOLDER.findall(self.offered[number]))
        if lost := [name for name in named if name not in PLACEHOLDER.findall(proposal.said.upper())]:
            return f"It leaves out {lost[0]}."
        why = self.role.objection([self.before[number] for number in proposal.numbers], after)
        return why and self.pseudonyms.hide(why)

    def _narrative(self, unmet: set[int] | None = None) -> Iterator[tuple[int, Line]]:
        """Each line, with the number of the first sentence that it stands for."""
        changed = {number: proposal for proposal in self.accepted for number in proposal.numbers}
        model = self.session.endpoint.model
        for number, line in self.lines.items():
            if (proposal := changed.get(number)) is None:
                note = Step(
                    self.role.name,
                    f"The wording of the language model {model} did not pass the checker, so this stands.",
                )
                yield number, Line(line.text, (*line.steps, note), line.statement) if number in (unmet or ()) else line
            elif number == proposal.numbers[0]:
                before = " ".join(self.lines[one].text for one in proposal.numbers)
                step = Step(self.role.name, f"{self.role.note} {model}.", before=before)
                yield from ((number, Line(text, (*line.steps, step))) for text in proposal.sentences or [""])


def _doubts(check: SentenceCheck) -> str:
    doubts = [
        f"The claim '{claim.text}' is {claim.verdict}" + (f" (the ledger has: {claim.found})." if claim.found else ".")
        for claim in check.claims
        if claim.verdict in (Verdict.CONTRADICTED, Verdict.UNVERIFIED)
    ]
    return " ".join(doubts[:3]) or "It states no fact that the ledger shows."
