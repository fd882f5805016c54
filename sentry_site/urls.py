from django.contrib import admin
from django.urls import include, path

from sentry_site.observability import views as monitoring

handler400 = monitoring.bad_request
handler404 = monitoring.not_found
handler500 = monitoring.server_error

urlpatterns = [
    path("health", monitoring.health),
    path("accounts/", include("sentry_site.accounts.urls")),
    path("admin/", admin.site.urls),
    path("", include("cases.urls")),
    path("", include("agents.urls")),
    path("", include("review.urls")),
    path("", include("sar.urls")),
    path("", include("evaluation.urls")),
]
