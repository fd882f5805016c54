from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Max, QuerySet, Value
from django.http import HttpRequest

from agents.admin.policy_form import PolicyForm
from agents.admin.policy_layout import Row, Setting, differences, groups_of, shown, signal_groups, values_of
from agents.learning.promotion import retired_by
from agents.models import PolicyVersion
from agents.policy.replaying import replay_policy
from agents.policy.versions import (
    PolicyError,
    activate_policy,
    active_policy,
    policy_of,
    propose_policy,
    why_not_activate,
    withdraw_policy,
)
from agents.rules.wording import rule_words
from cases.admin.history import history_of
from cases.models import Case
from sentry_site.accounts.access import UserRequest
from sentry_site.admin_site.base import Done, ReadOnlyAdmin, ReasonForm, Section, operation
from sentry_site.admin_site.columns import badge, moment_column

Data = dict[str, Any]

REPLAY_SIZES = (200, 1_000)
PROPOSING = "Nothing changes until another admin activates your proposal. Cases already decided keep their verdicts."


class ActivationForm(forms.Form):
    replacing = forms.IntegerField(widget=forms.HiddenInput)


def is_open(row: Any) -> bool:
    return row.version > row.in_force and not row.withdrawn_by


def comparison(row: Any) -> Data:
    """A proposal is compared with the policy that it would replace, and any other version with the one before it."""
    earlier = PolicyVersion.objects.filter(version__lt=row.version, activated_at__isnull=False)
    base = earlier.aggregate(version=Max("version"))["version"]
    return {"replacing": base, "differences": differences(policy_of(base), policy_of(row.version)) if base else []}


def replay(request: HttpRequest, row: PolicyVersion) -> Data:
    size = request.GET.get("replay")
    if size not in [str(one) for one in REPLAY_SIZES]:
        return {"replay_sizes": REPLAY_SIZES, "replayed": None}
    cases = list(Case.objects.exclude(decision=None).order_by("-opened_at")[: int(str(size))])
    changes = replay_policy(policy_of(row.version), cases)
    return {"replay_sizes": REPLAY_SIZES, "replayed": len(cases), "changes": changes}


def readable(setting: Setting, values: Row) -> str | list[list[str]]:
    value = setting.value_in(values)
    if columns := setting.columns:
        return [[shown(column, row[column.name]) for column in columns] for row in value or []]
    return shown(setting, value)


def propose(request: UserRequest, data: Data) -> Done:
    if not differences(active_policy().policy, data["policy"]):
        raise PolicyError("This is the same as the policy in force. Change something first.")
    row = propose_policy(policy=data["policy"], note=data["note"], admin=request.user)
    return Done(f"Version {row.version} awaits a second admin.", subject=row)


def activation(row: Any) -> Data:
    older = PolicyVersion.objects.filter(version__gt=row.in_force, version__lt=row.version, withdrawn_by__isnull=True)
    ended = list(older.order_by("version").values_list("version", flat=True))
    return comparison(row) | {"ended": ended, "retired": retired_by(policy_of(row.version))}


@admin.register(PolicyVersion)
class PolicyAdmin(ReadOnlyAdmin[PolicyVersion]):
    section = Section.POLICY
    about = "Every threshold, list and signal parameter. One admin proposes a version, and another activates it."
    refusals = (PolicyError,)
    change_form_template = "admin/agents/policy.html"
    list_display = ["number", "state", "note", "proposed_by", "proposed", "activated_by", "activated"]
    fields = ["state", "note", "proposed_by", "proposed", "activated_by", "activated"]
    ordering = ["-version"]

    proposed = moment_column("proposed_at", "Proposed")
    activated = moment_column("activated_at", "Activated")

    def get_queryset(self, request: HttpRequest) -> QuerySet[PolicyVersion]:
        return super().get_queryset(request).annotate(in_force=Value(active_policy().version))

    def row_context(self, request: HttpRequest, row: PolicyVersion) -> Data:
        values = values_of(policy_of(row.version))
        sections = [(group, [(each, readable(each, values)) for each in group.settings]) for group in groups_of()]
        return {
            "sections": sections,
            "signals": [
                (group, [(each, readable(each, values)) for each in group.settings]) for group in signal_groups()
            ],
            "rules": [(rule, rule_words(rule)) for rule in policy_of(row.version).rules],
            "lists": policy_of(row.version).lists,
            "is_open": is_open(row),
            **comparison(row),
            **replay(request, row),
            **history_of(row.id),
        }

    @admin.display(description="Version", ordering="version")
    def number(self, row: PolicyVersion) -> str:
        return f"Version {row.version}"

    def state(self, row: Any) -> str:
        if row.version == row.in_force:
            return badge("In force", "good")
        if is_open(row):
            return badge("Awaits a second admin", "warn")
        return badge("Replaced" if row.activated_at else "Withdrawn" if row.withdrawn_by else "Never activated")

    @operation(
        "Propose a change",
        PROPOSING,
        form=PolicyForm,
        on_list=True,
        initial=lambda row: {"policy": active_policy().policy},
        template="admin/agents/propose.html",
    )
    def add(self, request: UserRequest, row: None, data: Data) -> Done:
        return propose(request, data)

    @operation(
        "Activate",
        "Every case investigated from now on is decided under this version.",
        form=ActivationForm,
        when=is_open,
        barred=why_not_activate,
        initial=activation,
        overwrites=False,
        template="admin/agents/activate.html",
    )
    def activate(self, request: UserRequest, row: PolicyVersion, data: Data) -> Done:
        activate_policy(version=row.version, admin=request.user, replacing=data["replacing"])
        return Done(f"Version {row.version} is in force.")

    @operation("Withdraw", "The proposal stays on record, and can never be activated.", form=ReasonForm, when=is_open)
    def withdraw(self, request: UserRequest, row: PolicyVersion, data: Data) -> Done:
        withdraw_policy(version=row.version, reason=data["reason"], admin=request.user)
        return Done(f"Version {row.version} was withdrawn.")

    @operation(
        "Propose from this version",
        PROPOSING,
        form=PolicyForm,
        initial=lambda row: {"policy": policy_of(row.version)},
        template="admin/agents/propose.html",
    )
    def revise(self, request: UserRequest, row: PolicyVersion, data: Data) -> Done:
        return propose(request, data)
