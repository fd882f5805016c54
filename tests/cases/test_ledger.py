from decimal import Decimal

import pytest

from agents.evidence.activity import HISTORY
from agents.evidence.identity import PROFILE
from agents.evidence.outcomes import PARTY_OUTCOMES
from cases.evidence.rerun import rerun
from cases.ledger.loading import ConflictError, current_position, loading
from cases.ledger.tables import TRANSACTIONS
from cases.models import Transaction
from cases.tasks import trace_outcomes
from tests.ledgers import NOW, ago, load, payment

pytestmark = pytest.mark.django_db


def history(account):
    return HISTORY.one(current_position(), accounts=[account], since="-infinity", as_of=NOW)


def test_loading_the_same_rows_again_changes_nothing():
    rows = [payment("a", "b", "10.50", ago(1))]
    load(transactions=rows)
    position = current_position()
    load(transactions=[rows[0] | {"amount": "10.5"}])
    assert (current_position(), Transaction.objects.count()) == (position, 1)


def test_a_changed_fact_is_a_conflict_and_the_whole_load_is_dropped():
    row = payment("a", "b", 10, ago(1))
    load(transactions=[row])
    with pytest.raises(ConflictError, match="another amount"):
        load(transactions=[payment("a", "c", 5, ago(2)), row | {"amount": "11"}])
    assert Transaction.objects.count() == 1


def test_evidence_reruns_to_the_same_rows_after_a_correction_and_a_late_row():
    row = payment("a", "b", 10, ago(1))
    load(transactions=[row])
    record = history("a").record()
    with loading(source="tests", actor="system:tests") as correction:
        rows = [row | {"amount": "11"}, payment("a", "b", 7, ago(3))]
        correction.add(TRANSACTIONS, [TRANSACTIONS.clean(one) for one in rows], corrections=True)
    assert [one.amount for one in history("a").rows] == [Decimal(11), Decimal(7)]
    again = rerun(record)
    assert again.reproduced
    assert [dict(zip(again.columns, one, strict=True))["amount"] for one in again.rows] == [Decimal(10)]


def test_a_load_that_began_earlier_and_ended_later_is_not_seen_before_its_position():
    with loading(source="slow", actor="system:tests") as slow:
        slow.add(TRANSACTIONS, [TRANSACTIONS.clean(payment("a", "slow", 1, ago(1)))])
        load(transactions=[payment("a", "quick", 2, ago(1))])
        position = current_position()
    assert [row.to_account for row in HISTORY.one(position, accounts=["a"], since="-infinity", as_of=NOW).rows] == [
        "quick"
    ]
    assert len(history("a").rows) == 2


def test_a_profile_that_leaves_a_flag_out_does_not_clear_it():
    def flags():
        return PROFILE.one(current_position(), account="a", as_of=NOW).rows[0].kyc_flags

    load(accounts=[{"id": "a", "customer": "c"}], customers=[{"id": "c", "name": "Old", "kyc_flags": "ofac"}])
    load(customers=[{"id": "c", "name": "New"}])
    assert flags() == "ofac"
    load(customers=[{"id": "c", "name": "New", "kyc_flags": []}])
    assert flags() == ""


def test_an_outcome_waits_for_its_transaction_and_a_later_one_replaces_it():
    def known(as_of):
        return [row.fraud for row in PARTY_OUTCOMES.one(current_position(), accounts=["b"], as_of=as_of).rows]

    row = payment("a", "b", 10, ago(9))
    load(outcomes=[{"transaction": row["id"], "label": "fraud", "known_at": ago(5)}])
    assert known(NOW) == []
    load(transactions=[row])
    trace_outcomes()
    load(outcomes=[{"transaction": row["id"], "label": "legitimate", "known_at": ago(2)}])
    assert [known(ago(days)) for days in (6, 3, 1)] == [[], [True], [False]]
