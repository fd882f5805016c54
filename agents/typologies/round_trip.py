from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="round_trip",
    title="Round trip",
    signals=("round_trip", "cycle"),
    customer_role=Role.SUBJECT,
    laundering=True,
)
