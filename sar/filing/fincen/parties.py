"""The parties of a FinCEN report, in the schema's order: the institution, law enforcement and the subjects."""

import re
from datetime import date
from itertools import count
from xml.etree.ElementTree import Element, SubElement

from anyascii import anyascii

from sar.filing.fincen.rules import TERRITORIES, WITH_STATES, Problem, check_values
from sar.models import Institution
from sar.reports.content import Branch, Filing, IdKind, Subject, TaxIdKind

SIGNS = str.maketrans({"€": "EUR ", "£": "GBP ", "₹": "INR "})


def plain(text: str) -> str:
    """Printable ASCII on one line, which is all that FinCEN is known to accept."""
    return " ".join(re.sub(r"[^ -~]", " ", anyascii(text.translate(SIGNS))).split())


def bare(identifier: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "", plain(identifier))


class Parties:
    """A batch under construction, which remembers the form field behind each element."""

    def __init__(self) -> None:
        self.root = Element("fc2:EFilingBatchXML")
        self.fields: dict[Element, str] = {}
        self._numbers = count(1)
        # False while adding a report that was approved under the first edition of the rules.
        self.todays_rules = True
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

    def _party(self, parent: Element, code: int) -> Element:
        party = self.group(parent, "Party")
        self.put(party, "ActivityPartyTypeCode", code)
        return party

    def _identify(self, party: Element, number: str, code: int, field: str) -> None:
        identification = self.group(party, "PartyIdentification")
        self.put(identification, "PartyIdentificationNumberText", bare(number), field)
        self.put(identification, "PartyIdentificationTypeCode", code)

    def _name(self, party: Element, text: str, field: str) -> None:
        name = self.group(party, "PartyName")
        self.put(name, "PartyNameTypeCode", "L")
        self.put(name, "RawPartyFullName", text, field)

    def _country_and_state(self, country: str, region: str) -> tuple[str, str]:
        """FinCEN wants a US territory as both."""
        state = region.upper()
        if self.todays_rules and country == "US" and state in TERRITORIES:
            return state, state
        if self.todays_rules and country in TERRITORIES:
            return country, state or country
        return country, state if country in WITH_STATES else ""

    def _tax_id_kind(self, subject: Subject) -> str:
        """Item 17: where the type is not known, nine digits are a US number and anything else is foreign."""
        if self.todays_rules:
            foreign = not re.fullmatch("[0-9]{9}", bare(subject.tax_id))
        else:
            foreign = subject.country not in ("", "US")
        domestic = TaxIdKind.EIN if subject.entity else TaxIdKind.SSN
        return subject.tax_id_kind or (TaxIdKind.FOREIGN if foreign else domestic)

    def _address_parts(self, address: Element, place: Subject | Branch, at: str) -> None:
        country, state = self._country_and_state(place.country, place.region)
        for tag, value, field in (
            ("RawCityText", place.city, "city"),
            ("RawCountryCodeText", country, "country"),
            ("RawStateCodeText", state, "region"),
            ("RawStreetAddress1Text", place.address, "address"),
            ("RawZIPCode", bare(place.postcode), "postcode"),
        ):
            if value:
                self.put(address, tag, value, at + field)

    def institution(self, activity: Element, bank: Institution, filing: Filing, reference: str) -> None:
        country, state = self._country_and_state(bank.country, bank.region)

        def named(party: Element, field: str) -> None:
            self._name(party, getattr(bank, field), f"institution.{field}")

        def located(party: Element) -> None:
            address = self.group(party, "Address")
            self.put(address, "RawCityText", bank.city, "institution.city")
            self.put(address, "RawCountryCodeText", country, "institution.country")
            self.put(address, "RawStateCodeText", state, "institution.region")
            self.put(address, "RawStreetAddress1Text", bank.address, "institution.address")
            self.put(address, "RawZIPCode", bare(bank.postcode), "institution.postcode")

        def reachable(party: Element) -> None:
            self.put(self.group(party, "PhoneNumber"), "PhoneNumberText", bare(bank.phone), "institution.phone")

        def regulated(party: Element) -> None:
            self.put(party, "PrimaryRegulatorTypeCode", bank.regulator, "institution.regulator")
            named(party, "name")
            located(party)
            self._identify(party, bank.tax_id, 2, "institution.tax_id")
            self._identify(party, reference, 29, "")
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
        self._law_enforcement(activity, filing)
        place = self._party(activity, 34)
        if filing.loss:
            self.put(place, "LossToFinancialAmountText", filing.loss, "loss")
        self.flag(place, "NoBranchActivityInvolved", not filing.branches)
        regulated(place)
        if filing.branches:
            offices = self.group(place, "PartyAssociation")
            for index, branch in enumerate(filing.branches):
                self._address_parts(self.group(self._party(offices, 46), "Address"), branch, f"branch-{index}-")

    def _law_enforcement(self, activity: Element, filing: Filing) -> None:
        if filing.agency:
            self._name(self._party(activity, 18), filing.agency, "agency")
        if filing.agent or filing.agent_phone or filing.contacted_on:
            agent = self._party(activity, 19)
            if filing.contacted_on:
                self.put(agent, "ContactDateText", filing.contacted_on, "contacted_on")
            if filing.agent:
                self._name(agent, filing.agent, "agent")
            if filing.agent_phone:
                self.put(self.group(agent, "PhoneNumber"), "PhoneNumberText", bare(filing.agent_phone), "agent_phone")

    def subject(self, activity: Element, subject: Subject, at: str, bank_tin: str) -> None:
        party = self._party(activity, 33)
        known = any([subject.name, subject.tax_id, subject.born_on, subject.address, subject.city, subject.country])
        person = known and not subject.entity
        self.flag(party, "AllCriticalSubjectInformationUnavailable", not known)
        self.flag(party, "BirthDateUnknown", person and not subject.born_on)
        if person and subject.born_on:
            self.put(party, "IndividualBirthDateText", subject.born_on, f"{at}born_on")
        self.flag(party, "NoKnownAccountInvolved", not subject.accounts)
        self.flag(party, "PartyAsEntityOrganization", known and subject.entity)
        # The ledger holds no gender, and FinCEN warns of a person whose gender is not spoken of.
        self.flag(party, "UnknownGender", person)
        if known:
            self._subject_name(party, subject, at)
            self._subject_address(party, subject, at)
            self._subject_document(party, subject, at)
            if subject.tax_id:
                self._identify(party, subject.tax_id, int(self._tax_id_kind(subject)), f"{at}tax_id")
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
                state = self.group(account, "PartyAccountAssociation")
                self.flag(state, "AccountClosed", number in subject.closed_accounts)
                self.put(state, "PartyAccountAssociationTypeCode", 5)

    def _subject_document(self, party: Element, subject: Subject, at: str) -> None:
        paper = self.group(party, "PartyIdentification")
        if not subject.id_kind:
            self.flag(paper, "IdentificationPresentUnknown")
            return
        country, state = self._country_and_state(subject.id_country, subject.id_region)
        self.put(paper, "OtherIssuerCountryText", country, f"{at}id_country")
        regional = subject.id_kind == IdKind.LICENSE or (subject.id_kind == IdKind.OTHER and subject.id_region)
        if regional and subject.id_country in WITH_STATES:
            self.put(paper, "OtherIssuerStateText", state, f"{at}id_region")
        if subject.id_kind == IdKind.OTHER:
            self.put(paper, "OtherPartyIdentificationTypeText", subject.id_description, f"{at}id_description")
        self.put(paper, "PartyIdentificationNumberText", bare(subject.id_number), f"{at}id_number")
        self.put(paper, "PartyIdentificationTypeCode", subject.id_kind)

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
        if subject.suffix and not subject.entity:
            self.put(name, "RawIndividualNameSuffixText", subject.suffix, f"{at}suffix")

    def _subject_address(self, party: Element, subject: Subject, at: str) -> None:
        address = self.group(party, "Address")
        country, state = self._country_and_state(subject.country, subject.region)
        self.flag(address, "CityUnknown", not subject.city)
        self.flag(address, "CountryCodeUnknown", not subject.country)
        self._address_parts(address, subject, at)
        self.flag(address, "StateCodeUnknown", not country or (country in WITH_STATES and not state))
        self.flag(address, "StreetAddressUnknown", not subject.address)
        self.flag(address, "ZIPCodeUnknown", not subject.postcode)


def institution_problems(bank: Institution) -> list[Problem]:
    """What FinCEN would refuse in the details that are given, by the model's field. The rest may come later."""
    parties = Parties()
    parties.institution(parties.root, bank, Filing(detected_on=date.min), "R")
    found = check_values(parties.root, [parties.fields.get(element, "") for element in parties.root.iter()])
    problems = [Problem(field.removeprefix("institution."), message) for field, message in found]
    return [problem for problem in problems if getattr(bank, problem.field)]
