import random

import numpy as np
import pytest
from scipy.stats import binom

from agents.learning.boosting import Lessons, cross_fit
from agents.learning.bounds import Tail, Trial, breaks_budget, trials_needed
from agents.learning.model import Feature, Period
from cases.lifecycle.findings import Specialist
from sentry_site.presentation.wording import percentage
from tests.ledgers import NOW


def threshold(trials):
    return Tail.of(trials, fraud=True).threshold(0.02, 0.9)


def independent(risks):
    return [Trial(risk, 1, number, None) for number, risk in enumerate(risks)]


@pytest.mark.parametrize("trials", [113, 114, 500, 5_000])
def test_independent_errors_spread_over_time_get_the_binomial_bound(trials):
    allowed = max((k for k in range(trials // 40) if binom.cdf(k, trials, 0.02) <= 0.1), default=None)
    dealt_out = sorted(range(trials), key=lambda rank: rank % 5)
    assert threshold(independent(dealt_out)) == allowed
    assert (allowed is None) == (trials < trials_needed(0.02, 0.9))


@pytest.mark.parametrize("cluster", [1, 6])
def test_a_threshold_keeps_its_budget_about_as_often_as_it_promises(cluster):
    draw, runs = random.Random(3), 100

    def sample():
        risks = [draw.random() for _ in range(600)]
        return [Trial(risk, 1, account, None) for account, risk in enumerate(risks) for _ in range(cluster)]

    # Risks are uniform, so a threshold is its own true error rate.
    assert 0.85 <= sum(threshold(sample()) <= 0.02 for _ in range(runs)) / runs < 1


def test_errors_that_bunch_on_a_party_or_in_a_period_allow_fewer():
    spread = independent(sorted(range(2_000), key=lambda rank: rank % 5))
    at_one_merchant = [trial._replace(party=1 if trial.risk < 40 else None) for trial in spread]
    all_of_late = independent(range(2_000)[::-1])
    assert max(threshold(at_one_merchant), threshold(all_of_late)) < 0.7 * threshold(spread)


def test_many_frauds_on_few_accounts_bound_nothing():
    assert threshold([Trial(risk, 1, risk % 20, None) for risk in range(1_000)]) is None


def test_a_budget_is_broken_only_by_more_errors_than_chance_explains():
    assert [breaks_budget(errors, 200, 0.02, 0.9) for errors in (0, 5, 12)] == [False, False, True]


def test_every_case_is_scored_unseen_and_the_calendar_is_no_input():
    draw = np.random.default_rng(1)
    table = np.column_stack([np.arange(600), draw.random((600, 8))])
    features = [Feature(Specialist.PATTERN, name) for name in ["age", *"abcdefgh"]]
    labels = draw.random(600) < 0.3
    model, unseen = cross_fit(
        Lessons(features, table, labels, np.ones(600), range(600), Period(NOW, NOW, 600, labels.sum())), inputs=""
    )
    assert model.features == features[1:]
    seen = np.array(model.risks(table[:, 1:]))
    assert np.corrcoef(unseen, labels)[0, 1] < 0.15 < np.corrcoef(seen, labels)[0, 1]


def test_a_small_budget_never_reads_as_none():
    assert [percentage(share) for share in (0.0004, 0.0001, 0.02, 0.176, 1)] == [
        "0.04%",
        "0.01%",
        "2%",
        "17.6%",
        "100%",
    ]
