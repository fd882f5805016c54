from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="sanctions",
    title="Sanctions exposure",
    signals=("watchlist", "sanctions_flag", "embargoed_country"),
    customer_role=Role.SUBJECT,
    laundering=True,
)
