"""Following money across accounts, in time order: chains that pass it on, and cycles that bring it back."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import timedelta
from decimal import Decimal

import networkx as nx

from agents.detectors.activity import DAY, Activity
from agents.evidence.activity import Movement
from agents.evidence.network import HOP_DAYS, LEAST_SHARE_PASSED, MOST_SHARE_PASSED
from sar.drafting.detectors.flows import NOTABLE_DOLLARS

Trail = list[Movement]
SEEDS = 12
LEAST, MOST = Decimal(str(LEAST_SHARE_PASSED)), Decimal(str(MOST_SHARE_PASSED))


def trail_seeds(activity: Activity, *, onward: bool) -> list[str]:
    """The ids of the transfers worth following: the largest under review that are not routine."""
    rows = activity.recent(activity.transfers_out if onward else activity.transfers_in)
    notable = [row for row in activity.unusual(rows, dollars=NOTABLE_DOLLARS) if activity.counterparty(row)]
    notable.sort(key=lambda row: activity.size(row.amount, row.currency) or float(row.amount), reverse=True)
    return sorted(row.id for row in notable[:SEEDS])


def handoffs(rows: Iterable[Movement], within: timedelta) -> "nx.DiGraph[Movement]":
    """Transfers as nodes, with an edge where one could be the other's money moving on. Time makes it acyclic."""
    ordered = sorted({row.id: row for row in rows}.values(), key=lambda row: (row.occurred_at, row.id))
    graph: nx.DiGraph[Movement] = nx.DiGraph()
    received: dict[str | None, list[Movement]] = defaultdict(list)
    for row in ordered:
        graph.add_node(row)
        for source in received[row.from_account] if row.from_account else ():
            alike = source.currency != row.currency or source.amount * LEAST <= row.amount <= source.amount * MOST
            if alike and row.occurred_at - source.occurred_at <= within:
                graph.add_edge(source, row)
        received[row.to_account].append(row)
    return graph


def find_cycles(rows: Iterable[Movement], accounts: Collection[str]) -> list[Trail]:
    """Trails that leave the customer and come back. No transfer is in two of them."""
    graph, cycles = handoffs(rows, HOP_DAYS * DAY), []
    for start in [row for row in graph if row.from_account in accounts]:
        if start in graph:
            paths = nx.single_source_shortest_path(graph, start).values()
            if cycle := next((path for path in paths if path[-1].to_account in accounts and len(path) > 1), None):
                cycles.append(cycle)
                graph.remove_nodes_from(cycle)
    return cycles


def find_chains(rows: Iterable[Movement], accounts: Collection[str], within: timedelta) -> list[Trail]:
    """Trails through the customer in which someone else also passes the money on, the longest first."""
    graph, chains = handoffs(rows, within), list[Trail]()
    graph.remove_edges_from([(a, b) for a, b in graph.edges if a.from_account == b.to_account])
    while len(chain := nx.dag_longest_path(graph)) > 1 and len(chains) < SEEDS:
        graph.remove_nodes_from(chain)
        involved = any(row.from_account in accounts or row.to_account in accounts for row in chain)
        if involved and any(row.to_account not in accounts for row in chain[:-1]):
            chains.append(chain)
    return chains
