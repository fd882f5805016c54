from agents.catalogue.reporting import LAUNDERING, Code, Fact, Follow, Guidance, Story, When
from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="structuring",
    title="Structuring",
    signals=("structuring", "group_structuring"),
    customer_role=Role.SUBJECT,
    laundering=True,
    codes=(Code(114), Code(807, When.CASH_ON_SEVERAL_ACCOUNTS), Code(910, When.SEVERAL_BRANCHES), *LAUNDERING),
    story=Story(
        suspicion="structuring",
        view="The amounts and timing of the cash transactions appear consistent with structuring.",
        facts=(Fact.UNDER_THRESHOLD,),
        follows=(Follow.PROCEEDS, Follow.FUNDING),
    ),
    guidance=Guidance(
        paragraphs=(
            (
                "Structuring is dividing cash so that no one transaction is reported. In the US, cash in or out of "
                "more than $10,000 in a business day calls for a currency transaction report. The parts may be of any "
                "size, and may be spread over days, branches or one customer's accounts. It concerns cash only: a "
                "wire of $9,900 is not structuring."
            ),
            (
                "An amount near the threshold is not by itself a reason to report. What matters is a reason to "
                "suspect that the report was being avoided: repetition, several visits in a day, or cash that the "
                "customer's work does not explain."
            ),
            (
                "Give each date and amount, the total, how this compares with the customer's earlier use of cash, and "
                "where the money went next. Add what the ledger does not hold: what was said at the counter, and "
                "whether any currency transaction report was filed."
            ),
        ),
        source=(
            "Interagency frequently asked questions on suspicious activity reports (9 October 2025), question 1; "
            "FinCEN's narrative guidance (2003), sufficient examples 1 to 3."
        ),
    ),
)
