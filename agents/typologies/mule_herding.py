from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="mule_herding",
    title="Mule herding",
    signals=("herder",),
    customer_role=Role.SUBJECT,
    payer_role=Role.SUBJECT,
    laundering=True,
)
