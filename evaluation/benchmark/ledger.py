"""Importing, and what the size and shape of the ledger do to the cost of a case."""

import csv
from collections.abc import Iterator
from pathlib import Path

from evaluation.benchmark.bench import Bench, table_file
from evaluation.benchmark.measurements import Measurement, seconds

ROUNDS = 3


def load_bank(bench: Bench) -> Iterator[Measurement]:
    rows = sum(len(rows) for table, rows in bench.bank.tables.items() if table != "alerts")
    took = bench.installation.command("import_data", "--history", bench.write_bank_ledger()).seconds
    yield Measurement(f"import_data, the synthetic bank of {rows:,} rows", took, "s")
    bench.api.decide_all(bench.fresh_alerts(bench.size.bank_cases))


def load_dataset(bench: Bench) -> Iterator[Measurement]:
    if bench.dataset:
        bench.use_alerts_of(bench.dataset)
        took = bench.installation.command("import_data", "--history", table_file(bench.dataset, "transactions")).seconds
        yield Measurement(f"import_data, the transactions of {bench.dataset.name}", took, "s")


def growth(bench: Bench) -> Iterator[Measurement]:
    rows = len(bench.bank.tables["transactions"])
    before = _cost_of_a_case(bench)
    imported = bench.installation.command("import_data", "--history", _nine_more_banks(bench))
    after = _cost_of_a_case(bench)
    # The target is for a million rows, and start-up takes as long however few there are.
    yield Measurement(f"import_data, {9 * rows:,} transactions", imported.seconds, "s", at_most=max(10, 27e-5 * rows))
    yield Measurement(f"import_data, {9 * rows:,} transactions, peak memory", imported.peak_mb, "MB", at_most=500)
    yield Measurement(f"A synthetic case on a ledger of {rows:,} transactions", before * 1000, "ms")
    yield Measurement("The same on ten times the ledger", after / before, "times", at_most=1.5)


def _cost_of_a_case(bench: Bench) -> float:
    number = bench.size.bank_cases
    return min(seconds(bench.api.decide_all, bench.fresh_alerts(number)) for _ in range(ROUNDS)) / number


def _nine_more_banks(bench: Bench) -> Path:
    """Nine times the customers, living the same lives. They use the same merchants, which so grow tenfold."""
    rows = bench.bank.tables["transactions"]
    path = bench.installation.folder / "transactions.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(column for row in rows for column in row)))
        writer.writeheader()
        for copy in range(9):
            for row in rows:
                renamed = ("id", "from_account") if row["mcc"] else ("id", "from_account", "to_account")
                writer.writerow(row | {column: f"{row[column]}-{copy}" for column in renamed if row[column]})
    return path


def hubs(bench: Bench) -> Iterator[Measurement]:
    rng, number = bench.rng, bench.size.hub_rows

    def transfer(name: str, source: str, target: str) -> tuple[object, ...]:
        return name, bench.moment(0, 60), source, target, f"{rng.lognormvariate(4, 1):.2f}", "USD", "p2p"

    partners = (f"SYN-partner-{rng.randrange(number // 20)}" for _ in range(number))
    busy = [transfer(f"SYN-busy-{n}", *rng.sample(("SYN-busy", partner), 2)) for n, partner in enumerate(partners)]
    shared = [transfer(f"SYN-shared-{n}", f"SYN-payer-{n}", "SYN-shared") for n in range(number)]
    bench.installation.command("import_data", "--history", bench.write_transfers("hubs", busy + shared))
    subjects = {
        f"an account with {number:,} transactions": ("SYN-busy", "SYN-busy-0"),
        f"a payer of a counterparty shared by {number:,} accounts": ("SYN-payer-0", "SYN-shared-0"),
        "that counterparty itself": ("SYN-shared", "SYN-shared-0"),
    }
    for name, subject in subjects.items():
        slowest = max(seconds(bench.api.decide_one, bench.alert_on(*subject)) for _ in range(ROUNDS))
        yield Measurement(f"Verdict on {name}, worst of {ROUNDS}", slowest, "s", at_most=1)
