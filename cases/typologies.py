from django.db import models


class Typology(models.TextChoices):
    ACCOUNT_TAKEOVER = "account_takeover", "Account takeover"
    CARD_FRAUD = "card_fraud", "Card fraud"
    SYNTHETIC_IDENTITY = "synthetic_identity", "Synthetic identity"
    STRUCTURING = "structuring", "Structuring"
    COLLECTION = "collection", "Collection or funnel account"
    ROUND_TRIP = "round_trip", "Round trip"
    LAYERING = "layering", "Layering"
    MULE = "mule", "Money mule"
    RAPID_MOVEMENT = "rapid_movement", "Rapid movement"
    HIGH_RISK_JURISDICTION = "high_risk_jurisdiction", "High-risk jurisdiction"
    TERRORIST_FINANCING = "terrorist_financing", "Terrorist financing"
    TRADE_BASED = "trade_based", "Trade-based laundering"


# The account holder is the one wronged, and so is never the subject of a report.
AGAINST_THE_CUSTOMER = frozenset({Typology.ACCOUNT_TAKEOVER, Typology.CARD_FRAUD})
