"""What would settle an escalated case: the next step that an investigator would take for each concern."""

from collections.abc import Sequence

from cases.lifecycle.findings import Finding, FindingState

CONCERNS_BY_STEP = {
    "Check the name, birth date and address against the sanctions entry. If it is them, block and report.": (
        "sanctions_flag watchlist"
    ),
    "Get the transaction from whoever sent the alert, then ask the transaction pattern specialist again.": (
        "unknown_transaction"
    ),
    "Confirm the source of the funds and the purpose of a payment this large.": "over_limit large_without_history",
    "Ask where the cash came from, and why it came in parts. Do not mention the reporting threshold.": (
        "structuring new_cash"
    ),
    "Ask the cardholder whether they know these merchants, and whether they still have the card.": (
        "card_testing declines cash_out velocity"
    ),
    "Ask the customer, on a number held before this alert, whether they made the payment.": (
        "unusual_amount new_payee category dormant new_device emulator proxy impossible_travel far_from_home "
        "contact_changed spree"
    ),
    "Ask for proof of income or turnover, and update the declared profile if it holds.": "above_profile",
    "Ask who the counterparties are and what the payments were for, and see invoices or contracts.": (
        "rapid_movement hard_to_follow fan_in fan_out listed_country"
    ),
    "Find out who owns the accounts that the money passed through, and whether they are connected.": (
        "layering cycle round_trip fraud_on_trail"
    ),
    "See identity documents for this customer and those who share their details.": (
        "ring thin_ring shared_device fraud_shares_identifier"
    ),
    "Complete the KYC checks, and resolve what they flagged.": "kyc_status kyc_flags new_account",
    "Read the earlier fraud outcomes, and see whether this payment follows the same course.": (
        "account_in_fraud party_in_fraud fraud_counterparty"
    ),
    "Open the closest precedents, and see what told fraud from the rest.": "precedent_fraud",
}
STEPS = {code: step for step, codes in CONCERNS_BY_STEP.items() for code in codes.split()}


def settling_steps(findings: Sequence[Finding], limit: int = 3) -> list[str]:
    failed = [one.specialist.label.lower() for one in findings if one.state is FindingState.FAILED]
    concerns = [reason for one in findings for reason in one.reasons if reason.hard_stop or reason.weight >= 0.1]
    concerns.sort(key=lambda reason: (not reason.hard_stop, -reason.weight))
    steps = [f"Ask the {name} specialist again." for name in failed]
    steps += [STEPS[reason.code] for reason in concerns if reason.code in STEPS]
    return list(dict.fromkeys(steps))[:limit] or [
        "Load the account's history or profile, and ask the specialists again."
    ]
