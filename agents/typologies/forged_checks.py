from agents.catalogue.reporting import ELDER, Code, Fact, Guidance, Signs, Story
from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="forged_checks",
    title="Altered or forged checks on the account",
    signals=("altered_check",),
    customer_role=Role.VICTIM,
    payee_role=Role.SUBJECT,
    codes=(Code(301), Code(904), ELDER),
    story=Story(
        suspicion="check fraud against the account holder",
        view="The checks appear to have been altered, forged or counterfeited.",
        facts=(Fact.NEW_PAYEES,),
        signs=Signs(burst_on=("check",)),
    ),
    guidance=Guidance(
        paragraphs=(
            (
                "Checks on the customer's account are stolen and altered, or copied. They show as repeated or "
                "out-of-sequence numbers, and as large sums to payees whom the customer never paid."
            ),
            (
                "Give each check's number, payee, amount and bank of deposit. Add what the customer wrote on the real "
                "check, and who bore the loss. Where it was stolen from the mail, FinCEN asks for the key term "
                "FIN-2023-MAILTHEFT."
            ),
        ),
        source=(
            "FinCEN SAR XML User Guide v1.6, items 34 and 38; FinCEN's alert on mail theft-related check fraud (2023)."
        ),
    ),
)
