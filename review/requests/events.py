"""A request for information, in the stream of the case or investigation that it serves, and so in its audit trail."""

from datetime import date
from uuid import UUID

from cases.log.payloads import Payload, event_kind


class Asked(Payload, frozen=True, kw_only=True):
    request: UUID
    reviewer: str
    asked_of: str
    question: str
    due_on: date

    def describe(self) -> str:
        return f"{self.reviewer} asked {self.asked_of}, by {self.due_on.day} {self.due_on:%b %Y}: {self.question}"


class Closed(Payload, frozen=True, kw_only=True):
    request: UUID
    reviewer: str
    asked_of: str
    answer: str
    withdrawn: bool = False  # `answer` is then the reason

    def describe(self) -> str:
        what = "withdrew the request to" if self.withdrawn else "recorded the answer of"
        return f"{self.reviewer} {what} {self.asked_of}: {self.answer}"


@event_kind("case.information_requested")
class AskedOnCase(Asked, frozen=True, kw_only=True):
    pass


@event_kind("case.request_closed")
class ClosedOnCase(Closed, frozen=True, kw_only=True):
    pass


@event_kind("investigation.information_requested")
class AskedOnInvestigation(Asked, frozen=True, kw_only=True):
    pass


@event_kind("investigation.request_closed")
class ClosedOnInvestigation(Closed, frozen=True, kw_only=True):
    pass


ASKED: dict[str, type[Asked]] = {"case": AskedOnCase, "investigation": AskedOnInvestigation}
CLOSED: dict[str, type[Closed]] = {"case": ClosedOnCase, "investigation": ClosedOnInvestigation}
