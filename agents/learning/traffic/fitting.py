"""Fitting the monitoring model, and finding what each threshold would have raised in the latest month."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

import networkx
import numpy as np
from msgspec.structs import replace
from scipy.special import expit, logit

from agents.learning.boosting import Lessons, cross_fit
from agents.learning.inputs import inputs_of
from agents.learning.model import Alerting, Feature, Model, Period, Purpose
from agents.learning.traffic.examples import active_accounts, ordinary_traffic, reported_frauds
from agents.learning.traffic.features import WINDOW_ROWS
from agents.learning.traffic.noise import noisy_signals
from agents.learning.traffic.reading import Span, Transfer, input_table, rows_in, second_of
from agents.learning.traffic.scoring import PERIOD_DAYS, Scorer, combined, counted_at
from agents.policy.policy import Policy
from cases.lifecycle.findings import Specialist

QUANTILES_KEPT = 1_000


def fit(now: datetime, policy: Policy, position: int) -> Model:
    frauds = reported_frauds(now, position)
    ordinary, true_share = ordinary_traffic(frauds, now, position)
    transfers, reported = sorted([*frauds, *ordinary], key=lambda one: (one.second, one.id)), {*frauds}
    names, table = input_table(transfers, policy, position)
    labels = np.array([one in reported for one in transfers])
    start, end = (datetime.fromtimestamp(one.second, UTC) for one in (transfers[0], transfers[-1]))
    lessons = Lessons(
        features=[Feature(Specialist.NETWORK, name) for name in names],
        table=table,
        labels=labels,
        weights=np.ones(len(labels)),
        accounts=[one.from_account or one.to_account for one in transfers],
        period=Period(start, end, len(transfers), len(frauds)),
    )
    model, unseen = cross_fit(lessons, inputs=inputs_of(policy, Purpose.MONITORING))
    # The sample is far richer in fraud than the ledger is.
    shift = float(logit(true_share) - logit(labels.mean()))
    model = replace(model, purpose=Purpose.MONITORING, intercept=model.intercept + shift)

    fraud_risks = defaultdict(list)
    for index in np.flatnonzero(labels):
        for account in {transfers[index].from_account, transfers[index].to_account} - {None}:
            fraud_risks[account].append(100 * float(expit(logit(unseen[index] / 100) + shift)))
    risks = {account: combined(own) for account, own in fraud_risks.items()}
    accounts, last = active_accounts(now, position)
    alerting = Alerting(
        ordinary=_quantiles(_latest_month(Scorer(model, policy, position), accounts, last)),
        fraudulent=_quantiles([max(risks[account] for account in scheme) for scheme in _schemes(frauds)]),
        noisy=noisy_signals(accounts, risks, last, policy, position),
    )
    return replace(model, alerting=alerting)


def _schemes(frauds: Sequence[Transfer]) -> Iterator[set[str]]:
    """The groups of accounts that fraudulent transactions join. An alert on any one of them finds the scheme."""
    ends = ((one.from_account or one.to_account, one.to_account or one.from_account) for one in frauds)
    return networkx.connected_components(networkx.Graph(ends))


def _latest_month(scorer: Scorer, accounts: Sequence[str], end: datetime) -> list[float]:
    second = second_of(end)
    spans = [Span(account, second, second) for account in accounts]
    months = [
        counted_at(rows, second) for rows in rows_in(spans, scorer.position, earlier=WINDOW_ROWS, days=PERIOD_DAYS)
    ]
    scorer.score(row for rows in months for row in rows)
    return [scorer.risk_of(rows) for rows in months]


def _quantiles(risks: Sequence[float]) -> list[float]:
    if not risks:
        return []
    return [float(one) for one in np.quantile(risks, np.linspace(0, 1, QUANTILES_KEPT + 1), method="nearest")]
