from django.urls import URLPattern, URLResolver, include, path, register_converter
from django.urls.converters import StringConverter

from review import api
from review.audit import views as audit
from review.dashboard import views as dashboard
from review.investigations import api as investigations_api
from review.notices import views as notices
from review.requests import views as requests
from review.search import views as search
from review.views import (
    actions,
    case,
    case_list,
    customer,
    home,
    investigation,
    investigation_actions,
    new_case,
    queue,
    tabs,
    transactions,
)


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
    path("all-notes", case.notes, name="notes"),
    path("trail", audit.of_case, name="trail"),
    path("node", tabs.node, name="node"),
    path("claim", actions.claim, name="claim"),
    path("release", actions.release, name="release"),
    path("assign", actions.assign, name="assign"),
    path("route", actions.route, name="route"),
    path("check-quality", actions.check_quality, name="check-quality"),
    path("skip", actions.skip, name="skip"),
    path("decide", actions.decide, name="decide"),
    path("confirm", actions.confirm, name="confirm"),
    path("review-blind", actions.review_blind, name="review-blind"),
    path("unblind", actions.unblind, name="unblind"),
    path("override", actions.override, name="override"),
    path("reopen", actions.reopen, name="reopen"),
    path("ask", actions.ask, name="ask"),
    path("notes", actions.note, name="note"),
    path("related", investigation.related_to_case, name="related"),
    path("investigate", investigation_actions.investigate, name="investigate"),
]

on_an_investigation = [
    path("network", investigation.network, name="investigation-network"),
    path("node", investigation.node, name="investigation-node"),
    path("timeline", investigation.timeline, name="investigation-timeline"),
    path("activity", investigation.activity, name="investigation-activity"),
    path("history", investigation.history, name="investigation-history"),
    path("trail", audit.of_investigation, name="investigation-trail"),
    path("related", investigation.related, name="investigation-related"),
    path("all-notes", investigation.notes, name="investigation-notes"),
    path("attachments/<int:sequence>", investigation.attachment, name="investigation-attachment"),
    path("gather", investigation_actions.gather, name="investigation-gather"),
    path("gather-node", investigation_actions.gather_node, name="investigation-gather-node"),
    path("gather-added", investigation_actions.gather_added, name="investigation-gather-added"),
    path("remove", investigation_actions.remove, name="investigation-remove"),
    path("split", investigation_actions.split, name="investigation-split"),
    path("merge", investigation_actions.merge, name="investigation-merge"),
    path("rename", investigation_actions.rename, name="investigation-rename"),
    path("assign", investigation_actions.assign, name="investigation-assign"),
    path("role", investigation_actions.set_role, name="investigation-role"),
    path("missing-roles", investigation_actions.set_missing_roles, name="investigation-missing-roles"),
    path("confirm-roles", investigation_actions.confirm_roles, name="investigation-confirm-roles"),
    path("notes", investigation_actions.note, name="investigation-note"),
    path("skip", investigation_actions.skip, name="investigation-skip"),
    path("decide", investigation_actions.decide, name="investigation-decide"),
    path("confirm", investigation_actions.confirm, name="investigation-confirm"),
    path("reopen", investigation_actions.reopen, name="investigation-reopen"),
]

urlpatterns: list[URLPattern | URLResolver] = [
    path("", home.home, name="home"),
    path("queue", queue.queue, name="queue"),
    path("queue/next", queue.take_next, name="next"),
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
    path("cases/verify_trail.py", audit.verifier, name="verifier"),
    path("cases/<uuid:case_id>", case.page, name="case"),
    path("cases/<uuid:case_id>/", include(on_a_case)),
    path("cases/new", new_case.new_case, name="new-case"),
    path("ledger/account-choices", new_case.account_choices, name="account-choices"),
    path("investigations", investigation.investigations, name="investigations"),
    path("investigations/<uuid:investigation_id>", investigation.page, name="investigation"),
    path("investigations/<uuid:investigation_id>/", include(on_an_investigation)),
    path("customers/<ledger_id:customer_id>", customer.customer, name="customer"),
    path("ledger/accounts/<ledger_id:account_id>", customer.account, name="account"),
    path("ledger/transactions", transactions.table, name="transactions"),
    path("ledger/transactions.csv", transactions.export, name="export"),
    path("api/review-queue", api.Queue.as_view(), name="api-queue"),
    path("api/review-queue/<str:case_id>", api.Review.as_view(), name="api-review"),
    path("api/investigations", investigations_api.Investigations.as_view(), name="api-investigations"),
    path("api/investigations/<str:investigation_id>", investigations_api.OneInvestigation.as_view()),
    path("api/investigations/<str:investigation_id>/trace", investigations_api.InvestigationTrace.as_view()),
]
