"""A watchlist about the size of OFAC's, which is in force while monitoring is timed."""

import csv
from collections.abc import Iterator

from faker import Faker

from evaluation.benchmark.bench import Bench
from evaluation.benchmark.measurements import Measurement, seconds

LIST = "Benchmark"
LOCALES = ["ar_AA", "es_CO", "ru_RU", "tr_TR"]


def load_list(bench: Bench) -> Iterator[Measurement]:
    names, path, entries = Faker(LOCALES), bench.installation.folder / "list.csv", bench.size.listed
    names.seed_instance(bench.seed)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("name", "aliases"), *((names.name(), names.name()) for _ in range(entries))])
    took = bench.installation.command("import_watchlist", path, "--list", LIST).seconds
    yield Measurement(f"import_watchlist, {entries:,} entries", took, "s")
    yield Measurement("Screening the whole ledger against it", seconds(bench.installation.wait_for_jobs), "s")
    customers = [row["name"] for row in bench.bank.tables["customers"]]
    took = bench.installation.command("screen_names", *customers).seconds
    yield Measurement(f"screen_names, {len(customers):,} names", took, "s")


def scan_and_retire_list(bench: Bench) -> Iterator[Measurement]:
    rows = bench.installation.value("SELECT count(*) FROM cases_transaction")
    yield Measurement(f"scan, {rows:,} transactions", bench.installation.command("scan").seconds, "s")
    bench.installation.command("import_watchlist", "--retire", LIST)
    bench.installation.wait_for_jobs()
