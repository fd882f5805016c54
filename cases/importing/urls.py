from django.urls import path

from cases.importing.views import history_pages, upload_pages

urlpatterns = [
    path("imports", upload_pages.imports, name="imports"),
    path("imports/<uuid:upload_id>", upload_pages.upload, name="upload"),
    path("imports/<uuid:upload_id>/act", upload_pages.act, name="upload_act"),
    path("imports/<uuid:upload_id>/rejected.csv", upload_pages.rejected_rows, name="rejected_rows"),
    path("imports/history.csv", history_pages.export, name="export_imports"),
    path("imports/history/<int:number>", history_pages.result, name="import_result"),
    path("imports/history/<int:number>/lines.csv", history_pages.lines, name="import_lines"),
    path("imports/history/<int:number>/withdraw", history_pages.withdraw, name="withdraw_import"),
]
