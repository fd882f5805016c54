"""Rings: customers tied together by identifiers that strangers would not share."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import networkx as nx

from agents.evidence.network import Sharer

SUBJECT = ("subject", "")


@dataclass(frozen=True)
class Member:
    """Another customer, with a row for each identifier that they share with the subject."""

    rows: Sequence[Sharer]
    tie: float  # 0 to 1

    @property
    def kinds(self) -> set[str]:
        return {row.kind for row in self.rows}


def find_ring(sharers: Sequence[Sharer], hub: int, ties: Mapping[str, float]) -> list[Member]:
    """The customers tied to the subject, the closest first. The more that share an identifier, the less it ties."""
    users = defaultdict(list)
    for row in sharers:
        users[row.kind, row.value].append(row)
    graph: nx.Graph[tuple[str, str]] = nx.Graph()
    for identifier, rows in users.items():
        if len(rows) <= hub:
            customers = len({row.customer or row.id for row in rows})
            graph.add_edge(SUBJECT, identifier, rarity=ties[identifier[0]] / (1 + math.log(customers) / 2))
            graph.add_edges_from((identifier, ("customer", row.customer or row.id), {"row": row}) for row in rows)
    members = []
    for node in graph:
        if node[0] == "customer":
            shared = sorted(nx.common_neighbors(graph, SUBJECT, node))
            tie = 1 - math.prod(1 - graph.edges[SUBJECT, identifier]["rarity"] for identifier in shared)
            members.append(Member([graph.edges[node, identifier]["row"] for identifier in shared], tie))
    return sorted(members, key=lambda member: (-member.tie, member.rows[0].id))
