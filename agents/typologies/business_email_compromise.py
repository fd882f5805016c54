from agents.catalogue.reporting import FRAUD_BY_CHANNEL, Code, Fact, Guidance, Story
from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="business_email_compromise",
    title="Business email compromise",
    signals=("lookalike_payee", "first_large_wire"),
    marks=("lookalike_payee",),
    customer_role=Role.VICTIM,
    payee_role=Role.SUBJECT,
    codes=(Code(3999, text="Business email compromise", key_term="BEC FRAUD"), *FRAUD_BY_CHANNEL),
    story=Story(
        suspicion="business email compromise",
        view=(
            "The payment instructions appear to have been false, and the money appears to have gone to an account "
            "that the real payee does not hold."
        ),
        facts=(Fact.NEW_PAYEES,),
    ),
    guidance=Guidance(
        paragraphs=(
            (
                "A false message, which seems to come from a supplier or a manager, sends a real payment to another "
                "account. The payee often bears the supplier's name or one close to it. The real supplier is no "
                "subject."
            ),
            (
                "Give the payment, the account and bank that received it, and how the supplier was paid before. Add "
                "the email addresses, the dates of the messages, and whether a recall was asked for. Recovery is "
                "likeliest within a day."
            ),
        ),
        source="FinCEN advisories FIN-2016-A003 and FIN-2019-A005 on email compromise fraud.",
    ),
)
