from django.urls import URLPattern, URLResolver, path

from agents.monitoring.views import scan_page

app_name = "agents"
urlpatterns: list[URLPattern | URLResolver] = [path("imports/scan", scan_page, name="scan")]
