import re
from uuid import uuid4

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db.models.functions import Now
from playwright.sync_api import expect

from cases import jobs
from cases.importing import uploads
from cases.models import Job, Transaction, Upload, UploadPart
from sentry_site.accounts.roles import Role
from sentry_site.models import User

EXPORT = b"Tag;Text;Wert\n03/04/2026;paid with 4111111111111111;-5,00\n05/06/2026;Fuel;lots\n"
SETTLED = {
    "account": "ME",
    "currency": "EUR",
    "date_order": "dmy",
    "header": ["Tag", "Wert"],
    "field": ["occurred_at", "amount"],
    "recognised": ["", ""],
}


@pytest.fixture
def admin(client, compliance_admin):
    client.force_login(compliance_admin)
    return client


def send(client, content=EXPORT):
    return client.post("/imports", {"file": SimpleUploadedFile("export.csv", content)})


def act(client, url, action, **more):
    client.post(f"{url}/act", SETTLED | {"action": action} | more)
    jobs.run_due_jobs(uploads.IMPORT)
    return client.get(url, follow=True).text


def test_a_refused_upload_offers_its_bad_rows_and_can_be_imported_without_them(admin):
    url = send(admin).url
    assert "Nothing was imported" in act(admin, url, "import")
    assert "export.csv,3,Wert,'lots' is not a number" in admin.get(f"{url}/rejected.csv").text
    assert not Transaction.objects.exists()
    assert "Skipped rows" in act(admin, url, "import", skip_bad_rows="on")
    assert Transaction.objects.get().occurred_at.month == 4


def test_an_upload_is_never_kept_readable_and_is_erased_once_imported(admin):
    url = send(admin).url
    assert "41111111" not in admin.get(url).text
    assert b"41111111" not in bytes(UploadPart.objects.get().sealed)
    act(admin, url, "import", skip_bad_rows="on")
    assert not UploadPart.objects.exists()


def test_a_forgotten_upload_expires(admin):
    send(admin)
    Job.objects.update(due_at=Now())
    jobs.run_due_jobs(uploads.EXPIRE)
    assert not Upload.objects.exists()


def test_a_saved_mapping_serves_the_next_file_and_the_command_but_not_for_the_account(admin, file):
    act(admin, send(admin).url, "save", name="Oak Bank")
    page = admin.get(send(admin).url).text
    assert "Using the saved mapping Oak Bank" in page
    assert "Set “Account”" in page
    call_command("import_data", file(EXPORT), "--mapping", "Oak Bank", "--account", "B", "--skip-bad-rows")
    assert Transaction.objects.get().from_account == "B"


def test_no_page_names_an_option_of_the_command(admin):
    url = send(admin, b"Date,Text,Amount,Status,Desk\n03/04/2026,a,-5,odd,1\n03/05/2026,b,-5,paid,2\n").url
    pages = [admin.get(url).text, act(admin, url, "import", header=[])]
    pages += [act(admin, url, "import", header=[], skip_bad_rows="on"), admin.get("/imports").text]
    assert "Imported without 1 row" in pages[2]
    assert [re.findall(r"--[a-z]+", page) for page in pages] == [[]] * 4


def test_a_type_code_and_a_name_column_are_confirmed_and_saved(admin):
    content = b"Date,Name,Type,Amount\n2026-03-04,Ada Oak,D7,+9500\n2026-03-05,Ada Oak,D7,+9400\n"
    url = send(admin, content).url
    assert "Whose name is in the column Name?" in admin.get(url).text
    answers = {"header": ["Name"], "field": ["holder"], "recognised": ["ask"]}
    assert ">D7</label>" in act(admin, url, "preview", **answers)
    act(admin, url, "save", name="Oak", code=["D7"], code_channel=["cash"], code_shown=["none"], **answers)
    page = admin.get(send(admin, content).url).text
    assert "Using the saved mapping Oak" in page
    assert 'name="code_channel" value="cash"' in page


def test_the_history_keeps_the_rejected_rows_and_withdraws_once(admin):
    act(admin, send(admin).url, "import", skip_bad_rows="on")
    Upload.objects.all().delete()
    assert "05/06/2026;Fuel;lots" in admin.get("/imports/history/1/lines.csv").text
    answers = [admin.post("/imports/history/1/withdraw", {"reason": "Wrong account"}, follow=True).text for _ in "12"]
    assert "2 rows removed" in answers[0]
    assert "already been withdrawn" in answers[1]


def test_an_upload_over_the_limit_is_refused(admin, settings):
    settings.UPLOAD_LIMIT = 10
    assert "over the limit" in send(admin).text
    assert not Upload.objects.exists()


def test_a_reviewer_cannot_import(client, reviewer):
    client.force_login(reviewer)
    assert send(client).status_code == 403


def test_a_user_corrects_the_mapping_and_imports_in_the_browser(product, page, sign_in):
    sign_in(User.objects.create_user(uuid4().hex, roles=[Role.COMPLIANCE_ADMIN]))
    account = uuid4().hex
    rows = "".join(f"0{day}/03/2026;31/03/2026;Cash deposit;9.{day}00,00\n" for day in range(1, 9))
    page.goto("/imports")
    page.get_by_label("File", exact=True).set_input_files(
        {
            "name": "bank.csv",
            "mimeType": "text/csv",
            "buffer": f"Tag;Ende;Text;Betrag\n{rows}09/03/2026;;Fee;-1,00".encode(),
        }
    )
    page.get_by_role("button", name="Upload and preview").click()
    page.get_by_label("Tag", exact=True).select_option("occurred_at")
    expect(page.get_by_text("is ambiguous")).to_be_visible()
    page.get_by_label("Date order").select_option("dmy")
    expect(page.get_by_text("is ambiguous")).to_be_hidden()
    page.locator("#id_currency").fill("USD")
    page.keyboard.press("Tab")
    expect(page.get_by_text("names no currency")).to_be_hidden()
    page.locator("#id_account").fill(account)
    page.keyboard.press("Tab")
    expect(page.get_by_role("cell", name="9100.00")).to_be_visible()
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("link", name="See the cases")).to_be_visible()
    assert Transaction.objects.filter(to_account=account, channel="cash").count() == 8
