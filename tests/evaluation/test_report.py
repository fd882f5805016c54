import random
from decimal import Decimal

import pytest
from msgspec.structs import replace

from evaluation.report.build import build_report
from evaluation.report.figures import Setting
from evaluation.report.markdown import as_markdown
from evaluation.report.ranking import curve
from evaluation.report.results import Decided, Result

SETTING = Setting("ledger", False, None, missed_budget=0.02, declined_budget=0.005, scoring="Starting rules")
RISKS = {"auto_approve": 5, "escalate": 50, "auto_decline": 95}


def cases(*groups):
    results = []
    for count, label, decision, *fields in groups:
        for _ in range(count):
            name = f"A{len(results)}"
            result = Result(alert=name, account=name, label=label, decision=decision, risk=RISKS[decision])
            results.append(replace(result, **dict(*fields)))
    return results


def doubts(report, topic):
    return " ".join(doubt.text for doubt in report.scrutiny if doubt.topic == topic)


MIXED = cases(
    *((6, "fraud", "auto_decline"), (3, "fraud", "escalate"), (1, "fraud", "auto_approve")),
    *((2, "legitimate", "auto_decline"), (8, "legitimate", "escalate"), (70, "legitimate", "auto_approve")),
    *((9, "ambiguous", "escalate"), (1, "ambiguous", "auto_approve")),
)


def test_both_views_count_escalations_differently_and_leave_ambiguous_cases_out():
    report = build_report(SETTING, [MIXED])
    automatic, flagged = report.overall.automatic_only, report.overall.escalation_as_flag
    assert (automatic.precision.share, automatic.recall.share, automatic.false_positive_rate.share) == pytest.approx(
        (6 / 8, 6 / 7, 2 / 72)
    )
    assert (flagged.true_positives, flagged.false_positives, flagged.false_negatives) == (9, 10, 1)
    assert flagged.f1 == pytest.approx(18 / 29)
    assert (report.overall.escalated.share, report.overall.missed.share) == (0.2, 0.1)
    assert (report.escalated_when_ambiguous.share, report.escalated_when_decisive.count) == (0.9, 11)


def test_intervals_are_wilson():
    missed = build_report(SETTING, [MIXED]).overall.missed
    assert (missed.low, missed.high) == pytest.approx((0.0179, 0.4042), abs=1e-4)


def test_auc_counts_ties_as_half_and_lies_inside_its_interval():
    ranking = build_report(SETTING, [MIXED]).ranking
    assert ranking.auc == pytest.approx((6 * (78 + 1) + 3 * (70 + 4) + 35) / 800)
    assert 0.7 < ranking.auc_interval[0] < ranking.auc < ranking.auc_interval[1] < 1


def test_a_broken_budget_is_named():
    assert "over the budget of 2%" in build_report(SETTING, [MIXED]).summary[1]


def test_weak_signals_open_the_report_with_how_little_can_be_automated():
    rng = random.Random(1)
    results = cases((100, "fraud", "escalate"), (900, "legitimate", "escalate"))
    summary = build_report(SETTING, [[replace(result, risk=rng.uniform(0, 9)) for result in results]]).summary
    assert summary[0].startswith("Little can be automated here: 100.0%")
    assert "do not separate fraud" in summary[-1]
    assert not build_report(SETTING, [MIXED]).summary[0].startswith("Little")


@pytest.mark.parametrize("seed", range(5))
def test_each_point_of_the_curve_is_what_its_threshold_would_give(seed):
    rng = random.Random(seed)
    results = [replace(result, risk=rng.randrange(30), held=rng.random() < 0.1) for result in MIXED]
    waiting = [result for result in results if result.decision != "auto_decline"]
    for point in curve(results):
        limit = -1 if point.approve_up_to is None else point.approve_up_to
        approved = [result for result in waiting if result.risk <= limit and not result.held]
        assert point.escalated == pytest.approx((len(waiting) - len(approved)) / 100)
        assert point.missed == pytest.approx(sum(result.label == "fraud" for result in approved) / 10)


def test_currencies_are_never_added_together():
    results = cases(
        (2, "fraud", "auto_approve", {"amount": Decimal("0.10"), "currency": "USD"}),
        (1, "fraud", "auto_approve", {"amount": Decimal(7), "currency": "EUR"}),
        (1, "legitimate", "escalate", {"amount": Decimal(3), "currency": "EUR"}),
        (1, "fraud", "auto_approve"),
    )
    report = build_report(SETTING, [results])
    totals = [(row.currency, row.fraud_lost, row.legitimate_held) for row in report.money]
    assert totals == [("EUR", 7, 3), ("USD", Decimal("0.20"), 0)]
    assert report.without_amount == 1


def test_outages_protocol_failures_and_wrong_decisions_are_counted_apart():
    results = cases(
        (3, "fraud", "escalate", {"infrastructure_failure": True}),
        (1, "fraud", "auto_approve", {"protocol_failure": True}),
        (2, "legitimate", "auto_decline"),
    )
    failures = build_report(SETTING, [results]).failures
    assert (failures.infrastructure, failures.protocol) == (3, 1)
    assert (failures.wrong_decisions, failures.wrong_decisions_after_a_failure) == (2, 1)


def test_a_specialist_that_carries_the_result_is_questioned():
    blind = {"ablated": {"precedent": Decided("auto_approve", 5)}}
    report = build_report(SETTING, [cases((10, "fraud", "auto_decline", blind), (90, "legitimate", "auto_approve"))])
    assert (report.ablations[0].changed, report.ablations[0].missed.share) == (10, 1)
    assert "Without similar cases" in doubts(report, "Possible leaks")
    assert "AUC is 1.000" in doubts(report, "Near-perfect results")


def test_a_rule_name_that_gives_the_answer_is_called_a_leak():
    leaky = cases((40, "fraud", "escalate", {"rule": "mule"}), (60, "legitimate", "escalate", {"rule": "other"}))
    blunt = [replace(result, rule=f"rule {index % 2}") for index, result in enumerate(leaky)]
    assert "rule name alone" in doubts(build_report(SETTING, [leaky]), "Possible leaks")
    assert not doubts(build_report(SETTING, [blunt]), "Possible leaks")


def test_repeated_runs_report_their_spread_and_unstable_cases():
    other = [replace(MIXED[0], decision="auto_approve"), *MIXED[1:]]
    report = build_report(replace(SETTING, language_model="small-model"), [MIXED, other])
    missed = next(spread for spread in report.repeats.spreads if spread.figure == "missed")
    assert (missed.values, report.repeats.unstable.count) == ([0.1, 0.2], 1)
    assert missed.standard_deviation == pytest.approx(0.0707, abs=1e-4)
    assert "small-model took part" in doubts(report, "Language model")


@pytest.mark.parametrize("label", ["fraud", "legitimate", "ambiguous"])
def test_a_run_with_one_label_has_no_ranking_and_still_prints(label):
    report = build_report(SETTING, [cases((3, label, "escalate"))])
    assert report.ranking is None
    assert "says nothing of how many" in as_markdown(report)


def test_names_from_the_data_stay_text_in_markdown():
    results = [replace(result, rule="a|b\n<img>" if index % 2 else "plain") for index, result in enumerate(MIXED)]
    assert r"| a\|b \<img\> |" in as_markdown(build_report(SETTING, [results]))
