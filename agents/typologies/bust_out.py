from agents.catalogue.reporting import FRAUD_BY_CHANNEL, Code, Fact, Follow, Guidance, Story, When
from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="bust_out",
    title="Bust-out",
    signals=("bust_out",),
    marks=("bust_out",),
    customer_role=Role.SUBJECT,
    laundering=True,
    codes=(Code(3999, text="Bust-out"), Code(305, When.CARD), *FRAUD_BY_CHANNEL),
    story=Story(
        suspicion="bust-out fraud",
        view="The spending appears to have been drawn against credits that were then returned.",
        facts=(Fact.SHARE_PASSED_ON,),
        follows=(Follow.PROCEEDS,),
    ),
    guidance=Guidance(
        paragraphs=(
            (
                "An account behaves well for a time. It is then paid up with checks or transfers that will bounce, "
                "and spent to the limit before they do."
            ),
            (
                "Give each credit with the day and the reason of its return, and what was spent in between. Enter the "
                "balance that was left unpaid as the institution's loss."
            ),
        ),
        source="FinCEN SAR XML User Guide v1.6, items 34 and 67.",
    ),
)
