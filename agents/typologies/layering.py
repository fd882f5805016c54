from agents.catalogue.reporting import LAUNDERING, Code, Fact, Follow, Guidance, Story
from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="layering",
    title="Layering",
    signals=("layering", "fan_out"),
    shapes=("fan_out",),
    customer_role=Role.SUBJECT,
    payer_role=Role.SUBJECT,
    payee_role=Role.SUBJECT,
    laundering=True,
    codes=(Code(807), Code(925), *LAUNDERING),
    story=Story(
        suspicion="layering",
        view=(
            "The transfers have no apparent business purpose, and appear to put distance between the money and its "
            "origin."
        ),
        facts=(Fact.SPEED, Fact.SHARE_PASSED_ON),
        follows=(Follow.PROCEEDS, Follow.FUNDING),
    ),
    guidance=Guidance(
        paragraphs=(
            (
                "Layering puts distance between money and its origin by passing it through several accounts, often "
                "companies in several countries. Look for large sums that are split or merged and sent on nearly "
                "whole, descriptions such as loans or fees that nothing supports, and a business with few ordinary "
                "costs. In a round trip the money comes back to where it began, a little smaller and under another "
                "description."
            ),
            (
                "Follow the money one step at a time: who sent it, how long it stayed, and who received it, with each "
                "bank and country. Set the sums against the business that the customer declared. Say what was asked "
                "of the customer or of a correspondent, and what came back."
            ),
            (
                "FinCEN has no code for layering or for a round trip. The nearest are suspicious transfers, use of "
                "multiple accounts, and transactions with no apparent purpose."
            ),
        ),
        source=(
            "FinCEN's narrative guidance (2003), sufficient example 4; FinCEN SAR XML User Guide v1.6, items 36 and 38."
        ),
    ),
)
