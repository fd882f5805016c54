from review.models.attachment import Attachment
from review.models.investigation import Investigation, Membership, Stage
from review.models.queue import OPEN_NEEDS, Need, QueueItem
from review.models.tally import DayTally

__all__ = ["OPEN_NEEDS", "Attachment", "DayTally", "Investigation", "Membership", "Need", "QueueItem", "Stage"]
