from itertools import permutations

import pytest

from cases.importing.importer import import_paths
from cases.importing.options import Options
from cases.importing.problems import BadRows
from cases.ledger import loading
from cases.models import Counterpart, Transaction

pytestmark = pytest.mark.django_db

HEADER = "Account,Date,Counterparty account,Amount,Reference,End to end id\n"
A, B = "DE89370400440532013000", "GB82WEST12345698765432"


def debit(day, reference="", end_to_end="", amount="500.00"):
    return f"{A},2026-03-{day:02},GB82 WEST 1234 5698 7654 32,-{amount},{reference},{end_to_end}\n"


def credit(day, reference="", end_to_end="", amount="500"):
    return f"{B},2026-03-{day:02},{A},{amount},{reference},{end_to_end}\n"


@pytest.fixture
def run(file):
    def run(rows, header=HEADER, **how):
        options = Options(currency="EUR", positive="in")
        return import_paths([file(header + rows)], actor="system:tests", options=options, **how).files[0]

    return run


CASES = {
    "same day": (debit(4, "To savings"), credit(4, "From checking"), 1),
    "same reference after a weekend": (debit(6, "INV 77"), credit(9, "inv-77"), 1),
    "same end-to-end reference": (debit(6, "out", "E1"), credit(9, "in", "E1"), 1),
    "twins": (debit(4) * 2, credit(4) * 2, 2),
    "twins, one of them credited so far": (debit(4) * 2, credit(4), 2),
    "each takes its own": (debit(4, "", "E1") + debit(5, "", "E2"), credit(5, "", "E1") + credit(6, "", "E2"), 2),
    "a reference outweighs the day": (debit(4, "R1") + debit(5, "R2"), credit(5, "R1") + credit(6, "R2"), 2),
    "other end-to-end references": (debit(4, "", "E1"), credit(4, "", "E2"), 2),
    "the next run of a weekly order": (debit(4, "Rent"), credit(11, "Rent"), 2),
    "credited before it was sent": (debit(6, "Rent"), credit(4, "Rent"), 2),
    "no reference is no match": (debit(4, "NOTPROVIDED"), credit(6, "NOTPROVIDED"), 2),
    "another amount": (debit(4), credit(4, amount="499"), 2),
    "there and back": (debit(4), credit(4, amount="-500"), 2),
}


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(("debits", "credits", "transfers"), CASES.values(), ids=CASES)
def test_a_transfer_in_both_statements_is_stored_once_in_either_order(run, debits, credits, transfers, order):
    statements = [debits, credits][::order]
    results = [run(rows) for rows in statements]
    assert sum(result.new + result.paired for result in results) == (debits + credits).count("\n")
    assert [run(rows).repeated for rows in statements] == [rows.count("\n") for rows in statements]
    assert Transaction.objects.count() == transfers


def test_one_file_with_both_accounts_pairs_as_its_preview_shows(run, preview, monkeypatch):
    rows = debit(4) * 2 + credit(4) * 2
    seen = preview(HEADER + rows, "--currency", "EUR")
    assert len(seen.rows) == 2
    monkeypatch.setattr(loading, "BATCH_ROWS", 3)
    assert (run(rows).paired, run(credit(4) * 2).repeated) == (2, 2)
    assert {row["id"] for row in seen.rows} == set(Transaction.objects.values_list("id", flat=True))


@pytest.mark.parametrize("files", list(permutations([debit(4), debit(4) * 2, credit(4) * 2])))
def test_overlapping_statements_pair_each_entry_once(run, files):
    for rows in files:
        run(rows)
    assert (Transaction.objects.count(), Counterpart.objects.count()) == (2, 2)


def test_the_report_names_pairs_and_near_misses_and_the_second_entry_is_kept(run):
    run(debit(4, "To savings") + debit(10))
    transfer = Transaction.objects.get(memo="To savings")
    sure, doubtful = run(credit(4, "From checking") + credit(12)).notes
    kept = Counterpart.objects.get(transaction=transfer.id, memo="From checking")
    assert f"counted once: 1 transfer ({kept.id} is {transfer.id})" in sure
    assert "no reference in common: 1 transfer" in doubtful


def test_a_changed_counterpart_is_reported(run):
    run(debit(4))
    run(f"7,{credit(4)}", f"Id,{HEADER}")
    changed = f"7,{credit(4, amount='50')}"
    with pytest.raises(BadRows, match="line 2, column amount"):
        run(changed, f"Id,{HEADER}")
    assert "correct that one too" in run(changed, f"Id,{HEADER}", correct=True).notes[0]


def test_statements_of_different_formats_pair(run):
    run(debit(6, "", "E-1"))
    mt940 = f":20:X\n:25:{B}\n:60F:C260309EUR0,\n:61:260309C500,NTRFNONREF\n:86:166?20EREF+E-1?31{A}\n"
    assert run(mt940, header="").paired == 1
