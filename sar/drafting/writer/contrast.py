"""Why the activity is unusual for this customer: their history, and what they declared."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from decimal import Decimal

from sar.drafting.writer.groups import Group
from sar.drafting.writer.phrases import VIEW, Phrases, line, one_currency, ranging, totals
from sar.reports import events
from sar.reports.content import Line
from sentry_site.presentation.wording import money, plural

SHORTEST_BASELINE = timedelta(days=14)
WAGES = ("ach", "check", "wire", "other", None)
FEW, OUT_OF_KEEPING = 5, 3


def contrast(say: Phrases, classified: events.Classified) -> Iterator[Line]:
    """How the activity compares with what went before, and with what the customer declared."""
    assert say.analysis.scope.period
    if not say.reported:
        return
    lead, start = say.reported[0], say.analysis.scope.period[0]
    income = _regular_income(say) if classified.filing.subjects else None
    if len(say.reported) == len(say.books.moves) <= FEW and not any(move.declined for move in say.reported):
        text = f"{say.account} had only {plural(len(say.reported), 'transaction')} during the review period."
        yield line(text, "There is no other activity to compare with.")
    elif lead.day - start >= SHORTEST_BASELINE:
        yield from _baseline(say, Group(lead.incoming, start, lead.day - timedelta(1)), income)
    if income:
        text = f"Separately, {say.summary(income)}{say.with_memo(income.moves)}."
        yield line(text, "The customer's main regular income, for comparison.")
    if classified.filing.subjects:
        yield from _against_profile(say)


def _baseline(say: Phrases, before: Group, income: Group | None) -> Iterator[Line]:
    note = "The same account before the reported activity began."
    side = [move for move in say.reported if move.incoming == before.incoming]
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
    smaller = moves and 2 * max(move.row.amount for move in moves) < max(move.row.amount for move in side)
    internal = any(move.party in say.analysis.accounts for move in moves)
    if smaller and one_currency([*moves, *side]) and not internal and not (income and {*moves} <= {*income.moves}):
        yield line(f"By comparison, {during}, {say.clause(earlier, count_parties=False)}{ranging(earlier)}.", note)


def _regular_income(say: Phrases) -> Group | None:
    left_out, sources = {move.party for move in say.reported} | {*say.analysis.accounts}, defaultdict(list)
    for move in say.books.moves:
        if (
            move.incoming
            and move.row.channel in WAGES
            and not move.declined
            and move.party
            and move.party not in left_out
        ):
            sources[move.party].append(move)
    regular = [moves for moves in sources.values() if len(moves) > 2]
    if not regular or say.analysis.profile.kind != "person":
        return None
    return say.books.group(max(regular, key=lambda moves: totals(moves)[say.books.currency or ""]))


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
    versus = f"more than {times:,} times" if times > 1 and total != expected * times else "against"
    text = f"{when}, {what} totaled {money(total, currency)}, {versus} the expected monthly volume of "
    yield line(f"{text}{money(expected, currency)}.", "The busiest month of the activity, beside the profile.")
    profile = say.analysis.profile
    # A multiple of the declared volume is one thing. Only a large one is out of keeping with a person's work.
    personal = profile.kind == "person" and profile.occupation and times >= OUT_OF_KEEPING
    against = "stated occupation" if personal else "profile"
    yield line(f"This activity appears inconsistent with the customer's {against}.", VIEW)


def _month_end(month: date) -> date:
    return (month + timedelta(32)).replace(day=1) - timedelta(1)
