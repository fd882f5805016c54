from collections import Counter, defaultdict

import pytest
from django.core.management import CommandError, call_command

from evaluation.bank.generate import generate
from evaluation.bank.world import stamp

TYPOLOGIES = {
    *("card_testing", "account_takeover", "synthetic_identity", "money_mule", "structuring"),
    *("layering", "collection", "round_trip", "rapid_movement"),
}


@pytest.fixture(scope="module")
def bank():
    return generate(seed=7, cases=150, history=20)


def test_a_seed_gives_the_same_bank_and_another_seed_another():
    first, again, other = (generate(seed=seed, cases=8) for seed in (3, 3, 4))
    assert first == again
    assert not {answer.alert for answer in first.answers} & {answer.alert for answer in other.answers}


def test_every_typology_appears_at_every_difficulty_among_more_look_alikes(bank):
    frauds = {(answer.scenario, answer.difficulty) for answer in bank.answers if answer.label == "fraud"}
    assert frauds == {(name, level) for name in TYPOLOGIES for level in ("easy", "medium", "hard")}
    labels = Counter(answer.label for answer in bank.answers)
    assert labels["legitimate"] > 2 * labels["fraud"] > labels["ambiguous"] > 0


def test_an_alert_follows_its_transaction_on_its_own_account(bank):
    transactions = {row["id"]: row for row in bank.tables["transactions"]}
    for alert in bank.tables["alerts"]:
        if alert["transaction"]:
            payment = transactions[alert["transaction"]]
            assert payment["occurred_at"] <= alert["raised_at"]
            assert alert["account"] in (payment["from_account"], payment["to_account"])


def test_only_history_has_outcomes_and_all_are_known_before_the_bank_starts(bank):
    starts = stamp(bank.starts)
    history = {alert["id"] for alert in bank.tables["alerts"] if alert["raised_at"] < starts}
    assert len(history) == 20
    assert {outcome["alert"] for outcome in bank.tables["outcomes"]} == history
    assert max(outcome["known_at"] for outcome in bank.tables["outcomes"]) < starts


def test_no_common_rule_name_gives_the_label_away(bank):
    label = {answer.alert: answer.label for answer in bank.answers}
    by_rule = defaultdict(list)
    for alert in bank.tables["alerts"]:
        by_rule[alert["rule"]].append(label[alert["id"]])
    common = [set(labels) for labels in by_rule.values() if len(labels) >= 12]
    assert len(common) >= 3
    assert all({"fraud", "legitimate"} <= labels for labels in common)


def test_every_id_says_that_it_is_synthetic(bank):
    tables = ("transactions", "alerts", "accounts", "customers")
    assert all(row["id"].startswith("SYN") for table in tables for row in bank.tables[table])


def test_command_writes_answers_beside_the_folder_and_overwrites_nothing(tmp_path):
    call_command("generate_bank", "--cases=5", f"--out={tmp_path / 'bank'}")
    assert (tmp_path / "bank.truth.csv").read_text().splitlines()[0] == "alert,label,scenario,difficulty"
    assert len((tmp_path / "bank" / "alerts.csv").read_text().splitlines()) == 6
    with pytest.raises(CommandError, match="not empty"):
        call_command("generate_bank", "--cases=5", f"--out={tmp_path / 'bank'}")
