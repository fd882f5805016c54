from agents.catalogue.reporting import ELDER, FRAUD_BY_CHANNEL, Code, Fact, Follow, Guidance, Signs, Story
from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="account_takeover",
    title="Account takeover",
    signals=("takeover", "new_device", "contact_changed", "impossible_travel", "emulator"),
    marks=("takeover", "impossible_travel", "emulator"),
    customer_role=Role.VICTIM,
    payee_role=Role.SUBJECT,
    codes=(Code(920, key_term="account takeover fraud"), *FRAUD_BY_CHANNEL, ELDER),
    story=Story(
        suspicion="account takeover fraud",
        view="The payments appear to be unauthorized, and suggest that someone else gained access to the account.",
        facts=(Fact.BURST, Fact.SESSION, Fact.NEW_PAYEES),
        follows=(Follow.NEARBY, Follow.FUNDING),
        signs=Signs(burst_on=("p2p", "ach", "wire", "crypto", "other")),
    ),
    guidance=Guidance(
        paragraphs=(
            (
                "Someone other than the holder gets into the account, often after changing its phone number or email "
                "address, and pays new payees. The holder is the one wronged. Those who received the money are the "
                "subjects."
            ),
            (
                "Give the device and IP address, each change of contact details, and the declined attempts as well as "
                "the payments. Add whether the customer has disowned them, and who bore the loss."
            ),
        ),
        source="FinCEN advisory FIN-2011-A016 on account takeover.",
    ),
)
