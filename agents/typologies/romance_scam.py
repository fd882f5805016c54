from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="romance_scam",
    title="Romance scam",
    signals=("growing_payments",),
    customer_role=Role.VICTIM,
    payee_role=Role.SUBJECT,
)
