from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="high_risk_jurisdiction",
    title="High-risk jurisdiction",
    signals=("listed_country",),
    customer_role=Role.SUBJECT,
    laundering=True,
)
