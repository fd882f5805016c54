"""A report drafted from an investigation, whose roles a person has decided."""

import re

import pytest

from cases.ledger.rows import Role
from review.events import Action
from review.investigations import deciding, gathering, roles
from sar.reports import actions
from sar.reports.actions import ReportError
from sar.reports.content import Subject
from sar.reports.deadlines import undecided_cases
from sar.reports.document import read_document
from tests.ledgers import ago, load, payment
from tests.review.cases import pointing_to
from tests.sar import stories
from tests.sar.desk import unsound


@pytest.fixture
def investigation(reviewer):
    """An older customer pays one mule, who pays another."""
    rows = [payment("81", "82", 1900, ago(3), "p2p"), payment("82", "83", 1850, ago(2), "p2p")]
    cashed = payment("83", None, 1800, ago(1), "cash", branch="Main Street", conductor="C83")
    people = {"81": ("Ida Old", "1938-01-02"), "82": ("ONE, MIA", "1999-01-02"), "83": ("Max Two Jr.", "1998-01-02")}
    load(
        customers=[
            stories.PERSON | {"id": f"C{account}", "name": name, "born_on": born_on, "tax_id": f"987-65-43{account}"}
            for account, (name, born_on) in people.items()
        ],
        accounts=[{"id": account, "customer": f"C{account}"} for account in people],
        transactions=[*rows, cashed],
    )
    cases = [
        pointing_to("p2p_mule", rows, account="82", customer="C82"),
        pointing_to("p2p_mule", [rows[1], cashed], account="83", customer="C83"),
    ]
    opened = gathering.open_investigation(case_ids=[case.id for case in cases], investigator=reviewer)
    opened.cases = cases
    return opened


def decide(investigation, reviewer):
    roles.confirm_roles(investigation_id=investigation.id, investigator=reviewer)
    deciding.decide_investigation(
        investigation_id=investigation.id, action=Action.DECLINE, reason="Mules", typology="mule", investigator=reviewer
    )


def test_one_report_covers_its_cases_with_each_party_in_their_role(desk, investigation, reviewer):
    decide(investigation, reviewer)
    first, second = investigation.cases
    document = read_document(desk.drafted(actions.start_report(case=first, officer=desk.officer)))
    assert [(one.first_name, one.last_name, one.tax_id, one.accounts) for one in document.filing.subjects] == [
        ("MIA", "ONE", "987-65-4382", ("82",)),
        ("Max", "Two", "987-65-4383", ("83",)),
    ]
    assert (document.filing.victims, document.valuation.amount) == (("Ida Old",), 1900 + 1850 + 1800)
    assert [branch.name for branch in document.filing.branches] == ["Main Street"]
    assert "The loss to Ida Old is $1,900" in document.text
    assert document.text.count("$1,850 was made") == 1
    assert unsound(document.record) == []
    assert not undecided_cases().exists()
    with pytest.raises(ReportError, match="still open"):
        actions.start_report(case=second, officer=desk.approver)
    desk.file(document.report)
    with pytest.raises(ReportError, match="has been filed"):
        actions.start_report(case=second, officer=desk.approver)


def test_a_victim_cannot_be_approved_as_a_subject(desk, investigation, reviewer):
    report = desk.drafted(actions.start_report(case=investigation.cases[0], officer=desk.officer))
    desk.change(report, subjects=(Subject(first_name="Ida", last_name="Old"),), victims=())
    assert "This report names Ida Old as its subject." in read_document(report).text
    roles.set_role(investigation_id=investigation.id, party="customer C81", role=Role.VICTIM, investigator=reviewer)
    with pytest.raises(ReportError, match="found Ida Old to be a victim"):
        desk.approve(report)


def test_its_page_is_the_same_to_a_reviewer_with_or_without_a_report(desk, investigation, reviewer, client):
    def page(user):
        client.force_login(user)
        return re.sub(r"[A-Za-z0-9]{64}", "", client.get(investigation.get_absolute_url()).text)

    before = page(reviewer)
    assert "Draft a report" in page(desk.officer)
    report = desk.drafted(actions.start_report(case=investigation.cases[0], officer=desk.officer))
    assert report.reference in page(desk.officer)
    assert page(reviewer) == before
