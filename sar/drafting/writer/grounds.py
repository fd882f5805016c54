"""The facts that make the activity a crime of its kind. A typology's story says which of them to tell."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from difflib import get_close_matches

from msgspec.structs import replace

from agents.catalogue.reporting import Fact
from agents.detectors.activity import DAY, before
from agents.detectors.names import is_among
from cases.ledger.rows import Role
from sar.checker import Holder, Rows
from sar.checker.proof.rows import ANY_STATUS, Row
from sar.drafting.members import Member
from sar.drafting.recognising import LODGING
from sar.drafting.scams import BURST
from sar.drafting.writer.pen import Pen, shared, totaled
from sar.reports.content import Line

LONG_AGO = date(1900, 1, 1)
MOST_NAMES = 12
ALIKE = 0.85


def facts(pen: Pen, member: Member) -> Iterator[Line]:
    unexplained = [Fact.SESSION] if member is pen.main and not pen.typologies else []
    for fact in (*pen.facts_of(member), *unexplained):
        yield from TELLERS[fact](pen, member)
    yield from _true_holders(pen, member)


def _true_holders(pen: Pen, member: Member) -> Iterator[Line]:
    """A subject who was paid under another name would otherwise be named, and never appear again."""
    written = defaultdict(set)
    for row in pen.moved(member, "out"):
        written[row.counterparty].add(row.party)
    for party in pen.analysis.with_role(Role.SUBJECT):
        for account in party.accounts if party.name and not party.customer else ():
            if any(written[account]) and not is_among(party.name, written[account]):
                template = "Account {payee.account} is held by {payee.name}, which is not the name on the payments."
                yield from pen.say(template, "From the account's record.", payee=Holder(account))


def _own(member: Member) -> str:
    return "{own.name}" if member.party.name and member.party.customer else "the account holder"


def _holder(member: Member) -> Holder:
    return Holder(member.party.accounts[0])


def _under_threshold(pen: Pen, member: Member) -> Iterator[Line]:
    """Told once, of all the members' cash: spreading it over several people is the point of doing so."""
    threshold, currency = pen.scope.threshold, pen.scope.threshold_currency
    if threshold is None or member is not next(one for one in pen.members if Fact.UNDER_THRESHOLD in pen.facts_of(one)):
        return
    for direction in ("in", "out"):
        moved = sorted(
            (row for one in pen.members for row in pen.moved(one, direction)), key=lambda row: row.occurred_at
        )
        cash = [row for row in moved if row.channel == "cash" and row.currency == currency and row.amount <= threshold]
        if len(cash) < 2:
            continue
        rows = replace(pen.picked(cash), at_most=threshold)
        under = "below" if all(row.amount < threshold for row in cash) else "at or below"
        template = f"Each of the {{cash.count}} reported {{cash.nouns}} was {under} {{record.cash_threshold}}"
        yield from pen.say(
            f"{template}, the largest being {{cash.largest}}.", "The cash, beside the threshold.", cash=rows
        )
        days = defaultdict(list)
        for row in cash:
            days[pen.day(row)].append(row)
        worst = max(days.values(), key=lambda rows: sum(row.amount for row in rows))
        if sum(row.amount for row in worst) > threshold:
            template = "On {day.first}, {day.count} of them together came to {day.total}, which is above it."
            yield from pen.say(template, "The day on which the parts came to most.", day=pen.picked(worst))
        if direction == "in":
            yield from pen.say("The source of the cash is unknown.", "The ledger lacks it. Change this if you know it.")


def _speed(pen: Pen, member: Member) -> Iterator[Line]:
    came, went = pen.moved(member, "in"), pen.moved(member, "out")
    times, window = [row.occurred_at for row in came], timedelta(hours=pen.analysis.policy.detection.pass_through_hours)

    def is_quick(row: Row) -> bool:
        place = bisect_right(times, row.occurred_at)
        return place > 0 and row.occurred_at - times[place - 1] <= window

    if quick := [row for row in went if is_quick(row)]:
        which = "{quick.count} of the {went.count} reported debits" if len(quick) < len(went) else "each reported debit"
        which = which if went[1:] else "the reported debit"
        verb = "were" if 1 < len(quick) < len(went) else "was"
        template = (
            f"On the accounts of {_own(member)}, {which} {verb} made within {{quick.wait:came}} of a reported credit."
        )
        sources = {"quick": pen.picked(quick), "came": pen.picked(came), "went": pen.picked(went)}
        yield from pen.say(template, "The longest wait between a credit and a debit.", own=_holder(member), **sources)


def _after_stays(pen: Pen, member: Member) -> Iterator[Line]:
    stays = [row for row in pen.moved(member, "out") if member.reach.by_id[row.id].mcc in LODGING]
    cash = [row for row in pen.moved(member, "in") if row.channel == "cash"]
    soon = [row for row in cash if any(timedelta() < row.occurred_at - one.occurred_at <= DAY for one in stays)]
    if soon[1:]:
        template = "Of the cash deposits, {soon.count} were made within {soon.wait:stays} of a charge for lodging."
        sources = {"soon": pen.picked(soon), "stays": pen.picked(stays)}
        yield from pen.say(template, "Lodging is known by the merchant's category.", **sources)


def _share_passed_on(pen: Pen, member: Member) -> Iterator[Line]:
    came, went = pen.moved(member, "in"), pen.moved(member, "out")
    if came and went:
        debits = f"The reported debits of {_own(member)} total {{went.total}}"
        template = f"{debits}, which is {{went.share:came}} of the reported credits of {{came.total}}."
        if went[0].occurred_at < came[0].occurred_at and all(row.status == "completed" for row in came):
            # The money left first, so the question is how much of it came back.
            credits = f"The reported credits of {_own(member)} total {{came.total}}"
            template = f"{credits}, which is {{came.share:went}} of the reported debits of {{went.total}}."
        sources = {"went": pen.picked(went), "came": pen.picked(came)}
        yield from pen.say(template, "The same transactions as those told above.", own=_holder(member), **sources)


def _burst(pen: Pen, member: Member) -> Iterator[Line]:
    tried = [row for row in pen.rows_of[member] if row.direction == "out" and row.status != "reversal"]
    if len(tried) > 2 and timedelta() < tried[-1].occurred_at - tried[0].occurred_at <= BURST:
        what = "debits and attempts" if any(row.status == "declined" for row in tried) else "debits"
        template = f"The {{all.count}} reported {what} were made within {{all.within}}, beginning at {{first.time}}."
        sources = {"all": pen.picked(tried), "first": pen.picked(tried[:1])}
        yield from pen.say(template, "From the first to the last.", **sources)


def _growth(pen: Pen, member: Member) -> Iterator[Line]:
    went = pen.moved(member, "out")
    if len(went) > 2 and shared(row.currency for row in went):
        largest = max(went, key=lambda row: row.amount)
        if largest.amount > 2 * went[0].amount:
            template = "The payments began with {first.total} on {first.first}, and reached {top.total} on {top.first}."
            sources = {"first": pen.picked(went[:1]), "top": pen.picked([largest])}
            yield from pen.say(template, "The first of the reported payments, and the largest.", **sources)


def _new_payees(pen: Pen, member: Member) -> Iterator[Line]:
    went = [row for row in pen.moved(member, "out") if row.counterparty and row.channel != "card"]
    # A ledger that begins with these payments cannot show that they were the first.
    if not went or member.reach.rows[0].occurred_at >= went[0].occurred_at - timedelta(1):
        return
    payees = tuple(sorted({row.counterparty for row in went if row.counterparty}))
    earlier = Rows(accounts=member.party.accounts, direction="out", days=(LONG_AGO, pen.day(went[0]) - timedelta(1)))
    whom = "any of these payees' accounts" if payees[1:] else "this payee's account"
    template = (
        f"Before {{went.first}}, the institution's records show {{before.no}} payment by {_own(member)} to {whom}."
    )
    sources = {"went": pen.picked(went), "before": replace(earlier, counterparties=payees, status=ANY_STATUS)}
    if not (lines := pen.say(template, "Every earlier payment in the ledger.", own=_holder(member), **sources)):
        return
    yield from lines
    known = {row.party_name for row in before(member.reach.activity.debits, went[0].occurred_at) if row.party_name}
    paid = {row.party for row in went if row.party}
    # An impostor's name may be a letter or two off the real payee's.
    if names := tuple(sorted({one for name in paid for one in get_close_matches(name, known, cutoff=ALIKE)})):
        template = "Earlier payments to {known.party} had gone to account {known.counterparty}."
        yield from pen.say(template, "The same name on another account.", known=replace(earlier, parties=names))


def _other_names(pen: Pen, member: Member) -> Iterator[Line]:
    came = [row for row in pen.moved(member, "in") if row.named and not is_among(row.named, [member.party.name])]
    if not came or not member.party.name:
        return
    rows, names = pen.picked(came), {row.named for row in came}
    whose = "{rows.named}" if len(names) <= MOST_NAMES else "{rows.distinct:names} other people"
    what = f"{totaled('rows', rows, len(came))} {'were' if came[1:] else 'was'} made out to {whose}"
    template = f"Although the account is held by {{own.name}}, {what}."
    yield from pen.say(template, "The beneficiary's name as each payment gives it.", rows=rows, own=_holder(member))


def _session(pen: Pen, member: Member) -> Iterator[Line]:
    if member is pen.main:
        yield from pen.say("The alert recorded {record.session}.", "What the alert's sender saw of the session.")
        yield from pen.say("The account's records show {record.new_details}.", "From the account's identifiers.")


def _shared_details(pen: Pen, member: Member) -> Iterator[Line]:
    if member is pen.main:
        yield from pen.say("The account shares {record.shared_details}.", "From the account's identifiers.")


def _listed_countries(pen: Pen, member: Member) -> Iterator[Line]:
    for code in sorted(
        {row.country for row in pen.rows_of[member] if row.country} & {*(pen.scope.high_risk_countries or ())}
    ):
        rows = [row for row in pen.rows_of[member] if row.country == code]
        template = "Reported dealings with {rows.country}, a high-risk jurisdiction, total {rows.total}."
        yield from pen.say(template, "From the policy's lists.", rows=pen.picked(rows))


TELLERS: dict[Fact, Callable[[Pen, Member], Iterator[Line]]] = {
    Fact.UNDER_THRESHOLD: _under_threshold,
    Fact.SPEED: _speed,
    Fact.AFTER_STAYS: _after_stays,
    Fact.SHARE_PASSED_ON: _share_passed_on,
    Fact.BURST: _burst,
    Fact.GROWTH: _growth,
    Fact.NEW_PAYEES: _new_payees,
    Fact.OTHER_NAMES: _other_names,
    Fact.SESSION: _session,
    Fact.SHARED_DETAILS: _shared_details,
    Fact.LISTED_COUNTRIES: _listed_countries,
}
