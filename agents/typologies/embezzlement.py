from agents.catalogue.reporting import FRAUD_BY_CHANNEL, Code, Guidance, Story
from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="embezzlement",
    title="Embezzlement",
    signals=(),
    customer_role=Role.SUBJECT,
    payer_role=Role.VICTIM,
    laundering=True,
    codes=(Code(903), Code(924), *FRAUD_BY_CHANNEL),
    story=Story(
        suspicion="embezzlement",
        view="The firm's money appears to have been diverted to someone who had access to its account.",
    ),
    guidance=Guidance(
        paragraphs=(
            "Someone who can pay from a firm's account pays themselves, or a vendor that they own.",
            "Give their position and usual pay, and say whether the firm's owners knew of the payments.",
        ),
        source="FinCEN SAR XML User Guide v1.6, item 38.",
    ),
)
