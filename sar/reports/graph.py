from functools import lru_cache

from django.utils.safestring import SafeString

from sar.reports import events
from sar.reports.amounts import reported_rows
from sar.reports.document import Document
from sentry_site.presentation.graphs import Flow, Network, draw_network


def money_flow(document: Document) -> SafeString | None:
    """The reported transactions and, where the suspicion is about its route, the money's other hops."""
    record = document.record
    route = record.get(events.Analysed).route
    rows = [*(reported_rows(route, record.scope.position).rows if route else []), *document.rows]
    flows = [Flow(r.from_account, r.to_account, r.amount, r.currency) for r in rows if r.status == "completed"]
    names = {row.from_account: row.from_name for row in rows} | {row.to_account: row.to_name for row in rows}
    captions = tuple((account, name) for account, name in names.items() if account and name)
    return _drawn(tuple(document.report.accounts), tuple(flows), captions) if flows else None


# The page is shown again after every edit, and laying out thousands of accounts is slow.
@lru_cache(maxsize=8)
def _drawn(subjects: tuple[str, ...], flows: tuple[Flow, ...], captions: tuple[tuple[str, str], ...]) -> SafeString:
    return draw_network(Network(subjects=subjects, flows=flows, captions=dict(captions)), column_limit=8)
