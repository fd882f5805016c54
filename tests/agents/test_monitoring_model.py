import random
from datetime import timedelta

import numpy as np
import pytest
from msgspec.structs import replace

from agents.learning.examples import TooFewOutcomesError
from agents.learning.model import Alerting
from agents.learning.traffic.features import WINDOW_ROWS
from agents.learning.traffic.noise import noisy_signals
from agents.learning.traffic.reading import Span, input_table, rows_in, second_of
from agents.learning.traffic.words import WORDS
from agents.learning.training import train_monitoring_challenger
from agents.models import ModelVersion
from agents.panel.supervisor import in_force
from agents.policy.policy import MonitoringModel, Policy
from cases import jobs
from cases.ledger.loading import current_position
from cases.lifecycle.events import FindingMade, VerdictReached
from cases.log.reading import read_kind
from cases.log.verifying import verify
from cases.models import Case
from evaluation.backtesting.monitoring import monitored_alerts
from sentry_site.accounts.roles import Role
from tests.ledgers import NOW, ago, alert, investigate, load, payment, steady_history, structured_cash

ACCOUNTS = [f"u{n}" for n in range(150)]


def scheme(draw, days_ago):
    """Ordinary sums, which go from one account to five that it has never paid."""
    payer, *payees = draw.sample(ACCOUNTS, 6)
    return [payment(payer, one, draw.randint(20, 400), ago(days_ago - n / 5), "p2p") for n, one in enumerate(payees)]


def between_friends(draw, count, first_day, last_day):
    payers = (draw.randrange(150) for _ in range(count))
    return [
        payment(
            ACCOUNTS[n],
            ACCOUNTS[(n + draw.randint(1, 2)) % 150],
            draw.randint(20, 400),
            ago(draw.uniform(first_day, last_day)),
            "p2p",
        )
        for n in payers
    ]


def collected(account, days_ago):
    """What the rules take for a collection account. Here it is common, and never reported."""
    credits = [payment(f"payer{n}-{account}", account, 800 + 20 * n, ago(days_ago - n / 4), "ach") for n in range(8)]
    return [*credits, payment(account, f"venue-{account}", 6_500, ago(days_ago - 2.5), "ach")]


@pytest.fixture
def promoted(user_with, client):
    draw = random.Random(2)
    frauds = [row for n in range(20) for row in scheme(draw, 100 - 3 * n)]
    innocent = [row for n, account in enumerate(ACCOUNTS[:20]) for row in collected(account, 130 - 4 * n)]
    outcomes = [{"transaction": row["id"], "label": "fraud", "known_at": ago(35)} for row in frauds]
    load(transactions=[*between_friends(draw, 2_500, 140, 10), *frauds, *innocent], outcomes=outcomes)
    client.force_login(user_with(Role.COMPLIANCE_ADMIN))
    client.post("/admin/agents/modelversion/train-monitoring/")
    jobs.run_due_jobs("train_monitoring")
    page = f"/admin/agents/modelversion/{ModelVersion.objects.get().id}"
    assert "in 1,000 active accounts did" in client.get(f"{page}/change/").text
    client.post(f"{page}/promote/", {"reason": "It finds the schemes"})
    client.force_login(user_with(Role.COMPLIANCE_ADMIN))
    client.post(f"{page}/confirm/")


def arrive(rows):
    load(history=False, transactions=rows)
    jobs.run_due_jobs()


def test_a_transactions_inputs_are_the_same_alone_in_a_batch_and_before_later_rows(db):
    draw = random.Random(1)
    parties = ["hub", "hub", "a", "b", "c", *(f"rare{n}" for n in range(3))]
    rows = [
        payment(
            *draw.sample([*parties, None], 2), f"{draw.uniform(1, 900):.2f}", ago(days), draw.choice(["cash", "wire"])
        )
        for days in sorted((draw.randint(0, 1500) / 10 for _ in range(8 * WINDOW_ROWS)), reverse=True)
    ]
    load(transactions=[row for row in rows if row["occurred_at"] < ago(20)])
    early = current_position()
    load(transactions=[row for row in rows if row["occurred_at"] >= ago(20)])
    [transfers] = rows_in([Span("a", 0, second_of(NOW))], current_position(), earlier=0, days=0)
    names, together = input_table(transfers, Policy(), current_position())
    assert names == [name for name in names if name in WORDS]
    [known] = rows_in([Span("a", 0, second_of(NOW))], early, earlier=0, days=0)
    for index in draw.sample(range(len(known)), 12):
        np.testing.assert_array_equal(input_table([known[index]], Policy(), early)[1][0], together[index])


def test_inputs_count_what_each_party_did_up_to_the_transaction(db):
    load(
        transactions=[
            payment("old", "mule", 10, ago(40), "p2p"),
            payment("old", "mule", 100, ago(6), "p2p"),
            payment("new", "mule", 300, ago(1), "p2p"),
            payment("mule", "boss", 270, ago(0.5), "wire"),
            payment("later", "mule", 999, ago(0.1), "p2p"),
        ]
    )
    [transfers] = rows_in([Span("boss", 0, second_of(NOW))], current_position(), earlier=0, days=0)
    names, [values] = input_table(transfers, Policy(), current_position())
    wanted = {
        "all_in_sum_7": 400,
        "new_in_count_7": 1,
        "all_in_count_2": 1,
        "to_last_new_in": 0.9,
        "share_out_2": 270 / 570,
    }
    assert {name: values[names.index(f"payer_{name}")] for name in wanted} == pytest.approx(wanted)


def test_too_few_reported_frauds_train_no_model(db):
    with pytest.raises(TooFewOutcomesError, match="a monitoring model needs 20"):
        train_monitoring_challenger()


def test_a_promoted_model_raises_the_next_scheme_live_as_in_a_replay(promoted):
    draw = random.Random(3)
    unreported = scheme(draw, 5)
    rows = sorted([*unreported, *between_friends(draw, 100, 9, 0)], key=lambda row: row["occurred_at"])
    for first in range(0, len(rows), 25):
        arrive(rows[first : first + 25])
    cases = Case.objects.order_by("raised_at", "alert")
    assert [case.alert for case in cases] == [one.id for one in monitored_alerts(in_force(), NOW - timedelta(days=9))]
    involved = {row[side] for row in unreported for side in ("from_account", "to_account")}
    assert len({case.account for case in cases} - involved) <= 2

    case = cases.get(account=unreported[0]["from_account"])
    reasons = [reason for made in read_kind(FindingMade, [case.id]) for reason in made.payload.finding.reasons]
    found = next(reason for reason in reasons if reason.code == "learned_pattern")
    assert (case.decision, case.rule) == ("escalate", "learned_pattern")
    assert {*found.rows} & {row["id"] for row in unreported}
    assert "new parties" in found.text
    assert verify().problems == []


def test_it_closes_the_rules_false_alert_but_no_mandatory_review_and_no_clients_alert(promoted):
    load(transactions=[payment("club", "landlord", 7_000, ago(days), "ach") for days in range(12, 140, 14)])
    arrive([*(dues := collected("club", 3)), *structured_cash("u110")])
    [clients] = investigate(alert("club", transaction=dues[-1]["id"]))
    own = {case.account: case for case in Case.objects.exclude(id=clients.id)}
    [closing] = read_kind(VerdictReached, [own["club"].id])
    assert (own["club"].decision, closing.payload.verdict.grounds[0].code) == ("auto_approve", "ordinary_traffic")
    assert (own["u110"].decision, own["u110"].hard_stop) == ("escalate", True)
    assert clients.decision != "auto_approve"


def test_a_sign_of_a_scam_is_noise_only_where_ordinary_traffic_often_shows_it(db):
    drained = [f"d{n}" for n in range(20)]
    rows = [row for one in drained for row in (*steady_history(one), payment(one, f"far-{one}", 30_000, ago(0.5)))]
    load(transactions=rows)

    def is_noise(accounts, in_fraud):
        return "sudden_drain" in noisy_signals(accounts, in_fraud, NOW, Policy(), current_position())

    assert [is_noise(drained, []), is_noise(drained[1:], []), is_noise(drained, drained[:5])] == [True, False, False]


def test_the_threshold_follows_the_monthly_number_and_a_blind_model_closes_little():
    spread = [n / 10 for n in range(1001)]
    alerting, rules = Alerting(ordinary=spread, fraudulent=spread), MonitoringModel(monthly_alerts=20)
    assert (alerting.alert_above(rules), alerting.monthly_alerts(98)) == (98, pytest.approx(20))
    assert alerting.alert_above(replace(rules, monthly_alerts=500, least_risk=70)) == 70
    assert (alerting.close_below(Policy()), replace(alerting, fraudulent=[60, 99]).close_below(Policy())) == (2, 10)
