from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="rapid_movement",
    title="Rapid movement",
    signals=("rapid_movement", "hard_to_follow"),
    customer_role=Role.SUBJECT,
    laundering=True,
)
