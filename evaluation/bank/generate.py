"""Cast the scenarios, play them, and write the result as a dataset folder."""

import csv
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from datetime import UTC, datetime, timedelta
from itertools import cycle, islice
from operator import itemgetter
from pathlib import Path
from random import Random

from evaluation.backtesting.truth import Answer, Label, truth_file
from evaluation.bank.monitor import raise_alert
from evaluation.bank.places import MARKETS
from evaluation.bank.scenarios import STORIES, Scenario
from evaluation.bank.scene import Difficulty, Scene, waking_hour
from evaluation.bank.world import Row, World, stamp

# Fixed, so that a seed gives the same bank on any day.
DEFAULT_END = datetime(2026, 6, 30, tzinfo=UTC)
FRAUD_SHARE, AMBIGUOUS_SHARE = 0.28, 0.07
HISTORY_DAYS = 180
LONGEST_OUTCOME_DAYS = 10


@dataclass(frozen=True)
class Bank:
    tables: dict[str, list[Row]]
    answers: list[Answer]
    # Alerts before this are history, and their outcomes are known by then.
    starts: datetime


def generate(*, seed: int, cases: int, history: int = 0, days: float = 30, end: datetime = DEFAULT_END) -> Bank:
    """`cases` alerts without outcomes in the `days` before `end`, after `history` earlier ones with outcomes."""
    world = World(seed=seed, end=end)
    starts = (end - timedelta(days=days)).replace(hour=0, minute=0, second=0, microsecond=0)
    settled = starts - timedelta(days=LONGEST_OUTCOME_DAYS + 1)
    answers = []
    for scenario, difficulty in _cast(world.rng, history):
        answer, at = _play(world, scenario, difficulty, settled - timedelta(days=HISTORY_DAYS), settled)
        world.tables["outcomes"].append(_outcome(world.rng, answer, at))
        answers.append(answer)
    answers += [_play(world, *part, starts, end)[0] for part in _cast(world.rng, cases)]
    # Sorted, so that the order of rows says nothing of the scenario that made them.
    for table, column in _ORDER.items():
        world.tables[table].sort(key=itemgetter(column))
    tables = {table: world.tables[table] for table in _ORDER}
    return Bank(tables, sorted(answers, key=lambda answer: answer.alert), starts)


_ORDER = {
    "customers": "id",
    "accounts": "id",
    "links": "seen_at",
    "transactions": "occurred_at",
    "alerts": "raised_at",
    "outcomes": "known_at",
}


def _cast(rng: Random, count: int) -> Iterator[tuple[Scenario, Difficulty]]:
    """Deal each label's stories in turn, so that every one appears before any appears twice."""
    frauds, ambiguous = round(count * FRAUD_SHARE), round(count * AMBIGUOUS_SHARE)
    quotas = {Label.FRAUD: frauds, Label.AMBIGUOUS: ambiguous, Label.LEGITIMATE: count - frauds - ambiguous}
    levels = list(Difficulty)
    for label, quota in quotas.items():
        stories = rng.sample(STORIES[label], len(STORIES[label]))
        deck = [
            (Scenario(label, story), levels[(place + turn) % len(levels)])
            for turn in range(len(levels))
            for place, story in enumerate(stories)
        ]
        yield from islice(cycle(deck), quota)


def _play(
    world: World, scenario: Scenario, difficulty: Difficulty, first: datetime, last: datetime
) -> tuple[Answer, datetime]:
    markets = [market for market in MARKETS if market.reports_cash or not scenario.needs_cash_threshold]
    market = world.rng.choices(markets, [market.share for market in markets])[0]
    at = last
    # The monitor takes up to two minutes, and its alert must fall inside the period too.
    while not first <= at <= last - timedelta(minutes=2):
        at = waking_hour(world, market, first + (last - first + timedelta(days=1)) * world.rng.random())
    scene = Scene(world, market, difficulty, at)
    alert = raise_alert(scene, scenario.story(scene))
    world.tables["alerts"].append(alert)
    return Answer(alert["id"], scenario.label.value, scenario.name, difficulty.value), at


def _outcome(rng: Random, answer: Answer, at: datetime) -> Row:
    label = rng.choice((Label.FRAUD, Label.LEGITIMATE)) if answer.label == Label.AMBIGUOUS else answer.label
    return {
        "known_at": stamp(at + timedelta(days=rng.uniform(0.5, LONGEST_OUTCOME_DAYS))),
        "label": str(label),
        "alert": answer.alert,
        "typology": answer.scenario if answer.label == Label.FRAUD else "",
        "note": "Synthetic outcome",
    }


def write_bank(bank: Bank, folder: Path) -> None:
    """Write the tables into the folder, and the answers beside it, where no importer will find them."""
    folder.mkdir(parents=True, exist_ok=True)
    for table, rows in bank.tables.items():
        if rows:
            _write_csv(folder / f"{table}.csv", rows)
    _write_csv(truth_file(folder), [asdict(answer) for answer in bank.answers])


def _write_csv(path: Path, rows: list[Row]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(column for row in rows for column in row)))
        writer.writeheader()
        writer.writerows(rows)
