"""The moments in a customer's activity at which one of the panel's detectors finds something."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from agents.detectors.activity import DAY, Activity, before, since, when
from agents.detectors.cards import find_card_testing
from agents.detectors.cash import find_structuring
from agents.detectors.flows import find_fan_in, find_fan_out, find_listed_countries, find_pass_throughs, find_returns
from agents.detectors.sprees import find_any_spree
from agents.evidence.activity import HISTORY_DAYS, HISTORY_ROWS, Movement
from agents.policy.policy import Policy

EPOCH = datetime.fromtimestamp(0, UTC)


class Suspect(NamedTuple):
    """What the detectors found in one period, oldest first. An alert on it is raised at its last row."""

    rows: list[Movement]
    lacks_baseline: bool
    """The ledger begins too shortly before it to show what is usual."""
    parties_recur: bool
    """Most of its rows are with parties that the customer still deals with a period later."""

    @property
    def at(self) -> datetime:
        return self.rows[-1].occurred_at


def find_suspects(accounts: list[str], rows: Sequence[Movement], policy: Policy, start: datetime) -> list[Suspect]:
    """The latest first. Periods overlap by half, on a fixed grid, so that every scan cuts the activity alike."""
    length, own = policy.detection.review_days * DAY, frozenset(accounts)
    step = length / 2
    last_dealing = {(row.from_account, row.to_account): row.occurred_at for row in rows}
    suspects: dict[datetime, Suspect] = {}
    for number in sorted({(row.occurred_at - EPOCH) // step for row in since(rows, start)}, reverse=True):
        end = EPOCH + (number + 1) * step
        history = _thinned(since(before(rows, end), end - HISTORY_DAYS * DAY))
        if found := {*_flagged(Activity(own, history, end - length, end, policy.detection), policy)}:
            flagged = sorted(found, key=when)
            later = flagged[-1].occurred_at + length
            recurring = sum(last_dealing.get((row.from_account, row.to_account), EPOCH) > later for row in flagged)
            lacks_baseline = flagged[0].occurred_at - rows[0].occurred_at < 2 * length
            suspect = Suspect(flagged, lacks_baseline, parties_recur=2 * recurring > len(flagged))
            if suspect.at >= start:
                suspects.setdefault(suspect.at, suspect)
    return sorted(suspects.values(), key=lambda suspect: suspect.at, reverse=True)


def with_latest_row(suspects: list[Suspect], latest: list[Movement], start: datetime) -> list[Suspect]:
    """A ring shows in no transaction, so a customer who may be in one is judged at their latest."""
    if not latest or latest[0].occurred_at < start or (suspects and suspects[0].at == latest[0].occurred_at):
        return suspects
    return [Suspect(latest, lacks_baseline=False, parties_recur=False), *suspects]


def _thinned(rows: Sequence[Movement]) -> Sequence[Movement]:
    """Of a busy account, about what the panel reads: the latest rows, the cash and the largest."""
    if len(rows) <= 2 * HISTORY_ROWS:
        return rows
    largest = sorted(rows, key=lambda row: row.amount)
    cash = [row for row in largest if row.channel == "cash"]
    kept = {*rows[-2 * HISTORY_ROWS :], *largest[-HISTORY_ROWS:], *cash[-HISTORY_ROWS:]}
    return [row for row in rows if row in kept]


def _flagged(activity: Activity, policy: Policy) -> Iterator[Movement]:
    for structuring in find_structuring(activity):
        yield from structuring.rows
    for episode in find_pass_throughs(activity):
        yield from (*episode.credits, *episode.debits)
    for fan in filter(None, [find_fan_in(activity), find_fan_out(activity)]):
        yield from (*fan.rows, *fan.other_side)
    for there_and_back in find_returns(activity):
        yield from (there_and_back.debit, there_and_back.credit)
    for rows in find_listed_countries(activity, policy.country_lists).values():
        yield from rows
    yield from find_any_spree(activity)
    if testing := find_card_testing(activity):
        yield from (*testing.probes, *testing.cash_outs)
