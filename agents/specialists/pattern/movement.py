"""What the period under review adds up to: cash, money in and out, and volume against the declared profile."""

from agents.detectors.activity import Activity, by_currency, span, total
from agents.detectors.cash import find_structuring, is_cash_trade
from agents.detectors.flows import find_pass_throughs, hard_to_follow
from agents.evidence.activity import Movement
from agents.evidence.identity import PROFILE
from agents.evidence.network import COUNTERPARTY
from agents.specialists.habits import habit
from agents.specialists.scorecard import Scorecard, ramp, sums
from sentry_site.presentation.wording import duration, listed, money, plural


def judge_structuring(card: Scorecard) -> None:
    dossier = card.dossier
    for found in find_structuring(dossier.activity):
        rows, currency = found.rows, found.rows[0].currency
        least, most = (money(pick(row.amount for row in rows), currency) for pick in (min, max))
        accounts = len({row.to_account if found.deposits else row.from_account for row in rows})
        amounts = least if least == most else f"{least} to {most}"
        text = (
            f"{len(rows)} cash {'deposits' if found.deposits else 'withdrawals'} of {amounts} "
            f"in {duration(span(rows))}{f', across {accounts} accounts,' if accounts > 1 else ''} came to {sums(rows)}"
        )
        if dossier.within_profile and is_cash_trade(dossier.activity, found):
            card.clear(
                "cash_trade", f"{text}, in line with the account's cash in earlier months.", dossier.history_names, rows
            )
        else:
            weight = ramp(len(rows) + found.just_under, (2, 0.45), (6, 0.7), (14, 0.9))
            text += f", and none was over the {money(found.threshold, currency)} reporting threshold."
            card.concern("structuring", weight, text, dossier.history_names, rows, hard_stop=True)


def judge_new_cash(card: Scorecard) -> None:
    """Cash that falls short of structuring is still worth a question on an account that never took any."""
    dossier, activity = card.dossier, card.dossier.activity
    cash = [row for row in activity.transfers_in if row.channel == "cash" and activity.at_least(row, 2000)]
    if (
        len(cash) >= 2
        and "structuring" not in card.signals
        and not activity.baseline(cash)
        and activity.baseline(activity.rows)
    ):
        text = f"{len(cash)} cash deposits came to {sums(cash)}, on an account that had taken none of that size."
        card.concern("new_cash", 0.33, text, dossier.history_names, cash)


def _passed_through(activity: Activity) -> list[Movement]:
    return [row for episode in find_pass_throughs(activity) for row in episode.credits]


def judge_rapid_movement(card: Scorecard) -> None:
    dossier, activity = card.dossier, card.dossier.activity
    if not (episodes := find_pass_throughs(activity)):
        return
    credits = [row for episode in episodes for row in episode.credits]
    debits = [row for episode in episodes for row in episode.debits]
    longest = max(episode.debits[-1].occurred_at - episode.credits[0].occurred_at for episode in episodes)
    times = f" again in {len(episodes)} episodes, each" if len(episodes) > 1 else ""
    text = f"{sums(credits)} came in and {sums(debits)} left{times} within {duration(longest)}"
    if usual := habit(dossier, credits, _passed_through):
        card.clear("usual_turnover", f"{text}, {usual}.", dossier.history_names, [*credits, *debits])
        return
    known_payers = {row.from_account for row in activity.baseline(activity.credits)} - {None}
    saved = dossier.pays_own_name and all(row.to_account == dossier.other_party for row in debits)
    if saved and all(row.from_account in known_payers for row in credits):
        text += ", from a payer that the account knows to another account in the customer's name."
        card.clear("usual_turnover", text, [*dossier.history_names, COUNTERPARTY], [*credits, *debits])
        return
    card.measure(pass_throughs=len(episodes))
    weight = ramp(len(episodes), (1, 0.36), (2, 0.55), (4, 0.7))
    if not any(activity.at_least(row, 1500) for row in (*credits, *debits)) and len(episodes) == 1:
        weight *= 0.7
    card.concern("rapid_movement", weight, f"{text}.", dossier.history_names, [*credits, *debits])
    if hidden := [row for row in debits if hard_to_follow(row)]:
        text = f"{sums(hidden)} that had just come in left {_exits(hidden)}, where it is hard to follow."
        left = by_currency(debits)
        share = max(total(rows) / (total(left[currency]) or 1) for currency, rows in by_currency(hidden).items())
        card.concern(
            "hard_to_follow", ramp(float(share), (0.1, 0.05), (0.5, 0.42)), text, dossier.history_names, hidden
        )


def _exits(rows: list[Movement]) -> str:
    ways = {"cash": "as cash", "crypto": "as crypto", "card": "as cash-like purchases"}
    return listed(sorted({ways.get(row.channel or "", "the country") for row in rows}))


def judge_profile(card: Scorecard) -> None:
    dossier = card.dossier
    times, declared = dossier.times_declared, dossier.profile.expected_monthly_volume
    card.measure(times_declared=times)
    if times is None or declared is None or dossier.within_profile:
        return
    rows = dossier.month_of_activity
    weight = ramp(times / dossier.policy.detection.profile_multiple, (1, 0.15), (2, 0.35), (5, 0.55))
    # One large payment, such as a car or an inheritance, is judged as a payment and not again as a month's volume.
    if (total(rows) - max(row.amount for row in rows)) / declared < dossier.policy.detection.profile_multiple * 0.7:
        weight *= 0.4
    occupation = f" (occupation: {dossier.profile.occupation})" if dossier.profile.occupation else ""
    text = (
        f"{sums(rows)} moved in 30 days, {times:,.1f} times the {money(declared, rows[0].currency)} a month "
        f"that the customer declared{occupation}."
    )
    card.concern("above_profile", weight, text, [*dossier.history_names, PROFILE], rows, family="size")


def judge_round_amounts(card: Scorecard) -> None:
    dossier, activity = card.dossier, card.dossier.activity
    transfers = activity.unusual(
        [*activity.recent(activity.transfers_in), *activity.recent(activity.transfers_out)], dollars=1000
    )
    rounded = [row for row in transfers if row.amount and not row.amount % 500]
    if len(rounded) >= 3 and 2 * len(rounded) > len(transfers):
        text = f"{len(rounded)} of {plural(len(transfers), 'large transfer')} were round sums, as invoices seldom are."
        card.concern("round_amounts", 0.08, text, dossier.history_names, rounded)
