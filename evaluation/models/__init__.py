from evaluation.models.bank import BankCase
from evaluation.models.runs import Run, RunCase

__all__ = ["BankCase", "Run", "RunCase"]
