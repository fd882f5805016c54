from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="mule",
    title="Money mule",
    signals=("p2p_mule",),
    customer_role=Role.SUBJECT,
    payer_role=Role.VICTIM,
    payee_role=Role.SUBJECT,
    laundering=True,
)
