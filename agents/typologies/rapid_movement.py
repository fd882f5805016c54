from agents.catalogue.reporting import LAUNDERING, Code, Fact, Follow, Guidance, Story
from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="rapid_movement",
    title="Rapid movement",
    signals=("rapid_movement", "hard_to_follow", "cash_sent_on"),
    shapes=("rapid_movement", "hard_to_follow", "cash_sent_on"),
    customer_role=Role.SUBJECT,
    laundering=True,
    codes=(Code(925), *LAUNDERING),
    story=Story(
        suspicion="rapid movement of funds",
        view="The speed of the activity suggests the use of a pass-through account.",
        facts=(Fact.SPEED, Fact.SHARE_PASSED_ON),
        follows=(Follow.PROCEEDS, Follow.FUNDING),
    ),
    guidance=Guidance(
        paragraphs=(
            (
                "Money that leaves within hours or days of arriving, in nearly the same amount, suggests that the "
                "account is a conduit and that the holder has no use of their own for the funds. It weighs more when "
                "the sums are far above the customer's profile, the parties are new, or a small and regular part "
                "stays behind."
            ),
            (
                "Pair each credit with the payments that followed it, and give both dates and both amounts. Give the "
                "totals in and out for each currency."
            ),
            (
                "Speed alone is ordinary for payroll, escrow, a house purchase or a move between the customer's own "
                "accounts. Say why none of these fits."
            ),
        ),
        source="FinCEN's narrative guidance (2003), sufficient examples 2 to 4.",
    ),
)
