"""FinCEN's rules that its schema does not enforce, from the SAR XML User Guide v1.6, and the schema's lengths.

They are checked on the finished file, so they hold for what is sent and not only for what was meant.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple
from xml.etree.ElementTree import Element

from babel import Locale
from defusedxml.ElementTree import fromstring
from django.utils import timezone

from sar.filing.fincen.codes import CODES
from sar.reports.content import NARRATIVE_LIMIT, IdKind

NAMESPACE = "www.fincen.gov/base"
DECLARATION = b'<?xml version="1.0" encoding="UTF-8"?>'
LARGEST_BATCH = 60_000_000
BLOCK = 4000
MOST_ACCOUNTS = 99

TERRITORIES = ("AS", "FM", "GU", "MH", "MP", "PR", "PW", "VI")
STATES = {
    "US": "AA AE AK AL AP AR AZ CA CO CT DC DE FL GA HI IA ID IL IN KS KY LA MA MD ME MI MN MO MS MT NC ND NE NH NJ NM "
    "NV NY OH OK OR PA RI SC SD TN TX UT VA VT WA WI WV WY",
    "CA": "AB BC MB NB NL NS NT NU ON PE QC SK YT",
    "MX": "AGU BCN BCS CAM CHH CHP CMX COA COL DIF DUR GRO GUA HID JAL MEX MIC MOR NAY NLE OAX PUE QUE ROO SIN SLP SON "
    "TAB TAM TLA VER YUC ZAC",
} | {territory: territory for territory in TERRITORIES}
WITH_STATES = frozenset(STATES)
# Unicode's list of territories is ISO 3166 and a few codes of its own. FinCEN also refuses UM.
COUNTRIES = frozenset(filter(str.isalpha, Locale("en").territories)) - set(
    "AC CP CQ DG EA EU EZ IC QO TA UM UN XA XB ZZ".split()  # noqa: SIM905
)
BANNED = frozenset(
    "AKA,COMPUTER GENERATED,CUSTOMER,DBA,NON CUSTOMER,NONE,NOT APPLICABLE,OTHER,SAME,SAME AS ABOVE,SEE ABOVE,"  # noqa: SIM905
    "SEE NARRATIVE,SIGNATURE CARD,T/A,UNKNOWN,VARIOUS,XX".split(",")
)
LONGEST = {
    "AccountNumberText": 40,
    "ActivityNarrativeText": BLOCK,
    "FilingInstitutionNotetoFinCEN": 50,
    "OtherPartyIdentificationTypeText": 50,
    "OccupationBusinessText": 50,
    "OtherSuspiciousActivityTypeText": 50,
    "PartyIdentificationNumberText": 25,
    "RawCityText": 50,
    "RawEntityIndividualLastName": 150,
    "RawIndividualFirstName": 35,
    "RawIndividualMiddleName": 35,
    "RawIndividualNameSuffixText": 35,
    "RawPartyFullName": 150,
    "RawStreetAddress1Text": 100,
    "RawZIPCode": 9,
}
UNPUNCTUATED = ("[A-Za-z0-9]+", "Use letters and digits only.")
SHAPES = {
    "AccountNumberText": UNPUNCTUATED,
    "PartyIdentificationNumberText": UNPUNCTUATED,
    "RawZIPCode": UNPUNCTUATED,
    "PhoneNumberText": ("[0-9]{7,16}", "A phone number has 7 to 16 digits."),
    "EFilingPriorDocumentNumber": ("[0-9]{14}", "A BSA ID has 14 digits."),
    "TotalSuspiciousAmountText": ("[1-9][0-9]{0,14}", "The amount must be whole dollars, above 0, in 15 digits."),
    "CumulativeTotalViolationAmountText": ("0|[1-9][0-9]{0,14}", "The amount must be whole dollars, in 15 digits."),
}
# By party type: what it is called, and the least and the most that one report may have.
PARTIES = {
    "35": ("transmitter", 1, 1),
    "37": ("transmitter contact", 1, 1),
    "30": ("filing institution", 1, 1),
    "8": ("contact office", 1, 1),
    "34": ("institution where the activity occurred", 1, 99),
    "33": ("subject", 1, 999),
}

Failures = Iterator[tuple[Element, str]]


class Problem(NamedTuple):
    field: str
    message: str


def check_batch(xml: bytes, fields: Sequence[str] = ()) -> list[Problem]:
    """Every broken rule. `fields` names the form field behind each element, in document order."""
    if len(xml) > LARGEST_BATCH:
        return [Problem("", "A batch may have at most 60 MB.")]
    root = without_namespaces(fromstring(xml))
    failures = [*_envelope(root, xml), *_counts(root), *_values(root), *_addresses(root), *_identifiers(root)]
    for activity in root.iter("Activity"):
        for rule in (_parties, _dates, _classifications, _filing_type, _loss, _narrative):
            failures += rule(activity)
    return _problems(root, failures, fields)


def check_values(root: Element, fields: Sequence[str]) -> list[Problem]:
    """The rules on single values, for a part of a file."""
    root = without_namespaces(root)
    return _problems(root, [*_values(root), *_addresses(root), *_identifiers(root)], fields)


def without_namespaces(root: Element) -> Element:
    for element in root.iter():
        element.tag = re.sub(r"^(\{.*\}|fc2:)", "", element.tag)
    return root


def _problems(root: Element, failures: Sequence[tuple[Element, str]], fields: Sequence[str]) -> list[Problem]:
    field_of = dict(zip(root.iter(), fields, strict=False))
    return list(dict.fromkeys(Problem(field_of.get(element, ""), message) for element, message in failures))


def _envelope(root: Element, xml: bytes) -> Failures:
    if xml.splitlines()[0] != DECLARATION:
        yield root, "The first line must declare XML 1.0 in UTF-8."
    if re.search(rb"<(?!fc2:|[/?!])", xml):
        yield root, "Every element needs the prefix fc2."


def _counts(root: Element) -> Failures:
    amounts = [element.text or "" for element in root.iter("TotalSuspiciousAmountText")]
    attachments = len(root.findall(".//OriginalAttachmentFileName"))
    for name, actual in {
        "ActivityCount": len(root.findall("Activity")),
        "TotalAmount": sum(int(amount) for amount in amounts if amount.isdecimal()),
        "PartyCount": len(root.findall("Activity/Party[ActivityPartyTypeCode='33']")),
        "ActivityAttachmentCount": attachments,
        "AttachmentCount": attachments,
    }.items():
        if root.get(name) != str(actual):
            yield root, f"{name} must be {actual}."


def _values(root: Element) -> Failures:
    for element in root.iter():
        if len(element):
            continue
        text, (shape, advice) = element.text or "", SHAPES.get(element.tag, (".*", ""))
        if not text:
            yield element, "FinCEN requires this."
        elif not re.fullmatch("[!-~]([ -~]*[!-~])?", text):
            yield element, "Use printable ASCII, with no tabs, line breaks or outer spaces."
        elif len(text) > LONGEST.get(element.tag, BLOCK):
            yield element, f"FinCEN takes at most {LONGEST.get(element.tag, BLOCK)} characters."
        elif text.upper() in BANNED:
            yield element, f"FinCEN refuses “{text}” as a value. Leave empty what is not known."
        elif not re.fullmatch(shape, text):
            yield element, advice


def _addresses(root: Element) -> Failures:
    """An identity document's issuer is held to the same lists."""
    for address in (*root.iter("Address"), *root.iter("PartyIdentification")):
        country = address.findtext("RawCountryCodeText") or address.findtext("OtherIssuerCountryText", "")
        for element in address:
            if not (text := element.text):
                continue
            if element.tag in ("RawCountryCodeText", "OtherIssuerCountryText") and text not in COUNTRIES:
                yield element, f"FinCEN does not accept the country code {text}."
            is_state = element.tag in ("RawStateCodeText", "OtherIssuerStateText")
            if is_state and text not in STATES.get(country, "").split():
                yield element, f"Give the postal abbreviation of a state in {country}."
            is_zip_code = element.tag == "RawZIPCode" and country in ("US", *TERRITORIES)
            if is_zip_code and not re.fullmatch(r"\d{5}((?!0000|9999)\d{4})?", text):
                yield element, "A ZIP code has 5 or 9 digits, and the last four are not 0000 or 9999."


def _identifiers(root: Element) -> Failures:
    for identification in root.iter("PartyIdentification"):
        kind = identification.findtext("PartyIdentificationTypeCode")
        for number in identification.iter("PartyIdentificationNumberText"):
            if not (text := number.text):
                continue
            if kind in ("1", "2", "4") and not re.fullmatch(r"(?!(\d)\1{8}|123456789)\d{9}", text):
                yield number, "A US taxpayer number has 9 digits, and is not a placeholder such as 000000000."
            if kind in IdKind.values and len(text) > 24:
                yield number, "The number of a document has at most 24 characters."
            if kind in IdKind.values and re.fullmatch("0+|9{2,}", text):
                yield number, "This is a placeholder. Leave the document out if its number is not known."
            if kind == "28" and not re.fullmatch("P.{7}|TBSATEST", text):
                yield number, "A transmitter control code has 8 characters and begins with P, or is TBSATEST."


def _parties(activity: Element) -> Failures:
    counts = Counter(party.findtext("ActivityPartyTypeCode") for party in activity.findall("Party"))
    for code, (name, least, most) in PARTIES.items():
        if not least <= counts[code] <= most:
            yield activity, f"A report needs {'one' if most == 1 else f'{least} to {most} of'} {name}."
    for subject in activity.findall("Party[ActivityPartyTypeCode='33']"):
        if subject.find("AllCriticalSubjectInformationUnavailableIndicator") is None:
            for part in ("PartyName", "Address", "PartyIdentification"):
                if subject.find(part) is None:
                    yield subject, f"A subject needs {part}, or the indicator that it is unknown."
        accounts = list(subject.iter("Account"))
        if bool(accounts) == (subject.find("NoKnownAccountInvolvedIndicator") is not None):
            yield subject, "A subject needs either accounts or the indicator that none is known."
        if len(accounts) > MOST_ACCOUNTS:
            yield accounts[0], f"FinCEN takes at most {MOST_ACCOUNTS} accounts for a subject."


def _dates(activity: Element) -> Failures:
    days: dict[str, date] = {}
    for element in activity.iter():
        if not element.tag.endswith("DateText"):
            continue
        text, birth = element.text or "", element.tag == "IndividualBirthDateText"
        try:
            # A month or day of birth that is not known is 00.
            year, month, day = (int(part) or int(birth) for part in (text[:4], text[4:6], text[6:]))
            days[element.tag] = found = date(year, month, day)
        except ValueError:
            yield element, "This is not a real date."
            continue
        earliest = 2000 if element.tag == "FilingDateText" else 1900
        if not date(earliest, 1, 1) <= found <= timezone.localdate():
            yield element, f"The date {found} must lie between {earliest} and today."
        if element.tag == "SuspiciousActivityToDateText" and found <= days.get("SuspiciousActivityFromDateText", found):
            yield element, "The end of the activity must be after its start, or be left out for a single day."


def _classifications(activity: Element) -> Failures:
    for suspicious in activity.iter("SuspiciousActivity"):
        classifications = suspicious.findall("SuspiciousActivityClassification")
        if not classifications:
            yield suspicious, "Choose at least one activity code."
        for one in classifications:
            code = CODES.get(int(one.findtext("SuspiciousActivitySubtypeID") or 0))
            if code is None or str(code.type) != one.findtext("SuspiciousActivityTypeID"):
                yield one, "The subtype does not belong to its type."
            elif code.needs_text != (one.find("OtherSuspiciousActivityTypeText") is not None):
                yield one, "An “Other” code needs a description, and no other code takes one."


def _filing_type(activity: Element) -> Failures:
    continuing = activity.find(".//ContinuingActivityReportIndicator") is not None
    follows = continuing or activity.find(".//CorrectsAmendsPriorReportIndicator") is not None
    if follows != (activity.find("EFilingPriorDocumentNumber") is not None):
        yield activity, "An amended or continuing report, and no other, gives the prior BSA ID."
    cumulative = activity.findtext(".//CumulativeTotalViolationAmountText", "")
    amount = activity.findtext(".//TotalSuspiciousAmountText", "0")
    if continuing != bool(cumulative):
        yield activity, "A continuing report, and no other, gives a cumulative amount."
    elif cumulative.isdecimal() and amount.isdecimal() and int(cumulative) < int(amount):
        yield activity, "The cumulative amount cannot be less than this report's."


def _loss(activity: Element) -> Failures:
    amount = activity.findtext(".//TotalSuspiciousAmountText", "0")
    for loss in activity.iter("LossToFinancialAmountText"):
        if amount.isdecimal() and int(loss.text or 0) > int(amount):
            yield loss, "The loss cannot be more than the amount involved."


def _narrative(activity: Element) -> Failures:
    blocks = list(activity.iter("ActivityNarrativeText"))
    text = "".join(block.text or "" for block in blocks)
    if len(text) > NARRATIVE_LIMIT:
        yield blocks[0], f"The narrative has {len(text):,} characters as filed, and FinCEN takes {NARRATIVE_LIMIT:,}."
    for name in activity.iter("OriginalAttachmentFileName"):
        if not (name.text or "").endswith(".csv"):
            yield name, "The attachment must be a .csv file."
        if "attach" not in text.lower():
            yield name, "The narrative must describe the attachment. Mention it there, or file without it."
