"""Who was on the other side, and where the money went beyond them."""

from collections import defaultdict
from collections.abc import Iterator

from django.utils import timezone

from cases.typologies import Typology
from cases.wording import money
from sar.drafting.writer.groups import Move
from sar.drafting.writer.phrases import Phrases, line, sums, totals
from sar.reports import events
from sar.reports.content import Line

LONGEST_MEMO = 40
MOST_HOPS = 12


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
        for party in [party for party in ranked if party not in say.introduced][:most]:
            yield from _counterparty(say, party, dealings[party])


def _counterparty(say: Phrases, account: str, moves: list[Move]) -> Iterator[Line]:
    known, group = say.analysis.counterparties[account], say.books.group(moves)
    who = say.identified(account, group.moves)
    memos = {move.row.memo for move in group.moves}
    memo = memos.pop() if len(memos) == 1 else None
    if memo and (say.plain or len(memo) > LONGEST_MEMO or not memo.replace(" ", "").isalnum()):
        memo = None
    many = len(group.moves) > 1
    if many or known.holder or known.institution:
        what = f"{say.counted(group)} {'totaling' if many else 'for'} {sums(group.moves)}"
        when = say.during(group.first, group.last, varied=False) + (
            f", {'each ' * many}with the memo “{memo}”" if memo else ""
        )
        forms = [f"{what} {'came from' if group.incoming else 'went to'} {who} {when}."]
        if known.institution and not say.plain:
            forms.append(f"{who} {'sent' if group.incoming else 'received'} {what} {when}.")
        yield line(say.vary(*forms, kind="party"), "A counterparty's account record, and the dealings with it.")


def route(say: Phrases, classified: events.Classified) -> Iterator[Line]:
    """The hops between other accounts on the longest trail that the money was followed along."""
    own = say.analysis.accounts
    if not {Typology.ROUND_TRIP, Typology.LAYERING} & {*classified.typologies}:
        return
    hops = [row for row in say.analysis.route if row.from_account not in own and row.to_account not in own]
    for number, row in enumerate([row for row in hops if row.from_account and row.to_account][:MOST_HOPS]):
        day, figure = say.date(timezone.localdate(row.occurred_at)), money(row.amount, row.currency)
        text = say.vary(
            f"on {day}, account {row.from_account} sent {figure} to account {row.to_account}.",
            f"account {row.to_account} received {figure} from account {row.from_account} on {day}.",
            kind="hop",
        )
        lead = "" if number else "The ledger also shows that "
        yield line(lead + text, "A hop on the trail of like sums that passes through the subject's account.")
