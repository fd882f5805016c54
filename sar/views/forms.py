"""The forms of the report pages."""

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from typing import Any, TypeVar

import msgspec
from django import forms
from django.http import QueryDict
from django.utils import timezone

from agents.catalogue.typology import typology_choices
from cases.ledger.cards import mask_cards
from sar.filing.fincen.codes import CODES
from sar.filing.fincen.rules import Problem
from sar.models import Kind
from sar.reports.content import Branch, Filing, IdKind, Subject, TaxIdKind
from sar.reports.document import Document

S = TypeVar("S", Subject, Branch)

LONGEST_PERIOD_DAYS = 5 * 366
LAW_ENFORCEMENT = ("agency", "agent", "agent_phone", "contacted_on")


class MaskedField(forms.CharField):
    """Every text that a report form takes. The log cannot forget, so card numbers are masked on the way in."""

    def clean(self, value: Any) -> str:
        return mask_cards(super().clean(value))


class FilingIdField(forms.CharField):
    """A BSA ID has 14 digits, and so may pass for a Diners Club number. Anything else is masked."""

    def clean(self, value: Any) -> str:
        text: str = super().clean(value)
        return text if re.fullmatch("[0-9]{14}", text) else mask_cards(text)


def date_field(label: str, *, required: bool = True, help_text: str = "") -> forms.DateField:
    widget = forms.DateInput({"type": "date"}, format="%Y-%m-%d")
    return forms.DateField(label=label, required=required, help_text=help_text, widget=widget)


def text_field(label: str, help_text: str = "") -> MaskedField:
    return MaskedField(label=label, required=False, max_length=500, help_text=help_text)


def check_past(day: date | None) -> date | None:
    if day and not date(2000, 1, 1) <= day <= timezone.localdate():
        raise forms.ValidationError("Give a day between the year 2000 and today.")
    return day


class ReasonForm(forms.Form):
    reason = MaskedField(max_length=2000)


class RevisionForm(forms.Form):
    revision = forms.IntegerField(min_value=0, required=False)


class FiledForm(forms.Form):
    filed_on = date_field("Filed on")


class AcknowledgementForm(forms.Form):
    bsa_id = FilingIdField(label="Identifier", max_length=60)


class SentenceForm(forms.Form):
    text = MaskedField(required=False)


class RedraftForm(forms.Form):
    first = date_field(
        "First day", required=False, help_text="Leave both empty for 180 days on each side of the alert."
    )
    last = date_field("Last day", required=False)
    typologies = forms.MultipleChoiceField(
        choices=typology_choices,
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Leave all empty to use what is found. A choice sets the codes and the stated suspicion.",
    )

    def clean(self) -> dict[str, Any]:
        first, last = self.cleaned_data.get("first"), self.cleaned_data.get("last")
        if bool(first) != bool(last) or (first and last and not 0 <= (last - first).days <= LONGEST_PERIOD_DAYS):
            raise forms.ValidationError("Give both days or neither, in order and at most five years apart.")
        check_past(first)
        check_past(last)
        return self.cleaned_data


class LinesField(MaskedField):
    widget = forms.Textarea({"rows": 1})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, tuple) else value

    def clean(self, value: Any) -> Any:
        return tuple(dict.fromkeys(filter(None, map(str.strip, super().clean(value).splitlines()))))


class CountryField(MaskedField):
    def clean(self, value: Any) -> str:
        return super().clean(value).upper()


class AddressForm(forms.Form):
    address = text_field("Street address")
    city = text_field("City")
    region = text_field("State or region")
    postcode = text_field("ZIP or postal code")
    country = CountryField(label="Country code", max_length=500)


class BranchForm(AddressForm):
    name = text_field("Name")

    field_order = ["name"]


class SubjectForm(AddressForm):
    last_name = text_field("Last name, or name of the business")
    first_name = text_field("First name")
    middle_name = text_field("Middle name")
    suffix = text_field("Suffix, such as Jr")
    born_on = date_field("Date of birth", required=False)
    tax_id = text_field("SSN, EIN or foreign tax number")
    tax_id_kind = forms.ChoiceField(
        label="Its type", choices=[("", "US if it has 9 digits"), *TaxIdKind.choices], required=False
    )
    occupation = text_field("Occupation or business")
    country = CountryField(label="Country code", required=False, max_length=500)
    accounts = LinesField(label="Accounts here, one a line", required=False, max_length=20_000)
    closed_accounts = LinesField(label="Those that are closed", required=False, max_length=20_000)
    id_kind = forms.ChoiceField(label="Identity document", choices=[("", "Not known"), *IdKind.choices], required=False)
    id_description = text_field("If other, what it is")
    id_number = text_field("Its number")
    id_country = CountryField(label="Issuing country code", required=False, max_length=500)
    id_region = text_field("Issuing state")
    entity = forms.BooleanField(label="A business", required=False)
    customer = forms.BooleanField(label="Our customer", required=False)

    field_order = ["last_name", "first_name", "middle_name", "suffix", "born_on", "tax_id", "tax_id_kind", "occupation"]

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if not set(given.get("closed_accounts", ())) <= set(given.get("accounts", ())):
            self.add_error("closed_accounts", "List each of these among the accounts too.")
        if given.get("id_number") and not given.get("id_kind"):
            self.add_error("id_kind", "Say which kind of document has this number.")
        if given.get("tax_id_kind") == TaxIdKind.EIN and not given.get("entity"):
            self.add_error("tax_id_kind", "Only a business has an EIN.")
        return given


def _many(form: type[forms.Form]) -> "type[forms.BaseFormSet[Any]]":
    return forms.formset_factory(form, extra=1, can_delete=True, can_delete_extra=False, max_num=99, validate_max=True)


def _kept(formset: "forms.BaseFormSet[Any]", kind: type[S]) -> tuple[S, ...]:
    filled = (form.cleaned_data for form in formset if form.cleaned_data and form not in formset.deleted_forms)
    return tuple(kind(**{name: given[name] for name in kind.__struct_fields__}) for given in filled)


SubjectForms, BranchForms = _many(SubjectForm), _many(BranchForm)


class FilingForm(forms.Form):
    detected_on = date_field("Detected on", help_text="The day a person concluded that this is suspicious.")
    prior_bsa_id = FilingIdField(
        label="Prior BSA ID", required=False, max_length=500, help_text="Leave it empty if it is not known."
    )
    earlier_amount = forms.IntegerField(label="Amount in the earlier reports", min_value=0, max_value=10**15)
    attach_transactions = forms.BooleanField(label="Attach the transactions as CSV", required=False)
    loss = forms.IntegerField(
        label="Loss to the institution", required=False, min_value=1, max_value=10**15 - 1, help_text="In whole units."
    )
    note = text_field("Note to FinCEN", "The key term of an advisory that this report answers.")
    victims = LinesField(
        label="Victims, one a line", required=False, max_length=20_000, help_text="None of them can be a subject."
    )
    agency = text_field("Agency")
    agent = text_field("Contact's name")
    agent_phone = text_field("Contact's phone")
    contacted_on = date_field("Last contacted on", required=False)
    codes = forms.TypedMultipleChoiceField(
        choices=[(code, code) for code in CODES], coerce=int, required=False, widget=forms.CheckboxSelectMultiple
    )

    def __init__(self, data: QueryDict | None, document: Document) -> None:
        filing = self.filing_before = document.filing
        initial = msgspec.structs.asdict(filing) | {f"other_{code}": text for code, text in filing.other.items()}
        super().__init__(data, initial=initial)
        fincen = document.institution.files_with_fincen
        for name, applies in {
            "prior_bsa_id": fincen and document.report.kind != Kind.INITIAL and not document.recorded_prior_id,
            "earlier_amount": document.continues,
            "attach_transactions": fincen,
            "note": fincen,
            "codes": fincen,
        }.items():
            if not applies:
                del self.fields[name]
        for code in CODES.values():
            if code.needs_text and fincen:
                self.fields[f"other_{code.subtype}"] = text_field(f"Description for {code.subtype}")
        self.subjects = SubjectForms(data, initial=[*map(msgspec.structs.asdict, filing.subjects)], prefix="subject")
        self.branches = BranchForms(data, initial=[*map(msgspec.structs.asdict, filing.branches)], prefix="branch")

    def clean_detected_on(self) -> date | None:
        return check_past(self.cleaned_data["detected_on"])

    def clean_contacted_on(self) -> date | None:
        return check_past(self.cleaned_data["contacted_on"])

    def is_valid(self) -> bool:
        return all([super().is_valid(), self.subjects.is_valid(), self.branches.is_valid()])

    def filing(self) -> Filing:
        given = self.cleaned_data
        codes = tuple(sorted(set(given.get("codes", ()))))
        changes = {name: given[name] for name in Filing.__struct_fields__ if name in given} | {
            "subjects": _kept(self.subjects, Subject),
            "branches": _kept(self.branches, Branch),
            "codes": codes,
            "other": {code: given[f"other_{code}"] for code in codes if CODES[code].needs_text},
        }
        return msgspec.structs.replace(self.filing_before, **changes)

    def law_enforcement(self) -> list[forms.BoundField]:
        return [self[name] for name in LAW_ENFORCEMENT]

    def general(self) -> list[forms.BoundField]:
        return [one for one in self if one.name not in LAW_ENFORCEMENT and not one.name.startswith(("codes", "other_"))]

    def code_groups(self) -> list[dict[str, Any]]:
        """The checkboxes by FinCEN type, each type with its field for describing "Other"."""
        groups: dict[str, dict[str, Any]] = {}
        for box in self["codes"]:
            code = CODES[box.data["value"]]
            group = groups.setdefault(code.type_name, {"name": code.type_name, "boxes": [], "chosen": 0})
            group["boxes"].append((box, code))
            group["chosen"] += box.data["selected"]
            if code.needs_text:
                group["other"] = self[f"other_{code.subtype}"]
        return list(groups.values())


def by_field(problems: Iterable[Problem]) -> dict[str, list[str]]:
    """Keyed by each field's name in the page, such as "subject-0-tax_id"."""
    messages = defaultdict(list)
    for field, message in problems:
        messages[field].append(message)
    return dict(messages)
