"""The commands that read the whole log, and those that work in a scratch database."""

from collections.abc import Iterator

import msgspec

from evaluation.bank.generate import generate, write_bank
from evaluation.benchmark.bench import Bench
from evaluation.benchmark.measurements import Measurement

DRAFTS = 30


def log(bench: Bench) -> Iterator[Measurement]:
    cases = bench.api.decided()
    for command in (["verify_log"], ["rebuild"], ["backup", bench.installation.folder / f"backup-{bench.new_id()}"]):
        yield Measurement(f"{command[0]}, {cases:,} cases", bench.installation.command(*command).seconds, "s")


def scratch(bench: Bench) -> Iterator[Measurement]:
    run, folder = bench.installation.command, bench.installation.folder
    write_bank(bench.bank, folder / "whole")
    # The first scratch database of a home is migrated, and later ones are copied from it.
    write_bank(few := generate(seed=bench.rng.randrange(1000), cases=DRAFTS), folder / "few")
    took = run("backtest", folder / "few", "--out", folder / "few.csv").seconds
    yield Measurement(f"backtest, {DRAFTS} alerts, the first in its home", took, "s")
    took = run("evaluate", folder / "whole").seconds
    yield Measurement(f"evaluate, with its backtest, {bench.size.bank_cases:,} alerts", took, "s")
    took = run("draft_sars", folder / "few", "--out", folder / "drafts").seconds
    yield Measurement(f"draft_sars, {DRAFTS} alerts, with PDFs", took / DRAFTS, "s a report")
    claims = [
        {"account": alert["account"], "text": sentence["text"]}
        for alert in few.tables["alerts"]
        for sentence in msgspec.json.decode((folder / "drafts" / f"{alert['id']}.json").read_bytes())["sentences"]
    ]
    (folder / "claims.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(claims))
    took = run("check_claims", folder / "few", folder / "claims.jsonl").seconds
    yield Measurement(f"check_claims, {len(claims):,} sentences", took, "s")
