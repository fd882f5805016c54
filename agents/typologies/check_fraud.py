from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="check_fraud",
    title="Deposit of altered or false checks",
    signals=("returned_deposit",),
    customer_role=Role.SUBJECT,
    payer_role=Role.VICTIM,
    laundering=True,
)
