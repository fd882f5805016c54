"""The money-flow graph as SVG, for pages and PDFs alike. Money runs from left to right."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from math import copysign, sqrt
from statistics import fmean
from typing import NamedTuple
from xml.etree.ElementTree import Element

import networkx as nx
from django.utils.safestring import SafeString

from sentry_site.presentation.svg import Tone, add, fitted, markup
from sentry_site.presentation.wording import money, plural

WIDTH, HEIGHT = 132, 36
COLUMN, ROW = 290, 46
GAP = COLUMN - WIDTH
MARGIN, ARROW = 50, 7
FEW_EDGES, FEWEST_SHOWN, CROWD = 20, 2, 60


class Flow(NamedTuple):
    """Money between two accounts. Cash, or a party that is not known, is None. Flows of one pair are added up."""

    source: str | None
    target: str | None
    amount: Decimal
    currency: str
    transactions: int = 1


class Tie(NamedTuple):
    """An account's use of a device, card, address or the like."""

    account: str
    kind: str
    value: str


class Node(NamedTuple):
    """`kind` is "account", "cash" (the key is "in" or "out"), "others", or the kind of a shared identifier."""

    kind: str
    key: str

    @property
    def is_identifier(self) -> bool:
        return self.kind not in ("account", "cash", "others")


Places = dict[Node, tuple[float, float]]


@dataclass(frozen=True, kw_only=True)
class Network:
    subjects: Collection[str]
    flows: Iterable[Flow]
    ties: Iterable[Tie] = ()
    risky: Collection[str] = ()
    marked: Collection[str] = ()  # outlined, and like the risky never folded away
    names: Mapping[str, str] = field(default_factory=dict)  # shown in place of masked numbers
    captions: Mapping[str, str] = field(default_factory=dict)  # a few words under an account's number


def ends(source: str | None, target: str | None) -> tuple[Node, Node]:
    return Node("account", source) if source else Node("cash", "in"), Node("account", target) if target else Node(
        "cash", "out"
    )


def masked(identifier: str) -> str:
    """Enough to tell accounts apart on a shared screen."""
    if identifier.startswith("name:"):
        return " ".join(f"{word[0]}••" for word in identifier.removeprefix("name:").split()[:3])
    if identifier.startswith("card-"):
        return f"•••• {identifier[5:9]}"
    return f"•••• {identifier[-4:]}"


def draw_network(
    network: Network, *, column_limit: int | None = 12, link: Callable[[Node], str] | None = None
) -> SafeString:
    """Past `column_limit`, a column's smallest accounts fold into one node. `link` makes nodes open a URL."""
    graph = _graph(network)
    subjects = [Node("account", account) for account in network.subjects]
    graph.add_nodes_from(subjects)
    keep = {*network.subjects, *network.risky, *network.marked}
    columns = _columns(graph, subjects, first=keep)
    if column_limit:
        _fold(graph, columns, column_limit, keep=keep)
    places = _places(graph, columns, subjects)
    drawing = Element("g")
    lines, labels = (
        add(drawing, "g", fill="none", stroke_opacity="0.35" if len(graph) > CROWD else 1),
        add(drawing, "g", class_="amounts", font_size=10.5, fill=Tone.MUTED),
    )
    peaks = [_draw_edge(lines, labels, graph, places, *edge) for edge in graph.edges]
    for node, place in places.items():
        _draw_node(drawing, node, place, network, link)
    xs, ys = zip(*places.values(), strict=True)
    left, top = min(xs) - WIDTH / 2 - MARGIN, min([*ys, *peaks]) - HEIGHT
    box = (left, top, max(xs) + WIDTH / 2 + MARGIN - left, max(ys) + HEIGHT - top)
    title = f"Money flow, from left to right, among {plural(len(places), 'node')}"
    return markup(drawing, box=box, kind="graph", role="group" if link else "img", title=title)


def _graph(network: Network) -> nx.DiGraph:
    graph = nx.DiGraph()
    for flow in network.flows:
        source, target = ends(flow.source, flow.target)
        if source != target:
            _join(graph, source, target, {flow.currency: flow.amount}, flow.transactions)
    for tie in network.ties:
        _join(graph, Node("account", tie.account), Node(tie.kind, tie.value), {}, 0)
    _weigh(graph)
    return graph


def _join(graph: nx.DiGraph, source: Node, target: Node, totals: Mapping[str, Decimal], count: int) -> None:
    if not graph.has_edge(source, target):
        graph.add_edge(source, target, totals=defaultdict(Decimal), count=0)
    edge = graph[source][target]
    edge["count"] += count
    for currency, amount in totals.items():
        edge["totals"][currency] += amount


def _weigh(graph: nx.DiGraph) -> None:
    """Currencies are never added together, so an edge weighs its share of the largest in its own currency."""
    largest: dict[str, Decimal] = defaultdict(Decimal)
    for *_, totals in graph.edges(data="totals"):
        for currency, amount in totals.items():
            largest[currency] = max(largest[currency], amount)
    for *_, edge in graph.edges(data=True):
        shares = [float(amount / largest[currency]) for currency, amount in edge["totals"].items() if amount]
        edge["weight"] = max(shares, default=0.0)


def _columns(graph: nx.DiGraph, subjects: list[Node], *, first: Collection[str]) -> dict[int, list[Node]]:
    """Downstream of the subjects to the right, upstream to the left, and the rest beside a neighbour."""
    net = nx.DiGraph()
    net.add_nodes_from(graph)
    net.add_edges_from(
        (source, target)
        for source, target, edge in graph.edges(data=True)
        if edge["count"] and edge["weight"] >= graph[target].get(source, {}).get("weight", 0)
    )
    column: dict[Node, int] = {}
    for direction, flows in ((1, net), (-1, net.reverse(copy=False))):
        for depth, layer in enumerate(nx.bfs_layers(flows, subjects)):
            column = dict.fromkeys(layer, depth * direction) | column
    either_way = graph.to_undirected(as_view=True)
    reached: set[Node] = set()
    for start in [*subjects, *graph]:
        if start not in reached:
            column.setdefault(start, 0)
            for known, new in nx.bfs_edges(either_way, start):
                reached.add(new)
                step = 0 if new.is_identifier else -1 if net.has_edge(new, known) else 1
                column.setdefault(new, column[known] + step)
    columns = defaultdict(list)
    weights = dict(graph.degree(weight="weight"))
    for node in sorted(graph, key=lambda node: (node.key not in first, -weights[node], node)):
        columns[column[node]].append(node)
    return columns


def _fold(graph: nx.DiGraph, columns: dict[int, list[Node]], limit: int, *, keep: Collection[str]) -> None:
    for number, nodes in columns.items():
        foldable = [node for node in nodes if node.kind == "account" and node.key not in keep]
        # An account that leads somewhere, or shares an identifier, says more than a larger one that does not.
        foldable.sort(key=lambda node: graph.degree(node) < 2 and graph.degree(node, weight="count") > 0)
        minor = foldable[max(FEWEST_SHOWN, limit - 1 - (len(nodes) - len(foldable))) :]
        if len(minor) < 2:
            continue
        others = Node("others", f"{number}:{len(minor)}")
        graph.add_node(others)
        for node in minor:
            for source, target, edge in [*graph.in_edges(node, data=True), *graph.out_edges(node, data=True)]:
                start, end = (others if one == node else one for one in (source, target))
                if start != end:
                    _join(graph, start, end, edge["totals"], edge["count"])
            graph.remove_node(node)
        nodes[:] = [*(node for node in nodes if node in graph), others]
    _weigh(graph)


def _places(graph: nx.DiGraph, columns: dict[int, list[Node]], subjects: list[Node]) -> Places:
    """Column by column outwards, each node level with its neighbours and the heaviest nearest the middle."""
    places: Places = {}
    for number in sorted(columns, key=abs):
        order = {}
        for rank, node in enumerate(columns[number]):
            level = fmean([places[other][1] for other in nx.all_neighbors(graph, node) if other in places] or [0])
            order[node] = (node.is_identifier, level, node.kind == "others", rank if rank % 2 else -rank)
        nodes = sorted(order, key=order.__getitem__)
        anchors = [row for row, node in enumerate(nodes) if node in subjects]
        middle = fmean(anchors or [row - order[node][1] / ROW for row, node in enumerate(nodes)])
        for row, node in enumerate(nodes):
            places[node] = (float(number * COLUMN), (row - middle + node.is_identifier) * ROW)
    return places


def _draw_edge(lines: Element, labels: Element, graph: nx.DiGraph, places: Places, source: Node, target: Node) -> float:
    """Returns how far up it reaches."""
    edge, (x1, y1), (x2, y2) = graph[source][target], places[source], places[target]
    between = [y for x, y in places.values() if (x - x1) * (x - x2) < 0] if abs(x2 - x1) > COLUMN else []
    # The side of each node that the edge touches: 1 is its right, and -1 its left.
    leaves = copysign(1, x2 - x1) if x1 != x2 else 1 if edge["count"] else -1
    enters = -leaves if x1 != x2 else leaves
    if edge["count"] and leaves < 0:
        # Money that comes back keeps clear of the money that went out.
        y1, y2 = y1 - 12, y2 - 12
    x1, x2 = x1 + leaves * WIDTH / 2, x2 + enters * (WIDTH / 2 + ARROW * bool(edge["count"]))
    top = min(between) - ROW if between else min(y1, y2)
    if between:
        rise, fall = x1 + leaves * GAP, x2 + enters * GAP
        curve = f"M{x1} {y1:.0f}{_bend(x1, y1, rise, top)}H{fall}{_bend(fall, top, x2, y2)}"
    elif leaves == enters:
        curve = f"M{x1} {y1:.0f}C{x1 + leaves * 44} {y1:.0f} {x2 + leaves * 44} {y2:.0f} {x2} {y2:.0f}"
    else:
        curve = f"M{x1} {y1:.0f}{_bend(x1, y1, x2, y2)}"
    if not edge["count"]:
        add(lines, "path", d=curve, stroke=Tone.WARN, stroke_width=1.3, stroke_dasharray="4 3")
        return top
    totals = " + ".join(money(amount, currency) for currency, amount in sorted(edge["totals"].items()))
    line = add(lines, "path", class_="flow", d=curve, stroke=Tone.SOFT, stroke_width=1 + 5 * sqrt(edge["weight"]))
    add(line, "title", f"{totals} in {plural(edge['count'], 'transaction')}")
    add(lines, "path", d=f"M{x2} {y2 - 5.5:.0f}v11l{-ARROW * enters} -5.5z", fill=Tone.SOFT)
    # The amount goes at an end that no other edge shares, away from the bend. In a crowd it shows only on hover.
    if between:
        add(labels, "text", totals, x=(x1 + x2) / 2, y=top - 6, text_anchor="middle")
    elif leaves != enters and min(graph.in_degree(target), graph.out_degree(source)) == 1:
        x, y, side, rises = (x2, y2, enters, y1 < y2) if graph.in_degree(target) == 1 else (x1, y1, leaves, y2 < y1)
        below = leaves > 0 and (rises or graph.has_edge(target, source))
        anchor = "start" if side > 0 else "end"
        add(labels, "text", totals, x=x + side * 4, y=y + (14 if below else -6), text_anchor=anchor)
    elif leaves == enters:
        add(labels, "text", totals, x=x1 + 38, y=(y1 + y2) / 2 + 12)
    elif graph.number_of_edges() <= FEW_EDGES:
        add(labels, "text", totals, x=(x1 + x2) / 2, y=(y1 + y2) / 2 + 3, text_anchor="middle")
    return top


def _bend(x1: float, y1: float, x2: float, y2: float) -> str:
    return f"C{(x1 + x2) / 2} {y1:.0f} {(x1 + x2) / 2} {y2:.0f} {x2} {y2:.0f}"


def _draw_node(
    drawing: Element, node: Node, place: tuple[float, float], network: Network, link: Callable[[Node], str] | None
) -> None:
    fill, stroke, ink, pale = Tone.SURFACE, Tone.SOFT, Tone.TEXT, Tone.MUTED
    label, caption = network.names.get(node.key) or masked(node.key), network.captions.get(node.key, "")
    if node.kind == "cash":
        label, caption = f"Cash {node.key}", "or no party named"
    elif node.kind == "others":
        label, caption = f"{node.key.partition(':')[2]} others", "smaller accounts"
    elif node.is_identifier:
        fill, stroke, caption = Tone.WARN_TINT, Tone.WARN, f"Shared {node.kind}"
    elif node.key in network.subjects:
        fill, stroke, ink, pale, caption = Tone.ACCENT, Tone.ACCENT, Tone.SURFACE, Tone.SURFACE, caption or "Subject"
    elif node.key in network.risky:
        fill, stroke, label, caption = Tone.BAD_TINT, Tone.BAD, f"▲ {label}", caption or "Risky"
    elif node.key in network.marked:
        stroke = Tone.ACCENT
    group = add(
        drawing, "g", class_="node", transform=f"translate({place[0]:.0f} {place[1]:.0f})", text_anchor="middle"
    )
    if link:
        group.attrib.update({"role": "button", "tabindex": "0", "data-url": link(node)})
    corner = HEIGHT / 2 if node.is_identifier else 5
    add(group, "rect", x=-WIDTH / 2, y=-HEIGHT / 2, width=WIDTH, height=HEIGHT, rx=corner, fill=fill, stroke=stroke)
    if (shown := fitted(label, (WIDTH - 8) / 12)) != label:
        add(group, "title", label)
    add(group, "text", shown, y=-2 if caption else 4, font_size=12, font_weight=700, fill=ink)
    if caption:
        add(group, "text", fitted(caption, WIDTH / 10.5), y=12, font_size=10.5, fill=pale)
