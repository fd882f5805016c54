from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="trade_based",
    title="Trade-based laundering",
    signals=(),
    customer_role=Role.SUBJECT,
    laundering=True,
)
