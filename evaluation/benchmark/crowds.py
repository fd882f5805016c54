"""Pages on lopsided data: a queue that a few customers fill, and an investigation at its limits."""

import re
from collections.abc import Iterator
from statistics import median

from django.urls import reverse

from evaluation.benchmark import filling, review
from evaluation.benchmark.bench import Bench
from evaluation.benchmark.installation import throwaway_installation
from evaluation.benchmark.measurements import Measurement, p95_ms, seconds
from review.investigations.gathering import MOST_CASES, MOST_PARTIES, MOST_TRANSACTIONS

CUSTOMERS = 50
QUEUES = ("", "?order=amount", "?order=due", "?unclaimed=on", "?hard_stop=on", "?view=overdue", "?q={customer}")
PARTS = ("", "/network", "/timeline", "/related", "/activity", "/history")
ROUNDS = 3
FIELDS_IN_A_FORM = 900


def queue(bench: Bench) -> Iterator[Measurement]:
    """In an installation of its own, since other customers' cases would fill the first page and end the search."""
    with throwaway_installation() as installation:
        yield from crowded_queue(Bench(installation, bench.size, bench.seed, None, bench.baseline))


def crowded_queue(bench: Bench) -> Iterator[Measurement]:
    customers = filling.customers(bench, CUSTOMERS, paying=False)
    filling.referrals(bench, customers, bench.size.many_cases)
    held = f"with {bench.api.decided():,} cases of {CUSTOMERS} customers"
    [case, *_] = bench.api.call(f"/api/cases?account={customers[0]}")["results"]
    paths = [f"/queue{query}" for query in QUEUES] + ["/customers/{customer}", "/find?q={customer}"]
    for path in [*paths, "/cases/{case}", "/cases/{case}/related", "/cases/{case}/tabs/other-cases"]:
        times = bench.browser.times(path.format(customer=customers[0], case=case["id"]), bench.size.repeats)
        yield Measurement(f"GET {re.sub(r'{.*}', 'ID', path)} {held}, p95", p95_ms(times), "ms", at_most=150)
    yield from review.decisions(bench)


def investigation(bench: Bench) -> Iterator[Measurement]:
    share = bench.size.investigation_share
    cases, transactions = round(share * MOST_CASES), [bench.new_id() for _ in range(round(share * MOST_TRANSACTIONS))]
    own, *others = filling.customers(bench, round(share * MOST_PARTIES), paying=False)
    paid = {"to_account": own, "amount": "4.00", "currency": "USD", "channel": "p2p"}
    filling.load(
        bench,
        transactions=[
            paid | {"id": key, "occurred_at": bench.moment(1, 60), "from_account": bench.rng.choice(others)}
            for key in transactions
        ],
    )
    filling.referrals(bench, others, cases)
    first, *rest = (case for account in others for case in filling.cases_on(bench, account))
    browser, of = bench.browser, f"Investigation of {cases:,} cases and {len(transactions):,} transactions"
    url = browser.post(reverse("review:investigate", args=[first]))
    slowest = max(
        seconds(lambda form: browser.post(f"{url}/gather", **form), {name: values[at : at + FIELDS_IN_A_FORM]})
        for name, values in (("transactions", transactions), ("accounts", [own, *others]), ("case_ids", rest))
        for at in range(0, len(values), FIELDS_IN_A_FORM)
    )
    yield Measurement(f"{of}: adding {FIELDS_IN_A_FORM}, worst", slowest, "s")
    for part in PARTS:
        took = median(browser.times(url + part, ROUNDS))
        yield Measurement(f"{of}: {part[1:] or 'its page'}", 1000 * took, "ms")
    yield Measurement(f"{of}: deciding", seconds(lambda: browser.post(f"{url}/decide", **filling.APPROVAL)), "s")
    yield Measurement(f"{of}: its signed trail", seconds(browser.post, f"{url}/trail"), "s")
