from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="account_takeover",
    title="Account takeover",
    signals=("new_device", "contact_changed", "impossible_travel", "emulator"),
    customer_role=Role.VICTIM,
    payee_role=Role.SUBJECT,
)
