"""A migration that changes what is counted asks for a recount, which may take too long to run inside it."""

import logging

from cases import jobs
from review.dashboard.tallies import recount

RECOUNT = "recount_dashboard"


def give_up(claimed: list[jobs.Claimed]) -> None:
    logging.getLogger(__name__).error("The dashboard could not be recounted. Run `sentrydesk rebuild`.")


@jobs.handles(RECOUNT, atomic=False, give_up=give_up)
def recount_dashboard(claimed: list[jobs.Claimed]) -> None:
    recount()
