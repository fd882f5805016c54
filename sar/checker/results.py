"""What the checker reports. Every type here can be stored in an event."""

from collections.abc import Sequence
from enum import StrEnum
from hashlib import sha256
from typing import Any, Self

from msgspec import Struct

from cases.evidence.query import EvidenceRecord


class Verdict(StrEnum):
    VERIFIED = "verified"
    CONTRADICTED = "contradicted"
    UNVERIFIED = "unverified"
    OPINION = "opinion"


GRAVEST_FIRST = (Verdict.CONTRADICTED, Verdict.UNVERIFIED, Verdict.VERIFIED, Verdict.OPINION)


class ClaimCheck(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One thing that a sentence asserts, and what the ledger says to it."""

    kind: str
    # Where the claim stands in the sentence: `sentence[start:end]` is `text`.
    start: int
    end: int
    text: str
    # The claim as the checker read it, in plain words.
    description: str
    verdict: Verdict
    # How far the verdict rests on stated facts rather than on a default reading. It is not a probability.
    confidence: float
    # What the ledger holds. For a contradicted claim this is the right value.
    found: str = ""
    # Whether the words attribute a purpose or a state of mind to someone.
    intent: bool = False
    # The rows that the verdict rests on.
    transactions: tuple[str, ...] = ()
    evidence: tuple[EvidenceRecord, ...] = ()
    # Equal for two claims that assert the same thing, however they are worded.
    meaning: str = ""


class SentenceCheck(Struct, frozen=True, kw_only=True):
    text: str
    verdict: Verdict
    claims: tuple[ClaimCheck, ...]

    @classmethod
    def of(cls, text: str, claims: Sequence[ClaimCheck]) -> Self:
        """A sentence takes the gravest verdict of its claims."""
        verdicts = {claim.verdict for claim in claims}
        verdict = next(verdict for verdict in GRAVEST_FIRST if verdict in verdicts)
        return cls(text=text, verdict=verdict, claims=tuple(sorted(claims, key=lambda claim: claim.start)))

    @property
    def transactions(self) -> list[str]:
        """The id of every row that supports the sentence."""
        verified = (claim for claim in self.claims if claim.verdict is Verdict.VERIFIED)
        return list(dict.fromkeys(row for claim in verified for row in claim.transactions))

    @property
    def objections(self) -> tuple[str, ...]:
        """What the ledger says against the sentence."""
        return tuple(f"{one.description}: {one.found}" for one in self.claims if one.verdict is Verdict.CONTRADICTED)

    @property
    def intent(self) -> bool:
        return any(claim.intent for claim in self.claims)


def same_claims(before: SentenceCheck, after: SentenceCheck) -> bool:
    """Whether an edit left a sentence asserting exactly what it did. Words that were not understood must not change."""
    return {claim.meaning for claim in before.claims} == {claim.meaning for claim in after.claims}


def claim_check(
    text: str, place: tuple[int, int], kind: str, description: str, verdict: Verdict, *, meant: str = "", **rest: Any
) -> ClaimCheck:
    """Two claims mean the same where their descriptions are the same, or else their `meant` words."""
    meaning = sha256((meant or description).encode(errors="replace")).hexdigest()[:16]
    start, end = place
    fields: dict[str, Any] = {
        "confidence": 1.0,
        "start": start,
        "end": end,
        "text": text[start:end],
        "meaning": meaning,
    }
    return ClaimCheck(kind=kind, description=description, verdict=verdict, **fields | rest)
