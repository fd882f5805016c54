from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="terrorist_financing",
    title="Terrorist financing",
    signals=(),
    customer_role=Role.SUBJECT,
    laundering=True,
)
