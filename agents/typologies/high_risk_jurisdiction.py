from agents.catalogue.reporting import Code, Fact, Guidance, Story, When
from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="high_risk_jurisdiction",
    title="High-risk jurisdiction",
    signals=("listed_country",),
    customer_role=Role.SUBJECT,
    payee_role=Role.SUBJECT,
    laundering=True,
    codes=(Code(928), Code(812, When.ABOVE_PROFILE)),
    story=Story(
        suspicion="unexplained dealings with a high-risk jurisdiction",
        view="The dealings with a high-risk jurisdiction appear to lack a purpose that fits the customer.",
        facts=(Fact.LISTED_COUNTRIES,),
        incidental=True,
    ),
    guidance=Guidance(
        paragraphs=(
            (
                "A payment to or from a listed country is a reason to look closer, and is seldom enough alone. The "
                "lists change several times a year, so check the date of the list in the policy."
            ),
            (
                "Name the country, the bank and the party on the other side, and give each foreign amount in its own "
                "currency. Say whether the customer's declared business explains dealings there. Where goods are the "
                "stated reason, say whether invoices and shipping documents were seen and whether they agree with the "
                "payments."
            ),
            "A match with a sanctions list brings duties of its own, which this report does not discharge.",
        ),
        source="FinCEN SAR XML User Guide v1.6, General Instruction 10 and item 38.",
    ),
)
