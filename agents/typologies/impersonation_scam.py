from agents.catalogue.reporting import ELDER, FRAUD_BY_CHANNEL, Code, Fact, Follow, Guidance, Signs, Story
from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="impersonation_scam",
    title="Impersonation scam",
    signals=("sudden_drain",),
    customer_role=Role.VICTIM,
    payee_role=Role.SUBJECT,
    codes=(Code(3999, text="Impersonation scam"), *FRAUD_BY_CHANNEL, ELDER),
    story=Story(
        suspicion="an impersonation scam",
        view="The sudden payments suggest that the account holder was deceived into making them.",
        facts=(
            Fact.BURST,
            Fact.NEW_PAYEES,
        ),
        follows=(Follow.NEARBY, Follow.FUNDING),
        signs=Signs(
            words=("impersonat", "caller", "safe account", "secure", "warrant", "bail", "tech support", "refund"),
            sudden=True,
        ),
    ),
    guidance=Guidance(
        paragraphs=(
            (
                "A caller poses as the bank, an agency, technical support or a relative, and the customer empties "
                "their savings to a new payee, a cryptocurrency kiosk or a courier. The customer makes the payments, "
                "and is still the victim."
            ),
            (
                "Give each payment and where its money was drawn from. Add who the caller claimed to be, the numbers "
                "used, and whether a recall was asked for."
            ),
        ),
        source="FinCEN SAR XML User Guide v1.6, item 34; FinCEN advisory FIN-2022-A002.",
    ),
)
