"""The form for the named lists that rules refer to."""

from typing import Any

from django import forms

from agents.policy.versions import active_policy
from agents.rules.definition import NamedList, digest


def lists_as_typed() -> dict[str, str]:
    return {_box_of(one.name): "\n".join(one.values) for one in active_policy().policy.lists}


def _box_of(name: str) -> str:
    return f"list_{digest(name)}"


def _box(label: str, help_text: str) -> forms.Field:
    return forms.CharField(label=label, help_text=help_text, required=False, widget=forms.Textarea({"rows": 5}))


class ListsForm(forms.Form):
    """Gives `cleaned_data["lists"]`."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.lists = active_policy().policy.lists
        for one in self.lists:
            self.fields[_box_of(one.name)] = _box(one.name, "One value on each line. Empty it to remove the list.")
        self.fields["name"] = forms.CharField(label="Name of a new list", required=False)
        self.fields["values"] = _box("Its values", "One on each line, as pasted from a spreadsheet's column.")
        self.fields["note"] = forms.CharField(label="Why this change", max_length=2000)

    def clean(self) -> None:
        data = self.cleaned_data
        # A list that a colleague added after this form was opened has no box in it, and stays.
        lists = [
            NamedList(name=one.name, values=_lines(data.get(box, "")))
            if (box := _box_of(one.name)) in self.data
            else one
            for one in self.lists
        ]
        lists = [one for one in lists if one.values]
        if data.get("name") or data.get("values"):
            lists.append(NamedList(name=" ".join(data.get("name", "").split()), values=_lines(data.get("values", ""))))
        data["lists"] = tuple(lists)


def _lines(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, (" ".join(line.split()) for line in text.splitlines()))))
