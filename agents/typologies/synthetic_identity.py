from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="synthetic_identity",
    title="Synthetic identity",
    signals=("ring", "thin_ring"),
    customer_role=Role.SUBJECT,
)
