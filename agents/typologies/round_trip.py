from agents.catalogue.reporting import LAUNDERING, Code, Fact, Follow, Guidance, Story
from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="round_trip",
    title="Round trip",
    signals=("round_trip", "cycle"),
    shapes=("round_trip",),
    customer_role=Role.SUBJECT,
    payer_role=Role.SUBJECT,
    payee_role=Role.SUBJECT,
    laundering=True,
    codes=(Code(807), Code(925), *LAUNDERING),
    story=Story(
        suspicion="round-trip transactions",
        view="The money appears to have returned to where it began, with no apparent economic purpose.",
        facts=(Fact.SHARE_PASSED_ON,),
        follows=(Follow.PROCEEDS, Follow.FUNDING),
    ),
    guidance=Guidance(
        paragraphs=(
            (
                "Money goes out and comes back by way of others, a little smaller and under another description. It "
                "can make revenue out of nothing, or give money a false origin."
            ),
            (
                "Follow one circuit step by step, with each party, bank and description, and then give the totals. "
                "Say what ties the parties together. Rule out a loan that was repaid and a purchase that was "
                "refunded."
            ),
        ),
        source="FinCEN SAR XML User Guide v1.6, items 36 and 38.",
    ),
)
