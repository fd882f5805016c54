from agents.catalogue.reporting import LAUNDERING, Code, Fact, Follow, Guidance, Story
from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="mule",
    title="Money mule",
    signals=("p2p_mule",),
    customer_role=Role.SUBJECT,
    payer_role=Role.VICTIM,
    payee_role=Role.SUBJECT,
    laundering=True,
    codes=(Code(809), Code(821), *LAUNDERING),
    story=Story(
        suspicion="money mule activity",
        view="The account appears to have been used to receive other people's money and pass it on.",
        facts=(Fact.SPEED, Fact.SHARE_PASSED_ON, Fact.SHARED_DETAILS),
        follows=(Follow.PROCEEDS,),
    ),
    guidance=Guidance(
        paragraphs=(
            (
                "A mule receives money from the victims of scams and passes it on, in cash or by transfer, often "
                "keeping a small part. The holder may know what they are doing, or may be deceived by a false job or "
                "romance."
            ),
            (
                "Give the number of senders, their memos, how soon the money left and who received it. Add any "
                "complaints from senders' banks, and what the holder said. Senders are victims, and never subjects."
            ),
        ),
        source="FinCEN SAR XML User Guide v1.6, item 36.",
    ),
)
