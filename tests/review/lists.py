"""Reading lists as a user gets them."""

import csv
import io

from pypdf import PdfReader


def exported(client, url):
    answer = client.post(url)
    assert answer["Content-Type"].startswith("text/csv"), answer.text
    return list(csv.DictReader(io.StringIO(answer.content.decode("utf-8-sig"), newline="")))


def monthly_report(client, **asked):
    answer = client.post("/dashboard/report.pdf", asked)
    return " ".join(" ".join(page.extract_text() for page in PdfReader(io.BytesIO(answer.content)).pages).split())
