from functools import lru_cache

from django.utils.safestring import SafeString

from agents.evidence.activity import Movement
from agents.evidence.network import ONWARD_TRAIL, SOURCE_TRAIL
from cases.evidence.rerun import rerun
from cases.typologies import Typology
from sar.reports import events
from sar.reports.amounts import Reported
from sar.reports.document import Document
from sentry_site.presentation.graphs import Flow, Network, draw_network

FOLLOWED = {Typology.LAYERING, Typology.ROUND_TRIP}


def money_flow(document: Document) -> SafeString | None:
    """The reported transactions and, where the suspicion is about its route, the money's other hops."""
    record = document.record
    rows: dict[str, Reported | Movement] = {}
    if FOLLOWED & {*record.get(events.Classified).typologies}:
        for evidence in record.get(events.Analysed).evidence:
            if evidence.query in (ONWARD_TRAIL.name, SOURCE_TRAIL.name):
                rows |= {row[0]: Movement(*row) for row in rerun(evidence).rows}
    rows |= {row.id: row for row in document.rows}
    flows = [Flow(r.from_account, r.to_account, r.amount, r.currency) for r in rows.values() if r.status == "completed"]
    names = {row.from_account: row.from_name for row in document.rows}
    names |= {row.to_account: row.to_name for row in document.rows}
    captions = tuple((account, name) for account, name in names.items() if account and name)
    return _drawn(tuple(record.scope.accounts), tuple(flows), captions) if flows else None


# The page is shown again after every edit, and laying out thousands of accounts is slow.
@lru_cache(maxsize=8)
def _drawn(subjects: tuple[str, ...], flows: tuple[Flow, ...], captions: tuple[tuple[str, str], ...]) -> SafeString:
    return draw_network(Network(subjects=subjects, flows=flows, captions=dict(captions)), column_limit=8)
