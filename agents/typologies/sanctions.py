from agents.catalogue.reporting import Code, Fact, Guidance, Story, When
from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="sanctions",
    title="Sanctions exposure",
    signals=("watchlist", "sanctions_flag", "embargoed_country"),
    customer_role=Role.SUBJECT,
    payee_role=Role.SUBJECT,
    laundering=True,
    codes=(Code(9999, text="Sanctions or watchlist match"), Code(812, When.ABOVE_PROFILE)),
    story=Story(
        suspicion="exposure to sanctions",
        view=(
            "A match or a flag does not establish identity, but the dealings may involve a sanctioned party or country."
        ),
        facts=(Fact.LISTED_COUNTRIES,),
        incidental=True,
    ),
    guidance=Guidance(
        paragraphs=(
            (
                "Name the list, the entry and the program, and say what besides the name agrees or differs: a date of "
                "birth, an address, a bank."
            ),
            (
                "Say whether each payment was completed, rejected or blocked. This report does not replace a blocking "
                "or rejection report to OFAC."
            ),
        ),
        source="FinCEN's narrative guidance (2003).",
    ),
)
