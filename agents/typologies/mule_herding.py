from agents.catalogue.reporting import LAUNDERING, Code, Fact, Follow, Guidance, Story
from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="mule_herding",
    title="Mule herding",
    signals=("herder",),
    customer_role=Role.SUBJECT,
    payer_role=Role.SUBJECT,
    laundering=True,
    codes=(Code(809), Code(821), Code(911), *LAUNDERING),
    story=Story(
        suspicion="the running of a money mule network",
        view="Several accounts appear to have passed other people's money to one person.",
        facts=(Fact.SHARE_PASSED_ON, Fact.SHARED_DETAILS),
        follows=(Follow.PROCEEDS,),
    ),
    guidance=Guidance(
        paragraphs=(
            (
                "A herder recruits mules, and each forwards most of what it receives. The herder's own account shows "
                "only payments from a few people, and cash going out."
            ),
            (
                "File one report on the whole network. Give each mule's receipts and what it passed on, the devices "
                "or addresses that they share, and where the herder took the money."
            ),
        ),
        source="FinCEN SAR XML User Guide v1.6, items 36 and 38.",
    ),
)
