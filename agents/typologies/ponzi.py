from agents.catalogue.reporting import FRAUD_BY_CHANNEL, Code, Guidance, Story
from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="ponzi",
    title="Ponzi scheme",
    signals=(),
    customer_role=Role.SUBJECT,
    payer_role=Role.VICTIM,
    laundering=True,
    codes=(Code(324), *FRAUD_BY_CHANNEL),
    story=Story(
        suspicion="a Ponzi scheme",
        view="The returns paid to investors appear to have come from investors' own money, and not from earnings.",
    ),
    guidance=Guidance(
        paragraphs=(
            "People pay in to invest, and their returns are paid out of what they and later investors paid in.",
            (
                "Say what each investor paid and got back, what went to the promoter, and whether any money was "
                "invested. An investor who got returns is still a victim."
            ),
        ),
        source="FinCEN SAR XML User Guide v1.6, item 34.",
    ),
)
