from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="structuring",
    title="Structuring",
    signals=("structuring", "group_structuring"),
    customer_role=Role.SUBJECT,
    laundering=True,
)
