"""What people decide goes to the webhooks too, since it changes what a payment system should do."""

from functools import partial

from cases.log.writing import reacts
from cases.models import Topic
from cases.webhooks.outbox import publish
from review.events import CaseDecided, CaseReopened

reacts(CaseDecided)(partial(publish, Topic.DECIDED))
reacts(CaseReopened)(partial(publish, Topic.REOPENED))
