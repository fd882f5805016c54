"""The page on which a newcomer submits a synthetic alert and watches the panel work."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from cases.models import Case
from evaluation.backtesting.truth import Label
from evaluation.bank.demo import DemoCaseRefusedError, submit_demo_cases
from evaluation.bank.matters import MATTERS
from evaluation.models import BankCase
from review.queue.selectors import blind_to
from sentry_site.accounts.access import UserRequest, requires
from sentry_site.accounts.roles import Permission

GROUPS = {
    Label.FRAUD: ("Fraud and laundering", "The panel should decline these, or escalate them."),
    Label.LEGITIMATE: ("Innocent look-alikes", "These trip the same monitor. The panel should approve them."),
    Label.AMBIGUOUS: ("Too close to call", "The ledger cannot settle these. The panel should escalate them."),
}


@requires(Permission.VIEW_CASES)
@require_safe
def demo(request: UserRequest) -> HttpResponse:
    held_back = BankCase.objects.filter(held_back=True).select_related("case").order_by("scenario")
    cases = list(held_back.annotate(blind=blind_to(request.user, "case")))
    groups = [(*words, [case for case in cases if case.label == label]) for label, words in GROUPS.items()]
    # The latest alert of each has the most to show.
    matters = (
        BankCase.objects.filter(scenario__in=MATTERS).order_by("scenario", "-case__raised_at").distinct("scenario")
    )
    context = {"groups": groups if cases else [], "matters": matters.select_related("case")}
    return render(request, "evaluation/demo.html", context)


@requires(Permission.DECIDE_CASES)
@require_POST
def submit(request: UserRequest, alert: str) -> HttpResponse:
    try:
        [case_id] = submit_demo_cases([get_object_or_404(BankCase, alert=alert)], actor=request.user.actor)
    except DemoCaseRefusedError as error:
        messages.error(request, str(error))
        return redirect("evaluation:demo")
    return redirect(Case(id=case_id))
