from review.models.act import Act, ActKind
from review.models.attachment import Attachment
from review.models.investigation import Investigation, Membership, Stage
from review.models.notice import EmailState, Notice, Topic
from review.models.queue import OPEN_NEEDS, Need, QueueItem
from review.models.request import InformationRequest, RequestState
from review.models.search import SearchPosition, SearchTerm, TermKind
from review.models.tally import DayTally

__all__ = [
    "OPEN_NEEDS",
    "Act",
    "ActKind",
    "Attachment",
    "DayTally",
    "EmailState",
    "InformationRequest",
    "Investigation",
    "Membership",
    "Need",
    "Notice",
    "QueueItem",
    "RequestState",
    "SearchPosition",
    "SearchTerm",
    "Stage",
    "TermKind",
    "Topic",
]
