"""A form field for each type that a setting can have."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import zip_longest
from operator import itemgetter
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.template.loader import render_to_string
from msgspec import inspect

from agents.admin.policy_layout import SEQUENCES, Row, Setting, words
from agents.catalogue.signal import signal_classes


def field_for(setting: Setting) -> forms.Field:
    kind = setting.type
    common: dict[str, Any] = {
        "label": setting.title,
        "help_text": setting.description,
        "required": not setting.optional,
    }
    may_be_empty: dict[str, Any] = common | {"required": False}
    if setting.columns:
        return RowsField(setting, **may_be_empty)
    if isinstance(kind, SEQUENCES):
        if "signal" in setting.item.extra:
            return SignalsField(**may_be_empty)
        if choices := _choices(setting.item):
            return forms.MultipleChoiceField(
                choices=[(value, words(value)) for value in choices],
                widget=forms.CheckboxSelectMultiple,
                **may_be_empty,
            )
        return ListField(field_for(setting.item), **common if kind.min_length else may_be_empty)
    if choices := _choices(setting):
        by_text = {str(value): value for value in choices}
        options = [("", "None")] * setting.optional + [(text, words(text)) for text in by_text]
        return forms.TypedChoiceField(choices=options, coerce=by_text.get, empty_value=None, **common)
    match kind:
        case inspect.BoolType():
            return forms.BooleanField(**may_be_empty)
        case inspect.IntType() | inspect.FloatType():
            return _number(kind, common)
        case inspect.DecimalType():
            return forms.DecimalField(min_value=0, max_digits=36, **common)
        case inspect.DateType():
            return forms.DateField(widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"), **common)
        case inspect.StrType():
            return _text(setting, common)
    raise TypeError(f"The policy form has no field for {setting.name}, a {kind}")


def _choices(setting: Setting) -> list[Any]:
    if isinstance(setting.type, inspect.EnumType):
        return [member.value for member in setting.type.cls]
    return list(setting.type.values) if isinstance(setting.type, inspect.LiteralType) else []


def _number(kind: inspect.IntType | inspect.FloatType, common: dict[str, Any]) -> forms.Field:
    def strictly_within(value: float) -> None:
        if value in (kind.gt, kind.lt):
            raise ValidationError(f"Ensure this value is {'greater' if value == kind.gt else 'less'} than {value:g}.")

    low, high = kind.gt if kind.ge is None else kind.ge, kind.lt if kind.le is None else kind.le
    if low is not None and high is not None:
        common["help_text"] = f"{common['help_text']} From {low:,} to {high:,}.".strip()
    field: Any = forms.IntegerField if isinstance(kind, inspect.IntType) else forms.FloatField
    return field(min_value=low, max_value=high, validators=[strictly_within], **common)


def _text(setting: Setting, common: dict[str, Any]) -> forms.Field:
    kind, message = setting.type, f"“%(value)s” is not a {setting.title.lower()}."

    def is_known(value: str) -> None:
        if "known" in setting.extra and not setting.extra["known"](value):
            raise ValidationError(message, params={"value": value})

    check = is_known if "known" in setting.extra else RegexValidator(kind.pattern or "", message)
    common["required"] &= bool(kind.min_length or kind.pattern)
    return forms.CharField(
        min_length=kind.min_length,
        max_length=kind.max_length,
        validators=[check],
        empty_value=None if setting.optional else "",
        **common,
    )


class SignalsField(forms.MultipleChoiceField):
    widget = forms.CheckboxSelectMultiple

    def __init__(self, **kwargs: Any) -> None:
        titles = [(code, signal.title) for code, signal in signal_classes().items()]
        super().__init__(choices=sorted(titles, key=itemgetter(1)), **kwargs)


class ListField(forms.CharField):
    """Values separated by commas."""

    def __init__(self, item: forms.Field, *, help_text: str, **kwargs: Any) -> None:
        self.item = item
        hint = f"{help_text} Separate them with commas.".strip()
        super().__init__(widget=forms.Textarea({"rows": 2}), help_text=hint, **kwargs)

    def prepare_value(self, value: Any) -> Any:
        return ", ".join(map(str, value)) if isinstance(value, list | tuple) else value

    def clean(self, value: Any) -> list[Any]:
        items = filter(None, map(str.strip, re.split(r"[,\n]", super().clean(value))))
        return list(dict.fromkeys(map(self.item.clean, items)))


class RowsWidget(forms.Widget):
    """A table. Every row's inputs have the same names, so rows come and go in the browser without renumbering."""

    template_name = "admin/agents/rows.html"
    use_fieldset = True

    def __init__(self, columns: Mapping[str, forms.Field]) -> None:
        super().__init__()
        self.columns = columns

    def value_from_datadict(self, data: Any, files: Any, name: str) -> list[Row]:
        cells = zip_longest(*(data.getlist(f"{name}-{column}") for column in self.columns), fillvalue="")
        return [dict(zip(self.columns, row, strict=True)) for row in cells if any(map(str.strip, row))]

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> Any:
        rows = [list(self._cells(name, row)) for row in value or []]
        return render_to_string(
            self.template_name, {"columns": self.columns.values(), "rows": rows, "blank": list(self._cells(name, {}))}
        )

    def _cells(self, name: str, row: Row) -> Iterator[str]:
        for column, field in self.columns.items():
            yield field.widget.render(
                f"{name}-{column}", field.prepare_value(row.get(column)), {"aria-label": field.label}
            )


class RowsField(forms.Field):
    def __init__(self, table: Setting, **kwargs: Any) -> None:
        self.is_mapping = isinstance(table.type, inspect.DictType)
        self.columns = {column.name: field_for(column) for column in table.columns}
        super().__init__(widget=RowsWidget(self.columns), **kwargs)

    def clean(self, value: list[Row]) -> list[Row] | dict[str, Any]:
        rows: list[Row] = [{} for _ in value]
        problems = []
        for number, (row, given) in enumerate(zip(rows, value, strict=True), start=1):
            for name, field in self.columns.items():
                try:
                    row[name] = field.clean(given[name])
                except ValidationError as error:
                    which = next(iter(given.values())) or f"Row {number}"
                    problems.append(f"{which}, {str(field.label).lower()}: {' '.join(error.messages)}")
        if self.is_mapping:
            counts = Counter(row["key"] for row in rows if "key" in row)
            problems += [f"{key} is given more than once." for key, count in counts.items() if count > 1]
        if problems:
            raise ValidationError(problems)
        return {row["key"]: row["value"] for row in rows} if self.is_mapping else rows
