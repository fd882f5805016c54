from agents.catalogue.reporting import ELDER, Code, Fact, Guidance, Story, When
from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="fake_check_scam",
    title="Fake check scam",
    signals=(),
    customer_role=Role.VICTIM,
    payee_role=Role.SUBJECT,
    codes=(Code(301), Code(3999, text="Fake check scam"), Code(312, When.WIRE), ELDER),
    story=Story(
        suspicion="a fake check scam",
        view="The account holder appears to have been deceived into sending money against a worthless check.",
        facts=(Fact.NEW_PAYEES,),
    ),
    guidance=Guidance(
        paragraphs=(
            (
                "A supposed employer or buyer sends a check, and asks for most of it to be sent on before it comes "
                "back. The depositor is left with the debt."
            ),
            "Ask how the customer came by the check. One who knew that it was false is a subject of check fraud.",
        ),
        source="FinCEN SAR XML User Guide v1.6, item 34.",
    ),
)
