from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="benefit_fraud",
    title="Benefit fraud",
    signals=("others_benefits",),
    customer_role=Role.SUBJECT,
    payer_role=Role.VICTIM,
    laundering=True,
)
