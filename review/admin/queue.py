"""Review from the admin. The actions and the evidence panel are the workbench's own."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import format_html

from agents.catalogue.typology import typology_choices
from cases.admin.history import history_of
from cases.lifecycle.events import FindingMade, VerdictReached
from cases.lifecycle.findings import Specialist
from cases.log.reading import of_kind, read, read_kind
from review.actions import decisions
from review.actions.guards import TEXT_LIMIT, ReviewError, is_waiting, require_fit, require_free
from review.actions.reanalysis import ask_specialists
from review.events import Action, DecisionProposed
from review.models import OPEN_NEEDS, Need, QueueItem
from review.queue.selectors import ORDERS
from review.search.cases import matching
from sentry_site.accounts.access import UserRequest
from sentry_site.accounts.roles import Permission
from sentry_site.admin_site.base import Done, ReadOnlyAdmin, Section, operation
from sentry_site.admin_site.columns import badge, moment
from sentry_site.models import User
from sentry_site.presentation.filters import money, risk

Data = dict[str, Any]


def words_field(*, required: bool = True) -> forms.CharField:
    # The action checks the length, once line breaks count as one character each.
    box = forms.Textarea({"rows": 3, "autofocus": True, "maxlength": TEXT_LIMIT})
    return forms.CharField(required=required, widget=box)


class JudgementForm(forms.Form):
    reason = words_field()


class DeclineForm(JudgementForm):
    typology = forms.ChoiceField(choices=[("", "Not stated"), *typology_choices()], required=False)


class RemarkForm(forms.Form):
    remark = words_field(required=False)
    proposal = forms.IntegerField(required=False, widget=forms.HiddenInput)


class QuestionForm(forms.Form):
    specialists = forms.TypedMultipleChoiceField(
        choices=[(each.value, each.label) for each in Specialist],
        coerce=Specialist,
        widget=forms.CheckboxSelectMultiple,
    )
    question = words_field(required=False)


class NeedFilter(admin.SimpleListFilter):
    title, parameter_name = "needs", "need"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(Need.DECISION, "A decision"), (Need.CONFIRMATION, "Confirmation")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[QueueItem]) -> QuerySet[QueueItem]:
        return queryset.filter(need=self.value()) if self.value() else queryset


def awaiting(need: Need) -> Data:
    return {"permission": Permission.DECIDE_CASES, "when": lambda item: item.need == need, "barred": why_not}


def why_not(user: User, item: QueueItem) -> str | None:
    try:
        require_fit(item, user)
        require_free(item, user)
    except ReviewError as refusal:
        return str(refusal)
    return None


def proposal_of(item: QueueItem) -> Data:
    proposed = read_kind(DecisionProposed, [item.pk])[-1]
    return {"proposal": proposed.sequence, "proposed": proposed.payload}


@admin.register(QueueItem)
class QueueAdmin(ReadOnlyAdmin[QueueItem]):
    section = Section.REVIEW
    title = "Review queue"
    about = "The cases that wait for a person, with their findings and evidence."
    refusals = (ReviewError,)
    change_form_template = "admin/review/case.html"
    list_display = ["reference", "score", "subject", "sum", "why", "standing", "due"]
    fields = ["score", "subject", "sum", "standing", "due", "workbench"]
    list_filter = [NeedFilter]
    search_fields = ["party"]
    search_help_text = "Case, name, account or transaction"
    ordering = ["need", *ORDERS["risk"]]  # as the index is, so that a long queue is never sorted

    def get_queryset(self, request: HttpRequest) -> QuerySet[QueueItem]:
        # Whoever can open the admin can see verdicts, and so cannot review blind.
        return super().get_queryset(request).filter(need__in=OPEN_NEEDS).select_related("case")

    def get_search_results(self, request: HttpRequest, items: QuerySet[QueueItem], term: str) -> tuple[Any, bool]:
        return items.filter(matching(term.strip(), through="case__")) if term else items, False

    def row_context(self, request: HttpRequest, row: QueueItem) -> Data:
        events = read(row.pk)
        return {
            "verdict": of_kind(VerdictReached, events)[-1].payload,
            "proposal": of_kind(DecisionProposed, events)[-1].payload if row.need == Need.CONFIRMATION else None,
            "findings": of_kind(FindingMade, events),
            **history_of(row.pk),
        }

    @admin.display(description="Case")
    def reference(self, item: QueueItem) -> str:
        return item.case.reference

    @admin.display(description="Risk", ordering="risk")
    def score(self, item: QueueItem) -> str:
        return risk(item.case.risk)

    def subject(self, item: QueueItem) -> str:
        name = item.case.customer_name or f"Account {item.case.account}"
        return format_html("{} {}", name, badge("Synthetic")) if item.case.synthetic else name

    @admin.display(description="Amount", ordering="size")
    def sum(self, item: QueueItem) -> str:
        return money(item.case.amount, item.case.currency)

    def why(self, item: QueueItem) -> str:
        return item.case.headline

    @admin.display(description="State")
    def standing(self, item: QueueItem) -> str:
        return badge(f"Claimed by {item.holder}", "info") if item.holder else badge(item.get_need_display())

    @admin.display(ordering="due_at")
    def due(self, item: QueueItem) -> str:
        return format_html("{} {}", moment(item.due_at), badge("Overdue", "bad") if item.overdue else "")

    @admin.display(description="Full case")
    def workbench(self, item: QueueItem) -> str:
        return format_html('<a href="{}">Open in the workbench</a>', item.case.get_absolute_url())

    @operation("Not suspicious", "Closes the case as legitimate.", form=JudgementForm, **awaiting(Need.DECISION))
    def approve(self, request: UserRequest, item: QueueItem, data: Data) -> Done:
        return self._decide(request, item, Action.APPROVE, data)

    @operation("Suspicious", "Closes the case as fraud or laundering.", form=DeclineForm, **awaiting(Need.DECISION))
    def decline(self, request: UserRequest, item: QueueItem, data: Data) -> Done:
        return self._decide(request, item, Action.DECLINE, data)

    @operation(
        "Confirm",
        "Makes the proposed decision final.",
        form=RemarkForm,
        initial=proposal_of,
        template="admin/review/confirm.html",
        **awaiting(Need.CONFIRMATION),
    )
    def confirm(self, request: UserRequest, item: QueueItem, data: Data) -> Done:
        decisions.confirm_decision(case_id=item.pk, reviewer=request.user, **data)
        return Done(f"The decision on {item} is confirmed.")

    @operation("Send back", "Returns the case to its proposer.", form=JudgementForm, **awaiting(Need.CONFIRMATION))
    def send_back(self, request: UserRequest, item: QueueItem, data: Data) -> Done:
        decisions.return_proposal(case_id=item.pk, reviewer=request.user, **data)
        return Done(f"{item} needs a decision again.")

    @operation(
        "Re-run analysis", "Each looks again, on today's ledger.", form=QuestionForm, permission=Permission.DECIDE_CASES
    )
    def request_detail(self, request: UserRequest, item: QueueItem, data: Data) -> Done:
        ask_specialists(case_id=item.pk, reviewer=request.user, **data)
        return Done("The new findings will be added below. Reload in a moment.")

    def _decide(self, request: UserRequest, item: QueueItem, action: Action, data: Data) -> Done:
        case = decisions.decide_case(case_id=item.pk, action=action, reviewer=request.user, **data)
        if is_waiting(case):
            return Done(f"{case} now needs a second person to confirm.")
        return Done(f"{case} is closed as {action.conclusion}.")
