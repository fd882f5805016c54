from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="check_kiting",
    title="Check kiting",
    signals=("kiting",),
    customer_role=Role.SUBJECT,
    laundering=True,
)
