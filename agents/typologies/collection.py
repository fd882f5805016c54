from agents.catalogue.reporting import LAUNDERING, Code, Fact, Follow, Guidance, Story, When
from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="collection",
    title="Collection or funnel account",
    signals=("fan_in", "funnel"),
    shapes=("fan_in",),
    customer_role=Role.SUBJECT,
    payee_role=Role.SUBJECT,
    laundering=True,
    codes=(
        Code(821),
        Code(824, When.MONEY_MOVED_ON, key_term="Funnel Account"),
        Code(910, When.SEVERAL_BRANCHES),
        *LAUNDERING,
    ),
    story=Story(
        suspicion="the use of a collection or funnel account",
        view="The account appears to have been used to gather money from many hands or places.",
        facts=(Fact.SPEED, Fact.SHARE_PASSED_ON),
        follows=(Follow.PROCEEDS,),
    ),
    guidance=Guidance(
        paragraphs=(
            (
                "A collection account takes in many modest payments from people with no evident tie to the holder, "
                "and is then emptied in a few large ones. In a funnel account the money is typically paid in at one "
                "place and taken out soon after at another. The holder may be a mule who acts for someone else, "
                "knowingly or not."
            ),
            (
                "Give the number of senders, the range of their payments, the days over which they came, and the "
                "date, amount and beneficiary of what left. Rule out the innocent forms first: rent from tenants, a "
                "club's dues, a seller's receipts."
            ),
            (
                'FinCEN asks for the words "funnel account" in the narrative where that is suspected. Senders may be '
                "victims of a scam, and a victim is never a subject."
            ),
        ),
        source="FinCEN SAR XML User Guide v1.6, item 36; FinCEN's list of advisory key terms (2014).",
    ),
)
