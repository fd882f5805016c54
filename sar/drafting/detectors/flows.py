"""Shapes that money makes at one customer: in and straight out, from many, to many, out and back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal

from agents.detectors.activity import DAY, Activity, before, by_currency, crosses_border, since, total
from agents.evidence.activity import Movement
from agents.policy.policy import CountryList

PASSED_ON = Decimal("0.7")
NOTABLE_DOLLARS = 700
TRIFLING_DOLLARS = 60


@dataclass(frozen=True)
class PassThrough:
    """One episode: money in, and most of it out again soon."""

    credits: Sequence[Movement]
    debits: Sequence[Movement]

    @property
    def converted(self) -> bool:
        """It left in another currency, so only the timing ties the two sides."""
        return self.credits[0].currency != self.debits[0].currency


@dataclass(frozen=True)
class Fan:
    rows: Sequence[Movement]
    counterparties: int
    other_side: Sequence[Movement]  # for a fan-in, the unusual debits since it began; for a fan-out, what fed it


@dataclass(frozen=True)
class Return:
    """A sum that left, and a like sum that came in later."""

    debit: Movement
    credit: Movement


def hard_to_follow(row: Movement) -> bool:
    return row.channel in ("cash", "crypto", "card") or crosses_border(row)


def find_pass_throughs(activity: Activity) -> list[PassThrough]:
    """Episodes in time order. Routine money, such as a salary that pays the rent, makes none."""
    credits = activity.unusual(activity.recent(activity.transfers_in), dollars=TRIFLING_DOLLARS)
    if not credits:
        return []
    debits = activity.unusual(activity.recent(activity.transfers_out), dollars=TRIFLING_DOLLARS)
    window = timedelta(hours=activity.settings.pass_through_hours)
    episodes, used = [], set[Movement]()
    for index, debit in enumerate(debits):
        waiting = [
            row
            for row in since(before(credits, debit.occurred_at + timedelta.resolution), debit.occurred_at - window)
            if row not in used
        ]
        if not waiting or debit in used:
            continue
        leaving = [row for row in since(debits[: index + 1], waiting[0].occurred_at) if row not in used]
        if episode := _episode(activity, waiting, leaving):
            episodes.append(episode)
            used.update(episode.credits, episode.debits)
    return episodes


def _episode(activity: Activity, waiting: list[Movement], leaving: list[Movement]) -> PassThrough | None:
    last = leaving[-1]
    credits = [row for row in waiting if row.currency == last.currency]
    if not credits:
        sizes = [activity.size(row.amount, row.currency) for row in (waiting[-1], last)]
        alike = sizes[0] is None or sizes[1] is None or 1 / 3 < (sizes[1] + 1) / (sizes[0] + 1) < 3
        return PassThrough(waiting[-1:], [last]) if alike and activity.at_least(last, NOTABLE_DOLLARS) else None
    # An unrelated earlier credit must not hide a later one that did pass through.
    for first in range(min(len(credits), 50)):
        came = total(credits[first:])
        debits = [row for row in since(leaving, credits[first].occurred_at) if row.currency == last.currency]
        size = activity.size(came, last.currency)
        if came and came * PASSED_ON <= total(debits) <= came * 2 and (size is None or size >= NOTABLE_DOLLARS):
            return PassThrough(credits[first:], debits)
    return None


def find_fan_in(activity: Activity) -> Fan | None:
    """Collection: transfers from many senders that the baseline does not know."""
    rows = _with_strangers(activity, activity.transfers_in)
    if (senders := len({row.from_account for row in rows})) < 4:
        return None
    onward = activity.unusual(since(activity.transfers_out, rows[0].occurred_at), dollars=TRIFLING_DOLLARS)
    return Fan(rows, senders, onward)


def find_fan_out(activity: Activity) -> Fan | None:
    rows = _with_strangers(activity, [row for row in activity.transfers_out if row.channel != "card"])
    rows = [row for row in rows if activity.at_least(row, 2 * TRIFLING_DOLLARS)]
    if (payees := len({row.to_account for row in rows})) < 4:
        return None
    fed_by = before(activity.recent(activity.transfers_in), rows[-1].occurred_at)
    return Fan(rows, payees, activity.unusual(fed_by, dollars=TRIFLING_DOLLARS))


def _with_strangers(activity: Activity, rows: Sequence[Movement]) -> list[Movement]:
    if len(recent := activity.recent(rows)) < 4:
        return []
    known = {None, *(activity.counterparty(row) for row in activity.baseline(activity.rows))}
    return [row for row in recent if activity.counterparty(row) not in known]


def find_returns(activity: Activity) -> list[Return]:
    """Large sums that came back within 60 days, nearly whole, from anyone. The hops between may be at other banks."""
    credits = activity.unusual(activity.recent(activity.transfers_in), dollars=3 * NOTABLE_DOLLARS)
    # Money that was only passing through was not the customer's to get back, unless from the one it went to.
    passing = {row for episode in find_pass_throughs(activity) for row in episode.debits} if credits else set()
    found, used = [], set[Movement]()
    for credit in credits:
        for debit in reversed(since(before(activity.transfers_out, credit.occurred_at), credit.occurred_at - 60 * DAY)):
            if (
                debit not in used
                and None not in (debit.to_account, credit.from_account)
                and debit.currency == credit.currency
                and (debit not in passing or debit.to_account == credit.from_account)
                and debit.amount * Decimal("0.85") <= credit.amount <= debit.amount * Decimal("1.02")
                and not activity.is_routine(debit)
            ):
                found.append(Return(debit, credit))
                used.add(debit)
                break
    return found


def find_listed_countries(activity: Activity, lists: Sequence[CountryList]) -> dict[CountryList, list[Movement]]:
    """Transactions under review, attempts too, whose far end is in a listed country."""
    abroad = [(row, country) for row in activity.recent(activity.rows) if (country := far_country(activity, row))]
    found = {
        one: [row for row, country in abroad if one.holds(country, row.occurred_at.date())] for one in lists if abroad
    }
    return {one: rows for one, rows in found.items() if rows}


def far_country(activity: Activity, row: Movement) -> str | None:
    if row.from_country == row.to_country:
        return None
    return row.from_country if row.to_account in activity.accounts else row.to_country


def habit_periods(activity: Activity, rows: Sequence[Movement], find: Callable[[Activity], Sequence[Movement]]) -> int:
    """In how many earlier periods `find` shows the same pattern at half this scale or more."""
    currency, now = max(by_currency(rows).items(), key=lambda item: len(item[1]))
    least = total(now) * Decimal("0.45")
    earlier = ([row for row in find(period) if row.currency == currency] for period in activity.earlier_periods())
    return sum(bool(found) and total(found) >= least for found in earlier)
