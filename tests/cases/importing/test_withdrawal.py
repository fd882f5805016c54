import io

import pytest
from django.core.management import CommandError, call_command

from cases.importing.events import GroundsWithdrawn
from cases.importing.problems import ImportRefused
from cases.importing.withdrawal import withdraw_import
from cases.ledger import loading
from cases.log.reading import read_kind
from cases.models import Case
from tests.ledgers import load

pytestmark = pytest.mark.django_db

NO_IDS = "Date,Text,Amount\n03/04/2026,Coffee,-3\n03/04/2026,Coffee,-3\n03/03/2026,Rent,-900\n"
OURS = {"account": "ME", "currency": "EUR"}


def transfers(**amounts):
    rows = "".join(f"{name},2026-03-04,A,B,{amount},USD\n" for name, amount in amounts.items())
    return f"id,occurred_at,from_account,to_account,amount,currency\n{rows}"


def withdraw(result):
    return withdraw_import(result.number, actor="system:tests", reason="A mistake")


@pytest.mark.parametrize("staged_above", [0, 100])
def test_a_withdrawn_import_is_gone_from_then_on_and_can_come_back(store, ledger, monkeypatch, staged_above):
    monkeypatch.setattr(loading, "STAGE_ABOVE_ROWS", staged_above)
    first = store(transfers(T1=5, T2=6))
    assert withdraw(first).removed == {"transactions": 2}
    assert (ledger("amount"), ledger("amount", at=first.position)) == ([], [5, 6])
    assert store(transfers(T1=50, T2=6)).files[0].new == 2
    assert ledger("amount") == [6, 50]


def test_withdrawing_a_correction_puts_the_earlier_value_back(store, ledger):
    first, second = store(transfers(T1=5)), store(transfers(T1=7), correct=True)
    withdraw(second)
    assert ledger("amount") == [5]
    withdraw(first)
    assert ledger("amount") == []


def test_a_row_stays_while_another_import_holds_it(store, ledger):
    first, second = store(transfers(T1=5, T2=6)), store(transfers(T2=6, T3=7))
    withdraw(first)
    assert ledger("id") == ["T2", "T3"]
    withdraw(second)
    assert ledger("id") == []


def test_a_transfer_stays_while_the_other_accounts_statement_does(store, ledger):
    header = "Account,Date,Counterparty account,Amount,Currency\n"
    first, second = (store(header + row) for row in ("A,2026-03-04,B,-5,USD", "B,2026-03-04,A,+5,USD"))
    withdraw(first)
    assert ledger("amount") == [5]
    withdraw(second)
    assert (ledger("amount"), ledger("id", "accounts")) == ([], [])
    assert store(f"{header}B,2026-03-04,A,+5,USD").files[0].new == 1


def test_withdrawn_outcomes_label_nothing_until_they_come_back(store, ledger):
    outcomes = "known_at,label,account\n2026-03-04,fraud,A\n"
    withdraw(store(outcomes))
    assert ledger("account", "labels") == []
    store(outcomes)
    assert ledger("account", "labels") == ["A"]


def test_the_cases_that_rested_on_it_say_so(store, client, reviewer):
    first = store(transfers(T1=5))
    store("id,raised_at,account\nafter,2026-03-05,A\nbefore,2026-01-05,A\nother,2026-03-05,Z\n")
    call_command("withdraw_import", first.number, "--reason", "Test data", stdout=io.StringIO())
    [event] = read_kind(GroundsWithdrawn, Case.objects.values_list("id", flat=True))
    assert Case.objects.get(id=event.stream).alert == "after"
    client.force_login(reviewer)
    assert "import of export.csv: Test data" in client.get(f"/cases/{event.stream}").text
    with pytest.raises(CommandError, match="already been withdrawn"):
        call_command("withdraw_import", first.number, "--reason", "Again")


def test_the_same_file_under_other_options_is_recognised_and_can_replace_itself(store, ledger):
    store(NO_IDS, date_order="dmy", **OURS)
    with pytest.raises(ImportRefused, match="the file of import 1"):
        store(NO_IDS, date_order="mdy", **OURS)
    replacement = store(NO_IDS, date_order="mdy", again="replace", **OURS)
    assert [time.month for time in ledger("occurred_at")] == [3, 3, 3]
    assert ledger("id, customer", "accounts") == [("ME", "ME")]
    withdraw(replacement)
    assert ledger("id") == []


def test_a_line_that_was_left_out_can_be_brought_back(store):
    content = "Date,Text,Amount,Status\n2026-03-04,Shop,-3,Posted\n2026-03-05,Fuel,-4,Pending\n"
    assert [(one.line, one.text) for one in store(content, **OURS).left_out] == [(3, "2026-03-05,Fuel,-4,Pending")]
    [again] = store(content, include=(3,), **OURS).files
    assert (again.new, again.repeated) == (1, 1)


@pytest.mark.parametrize("order", [1, -1])
def test_holders_become_customers_and_never_replace_one_on_record(store, ledger, order):
    load(accounts=[{"id": "2", "customer": "C2"}])
    files = [
        "Account Number,Account Holder,Open Date\n1,Ada Oak,2020-02-14\n2,Bo Elm,2020-02-14\n",
        "Account,Date,Payee,Amount,Currency\n1,2026-03-04,Shop,-5,USD\n2,2026-03-04,Shop,-5,USD\n",
    ]
    for content in files[::order]:
        store(content)
    assert ledger("id, customer", "accounts") == [("1", "holder:ADA OAK"), ("2", "C2"), ("name:SHOP", None)]
    assert ledger("name", "customers") == ["Ada Oak"]
