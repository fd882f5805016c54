"""The report as a PDF, for people. FinCEN itself takes the XML."""

from collections.abc import Sequence

from django.template.loader import render_to_string

from sar.reports import events
from sar.reports.content import UNNUMBERED, Involved, Subject
from sar.reports.document import Document
from sar.reports.graph import money_flow
from sentry_site.runtime import typesetting

LISTED_ROWS = 250


def as_html(document: Document) -> str:
    record = document.record
    sentences = [
        (f"{paragraph}.{place}", sentence, record.attestations.get(sentence.key))
        for paragraph, passage in enumerate(record.narrative.passages, 1)
        for place, sentence in enumerate(passage.sentences, 1)
    ]
    parties = record.get(events.Analysed).parties
    context = {
        "subjects": [(one, _outside_accounts(one, parties)) for one in document.filing.subjects],
        "document": document,
        "report": document.report,
        "record": record,
        "institution": document.institution,
        "classified": record.get(events.Classified),
        "approval": record.approval,
        "graph": money_flow(document),
        "sentences": sentences,
        "rows": document.rows[:LISTED_ROWS],
        "quotes": sorted(document.quotes.items(), key=lambda item: item[0]),
    }
    return render_to_string("sar/pdf.html", context)


def _outside_accounts(subject: Subject, parties: Sequence[Involved]) -> list[str]:
    """The form takes only the institution's own accounts, and a reader wants to know where the money went."""
    theirs = [one for one in parties if not one.customer and not subject.accounts and subject.is_known_as(one.name)]
    return [account for one in theirs for account in one.accounts if not account.startswith(UNNUMBERED)]


def as_pdf(document: Document) -> bytes:
    return typeset(as_html(document))


def typeset(html: str) -> bytes:
    return typesetting.typeset(html, "sar/pdf.css")
