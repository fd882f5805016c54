"""The case page with what other parts add to it, and with names that are hard to lay out."""

from uuid import uuid4

from playwright.sync_api import expect

from agents.llm.panel.routing import ADVISE
from agents.panel import jobs as panel
from cases.jobs import Claimed
from review.actions.notes import add_note
from review.investigations.gathering import open_investigation
from tests.accessibility import serious_findings
from tests.ledgers import ago, load, payment
from tests.review.cases import pointing_to
from tests.review.test_races import person
