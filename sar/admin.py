"""Knowledge documents, institution details, exchange rates and reports, for compliance admins."""

from typing import Any

import msgspec
from django import forms
from django.contrib import admin
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.html import format_html, linebreaks
from django.utils.safestring import mark_safe

from agents.catalogue.typology import typology_choices, typology_title
from cases.admin.history import history_of
from cases.ledger.loading import ConflictError
from cases.ledger.rows import RateRow
from cases.ledger.tables import RATES
from cases.models import Rate
from sar.filing.fincen.parties import institution_problems
from sar.filing.institution import change_institution, check_currency, current_institution
from sar.knowledge.documents import DocumentSaved, install_shipped, save_document
from sar.models import ExchangeRate, Institution, KnowledgeDocument, Report, Status
from sar.reports import rates
from sar.reports.deadlines import open_reports
from sar.reports.document import read_document
from sar.views.forms import MaskedField
from sentry_site.accounts.access import UserRequest
from sentry_site.accounts.roles import Permission
from sentry_site.admin_site.base import Done, ReadOnlyAdmin, Section, can, operation
from sentry_site.presentation.wording import plural

Data = dict[str, Any]
REPORTS_ASKED_FOR_RATES = 20


class KnowledgeForm(forms.ModelForm[KnowledgeDocument]):
    typologies = forms.MultipleChoiceField(
        choices=typology_choices,
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="The reports that it is offered to. With none chosen, it is offered to all.",
    )

    class Meta:
        model = KnowledgeDocument
        fields = DocumentSaved.__struct_fields__
        field_classes = dict.fromkeys(["title", "body", "source"], MaskedField)
        widgets = {"body": forms.Textarea({"rows": 14}), "source": forms.Textarea({"rows": 2})}

    def clean_country(self) -> str:
        return self.cleaned_data["country"].upper()


@admin.register(KnowledgeDocument)
class KnowledgeAdmin(ReadOnlyAdmin[KnowledgeDocument]):
    section = Section.REPORTS
    about = "Guidance that is shown beside a draft, by typology."
    list_display = ["title", "offered_to", "country", "revision", "retired"]
    fields = ["text", "source", "offered_to", "country", "revision", "retired"]
    search_fields = ["title", "body"]

    def changelist_view(self, request: HttpRequest, extra_context: Data | None = None) -> HttpResponse:
        if can(request, Permission.GOVERN):
            install_shipped()
        return super().changelist_view(request, extra_context)

    def row_context(self, request: HttpRequest, row: KnowledgeDocument) -> Data:
        return history_of(row.id)

    def offered_to(self, document: KnowledgeDocument) -> str:
        return ", ".join(map(typology_title, document.typologies)) or "Every report"

    def text(self, document: KnowledgeDocument) -> str:
        return format_html('<div class="stack">{}</div>', mark_safe(linebreaks(document.body, autoescape=True)))

    @operation("Add a document", form=KnowledgeForm, on_list=True)
    def add(self, request: UserRequest, row: None, data: Data) -> Done:
        saved = save_document(document=msgspec.convert(data, DocumentSaved), admin=request.user)
        return Done("The document was added.", subject=KnowledgeDocument.objects.get(id=saved))

    @operation("Edit", "Reports already drafted keep the text that they were given.", form=KnowledgeForm, initial=vars)
    def edit(self, request: UserRequest, row: KnowledgeDocument, data: Data) -> Done:
        save_document(document=msgspec.convert(data, DocumentSaved), admin=request.user, document_id=row.id)
        return Done("The document was saved.")


class InstitutionForm(forms.ModelForm[Institution]):
    class Meta:
        model = Institution
        fields = [field.name for field in Institution._meta.fields if field.editable]

    def clean(self) -> Data:
        check_currency(self.cleaned_data.get("country"), self.cleaned_data.get("currency"))
        if (details := Institution(**self.cleaned_data)).files_with_fincen:
            for field, message in institution_problems(details):
                self.add_error(field, message)
        return self.cleaned_data


@admin.register(Institution)
class InstitutionAdmin(ReadOnlyAdmin[Institution]):
    section = Section.REPORTS
    about = "Who files, with whom, in which currency and by when."
    list_display = ["name", "country", "authority", "currency", "threshold"]

    def row_context(self, request: HttpRequest, row: Institution) -> Data:
        return history_of(row.id)

    @operation("Enter the details", form=InstitutionForm, on_list=True, initial=lambda _: vars(current_institution()))
    def enter(self, request: UserRequest, row: None, data: Data) -> Done:
        return self._save(request, data)

    @operation("Edit", "A filed report keeps the details that it was filed with.", form=InstitutionForm, initial=vars)
    def edit(self, request: UserRequest, row: Institution, data: Data) -> Done:
        return self._save(request, data)

    def _save(self, request: UserRequest, data: Data) -> Done:
        change_institution(details=Institution(**data), admin=request.user)
        return Done("The details were saved.", subject=current_institution())


class RatesForm(forms.Form):
    rates = forms.CharField(
        max_length=100_000,
        widget=forms.Textarea({"rows": 12}),
        help_text="One a line. “2026-03-03 EUR USD 1.0842” says that on that day one euro was worth 1.0842 dollars. "
        "The days that open reports lack are filled in; a line left without its rate is skipped.",
    )
    source = forms.CharField(max_length=200, help_text="Whose rates these are, such as a central bank's.")

    def clean(self) -> Data:
        rows: dict[str, RateRow] = {}
        skipped = 0
        for number, line in enumerate(self.cleaned_data.get("rates", "").splitlines(), 1):
            if not (cells := line.split()):
                continue
            try:
                row = self._rate(cells)
            except ValueError as error:
                self.add_error("rates", f"Line {number}: {error}.")
                continue
            if len(cells) == 3:
                skipped += 1
            elif rows.setdefault(row.id, row).rate != row.rate:
                self.add_error("rates", f"Line {number}: an earlier line gives another rate for this day.")
        if not rows and not self.errors:
            self.add_error("rates", "No line has a rate.")
        return {"rates": list(rows.values()), "skipped": skipped}

    def _rate(self, cells: list[str]) -> RateRow:
        """A line without its rate is checked like any other, or one that lacks something else would pass for it."""
        if len(cells) not in (3, 4):
            raise ValueError("give a day, two currencies and a rate")
        given = dict(zip(("day", "currency", "to_currency", "rate"), [*cells, "1"], strict=False))
        try:
            row = RATES.clean(given | {"source": self.cleaned_data.get("source")})
        except ValueError as error:
            raise ValueError("give a day, two currencies and a rate, as in “2026-03-03 EUR USD 1.0842”") from error
        if row.currency == row.to_currency:
            raise ValueError("give two different currencies")
        return row


def missing_rates(row: None) -> Data:
    lines = set()
    for report in open_reports().filter(status__in=[Status.DRAFT, Status.IN_REVIEW])[:REPORTS_ASKED_FOR_RATES]:
        valuation = read_document(report).valuation
        for currency, days in valuation.missing_days.items():
            lines |= {f"{day} {currency} {valuation.currency} " for day in days}
    return {"rates": "\n".join(sorted(lines))}


@admin.register(ExchangeRate)
class RateAdmin(ReadOnlyAdmin[ExchangeRate]):
    section = Section.REPORTS
    about = "Rates for reporting foreign amounts. A rates.csv file can be imported too."
    refusals = (ConflictError,)
    list_display = ["day", "currency", "to_currency", "exact_rate", "source", "version"]
    fields = ["day", "currency", "to_currency", "exact_rate", "source", "version"]
    list_filter = ["currency"]
    ordering = ["-day", "currency"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[ExchangeRate]:
        newer = Rate.objects.filter(id=OuterRef("id"), version__gt=OuterRef("version"))
        return super().get_queryset(request).filter(~Exists(newer))

    def row_context(self, request: HttpRequest, row: ExchangeRate) -> Data:
        return history_of(rates.STREAM)

    @admin.display(description="Rate")
    def exact_rate(self, row: ExchangeRate) -> str:
        return f"{row.rate:f}"

    @operation(
        "Record rates",
        "An approved report keeps its rates.",
        form=RatesForm,
        on_list=True,
        initial=missing_rates,
        overwrites=False,
    )
    def record(self, request: UserRequest, row: None, data: Data) -> Done:
        rates.record_rates(rates=data["rates"], admin=request.user)
        skipped = f" Skipped {plural(data['skipped'], 'line')} with no rate." if data["skipped"] else ""
        return Done(f"Recorded {plural(len(data['rates']), 'rate')}.{skipped}")


@admin.register(Report)
class ReportAdmin(ReadOnlyAdmin[Report]):
    section = Section.REPORTS
    about = "Every report and decision not to file. They are worked on under Reports."
    view_permission = Permission.VIEW_REPORTS
    view_on_site = False
    list_display = ["reference", "name", "kind", "status", "due_on", "filed_on", "bsa_id"]
    fields = ["page", "name", "account", "kind", "status", "opened_by", "due_on", "filed_on", "bsa_id"]
    list_filter = ["status", "kind"]
    search_fields = ["name", "=account", "=bsa_id"]
    ordering = ["-opened_at"]

    def row_context(self, request: HttpRequest, row: Report) -> Data:
        return history_of(row.id)

    def page(self, report: Report) -> str:
        return format_html('<a href="{}">{}</a>', report.get_absolute_url(), report)
