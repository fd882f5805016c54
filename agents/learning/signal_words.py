"""Measurements in plain words. A signal of the catalogue has its own title."""

from agents.catalogue.signal import title_of

_OUTCOMES = {
    "outcomes": "known outcomes on {}",
    "clean_days": "days since a legitimate outcome on {}",
    "frauds": "confirmed frauds on {}",
    "fraud_days": "days since the last confirmed fraud on {}",
    "spell_days": "days since the present spell of fraud began on {}",
    "spell_pairs": "different parties to the present spell of fraud on {}",
    "clean_since": "legitimate outcomes since the last fraud on {}",
    "clean_in_spell": "legitimate outcomes during the present spell of fraud on {}",
    "least_fraud": "the smallest recent fraud on {}",
    "streak": "frauds in a row on {}",
    "streak_days": "days since the unbroken run of fraud began on {}",
    "streak_pairs": "different parties to the unbroken run of fraud on {}",
    "streak_least": "the smallest fraud of the unbroken run on {}",
}

_SPREAD = {
    "least": "the smallest of the payments {}",
    "median": "the median of the payments {}",
    "largest": "the largest of the payments {}",
    "gap_hours": "the usual hours between payments {}",
    "span_days": "days from the first to the last of the payments {}",
    "once_share": "the share of one-time parties among payments {}",
    "same_share": "the share of the commonest amount among payments {}",
}

WORDS = {
    f"{whose}_{name}": words.format(party)
    for whose, party in (("account", "the account"), ("party", "the other party"))
    for name, words in _OUTCOMES.items()
}
WORDS |= {
    f"{side}_{name}": words.format(way)
    for side, way in (("in", "received"), ("out", "made"))
    for name, words in _SPREAD.items()
}
WORDS |= {
    "account_days": "days since the account was opened",
    "active_days": "days since the account's first transaction",
    "amount": "the amount",
    "amount_ratio": "the amount as a multiple of the account's median",
    "amount_to_high": "the amount as a multiple of the account's usual high",
    "amount_z": "the amount's distance from the account's median, in deviations",
    "anomaly": "the composite anomaly score",
    "calm_since_spike": "ordinary payments since the last unusually large one",
    "card": "being a card payment",
    "card_sharers": "other accounts on the same cards",
    "cards": "cards on the account",
    "cash": "being cash",
    "chain_hops": "hops in the longest chain",
    "chains": "chains that pass money on",
    "credits": "payments received",
    "day_count": "payments in 24 hours",
    "day_count_ratio": "payments in 24 hours, against the busiest earlier day",
    "day_total": "the total over 24 hours",
    "debits": "payments made",
    "declined": "having been declined",
    "declines_seen": "declined attempts",
    "device_sharers": "other accounts on the same devices",
    "devices": "devices on the account",
    "distance_km": "kilometres from home",
    "fan_in_parties": "new senders",
    "fan_out_parties": "new payees",
    "first_payment": "being the first payment to this payee",
    "first_spike_days": "days since the first recent large payment",
    "held_hours": "the usual hours from a credit to the next debit",
    "history_days": "days of history",
    "history_rows": "transactions in the history",
    "hour": "the hour of the day",
    "hour_count": "payments in an hour",
    "hours_since_last": "hours since the payment before",
    "incoming": "being money received",
    "large_frauds": "recent frauds far above the account's usual amount",
    "first_large_fraud_days": "days since the first recent large fraud",
    "last_large_fraud_days": "days since the last large fraud",
    "last_spike_days": "days since the last unusually large payment",
    "mutual_parties": "counterparties that both pay and are paid",
    "nearby_fraud_days": "days since fraud was confirmed nearby",
    "nearby_frauds": "confirmed frauds nearby",
    "new_identifiers": "cards, devices or contacts added in a week",
    "newest_identifier_days": "days since a card, device or contact was added",
    "oldest_identifier_days": "days since the first card, device or contact was seen",
    "pace_to_older": "this week's pace, against the older baseline",
    "party_days": "days since the other party was first paid",
    "party_calm_days": "days since the last unreported payment before the other party's latest fraud",
    "party_first_ordinary_days": "days since the first fraud at the other party for an ordinary amount",
    "party_last_ordinary_days": "days since the last fraud at the other party for an ordinary amount",
    "party_least_multiple": "the least fraud at the other party, as a multiple of its payer's median",
    "party_ordinary_frauds": "frauds at the other party for amounts ordinary to their payers",
    "party_run": "payments in a row to the other party that were reported as fraud",
    "party_run_days": "days since every payment to the other party began to be reported as fraud",
    "party_unreported": "unreported payments to the other party since its last fraud",
    "party_unreported_days": "days since a payment to the other party went unreported",
    "party_identifiers": "cards, devices and contacts of the other party",
    "party_payers": "recent payers of the other party",
    "party_payments": "recent payments to the other party",
    "party_shares": "identifiers shared with the other party",
    "pass_throughs": "episodes of money passing straight through",
    "payees": "different payees",
    "payers": "different payers",
    "peak_to_older": "the largest recent payment, against the older baseline",
    "precedent_distance": "distance to the nearest similar case",
    "precedent_fraud_share": "the share of similar cases that were fraud",
    "precedents": "similar cases",
    "probes": "small or declined card attempts in a burst",
    "probes_declined": "declines in a burst",
    "quiet_days": "the longest recent gap in activity, in days",
    "ring_size": "customers that share an identifier",
    "ring_tie": "the strength of ties to strangers",
    "rules_risk": "the combined weight of the concerns",
    "share_out": "the share of turnover that went out",
    "spikes": "unusually large payments lately",
    "times_declared": "30 days' volume as a multiple of the expected activity",
    "times_paid": "earlier payments with this party",
    "to_older": "the amount, against the older baseline",
    "total_in": "the total received",
    "total_out": "the total paid",
    "unanswered_risk": "the risk from what the monitoring model cannot see",
    "usual_amount_size": "the account's usual amount",
    "month_total": "the total over 30 days",
    "week_total": "the total over a week",
    "learned_risk": "the monitoring model's risk",
    "week_count": "payments in a week",
    "week_credits": "payments received in a week",
    "week_to_older": "this week's average amount, against the older baseline",
    "whole_amount": "being a whole amount",
    "whole_share": "the share of whole amounts",
    "zero_share": "the share of transactions for nothing",
}


def name_of(signal: str) -> str:
    return WORDS.get(signal) or title_of(signal)


def with_value(signal: str, value: float) -> str:
    words = name_of(signal)
    if words.startswith(("being", "having")):
        return words if value else f"not {words}"
    return f"{words} ({figure(value)})"


def figure(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
