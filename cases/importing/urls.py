from django.urls import path

from cases.importing import views
from cases.watchlists import views as watchlist_views

urlpatterns = [
    path("imports", views.imports, name="imports"),
    path("imports/<uuid:upload_id>", views.upload, name="upload"),
    path("imports/<uuid:upload_id>/act", views.act, name="upload_act"),
    path("imports/<uuid:upload_id>/rejected.csv", views.rejected_rows, name="rejected_rows"),
    path("imports/watchlists", watchlist_views.watchlists, name="watchlists"),
    path("cases/<uuid:case_id>/watchlist-hit", watchlist_views.judge, name="judge_hit"),
]
