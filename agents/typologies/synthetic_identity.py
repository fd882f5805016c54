from agents.catalogue.reporting import Code, Fact, Guidance, Story, When
from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="synthetic_identity",
    title="Synthetic identity",
    signals=("ring", "thin_ring"),
    customer_role=Role.SUBJECT,
    codes=(Code(4999, text="Synthetic identity"), Code(409, When.KYC_FAILED)),
    story=Story(
        suspicion="synthetic identity fraud",
        view="The pattern suggests the use of a synthetic identity.",
        facts=(Fact.SHARED_DETAILS,),
    ),
    guidance=Guidance(
        paragraphs=(
            (
                "A synthetic identity joins real and invented details into a person who does not exist. Such accounts "
                "are often opened in groups that share a device, a phone or an address, lie quiet for a time, and "
                "then spend all they can."
            ),
            (
                "Say which checks of identity failed, what the account shares with others, and when the spending "
                "began. A real person whose details were borrowed is a victim, not a subject. FinCEN has no code of "
                'its own for this, so use the identification codes and describe it under "Other".'
            ),
        ),
        source="FinCEN SAR XML User Guide v1.6, item 37.",
    ),
)
