"""Cases and people's work on them, in the numbers that pages are timed at. All of it goes in as users send it."""

from dataclasses import replace
from datetime import timedelta
from typing import Any

from django.urls import resolve, reverse
from django.utils import timezone

from evaluation.bank.generate import write_bank
from evaluation.benchmark.bench import Bench
from evaluation.benchmark.clients import Alert

Row = dict[str, Any]

AT_ONCE = 20_000
REASON = "Synthetic benchmark"
APPROVAL = {"action": "approve", "reason": REASON, "stay": ""}


def customers(bench: Bench, number: int, *, paying: bool) -> list[str]:
    """Imports customers with the bank's names, mixed. Each one's account, and one payment, have the customer's id."""
    known = bench.bank.tables["customers"]
    ids = [bench.new_id() for _ in range(number)]

    def person(key: str) -> Row:
        first, last, lives = (bench.rng.choice(known) for _ in range(3))
        return lives | {"id": key, "name": f"{first['name'].split()[0]} {last['name'].split()[-1]}", "tax_id": ""}

    def payment(key: str) -> Row:
        amount, words = f"{bench.rng.lognormvariate(5, 2) + 1:.2f}", {"memo": f"Invoice {key}", "reference": f"R{key}"}
        return {"id": key, "occurred_at": bench.moment(0, 1), "from_account": key, "amount": amount, **words}

    load(
        bench,
        customers=[person(key) for key in ids],
        accounts=[{"id": key, "customer": key} for key in ids],
        transactions=[payment(key) | {"currency": "USD"} for key in ids if paying],
    )
    return ids


def load(bench: Bench, **tables: list[Row]) -> None:
    folder = bench.installation.folder / bench.new_id()
    write_bank(replace(bench.bank, tables=tables), folder)
    bench.installation.command("import_data", "--history", folder)


def light_cases(bench: Bench) -> None:
    """Each on a customer of its own with one payment: a real case for the lists, and the quickest to decide."""
    if (missing := bench.size.many_cases - bench.api.decided()) > 0:
        _submit(bench, [bench.alert_on(key, key) for key in customers(bench, missing, paying=True)])


def referrals(bench: Bench, accounts: list[str], number: int) -> None:
    """They always wait for a person."""
    _submit(bench, [bench.alert_on(accounts[n % len(accounts)]) | {"source": "referral"} for n in range(number)])


def casework(bench: Bench) -> dict[str, Any]:
    """More than a page of investigations, decisions, requests and notices. Returns the last investigation's id."""
    account = customers(bench, 1, paying=True)[0]
    referrals(bench, [account], bench.size.casework)
    me, colleague = bench.browser, bench.browser_of("second-admin")
    due_on = timezone.localdate() + timedelta(days=7)
    for case in cases_on(bench, account):
        colleague.post(reverse("review:request", args=[case]), asked_of="admin", question=REASON, due_on=due_on)
        opened = resolve(me.post(reverse("review:investigate", args=[case]))).kwargs
        # Closed, so that it does not stand first in the queue of the reviewer who opened it.
        me.post(reverse("review:investigation-decide", kwargs=opened), **APPROVAL)
    return opened


def cases_on(bench: Bench, account: str) -> list[str]:
    ids: list[str] = []
    page: Row = {"next": f"/api/cases?account={account}"}
    while page["next"]:
        page = bench.api.call(page["next"].removeprefix(bench.browser.origin))
        ids += [case["id"] for case in page["results"]]
    return ids


def _submit(bench: Bench, alerts: list[Alert]) -> None:
    for at in range(0, len(alerts), AT_ONCE):
        bench.api.decide_all(alerts[at : at + AT_ONCE], batch=1000)
