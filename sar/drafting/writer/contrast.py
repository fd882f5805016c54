"""Why the activity is unusual for this customer: their history, and what they said to expect."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from decimal import Decimal

from dateutil.relativedelta import relativedelta
from django.utils import timezone

from cases.ledger.rows import Role
from sar.checker import Holder, Rows
from sar.checker.proof.rows import Row
from sar.drafting.members import Member
from sar.drafting.writer.pen import Pen
from sar.reports.content import Line

SHORTEST_BASELINE = timedelta(days=14)


def contrast(pen: Pen, member: Member) -> Iterator[Line]:
    victim = pen.analysis.role_of[member.party.accounts[0]] is not Role.SUBJECT
    # What matters of a victim is what they paid, and of a subject what they took in.
    sides = [pen.moved(member, direction) for direction in (("out", "in") if victim else ("in", "out"))]
    if rows := next(filter(None, sides), None):
        if member is pen.main:
            yield from _baseline(pen, member, rows)
        if not victim:
            yield from _against_profile(pen, member, rows)


def _baseline(pen: Pen, member: Member, rows: list[Row]) -> Iterator[Line]:
    first, last = timezone.localdate(member.reach.rows[0].occurred_at), pen.day(pen.rows_of[member][0]) - timedelta(1)
    if last - first < SHORTEST_BASELINE:
        return
    # How the money entered or left the scheme, and not how its people handed it round.
    inside = {account for one in pen.members for account in one.party.accounts}
    sums: dict[str | None, Decimal] = defaultdict(Decimal)
    for row in [row for row in rows if row.counterparty not in inside] or rows:
        sums[row.channel] += row.amount
    channel = max(sums, key=sums.__getitem__)
    before = Rows(
        accounts=member.party.accounts,
        direction=rows[0].direction,
        channels=(channel,) if channel and channel != "other" else None,
        days=(first, last),
    )
    earlier, note = pen.checker.books.rows(before), "The same accounts before the reported activity began."
    if not earlier:
        yield from pen.say(
            "By comparison, {before.period}, there were {before.no} {before.nouns}.", note, before=before
        )
    # History that looks the same is no contrast, and calling it one would mislead.
    elif 2 * max(row.amount for row in earlier) < max(row.amount for row in rows if row.channel == channel):
        template = "By comparison, {before.period}, the largest {before.noun} was {before.largest}."
        yield from pen.say(template, note, before=before)


def _against_profile(pen: Pen, member: Member, rows: list[Row]) -> Iterator[Line]:
    record = pen.analysis.records.get(member.party.customer)
    if record is None:
        return
    # A figure with no currency on file is compared with nothing but the institution's own.
    currency = record.volume_currency or pen.analysis.institution.currency
    months: dict[date, Decimal] = defaultdict(Decimal)
    for row in rows:
        if row.currency == currency:
            months[pen.day(row).replace(day=1)] += row.amount
    if not months:
        return
    start = max(months, key=months.__getitem__)
    month = [
        row for row in rows if row.currency == currency and start <= pen.day(row) < start + relativedelta(months=1)
    ]
    side = "credits" if rows[0].direction == "in" else "debits"
    template = (
        f"{{month.during}}, the reported {side} of {{own.name}} came to {{month.total}}, "
        "{month.times:own} the expected monthly volume of {own.expected_monthly_volume}."
    )
    own = Holder(member.party.accounts[0])
    yield from pen.say(template, "The busiest month, beside the profile.", month=pen.picked(month), own=own)
