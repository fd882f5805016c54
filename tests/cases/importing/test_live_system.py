from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

from cases.accounts.api_keys import create_key
from cases.ledger.loading import loading
from cases.ledger.tables import TRANSACTIONS
from cases.models import Transaction

CALLERS = 40  # More than a web process has connections.


def test_calls_that_share_rows_with_an_import_wait_without_holding_anybody_up(product):
    account, key = uuid4().hex, create_key(name="tests", actor="system:tests")[1]

    def row(name):
        return {
            "id": f"{account}-{name}",
            "occurred_at": "2026-03-04",
            "to_account": account,
            "amount": "5",
            "currency": "USD",
        }

    def submit(*names):
        body = {"id": uuid4().hex, "raised_at": "2026-03-05", "account": account, "transactions": list(map(row, names))}
        return product.call("POST", "/api/cases", body, key=key).status

    with ThreadPoolExecutor(CALLERS) as callers:
        with loading(source="tests", actor="system:tests", history=True, is_import=True) as load:
            load.add(TRANSACTIONS, [TRANSACTIONS.clean(row("z"))])
            # Each stores "a" and then meets "z", so that the import's "a" would complete a deadlock.
            waiting = [callers.submit(submit, "a", "z") for _ in range(CALLERS)]
            assert [submit(f"other{number}") for number in range(5)] == [202] * 5
            assert product.call("GET", "/health").status == 200
            load.add(TRANSACTIONS, [TRANSACTIONS.clean(row("a"))])
            assert not any(call.done() for call in waiting)
        assert [call.result() for call in waiting] == [202] * CALLERS
    assert Transaction.objects.filter(to_account=account).count() == 7
