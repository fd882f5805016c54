from agents.catalogue.reporting import Code, Fact, Follow, Guidance, Signs, Story
from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="card_fraud",
    title="Card fraud",
    signals=("card_testing", "declines", "cash_out"),
    marks=("card_testing",),
    customer_role=Role.VICTIM,
    codes=(Code(305),),
    story=Story(
        suspicion="card fraud",
        view="The card payments appear to be unauthorized.",
        facts=(
            Fact.BURST,
            Fact.SESSION,
        ),
        follows=(Follow.MERCHANTS,),
        signs=Signs(burst_on=("card", "cash")),
    ),
    guidance=Guidance(
        paragraphs=(
            (
                "A stolen card number is often tried with small payments, and then used for goods that are easy to "
                "sell. The cardholder is the one wronged, and a merchant is no subject merely for taking the card."
            ),
            (
                "Declined attempts count, and belong in the amount. Give the trial payments and the larger ones that "
                "followed, the merchants, and the device and IP address if known. Add whether the customer has "
                "disowned them, and who bore the loss."
            ),
        ),
        source="FinCEN SAR XML User Guide v1.6, Part I and section 9.5.",
    ),
)
