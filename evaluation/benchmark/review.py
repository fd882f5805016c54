"""A reviewer working through the queue."""

import time
from collections.abc import Iterator

from django.urls import resolve, reverse

from evaluation.benchmark.bench import Bench
from evaluation.benchmark.measurements import Measurement, p95_ms, seconds


def decisions(bench: Bench) -> Iterator[Measurement]:
    browser, opening, deciding = bench.browser, [], []
    page = browser.post(reverse("review:next"))
    for _ in range(bench.size.repeats):
        if not (case := resolve(page).kwargs):
            break  # the queue is empty
        opening.append(seconds(browser.get, page))
        began = time.perf_counter()
        page = browser.post(reverse("review:decide", kwargs=case), action="approve", reason="Synthetic benchmark")
        deciding.append(time.perf_counter() - began)
    cases = bench.api.decided()
    yield Measurement(f"Opening the queue's next case at {cases:,} cases, p95", p95_ms(opening), "ms", at_most=150)
    yield Measurement("Deciding it and taking the next, p95", p95_ms(deciding), "ms", at_most=150)
