from agents.catalogue.reporting import LAUNDERING, Code, Fact, Guidance, Story
from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="unlicensed_remitter",
    title="Unlicensed money transmitter",
    signals=(),
    customer_role=Role.SUBJECT,
    payee_role=Role.SUBJECT,
    laundering=True,
    codes=(Code(913), Code(909), *LAUNDERING),
    story=Story(
        suspicion="unlicensed money transmission",
        view="The account appears to have been used to pool other people's remittances and send them abroad.",
        facts=(Fact.SHARE_PASSED_ON,),
    ),
    guidance=Guidance(
        paragraphs=(
            "Someone gathers other people's remittances, sends them abroad in batches, and keeps a fee.",
            "Look the customer up in FinCEN's MSB register and the state's, and say what you found.",
        ),
        source="FinCEN SAR XML User Guide v1.6, item 38; FinCEN's SAR narrative guidance (2003).",
    ),
)
