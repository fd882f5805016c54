from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="bust_out",
    title="Bust-out",
    signals=("bust_out",),
    customer_role=Role.SUBJECT,
    laundering=True,
)
