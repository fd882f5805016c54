"""The facts that make each pattern one, what they suggest, and the conclusion."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal
from itertools import groupby

from django.utils import timezone

from agents.evidence.identity import IDENTIFIERS
from agents.evidence.network import SHARERS
from cases.typologies import AGAINST_THE_CUSTOMER, Typology
from cases.wording import listed, money, plural
from sar.drafting.writer.groups import Group, Move
from sar.drafting.writer.opening import MOST_ACCOUNTS, suspicion
from sar.drafting.writer.phrases import VIEW, Phrases, amount, country, line, noun, one_currency, sums, totals
from sar.reports import events
from sar.reports.content import Line

Facts = Callable[[Phrases, Sequence[Move]], Iterator[Line]]
DETAILS = {"device": "device", "phone": "phone number", "email": "email address", "card": "card"}
RECENTLY = timedelta(days=7)


def _found(say: Phrases, classified: events.Classified) -> Iterator[tuple[Typology, list[Move]]]:
    """A typology chosen by hand is named in the introduction, and nothing is made up for it here."""
    for typology in classified.typologies:
        ids = {row for one in say.analysis.result.patterns if one.typology is typology for row in one.transactions}
        if moves := [move for move in say.reported if move.row.id in ids]:
            yield typology, moves


def facts(say: Phrases, classified: events.Classified) -> Iterator[Line]:
    tellers = {FACTS[typology]: moves for typology, moves in _found(say, classified) if typology in FACTS}
    for tell, moves in tellers.items():
        yield from tell(say, moves)


def views(say: Phrases, classified: events.Classified) -> Iterator[Line]:
    return (line(VIEWS[typology], VIEW) for typology, _ in _found(say, classified) if typology in VIEWS)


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
        yield line(
            f"{during}, all {say.counted(group)} were {under} {limit}.", "The cash, beside the policy's threshold."
        )
        if low.row.amount != high.row.amount:
            text = f"These {noun('cash', incoming=group.incoming)}s ranged from {amount(low)} to {amount(high)}."
            yield line(text, "The smallest and the largest of the cash just counted.")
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


def _in_and_out(say: Phrases, moves: Sequence[Move]) -> Iterator[Line]:
    """All that came in beside all that went out, where they are in one currency and the comparison tells."""
    first, last = say.reported[0].day, say.reported[-1].day
    came, went = (say.books.filled(Group(incoming, first, last)).moves for incoming in (True, False))
    if came and went and len(came) + len(went) > 2 and one_currency([*came, *went]):
        (credits,), (debits,) = totals(came).values(), totals(went).values()
        if credits / 2 <= debits <= credits * Decimal("1.1"):
            text = f"{say.during(first, last)}, credits totaled {sums(came)} and debits totaled {sums(went)}."
            yield line(text, "All money in and out while the activity lasted.")


def _returned(say: Phrases, moves: Sequence[Move]) -> Iterator[Line]:
    first, last, channels = moves[0].day, moves[-1].day, {move.row.channel for move in moves}
    sides = [say.books.filled(Group(incoming, first, last, channel="wire")).moves for incoming in (True, False)]
    if channels == {"wire"} and all(sides) and sum(map(len, sides)) == len(moves) > 2 and one_currency(moves):
        (back,), (out,) = (totals(side).values() for side in sides)
        text = f"{say.during(first, last)}, incoming wires equaled approximately {back / out:.0%} of outgoing wires."
        yield line(text, "What came back, as a share of what left.")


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


FACTS: dict[Typology, Facts] = {
    Typology.ACCOUNT_TAKEOVER: _session,
    Typology.CARD_FRAUD: _session,
    Typology.SYNTHETIC_IDENTITY: _shared_details,
    Typology.STRUCTURING: _cash,
    Typology.COLLECTION: _in_and_out,
    Typology.ROUND_TRIP: _returned,
    Typology.LAYERING: _in_and_out,
    Typology.MULE: _shared_details,
    Typology.RAPID_MOVEMENT: _in_and_out,
}
VIEWS = {
    Typology.ACCOUNT_TAKEOVER: "The activity appears to be unauthorized and suggests account takeover.",
    Typology.CARD_FRAUD: "The pattern appears consistent with unauthorized use.",
    Typology.SYNTHETIC_IDENTITY: "The pattern suggests the use of a synthetic identity.",
    Typology.STRUCTURING: "The pattern appears consistent with structuring.",
    Typology.ROUND_TRIP: "The pattern suggests round-trip transactions with no apparent economic purpose.",
    Typology.LAYERING: "The pattern has no apparent business purpose and appears consistent with layering.",
    Typology.MULE: "Such use of a personal account is often associated with money mule activity.",
    Typology.RAPID_MOVEMENT: "The speed of the activity suggests the use of a pass-through account.",
}


def conclusion(say: Phrases, classified: events.Classified) -> Iterator[Line]:
    suspected = suspicion(say, classified.typologies)
    if suspected:
        yield line(f"For these reasons, the institution suspects {suspected}.", VIEW)
    else:
        yield line("For these reasons, the institution considers that the activity warrants further review.", VIEW)
    if AGAINST_THE_CUSTOMER & {*classified.typologies}:
        yield line(
            "The account holder appears to be the victim and is not named as a subject.", "A victim is never a subject."
        )
    if classified.filing.attach_transactions:
        yield line(
            "The attached file lists the transactions covered by this report.", "The attachment must be described."
        )
    text = "The institution will continue to monitor the account, and supporting documentation is available on request."
    yield line(text, "The customary close. Change it if the institution has decided otherwise.")
