from agents.catalogue.reporting import Code, Fact, Guidance, Story, When
from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="terrorist_financing",
    title="Terrorist financing",
    signals=(),
    customer_role=Role.SUBJECT,
    laundering=True,
    codes=(Code(701), Code(812, When.ABOVE_PROFILE)),
    story=Story(
        suspicion="terrorist financing",
        view="The institution suspects that the funds may be connected with terrorist financing.",
        facts=(Fact.LISTED_COUNTRIES,),
    ),
    guidance=Guidance(
        paragraphs=(
            (
                "The sums may be small and their source lawful, so the ledger alone seldom shows it. Say what does: a "
                "list, a request from law enforcement, a public report or the customer's own words."
            ),
            "Where the matter cannot wait, telephone law enforcement as well as filing.",
        ),
        source="FinCEN SAR XML User Guide v1.6, item 33 and section 9.5.",
    ),
)
