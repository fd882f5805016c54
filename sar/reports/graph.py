from functools import lru_cache

from django.utils.safestring import SafeString

from sar.reports import events
from sar.reports.amounts import reported_rows
from sar.reports.document import Document
from sentry_site.presentation.graphs import Flow, Network, draw_network


def money_flow(document: Document) -> SafeString | None:
    """The reported transactions and, where the suspicion is about its route, the money's other hops."""
    record = document.record
    analysed = record.get(events.Analysed)
    rows = [*(reported_rows(analysed.route, record.scope.position).rows if analysed.route else []), *document.rows]
    # As in the amount, a payment that came back is drawn once, the way that it first went.
    ids = {row.id for row in rows}
    moved = [row for row in rows if row.status in ("completed", "returned") and row.reverses not in ids]
    flows = [Flow(row.from_account, row.to_account, row.amount, row.currency) for row in moved]
    names = {row.from_account: row.from_name for row in rows} | {row.to_account: row.to_name for row in rows}
    # A payment may be made out to someone other than the holder, who is then likely its victim.
    names |= {account: one.name for one in analysed.parties if one.name for account in one.accounts}
    # Only the first customer is in the middle, so that the others of a chain stand in the order of the money.
    involved = {account for row in moved for account in (row.from_account, row.to_account)}
    groups = (record.scope.accounts, document.report.accounts)
    middle = next(filter(None, (tuple(filter(involved.__contains__, group)) for group in groups)), ())
    # Left to itself, the drawing would call a nameless victim the subject.
    names |= {account: "Account holder" for account in middle if not names.get(account)}
    captions = tuple((account, name) for account, name in names.items() if account and name)
    return _drawn(middle, tuple(flows), captions) if middle else None


# The page is shown again after every edit, and laying out thousands of accounts is slow.
@lru_cache(maxsize=8)
def _drawn(subjects: tuple[str, ...], flows: tuple[Flow, ...], captions: tuple[tuple[str, str], ...]) -> SafeString:
    return draw_network(Network(subjects=subjects, flows=flows, captions=dict(captions)), column_limit=8)
