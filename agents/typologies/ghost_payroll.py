from agents.catalogue.reporting import FRAUD_BY_CHANNEL, Code, Fact, Guidance, Story
from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="ghost_payroll",
    title="Ghost payroll",
    signals=("ghost_payroll",),
    marks=("ghost_payroll",),
    customer_role=Role.SUBJECT,
    payer_role=Role.VICTIM,
    laundering=True,
    codes=(Code(903), Code(3999, text="Payroll fraud"), *FRAUD_BY_CHANNEL),
    story=Story(
        suspicion="payroll fraud",
        view=(
            "Wages in several names that reach one account suggest employees who do not exist or no longer work there."
        ),
        facts=(Fact.OTHER_NAMES,),
    ),
    guidance=Guidance(
        paragraphs=(
            (
                "Wages for people who do not exist, or have left, are paid into an account of someone who can change "
                "the payroll. The employer is the victim."
            ),
            (
                "Give each name and its total, and the holder's tie to the employer. Rule out a family that shares "
                "one account."
            ),
        ),
        source="FinCEN SAR XML User Guide v1.6, items 34 and 38.",
    ),
)
