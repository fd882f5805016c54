"""Measurements that carry no weight under the starting rules, for a learned model to weigh."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise
from statistics import median

from django.utils import timezone

from agents.detectors.activity import DAY, MONTH, before, since, span, total
from agents.evidence.activity import Movement
from agents.signals.pattern.unusual_amount import UnusualAmount
from agents.specialists.scorecard import Scorecard

LEAST_OLDER_ROWS = 4
HOUR = DAY / 24


def measure_account(card: Scorecard) -> None:
    dossier, activity = card.dossier, card.dossier.activity
    credits, debits, first = activity.credits, activity.debits, dossier.profile.first_activity
    card.measure(
        active_days=(dossier.raised_at - first) / DAY if first else None,
        credits=len(credits),
        payees=len({row.to_account for row in debits}),
        declines_seen=sum([row.status == "declined" for row in activity.rows]),
    )
    if activity.transfers_in or activity.transfers_out:
        came, went = ([row for row in rows if row.currency == dossier.currency] for rows in (credits, debits))
        payers = {row.from_account for row in credits}
        card.measure(
            debits=len(debits),
            payers=len(payers),
            mutual_parties=len(payers & {row.to_account for row in debits}),
            total_in=float(total(came)),
            total_out=float(total(went)),
            share_out=float(total(went) / (total(came) + total(went) or 1)),
            week_credits=len(since(credits, dossier.raised_at - 7 * DAY)),
            whole_share=sum([not row.amount % 1 for row in activity.rows]) / len(activity.rows),
        )
        if not dossier.transaction:
            _measure_flows(card, came, went)


def _measure_flows(card: Scorecard, credits: Sequence[Movement], debits: Sequence[Movement]) -> None:
    """An alert on a whole account has no one payment to judge, so the spread of all of them must tell."""
    rows = card.dossier.activity.rows
    following = ((row, since(debits, row.occurred_at)[:1]) for row in credits)
    waits = [(later[0].occurred_at - row.occurred_at) / HOUR for row, later in following if later]
    card.measure(
        held_hours=median(waits) if waits else None, zero_share=sum([not row.amount for row in rows]) / len(rows)
    )
    for side, own in (("in", credits), ("out", debits)):
        if paid := [row for row in own if row.amount]:
            card.measure(**{f"{side}_{name}": value for name, value in _spread(card, paid).items()})


def _spread(card: Scorecard, rows: Sequence[Movement]) -> dict[str, float]:
    amounts = sorted([float(row.amount) for row in rows])
    measures = {"least": amounts[0], "median": median(amounts), "largest": amounts[-1]}
    if len(rows) > 1:
        parties = Counter(map(card.dossier.activity.counterparty, rows))
        measures |= {
            "gap_hours": median(
                [(later.occurred_at - earlier.occurred_at) / HOUR for earlier, later in pairwise(rows)]
            ),
            "span_days": span(rows) / DAY,
            "once_share": sum([count == 1 for count in parties.values()]) / len(rows),
            "same_share": max(Counter(amounts).values()) / len(rows),
        }
    return measures


def measure_payment(card: Scorecard, row: Movement) -> None:
    activity, time = card.dossier.activity, row.occurred_at
    side = activity.debits if row.from_account in activity.accounts else activity.credits
    earlier = [one for one in before(side, time) if one.currency == row.currency]
    week = since(earlier, time - 7 * DAY)
    card.measure(
        hour=time.astimezone(timezone.get_default_timezone()).hour,
        whole_amount=not row.amount % 1,
        hours_since_last=(time - earlier[-1].occurred_at) / HOUR if earlier else None,
        week_count=len(week),
        day_total=float(row.amount + total(since(week, time - DAY))),
        week_total=float(row.amount + total(week)),
        month_total=float(row.amount + total(since(earlier, time - MONTH))),
    )
    # A fraud that has run for weeks has bent the recent averages, so behaviour is also held against what came before.
    lately_from = time - card.dossier.policy.detection.review_days * DAY / 2
    older = before(earlier, lately_from)
    if len(older) < LEAST_OLDER_ROWS:
        return
    amounts = sorted([one.amount for one in older])
    # The middle half, which an earlier fraud does not move.
    middle = amounts[len(amounts) // 4 : len(amounts) - len(amounts) // 4]
    if not (usual := sum(middle, Decimal()) / len(middle)):
        return
    lately = earlier[len(older) :]
    unusual = usual * Decimal(card.dossier.signal(UnusualAmount).median_multiple)
    spikes = [one for one in lately if one.amount > unusual]
    card.measure(
        usual_amount_size=float(usual),
        to_older=float(row.amount / usual),
        week_to_older=float(total(week) / len(week) / usual) if week else None,
        peak_to_older=float(max([one.amount for one in lately]) / usual) if lately else None,
        pace_to_older=len(week) / 7 / len(older) * max((lately_from - older[0].occurred_at) / DAY, 1),
        spikes=len(spikes),
        last_spike_days=(time - spikes[-1].occurred_at) / DAY if spikes else None,
        first_spike_days=(time - spikes[0].occurred_at) / DAY if spikes else None,
        calm_since_spike=len(lately) - lately.index(spikes[-1]) - 1 if spikes else None,
    )
