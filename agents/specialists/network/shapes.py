"""The shapes of laundering: collection, dispersal, layering, round trips and high-risk countries."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

from agents.detectors.activity import DAY, MONTH, Activity, before, by_currency, crosses_border, since, span, total
from agents.detectors.flows import Fan, far_country, find_fan_in, find_fan_out, find_listed_countries, find_returns
from agents.detectors.trails import Trail, find_chains, find_cycles
from agents.evidence.activity import Movement
from agents.evidence.network import ONWARD_TRAIL, SOURCE_TRAIL
from agents.panel.dossier import Dossier
from agents.specialists.habits import habit
from agents.specialists.scorecard import Cited, Scorecard, ramp, sums
from sentry_site.presentation.wording import country_name, duration, listed, money, plural

TRAILS = [ONWARD_TRAIL, SOURCE_TRAIL]


def judge_fans(card: Scorecard) -> None:
    dossier, activity = card.dossier, card.dossier.activity
    for code, find, words, other_words in (
        ("fan_in", find_fan_in, "new senders paid in", "then moved on"),
        ("fan_out", find_fan_out, "new payees were sent", "had just come in"),
    ):
        if (fan := find(activity)) is None:
            continue
        text = f"{fan.counterparties} {words} {sums(fan.rows)} in {duration(span(fan.rows))}"
        card.measure(**{f"{code}_parties": fan.counterparties})
        if find is find_fan_in and (relayed := _relayed(dossier, fan)):
            fan = replace(fan, other_side=relayed)
        elif usual := _usual_fan(dossier, fan, find):
            card.clear(f"usual_{code}", f"{text}, {usual}.", dossier.history_names, fan.rows)
            continue
        weight = ramp(fan.counterparties, (4, 0.3), (10, 0.42)) * ramp(
            _size(activity, fan.rows), (500, 0.3), (4000, 0.85), (10_000, 1.1)
        )
        if _most_of(activity, fan.other_side, fan.rows):
            weight, text = weight * 1.55, f"{text}, and {sums(fan.other_side)} {other_words}"
        card.concern(code, weight, f"{text}.", dossier.history_names, [*fan.rows, *fan.other_side], family="fan")


def _relayed(dossier: Dossier, fan: Fan) -> Sequence[Movement]:
    """A private person who forwards strangers' large payments is a mule, and no less one for having done it before."""
    activity = dossier.activity
    large = sum(activity.at_least(row, 500) for row in fan.rows)
    if dossier.profile.kind != "person" or 2 * large < len(fan.rows):
        return []
    soon = 2 * DAY
    onward = [
        row
        for row in activity.recent(activity.transfers_out)
        if since(before(fan.rows, row.occurred_at), row.occurred_at - soon)
    ]
    return onward if _most_of(activity, onward, fan.rows) else []


def _usual_fan(dossier: Dossier, fan: Fan, find: Callable[[Activity], Fan | None]) -> str | None:
    if (
        dossier.is_busy
        and dossier.within_profile
        and len(dossier.activity.baseline(dossier.activity.rows)) >= len(fan.rows) / 2
    ):
        return "and the account was as busy before"
    return habit(dossier, fan.rows, lambda period: found.rows if (found := find(period)) else [])


def _size(activity: Activity, rows: Sequence[Movement]) -> float:
    sizes = (activity.size(total(group), currency) for currency, group in by_currency(rows).items())
    return max((4000 if size is None else size for size in sizes), default=0)


def _most_of(activity: Activity, part: Sequence[Movement], whole: Sequence[Movement]) -> bool:
    if len({row.currency for row in (*part, *whole)}) == 1:
        return total(part) >= total(whole) * Decimal("0.55")
    return _size(activity, part) >= _size(activity, whole) * 0.55


def judge_trails(card: Scorecard) -> None:
    dossier, activity = card.dossier, card.dossier.activity
    rows = [row for query in TRAILS for row in dossier.rows(query)]
    if not rows:
        return
    cycles = find_cycles(rows, activity.accounts)
    if long_cycles := [cycle for cycle in cycles if len(cycle) > 2]:
        cycle = max(long_cycles, key=len)
        text = (
            f"{_amount(cycle[0])} left and {_amount(cycle[-1])} came back "
            f"{duration(span(cycle))} later, by way of {_route(cycle[:-1])}"
        )
        weight = ramp(sum(map(len, long_cycles)), (3, 0.68), (4, 0.75), (8, 0.86))
        card.concern(
            "cycle",
            weight,
            text + _times(long_cycles),
            TRAILS,
            [row for one in long_cycles for row in one],
            family="return",
        )
    _judge_returns(card, [cycle for cycle in cycles if len(cycle) == 2])
    within = 2 * timedelta(hours=activity.settings.pass_through_hours)
    if chains := find_chains(rows, activity.accounts, within):
        _judge_chains(card, chains, returning=bool(long_cycles))


def _judge_chains(card: Scorecard, chains: list[Trail], *, returning: bool) -> None:
    chain, rows = chains[0], [row for one in chains for row in one]
    card.measure(chain_hops=len(chain), chains=len(chains))
    weight = ramp(len(chain), (2, 0.2), (3, 0.5), (4, 0.66), (6, 0.78)) + ramp(len(chains), (1, 0), (3, 0.2))
    text = (
        f"{_amount(chain[0])} passed through {_route(chain[:-1])} in "
        f"{duration(span(chain))}, and {_amount(chain[-1])} went on"
    )
    # A cycle is a chain too. That it also moved fast adds a little.
    card.concern("layering", min(weight, 0.4 if returning else 0.85), text + _times(chains), TRAILS, rows)


def _judge_returns(card: Scorecard, there_and_back: list[Trail]) -> None:
    dossier = card.dossier
    pairs = [[found.debit, found.credit] for found in find_returns(dossier.activity)]
    seen = {row.id for pair in pairs for row in pair}
    if not (pairs := pairs + [pair for pair in there_and_back if not seen & {row.id for row in pair}]):
        return
    rows, (debit, credit) = [row for pair in pairs for row in pair], pairs[-1]
    text = (
        f"{_amount(debit)} went to {debit.to_account} and {_amount(credit)} came from "
        f"{credit.from_account} {duration(span([debit, credit]))} later"
    )
    cites: Cited = [*dossier.history_names, *TRAILS]
    if habit(dossier, [pair[1] for pair in pairs], lambda period: period.transfers_in) and not any(
        map(crosses_border, rows)
    ):
        return  # in a steady trade, some sums match by chance
    if (
        len(pairs) == 1
        and debit.to_account == credit.from_account
        and credit.amount >= debit.amount
        and not crosses_border(debit)
    ):
        card.clear("repaid", f"{text}, as a loan repaid or a refund would.", cites, rows)
        return
    weight = ramp(len(pairs), (1, 0.3), (3, 0.55)) + 0.15 * any(map(crosses_border, rows))
    if _could_be_chance(dossier.activity, pairs):
        weight = min(weight, 0.25)
    card.concern("round_trip", weight, text + _times(pairs), cites, rows, family="return")


def _could_be_chance(activity: Activity, pairs: list[Trail]) -> bool:
    """Among many payments of that size, a few match a credit from someone else with no link between the two."""
    if any(debit.to_account == credit.from_account for debit, credit in pairs):
        return False
    least = min((debit for debit, _ in pairs), key=lambda row: row.amount)
    payments = since(activity.transfers_out, activity.start - 2 * MONTH)
    return sum(row.currency == least.currency and 2 * row.amount >= least.amount for row in payments) >= 5 * len(pairs)


def judge_countries(card: Scorecard) -> None:
    dossier, activity = card.dossier, card.dossier.activity
    for country_list, rows in find_listed_countries(activity, dossier.policy.country_lists).items():
        countries = listed(sorted({country_name(far_country(activity, row) or "") for row in rows}))
        text = (
            f"{plural(len(rows), 'transaction')} for {sums(rows)} involved "
            f"{countries}, on the list “{country_list.name}”"
        )
        routine = all(activity.is_routine(row) for row in rows) and dossier.within_profile
        if routine and country_list.weight < 0.5:
            card.clear(
                "usual_remittance",
                f"{text}, with the same people and sums as in earlier months.",
                dossier.history_names,
                rows,
            )
        else:
            scale = ramp(_size(activity, rows), (300, 0.5), (5000, 1), (50_000, 1.15))
            card.concern("listed_country", country_list.weight * scale, f"{text}.", dossier.history_names, rows)


def _amount(row: Movement) -> str:
    return money(row.amount, row.currency)


def _route(rows: Trail) -> str:
    return listed([str(row.to_account) for row in rows]) if len(rows) <= 3 else f"{len(rows)} accounts"


def _times(trails: Sequence[Trail]) -> str:
    return f"; {len(trails)} such trails were found." if len(trails) > 1 else "."
