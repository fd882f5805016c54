from datetime import date

import msgspec
import pytest

from sar.checker import Holder, NotOnRecord, Rows, Statement, Verdict
from sar.reports.checking import check_narrative
from sar.reports.content import Line, Paragraph, Section
from tests.ledgers import load, payment
from tests.sar.checker.conftest import ACME, CHECKING, LUMEN, at

MARCH = (date(2026, 3, 1), date(2026, 3, 31))
SOURCES = {
    "cash": Rows(direction="in", channels=("cash",), days=MARCH),
    "credits": Rows(direction="in", days=MARCH),
    "wire": Rows(ids=("wire-1",), direction="out", channels=("wire",)),
    "top": Rows(direction="in", channels=("cash",), pick="largest"),
    "crypto": Rows(channels=("crypto",), days=MARCH),
    "onward": Rows(accounts=(LUMEN,), direction="out"),
    "pay": Rows(direction="in", counterparties=(ACME,)),
    "all": Rows(),
    "own": Holder(CHECKING),
}
WORDED = {
    "{cash.during}, {own.name} made {cash.counted} totaling {cash.total}.":
        "Between March 2 and March 5, 2026, Marta Okonjo made four cash deposits totaling $30,350.",
    "They ran from {cash.smallest} to {cash.largest} on {cash.distinct:days} days, {cash.share:credits} of credits.":
        "They ran from $2,000 to $9,800 on three days, 88% of credits.",
    "{wire.counted} went within {wire.after:cash}: {wire.list:date party bank country memo branch}.":
        "An outgoing wire went within 16 hours: $28,000 on March 6, 2026 to Lumen Trading FZE at Dhow Gulf Bank "
        "in the United Arab Emirates with the memo “Supplies”.",
    "The largest was {top.amount}, on {top.date:short}.": "The largest was $9,900, on April 7.",
    "There were {crypto.no} {crypto.nouns} {crypto.period}.":
        "There were no cryptocurrency transfers from March 1 through March 31, 2026.",
    "It paid {onward.party} {onward.total}.": "It paid Pico Holdings SA $27,000.",
    "Wages came from {pay.party}.": "Wages came from Acme Inc.",
    "Credits were {credits.times:own} the {own.expected_monthly_volume} expected.":
        "Credits were more than 11 times the 3,000 expected.",
}  # fmt: skip


def test_the_ledger_fills_the_slots_and_proves_them_again(checker):
    for template, text in WORDED.items():
        statement = checker.compose(template, **SOURCES)
        check = checker.check(msgspec.json.decode(msgspec.json.encode(statement), type=Statement))
        assert (check.text, check.verdict) == (text, Verdict.VERIFIED)
        assert all(claim.evidence and text[claim.start : claim.end] == claim.text for claim in check.claims)


@pytest.mark.parametrize(
    "template",
    [
        "{cash.no}",
        "{crypto.total}",
        "{cash.all:credits}",
        "{all.largest}",
        "{cash.branch}",
        "{cash.after:wire}",
        "{own.owner}",
        "{record.loss}",
    ],
)
def test_what_the_ledger_lacks_cannot_be_said(checker, template):
    with pytest.raises(NotOnRecord):
        checker.compose(template, **SOURCES)


def test_a_figure_outside_a_slot_is_refused(checker):
    with pytest.raises(ValueError, match="must come from a slot"):
        checker.compose("There were 5 {cash.nouns}.", **SOURCES)


def test_a_reversed_deposit_is_not_money_in_and_contradicts_the_older_statement(checker, checker_with):
    statement = checker.compose("Cash came to {cash.total}.", **SOURCES)
    load(transactions=[payment(CHECKING, None, 2000, at("03-09"), "cash", reverses="cash-4")])
    later = checker_with()
    check = later.check(statement)
    assert (check.verdict, check.claims[0].found) == (Verdict.CONTRADICTED, "$28,350")
    assert later.compose("{out.no}", out=Rows(direction="out", channels=("cash",))).text == "No"
    assert later.compose("{back.total}", back=Rows(status="returned")).text == "$2,000"


def test_edited_words_lose_their_statement(checker):
    statement = checker.compose("Cash deposits in March totaled {cash.total}.", **SOURCES)
    lines = tuple(Line(text, (), statement) for text in (statement.text, statement.text.replace("March", "April")))
    kept, edited = check_narrative([Paragraph(Section.BODY, lines)], checker)[0].sentences
    assert (kept.check.verdict, kept.statement) == (Verdict.VERIFIED, statement)
    assert (edited.check.verdict, edited.statement) == (Verdict.CONTRADICTED, None)
