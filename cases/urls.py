from django.urls import URLPattern, URLResolver, include, path

from cases.api.metrics import MetricsView
from cases.exports import admin_lists

app_name = "cases"
urlpatterns: list[URLPattern | URLResolver] = [
    path("metrics", MetricsView.as_view(), name="metrics"),
    path("", include("cases.importing.urls")),
    path("exports/admin/<slug:app_label>/<slug:model_name>", admin_lists.export, name="admin-export"),
    path("api/", include("cases.api.urls")),
]
