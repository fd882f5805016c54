"""Small ledgers and cases for tests."""

from datetime import UTC, datetime, timedelta
from itertools import count

from cases import jobs
from cases.ledger.loading import loading
from cases.ledger.tables import ALERTS, TABLES
from cases.lifecycle import intake
from cases.models import Case

NOW = datetime(2026, 6, 1, 12, tzinfo=UTC)
_ids = count(1)


def ago(days=0, **more):
    return (NOW - timedelta(days=days, **more)).isoformat()


def payment(source, target, amount, at, channel="wire", **more):
    row = {"id": f"T{next(_ids)}", "occurred_at": at, "amount": str(amount), "currency": "USD", "channel": channel}
    return row | {"from_account": source, "to_account": target} | more


def alert(account, **more):
    return {"id": f"A{next(_ids)}", "raised_at": ago(), "account": account} | more


def load(*, history=True, **tables):
    """load(transactions=[...], customers=[...]), with rows as the API takes them."""
    with loading(source="tests", actor="system:tests", history=history) as open_load:
        for name, table in TABLES.items():
            open_load.add(table, [table.clean(row) for row in tables.get(name, [])])


def investigate(*alerts):
    """Submits the alerts, runs the panel in this process, and returns their cases."""
    accepted = intake.submit([intake.Submission(ALERTS.clean(one)) for one in alerts], actor="system:tests")
    jobs.run_due_jobs(intake.INVESTIGATE)
    return [Case.objects.get(id=one.id) for one in accepted]


def steady_history(account, days=60):
    return [payment(account, f"shop-{day % 4}", 40 + day % 17, ago(day), "card", mcc="5411") for day in range(1, days)]


def structured_cash(account, deposits=8):
    return [payment(None, account, 9500 - 40 * n, ago(n + 0.1), "cash") for n in range(deposits)]


def escalated_case(account=None):
    """A case in review, on an account of its own unless one is given."""
    account = account or f"account-{next(_ids)}"
    rows = [*steady_history(account, 20), payment(account, f"payee-{next(_ids)}", 2400, ago(minutes=5))]
    load(transactions=rows)
    return investigate(alert(account, transaction=rows[-1]["id"]))[0]
