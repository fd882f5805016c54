from agents.catalogue.reporting import Code, Fact, Follow, Guidance, Story, When
from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="human_trafficking",
    title="Human trafficking",
    signals=(),
    customer_role=Role.SUBJECT,
    payer_role=Role.VICTIM,
    laundering=True,
    codes=(Code(927, key_term="HUMAN TRAFFICKING FIN-2020-A008"), Code(910, When.SEVERAL_BRANCHES)),
    story=Story(
        suspicion="human trafficking",
        view="The pattern of the credits is consistent with the collection of other people's earnings.",
        facts=(Fact.AFTER_STAYS,),
        follows=(Follow.PROCEEDS,),
    ),
    guidance=Guidance(
        paragraphs=(
            (
                "Lodging and classified advertising are paid for again and again, and cash is deposited soon after "
                "each stay, often at night and in different towns. No single one of these shows trafficking."
            ),
            "In forced labor, several people hand most of their wages to one person, for passage, papers or a debt.",
            "The holder, or those who send them money, may be the ones exploited. A victim is never a subject.",
        ),
        source="FinCEN SAR XML User Guide v1.6, item 38; FinCEN's advisories FIN-2014-A008 and FIN-2020-A008.",
    ),
)
