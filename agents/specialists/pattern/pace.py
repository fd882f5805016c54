"""How fast the account is being used: bursts, card testing, and waking from sleep."""

from datetime import timedelta
from itertools import pairwise

from agents.detectors.activity import DAY, before, busiest, leading_up, since, span, total
from agents.detectors.cards import PROBE_DOLLARS, find_card_testing
from agents.detectors.sprees import WEEK, find_spree
from agents.evidence.activity import HISTORY_DAYS
from agents.evidence.identity import PROFILE
from agents.specialists.scorecard import Scorecard, ramp, sums
from sentry_site.presentation.wording import day, duration, money, plural


def judge_velocity(card: Scorecard) -> None:
    dossier, debits = card.dossier, card.dossier.activity.debits
    today = leading_up(debits, dossier.raised_at, DAY)
    card.measure(hour_count=len(since(today, dossier.raised_at - timedelta(hours=1))), day_count=len(today))
    earlier = before(debits, dossier.raised_at - 2 * DAY)
    if len(today) < 5 or len(earlier) < 5 or dossier.is_busy:
        return
    record = len(busiest(earlier, DAY))
    card.measure(day_count_ratio=len(today) / record)
    if len(today) >= 2 * record:
        text = f"{len(today)} payments in 24 hours came to {sums(today)}; the busiest earlier day had {record}."
        weight = ramp(len(today) / record, (2, 0.12), (5, 0.3))
        card.concern("velocity", weight, text, dossier.history_names, today, family="burst")


def judge_spree(card: Scorecard) -> None:
    """Whichever of its payments the alert names."""
    dossier, activity = card.dossier, card.dossier.activity
    if not (rows := find_spree(activity, dossier.raised_at)):
        return
    if len(before(activity.debits, dossier.raised_at - WEEK)) >= 5 or (dossier.times_declared or 1) >= 1:
        size = activity.size(total(rows), rows[0].currency) or 0
        weight = ramp(len(rows), (2, 0.24), (4, 0.4)) * ramp(size, (1000, 0.8), (4000, 1))
        text = f"{len(rows)} payments to new payees came to {sums(rows)} in {duration(span(rows))}."
        card.concern("spree", weight, text, dossier.history_names, rows, family="strangers")


def judge_card_testing(card: Scorecard) -> None:
    dossier, activity = card.dossier, card.dossier.activity
    # Where the alert names a payment, an old burst says little about it.
    found = find_card_testing(
        activity, since(activity.rows, dossier.raised_at - 7 * DAY) if dossier.transaction else None
    )
    if found is None:
        return
    probes, declined, cites = found.probes, found.declined, dossier.history_names
    card.measure(probes=len(probes), probes_declined=len(declined))
    if found.is_retry and not found.cash_outs and len(probes) <= 6:
        text = (
            f"{len(probes)} attempts were one merchant trying the same "
            f"{money(probes[0].amount, probes[0].currency)} again."
        )
        card.clear("retries", text, cites, probes)
        return
    weight = ramp(len(probes), (2, 0.2), (3, 0.35), (6, 0.62), (12, 0.8))
    if not declined and not found.cash_outs and (found.merchants == 1 or span(probes) > DAY / 4):
        weight *= 0.5  # fares, parking and games are small and frequent too
    earlier = before(activity.debits, probes[0].occurred_at - 7 * DAY)
    if len(declined) < 2 and sum(not activity.at_least(row, PROBE_DOLLARS) for row in earlier) >= 2 * len(probes):
        weight *= 0.4  # and this customer has long made such payments
    text = (
        f"{len(probes)} small or declined card attempts at {plural(found.merchants, 'unfamiliar merchant')} "
        f"came within {duration(span(probes))}."
    )
    card.concern("card_testing", weight, text, cites, probes, family="burst")
    if len(declined) >= 2 and not found.is_retry:
        text = f"{len(declined)} of the {len(probes)} card attempts in the burst were declined."
        card.concern("declines", ramp(len(declined), (2, 0.3), (6, 0.55)), text, cites, declined)
    if found.cash_outs:
        text = (
            f"{plural(len(found.cash_outs), 'larger attempt')} at unfamiliar "
            f"merchants followed the burst, for {sums(found.cash_outs)}."
        )
        card.concern("cash_out", 0.42 if len(probes) > 2 else 0.2, text, cites, found.cash_outs)


def judge_dormancy(card: Scorecard) -> None:
    dossier, activity = card.dossier, card.dossier.activity
    recent, first_ever = activity.recent(activity.rows), dossier.profile.first_activity
    if not recent or dossier.is_busy:
        return
    earlier = activity.baseline(activity.rows)
    horizon = dossier.review_end - HISTORY_DAYS * DAY
    slept_through_history = not earlier and first_ever is not None and first_ever < horizon
    times = [row.occurred_at for row in (*earlier[-1:], *recent)]
    gaps = pairwise([horizon, *times] if slept_through_history else times)
    gap, woke = max(((end - start, end) for start, end in gaps), default=(timedelta(), dossier.raised_at))
    card.measure(quiet_days=gap.days)
    if gap.days >= activity.settings.dormant_days:
        woken = since(recent, woke)
        if any(activity.at_least(row, 500) for row in woken):
            text = (
                f"The account was idle for {'over ' * slept_through_history}{duration(gap)} "
                f"until {day(woke)}, and has since moved {sums(woken)}."
            )
            card.concern("dormant", 0.25, text, [*dossier.history_names, PROFILE], woken)
