from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="layering",
    title="Layering",
    signals=("layering", "fan_out"),
    customer_role=Role.SUBJECT,
    laundering=True,
)
