"""The fact checker: reads a sentence into claims, or takes those that it carries, and proves each on the ledger."""

from sar.checker.checker import Checker
from sar.checker.proof.rows import Rows
from sar.checker.results import ClaimCheck, SentenceCheck, Verdict, same_claims
from sar.checker.scope import EarlierReport, Party, Scope
from sar.checker.sentences import split_sentences
from sar.checker.statements.slots import Holder, NotOnRecord
from sar.checker.statements.statement import Statement

__all__ = [
    "Checker",
    "ClaimCheck",
    "EarlierReport",
    "Holder",
    "NotOnRecord",
    "Party",
    "Rows",
    "Scope",
    "SentenceCheck",
    "Statement",
    "Verdict",
    "same_claims",
    "split_sentences",
]
