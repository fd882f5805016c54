from collections.abc import Iterator
from copy import deepcopy
from typing import Any

import msgspec
from django import forms

from agents.admin.policy_fields import field_for
from agents.admin.policy_layout import Row, SettingGroup, groups_of, signal_group, values_of
from agents.policy.policy import Policy


class PolicyForm(forms.Form):
    """Starts from `initial["policy"]`, and gives `cleaned_data["policy"]`.

    With `initial["signal"]`, only that signal is shown.
    """

    note = forms.CharField(
        label="Why this change",
        max_length=2000,
        widget=forms.Textarea({"rows": 2}),
        help_text="For the admin who activates it, and for whoever audits it later.",
    )

    def __init__(self, *args: Any, initial: dict[str, Any]) -> None:
        super().__init__(*args)
        self.policy_type: type[Policy] = type(initial["policy"])
        self.groups = [signal_group(initial["signal"])] if "signal" in initial else groups_of(self.policy_type)
        self.values = values = values_of(initial["policy"])
        for group in self.groups:
            for setting in group.settings:
                self.fields[setting.name] = field_for(setting)
                self.initial[setting.name] = setting.value_in(values)

    def sections(self) -> Iterator[tuple[SettingGroup, list[forms.BoundField]]]:
        return ((group, [self[setting.name] for setting in group.settings]) for group in self.groups)

    def clean(self) -> None:
        if self.errors:
            return
        values: Row = deepcopy(self.values)
        for group in self.groups:
            for setting in group.settings:
                section = values
                for name in setting.path[:-1]:
                    section = section[name]
                section[setting.path[-1]] = self.cleaned_data[setting.name]
        try:
            self.cleaned_data["policy"] = msgspec.convert(values, self.policy_type)
        except msgspec.ValidationError as error:
            # What is left to fail here is a section's own check of how its settings fit together.
            raise forms.ValidationError(f"{str(error).partition(' - at `')[0]}.") from error
