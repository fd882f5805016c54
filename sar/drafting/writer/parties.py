"""Who was on the other side, and where the money went beyond them."""

from collections import defaultdict
from collections.abc import Iterator

from django.utils import timezone

from agents.evidence.activity import Movement
from cases.typologies import Typology
from sar.drafting.writer.groups import Move
from sar.drafting.writer.phrases import Phrases, in_a_list, line, sums, totals
from sar.reports import events
from sar.reports.content import Line
from sentry_site.presentation.wording import money

MOST_HOPS, HOPS_IN_A_SENTENCE = 15, 3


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
    who, many = say.identified(account, group.moves), len(group.moves) > 1
    if many or known.holder or known.institution:
        what = f"{say.counted(group)} {'totaling' if many else 'for'} {sums(group.moves)}"
        when = f" {say.during(group.first, group.last, varied=False)}" * say.books.needs_dates(group)
        tail = when + say.with_memo(group.moves)
        forms = [f"{what} {'came from' if group.incoming else 'went to'} {who}{tail}."]
        if known.institution and group.channel and not say.plain:
            forms.insert(0, f"{who} {'sent' if group.incoming else 'received'} {what}{tail}.")
        yield line(say.vary(*forms, kind="party"), "A counterparty's account record, and the dealings with it.")


def route(say: Phrases, classified: events.Classified) -> Iterator[Line]:
    """The hops between other accounts on the trails that the money was followed along."""
    own, trails = say.analysis.accounts, say.analysis.route
    followed = {Typology.ROUND_TRIP, Typology.LAYERING} & {*classified.typologies}
    if not followed or {row.id for row in trails}.isdisjoint(classified.transactions):
        return
    hops = [row for row in trails if not {row.from_account, row.to_account} & {*own, None}][:MOST_HOPS]
    note = "Hops on a trail of like sums that passes through the subject's account."

    def paid(row: Movement) -> tuple[str, str]:
        return money(row.amount, row.currency), f"on {say.date(timezone.localdate(row.occurred_at))}"

    if len(hops) > 1 and len({row.to_account for row in hops}) == 1:
        items = [f" from account {row.from_account} ".join(paid(row)) for row in hops]
        yield line(f"The ledger also shows that account {hops[0].to_account} received {in_a_list(items)}.", note)
        return
    told = [f"account {row.from_account} sent {f' to account {row.to_account} '.join(paid(row))}" for row in hops]
    for start in range(0, len(told), HOPS_IN_A_SENTENCE):
        lead = "In turn, " if start else "The ledger also shows that "
        yield line(f"{lead}{in_a_list(told[start : start + HOPS_IN_A_SENTENCE])}.", note)
