"""The activity in order of time. Each payment is told once, with where and how it was made."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from agents.detectors.names import words_of
from cases.ledger.rows import Role
from sar.checker import Holder, Rows
from sar.checker.proof.rows import Row
from sar.drafting.members import Member
from sar.drafting.writer.pen import Pen, shared, totaled
from sar.reports.content import UNNUMBERED, Line

# In characters. A longer sentence stands alone.
LONGEST_PARAGRAPH = 750
LONGEST_MEMO = 80
# More values than this are counted, and not named.
MOST_VALUES = 6
LARGEST_NAMED = 3
CHANNEL_WORDS = words_of("pos purchase card debit credit teller cash deposit withdrawal check ach wire transfer")
# Up to this many senders who are no subjects get a sentence each.
MOST_SENDERS = 3
OUTCOMES = {"declined": "declined", "returned": "later returned", "pending": "still pending"}


@dataclass(frozen=True)
class Detail:
    # Up to this many changes of kind are told strictly in order. With more, each kind is told together.
    turns: int
    # The most transactions that one sentence lists.
    listed: int
    # How many of a customer's counterparties get a sentence of their own, with account and bank.
    parties: int
    # How many customers are described.
    customers: int


# From the fullest to the briefest. The writer takes the first that fits.
DETAILS = (Detail(10, 20, 12, 8), Detail(6, 10, 8, 5), Detail(0, 4, 4, 3), Detail(0, 1, 2, 1), Detail(0, 1, 0, 1))


class Chronology:
    def __init__(self, pen: Pen, detail: Detail) -> None:
        self.pen, self.detail = pen, detail
        self.identified: set[str] = set()
        # Among several customers, a bare number leaves the reader to look up whose it is.
        self.named_accounts = {one for member in pen.members if member.party.customer for one in member.party.accounts}

    def paragraphs(self) -> list[list[Line]]:
        pen, told = self.pen, set[str]()
        groups: list[list[Row]] = []
        # A payment between two members is told from the side of the earlier one.
        for member in pen.members:
            rows = [row for row in pen.rows_of[member] if row.id not in told]
            told.update(row.id for row in rows)
            groups += self._groups(member, rows)
        groups.sort(key=lambda rows: (rows[0].occurred_at, rows[0].id))
        lines = [line for rows in groups for line in self._tell(rows)]
        return [*_in_paragraphs(lines), [*self._funding(told)], [*self._route()]]

    def _groups(self, member: Member, rows: Sequence[Row]) -> list[list[Row]]:
        def kind(row: Row) -> tuple[object, ...]:
            party = row.counterparty if row.counterparty in singled and row.status != "reversal" else None
            return row.direction, row.status, row.channel if self.detail.parties else None, party

        singled = self._singled_out(member, rows)
        turns = [list(turn) for _, turn in groupby(rows, kind)]
        if len(turns) <= self.detail.turns and len(self.pen.members) == 1:
            return turns
        kinds = defaultdict(list)
        for row in rows:
            kinds[kind(row)].append(row)
        return list(kinds.values())

    def _singled_out(self, member: Member, rows: Sequence[Row]) -> set[str]:
        """The counterparties that a reader must be able to trace: subjects first, and then the largest."""
        sums: Counter[str] = Counter()
        for row in rows:
            if row.counterparty and row.channel != "card":
                sums[row.counterparty] += int(row.amount)
        role_of = self.pen.analysis.role_of
        senders = {row.counterparty for row in rows if row.direction == "in"}
        senders = {one for one in senders if one in sums and role_of.get(one) is not Role.SUBJECT}
        if len(sums) > self.detail.parties or len(senders) > MOST_SENDERS:
            # One of many senders is best told with the rest.
            sums = Counter({one: sums[one] for one in sums if one not in senders})
        ranked = sorted(sums, key=lambda account: (role_of.get(account) is not Role.SUBJECT, -sums[account], account))
        return {*ranked[: self.detail.parties], *member.party.accounts}

    def _tell(self, rows: list[Row]) -> Iterator[Line]:
        group, listing = self.pen.described(rows), 1 < len(rows) <= self.detail.listed
        uniform = [name for name in _details(rows) if shared(getattr(row, name) for row in rows)]
        head = f"{self._clause(rows, group)}{_details_said(rows, uniform)}"
        if outcome := OUTCOMES.get(rows[0].status):
            head += f", which {'were' if rows[1:] else 'was'} {outcome}"
        if listing:
            named = ["party"] if not shared(row.counterparty for row in rows) else []
            if named and not any(row.party for row in rows) and not any(map(_is_unnumbered, rows)):
                named = ["counterparty"]
            days = [self.pen.day(row) for row in rows]
            dated = [] if days[0] == days[-1] else ["date", "short"] if days[0].year == days[-1].year else ["date"]
            named += [] if shared(row.account for row in rows) else ["account"]
            varying = [name for name in _details(rows) if name not in uniform]
            head += f": {{rows.list:{' '.join([*dated, *named, *varying])}}}"
        elif rows[1:] and len({row.amount for row in rows}) > 1 and shared(row.currency for row in rows):
            head += ", ranging from {rows.smallest} to {rows.largest}"
        note = "Reported transactions of one kind, with what the ledger holds."
        holder = {"own": Holder(rows[0].account)} if "{own." in head else {}
        yield from self.pen.say(f"{head}.", note, rows=group, **holder)
        if rows[1:] and not listing and self.detail.parties:
            yield from self._highlights(rows, uniform)

    def _clause(self, rows: list[Row], group: Rows) -> str:
        first, many = rows[0], len(rows) > 1
        own = "account {rows.account}" if shared(row.account for row in rows) else "accounts {rows.account}"
        if self.pen.members[1:] and first.account in self.named_accounts:
            own = f"{{own.name}}'s {own}"
        what = totaled("rows", group, len(rows))
        # Picked rows are not all that fit these words, and the sentence must not read as if they were.
        when = "{rows.during}, among other transactions," if group.ids and many else "{rows.during},"
        if first.status == "reversal":
            items = "{rows.count} returned items totaling" if many else "a returned item of"
            verb = f"{'were' if many else 'was'} {'charged back' if first.direction == 'out' else 'credited back'}"
            return f"{when} {items} {{rows.total}} {verb} to {own}"
        other = self._other_side(rows)
        if first.status == "declined":
            way = "to" if first.direction == "in" else "from"
            return f"{when} {what} {'were' if many else 'was'} attempted {way} {own}{other}"
        if first.direction == "in":
            return f"{when} {own} received {what}{other}"
        return f"{when} {what} {'were' if many else 'was'} made from {own}{other}"

    def _other_side(self, rows: list[Row]) -> str:
        first = rows[0]
        toward = "from" if first.direction == "in" else "at" if first.channel == "card" else "to"
        if not all(row.counterparty for row in rows):
            return f" {toward} {{rows.party}}" if shared(row.party for row in rows) else ""
        if not shared(row.counterparty for row in rows):
            others = "merchants" if first.channel == "card" else "accounts"
            return f" {toward} {{rows.distinct:accounts}} {others}"
        assert first.counterparty
        # A merchant's account and bank are its card processor's.
        is_merchant = first.channel == "card"
        named, numbered = all(row.party for row in rows), not (is_merchant or _is_unnumbered(first))
        if named and first.counterparty in self.identified:
            return f" {toward} {{rows.party}}"
        self.identified.add(first.counterparty)
        where = " at {rows.bank}" if all(row.bank for row in rows) and not is_merchant else ""
        if shared(row.country for row in rows) not in (None, self.pen.analysis.institution.country):
            where += " in {rows.country}"
        if not named:
            return f" {toward} {'merchant' if is_merchant else 'account'} {{rows.counterparty}}{where}"
        return f" {toward} {{rows.party}}" + (f" (account {{rows.counterparty}}{where})" if numbered else where)

    def _highlights(self, rows: list[Row], uniform: Sequence[str]) -> Iterator[Line]:
        """Of too many to list: the largest, the commonest memos, and where and by whom they were made."""
        pen, note = self.pen, "From the transactions of the sentence before."
        if shared(row.currency for row in rows) and self.detail.listed > 1:
            largest = sorted(rows, key=lambda row: -row.amount)[:LARGEST_NAMED]
            fields = "date" if shared(row.counterparty for row in rows) else "date party"
            largest.sort(key=lambda row: row.occurred_at)
            yield from pen.say(f"The largest of these were {{top.list:{fields}}}.", note, top=pen.picked(largest))
        for name, template in {
            "memo": "Their memos include {some.memo}.",
            "branch": "The branches used include {some.branch}.",
            "conductor": "Those who conducted them include {some.conductor}.",
        }.items():
            if name in _details(rows) and name not in uniform:
                counts = Counter(value for row in rows if (value := getattr(row, name)))
                commonest = dict(counts.most_common(MOST_VALUES))
                some = [row for row in rows if getattr(row, name) in commonest]
                yield from pen.say(template, note, some=pen.picked(some))

    def _funding(self, told: set[str]) -> Iterator[Line]:
        pen, note = self.pen, "Where the money was found, and what came back. They are no part of the amount."
        for member in pen.members:
            sources = defaultdict(list)
            for row in pen.read(member.party.accounts, {row.id for row in member.funding} - told):
                if row.status == "completed":
                    sources[row.account if row.direction == "out" else row.counterparty].append(row)
            largest = sorted(sources.values(), key=lambda rows: -sum(row.amount for row in rows))[:MOST_VALUES]
            for rows in sorted(largest, key=lambda rows: rows[0].occurred_at):
                group = pen.picked(rows)
                if rows[0].direction == "out":
                    what = "{rows.total} was moved from account {rows.account} to account {rows.counterparty}"
                else:
                    what = (
                        f"account {{rows.account}} received {totaled('rows', group, len(rows))}{self._other_side(rows)}"
                    )
                yield from pen.say(f"Around the time of the payments, {{rows.during}}, {what}.", note, rows=group)

    def _route(self) -> Iterator[Line]:
        pen, note = self.pen, "Hops between other people's accounts. They are no part of the amount."
        hops = defaultdict(list)
        for row in pen.analysis.scheme.route:
            if row.from_account and row.to_account:
                hops[row.from_account, row.to_account].append(row.id)
        for (payer, _), ids in list(hops.items())[: 2 * self.detail.listed]:
            rows = pen.read([payer], ids)
            sent = f"account {{rows.account}} sent {{rows.total}}{self._other_side(rows)}."
            forms = [f"Elsewhere in the ledger, {{rows.during}}, {whose}{sent}" for whose in ("{own.name}'s ", "")]
            yield from pen.first_of(forms, note, rows=pen.picked(rows), own=Holder(payer))


def _in_paragraphs(lines: Sequence[Line]) -> list[list[Line]]:
    paragraphs: list[list[Line]] = []
    for line in lines:
        if not paragraphs or sum(len(one.text) for one in (*paragraphs[-1], line)) > LONGEST_PARAGRAPH:
            paragraphs.append([])
        paragraphs[-1].append(line)
    return paragraphs


def _is_unnumbered(row: Row) -> bool:
    return (row.counterparty or "").startswith(UNNUMBERED)


def _details(rows: Sequence[Row]) -> list[str]:
    """The fields that say how, and that some of these rows have. The attachment has every wire's reference."""
    names = [name for name in ("reference", "branch", "conductor") if any(getattr(row, name) for row in rows)]
    if "reference" in names and rows[0].channel != "check" and (rows[1:] or rows[0].channel != "wire"):
        names.remove("reference")
    quotable = any(map(_has_a_telling_memo, rows)) and all(len(row.memo or "") <= LONGEST_MEMO for row in rows)
    return [*names, "memo"] if quotable else names


def _has_a_telling_memo(row: Row) -> bool:
    """A system's own memo, such as "POS" and the merchant's name, only repeats the sentence."""
    return not set(words_of(row.memo)) <= {*words_of(row.party), *CHANNEL_WORDS}


def _details_said(rows: Sequence[Row], names: Sequence[str]) -> str:
    words = {
        "reference": "numbered {rows.reference}",
        "branch": "at branch {rows.branch}",
        "conductor": "conducted by {rows.conductor}",
        "memo": "with the memo {rows.memo}",
    }
    return f", {'each ' if rows[1:] else ''}{', '.join(words[name] for name in names)}" if names else ""
