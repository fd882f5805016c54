from django.urls import path, re_path

from evaluation import api
from evaluation.views import demo, runs

app_name = "evaluation"
urlpatterns = [
    path("demo", demo.demo, name="demo"),
    path("demo/<slug:alert>", demo.submit, name="submit-demo"),
    path("evaluation", runs.index, name="runs"),
    path("evaluation/start", runs.start, name="start"),
    path("evaluation/<int:run_id>", runs.report, name="run"),
    path("evaluation/<int:run_id>.md", runs.export, {"suffix": "md"}, name="markdown"),
    path("evaluation/<int:run_id>.json", runs.export, {"suffix": "json"}, name="json"),
    path("evaluation/<int:run_id>/cases", runs.cases, name="cases"),
    path("evaluation/<int:run_id>/cases/<int:result_id>", runs.case, name="case"),
    path("api/case-bank", api.CaseBank.as_view(), name="api-bank"),
    path("api/eval/report", api.EvaluationReport.as_view(), name="api-report"),
    path("api/eval/cases", api.EvaluationCases.as_view(), name="api-cases"),
    # An alert's id is any text but NUL, slashes included.
    re_path(r"^api/eval/cases/(?P<alert>[^\x00]+)$", api.EvaluationCase.as_view(), name="api-case"),
]
