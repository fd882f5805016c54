from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="collection",
    title="Collection or funnel account",
    signals=("fan_in", "funnel"),
    customer_role=Role.SUBJECT,
    laundering=True,
)
