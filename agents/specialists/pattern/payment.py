"""The payment that raised the alert, against the account's own history."""

from collections.abc import Sequence
from statistics import median

from agents.detectors.activity import DAY, before, since
from agents.evidence.activity import ALERT_TRANSACTION, Movement
from agents.evidence.identity import IDENTIFIERS, PROFILE
from agents.evidence.network import COUNTERPARTY
from agents.panel.dossier import Dossier
from agents.policy.defaults import category_name
from agents.specialists.pattern.measures import measure_payment
from agents.specialists.scorecard import Scorecard, ramp
from sentry_site.presentation.wording import day, money, plural

LEAST_HISTORY = 5
TRADER_PAYERS = 4
CHOSEN = 0.4  # what is left of a concern about a purchase that the customer plainly made
MAD_TO_DEVIATION = 1.4826
# The last days may be part of the same fraud, so they do not count as the account's habits.
EPISODE = 7 * DAY
UNKNOWN_TRANSACTION = "unknown_transaction"


def check_named_transaction(card: Scorecard) -> None:
    dossier = card.dossier
    named, row = dossier.alert.transaction, dossier.transaction
    if named and row is None:
        problem = (
            "is not on this customer's accounts"
            if dossier.rows(ALERT_TRANSACTION)
            else "the ledger lacked at the time of the alert"
        )
        text = f"The alert names transaction {named}, which {problem}."
        card.concern(UNKNOWN_TRANSACTION, 0, text, [ALERT_TRANSACTION], hard_stop=True)
    limits = dossier.policy.hard_stops.approval_limits
    # An alert that names no transaction stands for all that is under review.
    judged = [row] if row else dossier.activity.recent(dossier.activity.rows)
    if over := [one for one in judged if one.currency in limits and one.amount > limits[one.currency]]:
        one = over[-1]
        text = (
            f"{money(one.amount, one.currency)} is over the limit of "
            f"{money(limits[one.currency], one.currency)} for automatic approval."
        )
        card.concern("over_limit", 0, text, [ALERT_TRANSACTION] if row else dossier.history_names, over, hard_stop=True)


def judge_payment(card: Scorecard) -> None:
    dossier, activity = card.dossier, card.dossier.activity
    if (row := dossier.transaction or _stand_in(dossier)) is None:
        return
    outgoing = row.from_account in activity.accounts
    card.measure(
        amount=float(row.amount),
        incoming=not outgoing,
        declined=row.status == "declined",
        card=row.channel == "card",
        cash=row.channel == "cash",
    )
    measure_payment(card, row)
    if outgoing and row.to_account in activity.accounts:
        text = f"{money(row.amount, row.currency)} moved between the customer's own accounts."
        card.clear("own_accounts", text, dossier.history_names, [row])
        return
    if dossier.pays_own_name and (dossier.alert.device is None or _is_present(dossier)):
        text = f"{money(row.amount, row.currency)} went to an account held in the customer's own name."
        card.clear("own_accounts", text, [COUNTERPARTY, PROFILE])
        return
    earlier = before(activity.debits if outgoing else activity.credits, row.occurred_at - EPISODE)
    party = activity.counterparty(row)
    same_party = [one for one in earlier if (one.to_account if outgoing else one.from_account) == party]
    card.measure(times_paid=len(same_party))
    alike = [one for one in same_party if one.currency == row.currency and one.amount * 3 >= row.amount * 2]
    _judge_amount(card, row, earlier, usual=len(alike) >= 2, known_party=bool(party and same_party))
    if party and len(alike) >= 2:
        text = (
            f"{money(row.amount, row.currency)} {'to' if outgoing else 'from'} {dossier.name_of(party)} is like "
            f"{plural(len(alike), 'earlier payment')} since {day(alike[0].occurred_at)}."
        )
        card.clear("recurring", text, dossier.history_names, alike[-6:])
    elif outgoing:
        _judge_novelty(card, row, earlier, new_payee=bool(party and not same_party))


def _stand_in(dossier: Dossier) -> Movement | None:
    """For an alert that names no transaction: the largest unusual one of the last days, with payments out first."""
    activity = dossier.activity
    rows = [row for side in (activity.debits, activity.credits) for row in since(side, dossier.raised_at - EPISODE)]

    def weight(row: Movement) -> float:
        size = activity.size(row.amount, row.currency) or float(row.amount)
        return size / 4 if row.to_account in activity.accounts else size

    return max(activity.unusual(rows) or rows, key=weight, default=None)


def _is_present(dossier: Dossier) -> bool:
    alert = dossier.alert
    return dossier.is_settled("device", alert.device) and not (alert.emulator or alert.impossible_travel)


def _customer_chose(dossier: Dossier, row: Movement) -> bool:
    """Their own device clears a purchase, but not a large transfer to a stranger, which is how a scam looks."""
    trades = any(payee.recent_payers >= TRADER_PAYERS for payee in dossier.rows(COUNTERPARTY))
    purchase = row.channel in ("card", "check") or trades or not dossier.activity.at_least(row, 1500)
    return _is_present(dossier) and purchase and row.channel != "crypto"


def _judge_amount(
    card: Scorecard, row: Movement, earlier: Sequence[Movement], *, usual: bool, known_party: bool
) -> None:
    dossier, activity = card.dossier, card.dossier.activity
    peers = [one for one in earlier if one.currency == row.currency]
    if len(same_channel := [one for one in peers if one.channel == row.channel]) >= LEAST_HISTORY:
        peers = same_channel
    amount, shown = float(row.amount), money(row.amount, row.currency)
    if len(peers) < (LEAST_HISTORY if row.from_account in activity.accounts else 2):
        if not usual and activity.at_least(row, 2000) and (dossier.times_declared or 2) > 1:
            weight = ramp(activity.size(row.amount, row.currency) or 0, (2000, 0.15), (10_000, 0.32), (100_000, 0.5))
            weight *= 0.8 if row.to_account in activity.accounts else 1
            text = (
                f"{shown} is large, and the account has {plural(len(peers), 'earlier transaction')} to compare it with."
            )
            card.concern("large_without_history", weight, text, dossier.history_names, [row], family="size")
        return
    amounts = sorted([float(one.amount) for one in peers])
    middle = median(amounts) or amounts[-1] or 1.0
    deviation = max(MAD_TO_DEVIATION * median([abs(one - middle) for one in amounts]), middle / 10)
    # The second largest, so that one earlier outlier does not make anything normal.
    high = max(amounts[-2 if len(amounts) >= 20 else -1], middle)
    card.measure(amount_ratio=amount / middle, amount_z=(amount - middle) / deviation, amount_to_high=amount / high)
    typical = f"the account's median of {money(middle, row.currency)} over {plural(len(peers), 'transaction')}"
    if usual:
        return
    if amount < high * 1.2 or (amount < middle * activity.settings.unusual_multiple and amount < high * 2):
        text = f"{shown} is in keeping with {typical}, which range up to {money(amounts[-1], row.currency)}."
        card.clear("usual_amount", text, dossier.history_names, [row])
        return
    weight = ramp(amount / high, (1.2, 0.12), (3, 0.3), (10, 0.42), (100, 0.55), (1000, 0.8))
    weight *= (0.6 if known_party else 1) * ramp(activity.size(row.amount, row.currency) or 1000, (100, 0.5), (800, 1))
    if row.to_account in activity.accounts:
        weight *= 0.55  # money that arrives and stays harms nobody yet
    elif _customer_chose(dossier, row):
        weight *= CHOSEN
        card.clear("customer_present", "The payment came from a device that the customer has long used.", [IDENTIFIERS])
    text = f"{shown} is {amount / middle:,.1f} times {typical}."
    card.concern("unusual_amount", weight, text, dossier.history_names, [row], family="size")


def _judge_novelty(card: Scorecard, row: Movement, earlier: Sequence[Movement], *, new_payee: bool) -> None:
    dossier, activity = card.dossier, card.dossier.activity
    card.measure(first_payment=new_payee)
    if not activity.at_least(row, 100):
        return
    present = CHOSEN if _customer_chose(dossier, row) else 1
    if new_payee and len(earlier) >= LEAST_HISTORY:
        size = activity.size(row.amount, row.currency) or 500
        weight = ramp(size, (100, 0.04), (500, 0.16), (3000, 0.22)) * (0.6 if row.channel == "card" else 1)
        text = f"{dossier.name_of(row.to_account)} had not been paid in {plural(len(earlier), 'earlier payment')}."
        card.concern("new_payee", weight * present, text, dossier.history_names, [row], family="strangers")
    weights = activity.settings.category_weights
    crypto = row.channel == "crypto"
    if risk := weights.get("6051" if crypto else (row.mcc or "").zfill(4), 0):
        category = "crypto" if crypto else category_name(row.mcc or "")
        if before_now := [one for one in earlier if (one.channel == "crypto" if crypto else one.mcc == row.mcc)]:
            if len(before_now) >= 2:
                text = (
                    f"The account has paid for {category} {len(before_now)} times "
                    f"since {day(before_now[0].occurred_at)}."
                )
                card.clear("usual_category", text, dossier.history_names, before_now[-6:])
                return
            risk /= 2
        text = (
            f"The account has {'only once' if before_now else 'not'} paid for "
            f"{category} before, and the policy weighs it as risky."
        )
        card.concern("category", risk * 0.4 * (1 if risk >= 0.8 else present), text, dossier.history_names, [row])
