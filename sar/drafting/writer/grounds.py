"""The facts that make each pattern one."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal
from itertools import groupby
from math import ceil

from django.utils import timezone

from agents.evidence.identity import IDENTIFIERS
from agents.evidence.network import SHARERS
from cases.typologies import Typology
from sar.drafting.writer.groups import Group, Move
from sar.drafting.writer.opening import MOST_ACCOUNTS
from sar.drafting.writer.phrases import Phrases, amount, country, line, one_currency, sums, totals
from sar.reports import events
from sar.reports.content import Line
from sentry_site.presentation.wording import listed, money, plural

Facts = Callable[[Phrases, Sequence[Move]], Iterator[Line]]
DETAILS = {"device": "device", "phone": "phone number", "email": "email address", "card": "card"}
RECENTLY = timedelta(days=7)


def found(say: Phrases, classified: events.Classified) -> Iterator[tuple[Typology, list[Move]]]:
    """A typology chosen by hand is named in the introduction, and nothing is made up for it here."""
    for typology in classified.typologies:
        ids = {row for one in say.analysis.result.patterns if one.typology is typology for row in one.transactions}
        if moves := [move for move in say.reported if move.row.id in ids]:
            yield typology, moves


def facts(say: Phrases, classified: events.Classified) -> Iterator[Line]:
    tellers = {tell: moves for typology, moves in found(say, classified) for tell in FACTS.get(typology, ())}
    if not classified.typologies:
        tellers[_session] = say.reported
    for tell, moves in tellers.items():
        yield from tell(say, moves)


def _cash(say: Phrases, moves: Sequence[Move]) -> Iterator[Line]:
    threshold, currency = say.analysis.scope.threshold, say.analysis.scope.threshold_currency
    cash = [move for move in moves if move.row.channel == "cash" and move.row.currency == currency]
    cash = [move for move in cash if move.incoming == cash[0].incoming]
    if len(cash) < 2 or not threshold or not one_currency((group := say.books.group(cash)).moves):
        return
    law = "currency transaction reporting" if say.analysis.institution.files_with_fincen else "cash reporting"
    limit = f"the {money(threshold, currency)} {law} threshold"
    low, high = (pick(group.moves, key=lambda move: move.row.amount) for pick in (min, max))
    if high.row.amount <= threshold:
        during = say.during(group.first, group.last)
        under = "below" if high.row.amount < threshold else "at or below"
        ranged = f" and ranged from {amount(low)} to {amount(high)}" * (low.row.amount != high.row.amount)
        every = f"all {say.counted(group)}".replace("all 2 ", "both ")
        text = f"{during}, {every} were {under} {limit}{ranged}."
        yield line(text, "The cash, beside the policy's threshold.")
    days = (
        say.books.filled(Group(group.incoming, day, day, channel="cash")) for day, _ in groupby(m.day for m in cash)
    )
    worst = max(days, key=lambda day: totals(day.moves)[currency])
    if len(worst.moves) > 1 and one_currency(worst.moves) and totals(worst.moves)[currency] > threshold:
        text = f"On {say.date(worst.first)}, {say.counted(worst)} together totaled {sums(worst.moves)}."
        yield line(text, "The day on which the parts came to most.")
    if group.incoming:
        yield line("The source of the cash is unknown.", "The ledger does not record it. Change this if you know it.")
    by_account = defaultdict(list)
    for move in group.moves:
        by_account[move.account].append(move)
    for account, share in list(by_account.items())[: MOST_ACCOUNTS if len(by_account) > 1 else 0]:
        part = replace(group, moves=share)
        what = f"{say.counted(part)} {'totaling' if len(share) > 1 else 'for'} {sums(share)}"
        verb = f"{'were' if len(share) > 1 else 'was'} made {'to' if group.incoming else 'from'}"
        text = f"{say.during(share[0].day, share[-1].day)}, {what} {verb} account {account}."
        yield line(text, "How the cash was spread over the customer's accounts.")


def _speed(say: Phrases, moves: Sequence[Move]) -> Iterator[Line]:
    """How soon after a credit each of the main kind of debit was made."""
    outside = [move for move in say.reported if not move.declined and move.party not in say.analysis.accounts]
    came, legs = [move for move in outside if move.incoming], say.books.legs([m for m in outside if not m.incoming])
    if not came or not legs:
        return
    went = say.books.group(max(legs, key=lambda leg: (len(leg), leg[0].party is not None)))
    went = say.books.filled(replace(went, first=min(came[0].day, went.first)))
    times = [move.row.occurred_at for move in came]
    if len(went.moves) < 2 or went.moves[0].row.occurred_at <= times[0]:
        return
    pairs = [(came[bisect_left(times, move.row.occurred_at) - 1], move) for move in went.moves]
    hours = ceil(max(debit.row.occurred_at - credit.row.occurred_at for credit, debit in pairs) / timedelta(hours=1))
    if (days := max((debit.day - credit.day).days for credit, debit in pairs)) <= RECENTLY.days:
        within = plural(hours, "hour") if hours <= 48 else plural(days, "day")
        credit = say.directed(say.books.group(came).channel, incoming=True)
        whom = say.other_side(went, count_parties=False) * bool(went.parties or went.country)
        text = f"each of the {say.counted(went, directed=True)}{whom} was made within {within} after a {credit}."
        yield line(f"{say.during(went.first, went.last)}, {text}", "The longest wait between a credit and a debit.")


def _share(say: Phrases, moves: Sequence[Move]) -> Iterator[Line]:
    """What left as a share of what came, or what came back as a share of what left."""
    first, last = say.reported[0].day, say.reported[-1].day
    wires = {move.row.channel for move in say.reported} == {"wire"}
    sides = {
        incoming: say.books.filled(Group(incoming, first, last, channel="wire" if wires else None)).moves
        for incoming in (True, False)
    }
    both = [*sides[True], *sides[False]]
    # Money moved between the customer's own accounts would count on both sides.
    if not all(sides.values()) or len(both) < 3 or any(move.party in say.analysis.accounts for move in both):
        return
    if not one_currency(both):
        return
    names = {True: "incoming wires", False: "outgoing wires"} if wires else {True: "credits", False: "debits"}
    leads = say.reported[0].incoming
    (whole,), (part,) = (totals(sides[incoming]).values() for incoming in (leads, not leads))
    if whole and whole / 2 <= part <= whole * Decimal("1.1"):
        text = f"{names[not leads]} equaled approximately {part / whole:.0%} of {names[leads]}."
        yield line(f"{say.during(first, last)}, {text}", "Everything of these kinds while the activity lasted.")


def _session(say: Phrases, moves: Sequence[Move]) -> Iterator[Line]:
    alert, note = say.analysis.opened.alert, "What the alert's sender saw of the session."
    if alert.ip:
        place = f" in {country(alert.ip_country)}" if alert.ip_country and not say.plain else ""
        yield line(f"The alert recorded IP address {alert.ip}{place}.", note)
    signs = {"a proxy": alert.proxy, "an emulator": alert.emulator, "impossible travel": alert.impossible_travel}
    if seen := [sign for sign, present in signs.items() if present]:
        yield line(f"The alert {'also ' if alert.ip else ''}recorded {listed(seen)}.", note)
    identifiers = say.analysis.dossier.rows(IDENTIFIERS)
    for kind, name in DETAILS.items():
        firsts = sorted(row.first_seen for row in identifiers if row.kind == kind)
        if firsts and alert.raised_at - firsts[-1] < RECENTLY < firsts[-1] - firsts[0]:
            text = f"A new {name} was first seen on the account on {say.date(timezone.localdate(firsts[-1]))}."
            yield line(text, "From the identifiers linked to the account.")


def _shared_details(say: Phrases, moves: Sequence[Move]) -> Iterator[Line]:
    sharers, hub = say.analysis.dossier.rows(SHARERS), say.analysis.policy.detection.hub_accounts
    for kind, name in DETAILS.items():
        if 1 < (count := len({row.id for row in sharers if row.kind == kind})) <= hub:
            # Others may have been linked since the alert.
            text = f"The account shares a {name} with at least {plural(count, 'other account')}."
            yield line(text, "From the identifiers linked to the account.")


FACTS: dict[Typology, tuple[Facts, ...]] = {
    Typology.ACCOUNT_TAKEOVER: (_session,),
    Typology.CARD_FRAUD: (_session,),
    Typology.SYNTHETIC_IDENTITY: (_shared_details,),
    Typology.STRUCTURING: (_cash, _speed),
    Typology.COLLECTION: (_speed, _share),
    Typology.ROUND_TRIP: (_share,),
    Typology.LAYERING: (_speed, _share),
    Typology.MULE: (_shared_details,),
    Typology.RAPID_MOVEMENT: (_speed, _share),
}
