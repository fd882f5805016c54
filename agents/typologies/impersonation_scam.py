from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="impersonation_scam",
    title="Impersonation scam",
    signals=("sudden_drain",),
    customer_role=Role.VICTIM,
    payee_role=Role.SUBJECT,
)
