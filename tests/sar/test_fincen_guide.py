"""Names, tax numbers, territories, the institution's details and the acknowledgement, by FinCEN's user guide."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from lxml import etree

from sar.admin import InstitutionForm, RatesForm
from sar.drafting.subjects import named
from sar.filing.downloads import export
from sar.filing.fincen.acknowledgement import AcknowledgementError, read_acknowledgement
from sar.filing.fincen.batch import build_batch
from sar.models import Institution
from sar.reports import actions
from sar.reports.content import Subject
from sar.reports.document import read_document
from sar.reports.readiness import problems_of
from tests.sar import stories

WARNING = "<ErrorElementNameText>RawZIPCode</ErrorElementNameText><ErrorText>A bad number.</ErrorText>"


@pytest.mark.parametrize(
    ("name", "parts"),
    {
        "SMITH, JOHN": ("SMITH", "JOHN", "", ""),
        "John A. Smith Jr.": ("Smith", "John", "A", "Jr"),
        "Smith, John, III": ("Smith", "John", "", "III"),
        "Dr. Maria de la Cruz": ("de la Cruz", "Maria", "", ""),
        "Cher": ("Cher", "", "", ""),
    }.items(),
)
def test_a_name_is_split_as_the_form_wants_it(name, parts):
    subject = named(name, entity=False)
    assert (subject.last_name, subject.first_name, subject.middle_name, subject.suffix) == parts


def test_the_number_gives_its_type_and_a_territory_is_a_country(desk, report):
    def filed(**fields):
        desk.change(report, subjects=(Subject(last_name="Roe", **fields),))
        document = read_document(report)
        party = etree.fromstring(build_batch([document]).xml).find(".//{*}Party[{*}ActivityPartyTypeCode='33']")
        tags = ("PartyIdentificationTypeCode", "RawCountryCodeText", "RawStateCodeText")
        return [party.findtext(f".//{{*}}{tag}") for tag in tags], [one.field for one in problems_of(document)]

    assert filed(tax_id="987-65-4320", country="PR") == (["1", "PR", "PR"], [])
    assert filed(tax_id="987-65-4320", country="US", region="pr") == (["1", "PR", "PR"], [])
    assert filed(tax_id="98-7654320", country="FR", entity=True) == (["2", "FR", None], [])
    assert filed(tax_id="AB1234567", country="US", region="OH") == (["9", "US", "OH"], [])
    assert filed(tax_id="987654320", tax_id_kind="9", country="CA", region="ON") == (["9", "CA", "ON"], [])
    assert filed(country="GU", region="HI", postcode="969")[1] == ["subject-0-region", "subject-0-postcode"]


def test_the_institutions_form_refuses_what_fincen_would(db):
    details = vars(Institution(**stories.INSTITUTION))
    assert InstitutionForm(details | {"control_code": "PBSA1234", "contact_name": ""}).errors == {}
    for field, value in {"tax_id": "12345", "control_code": "12345678", "postcode": "1", "region": "Ohio"}.items():
        assert list(InstitutionForm(details | {field: value}).errors) == [field]
    assert InstitutionForm(details | {"country": "IN", "tax_id": "12345"}).errors == {}


@pytest.mark.parametrize(
    "line", ["2026-03-04 EUR 1.08", "EUR USD 1.08", "2026-03-03 EUR USD 2", "2026-03-04 EUR EUR 2"]
)
def test_a_mistyped_rate_is_refused_by_its_line(line):
    form = RatesForm({"rates": f"2026-03-03 EUR USD 1.1\n2026-03-05 EUR USD\n{line}", "source": "ECB"})
    assert [error[:7] for error in form.errors["rates"]] == ["Line 3:"]


def acknowledgement(numbers, status="A"):
    errors = [f"{WARNING}<ErrorTypeCode>C21</ErrorTypeCode>", *[""] * len(numbers)]
    activities = "".join(
        f'<EFilingActivityXML SeqNum="{number}"><BSAID>3100000000000{place}</BSAID>'
        f"<EFilingActivityErrorXML>{errors[place]}</EFilingActivityErrorXML></EFilingActivityXML>"
        for place, number in enumerate(numbers)
    )
    submission = f'<EFilingSubmissionXML xmlns="www.fincen.gov/base" StatusCode="{status}">{activities}'
    return f'<EFilingBatchXML StatusCode="A">{submission}</EFilingSubmissionXML></EFilingBatchXML>'.encode()


def test_an_acknowledgement_gives_each_report_of_its_batch_its_id_and_warnings(desk, client):
    reports = [desk.approve(desk.draft(stories.structuring(f"700100300{n}"))) for n in range(3)]
    xml = export(documents=[read_document(one) for one in reports], extension="xml", user=desk.officer).content
    numbers = [one.get("SeqNum") for one in etree.fromstring(xml).iter("{*}Activity")]
    actions.send_back(report_id=reports[2].id, reason="Wrong", officer=desk.officer)
    client.force_login(desk.officer)

    def upload(numbers):
        return client.post(reverse("sar:acknowledgement"), {"file": SimpleUploadedFile("a", acknowledgement(numbers))})

    assert "no such download" in upload(numbers[:2]).text
    assert "paired in order" in upload([3, 6, 8]).text
    page = upload(numbers)
    [batch] = page.context["batches"]
    assert batch.numbers_agree
    posted = {"receipts": page.context["receipts"], "digest": batch.digest, "filed_on": page.context["today"]}
    done = client.post(reverse("sar:confirm_acknowledgement"), posted, follow=True).text
    assert "Recorded 2 BSA IDs" in done
    assert "31000000000002 was not recorded" in done
    assert "just been recorded" in client.post(reverse("sar:confirm_acknowledgement"), posted, follow=True).text
    assert [read_document(one).report.bsa_id for one in reports] == ["31000000000000", "31000000000001", ""]
    shown = client.get(reports[0].get_absolute_url()).text
    assert "C21, on RawZIPCode: A bad number." in shown
    assert "expects an amendment" in shown


@pytest.mark.parametrize("xml", [b"", b"<a/>", acknowledgement([1], "R"), acknowledgement([1, 1]), acknowledgement([])])
def test_what_is_no_acknowledgement_is_refused(xml):
    with pytest.raises(AcknowledgementError):
        read_acknowledgement(xml)


def test_fincens_own_sample_is_read(reference_dir):
    receipts = read_acknowledgement((reference_dir / "reference/fincen/acknowledgement.xml").read_bytes())
    assert [(one.bsa_id[-2:], [warning.code for warning in one.warnings]) for one in receipts] == [
        ("84", ["C21", "C4"]),
        ("85", []),
        ("86", []),
    ]
