import csv
import io
import re
from datetime import date
from zipfile import ZipFile

import msgspec
import pytest
from lxml import etree
from pypdf import PdfReader

from sar.filing import attachment, pdf
from sar.filing.downloads import export
from sar.filing.fincen import rules
from sar.filing.fincen.batch import blocks, build_batch
from sar.filing.fincen.rules import check_batch
from sar.models import Kind
from sar.reports import actions, events
from sar.reports.actions import ReportError
from sar.reports.attesting.actions import attest
from sar.reports.content import Branch, Subject
from sar.reports.document import read_document
from sar.reports.readiness import problems_of
from sar.reports.record import read_report
from tests.ledgers import ago, load, payment
from tests.sar import stories
from tests.sar.desk import set_institution, unsound

AGAINST_THE_CUSTOMER = ("card_fraud", "account_takeover")


@pytest.fixture
def schema(reference_dir):
    return etree.XMLSchema(file=str(reference_dir / "reference" / "fincen" / "EFL_SARXBatchSchema.xsd"))


def download(desk, extension, *reports):
    return export(documents=[read_document(one) for one in reports], extension=extension, user=desk.officer).content


def pdf_text(desk, report):
    return " ".join(
        " ".join(page.extract_text() for page in PdfReader(io.BytesIO(download(desk, "pdf", report))).pages).split()
    )


@pytest.mark.parametrize("typology", stories.STORIES)
def test_each_typology_is_found_verified_and_valid(request, desk, typology):
    story, codes = stories.STORIES[typology]
    report = desk.draft(story())
    found = read_report(report.id)
    assert typology in found.get(events.Classified).typologies
    assert codes <= set(found.filing.codes)
    assert (114 in found.filing.codes) == (typology == "structuring")
    assert bool(found.filing.subjects) == (typology not in AGAINST_THE_CUSTOMER)
    assert unsound(found) == []
    xml = download(desk, "xml", desk.approve(report))
    assert (b"Marin" in xml.split(b"<fc2:SuspiciousActivity ")[0]) == (
        typology not in {*AGAINST_THE_CUSTOMER, "layering"}
    )
    request.getfixturevalue("schema").assertValid(etree.fromstring(xml))


def test_a_batch_of_an_amendment_a_continuation_and_hand_chosen_codes_is_valid(desk, schema):
    first, second = desk.file(desk.draft(stories.structuring())), desk.draft(stories.mule())
    desk.file(second, bsa_id="31000000000002")
    load(transactions=[payment(None, "7001002003", 9000, ago(-10 - n), "cash") for n in range(3)])
    continuing = actions.follow_report(report_id=first.id, kind=Kind.CONTINUING, reason="", officer=desk.officer)
    amendment = actions.follow_report(report_id=second.id, kind=Kind.AMENDMENT, reason="Codes.", officer=desk.officer)
    desk.rewrite(desk.drafted(amendment), "Codes.", "")
    desk.change(amendment, codes=(701, 823))
    reports = [desk.approve(continuing), desk.approve(amendment)]
    batch = etree.fromstring(download(desk, "xml", *reports))
    schema.assertValid(batch)
    assert (batch.get("ActivityCount"), batch.get("TotalAmount")) == ("2", str(27_000 + 10_415))
    assert batch.findtext(".//{*}CumulativeTotalViolationAmountText") == "161880"
    assert [one.text for one in batch.iter("{*}EFilingPriorDocumentNumber")] == ["31000000000001", "31000000000002"]
    names = [
        f"{one.get('SeqNum')}_{one.findtext('.//{*}OriginalAttachmentFileName')}" for one in batch.iter("{*}Activity")
    ]
    assert ZipFile(io.BytesIO(download(desk, "zip", *reports))).namelist() == names


def test_what_an_officer_supplies_reaches_the_xml_and_the_pdf(desk, schema):
    report = desk.draft(stories.account_takeover())
    papers = {"id_kind": "5", "id_number": "D-12 34", "id_country": "US", "id_region": "Ohio"}
    thief = Subject(last_name="Roe", accounts=("1", "2"), closed_accounts=("2",), **papers)
    other = Subject(last_name="Doe", id_kind="999", id_description="National ID", id_number="9", id_country="FR")
    police = {"agency": "FBI", "agent": "Duty agent", "agent_phone": "703-555-0101", "contacted_on": date(2026, 6, 2)}
    branches = (Branch(address="3 Example Road", city="Akron", region="OH", country="US"), Branch(country="ZZ"))
    desk.change(report, subjects=(thief, other), branches=branches, loss=9001, note="FIN-2026-A001", **police)
    assert {one.field for one in problems_of(read_document(report))} == {
        "subject-0-id_region",
        "branch-1-country",
        "loss",
    }
    desk.change(
        report, subjects=(msgspec.structs.replace(thief, id_region="oh"), other), branches=branches[:1], loss=9000
    )
    xml = etree.fromstring(download(desk, "xml", desk.approve(report)))
    schema.assertValid(xml)
    for tag, values in {
        "LossToFinancialAmountText": ["9000"],
        "NoBranchActivityInvolvedIndicator": [],
        "OtherIssuerStateText": ["OH"],
        "AccountClosedIndicator": ["Y"],
        "ContactDateText": ["20260602"],
        "IPAddressText": ["203.0.113.9"],
    }.items():
        assert [one.text for one in xml.iter(f"{{*}}{tag}")] == values
    assert xml.findtext(".//{*}PartyAssociation/{*}Party/{*}Address/{*}RawCityText") == "Akron"
    text = pdf_text(desk, report)
    assert all(fact in text for fact in ("9,000 USD", "3 Example Road", "FBI, Duty agent", "National ID 9"))


def element(tag, value):
    return rf"(<fc2:{tag}>)[^<]*", rf"\g<1>{value}"


BROKEN_FILES = {
    "must declare XML": (r"<\?xml.*\n", ""),
    "prefix fc2": ("<fc2:FormTypeCode>SARX</fc2:FormTypeCode>", "<FormTypeCode>SARX</FormTypeCode>"),
    "ActivityCount must be 1": ('ActivityCount="1"', 'ActivityCount="2"'),
    "TotalAmount must be 134880": ('TotalAmount="134880"', 'TotalAmount="1"'),
    "PartyCount must be 1": ('PartyCount="1"', 'PartyCount="6"'),
    "ActivityAttachmentCount must be 1": ('ActivityAttachmentCount="1"', 'ActivityAttachmentCount="0"'),
    "^AttachmentCount must be 1": (' AttachmentCount="1"', ' AttachmentCount="0"'),
    "needs one transmitter contact": (">37<", ">18<"),
    "1 to 999 of subject": (">33<", ">19<"),
    "either accounts or the indicator": (r"(?s)<fc2:Account .*</fc2:Account>", ""),
    "subject needs Address": (r"(?s)(>33<.*?)<fc2:Address .*?</fc2:Address>", r"\1"),
    "does not belong to its type": element("SuspiciousActivityTypeID", 3),
    "needs a description": element("SuspiciousActivitySubtypeID", 1999),
    "no tabs": element("ActivityNarrativeText", "attached\tfile"),
    "outer spaces": element("ActivityNarrativeText", "attached "),
    "printable ASCII": element("RawCityText", "Zürich"),
    "whole dollars": element("TotalSuspiciousAmountText", "134880.50"),
    "above 0": element("TotalSuspiciousAmountText", 0),
    "not a real date": element("SuspiciousActivityFromDateText", 20260231),
    "must be after its start": element("SuspiciousActivityToDateText", 20260101),
    "left out for a single day": element("SuspiciousActivityToDateText", 20260525),
    "between 2000 and today": element("FilingDateText", 20991231),
    "letters and digits only": element("AccountNumberText", "700-1002003"),
    "gives the prior BSA ID": (
        "InitialReportIndicator>Y</fc2:Initial",
        "CorrectsAmendsPriorReportIndicator>Y</fc2:CorrectsAmendsPrior",
    ),
    "BSA ID has 14 digits": (
        "(<fc2:FilingDateText>)",
        r"<fc2:EFilingPriorDocumentNumber>31</fc2:EFilingPriorDocumentNumber>\1",
    ),
    "gives a cumulative amount": (
        "InitialReportIndicator>Y</fc2:Initial",
        "ContinuingActivityReportIndicator>Y</fc2:ContinuingActivity",
    ),
    "cannot be less": (
        "<fc2:InitialReportIndicator>Y</fc2:InitialReportIndicator>",
        "<fc2:ContinuingActivityReportIndicator>Y</fc2:ContinuingActivityReportIndicator>"
        "<fc2:CumulativeTotalViolationAmountText>5</fc2:CumulativeTotalViolationAmountText>",
    ),
    "must be a .csv": element("OriginalAttachmentFileName", "rows.xlsx"),
    "at least one activity code": (
        r"(?s)<fc2:SuspiciousActivityClassification .*</fc2:SuspiciousActivityClassification>",
        "",
    ),
}


def test_each_rule_on_the_file_has_a_failing_example(report, monkeypatch):
    xml = build_batch([read_document(report)]).xml.decode()
    assert check_batch(xml.encode()) == []
    for message, (pattern, replacement) in BROKEN_FILES.items():
        problems = check_batch(re.sub(pattern, replacement, xml, count=1).encode())
        assert any(re.search(message, problem.message) for problem in problems), (message, problems)
    assert check_batch(re.sub(*element("IndividualBirthDateText", 19800000), xml).encode()) == []
    monkeypatch.setattr(rules, "LARGEST_BATCH", len(xml) - 1)
    assert "60 MB" in check_batch(xml.encode())[0].message


def test_each_failure_names_the_field_that_mends_it(desk, report, monkeypatch):
    def fields():
        return [problem.field for problem in problems_of(read_document(report))]

    [subject] = read_report(report.id).filing.subjects
    for name, value in {
        "last_name": "Unknown",
        "first_name": "Z" * 36,
        "tax_id": "000-00-0000",
        "born_on": date(1899, 1, 1),
        "region": "Ohio",
        "postcode": "45402-0000",
        "country": "UM",
        "occupation": "see narrative",
        "accounts": tuple(map(str, range(100))),
    }.items():
        desk.change(report, subjects=(msgspec.structs.replace(subject, **{name: value}),))
        assert fields() == [f"subject-0-{name}"]
    desk.change(report, subjects=(subject,), codes=(1999,))
    assert fields() == ["other_1999"]
    desk.change(report, other={1999: "x" * 51})
    assert fields() == ["other_1999"]
    desk.change(report, codes=(114,))
    for name, value in {"tax_id": "12", "control_code": "", "phone": "call us", "contact_name": "", "type": ""}.items():
        set_institution(**{name: value})
        assert set(fields()) == {f"institution.{name}"}
    set_institution()
    with monkeypatch.context() as patch:
        patch.setattr(attachment, "LIMIT", 100)
        assert fields() == ["attach_transactions"]
    desk.rewrite(report, "attached file", "")
    assert fields() == ["attach_transactions"]
    desk.change(report, attach_transactions=False)
    assert fields() == []
    for _ in range(4):
        [long] = desk.rewrite(report, "The", "Word " * 799 + "ends.")[-1:]
        attest(report_id=report.id, keys=[long.key], source="A note", officer=desk.officer)
    assert "17,000" in problems_of(read_document(report))[-1].message


def test_a_long_narrative_is_cut_into_blocks_that_join_up_exactly():
    text = " ".join(f"w{'o' * (n % 7)}" for n in range(3300))
    cut = blocks(text)
    assert "".join(cut) == text
    assert all(len(block) <= 4000 and block == block.strip() for block in cut)


def test_the_xml_waits_for_approval_and_for_the_institutions_details(desk, report):
    with pytest.raises(ReportError, match="has not been approved"):
        download(desk, "xml", report)
    set_institution(control_code="")
    with pytest.raises(ReportError, match="FinCEN would refuse"):
        download(desk, "xml", desk.approve(report))
    set_institution()
    filed = download(desk, "xml", report)
    actions.mark_filed(report_id=report.id, filed_on=read_document(report).filing_date, officer=desk.officer)
    set_institution(name="Renamed Bank")
    assert download(desk, "xml", report) == filed
    assert read_report(report.id).get(events.Exported).name == f"{report.reference}.xml"


def test_a_draft_pdf_is_watermarked_and_marked_and_an_approved_one_is_not(desk, report):
    [remark] = desk.rewrite(report, "occupation on file", "The customer spoke of a car sale.")
    draft = pdf_text(desk, report)
    assert "DRAFT" in draft
    assert "[UNVERIFIED]" in draft
    attest(report_id=report.id, keys=[remark.key], source="Teller's note", officer=desk.officer)
    approved = pdf_text(desk, desk.approve(report))
    assert not re.search(r"DRAFT|\[[A-Z]+\]", approved)
    for expected in ("Page 1 of", "Zoë Marín", "1/114", "Money flow", "Verified by 8 transactions", "Teller's note"):
        assert expected in approved
    assert read_document(report).digest in approved


def test_outside_the_us_the_pdf_has_its_own_currency_and_law_and_there_is_no_xml(desk):
    set_institution(country="IN", currency="INR", threshold=0, authority="FIU-IND", legal_basis="PMLA, section 12")
    report = desk.approve(desk.draft(stories.rapid_movement(currency="INR")))
    text = pdf_text(desk, report)
    for expected in ("Suspicious Transaction Report", "FIU-IND, under PMLA, section 12", "₹339,000"):
        assert expected in text
    assert not re.search(r"FinCEN|\b925\b|BSA", text)
    with pytest.raises(ReportError, match="only for an institution in the US"):
        download(desk, "xml", report)


def test_ledger_text_stays_text_in_every_export(desk, client):
    markup, account = '<img src="x"> & Co', "7600000001"
    rows = [payment(account, "5590001111", 6000, ago(2), from_country="US", to_country="MM", memo="=1+1")]
    payee = {"id": "5590001111", "holder": markup}
    report = desk.draft(stories.customer(account, rows, profile={"name": f"Ann {markup}"}, accounts=[payee]))
    desk.approve(report)
    [row] = csv.DictReader(io.StringIO(download(desk, "csv", report).decode("utf-8-sig")))
    assert (row["memo"], row["to_name"], row["amount_usd"]) == ("'=1+1", markup, "6000.00")
    assert f"Ann {markup}" in etree.fromstring(download(desk, "xml", report)).itertext()
    assert '<img src="x"' not in pdf.as_html(read_document(report))
    client.force_login(desk.officer)
    for page in ("", "/filing", "/analysis", "/history"):
        assert '<img src="x"' not in client.get(report.get_absolute_url() + page).text


def test_a_pdf_fetches_nothing(tmp_path):
    (secret := tmp_path / "secret.txt").write_text("secret")
    html = f'<link rel="attachment" href="{secret.as_uri()}"><p>Text</p>'
    assert not PdfReader(io.BytesIO(pdf.typeset(html))).attachments
