from agents.catalogue.reporting import FRAUD_BY_CHANNEL, LAUNDERING, Code, Fact, Follow, Guidance, Story
from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="compromise_proceeds",
    title="Proceeds of email compromise",
    signals=("misdirected_payment",),
    customer_role=Role.SUBJECT,
    payer_role=Role.VICTIM,
    payee_role=Role.SUBJECT,
    laundering=True,
    codes=(Code(3999, text="Business email compromise", key_term="BEC FRAUD"), *FRAUD_BY_CHANNEL, *LAUNDERING),
    story=Story(
        suspicion="the receipt of proceeds of business email compromise",
        view=(
            "The credits appear to have been meant for someone else, and to have been moved on before they could be "
            "recalled."
        ),
        facts=(Fact.OTHER_NAMES, Fact.SPEED, Fact.SHARE_PASSED_ON),
        follows=(Follow.PROCEEDS,),
    ),
    guidance=Guidance(
        paragraphs=(
            (
                "A company's payment arrives in an account that is new, quiet or held in another name than the "
                "payment bears, and leaves at once. The sender is the victim. The holder may be a mule."
            ),
            (
                "Give the sender, the beneficiary's name as written on the payment, its memo, and each payment "
                "onward. Add any recall or notice from the sending bank, and what was frozen."
            ),
        ),
        source="FinCEN advisories FIN-2016-A003 and FIN-2019-A005 on email compromise fraud.",
    ),
)
