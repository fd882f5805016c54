from django.urls import URLPattern, URLResolver, path

from agents.monitoring.views import scan_page
from agents.screening import views as screening

app_name = "agents"
urlpatterns: list[URLPattern | URLResolver] = [
    path("imports/scan", scan_page, name="scan"),
    path("imports/watchlists", screening.watchlists, name="watchlists"),
    path("imports/watchlists/retire", screening.retire, name="retire_watchlist"),
    path("cases/<uuid:case_id>/watchlist-hit", screening.judge, name="judge_hit"),
]
