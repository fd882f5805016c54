from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="business_email_compromise",
    title="Business email compromise",
    signals=("lookalike_payee",),
    customer_role=Role.VICTIM,
    payee_role=Role.SUBJECT,
)
