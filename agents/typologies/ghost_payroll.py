from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="ghost_payroll",
    title="Ghost payroll",
    signals=("ghost_payroll",),
    customer_role=Role.SUBJECT,
    payer_role=Role.VICTIM,
    laundering=True,
)
