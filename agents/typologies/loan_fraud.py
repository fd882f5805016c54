from agents.catalogue.reporting import Code, Fact, Guidance, Story
from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="loan_fraud",
    title="Business loan fraud",
    signals=(),
    customer_role=Role.SUBJECT,
    payer_role=Role.VICTIM,
    laundering=True,
    codes=(Code(321),),
    story=Story(
        suspicion="business loan fraud",
        view="The loan appears to have been used for personal ends, and not for the business.",
        facts=(Fact.SHARE_PASSED_ON,),
    ),
    guidance=Guidance(
        paragraphs=(
            "A firm borrows for its business, and the money goes to its owners or on personal goods.",
            "Give the lender and the loan's stated purpose. Whoever only sold the goods is no subject.",
        ),
        source="FinCEN SAR XML User Guide v1.6, item 34.",
    ),
)
