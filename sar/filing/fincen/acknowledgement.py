"""FinCEN's acknowledgement of a batch: a BSA ID for each report, and its warnings."""

import re
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring
from msgspec import Struct

from sar.filing.fincen.rules import without_namespaces
from sar.reports.content import FilingWarning

# Attachment A of the user guide marks these as primary: FinCEN expects an amendment that corrects them.
PRIMARY_WARNINGS = frozenset(
    "B16 B17 B18 B19 B22 B23 B24 B26 B27 B28 B42 B43 B44 B48 C2 C3 C19 C21 C41 C52 D21 E5 E6 E9".split()  # noqa: SIM905
)


class AcknowledgementError(ValueError):
    """The file is not an acknowledgement that can be recorded. The message says why."""


class Receipt(Struct, frozen=True):
    activity: int
    bsa_id: str
    warnings: tuple[FilingWarning, ...]


def read_acknowledgement(xml: bytes) -> list[Receipt]:
    try:
        root = without_namespaces(fromstring(xml))
    except (ParseError, DefusedXmlException, LookupError, ValueError) as error:
        raise AcknowledgementError(f"This file cannot be read as XML: {error}.") from error
    submission = root.find("EFilingSubmissionXML")
    if submission is None:
        raise AcknowledgementError("This is not an acknowledgement from BSA E-Filing: it has no EFilingSubmissionXML.")
    if {root.get("StatusCode", "A"), submission.get("StatusCode")} != {"A"}:
        errors = " ".join(element.text or "" for element in root.iter("ErrorText"))
        raise AcknowledgementError(f"FinCEN did not acknowledge this batch. {errors[:1000]}".strip())
    receipts = [_receipt(activity) for activity in root.iter("EFilingActivityXML")]
    if not receipts:
        raise AcknowledgementError("This acknowledgement names no report.")
    if len({one.bsa_id for one in receipts}) < len(receipts) or len({one.activity for one in receipts}) < len(receipts):
        raise AcknowledgementError("This acknowledgement gives a BSA ID or a SeqNum twice.")
    return sorted(receipts, key=lambda receipt: receipt.activity)


def _receipt(activity: Element) -> Receipt:
    number, bsa_id = activity.get("SeqNum", ""), activity.findtext("BSAID", "").strip()
    if not re.fullmatch("[0-9]{1,18}", number):
        raise AcknowledgementError("A report in this acknowledgement has no SeqNum.")
    if not re.fullmatch("[0-9]{14}", bsa_id):
        raise AcknowledgementError(f"The report with SeqNum {number} has no BSA ID of 14 digits.")
    warnings = tuple(
        FilingWarning(
            code=error.findtext("ErrorTypeCode", "").strip(),
            text=" ".join(error.findtext("ErrorText", "").split()),
            element=error.findtext("ErrorElementNameText", "").strip(),
        )
        for error in activity.iter("EFilingActivityErrorXML")
        if len(error)
    )
    return Receipt(int(number), bsa_id, warnings)
