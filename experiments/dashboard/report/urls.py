from django.urls import path, re_path

from experiments.dashboard.report import views

urlpatterns = [
    path("p/<int:project_id>/experiments/<str:key>/", views.report, name="experiment"),
    re_path(r"^shared/(?P<token>[\w-]+)/\Z", views.shared, name="shared-report"),
]
