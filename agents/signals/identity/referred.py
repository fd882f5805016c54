from agents.catalogue.parameters import words
from agents.catalogue.signal import Signal
from agents.detectors import names
from agents.specialists.scorecard import Scorecard
from cases.lifecycle.findings import Specialist

SOURCES = {
    "referral": "a referral",
    "customer_report": "a customer's report",
    "legal_process": "legal process",
    "sanctions": "sanctions screening",
}


class Referred(Signal):
    """A person, a court or a sanctions screen raised the alert. The ledger cannot answer it, so it forces a review."""

    code = "referred"
    title = "Referral, report or legal process"
    specialist = Specialist.IDENTITY
    next_step = "Read the referral, and speak to whoever made it."

    rule_words = words(
        "subpoena, summons, warrant, court order, legal process, law enforcement, police, referral, "
        "referred, 314, ofac, "
        "sanction, customer report, member report, reported by, whistleblow",
        "An alert whose rule has a word that starts with one of these is taken to be such a one.",
    )

    def judge(self, card: Scorecard) -> None:
        alert = card.dossier.alert
        if source := SOURCES.get(alert.source or ""):
            card.concern(self.code, 0, f"The alert comes from {source}.", hard_stop=True)
        elif not alert.is_own and names.holds(alert.rule, self.rule_words, whole=False):
            card.concern(self.code, 0, f"The alert's rule, “{alert.rule}”, calls for a person.", hard_stop=True)
