from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="card_fraud",
    title="Card fraud",
    signals=("card_testing", "declines", "cash_out"),
    customer_role=Role.VICTIM,
)
