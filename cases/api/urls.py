from django.urls import path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from cases.api import views
from sentry_site.accounts.access import public

urlpatterns = [
    path("cases", views.Cases.as_view(), name="api-cases"),
    path("cases/batch", views.Batch.as_view(), name="api-batch"),
    path("cases/<uuid:case_id>", views.CaseDetail.as_view(), name="api-case"),
    path("cases/<uuid:case_id>/trace", views.Trace.as_view(), name="api-trace"),
    path("transactions", views.transactions, name="api-transactions"),
    path("outcomes", views.outcomes, name="api-outcomes"),
    path("customers", views.customers, name="api-customers"),
    path("accounts", views.accounts, name="api-accounts"),
    path("links", views.links, name="api-links"),
    path("relations", views.relations, name="api-relations"),
    path("stats", views.Stats.as_view(), name="api-stats"),
    path("schema", public(SpectacularAPIView.as_view()), name="api-schema"),
    path("docs", public(SpectacularSwaggerSplitView.as_view(url_name="cases:api-schema")), name="api-docs"),
]
