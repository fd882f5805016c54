"""The Rules pages: what is in force, the drafts, and proposing one."""

from collections.abc import Callable
from typing import Any

import msgspec
from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path
from msgspec.structs import replace

from agents.admin import rules_builder, rules_in_force
from agents.admin.policy import PROPOSING, propose
from agents.admin.policy_layout import differences
from agents.admin.rules_lists import ListsForm, lists_as_typed
from agents.models import PolicyVersion, RuleDraft
from agents.policy.policy import Policy
from agents.policy.versions import PolicyError, active_policy, validated
from agents.rules.definition import Rule
from agents.rules.drafts import rule_from, with_rule
from agents.rules.jobs import stop_test
from agents.rules.starters import STARTERS
from agents.rules.wording import rule_words
from cases.exports.lists import Columns
from sentry_site.accounts.access import UserRequest, requires
from sentry_site.accounts.roles import Permission
from sentry_site.admin_site.base import Done, ReadOnlyAdmin, Section, can, operation
from sentry_site.admin_site.columns import badge, moment_column
from sentry_site.models import User
from sentry_site.presentation.filters import actor

Data = dict[str, Any]


class ProposalForm(forms.Form):
    note = forms.CharField(
        label="Why this change",
        max_length=2000,
        widget=forms.Textarea({"rows": 3}),
        help_text="For the admin who activates it, and for whoever audits it later.",
    )


def proposed_policy(draft: RuleDraft, *, removing: bool = False) -> Policy:
    replaced = msgspec.convert(draft.replaces, Rule | None)
    return validated(with_rule(active_policy().policy, None if removing else rule_from(draft.content), replaced))


def proposal(draft: RuleDraft, *, removing: bool = False) -> Data:
    active = active_policy()
    try:
        changes = differences(active.policy, proposed_policy(draft, removing=removing))
    except PolicyError as error:
        return {"refusal": str(error)}
    waiting = PolicyVersion.objects.filter(version__gt=active.version, withdrawn_by=None).order_by("version")
    return {
        "replacing": active.version,
        "differences": changes,
        "waiting": list(waiting),
        "tested": "" if removing else rules_builder.test_in_words(draft),
    }


def anothers(user: User, draft: RuleDraft) -> str | None:
    return None if draft.author == user.actor else "This is a colleague's draft."


@admin.register(RuleDraft)
class RuleAdmin(ReadOnlyAdmin[RuleDraft]):
    section = Section.POLICY
    about = "The bank's own rules. Build one, test it on history, and propose it. A second admin makes it live."
    refusals = (PolicyError,)
    change_list_template = "admin/agents/rules/list.html"
    change_form_template = "admin/agents/rules/draft.html"
    list_display = ["draft", "state", "by", "changed"]
    fields = ["state", "by", "changed"]
    ordering = ["-changed_at"]

    changed = moment_column("changed_at", "Changed")

    @admin.display(description="Draft")
    def draft(self, row: RuleDraft) -> str:
        return str(row)

    def by(self, row: RuleDraft) -> str:
        return actor(row.author)

    def state(self, row: RuleDraft) -> str:
        if row.proposed_as:
            return badge(f"Proposed as version {row.proposed_as}", "warn")
        return badge("A change" if row.replaces else "New")

    def get_queryset(self, request: HttpRequest) -> QuerySet[RuleDraft]:
        """A draft that has gone into force is a draft no more."""
        activated = PolicyVersion.objects.exclude(activated_at=None).values("version")
        return super().get_queryset(request).exclude(proposed_as__in=activated)

    def get_urls(self) -> list[URLPattern]:
        pages: list[tuple[str, Callable[..., HttpResponse], Permission]] = [
            ("start/", rules_builder.start, Permission.GOVERN),
            ("<uuid:draft_id>/build/", rules_builder.build, Permission.GOVERN),
            ("<uuid:draft_id>/test/", rules_builder.history_test, Permission.VIEW_GOVERNANCE),
            ("in-force/", rules_in_force.rule, Permission.VIEW_GOVERNANCE),
            ("hits/<int:hit_id>/", rules_in_force.hit, Permission.VIEW_GOVERNANCE),
        ]
        own = [
            path(route, requires(permission)(self.admin_site.admin_view(view)), name=f"rules_{view.__name__}")
            for route, view, permission in pages
        ]
        return own + super().get_urls()

    def changelist_view(self, request: HttpRequest, extra_context: Data | None = None) -> HttpResponse:
        policy = active_policy().policy
        own = {"rules": rules_in_force.summaries(policy), "lists": policy.lists, "starters": STARTERS}
        return super().changelist_view(request, own | {"may_build": can(request, Permission.GOVERN)})

    def listed(self) -> tuple[list[Rule], Columns]:
        """For the export: the rules in the policy, and not the drafts."""
        columns: Columns = {"rule": "name", "state": "state", "purpose": "purpose", "in_words": rule_words}
        return list(active_policy().policy.rules), columns

    def render_change_form(self, request: Any, context: Data, *args: Any, **kwargs: Any) -> Any:
        if can(request, Permission.GOVERN) and not anothers(request.user, context["original"]):
            return redirect("admin:rules_build", context["original"].id)
        return super().render_change_form(request, context, *args, **kwargs)

    def row_context(self, request: HttpRequest, row: RuleDraft) -> Data:
        return rules_builder.reading(row) | rules_builder.test_context(row)

    @operation("Edit named lists", PROPOSING, form=ListsForm, on_list=True, initial=lambda row: lists_as_typed())
    def lists(self, request: UserRequest, row: None, data: Data) -> Done:
        return propose(request, data | {"policy": validated(replace(active_policy().policy, lists=data["lists"]))})

    @operation(
        "Propose",
        PROPOSING,
        form=ProposalForm,
        barred=anothers,
        initial=proposal,
        overwrites=False,
        template="admin/agents/rules/propose.html",
    )
    def submit(self, request: UserRequest, row: RuleDraft, data: Data) -> Done:
        note = f"{data['note']} {rules_builder.test_in_words(row)}"
        return self._propose(request, row, proposed_policy(row), note)

    @operation(
        "Propose to remove the rule",
        PROPOSING,
        form=ProposalForm,
        when=lambda row: row.replaces,
        barred=anothers,
        initial=lambda row: proposal(row, removing=True),
        overwrites=False,
        template="admin/agents/rules/propose.html",
    )
    def remove(self, request: UserRequest, row: RuleDraft, data: Data) -> Done:
        return self._propose(request, row, proposed_policy(row, removing=True), data["note"])

    @operation("Discard the draft", "The draft and its test are deleted. The policy stays as it is.")
    def discard(self, request: UserRequest, row: RuleDraft, data: Data) -> Done:
        stop_test(row)
        RuleDraft.objects.filter(id=row.id).delete()
        return Done("The draft was discarded.")

    def _propose(self, request: UserRequest, draft: RuleDraft, policy: Policy, note: str) -> Done:
        if why := anothers(request.user, draft):
            raise PolicyError(why)
        done = propose(request, {"policy": policy, "note": note})
        assert isinstance(done.subject, PolicyVersion)
        RuleDraft.objects.filter(id=draft.id).update(proposed_as=done.subject.version)
        return done
