"""Who was on the other side, why the activity is unusual for this customer, and the conclusion."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import date, timedelta
from decimal import Decimal

from cases.typologies import AGAINST_THE_CUSTOMER, Typology
from cases.wording import money
from sar.drafting.writer.groups import Group, Move
from sar.drafting.writer.opening import suspicion
from sar.drafting.writer.phrases import Phrases, amount, country, line, noun, one_currency, sums, totals
from sar.reports import events
from sar.reports.content import Line

SHORTEST_BASELINE = timedelta(days=14)
LONGEST_MEMO = 40
VIEW = "The institution's view of the facts above. It is hedged, and says nothing of intent."


def counterparties(say: Phrases, most: int) -> Iterator[Line]:
    """The main parties on each side, with what would let a reader trace them."""
    for incoming in dict.fromkeys(move.incoming for move in say.reported):
        dealings = defaultdict(list)
        for move in say.reported:
            named = move.party in say.analysis.counterparties
            if move.incoming == incoming and named and not move.declined and not say.books.is_probe(move):
                dealings[move.party or ""].append(move)
        # Sums in different currencies cannot be ranked, so the commonest currency's come first.
        ranked = sorted(dealings, key=lambda party: (-totals(dealings[party])[say.books.currency or ""], party))
        for party in ranked[:most]:
            yield from _counterparty(say, party, dealings[party])


def _counterparty(say: Phrases, account: str, moves: list[Move]) -> Iterator[Line]:
    known, group = say.analysis.counterparties[account], say.books.group(moves)
    countries = {move.country for move in group.moves}
    place = countries.pop() if len(countries) == 1 else None
    where = f" at {known.institution}" if known.institution else ""
    where += f" in {country(place)}" if place and place != say.analysis.institution.country else ""
    numbered = not account.startswith(("name:", "card-"))
    if not known.holder:
        who = f"account {account}{where}"
    else:
        who = f"{known.holder} (account {account}{where})" if numbered else f"{known.holder}{where}"
    memos = {move.row.memo for move in group.moves}
    memo = memos.pop() if len(memos) == 1 else None
    if memo and (len(memo) > LONGEST_MEMO or not memo.replace(" ", "").isalnum()):
        memo = None
    many = len(group.moves) > 1
    if many or where or known.holder:
        name = noun(group.channel, incoming=group.incoming)
        what = f"{say.counted(group)} totaling {sums(group.moves)}" if many else f"the {name} of {amount(moves[0])}"
        noted = f", {'each ' if many else ''}with the memo “{memo}”" if memo else ""
        text = f"{who} {'sent' if group.incoming else 'received'} {what} {say.during(group.first, group.last)}{noted}."
        yield line(text, "A counterparty's account record, and all reported dealings with it.")


def contrast(say: Phrases, classified: events.Classified) -> Iterator[Line]:
    """How the activity compares with what went before, and with what the customer declared."""
    assert say.analysis.scope.period
    if not say.reported:
        yield line(f"There were no transactions {say.during(*say.analysis.scope.period)}.", "The review found no rows.")
        return
    lead, start = say.reported[0], say.analysis.scope.period[0]
    if lead.day - start >= SHORTEST_BASELINE:
        yield from _baseline(say, Group(lead.incoming, start, lead.day - timedelta(1)))
    if classified.filing.subjects:
        yield from _regular_income(say)
        yield from _against_profile(say)


def _baseline(say: Phrases, before: Group) -> Iterator[Line]:
    note, side = (
        "The same account before the reported activity began.",
        [m for m in say.reported if m.incoming == before.incoming],
    )
    channels = {move.row.channel for move in side} - {None, "other"}
    during = say.during(before.first, before.last)
    if len(channels) == 1:
        alike = say.books.filled(Group(before.incoming, before.first, before.last, channel=(channel := channels.pop())))
        if not alike.moves:
            name = say.directed(channel, incoming=before.incoming)
            yield line(f"By comparison, there were no {name}s {during}.", note)
            return
        before = alike
    moves = (earlier := say.books.filled(before)).moves
    # History that looks the same is no contrast, and calling it one would mislead.
    if (
        moves
        and one_currency([*moves, *side])
        and 2 * max(m.row.amount for m in moves) < max(m.row.amount for m in side)
    ):
        text = f"By comparison, {during}, {say.clause(earlier)}"
        if len(moves) > 1:
            text += f", the largest of which was {amount(max(moves, key=lambda move: move.row.amount))}"
        yield line(f"{text}.", note)


def _regular_income(say: Phrases) -> Iterator[Line]:
    reported, sources = {move.party for move in say.reported}, defaultdict(list)
    for move in say.books.moves:
        if move.incoming and not move.declined and move.party and move.party not in {*reported, *say.analysis.accounts}:
            sources[move.party].append(move)
    regular = [moves for moves in sources.values() if len(moves) > 2]
    if regular and say.analysis.profile.kind == "person":
        group = say.books.group(max(regular, key=lambda moves: totals(moves)[say.books.currency or ""]))
        yield line(f"Separately, {say.summary(group)}.", "The customer's main regular income, for comparison.")


def _against_profile(say: Phrases) -> Iterator[Line]:
    expected, currency = say.analysis.profile.expected_monthly_volume, say.books.currency
    period, incoming = say.analysis.scope.period, any(move.incoming for move in say.reported)
    if not expected or not currency or not period:
        return
    months = defaultdict(list)
    for move in say.books.moves:
        if move.incoming == incoming and not move.declined:
            months[move.day.replace(day=1)].append(move)
    active = {move.day.replace(day=1) for move in say.reported} & months.keys()
    if not active:
        return
    month = max(sorted(active), key=lambda month: totals(months[month])[currency])
    moves, total = months[month], totals(months[month])[currency]
    # Money moved between the customer's own accounts would swell the figure.
    if total < expected * Decimal("1.5") or any(move.party in say.analysis.accounts for move in moves):
        return
    whole = period[0] <= month and _month_end(month) <= period[1]
    when = f"in {month:%B %Y}" if whole else say.during(moves[0].day, moves[-1].day)
    what = f"{'' if one_currency(moves) else f'{currency}-denominated '}{'credits' if incoming else 'debits'}"
    times = int(total / expected)
    versus = f"more than {times} times" if times > 1 and total != expected * times else "against"
    text = f"{when}, {what} totaled {money(total, currency)}, {versus} the expected monthly volume of "
    yield line(f"{text}{money(expected, currency)}.", "The busiest month of the activity, beside the profile.")
    yield line("Activity of this volume appears inconsistent with the customer's profile.", VIEW)


def _month_end(month: date) -> date:
    return (month + timedelta(32)).replace(day=1) - timedelta(1)


def grounds(say: Phrases, classified: events.Classified) -> Iterator[Line]:
    """For each pattern that was found and kept: the fact that makes it one, and what it suggests."""
    told: set[str] = set()
    for typology in classified.typologies:
        ids = {row for one in say.analysis.result.patterns if one.typology is typology for row in one.transactions}
        if (moves := [move for move in say.reported if move.row.id in ids]) and typology in GROUNDS:
            for found in GROUNDS[typology](say, moves):
                if found.text not in told:
                    told.add(found.text)
                    yield found


def _structuring(say: Phrases, moves: Sequence[Move]) -> Iterator[Line]:
    scope = say.analysis.scope
    cash = [move for move in moves if move.row.channel == "cash" and move.row.currency == scope.threshold_currency]
    cash = [move for move in cash if move.incoming == cash[0].incoming]
    if len(cash) > 1 and scope.threshold:
        group = say.books.group(cash)
        amounts, currency = [move.row.amount for move in group.moves], scope.threshold_currency
        low, high = money(min(amounts), currency), money(max(amounts), currency)
        law = "currency transaction reporting" if say.analysis.institution.files_with_fincen else "cash reporting"
        text = f"The {say.counted(group)} {say.during(group.first, group.last)}, "
        text += f"were each for {low}" if low == high else f"ranged from {low} to {high}"
        if max(amounts) <= scope.threshold:
            under = "below" if max(amounts) < scope.threshold else "at or below"
            text += f", and each was {under} the {money(scope.threshold, currency)} {law} threshold"
        if one_currency(group.moves):
            yield line(f"{text}.", "The range of the cash, beside the threshold in the policy.")
    yield line("The size and timing of the cash transactions appear consistent with structuring.", VIEW)


def _in_and_out(say: Phrases) -> Iterator[Line]:
    """All that came in beside all that went out, where they are in one currency and the comparison tells."""
    first, last = say.reported[0].day, say.reported[-1].day
    came, went = (say.books.filled(Group(incoming, first, last)).moves for incoming in (True, False))
    if came and went and len(came) + len(went) > 2 and one_currency([*came, *went]):
        (credits,), (debits,) = totals(came).values(), totals(went).values()
        if credits / 2 <= debits <= credits * Decimal("1.1"):
            text = f"{say.during(first, last)}, credits totaled {sums(came)} and debits totaled {sums(went)}."
            yield line(text, "All money in and out while the activity lasted.")


def _rapid(say: Phrases, moves: Sequence[Move]) -> Iterator[Line]:
    yield from _in_and_out(say)
    yield line("The speed and sequence of the transfers suggest the use of a pass-through account.", VIEW)


def _collection(say: Phrases, moves: Sequence[Move]) -> Iterator[Line]:
    if any(not move.incoming for move in moves):
        yield line("This pattern appears consistent with the use of a funnel account.", VIEW)
    else:
        yield line("This pattern appears consistent with the use of a collection account.", VIEW)


def _high_risk(say: Phrases, moves: Sequence[Move]) -> Iterator[Line]:
    for code in sorted(
        {move.country for move in moves if move.country} & {*(say.analysis.scope.high_risk_countries or ())}
    ):
        yield line(
            f"{country(code)} is on the institution's list of high-risk jurisdictions.", "From the policy's lists."
        )


def _view(text: str) -> Callable[[Phrases, Sequence[Move]], Iterator[Line]]:
    return lambda say, moves: iter([line(text, VIEW)])


GROUNDS: dict[Typology, Callable[[Phrases, Sequence[Move]], Iterator[Line]]] = {
    Typology.STRUCTURING: _structuring,
    Typology.COLLECTION: _collection,
    Typology.RAPID_MOVEMENT: _rapid,
    Typology.HIGH_RISK_JURISDICTION: _high_risk,
    Typology.LAYERING: _view(
        "The sequence of transfers has no apparent business purpose and appears consistent with layering."
    ),
    Typology.ROUND_TRIP: _view(
        "The size and sequence of the transfers suggest round-trip transactions with no apparent economic purpose."
    ),
    Typology.MULE: _view("This use of a personal account is often associated with money mule activity."),
    Typology.CARD_FRAUD: _view("The pattern appears consistent with card testing and unauthorized use."),
    Typology.ACCOUNT_TAKEOVER: _view(
        "These transactions appear to be unauthorized and suggest account takeover fraud."
    ),
    Typology.SYNTHETIC_IDENTITY: _view("The pattern appears consistent with the use of a synthetic identity."),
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
