"""FinCEN's SAR batch XML, schema 1.2. Elements are added in the schema's order."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import count
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from anyascii import anyascii

from sar.exports import attachment
from sar.exports.fincen_rules import BLOCK, DECLARATION, NAMESPACE, WITH_STATES
from sar.models import Institution, Kind
from sar.reports.content import Subject
from sar.reports.document import Document

SIGNS = str.maketrans({"€": "EUR ", "£": "GBP ", "₹": "INR "})
INSTRUMENT = 6
US_CURRENCY, FOREIGN_CURRENCY = 39, 32
INSTRUMENTS = {"wire": 33, "ach": 33, "p2p": 33, "check": 37}


@dataclass(frozen=True)
class Batch:
    xml: bytes
    # For each element, in document order, the form field that its value comes from.
    fields: list[str]
    # The reports that have an attachment, by the SeqNum of their Activity.
    attachments: dict[int, Document]


def plain(text: str) -> str:
    """Printable ASCII on one line, which is all that FinCEN is known to accept."""
    return " ".join(re.sub(r"[^ -~]", " ", anyascii(text.translate(SIGNS))).split())


def bare(identifier: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "", plain(identifier))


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
    attachments = {}
    for document in documents:
        number = builder.activity(document)
        if document.filing.attach_transactions:
            attachments[number] = document
    root = builder.root
    root.attrib = {
        "xmlns:fc2": NAMESPACE,
        "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
        "xsi:schemaLocation": f"{NAMESPACE} https://www.fincen.gov/base/EFL_SARXBatchSchema.xsd",
        "ActivityCount": str(len(documents)),
        "TotalAmount": str(sum(document.valuation.amount for document in documents)),
        "PartyCount": str(sum(len(document.filing.subjects) or 1 for document in documents)),
        "ActivityAttachmentCount": str(len(attachments)),
        "AttachmentCount": str(len(attachments)),
    }
    ElementTree.indent(root)
    xml = DECLARATION + b"\n" + ElementTree.tostring(root) + b"\n"
    return Batch(xml, [builder.fields.get(element, "") for element in root.iter()], attachments)


class _Builder:
    def __init__(self) -> None:
        self.root = Element("fc2:EFilingBatchXML")
        self.fields: dict[Element, str] = {}
        self._numbers = count(1)
        self.put(self.root, "FormTypeCode", "SARX")

    def group(self, parent: Element, tag: str, field: str = "") -> Element:
        element = SubElement(parent, f"fc2:{tag}", SeqNum=str(next(self._numbers)))
        self.fields[element] = field
        return element

    def put(self, parent: Element, tag: str, value: str | int | date, field: str = "") -> None:
        element = SubElement(parent, f"fc2:{tag}")
        element.text = value.isoformat().replace("-", "") if isinstance(value, date) else plain(str(value))
        self.fields[element] = field

    def flag(self, parent: Element, name: str, when: object = True) -> None:
        if when:
            self.put(parent, f"{name}Indicator", "Y")

    def activity(self, document: Document) -> int:
        filing, kind = document.filing, document.report.kind
        activity = self.group(self.root, "Activity")
        if kind != Kind.INITIAL:
            self.put(activity, "EFilingPriorDocumentNumber", filing.prior_bsa_id or "0" * 14, "prior_bsa_id")
        self.put(activity, "FilingDateText", document.filing_date, "filed_on")
        association = self.group(activity, "ActivityAssociation")
        self.flag(association, "ContinuingActivityReport", document.continues)
        self.flag(association, "CorrectsAmendsPriorReport", kind == Kind.AMENDMENT)
        self.flag(association, "InitialReport", kind == Kind.INITIAL)
        if filing.attach_transactions:
            support = self.group(activity, "ActivitySupportDocument")
            self.put(support, "OriginalAttachmentFileName", attachment.file_name(document), "attach_transactions")
        self._institution(activity, document.institution)
        for index, subject in enumerate(filing.subjects or [Subject()]):
            self._subject(activity, subject, f"subject-{index}-", bare(document.institution.tax_id))
        self._suspicious_activity(activity, document)
        self._assets(activity, document)
        for number, block in enumerate(blocks(document.text), 1):
            narrative = self.group(activity, "ActivityNarrativeInformation")
            self.put(narrative, "ActivityNarrativeSequenceNumber", number)
            self.put(narrative, "ActivityNarrativeText", block, "narrative")
        return int(activity.attrib["SeqNum"])

    def _party(self, parent: Element, code: int) -> Element:
        party = self.group(parent, "Party")
        self.put(party, "ActivityPartyTypeCode", code)
        return party

    def _identify(self, party: Element, number: str, code: int, field: str) -> None:
        identification = self.group(party, "PartyIdentification")
        self.put(identification, "PartyIdentificationNumberText", bare(number), field)
        self.put(identification, "PartyIdentificationTypeCode", code)

    def _institution(self, activity: Element, bank: Institution) -> None:
        def named(party: Element, field: str) -> None:
            name = self.group(party, "PartyName")
            self.put(name, "PartyNameTypeCode", "L")
            self.put(name, "RawPartyFullName", getattr(bank, field), f"institution.{field}")

        def located(party: Element) -> None:
            address = self.group(party, "Address")
            self.put(address, "RawCityText", bank.city, "institution.city")
            self.put(address, "RawCountryCodeText", bank.country, "institution.country")
            self.put(address, "RawStateCodeText", bank.region.upper(), "institution.region")
            self.put(address, "RawStreetAddress1Text", bank.address, "institution.address")
            self.put(address, "RawZIPCode", bare(bank.postcode), "institution.postcode")

        def reachable(party: Element) -> None:
            self.put(self.group(party, "PhoneNumber"), "PhoneNumberText", bare(bank.phone), "institution.phone")

        def regulated(party: Element) -> None:
            self.put(party, "PrimaryRegulatorTypeCode", bank.regulator, "institution.regulator")
            named(party, "name")
            located(party)
            self._identify(party, bank.tax_id, 2, "institution.tax_id")
            classification = self.group(party, "OrganizationClassificationTypeSubtype")
            self.put(classification, "OrganizationTypeID", bank.type, "institution.type")

        transmitter = self._party(activity, 35)
        named(transmitter, "name")
        located(transmitter)
        reachable(transmitter)
        self._identify(transmitter, bank.tax_id, 4, "institution.tax_id")
        self._identify(transmitter, bank.control_code, 28, "institution.control_code")
        named(self._party(activity, 37), "contact_name")
        regulated(self._party(activity, 30))
        office = self._party(activity, 8)
        named(office, "contact_office")
        reachable(office)
        place = self._party(activity, 34)
        self.flag(place, "NoBranchActivityInvolved")
        regulated(place)

    def _subject(self, activity: Element, subject: Subject, at: str, bank_tin: str) -> None:
        party = self._party(activity, 33)
        known = any([subject.name, subject.tax_id, subject.born_on, subject.address, subject.city, subject.country])
        person = known and not subject.entity
        self.flag(party, "AllCriticalSubjectInformationUnavailable", not known)
        self.flag(party, "BirthDateUnknown", person and not subject.born_on)
        if person and subject.born_on:
            self.put(party, "IndividualBirthDateText", subject.born_on, f"{at}born_on")
        self.flag(party, "NoKnownAccountInvolved", not subject.accounts)
        self.flag(party, "PartyAsEntityOrganization", known and subject.entity)
        if known:
            self._subject_name(party, subject, at)
            self._subject_address(party, subject, at)
            self.flag(self.group(party, "PartyIdentification"), "IdentificationPresentUnknown")
            if subject.tax_id:
                code = 9 if subject.country not in ("", "US") else 2 if subject.entity else 1
                self._identify(party, subject.tax_id, code, f"{at}tax_id")
            else:
                self.flag(self.group(party, "PartyIdentification"), "TINUnknown")
            if subject.occupation:
                work = self.group(party, "PartyOccupationBusiness")
                self.put(work, "OccupationBusinessText", subject.occupation, f"{at}occupation")
            relation = self.group(party, "PartyAssociation")
            self.flag(relation, "Customer" if subject.customer else "NoRelationshipToInstitution")
            self.put(relation, "SubjectRelationshipFinancialInstitutionTINText", bank_tin, "institution.tax_id")
        if subject.accounts:
            holding = self.group(party, "PartyAccountAssociation")
            self.put(holding, "PartyAccountAssociationTypeCode", 7)
            holder = self._party(holding, 41)
            self._identify(holder, bank_tin, 4, "institution.tax_id")
            for number in subject.accounts:
                account = self.group(holder, "Account", f"{at}accounts")
                self.put(account, "AccountNumberText", bare(number), f"{at}accounts")
                self.put(self.group(account, "PartyAccountAssociation"), "PartyAccountAssociationTypeCode", 5)

    def _subject_name(self, party: Element, subject: Subject, at: str) -> None:
        name = self.group(party, "PartyName")
        self.flag(name, "EntityLastNameUnknown", not subject.last_name)
        self.flag(name, "FirstNameUnknown", not subject.entity and not subject.first_name)
        self.put(name, "PartyNameTypeCode", "L")
        if subject.last_name:
            self.put(name, "RawEntityIndividualLastName", subject.last_name, f"{at}last_name")
        if subject.first_name and not subject.entity:
            self.put(name, "RawIndividualFirstName", subject.first_name, f"{at}first_name")
        if subject.middle_name and not subject.entity:
            self.put(name, "RawIndividualMiddleName", subject.middle_name, f"{at}middle_name")

    def _subject_address(self, party: Element, subject: Subject, at: str) -> None:
        address = self.group(party, "Address")
        has_states = subject.country in WITH_STATES
        self.flag(address, "CityUnknown", not subject.city)
        self.flag(address, "CountryCodeUnknown", not subject.country)
        for tag, value, field in (
            ("RawCityText", subject.city, "city"),
            ("RawCountryCodeText", subject.country, "country"),
            ("RawStateCodeText", subject.region.upper() if has_states else "", "region"),
            ("RawStreetAddress1Text", subject.address, "address"),
            ("RawZIPCode", bare(subject.postcode), "postcode"),
        ):
            if value:
                self.put(address, tag, value, at + field)
        self.flag(address, "StateCodeUnknown", not subject.country or (has_states and not subject.region))
        self.flag(address, "StreetAddressUnknown", not subject.address)
        self.flag(address, "ZIPCodeUnknown", not subject.postcode)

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

    def _assets(self, activity: Element, document: Document) -> None:
        instruments = {INSTRUMENTS[row.channel] for row in document.rows if row.channel in INSTRUMENTS}
        cash = {row.currency for row in document.rows if row.channel == "cash"}
        instruments |= {US_CURRENCY if currency == "USD" else FOREIGN_CURRENCY for currency in cash}
        for subtype in sorted(instruments):
            asset = self.group(activity, "Assets")
            self.put(asset, "AssetSubtypeID", subtype)
            self.put(asset, "AssetTypeID", INSTRUMENT)
