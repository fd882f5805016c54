from agents.catalogue.reporting import Code, Fact, Guidance, Story, When
from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="trade_based",
    title="Trade-based laundering",
    signals=(),
    customer_role=Role.SUBJECT,
    laundering=True,
    codes=(Code(823, key_term="TBML"), Code(812, When.ABOVE_PROFILE)),
    story=Story(
        suspicion="trade-based money laundering",
        view="The institution suspects that the payments do not reflect real trade.",
        facts=(Fact.LISTED_COUNTRIES, Fact.SHARE_PASSED_ON),
    ),
    guidance=Guidance(
        paragraphs=(
            (
                "Value is moved by invoicing goods at a false price or quantity, or for goods that were never "
                "shipped. Payers are often third parties with no tie to the buyer."
            ),
            (
                "Say whether invoices and shipping documents were seen, and whether they agree with the payments and "
                "with the customer's business."
            ),
        ),
        source="FinCEN SAR XML User Guide v1.6, item 36; FinCEN's list of advisory key terms (2014).",
    ),
)
