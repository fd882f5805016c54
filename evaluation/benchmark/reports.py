"""A report's life through its pages: draft, evidence, check, approval, PDF and XML."""

import re
import time
from collections.abc import Callable, Iterator
from functools import partial
from statistics import median

from django.forms import model_to_dict
from django.urls import reverse

from evaluation.benchmark.bench import Bench
from evaluation.benchmark.clients import PATIENCE_SECONDS
from evaluation.benchmark.measurements import BenchmarkError, Measurement, seconds
from sar.models import Institution

FEW_ROWS = 12
ROUNDS = 3
ADDRESS = {"address": "1 Example Street", "city": "Springfield", "region": "IL", "postcode": "62701", "country": "US"}
INSTITUTION = {
    "name": "Synthetic Bank",
    "contact_office": "Compliance",
    "contact_name": "Report officer",
    "phone": "2175550100",
    "tax_id": "000123457",
    "regulator": "1",
    "type": "2",
    "control_code": "TBSATEST",
}


def reports(bench: Bench) -> Iterator[Measurement]:
    bench.browser.post(reverse("admin:sar_institution_enter"), **model_to_dict(Institution(**INSTITUTION, **ADDRESS)))
    yield Measurement("The first draft after start-up", seconds(_draft, bench, _case(bench, FEW_ROWS)), "s")
    for rows in (FEW_ROWS, bench.size.report_rows):
        yield from _life(bench, rows)


def _life(bench: Bench, rows: int) -> Iterator[Measurement]:
    author, case, of = bench.browser, _case(bench, rows), f"Report on {rows:,} transactions"

    def typical(what: str, action: Callable[[], object], at_most: float | None = None) -> Measurement:
        took = median(seconds(action) for _ in range(ROUNDS))
        return Measurement(f"{of}: {what}, median of {ROUNDS}", took * 1000, "ms", at_most=at_most)

    began = time.perf_counter()
    report = _draft(bench, case)
    yield Measurement(f"{of}: drafting and checking", time.perf_counter() - began, "s", at_most=1)
    yield typical("its page", partial(author.get, report), 150)
    sentence = f"{report}/sentences/" + _found(r"\?sentence=([\w-]+)", author.get(report).text)
    yield typical("a sentence's evidence", partial(author.get, sentence), 150)
    typed = f"The account received {rows - 1:,} transfers totaling $1,234.56."
    yield typical("rechecking an edit", partial(author.post, f"{sentence}/recheck", text=typed))

    author.post(f"{report}/steps/submit")
    approver = bench.browser_of("second-admin")
    approver.post(f"{report}/approve", digest=_found(r'name="digest" value="(\w+)"', approver.get(report).text))
    for extension in ("pdf", "xml"):
        yield typical(extension.upper(), partial(author.get, f"{report}/export.{extension}"))


def _case(bench: Bench, rows: int) -> str:
    """A decided case on a new collection account: strangers pay in, and one wire takes it all out."""
    name, amounts = bench.new_id(), [bench.rng.randrange(600, 2400) for _ in range(rows - 1)]
    transfers = [
        {"from_account": f"{name}-{n}", "to_account": name, "amount": amount, "occurred_at": bench.moment(1, 12)}
        for n, amount in enumerate(amounts)
    ]
    out = {"from_account": name, "to_account": f"{name}-out", "amount": sum(amounts), "occurred_at": bench.moment(0, 1)}
    customer = {"id": name, "name": "Synthetic Subject", "kind": "person", "born_on": "1980-01-01"} | ADDRESS
    inline = {
        "transactions": [
            row | {"id": f"{name}-T{n}", "currency": "USD", "channel": "wire"}
            for n, row in enumerate([out, *transfers])
        ],
        "accounts": [{"id": name, "customer": name}],
        "customers": [customer],
    }
    return bench.api.decide_one(bench.alert_on(name, f"{name}-T0") | inline)


def _draft(bench: Bench, case: str) -> str:
    report, deadline = bench.browser.post(reverse("sar:start", args=[case])), time.monotonic() + PATIENCE_SECONDS
    while "HX-Refresh" not in bench.browser.get(f"{report}/progress").headers:
        if time.monotonic() > deadline:
            raise BenchmarkError(f"The report was not drafted in {PATIENCE_SECONDS} seconds.")
        time.sleep(0.03)
    return report


def _found(pattern: str, page: str) -> str:
    if match := re.search(pattern, page):
        return match[1]
    raise BenchmarkError(f"The report's page holds nothing like {pattern}.")
