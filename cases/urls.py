from django.urls import URLPattern, URLResolver, include, path

from cases.api.metrics import MetricsView

app_name = "cases"
urlpatterns: list[URLPattern | URLResolver] = [
    path("metrics", MetricsView.as_view(), name="metrics"),
    path("", include("cases.importing.urls")),
    path("api/", include("cases.api.urls")),
]
