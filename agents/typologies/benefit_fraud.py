from agents.catalogue.reporting import FRAUD_BY_CHANNEL, Code, Fact, Follow, Guidance, Story
from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="benefit_fraud",
    title="Benefit fraud",
    signals=("others_benefits",),
    marks=("others_benefits",),
    customer_role=Role.SUBJECT,
    payer_role=Role.VICTIM,
    payee_role=Role.SUBJECT,
    beneficiary_role=Role.VICTIM,
    laundering=True,
    codes=(Code(806), Code(3999, text="Government benefit fraud"), Code(905), *FRAUD_BY_CHANNEL),
    story=Story(
        suspicion="government benefit fraud",
        view="Benefits paid in other people's names suggest that the claims were made with their identities.",
        facts=(Fact.OTHER_NAMES, Fact.SHARE_PASSED_ON),
        follows=(Follow.PROCEEDS,),
    ),
    guidance=Guidance(
        paragraphs=(
            (
                "One account receives benefits or tax refunds that are made out to several other people, often from "
                "several states, and the money is soon drawn out. The agencies are victims, and so, as a rule, are "
                "the people named."
            ),
            (
                "Give each name, the agency that paid, and where the money went. Rule out a guardian, a "
                "representative payee or a joint holder first. For tax refunds, FinCEN asks for the words “tax refund "
                "fraud”."
            ),
        ),
        source="FinCEN SAR XML User Guide v1.6, items 34 and 36; FinCEN's list of advisory key terms (2014).",
    ),
)
