"""Why a model gave no answer. None of these is a failed specialist: the code's own result stands in."""

from enum import StrEnum

BROKEN_OFF = "The work was broken off."


class Failure(StrEnum):
    RATE_LIMIT = "rate_limit"
    TIMEOUT = "timeout"
    AUTHENTICATION = "authentication"
    SERVER = "server"
    PROTOCOL = "protocol"
    BUDGET = "budget"
    INTERRUPTED = "interrupted"

    @property
    def label(self) -> str:
        return self.replace("_", " ")

    @property
    def is_infrastructure(self) -> bool:
        """Whether the fault lay elsewhere than in what the model said."""
        return self is not Failure.PROTOCOL


class ModelError(Exception):
    """The message is in our own words, and may be logged. `said` is the provider's, which may quote a prompt."""

    def __init__(self, failure: Failure, message: str, *, said: str = "") -> None:
        super().__init__(message)
        self.failure = failure
        self.said = said


class AnswerError(ValueError):
    """What is wrong with an answer, in words that go back to the model."""
