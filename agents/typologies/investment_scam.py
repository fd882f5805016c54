from agents.catalogue.reporting import ELDER, FRAUD_BY_CHANNEL, Code, Fact, Follow, Guidance, Signs, Story, When
from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="investment_scam",
    title="Investment scam",
    signals=("investment_payments",),
    customer_role=Role.VICTIM,
    payee_role=Role.SUBJECT,
    codes=(
        Code(3999, When.CRYPTO, text="Pig butchering", key_term="FIN-2023-PIGBUTCHERING"),
        Code(3999, text="Investment scam"),
        *FRAUD_BY_CHANNEL,
        ELDER,
    ),
    story=Story(
        suspicion="an investment scam",
        view="The payments suggest that the account holder was deceived into paying into a false investment.",
        facts=(Fact.NEW_PAYEES, Fact.GROWTH),
        follows=(Follow.NEARBY, Follow.FUNDING),
        signs=Signs(
            words=("invest", "trading", "crypto", "usdt", "forex", "platform", "mining", "margin", "yield"),
            sudden=False,
            to_firms=True,
        ),
    ),
    guidance=Guidance(
        paragraphs=(
            (
                "A small first payment is followed by larger ones, to companies or exchanges that change along the "
                "way. The victim sells investments or borrows to go on, and is at last asked for a fee or a tax."
            ),
            (
                "Give the payments in order, each beneficiary and bank, and the loans or savings that paid for them. "
                "Add the platform's name and address, any wallet addresses, and how the customer was approached."
            ),
        ),
        source="FinCEN alert FIN-2023-Alert005 on virtual currency investment scams.",
    ),
)
