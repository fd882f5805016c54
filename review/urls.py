from django.urls import URLPattern, URLResolver, include, path, register_converter
from django.urls.converters import StringConverter

from review import api
from review.dashboard import views as dashboard
from review.notices import views as notices
from review.requests import views as requests
from review.search import views as search
from review.views import actions, case, case_list, customer, lists, tabs, transactions


class LedgerId(StringConverter):
    """Ids come from other systems, and may hold anything that PostgreSQL can store."""

    regex = "[^\\x00]+"


register_converter(LedgerId, "ledger_id")
app_name = "review"

on_a_case = [
    path("tabs/<slug:name>", case.tab, name="tab"),
    path("reasons/<int:sequence>/<int:index>", case.reason, name="reason"),
    path("evidence/<slug:ref>", case.evidence, name="evidence"),
    path("files/<int:sequence>", case.attachment, name="attachment"),
    path("trail", case.trail, name="trail"),
    path("node", tabs.node, name="node"),
    path("claim", actions.claim, name="claim"),
    path("release", actions.release, name="release"),
    path("assign", actions.assign, name="assign"),
    path("skip", actions.skip, name="skip"),
    path("decide", actions.decide, name="decide"),
    path("confirm", actions.confirm, name="confirm"),
    path("review-blind", actions.review_blind, name="review-blind"),
    path("unblind", actions.unblind, name="unblind"),
    path("override", actions.override, name="override"),
    path("reopen", actions.reopen, name="reopen"),
    path("ask", actions.ask, name="ask"),
    path("notes", actions.note, name="note"),
]

urlpatterns: list[URLPattern | URLResolver] = [
    path("", lists.home, name="home"),
    path("queue", lists.queue, name="queue"),
    path("queue/next", actions.take_next, name="next"),
    path("dashboard", dashboard.dashboard, name="dashboard"),
    path("dashboard/decisions", dashboard.decisions, name="decisions"),
    path("dashboard/report.pdf", dashboard.monthly_report, name="monthly-report"),
    path("find", search.find, name="find"),
    path("notices", notices.listing, name="notices"),
    path("notices/unread", notices.unread, name="notices-unread"),
    path("notices/read", notices.mark_read, name="notices-read"),
    path("notices/<int:notice_id>", notices.follow, name="notice"),
    path("requests", requests.listing, name="requests"),
    path("requests/about/<uuid:subject_id>", requests.ask, name="request"),
    path("requests/<uuid:request_id>/close", requests.close, name="close-request"),
    path("cases", case_list.cases, name="cases"),
    path("cases/verify_trail.py", case.verifier, name="verifier"),
    path("cases/<uuid:case_id>", case.page, name="case"),
    path("cases/<uuid:case_id>/", include(on_a_case)),
    path("customers/<ledger_id:customer_id>", customer.customer, name="customer"),
    path("ledger/accounts/<ledger_id:account_id>", customer.account, name="account"),
    path("ledger/transactions", transactions.table, name="transactions"),
    path("ledger/transactions.csv", transactions.export, name="export"),
    path("api/review-queue", api.Queue.as_view(), name="api-queue"),
    path("api/review-queue/<str:case_id>", api.Review.as_view(), name="api-review"),
]
