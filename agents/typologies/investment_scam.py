from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="investment_scam",
    title="Investment scam",
    signals=("investment_payments",),
    customer_role=Role.VICTIM,
    payee_role=Role.SUBJECT,
)
