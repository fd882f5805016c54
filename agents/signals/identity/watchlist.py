from agents.catalogue.parameters import count, share, switch
from agents.catalogue.signal import Signal
from agents.screening import parties
from agents.specialists.scorecard import Scorecard
from cases.lifecycle.findings import Specialist
from cases.watchlists.ranking import STRONG_POINTS
from cases.watchlists.scoring import HIT_POINTS


class Watchlist(Signal):
    """A name or a number of the customer's, or on their payments, matches a watchlist. It forces a review."""

    code = "watchlist"
    title = "Watchlist hit"
    specialist = Specialist.IDENTITY
    next_step = "Compare the name, birth date and address with the entry, and then clear the hit or confirm it."
    needs = (parties.gather,)
    explanations = {"watchlist_cleared": "A hit that a person cleared"}

    # No policy switches it off. Retiring a list does, in plain sight.
    enabled = True
    weight = share(0.8, "The weight of a hit that nobody has cleared.")
    hit_points = count(HIT_POINTS, "A name is a hit from this many points. The whole name as listed always is.")
    strong_points = count(
        STRONG_POINTS, "A name that differs from the listed one is a strong hit from this many points."
    )
    weak_aliases = switch(True, "Whether the aliases that a list marks as weak make hits.")
    blocking_share = share(0.5, "A company counts as listed once listed owners hold this share of it.")

    def judge(self, card: Scorecard) -> None:
        parties.judge_hits(card)
