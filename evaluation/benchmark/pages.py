"""Every page, admin list and API list, with few cases and with many.

They are found by walking the URLs, so a new page is timed without being named here.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from statistics import median
from typing import Any

from django.urls import NoReverseMatch, URLResolver, get_resolver, resolve, reverse

from evaluation.benchmark.bench import Bench
from evaluation.benchmark.clients import Alert
from evaluation.benchmark.measurements import Measurement, p95_ms, seconds

OUR_APPS = ("cases", "agents", "review", "sar", "evaluation")
# Documents that do not read the database, a download that adds an event, and fragments that need a query.
LEFT_OUT = (
    "cases:api-schema",
    "cases:api-docs",
    "review:verifier",
    "review:trail",
    "review:node",
    "review:investigation-node",
    "review:transactions",
)
# What no route's name shows: filters, searches, and the tabs of a case.
VARIANTS = (
    *("/api/cases?decision=escalate", "/api/cases?min_risk=95", "/api/cases?account={account_id}"),
    *("/cases?q={account_id}", "/cases?q=smith", "/cases?min_risk=95", "/cases?status=declined"),
    *("/find?q=smith", "/find?q={account_id}", "/cases?waiting=overdue", "/dashboard/decisions?show=overrides"),
    *("/queue?order=due", "/queue?view=blind", "/queue?hard_stop=on", "/ledger/transactions?account={account_id}"),
    *(
        f"/cases/{{case_id}}/tabs/{tab}"
        for tab in ("activity", "network", "similar-cases", "other-cases", "audit-trail")
    ),
)
FILL_AT_ONCE = 20_000


def few_cases(bench: Bench) -> Iterator[Measurement]:
    bench.few_cases_times = _time_pages(bench)
    name, times = max(bench.few_cases_times.items(), key=lambda page: p95_ms(page[1]))
    what = f"Slowest of {len(bench.few_cases_times)} pages at {bench.api.decided():,} cases, p95: {name}"
    yield Measurement(what, p95_ms(times), "ms", at_most=150)


def many_cases(bench: Bench) -> Iterator[Measurement]:
    while (missing := bench.size.many_cases - bench.api.decided()) > 0:
        bench.api.decide_all([_light_alert(bench) for _ in range(min(missing, FILL_AT_ONCE))], batch=1000)
    cases, growth = bench.api.decided(), {}
    for name, times in _time_pages(bench).items():
        yield Measurement(f"{name} at {cases:,} cases, p95", p95_ms(times), "ms", at_most=150)
        if before := bench.few_cases_times.get(name):
            growth[name] = median(times) / median(before)
    # Only the worst is listed, unless several miss.
    for name, ratio in growth.items():
        if ratio > 2 or ratio == max(growth.values()):
            yield Measurement(f"{name}, median against {bench.size.bank_cases:,} cases", ratio, "times", at_most=2)


def _light_alert(bench: Bench) -> Alert:
    """An alert on a new account with one payment: a real case for the lists, and the quickest to decide."""
    name = bench.new_id()
    payment = {
        "id": name,
        "occurred_at": bench.moment(0, 1),
        "from_account": name,
        "amount": f"{bench.rng.lognormvariate(5, 2):.2f}",
        "currency": "USD",
    }
    return bench.alert_on(name, name) | {"transactions": [payment]}


def _time_pages(bench: Bench) -> dict[str, list[float]]:
    # The same case each time, so that only the number of other cases differs.
    first = bench.api.call("/api/cases?alert=SYN-B0")["results"][0]
    values = {"case_id": first["id"], "customer_id": first["customer"], "account_id": first["account"]}
    values |= _closed_investigation(bench, first["account"])
    timed = {}
    for path in _paths(values):
        fetch = bench.api.call if path.startswith("/api/") else bench.browser.get
        headers = bench.api.authorization if path.startswith("/api/") else {}
        # This first request also warms the page.
        if bench.browser.serves(path, headers):
            name = re.sub("|".join(re.escape(str(value)) for value in values.values()), "ID", path)
            timed[f"GET {name}"] = [seconds(fetch, path) for _ in range(bench.size.repeats)]
    return timed


def _closed_investigation(bench: Bench, account: str) -> dict[str, Any]:
    """Closed, so that it does not stand first in the queue of the reviewer who opened it."""
    case = bench.api.decide_one(bench.alert_on(account) | {"source": "referral"})
    opened = resolve(bench.browser.post(reverse("review:investigate", args=[case]))).kwargs
    decide = reverse("review:investigation-decide", kwargs=opened)
    bench.browser.post(decide, action="approve", reason="Synthetic benchmark", stay="")
    return opened


def _paths(values: dict[str, Any]) -> Iterator[str]:
    for name, parameters in dict(_routes(get_resolver(), "")).items():
        app = name.partition(":")[0]
        wanted = app in OUR_APPS or name == "admin:index" or name.endswith("_changelist")
        if wanted and name not in LEFT_OUT and parameters <= values.keys():
            with suppress(NoReverseMatch):
                yield reverse(name, kwargs={parameter: values[parameter] for parameter in parameters})
    yield from (variant.format_map(values) for variant in VARIANTS)


def _routes(resolver: URLResolver, prefix: str) -> Iterator[tuple[str, set[str]]]:
    """Each named route, with the names of its parameters."""
    for entry in resolver.url_patterns:
        own = set(entry.pattern.regex.groupindex)
        if isinstance(entry, URLResolver):
            inner = _routes(entry, f"{prefix}{entry.namespace}:" if entry.namespace else prefix)
            yield from ((name, own | parameters) for name, parameters in inner)
        elif entry.name:
            yield prefix + entry.name, own
