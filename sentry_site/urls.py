from django.contrib import admin
from django.urls import include, path

urlpatterns = [
    path("admin/", admin.site.urls),
    path("", include("cases.urls")),
    path("", include("agents.urls")),
    path("", include("review.urls")),
    path("", include("sar.urls")),
    path("", include("evaluation.urls")),
]
