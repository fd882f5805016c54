from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="compromise_proceeds",
    title="Proceeds of email compromise",
    signals=("misdirected_payment",),
    customer_role=Role.SUBJECT,
    payer_role=Role.VICTIM,
    payee_role=Role.SUBJECT,
    laundering=True,
)
