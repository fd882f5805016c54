"""Finding a rule's hits among the rows that its query gives. A hit depends on nothing after its last transaction."""

from bisect import bisect_left
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from itertools import accumulate, count
from typing import NamedTuple

from agents.detectors.activity import between
from agents.rules.compiling import RuleRow
from agents.rules.definition import LEAST_PAST, PAST, Measure, Rule, Step, Threshold

# A sum in a currency of unknown scale is never dismissed as small.
UNKNOWN_WORTH = Decimal(10) ** 15
ENDLESS = Decimal("Infinity")
# Of the ways in which the step before was met, these many of the latest are tried, and the earliest.
ENDINGS_TRIED = 16


class Run(NamedTuple):
    """Some rows in a row that meet one step, and the run that met the step before."""

    track: "Track"
    first: int
    last: int
    previous: "Run | None"

    @property
    def rows(self) -> Sequence[RuleRow]:
        return self.track.rows[self.first : self.last + 1]

    @property
    def last_row(self) -> RuleRow:
        return self.track.rows[self.last]

    @property
    def at(self) -> datetime:
        return self.track.times[self.last]

    @property
    def total(self) -> Decimal:
        return self.track.totals[self.last + 1] - self.track.totals[self.first]

    @property
    def runs(self) -> list["Run"]:
        """One for each step, up to this one."""
        return [*(self.previous.runs if self.previous else []), self]

    @property
    def every_row(self) -> list[RuleRow]:
        return [row for run in self.runs for row in run.rows]


class Track:
    """The rows that meet one step's conditions, indexed so that any run of them is measured in constant time."""

    def __init__(
        self, step: Step, number: int, rows: Sequence[RuleRow], columns: Iterator[int], known_since: datetime
    ) -> None:
        self.step, self.known_since = step, known_since
        # Many files give only the day, so a step may follow another at the very same time, though not on its rows.
        keyed = [((row.occurred_at, number - 1 not in row.steps), row) for row in rows if number in row.steps]
        keyed.sort(key=lambda pair: (pair[0], pair[1].id))
        self.keys, self.rows = [key for key, _ in keyed], [row for _, row in keyed]
        self.times = [row.occurred_at for row in self.rows]
        worths = (UNKNOWN_WORTH if row.worth is None else row.worth for row in self.rows)
        self.totals = list(accumulate(worths, initial=Decimal()))
        self.columns = {one: next(columns) for one in step.thresholds if one.measure is Measure.DISTINCT}
        self.varied_from = {one: self._varied_from(column, int(one.at_least)) for one, column in self.columns.items()}

    def _varied_from(self, column: int, wanted: int) -> list[int]:
        """For each row, the latest row from which the run up to it holds that many different values."""
        latest, starts = OrderedDict[str, int](), []
        for index, row in enumerate(self.rows):
            if (value := row.counted[column]) is not None:
                latest[value] = index
                latest.move_to_end(value)
                if len(latest) > wanted:
                    latest.popitem(last=False)
            starts.append(next(iter(latest.values())) if len(latest) == wanted else -1)
        return starts

    def openings(self) -> list[Run]:
        window, single = self.step.window, self.step.is_single
        runs = (
            Run(self, last if single else bisect_left(self.times, time - window), last, None)
            for last, time in enumerate(self.times)
        )
        return [run for run in runs if self._is_met(run)]

    def sequels(self, earlier: list[Run]) -> list[Run]:
        endings, found = [(run.at, True) for run in earlier], []
        for last, key in enumerate(self.keys):
            low = bisect_left(endings, (key[0] - self.step.window, True))
            high = bisect_left(endings, (key[0], 2 if key[1] else 1))
            tried = [*range(high - 1, max(low, high - ENDINGS_TRIED), -1), low] if low < high else []
            runs = (
                Run(self, last if self.step.is_single else bisect_left(self.keys, endings[one]), last, earlier[one])
                for one in tried
            )
            if run := next(filter(self._is_met, runs), None):
                found.append(run)
        return found

    def is_met_before(self, other: Run) -> bool:
        run = self._before(other.track.times[other.first], self.step.window)
        return _size(run) > 0 and self._is_met(run)

    def _is_met(self, run: Run) -> bool:
        return all(
            run.first <= self.varied_from[one][run.last]
            if one.measure is Measure.DISTINCT
            else self.measured(run, one) >= one.at_least
            for one in self.step.thresholds
        )

    def measured(self, run: Run, threshold: Threshold) -> Decimal:
        match threshold.measure:
            case Measure.COUNT:
                return Decimal(_size(run))
            case Measure.TOTAL:
                return run.total
            case Measure.DISTINCT:
                return Decimal(len({row.counted[self.columns[threshold]] for row in run.rows} - {None}))
            case Measure.PERCENT_OF_PREVIOUS:
                return _ratio(100 * run.total, run.previous.total if run.previous else Decimal())
            case Measure.TIMES_AVERAGE:
                past = self._before(run.at, PAST)
                alone = Run(self, run.last, run.last, None)
                return _ratio(alone.total * _size(past), past.total) if _size(past) else Decimal()
        start = run.at - self.step.window
        if (known := min(PAST, start - self.known_since)) < LEAST_PAST:
            return Decimal()
        past, windows = self._before(start, PAST), Decimal(known / self.step.window)
        if threshold.measure is Measure.TIMES_USUAL_TOTAL:
            return _ratio(run.total * windows, past.total)
        return _ratio(_size(run) * windows, Decimal(_size(past)))

    def _before(self, end: datetime, length: timedelta) -> Run:
        return Run(self, bisect_left(self.times, end - length), bisect_left(self.times, end) - 1, None)


def _size(run: Run) -> int:
    return run.last + 1 - run.first


def _ratio(part: Decimal, whole: Decimal) -> Decimal:
    return part / whole if whole else ENDLESS if part else Decimal()


def find_hits(rule: Rule, rows: Sequence[RuleRow], known_since: datetime) -> list[Run]:
    """Each run of the last step that completes the rule, oldest first. So are the `rows`."""
    hits = _completions(rule, rows, known_since)
    if not (undone := [row for row in rows if row.reversed_at]):
        return hits
    standing = []
    for hit in hits:
        if gone := {row.id for row in between(undone, hit.at - rule.span, hit.at) if is_undone(row, hit.at)}:
            left = [row for row in between(rows, hit.at - rule.reach, hit.at) if row.id not in gone]
            standing += [one for one in _completions(rule, left, known_since) if one.last_row is hit.last_row]
        else:
            standing.append(hit)
    return standing


def is_undone(row: RuleRow, time: datetime) -> bool:
    return row.reversed_at is not None and row.reversed_at <= time


def _completions(rule: Rule, rows: Sequence[RuleRow], known_since: datetime) -> list[Run]:
    columns, steps = count(), (*rule.steps, *rule.unless)
    tracks = [Track(step, number, rows, columns, known_since) for number, step in enumerate(steps, 1)]
    exceptions = tracks[len(rule.steps) :]
    runs = [run for run in tracks[0].openings() if not any(one.is_met_before(run) for one in exceptions)]
    for track in tracks[1 : len(rule.steps)]:
        runs = track.sequels(runs)
    return [run for run in runs if run.last_row.applies]
