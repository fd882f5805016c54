from agents.catalogue.reporting import ELDER, FRAUD_BY_CHANNEL, Code, Fact, Follow, Guidance, Signs, Story
from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="romance_scam",
    title="Romance scam",
    signals=("growing_payments",),
    customer_role=Role.VICTIM,
    payee_role=Role.SUBJECT,
    codes=(Code(3999, text="Romance scam"), *FRAUD_BY_CHANNEL, ELDER),
    story=Story(
        suspicion="a romance scam",
        view="The payments suggest that the account holder was deceived by someone who had won their trust.",
        facts=(Fact.NEW_PAYEES, Fact.GROWTH),
        follows=(Follow.NEARBY, Follow.FUNDING),
        signs=Signs(
            words=("romance", "dating", "love", "honey", "darling", "fianc", "flight", "customs", "surgery"),
            sudden=False,
            to_firms=False,
        ),
    ),
    guidance=Guidance(
        paragraphs=(
            (
                "Someone met online asks for small sums and then larger ones, for a journey, a hospital or a customs "
                "fee. The payees are often mules, and change over time. The customer may defend the payments, and is "
                "still the victim."
            ),
            (
                "Give the payments in order with their memos, each beneficiary and bank, and the savings or loans "
                "that paid for them. Add the name that the customer was given, and how they met."
            ),
        ),
        source="FinCEN SAR XML User Guide v1.6, item 34; FinCEN advisory FIN-2022-A002.",
    ),
)
