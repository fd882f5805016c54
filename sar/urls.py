from django.urls import include, path

from sar.search import views as search
from sar.views import acknowledgement, facts, lists, report, sentences, steps, transactions

app_name = "sar"
of_a_report = [
    path("progress", report.progress, name="progress"),
    path("graph", report.graph, name="graph"),
    path("filing", report.filing, name="filing"),
    path("transactions", transactions.transactions, name="transactions"),
    path("analysis", report.analysis, name="analysis"),
    path("history", report.history, name="history"),
    path("sentences/<slug:key>", sentences.evidence, name="evidence"),
    path("sentences/<slug:key>/edit", sentences.edit, name="edit"),
    path("sentences/<slug:key>/recheck", sentences.recheck, name="recheck"),
    path("sentences/<slug:key>/attest", sentences.attest, name="attest"),
    path("sentences/<slug:key>/overrule", sentences.overrule, name="overrule"),
    path("sentences/<slug:key>/reword", sentences.reword, name="reword"),
    path("sentences/<slug:key>/fact", facts.insert_fact, name="insert_fact"),
    path("approve", steps.approve, name="approve"),
    path("steps/<slug:name>", steps.step, name="step"),
    path("export.<slug:extension>", steps.download, name="download"),
]
urlpatterns = [
    path("search", search.page, name="search"),
    path("reports", lists.reports, name="reports"),
    path("reports/acknowledgement", acknowledgement.upload, name="acknowledgement"),
    path("reports/acknowledgement/confirm", acknowledgement.confirm, name="confirm_acknowledgement"),
    path("reports/batch.<slug:extension>", steps.batch, name="batch"),
    path("reports/cases/<uuid:case_id>/draft", steps.start, name="start"),
    path("reports/cases/<uuid:case_id>/not-to-file", steps.not_to_file, name="not_to_file"),
    path("reports/<uuid:report_id>", report.report, name="report"),
    path("reports/<uuid:report_id>/", include(of_a_report)),
]
