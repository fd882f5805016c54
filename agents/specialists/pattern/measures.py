"""Measurements that carry no weight under the starting rules, for a learned model to weigh."""

from decimal import Decimal

from django.utils import timezone

from agents.detectors.activity import DAY, before, since, total
from agents.evidence.activity import Movement
from agents.specialists.sheet import Sheet

# A fraud that has run for weeks has bent the recent averages, so behaviour is also held against what came before.
OLDER_THAN = 16 * DAY
LEAST_OLDER_ROWS = 4
SPIKE = 3


def measure_account(sheet: Sheet) -> None:
    dossier, activity = sheet.dossier, sheet.dossier.activity
    credits, debits, first = activity.credits, activity.debits, dossier.profile.first_activity
    sheet.measure(
        active_days=(dossier.raised_at - first) / DAY if first else None,
        credits=len(credits),
        payees=len({row.to_account for row in debits}),
        declines_seen=sum([row.status == "declined" for row in activity.rows]),
    )
    if activity.transfers_in or activity.transfers_out:
        came, went = ([row for row in rows if row.currency == dossier.currency] for rows in (credits, debits))
        payers = {row.from_account for row in credits}
        sheet.measure(
            debits=len(debits),
            payers=len(payers),
            mutual_parties=len(payers & {row.to_account for row in debits}),
            total_in=float(total(came)),
            total_out=float(total(went)),
            share_out=float(total(went) / (total(came) + total(went) or 1)),
            week_credits=len(since(credits, dossier.raised_at - 7 * DAY)),
            whole_share=sum([not row.amount % 1 for row in activity.rows]) / len(activity.rows),
        )


def measure_payment(sheet: Sheet, row: Movement) -> None:
    activity, time = sheet.dossier.activity, row.occurred_at
    side = activity.debits if row.from_account in activity.accounts else activity.credits
    earlier = [one for one in before(side, time) if one.currency == row.currency]
    week = since(earlier, time - 7 * DAY)
    sheet.measure(
        hour=time.astimezone(timezone.get_default_timezone()).hour,
        whole_amount=not row.amount % 1,
        hours_since_last=(time - earlier[-1].occurred_at) / DAY * 24 if earlier else None,
        week_count=len(week),
        day_total=float(row.amount + total(since(week, time - DAY))),
    )
    older = before(earlier, time - OLDER_THAN)
    if len(older) < LEAST_OLDER_ROWS:
        return
    amounts = sorted([one.amount for one in older])
    # The middle half, which an earlier fraud does not move.
    middle = amounts[len(amounts) // 4 : len(amounts) - len(amounts) // 4]
    if not (usual := sum(middle, Decimal()) / len(middle)):
        return
    lately = earlier[len(older) :]
    spikes = [one for one in lately if one.amount > usual * SPIKE]
    sheet.measure(
        usual_amount_size=float(usual),
        to_older=float(row.amount / usual),
        week_to_older=float(total(week) / len(week) / usual) if week else None,
        peak_to_older=float(max([one.amount for one in lately]) / usual) if lately else None,
        pace_to_older=len(week) / 7 / len(older) * max((time - OLDER_THAN - older[0].occurred_at) / DAY, 1),
        spikes=len(spikes),
        last_spike_days=(time - spikes[-1].occurred_at) / DAY if spikes else None,
        first_spike_days=(time - spikes[0].occurred_at) / DAY if spikes else None,
        calm_since_spike=len(lately) - lately.index(spikes[-1]) - 1 if spikes else None,
    )
