"""A draft tells the right story: who is the victim, who the subject, and all of what happened."""

import sys

import pytest
from lxml import etree

import agents.typologies
from agents.catalogue.typology import typologies
from sar.filing.fincen.batch import build_batch
from sar.filing.fincen.codes import CODES
from sar.models import Kind
from sar.reports import actions, events
from sar.reports.content import Subject
from sar.reports.document import read_document
from sar.reports.readiness import problems_of
from tests.ledgers import ago, load, payment
from tests.sar import stories
from tests.sar.desk import unsound

NEW_TYPOLOGY = """
from agents.catalogue.reporting import Code, Fact, Guidance, Story
from agents.catalogue.typology import Typology
from cases.ledger.rows import Role

TYPOLOGY = Typology(
    code="smurfing",
    title="Smurfing",
    signals=("structuring",),
    marks=("structuring",),
    customer_role=Role.SUBJECT,
    codes=(Code(1999, text="Smurfing", key_term="SMURF"),),
    story=Story(suspicion="smurfing", view="The cash appears to have been smurfed.", facts=(Fact.UNDER_THRESHOLD,)),
    guidance=Guidance(paragraphs=("Name each runner.",), source="Our own manual."),
)
"""


def cited(document):
    return {row for one in document.record.narrative.sentences.values() for row in one.check.transactions}


def test_an_exploited_elder_is_the_victim_and_her_payee_the_subject(desk):
    payee = {"to_name": "TODD, JARED", "to_institution": "Gulf Bank"}
    paid = [
        payment("8100000001", "5700000001", 900 * 2**n, ago(25 - 6 * n), memo="customs fee", **payee) for n in range(4)
    ]
    declined = payment("8100000001", "5700000001", 20_000, ago(1), status="declined", **payee)
    bills = [payment("8100000001", "5700000002", 60, ago(3 + 30 * n), "ach", to_name="Phone Co") for n in range(3)]
    story = stories.customer("8100000001", [*paid, declined, *bills], profile={"born_on": "1939-01-05"})
    document = read_document(desk.draft(story))
    assert [(one.first_name, one.last_name) for one in document.filing.subjects] == [("JARED", "TODD")]
    assert (document.filing.victims, document.filing.note) == (("Zoë Marín",), "EFE FIN-2022-A002")
    assert 921 in document.filing.codes
    assert {row.id for row in document.rows} == {row["id"] for row in (*paid, declined)} <= cited(document)
    for fact in ("The loss to Zoë Marín is $13,500", "87 years old", "“customs fee”", "which was declined"):
        assert fact in document.text
    assert "Phone Co" not in document.text
    assert b"987654320" not in build_batch([document]).xml
    assert unsound(document.record) == []


def test_a_check_fraud_is_told_with_its_return_which_is_not_added_again(desk):
    check = {"reference": "2336", "from_name": "Rollins Solutions LLC", "branch": "Chatham"}
    deposit = payment("5700000003", "8100000002", 12_000, ago(8), "check", **check)
    cash = payment("8100000002", None, 9000, ago(7), "cash", branch="Decatur", conductor="C-8100000002")
    returned = payment("8100000002", "5700000003", 12_000, ago(1), "check", reverses=deposit["id"], memo="Altered")
    document = read_document(desk.draft(stories.customer("8100000002", [deposit, cash, returned])))
    assert (301 in document.filing.codes, document.filing.victims) == (True, ("Rollins Solutions LLC",))
    assert (len(document.rows), document.valuation.amount) == (3, 21_000)
    for fact in ("numbered 2336, at branch Chatham, which was later returned", "conducted by Zoë Marín", "“Altered”"):
        assert fact in document.text
    assert "75% of the reported credits of $12,000" in document.text
    assert unsound(document.record) == []


def test_a_threshold_that_is_no_law_is_not_called_one(desk):
    rows = [payment(None, "8100000003", 9500 - n, ago(n + 1), "cash", currency="EUR") for n in range(5)]
    text = read_document(desk.draft(stories.customer("8100000003", rows))).text
    assert "below the institution's monitoring threshold of €10,000" in text
    assert "reporting threshold" not in text
    assert "€4,000" not in text


def test_a_continuing_report_gives_the_dates_and_amount_of_the_whole_series(desk, report):
    desk.file(report)
    load(transactions=[payment(None, "7001002003", 9000, ago(-10 - n), "cash") for n in range(3)])
    later = actions.follow_report(report_id=report.id, kind=Kind.CONTINUING, reason="", officer=desk.officer)
    text = read_document(desk.drafted(later)).text
    assert "came to $134,880. Together with them, this report covers activity from May 25 through August 30" in text


def test_every_typology_has_valid_codes_and_gives_valid_xml_with_several_subjects(desk, report, reference_dir):
    schema = etree.XMLSchema(file=str(reference_dir / "reference/fincen/EFL_SARXBatchSchema.xsd"))
    others = (Subject(last_name="Roe", first_name="Al", suffix="Jr"), Subject(last_name="Doe LLC", entity=True))
    desk.change(report, subjects=(*read_document(report).filing.subjects, *others))
    for code, typology in typologies().items():
        assert all(CODES[one.subtype].needs_text == bool(one.text) for one in typology.codes), code
        actions.redraft(report_id=report.id, period=None, typologies=(code,), officer=desk.officer)
        document = read_document(desk.drafted(report))
        assert typology.story.suspicion in document.text
        assert (problems_of(document), len(document.filing.subjects) > 1) == ([], True), code
        schema.assertValid(etree.fromstring(build_batch([document]).xml))


@pytest.fixture
def new_typology(tmp_path, monkeypatch):
    (tmp_path / "smurfing.py").write_text(NEW_TYPOLOGY)
    monkeypatch.setattr(agents.typologies, "__path__", [*agents.typologies.__path__, str(tmp_path)])
    typologies.cache_clear()
    yield
    typologies.cache_clear()
    del sys.modules["agents.typologies.smurfing"]


def test_a_new_typology_is_one_file(new_typology, report):
    document = read_document(report)
    classified = document.record.get(events.Classified)
    assert (classified.typologies[0], document.filing.other, document.filing.note) == (
        "smurfing",
        {1999: "Smurfing"},
        "SMURF",
    )
    assert "The cash appears to have been smurfed." in document.text
    assert "Name each runner." in [one.body for one in classified.guidance]
