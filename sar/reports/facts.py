"""The proved sentences that can be said of some transactions, for an officer to choose from."""

from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace

from sar.checker import Checker, Holder, NotOnRecord, Rows, Statement

LONGEST_LIST = 20
ITEMS = "{x.list:date party branch conductor reference}"
OF_A_FILTER = {
    "none": "{x.period}, WHO had {x.no} {x.nouns}{x.conditions}.",
    "total": "{x.period}, WHO had {x.counted}{x.conditions}, for {x.total} in all.",
    "list": f"{{x.period}}, WHO had {{x.counted}}{{x.conditions}}: {ITEMS}.",
    "share": "{x.period}, {x.nouns}{x.conditions} made up {x.share:all} by value "
    "of the {all.nouns} of WHO{all.conditions}.",
}
OF_SEVERAL = {
    "range": "{x.period}, the {x.nouns} of WHO{x.conditions} "
    "ranged from {x.smallest} to {x.largest} and averaged {x.average}.",
    "dates": "{x.period}, the first of the {x.nouns} of WHO{x.conditions} was on {x.first}, and the last on {x.last}.",
    "largest": "{x.period}, the largest of the {x.nouns} of WHO{x.conditions} was {top.list:date party branch}.",
    "parties": "{x.period}, the other side of the {x.nouns} of WHO{x.conditions} was {x.party}.",
    "branches": "{x.period}, the {x.nouns} of WHO{x.conditions} were made at branch {x.branch}.",
    "conductors": "{x.period}, the {x.nouns} of WHO{x.conditions} were conducted by {x.conductor}.",
}
OF_PICKED_ROWS = {
    "picked": f"The {{x.nouns}} of WHO included {ITEMS}.",
    "picked_total": "The activity of WHO included {x.counted} {x.during}, for {x.total} in all.",
}


def offers(checker: Checker, rows: Rows, *, whole_holder: bool) -> Iterator[tuple[str, Statement]]:
    """`whole_holder` is whether `rows` covers all of a holder's accounts, so that their name may stand for them."""
    found = checker.books.rows(rows)
    if rows.ids is not None:
        # The noun comes from the filter, so it must be true of every row that was picked.
        ways, channels = {row.direction for row in found}, {row.channel for row in found}
        channel = channels.pop() if len(channels) == 1 else None
        rows = replace(rows, direction=min(ways) if len(ways) == 1 else None, channels=(channel,) if channel else None)
    templates = dict(OF_PICKED_ROWS) if rows.ids is not None else OF_A_FILTER | (OF_SEVERAL if len(found) > 1 else {})
    everything = Rows(accounts=rows.accounts, direction=rows.direction, days=rows.days, external=rows.external)
    unfit = {
        "list": len(found) > LONGEST_LIST or not rows.direction,
        "picked": len(found) > LONGEST_LIST or not rows.direction,
        "share": rows == everything or not rows.direction or rows.status != everything.status,
        "parties": bool(rows.parties) or len({row.counterparty for row in found}) > LONGEST_LIST,
    }
    holder = Holder((rows.accounts or checker.scope.accounts)[0])
    names = ["{own.name}"] if whole_holder else []
    names += ["account {own.account}"] if len(rows.accounts or checker.scope.accounts) == 1 else ["the account holder"]
    sources: dict[str, Rows | Holder] = {
        "x": rows,
        "all": everything,
        "top": replace(rows, pick="largest"),
        "own": holder,
    }
    for kind, template in templates.items():
        for who in [] if unfit.get(kind) else names:
            with suppress(NotOnRecord):
                yield kind, checker.compose(template.replace("WHO", who), **sources)
                break
