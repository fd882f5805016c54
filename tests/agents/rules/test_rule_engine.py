"""A rule finds just what its words say, in the panel and in monitoring alike."""

import random
from datetime import datetime, timedelta
from decimal import Decimal

import pytest
from django.core.management import call_command
from msgspec.structs import replace

from agents.admin.policy_layout import differences
from agents.learning.inputs import inputs_of
from agents.learning.model import Model
from agents.models import RuleHit
from agents.monitoring.subjects import spans_of
from agents.panel.supervisor import in_force
from agents.policy.files import policy_text, read_policy
from agents.policy.policy import Policy
from agents.policy.versions import PolicyError, active_policy, validated
from agents.rules.compiling import compile_rule
from agents.rules.definition import Effect, NamedList, State
from agents.rules.drafts import as_typed, rule_from
from agents.rules.fields import COUNTABLE, FIELDS, OF_A_STEP, OPERATORS, Kind, Takes
from agents.rules.hits import on_transactions
from agents.rules.signal import RuleSignal
from agents.rules.starters import STARTERS
from agents.rules.wording import rule_words
from cases import jobs
from cases.evidence.rerun import rerun
from cases.ledger.loading import current_position
from cases.lifecycle.events import EvidenceRead, FindingMade
from cases.lifecycle.findings import Finding, Reason, Specialist
from cases.log.reading import read_kind
from cases.models import Case
from evaluation.backtesting.monitoring import monitored_alerts
from sar.reports.actions import start_report
from tests.agents.rules.building import MULE, arrive, enact, least, mule_rows, person, rule, step, where
from tests.ledgers import ago, alert, investigate, load, payment, steady_history
from tests.sar.desk import Desk, sentence_with, set_institution

pytestmark = pytest.mark.django_db
LISTS = {"Exchanges": ["Coin Barn", "GB"], "Countries": ["GB"]}


def hits_of(one):
    position = current_position()
    signals, spans = [RuleSignal(one, LISTS)], spans_of(0, 1 << 60, position)
    return list(on_transactions(signals, spans, active_policy().policy, position, replay=True))


def hit_rows(one):
    return [hit.row.id for hit in hits_of(one)]


def reasons_of(case):
    findings = [event.payload.finding for event in read_kind(FindingMade, [case.id])]
    return [reason for finding in findings for reason in finding.reasons if reason.code.startswith("rule:")]


def test_the_young_mule_raises_one_case_whose_reason_opens_its_rows():
    enact(MULE)
    [case] = arrive(**person("a"), transactions=(rows := mule_rows("a")))
    [reason] = reasons_of(case)
    assert reason.text == (
        "The bank's rule “Young customer cashes out P2P credits” was met on 27 May 2026: 3 P2P credits from new "
        "counterparties for $120 in 2 hours, then 1 cash debit for $100 within 5 hours. The customer's age is under 25."
    )
    assert (case.decision, reason.weight, {*reason.rows}) == ("escalate", 0.5, {row["id"] for row in rows})
    records = {event.payload.evidence.ref: event.payload.evidence for event in read_kind(EvidenceRead, [case.id])}
    opened = rerun(records[reason.evidence[0]])
    assert (opened.reproduced, {row[0] for row in opened.rows}) == (True, {*reason.rows})
    assert [one.rule for one in monitored_alerts(in_force(), None)] == [case.rule]


def test_the_young_mules_look_alikes_raise_nothing():
    enact(MULE)
    for account in ("two", "late", "first", "friend", "reversed", "declined"):
        load(**person(account))
    load(**person("older", born_on="2001-05-27"))
    undone, declined = mule_rows("reversed"), mule_rows("declined")
    declined[0]["status"] = "declined"
    rows = [
        *mule_rows("two", credits=2),
        *mule_rows("late", hours_to_cash=49),
        *mule_rows("first", hours_to_cash=-1),
        *mule_rows("older"),
        *mule_rows("friend"),
        payment("friend", "friend-sender-1", 15, ago(100), "p2p"),
        *undone,
        payment("reversed", "reversed-sender-0", 40, ago(5, hours=-1), "p2p", reverses=undone[0]["id"]),
        *declined,
    ]
    assert arrive(transactions=rows) == []


@pytest.mark.parametrize("order", [[0, 1, 2, 3], [3, 2, 1, 0], [3, 0, 1, 2]])
def test_the_order_of_arrival_does_not_matter(order):
    enact(MULE)
    load(**person("a"))
    rows = mule_rows("a")
    assert [len(arrive(transactions=[rows[index]])) for index in order] == [0, 0, 0, 1]


def test_a_sequence_is_found_in_a_file_that_gives_only_the_day():
    load(**person("a"), transactions=[row | {"occurred_at": "2026-05-20"} for row in mule_rows("a")])
    assert len(hits_of(MULE)) == 1


def test_a_count_is_met_at_its_very_row_on_a_busy_day():
    enact(rule(step("out", least("count", 21))))
    rows = [payment("a", "shop", 5, ago(minutes=-n), "card") for n in range(23)]
    assert [case.transaction for case in arrive(**person("a"), transactions=rows)] == [rows[20]["id"]]


def test_the_customers_own_past_sets_what_is_unusual():
    usual = [payment("a", "b", 100, ago(days)) for days in range(7, 120, 7)]
    surge = payment("a", "b", 1500, ago(-1))
    load(**person("a"), transactions=[*usual, surge])
    load(**person("newcomer"), transactions=[payment("newcomer", "b", 1500, ago())])
    for measure, met, unmet in [("times_usual_total", 14, 16), ("times_average", 15, 16)]:
        assert hit_rows(rule(step("out", least(measure, met), hours=168))) == [surge["id"]]
        assert hit_rows(rule(step("out", least(measure, unmet), hours=168))) == []


def test_an_exception_rules_out_a_hit_by_what_came_before_it():
    salary = where("transaction.memo", "contains", "payroll")
    for account, days in [("paid", 20), ("long-ago", 50), ("afterwards", 4)]:
        load(
            **person(account), transactions=[*mule_rows(account), payment("x", account, 900, ago(days), memo="PAYROLL")]
        )
    unpaid = replace(MULE, unless=(step("in", salary, hours=24 * 30),))
    assert {hit.subject for hit in hits_of(unpaid)} == {"c-long-ago", "c-afterwards"}
    assert "unless the 720 hours before it began held a credit where the memo contains “payroll”" in rule_words(unpaid)
    assert len(hits_of(replace(MULE, unless=(step("in", salary, least("total", 901), hours=24 * 30),)))) == 3


def test_other_currencies_are_scaled_and_an_unknown_one_is_never_small():
    rows = [payment("a", "b", 9000, ago(1), currency=code) for code in ("USD", "JPY", "BTC")]
    load(**person("a"), transactions=[row | {"occurred_at": ago(9 - n)} for n, row in enumerate(rows)])
    large = step("out", where("transaction.amount", "at_least", "5000"))
    assert hit_rows(rule(large)) == [rows[0]["id"], rows[2]["id"]]
    assert len(hit_rows(rule(large, currency="JPY"))) == 3


@pytest.mark.parametrize(
    ("conditions", "expected"),
    [
        ([where("transaction.memo", "contains", "GIFT")], [0]),
        ([where("transaction.memo", "lacks", "gift")], [1, 2]),
        ([where("transaction.memo", "one_of", "'); DROP TABLE x; -- %s :as_of")], [1]),
        ([where("transaction.attribute", "over", "70", attribute="it's")], [0]),
        ([where("transaction.attribute", "yes", attribute="online")], [1]),
        ([where("counterparty.name", "contains_listed", "Exchanges")], [2]),
        ([where("counterparty.country", "not_in_list", "Countries")], [0, 1]),
        ([where("transaction.weekday", "one_of", "sunday")], [2]),
        ([where("transaction.memo", "unknown"), where("transaction.amount", "under", "20", joiner="or")], [0, 2]),
    ],
)
def test_conditions_choose_the_rows_that_their_words_say(conditions, expected):
    rows = [
        payment("a", "x", 10, ago(3), memo="A gift", attributes={"it's": 71.5}),
        payment(
            "a", "y", 20, ago(2), memo="'); DROP TABLE x; -- %s :as_of", attributes={"it's": "n/a", "online": True}
        ),
        payment("a", "z", 30, ago(1), to_name="COIN BARN LTD", to_country="GB"),
    ]
    load(**person("a"), transactions=rows)
    one = rule(step("out", *conditions))
    assert hit_rows(one) == [rows[index]["id"] for index in expected]
    sql = compile_rule(one, LISTS).query.sql
    assert not any(text in sql for text in ("GIFT", "DROP", "it's", "70", "Coin", "sunday"))


def test_every_field_compiles_runs_and_reads_with_every_kind_of_comparison():
    values = {Takes.VALUES: ("GB",), Takes.LIST: ("Countries",), Takes.NUMBER: ("1",), Takes.NOTHING: ()}
    rules = []
    for key, field in FIELDS.items():
        attribute = "x" if field.kind is Kind.ATTRIBUTE else ""
        kinds = {OPERATORS[one].takes: one for one in field.comparisons}
        conditions = [
            where(
                key,
                one,
                *(field.choices[:1] or values[takes]) if values[takes] else (),
                attribute=attribute,
                joiner="or",
            )
            for takes, one in kinds.items()
        ]
        rules.append(rule(*[step("either", *conditions)] if key in OF_A_STEP else conditions))
    rules += [rule(step("either", least("distinct", 1, key, "x" * key.endswith("attribute")))) for key in COUNTABLE]
    load(**person("a"), transactions=[payment("a", "b", 100, ago(1))])
    for first in range(0, len(rules), 50):
        named = [replace(one, name=f"R{n}", effect=Effect.WEIGHT) for n, one in enumerate(rules[first : first + 50])]
        enact(*named, lists=[NamedList(name="Countries", values=("GB",))])
        [case] = investigate(alert("a"))
        assert {event.payload.finding.state for event in read_kind(FindingMade, [case.id])} <= {"reported", "abstained"}
        assert reasons_of(case)
        assert all(rule_words(one) and rule_from(as_typed(one)) == one for one in named)


@pytest.mark.parametrize("seed", range(2))
def test_a_sequence_finds_what_trying_every_ending_finds(seed):
    draw = random.Random(seed)
    rows = []
    for hour in draw.sample(range(1500), 150):
        sides = [f"p{draw.randrange(5)}", "a"][:: draw.choice([1, -1])]
        rows.append(payment(*sides, draw.randrange(10, 200), ago(hours=hour), draw.choice(["p2p", "wire"])))
    load(**person("a"), transactions=rows)

    def within(side, first, last):
        return [row for row in rows if row[side] == "a" and first <= datetime.fromisoformat(row["occurred_at"]) <= last]

    def completes(row):
        end = datetime.fromisoformat(row["occurred_at"])
        for credit in within("to_account", end - timedelta(hours=30), end):
            middle = datetime.fromisoformat(credit["occurred_at"])
            came = [
                one for one in within("to_account", middle - timedelta(hours=90), middle) if one["channel"] == "p2p"
            ]
            left = sum(Decimal(one["amount"]) for one in within("from_account", middle, end))
            share = left / sum(Decimal(one["amount"]) for one in came) if credit in came else 0
            if len({one["from_account"] for one in came}) >= 2 and left >= 100 and share >= 0.5:
                return True
        return False

    one = rule(
        step("in", where("transaction.channel", "one_of", "p2p"), least("distinct", 2, "counterparty.id"), hours=90),
        step("out", least("total", 100), least("percent_of_previous", 50), hours=30),
    )
    expected = {row["id"] for row in rows if row["from_account"] == "a" and completes(row)}
    assert expected
    assert {*hit_rows(one)} == expected


def test_a_rule_on_the_alert_adds_weight_or_forces_a_review():
    load(**person("a", attributes={"segment": "private"}), transactions=steady_history("a"))
    private = where("customer.attribute", "one_of", "Private", attribute="segment")
    enact(
        rule(private, where("alert.attribute", "at_least", "90", attribute="score"), effect=Effect.REVIEW, weight=0),
        rule(where("alert.rule", "starts_with", "vel"), name="Velocity", effect=Effect.WEIGHT, weight=40),
    )
    cases = investigate(
        alert("a", attributes={"score": 89}), alert("a", attributes={"score": 95}), alert("a", rule="Velocity 3")
    )
    assert [(case.decision, case.hard_stop) for case in cases] == [
        ("auto_approve", False),
        ("escalate", True),
        ("escalate", False),
    ]
    assert cases[2].risk >= 40
    assert cases[2].headline == "The bank's rule “Velocity” applies: the alert's rule starts with what the rule names."


def test_a_case_that_a_rule_raised_can_be_drafted_into_a_report(compliance_admin):
    enact(MULE)
    set_institution()
    [case] = arrive(**person("a"), transactions=mule_rows("a"))
    report = Desk(compliance_admin, compliance_admin).drafted(start_report(case=case, officer=compliance_admin))
    assert sentence_with(report, "covers four transactions")


def test_no_rule_retires_a_model_and_no_model_counts_as_knowing_a_rule():
    assert inputs_of(Policy(rules=(MULE,))) == inputs_of(Policy())
    weights = {MULE.code: 0.5, "fan_in": 0.5}
    reasons = [Reason(code=code, text="", weight=weight) for code, weight in weights.items()]
    finding = Finding(specialist=Specialist.PATTERN, state="reported", reasons=reasons, signals=weights)
    model = Model(features=[], trees="", trained_on=None, reached=weights)
    assert [reason.code for reason in model.unfamiliar([finding])] == [MULE.code]


def test_a_rule_in_shadow_is_recorded_once_and_changes_nothing():
    before = inputs_of(active_policy().policy)
    on_cases = rule(where("customer.age", "under", "25"), effect=Effect.REVIEW, state=State.SHADOW)
    enact(replace(MULE, state=State.SHADOW), on_cases)
    arrive(**person("a"), transactions=[*steady_history("a"), *(rows := mule_rows("a"))])
    arrive(transactions=[payment("late", "a", 5, ago(6), "p2p")])
    assert not Case.objects.exists()
    [case] = investigate(alert("a"))
    jobs.run_due_jobs()
    assert (case.hard_stop, reasons_of(case), inputs_of(active_policy().policy)) == (False, [], before)
    assert [(hit.rule, {*hit.rows}) for hit in RuleHit.objects.order_by("at")] == [
        (MULE.name, {row["id"] for row in rows}),
        (on_cases.name, set()),
    ]


@pytest.mark.parametrize(
    ("bad", "why"),
    [
        (rule(step("in", hours=24 * 91)), "more than 90 days"),
        (rule(step("in", hours=10**30)), "more than 90 days"),
        (rule(*[step("in")] * 5), "5 steps"),
        (rule(step("in", *[where("transaction.memo", "known")] * 25)), "25 conditions"),
        (rule(step("in", where("t.id; DROP TABLE x", "known"))), "no field"),
        (rule(step("in", where("transaction.amount", "over", "1 OR true"))), "give a number"),
        (rule(step("in", where("transaction.channel", "one_of", "zelle"))), "“zelle” is not card, cash"),
        (rule(step("in", where("counterparty.country", "one_of", "UK"))), "not a two-letter country code"),
        (rule(step("in", where("transaction.memo", "contains", "a\0"))), "one line"),
        (rule(step("in", where("transaction.memo", "in_list", "Gone"))), "no list “Gone”"),
        (rule(step("in", where("transaction.memo", "contains_listed", "Long"))), "costs too much"),
        (rule(step("in", least("total", "NaN"))), "above zero"),
        (rule(step("in", least("percent_of_previous", 5))), "no step before"),
        (rule(step("in"), where("alert.proxy", "yes")), "cannot raise one"),
        (rule(effect=Effect.REVIEW), "every case"),
        (rule(step("in"), name="A, B"), "commas"),
        (rule(step("in"), unless=(step("in", hours=24 * 181),)), "more than 180 days"),
    ],
)
def test_a_bad_or_costly_rule_is_refused_with_the_cause(bad, why):
    with pytest.raises(PolicyError, match=why):
        validated(Policy(rules=(bad,), lists=(NamedList(name="Long", values=tuple(map(str, range(201)))),)))


def test_rules_travel_in_the_policy_file_and_their_changes_read_as_words(tmp_path, capsys):
    policy = Policy(rules=tuple(STARTERS.values()), lists=(NamedList(name="Towns", values=("Alton", "Bexley")),))
    (path := tmp_path / "policy.json").write_text(policy_text(policy))
    assert read_policy(path) == validated(policy)
    call_command("propose_policy", path)
    assert (
        "Raise an alert on 3 or more P2P credits from new counterparties within 7 days; then, within 48 hours, "
        "a cash debit; but only if the customer's age is under 25."
    ) in capsys.readouterr().out
    later = replace(
        policy, rules=(MULE, *policy.rules[1:]), lists=(NamedList(name="Towns", values=("Alton", "Crewe")),)
    )
    assert [(one.setting, one.after) for one in differences(policy, later)] == [
        (f"{MULE.name}, state", "Live."),
        ("Towns", "Crewe added"),
    ]


def test_typed_values_keep_their_commas_and_figures_are_never_misread():
    one = rule(step("in", where("counterparty.name", "one_of", "Acme, Inc.", 'The "Barn"', "Plain"), least("total", 5)))
    typed = as_typed(one)
    assert rule_from(typed) == one
    for text, value in [("12,500.50", Decimal("12500.5")), ("1,5", 0)]:
        typed["steps"][0]["thresholds"][0]["at_least"] = text
        assert rule_from(typed).steps[0].thresholds[0].at_least == value
