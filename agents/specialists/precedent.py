"""The precedent specialist: how did cases like this one end?"""

import math
from collections.abc import Mapping

from agents.evidence.precedents import PRECEDENTS
from agents.panel.dossier import Dossier, Parameters, Reader
from agents.specialists.scorecard import Scorecard, ramp
from cases.lifecycle.findings import Finding, Specialist, signals_of
from sentry_site.presentation.wording import plural

CLOSE = 0.45
LEAST_PRECEDENTS = 3

# Each dimension is the largest of some signals. All are measurements of behaviour: no text, id or score goes in.
DIMENSIONS = (
    ("card",),
    ("cash", "structuring", "cash_trade"),
    ("incoming",),
    ("unusual_amount", "large_without_history"),
    ("card_testing", "declines", "cash_out", "velocity"),
    ("structuring",),
    ("rapid_movement",),
    ("fan_in", "fan_out"),
    ("layering", "cycle", "round_trip"),
    ("new_device", "contact_changed"),
    ("ring", "shared_device", "thin_ring"),
    ("account_in_fraud",),
    ("party_in_fraud", "fraud_shares_identifier", "fraud_counterparty"),
    ("proxy", "emulator", "impossible_travel", "far_from_home"),
    ("kyc_status", "kyc_flags", "new_account"),
    ("new_payee", "spree", "dormant"),
    ("category", "hard_to_follow"),
    ("above_profile",),
    ("listed_country",),
)
SHAPE_DIMENSIONS = 13
EXPLANATIONS = ("usual_turnover", "usual_fan_in", "usual_fan_out", "cash_trade", "recurring", "own_accounts", "repaid")


def behaviour(signals: Mapping[str, float]) -> list[float]:
    vector = [max([signals.get(name, 0) for name in names]) for names in DIMENSIONS]
    vector += [
        0.4 * max([signals.get(name, 0) for name in EXPLANATIONS]),
        0.2 * signals.get("known_device", 0),
        0.3 * math.log10(1 + signals.get("amount", 0)),
        0.5 * math.log10(1 + signals.get("amount_ratio", 1)),
        0.15 * math.log10(1 + signals.get("history_rows", 0)),
    ]
    return [round(value, 2) or 0 for value in vector]


def shape(vector: list[float]) -> int:
    """Which of the main dimensions stand out, as bits."""
    return sum(1 << bit for bit, value in enumerate(vector[:SHAPE_DIMENSIONS]) if value >= 0.2)


def gather(reader: Reader) -> None:
    reader.read(PRECEDENTS, _search)


def _search(dossier: Dossier) -> Parameters:
    vector = behaviour(signals_of(dossier.findings.values()))
    return {"alert": dossier.alert.id, "behaviour": vector, "shape": shape(vector)}


def assess(dossier: Dossier) -> Finding:
    card = Scorecard(Specialist.PRECEDENT, dossier)
    close = [row for row in dossier.rows(PRECEDENTS) if row.distance <= CLOSE]
    if len(close) < LEAST_PRECEDENTS:
        return card.abstain(f"Fewer than {LEAST_PRECEDENTS} like cases had a known outcome at the time.")
    frauds = sum(row.fraud for row in close)
    share = frauds / len(close)
    card.measure(precedents=len(close), precedent_fraud_share=share, precedent_distance=close[0].distance)
    text = f"Of the {plural(len(close), 'closest case')} with a known outcome, {frauds or 'none'} ended as fraud."
    if frauds:
        weight = ramp(share, (0, 0), (0.3, 0.12), (1, 0.7)) * len(close) / (len(close) + 2)
        card.concern("precedent_fraud", weight, text, [PRECEDENTS], close)
    else:
        card.clear("precedent_clean", text, [PRECEDENTS], close)
    return card.report(0.6 * len(close) / (len(close) + 3) * abs(2 * share - 1))
