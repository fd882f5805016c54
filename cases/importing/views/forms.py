"""The controls of the upload pages."""

import re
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
from cases.importing.problems import FORMATS
from cases.importing.transfers.channels import NO_CHANNEL
from cases.ledger.cards import mask_cards
from cases.ledger.rows import CHANNELS
from cases.ledger.tables import TABLES

ASK = "ask"
WHOSE_NAME = [("counterparty_name", "the other party's"), ("holder", "the account holder's"), ("", "Leave out")]
CHANNEL_CHOICES = [
    (NO_CHANNEL, "No channel"),
    *((name, name.upper() if name in ("ach", "p2p") else name.capitalize()) for name in CHANNELS),
]
OWN_CHOICES = [
    ("", "As on record"),
    ("all", "All of them"),
    ("senders", "Those that send"),
    ("receivers", "Those that receive"),
    ("none", "None of them"),
]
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
    "type": "type code",
    "holder": "account holder's name",
    "counterparty_institution": "other party's bank",
    "account_amount": "amount in the account's currency",
    "original_amount": "amount in another currency",
    "to_amount": "amount received",
    "to_currency": "currency received",
    "attribute": "keep as an attribute",
    "attributes": "attributes, as JSON",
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
        help_text=f"{FORMATS}.",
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
    fees = _choice("Fees", ("added", "Are charged on top"), ("included", "Are part of the amount"))
    keep_columns = forms.BooleanField(label="Keep other columns", required=False)
    own = forms.CharField(
        label="Our own accounts", required=False, max_length=40, widget=forms.Select(choices=OWN_CHOICES)
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for field in self.fields.values():
            # A new preview may arrive while the user is typing in the next control.
            field.widget.attrs["hx-preserve"] = True

    def offer_banks(self, banks: dict[str, str]) -> None:
        widget = self.fields["own"].widget
        widget.attrs.pop("hx-preserve")
        widget.choices = [*OWN_CHOICES, *((code, f"Those at {name}") for code, name in banks.items())]

    def options(self) -> Options:
        """A column is stated only where the user's choice differs from the one that was shown as recognised."""
        given = {name: value for name, value in self.cleaned_data.items() if value}
        given |= {"account": mask_cards(given["account"])} if "account" in given else {}
        columns = self._changed("header", "field", "recognised")
        given["channels"] = self._changed("code", "code_channel", "code_shown")
        given["include"] = sorted({int(line) for line in self._listed("include") if re.fullmatch("[0-9]{1,9}", line)})
        if given.get("table", "") != self.data.get("table_shown", ""):
            columns = {}
        return msgspec.convert(given | {"columns": columns}, Options)

    def _changed(self, *names: str) -> dict[str, str]:
        return {key: chosen for key, chosen, shown in zip(*map(self._listed, names), strict=False) if chosen != shown}

    def _listed(self, name: str) -> list[str]:
        return [text.replace("\0", "") for text in self.data.getlist(name)]  # type: ignore[attr-defined]


class MappedColumn(msgspec.Struct):
    position: int
    header: str
    key: str
    field: str
    recognised: str
    examples: list[str]
    choices: list[tuple[str, str]]
    is_question: bool = False


def mapped_columns(layout: Layout, options: Options) -> list[MappedColumn]:
    columns, choices = [], _field_choices(layout)
    for position, header in enumerate(layout.headers):
        key = header if layout.headers.count(header) == 1 and mask_cards(header) == header else f"#{position + 1}"
        field = layout.field(position)
        examples = [mask_cards(text)[:40] for text in list(dict.fromkeys(layout.sampled(position)))[:3]]
        shown = "?" if key in options.columns else field
        column = MappedColumn(position, mask_cards(header), key, field, shown, examples, choices)
        if position == layout.bare_name and layout.is_bank_file and field in dict(WHOSE_NAME):
            column.is_question, column.choices = True, WHOSE_NAME
            if layout.name_in_doubt(options):
                column.field = column.recognised = ASK
                column.choices = [(ASK, "Choose"), *WHOSE_NAME]
        columns.append(column)
    return columns


def _field_choices(layout: Layout) -> list[tuple[str, str]]:
    return [
        ("", "Leave out"),
        *((name, FIELD_LABELS.get(name, name.replace("_", " "))) for name in fields_of(layout.table)),
    ]
