from agents.catalogue.signal import Signal
from agents.screening import parties
from agents.specialists.scorecard import Scorecard
from cases.lifecycle.findings import Specialist


class Watchlist(Signal):
    """A name on the customer's record or on their payments matches a watchlist. It forces a review."""

    code = "watchlist"
    title = "Watchlist hit"
    specialist = Specialist.IDENTITY
    next_step = "Check the name, birth date and address against the sanctions entry. If it is them, block and report."
    needs = (parties.gather,)
    explanations = {"watchlist_cleared": "A hit that a person cleared"}

    def judge(self, card: Scorecard) -> None:
        parties.judge_hits(card)
