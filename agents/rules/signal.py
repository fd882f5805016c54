"""A rule as a signal, so that the panel, monitoring and backtests run it like any other."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from decimal import Decimal
from itertools import groupby
from typing import Any

from django.conf import settings

from agents.catalogue.parameters import warm_up
from agents.catalogue.signal import MonitoredSignal, NewRow
from agents.detectors.activity import DAY
from agents.evidence.activity import HISTORY, HISTORY_ROWS
from agents.evidence.identity import PROFILE
from agents.panel.dossier import Dossier
from agents.panel.reader import Parameters, Reader
from agents.panel.sweep import LOOKS_A_DAY
from agents.rules.compiling import NAME, RuleRow, compile_rule
from agents.rules.definition import Rule, digest
from agents.rules.fields import FIELDS
from agents.rules.matching import Run, find_hits, is_undone
from agents.rules.prefilter import Prefilter
from agents.rules.sentences import hit_sentence
from agents.specialists.scorecard import Scorecard
from cases.lifecycle.findings import Specialist


class RuleSignal(MonitoredSignal):
    """One of the bank's own rules."""

    sees_every_row = True
    # A rule does just what it says. It can ask for days of history itself.
    warm_up = warm_up(0)

    def __init__(self, rule: Rule, lists: Mapping[str, Sequence[str]]) -> None:
        super().__init__({"monitored": rule.raises_alerts, "alert_weight": 0})
        self.rule, self.code, self.title = rule, rule.code, rule.name
        self.specialist = Specialist.PATTERN if rule.steps else Specialist.IDENTITY
        self.needs = (self.read,)
        self.compiled = compile_rule(rule, lists)
        self.prefilters = [Prefilter(rule, step) for step in rule.steps]
        # Rules that differ only in their thresholds share their evidence.
        asked = [self.compiled.query.hash, self.compiled.values, rule.reach, rule.currency]
        self.evidence_name = f"{NAME}_{digest(asked)}"

    def wakes(self, new: NewRow) -> bool:
        """For a row of any step, since the first step's rows may be the last to arrive."""
        return any(one.passes(new.row, new.profile, outgoing=new.outgoing) for one in self.prefilters)

    def read(self, reader: Reader) -> None:
        if swept := [one.swept for one in reader.dossiers if one.swept]:
            self.read_spans(list(dict.fromkeys(swept)))
        else:
            reader.read(self.compiled.query, self._in_question, name=self.evidence_name)

    def read_spans(self, swept: Sequence[Dossier]) -> None:
        """One reading serves all the moments of a customer."""
        Reader(self.specialist, swept).read(self.compiled.query, self._whole_span, name=self.evidence_name)

    def judge(self, card: Scorecard) -> None:
        dossier = card.dossier
        if self.evidence_name not in (dossier.swept or dossier).evidence:
            return
        if dossier.swept:
            if hit := dossier.swept.once(self.hits_by_time).get(dossier.raised_at):
                self._concern(card, hit)
        elif not self.rule.steps:
            if dossier.evidence[self.evidence_name].rows:
                self._concern(card, None)
        elif hit := self._hit_in_question(dossier):
            self._concern(card, hit)
        elif len(self._rows(dossier)) > dossier.policy.detection.most_rows:
            text = f"There are too many transactions to check the bank's rule “{self.title}” on all of them."
            card.concern(self.code, 0, text, [self.evidence_name], hard_stop=True)

    def hits_by_time(self, swept: Dossier) -> dict[datetime, Run]:
        """After many hits in one day, only those at which their number doubles."""
        hits = {hit.at: hit for hit in find_hits(self.rule, self._rows(swept), _known_since(swept))}
        return {
            time: hits[time]
            for _, times in groupby(hits, datetime.date)
            for number, time in enumerate(times, 1)
            if number <= LOOKS_A_DAY or number.bit_count() == 1
        }

    def _hit_in_question(self, dossier: Dossier) -> Run | None:
        """The one that the alert's own transaction completed, or else the latest."""
        rows = [row for row in self._rows(dossier) if not is_undone(row, dossier.until)]
        hits = [hit for hit in find_hits(self.rule, rows, _known_since(dossier)) if hit.at >= dossier.question_start]
        named = dossier.transaction and dossier.transaction.occurred_at
        return max(reversed(hits), key=lambda hit: hit.at == named, default=None)

    def _concern(self, card: Scorecard, hit: Run | None) -> None:
        text, rows = hit_sentence(self.rule, hit), hit.every_row if hit else []
        weight = self.rule.weight / 100
        card.concern(self.code, weight, text, [self.evidence_name], rows, hard_stop=self.rule.forces_review)

    def _rows(self, dossier: Dossier) -> list[RuleRow]:
        return found.rows[::-1] if (found := dossier.evidence.get(self.evidence_name)) else []

    def _in_question(self, dossier: Dossier) -> Parameters | None:
        most = dossier.policy.detection.most_rows + 1
        return self._parameters(dossier, dossier.question_start, dossier.review_end, most)

    def _whole_span(self, swept: Dossier) -> Parameters | None:
        # Monitoring starts up to a day before a span, and that day's hits are counted from its beginning.
        return self._parameters(swept, (swept.alert.carried_from or swept.question_start) - 2 * DAY, swept.until, None)

    def _parameters(self, dossier: Dossier, start: datetime, end: datetime, most: int | None) -> Parameters | None:
        read_since = dossier.evidence[HISTORY.name].parameters["since"]
        holds_all = len(dossier.history) < HISTORY_ROWS and start - self.rule.span >= read_since
        if holds_all and not self._has_candidates(dossier):
            return None
        subject = {
            "accounts": dossier.accounts,
            "account": dossier.alert.account,
            "customer": dossier.profile.customer,
            "known_by": dossier.evidence[PROFILE.name].parameters.get("known_by"),
            "known_since": _known_since(dossier),
            "alert": self._alert(dossier),
            "scale": self._scale(dossier, of_all=not holds_all or self.rule.reach > self.rule.span),
            "time_zone": settings.TIME_ZONE,
            "since": start - self.rule.reach,
            "as_of": end,
            "most": most,
        }
        wanted = self.compiled.query.parameters
        return {name: value for name, value in subject.items() if name in wanted} | dict(self.compiled.values)

    def _has_candidates(self, dossier: Dossier) -> bool:
        rows, profile, is_outgoing = dossier.history, dossier.profile, dossier.as_read.is_outgoing
        return all(any(one.passes(row, profile, outgoing=is_outgoing(row)) for row in rows) for one in self.prefilters)

    def _alert(self, dossier: Dossier) -> dict[str, Any]:
        """Only what the rule asks of it."""
        columns = {"attribute": "attributes", "alerted": "transaction"}
        asked = [FIELDS[one.field].name for one in self.rule.conditions() if FIELDS[one.field].needs_alert]
        return {column: getattr(dossier.alert, column) for column in (columns.get(name, name) for name in asked)}

    def _scale(self, dossier: Dossier, *, of_all: bool) -> dict[str, Decimal]:
        """What a unit of each currency is worth in the rule's, as the other signals reckon it."""
        dollars = {**dossier.as_read.rates, **dossier.policy.detection.dollars_in_a_unit}
        own = dollars.get(self.rule.currency)
        used = dollars.keys() if of_all else {row.currency for row in dossier.history} & dollars.keys()
        others = {name: Decimal(f"{dollars[name] / own:.6g}") for name in sorted(used)} if own else {}
        return others | {self.rule.currency: Decimal(1)}


def _known_since(dossier: Dossier) -> datetime:
    return dossier.profile.first_activity or dossier.raised_at
