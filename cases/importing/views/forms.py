"""The controls of the upload pages."""

from typing import Any
from zoneinfo import available_timezones

import msgspec
from django import forms
from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.template.defaultfilters import filesizeformat

from cases.importing.columns.headers import Layout, fields_of
from cases.importing.formats.source import ENCODINGS
from cases.importing.options import Options
from cases.ledger.cards import mask_cards
from cases.ledger.tables import TABLES

FROM_FILE = ("", "As the file shows")
FIELD_LABELS = {
    "occurred_at": "date, or date and time",
    "time": "time of day",
    "counterparty": "other party's account",
    "counterparty_name": "other party's name",
    "debit": "debit (money out)",
    "credit": "credit (money in)",
    "direction": "debit or credit mark",
    "balance": "balance after",
    "end_to_end": "end-to-end reference",
    "type": "kind of transaction",
}


def within_limit(file: "UploadedFile[bytes]") -> None:
    if (file.size or 0) > settings.UPLOAD_LIMIT:
        limit = filesizeformat(settings.UPLOAD_LIMIT)
        raise forms.ValidationError(f"{file.name} is over the limit of {limit}. Import it with the command instead.")


class SeveralFiles(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    widget = SeveralFiles
    default_validators = [within_limit]

    def clean(self, data: Any, initial: Any = None) -> "list[UploadedFile[bytes]]":
        clean = super().clean
        return [clean(file, initial) for file in data or [None]]


class UploadForm(forms.Form):
    file = forms.FileField(
        validators=[within_limit],
        widget=forms.FileInput({"data-limit": settings.UPLOAD_LIMIT}),
        help_text="CSV, xlsx, JSON, camt.053, pacs.008 or MT940.",
    )


def _choice(label: str, *choices: tuple[str, str]) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, required=False, choices=[FROM_FILE, *choices])


def _zones() -> list[tuple[str, str]]:
    return [
        ("", f"Ours ({settings.TIME_ZONE})"),
        *((zone, zone) for zone in sorted(available_timezones())),
    ]


class OptionsForm(forms.Form):
    """A field for each of `Options`, under the same name."""

    table = _choice("Table", *((name, name.capitalize()) for name in TABLES))
    sheet = forms.CharField(required=False, max_length=100)
    account = forms.CharField(required=False, max_length=200)
    currency = forms.CharField(required=False, max_length=12)
    timezone = forms.ChoiceField(label="Time zone", required=False, choices=_zones)
    date_order = _choice("Date order", ("dmy", "Day first"), ("mdy", "Month first"), ("ymd", "Year first"))
    decimal = _choice("Decimal mark", ("point", "Point: 1,234.50"), ("comma", "Comma: 1.234,50"))
    positive = _choice("Positive amounts", ("in", "Money in"), ("out", "Money out"))
    negative = _choice("Negative amounts", ("reversal", "Are reversals"), ("unsigned", "Drop the sign"))
    encoding = _choice("Encoding", *((name, name) for name in [*ENCODINGS, "cp1253", "cp1254", "cp932", "gb18030"]))

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for field in self.fields.values():
            # A new preview may arrive while the user is typing in the next control.
            field.widget.attrs["hx-preserve"] = True

    def options(self) -> Options:
        """A column is stated only where the user's choice differs from the one that was shown as recognised."""
        given = {name: value for name, value in self.cleaned_data.items() if value}
        given |= {"account": mask_cards(given["account"])} if "account" in given else {}
        headers, fields, shown = (self.data.getlist(name) for name in ("header", "field", "recognised"))  # type: ignore[attr-defined]
        columns = {header: field for header, field, was in zip(headers, fields, shown, strict=False) if field != was}
        if given.get("table", "") != self.data.get("table_shown", ""):
            columns = {}
        return msgspec.convert(given | {"columns": columns}, Options)


class MappedColumn(msgspec.Struct):
    header: str
    key: str
    field: str
    recognised: str
    examples: list[str]


def mapped_columns(layout: Layout, options: Options) -> list[MappedColumn]:
    columns = []
    for position, header in enumerate(layout.headers):
        key = header if layout.headers.count(header) == 1 and mask_cards(header) == header else f"#{position + 1}"
        field = layout.field(position)
        examples = [mask_cards(text)[:40] for text in list(dict.fromkeys(layout.sampled(position)))[:3]]
        columns.append(MappedColumn(mask_cards(header), key, field, "?" if key in options.columns else field, examples))
    return columns


def field_choices(layout: Layout) -> list[tuple[str, str]]:
    return [
        ("", "Leave out"),
        *((name, FIELD_LABELS.get(name, name.replace("_", " "))) for name in fields_of(layout.table)),
    ]
