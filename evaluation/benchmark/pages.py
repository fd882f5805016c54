"""Every page, admin list and API list, with few cases and with many.

They are found by walking the URLs, so a new page is timed without being named here.
"""

import re
import time
from collections.abc import Iterator
from contextlib import suppress
from statistics import median
from typing import Any

from django.urls import NoReverseMatch, URLResolver, get_resolver, reverse

from evaluation.benchmark import filling
from evaluation.benchmark.bench import Bench
from evaluation.benchmark.clients import PATIENCE_SECONDS
from evaluation.benchmark.measurements import BenchmarkError, Measurement, p95_ms, seconds

OUR_APPS = ("cases", "agents", "review", "sar", "evaluation")
# Documents that do not read the database, one that is timed apart, and fragments that need a query.
LEFT_OUT = (
    "cases:api-schema",
    "cases:api-docs",
    "review:verifier",
    "review:monthly-report",
    "review:node",
    "review:investigation-node",
    "review:transactions",
)
# What no route's name shows: filters, searches, and the tabs of a case.
VARIANTS = (
    *("/api/cases?decision=escalate", "/api/cases?min_risk=95", "/api/cases?account={account_id}"),
    *("/cases?q={account_id}", "/cases?q=smith", "/cases?min_risk=95", "/cases?status=declined"),
    *("/find?q=smith", "/find?q={account_id}", "/cases?waiting=overdue", "/dashboard/decisions?show=overrides"),
    *("/find?q=m", "/find?q=ma", "/find?q=mar", "/find?q=RSYN-B5000", "/cases?q=mar", "/queue?q=mar"),
    *("/investigations?q=mar", "/investigations?stage=closed", "/requests?show=all", "/dashboard?days=90"),
    *("/ledger/account-choices?who=mar", "/admin/agents/signalpage/structuring/change/", "/queue?view=quality"),
    *("/queue?order=due", "/queue?view=blind", "/queue?hard_stop=on", "/ledger/transactions?account={account_id}"),
    *(
        f"/cases/{{case_id}}/tabs/{tab}"
        for tab in ("activity", "network", "similar-cases", "other-cases", "audit-trail")
    ),
)


def few_cases(bench: Bench) -> Iterator[Measurement]:
    # The same each time, so that only the number of other cases differs.
    first = bench.api.call("/api/cases?alert=SYN-B0")["results"][0]
    bench.subjects = {"case_id": first["id"], "customer_id": first["customer"], "account_id": first["account"]}
    bench.subjects |= filling.casework(bench)
    _wait_for_search(bench)
    bench.few_cases_times = _time_pages(bench)
    name, times = max(bench.few_cases_times.items(), key=lambda page: p95_ms(page[1]))
    what = f"Slowest of {len(bench.few_cases_times)} pages at {bench.api.decided():,} cases, p95: {name}"
    yield Measurement(what, p95_ms(times), "ms", at_most=150)


def many_cases(bench: Bench) -> Iterator[Measurement]:
    filling.light_cases(bench)
    _wait_for_search(bench)
    cases, growth = bench.api.decided(), {}
    for name, times in _time_pages(bench).items():
        yield Measurement(f"{name} at {cases:,} cases, p95", p95_ms(times), "ms", at_most=150)
        if before := bench.few_cases_times.get(name):
            growth[name] = median(times) / median(before)
    # Only the worst is listed, unless several miss.
    for name, ratio in growth.items():
        if ratio > 2 or ratio == max(growth.values()):
            yield Measurement(f"{name}, median against {bench.size.bank_cases:,} cases", ratio, "times", at_most=2)
    for what, action, path in (
        ("The monthly report", bench.browser.post, reverse("review:monthly-report")),
        ("The CSV of all cases", bench.browser.post, reverse("review:cases")),
        ("A search of every memo", bench.browser.get, "/find?q=no+such+words&memos=on"),
    ):
        yield Measurement(f"{what} at {cases:,} cases", seconds(action, path), "s")


def _wait_for_search(bench: Bench) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while "still being indexed" in bench.browser.get("/find?q=smith").text:
        if time.monotonic() > deadline:
            raise BenchmarkError(f"The search was not ready after {PATIENCE_SECONDS} seconds.")
        time.sleep(1)


def _time_pages(bench: Bench) -> dict[str, list[float]]:
    values, timed = bench.subjects, {}
    variants = [variant.format_map(values) for variant in VARIANTS]
    for path in [*routed_paths(values), *variants]:
        fetch = bench.api.call if path.startswith("/api/") else bench.browser.get
        headers = bench.api.authorization if path.startswith("/api/") else {}
        # This first request also warms the page.
        if bench.browser.serves(path, headers):
            name = re.sub("|".join(re.escape(str(value)) for value in values.values()), "ID", path)
            timed[f"GET {name}"] = [seconds(fetch, path) for _ in range(bench.size.repeats)]
        elif path in variants:
            raise BenchmarkError(f"GET {path} is no longer a page.")
    return timed


def routed_paths(values: dict[str, Any]) -> Iterator[str]:
    for name, parameters in dict(_routes(get_resolver(), "")).items():
        app = name.partition(":")[0]
        wanted = app in OUR_APPS or name == "admin:index" or name.endswith("_changelist")
        if wanted and name not in LEFT_OUT and parameters <= values.keys():
            with suppress(NoReverseMatch):
                yield reverse(name, kwargs={parameter: values[parameter] for parameter in parameters})


def _routes(resolver: URLResolver, prefix: str) -> Iterator[tuple[str, set[str]]]:
    """Each named route, with the names of its parameters."""
    for entry in resolver.url_patterns:
        own = set(entry.pattern.regex.groupindex)
        if isinstance(entry, URLResolver):
            inner = _routes(entry, f"{prefix}{entry.namespace}:" if entry.namespace else prefix)
            yield from ((name, own | parameters) for name, parameters in inner)
        elif entry.name:
            yield prefix + entry.name, own
