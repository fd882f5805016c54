from agents.catalogue.reporting import Code, Fact, Guidance, Story, When
from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="human_trafficking",
    title="Human trafficking",
    signals=(),
    customer_role=Role.SUBJECT,
    laundering=True,
    codes=(Code(927, key_term="HUMAN TRAFFICKING FIN-2020-A008"), Code(910, When.SEVERAL_BRANCHES)),
    story=Story(
        suspicion="human trafficking",
        view="Repeated lodging and advertising charges, followed by cash deposits, may indicate human trafficking.",
        facts=(Fact.AFTER_STAYS,),
    ),
    guidance=Guidance(
        paragraphs=(
            (
                "Lodging and classified advertising are paid for again and again, and cash is deposited soon after "
                "each stay, often at night and in different towns. No single one of these shows trafficking."
            ),
            "The holder, or those who send them money, may be the ones exploited. A victim is never a subject.",
        ),
        source="FinCEN SAR XML User Guide v1.6, item 38; FinCEN's advisories FIN-2014-A008 and FIN-2020-A008.",
    ),
)
