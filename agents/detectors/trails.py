"""Following money across accounts, in time order: chains that pass it on, and cycles that bring it back."""

from collections import defaultdict, deque
from collections.abc import Sequence
from datetime import timedelta
from decimal import Decimal

import networkx as nx

from agents.detectors.activity import DAY, Activity, in_order
from agents.evidence.activity import Movement, Payment
from agents.evidence.network import HOP_DAYS, LEAST_SHARE_PASSED, MOST_SHARE_PASSED, ONWARD_TRAIL, SOURCE_TRAIL
from agents.panel.dossier import Dossier
from agents.panel.reader import Parameters, Reader
from sentry_site.presentation.wording import listed

Trail = list[Movement]
TRAILS = (ONWARD_TRAIL, SOURCE_TRAIL)
MOST_SEEDS = 250
# Further chains would add nothing to the weight.
MOST_CHAINS = 12
LEAST, MOST = Decimal(str(LEAST_SHARE_PASSED)), Decimal(str(MOST_SHARE_PASSED))


def notable_transfers(activity: Activity, *, onward: bool) -> list[Payment]:
    """The transfers worth following: those under review that are large, and not routine."""
    rows = activity.unusual_out if onward else activity.unusual_in
    return [
        row for row in rows if activity.counterparty(row) and activity.at_least(row, activity.settings.notable_transfer)
    ]


def read_trails(reader: Reader) -> None:
    reader.read(ONWARD_TRAIL, lambda one: _to_follow(one, onward=True))
    reader.read(SOURCE_TRAIL, lambda one: _to_follow(one, onward=False))


def _to_follow(dossier: Dossier, *, onward: bool) -> Parameters | None:
    activity = dossier.activity
    largest = sorted(notable_transfers(activity, onward=onward), key=lambda row: (-activity.dollars(row), -row.amount))
    if not (seeds := sorted(row.id for row in largest[:MOST_SEEDS])):
        return None
    return {"transactions": seeds, "accounts": dossier.accounts, "hub": dossier.policy.detection.hub_accounts}


def trail_rows(dossier: Dossier) -> list[Movement]:
    return in_order(row for query in TRAILS for row in dossier.rows(query))


def handoffs(rows: Sequence[Movement], within: timedelta) -> "nx.DiGraph[Movement]":
    """Transfers as nodes, with an edge where one could be the other's money moving on. Time makes it acyclic."""
    graph: nx.DiGraph[Movement] = nx.DiGraph()
    received: dict[str | None, deque[Movement]] = defaultdict(deque)
    for row in rows:
        graph.add_node(row)
        sources = received[row.from_account] if row.from_account else deque()
        while sources and row.occurred_at - sources[0].occurred_at > within:
            sources.popleft()
        for source in sources:
            if source.currency != row.currency or source.amount * LEAST <= row.amount <= source.amount * MOST:
                graph.add_edge(source, row)
        received[row.to_account].append(row)
    return graph


def find_cycles(dossier: Dossier) -> list[Trail]:
    """Trails that leave the customer and come back. No transfer is in two of them."""
    rows, accounts = trail_rows(dossier), dossier.as_read.accounts
    if not any(row.to_account in accounts for row in rows):
        return []
    graph, cycles = handoffs(rows, HOP_DAYS * DAY), []
    for start in [row for row in graph if row.from_account in accounts]:
        if start in graph:
            paths = nx.single_source_shortest_path(graph, start).values()
            if cycle := next((path for path in paths if path[-1].to_account in accounts and len(path) > 1), None):
                cycles.append(cycle)
                graph.remove_nodes_from(cycle)
    return cycles


def find_chains(dossier: Dossier, within: timedelta) -> list[Trail]:
    """Trails through the customer in which someone else also passes the money on, the longest first."""
    rows, accounts = trail_rows(dossier), dossier.as_read.accounts
    if {row.to_account for row in rows} & {row.from_account for row in rows} <= {None, *accounts}:
        return []
    graph, chains = handoffs(rows, within), list[Trail]()
    graph.remove_edges_from([(a, b) for a, b in graph.edges if a.from_account == b.to_account])
    for part in list(nx.weakly_connected_components(graph)):
        if all(row.to_account in accounts or not graph.out_degree(row) for row in part):
            graph.remove_nodes_from(part)
    while len(chains) < MOST_CHAINS and len(chain := nx.dag_longest_path(graph)) > 1:
        graph.remove_nodes_from(chain)
        involved = any(row.from_account in accounts or row.to_account in accounts for row in chain)
        if involved and any(row.to_account not in accounts for row in chain[:-1]):
            chains.append(chain)
    return chains


def route_of(dossier: Dossier, rows: Trail) -> str:
    return listed([dossier.name_of(row.to_account) for row in rows]) if len(rows) <= 3 else f"{len(rows)} accounts"


def count_of(trails: Sequence[Trail]) -> str:
    """The end of a sentence about one of them."""
    return f"; {len(trails)} such trails were found." if len(trails) > 1 else "."
