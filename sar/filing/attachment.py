"""The reported transactions as the CSV file that goes with a filing."""

import csv
import io
from dataclasses import replace
from zipfile import ZIP_DEFLATED, ZipFile

from sar.filing.fincen.rules import Problem
from sar.reports.amounts import Reported
from sar.reports.document import Document
from sentry_site.presentation.spreadsheets import inert

LIMIT = 1_000_000
SAMPLE = 200
# Columns that a file has only where some row fills them.
DETAILS = ("reverses", "branch", "conductor", "reference")


def file_name(document: Document) -> str:
    return f"{document.report.reference}-transactions.csv"


def as_csv(document: Document) -> bytes:
    currency, text = document.valuation.currency, io.StringIO()
    details = [name for name in DETAILS if any(getattr(row, name) for row in document.rows)]
    writer = csv.writer(text)
    writer.writerow(
        [
            *("id", "occurred_at", "from_account", "from_name", "from_country", "to_account", "to_name", "to_country"),
            *("amount", "currency", "channel", "status", "memo", "rate", "rate_date", f"amount_{currency.lower()}"),
            *details,
        ]
    )
    for row in document.rows:
        texts = (row.id, row.from_account, row.from_name, row.to_account, row.to_name, row.memo)
        number, payer, payer_name, payee, payee_name, memo = [text and inert(text) for text in texts]
        writer.writerow(
            (
                *(number, row.local_time.isoformat()),
                *(payer, payer_name, row.from_country, payee, payee_name, row.to_country),
                *(f"{row.amount:f}", row.currency, row.channel, row.status, memo),
                *_conversion(row, document),
                *(inert(getattr(row, name) or "") for name in details),
            )
        )
    # Without the byte-order mark, Excel garbles accented names.
    return text.getvalue().encode("utf-8-sig")


def _conversion(row: Reported, document: Document) -> tuple[object, ...]:
    """The rate, its day, and the amount in the reporting currency."""
    if row.currency == document.valuation.currency:
        return None, None, f"{row.amount:.2f}"
    if not (quote := document.quotes.get((row.currency, row.day))):
        return None, None, None
    return quote, quote.day, "{}.{:02}".format(*divmod(round(quote.convert(row.amount) * 100), 100))


def as_zip(attachments: dict[int, Document]) -> bytes:
    """FinCEN takes a batch's attachments as one archive, each named for the SeqNum of its Activity."""
    buffer = io.BytesIO()
    with ZipFile(buffer, "w", ZIP_DEFLATED) as archive:
        for number, document in attachments.items():
            archive.writestr(f"{number}_{file_name(document)}", as_csv(document))
    return buffer.getvalue()


def problems_of(document: Document, *, quick: bool) -> list[Problem]:
    """`quick` trusts a sample of the rows where it puts the file well under the limit."""
    step = len(document.rows) // SAMPLE + 1
    if quick and len(as_csv(replace(document, rows=document.rows[::step]))) * step < 0.9 * LIMIT:
        return []
    if (size := len(as_csv(document))) > LIMIT:
        advice = "File without it, or draft again for a shorter period."
        return [Problem("attach_transactions", f"The attachment has {size:,} bytes, and FinCEN takes 1 MB. {advice}")]
    return []
