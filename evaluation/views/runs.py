"""Evaluation reports, and the cases behind their figures."""

from django import forms
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from cases.exports.lists import Columns, export_list
from cases.lifecycle.events import FindingMade, VerdictReached
from cases.models import Decision
from evaluation.backtesting import runs
from evaluation.backtesting.truth import Label
from evaluation.bank.scenarios import DESCRIPTIONS
from evaluation.models import Run
from evaluation.report.charts import charts
from evaluation.report.figures import specialist_named
from evaluation.report.markdown import as_markdown
from evaluation.report.tables import tables
from sentry_site.accounts.access import UserRequest, requires
from sentry_site.accounts.roles import Permission
from sentry_site.presentation.responses import download

ANY = [("", "Any")]
RUN_COLUMNS: Columns = {
    "run": "id",
    "made_at": "made_at",
    **{name: f"report.setting.{name}" for name in ("source", "policy", "scoring")},
    "alerts": "report.overall.cases",
    **{name: f"report.overall.{name}.share" for name in ("escalated", "missed", "wrongly_declined")},
    "average_precision": "report.ranking.average_precision",
}
CASE_COLUMNS: Columns = {
    name: name
    for name in ("alert", "label", "decision", "risk", "confidence", "category", "difficulty", "rule", "headline")
}


class NewRunForm(forms.Form):
    seed = forms.IntegerField(initial=1, min_value=0, max_value=10**9)
    cases = forms.IntegerField(initial=1000, min_value=50, max_value=5000)


class CaseFilterForm(forms.Form):
    label = forms.ChoiceField(
        label="Answer", required=False, choices=ANY + [(label, label.capitalize()) for label in Label]
    )
    decision = forms.ChoiceField(required=False, choices=ANY + Decision.choices)
    category = forms.CharField(required=False)
    difficulty = forms.CharField(required=False)
    rule = forms.CharField(required=False)
    wrong = forms.BooleanField(label="Wrong decisions only", required=False)


def _index(request: UserRequest, form: NewRunForm, status: int = 200) -> HttpResponse:
    context = {
        "page": Paginator(Run.objects.order_by("-id"), 20).get_page(request.GET.get("page")),
        "form": form,
        "waiting": runs.run_is_waiting(),
        "failed": runs.run_has_failed(),
    }
    return render(request, "evaluation/runs.html", context, status=status)


@requires(Permission.VIEW_GOVERNANCE)
def index(request: UserRequest) -> HttpResponse:
    if request.method == "POST":
        return export_list(request, "evaluations", Run.objects.order_by("-id"), RUN_COLUMNS)
    return _index(request, NewRunForm())


@requires(Permission.GOVERN)
@require_POST
def start(request: UserRequest) -> HttpResponse:
    form = NewRunForm(request.POST)
    if not form.is_valid():
        return _index(request, form, status=422)
    runs.request_run(**form.cleaned_data)
    return redirect("evaluation:runs")


@requires(Permission.VIEW_GOVERNANCE)
@require_safe
def report(request: UserRequest, run_id: int) -> HttpResponse:
    run = get_object_or_404(Run, pk=run_id)
    context = {"run": run, "report": run.report, "tables": list(tables(run.report)), "charts": [*charts(run.report)]}
    return render(request, "evaluation/report.html", context)


@requires(Permission.VIEW_GOVERNANCE)
@require_safe
def export(request: UserRequest, run_id: int, suffix: str) -> HttpResponse:
    figures, name = get_object_or_404(Run, pk=run_id).report, f"evaluation-{run_id}.{suffix}"
    if suffix == "md":
        return download(as_markdown(figures), name, "text/markdown; charset=utf-8")
    return download(figures.as_json(), name, "application/json")


@requires(Permission.VIEW_GOVERNANCE)
def cases(request: UserRequest, run_id: int) -> HttpResponse:
    run, form = get_object_or_404(Run, pk=run_id), CaseFilterForm(request.GET)
    found = runs.cases_of(run, **form.cleaned_data) if form.is_valid() else run.cases.none()
    found = found.order_by("-risk", "alert")
    if request.method == "POST":
        return export_list(request, f"cases of evaluation {run.pk}", found.defer("trace"), CASE_COLUMNS, filters=form)
    page = Paginator(found, 50).get_page(request.GET.get("page"))
    return render(request, "evaluation/cases.html", {"run": run, "form": form, "page": page, "kept": runs.KEPT_RUNS})


@requires(Permission.VIEW_GOVERNANCE)
@require_safe
def case(request: UserRequest, run_id: int, result_id: int) -> HttpResponse:
    run = get_object_or_404(Run, pk=run_id)
    result = get_object_or_404(run.cases, pk=result_id)
    trace = [event.payload for event in result.events]
    context = {
        "run": run,
        "result": result,
        "story": DESCRIPTIONS.get(result.category) if run.report.setting.synthetic else None,
        "findings": [payload.finding for payload in trace if isinstance(payload, FindingMade)],
        "verdicts": [payload.verdict for payload in trace if isinstance(payload, VerdictReached)],
        "trace": trace,
        "ablated": [
            (specialist_named(name), Decision(other["decision"]), other["risk"])
            for name, other in sorted(result.ablated.items())
        ],
    }
    return render(request, "evaluation/case.html", context)
