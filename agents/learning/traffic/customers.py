"""What monitoring and the panel ask of the monitoring model. Each answer is as of a time, and the same in any batch."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from agents.evidence.activity import Payment
from agents.learning.traffic.features import WINDOW_ROWS
from agents.learning.traffic.reading import Transfer, second_of
from agents.learning.traffic.scoring import NOTABLE_RISK, Scorer, counted_at
from agents.learning.versions import monitoring_model
from agents.panel.dossier import Dossier
from agents.policy.policy import Policy


class Assessment(NamedTuple):
    """What the model makes of a customer's 30 days up to a time."""

    model: int
    risk: float
    alert_above: float | None
    close_below: float
    noisy: list[str]
    counted: list[Payment]
    notable: list[Payment]  # the riskiest first
    causes: list[str]  # what weighed most in the first of those, where the risk is worth an alert

    @property
    def is_alarming(self) -> bool:
        return bool(self.notable) and self.alert_above is not None and self.risk > self.alert_above

    @property
    def is_ordinary(self) -> bool:
        """What was not scored is not ordinary."""
        return self.risk < self.close_below and 0 < len(self.counted) < WINDOW_ROWS


class Monitor:
    """The promoted monitoring model, at one ledger position."""

    def __init__(self, number: int, scorer: Scorer) -> None:
        self.number, self.scorer = number, scorer
        self.alert_above = scorer.model.alerting.alert_above(scorer.policy.monitoring_model)

    @classmethod
    def in_force(cls, policy: Policy, position: int) -> "Monitor | None":
        training = monitoring_model(policy)
        return cls(training.number, Scorer(training.model, policy, position)) if training else None

    def notable(self, rows: Collection[Payment]) -> set[str]:
        """The ids of those that could complete a pattern."""
        made = [Transfer.of(row) for row in rows if row.status != "declined"]
        self.scorer.score(made)
        return {one.id for one in made if self.scorer.risks[one.id] >= NOTABLE_RISK}

    def alarms(self, new: Mapping[Dossier, Collection[Payment]]) -> Iterator[tuple[Dossier, Payment, Assessment]]:
        """The new rows as of which a customer's risk is worth an alert, in order for each customer."""
        notable = self.notable([row for rows in new.values() for row in rows])
        moments = [
            (dossier, row)
            for dossier, rows in new.items()
            for row in rows
            if row.id in notable and dossier.as_read.counterparty(row) not in dossier.accounts
        ]
        assessments = self.assess([(dossier, row.occurred_at) for dossier, row in moments])
        for (dossier, row), assessment in zip(moments, assessments, strict=True):
            if assessment.is_alarming and row in assessment.notable:
                yield dossier, row, assessment

    def assess(self, moments: Sequence[tuple[Dossier, datetime]]) -> list[Assessment]:
        scorer = self.scorer
        dealings = {dossier: _dealings(dossier) for dossier in {dossier for dossier, _ in moments}}
        transfers = {dossier: [*map(Transfer.of, rows.values())] for dossier, rows in dealings.items()}
        counted = [counted_at(transfers[dossier], second_of(time)) for dossier, time in moments]
        scorer.score(one for some in counted for one in some)
        found = [
            Assessment(
                model=self.number,
                risk=scorer.risk_of(some),
                alert_above=self.alert_above,
                close_below=scorer.model.alerting.close_below(scorer.policy),
                noisy=scorer.model.alerting.noisy,
                counted=[dealings[dossier][one.id] for one in some],
                notable=[dealings[dossier][one.id] for one in scorer.notable(some)],
                causes=[],
            )
            for (dossier, _), some in zip(moments, counted, strict=True)
        ]
        explained = list({Transfer.of(one.notable[0]) for one in found if one.is_alarming})
        causes = {one.id: words for one, words in zip(explained, scorer.causes(explained), strict=True)}
        return [one._replace(causes=causes[one.notable[0].id]) if one.is_alarming else one for one in found]


def _dealings(dossier: Dossier) -> dict[str, Payment]:
    """The customer's transactions with others, oldest first."""
    activity = dossier.as_read
    made = (row for row in dossier.history if row.status != "declined")
    return {row.id: row for row in made if activity.counterparty(row) not in activity.accounts}
