"""A transfer stands in the statements of both its accounts, and is one transaction.

The entry that comes first is the transaction. The other is kept as its counterpart, so that each pairs only once.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from datetime import timedelta
from operator import attrgetter
from typing import NamedTuple

from cases.importing.columns.vocabulary import key
from cases.ledger.rows import EntryRow

# A date with no time is its midnight, so two entries of one day lie less than a day apart.
SAME_DAY = timedelta(days=1, microseconds=-1)
# Long enough for a holiday weekend, and too short for the next run of a weekly order.
SETTLEMENT = timedelta(days=5)


class Rule(NamedTuple):
    mark: Callable[[EntryRow], str | None]
    """What two entries must share, beside the parties and the sum. An entry with none is not paired by this rule."""
    lag: timedelta
    """How long after the debit the credit may be booked."""


def _words(entry: EntryRow) -> str | None:
    return entry.remittance and key(entry.remittance)


# The surest come first, so that they get the first choice among identical transfers.
RULES = [
    Rule(lambda entry: entry.end_to_end and key(entry.end_to_end), SETTLEMENT),
    Rule(_words, SAME_DAY),
    Rule(_words, SETTLEMENT),
    Rule(lambda entry: "any", SAME_DAY),
]
NEARLY = Rule(lambda entry: "any", SETTLEMENT)
movement = attrgetter("from_account", "to_account", "amount", "currency")


class Pairs(NamedTuple):
    """Each maps the id of a fresh entry to the id of an entry in the other account's statement."""

    sure: dict[str, str]
    doubtful: dict[str, str]


def other_account(entry: EntryRow) -> str | None:
    return entry.to_account if entry.statement == entry.from_account else entry.from_account


def pair(fresh: Iterable[EntryRow], stored: Iterable[EntryRow] = ()) -> Pairs:
    """Finds the fresh entries that are the other side of a stored entry, or of an earlier fresh one."""
    stored = list(stored)
    entries = {entry.id: entry for entry in (*stored, *fresh)}
    order = {entry_id: place for place, entry_id in enumerate(entries)}
    alike = defaultdict(list)
    for entry in sorted(entries.values(), key=attrgetter("occurred_at")):
        alike[movement(entry)].append(entry)
    pairs = Pairs({}, {})
    for group in alike.values():
        for rule in (*RULES, NEARLY):
            if len(group) < 2:
                break
            taken = set()
            for ids in _matches(group, rule):
                first, second = sorted(ids, key=order.__getitem__)
                if order[second] >= len(stored):
                    (pairs.doubtful if rule is NEARLY else pairs.sure)[second] = first
                    taken |= {first, second}
            group = [entry for entry in group if entry.id not in taken]
    return pairs


def _matches(entries: list[EntryRow], rule: Rule) -> Iterator[tuple[str, str]]:
    """Gives each debit the earliest credit that fits it. The entries are in the order of time."""
    debits = []
    credits: dict[tuple[str, bool], deque[EntryRow]] = defaultdict(deque)
    for entry in entries:
        if mark := rule.mark(entry):
            if entry.statement == entry.from_account:
                debits.append((mark, entry))
            else:
                credits[mark, bool(entry.end_to_end)].append(entry)
    for mark, debit in debits:
        # An end-to-end reference travels unchanged, so two that differ are two transfers.
        kinds = [False] if debit.end_to_end and rule is not RULES[0] else [True, False]
        for waiting in (credits[mark, kind] for kind in kinds):
            while waiting and waiting[0].occurred_at < debit.occurred_at - SAME_DAY:
                waiting.popleft()
            if waiting and waiting[0].occurred_at <= debit.occurred_at + rule.lag:
                yield debit.id, waiting.popleft().id
                break
