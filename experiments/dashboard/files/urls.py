from django.urls import path

from experiments.dashboard.files import exports, upload

urlpatterns = [
    path("p/<int:project_id>/tools/file/", upload.upload, name="upload"),
    path(
        "p/<int:project_id>/experiments/<str:key>/export/<slug:table>.<slug:format>",
        exports.export_table,
        name="export",
    ),
]
