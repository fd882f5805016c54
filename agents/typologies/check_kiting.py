from agents.catalogue.reporting import Code, Fact, Guidance, Story
from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="check_kiting",
    title="Check kiting",
    signals=("kiting",),
    marks=("kiting",),
    customer_role=Role.SUBJECT,
    payer_role=Role.SUBJECT,
    payee_role=Role.SUBJECT,
    laundering=True,
    codes=(Code(301), Code(807), Code(3999, text="Check kiting")),
    story=Story(
        suspicion="check kiting",
        view=(
            "The checks appear to have covered one another, so that the balance rested on funds that had not been "
            "collected."
        ),
        facts=(Fact.SHARE_PASSED_ON, Fact.GROWTH),
    ),
    guidance=Guidance(
        paragraphs=(
            (
                "Checks go back and forth between accounts of one holder at different banks. Each covers the one "
                "before, so the sums tend to grow until one is returned."
            ),
            (
                "Name the other accounts and their banks. Give the totals each way, how the sums grew, and the "
                "returned items. Enter the uncollected balance as the institution's loss."
            ),
        ),
        source="FinCEN SAR XML User Guide v1.6, items 34 and 67.",
    ),
)
