import time
from datetime import UTC, datetime, timedelta

import msgspec
import pytest

from cases.evidence.rerun import rerun
from cases.ledger.loading import current_position
from sar.checker import Checker, Scope, SentenceCheck, Verdict, same_claims, split_sentences
from tests.ledgers import NOW, ago, load, payment

MARCH = "The customer made four cash deposits totaling $30,350 in March 2026."


def verdict(checker, text):
    return checker.check(text).verdict


def test_each_claim_names_its_rows_and_its_evidence_gives_them_again(checker):
    check = checker.check(MARCH)
    assert check.transactions == ["cash-1", "cash-2", "cash-3", "cash-4"]
    assert [claim.kind for claim in check.claims] == ["count", "total"]
    for claim in check.claims:
        [record] = claim.evidence
        again = rerun(record)
        assert again.reproduced
        assert [row[0] for row in again.rows] == record.row_ids == check.transactions
        assert check.text[claim.start : claim.end] == claim.text


@pytest.mark.parametrize(
    ("text", "conditions"),
    [
        ("Cash deposits in March totaled $30,350.", "status = :status; channel = :channel; SINCE; UNTIL"),
        ("No crypto was sent.", "status = :status; channel = :channel"),
        (
            "The customer sent no wires outside Panama before March.",
            "status = :status; channel = :channel; (country = :country) IS NOT TRUE; UNTIL",
        ),
        (
            "The customer made no cash deposits other than on weekdays.",
            "status = :status; channel = :channel; "
            "(extract(isodow FROM occurred_at AT TIME ZONE :zone) = ANY(:weekdays)) IS NOT TRUE",
        ),
        (
            "There were no declined payments, except those under $2.",
            "status = :status; (currency = :currency AND amount < :less_than) IS NOT TRUE",
        ),
        (
            "There were no payroll credits in February or June.",
            "status = :status; memo ~* :words; (SINCE AND UNTIL OR occurred_at >= :since_2 AND occurred_at < :until_2)",
        ),
    ],
)
def test_the_sql_holds_the_conditions_that_apply_and_no_others(checker_with, text, conditions):
    [claim] = checker_with(as_of=None, period=None).check(text).claims
    again = rerun(claim.evidence[0])
    shown = again.sql.split("\nWHERE ")[1].removesuffix("\nORDER BY occurred_at, id").split("\n  AND ")
    expected = conditions.replace("SINCE", "occurred_at >= :since").replace("UNTIL", "occurred_at < :until")
    assert claim.verdict is Verdict.VERIFIED
    assert sorted(shown) == sorted(expected.split("; "))
    assert tuple(row[0] for row in again.rows) == claim.transactions


def test_a_check_can_be_stored_and_its_evidence_rerun(checker):
    check = checker.check("Cash was deposited on March 2 and March 5, 2026, in amounts over $9,000.")
    stored = msgspec.json.decode(msgspec.json.encode(check), type=SentenceCheck)
    assert stored == check
    assert stored.verdict is Verdict.VERIFIED
    assert all(rerun(record).reproduced for claim in stored.claims for record in claim.evidence)


@pytest.mark.parametrize(
    ("text", "right"),
    [
        ("Cash deposits in March 2026 totaled $30,530.", "USD 30,350.00"),
        ("The customer sent a wire of $82,000 to Lumen Trading FZE on March 6, 2026.", "USD 28,000.00"),
        ("The customer sent a wire of $28,000 on March 16, 2026.", "2026-03-06"),
        ("The customer was born on July 9, 1948.", "1984-07-09"),
    ],
)
def test_a_contradicted_claim_shows_the_right_value(checker, text, right):
    [claim] = checker.check(text).claims
    assert claim.verdict is Verdict.CONTRADICTED
    assert right in claim.found


def test_words_that_were_not_understood_are_pointed_out_beside_what_was(checker):
    check = checker.check("The customer wired $28,000 on March 6, 2026, and shouted.")
    assert [(claim.verdict, claim.transactions) for claim in check.claims] == [
        (Verdict.VERIFIED, ("wire-1",)),
        (Verdict.UNVERIFIED, ()),
    ]
    assert check.claims[1].text == "shouted"


def test_later_rows_and_later_loads_do_not_count(checker_with):
    earlier = checker_with()
    load(transactions=[payment(None, "7700123456", 5, "2026-03-20T12:00:00Z", "cash")])
    assert verdict(earlier, MARCH) is Verdict.VERIFIED
    assert verdict(checker_with(), MARCH) is Verdict.CONTRADICTED
    assert verdict(checker_with(as_of=datetime(2026, 3, 19, tzinfo=UTC)), MARCH) is Verdict.VERIFIED


def test_dates_are_the_institutions(checker_with):
    in_india = checker_with(time_zone="Asia/Kolkata", day_first=True)
    assert verdict(in_india, "The customer deposited $2,000 in cash on 06/03/2026.") is Verdict.VERIFIED
    assert verdict(checker_with(), "The customer deposited $2,000 in cash on March 6, 2026.") is Verdict.CONTRADICTED


def test_a_date_that_could_be_in_two_years_is_the_latest_and_contradicts_nothing(db):
    load(transactions=[payment("a-1", "b-2", year, f"{year}-03-02T12:00:00Z") for year in (2025, 2026)])
    checker = Checker(Scope(accounts=("a-1",), position=current_position()))
    assert verdict(checker, "The account sent $2,026 on March 2.") is Verdict.VERIFIED
    assert verdict(checker, "The account sent $2,025 on March 2.") is Verdict.UNVERIFIED


def test_a_business_is_known_by_the_last_word_of_its_name(db):
    load(
        customers=[{"id": "B", "name": "Elm Street Bakery LLC", "kind": "business"}],
        accounts=[{"id": "a-1", "customer": "B"}],
        transactions=[payment("a-1", "b-2", 70, ago(3))],
    )
    checker = Checker(Scope(accounts=("a-1",), position=current_position()))
    assert verdict(checker, "The bakery sent $70.") is Verdict.VERIFIED
    assert verdict(checker, "The diner sent $70.") is Verdict.UNVERIFIED


def test_what_is_not_on_file_is_neither_verified_nor_contradicted(db):
    load(transactions=[payment("a-1", "b-2", 70, ago(3), channel=None)])
    checker = Checker(Scope(accounts=("a-1",), position=current_position()))
    assert verdict(checker, "The account sent $70 to account b-2.") is Verdict.VERIFIED
    for text in [
        "No wires were sent.",
        "The account sent $70 by wire.",
        "No funds were sent to Panama.",
        "The customer was born in 1990.",
        "No earlier report has been filed.",
    ]:
        assert verdict(checker, text) is Verdict.UNVERIFIED, text


def test_a_name_in_the_ledger_cannot_take_over_a_word(db):
    load(
        accounts=[{"id": "x", "holder": "No"}, {"id": "y", "holder": "May Cash"}],
        transactions=[payment("a-1", other, 70, ago(3)) for other in "xy"] + [payment(None, "a-1", 5, ago(3), "cash")],
    )
    checker = Checker(Scope(accounts=("a-1",), position=current_position()))
    assert verdict(checker, "No wires were sent.") is Verdict.CONTRADICTED
    assert verdict(checker, "No May cash deposits were made.") is Verdict.CONTRADICTED


@pytest.mark.parametrize(
    ("held", "written"),
    [
        ("Société Générale d'Épices S.A.", "Societe Generale d'Epices SA"),
        ("José Núñez", "Jose\u0301 Nu\u0301n\u0303ez"),
        ("T. J. O'Neill", "T.J. O\u2019Neill"),
        ("March & May Wire Co.", "March and May Wire"),
        ("April K. Cash", "Ms. Cash"),
        ("Total", "Total"),
    ],
)
def test_a_name_is_read_whole_in_any_spelling(db, held, written):
    load(
        accounts=[{"id": "x", "holder": held}, {"id": "y", "holder": "Birch Ltd"}],
        transactions=[payment("a-1", "x", 70, ago(3)), payment("a-1", "y", 80, ago(3))],
    )
    checker = Checker(Scope(accounts=("a-1",), position=current_position()))
    assert verdict(checker, f"The customer paid {written} $70.") is Verdict.VERIFIED
    assert verdict(checker, f"The customer paid {written} $80.") is Verdict.CONTRADICTED


def test_two_spellings_of_a_name_are_one_party(db):
    load(
        accounts=[{"id": "x", "holder": "ACME INC."}, {"id": "y", "holder": "Acme Inc"}],
        transactions=[payment("a-1", "x", 70, ago(3)), payment("y", "a-1", 80, ago(3))],
    )
    checker = Checker(Scope(accounts=("a-1",), position=current_position()))
    assert verdict(checker, "Nothing was received from Acme Inc.") is Verdict.CONTRADICTED


def test_the_customer_has_all_their_accounts_and_the_account_is_the_one_in_question(ledger):
    savings = Checker(Scope.around("7700987001", position=current_position()))
    assert verdict(savings, MARCH) is Verdict.VERIFIED
    assert verdict(savings, "The account received no cash.") is Verdict.VERIFIED
    assert verdict(savings, "No cash was deposited.") is Verdict.UNVERIFIED
    assert verdict(savings, "The customer deposited no cash.") is Verdict.UNVERIFIED


def test_claims_about_intent_are_flagged(checker):
    stated = checker.check("The customer deliberately made cash deposits to evade reporting requirements.")
    hedged = checker.check("The activity appears designed to evade reporting requirements.")
    assert (stated.verdict, stated.intent) == (Verdict.UNVERIFIED, True)
    assert (hedged.verdict, hedged.intent) == (Verdict.UNVERIFIED, True)
    assert not checker.check("This activity appears consistent with structuring.").intent


@pytest.mark.parametrize(
    ("edit", "same"),
    [
        ("In March 2026, four cash deposits totaling $30,350 were made.", True),
        ("The customer made four cash deposits in March 2026.", False),
        ("The customer made four cash deposits totaling about $30,350 in March 2026.", False),
        ("The customer made four cash deposits totaling $30,350 in March 2026, suggesting structuring.", False),
        ("The customer hastily made four cash deposits totaling $30,350 in March 2026.", False),
    ],
)
def test_an_edit_keeps_the_claims_only_if_it_changes_the_wording_alone(checker, edit, same):
    assert same_claims(checker.check(MARCH), checker.check(edit)) is same


def test_text_that_is_no_sentence_is_unverified_at_once(checker, caplog):
    started = time.process_time()
    for text in ["", " ", "...", "\x00", "\ud800 A", "$" + "9" * 3000, "and " * 900, "$1, " * 900, "a" * 10**6]:
        assert verdict(checker, text) is Verdict.UNVERIFIED
    assert time.process_time() - started < 3
    assert not caplog.records


def test_forty_sentences_over_five_thousand_transactions_are_checked_quickly(db):
    times = [NOW - timedelta(minutes=40 * n) for n in range(5000)]
    load(transactions=[payment(f"payer-{n % 300}", "busy", 100 + n, at.isoformat()) for n, at in enumerate(times)])
    sentences = [f"On {at:%B %-d, %Y}, the account received ${100 + n:,}." for n, at in enumerate(times)][::140]
    sentences += [
        "The account received 5,000 wires totaling $12,997,500 from 300 senders.",
        "The wires ranged from $100 to $5,099.",
        "Each credit was below $10,000.",
        "No funds were sent.",
    ]
    started = time.process_time()
    checks = Checker(Scope(accounts=("busy",), position=current_position())).check_all(sentences)
    assert time.process_time() - started < 1.5
    assert [check.verdict for check in checks] == [Verdict.VERIFIED] * 40


def test_sentences_are_split_around_amounts_titles_and_company_names():
    sentences = [
        "Mr. Doe paid $9,950.00 to Acme Inc. on Mar. 3, 2026.",
        "He then paid J. R. Smith Rs. 5.5 lakh in the U.S. and wired Acme Inc.",
        'The memo read "Thanks."',
        "Was account No. 12 closed?",
        "It was not",
        "A new paragraph.",
    ]
    assert split_sentences("  ".join(sentences[:5]) + "\n\n" + sentences[5]) == sentences
