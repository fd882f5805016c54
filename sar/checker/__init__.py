"""The fact checker: a grammar that reads a sentence into typed claims, and tests each against the ledger."""

from sar.checker.checker import Checker
from sar.checker.results import ClaimCheck, SentenceCheck, Verdict, same_claims
from sar.checker.scope import EarlierReport, Scope
from sar.checker.sentences import split_sentences

__all__ = [
    "Checker",
    "ClaimCheck",
    "EarlierReport",
    "Scope",
    "SentenceCheck",
    "Verdict",
    "same_claims",
    "split_sentences",
]
