from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="forged_checks",
    title="Altered or forged checks on the account",
    signals=("altered_check",),
    customer_role=Role.VICTIM,
    payee_role=Role.SUBJECT,
)
