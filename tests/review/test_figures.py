import random
import re
from decimal import Decimal
from itertools import combinations, pairwise
from xml.etree.ElementTree import fromstring

import pytest

from sentry_site.presentation.charts import Columns, column_chart
from sentry_site.presentation.graphs import HEIGHT, WIDTH, Flow, Network, Tie, draw_network
from sentry_site.presentation.svg import Tone


def flow(source, target, amount, currency="USD"):
    return Flow(source, target, Decimal(amount), currency)


def nodes(svg):
    """Each node's words, and where it is."""
    return [
        (" ".join(group.itertext()), *map(int, re.findall(r"-?\d+", group.get("transform"))))
        for group in fromstring(svg).iterfind(".//{*}g[@class='node']")
    ]


def test_money_runs_from_left_to_right_under_masked_labels():
    path = ["payer-1111", "own-2222", "mule-3333", "mule-4444"]
    flows = [flow(source, target, 900) for source, target in pairwise(path)]
    svg = draw_network(
        Network(subjects=["own-2222"], flows=[*flows, flow("mule-4444", "own-2222", 800)], risky=path[3:])
    )
    labels = [words for words, *_ in sorted(nodes(svg), key=lambda node: node[1])]
    assert labels == ["•••• 1111", "•••• 2222 Subject", "•••• 3333", "▲ •••• 4444 Risky"]
    assert "mule" not in svg


def test_edges_weigh_by_amount_and_never_add_currencies():
    flows = [flow("a", "s", 60), flow("a", "s", 40), flow("a", "s", 7, "EUR"), flow("b", "s", 1)]
    edges = fromstring(draw_network(Network(subjects=["s"], flows=flows))).iterfind(".//{*}path[{*}title]")
    widths = {edge[0].text: float(edge.get("stroke-width")) for edge in edges}
    assert widths["€7 + $100 in 3 transactions"] > 3 * widths["$1 in 1 transaction"]


@pytest.mark.parametrize("seed", range(5))
def test_no_two_of_200_nodes_overlap(seed):
    rng, accounts = random.Random(seed), [f"{number:04}" for number in range(190)]
    flows = [
        flow(*rng.sample([account, rng.choice(accounts[: 1 + number // 20])], 2), rng.randrange(5000))
        for number, account in enumerate(accounts)
    ]
    flows += [flow(*rng.sample(accounts, 2), 10) for _ in range(20)]
    ties = [Tie(rng.choice(accounts), "device", f"d{number // 2}") for number in range(20)]
    network = Network(subjects=accounts[:1], flows=flows, ties=ties, risky=accounts[-3:])
    drawn = nodes(draw_network(network, column_limit=None))
    assert len(drawn) == 200
    assert all(abs(a[1] - b[1]) > WIDTH or abs(a[2] - b[2]) > HEIGHT for a, b in combinations(drawn, 2))
    folded = [words for words, *_ in nodes(draw_network(network))]
    assert sum(int(words.split()[0]) if "others" in words else 1 for words in folded) == 200 > len(folded)
    assert sum("Risky" in words for words in folded) == 3


@pytest.mark.parametrize("value", [0, 1e-18, -3e-9, 1, 9.9e19])
def test_a_chart_takes_any_amount_that_the_ledger_does(value):
    svg = column_chart(title="Flow", labels=["Mon"], series=[Columns("In", [value])])
    assert ("None yet" in svg) == (value == 0)


def test_columns_are_drawn_to_scale_and_stack():
    series = [Columns("<In>", [10, 40]), Columns("Out", [20, 0], Tone.BAD)]
    svg = column_chart(title="Flow", labels=["Mon", "Tue"], series=series, marked=(1, "Alert"))
    (_, _, low, high), (_, _, _, _, tall) = fromstring(svg).iterfind(".//{*}g[{*}title]")
    heights = [float(one.get("height")) for one in (low, high, tall)]
    assert heights == pytest.approx([heights[2] / 4, heights[2] / 2, heights[2]], abs=0.2)
    assert float(high.get("y")) + heights[1] == pytest.approx(float(low.get("y")), abs=0.2)
    assert ("style" in svg, "<In>" in svg, ">Alert<" in svg) == (False, False, True)


@pytest.mark.parametrize(("name", "shown"), [("Illinois Tile Mill", 18), ("W" * 18, 9), ("王" * 18, 9)])
def test_a_name_is_cut_to_its_node_by_its_width_and_is_whole_on_hover(name, shown):
    drawn = draw_network(Network(subjects=["a"], flows=[], names={"a": name}))
    assert (len(re.findall('font-weight="700"[^>]*>([^<]+)', drawn)[0]), name in drawn) == (shown, True)
