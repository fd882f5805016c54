from agents.catalogue.reporting import Code, Fact, Follow, Guidance, Story, When
from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="check_fraud",
    title="Deposit of altered or false checks",
    signals=("returned_deposit", "large_check"),
    marks=("returned_deposit",),
    shapes=("large_check",),
    customer_role=Role.SUBJECT,
    payer_role=Role.VICTIM,
    payee_role=Role.SUBJECT,
    laundering=True,
    codes=(Code(301), Code(320, When.ACH)),
    story=Story(
        suspicion="check fraud",
        view="The money appears to have been drawn out before the deposits were returned unpaid.",
        facts=(Fact.SPEED, Fact.SHARE_PASSED_ON),
        follows=(Follow.PROCEEDS,),
    ),
    guidance=Guidance(
        paragraphs=(
            (
                "A stolen, altered or counterfeit check is deposited, and the money is taken out before the check "
                "comes back. The maker of the check is a victim. A depositor who was told to send money on may be one "
                "too, so ask."
            ),
            (
                "Give each check's number, maker, branch and reason for return, and what left in between. Enter what "
                "was not recovered as the institution's loss. Where the check was stolen from the mail, FinCEN asks "
                "for the key term FIN-2023-MAILTHEFT."
            ),
        ),
        source=(
            "FinCEN SAR XML User Guide v1.6, items 34 and 67; FinCEN's alert on mail theft-related check fraud (2023)."
        ),
    ),
)
