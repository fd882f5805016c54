"""FinCEN's SAR batch XML, schema 1.2. Elements are added in the schema's order."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_address
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from sar.filing import attachment
from sar.filing.fincen.parties import Parties, bare, plain
from sar.filing.fincen.rules import BLOCK, DECLARATION, NAMESPACE
from sar.models import Kind
from sar.reports.content import Subject
from sar.reports.document import Document

INSTRUMENT = 6
US_CURRENCY, FOREIGN_CURRENCY = 39, 32
INSTRUMENTS = {"wire": 33, "ach": 33, "p2p": 33, "check": 37}


@dataclass(frozen=True)
class Batch:
    xml: bytes
    # For each element, in document order, the form field that its value comes from.
    fields: list[str]
    # By the SeqNum of each one's Activity.
    documents: dict[int, Document]

    @property
    def attachments(self) -> dict[int, Document]:
        return {number: one for number, one in self.documents.items() if one.filing.attach_transactions}


def blocks(narrative: str) -> list[str]:
    """The narrative in pieces that join up again exactly. None may start or end with a space, so cuts fall in words."""
    found, rest = [], plain(narrative)
    while len(rest) > BLOCK:
        cut = next((at for at in range(BLOCK, 0, -1) if " " not in rest[at - 1 : at + 1]), BLOCK)
        found.append(rest[:cut])
        rest = rest[cut:]
    return [*found, rest]


def build_batch(documents: Sequence[Document]) -> Batch:
    builder = _Builder()
    numbered = {builder.activity(document): document for document in documents}
    attachments = sum(document.filing.attach_transactions for document in documents)
    root = builder.root
    root.attrib = {
        "xmlns:fc2": NAMESPACE,
        "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
        "xsi:schemaLocation": f"{NAMESPACE} https://www.fincen.gov/base/EFL_SARXBatchSchema.xsd",
        "ActivityCount": str(len(documents)),
        "TotalAmount": str(sum(document.valuation.amount for document in documents)),
        "PartyCount": str(sum(len(document.filing.subjects) or 1 for document in documents)),
        "ActivityAttachmentCount": str(attachments),
        "AttachmentCount": str(attachments),
    }
    ElementTree.indent(root)
    xml = DECLARATION + b"\n" + ElementTree.tostring(root) + b"\n"
    return Batch(xml, [builder.fields.get(element, "") for element in root.iter()], numbered)


class _Builder(Parties):
    def activity(self, document: Document) -> int:
        filing, kind = document.filing, document.report.kind
        self.todays_rules = document.follows_todays_rules
        activity = self.group(self.root, "Activity")
        if kind != Kind.INITIAL:
            self.put(activity, "EFilingPriorDocumentNumber", document.prior_bsa_id or "0" * 14, "prior_bsa_id")
        self.put(activity, "FilingDateText", document.filing_date, "filed_on")
        if filing.note:
            self.put(activity, "FilingInstitutionNotetoFinCEN", filing.note, "note")
        association = self.group(activity, "ActivityAssociation")
        self.flag(association, "ContinuingActivityReport", document.continues)
        self.flag(association, "CorrectsAmendsPriorReport", kind == Kind.AMENDMENT)
        self.flag(association, "InitialReport", kind == Kind.INITIAL)
        if filing.attach_transactions:
            support = self.group(activity, "ActivitySupportDocument")
            self.put(support, "OriginalAttachmentFileName", attachment.file_name(document), "attach_transactions")
        self.institution(activity, document.institution, filing, document.report.reference)
        for index, subject in enumerate(filing.subjects or [Subject()]):
            self.subject(activity, subject, f"subject-{index}-", bare(document.institution.tax_id))
        self._suspicious_activity(activity, document)
        self._session(activity, document)
        self._assets(activity, document)
        for number, block in enumerate(blocks(document.text), 1):
            narrative = self.group(activity, "ActivityNarrativeInformation")
            self.put(narrative, "ActivityNarrativeSequenceNumber", number)
            self.put(narrative, "ActivityNarrativeText", block, "narrative")
        return int(activity.attrib["SeqNum"])

    def _suspicious_activity(self, activity: Element, document: Document) -> None:
        valuation, (first, last) = document.valuation, document.days
        suspicious = self.group(activity, "SuspiciousActivity", "codes")
        self.flag(suspicious, "AmountUnknown", not valuation.amount and valuation.unconverted)
        if document.continues:
            self.put(suspicious, "CumulativeTotalViolationAmountText", document.cumulative_amount, "earlier_amount")
        self.flag(suspicious, "NoAmountInvolved", not valuation.amount and not valuation.unconverted)
        self.put(suspicious, "SuspiciousActivityFromDateText", first, "period")
        if last != first:
            self.put(suspicious, "SuspiciousActivityToDateText", last, "period")
        if valuation.amount:
            self.put(suspicious, "TotalSuspiciousAmountText", valuation.amount, "amount")
        for code in document.codes:
            classification = self.group(suspicious, "SuspiciousActivityClassification", "codes")
            if code.needs_text:
                text = document.filing.other.get(code.subtype, "")
                self.put(classification, "OtherSuspiciousActivityTypeText", text, f"other_{code.subtype}")
            self.put(classification, "SuspiciousActivitySubtypeID", code.subtype, "codes")
            self.put(classification, "SuspiciousActivityTypeID", code.type, "codes")

    def _session(self, activity: Element, document: Document) -> None:
        """FinCEN takes an IP address only where the narrative explains it."""
        alert = document.record.opened.alert
        if alert.ip and alert.ip in document.text:
            with suppress(ValueError):
                address = ip_address(alert.ip).exploded
                self.put(self.group(activity, "ActivityIPAddress"), "IPAddressText", address)

    def _assets(self, activity: Element, document: Document) -> None:
        instruments = {INSTRUMENTS[row.channel] for row in document.rows if row.channel in INSTRUMENTS}
        cash = {row.currency for row in document.rows if row.channel == "cash"}
        instruments |= {US_CURRENCY if currency == "USD" else FOREIGN_CURRENCY for currency in cash}
        for subtype in sorted(instruments):
            asset = self.group(activity, "Assets")
            self.put(asset, "AssetSubtypeID", subtype)
            self.put(asset, "AssetTypeID", INSTRUMENT)
